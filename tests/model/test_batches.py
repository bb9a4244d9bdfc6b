"""A long window goes in batches, within a budget, and resumes. A model that cannot keep up does no harm."""

import json
import re
import shlex

import pytest

from hubtool.model.batch import short_id
from tests.model.stand_in import completion, shown_ids
from tests.support.cli import tree

FILLER = "Walk me through the invoice exporter once more, step by step. " * 8


def answer_to(prompt):
    """An item for each crate that the prompt names."""
    found = re.findall(r"^\[(\w+)\].*\nperson: (Crate\d+ travels by rail\.)", prompt, re.MULTILINE)
    worded = ((turn, said, said.replace("travels by rail", "goes by train")) for turn, said in found)
    items = [{"turn": turn, "quote": said, "kind": "decision", "text": text} for turn, said, text in worded]
    return json.dumps({"items": items})


def crates(cli):
    return len(re.findall(r"Crate\d+ goes by train\.", cli.read("conversation-log.md")))


@pytest.fixture
def turns(logs):
    log = logs.session(at="2026-03-10T10:00")
    return [short_id(log.say(f"Crate{number} travels by rail. {FILLER}").last) for number in range(40)]


@pytest.fixture
def reader(server, turns):
    """A model that reads the last `context` tokens of a prompt, at four characters each."""

    def reply(request):
        read = request["messages"][0]["content"][-4 * server.context :]
        return 200, completion(answer_to(read), prompt_tokens=len(read) // 4)

    server.context, server.reply = 100_000, reply
    return server


def test_every_turn_is_sent_once_and_one_undo_takes_all_back(cli, hub, reader, turns, configure_model):
    configure_model(batch_tokens=4_000)

    report = cli.consolidate(*reader.flags)
    written = tree(hub)
    cli.consolidate("--since", "today", *reader.flags)

    assert [turn for prompt in reader.prompts for turn in shown_ids(prompt) if turn in turns] == turns
    assert all(len(prompt.encode()) <= 3 * 4_000 for prompt in reader.prompts)
    assert (crates(cli), tree(hub)) == (40, written)
    assert report["model"]["batches"] == len(reader.requests) > 2
    cli.on_hub("undo")
    assert not (hub / "conversation-log.md").exists()


@pytest.mark.parametrize("window", [(), ("--since", "today")])
def test_a_run_stops_at_the_budget_and_the_next_goes_on(cli, reader, turns, window):
    first = cli.consolidate(*reader.flags, "--since", "today", "--budget", 5_000)

    assert sum(len(prompt.encode()) for prompt in reader.prompts) <= 3 * 5_000
    assert 0 < crates(cli) == 40 - first["model"]["messages_left"] < 40
    assert "budget" in first["warnings"][-1]
    assert cli.consolidate(*reader.flags, *window, floor=None)["model"]["messages_left"] == 0
    assert [turn for prompt in reader.prompts for turn in shown_ids(prompt) if turn in turns] == turns
    assert crates(cli) == 40


@pytest.fixture
def interrupted(cli, logs, reader, turns, configure_model, monkeypatch):
    configure_model(batch_tokens=4_000)

    def stop_at_the_second(hub, estimate, reply):
        if len(reader.requests) == 2:
            raise KeyboardInterrupt

    with monkeypatch.context() as patch:
        patch.setattr("hubtool.model.ask.note_call", stop_at_the_second)
        assert cli.on_hub("consolidate", "--logs", logs.root, *reader.flags, code=None).code


def test_a_purge_erases_the_answers_that_a_stopped_run_left(cli, home, interrupted):
    assert any(b"Crate" in content for content in tree(home).values())
    cli.on_hub("forget", cli.on_hub("remember", "Keep the shed locked.", "--json").json["id"], "--purge")

    assert not any(b"Crate" in content for content in tree(home).values())


def test_answers_that_were_paid_for_outlive_an_interruption(cli, reader, turns, interrupted):
    cli.consolidate(*reader.flags)

    assert sum(turns[0] in prompt for prompt in reader.prompts) == 1
    assert crates(cli) == 40


def test_after_a_rate_limit_the_next_run_takes_the_rest(cli, reader, configure_model):
    configure_model(batch_tokens=4_000)
    reply, limit = reader.reply, (429, {"error": {"message": "Slow down"}})
    reader.reply = lambda request: limit if len(reader.requests) == 2 else reply(request)

    assert "stopped early" in cli.consolidate(*reader.flags)["warnings"][-1]
    assert 0 < crates(cli) < 40
    cli.consolidate(*reader.flags)
    assert crates(cli) == 40


def test_a_useless_answer_is_not_bought_again_and_again(cli, server):
    server.body = completion("Nice weather.")

    for _ in range(2):
        cli.consolidate(*server.flags)

    assert len(server.requests) == 1


@pytest.mark.parametrize("context", [4_000, 4_096, 2_500])
def test_a_server_that_drops_text_in_silence_gets_smaller_batches(cli, reader, context):
    reader.context = context

    report = cli.consolidate(*reader.flags)

    assert f"read only {context:,} tokens" in report["warnings"][0]
    assert crates(cli) == 40


def test_a_context_too_small_for_any_batch_leaves_the_offline_result(reader, falls_back):
    reader.context = 1_024

    assert falls_back("read only 1,024 tokens", *reader.flags)["model"]["items"] == 0


@pytest.mark.parametrize(
    "fault", [(400, {"error": {"message": "exceeds the available context size"}}), (200, completion("{", "length"))]
)
def test_a_refused_prompt_or_a_cut_off_answer_gets_smaller_batches(cli, reader, fault):
    reply = reader.reply
    reader.reply = lambda request: fault if len(request["messages"][0]["content"]) > 16_000 else reply(request)

    cli.consolidate(*reader.flags)

    assert crates(cli) == 40


@pytest.mark.parametrize("window", [(), ("--since", "today")])
def test_digest_and_proposals_go_batch_by_batch(cli, turns, digest, configure_model, window):
    configure_model(batch_tokens=4_000)
    shown = []

    while (batch := digest(*window))["messages"]:
        assert batch["messages_left"] == 40 - len(shown) - batch["messages"]
        shown += shown_ids(batch["prompt"])
        cli(*shlex.split(batch["command"])[1:], stdin=answer_to(batch["prompt"]))

    assert (shown, crates(cli)) == (turns, 40)


def test_an_empty_answer_moves_on_too(turns, digest, propose, configure_model):
    configure_model(batch_tokens=4_000)
    first = digest()

    propose(items=[])

    assert shown_ids(digest()["prompt"])[0] == turns[first["messages"]]
