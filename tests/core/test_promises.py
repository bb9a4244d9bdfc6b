"""Nothing is lost, runs repeat, hubtool stays in its lane, and said text stays text."""

import os
import re
import shutil
import stat
from collections import Counter

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from hubtool.markdown.page import Section
from tests.support.cli import Cli, git, tree
from tests.support.sayings import DECISION, PREFERENCE, TODO, all_text, decision, ids, markdown

THREE = ("conversation-log.md", "patterns.md", "CONTEXT.md")
posix_only = pytest.mark.skipif(os.name == "nt", reason="needs symlinks and file modes")

HEADINGS = ["2026-03-10", "2026-03-09", "2026-01-05", "2026-01-05 (late)", "Last Session", "Active Projects"]
HEADINGS += ["Open Threads", "Observed Patterns", "Tracking", "Dismissed", "Notes"]
SHAPES = ["text {}", "- item {}", "  - child {}", "1. numbered {}", "> quote {}", "**Decisions:** {}", "### sub {}"]
SHAPES += [
    "```\n## fenced {}\n```",
    "<!-- comment {} -->",
    "| a | {} |",
    "    code {}",
    "setext {}\n---",
    "café {}",
]
PIECES = st.sampled_from(
    [*(f"## {title}" for title in HEADINGS), *SHAPES, "", "", "---", "**Decisions:**", "**Notable quotes:**"]
)
NOTES = st.lists(PIECES, max_size=14)


def emptied(hub, home):
    for folder in (hub, home / ".local", home / ".cache", home / "Library", home / "AppData"):
        shutil.rmtree(folder, ignore_errors=True)
    hub.mkdir()


@settings(max_examples=120)
@given(notes=st.tuples(NOTES, NOTES, NOTES), ending=st.sampled_from(["\n", "\r\n"]), last=st.booleans())
def test_no_line_of_any_hub_is_lost_and_a_second_run_changes_nothing(cli, logs, hub, home, notes, ending, last):
    emptied(hub, home)
    if not logs.sessions:
        logs.session().title("Storage").say(DECISION, PREFERENCE, TODO)
        for day in ("08", "09", "10"):
            logs.session(f"2026-03-{day}T12:00").say("commit and push")
    for name, pieces in zip(THREE, notes, strict=True):
        text = "\n".join(piece.format(f"{name[:3]}{number}x") for number, piece in enumerate(pieces)) + "\n" * last
        cli.write(name, text.replace("\n", ending).encode())
    before = tree(hub)
    result = cli.on_hub("consolidate", "--logs", logs.root, "--since", "7d", "--min-messages", 0, code=None)
    after = tree(hub)
    if result.code:
        assert "would disturb the heading" in result.err and after == before
        return
    lines = Counter(line for name, content in after.items() if name.endswith(".md") for line in content.splitlines())
    assert all(lines[line] == 1 for content in before.values() for line in content.splitlines() if b"x" in line)
    rendered = MarkdownIt().parse(all_text(hub))
    assert (
        sum(len(ids(token.content)) for token in rendered if token.type == "inline")
        == len(set(ids(all_text(hub))))
        >= 4
    )
    cli.consolidate("--since", "7d")
    assert tree(hub) == after


def test_a_write_that_would_lose_a_line_is_refused(cli, logs, lived_in, monkeypatch):
    insert = Section.insert_block
    monkeypatch.setattr(
        Section, "insert_block", lambda self, index, lines: (insert(self, index, lines), self.body.pop())
    )
    logs.session().say(DECISION)
    before = tree(lived_in)
    assert "would have been lost" in cli.on_hub("consolidate", "--logs", logs.root, "--min-messages", 0, code=3).err
    assert tree(lived_in) == before


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"# Log\n\n```\nnever closed\n", "conversation-log.md:3: this code fence is never closed"),
        (b"<!-- never closed\n## 2026-03-10\n", "conversation-log.md:1: this HTML comment"),
        ("# Log\n".encode("utf-16"), "UTF-8"),
        (b"<<<<<<< HEAD\n- a\n=======\n- b\n>>>>>>> theirs\n", "unmerged"),
    ],
)
def test_a_file_that_cannot_be_edited_safely_is_left_alone(cli, logs, hub, content, cause):
    cli.write("conversation-log.md", content)
    logs.session().say(DECISION)
    assert cause in cli.on_hub("consolidate", "--logs", logs.root, "--min-messages", 0, code=3).err
    assert tree(hub) == {"conversation-log.md": content}


@posix_only
def test_modes_and_symlinks_survive(cli, logs, lived_in, tmp_path):
    shared = (lived_in / "CONTEXT.md").rename(tmp_path / "shared-context.md")
    (lived_in / "CONTEXT.md").symlink_to(shared)
    (lived_in / "conversation-log.md").chmod(0o640)
    logs.session().say(DECISION)
    cli.consolidate()
    assert (lived_in / "CONTEXT.md").is_symlink() and "2026-03-10" in shared.read_text()
    assert stat.S_IMODE((lived_in / "conversation-log.md").stat().st_mode) == 0o640


def test_daily_overlapping_and_catch_up_runs_remember_the_same(cli, logs, hub, tmp_path, monkeypatch):
    log = logs.session()
    for day in range(1, 11):
        log.at(f"2026-03-{day:02}T09:00").say(decision(day), "commit and push").reply("Done.")
        cli.set_clock(f"2026-03-{day:02}T18:00")
        cli.consolidate(*(["--since", "3d"] if day % 2 else []))
    daily = cli.consolidate("--since", "2026-03-01")
    at_once = Cli(tmp_path / "other", logs, monkeypatch).consolidate("--since", "2026-03-01")
    assert len(daily["items"]) == 10 and daily["items"] == at_once["items"]
    habits = [[pattern for pattern in run["patterns"] if pattern["kind"] == "habit"] for run in (daily, at_once)]
    assert habits[0] == habits[1] and habits[0][0]["count"] == 10
    assert max(Counter(ids(all_text(hub))).values()) == 1


def test_a_remembered_turn_is_not_extracted_again(cli, logs, hub):
    log = logs.session().say(DECISION)
    before = cli.consolidate()["items"]
    log.path.write_text(
        log.path.read_text().replace(DECISION, f"{TODO} {decision(3)}")
    )  # as a new extractor might see it
    assert cli.consolidate("--since", "1d")["items"] == before


def test_real_homes_give_the_same_items_daily_and_at_once(cli, shared, tmp_path):
    shutil.unpack_archive(shared / "homes" / "c-library.tar.xz", tmp_path / "sample", filter="data")
    logs = ("--logs", tmp_path / "sample" / "projects")
    days = sorted({line[line.index('"at":"') + 6 :][:10] for line in cli("turns", *logs, "--json").out.splitlines()})

    def run(hub, *flags):
        return cli("consolidate", "--hub", tmp_path / hub, *logs, "--min-messages", 0, "--json", *flags).json

    for day in days:
        cli.set_clock(f"{day}T23:59:59")
        run("daily", *(["--since", day] if day == days[0] else []))
    daily, at_once = (
        {(item["id"], item["text"]) for item in run(hub, "--since", days[0])["items"]} for hub in ("daily", "once")
    )
    assert daily == at_once and daily


def test_only_its_own_files_are_written_and_nothing_is_committed(cli, logs, lived_in):
    git(lived_in, "init")
    git(lived_in, "add", ".")
    git(lived_in, "commit", "-m", "start")
    logs.session().say(DECISION, PREFERENCE)
    logs_before = tree(logs.root)
    cli.consolidate()
    changed = {line[3:].partition("/")[0] for line in git(lived_in, "status", "--porcelain").stdout.splitlines()}
    assert changed == {*THREE, "archive", ".hubtool"}
    assert git(lived_in, "rev-list", "--count", "HEAD").stdout == "1\n" and tree(logs.root) == logs_before
    assert not any(b"/home/dev" in content or os.fsencode(logs.root) in content for content in tree(lived_in).values())


@posix_only
@pytest.mark.parametrize(
    ("link", "target"),
    [
        ("CONTEXT.md", "hub/MEMORY.md"),
        ("patterns.md", "hub/shop/shop.md"),
        ("CONTEXT.md", "repo/CLAUDE.md"),
        ("archive", "home/.claude/projects/x/memory"),
        ("conversation-log.md", "projects/x/memory/log.md"),
    ],
)
def test_a_symlink_does_not_lead_out_of_the_lane(cli, logs, lived_in, tmp_path, link, target):
    logs.session().say(DECISION, PREFERENCE)
    (tmp_path / target).parent.mkdir(parents=True, exist_ok=True)
    (lived_in / link).replace(tmp_path / target)
    (lived_in / link).symlink_to(tmp_path / target)
    before = markdown(tmp_path)
    assert "never writes" in cli.on_hub("consolidate", "--logs", logs.root, "--min-messages", 0, code=3).err
    assert markdown(tmp_path) == before


def test_secrets_are_stored_nowhere(cli, logs, hub, home):
    secret = "ghp_" + "a1B2" * 9
    log = logs.session(branch=f"try-{secret}").title(secret).reply(f"Use {secret}?")
    log.say(f"Let's use {secret} for deploys, because the old token expired.").commit(f"Use {secret}").tasks(
        pending=[f"Revoke {secret}"]
    )
    log.tool("Read", {}, content="x" * 3_000_000)  # large enough for a bookmark
    assert "[redacted]" in cli.consolidate()["items"][0]["text"]
    assert not any(secret[4:].encode() in content for content in (tree(hub) | tree(home)).values())


HOSTILE = (
    "<!-- ``` [[Other]] ![[secret.png]] [a](http://x.example) <script> \x1b[31m %% ^d-aaaaaa <!-- SESSIONS:END -->"
)


def test_said_text_stays_text_everywhere(cli, logs, hub):
    for day in ("08", "09", "10"):
        log = logs.session(f"2026-03-{day}T09:00", branch=f"`{HOSTILE}", project=HOSTILE[:19]).title(
            f"# Title {HOSTILE}"
        )
        log.say(
            f"We decided to call it {HOSTILE} because it is short.\n## Heading", f"Never write {HOSTILE} in a note."
        )
        log.row("pr-link", prUrl=f"https://x.example/1) {HOSTILE}").tasks(pending=[f"Remove {HOSTILE}"]).commit(
            "# <!-- x"
        )
    result = cli.on_hub("consolidate", "--logs", logs.root, "--since", "7d", "--min-messages", 0)
    text = all_text(hub).replace("<!-- SESSIONS:START -->\n<!-- SESSIONS:END -->", "")
    text = re.sub(r"\[\[sessions/[^][\n]+]]", "", text)  # each day's link to its record
    assert "secret.png" in text and "\x1b" not in result.out + cli("turns", "--logs", logs.root).out
    assert not [raw for raw in ("<!--", "[[", "](", "\x1b", "^d-aaaaaa", "\n## Heading") if raw in text]
    tokens = [child for token in MarkdownIt().parse(text) for child in (token, *(token.children or ()))]
    assert not {token.type for token in tokens} & {"fence", "html_block", "html_inline", "link_open", "image"}
    assert cli.on_hub("check", "--json").json["findings"] == []
    assert cli.consolidate("--since", "7d")["changed"] == []


def test_a_backfill_in_several_processes_gives_the_same(cli, logs, monkeypatch):
    cli.set_clock("2026-03-10T18:00", zone="Asia/Kolkata")
    for day in (7, 8, 9):
        logs.session(f"2026-03-0{day}T20:00").title("Größen").say(decision(day), "commit and push").commit("Add sizes")
    alone = cli.on_hub("consolidate", "--logs", logs.root, "--since", "7d", "--min-messages", 0, "--dry-run").out
    monkeypatch.setattr("hubtool.consolidate.update._WORTH_PROCESSES", 0)
    spread = cli.on_hub("consolidate", "--logs", logs.root, "--since", "7d", "--min-messages", 0, "--dry-run").out
    assert spread == alone and "3 new items, 1 pattern" in alone
