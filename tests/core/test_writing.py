"""What a run writes: days, rotation, CONTEXT.md, links, the budget and the audit."""

import pytest

from tests.support.cli import git, tree
from tests.support.sayings import DECISION, PREFERENCE, TODO, all_text, decision, ids, line_with, markdown, section

LOG = "conversation-log.md"


def test_each_kind_of_item_has_its_place(cli, logs, hub):
    (hub / "Shop").mkdir()
    log = logs.session().say(DECISION)
    said_in = log.last
    log.say(PREFERENCE, TODO)
    first, second, third = cli.consolidate()["items"]
    assert (first["kind"], first["date"], first["project"], first["sources"]) == (
        "decision",
        "2026-03-10",
        "Shop",
        [said_in],
    )
    assert f"**Decisions:**\n- [[Shop]]: {first['text']} ^{first['id']}\n" in cli.read(LOG)
    assert f"**Action items:**\n- [ ] [[Shop]]: {third['text']} (owner: user) ^{third['id']}\n" in cli.read(LOG)
    assert f"**Preferences:**\n- [[Shop]]: {second['text']} ^{second['id']}\n" in section(
        cli.read("patterns.md"), "2026-03-10"
    )


def test_a_second_run_on_one_day_updates_its_entry(cli, logs):
    logs.session().title("Invoice numbering").say(decision(0))
    cli.consolidate()
    logs.session("2026-03-10T19:00").title("Coupon expiry").say(decision(1))
    cli.set_clock("2026-03-10T22:00")
    cli.consolidate()
    text = cli.read(LOG)
    assert [text.count(part) for part in ("## 2026-03-10", "**Topics:**", "**Decisions:**")] == [1, 1, 1]
    assert "invoice numbering, coupon expiry" in text.lower() and len(ids(text)) == 2


def test_a_low_signal_day_says_so_until_it_has_more(cli, logs):
    log = logs.session().say("ok", "continue", "thanks")
    cli.consolidate()
    assert section(cli.read(LOG), "2026-03-10") == "## 2026-03-10\n\nLow-signal day: 3 messages, nothing to remember.\n"
    log.say(DECISION)
    cli.consolidate("--since", "1d")
    assert "Low-signal" not in cli.read(LOG)


def test_old_days_are_appended_to_the_archive(cli, logs):
    cli.write("archive/2026-03.md", "# Mine\n")
    logs.session().say(DECISION, PREFERENCE, TODO)
    cli.consolidate()
    entry = section(cli.read(LOG), "2026-03-10")
    for now, in_log, in_patterns in [
        ("17", True, True),
        ("18", False, True),
        ("24", False, True),
        ("25", False, False),
    ]:
        cli.set_clock(f"2026-03-{now}T18:00")
        cli.consolidate()
        assert ("SQLite" in cli.read(LOG), "^f-" in cli.read("patterns.md")) == (in_log, in_patterns)
    assert cli.read("archive/2026-03.md") == f"# Mine\n\n{entry}"
    assert "^f-" in cli.read("archive/patterns-2026-03.md")
    assert {item["status"] for item in cli.consolidate("--since", "2026-03-10")["items"]} == {"open"}


@pytest.mark.parametrize(
    "title",
    [
        "2026-02-03",
        "[[2026-02-03]]",
        "**2026/2/3** (Tue)",
        "Tuesday, February 3rd, 2026",
        "3 Feb 2026",
        "03.02.2026",
        "📅 2026年2月3日",
    ],
)
def test_dates_as_people_spell_them_are_rotated(cli, logs, title):
    logs.session().say(DECISION)
    cli.write(LOG, f"## {title}\nold\n\n## 03/02/2026\nambiguous\n")
    cli.consolidate()
    assert cli.read("archive/2026-02.md").endswith(f"## {title}\n\nold\n")
    assert "ambiguous" in cli.read(LOG)


def test_same_date_headings_merge_and_keep_their_suffixes(cli, logs):
    logs.session().chat(1)
    cli.write(
        "patterns.md",
        "## 2026-03-08\n- a\n\n## 2026-03-08 (noon)\n- b\n\n## 2026-03-08\n- c\n\n## 2026-03-08 — late\n- d\n",
    )
    cli.consolidate()
    assert (
        section(cli.read("patterns.md"), "2026-03-08") == "## 2026-03-08 (noon)\n- a\n\n- b\n\n- c\n\n### late\n\n- d\n"
    )


def test_context_shows_what_is_in_flight_and_keeps_the_rest(cli, logs, lived_in):
    before = cli.read("CONTEXT.md")
    log = logs.session(branch="invoices").say("Build the invoice export.")
    log.row("pr-link", prUrl="https://example.com/shop/pull/7").tasks(
        done=["Add the query"], pending=["Write the CSV encoder"]
    )
    cli.consolidate()
    text = cli.read("CONTEXT.md")
    projects = section(text, "Active Projects")
    assert all(part in projects for part in ("garden planner", "[[shop]]", "`invoices`", "#7", "Write the CSV encoder"))
    assert "2026-03-10" in section(text, "Last Session") and "CSV encoder" in section(text, "Last Session")
    assert text.partition("## Open Threads")[2] == before.partition("## Open Threads")[2]
    assert "- **Topics:** comment spam" in cli.read("archive/2026-03.md")


def test_a_project_keeps_one_line_and_one_that_was_moved_stays_moved(cli, logs):
    logs.session().say(decision(0))
    logs.session(project="blog").say(decision(1))
    cli.consolidate()
    (blog,) = [line for line in cli.read("CONTEXT.md").splitlines(True) if line.startswith("- **[[blog]]")]
    cli.write("CONTEXT.md", cli.read("CONTEXT.md").replace(blog, "") + f"\n## Dormant\n{blog}")
    logs.session("2026-03-11T09:00").say(decision(2))
    cli.set_clock("2026-03-11T18:00")
    cli.consolidate()
    (line,) = section(cli.read("CONTEXT.md"), "Active Projects").strip().splitlines()[2:]
    assert line.startswith("- **[[shop]]** (2026-03-11):")


def test_a_backfill_leaves_a_later_last_session_alone(cli, logs, lived_in):
    logs.session("2026-03-01T09:00").say(DECISION)
    before = section(cli.read("CONTEXT.md"), "Last Session")
    cli.consolidate("--since", "2026-03-01")
    assert section(cli.read("CONTEXT.md"), "Last Session") == before


def test_only_project_folders_are_linked(cli, logs, hub):
    for folder in ("Blog", "wiki", ".obsidian"):
        (hub / folder).mkdir()
    logs.session().say("We decided to move the blog into the wiki, because `blog` and blog/index.md are stale.")
    cli.consolidate()
    assert "the [[Blog]] into the wiki, because `blog` and blog/index.md" in line_with(cli.read(LOG), "stale")


def test_past_the_budget_the_newest_days_stay(cli, logs, hub):
    for day in range(6):
        logs.session(f"2026-03-{5 + day:02}T09:00").say(*(decision(day * 10 + number) for number in range(10)))
    cli.configure("[consolidate]\nmax_tokens = 800")
    report = cli.consolidate("--since", "7d")
    assert report["status"] == "partial" and len(report["items"]) == 60
    assert 600 < sum(len(text.encode()) for name, text in markdown(hub).items() if "/" not in name) / 4 <= 800
    assert len(ids(section(cli.read(LOG), "2026-03-10"))) == 10
    assert report["cut_short"][0] == "2026-03-05" and f"800 tokens: {', '.join(report['cut_short'])}." in cli.read(LOG)
    assert sorted(i for i in ids(all_text(hub)) if i[0] == "d") == sorted(item["id"] for item in report["items"])
    assert cli.consolidate("--since", "7d")["changed"] == []


def test_frontmatter_faults_go_to_the_audit_file(cli, logs, hub):
    logs.session().say(DECISION)
    cli.consolidate()
    assert not (hub / "audit").exists()
    cli.write("README.md", "# Hi\n")
    cli.write("note.md", "---\nname: x\n---\n")
    cli.consolidate()
    name = "audit/frontmatter-warnings-2026-03-10.md"
    assert cli.read(name) == "- README.md: missing fields: name, description\n- note.md: missing fields: description\n"
    (hub / "README.md").unlink()
    (hub / "note.md").unlink()
    cli.consolidate()
    assert not (hub / name).exists()


def test_stale_warnings_end_the_output_and_go_in_no_file(cli, logs, hub, tmp_path):
    git(tmp_path, "init", "shop")
    git(tmp_path / "shop", "commit", "--allow-empty", "-m", "x", GIT_COMMITTER_DATE="2026-01-01T12:00Z")
    logs.session(cwd=tmp_path / "shop").say(DECISION)
    printed = cli.on_hub("consolidate", "--logs", logs.root, "--min-messages", 0).out
    assert printed.endswith(
        "## Stale Project Warnings\n\n- Project shop has been silent for 68 days; consider moving to dormant.\n"
    )
    assert "silent" not in all_text(hub)


def test_a_dry_run_prints_the_diff_and_writes_nothing(cli, logs, lived_in, home):
    logs.session().say(DECISION)
    before = tree(lived_in), tree(home)
    printed = cli.on_hub("consolidate", "--logs", logs.root, "--min-messages", 0, "--dry-run").out
    assert "+++ b/conversation-log.md" in printed and "\n+- [[shop]]: Use SQLite" in printed
    assert (tree(lived_in), tree(home)) == before


def test_a_file_named_in_another_case_is_the_file(cli, logs, hub):
    cli.write("Context.md", "## Open Threads\n1. mine\n")
    logs.session().say(DECISION)
    cli.consolidate()
    assert [path.name for path in hub.glob("[Cc][Oo][Nn][Tt]*")] == ["Context.md"]
    assert "Last Session" in cli.read("Context.md")
