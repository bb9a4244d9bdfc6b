"""A real llama.cpp server with a tiny model, which must do no harm."""

import os
import socket
import subprocess
import time
import urllib.request
from contextlib import suppress

import pytest

pytestmark = pytest.mark.slow

SAID = (
    "Let's use SQLite instead of Postgres because we have one writer.",
    "The accountants only open spreadsheets, so CSV it is for receipts.",
    "Never push without asking me.",
    "Remind me to rotate the API key tomorrow.",
)
TIMEOUT = 600  # seconds, for one slow thread


@pytest.fixture
def url(monkeypatch):
    program, weights = os.environ.get("LLAMA_SERVER"), os.environ.get("LLAMA_MODEL")
    if not program or not weights:
        pytest.skip("needs LLAMA_SERVER, the path of llama-server, and LLAMA_MODEL, that of a GGUF file")
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    command = [program, "-m", weights, "--host", "127.0.0.1", "--port", str(port), "-t", "1", "-c", "4096", "-np", "1"]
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


def test_the_offline_items_outlive_it(cli, logs, url, configure_model):
    configure_model(timeout_seconds=TIMEOUT)
    log = logs.session()
    for text in SAID:
        log.say(text).reply("Noted.")
    offline = cli.consolidate()["items"]

    report = cli.consolidate("--since", "today", "--model", "tiny", "--model-url", url)

    assert report["model"]["output_tokens"] > 0
    assert {item["id"] for item in offline} <= {item["id"] for item in report["items"]}
