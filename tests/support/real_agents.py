"""Runs the real Codex, Copilot CLI and OpenCode against a stand-in API, with no account and no network.

`REAL_AGENTS` names a folder of scratch copies, called `codex`, `copilot` and `opencode`
(`npm install @openai/codex @github/copilot opencode-ai`). Without it, tests skip.

The stand-in model runs each `RUN[command]` of the last prompt in turn, and then says REPLY.
This file is also the program that runs inside the network namespace.
"""

import json
import os
import re
import shutil
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

REPLY = "That is all there was to do in this folder."
REWIND = "rewind"  # in place of a prompt, takes back the last one (Codex only)

_COMMAND = re.compile(r"RUN\[(.*?)\]")


def converse(name, home, folder, *prompts):
    """One session of that agent in `folder`. Returns every request that it sent, as one text to search."""
    import pytest

    clients, unshare = os.environ.get("REAL_AGENTS", ""), shutil.which("unshare")
    if not (clients and Path(clients, name).exists() and unshare):
        pytest.skip(f"needs unshare, and a scratch `{name}` in the folder that REAL_AGENTS names")
    variables = {"HOME": str(home), "PATH": os.pathsep.join([clients, os.environ["PATH"]]), "HUBTOOL_DEBUG": "1"}
    inside = [unshare, "--map-root-user", "--net", sys.executable, "-P", __file__, name, *prompts]
    variables["PYTHONPATH"] = str(Path(__file__).parents[2])
    done = subprocess.run(inside, env=variables, cwd=folder, capture_output=True, encoding="utf-8", timeout=400)
    assert done.returncode == 0, done.stderr
    return done.stdout


class _Model(BaseHTTPRequestHandler):
    """Speaks OpenAI's two streaming APIs."""

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        history = body.get("input") or body["messages"]
        print(json.dumps(history, ensure_ascii=False), flush=True)
        command, call = _next_command(history) if body.get("tools") else None, f"call_{os.urandom(6).hex()}"
        events = _responses(command, call) if "input" in body else _completions(command, call)
        content = "".join(f"data: {json.dumps(event)}\n\n" for event in events).encode()
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream")
        self.send_header("Content-Length", str(len(content)))
        self.end_headers()
        self.wfile.write(content)

    def log_message(self, *_):
        pass


def _next_command(history):
    results = 0
    for item in reversed(history):
        results += item.get("role") == "tool" or item.get("type") == "function_call_output"
        if item.get("role") == "assistant" and REPLY in json.dumps(item):
            break
        if item.get("role") == "user" and (commands := _COMMAND.findall(json.dumps(item))):
            return next(iter(commands[results:]), None)
    return None


def _responses(command, call):
    if command:
        item = {
            "type": "function_call",
            "name": "exec_command",
            "call_id": call,
            "arguments": json.dumps({"cmd": command}),
        }
    else:
        item = {"type": "message", "role": "assistant", "id": call, "content": [{"type": "output_text", "text": REPLY}]}
    done = {"type": "response.completed", "response": {"id": call}}
    return [done | {"type": "response.created"}, {"type": "response.output_item.done", "item": item}, done]


def _completions(command, call):
    function = {"name": "bash", "arguments": json.dumps({"command": command, "description": "Runs it"})}
    calls = {"tool_calls": [{"index": 0, "id": call, "type": "function", "function": function}]}
    deltas = [({"role": "assistant"} | (calls if command else {"content": REPLY}), None)]
    deltas.append(({}, "tool_calls" if command else "stop"))
    chunk = {"id": call, "object": "chat.completion.chunk", "created": 1, "model": "stand-in"}
    return [chunk | {"choices": [{"index": 0, "delta": delta, "finish_reason": end}]} for delta, end in deltas]


def _run(*command, **variables):
    subprocess.run(command, env=os.environ | variables, stdin=subprocess.DEVNULL, stdout=sys.stderr, check=True)


def _copilot(url, prompts):
    for number, prompt in enumerate(prompts):
        flags = ["--allow-all-tools", *["--continue"] * bool(number)]
        _run(
            "copilot",
            "-p",
            prompt,
            *flags,
            COPILOT_PROVIDER_BASE_URL=url,
            COPILOT_MODEL="stand-in",
            COPILOT_OFFLINE="true",
        )


def _opencode(url, prompts):
    provider = {"npm": "@ai-sdk/openai-compatible", "options": {"baseURL": url}, "models": {"stand-in": {}}}
    config = json.dumps({"provider": {"local": provider}, "model": "local/stand-in", "autoupdate": False})
    variables = {"OPENCODE_CONFIG_CONTENT": config, "OPENCODE_DISABLE_MODELS_FETCH": "1", "npm_config_offline": "true"}
    for number, prompt in enumerate(prompts):
        _run("opencode", "run", *["--continue"] * bool(number), prompt, **variables)


def _codex(url, prompts):
    """Through the server that its editors use, since `codex exec` marks its logs as a program's."""
    home = Path.home() / ".codex"
    home.mkdir(exist_ok=True)
    provider = f'[model_providers.local]\nname = "local"\nbase_url = "{url}"\nwire_api = "responses"\n'
    (home / "config.toml").write_text(f'model = "stand-in"\nmodel_provider = "local"\n{provider}')
    with subprocess.Popen(["codex", "app-server"], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as server:

        def call(method, until=None, **params):
            print(json.dumps({"id": method, "method": method, "params": params}), file=server.stdin, flush=True)
            for message in map(json.loads, server.stdout):
                assert "error" not in message, message
                if message.get("method") == until and (until or message.get("id") == method):
                    return message.get("result") or message.get("params")
            raise EOFError(method)

        call("initialize", clientInfo={"name": "test", "version": "1"}, capabilities={"experimentalApi": True})
        hooks = call("hooks/list", cwds=[str(Path.cwd())])["data"][0]["hooks"]
        trust = {hook["key"]: {"trusted_hash": hook["currentHash"]} for hook in hooks}  # as `/hooks` does
        call("config/batchWrite", edits=[{"keyPath": "hooks.state", "value": trust, "mergeStrategy": "upsert"}])
        thread = call("thread/start", approvalPolicy="never", sandbox="danger-full-access")["thread"]["id"]
        turns = []
        for prompt in prompts:
            if prompt == REWIND:
                call("thread/revert", threadId=thread, beforeTurnId=turns.pop())
            else:
                words = [{"type": "text", "text": prompt}]
                turns.append(call("turn/start", "turn/completed", threadId=thread, input=words)["turn"]["id"])
        server.stdin.close()


if __name__ == "__main__":
    from tests.support.real_client import _raise_loopback

    del os.environ["PYTHONPATH"]
    _raise_loopback()
    api = ThreadingHTTPServer(("127.0.0.1", 0), _Model)
    threading.Thread(target=api.serve_forever, daemon=True).start()
    clients = {"codex": _codex, "copilot": _copilot, "opencode": _opencode}
    clients[sys.argv[1]](f"http://127.0.0.1:{api.server_port}/v1", sys.argv[2:])
