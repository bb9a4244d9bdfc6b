"""What `init` does inside the hub: its config, the backfill and the repository."""

from collections.abc import Sequence
from datetime import date
from importlib.resources import files as package_files
from pathlib import Path
from typing import NamedTuple

from hubtool.agents.discover import NoLogs
from hubtool.check.adoption import Adopted, adopted
from hubtool.check.runner import check_hub
from hubtool.config import CONFIG_FILE
from hubtool.consolidate.report import Report
from hubtool.consolidate.run import Request, consolidate
from hubtool.consolidate.unread import begin
from hubtool.context import start_of
from hubtool.hub import files
from hubtool.hub.draft import Draft
from hubtool.hub.git import ask_git, git_path
from hubtool.hub.location import Hub
from hubtool.hub.project_lookup import stored_facts
from hubtool.hub.project_notes import made_name, notes_of
from hubtool.hub.sources import hub_logs
from hubtool.hub.transaction import edit_hub

_EVER = date(1971, 1, 2)


class Filled(NamedTuple):
    diff: str
    backfill: Report | None
    why_no_backfill: str = ""


def config_of(draft: Draft) -> bytes:
    """The hub's own, else the commented one."""
    own = draft.read(CONFIG_FILE)
    return package_files("hubtool.setup").joinpath("data/config.toml").read_bytes() if own is None else own


def has_own_notes(hub: Hub) -> bool:
    """Whether the folder holds notes that hubtool did not make."""
    return bool({*notes_of(hub).named.values()} - {*map(made_name, hub.projects)})


def fill_hub(hub: Hub, logs: Sequence[Path], dry_run: bool) -> Filled:
    try:
        hub_logs(hub, logs)
        why_none = ""
    except NoLogs as error:
        why_none = str(error)
    is_first = not stored_facts(hub, Adopted).of(Adopted)
    faults = adopted(hub, check_hub(hub).findings if hub.root.is_dir() else []) if is_first else None
    laid = edit_hub(hub, lambda draft: _lay_out(draft, faults, is_empty=bool(why_none)), dry_run=dry_run, logs=logs)
    diff = "".join(change.diff() for change in laid.changes if change.name == CONFIG_FILE) + laid.diff
    if why_none:
        return Filled(diff, None, why_none)
    report, more = consolidate(hub, Request(logs, start_of(_EVER), min_messages=0, dry_run=dry_run))
    return Filled(diff + more, report if report.messages else None, "The logs hold nothing that you said yet.")


def needs_repository(hub: Hub) -> bool:
    """A repository around the hub counts only if it tracks some of the hub. One for dotfiles, say, does not."""
    return not (hub.root / ".git").exists() and not ask_git(hub.root, "ls-files")


def git_hooks_lie_inside(hub: Hub) -> bool:
    """They do not in a hub that is a subfolder or a worktree, or with a shared `core.hooksPath`."""
    return all(git_path(hub.root, name).is_relative_to(hub.root) for name in ("hooks", "config"))


def _lay_out(draft: Draft, faults: Adopted | None, *, is_empty: bool) -> None:
    draft.write(CONFIG_FILE, config_of(draft))
    if faults:
        draft.keep(faults)
    if is_empty:
        for name in files.THREE_FILES:
            if draft.read(name) is None:
                draft.write(name, files.new_file(name))
        begin(draft)
