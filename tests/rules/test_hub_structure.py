import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hubtool.markdown.outline import outline
from hubtool.markdown.prose import may_be_unclosed

START, END = "<!-- SESSIONS:START -->\n", "<!-- SESSIONS:END -->\n"
CONFLICT = "<" * 7 + " HEAD\na\n" + "=" * 7 + "\nb\n" + ">" * 7 + " other\n"


@pytest.mark.parametrize(
    ("text", "line", "words"),
    [
        ("x\n" + CONFLICT, 2, "conflict marker"),
        (CONFLICT.replace("\n", "\r\n"), 1, "conflict marker"),
        ("x\n" + START, 2, "SESSIONS:END"),
        (START + END + END, 3, "SESSIONS:START"),
        ("x\n```py\n## Hidden\n", 2, "unclosed fence"),
        ("<!-- later\n\n## Hidden\n", 1, "unclosed comment"),
        ("x\n%% later\n\n## Hidden\n", 2, "unclosed `%%`"),
        ("a ^one\n\nb ^one \n", 3, "duplicate id ^one, also at a.md:1"),
        ("a".encode("utf-16"), 1, "UTF-16"),
    ],
)
def test_damage_is_named_with_its_line(check, text, line, words):
    [(_, found_line, message)] = check("hub-structure", {"a.md": text})
    assert found_line == line
    assert words in message


@pytest.mark.parametrize(
    "text",
    [
        START + "- a\n" + END,
        f"```\n{CONFLICT}{START}a ^one\nb ^one\n```\n`{START.strip()}`",
        "- a\n  ~~~\n  x ^one\n  x ^one\n  ~~~\n",
        "Title\n=======\nx^2\nx^2\n100%% sure\n## B\n",
        "## Last\n```\nhides no section\n",
    ],
)
def test_examples_and_lookalikes_pass(check, text):
    assert check("hub-structure", {"a.md": text}) == []


def test_an_open_fence_in_a_file_that_hubtool_adds_to_is_a_fault(places):
    assert places("hub-structure", {"patterns.md": "## Last\n```\n"}) == ["patterns.md:2"]


def test_memory_ids_are_unique_across_the_hub(places):
    files = dict.fromkeys(["a.md", "archive/b.md", ".trash/a.md"], "- x ^d-4k2p9x\n- y ^mine\n")
    assert places("hub-structure", files) == ["archive/b.md:1"]
    assert places("hub-structure", {}, "a.md") == ["a.md:1"]


def test_a_torn_ledger_line_is_found(places):
    assert places("hub-structure", {".hubtool/ledger/a.jsonl": '\n{"v":1,"ru'}) == [".hubtool/ledger/a.jsonl:2"]


LINES = [
    "```",
    "```py",
    "````",
    " ```",
    "~~~",
    "```a`",
    "- a",
    "  ```",
    "> ```",
    "<div>",
    "<!--",
    "-->",
    "<!-- a -->",
    "",
]


@settings(max_examples=1500)
@given(st.lists(st.sampled_from(LINES), max_size=7))
def test_the_shortcut_misses_nothing(lines):
    assert may_be_unclosed(lines) or not outline(lines).unclosed
