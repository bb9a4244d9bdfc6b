"""`init` offers a model, and `doctor` and `stats` show what it has used."""

import json
import sys

import pytest

from hubtool.context import read_context
from hubtool.hub.location import find_hub
from hubtool.machine_config import load_machine_config, machine_config_path
from hubtool.model.offer import offer_model


@pytest.fixture
def offer(hub, monkeypatch):
    """Makes the offer with this text in the machine's config, and gives the default of each question asked."""

    def run(is_wanted, text=None):
        asked, path = [], machine_config_path(read_context())
        if text is not None:
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(text.replace("PROGRAM", json.dumps([sys.executable])).encode())
        monkeypatch.setattr("click.confirm", lambda question, default: asked.append(default) or is_wanted)
        offer_model(find_hub(read_context(), hub), (), None, may_ask=True)
        return asked

    return run


@pytest.mark.parametrize(("is_wanted", "name"), [(True, "claude"), (False, "off")])
@pytest.mark.parametrize(
    "text", ["[model]\nclaude_command = PROGRAM", "\ufeff[model] # x\r\nclaude_command = PROGRAM\r\n"]
)
def test_it_asks_once(offer, is_wanted, name, text):
    assert offer(is_wanted, text) == [False]
    assert load_machine_config(read_context()).model.name == name
    assert offer(is_wanted) == []


def test_the_question_says_what_would_be_sent(offer, capsys):
    offer(False, "[model]\nclaude_command = PROGRAM")

    said = capsys.readouterr().out
    assert all(words in said for words in ("your messages", "Anthropic", "tokens a message"))


def test_a_config_that_has_no_place_for_the_line_is_left_alone(offer, capsys):
    offer(True, "model = { claude_command = PROGRAM }\n")

    assert load_machine_config(read_context()).model.name is None
    assert "by hand" in capsys.readouterr().err


def test_init_without_a_terminal_turns_nothing_on(cli, logs, day, configure_model):
    configure_model(claude_command=[sys.executable])

    said = cli.on_hub("init", "--logs", logs.root).out

    assert "No model is used unless you say yes" in said
    assert load_machine_config(read_context()).model.name is None


def test_doctor_and_stats_show_the_use_even_after_an_undo(cli, logs, server):
    cli.consolidate(*server.flags)
    cli.on_hub("undo")
    used = "1 model call since 2026-03-10: 900 tokens in, 70 out"

    assert used in cli.on_hub("stats").out
    assert used in cli.on_hub("doctor", "--logs", logs.root, code=None).out
