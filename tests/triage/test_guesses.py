"""Which guesses are offered, and what an answer does."""

import pytest

GUESS = "Don't add docstrings to private helpers like that, they are noise."
KINDS = ("source", "style", "config", "template", "script", "schema", "data")


def offered(desk, *scope):
    return [found for found in desk.proposals(*scope).values() if found["action"] == "confirm"]


def brief(cli):
    return cli.on_hub("brief", "--project", "shop").out


@pytest.fixture
def guess(desk, cli, logs):
    logs.session().say("Tidy the module.").reply("I added docstrings in /home/dev/shop/cart.py.").say(GUESS)
    cli.consolidate()
    (found,) = offered(desk)
    return found


def test_a_guess_comes_with_its_quote_and_what_came_before(guess):
    assert guess["evidence"][0]["quote"] == GUESS
    assert guess["before"] == "I added docstrings in cart.py."


@pytest.mark.parametrize("wording", [None, "Give a private helper no docstring."])
def test_it_is_told_once_confirmed(desk, cli, guess, wording):
    assert "docstring" not in brief(cli)
    desk.resolve(guess["id"], "confirm", *(["--text", wording] if wording else []))
    assert (wording or guess["text"]) in brief(cli)
    assert cli.on_hub("why", guess["memory"], "--json").json["ground"] == "confirmed"
    assert offered(desk) == []


@pytest.mark.parametrize(("action", "text"), [("confirm", " "), ("keep", "Other words.")])
def test_a_wording_must_be_one_and_go_with_confirm(desk, guess, action, text):
    assert "--text" in desk.resolve(guess["id"], action, "--text", text, code=2).err


def test_what_was_dropped_is_not_asked_again_when_it_is_said_again(desk, cli, logs, guess):
    desk.resolve(guess["id"], "discard")
    logs.session("2026-03-10T11:00").say(GUESS)
    cli.consolidate()
    assert offered(desk) == []


@pytest.mark.parametrize("kind", ["preference", "rule"])
@pytest.mark.parametrize("text", ["Still broken", "It doesn't work.", "The tests are failing again.", "Why is it red?"])
def test_no_complaint_is_offered_as_a_rule(desk, kind, text):
    desk.add(kind, text, times=4)
    assert list(desk.actions().values()) == ["keep"]


def test_ten_at_most_and_the_most_often_said_first(desk):
    desk.add_all(
        "preference", [f"Indent the {kind}{more} files with tabs." for kind in KINDS for more in ("", " test")]
    )
    twice = desk.add("preference", "Keep the commits small.", days=30, times=2)
    assert (len(offered(desk)), offered(desk)[0]["memory"]) == (10, twice)
    assert len(offered(desk, "limit:12")) == 12


def test_an_old_rule_that_was_just_confirmed_is_not_put_up_for_the_archive(desk):
    old = desk.add("preference", "Keep the commits small.", days=300)
    desk.resolve(old, "confirm")
    assert desk.actions() == {old: "keep"}
