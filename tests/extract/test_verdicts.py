"""The person's answer to a suggestion about a pattern."""

import pytest

HOOK = "I've noticed that you run the linter before every commit. Shall I add a pre-commit hook for that?"


def answer(cli, logs, offer, reply, habit="run the linter before you commit"):
    for day in (6, 7, 8):
        logs.session(f"2026-03-0{day}T09:00").say(habit).reply("Done.")
    cli.consolidate("--since", "2026-03-01")
    cli.set_clock("2026-03-11T18:00:00+00:00")
    logs.session("2026-03-11T09:00").say("hello").reply(offer).say(reply).reply("Understood.")
    cli.consolidate()
    sections = [part for part in cli.read("patterns.md").split("\n## ")[1:] if "\n- **" in part]
    return [section.split()[0] for section in sections if section[0].isalpha()]


@pytest.mark.parametrize(
    ("offer", "reply"),
    [
        *[
            (HOOK, reply)
            for reply in ("yes", "Do it.", "go ahead", "save that", "ok", "Yes please! Then fix the footer.")
        ],
        ("You often ask for the linter. I could make that a rule. Want me to?", "sure"),
        ("Suggestion: run the linter automatically before each commit.", "yes"),
        ("Pattern threshold reached for **Run the linter before you commit**. Should I save it?", "yes"),
        (
            "PATTERN THRESHOLD: Run the linter before you commit reached count 3 — add a hook. Shall I set that up?",
            "yes",
        ),
        ("Soll ich eine Regel anlegen, dass der Linter vor jedem Commit läuft?", "ja, mach das"),
        ("我注意到你经常在提交前跑 linter。要不要把这个加成规则？", "好的"),
    ],
)
def test_a_yes_applies_the_suggestion(cli, logs, offer, reply):
    assert answer(cli, logs, offer, reply) == ["Applied"]
    assert "- **Run the linter before you commit (applied 2026-03-11):** " in cli.read("patterns.md")
    assert "PATTERN THRESHOLD" not in cli.read("CONTEXT.md")


@pytest.mark.parametrize(
    "reply", ["no", "No thanks.", "no, I'd rather do that by hand", "Don't suggest that again", "nein"]
)
def test_a_refusal_dismisses_it(cli, logs, reply):
    assert answer(cli, logs, HOOK, reply) == ["Dismissed"]


@pytest.mark.parametrize(
    ("offer", "reply"),
    [
        (HOOK, "what does the footer look like?"),
        (HOOK, "not now"),
        (HOOK, "ok, now fix the footer links"),
        (HOOK, "no, the footer is still misaligned"),
        ("Shall I run the linter before I commit?", "yes"),
        ("Shall I run the linter before I commit?", "no"),
        ("I ran the linter. Shall I add a rule to CLAUDE.md about currency rounding in invoices?", "yes"),
        (f"{HOOK} Separately, should I delete the old branch?", "yes"),
        ("The linter passes and the hook is installed.", "ok"),
    ],
)
def test_anything_else_changes_nothing(cli, logs, offer, reply):
    assert answer(cli, logs, offer, reply) == ["Observed"]


@pytest.mark.parametrize(
    ("offer", "reply"),
    [
        ("Shall I add a hook that runs the linter?", "yes"),
        ("Shall I make it a rule to run the linter and update the changelog?", "yes, but only the linter"),
        ("Shall I make it a rule to run the linter and update the changelog?", "Yes to the linter, not the changelog"),
    ],
)
def test_a_compound_entry_is_split(cli, logs, offer, reply):
    entry = "- **Run the linter and update the changelog** (count: 4)"
    cli.write("patterns.md", f"## Observed Patterns (3+ occurrences)\n\n{entry}\n\n## Applied Suggestions\n")
    logs.session().say("hello").reply(offer).say(reply)
    cli.consolidate()
    observed, applied = cli.read("patterns.md").split("## Applied Suggestions")
    assert "**Update the changelog**" in observed
    assert "linter" not in observed
    assert "- **Run the linter (applied 2026-03-10):** " in applied


def test_a_pattern_that_only_says_when_is_not_applied(cli, logs):
    offer = "Shall I add a hook that checks the spelling before each commit?"
    assert answer(cli, logs, offer, "yes", habit="commit this") == ["Observed"]
