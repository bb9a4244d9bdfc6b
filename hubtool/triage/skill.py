"""What a skill made of a memory would tell the agent to do. Nothing in it is invented."""

from typing import NamedTuple

from hubtool.extract.patterns.steps import Followed, usual_steps
from hubtool.hub.draft import Draft
from hubtool.hub.session_notes import read_record, record_id
from hubtool.store.state import Memories, Memory
from hubtool.text.words import terms

_OCCASIONS = 6  # the latest
_SESSIONS = 12
_MOST_NOTES = 3


class Skill(NamedTuple):
    steps: list[str]
    notes: list[str]  # what the sessions' records say of the same thing


def steps_of(memories: Memories, memory: Memory) -> list[str]:
    if memory.kind == "sequence":
        habits = {habit.remembered.key: habit for habit in memories.patterns if habit.kind == "habit"}
        parts = filter(None, map(habits.get, memory.remembered.key.split(" > ")))
        return list(dict.fromkeys(step for part in parts for step in steps_of(memories, part)))
    followed = memories.facts.of(Followed)
    latest = sorted(memory.evidence, key=lambda source: source.at) if memory.kind == "habit" else []
    occasions = [followed[source.turn] for source in latest if source.turn in followed][-_OCCASIONS:]
    return usual_steps(occasions)


def skill_of(draft: Draft, memory: Memory) -> Skill:
    steps = steps_of(draft.memories, memory)
    about = terms(" ".join([memory.text, *steps]))
    sessions = dict.fromkeys(source.session for source in reversed(memory.evidence)) if steps else {}
    stored = filter(None, (draft.memories.records.get(record_id(session)) for session in list(sessions)[:_SESSIONS]))
    records = filter(None, (read_record(draft, note.file) for note in stored if note.file and not note.is_gone))
    passages = dict.fromkeys(passage for record in records for passage in (*record.found, *record.chosen))
    fitting = [passage for passage in passages if _is_about(passage, about)]
    return Skill(steps, fitting[:_MOST_NOTES])


def _is_about(passage: str, about: frozenset[str]) -> bool:
    """A session does much besides the habit, so a word or two in common is chance."""
    shared = len(terms(passage) & about)
    return shared >= 2 and 4 * shared >= len(terms(passage))
