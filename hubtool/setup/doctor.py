"""Checks the hub, the logs and the consolidation, and gathers every check into one report."""

import os
from collections.abc import Callable, Iterator, Sequence
from datetime import datetime, timedelta
from functools import partial
from pathlib import Path

from msgspec import Struct

from hubtool.consolidate.health import load_health
from hubtool.context import Context
from hubtool.errors import HubtoolError
from hubtool.hub.location import Hub, find_hub, unopened_hub
from hubtool.hub.project_lookup import project_namer, stored_projects
from hubtool.hub.project_merge import proposed_merges
from hubtool.hub.safety import require_merged
from hubtool.hub.sources import hub_log_places, hub_logs
from hubtool.hub.transaction import read_hub
from hubtool.machine_config import load_machine_config, machine_config_path
from hubtool.model.spending import describe_use, model_use
from hubtool.setup import agent_hooks, doctor_wiring
from hubtool.setup.diagnosis import Check, failed, when
from hubtool.setup.schedulers import installed_jobs
from hubtool.setup.wired_logs import wired_logs
from hubtool.terminal import counted
from hubtool.upkeep.tick import SUMMARIES, log_path, read_entries

_SHOWN_ENTRIES = 5
_LATE = timedelta(days=2)


class Diagnosis(Struct):
    checks: list[Check]
    log_file: str
    log: list[str]  # the job's latest entries and its latest digest, oldest first


def diagnose(context: Context, hub_path: Path | None, logs: Sequence[Path]) -> Diagnosis:
    """A check that cannot run is a fault to report, never the end of the others."""
    checks: list[Check] = []

    def run(name: str, check: Callable[[], Check | Iterator[Check]]) -> None:
        try:
            found = check()
            checks.extend([found] if isinstance(found, Check) else found)
        except (HubtoolError, OSError) as error:
            checks.append(failed(name, error))

    hub = unopened_hub(context, hub_path)
    try:
        hub = find_hub(context, hub_path)
    except (HubtoolError, OSError) as error:
        checks.append(failed("hub", error))
    else:
        run("hub", lambda: _hub(hub))
    jobs = installed_jobs(context)
    logs = logs or wired_logs(hub, jobs)
    run("config", lambda: _machine_config(context))
    run("logs", lambda: _logs(hub, logs))
    run("last success", lambda: _health(hub, logs))
    if hub.root.is_dir():
        run("model", lambda: _model(hub))
        run("git hooks", lambda: doctor_wiring.git_hooks(hub))
    for agent in agent_hooks.offered(context):
        run("agent hooks", partial(agent_hooks.check, agent, hub, logs))
    run("schedule", lambda: doctor_wiring.schedule(hub, jobs, logs))
    return Diagnosis(checks, str(log_path(hub)), _latest(read_entries(hub)))


def _hub(hub: Hub) -> Check:
    draft = read_hub(hub)
    require_merged(draft)
    if not os.access(hub.root, os.W_OK):
        return Check("hub", "error", f"{hub.root} is read-only.", "Make it writable.")
    if draft.findings:
        first = draft.findings[0]
        return Check("hub", "warning", f"{hub.root / first.file}:{first.line}: {first.message}", "Run `hubtool check`.")
    if merges := proposed_merges(draft, project_namer(hub, draft.memories.facts)):
        detail = f"{counted(len(merges), 'project')}, such as {merges[0].project}, may be part of another."
        return Check("hub", "warning", detail, f"Run {doctor_wiring.command_for(hub, 'projects')}.")
    memories = draft.memories
    kinds = {"item": memories.items, "learning": memories.learnings, "record": memories.records.values()}
    counts = [counted(sum(not each.is_gone for each in found), noun) for noun, found in kinds.items()]
    return Check("hub", "ok", f"{hub.root}: {', '.join(counts)}, {counted(len(stored_projects(memories)), 'project')}")


def _machine_config(context: Context) -> Check:
    model, path = load_machine_config(context).model.name, machine_config_path(context)
    return Check("config", "ok", f"{path}{'' if path.exists() else ' (none yet)'}; model: {model or 'off'}")


def _model(hub: Hub) -> Iterator[Check]:
    if (use := model_use(hub)).last_error:
        yield Check("model", "warning", describe_use(use), "See `hubtool consolidate --help`.")
    elif use.calls:
        yield Check("model", "ok", describe_use(use))


def _logs(hub: Hub, logs: Sequence[Path]) -> Iterator[Check]:
    files = hub_logs(hub, logs)
    places = ", ".join(hub_log_places(hub, logs))
    newest = datetime.fromtimestamp(max(file.modified_ns for file in files) / 1e9)
    yield Check("logs", "ok", f"{counted(len(files), 'log')} in {places}, the newest from {when(newest)}")


def _health(hub: Hub, logs: Sequence[Path]) -> Iterator[Check]:
    health = load_health(hub)
    again = doctor_wiring.command_for(hub, "consolidate", logs)
    if health.last_success is None:
        first = doctor_wiring.command_for(hub, "init", logs)
        yield Check("last success", "warning", "never, on this machine.", f"Run {first}, which reads all your logs.")
    elif (age := hub.context.now - health.last_success) > _LATE:
        yield Check("last success", "warning", f"{when(health.last_success)}, {age.days} days ago.", f"Run {again}.")
    else:
        yield Check("last success", "ok", when(health.last_success))
    if health.last_failure is None:
        yield Check("last error", "ok", "none")
    elif health.failures:
        detail = f"{when(health.last_failure)}, {counted(health.failures, 'failure')} in a row: {health.error}"
        yield Check("last error", "error", detail, f"Mend that, then run {again}.")
    else:
        yield Check("last error", "ok", f"{when(health.last_failure)}, and has succeeded since: {health.error}")


def _latest(entries: list[str]) -> list[str]:
    digests = [entry for entry in entries if entry.partition("\n")[0].endswith(SUMMARIES)]
    latest = entries[-_SHOWN_ENTRIES:]
    return [digest for digest in digests[-1:] if digest not in latest] + latest
