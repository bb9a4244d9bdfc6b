"""Finds what later logs show about open items."""

from collections.abc import Sequence

from hubtool.extract.records import Change, Known
from hubtool.extract.text import terms
from hubtool.logs.records import Session


def find_changes(open_items: Sequence[Known], sessions: Sequence[Session]) -> list[Change]:
    """The todos that a later commit shows done."""
    commits = {terms(s.text): s for session in sessions for s in session.signals if s.kind == "commit"}
    return [
        Change(item.id, "done", commit.at, commit.text)
        for item in open_items
        if item.kind == "todo" and item.evidence
        if (commit := commits.get(terms(item.text))) and commit.at > item.evidence[0].at
    ]
