"""What the hooks keep in the index, worked out from the hub. It is imported only when a value is missing or stale.

Each takes the index and a watch, to which it adds whatever it reads beyond the hub's summary: see `Call.kept`.
"""

import os
from datetime import date
from pathlib import Path

from hubtool.agents.claude.notes import read_text
from hubtool.agents.redact import admit
from hubtool.extract.bans import bans_in, bans_of
from hubtool.hooks.call import Caution
from hubtool.hub.agent_notes import agent_notes, persons_instructions, shown_name
from hubtool.hub.projects import project_at
from hubtool.hub.stamps import Watch
from hubtool.index.reading import Index
from hubtool.index.update import is_record
from hubtool.kinds.trust import standing
from hubtool.recall.brief import facts_of
from hubtool.recall.briefing import Fact
from hubtool.storage import stamp
from hubtool.store.state import Memory


def place(index: Index, watch: Watch, folder: str) -> tuple[str, bool]:
    """The folder's project, and whether the config excludes it. It may come to lie in another repository."""
    gits = (f"{each}/.git" for each in (Path(folder), *Path(folder).parents))
    watch.add(git if os.path.isfile(git) else f"{git}/config" for git in gits)  # noqa: PTH113 (it never raises)
    project = project_at(index.hub, folder)
    return project or "", project is None


def facts(index: Index, watch: Watch, project: str) -> list[Fact]:
    _watch_records(index, watch, project)
    return facts_of(index.draft, project)


def learnings(index: Index, watch: Watch, project: str) -> list[Caution]:
    found = (memory for memory in _trusted(index, watch, project) if memory.family == "learning")
    return [_caution(memory, memory.remembered.key) for memory in found if memory.remembered.key]


def bans(index: Index, watch: Watch, project: str) -> list[Caution]:
    """The trusted rules that forbid a command; then those in the person's instructions and the agent's own notes."""
    rules = filter(_is_rule, _trusted(index, watch, project))
    found = [_caution(memory, key) for memory in rules if (key := bans_of(memory))]
    notes = dict.fromkeys(persons_instructions(index.hub, watch), tuple[str, ...]()) | agent_notes(index.draft, watch)
    for file in (file for file, projects in notes.items() if projects == () or project in projects):
        name, day = shown_name(index.hub, file), date.fromtimestamp(stamp(Path(file))[1] / 1e9)
        known = {each.key for each in found}
        found += [
            Caution(name, admit(said), str(day), key) for said, key in bans_in(read_text(file)) if key not in known
        ]
    return found


def _trusted(index: Index, watch: Watch, project: str) -> list[Memory]:
    """The pinned first, then the newest."""
    _watch_records(index, watch)
    trusted = (one.memory for one in standing(index.draft.memories, project, index.hub.writer))
    return sorted(trusted, key=lambda memory: (memory.pinned, memory.day), reverse=True)


def _watch_records(index: Index, watch: Watch, project: str | None = None) -> None:
    """The hub's summary passes over records. Watch those into which a memory's line was moved, and a project's own."""
    memories = index.draft.memories
    homes = {memory.file or "" for memory in memories.by_id.values()}
    homes |= {record.file or "" for record in memories.records.values() if record.project == project}
    watch.add(f"{index.root}/{name}" for name in homes if is_record(name))


def _is_rule(memory: Memory) -> bool:
    is_chosen = memory.pinned or memory.remembered.origin == "hand"
    return (memory.is_item or memory.is_pattern) and (is_chosen or memory.kind in ("preference", "rule"))


def _caution(memory: Memory, key: str) -> Caution:
    return Caution(memory.id, memory.text, str(memory.day), key, memory.pinned)
