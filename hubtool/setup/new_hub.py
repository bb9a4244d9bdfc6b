"""What `init` does inside the hub: its config, its project notes, the backfill and the repository."""

from collections.abc import Sequence
from importlib.resources import files as package_files
from pathlib import Path
from typing import NamedTuple

import msgspec

from hubtool.config import CONFIG_FILE
from hubtool.consolidation.cursor import cursor_file, load_cursor, waiting
from hubtool.consolidation.run import Consolidated, Request, consolidate
from hubtool.consolidation.window import Window
from hubtool.context import start_of
from hubtool.hub import files
from hubtool.hub.draft import Draft
from hubtool.hub.git import ask_git, git_path
from hubtool.hub.location import Hub
from hubtool.hub.sources import hub_logs, read_sessions
from hubtool.hub.transaction import Change, edit_hub
from hubtool.logs.discover import NoLogs
from hubtool.logs.records import Session
from hubtool.setup.project_notes import add_project_notes


class Filled(NamedTuple):
    files: list[Change]  # the config, the project notes, and with no backfill the three files
    projects: list[str]
    backfill: Consolidated | None
    why_no_backfill: str = ""


def config_of(draft: Draft) -> bytes:
    """The hub's own, else the commented one."""
    own = draft.read(CONFIG_FILE)
    return package_files("hubtool.setup").joinpath("data/config.toml").read_bytes() if own is None else own


def fill_hub(hub: Hub, logs: Sequence[Path], dry_run: bool) -> Filled:
    """Project folders come before the backfill, which links only to projects that have one."""
    try:
        found = read_sessions(hub, hub_logs(hub, logs), None).sessions
        why_none = "The logs hold nothing that you said yet."
    except NoLogs as error:
        found, why_none = [], str(error)
    sessions = [session for session in found if session.turns[0].at < hub.context.now]
    laid = edit_hub(hub, lambda draft: _lay_out(draft, sessions), dry_run=dry_run, logs=logs)
    written = [change for change in laid.changes if change.name == CONFIG_FILE or change.name in laid.changed]
    if not sessions:
        return Filled(written, laid.value, None, why_none)

    vars(hub)["projects"] = tuple(sorted({*hub.projects, *laid.value}))  # a dry run has no folders to find them by
    since = start_of(sessions[0].turns[0].at.date())
    return Filled(written, laid.value, consolidate(hub, Request(logs, since, min_messages=0, dry_run=dry_run)))


def needs_repository(hub: Hub) -> bool:
    """A repository around the hub counts only if it tracks some of the hub. One for dotfiles, say, does not."""
    return not (hub.root / ".git").exists() and not ask_git(hub.root, "ls-files")


def git_hooks_lie_inside(hub: Hub) -> bool:
    """They do not in a hub that is a subfolder or a worktree, or with a shared `core.hooksPath`."""
    return all(git_path(hub.root, name).is_relative_to(hub.root) for name in ("hooks", "config"))


def _lay_out(draft: Draft, sessions: Sequence[Session]) -> list[str]:
    hub, now = draft.hub, draft.hub.context.now
    draft.write(CONFIG_FILE, config_of(draft))
    if not sessions:
        for name in files.THREE_FILES:
            if draft.read(name) is None:
                draft.write(name, files.new_file(name))
        if load_cursor(hub) is None:  # so that the first run, however late it comes, starts here
            draft.state_files[cursor_file(hub)] = msgspec.json.encode(waiting(Window(now, now), now))
    return add_project_notes(draft, (session.project for session in sessions))
