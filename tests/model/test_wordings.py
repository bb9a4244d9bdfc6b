"""A model words a record's summary and a learning, under the same checks."""

import re

import pytest

CAUSE = (
    "The root cause is that `reserve_stock` reads the count before it takes the lock, so two checkouts can both see "
    "the last unit. I moved the read inside the transaction, and the oversold orders no longer occur under load."
)


@pytest.fixture
def ids(logs, digest):
    """Of the record and the learning, as the digest shows them."""
    log = logs.session().say("Find out why we oversell the last unit in stock.")
    log.tool("Bash", {"command": "pnpm lint"}, content='ERR_PNPM_NO_SCRIPT  Missing script: "lint"', is_error=True)
    log.tool("Bash", {"command": "pnpm lint:all"}).commit("Read the stock count under the lock").reply(CAUSE)
    return dict(re.findall(r"^(record|learning) ([\w-]+): ", digest()["prompt"], re.MULTILINE))


@pytest.mark.parametrize(
    ("text", "is_kept"),
    [
        ("The shop oversold its last unit. `reserve_stock` now reads the count under the lock.", True),
        ("The shop oversold 14 units, until Redis locked the count.", False),
    ],
)
def test_a_records_summary(cli, ids, propose, text, is_kept):
    (record,) = propose(wordings=[{"id": ids["record"], "text": text}])["records"]

    assert ("The shop oversold" in cli.read(record["file"])) == is_kept


@pytest.mark.parametrize(
    ("text", "is_kept"),
    [
        ("This project lacks `pnpm lint`, so lint it with `pnpm lint:all`.", True),
        ("This project lacks `pnpm lint:all`, so lint it with `pnpm lint`.", False),
        ("This project lacks `pnpm lint`, so lint it with `pnpm lint:all` or `rm -rf .`.", False),
    ],
)
def test_a_learning(cli, ids, propose, text, is_kept):
    propose(wordings=[{"id": ids["learning"], "text": text}])
    cli.consolidate("--since", "today")

    assert ("This project lacks" in cli.read("learnings.md")) == is_kept
