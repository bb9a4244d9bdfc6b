"""A promotion: works out what it would write, then writes that and commits it alone."""

import json
import os
from contextlib import ExitStack, suppress
from dataclasses import dataclass, field
from pathlib import Path

from hubtool.agents.settings_file import content_with, read_table
from hubtool.editing.transaction import Change, read_hub
from hubtool.errors import HubtoolError
from hubtool.hub.git import GitError, ask_git, run_git
from hubtool.hub.location import Hub
from hubtool.machine_config import Form, load_machine_config, machine_config_path
from hubtool.markdown.outline import UnreadableMarkdown
from hubtool.markdown.page import Page
from hubtool.storage import read_optional, write_atomically
from hubtool.store.state import Memory
from hubtool.triage import forms
from hubtool.triage.catalog import (
    Place,
    checkout_of,
    instructions_for,
    original_to_fork,
    place_for,
    places_for,
    require_writable,
)
from hubtool.triage.external import CommandFailed, generated
from hubtool.triage.forms import FORMS, Skill, skill_of
from hubtool.triage.guardrail import with_hook
from hubtool.triage.instructions import AGENTS_MD, CLAUDE_MD, hidden_by
from hubtool.triage.outcomes import Commit, Made, Result, fail, materialize
from hubtool.triage.queue import quotes_of


@dataclass(frozen=True)
class _Edit:
    path: Path
    before: bytes | None
    after: bytes

    def describe(self) -> str:
        if self.before is None:
            return f"New file {self.path}:\n\n{self.after.decode(errors='replace')}"
        diff = Change(self.path.name, self.before, self.after).diff()
        return f"Change to {self.path}:\n\n{diff}" if diff else f"{self.path} has it already.\n"


@dataclass
class _Plan:
    edit: _Edit
    link: str  # how the hub names the file
    subject: str  # of its commit
    is_program: bool = False
    registration: _Edit | None = None  # of a guardrail, in this machine's settings
    advice: list[str] = field(default_factory=list)


def promote(
    hub: Hub, memory: Memory, form: Form, title: str, to: str, *, dry_run: bool = False, shown: str = ""
) -> Result:
    """`to` is what `--to` takes, and `shown` the preview that the person approved."""
    name = forms.name_for(memory, title)
    try:
        if to.lower() in (CLAUDE_MD.lower(), AGENTS_MD.lower()):
            plan = _plan_line(hub, memory, name)
        else:
            plan = _plan_file(hub, memory, form, name, place_for(hub, memory, form, name, to), dry_run=dry_run)
    except CommandFailed as error:
        if dry_run:
            raise
        return fail(hub, memory, "promote", error)
    preview = "\n".join(edit.describe() for edit in (plan.edit, plan.registration) if edit)
    if shown and shown != preview:
        raise HubtoolError(f"{plan.edit.path} changed since it was shown, so nothing was written. Promote it again.")
    planned = Made(plan.link, str(plan.edit.path), advice=tuple(plan.advice), preview=preview)
    return materialize(hub, memory, "promote", planned, lambda: _land(plan), dry_run=dry_run)


def _plan_file(hub: Hub, memory: Memory, form: Form, name: str, place: Place, *, dry_run: bool) -> _Plan:
    """An existing file is added to, and one in a read-only source is forked. A script is never added to."""
    places, is_program = places_for(hub, memory), FORMS[form].is_program
    if place.must_exist and not place.root.is_dir():
        config = machine_config_path(hub.context)
        raise HubtoolError(f"The destination {place.name}, {place.root}, does not exist. Correct it in {config}.")
    if is_program and (taken := read_optional(place.file(form, name))) and not _holds(taken, memory):
        name = f"{name}-{memory.id}"
    path = place.file(form, name)
    require_writable(hub, memory, path, place.root)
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
        request = {"id": memory.id, "kind": memory.kind, "project": memory.project, "text": memory.text, "form": form}
        details = {"name": name, "evidence": quotes_of(memory), "steps": skill.steps}
        after = generated(hub, generator, request | details, path, base, dry_run=dry_run)
    elif not base.strip():
        after = forms.new_file(form, name, memory, skill, in_project=in_project).encode()
    elif is_program:
        raise HubtoolError(f"{path} exists already. Give another name with --title.")
    else:
        after = _appended(original or path, base, forms.addition(form, memory, skill, in_project=in_project))

    link = _link(hub, path, memory.project if in_project else place.name, checkout if in_project else place.root)
    plan = _Plan(_Edit(path, before, after), link, f"{form}({name}): from memory #{memory.id}", is_program)
    if form == "skill" and not skill.steps and not generator:
        plan.advice.append("The logs showed no steps for it, so the skill holds only your words. Add the steps.")
    if original:
        plan.advice.append(f"This is a fork of {original}, which is read-only. Files beside that one are not copied.")
    folder = path.parents[FORMS[form].path.count("/")]
    if form == "guardrail":
        _register(hub, memory, plan, forms.one_line(memory, in_project=in_project), folder)
    elif not is_program and not _is_loaded(hub, folder) and not (folder / ".claude-plugin").is_dir():
        inside = path.relative_to(folder)
        entry = inside.parent if form == "skill" else inside
        loaded = hub.context.claude_dir / entry
        if loaded.resolve() != (folder / entry).resolve():
            plan.advice.append(f"For Claude Code to load it, link {folder / entry} as {loaded}.")
    return plan


def _plan_line(hub: Hub, memory: Memory, name: str) -> _Plan:
    """The last resort: one line in the instruction file that the project uses."""
    path, checkout = instructions_for(hub, memory), checkout_of(hub, memory)
    if not path or not checkout:
        raise HubtoolError(
            f"{CLAUDE_MD} takes only a decision, preference, rule or learning of one project that is checked out here. "
            "Run this in that project's repository, or name another destination."
        )
    require_writable(hub, memory, path, checkout)
    before = read_optional(path)
    line = f"- {forms.inert(forms.one_line(memory, in_project=True))}\n"
    stands = before and line.encode().rstrip() in before.splitlines()
    after = before if before and stands else _appended(path, before or b"", line)
    link = _link(hub, path, memory.project, checkout)
    plan = _Plan(_Edit(path, before, after), link, f"standard({name}): from memory #{memory.id}")
    if other := hidden_by(path, checkout):
        plan.advice.append(f"Claude Code loads {other} in place of {path.name}. To load both, add `@{path}` to it.")
    return plan


def _holds(content: bytes, memory: Memory) -> bool:
    return forms.origin(memory).encode() in content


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


def _is_loaded(hub: Hub, folder: Path) -> bool:
    return folder.name == ".claude" or folder.resolve() == hub.context.claude_dir.resolve()


def _register(hub: Hub, memory: Memory, plan: _Plan, rule: str, folder: Path) -> None:
    """The entry names a path of this machine, so in a project it goes in the settings that are not shared."""
    is_project = _is_loaded(hub, folder) and folder.resolve() != hub.context.claude_dir.resolve()
    settings = folder / "settings.local.json" if is_project else hub.context.claude_dir / "settings.json"
    why = "it is outside a .claude folder"
    if _is_loaded(hub, folder):
        require_writable(hub, memory, settings, settings.parent)
        try:
            after = content_with(settings, with_hook(read_table(settings), rule, plan.edit.path))
            plan.registration = _Edit(settings, read_optional(settings), after)
            return
        except (HubtoolError, AttributeError, TypeError):
            why = "the settings are not the JSON that Claude Code expects"
    entry = json.dumps(with_hook({}, rule, plan.edit.path), indent=2, ensure_ascii=False)
    plan.advice.append(f"The hook is not registered, since {why}. To turn it on, merge this into {settings}:\n{entry}")


def _link(hub: Hub, path: Path, owner: str, root: Path | None) -> str:
    if path.is_relative_to(hub.context.home):
        return f"~/{path.relative_to(hub.context.home).as_posix()}"
    return f"{owner}:{path.relative_to(root or path.parent).as_posix()}"


def _land(plan: _Plan) -> Made:
    """If the commit is refused, the file is put back."""
    file = plan.edit.path.resolve()
    repository = ask_git(next(folder for folder in file.parents if folder.is_dir()), "rev-parse", "--show-toplevel")
    obstacle = _why_not_commit(Path(repository), file) if repository else ""
    commit = None
    with ExitStack() as undo:
        for edit in filter(None, (plan.edit, plan.registration)):
            _write(edit, undo)
        if plan.is_program:
            mode = file.stat().st_mode
            file.chmod(mode | (mode & 0o444) >> 2)
        if repository and not obstacle and plan.edit.before != plan.edit.after:
            commit = _commit(Path(repository), file, plan.subject, undo)
        undo.pop_all()
    advice = [*plan.advice, *([f"It is not committed, since {obstacle}."] if obstacle else [])]
    if plan.registration:
        advice.append(f"The hook is registered in {plan.registration.path}, and works from the next session.")
    return Made(plan.link, str(plan.edit.path), commit, tuple(advice))


def _write(edit: _Edit, undo: ExitStack) -> None:
    if read_optional(edit.path) != edit.before:
        raise CommandFailed(f"{edit.path} changed meanwhile, so nothing was written. Promote it again.")
    file = edit.path.resolve()
    for folder in reversed([folder for folder in file.parents if not folder.exists()]):
        undo.callback(_remove_if_empty, folder)
    write_atomically(file, edit.after)
    if edit.before is None:
        undo.callback(file.unlink, missing_ok=True)
    else:
        undo.callback(write_atomically, file, edit.before)


def _remove_if_empty(folder: Path) -> None:
    with suppress(OSError):
        folder.rmdir()


def _why_not_commit(repository: Path, file: Path) -> str:
    if ask_git(repository, "check-ignore", "--", os.path.relpath(file, repository)):
        return "git ignores that file"
    if run_git(repository, "status", "--porcelain", "--untracked-files=all", "--", _pathspec(repository, file)):
        return "the file had changes of yours that are not committed"
    return ""


def _commit(repository: Path, file: Path, subject: str, undo: ExitStack) -> Commit:
    only = ("--", _pathspec(repository, file))
    undo.callback(ask_git, repository, "reset", "--quiet", *only)
    try:
        run_git(repository, "add", *only)
        run_git(repository, "commit", "--quiet", "--only", "--message", subject, *only)
    except GitError as error:
        raise CommandFailed(f"{error}\nThe file was put back as it was.") from None
    return Commit(str(repository), run_git(repository, "rev-parse", "--short", "HEAD"), subject)


def _pathspec(repository: Path, file: Path) -> str:
    return f":(literal){Path(os.path.relpath(file, repository)).as_posix()}"
