"""Finds the prompts that a program filled in, where nothing in the log's rows says so."""

import hashlib
import re
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from hubtool.agents.session import Session, Turn
from hubtool.storage import load_record, save_record

_RECURRING = 3  # sessions
_SHORTEST, _FIXED_WORDS, _MOST_KEPT = 150, 10, 2_000
_ROLE = re.compile(
    r"^\W{0,4}(?:You are|You're|Your role is|Act as) (?:an?|the|acting|running|\w+ #?\d)\b", re.MULTILINE
)
_SECTION = re.compile(r"^(?:#{1,4} \S|</?[a-z][\w-]{1,30}>$|\*{0,2}[A-Z][\w ]{1,24}:)", re.MULTILINE)
_DRIVER = re.compile(
    r"\b(?:(?:spawned|dispatched|launched|started|assigned|invoked) by|reports? (?:back )?to) (?:the|an?|your) "
    r"(?:\w+ )?(?:orchestrator|coordinator|supervisor|dispatcher|agent|lead)\b"
    r"|\bYou(?: are|'re) (?:an? |the )?(?:[\w-]+ ){0,3}(?:sub-?agent|worker)\b|\bno human\b|\buser is not present\b",
    re.IGNORECASE,
)
_FIXED_WORD = re.compile(r"(?<!\S)[^\W\d_]+(?=[.,:]?(?:\s|$))")  # no number, path or quoted name


def drop_templates(sessions: Sequence[Session], memory: Path | None) -> None:
    """Takes out each template, and all of a session that another agent drove.

    People reuse prompts too, which makes a habit. So a template must also give the assistant a role, or be a form
    that nobody follows up. `memory` keeps digests of what earlier runs saw, since a run reads only the new logs.
    """
    formal = [(session, turn, _marks(turn)) for session in sessions for turn in session.turns if _is_formal(turn)]
    if not formal:
        return
    before = (memory and load_record(memory, dict[str, list[str]])) or {}
    seen = dict(before)
    for session, _, marks in formal:
        for mark in marks:  # a resumed session repeats its first turn, and is no other session
            seen[mark] = sorted({*seen.pop(mark, ()), _digest(session.turns[0].id)})[:_RECURRING]
    if memory and seen != before:
        with suppress(OSError):
            save_record(memory, dict(list(seen.items())[-_MOST_KEPT:]), durable=False)
    recurring = {turn.id for _, turn, marks in formal if any(len(seen[mark]) >= _RECURRING for mark in marks)}
    for session in {id(session): session for session, _, _ in formal}.values():
        first = session.turns[0]
        is_briefed = _ROLE.search(first.text, 0, 300) and _DRIVER.search(first.text, 0, 1_500)
        if (is_briefed and (first.id in recurring or len(session.turns) == 1)) or all(
            turn.id in recurring for turn in session.turns
        ):
            session.turns, session.attended = [], False
        else:
            session.turns = [t for t in session.turns if not (t.id in recurring and _ROLE.search(t.text, 0, 300))]


def _is_formal(turn: Turn) -> bool:
    text = turn.text
    if turn.channel != "prompt" or len(text) < _SHORTEST:
        return False
    return bool(_ROLE.search(text, 0, 300)) or len(_SECTION.findall(text, 0, 4_000)) >= 2


def _marks(turn: Turn) -> list[str]:
    """A template's blanks can be anywhere, but it starts or ends in the same words."""
    ends = (_FIXED_WORD.findall(turn.text[:400])[:_FIXED_WORDS], _FIXED_WORD.findall(turn.text[-400:])[-_FIXED_WORDS:])
    return [_digest(" ".join(words)) for words in ends if len(words) == _FIXED_WORDS]


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:12]
