"""`--model claude` through the real client, against a stand-in API."""

import json
from datetime import datetime

import pytest

from tests.support.cli import NOW
from tests.support.real_client import RealClient, http_error, stall, text, tool_use

pytestmark = pytest.mark.slow


@pytest.fixture
def consolidate(home, hub, logs, day):
    client = RealClient(home)

    def run(*answers, **variables):
        flags = ("--hub", hub, "--logs", logs.root, "--min-messages", 0, "--model", "claude", "--json")
        done = client.run("hubtool", "consolidate", *flags, answers=answers, env={"HUBTOOL_NOW": NOW} | variables)
        assert done.code == 0, done.err
        return done, json.loads(done.out)

    return run


def test_one_request_with_no_tools_hooks_or_saved_session(home, day, digest, consolidate):
    marker = home / "hook-ran"
    hook = [{"hooks": [{"type": "command", "command": f"touch {marker}"}]}]
    (home / ".claude").mkdir()
    (home / ".claude/settings.json").write_text(json.dumps({"hooks": {"SessionStart": hook, "Stop": hook}}))
    (home / ".claude/CLAUDE.md").write_text("A private standing instruction.")
    prompt = digest()["prompt"]

    run, report = consolidate(tool_use("StructuredOutput", day.answer))

    (request,) = run.requests
    assert {tool["name"] for tool in request["tools"]} <= {"StructuredOutput", "DeferredToolPlaceholder"}
    assert json.dumps(prompt.strip(), ensure_ascii=False)[1:-1] in run.sent
    assert "private standing instruction" not in run.sent
    assert not marker.exists()
    assert not list(home.glob(".claude/projects/*/*.jsonl"))
    assert day.item["text"] in [item["text"] for item in report["items"]]
    assert (report["model"]["input_tokens"], report["model"]["output_tokens"]) == (100, 20)
    assert report["model"]["cost_usd"] > 0


def test_a_file_that_a_turn_mentions_is_not_sent(home, day, consolidate):
    (home / "diary.txt").write_text("A private page.")
    day.log.say(f"Have a look at @{home / 'diary.txt'} and @~/diary.txt please.")

    run, _ = consolidate(tool_use("StructuredOutput", day.answer))

    assert "diary.txt" in run.sent
    assert "A private page." not in run.sent


@pytest.mark.parametrize(
    ("answer", "requests"),
    [
        (http_error(429, "rate_limit_error"), 1),
        (http_error(401, "authentication_error"), 1),
        (tool_use("StructuredOutput", {"items": "none"}), 1),
        (text("I would rather chat."), 2),
        (text('{"items": [', "max_tokens"), 4),  # the client asks it to go on
    ],
    ids=["rate limit", "bad key", "off the schema", "prose", "cut off"],
)
def test_a_failure_gives_the_offline_result(day, consolidate, answer, requests):
    run, report = consolidate(answer)

    assert len(run.requests) == requests
    assert report["model"]["error"] in run.err
    assert [day.decision] in [item["sources"] for item in report["items"]]


def test_no_login(consolidate):
    run, report = consolidate(ANTHROPIC_API_KEY=None)

    assert "login" in report["model"]["error"]
    assert (run.requests, report["new_items"] > 0) == ([], True)


def test_a_stalled_api_meets_the_timeout(consolidate, configure_model):
    configure_model(timeout_seconds=5)

    _, report = consolidate(stall())

    assert "within 5 seconds" in report["model"]["error"]
    assert report["new_items"] > 0


def test_a_rule_that_the_client_noted_reaches_the_brief(cli, home):
    rule, shop = "Leave the integration tests to the user.", home / "shop"
    shop.mkdir()
    said = "ugh the integration tests take forever, i run those myself"
    RealClient(home).run("claude", "-p", said, answers=[text(f"Fine.\n\nNoted for next time: {rule}")], cwd=shop)
    (log,) = (home / ".claude/projects").glob("*/*.jsonl")
    rows = [json.loads(line) for line in log.read_text().splitlines()]
    typed = ({key: row[key] for key in row.keys() - {"entrypoint", "promptSource", "turnOrigin"}} for row in rows)
    log.write_text("".join(f"{json.dumps(row)}\n" for row in typed))  # `-p` marks a prompt as a program's
    cli.set_clock(datetime.now().isoformat())

    cli.on_hub("consolidate", "--logs", log.parents[1])

    assert rule in cli.on_hub("brief", "--project", "shop").out
