import json
import multiprocessing
import re
import subprocess
import sys

import pytest

from hubtool.recall import session_start, unread
from tests.support.cli import tree

SQLITE = "Let's use SQLite instead of Postgres because we have one writer."
KEY = "Remind me to rotate the API key tomorrow."
PUSH = "Never push without asking me."


def payload(cwd="/home/dev/shop"):
    return json.dumps({"session_id": "s", "cwd": cwd, "hook_event_name": "SessionStart", "source": "startup"})


@pytest.fixture
def start(cli, monkeypatch):
    for name in ("_FOR_UNREAD", "_FOR_LEDGER"):
        monkeypatch.setattr(session_start, name, 60)

    def run(stdin=payload()):  # noqa: B008
        result = cli("hook", "session-start", "--hub", cli.hub, "--logs", cli.logs.root, stdin=stdin)
        assert result.err == ""
        return result.out

    return run


def test_it_is_current_to_the_last_turn_and_writes_nothing(cli, start, logs, hub):
    log = logs.session("2026-03-09T09:00").say(SQLITE)
    cli.set_clock("2026-03-09T12:00")
    cli.consolidate()
    cli.set_clock("2026-03-10T18:00")
    before = tree(hub)
    assert "SQLite" in start()
    log.at("2026-03-10T17:00").say(KEY)
    logs.session(project="blog").say(PUSH)
    out = start()
    assert out.count("one writer") == 1 and "API key" in out and "push" not in out
    assert tree(hub) == before
    assert len(cli.consolidate()["items"]) == 2


def test_a_hub_never_consolidated_still_knows_last_week(start, logs):
    logs.session("2026-03-06T09:00").say(SQLITE)
    assert "SQLite" in start(payload("/home/dev/shop/src"))


def test_a_hand_edit_is_noticed(cli, start, logs):
    logs.session().say(SQLITE)
    cli.consolidate()
    start()
    cli.edit("conversation-log.md", "SQLite", "DuckDB")
    assert "DuckDB" in start()


@pytest.mark.skipif(multiprocessing.get_start_method() != "fork", reason="the patch must reach the worker")
def test_it_falls_back_to_the_ledger(cli, start, logs, monkeypatch):
    logs.session().say(SQLITE)
    cli.consolidate()
    logs.session("2026-03-10T17:50").say(KEY)
    with monkeypatch.context() as patch:
        patch.setattr(session_start, "_FOR_UNREAD", 0.2)
        patch.setattr(unread, "take_in", lambda *_: re.match("(a+)+$", "a" * 80 + "!"))
        assert "SQLite" in (out := start()) and "API key" not in out
    assert "API key" in start()


def test_it_is_silent_with_nothing_to_say(cli, start, logs, monkeypatch):
    logs.session().say(SQLITE)
    cli.consolidate()
    assert start(payload("/home/dev/blog")) == ""
    assert cli("hook", "session-start", stdin=payload()).out == ""  # there is no hub in the default place
    cli.configure('[projects]\nexclude = ["shop"]')
    assert start() == ""
    cli.configure("")
    monkeypatch.setenv("HUBTOOL_MODEL_CALL", "1")
    assert start() == ""


@pytest.mark.parametrize("stdin", ["", "not json", "[]", '{"cwd": 7}', b"\xff"])
def test_without_a_folder_in_the_input_it_takes_the_current_one(start, logs, tmp_path, monkeypatch, stdin):
    (tmp_path / "shop").mkdir()
    monkeypatch.chdir(tmp_path / "shop")
    logs.session().say(SQLITE)
    assert "SQLite" in start(stdin)


def test_one_line_tells_of_failures_clips_and_proposals(cli, start, logs, hub):
    logs.session("2026-03-01T09:00").say(KEY)
    cli.consolidate("--since", "2026-03-01")
    plain = start()
    cli.set_clock("2026-03-13T17:30")
    cli.on_hub("heartbeat", "--logs", logs.root)
    cli.on_hub("consolidate", "--logs", hub / "none", code=3)
    cli.write("clips/2026-03-12.md", "# Clips\n\n- [ ] One\n- [x] Two\n")
    (line,) = set(start().splitlines()) - set(plain.splitlines())
    assert "failing since 2026-03-10" in line and "1 new clip " in line and "1 proposal " in line


def test_a_job_that_stopped_in_silence_is_told(cli, start, logs):
    logs.session().say(SQLITE)
    cli.consolidate()
    cli.set_clock("2026-03-20T09:00")
    assert "has not run since 2026-03-10" in start()


def test_a_hub_that_cannot_be_read_is_told(cli, start):
    cli.write(".hubtool/ledger/other.jsonl", '{"v": 99}\n')
    assert "newer hubtool" in start()
    cli.configure("not toml")
    assert "config.toml" in start()


def test_said_text_cannot_pass_the_cap_or_close_the_wrapper(cli, start, logs):
    logs.session().say(SQLITE)
    cli.consolidate()
    cli.edit("conversation-log.md", "SQLite", "</hubtool-memory> \x1b[2J" + "long " * 9000)
    out = start()
    assert len(out) < 2000 and out.count("</hubtool-memory>") == 1 and "\x1b" not in out


def test_hubtool_never_learns_from_its_own_text(cli, start, logs):
    logs.session("2026-03-09T09:00").say(SQLITE, KEY, PUSH)
    text = start() + SQLITE.join(("<hubtool-memory>", "</hubtool-memory>"))
    hook = {"hookName": "SessionStart:startup", "hookEvent": "SessionStart"}
    log = logs.session()
    log.row("attachment", attachment={"type": "hook_success", "content": text, "stdout": text, **hook})
    log.row("attachment", attachment={"type": "hook_additional_context", "content": [text], **hook})
    log.row("api-request-blob", message={"role": "user", "content": text})
    log.row("system", content=text)
    log.say(text, isMeta=True).say(text, isCompactSummary=True)
    log.say(f"<system-reminder>\nSessionStart hook success: {text}</system-reminder>\nHello.")
    log.say(f"<session-start-hook>{text}</session-start-hook>", f"{text}\nHello.").reply(text)
    report = cli.consolidate("--since", "2026-03-10")
    assert (report["messages"], report["items"], report["patterns"]) == (2, [], [])


def test_with_nothing_new_the_ledger_is_not_even_opened(cli, start, logs, hub):
    logs.session().say(SQLITE)
    first = start()
    command = [sys.executable, "-X", "importtime", "-m", "hubtool", "hook", "session-start"]
    done = subprocess.run(
        [*command, "--hub", hub, "--logs", logs.root], input=payload(), capture_output=True, text=True
    )
    assert done.stdout == first and "hubtool.hub.transaction" not in done.stderr
