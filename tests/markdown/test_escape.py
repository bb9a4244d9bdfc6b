import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from hubtool.markdown.escape import escape, plain

ORACLE = MarkdownIt("commonmark").enable("strikethrough")
PIECES = [*"#-+*_`~<>![]()^%$&\\=|:.@/ \n\t", "a", "b1", "1", "é", "好", "<!--", "-->", "```", "&amp;", "^d-4k2p9x"]
said = st.lists(st.sampled_from(PIECES), min_size=1, max_size=14).map("".join).filter(str.strip)


@settings(max_examples=1000)
@given(said, st.sampled_from(["{}", "- {}", "- **{}** (2)", '- [ ] shop: "{}" and {} ^t-81mzq0']))
def test_said_text_adds_no_markup_but_code(text, place):
    def markup(line):
        tokens = [child for token in ORACLE.parse(line) for child in token.children or [token]]
        return [token.type for token in tokens if token.type not in ("text", "code_inline")]

    assert markup(place.replace("{}", escape(text))) == markup(place.replace("{}", "words"))


@settings(max_examples=500)
@given(said.filter(lambda text: "`" not in text))
def test_it_renders_as_it_was_said(text):
    assert "".join(token.content for token in ORACLE.parse(escape(text))[1].children) == " ".join(text.split())


@settings(max_examples=500)
@given(said)
def test_what_other_tools_search_for_never_appears(text):
    assert not re.search(r"<!--|-->|\[\[|\]\(|%%|(?<!\\)\^[a-z0-9]|\^d-4", escape(text))


@settings(max_examples=500)
@given(said | st.text().filter(str.isprintable))
def test_plain_is_the_way_back(text):
    assert plain(escape(text)) == " ".join(text.split())


@pytest.mark.parametrize(
    "text",
    [
        "rename snake_case in src/_app.tsx and C:\\Users\\me",
        "2 * 3 < 7, a -> b, x <= 5 & 100% of ~/notes",
        "run `rm *.tmp <dir>` first",
        "--force is fine for #12 (see a[0]); the key is [redacted]",
    ],
)
def test_ordinary_text_stays_as_it_is(text):
    assert escape(text) == text


def test_a_leading_wikilink_is_escaped_whole():
    assert escape("[[a]] ^d-4k2p9x") == r"\[\[a]] \^d\-4k2p9x"


def test_nothing_reaches_the_terminal():
    assert escape("\x1b[31mred\x1b[0m\x07\u2028next\u202e \ud800\0") == "red next \ufffd"


def test_plain_reads_wikilinks_outside_code():
    assert plain(r"[[shop]] and [[blog|my blog]] \* `[[x]] \*`") == r"shop and my blog * `[[x]] \*`"
