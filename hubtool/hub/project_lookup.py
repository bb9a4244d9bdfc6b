"""A hub's projects by folder and by name. Hooks call this for every prompt, so it loads no ledger and no reader."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

import msgspec

from hubtool.agents.projects import ProjectNamer
from hubtool.agents.repository_register import Checkout, Register, Renamed
from hubtool.hub.checkouts import known_checkouts
from hubtool.hub.location import Hub
from hubtool.store.facts import Fact, Facts

if TYPE_CHECKING:
    from hubtool.store.state import Memories

_GIT_SECONDS = 5


class _Line(msgspec.Struct):
    """As much of a stored line as is needed here."""

    v: int
    run: int
    type: str = ""
    id: str = ""
    body: msgspec.Raw = msgspec.Raw()
    event: dict[str, int | str] = {}


def project_at(hub: Hub, folder: str) -> str | None:
    """The project of a folder, which need not exist. None if the config excludes it."""
    namer = project_namer(hub)
    project = namer.project(folder)
    return None if namer.is_excluded(project, folder) else project.name


def current_name(hub: Hub, name: str) -> str:
    """For a name that a person typed, which may be an earlier one."""
    return project_namer(hub).current_name(name)


def project_namer(hub: Hub, facts: Facts | None = None) -> ProjectNamer:
    facts = facts or stored_facts(hub, Checkout, Renamed)
    register = Register(facts.of(Checkout).values(), facts.of(Renamed).values(), _first_commit)
    return ProjectNamer(hub.config.projects, hub.context.home, hub.projects, known_checkouts(hub), register)


def apply_project_names(hub: Hub, memories: "Memories") -> None:
    """Make renames, merges and aliases hold for what is already stored."""
    namer = project_namer(hub, memories.facts)
    names = stored_projects(memories) | namer.register.renamed.keys()
    memories.rename_projects({name: now for name in names if (now := namer.current_name(name)) != name})


def stored_projects(memories: "Memories") -> set[str]:
    everything = (*memories.by_id.values(), *memories.records.values())
    names = {source.project for memory in everything for source in memory.evidence}
    names.update(memory.moved_to or "" for memory in everything)
    return (names | {activity.project for activity in memories.activities.values()}) - {""}


def stored_facts(hub: Hub, *types: type[Fact]) -> Facts:
    """The facts of these types alone, for a small part of the cost of reading the stores."""
    lines = list(_search((hub.root / ".hubtool/records").glob("*.jsonl"), *(each.type_name() for each in types)))
    ledgers = {hub.root / f".hubtool/ledger/{writer}.jsonl" for writer, _ in lines}
    undone = {(writer, line.event.get("run")) for writer, line in _search(ledgers, "undone")}
    facts = Facts()
    for writer, line in sorted(lines, key=lambda pair: (pair[1].run, pair[0])):
        if (writer, line.run) not in undone:
            facts.load(line.type, line.v, line.id, line.body)
    return facts


def _search(files: Iterable[Path], *types: str) -> Iterator[tuple[str, _Line]]:
    """The lines of these types with their writers, found without decoding the others."""
    for path in files:
        with suppress(OSError):
            content = path.read_bytes()
            for mark in (b'{"type":"%s"' % name.encode() for name in types):
                end = 0
                while (found := content.find(mark, end)) >= 0:
                    end = content.find(b"\n", found) + 1 or len(content)
                    line = content[content.rfind(b"\n", 0, found) + 1 : end].removeprefix(b"\xef\xbb\xbf")
                    with suppress(ValueError, msgspec.DecodeError):
                        yield path.stem, msgspec.json.decode(line, type=_Line)


def _first_commit(root: str) -> str:
    from hubtool.hub.git import ask_git

    roots = ask_git(Path(root), "rev-list", "--max-parents=0", "--first-parent", "HEAD", "--", timeout=_GIT_SECONDS)
    return (roots or "")[:12]
