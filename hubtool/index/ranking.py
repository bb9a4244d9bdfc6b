"""Ranks the index's passages for a question.

A term counts by its rarity: in full where the passage has it, and in part where only its title or another passage of
the same note does. People ask in the words of the symptom, and the cause stands a paragraph further on.
"""

import json
import re
import sqlite3
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator
from enum import IntEnum
from heapq import nlargest
from math import exp, log
from typing import NamedTuple

from hubtool.index.words import Term, query_terms
from hubtool.text.letters import folded
from hubtool.text.words import same, terms

PLACES = 2**20  # passages in one source
EVERYWHERE = "*"  # among a passage's projects

_MOST_TERMS = 24  # the rarest, of a paste
_COMMON = 600  # passages. A term that has more is sought only where the rarer ones lead.
_RARE = 20  # passages. A word that has fewer is also taken as the beginning of others.
_MANY = 3_000  # passages. A word that only one in this many has is as telling as a word gets.
_MOST_CANDIDATES = 150
_IN_CONTEXT, _IN_SOURCE = 0.7, 0.4
_MISSING = 0.6
_ALIKE = 0.75  # the share of its terms that makes a passage add little to another
_LENGTH = 0.2
_PARTS = {"wanted": 0.75, "files": 0.6, "uncommitted": 0.5, "tests": 0.6, "stopped": 0.8, "commits": 0.9}
_SUBJECT = 0.9  # for what a record is about, if that has all the words
# What a question asks for, and how much better some parts and kinds give it. These words say little of its subject.
_ASKS = (
    (r"decided?|decision|choose|chose|picked|pick|settled?|决定|決定", 1.4, ("chosen", "picked", "decision")),
    (r"fix|fixed|solved?|resolved?|修的|解决|解決", 1.4, ("found", "changed", "learning")),
    (r"why|caused?|made|reason|为什么|為什麼|原因", 1.8, ("found", "learning")),
    (r"how (?:do|to|can|should)|commands?|怎[么麼][跑运運]", 1.8, ("recipe",)),
)
_SLIGHT = 0.3

_ALWAYS = float("-inf")
_IN_SCOPE = f"""at >= :since AND :kind IN ('', kind, family)
    AND (:project = '' OR instr(projects, :project) OR instr(projects, '"{EVERYWHERE}"'))"""
_ROWS = f"""SELECT number, weight, at, id, kind, text, project, day, status, file, title, session,
    ground, offer, part FROM passages
    WHERE number IN ({{}}) AND {_IN_SCOPE}
    AND (marks = '' OR NOT EXISTS (SELECT 1 FROM json_each(marks) JOIN repeats ON mark = value))"""


class Offer(IntEnum):
    """When the prompt hook may give a passage."""

    NEVER = 0
    IF_ASKED = 1  # about the past
    UNASKED = 2  # it gives a cause, a reversal or a reason, or is a trusted memory or a note


class Scope(NamedTuple):
    now: float  # POSIX times
    since: float = _ALWAYS
    project: str = ""
    kind: str = ""


class Hit(NamedTuple):
    id: str
    kind: str
    text: str
    project: str
    day: str
    status: str
    file: str
    title: str
    session: str
    ground: str
    offer: Offer
    part: str
    number: int
    score: float
    coverage: float  # the share of the question that the passage, its title and its note account for
    evidence: float  # the worth of the words that the passage and its title have; 1 for a word found nowhere else
    words: float  # how many of those tell the subject
    is_whole: bool  # it has every word as typed

    @property
    def source(self) -> int:
        return self.number // PLACES


class _Found(NamedTuple):
    term: Term
    worth: float
    is_slight: bool
    rows: dict[int, float]  # the passages that have it, and how well


def project_key(name: str) -> str:
    return json.dumps(name.casefold())


def rank(
    index: sqlite3.Connection,
    question: str,
    scope: Scope,
    limit: int = 0,
    slight: Collection[str] = (),
    missing: float = _MISSING,
) -> Iterator[Hit]:
    """The best first. `slight` words say as little as those that only ask.

    A word that no passage in scope has counts `missing` times its worth against the coverage.
    """
    asked = folded(question)
    asks = (ask for ask in _ASKS if re.search(rf"(?<![a-z])(?:{ask[0]})(?![a-z])", asked))
    wanted = {name: factor for _, factor, names in asks for name in names}
    filters = scope._asdict() | {"project": scope.project and project_key(scope.project)}
    most = _MOST_CANDIDATES + 2 * limit
    found = _look_up(index, query_terms(question), filters, slight, most)
    total = sum(each.worth * (1 if each.rows else missing if each.term.is_typed else _MISSING) for each in found) or 1
    covered = _covered(found)
    numbers = ",".join(map(str, nlargest(most, covered, key=lambda number: (covered[number], number))))

    hits = []
    for number, weight, at, *row in index.execute(_ROWS.format(numbers), filters):
        kind, text, part = row[1], row[2], row[-1]
        own = [each for each in found if number in each.rows]
        subject = sum(each.worth for each in found if number - number % PLACES in each.rows) / total
        score = covered[number] * weight * _PARTS.get(part, 1)
        score *= max(wanted.get(kind, 1), wanted.get(part, 1)) * exp(_SUBJECT * subject)
        score *= 1 - _LENGTH * abs(log(min(max(len(text), 100), 5000) / 500)) / 2
        score *= 1 + 0.05 / (1 + max(scope.now - at, 0) / (90 * 86400))
        is_whole = all(number in each.rows for each in found if each.term.is_typed)
        evidence = sum(each.worth * min(each.rows[number], 1) for each in own)
        words = sum(each.term.share for each in own if not each.is_slight)
        hits.append(Hit._make([*row, number, score, covered[number] / total, evidence, words, is_whole]))
    return _distinct(sorted(hits, key=lambda hit: (hit.score, hit.day, hit.id, -hit.number), reverse=True))


def _look_up(
    index: sqlite3.Connection, terms: list[Term], filters: dict[str, object], slight: Collection[str], most: int
) -> list[_Found]:
    """Each term's passages. The work grows with the hub only as far as SQLite has more rows to count."""
    passages = index.execute("SELECT passages FROM totals").fetchone()[0]
    count = "SELECT count(*) FROM words WHERE words MATCH ?"
    counts = {term: index.execute(count, [term.match]).fetchone()[0] for term in terms[: 8 * _MOST_TERMS]}
    rarest = sorted(counts, key=lambda term: (not counts[term], counts[term]))[:_MOST_TERMS]

    is_narrowed = filters["project"] or filters["kind"] or filters["since"] != _ALWAYS
    tables = f"words JOIN passages ON number = words.rowid AND {_IN_SCOPE}" if is_narrowed else "words"
    matching = f"SELECT words.rowid FROM {tables} WHERE words MATCH :match ORDER BY words.rowid DESC LIMIT {_COMMON}"

    def in_scope(match: str) -> list[int]:
        return [number for (number,) in index.execute(matching, filters | {"match": match})]

    def look_up(term: Term, rows: Callable[[str], list[int]]) -> _Found:
        is_stub = counts[term] < _RARE and term.is_typed and len(term.phrase[-1]) >= 4
        having = dict.fromkeys(rows(term.match + "*" * is_stub), _IN_CONTEXT)
        having |= dict.fromkeys(rows(f"text: {term.match}") if counts[term] else (), 1.0)
        rarity = log(1 + (passages + 20) / (counts[term] + 1.5)) / log(1 + min(passages + 20, _MANY) / 2.5)
        word = "".join(term.phrase)
        is_slight = word in slight or (len(terms) > 2 and any(re.fullmatch(words, word) for words, *_ in _ASKS))
        return _Found(term, rarity * term.share * (_SLIGHT if is_slight else 1), is_slight, having)

    found = {term: look_up(term, in_scope) for term in rarest if counts[term] <= _COMMON}
    if common := [term for term in rarest if term not in found]:
        covered = _covered(list(found.values()))
        leads = nlargest(most, covered, key=covered.__getitem__)
        for size in dict.fromkeys((len(common), min(len(common), 3), min(len(common), 2), 1)):
            if len(leads) < most or size > 2:
                leads += in_scope(" AND ".join(term.match for term in common[:size]))[:most]
        sources = ",".join(str(source) for source in {number // PLACES for number in leads})
        query = f"SELECT rowid FROM words WHERE words MATCH ? AND rowid / {PLACES} IN ({sources})"
        found |= {
            term: look_up(term, lambda match: [row[0] for row in index.execute(query, [match])]) for term in common
        }
    return [found[term] for term in counts if term in found]


def _covered(found: list[_Found]) -> dict[int, float]:
    """For each passage, the worth of the terms that it, or failing that its source, has."""
    own: defaultdict[int, float] = defaultdict(float)
    of_source: defaultdict[int, float] = defaultdict(float)
    for each in found:
        for number, share in each.rows.items():
            own[number] += each.worth * (share - _IN_SOURCE)
        for source in {number // PLACES for number in each.rows}:
            of_source[source] += each.worth * _IN_SOURCE
    return {number: worth + of_source[number // PLACES] for number, worth in own.items()}


def _distinct(hits: list[Hit]) -> Iterator[Hit]:
    """A passage that is much like a better one goes to the end, and one that says the same is left out."""
    shown: list[Hit] = []
    alike: list[Hit] = []
    for hit in hits:
        own = terms(hit.text)
        if not hit.status and any(same(hit.text, other.text) for other in (*shown, *alike)):
            continue
        if not hit.status and any(len(own & terms(other.text)) >= _ALIKE * len(own) > 0 for other in shown):
            alike.append(hit)
        else:
            shown.append(hit)
            yield hit
    yield from alike
