"""Works out what a promotion would write, without writing it."""

import os
from dataclasses import dataclass, field
from pathlib import Path

from hubtool.errors import HubtoolError
from hubtool.hub.location import Hub
from hubtool.hub.transaction import Change, read_hub
from hubtool.machine_config import Form, load_machine_config, machine_config_path
from hubtool.markdown.outline import UnreadableMarkdown
from hubtool.markdown.page import Page
from hubtool.storage import read_optional
from hubtool.store.state import Memory
from hubtool.triage import templates
from hubtool.triage.catalog import CLAUDE_MD, Place, checkout_of, claude_md_for, original_to_fork, places_for
from hubtool.triage.forms import FORMS
from hubtool.triage.generators import generate
from hubtool.triage.guardrail import Guardrail
from hubtool.triage.skill import Skill, skill_of


@dataclass(frozen=True)
class Edit:
    path: Path
    before: bytes | None
    after: bytes

    def describe(self) -> str:
        if self.before is None:
            return f"New file {self.path}:\n\n{self.after.decode(errors='replace')}"
        diff = Change(self.path.name, self.before, self.after).diff()
        return f"Change to {self.path}:\n\n{diff}" if diff else f"{self.path} has it already.\n"


@dataclass
class Promotion:
    edit: Edit
    link: str  # how the hub names the file
    subject: str  # of its commit
    is_program: bool = False
    registration: Edit | None = None  # of a guardrail, in this machine's settings
    advice: list[str] = field(default_factory=list)

    def preview(self) -> str:
        return "\n".join(edit.describe() for edit in (self.edit, self.registration) if edit)


def plan_promotion(hub: Hub, memory: Memory, form: Form, name: str, place: Place, *, dry_run: bool) -> Promotion:
    """An existing file is added to, and one in a read-only source is forked. A script is never added to."""
    places, is_program = places_for(hub, memory), FORMS[form].is_program
    if place.must_exist and not place.root.is_dir():
        config = machine_config_path(hub.context)
        raise HubtoolError(f"The destination {place.name}, {place.root}, does not exist. Correct it in {config}.")
    if is_program and (taken := read_optional(place.file(form, name))) and not _holds(taken, memory):
        name = f"{name}-{memory.id}"
    path = place.file(form, name)
    _require_writable(path, places)
    before = read_optional(path)
    original = original_to_fork(places, [place], form, name)
    base = original.read_bytes() if original else before or b""
    checkout = checkout_of(hub, memory)
    in_project = checkout is not None and path.is_relative_to(checkout / ".claude")

    skill = skill_of(read_hub(hub), memory) if form == "skill" else Skill([], [])
    generator = load_machine_config(hub.context).generators.get(form)
    if _holds(base, memory):
        after = base
    elif generator:
        after = generate(hub, generator, memory, form, name, path, base, skill.steps, dry_run=dry_run)
    elif not base.strip():
        after = templates.new_file(form, name, memory, skill, in_project=in_project).encode()
    elif is_program:
        raise HubtoolError(f"{path} exists already. Give another name with --title.")
    else:
        after = _appended(original or path, base, templates.addition(form, memory, skill, in_project=in_project))

    link = _link(hub, path, memory.project if in_project else place.name, checkout if in_project else place.root)
    plan = Promotion(Edit(path, before, after), link, f"{form}({name}): from memory #{memory.id}", is_program)
    if form == "skill" and not skill.steps and not generator:
        plan.advice.append("The logs showed no steps for it, so the skill holds only your words. Add the steps.")
    if original:
        plan.advice.append(f"This is a fork of {original}, which is read-only. Files beside that one are not copied.")
    folder = path.parents[FORMS[form].path.count("/")]
    if form == "guardrail":
        _register(hub, plan, Guardrail.of(templates.one_line(memory, in_project=in_project)), folder)
    elif not is_program and not _is_loaded(hub, folder) and not (folder / ".claude-plugin").is_dir():
        inside = path.relative_to(folder)
        entry = inside.parent if form == "skill" else inside
        loaded = hub.context.claude_dir / entry
        if loaded.resolve() != (folder / entry).resolve():
            plan.advice.append(f"For Claude Code to load it, link {folder / entry} as {loaded}.")
    return plan


def plan_claude_md(hub: Hub, memory: Memory, name: str) -> Promotion:
    """The last resort: one line in the project's CLAUDE.md."""
    path = claude_md_for(hub, memory)
    if path is None:
        raise HubtoolError(
            f"{CLAUDE_MD} takes only a decision, preference, rule or learning of one project that is checked out here. "
            "Run this in that project's repository, or name another destination."
        )
    _require_writable(path, places_for(hub, memory))
    before = read_optional(path)
    line = f"- {templates.inert(templates.one_line(memory, in_project=True))}\n"
    stands = before and line.encode().rstrip() in before.splitlines()
    after = before if before and stands else _appended(path, before or b"", line)
    link = _link(hub, path, memory.project, checkout_of(hub, memory))
    return Promotion(Edit(path, before, after), link, f"standard({name}): from memory #{memory.id}")


def _holds(content: bytes, memory: Memory) -> bool:
    return templates.origin(memory).encode() in content


def _appended(path: Path, base: bytes, text: str) -> bytes:
    """Every byte of `base`, then `text` with the same line endings."""
    if b"\0" in base:
        raise HubtoolError(f"{path} is not UTF-8 text. Save it as UTF-8.")
    ending = b"\r\n" if b"\r\n" in base else b"\n"
    lines = base.splitlines()
    joins_list = text.startswith("- ") and lines and lines[-1].startswith(b"- ")
    gap = ending * (bool(base) and not base.endswith(b"\n")) + ending * bool(lines and lines[-1] and not joins_list)
    content = base + gap + text.encode().replace(b"\n", ending)
    try:
        Page(content).verify(content)  # an unclosed fence or comment would swallow the addition
    except UnreadableMarkdown as error:
        raise HubtoolError(f"{path}:{error.line}: {error} Nothing was written.") from None
    return content


def _require_writable(path: Path, places: list[Place]) -> None:
    """The innermost place that holds the file decides, whatever links lead there."""
    holding = [place for place in places if path.resolve().is_relative_to(place.root.resolve())]
    innermost = max(holding, key=lambda place: len(place.root.resolve().parts), default=None)
    if innermost and not innermost.writable:
        raise HubtoolError(f"{path} is in {innermost.name}, which is read-only. Name a writable destination.")
    if path.exists() and not os.access(path, os.W_OK):
        raise HubtoolError(f"{path} is read-only. Make it writable, or choose another name or destination.")


def _is_loaded(hub: Hub, folder: Path) -> bool:
    return folder.name == ".claude" or folder.resolve() == hub.context.claude_dir.resolve()


def _register(hub: Hub, plan: Promotion, guardrail: Guardrail, folder: Path) -> None:
    """The entry names a path of this machine, so in a project it goes in the settings that are not shared."""
    is_project = _is_loaded(hub, folder) and folder.resolve() != hub.context.claude_dir.resolve()
    settings = folder / "settings.local.json" if is_project else hub.context.claude_dir / "settings.json"
    why = "it is outside a .claude folder"
    if _is_loaded(hub, folder):
        before = read_optional(settings)
        try:
            plan.registration = Edit(settings, before, guardrail.registered(before, plan.edit.path))
            return
        except ValueError as error:
            why = f"the settings cannot be read ({error})"
    entry = guardrail.registered(None, plan.edit.path).decode().rstrip()
    plan.advice.append(f"The hook is not registered, since {why}. To turn it on, merge this into {settings}:\n{entry}")


def _link(hub: Hub, path: Path, owner: str, root: Path | None) -> str:
    if path.is_relative_to(hub.context.home):
        return f"~/{path.relative_to(hub.context.home).as_posix()}"
    return f"{owner}:{path.relative_to(root or path.parent).as_posix()}"
