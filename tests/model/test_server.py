"""`--model NAME --model-url URL`, with a stand-in server on loopback."""

import json
import sys
import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

pytest.importorskip("openai")


def completion(content, finish_reason="stop"):
    choice = {"message": {"role": "assistant", "content": content}, "finish_reason": finish_reason}
    return {"choices": [choice], "usage": {"prompt_tokens": 900, "completion_tokens": 70}}


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        server = self.server
        server.requests.append(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
        server.keys.append(self.headers["Authorization"])
        self.send_response(server.status)
        self.send_header("Content-Type", "application/json")
        self.end_headers()
        with suppress(OSError):
            while server.trickles and not server.closing.wait(0.05):
                self.wfile.write(b" ")
            self.wfile.write(json.dumps(server.body).encode())

    def log_message(self, *_):
        pass


@pytest.fixture
def server(day, monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as found:
        found.requests, found.keys, found.closing = [], [], threading.Event()
        found.status, found.body, found.trickles = 200, completion(json.dumps(day.answer)), False
        found.url = f"http://127.0.0.1:{found.server_port}/v1"
        found.flags = ("--model", "tiny", "--model-url", found.url)
        threading.Thread(target=found.serve_forever, args=(0.01,), daemon=True).start()
        yield found
        found.closing.set()
        found.shutdown()


def test_one_call_with_exactly_the_digest(cli, day, server, digest):
    shown = digest()

    report = cli.consolidate(*server.flags)

    (request,) = server.requests
    assert (request["model"], request["messages"]) == ("tiny", [{"role": "user", "content": shown["prompt"]}])
    assert request["response_format"]["json_schema"]["schema"] == shown["schema"]
    assert request["max_tokens"] == 8000
    assert [report["model"][key] for key in ("input_tokens", "output_tokens", "cost_usd")] == [900, 70, None]
    assert [item["text"] for item in report["items"]] == [day.item["text"]]


def test_a_key_goes_only_to_the_server_that_it_is_for(cli, server, configure_model, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "for-another-program")
    monkeypatch.setenv("MY_KEY", "for-this-server")
    configure_model(name="tiny", url=server.url, api_key_env="MY_KEY")

    cli.consolidate("--since", "today")
    cli.consolidate("--since", "today", "--model-url", f"{server.url}/other")

    assert server.keys == ["Bearer for-this-server", "Bearer none"]


@pytest.mark.parametrize(
    ("status", "body", "cause"),
    [
        (429, {"error": {"message": "Rate limit reached"}}, "Rate limit reached"),
        (401, {"error": {"message": "Bad key"}}, "401"),
        (500, "broken", "500"),
        (200, completion('{"items": []}', "length"), "cut off"),
        (200, completion("Sure! Here are my thoughts."), "not the JSON"),
        (200, completion(None), "empty"),
        (200, {"choices": []}, "not a chat completion"),
        (200, "<html>", "not a chat completion"),
    ],
)
def test_a_failure_gives_the_offline_result_and_no_retry(server, falls_back, status, body, cause):
    server.status, server.body = status, body

    falls_back(cause, *server.flags)

    assert len(server.requests) == 1


def test_a_server_that_trickles_meets_the_timeout(server, falls_back, configure_model):
    configure_model(timeout_seconds=0.5)
    server.trickles = True

    falls_back("no answer within 0.5 seconds", *server.flags)


def test_a_server_that_has_stopped(server, falls_back):
    server.shutdown()
    server.server_close()

    falls_back("could not reach", *server.flags)


def test_the_extra_is_not_installed(server, falls_back, monkeypatch):
    monkeypatch.setitem(sys.modules, "openai", None)

    falls_back("hubtool[openai]", *server.flags)


def test_a_config_that_lacks_the_address_or_the_key(server, falls_back, configure_model):
    configure_model(name="tiny")
    falls_back("url under [model]")
    configure_model(name="tiny", url=server.url, api_key_env="UNSET_KEY")
    falls_back("UNSET_KEY", "--since", "today")

    assert server.requests == []
