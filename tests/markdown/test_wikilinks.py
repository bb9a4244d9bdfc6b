import pytest
from hypothesis import given
from hypothesis import strategies as st

from hubtool.markdown.escape import escape, plain
from hubtool.markdown.wikilinks import link_mentions

NAMES = ("Shop", "shop admin", "blog", "c++", "cafe\u0301", "c#", "a|b")


@pytest.mark.parametrize(
    ("text", "linked"),
    [
        ("shop, then BLOG.", "[[Shop]], then [[blog]]."),
        ("the Shop Admin page", "the [[shop admin]] page"),
        ("shop admins", "[[Shop]] admins"),
        ('(shop) "blog" shop\'s', '([[Shop]]) "[[blog]]" [[Shop]]\'s'),
        ("把shop的测试修好", "把[[Shop]]的测试修好"),
        ("c++ at the café", "[[c++]] at the [[cafe\u0301]]"),
        ("`shop` and shop: src/shop", "`shop` and [[Shop]]: src/shop"),
    ],
)
def test_bare_mentions_are_linked(text, linked):
    assert link_mentions(escape(text), NAMES) == linked


@pytest.mark.parametrize(
    "text",
    [
        *("`cd shop now`", "`[[ shop ]]`", '{"a": {"b": 1}, "c": "the shop"}', '{"cut": "the shop', '"name": "shop"'),
        *("~/shop", "shop/src", "C:\\shop", "https://example.com/?q=(shop)", "shop@example.com", "@shop", "shop.py"),
        *("shops", "workshop", "shop-api", "my_shop", "shopé", "!shop", "\\shop", "shop(1)", "--shop", "shop:main"),
        *("[the shop](x)", "[[the shop]]", "c# a|b"),
    ],
)
def test_literal_text_is_left_alone(text):
    assert link_mentions(escape(text), NAMES) == escape(text)


@given(st.lists(st.sampled_from(["blog", *' `[]()!\\*,."{}/^']), max_size=12).map("".join))
def test_linking_keeps_the_words_and_is_repeatable(text):
    linked = link_mentions(escape(text), NAMES)
    assert plain(linked) == " ".join(text.split())
    assert link_mentions(linked, NAMES) == linked
