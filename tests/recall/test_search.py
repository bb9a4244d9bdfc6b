import os
import shutil
import sqlite3
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support.cli import git, tree

SQLITE = "Let's use SQLite instead of Postgres because we have one writer."


def found(cli, *arguments):
    return cli.on_hub("search", "--json", *arguments).json["results"]


def ids(cli, *arguments):
    return [result["id"] for result in found(cli, *arguments)]


def remember(cli, text, *arguments):
    return cli.on_hub("remember", "--json", text, *arguments).json["id"]


def index_file(home):
    return next(home.rglob("index.db"))


@pytest.fixture
def decision(cli, logs):
    logs.session().say(SQLITE)
    return cli.consolidate()["items"][0]["id"]


def test_a_memory_comes_first_and_once(cli, decision):
    cli.write("ideas/copy.md", f"- shop: {found(cli, 'sqlite')[0]['text']}\n")
    cli.on_hub("brief", "--project", "shop", "--reader", "helper", "--remember")
    first, *others = found(cli, "writer")
    assert (first["id"], first["kind"], first["project"], first["date"]) == (decision, "decision", "shop", "2026-03-10")
    assert not [other for other in others if "one writer" in other["text"]]
    assert f"{decision}  decision  shop  2026-03-10  " in cli.on_hub("search", "one", "writer").out


def test_a_reworded_memory_is_found_by_its_wording_and_by_what_was_said(cli, decision):
    cli.edit("conversation-log.md", found(cli, "sqlite")[0]["text"], "Keep the data in a single file.")
    assert ids(cli, "single file") == [decision]
    assert ids(cli, "postgres")[0] == decision


def test_archives_are_searched(cli, logs):
    logs.session(at="2026-01-05T09:00").say(SQLITE).title("Harbour crane schedule")
    decision = cli.consolidate("--since", "2026-01-01")["items"][0]["id"]
    cli.write("archive/2025-12.md", "## 2025-12-01\n\n- The kiln overheats.\n")
    assert [(r["id"], r["file"]) for r in found(cli, "sqlite", "--kind", "decision")] == [
        (decision, "archive/2026-01.md")
    ]
    assert [(r["project"], r["date"]) for r in found(cli, "crane")] == [("shop", "2026-01-05")]
    assert ids(cli, "kiln") == ["archive/2025-12.md:3"]


@pytest.mark.parametrize(
    ("text", "query"),
    [
        ("Retry failed uploads.", "retrying upload"),
        ("Le café est déjà fermé.", "CAFE deja"),
        ("Order the creme brulee.", "crème brûlée"),
        ("Die Straße in Łódź.", "strasse lodz"),
        ("Use PostgreSQL here.", "postgres"),
        ("Call parseInvoiceDate first.", "invoice date"),
        ("Push with --force-with-lease only.", "--force-with-lease"),
        ("Edit src/main.rs by hand.", "main.rs"),
        ("Build it as C++ (not C).", "c++ AND (NOT"),
        ("資料庫遷移要先備份。", "庫"),
        ("資料庫遷移要先備份。", "備份"),
        ("資料庫遷移要先備份。", "如何備份資料"),
        ("先用Redis做快取。", "redis 快取"),
        ("データベースの移行は金曜日にします。", "移行"),
        ("データベースの移行は金曜日にします。", "ﾃﾞｰﾀﾍﾞｰｽ"),
        ("데이터베이스를 먼저 백업한다.", "백업"),
        ("Сначала сделать копию.", "КОПИЮ"),
    ],
)
def test_spellings_and_scripts(cli, text, query):
    remember(cli, "Nothing alike: 份備, 行移.")
    wanted = remember(cli, text)
    assert ids(cli, query) == [wanted]


@given(query=st.text(st.sampled_from("\"'*^:(){}+-,.%_\\ \0\udc80aNEAR庫・") | st.characters(), max_size=20))
def test_any_query_is_safe(cli, query):
    cli.write("a.md", "A note.\n")
    assert isinstance(found(cli, "--", query), list)


def test_phrases_and_partial_matches(cli):
    both, reversed_ = remember(cli, "Cache the build."), remember(cli, "Build the cache.")
    assert ids(cli, '"cache the build"') == [both]
    assert not cli.on_hub("search", "--json", "build cache").json["partial"]
    loose = cli.on_hub("search", "--json", "what about the cache on mars?").json
    assert loose["partial"] and {result["id"] for result in loose["results"]} == {both, reversed_}
    assert cli.on_hub("search", "the zeppelin").out == "Nothing found.\n"


def test_filters(cli):
    cli.set_clock("2026-02-01T09:00")
    old = remember(cli, "Deploy on Mondays.", "--project", "Blog")
    cli.set_clock("2026-03-10T09:00")
    todo = remember(cli, "Deploy the fix.", "--project", "shop", "--kind", "todo")
    cli.write("shop/2026-01-02-notes.md", "We deploy by hand.\n")
    note = "shop/2026-01-02-notes.md:1"
    assert ids(cli, "deploy") == [todo, old, note]
    assert ids(cli, "deploy", "--project", "blog") == [old]
    assert ids(cli, "deploy", "--project", "shop") == [todo, note]
    assert ids(cli, "deploy", "--kind", "note") == [note]
    assert ids(cli, "deploy", "--kind", "pattern") == []
    assert ids(cli, "deploy", "--since", "7d") == ids(cli, "deploy", "--limit", "1") == [todo]


def test_an_open_memory_outranks_a_closed_one(cli):
    done, still_open = (remember(cli, f"Oil the {part}.", "--kind", "todo") for part in ("hinge", "chain"))
    cli.edit("conversation-log.md", "[ ] Oil the hinge", "[x] Oil the hinge")
    assert [(r["id"], r["status"]) for r in found(cli, "oil")] == [(still_open, "open"), (done, "done")]


def test_wrong_usage(cli):
    assert "No such option: --limt" in cli.on_hub("search", "tea", "--limt", "3", code=2).err
    assert "20,000 characters" in cli.on_hub("search", "tea " * 6000, code=2).err


def test_notes_as_people_save_them(cli):
    cli.write("a.md", b"\xef\xbb\xbf---\r\ndescription: Walrus care\r\n---\r\n\r\nFeed it\r\nherring \xff.\r\n")
    cli.write("binary.md", "herring".encode("utf-16"))
    cli.write("long.md", "filler " * 200 + "Deep down, a narwhal \x1b[31m swims. " + "filler " * 200)
    assert ids(cli, "walrus") == ["a.md:1"]
    assert ids(cli, "feed herring") == ["a.md:5"]
    shown = cli.on_hub("search", "narwhal").out
    assert "a narwhal" in shown and len(shown) < 700 and "\x1b" not in shown


def test_the_index_follows_the_hub_and_never_writes_it(cli, hub, decision):
    assert ids(cli, "otter") == []
    cli.write("a.md", "An otter.\n")
    assert ids(cli, "otter") == ["a.md:1"]
    cli.write("a.md", "An eider.\n")
    assert (ids(cli, "otter"), ids(cli, "eider")) == ([], ["a.md:1"])
    (hub / "a.md").unlink()
    line = next(line for line in cli.read("conversation-log.md").splitlines(True) if decision in line)
    cli.edit("conversation-log.md", line, "")
    before = tree(hub)
    assert ids(cli, "eider") == ids(cli, "sqlite") == []
    assert tree(hub) == before


def test_undo_reaches_the_index(cli, decision):
    assert decision in ids(cli, "sqlite")
    cli.on_hub("undo")
    assert ids(cli, "sqlite") == []


def other_version(path):
    with sqlite3.connect(path) as index:
        index.execute("UPDATE totals SET edition = 999")
    index.close()


def unusable_folder(path):
    shutil.rmtree(path.parent)
    path.parent.write_text("not a folder")


@pytest.mark.parametrize(
    "damage",
    [
        os.unlink,
        other_version,
        unusable_folder,
        lambda path: path.write_bytes(b"junk" * 5000),
        lambda path: path.write_bytes(path.read_bytes()[:9000]),
        lambda path: (path.chmod(0o444), path.parent.chmod(0o555)),
    ],
)
def test_a_damaged_or_read_only_cache(cli, home, decision, damage):
    ids(cli, "sqlite")
    damage(index_file(home))
    cli.write("a.md", "An otter.\n")
    assert (ids(cli, "sqlite")[0], ids(cli, "otter")) == (decision, ["a.md:1"])


def test_searches_at_once(cli, hub, decision):
    with ThreadPoolExecutor(4) as pool:
        results = list(pool.map(lambda _: cli.spawn("search", "--hub", hub, "--json", "sqlite").json, range(4)))
    assert results[0]["results"][0]["id"] == decision
    assert results == results[:1] * 4


def test_a_warm_search_does_not_load_the_ledger(cli, hub, decision):
    ids(cli, "sqlite")
    command = [sys.executable, "-X", "importtime", "-m", "hubtool", "search", "--hub", hub, "sqlite"]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    assert decision in done.stdout
    assert "hubtool.recall.search" in done.stderr and "hubtool.store" not in done.stderr


def test_a_project_may_be_given_as_a_path_or_a_remote(cli, logs, tmp_path):
    git(tmp_path, "init", "shop")
    git(tmp_path / "shop", "remote", "add", "origin", "git@example.com:birch/storefront.git")
    logs.session(cwd=tmp_path / "shop").say(SQLITE)
    decision = cli.consolidate()["items"][0]["id"]
    for name in (tmp_path / "shop", "birch/storefront", "storefront", "SHOP"):
        assert ids(cli, "sqlite", "--project", name)[0] == decision
    assert "Did you mean shop?" in cli.on_hub("search", "sqlite", "--project", "shpo", code=3).err


def test_sayings_that_differ_in_a_symbol_stay_apart(cli):
    first = remember(cli, "Write the parser in C++.")
    cli.write("a.md", "Write the parser in C#.\n")
    assert set(ids(cli, "parser")) == {first, "a.md:1"}


def test_a_comment_is_not_found(cli):
    cli.write("a.md", "- An otter <!-- and a walrus -->\n  <!--\n\n- narwhal\n-->\n\nAn eider.\n")
    assert (ids(cli, "walrus"), ids(cli, "narwhal"), ids(cli, "eider")) == ([], [], ["a.md:7"])


def test_a_recipe_answers_how_to_run_it(cli, logs):
    for day in (8, 9):
        log = logs.session(f"2026-03-0{day}T09:00").say("Why do the tests run so slowly?")
        log.tool("Bash", {"command": "cargo nextest run"}, content="12 passed").commit("Speed up the tests")
        log.reply("The tests run slowly because each of them starts a database of its own.")
    cli.consolidate("--since", "2026-03-01")
    first = found(cli, "how do I run the tests")[0]
    assert "cargo nextest run" in first["text"] and (first["kind"], first["ground"]) == ("recipe", "observed")
    assert ids(cli, "tests", "--kind", "recipe") == [first["id"]]
    assert "is no kind" in cli.on_hub("search", "tests", "--kind", "recipes", code=2).err
