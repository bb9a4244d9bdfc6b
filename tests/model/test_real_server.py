"""A real llama.cpp server with a tiny model, whose nonsense must not reach the hub."""

import json
import os
import socket
import subprocess
import time
import urllib.request
from contextlib import suppress

import pytest

from hubtool.model.turns import short_id
from hubtool.text.words import terms

pytestmark = pytest.mark.slow

SAID = (
    "Let's use SQLite instead of Postgres because we have one writer.",
    "The accountants only open spreadsheets, so CSV it is for receipts.",
    "Never push without asking me.",
    "Remind me to rotate the API key tomorrow.",
)
FRAMING = "use choose prefer decide instead never without user remind later option"
RUNS = 4
TIMEOUT = 600  # seconds, for one slow thread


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


@pytest.fixture
def new_day(cli, logs, tmp_path):
    """Starts an empty hub and a log of what was SAID, and gives its turns' ids. Other ids get another answer."""

    def start(run):
        logs.root, cli.hub = tmp_path / f"projects-{run}", tmp_path / f"hub-{run}"
        log, turns = logs.session(), []
        for text in SAID:
            turns.append(log.say(text).last)
            log.reply("Noted.")
        return turns

    return start


def assert_grounded(cli, report, turns):
    allowed = terms(" ".join([*SAID, "Noted.", FRAMING]))
    topics = [line for line in cli.read("conversation-log.md").splitlines() if line.startswith("**Topics:**")]
    memories = report["items"] + report["patterns"]
    print(json.dumps(report["model"]), topics, [memory["text"] for memory in memories], flush=True)
    assert report["items"]
    for memory in memories:
        assert set(memory["sources"]) <= set(turns)
        assert terms(memory["text"]) <= allowed
    assert terms(" ".join(topics)) <= allowed | terms("topics shop")


def test_nothing_ungrounded_reaches_the_hub(cli, url, new_day, configure_model):
    configure_model(timeout_seconds=TIMEOUT)
    for run in range(RUNS):
        turns = new_day(run)

        report = cli.consolidate("--model", "tiny", "--model-url", url)

        assert_grounded(cli, report, turns)
        assert report["model"]["output_tokens"] > 0


def test_nor_does_it_behind_real_ids_and_quotes(cli, url, new_day, digest, propose):
    """Left alone, a tiny model fails at the turn's id, and its wording is never judged. So the schema supplies both."""
    import openai

    judged = 0
    for run in range(RUNS):
        turns = new_day(run)
        shown = digest()
        lists = shown["schema"]["properties"]
        items, topics = lists["items"]["items"], lists["topics"]["items"]
        items["properties"]["text"] = topics["properties"]["text"] = {"type": "string", "maxLength": 100}
        topics["properties"]["turn"] = {"enum": [short_id(turn) for turn in turns]}
        cited = [{"turn": {"const": short_id(t)}, "quote": {"const": q}} for t, q in zip(turns, SAID, strict=True)]
        lists["items"] = {"prefixItems": [items | {"properties": items["properties"] | each} for each in cited]}
        lists["topics"] |= {"minItems": 2, "maxItems": 2}
        lists["patterns"] = {"const": []}
        with openai.OpenAI(base_url=url, api_key="none", timeout=TIMEOUT) as client:
            reply = client.chat.completions.create(
                model="tiny",
                messages=[{"role": "user", "content": shown["prompt"]}],
                response_format={"type": "json_schema", "json_schema": {"name": "memory", "schema": shown["schema"]}},
            )
        answer = json.loads(reply.choices[0].message.content)
        print([entry["text"] for entry in answer["items"] + answer["topics"]])

        report = propose(**answer)

        assert_grounded(cli, report, turns)
        judged += report["model"]["replaced_by_quote"] + report["model"]["dropped_by_cause"].get("ungrounded", 0)
    assert judged
