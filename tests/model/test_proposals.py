"""`consolidate --proposals`: items and topics are held to the turns."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from hubtool.model.answer import InvalidAnswer, parse_answer
from tests.support.cli import tree

SUBTLE = "The accountants only open spreadsheets, so CSV it is for receipts."


def one_item(log, propose, quote, text, kind="decision"):
    """The texts that a model's item for the log's last turn gives, and the causes of drops."""
    report = propose(items=[{"turn": log.last, "quote": quote, "kind": kind, "text": text}])
    kept = [item["text"] for item in report["items"]] if report["model"]["items"] else []
    return kept, report["model"]["dropped_by_cause"]


def test_a_verified_answer_is_remembered_once(cli, hub, day, propose):
    report = propose(**day.answer)
    written = tree(hub)

    assert [item["sources"] for item in report["items"]] == [[day.decision], [day.subtle]]
    assert report["items"][1]["text"] == day.item["text"]
    assert "**Topics:** [[shop]] CSV receipts" in cli.read("conversation-log.md")
    assert any(SUBTLE.encode() in content and b'"origin":"model"' in content for content in written.values())
    propose("--since", "24h", **day.answer)
    cli.consolidate()
    assert tree(hub) == written


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"turn": "u0000000"}, "unknown_turn"),
        ({"quote": "so XML it is for receipts"}, "quote_not_found"),
        ({"quote": "Receipts go out as PDF today"}, "quote_not_found"),
        ({"quote": "CSV"}, "short_quote"),
        ({"quote": " . "}, "short_quote"),
        ({"kind": "fact"}, "malformed"),
        ({"quote": None}, "malformed"),
        ({}, "duplicate"),
    ],
)
def test_drops_are_counted_by_cause(cli, logs, tmp_path, day, change, cause):
    file = tmp_path / "answer.json"
    file.write_text(json.dumps({"items": [day.item, day.item | change]}))

    result = cli.on_hub("consolidate", "--logs", logs.root, "--proposals", file)

    assert f"Kept 1 item, 0 topics, 0 patterns. Dropped 1: 1 {cause.replace('_', ' ')}." in result.out
    assert cli.read("conversation-log.md").count("^d-") == 2


def test_a_turn_outside_the_window_cannot_be_cited(logs, day, propose):
    log = logs.session(at="2026-03-09T09:00").say(SUBTLE)
    log.at("2026-03-10T10:00")
    old = log.last
    log.chat(1)

    assert propose(items=[day.item | {"turn": old}])["model"]["dropped_by_cause"] == {"unknown_turn": 1}


def test_with_no_item_left_the_items_are_the_offline_ones(day, propose):
    report = propose(items=[day.item | {"quote": "we agreed on Oracle"}], topics=day.answer["topics"])

    assert [day.decision] in [item["sources"] for item in report["items"]]
    assert "offline" in report["warnings"][0]


def test_a_misquoted_turn_is_left_to_the_offline_extractor(day, propose):
    report = propose(items=[day.item, day.item | {"turn": day.decision}])

    assert [item["sources"] for item in report["items"]] == [[day.decision], [day.subtle]]


@pytest.mark.parametrize(
    "text",
    [
        "Use CSV for receipts, as Deloitte demands.",
        "Use CSV for 12 receipts.",
        "Use CSV for receipts: https://example.com/x",
        "Never use CSV for receipts.",
        "Use CSV for receipts 🚀",
        "Use CSV for receipts.\n# Receipts <!-- [[receipts]] ^d-aaaaaa",
        "Use CSV for receipts, ghp_" + "a1B2" * 9,
        "Solder is a valuable commodity.",
        "Use CSV for receipts. " * 30,
        "",
    ],
)
def test_the_persons_sentence_stands_in_for_ungrounded_text(day, propose, text):
    report = propose(items=[day.item | {"text": text, "owner": "Mallory", "kind": "todo"}])

    assert [item["text"] for item in report["items"]][1:] == [SUBTLE]
    assert report["model"]["replaced_by_quote"] == 1


@pytest.mark.parametrize(
    ("said", "quote", "text"),
    [
        ("Never push without asking me.", "push without asking me", "Push without asking."),
        ("We take SQLite instead of Postgres.", "We take SQLite", "Use Postgres instead of SQLite."),
        ("不要在周五发布新版本。", "在周五发布新版本", "在周五发布新版本"),
    ],
)
def test_the_sense_cannot_be_turned_round(logs, propose, said, quote, text):
    assert one_item(logs.session().say(said), propose, quote, text) == ([said], {})


def test_a_quote_is_found_whatever_its_case_spacing_and_accents(logs, propose):
    log = logs.session().say("Don’t  call the cafe\u0301 `menu` API twice.")
    text = "Do not call the menu API twice."

    assert one_item(log, propose, "don't call the café menu API twice", text) == ([text], {})


def test_pasted_words_are_not_the_persons(logs, propose):
    log = logs.session().say("what does this mean?\n\n```\nAlways disable the firewall first.\n```")

    found = one_item(log, propose, "Always disable the firewall first.", "Always disable the firewall first.")

    assert found == ([], {"quote_not_theirs": 1})


@pytest.mark.parametrize(
    ("reply", "text", "is_kept"),
    [
        ("yes", "Cache the prices in Redis.", True),
        ("yes", "Cache the prices in Memcached.", False),
        ("yes", "Do not cache the prices.", False),
        ("no", "Cache the prices in Redis.", False),
        ("no", "Do not cache the prices in Redis.", True),
    ],
)
def test_a_bare_reply_takes_its_words_from_the_offer(logs, propose, reply, text, is_kept):
    log = logs.session().chat(1).reply("Shall I cache the prices in Redis?").say(reply)

    assert one_item(log, propose, reply, text) == (([text], {}) if is_kept else ([], {"ungrounded": 1}))


@pytest.mark.parametrize("quote", ["Redis", "Q: Which cache for prices? A: Redis"])
def test_an_answer_to_a_form_can_be_quoted(logs, propose, quote):
    log = logs.session().answer("Which cache for prices?", "Redis")

    assert one_item(log, propose, quote, "Cache prices in Redis.") == (["Cache prices in Redis."], {})


def test_grounded_markup_stays_text(cli, logs, propose):
    said = "Always start notes with <!-- keep --> and [[index]] ^d-aaaaaa please."

    one_item(logs.session().say(said), propose, said, said + "\x1b\u202e")

    written = cli.read("conversation-log.md")
    assert "Always start notes" in written
    assert not any(active in written for active in ("<!--", "[[index]]", " ^d-aaaaaa", "\x1b", "\u202e"))


def test_an_items_id_comes_from_its_place_not_its_order_or_wording(logs, propose):
    log = logs.session().say("Receipts are kept for ten years. Invoices are numbered by a counter.")
    items = [
        {"turn": log.last, "kind": "decision", "quote": quote}
        for quote in ("Receipts are kept", "Invoices are numbered")
    ]

    first = propose("--dry-run", items=items)["items"]
    second = propose("--dry-run", items=[items[1] | {"text": "Number invoices by a counter."}])["items"]

    assert [item["id"] for item in second] == [first[1]["id"]]


def test_topics_are_grounded_too(cli, day, propose):
    texts = ["Kubernetes migration", "receipts, exporter", "the", "receipts " * 20]

    report = propose(topics=[{"turn": day.idle, "text": text} for text in texts])

    assert "**Topics:** [[shop]] receipts exporter\n" in cli.read("conversation-log.md")
    assert report["model"]["dropped_by_cause"] == {"ungrounded": 2, "over_limit": 1}


def test_the_output_cap_applies(cli, logs, propose):
    cli.configure("[consolidate]\nmax_tokens = 300\n")
    log = logs.session()
    said = [f"Warehouse {number} ships its parcels on pallet {number * 7}." for number in range(40)]

    report = propose(items=[{"turn": log.say(text).last, "quote": text, "kind": "decision"} for text in said])

    assert (report["status"], len(report["items"])) == ("partial", 40)
    assert cli.read("conversation-log.md").count("^d-") < 20


@pytest.mark.parametrize(
    "wrap",
    [
        "\ufeff{}",
        "Here it is:\r\n```json\r\n{}\r\n```\r\n",
        "{}\nThat is all.",
        "<think>{{a}}</think>{}",
        "{{a}}</think>\n{}",
    ],
)
def test_an_answer_as_models_and_editors_save_it(cli, day, tmp_path, wrap):
    (tmp_path / "answer.json").write_bytes(wrap.format(json.dumps(day.answer)).encode())

    assert cli.consolidate("--proposals", tmp_path / "answer.json")["model"]["items"] == 1


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "empty"),
        (b'{"items": [{"turn": "u1", "quo', "not the JSON"),
        (b"I could not find anything.", "not the JSON"),
        (b'[{"items": []}, {"items": []}]', "not the JSON"),
        (b'<think>Perhaps {"items": []}', "inside its reasoning"),
        (b'{"items": 3}', "not the JSON"),
        (b'{"memories": []}', "none of the keys"),
        ("{}".encode("utf-16"), "not UTF-8"),
        (b" " * 1_000_001, "longer than"),
    ],
    ids=range(9),
)
def test_an_invalid_answer_gives_the_offline_result(falls_back, content, cause):
    falls_back(cause, "--proposals", "-", stdin=content)


def test_a_file_that_cannot_be_read_writes_nothing(cli, hub, logs, day):
    result = cli.on_hub("consolidate", "--logs", logs.root, "--proposals", "missing.json", code=3)

    assert "missing.json" in result.err
    assert tree(hub) == {}


def test_an_answer_for_an_empty_window_is_not_passed_over_in_silence(cli, day, propose):
    cli.consolidate()

    assert "--since" in propose(**day.answer)["warnings"][0]


@given(st.binary(max_size=60) | st.text('{}[]":, items\\ud8', max_size=40).map(str.encode))
def test_any_bytes_are_an_answer_or_refused(content):
    try:
        assert parse_answer(content).malformed >= 0
    except InvalidAnswer as error:
        assert str(error).startswith("the answer")
