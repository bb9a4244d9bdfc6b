"""A real llama.cpp server with a tiny model, whose nonsense must not reach the hub."""

import json
import os
import socket
import subprocess
import time
import urllib.request
from contextlib import suppress

import pytest

from hubtool.extract.text import terms

pytestmark = pytest.mark.slow

SAID = (
    "Let's use SQLite instead of Postgres because we have one writer.",
    "The accountants only open spreadsheets, so CSV it is for receipts.",
    "Never push without asking me.",
    "Remind me to rotate the API key tomorrow.",
)
RUNS = 10


@pytest.fixture
def url(monkeypatch):
    program, weights = os.environ.get("LLAMA_SERVER"), os.environ.get("LLAMA_MODEL")
    if not program or not weights:
        pytest.skip("needs LLAMA_SERVER, the path of llama-server, and LLAMA_MODEL, that of a GGUF file")
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    command = [program, "-m", weights, "--host", "127.0.0.1", "--port", str(port), "-t", "1", "-c", "1600", "-np", "1"]
    with subprocess.Popen([*command, "--seed", "1"], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as server:
        try:
            wait_for(f"http://127.0.0.1:{port}/health")
            yield f"http://127.0.0.1:{port}/v1"
        finally:
            server.kill()


def wait_for(address):
    for _ in range(240):
        with suppress(OSError), urllib.request.urlopen(address, timeout=5):
            return
        time.sleep(0.25)
    pytest.fail("llama-server did not start")


def test_nothing_ungrounded_reaches_the_hub(cli, logs, tmp_path, url):
    allowed = terms(" ".join(SAID) + " noted use choose prefer decide instead never without user remind later option")
    for run in range(RUNS):
        logs.root, cli.hub = tmp_path / f"projects-{run}", tmp_path / f"hub-{run}"  # other ids, so another answer
        log = logs.session()
        said = {}
        for text in SAID:
            said[log.say(text).last] = text
            log.reply("Noted.")

        report = cli.consolidate("--model", "tiny", "--model-url", url)

        print(json.dumps(report["model"]))
        assert report["model"]["output_tokens"] > 0
        assert report["items"]
        for memory in report["items"] + report["patterns"]:
            assert set(memory["sources"]) <= set(said)
            assert terms(memory["text"]) <= allowed
        topics = [line for line in cli.read("conversation-log.md").splitlines() if line.startswith("**Topics:**")]
        print(topics, [item["text"] for item in report["items"]])
        assert terms(" ".join(topics)) <= allowed | terms("topics shop")
