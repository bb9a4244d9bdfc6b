import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from hubtool.markdown.outline import MAX_CHARACTERS, MAX_LINES, Block, UnreadableMarkdown, outline, split_lines

ORACLE = MarkdownIt("commonmark", {"maxNesting": 200, "inline_definitions": True})
KINDS = {
    "heading_open": "heading",
    "paragraph_open": "paragraph",
    "fence": "code",
    "code_block": "code",
    "html_block": "html",
    "blockquote_open": "quote",
    "hr": "rule",
    "definition": "definition",
}
PIECES = [
    *("# One", "## Two ##", "  ### Three", "#no", "Title\n===", "words", "**Decisions:**", "---", "***", "", "", ""),
    *("- item", "* item", "+ item\n  - child", "1. first", "-   wide", "- [ ] task ^t-81mzq0", "- a\n\n  b"),
    *("> quote", "```\n## hidden\n```", "~~~\n```\n~~~", "```a``` b", "<!-- note -->", "<!--\n## hidden\n-->"),
    *("<details>", "</details>", "\n[ref]: https://example.com\n", "\nx\n\n    code\n\n    more\n", "a\u2028## b"),
    *("  ## h", "  ```", "  more", "-", "2) second", "- > both", "> - both", ">", "\t- tabbed", "===", "* * *", "<b>"),
]
documents = st.lists(st.sampled_from(PIECES), max_size=10).map(lambda pieces: "\n".join(["", *pieces, ""]))


def read(text):
    return outline(split_lines(text.encode()))


def expected(text):
    lines, found = text.split("\n"), []
    for token in ORACLE.parse(text):
        is_item = token.type == "list_item_open" and token.level == 1
        if is_item or (token.level == 0 and token.type in KINDS):
            start, end = token.map
            while not lines[end - 1].strip():
                end -= 1
            found.append(("item" if is_item else KINDS[token.type], start, end))
    return found


@settings(max_examples=600)
@given(documents)
def test_blocks_lie_where_markdown_it_finds_them(text):
    assert [block[:3] for block in read(text).blocks] == expected(text)


@pytest.mark.parametrize("inner", ["## h", "```\n  x\n  ```", "***", "<!-- note -->"])
def test_only_a_paragraph_takes_in_an_unindented_line(inner):
    text = f"- a\n  {inner}\nwords\n"
    assert [block.kind for block in read(text).blocks] == ["item", "paragraph"]


@given(documents, st.sampled_from(["\r\n", "\r"]))
def test_line_endings_and_a_bom_change_nothing(text, ending):
    assert read("\ufeff" + text.replace("\n", ending).removesuffix(ending)) == read(text)


@given(st.binary())
def test_lines_join_to_the_same_bytes(content):
    assert "".join(split_lines(content)).encode("utf-8", "surrogateescape") == content


@settings(max_examples=300)
@given(st.text("#-*>`~<![]:=1. \ta\n\n\n\x0c\xa0"))
def test_every_line_with_words_is_in_exactly_one_block(text):
    found = read(text)
    covered = [number for block in found.blocks for number in range(block.start, block.end)]
    worded = {number for number, line in enumerate(text.split("\n")) if line.strip() and number >= found.body_start}
    assert covered == sorted(set(covered))
    assert worded <= set(covered)


def test_frontmatter_is_not_a_heading():
    found = read("---\nname: x\n---\n## **Last**   Session ##\nOld\nstyle\n---\n")
    assert found.body_start == 3
    assert found.blocks == [Block("heading", 3, 4, 2, "**Last** Session"), Block("heading", 4, 7, 2, "Old style")]


@pytest.mark.parametrize(("opener", "kind"), [("```", "code"), ("<!-- to do", "html"), ("<pre>", "html")])
def test_what_never_closes_is_named(opener, kind):
    assert read(f"# A\n{opener}\n\n## B\n\n").unclosed == Block(kind, 1, 4)


@pytest.mark.parametrize("text", ["```\nx\n```", "<div>", "- a\n  ```\n", "<!-- x -->", ""])
def test_what_closes_is_not(text):
    assert read(text).unclosed is None


@pytest.mark.parametrize("text", ["- a\n> b\n" * 2000, "> " * 5000 + "a\n", "# a" + " " * 500_000 + "b\n"], ids=len)
def test_deep_nesting_and_long_gaps_are_read(text):
    assert read(text + "## End\n").blocks[-1].text == "End"


@pytest.mark.parametrize(
    ("content", "cause", "line"),
    [
        ("# A\n".encode("utf-16"), "UTF-16", 1),
        (b"a\nb\0\n", "NUL", 2),
        (b"\n" * (MAX_LINES + 1), "200,000 lines", 1),
        (b"a" * (MAX_CHARACTERS + 1), "10,000,000 characters", 1),
    ],
    ids=["utf-16", "nul", "lines", "size"],
)
def test_unreadable_notes_are_refused(content, cause, line):
    with pytest.raises(UnreadableMarkdown, match=cause) as raised:
        outline(split_lines(content))
    assert raised.value.line == line
