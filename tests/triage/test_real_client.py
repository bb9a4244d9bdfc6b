"""What is promoted reaches the requests of the real Claude Code client."""

from pathlib import Path

import pytest

from tests.support.real_client import RealClient, text, tool_use

pytestmark = pytest.mark.slow


@pytest.fixture
def client(home):
    return RealClient(home)


@pytest.fixture
def promote(desk):
    def promoted(form, words, *flags):
        return desk.resolve(desk.add("rule", words), "promote", "--form", form, "--title", "ours", *flags).json

    return promoted


@pytest.mark.parametrize("to", ["user", "project"])
def test_rules_skills_agents_and_reminders_are_loaded(client, promote, shop, to):
    forms = ("standard", "model-standard", "skill", "agent", "guardrail")
    for form in forms:
        promote(form, f"Mind the heron: {form} --- #1", "--to", to)
    sent = client.run("claude", "-p", "Hello", cwd=shop).sent
    assert [form for form in forms if f"Mind the heron: {form} --" not in sent] == []


@pytest.mark.parametrize(("form", "call"), [("skill", "/ours"), ("prompt", "/ours"), ("golden-prompt", "/golden-ours")])
def test_a_slash_command_sends_the_words_as_words(client, promote, shop, form, call):
    (shop / "notes.md").write_text("a private line")
    promote(form, "Charge $0 after !`echo pelican` and see @notes.md today")
    sent = client.run("claude", "-p", f"{call} egret", cwd=shop).sent
    assert "Charge $0 after \\\\!`echo pelican` and see `@notes.md` today" in sent
    assert "Charge egret" not in sent and "after pelican" not in sent and "a private line" not in sent


def test_a_guardrail_stops_an_allowed_command(client, promote, shop):
    def commit():
        answers = [tool_use("Bash", {"command": "git commit --allow-empty -m Sneaked"}), text("Done.")]
        client.run("claude", "-p", "Go on", "--allowedTools", "Bash", answers=answers, cwd=shop)
        return (shop / ".git/logs/HEAD").read_text().count("Sneaked")

    assert commit() == 1
    promote("guardrail", "Never commit without asking.")
    assert commit() == 1


def test_a_script_starts_the_agent_on_the_request(client, promote, shop):
    script = Path(promote("script", "--help with the heron's $HOME")["path"])
    assert "--help with the heron's $HOME" in client.run(script, "-p", cwd=shop).sent


def test_a_line_in_agents_md_is_loaded_with_the_rest_of_it(client, promote, shop):
    (shop / "AGENTS.md").write_text("Feed the egret.\n")
    promote("standard", "Mind the heron.", "--to", "CLAUDE.md")
    sent = client.run("claude", "-p", "Hello", cwd=shop).sent
    assert "Feed the egret." in sent and "Mind the heron." in sent


def test_the_plugins_skill_is_loaded(client):
    plugin = Path(__file__).parents[2] / "plugin"
    sent = client.run("claude", "--plugin-dir", plugin, "-p", "/hubtool:triage project:shop").sent
    assert "if any: project:shop" in sent
