"""Where a promoted memory can go: the person's catalog, or else their own and the project's `.claude/`."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import click

from hubtool.hub.checkouts import known_checkouts
from hubtool.hub.git import ask_git
from hubtool.hub.location import Hub
from hubtool.hub.project_lookup import project_namer
from hubtool.machine_config import Form, load_machine_config
from hubtool.store.state import Memory
from hubtool.text.letters import folded
from hubtool.text.words import terms
from hubtool.triage.forms import FORMS

CLAUDE_MD = "CLAUDE.md"


@dataclass(frozen=True)
class Place:
    name: str
    root: Path
    forms: tuple[Form, ...] = ()  # none means all
    topics: tuple[str, ...] = ()  # none means any, unless a place with a fitting topic beats it
    writable: bool = True
    must_exist: bool = True

    def file(self, form: Form, name: str) -> Path:
        """A project's repository keeps these files under `.claude/`; a library of them, or a plugin, at its top."""
        relative = Path(FORMS[form].path.format(name))
        is_library = any((self.root / mark).exists() for mark in (relative, "skills", "rules", ".claude-plugin"))
        is_project = (self.root / ".claude").is_dir() or ((self.root / ".git").exists() and not is_library)
        is_nested = is_project and self.root.name != ".claude" and not (self.root / relative).exists()
        return self.root / ".claude" / relative if is_nested else self.root / relative


def places_for(hub: Hub, memory: Memory) -> list[Place]:
    catalog = load_machine_config(hub.context).catalog
    listed = [
        Place(entry.name, hub.context.home / Path(entry.path).expanduser(), entry.forms, entry.topics, entry.writable)
        for entry in catalog
    ]
    return listed or _default_places(hub, memory)


def best_matches(places: Sequence[Place], memory: Memory, form: Form) -> list[Place]:
    """The writable places that fit best: one is a clear match, and more are a tie."""
    said, projects = terms(memory.text), {folded(memory.project)}
    scores = {}
    for place in places:
        fitting = sum(folded(topic) in projects or frozenset() < terms(topic) <= said for topic in place.topics)
        if place.writable and (not place.forms or form in place.forms) and (fitting or not place.topics):
            scores[place] = fitting
    return [place for place, score in scores.items() if score == max(scores.values())]


def original_to_fork(places: Sequence[Place], matches: Sequence[Place], form: Form, name: str) -> Path | None:
    """The read-only file, unless a match has its fork already. A script is never added to, so it is never forked."""
    if FORMS[form].is_program or any(place.file(form, name).exists() for place in matches):
        return None
    files = (place.file(form, name) for place in places if not place.writable)
    return next((file for file in files if file.is_file()), None)


def named_place(hub: Hub, memory: Memory, given: str) -> Place:
    """What `--to` names: an entry of the catalog, `user`, `project` or a folder."""
    places = [*places_for(hub, memory), *_default_places(hub, memory)]
    folder = Path(given).expanduser().resolve()
    by_name = (place for place in places if folded(place.name) == folded(given))
    by_path = (place for place in places if place.root.resolve() == folder)
    if found := next(by_name, None) or next(by_path, None):
        return found
    if folder.is_dir() or Path(given).name != given:
        return Place(folder.name, folder, must_exist=False)
    names = ", ".join(dict.fromkeys(place.name for place in places if place.writable))
    raise click.UsageError(f"--to {given!r} names no destination on this machine. Give a folder, or one of: {names}.")


def checkout_of(hub: Hub, memory: Memory) -> Path | None:
    """The repository of the memory's project: the current one if it is that, else the one that the logs named."""
    if not memory.project:
        return None
    here = ask_git(Path.cwd(), "rev-parse", "--show-toplevel")
    if here and project_namer(hub).project(here).name == memory.project and Path(here).resolve() != hub.root:
        return Path(here)
    known = known_checkouts(hub).get(memory.project)
    return Path(known) if known and Path(known).is_dir() else None


def claude_md_for(hub: Hub, memory: Memory) -> Path | None:
    """The project's CLAUDE.md, if the memory is a fact about that one project."""
    checkout = checkout_of(hub, memory) if memory.kind in ("decision", "preference", "rule", "learning") else None
    if checkout is None:
        return None
    nested = checkout / ".claude" / CLAUDE_MD
    return nested if nested.exists() and not (checkout / CLAUDE_MD).exists() else checkout / CLAUDE_MD


def _default_places(hub: Hub, memory: Memory) -> list[Place]:
    user = Place("user", hub.context.claude_dir, must_exist=False)
    checkout = checkout_of(hub, memory)
    if checkout is None or checkout / ".claude" == user.root:
        return [user]
    return [Place("project", checkout / ".claude", topics=(memory.project,), must_exist=False), user]
