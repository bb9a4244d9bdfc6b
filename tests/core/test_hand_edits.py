"""Hand edits win."""

import pytest

from tests.support.cli import tree
from tests.support.sayings import DECISION, TODO, all_text, decision, ids, line_with, section

LOG = "conversation-log.md"


@pytest.fixture
def rescan(cli, logs):
    """A hub with a decision and a todo. The fixture rescans its logs and gives the items by kind."""
    logs.session().title("Storage").say(DECISION, TODO)
    cli.consolidate()
    return lambda: {item["kind"]: item for item in cli.consolidate("--since", "2026-03-01")["items"]}


def test_a_rewording_stays_and_is_the_memory(cli, rescan):
    cli.edit(LOG, line_with(cli.read(LOG), "SQLite").rpartition(" ^")[0], "* shop: SQLite it is, *for now*")
    edited = cli.read(LOG)
    assert rescan()["decision"]["text"] == "SQLite it is, *for now*"
    assert cli.read(LOG) == edited


def test_a_wrapped_line_is_no_rewording(cli, rescan):
    before = rescan()
    line = line_with(cli.read(LOG), "payment key")
    cli.edit(LOG, line, line.replace(" key ", " key\n  ").replace("[ ]", "[X]"))
    assert rescan()["todo"] == before["todo"] | {"status": "done"}


def test_ticking_and_unticking(cli, rescan):
    cli.edit(LOG, "- [ ]", "- [x]")
    assert rescan()["todo"]["status"] == "done"
    assert "**Open threads:** none" in cli.read("CONTEXT.md")
    cli.edit(LOG, "- [x]", "- [ ]")
    assert rescan()["todo"]["status"] == "open"


def test_a_deleted_line_never_comes_back_unless_it_is_put_back(cli, rescan, hub):
    intact = cli.read(LOG)
    cli.edit(LOG, line_with(intact, "SQLite") + "\n", "")
    assert "decision" not in rescan() and "decision" not in rescan()
    assert "SQLite" not in all_text(hub)
    cli.write(LOG, intact)
    assert rescan()["decision"]["status"] == "open"


def test_a_line_without_its_id_still_stands(cli, rescan):
    cli.edit(LOG, f" ^{rescan()['decision']['id']}", "")
    edited = cli.read(LOG)
    assert rescan()["decision"]["status"] == "open"
    assert cli.read(LOG) == edited


def test_a_line_moved_to_another_note_stands_there(cli, rescan):
    line = line_with(cli.read(LOG), "SQLite") + "\n"
    cli.edit(LOG, line, "")
    cli.write("shop/design.md", line)
    assert rescan()["decision"]["status"] == "open"
    assert line not in cli.read(LOG) and cli.read("shop/design.md") == line


def test_a_missing_file_discards_nothing_and_is_written_again(cli, rescan, hub):
    before = cli.read(LOG)
    (hub / LOG).unlink()
    (finding,) = cli.consolidate()["findings"]
    assert finding["file"] == LOG and "missing" in finding["message"]
    assert cli.read(LOG) == before


@pytest.mark.parametrize(("count", "status"), [(5, "discarded"), (6, "open")])
def test_more_than_five_lines_vanishing_is_reported_not_obeyed(cli, logs, count, status):
    logs.session().say(*map(decision, range(8)))
    gone = [item["id"] for item in cli.consolidate()["items"]][:count]
    cli.write(LOG, "".join(line for line in cli.read(LOG).splitlines(True) if not set(ids(line)) & set(gone)))
    result = cli.on_hub("consolidate", "--logs", logs.root, "--min-messages", 0)
    assert ("6 memories vanished at once" in result.err) == (status == "open")
    assert {cli.on_hub("why", memory, "--json").json["status"] for memory in gone} == {status}


def test_an_edited_line_without_an_id_is_not_replaced(cli, logs, rescan):
    cli.edit(LOG, "**Topics:** [[shop]]", "**Topics:** (my words) [[shop]]")
    cli.edit("CONTEXT.md", "- **Topics:** [[shop]]", "- **Topics:** (mine too) [[shop]]")
    logs.session("2026-03-10T12:00").title("Coupons").say(decision(1))
    rescan()
    assert cli.read(LOG).count("**Topics:**") == 1 and "(my words)" in cli.read(LOG)
    assert cli.read("CONTEXT.md").count("**Topics:**") == 1 and "(mine too)" in cli.read("CONTEXT.md")


@pytest.fixture
def habit(cli, logs):
    """A hub with one observed pattern. The fixture says it once more, a day later, and gives the patterns."""
    for day in ("08", "09", "10"):
        logs.session(f"2026-03-{day}T09:00").say("commit and push")
    cli.consolidate("--since", "2026-03-08")

    def again():
        logs.session("2026-03-11T09:00").say("please commit and push this")
        cli.set_clock("2026-03-11T18:00")
        return [pattern for pattern in cli.consolidate()["patterns"] if pattern["kind"] == "habit"]

    return again


def test_a_renamed_pattern_keeps_its_name_and_notes_and_counts_on(cli, habit):
    head = line_with(cli.read("patterns.md"), "count: 3")
    cli.edit("patterns.md", head, f"- **Ship it** (count: 3) — my favourite ^{ids(head)[0]}\n  - a note of mine")
    assert [(pattern["text"], pattern["count"]) for pattern in habit()] == [("Ship it", 4)]
    assert f"- **Ship it** (count: 4) — my favourite ^{ids(head)[0]}\n  - a note of mine\n" in cli.read("patterns.md")


def test_a_pattern_moved_to_dismissed_is_never_suggested_again(cli, habit):
    entry = section(cli.read("patterns.md"), "Observed").split("\n\n")[1] + "\n"
    cli.edit("patterns.md", entry, "")
    cli.edit("patterns.md", "## Dismissed\n", f"## Dismissed\n\n{entry}")
    assert "THRESHOLD" in cli.read("CONTEXT.md")
    assert [(pattern["section"], pattern["count"]) for pattern in habit()] == [("dismissed", 3)]
    assert "THRESHOLD" not in cli.read("CONTEXT.md") and entry in section(cli.read("patterns.md"), "Dismissed")


def test_a_deleted_pattern_never_comes_back(cli, habit):
    cli.edit("patterns.md", section(cli.read("patterns.md"), "Observed").split("\n\n")[1], "")
    assert habit() == []
    assert "^p-" not in cli.read("patterns.md")


@pytest.mark.parametrize(
    ("shape", "status"),
    [
        ("[[shop]]: ~~{}~~", "superseded"),
        ("shop: ~~{}~~", "superseded"),
        ("~~shop: {}~~", "superseded"),
        ("shop: ~~{}~~ (we moved on)", "superseded"),
        ("**shop:** <del>{}</del>", "superseded"),
        ("shop: ~~{}~~ Use files.", "open"),
    ],
)
def test_a_strike_counts_wherever_the_projects_name_stands(cli, rescan, shape, status):
    said = rescan()["decision"]["text"]
    cli.edit(LOG, f"[[shop]]: {said}", shape.format(said))
    assert rescan()["decision"]["status"] == status


@pytest.mark.parametrize("label", ["[[blog]]", "[[blog|the blog]]", "[[blog/blog]]", "blog", "Blog"])
def test_another_projects_name_moves_the_memory(cli, logs, rescan, label):
    logs.session("2026-03-10T11:00", project="blog").chat(1)
    before = rescan()["decision"]
    cli.edit(LOG, "- [[shop]]: Use", f"- {label}: Use")
    edited = cli.read(LOG)
    assert rescan()["decision"] == before | {"project": "blog"}
    assert cli.read(LOG) == edited
    cli.edit(LOG, f"- {label}: Use", "- [[shop]]: Use")
    assert rescan()["decision"] == before


def test_other_words_before_a_colon_are_wording(cli, rescan):
    cli.edit(LOG, "- [[shop]]: Use", "- Important: Use")
    item = rescan()["decision"]
    assert item["project"] == "shop" and item["text"].startswith("Important: Use")


@pytest.mark.parametrize("name", [LOG, "shop/design.md"])
def test_a_file_saved_as_windows_1252_is_named_and_nothing_changes(cli, logs, hub, rescan, name):
    line = line_with(cli.read(LOG), "SQLite") + "\n"
    rest = cli.read(LOG).replace(line, "")
    cli.write(LOG, rest)
    cli.write(name, ((rest if name == LOG else "") + line.replace("writer", "café")).encode("cp1252"))
    before = tree(hub)
    error = cli.on_hub("consolidate", "--logs", logs.root, code=3).err
    assert f"{name}:" in error and "not UTF-8" in error and tree(hub) == before


def test_an_archive_that_has_been_left_alone_is_still_edited_and_read(cli, logs):
    logs.session("2026-01-10T09:00").say(TODO, decision(0), decision(1), decision(2))
    todo, first, *_ = cli.consolidate("--since", "2026-01-01")["items"]
    archive = "archive/2026-01.md"
    logs.session().say("Thanks.").commit("Rotate the payment key")
    cli.consolidate()
    assert line_with(cli.read(archive), todo["id"]).startswith("- [x]")
    cli.on_hub("forget", first["id"])
    assert first["id"] not in cli.read(archive)
    cli.edit(archive, "Kafka", "Karma")
    assert "Karma" in cli.consolidate("--since", "2026-01-01")["items"][1]["text"]


def remembered(cli, text, *flags):
    return cli.on_hub("remember", text, "--kind", "decision", "--project", "shop", "--json", *flags).json["id"]


@pytest.mark.parametrize(("old", "new"), [("C++", "C#"), (">=", "<"), ("1.5", "15"), ("--force", "force")])
def test_a_changed_symbol_is_an_edit(cli, old, new):
    text = "Write the parser in C++ when size >= 1.5 MB, and pass --force."
    memory = remembered(cli, text)
    cli.edit("conversation-log.md", old, new)
    assert cli.on_hub("why", memory, "--json").json["text"] == text.replace(old, new)


def test_emphasis_and_a_comment_are_no_rewording(cli):
    memory = remembered(cli, "Keep the parser in one file.")
    cli.edit("conversation-log.md", "one file.", "**one** file. <!-- ask Mia -->")
    assert cli.on_hub("why", memory, "--json").json["text"] == "Keep the parser in one file."


@pytest.mark.parametrize("note", ["shop/plan.md", "context copy.md", "conflict patterns.md", "sessions/mine.md"])
@pytest.mark.parametrize("runs_between", [0, 1])
def test_a_line_that_is_cut_and_pasted_elsewhere_is_alive(cli, logs, note, runs_between):
    logs.session().say(decision(0), decision(1))
    memory = cli.consolidate()["items"][0]["id"]
    line = line_with(cli.read("conversation-log.md"), memory)
    cli.edit("conversation-log.md", f"{line}\n", "")
    for _ in range(runs_between):
        cli.consolidate()
    cli.write(note, f"# Plan\n\n{line}\n")
    cli.consolidate()
    found = cli.on_hub("why", memory, "--json").json
    assert (found["status"], found["file"]) == ("open", note)
    assert "Redis" in cli.on_hub("brief", "--project", "shop").out


@pytest.mark.parametrize("hidden", ["<!-- {} -->", "<!--\n{}\n-->", "%% {} %%"])
def test_a_line_in_a_comment_is_not_told_until_it_is_taken_out(cli, logs, hidden):
    logs.session().say(decision(0), decision(1))
    line = line_with(cli.read("conversation-log.md") if cli.consolidate() else "", "Kafka")
    cli.edit("conversation-log.md", line, hidden.format(line))
    assert "Kafka" not in cli.on_hub("brief", "--project", "shop").out
    cli.consolidate()
    cli.edit("conversation-log.md", hidden.format(line), line)
    assert "Kafka" in cli.on_hub("brief", "--project", "shop").out


def test_a_projects_name_with_a_colon_stays_out_of_its_memories(cli, logs):
    logs.session(project="acme: site").say(decision(0), TODO)
    before = {item["id"]: (item["project"], item["text"]) for item in cli.consolidate()["items"]}
    cli.edit("conversation-log.md", "- [ ]", "- [x]")
    cli.edit("conversation-log.md", "Redis", "Valkey")
    after = {item["id"]: (item["project"], item["text"]) for item in cli.consolidate("--since", "1d")["items"]}
    assert after == {key: ("acme: site", text.replace("Redis", "Valkey")) for key, (_, text) in before.items()}


def test_a_line_in_another_note_leaves_resting_archives_alone(cli, logs):
    logs.session("2026-01-05T09:00").say(*map(decision, range(7)))
    logs.session().say(decision(8), decision(9))
    cli.consolidate("--since", "2026-01-01")
    cli.consolidate()
    line = line_with(cli.read("conversation-log.md"), "Minio")
    cli.edit("conversation-log.md", f"{line}\n", "")
    cli.write("plan.md", f"---\nname: Plan\ndescription: Mine\n---\n{line}\n")
    assert cli.consolidate()["findings"] == []


def test_a_link_in_its_folders_spelling_is_no_rewording(cli, logs, hub):
    (hub / "KilnWorks").mkdir()
    logs.session().say("Let's use Redis for the kilnworks queue.")
    [item] = cli.consolidate()["items"]
    assert "[[KilnWorks]] queue" in cli.read(LOG)
    assert cli.consolidate("--since", "1d")["items"] == [item]
