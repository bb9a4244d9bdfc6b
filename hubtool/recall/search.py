"""Finds the memories, and the passages of records and notes, that answer a query."""

import sqlite3
from datetime import datetime
from functools import partial
from itertools import islice
from typing import NamedTuple, get_args

import click
from msgspec import Struct

from hubtool.hub.location import Hub
from hubtool.index.ranking import Hit, Scope, rank
from hubtool.index.reading import Index, index_of
from hubtool.index.words import excerpt

LIMIT = 10
LONGEST_QUERY = 20_000  # characters
_LONGEST_TEXT = 600
KEYWORDS = 3  # a query of up to this many words wants them all, if anything has them all
_WEAKEST = 0.25  # of the best result's score


class Query(NamedTuple):
    text: str
    project: str | None = None
    kind: str | None = None
    since: datetime | None = None
    limit: int = LIMIT


class Result(Struct):
    id: str  # a memory's or a record's, or `file:line` for a note
    kind: str
    text: str
    project: str
    date: str
    status: str  # empty for a record or a note
    file: str
    title: str  # a record's, or the heading in a note
    session: str
    part: str  # of a record, such as "found"
    ground: str  # why a memory can be believed; empty for a note


class Found(Struct):
    results: list[Result]
    partial: bool = False  # nothing has every word, and these have some


def search(hub: Hub, query: Query) -> Found:
    if len(query.text) > LONGEST_QUERY:
        raise click.UsageError(f"The query has over {LONGEST_QUERY:,} characters. Search for the lines that matter.")
    since = query.since.timestamp() if query.since else float("-inf")
    index = index_of(hub)
    project = _resolved(index, query.project) if query.project else ""
    scope = Scope(hub.context.now.timestamp(), since, project, _known(query.kind) if query.kind else "")
    return index.passages(partial(_find, query=query, scope=scope))


def _known(kind: str) -> str:
    from hubtool.kinds.base import all_kinds
    from hubtool.store.ids import ITEM_KINDS, PatternKind

    known = sorted({"note", *all_kinds(), *ITEM_KINDS, *get_args(PatternKind)})
    if kind.lower() not in known:
        raise click.UsageError(f"{kind!r} is no kind. Choose from: {', '.join(known)}.")
    return kind.lower()


def _resolved(index: Index, given: str) -> str:
    """Raises UnknownProject."""
    from hubtool.hub.projects import resolve_project

    named = index.passages(lambda connection: connection.execute("SELECT DISTINCT project FROM passages").fetchall())
    return resolve_project(index.hub, given, [name for (name,) in named if name])


def _find(index: sqlite3.Connection, query: Query, scope: Scope) -> Found:
    hits = list(islice(rank(index, query.text, scope, query.limit), query.limit))
    hits = [hit for hit in hits if hit.is_whole or hit.score >= _WEAKEST * hits[0].score]
    whole = [hit for hit in hits if hit.is_whole]
    if whole and len(query.text.split()) <= KEYWORDS and query.text.isascii():
        hits = whole
    return Found([_result(hit, query.text) for hit in hits], bool(hits) and not whole)


def _result(hit: Hit, query: str) -> Result:
    text = excerpt(hit.text, query, _LONGEST_TEXT)
    part = hit.part if hit.kind == "record" else ""
    where = hit.file, hit.title, hit.session, part
    return Result(hit.id, hit.kind, text, hit.project, hit.day, hit.status, *where, hit.ground)
