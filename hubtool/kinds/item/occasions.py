"""Keeps what the assistant had just done when a rule was said, for the review. The log will be deleted."""

import re
from collections.abc import Sequence

from hubtool.agents.session import Session
from hubtool.hub.draft import Draft
from hubtool.kinds.trust import is_trusted
from hubtool.store.facts import Fact
from hubtool.store.state import Memories, Memory
from hubtool.text.words import shorten

_LONGEST = 200
_FOLDERS = re.compile(r"(?<![\w:/.~])(?:[A-Za-z]:)?[/\\](?:[^\s/\\]+[/\\])+")
_MARKUP = re.compile(r"^#+ |\*\*|^```\w*|^\|.*|^[- ─]{3,}$|(?<=\])\([^)]*\)", re.MULTILINE)


class Occasion(Fact, frozen=True, kw_only=True):
    """What came just before the turn with this id."""

    turns: tuple[str, ...]
    session: str
    text: str


def learn_occasions(draft: Draft, sessions: Sequence[Session]) -> None:
    """Call it after the items and the patterns are learnt."""
    memories = draft.memories
    read = {turn.id: (session, number) for session in sessions for number, turn in enumerate(session.turns)}
    for memory in memories.by_id.values():
        may_be_rule = memory.kind in ("preference", "rule", "habit") or (memory.kind == "decision" and memory.count > 1)
        if not may_be_rule or memory.status != "open" or (turn := _latest_turn(memory)) not in read:
            continue
        session, number = read[turn]
        is_barred = memories.erasure.covers(turn, [turn], session.id) or is_trusted(memories, memory)
        if not is_barred and (text := shorten(without_folders(_just_done(session, number)), _LONGEST)):
            draft.keep(Occasion(turn, turns=(turn,), session=session.id, text=text))


def occasion_of(memories: Memories, memory: Memory) -> str:
    """What the assistant had just done when this was last said. Empty at a session's start."""
    occasion = memories.facts.of(Occasion).get(_latest_turn(memory))
    return occasion.text if occasion else ""


def without_folders(text: str) -> str:
    """The ledger is shared between machines, and holds no absolute path."""
    return _FOLDERS.sub("", text)


def _latest_turn(memory: Memory) -> str:
    return max(memory.evidence, key=lambda source: source.at).turn if memory.evidence else ""


def _just_done(session: Session, number: int) -> str:
    """Its question, its last message, or what it last ran or edited if it was stopped or had said nothing."""
    turn = session.turns[number]
    if turn.answers:
        return turn.answers[0].question
    done = [(each.at, _MARKUP.sub("", each.text[: 5 * _LONGEST])) for each in session.replies if each.kind == "reply"]
    if turn.interrupted or not turn.before:
        done += [(each.at, f"Ran `{shorten(each.text, _LONGEST - 10)}`") for each in session.commands]
        done += [(each.at, f"Edited {each.text}") for each in session.signals if each.kind == "edit"]
    since = [each for each in done if each[0] < turn.at and (not number or session.turns[number - 1].at <= each[0])]
    return max(since, key=lambda each: each[0])[1] if since else turn.before or (turn.tool and f"Called {turn.tool}")
