"""What the hooks on commands look up: the trusted rules that forbid a command, and the open learnings."""

from collections.abc import Iterator
from datetime import date
from pathlib import Path

from hubtool.agents.claude.notes import read_text
from hubtool.agents.redact import admit
from hubtool.extract.bans import bans_in, bans_of
from hubtool.hub.agent_notes import agent_notes, persons_instructions, shown_name
from hubtool.hub.draft import Draft
from hubtool.hub.stamps import Watch
from hubtool.index.reading import Standing
from hubtool.index.survey import is_record
from hubtool.kinds.trust import standing
from hubtool.storage import stamp
from hubtool.store.state import Memory


def bans_and_learnings(draft: Draft, project: str, watch: Watch) -> list[list[Standing]]:
    """The pinned first, then the newest."""
    watch_records(draft, watch)
    trusted = [one.memory for one in standing(draft.memories, project, draft.hub.writer)]
    trusted.sort(key=lambda memory: (memory.pinned, memory.day), reverse=True)
    bans = [_row(memory, key) for memory in trusted if _is_rule(memory) and (key := bans_of(memory))]
    learnings = [_row(memory, memory.remembered.key) for memory in trusted if memory.family == "learning"]
    theirs = {row.key: row for row in _agents_bans(draft, project, watch)}
    known = {row.key for row in bans}
    return [[*bans, *(row for row in theirs.values() if row.key not in known)], [row for row in learnings if row.key]]


def watch_records(draft: Draft, watch: Watch, project: str | None = None) -> None:
    """The hub's summary passes over records. Watch those into which a memory's line was moved, and a project's own."""
    homes = {memory.file or "" for memory in draft.memories.by_id.values()}
    homes |= {record.file or "" for record in draft.memories.records.values() if record.project == project}
    watch.add(f"{draft.hub.root}/{name}" for name in homes if is_record(name))


def _is_rule(memory: Memory) -> bool:
    is_chosen = memory.pinned or memory.remembered.origin == "hand"
    return (memory.is_item or memory.is_pattern) and (is_chosen or memory.kind in ("preference", "rule"))


def _row(memory: Memory, key: str) -> Standing:
    return Standing(memory.id, memory.project, memory.text, str(memory.day), key, memory.pinned, memory.everywhere)


def _agents_bans(draft: Draft, project: str, watch: Watch) -> Iterator[Standing]:
    """Those in the person's own instructions, which hold everywhere, and in what the agent noted for itself here."""
    notes = dict.fromkeys(persons_instructions(draft.hub, watch), tuple[str, ...]()) | agent_notes(draft, watch)
    for file, projects in notes.items():
        if projects == () or project in projects:
            name, day = shown_name(draft.hub, file), date.fromtimestamp(stamp(Path(file))[1] / 1e9)
            for sentence, key in bans_in(read_text(file)):
                yield Standing(name, project, admit(sentence), str(day), key, pinned=False, everywhere=not projects)
