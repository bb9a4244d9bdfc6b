"""`init` and `uninstall`: the hub first, then each offer outside it."""

import os
import shlex
import shutil
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from datetime import date
from functools import partial
from pathlib import Path

from hubtool.agents.agent import Agent, agents
from hubtool.agents.discover import NoLogs
from hubtool.check.adoption import Adopted, adopted
from hubtool.check.runner import check_hub
from hubtool.config import CONFIG_FILE
from hubtool.consolidate.report import Report
from hubtool.consolidate.run import Request, consolidate
from hubtool.consolidate.unread import begin
from hubtool.context import Context, start_of
from hubtool.editing.transaction import edit_hub, read_hub
from hubtool.errors import HubtoolError
from hubtool.hub import files
from hubtool.hub.draft import Draft
from hubtool.hub.git import ask_git, git_path, require_trusted, run_git
from hubtool.hub.location import Hub, command_for, unopened_hub
from hubtool.hub.place import POINTER, pointed_place
from hubtool.hub.project_notes import made_name, notes_of
from hubtool.hub.projects import NO_PROJECT, project_at, stored_projects
from hubtool.hub.sources import hub_logs
from hubtool.model.offer import offer_model
from hubtool.model.route import note_route
from hubtool.recall.brief import brief
from hubtool.recall.stats import summary
from hubtool.setup import agent_hooks
from hubtool.setup.changes import Change, Offers, config_of, file_change
from hubtool.setup.invocation import serves
from hubtool.setup.schedulers import (
    EVERY_MINUTES,
    SCHEDULERS,
    install_job,
    installed_jobs,
    job_for,
    job_logs,
    usual_scheduler,
)
from hubtool.storage import read_optional, write_atomically
from hubtool.store.reading import stored_facts
from hubtool.store.state import Memories
from hubtool.sync import hooks
from hubtool.terminal import counted, fitted, say, warn
from hubtool.triage.guesses import likeliest_guesses

_EVER = date(1971, 1, 2)
_EARLIER_POINTER = "earlier-pointer"  # in the hub's state folder
_MOST_NAMED = 6
_RECENT_DAYS = 20  # of sessions' work, by which the busiest project is found
_SHORTEST_BRIEF = 8  # rows of the screen


def install(hub: Hub, logs: Sequence[Path], offers: Offers) -> None:
    """A step outside the hub that fails does not stop the others."""
    say(f"Hub: {hub.root}{'' if hub.root.exists() else ' (new)'}")
    present = _present_agents(hub.context)
    for agent in present:  # first, so that the backfill has those logs
        with _warning(f"{agent.title}'s logs are not read."):
            if offers.make(f"Remember your {agent.title} sessions too", agent_hooks.read_logs(agent, hub)):
                hub = agent_hooks.reading(agent, hub)
    logs = agent_hooks.with_read_places(hub, logs or job_logs(hub) or agent_hooks.wired_logs(hub))
    is_vault = bool({*notes_of(hub).named.values()} - {*map(made_name, hub.projects)})
    backfill = _fill(hub, logs, offers.dry_run)
    with _warning("The hub has no git hooks.", "Then run `hubtool init` again."):
        _set_up_git(hub, offers, is_vault)
    offers.make("Make this the hub that commands use without --hub", _point_to(hub))
    with _warning("Nothing is scheduled.", "`hubtool schedule --help` shows how to add the job later."):
        changes = install_job(usual_scheduler(hub.context), job_for(hub, logs), hub.context)
        is_agreed = offers.make(f"Run `hubtool tick` every {EVERY_MINUTES} minutes, to keep the hub current", changes)
        if (is_agreed or not changes) and not offers.dry_run:
            note_route(hub.context)
    faults = _offer_each(offers, [partial(agent_hooks.install, agent, hub, logs) for agent in present])
    may_ask = offers.can_ask and not offers.yes and not offers.dry_run
    offer_model(hub, logs, backfill, may_ask=may_ask)
    if offers.dry_run:
        say("\nThis was a dry run: nothing changed.")
    else:
        _welcome(hub, offers, may_ask)
    if faults:
        raise HubtoolError("\n".join(faults))


def uninstall(context: Context, hub_path: Path | None, offers: Offers) -> None:
    """With `hub_path`, a job or hook that serves another hub stays. The hub may be gone, or its config broken."""
    hub = unopened_hub(context, hub_path)
    only_for = hub.root if hub_path else None
    jobs = [name for name, job in installed_jobs(context).items() if not only_for or serves(job.command, only_for)]
    offers.make("Remove the scheduled job", [change for name in jobs for change in SCHEDULERS[name](context).remove()])
    offers.make("Remove the commit hook and the merge driver", _git_change(hooks.uninstall, hub))
    offers.make("Stop using this hub by default", _point_back(hub))
    faults = _offer_each(offers, [partial(agent_hooks.remove, agent, hub, only_for) for agent in agents()])
    if not offers.shown and not faults:
        say("Nothing of hubtool's is installed.")
    if offers.dry_run:
        say("\nThis was a dry run: nothing changed.")
    elif hub.root.is_dir():
        say(f"\nYour memories are untouched, in {hub.root}")
    if faults:
        raise HubtoolError("\n".join(faults))


def _present_agents(context: Context) -> list[Agent]:
    env = context.env
    say(f"Agents: {', '.join(agent.title for agent in agents() if agent.is_installed(env)) or 'none found yet'}")
    misnamed = [agent for agent in agents() if env.get(agent.home_variable) and not agent.is_installed(env)]
    for agent in misnamed:
        fault = f"{agent.home_variable} names {agent.home(env)}, which does not exist, so {agent.title} gets no hooks."
        warn(f"{fault} Correct or unset the variable, then run `hubtool init` again.")
    return [agent for agent in agent_hooks.offered(context) if agent not in misnamed]


@contextmanager
def _warning(outcome: str, fix: str = "") -> Iterator[None]:
    try:
        yield
    except (HubtoolError, OSError) as error:
        warn(f"{outcome} {error} {fix}".rstrip())


def _offer_each(offers: Offers, plans: Sequence[Callable[[], agent_hooks.Offer]]) -> list[str]:
    """Returns the faults. One agent's broken settings do not keep the next from its turn."""
    faults = []
    for plan in plans:
        try:
            purpose, changes, after = plan()
            if (offers.make(purpose, changes) or not changes) and after:
                say(f"  {after}" if changes else f"\n{after}")
        except (HubtoolError, OSError) as error:
            faults.append(str(error))
    return faults


def _fill(hub: Hub, logs: Sequence[Path], dry_run: bool) -> Report | None:
    """Adds the config, and reads every log. Returns the backfill's report if there was something to read."""
    try:
        hub_logs(hub, logs)
        why_none = ""
    except NoLogs as error:
        why_none = str(error)
    is_first = not stored_facts(hub.root, Adopted).of(Adopted)
    faults = adopted(hub, check_hub(hub).findings if hub.root.is_dir() else []) if is_first else None
    laid = edit_hub(hub, lambda draft: _lay_out(draft, faults, is_empty=bool(why_none)), dry_run=dry_run, logs=logs)
    report, diff = (
        (None, "") if why_none else consolidate(hub, Request(logs, start_of(_EVER), min_messages=0, dry_run=dry_run))
    )
    if dry_run:
        say("".join(change.diff() for change in laid.changes if change.name == CONFIG_FILE) + laid.diff + diff)
    for warning in report.warnings if report else ():
        warn(warning)
    if not report or not report.messages:
        say(f"Nothing to backfill. {why_none or 'The logs hold nothing that you said yet.'}")
        return None
    changed = f"{'would change' if dry_run else 'changed'} {counted(len(report.changed), 'file')}"
    say(f"Read {counted(report.messages, 'message')}, and {changed} in the hub.")
    return report


def _lay_out(draft: Draft, faults: Adopted | None, *, is_empty: bool) -> None:
    draft.write(CONFIG_FILE, config_of(draft))
    if faults:
        draft.keep(faults)
    if is_empty:
        for name in files.THREE_FILES:
            if draft.read(name) is None:
                draft.write(name, files.new_file(name))
        begin(draft)


def _set_up_git(hub: Hub, offers: Offers, is_vault: bool) -> None:
    """A repository around the hub counts only if it tracks some of the hub. One for dotfiles, say, does not."""
    require_trusted(hub.root)
    if not (hub.root / ".git").exists() and not ask_git(hub.root, "ls-files"):
        if offers.dry_run:
            say("Would create a git repository, with the commit hook and the merge driver.")
            return
        run_git(hub.root, "init", "--quiet")
        say("Created a git repository.")
    changes = _git_change(hooks.install, hub)
    # Not so in a hub that is a subfolder or a worktree, or with a shared `core.hooksPath`.
    lie_inside = all(git_path(hub.root, name).is_relative_to(hub.root) for name in ("hooks", "config"))
    if offers.dry_run or is_vault or not lie_inside:
        spared = " Faults that your notes already have will not block a commit, but a secret will." * is_vault
        offers.make(f"Check each commit to the hub, and merge its files by section.{spared}"[:-1], changes)
    elif changes:
        changes[0].apply()
        say("Installed the commit hook and the merge driver.")


def _git_change(act: Callable[[Hub, bool], list[hooks.Change]], hub: Hub) -> list[Change]:
    if not (steps := act(hub, True)):
        return []
    summary = "\n  ".join(step.summary for step in steps)
    return [Change(summary, "\n".join(step.diff for step in steps if step.diff), lambda: act(hub, False))]


def _point_to(hub: Hub) -> list[Change]:
    context = hub.context
    if _is_pointed_to(hub):
        return []
    [change] = file_change(context.home / POINTER, os.fsencode(hub.root) + b"\n")

    def apply() -> None:
        before = read_optional(context.home / POINTER) or b""
        change.apply()
        write_atomically(hub.state_dir / _EARLIER_POINTER, before)

    return [change._replace(apply=apply)]


def _point_back(hub: Hub) -> list[Change]:
    """Put back what stood there before `init`. A pointer that the person wrote stays."""
    before = read_optional(hub.state_dir / _EARLIER_POINTER)
    if before is None or not _is_pointed_to(hub):
        return []
    changes = file_change(hub.context.home / POINTER, before or None)

    def apply() -> None:
        changes[0].apply()
        (hub.state_dir / _EARLIER_POINTER).unlink()

    return [change._replace(apply=apply) for change in changes]


def _is_pointed_to(hub: Hub) -> bool:
    """Whether a program without JARVIS_HUB finds this hub."""
    return Path(pointed_place()[0]).resolve() == hub.root


def _welcome(hub: Hub, offers: Offers, may_ask: bool) -> None:
    """The review, then one screen: what was found, and what the next session will be told."""
    confirmed = _review(hub) if may_ask else 0
    memories = read_hub(hub).memories
    above, below = ["", fitted(f"The hub is ready: {summary(memories)}.")], [""]
    if projects := _by_recent_work(memories):
        above.append(f"Projects: {', '.join(projects[:_MOST_NAMED])}{', …' * (len(projects) > _MOST_NAMED)}")
    if confirmed:
        above.append(f"In the review you confirmed {counted(confirmed, 'rule')}.")
    if likeliest_guesses(memories):
        below.append(f"Review the guessed rules, which are not told until you do: {command_for(hub, 'triage')}")
    below.append(f"Ask about earlier work: {command_for(hub, 'search QUESTION')}")
    below.append(f"Check the setup: {command_for(hub, 'doctor')}")
    if ask_git(hub.root, "status", "--porcelain", "."):
        below.append(fitted(f"hubtool never commits. When you have read {hub.root}, commit it with git."))
    if offers.unasked:
        below.append("With no terminal to ask on, nothing outside the hub was changed.")
        below.append("Run this again in a terminal, or with --yes. --dry-run shows each diff.")
    if projects:
        here = project_at(hub, str(Path.cwd()))
        project = here if here and here in projects else projects[0]
        above.append(f"\nThe next session in {project} is told:")
        above += _brief_lines(hub, project, [*above, *below] if offers.can_ask else None)
    say("\n".join(above + below))


def _review(hub: Hub) -> int:
    from hubtool.triage.checklist import review_guesses  # its library is slow to import

    say()
    return sum(result.action == "confirm" for result in review_guesses(hub))


def _by_recent_work(memories: Memories) -> list[str]:
    recent = sorted(memories.activities.values(), key=lambda activity: activity.last)[-_RECENT_DAYS:]
    worked = Counter(activity.project for activity in recent)
    return sorted(stored_projects(memories) - {*NO_PROJECT}, key=lambda name: (-worked[name], name))


def _brief_lines(hub: Hub, project: str, beside: Sequence[str] | None) -> list[str]:
    """As much as fits on the screen beside those lines, or with None all of it."""
    lines = [fitted(f"  {line}", 4) for line in brief(hub, str(Path.cwd()), project, None).text.splitlines()]
    if beside is None:
        return lines
    width, height = shutil.get_terminal_size()

    def rows(texts: Sequence[str]) -> int:
        return sum(max(len(row) - 1, 0) // width + 1 for text in texts for row in text.split("\n"))

    room = max(height - 1 - rows(beside), _SHORTEST_BRIEF)
    if rows(lines) <= room:
        return lines
    while rows(lines) >= room or "".join(lines[-1:]).endswith(":"):
        lines.pop()
    return [*lines, f"  … all of it: {command_for(hub, f'brief --project {shlex.quote(project)}')}"]
