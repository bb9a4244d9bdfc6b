"""Sentences, terms and shortening."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from hubtool.extract.language.pastes import own_sentences
from hubtool.text.words import same, shorten, similarity, terms


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Use tabs, e.g. in `a. b`. Then stop!", ["Use tabs, e.g. in `a. b`.", "Then stop!"]),
        ("先写测试。然后提交！", ["先写测试。", "然后提交！"]),
        ("one thing\r\nanother thing", ["one thing", "another thing"]),
        ("it broke\n```\nnever do this\n```\nplease fix", ["it broke", "please fix"]),
        ("$ make\nall targets must exist\n\nwhy?", ["why?"]),
        ("the bot said:\n\nYou should always lock.\n\ncan you do that?", ["the bot said:", "can you do that?"]),
        ("can you look?\n" + "x = 1\n" * 40_000 + "\nlet's keep it small", ["can you look?", "let's keep it small"]),
    ],
    ids=["code", "chinese", "crlf", "fence", "terminal", "review", "long paste"],
)
def test_own_sentences(text, expected):
    assert list(own_sentences(text)) == expected


@given(st.text('ab é。.?:`"\n\r\t>-#[]<>/', max_size=80) | st.text(max_size=80))
def test_own_sentences_are_exact(text):
    assert all(sentence and sentence in text for sentence in own_sentences(text))


def test_terms_ignore_case_accents_endings_and_small_words():
    assert terms("Retry the failed Résumés") == terms("retries, failing: resume")
    assert terms("更新密钥") == {"更新", "新密", "密钥"}


def test_similarity_is_the_share_of_common_terms():
    assert similarity(terms("rotate key"), terms("rotate signing key")) == pytest.approx(2 / 3)
    assert similarity(frozenset(), frozenset()) == 0


def test_shorten_cuts_at_a_word():
    assert shorten("one two\nthree four", 40) == "one two three four"
    assert shorten("one two three four", 15) == "one two three…"


@pytest.mark.parametrize(
    ("a", "b"),
    [
        ("Never push to main.", "please don't ever push to `main`!"),
        ("From now on, always run the tests.", "Run tests"),
        ("Use the café's logger", "use cafes logger."),
        ("永远不要跳过测试。", "永远不要跳过测试"),
    ],
)
def test_sayings_are_the_same_whatever_their_politeness_and_marks(a, b):
    assert same(a, b)


@pytest.mark.parametrize(
    ("a", "b"),
    [
        ("Run lint before tests.", "Run tests before lint."),
        ("Push to main.", "Never push to main."),
        ("No tests first.", "No, tests first."),
        ("Never push to main.", "Never push to main on Fridays."),
        ("Wait 30 seconds.", "Wait 3.0 seconds."),
        ("Use C++.", "Use C#."),
        ("Keep n >= 3.", "Keep n < 3."),
        ("Use git branch -d.", "Use git branch -D."),
        ("Use http.", "Use https."),
        ("Use plan A.", "Use plan."),
        ("Use Redis?", "Use Redis."),
        ("?", "!"),
    ],
)
def test_order_negation_numbers_symbols_and_conditions_make_sayings_differ(a, b):
    assert not same(a, b)
