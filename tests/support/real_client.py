"""Runs the real Claude Code client against a stand-in for the Messages API, with no account and no network.

`REAL_CLAUDE` names a scratch copy of the client (`npm install @anthropic-ai/claude-code`). Without it, tests skip.

    run = RealClient(home).run("claude", "-p", "Hello", answers=[text("Hi.")])
    assert "Hello" in run.sent

This file is also the program that runs inside the network namespace.
"""

import json
import os
import shutil
import socket
import struct
import subprocess
import sys
import threading
from dataclasses import asdict, dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

UNSHARE = shutil.which("unshare")


def text(words, stop_reason="end_turn"):
    return {"kind": "text", "text": words, "stop_reason": stop_reason}


def tool_use(name, arguments):
    """`--json-schema` expects a call of the tool `StructuredOutput`."""
    return {"kind": "tool_use", "name": name, "input": arguments, "stop_reason": "tool_use"}


def filling(answer):
    """The answer, with word that the context is full, so that the client compacts it."""
    return answer | {"tokens": 990_000}


def http_error(status, kind="api_error", message="The stand-in refuses."):
    return {"kind": "error", "status": status, "error": {"type": kind, "message": message}}


def stall():
    return {"kind": "stall"}


class StandIn(ThreadingHTTPServer):
    """Gives `answers` in order, and then repeats the last. `requests` keeps the bodies. Serves inside a `with`."""

    def __init__(self, answers=()):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.answers, self.requests = list(answers) or [text("Done.")], []
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.closing = threading.Event()

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.05,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.closing.set()
        self.shutdown()
        self.server_close()


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        if "count_tokens" in self.path:
            self._send(200, "application/json", json.dumps({"input_tokens": 100}))
            return
        api = self.server
        api.requests.append(body)
        answer = api.answers[min(len(api.requests), len(api.answers)) - 1]
        if answer["kind"] == "stall":
            api.closing.wait()
        elif answer["kind"] == "error":
            self._send(answer["status"], "application/json", json.dumps({"type": "error", "error": answer["error"]}))
        else:
            events = _events(answer, body["model"], len(api.requests))
            frames = (f"event: {name}\ndata: {json.dumps({'type': name} | fields)}\n\n" for name, fields in events)
            self._send(200, "text/event-stream", "".join(frames))

    def _send(self, status, content_type, content):
        self.send_response(status)
        self.send_header("Content-Type", content_type)
        self.send_header("Content-Length", str(len(content.encode())))
        self.send_header("x-should-retry", "false")
        self.end_headers()
        self.wfile.write(content.encode())

    def log_message(self, *_):
        pass


def _events(answer, model, number):
    if answer["kind"] == "text":
        block, delta = {"type": "text", "text": ""}, {"type": "text_delta", "text": answer["text"]}
    else:
        block = {"type": "tool_use", "id": f"toolu_{number}", "name": answer["name"], "input": {}}
        delta = {"type": "input_json_delta", "partial_json": json.dumps(answer["input"])}
    message = {"id": f"msg_{number}", "type": "message", "role": "assistant", "model": model, "content": []}
    usage = {"input_tokens": answer.get("tokens", 100), "output_tokens": 1}
    return [
        ("message_start", {"message": message | {"usage": usage}}),
        ("content_block_start", {"index": 0, "content_block": block}),
        ("content_block_delta", {"index": 0, "delta": delta}),
        ("content_block_stop", {"index": 0}),
        ("message_delta", {"delta": {"stop_reason": answer["stop_reason"]}, "usage": {"output_tokens": 20}}),
        ("message_stop", {}),
    ]


@dataclass
class Run:
    code: int
    out: str
    err: str
    requests: list

    @property
    def sent(self):
        """Every request body, as one text to search."""
        return json.dumps(self.requests, ensure_ascii=False)


class RealClient:
    def __init__(self, home):
        import pytest

        if not os.environ.get("REAL_CLAUDE") or not UNSHARE:
            pytest.skip("needs REAL_CLAUDE, the path of a scratch Claude Code client, and unshare")
        self.home, self.bin = home, home.parent / "real-client-bin"
        self.bin.mkdir(exist_ok=True)
        (self.bin / "claude").unlink(missing_ok=True)
        (self.bin / "claude").symlink_to(os.environ["REAL_CLAUDE"])

    def run(self, *command, answers=(), env=None, cwd=None, stdin="", timeout=120):
        """Run any command with no network but the stand-in, and no variables but the client's few and `env`.

        `claude` on its PATH is the scratch client. None as a value in `env` removes that variable.
        """
        variables = {
            "HOME": self.home,
            "PATH": os.pathsep.join([str(self.bin), str(Path(sys.executable).parent), os.environ["PATH"]]),
            "ANTHROPIC_API_KEY": "made-up-key",
            "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
        } | (env or {})
        job = {
            "command": [str(part) for part in command],
            "variables": {name: str(value) for name, value in variables.items() if value is not None},
            "answers": list(answers),
            "stdin": stdin,
            "timeout": timeout,
        }
        inside = [UNSHARE, "--map-root-user", "--net", sys.executable, "-P", __file__]
        done = subprocess.run(inside, input=json.dumps(job), capture_output=True, text=True, cwd=cwd or self.home)
        assert done.returncode == 0, done.stderr
        return Run(**json.loads(done.stdout))


def _run_inside(command, variables, answers, stdin, timeout):
    _raise_loopback()
    with StandIn(answers) as api:
        settings = [f"{name}={value}" for name, value in (variables | {"ANTHROPIC_BASE_URL": api.url}).items()]
        done = subprocess.run(
            ["env", "-i", *settings, *command], input=stdin, capture_output=True, encoding="utf-8", timeout=timeout
        )
    return Run(done.returncode, done.stdout, done.stderr, api.requests)


def _raise_loopback():
    """`ip link set lo up`, without needing `ip`."""
    import fcntl

    set_flags, up = 0x8914, 0x1
    with socket.socket() as handle:
        fcntl.ioctl(handle, set_flags, struct.pack("16sh22x", b"lo", up))


if __name__ == "__main__":
    json.dump(asdict(_run_inside(**json.load(sys.stdin))), sys.stdout)
