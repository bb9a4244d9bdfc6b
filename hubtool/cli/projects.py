"""`hubtool projects`."""

import shlex
from contextlib import suppress
from pathlib import Path

import click

from hubtool.cli import options
from hubtool.editing.project_merge import Listing, list_projects, move_pages, rename_projects, usable_name
from hubtool.editing.transaction import edit_hub
from hubtool.hub.draft import Draft
from hubtool.hub.location import Hub
from hubtool.hub.projects import resolve_project, stored_projects
from hubtool.terminal import counted, say, say_json

_MOST_FOLDERS = 3


@click.command("projects")
@click.argument("action", type=click.Choice(["list", "merge", "rename"]), default="list")
@click.argument("names", nargs=-1)
@options.hub
@options.logs
@click.option("--proposed", is_flag=True, help="With merge: make every merge that the list proposes.")
@options.dry_run
@options.as_json
def projects_command(
    action: str,
    names: tuple[str, ...],
    hub_path: Path | None,
    logs: tuple[Path, ...],
    proposed: bool,
    dry_run: bool,
    as_json: bool,
) -> None:
    """List the projects with their folders, or merge or rename them.

    `merge A B INTO` makes A and B part of INTO, and `rename OLD NEW` gives a project a name that is free. Both hold
    for what is stored and for later sessions. The list ends with the merges that seem due.
    """
    fits = {"list": not names, "merge": not names if proposed else len(names) > 1, "rename": len(names) == 2}
    if not fits[action] or (proposed and action != "merge"):
        raise click.UsageError("Write `projects`, `projects merge NAME... INTO` or `projects rename OLD NEW`.")
    hub = options.open_hub(hub_path)
    if action == "list":
        (say_json if as_json else _print)(list_projects(hub, logs))
        return
    plans: dict[str, list[str]] = {} if proposed else {names[-1]: list(names[:-1])}
    for merge in list_projects(hub, logs).merges if proposed else ():
        plans.setdefault(merge.into, []).append(merge.project)
    outcome = edit_hub(hub, lambda draft: _rename(draft, plans, action, proposed), dry_run=dry_run)
    if not dry_run:
        _drop_empty_folders(hub, [change.name for change in outcome.changes if change.after is None])
    if as_json:
        say_json({"renamed": outcome.value, "changed": outcome.changed})
    elif dry_run:
        say(outcome.diff)
    else:
        say("\n".join(f"{old} is now {new}." for old, new in outcome.value.items()) or "No merge is proposed.")


def _rename(draft: Draft, plans: dict[str, list[str]], action: str, proposed: bool) -> dict[str, str]:
    renamed: dict[str, str] = {}
    for given, names in plans.items():
        stored = stored_projects(draft.memories)
        old = list(dict.fromkeys(resolve_project(draft.hub, name, stored) for name in names))
        if action == "rename":
            new = usable_name(draft, given, old[0])
        else:
            new = given if proposed else resolve_project(draft.hub, given, stored)
        if new in old:
            raise click.UsageError(f"{new} is named on both sides. Name two different projects.")
        rename_projects(draft, old, new)
        move_pages(draft, old, new)
        renamed |= dict.fromkeys(old, new)
    return renamed


def _drop_empty_folders(hub: Hub, removed: list[str]) -> None:
    for name in removed:
        with suppress(OSError):
            (hub.root / name).parent.rmdir()


def _print(listing: Listing) -> None:
    for project in listing.projects:
        last = f", the last on {project.last}" if project.last else ""
        memories = counted(project.memories, "memory", "memories")
        say(f"{project.name}: {memories}, {counted(project.sessions, 'session')}{last}")
        more = len(project.folders) - _MOST_FOLDERS
        for line in (*project.remotes, *project.folders[:_MOST_FOLDERS], *[f"and {more} more"] * (more > 0)):
            say(f"    {line}")
    if not listing.projects:
        say("The hub has no projects yet. `hubtool consolidate` finds them in your logs.")
    if listing.merges:
        say("\nThese seem to be one project. `hubtool projects merge --proposed` merges them all:")
    for merge in listing.merges:
        say(f"  hubtool projects merge {shlex.join([merge.project, merge.into])}  # {merge.reason}")
