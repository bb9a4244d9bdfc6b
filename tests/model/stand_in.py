"""An OpenAI-compatible server on loopback, with scripted answers."""

import json
import re
import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


def completion(content, finish_reason="stop", prompt_tokens=900):
    choice = {"message": {"role": "assistant", "content": content}, "finish_reason": finish_reason}
    return {"choices": [choice], "usage": {"prompt_tokens": prompt_tokens, "completion_tokens": 70}}


def shown_ids(prompt):
    return re.findall(r"^\[(\w+)\]", prompt, re.MULTILINE)


class Server(ThreadingHTTPServer):
    """Gives `status` and `body`, unless a test replaces `reply`."""

    def __init__(self, body):
        super().__init__(("127.0.0.1", 0), Handler)
        self.requests, self.headers, self.closing = [], [], threading.Event()
        self.status, self.body, self.trickles = 200, body, False
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.flags = ("--model", "tiny", "--model-url", self.url)

    def reply(self, request):
        return self.status, self.body

    @property
    def prompts(self):
        return [request["messages"][0]["content"] for request in self.requests]


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        server = self.server
        server.requests.append(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
        server.headers.append(self.headers)
        status, body = server.reply(server.requests[-1])
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.end_headers()
        with suppress(OSError):
            while server.trickles and not server.closing.wait(0.05):
                self.wfile.write(b" ")
            self.wfile.write(json.dumps(body).encode())

    def log_message(self, *_):
        pass
