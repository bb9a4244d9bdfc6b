import json

import pytest

from hubtool.hooks import session_start
from tests.support.cli import git, tree

SQLITE = "We decided to use SQLite instead of Postgres because we have one writer."
KEY = "Remind me to rotate the API key tomorrow."
PUSH = "Never push without asking me."


def payload(cwd="/home/dev/shop", session="s", source="startup"):
    return json.dumps({"session_id": session, "cwd": str(cwd), "hook_event_name": "SessionStart", "source": source})


@pytest.fixture
def start(cli, monkeypatch):
    monkeypatch.setattr(session_start, "_FOR_UNREAD", 60)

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


def test_it_falls_back_to_the_ledger(cli, start, logs, monkeypatch):
    logs.session().say(SQLITE)
    cli.consolidate()
    logs.session("2026-03-10T17:50").say(KEY)
    with monkeypatch.context() as patch:
        patch.setattr(session_start, "_FOR_UNREAD", 0)
        assert "SQLite" in (out := start()) and "API key" not in out
    assert "API key" in start()


def test_it_is_silent_with_nothing_to_say(cli, start, logs, monkeypatch):
    logs.session().say(SQLITE)
    cli.consolidate()
    assert "Noted for next time" in (out := start(payload("/home/dev/blog"))) and "Dated notes" not in out
    cli.configure("[hooks]\nnoting = false")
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
    output = json.loads(start())
    line = output["systemMessage"]
    assert output["hookSpecificOutput"] == {"hookEventName": "SessionStart", "additionalContext": plain.rstrip()}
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
    assert len(out) < 2400 and out.count("</hubtool-memory>") == 2 and "\x1b" not in out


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


def work(log, subject):
    """A session that leaves a record."""
    log.title(f"Mend the {subject}").say(f"Why does the {subject} fail?").commit(f"Mend the {subject}")
    return log.reply(
        f"The root cause is that the {subject} rounds each line before the sum, so totals drift by a cent. "
        f"It now rounds once, at the end.\n\nStill to do: the {subject} has no test for refunds yet."
    )


@pytest.mark.parametrize("is_consolidated", [True, False])
def test_the_handoff_is_this_branchs_or_this_tickets(cli, start, logs, tmp_path, is_consolidated):
    shop = tmp_path / "shop"
    git(tmp_path, "init", "shop")
    git(shop, "commit", "--allow-empty", "-m", "Start")
    logs.session("2026-03-09T08:00", cwd=shop).chat(1)
    cli.set_clock("2026-03-09T12:00")
    cli.consolidate()
    cli.set_clock("2026-03-10T18:00")
    for hour, (branch, subject) in enumerate({"main": "basket", "eng-12-tax": "ledger", "feed": "export"}.items(), 10):
        work(logs.session(f"2026-03-10T{hour}:00", branch=branch, cwd=shop), subject)
    if is_consolidated:
        cli.consolidate()

    def told(folder):
        return [subject for subject in ("basket", "ledger", "export") if subject in start(payload(folder))]

    assert told(shop) == ["basket"] and "no test for refunds" in start(payload(shop))
    git(shop, "worktree", "add", "-b", "fix/ENG-12-again", tmp_path / "oslo")
    assert told(tmp_path / "oslo") == ["ledger"]
    git(shop, "switch", "-c", "something-new")
    assert told(shop) == []


def test_a_record_that_was_edited_or_deleted_is_told_as_it_stands(cli, start, logs, hub):
    log = work(logs.session(), "basket")
    [record] = cli.consolidate()["records"]
    assert "refunds" in start()
    cli.edit(record["file"], "refunds", "vouchers")
    assert "vouchers" in start()
    (hub / record["file"]).unlink()
    log.say("Thanks.")
    assert "basket" not in start()


def test_after_a_compaction_this_sessions_rules_come_back_with_its_own_state(start, logs):
    work(logs.session("2026-03-10T17:00"), "ledger")
    log = work(logs.session(), "basket").say(PUSH)
    out = start(payload(session=log.path.stem, source="compact"))
    assert "without asking" in out and "basket" in out and "ledger" not in out


def test_a_learning_of_the_session_that_just_ended_is_told(cli, start, logs):
    log = logs.session().say("Lint it.")
    log.tool("Bash", {"command": "pnpm lint"}, content="ERR_PNPM_NO_SCRIPT  Missing script: lint", is_error=True)
    log.tool("Bash", {"command": "pnpm lint:all"}, content="No problems.")
    assert "pnpm lint:all" in (before := start())
    [learning] = cli.consolidate()["learnings"]
    assert learning["text"] in before and learning["text"] in start()
