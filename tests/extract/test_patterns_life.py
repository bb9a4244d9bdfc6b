"""A pattern from its first mentions to its threshold line."""

import shutil
from pathlib import Path

import pytest

from hubtool.context import read_context
from hubtool.hub.location import find_hub
from hubtool.kinds.pattern.learn import pool_file

WRITTEN = "# Patterns\n\n## Observed Patterns (3+ occurrences)\n\n## Tracking (<3 occurrences)\n\n{}\n\n"
WRITTEN += "## Applied Suggestions\n\n## Dismissed\n\n{}\n"


def say_on(cli, logs, day, text):
    cli.set_clock(f"2026-03-{day:02}T18:00:00+00:00")
    logs.session(f"2026-03-{day:02}T09:00").say(text).reply("Done.")
    return [(p["section"], p["count"]) for p in cli.consolidate()["patterns"] if p["kind"] != "hours"]


def test_counts_build_up_across_runs_and_the_threshold_is_flagged_once_with_the_current_count(cli, logs):
    assert say_on(cli, logs, 2, "please regenerate the sitemap") == []
    assert say_on(cli, logs, 3, "rebuild the sitemap too") == [("tracking", 2)]
    assert "PATTERN THRESHOLD" not in cli.read("CONTEXT.md")
    assert say_on(cli, logs, 4, "can you regenerate the sitemap?") == [("observed", 3)]
    assert say_on(cli, logs, 5, "regenerate the sitemap") == [("observed", 4)]
    lines = [line for line in cli.read("CONTEXT.md").splitlines() if "PATTERN THRESHOLD" in line]
    assert lines == [
        "1. **PATTERN THRESHOLD (2026-03-04):** Regenerate the sitemap at count 4 — make it a slash command"
    ]


@pytest.mark.parametrize(
    ("entry", "said"),
    [
        ("- **Runs the linter before committing** (count: 2)", "lint it first, please"),
        ("- **Pre-commit linting** (count: 2): The user asks to run the linter before each commit.", "run the linter"),
        ("- **Sitemap regeneration** (count: 2): Asks for it after content changes.", "please regenerate the sitemap"),
        ("- **Avoids mocks in tests** (count: 2)", "don't use mocks in these tests"),
        (
            "- **Prefers real databases over mocks** (count: 2): Wants no mocks in tests.",
            "don't use mocks in these tests",
        ),
        ("- **Prefers pnpm over npm** (count: 2)", "use pnpm, not npm"),
        ('- **Cold starts** (count: 2): Said "warm the thumbnail cache" twice.', "warm the thumbnail cache again"),
        ("- **Keeps postponing the billing migration** (count: 2)", "let's do the billing migration later"),
        ("- **Standup often cancelled** (count: 2)", "standup got moved again"),
    ],
)
def test_an_entry_that_someone_else_wrote_is_counted(cli, logs, entry, said):
    cli.write("patterns.md", WRITTEN.format(entry, ""))
    assert say_on(cli, logs, 2, said) == [("observed", 3)]


@pytest.mark.parametrize(
    "said", ["commit this", "why is the linter so slow?", "delete the linter's cache", "don't run the linter"]
)
def test_its_subject_alone_does_not_count(cli, logs, said):
    cli.write("patterns.md", WRITTEN.format("- **Runs the linter before committing** (count: 2)", ""))
    assert say_on(cli, logs, 2, said) == [("tracking", 2)]


def test_a_dismissed_pattern_does_not_return_reworded(cli, logs):
    cli.write("patterns.md", WRITTEN.format("", "- **Regenerate the sitemap:** not worth a command"))
    for day, text in enumerate(["rebuild the sitemap", "refresh the sitemap please", "regenerate the sitemap"], 2):
        sections = [section for section, _ in say_on(cli, logs, day, text)]
    assert set(sections) <= {"dismissed"}
    assert "PATTERN THRESHOLD" not in cli.read("CONTEXT.md")


def holds(words):
    return any(words.encode() in path.read_bytes().lower() for path in Path.home().rglob("*") if path.is_file())


def test_a_dry_run_leaves_no_clause_waiting(cli, logs):
    logs.session().say("please regenerate the zebra sitemap")
    cli.consolidate("--dry-run")
    shutil.rmtree(logs.root)
    assert not holds("zebra")


def test_a_purge_reaches_a_part_of_the_words_that_waits_from_another_turn(cli, logs):
    logs.session().say("Never touch the zebra ledger, and always ask Mira before a restore.")
    logs.session("2026-03-10T11:00").say("hello", "ask Mira before a restore")
    cli.consolidate()
    rule = next(item for item in cli.consolidate("--since", "2026-03-01")["items"] if "Mira" in item["text"])
    pool = pool_file(find_hub(read_context(), cli.hub))
    assert "Mira" in pool.read_text("utf-8")
    cli.on_hub("forget", rule["id"], "--purge")
    assert "Mira" not in pool.read_text("utf-8")
