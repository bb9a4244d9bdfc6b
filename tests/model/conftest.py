"""A made-up day of work, and the means to answer for a model."""

import json
import threading
from types import SimpleNamespace

import pytest

from hubtool.context import read_context
from hubtool.machine_config import machine_config_path
from hubtool.model.batch import short_id
from tests.model.stand_in import Server, completion


@pytest.fixture
def day(logs):
    """Turn ids: a plain `decision`, a `subtle` one that no rule finds, and an `idle` question."""
    log = logs.session()
    decision = log.say("Let's use SQLite instead of Postgres because we have one writer.").last
    log.reply("Switched. Receipts go out as PDF today.")
    subtle = log.say("Hm. The accountants only open spreadsheets, so CSV it is for receipts.").last
    idle = log.reply("Changed the exporter.").say("What is on line 12?").last
    item = {
        "turn": short_id(subtle),
        "quote": "so CSV it is for receipts",
        "kind": "decision",
        "text": "Use CSV for receipts, because the accountants only open spreadsheets.",
        "owner": "none",
    }
    answer = {"items": [item], "topics": [{"turn": short_id(subtle), "text": "CSV receipts"}], "patterns": []}
    answer |= {"withdraw": [], "wordings": []}  # the real client holds an answer to the whole schema
    return SimpleNamespace(log=log, decision=decision, subtle=subtle, idle=idle, item=item, answer=answer)


@pytest.fixture
def propose(cli):
    """Consolidate with an answer on standard input."""

    def run(*flags, **answer):
        arguments = ("--logs", cli.logs.root, "--json", "--proposals", "-", *flags)
        return cli.on_hub("consolidate", *arguments, stdin=json.dumps(answer)).json

    return run


@pytest.fixture
def digest(cli):
    return lambda *flags: cli.on_hub("digest", "--logs", cli.logs.root, "--json", *flags).json


@pytest.fixture
def configure_model(home):
    def write(**settings):
        path = machine_config_path(read_context())
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text("[model]\n" + "".join(f"{key} = {json.dumps(value)}\n" for key, value in settings.items()))

    return write


@pytest.fixture
def falls_back(cli, day):
    """Asserts that a run with these flags warns of `cause` and writes the offline result."""

    def check(cause, *flags, **options):
        arguments = ("--logs", cli.logs.root, "--json", "--min-messages", 0, *flags)
        result = cli.on_hub("consolidate", *arguments, **options)
        assert cause in result.err
        assert cause in result.json["model"]["error"]
        assert [day.decision] in [item["sources"] for item in result.json["items"]]
        assert "SQLite" in cli.read("conversation-log.md")
        return result.json

    return check


@pytest.fixture
def server(day, monkeypatch):
    pytest.importorskip("openai")
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with Server(completion(json.dumps(day.answer))) as found:
        threading.Thread(target=found.serve_forever, args=(0.01,), daemon=True).start()
        yield found
        found.closing.set()
        found.shutdown()
