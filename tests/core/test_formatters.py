"""A formatter changes how the notes are spelt, and nothing of what they mean."""

import re
import textwrap

import pytest

from tests.support.cli import tree
from tests.support.sayings import PREFERENCE, TODO, all_text, decision, markdown

LONG = "Never copy the customer_export of Harbour Freight [internal] to a laptop, because it holds 2**10 addresses."


def wrapped(line):
    indent = " " * len(found[0]) if (found := re.match(r" *- (?!-)", line)) else ""
    is_prose = indent or line.startswith("**")
    options = {"subsequent_indent": indent, "break_long_words": False, "break_on_hyphens": False}
    return textwrap.fill(line, 50, **options) if is_prose else line


STYLES = {
    "stars": lambda line: re.sub(r"^( *)- ", r"\1* ", line),
    "wide": lambda line: re.sub(r"^( *)- ", r"\1\1-   ", line),
    "wrapped": wrapped,
    "escaped": lambda line: re.sub(r"(?<!\\)(\[\[|\]\]|_)", lambda found: "\\" + "\\".join(found[0]), line),
    "underscores": lambda line: re.sub(r"\*\*(.+?)\*\*", r"__\1__", line),
    "spaced": lambda line: line + "\n" if line.endswith(":**") and line.startswith("**") else line,
}


@pytest.fixture(params=STYLES)
def formatted(cli, logs, hub, request):
    """A lived-in hub after a formatter. Gives its items as they were before."""
    (hub / "shop").mkdir()
    for day in ("08", "09", "10"):
        logs.session(f"2026-03-{day}T09:00").title("Exports for the accountants").say(LONG, "commit and push")
    logs.session("2026-03-10T11:00").say(decision(0), TODO, PREFERENCE)
    items = cli.consolidate("--since", "2026-03-08")["items"]
    for name, text in markdown(hub).items():
        _, frontmatter, body = text.split("---\n", 2)
        cli.write(name, f"---\n{frontmatter}---\n" + "\n".join(map(STYLES[request.param], body.split("\n"))))
    return items


def test_the_next_run_changes_nothing(cli, hub, formatted):
    before = tree(hub)
    assert cli.consolidate("--since", "2026-03-08")["items"] == formatted
    assert tree(hub) == before


def test_lines_are_updated_and_not_doubled(cli, logs, hub, formatted):
    logs.session("2026-03-10T19:00").title("Coupon expiry").say(decision(1), "commit and push")
    logs.session("2026-03-11T09:00").title("Refund emails").say(decision(2))
    cli.set_clock("2026-03-11T18:00")
    cli.consolidate()
    context = cli.read("CONTEXT.md")
    assert len(re.findall(r"shop\S* \(2026", context)) == 1 and context.count("Date:") == 1
    assert cli.read("conversation-log.md").count("Topics:") == 4 and "Earlier text" not in all_text(hub)
    cli.set_clock("2026-04-11T18:00")
    cli.consolidate()
    assert all(all_text(hub).count(f"^{item['id']}\n") == 1 for item in formatted)


def test_a_purge_leaves_none_of_the_words(cli, hub, formatted):
    memory = next(item for item in formatted if "Harbour" in item["text"])
    assert cli.on_hub("forget", memory["id"], "--purge", "--json").json["left"] == []
    assert "Harbour" not in all_text(hub)


def test_a_purge_names_the_persons_own_wrapped_copy(cli, logs):
    logs.session().say(LONG)
    memory = cli.consolidate()["items"][0]
    cli.write("notes.md", f"# Notes\n\n{textwrap.fill(LONG, 40)}\n")
    assert cli.on_hub("forget", memory["id"], "--purge", "--json").json["left"] == ["notes.md:3"]
