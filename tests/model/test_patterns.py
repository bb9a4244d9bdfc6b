"""`consolidate --proposals`: turns assigned to patterns."""

import re

import pytest

from tests.support.cli import tree

REMARKS = ("Hm, the changelog looks stale to me.", "A stale changelog, sigh.", "Is the changelog stale again?")


@pytest.fixture
def cited(logs):
    return [
        {"turn": logs.session(at=f"2026-03-10T{10 + hour}:00").say(remark).last, "quote": remark}
        for hour, remark in enumerate(REMARKS)
    ]


def counts(report):
    return [(pattern["text"], pattern["count"]) for pattern in report["patterns"]]


def test_the_count_is_the_number_of_turns_that_pass(hub, day, cited, propose):
    wrong = [cited[0], {"turn": day.idle, "quote": "A stale changelog"}, {"turn": day.idle[::-1], "quote": "x"}]
    pattern = {"id": "", "name": "Stale changelog", "kind": "habit", "count": 99, "turns": cited + wrong}

    report = propose(patterns=[pattern])
    written = tree(hub)

    assert ("Stale changelog", 3) in counts(report)
    assert report["model"]["dropped_by_cause"] == {"duplicate": 1, "unknown_turn": 1, "quote_not_found": 1}
    propose("--since", "24h", patterns=[pattern])
    assert tree(hub) == written


def test_an_invented_name_gives_way_to_a_quote(cited, propose):
    report = propose(patterns=[{"name": "Hates writing documentation", "turns": cited}])

    assert counts(report) == [(REMARKS[1], 3)]


@pytest.mark.parametrize(("change", "cause"), [({}, "said_once"), ({"id": "p-zzzzzz"}, "unknown_pattern")])
def test_what_is_no_pattern(cited, propose, change, cause):
    report = propose(patterns=[{"name": "Stale changelog", "turns": cited[:1]} | change])

    assert (counts(report), report["model"]["dropped_by_cause"]) == ([], {cause: 1})


def test_turns_join_a_pattern_that_someone_else_wrote(cli, cited, digest, propose):
    cli.write("patterns.md", "## Observed Patterns (3+ occurrences)\n\n- **Keep the changelog current** (4x)\n")
    (known,) = re.findall(r"^(p-\w+): Keep the changelog", digest()["prompt"], re.MULTILINE)

    report = propose(patterns=[{"id": known, "name": "Renamed", "turns": cited[:2]}])

    assert counts(report) == [("Keep the changelog current", 6)]


def test_the_opposite_request_does_not_count(cli, logs, propose):
    for hour in (10, 11):
        logs.session(at=f"2026-03-10T{hour}:00").say("Never push without asking me.")
    (known,) = cli.consolidate()["patterns"]
    log = logs.session(at="2026-03-10T12:00").say("Good, push it now.")

    report = propose(
        "--since", "today", patterns=[{"id": known["id"], "turns": [{"turn": log.last, "quote": "push it now"}]}]
    )

    assert (known["text"], 2) in counts(report)
    assert report["model"]["dropped_by_cause"] == {"unrelated": 1}


def test_the_offline_rules_start_no_twin_and_a_dismissed_pattern_stays_dismissed(cli, logs, propose):
    rule = "Never push without asking me."
    turns = [{"turn": logs.session(at=f"2026-03-10T1{hour}:00").say(rule).last, "quote": rule} for hour in range(3)]
    pattern = {"name": "Do not push without asking", "kind": "habit", "turns": turns}

    (found,) = propose(patterns=[pattern])["patterns"]
    cli.on_hub("forget", found["id"])
    again = propose("--since", "today", patterns=[pattern | {"kind": "rule"}, {"id": found["id"], "turns": turns}])

    assert (found["text"], found["count"]) == ("Do not push without asking", 3)
    assert again["model"]["dropped_by_cause"] == {"already_remembered": 1, "unknown_pattern": 1}
    assert all(pattern["section"] != "observed" for pattern in again["patterns"])


def test_instances_may_share_no_word_and_lie_in_different_batches(logs, digest, propose):
    said = enumerate(("Hm, keep the replies brief from now on.", "too wordy", "Spare me the essay!"))
    first, *later = [{"turn": logs.session(at=f"2026-03-10T1{n}:00").say(s).last, "quote": s} for n, s in said]
    propose("--until", "2026-03-10T11:00", items=[first | {"kind": "preference", "text": "Keep replies short."}])
    (known,) = re.findall(r"^([\w-]+): Keep replies short", digest()["prompt"], re.MULTILINE)

    report = propose(patterns=[{"id": known, "kind": "rule", "turns": later}])

    assert counts(report) == [("Keep replies short.", 3)]


def test_patterns_that_a_model_told_apart_are_not_merged_by_their_words(cli, logs, propose):
    named = {"Commit after each phase": "each phase gets its own one", "Commit the changes": "those changes look ripe"}
    patterns = [
        {
            "name": name,
            "kind": "habit",
            "turns": [
                {"turn": logs.session(at=f"2026-03-10T1{hour}:{minute}0").say(said).last, "quote": said}
                for hour in range(3)
            ],
        }
        for minute, (name, said) in enumerate(named.items())
    ]
    propose(patterns=patterns)

    assert sorted(counts(cli.consolidate("--since", "today"))) == [(name, 3) for name in named]


def test_a_preference_is_not_listed_before_its_turn_is_judged(logs, digest):
    logs.session().say("Never push until I've read the diff.")

    prompt = digest()["prompt"]

    assert "] remembered" in prompt and not re.search(r"^f-\w+:", prompt, re.MULTILINE)
