"""Ranks the memories, the archives and the notes for a query."""

import re
import sqlite3
from collections import Counter
from collections.abc import Iterator
from datetime import datetime
from functools import partial
from typing import Literal, NamedTuple

import click
from msgspec import Struct

from hubtool.hub.location import Hub
from hubtool.recall.search_index import ask_index
from hubtool.recall.search_words import attempts, fold, phrases, tokens

Kind = Literal[
    "decision", "preference", "todo", "pattern", "note",
    "rule", "habit", "sequence", "hours", "postponed", "meeting", "stalled",
]  # fmt: skip

LIMIT = 10
LONGEST_QUERY = 1_000  # characters
_LONGEST_TEXT = 300  # of a note's passage, as shown
_MOST_FROM_A_SECTION = 3

# bm25 is negative, and lower is better. Today's passage counts a quarter more than a very old one.
_RANKED = """
    SELECT number FROM words JOIN passages ON number = words.rowid
    WHERE words MATCH :expression AND at >= :since
      AND (:kind = '' OR kind = :kind OR (:kind = 'pattern' AND kind != 'note' AND id LIKE 'p-%'))
      AND (:project = '' OR has_project(projects))
      AND (marks = '' OR NOT EXISTS (SELECT 1 FROM json_each(marks) JOIN repeats ON mark = value))
    ORDER BY bm25(words, 3, 1) * weight * (1 + 0.25 / (1 + max(:now - at, 0) / (90 * 86400))), at DESC, id
"""


class Query(NamedTuple):
    text: str
    project: str | None = None
    kind: Kind | None = None
    since: datetime | None = None
    limit: int = LIMIT


class Result(Struct):
    id: str  # a memory's, or `file:line` for a note
    kind: str
    text: str
    project: str
    date: str
    status: str  # empty for a note
    file: str


class Found(Struct):
    results: list[Result]
    partial: bool = False  # nothing has every word, and these have some


def search(hub: Hub, query: Query) -> Found:
    if len(query.text) > LONGEST_QUERY:
        raise click.UsageError(f"The query has over {LONGEST_QUERY:,} characters. Search for a few words.")
    return ask_index(hub, partial(_find, query=query, now=hub.context.now))


def _find(index: sqlite3.Connection, query: Query, now: datetime) -> Found:
    project = tokens(query.project or "")
    index.create_function("has_project", 1, lambda names: project in map(tokens, names.split("\n")))
    filters = {
        "project": " ".join(project) or ("?" if query.project else ""),
        "kind": query.kind or "",
        "since": query.since.timestamp() if query.since else float("-inf"),
        "now": now.timestamp(),
    }
    results: dict[int, Result] = {}
    shown: Counter[tuple[str, str]] = Counter()
    for expression, is_partial in attempts(query.text):
        if is_partial and results:
            break
        for number, heading, result in _ranked(index, filters | {"expression": expression}):
            if number in results or (shown[result.file, heading] >= _MOST_FROM_A_SECTION and result.kind == "note"):
                continue
            if result.kind == "note":
                shown[result.file, heading] += 1
                result.text = _excerpt(result.text, query.text)
            results[number] = result
            if len(results) >= query.limit:
                return Found(list(results.values()), is_partial)
        if is_partial:
            return Found(list(results.values()), bool(results))
    return Found(list(results.values()))


def _ranked(index: sqlite3.Connection, parameters: dict[str, object]) -> Iterator[tuple[int, str, Result]]:
    for (number,) in index.execute(_RANKED, parameters):
        row = "SELECT heading, id, kind, text, projects, day, status, file FROM passages WHERE number = ?"
        heading, found, kind, text, projects, day, status, file = index.execute(row, [number]).fetchone()
        yield number, heading, Result(found, kind, text, "" if "\n" in projects else projects, day, status, file)


def _excerpt(text: str, query: str) -> str:
    """The part of a long passage where the query's words start."""
    if len(text) <= _LONGEST_TEXT:
        return text
    beginnings = (re.escape(phrase[0][:5]) for phrase in phrases(query))
    found = re.search("|".join(beginnings), fold(text))
    start = max((found.start() if found else 0) - _LONGEST_TEXT // 4, 0)
    if start and (space := text.find(" ", start, start + 20)) > 0:
        start = space + 1
    end = start + _LONGEST_TEXT
    return ("…" if start else "") + text[start:end].rstrip() + ("…" if end < len(text) else "")
