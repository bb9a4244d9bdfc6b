"""Turns a memory into a task: in the person's tracker, or else as a note in the hub."""

import json
import re
import shlex
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from hubtool.agents.redact import admit
from hubtool.editing.transaction import edit_hub
from hubtool.errors import HubtoolError
from hubtool.hub.draft import Draft
from hubtool.hub.location import Hub
from hubtool.hub.phrasing import project_label, prose, quoted
from hubtool.kinds.item.occasions import without_folders
from hubtool.machine_config import load_machine_config
from hubtool.markdown.escape import escape
from hubtool.store.state import Memory
from hubtool.terminal import printable
from hubtool.text.words import shorten
from hubtool.triage.catalog import checkout_of
from hubtool.triage.external import filled, run_command
from hubtool.triage.forms import name_for
from hubtool.triage.outcomes import Decision, Made, Result, apply_all, materialize
from hubtool.triage.queue import quotes_of

TYPES = ("task", "bug", "feature", "chore", "epic")
PRIORITIES = ("critical", "high", "medium", "low", "backlog")  # 0 to 4
IN_HUB = "hub"

_PRESETS = {
    "bd": "bd create --title={title} --type={type} --priority={priority} --description={body} --silent",
    # GitHub refuses a label that the repository lacks, so the type and the priority are in the body.
    "gh": "gh issue create --title={title} --body={body}",
}
_LONGEST_TITLE = 200
_ADDRESS = re.compile(r"https?://\S+")
_BUG = re.compile(r"\b(?:fix|bug|crash\w*|broken|flaky|regression)\b", re.IGNORECASE)


class Task(NamedTuple):
    title: str
    type: str
    priority: int

    @classmethod
    def of(cls, memory: Memory, title: str = "", kind: str = "", priority: int | None = None) -> "Task":
        """With a guess for whatever is not given."""
        guessed_title = shorten(memory.text, 100).rstrip(".。")
        return cls(
            shorten(admit(title.strip() or guessed_title), _LONGEST_TITLE),
            kind or ("bug" if _BUG.search(memory.text) else "task"),
            PRIORITIES.index("medium") if priority is None else priority,
        )


def scaffold(hub: Hub, memory: Memory, task: Task, to: str = "", *, dry_run: bool) -> Result:
    """`to` is `hub` for a note whatever the tracker, or the folder in which to run the tracker."""
    tracker = load_machine_config(hub.context).tracker
    command = tracker.command or _PRESETS.get(tracker.preset or "", "").split()
    if to == IN_HUB or (not command and not to):
        return _as_note(hub, memory, task, dry_run=dry_run)
    if not command:
        raise HubtoolError("No tracker is configured, so there is none to run in --to. Leave --to out for a task note.")
    values = {"title": task.title, "type": task.type, "priority": str(task.priority), "body": _body(memory, task)}
    arguments = filled(command, values | {"id": memory.id, "project": memory.project})
    folder = Path(to).expanduser().resolve() if to else checkout_of(hub, memory)
    if folder and not folder.is_dir():
        raise HubtoolError(f"{folder} is not a folder. Give --to the repository in which to run the tracker.")
    is_guess = folder is None and memory.project
    advice = (f"{memory.project} has no checkout here, so the tracker runs in {Path.cwd()}.",) if is_guess else ()
    preview = f"In {folder or Path.cwd()}, run:\n\n{shlex.join(arguments)}\n"
    planned = Made(Path(command[0]).name, advice=advice, preview=preview)

    def file_task() -> Made:
        printed = run_command(arguments, folder or Path.cwd()).decode(errors="replace")
        return Made(_reference(planned.link, printed), advice=advice)

    return materialize(hub, memory, "scaffold", planned, file_task, dry_run=dry_run)


def _reference(program: str, printed: str) -> str:
    """The new task's address, or else the first line that the tracker printed."""
    text = admit(printed.strip()[:5000])
    if address := _ADDRESS.search(text):
        return address[0]
    return f"{program}: {without_folders(shorten(text.splitlines()[0], 120))}" if text else program


def _body(memory: Memory, task: Task) -> str:
    said = [f"- {quote.day}: {quoted(quote.quote)}" for quote in quotes_of(memory)]
    facts = f"Type: {task.type}. Priority: P{task.priority}. From hubtool memory #{memory.id}."
    return "\n\n".join(filter(None, [escape(memory.text), "\n".join(said), facts]))


def _as_note(hub: Hub, memory: Memory, task: Task, *, dry_run: bool) -> Result:
    def write(draft: Draft) -> Result:
        name = f"tasks/{name_for(memory, task.title).removesuffix(f'-{memory.id}')}-{memory.id}.md"
        if draft.read(name) is not None:
            raise HubtoolError(f"{name} exists already. Give the task another title.")
        draft.write(name, _note(hub, memory, task).encode())
        return replace(apply_all(draft, [Decision(memory.id, "scaffold", link=name)])[0], path=str(hub.root / name))

    outcome = edit_hub(hub, write, dry_run=dry_run)
    return replace(outcome.value, dry_run=dry_run, preview=outcome.diff if dry_run else "")


def _note(hub: Hub, memory: Memory, task: Task) -> str:
    texts = {"name": task.title, "description": printable(memory.text), "project": memory.project}
    fields = {key: json.dumps(escape(text), ensure_ascii=False) for key, text in texts.items() if text}
    fields |= {
        "type": task.type,
        "priority": str(task.priority),
        "created": str(hub.context.today),
        "memory": memory.id,
    }
    project = f"{project_label(hub, memory.project)}: " if memory.project else ""
    said = "".join(f"  - {quote.day}: {quoted(quote.quote)}\n" for quote in quotes_of(memory))
    head = "".join(f"{key}: {value}\n" for key, value in fields.items())
    return f"---\n{head}---\n\n# {escape(task.title)}\n\n- [ ] {project}{prose(hub, memory.text)}\n{said}"
