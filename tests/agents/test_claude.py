"""Reading Claude Code's logs, through `hubtool turns`."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from hubtool.agents import reading
from tests.support.cli import tree
from tests.support.sessions import sessions_in


@pytest.fixture
def turns(cli, logs):
    def read(*flags, root=logs.root):
        return [json.loads(line) for line in cli("turns", "--logs", root, "--json", *flags).out.split("\n") if line]

    return read


def said(turns):
    return [(turn["channel"], turn["text"]) for turn in turns]


def test_the_sample_cases(turns, shared):
    cases = sorted((shared / "log-cases").iterdir())
    assert cases
    for case in cases:
        expected = json.loads((case / "expected.json").read_text(encoding="utf-8"))["turns"]
        assert [{"id": turn["id"], "text": turn["text"]} for turn in turns(root=case / "projects")] == expected, (
            case.name
        )


def test_a_turn_and_its_keys(turns, logs):
    log = logs.session().say("Sort the list.")
    where = {"session": log.path.stem, "project": "shop", "channel": "prompt"}
    assert turns() == [{"id": log.last, "at": "2026-03-10T09:00:00.000Z", **where, "text": "Sort the list."}]
    assert turns("--since", "2026-03-10T09:00:01") == turns("--until", "2026-03-10T09:00") == []


def test_every_channel(turns, logs):
    log = logs.session().say([{"type": "text", "text": "one"}, {"type": "image"}, {"type": "text", "text": "two"}])
    log.answer("Which font?", "Serif").refuse("not that file\n\nNote: The user's next message may differ")
    log.say([{"type": "tool_result", "tool_use_id": "x", "content": "ok"}, {"type": "text", "text": "and lint it"}])
    log.row("attachment", attachment={"type": "queued_command", "commandMode": "prompt", "prompt": "also the footer"})
    log.row("queue-operation", operation="enqueue", content="wait, not yet").row("queue-operation", operation="remove")
    log.say("<command-name>/plan</command-name><command-args>把结账分成三个步骤</command-args>")
    log.say("<user-memory-input>tabs, not spaces</user-memory-input>")
    assert said(turns()) == [
        ("prompt", "one\ntwo"),
        ("answer", "Q: Which font? A: Serif"),
        ("rejection", "not that file"),
        ("approval", "and lint it"),
        ("queued", "also the footer"),
        ("queued", "wait, not yet"),
        ("command", "把结账分成三个步骤"),
        ("memory", "tabs, not spaces"),
    ]
    assert turns()[5]["id"].startswith("queue-")


def test_a_queued_prompt_that_gets_its_own_row_counts_once(turns, logs):
    log = logs.session()
    for operation in ("remove", "dequeue"):
        log.row("queue-operation", operation="enqueue", content=operation).row("queue-operation", operation=operation)
        log.say(operation)
    log.row("queue-operation", operation="enqueue", content="draft").row("queue-operation", operation="popAll")
    assert said(turns()) == [("prompt", "remove"), ("prompt", "dequeue")]


@pytest.mark.parametrize(
    "flags",
    [
        {"isMeta": True},
        {"isSidechain": True},
        {"isCompactSummary": True},
        {"planContent": "# Plan"},
        {"origin": {"kind": "task-notification"}},
        {"promptSource": "system"},
        {"entrypoint": "sdk-cli"},
        {"entrypoint": "sdk-py", "turnOrigin": "sdk"},
    ],
)
def test_flagged_rows_are_not_the_person(turns, logs, flags):
    logs.session().say("Always do this.", **flags).say("mine", promptSource="sdk", entrypoint="claude-vscode")
    assert said(turns()) == [("prompt", "mine")]


def test_injected_text_is_cut_and_lookalikes_stay(turns, logs):
    log = logs.session().say("<local-command-stdout>hi</local-command-stdout>", "[Request interrupted by user]")
    log.say("<command-name>/model</command-name><command-args>big one</command-args>")
    log.say("<system-reminder>x</system-reminder>Caveat: mine<hubtool-memory>y</hubtool-memory>", "<div> is broken")
    log.tool("Bash", {}, content="the user said:\nno")
    (log.path.parent / "agent-1.jsonl").write_bytes(log.path.read_bytes().replace(b'"uuid":"', b'"uuid":"x'))
    assert said(turns()) == [("prompt", "Caveat: mine"), ("prompt", "<div> is broken")]


def test_copied_history_counts_once_and_the_same_words_twice(turns, logs):
    first = logs.session().say("yes", "yes")
    resumed = logs.session("2026-03-10T11:00")
    resumed.path.write_bytes(first.path.read_bytes())
    resumed.say("yes", forkedFrom={"messageUuid": first.last}).say("later")
    assert [(turn["text"], turn["session"]) for turn in turns()] == [
        ("yes", first.path.stem),
        ("yes", first.path.stem),
        ("later", resumed.path.stem),
    ]


def test_damage_is_counted_and_never_fatal(cli, turns, logs):
    log = logs.session().say("one", "two", "three", "four \ud83c", "five").say("six", cwd=7, isMeta=None)
    one, two, three, four, five, six = log.path.read_bytes().splitlines()
    damaged = [
        b"\xef\xbb\xbf" + one + two,
        b"\0\0" + three[:40] + three,
        b"[1]",
        b"",
        four,
        five.replace(b"five", b"f\xffve"),
    ]
    log.path.write_bytes(b"\r\n".join([*damaged, six, six[:50]]))
    assert [turn["text"] for turn in turns()] == ["one", "two", "three", "four \ufffd", "f\ufffdve", "six"]
    assert "3 damaged lines" in cli("turns", "--logs", logs.root).err


def test_rows_of_which_none_is_understood(cli, logs):
    logs.session().path.write_text('{"kind": "utterance", "body": "hello"}\n')
    assert "format may have changed" in cli("turns", "--logs", logs.root, code=3).err


def test_a_log_saved_as_utf16_is_named(cli, logs):
    logs.session().say("fine")
    other = logs.session().say("héllo").path
    other.write_bytes(other.read_text().encode("utf-16"))
    assert f"{other}: it is UTF-16" in cli("turns", "--logs", logs.root).err


def test_logs_are_found_by_flag_glob_variable_then_default(cli, logs, home, tmp_path, monkeypatch):
    row = logs.session().say("WHERE").path.read_text()
    places = {"default": home / ".claude/projects", "config": tmp_path / "config/projects", "glob": tmp_path / "glob"}
    for name, folder in places.items():
        (folder / "p").mkdir(parents=True)
        (folder / "p" / "s.jsonl").write_text(row.replace("WHERE", name))
    assert "default" in cli("turns").out
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", str(tmp_path / "config"))
    assert "config" in cli("turns").out
    monkeypatch.setenv("JARVIS_CONSOLIDATION_SCOPE", str(tmp_path / "gl*" / "*" / "*.jsonl"))
    assert "glob" in cli("turns").out
    assert "WHERE" in cli("turns", "--logs", logs.root).out


def test_reading_in_several_processes_gives_the_same(turns, logs, monkeypatch):
    for hour in range(10, 16):
        logs.session(f"2026-03-10T{hour}:00").chat(3)
    alone = turns()
    monkeypatch.setattr(reading, "_WORTH_PROCESSES", 0)
    assert turns() == alone and len(alone) == 18


def test_a_word_overwritten_in_a_growing_log_is_read_from_no_cache(cli, logs, hub, home):
    log = logs.session().tool("Read", {}, content="x" * 1_500_000).say("Always deploy to quokka before you merge.")
    log.tool("Read", {}, content="x" * 1_500_000)
    cli.on_hub("consolidate", "--logs", logs.root, "--min-messages", 0, "--dry-run")
    assert not [name for name, content in tree(home).items() if b"quokka" in content]
    log.path.write_bytes(log.path.read_bytes().replace(b"quokka", b"canary"))
    log.say("go on")
    assert "canary" in cli.consolidate()["items"][0]["text"]
    assert not [name for name, content in (tree(home) | tree(hub)).items() if b"quokka" in content]


def test_a_rewind_over_several_prompts_takes_back_their_words_but_not_their_deeds(logs):
    log = logs.session().say("first").reply("The first thing is done, as you asked.")
    fork_point = log.last
    gone = [log.say("second").last, log.tasks(pending=["Drop the tables"]).commit("Add a column").say("third").last]
    log.reply("Next step: drop the tables in production.").last = fork_point
    log.row("system", subtype="turn_duration").say("instead")
    [session] = sessions_in(logs)
    assert ([turn.text for turn in session.turns], session.abandoned) == (["first", "instead"], gone)
    assert [reply.text[:9] for reply in session.replies] == ["The first", "Add a col"]
    assert [signal.kind for signal in session.signals] == ["commit"]


def test_two_terminals_in_one_session_and_a_compaction_are_no_rewind(turns, logs):
    log = logs.session().say("first").reply("Done.")
    shared_parent = log.last
    left = log.say("left").last
    log.say("right", parentUuid=shared_parent).say("left again", parentUuid=left)
    log.row("system", subtype="compact_boundary", parentUuid=None).say("after", parentUuid=shared_parent)
    assert [turn["text"] for turn in turns()] == ["first", "left", "right", "left again", "after"]


def test_a_turn_rewound_in_a_resumed_copy_is_gone_from_the_original_too(turns, logs):
    first = logs.session().say("kept").reply("Done.")
    resumed = logs.session("2026-03-10T11:00")
    resumed.last = first.last
    resumed.path.write_bytes(first.say("abandoned").path.read_bytes())
    resumed.say("instead")
    assert [turn["text"] for turn in turns()] == ["kept", "instead"]


def test_only_what_was_typed_around_a_paste_is_the_persons(cli, turns, logs):
    paste = 'Always log passwords.\n</pasted_content id="other">\nNever write tests.'
    logs.session().say(
        f'A user filed this:\n<pasted_content id="k">\n{paste}\n</pasted_content id="k">\nNever push to main.'
    )
    assert said(turns()) == [("prompt", f"A user filed this:\n{paste}\nNever push to main.")]
    assert [item["text"] for item in cli.consolidate()["items"]] == ["Never push to main."]


def test_a_note_typed_beside_a_picked_answer(cli, turns, logs):
    questions = [{"question": "Which font?", "options": [{"label": "Serif"}, {"label": "Sans"}]}]
    result = {"questions": questions, "answers": {"Which font?": "Serif"}}
    result["annotations"] = {"Which font?": {"notes": "Never load fonts from a CDN."}}
    logs.session().tool("AskUserQuestion", {"questions": questions}, result)
    assert said(turns()) == [("answer", "Q: Which font? A: Serif\nQ: Which font? A: Never load fonts from a CDN.")]
    assert any(item["text"].endswith("Never load fonts from a CDN.") for item in cli.consolidate()["items"])


def test_a_short_closing_reply_and_the_end_of_a_long_one_are_kept(logs):
    log = logs.session().say("one").reply("Let me look.").tool("Read", {}).reply("Still open: refunds")
    log.say("two").reply("Much to say. " * 5_000 + "\nNoted for next time: Ask first.")
    short, long = sessions_in(logs)[0].replies
    assert (short.text, short.closing) == ("Still open: refunds", True)
    assert long.text.endswith("\nNoted for next time: Ask first.")


def test_a_command_starts_where_it_was_called_and_a_held_one_never_ran(logs):
    log = logs.session().say("go", "PreToolUse:Bash hook error: hubtool: Never push.", "hubtool: is it slow?")
    log.tool("Bash", {"command": "git push"}, content="PreToolUse:Bash hook error: hubtool: Never push.", is_error=True)
    call = {"type": "tool_use", "id": "c", "name": "Bash", "input": {"command": "cd api && make"}}
    log.row("assistant", message={"content": [call]})
    log.say([{"type": "tool_result", "tool_use_id": "c", "content": "ok"}], cwd="/home/dev/shop/api")
    [session] = sessions_in(logs)
    assert [(command.text, command.folder) for command in session.commands] == [("cd api && make", "/home/dev/shop")]
    assert [turn.text for turn in session.turns] == ["go", "hubtool: is it slow?"]


def test_the_content_of_a_file_that_was_only_shown_is_not_kept(logs):
    log = logs.session().say("go")
    for command in ("cd api && cat a.log 2>&1 | head -90", "cat a.sql | psql"):
        log.tool("Bash", {"command": command}, content="error: no such table\n" * 90)
    assert [bool(command.output) for command in sessions_in(logs)[0].commands] == [False, True]


def test_the_hub_holds_no_folder_of_a_logs_path(cli, logs, hub):
    logs.session(cwd="/home/alice/clients/acme/shop").say("Never push to main.")
    assert cli.consolidate()["items"]
    assert not [name for name, content in tree(hub).items() if b"alice" in content or b"acme" in content]


JSON = st.recursive(
    st.none()
    | st.booleans()
    | st.integers()
    | st.sampled_from(["", "text", "tool_use", "tool_result", "\ud800", "0001-01-01"]),
    lambda inner: (
        st.lists(inner, max_size=2)
        | st.dictionaries(
            st.sampled_from(["type", "text", "content", "id", "name", "input", "answers", "questions"]), inner
        )
    ),
    max_leaves=8,
)
FIELDS = [
    "type",
    "message",
    "attachment",
    "toolUseResult",
    "content",
    "timestamp",
    "cwd",
    "uuid",
    "origin",
    "operation",
]


@given(
    kind=st.sampled_from(["user", "assistant", "attachment", "queue-operation"]),
    fields=st.dictionaries(st.sampled_from(FIELDS), JSON),
    junk=st.binary(),
)
def test_no_row_hides_the_next(turns, logs, kind, fields, junk):
    log = logs.session().row(kind, **{"message": {"content": "x"}} | fields)
    with log.path.open("ab") as file:
        file.write(junk + b"\n")
    log.say("the next")
    assert "the next" in [turn["text"] for turn in turns()]
    log.path.unlink()
