"""The notes that the agent wrote for itself, and the projects that each belongs to."""

import json
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path

from hubtool.agents.claude import notes
from hubtool.hub.draft import Draft
from hubtool.hub.location import Hub
from hubtool.hub.place import fingerprint
from hubtool.hub.projects import known_checkouts, project_namer
from hubtool.hub.stamps import Watch
from hubtool.storage import load_record, save_record
from hubtool.store.state import Memories
from hubtool.text.words import sentences

_SHUNNED = "shunned-notes.json"  # fingerprints of paths, since a note is named after its subject
_CWD = re.compile(rb'"cwd": ?("(?:[^"\\]|\\.){1,4096}")')
_UNKNOWN = ("",)  # the projects of a note that is no known project's. One with none at all holds everywhere.


def agent_notes(draft: Draft, watch: Watch) -> dict[str, tuple[str, ...]]:
    """By path. Left out are any that may be an excluded project's, and the hub's own, which a link can make them."""
    shunned = _shunned(draft.hub, watch)
    return {
        file: projects
        for folder, projects in _memory_folders(draft, watch)
        if not Path(folder).resolve().is_relative_to(draft.hub.root)
        for file in notes.markdown_in(folder, watch.add)
        if fingerprint(file) not in shunned
    }


def persons_instructions(hub: Hub, watch: Watch) -> list[str]:
    shunned = _shunned(hub, watch)
    return [file for file in notes.user_instructions(watch.add) if fingerprint(file) not in shunned]


def shun_notes(hub: Hub, memories: Memories, holds: Callable[[str], bool]) -> list[str]:
    """After a purge, read no more of the agent's files that hold those words. They are not hubtool's to edit.

    Returns their names.
    """
    files = [*persons_instructions(hub, Watch()), *agent_notes(Draft(hub, memories), Watch())]
    if holding := [file for file in files if any(map(holds, _sayings(notes.read_text(file))))]:
        save_record(hub.state_dir / _SHUNNED, sorted({*_shunned(hub, Watch()), *map(fingerprint, holding)}))
    return [shown_name(hub, file) for file in holding]


def _sayings(text: str) -> list[str]:
    return [text, *(sentence for line in text.splitlines() for sentence in sentences(line))]


def _shunned(hub: Hub, watch: Watch) -> list[str]:
    watch.add([str(hub.state_dir / _SHUNNED)])
    return load_record(hub.state_dir / _SHUNNED, list[str]) or []


def shown_name(hub: Hub, file: str) -> str:
    path, home = Path(file), hub.context.home
    return f"~/{path.relative_to(home).as_posix()}" if path.is_relative_to(home) else file


def _memory_folders(draft: Draft, watch: Watch) -> Iterator[tuple[str, tuple[str, ...]]]:
    hub = draft.hub
    namer, checkouts = project_namer(hub, draft.memories.facts), known_checkouts(hub, draft.memories.facts).values()
    exclude = hub.config.projects.exclude
    users: dict[str, list[str]] = {}  # a memory folder, to the folders whose sessions write to it
    for checkout in checkouts:
        if moved := notes.moved_memory(checkout, watch.add):
            users.setdefault(moved, []).append(checkout)
    if (shared := notes.shared_memory(watch.add)) and not exclude:  # nothing there says whose a note is
        yield shared, ()
    watch.add([projects := notes.projects_folder()])
    for logs in sorted(Path(projects).glob("*/")):
        watch.add([memory := str(logs / "memory")])
        if Path(memory).is_dir():
            watch.add([str(logs)] if exclude else [])
            started = {_started_in(log) for log in sorted(logs.glob("*.jsonl"))[: None if exclude else 5]} - {""}
            alike = [each for each in checkouts if logs.name == notes.log_folder(each)]
            if not any(_may_be(logs.name, pattern, loosely=not started) for pattern in exclude):
                users[memory] = [*started, *alike]
    for memory, folders in users.items():
        found = {folder: namer.project(folder) for folder in folders}
        if memory != shared and not any(namer.is_excluded(project, folder) for folder, project in found.items()):
            names = {project.name for project in found.values()} or _named(Path(memory).parent.name, draft)
            yield memory, tuple(sorted(names)) or _UNKNOWN


def _started_in(log: Path) -> str:
    with suppress(OSError, ValueError), log.open("rb") as rows:
        if found := _CWD.search(rows.read(2**18)):
            return str(json.loads(found[1]))
    return ""


def _may_be(log_folder: str, pattern: str, *, loosely: bool) -> bool:
    """Any `-` in the name may have been a slash, and the logs of the project that shares it may have expired."""
    parts = map(_dashed, re.split(r"[*?]+", pattern.removeprefix("~").strip("/\\")))
    ending = "(?:-|$)" if loosely or "/" in pattern else "$"
    return re.search(f"(?:^|-){'.*'.join(parts)}{ending}", log_folder.lower()) is not None


def _named(log_folder: str, draft: Draft) -> set[str]:
    """Once the logs have expired, only the folder's name is left to go by."""
    fitting = [name for name in draft.memories.project_names if log_folder.lower().endswith(f"-{_dashed(name)}")]
    return {max(fitting, key=len)} if fitting else set()


def _dashed(name: str) -> str:
    return notes.log_folder(name).lower()
