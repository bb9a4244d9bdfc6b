"""Section edits, checked against markdown-it-py."""

from hypothesis import assume, given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from hubtool.markdown.fields import add_entries
from hubtool.markdown.outline import UnreadableMarkdown
from hubtool.markdown.page import Page

LINES = [
    "## One",
    "# Two #",
    "Three\n===",
    "### sub",
    "text",
    "- item",
    "  - child",
    "1) first",
    "> quote",
    "",
    "",
    "---",
]
LINES += ["```\n## code\n```", "<!--\n## comment\n-->", "    indented", "**Label:**", "\ttab", "form\x0cfeed \u2028"]
NOTES = st.builds(
    lambda mark, lines, ending, last: (mark + ("\n".join(["text", *lines]) + last).replace("\n", ending)).encode(),
    st.sampled_from(["", "\ufeff"]),
    st.lists(st.sampled_from(LINES), max_size=12),
    st.sampled_from(["\n", "\r\n", "\r"]),
    st.sampled_from(["", "\n"]),
)


def oracle(content):
    """The titles of the top-level sections, and the text of each top-level list item's first paragraph."""
    tokens = MarkdownIt().parse(content.decode("utf-8-sig"))
    pairs = list(enumerate(tokens))
    titles = [tokens[i + 1].content for i, t in pairs if t.type == "heading_open" and t.level == 0 and t.tag <= "h2"]
    items = [tokens[i + 2].content for i, t in pairs if t.type == "list_item_open" and t.level == 1]
    return titles, items


@given(st.binary().map(lambda content: content.replace(b"\0", b"")) | NOTES)
def test_an_unedited_page_is_the_same_bytes(content):
    page = Page(content)
    assert page.sections and page.render() == content


@given(NOTES)
def test_sections_are_the_oracles(content):
    assert [section.title.split() for section in Page(content).sections[1:]] == [
        title.split() for title in oracle(content)[0]
    ]


@given(NOTES, st.data())
def test_an_added_entry_is_an_item_and_every_line_stays_in_order(content, data):
    page = Page(content)
    section = data.draw(st.sampled_from(page.sections)) if data.draw(st.booleans()) else page.add("New")
    if data.draw(st.booleans()):
        section.append_entries(["- added"])
    else:
        add_entries(section, "Label", ["- added"], ["Label"])
    rendered = page.render()
    try:
        page.verify(rendered)
    except UnreadableMarkdown:
        assume(False)
    titles, items = oracle(rendered)
    assert "added" in items and [title for title in titles if title != "New"] == oracle(content)[0]
    remaining = iter(rendered.splitlines())
    assert all(line in remaining for line in content.splitlines() if line.strip())
