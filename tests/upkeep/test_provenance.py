import shutil

import pytest

from hubtool.context import read_context
from hubtool.editing.transaction import read_hub
from hubtool.hub.location import find_hub
from hubtool.store.events import Verified
from tests.support.cli import git
from tests.support.sayings import all_text

WEDNESDAY, NEXT_WEDNESDAY = "2026-03-11T10:00", "2026-03-18T10:00"
USE = "Let's use {} instead of Postgres because we have one writer."


@pytest.fixture
def shop(tmp_path):
    folder = tmp_path / "code" / "shop"
    folder.mkdir(parents=True)
    git(folder, "init")
    commit(folder, "README.md", "src/store.py", "src/cache.py")
    return folder


def commit(folder, *written, removed=(), day="2026-03-01"):
    for name in written:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(name)
    for name in removed:
        (folder / name).unlink()
    git(folder, "add", "-A")
    git(folder, "commit", "-m", "Change", GIT_COMMITTER_DATE=f"{day}T20:00:00Z")


def remove(folder, *names):
    commit(folder, removed=names, day="2026-03-10")


@pytest.fixture
def remember(cli, logs, shop):
    """Makes a decision in the shop's checkout that reads `text`, whatever extraction would make of those words."""

    def run(text, said=None):
        logs.session(cwd=shop).say(said or USE.format("SQLite"))
        (item,) = cli.consolidate()["items"]
        if text:
            cli.edit("conversation-log.md", item["text"], text)
        return item["id"]

    return run


def verdicts(hub):
    history = (
        entry.event for memory in read_hub(find_hub(read_context(), hub)).memories.items for entry in memory.history
    )
    return [(event.confidence, list(event.stale_refs)) for event in history if isinstance(event, Verified)]


@pytest.mark.parametrize(
    ("gone", "verdict", "counts"),
    [
        ([], ("high", []), "0 stale → archived, 1 verified"),
        (["src/cache.py"], ("medium", ["cache.py"]), "0 stale → archived, 1 verified"),
        (["src/cache.py", "src/store.py"], ("low", ["src/store.py", "cache.py"]), "1 stale → archived, 0 verified"),
    ],
)
def test_verdicts(cli, beat, hub, shop, remember, gone, verdict, counts):
    remember("Orders are read through src/store.py and cache.py.")
    if gone:
        remove(shop, *gone)
    assert f"Provenance check: 1 memories scanned, {counts}\n" in beat(WEDNESDAY).out
    assert verdicts(hub) == [verdict]
    assert ("(archived 2026-03-11)" in all_text(hub)) == (verdict[0] == "low")


def test_a_restored_memory_is_not_archived_again(cli, beat, shop, remember):
    remember(None, said=USE.format("src/store.py"))
    remove(shop, "src/store.py")
    assert "1 stale" in beat(WEDNESDAY).out
    cli.edit("archive/2026-03.md", " (archived 2026-03-11)", "")
    assert "1 memories scanned, 0 stale" in beat(NEXT_WEDNESDAY).out


@pytest.mark.parametrize(
    "text",
    [
        "Delete src/store.py.",
        "src/store.py should be removed.",
        "Never edit src/store.py by hand.",
        "Use the ORM instead of src/store.py.",
        "Drop a.py, src/store.py and b.py.",
        "删除 src/store.py 文件",
        "Create src/orders.py for the order logic.",
        "The order logic will be in src/orders.py.",
        "Use chart.js for the graphs.",
    ],
)
def test_no_verdict_on_a_file_that_is_unwanted_or_yet_to_be_written(beat, hub, shop, remember, text):
    remember(text)
    remove(shop, "src/store.py")
    assert "1 memories scanned, 0 stale → archived, 0 verified" in beat(WEDNESDAY).out
    assert [confidence for confidence, _ in verdicts(hub)] == [None]


def test_a_file_that_was_written_and_later_deleted_is_stale(beat, shop, remember):
    remember("Create src/store.py for the order logic.")
    remove(shop, "src/store.py")
    assert "1 stale" in beat(WEDNESDAY).out


def test_a_file_s_own_name_is_no_cue(beat, shop, remember):
    commit(shop, "src/remove.py")
    remember("Carts are emptied by src/remove.py.")
    remove(shop, "src/remove.py")
    assert "1 stale" in beat(WEDNESDAY).out


def test_no_verdict_on_a_file_of_another_branch(beat, hub, shop, remember):
    git(shop, "switch", "-c", "orders")
    commit(shop, "src/orders.py", day="2026-03-10")
    git(shop, "switch", "main")
    remember("Orders are read through src/orders.py.")
    beat(WEDNESDAY)
    assert verdicts(hub) == [(None, [])]


def test_untracked_and_ignored_files_are_present(beat, hub, shop, remember):
    for name, content in {".gitignore": "local.toml", "src/local.toml": "", "src/Fresh.py": ""}.items():
        (shop / name).write_text(content)
    remember("Settings come from local.toml and src/fresh.py.")
    beat(WEDNESDAY)
    assert verdicts(hub) == [("high", [])]


@pytest.mark.parametrize("leaves_folder", [False, True])
def test_no_checkout_is_no_verdict(cli, beat, shop, remember, leaves_folder):
    remember("Orders are read through src/store.py.")
    shutil.move(shop, shop.with_name("elsewhere"))
    if leaves_folder:
        shop.mkdir()
    assert "0 stale → archived, 0 verified" in beat(WEDNESDAY).out


def test_only_the_memory_s_own_project_counts(beat, logs, shop, remember):
    blog = shop.with_name("blog")
    git(shop.parent, "init", "blog")
    commit(blog, "src/store.py")
    logs.session(cwd=blog).chat(1)
    remember("Orders are read through src/store.py.")
    remove(shop, "src/store.py")
    assert "1 stale" in beat(WEDNESDAY).out


def test_ten_at_a_time_and_weekly_at_most(cli, beat, logs, shop):
    names = "orders carts taxes users coupons parcels refunds reviews stock gifts prices labels".split()
    commit(shop, *(f"src/{name}.py" for name in names))
    for name in names:
        logs.session(cwd=shop).say(f"Let's use src/{name}.py for {name} because it is simpler.")
    assert len(cli.consolidate()["items"]) == 12
    times = (WEDNESDAY, "2026-03-12T10:00", "2026-03-17T10:00", NEXT_WEDNESDAY)
    assert [beat(at, "--json").json["provenance"]["scanned"] for at in times] == [10, 2, 0, 10]
