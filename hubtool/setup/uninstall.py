"""Takes out what `init` set up. It writes no note, no ledger and no config."""

from pathlib import Path

from hubtool.agents.registry import agents
from hubtool.context import Context
from hubtool.hub.location import unopened_hub
from hubtool.setup import agent_hooks, git_hooks, pointer
from hubtool.setup.invocation import serves
from hubtool.setup.offers import Offers
from hubtool.setup.schedulers import SCHEDULERS, installed_jobs
from hubtool.terminal import say


def uninstall(context: Context, hub_path: Path | None, offers: Offers) -> None:
    """With `hub_path`, a job or hook that serves another hub stays. The hub may be gone, or its config broken."""
    hub = unopened_hub(context, hub_path)
    only_for = hub.root if hub_path else None
    jobs = [name for name, job in installed_jobs(context).items() if not only_for or serves(job.command, only_for)]
    offers.make("Remove the scheduled job", [change for name in jobs for change in SCHEDULERS[name].remove(context)])
    offers.make("Remove the commit hook and the merge driver", git_hooks.remove(hub))
    offers.make("Stop using this hub by default", pointer.remove(hub))
    for agent in agents():
        offer = agent_hooks.remove(agent, hub, only_for)
        offers.make(offer.purpose, offer.changes)
        if offer.after:
            say(offer.after)

    if not offers.shown:
        say("Nothing of hubtool's is installed.")
    if offers.dry_run:
        say("\nThis was a dry run: nothing changed.")
    elif hub.root.is_dir():
        say(f"\nYour memories are untouched, in {hub.root}")
