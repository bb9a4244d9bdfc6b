"""`init` from end to end: the hub first, then each offer outside it."""

from collections.abc import Sequence
from pathlib import Path

from hubtool.errors import HubtoolError
from hubtool.hub.git import GitError, ask_git, run_git
from hubtool.hub.location import Hub
from hubtool.model.offer import offer_model
from hubtool.setup import agent_hooks, git_hooks, pointer
from hubtool.setup.job import EVERY_MINUTES, job_for
from hubtool.setup.new_hub import Filled, fill_hub, git_hooks_lie_inside, has_own_notes, needs_repository
from hubtool.setup.offers import Offers
from hubtool.setup.schedulers import install_job, installed_jobs, usual_scheduler
from hubtool.setup.welcome import what_to_try, what_was_found
from hubtool.setup.wired_logs import wired_logs
from hubtool.terminal import say, warn


def install(hub: Hub, logs: Sequence[Path], offers: Offers) -> None:
    """A step outside the hub that fails does not stop the others."""
    say(f"Hub: {hub.root}{'' if hub.root.exists() else ' (new)'}")
    for agent in agent_hooks.offered(hub.context):  # first, so that the backfill has those logs
        if offers.make(f"Remember your {agent.title} sessions too", agent_hooks.read_logs(agent, hub)):
            hub = agent_hooks.reading(agent, hub)
    logs = agent_hooks.with_read_places(hub, logs or wired_logs(hub, installed_jobs(hub.context)))
    is_vault = has_own_notes(hub)
    filled = fill_hub(hub, logs, offers.dry_run)
    _say_filled(filled, offers.dry_run)
    try:
        _set_up_git(hub, offers, is_vault)
    except GitError as error:
        warn(f"The hub has no git hooks. {error} Then run `hubtool init` again.")

    offers.make("Make this the hub that commands use without --hub", pointer.install(hub))
    _offer_schedule(hub, logs, offers)
    offer_model(hub, logs, filled.backfill, may_ask=offers.can_ask and not offers.yes and not offers.dry_run)
    _offer_agent_hooks(hub, logs, offers)  # last, since settings that are refused end the command
    _say_what_is_left(hub, offers)


def _say_filled(filled: Filled, dry_run: bool) -> None:
    if dry_run:
        say(filled.diff)
    if (report := filled.backfill) is None:
        say(f"Nothing to backfill. {filled.why_no_backfill}")
        return
    for warning in report.warnings:
        warn(warning)
    say(what_was_found(report, dry_run=dry_run))


def _set_up_git(hub: Hub, offers: Offers, is_vault: bool) -> None:
    if needs_repository(hub):
        if offers.dry_run:
            say("Would create a git repository, with the commit hook and the merge driver.")
            return
        run_git(hub.root, "init", "--quiet")
        say("Created a git repository.")
    changes = git_hooks.install(hub)
    if offers.dry_run or is_vault or not git_hooks_lie_inside(hub):
        spared = " Faults that your notes already have will not block a commit, but a secret will." * is_vault
        offers.make(f"Check each commit to the hub, and merge its files by section.{spared}"[:-1], changes)
    elif changes:
        changes[0].apply()
        say("Installed the commit hook and the merge driver.")


def _offer_schedule(hub: Hub, logs: Sequence[Path], offers: Offers) -> None:
    try:
        name = usual_scheduler(hub.context)
        changes = install_job(name, job_for(hub, logs), hub.context)
        offers.make(f"Run `hubtool tick` every {EVERY_MINUTES} minutes, to keep the hub current", changes)
    except (HubtoolError, OSError) as error:
        warn(f"Nothing is scheduled. {error} `hubtool schedule --help` shows how to add the job later.")


def _offer_agent_hooks(hub: Hub, logs: Sequence[Path], offers: Offers) -> None:
    for agent in agent_hooks.offered(hub.context):
        offer = agent_hooks.install(agent, hub, logs)
        offers.make(offer.purpose, offer.changes)
        if offer.after:
            say(offer.after)


def _say_what_is_left(hub: Hub, offers: Offers) -> None:
    if offers.dry_run:
        say("\nThis was a dry run: nothing changed.")
        return
    if offers.unasked:
        say("\nNothing outside the hub was changed, since there is no terminal to ask on.")
        say("To make the changes shown above, run this command again in a terminal, or with --yes.")
    say(what_to_try(hub))
    if ask_git(hub.root, "status", "--porcelain", "."):
        say("hubtool never commits by itself. When you have read the hub, run `git add . && git commit` in it.")
