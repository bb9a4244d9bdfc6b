"""Where a promoted memory can go: the person's catalog, or else their own and the project's `.claude/`."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import click

from hubtool.errors import HubtoolError
from hubtool.hub.git import ask_git
from hubtool.hub.location import Hub
from hubtool.hub.projects import known_checkouts, project_namer
from hubtool.machine_config import Form, load_machine_config
from hubtool.store.state import Memory
from hubtool.text.letters import folded
from hubtool.text.words import terms
from hubtool.triage.forms import FORMS
from hubtool.triage.instructions import AGENTS_MD, CLAUDE_MD, instruction_file

_AGENTS_OWN = {name.lower() for name in (CLAUDE_MD, AGENTS_MD, "CLAUDE.local.md", "GEMINI.md", "SKILL.md", "MEMORY.md")}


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


class Choice(NamedTuple):
    """Where a promotion can go. With no `question`, the one place is a clear match."""

    places: list[Place]
    question: str = ""
    last_resort: Path | None = None  # the project's instruction file


def choice_for(hub: Hub, memory: Memory, form: Form, name: str, *, must_ask: bool = False) -> Choice:
    places = places_for(hub, memory)
    matches = [] if must_ask else _best_matches(places, memory, form)
    offered = matches or [place for place in places if place.writable]
    last_resort = None if matches else instructions_for(hub, memory)
    if original := original_to_fork(places, matches, form, name):
        return Choice(offered, f"{original} exists, in a read-only source. To fork it, choose where", last_resort)
    if matches:
        return Choice(offered, f"{len(matches)} destinations fit equally. Choose one" if len(matches) > 1 else "")
    return Choice(offered, f"{'' if must_ask else 'No destination in the catalog fits. '}Choose one", last_resort)


def places_for(hub: Hub, memory: Memory) -> list[Place]:
    catalog = load_machine_config(hub.context).catalog
    listed = [
        Place(entry.name, hub.context.home / Path(entry.path).expanduser(), entry.forms, entry.topics, entry.writable)
        for entry in catalog
    ]
    return listed or _default_places(hub, memory)


def _best_matches(places: Sequence[Place], memory: Memory, form: Form) -> list[Place]:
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


def place_for(hub: Hub, memory: Memory, form: Form, name: str, given: str) -> Place:
    """What `--to` names, or else the clear match. Wrong usage if the person has to choose."""
    if given:
        return _named_place(hub, memory, given)
    choice = choice_for(hub, memory, form, name)
    if not choice.question:
        return choice.places[0]
    names = [place.name for place in choice.places]
    names += [f"{choice.last_resort.name} (the last resort)"] if choice.last_resort else []
    raise click.UsageError(f"{choice.question} with --to: {', '.join(names) or 'a folder'}. Or use --action keep.")


def _named_place(hub: Hub, memory: Memory, given: str) -> Place:
    """An entry of the catalog, `user`, `project` or a folder."""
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


def instructions_for(hub: Hub, memory: Memory) -> Path | None:
    """The project's instruction file, if the memory is a fact about that one project."""
    checkout = checkout_of(hub, memory) if memory.kind in ("decision", "preference", "rule", "learning") else None
    return checkout and instruction_file(checkout)


def require_writable(hub: Hub, memory: Memory, path: Path, root: Path) -> None:
    """Raise unless `path`, which lies in the destination `root`, may be written, whatever links lead from there."""
    target = Path(os.path.realpath(path))
    holding = [place for place in places_for(hub, memory) if target.is_relative_to(place.root.resolve())]
    innermost = max(holding, key=lambda place: len(place.root.resolve().parts), default=None)
    if innermost and not innermost.writable:
        raise HubtoolError(f"{path} is in {innermost.name}, which is read-only. Name a writable destination.")
    clone = root.parent if root.name == ".claude" else root
    if root != hub.context.claude_dir and not _is_harmless(path, target, clone, hub.context.claude_dir):
        raise HubtoolError(
            f"{path} leads through a link to {target}, so nothing was written. Remove the link, or name another "
            "destination."
        )
    if path.exists() and not os.access(path, os.W_OK):
        raise HubtoolError(f"{path} is read-only. Make it writable, or choose another name or destination.")


def _is_harmless(path: Path, target: Path, folder: Path, users_own: Path) -> bool:
    """A clone brings its links. They may lead to its own agents' files, and out of it to an ordinary note only."""
    real = folder.resolve()
    if target == real / path.relative_to(folder):
        return True
    shared = next((each for each in (real, *real.parents) if target.is_relative_to(each)), Path(target.anchor))
    steps = {part.lower() for part in target.relative_to(shared).parts}
    hidden = {part for part in steps if part.startswith(".")}
    if shared == real:
        return target.suffix == path.suffix and hidden <= {".claude", ".agents", ".cursor", ".github"}
    is_agents = steps & _AGENTS_OWN or target.is_relative_to(users_own.resolve())
    return target.suffix == path.suffix == ".md" and not hidden and not is_agents


def _default_places(hub: Hub, memory: Memory) -> list[Place]:
    user = Place("user", hub.context.claude_dir, must_exist=False)
    checkout = checkout_of(hub, memory)
    if checkout is None or checkout / ".claude" == user.root:
        return [user]
    return [Place("project", checkout / ".claude", topics=(memory.project,), must_exist=False), user]
