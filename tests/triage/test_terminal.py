"""The prompts, in a real pseudo-terminal."""

import io
import os
import sys

import pytest

from tests.support.cli import git, tree

pexpect = pytest.importorskip("pexpect")

DOWN = "\x1b[B"


class Terminal:
    def __init__(self, hub, *arguments):
        command = ["-m", "hubtool", "triage", "--hub", str(hub), *arguments]
        variables = os.environ | {"TERM": "xterm", "PROMPT_TOOLKIT_NO_CPR": "1"}
        self.child = pexpect.spawn(sys.executable, command, env=variables, encoding="utf-8", dimensions=(50, 160))
        self.child.logfile_read = self.screen = io.StringIO()

    def see(self, *texts):
        for text in texts:
            self.child.expect_exact(text, timeout=30)
        return self

    def pick(self, question, down=0):
        self.see(question, "Use arrow keys").child.send(DOWN * down + "\r")
        return self

    def press(self, *keys):
        self.child.send("".join(keys))
        return self

    def type(self, question, text):
        self.see(question).child.send(f"\x15{text}\r")  # Ctrl-U clears the suggestion
        return self

    def end(self, code=0):
        self.child.expect(pexpect.EOF, timeout=30)
        self.child.close()
        assert self.child.exitstatus == code, self.screen.getvalue()
        return self.screen.getvalue()


def test_a_whole_review(desk, hub, shop):
    kept = desk.add("decision", "Use SQLite for the order store.", days=2)
    desk.add("decision", "Please use SQLite for the order store.")
    desk.add("rule", "Never push without asking.", times=3)
    todo = desk.add("todo", "Renew the domain.", days=10)
    terminal = Terminal(hub).see("Keep (1 of 1)", kept)
    terminal.see(f"Into #{kept}", "Result: Please use SQLite").pick("What should happen")
    terminal.see("said 3 times", 'Said 2026-03-10: "Never push').pick("What should happen").pick("Which form?")
    terminal.see("New file").pick("Write it?")
    terminal.see(todo).pick("What should happen").type("Title:", "Renew shop.example")
    terminal.pick("Type?", 3).pick("Priority?", 1).pick("Create it?")
    screen = terminal.end()
    assert "Kept 1, merged 1, archived 0, deleted 0, discarded 0, promoted 1, scaffolded 1, deferred 0" in screen
    assert f"Pending commits (no auto-push):\r\n  {shop}\r\n" in screen
    assert git(shop, "log", "-1", "--format=%s").stdout.strip() in screen
    assert "type: chore\npriority: 3" in (hub / f"tasks/renew-shop-example-{todo}.md").read_text()


def test_ctrl_c_keeps_the_batch_that_was_decided(desk, hub):
    old = desk.add_all("decision", [f"Pin version {number}." for number in range(6)], days=200)
    terminal = Terminal(hub).see(*old[:4]).pick("What should happen to these?").see(*old[4:], "Use arrow keys")
    terminal.child.sendintr()
    screen = terminal.end(130)
    assert "archived 4" in screen and "2 proposals left" in screen and "Pending commits (no auto-push):" in screen
    assert [desk.memory(memory).status for memory in old] == ["archived"] * 4 + ["open"] * 2


def test_a_batch_can_be_answered_one_by_one(desk, hub):
    first, second = desk.add_all("decision", ["Use SQLite.", "Deploy on Mondays."], days=200)
    terminal = Terminal(hub).pick("What should happen to these?", 4)
    terminal.see("Use SQLite.").pick("happen to it?", 3).see("Deploy on Mondays.").pick("happen to it?", 2).end()
    assert (desk.memory(first).status, desk.proposals()[second]["state"]) == ("discarded", "needs_review")


@pytest.fixture
def guesses(desk):
    """In the checklist's order."""
    texts = ["Use tabs here.", "Keep the commits small.", "Squash that branch.", "Sort the imports."]
    return [desk.add("preference", text, days=days) for days, text in enumerate(texts)]


def test_the_checklist_ticks_rewords_and_drops(desk, cli, hub, guesses):
    terminal = Terminal(hub).see("[ ] Use tabs here.", "enter save").press(" ", DOWN, "r")
    terminal.type("The rule", "One change to a commit.").see("enter save").press(DOWN, "d", "\r")
    assert "2 rules confirmed, 1 dropped, 1 left" in terminal.end()
    brief = cli.on_hub("brief", "--project", "shop").out
    assert [words in brief for words in ("Use tabs", "One change", "Squash", "Sort")] == [True, True, False, False]
    assert [memory for memory, action in desk.actions().items() if action == "confirm"] == guesses[3:]


@pytest.mark.parametrize("keys", ["\r", "  \r", " d\x1b"])
def test_nothing_is_preselected_and_escape_saves_nothing(hub, guesses, keys):
    before = tree(hub)
    Terminal(hub).see("enter save").press(keys).end()
    assert tree(hub) == before


def test_ctrl_c_keeps_the_ticks(cli, hub, guesses):
    Terminal(hub).see("enter save").press(" \x03").end(130)
    assert "Use tabs" in cli.on_hub("brief", "--project", "shop").out


def test_a_second_enter_decides_nothing_else(desk, hub, guesses):
    old = desk.add("decision", "Use SQLite.", days=200)
    Terminal(hub).see("enter save").press("\r").see("Go on to 1 other proposal?").press("\r").end()
    assert desk.memory(old).status == "open"


def test_a_tie_asks_and_going_back_writes_nothing(desk, hub, home):
    desk.catalog(one="", two="")
    desk.add("rule", "Never push without asking.", times=3)
    terminal = Terminal(hub).pick("What should happen").pick("Which form?").pick("Where?").see("New file")
    terminal.pick("Write it?", 3).see("Proposed:").pick("What should happen").pick("Which form?", 3)
    terminal.pick("Which other form?").see("fit equally").pick("Where?", 1).see("New file").pick("Write it?").end()
    assert (list(tree(home / "one")), list(tree(home / "two"))) == ([], ["scripts/never-push-without-asking.sh"])


def test_no_match_offers_the_last_resort(desk, hub, shop):
    desk.catalog(design='topics = ["css"]')
    desk.add("rule", "Never push without asking.", times=3)
    terminal = Terminal(hub).pick("What should happen").pick("Which form?").see("No destination").pick("Where?", 2)
    terminal.see("New file").pick("Write it?").end()
    assert (shop / "CLAUDE.md").read_text() == "- Never push without asking.\n"


def test_a_backlog_is_cut_to_one_sitting_and_a_dry_run_writes_nothing(desk, hub):
    desk.add_all("decision", [f"Pin version {number}. \x1b]0;x\x07" for number in range(500)], days=200)
    before = tree(hub)
    screen = Terminal(hub, "--dry-run").see("1 of 2").pick("these?").see("2 of 2").pick("these?").end()
    assert "492 proposals left" in screen and "\x1b]0;x" not in screen
    assert tree(hub) == before


def test_deferred_proposals_do_not_crowd_out_the_rest(desk, hub):
    *deferred, fresh = desk.add_all("todo", ["Renew the domain.", "Order stickers.", "Call the bank."], days=10)
    for todo in deferred:
        desk.resolve(todo, "defer")
    terminal = Terminal(hub).see("Last time: deferred").pick("to it?", 2).see("2 of 3").pick("to it?", 2)
    terminal.see("3 of 3", fresh).pick("to it?", 1).end()
    assert list(desk.actions()) == deferred
