"""Checks the hub, the logs, the consolidation and all that starts hubtool."""

import os
import shlex
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from datetime import datetime, timedelta
from functools import partial
from pathlib import Path
from typing import Literal

from msgspec import Struct

from hubtool.agents.agent import DEFAULT, Agent
from hubtool.agents.discover import LogFile, NoLogs, is_read
from hubtool.agents.settings import Settings
from hubtool.consolidate.health import load_health
from hubtool.consolidate.report import earlier_turns
from hubtool.consolidate.unread import never_read
from hubtool.context import Context
from hubtool.editing.project_merge import proposed_merges
from hubtool.editing.transaction import read_hub
from hubtool.environment import find_program
from hubtool.errors import HubtoolError
from hubtool.hub.git import require_trusted
from hubtool.hub.location import Hub, command_for, find_hub, is_default, unopened_hub
from hubtool.hub.projects import project_namer
from hubtool.hub.safety import require_merged
from hubtool.hub.sources import hub_log_places, hub_logs
from hubtool.machine_config import load_machine_config, machine_config_path
from hubtool.model.usage import describe_use, model_use
from hubtool.recall.stats import summary
from hubtool.setup import agent_hooks
from hubtool.setup.invocation import fault_in
from hubtool.setup.schedulers import EVERY_MINUTES, installed_at, installed_jobs, job_logs, usual_scheduler
from hubtool.sync import hooks
from hubtool.terminal import counted
from hubtool.upkeep.tick import SUMMARIES, last_tick, log_path, read_entries

_SHOWN_ENTRIES = 5
_WARNING_DAYS = 7  # before a log expires
_LATE = timedelta(days=2)
_SILENT = timedelta(minutes=4 * EVERY_MINUTES)


class Check(Struct, frozen=True):
    name: str
    status: Literal["ok", "warning", "error"]  # a warning: not set up, or late; an error: broken
    detail: str
    fix: str = ""


class Diagnosis(Struct):
    checks: list[Check]
    log_file: str
    log: list[str]  # the job's latest entries and its latest summary, oldest first


def diagnose(context: Context, hub_path: Path | None, logs: Sequence[Path]) -> Diagnosis:
    """A check that cannot run is a fault to report, never the end of the others."""
    checks: list[Check] = []

    def run(name: str, check: Callable[[], Check | Iterator[Check]]) -> None:
        try:
            found = check()
            checks.extend([found] if isinstance(found, Check) else found)
        except (HubtoolError, OSError) as error:
            checks.append(_failed(name, error))

    hub = unopened_hub(context, hub_path)
    try:
        hub = find_hub(context, hub_path)
    except (HubtoolError, OSError) as error:
        checks.append(_failed("hub", error))
    else:
        run("hub", lambda: _hub(hub))
    logs = logs or job_logs(hub) or agent_hooks.wired_logs(hub)
    run("config", lambda: _machine_config(context))
    run("logs", lambda: _logs(hub, logs))
    run("last success", lambda: _health(hub, logs))
    if hub.root.is_dir():
        run("model", lambda: _model(hub))
        run("git hooks", lambda: _git_hooks(hub))
    for agent in agent_hooks.offered(context):
        name = "agent hooks" if agent.name == DEFAULT else agent.name
        run(name, partial(_agent, name, agent, hub, logs))
    run("schedule", lambda: _schedule(hub, logs))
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
        return Check("hub", "warning", detail, f"Run {command_for(hub, 'projects')}.")
    return Check("hub", "ok", f"{hub.root}: {summary(draft.memories)}")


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
    yield Check("logs", "ok", f"{counted(len(files), 'log')} in {places}, the newest from {_when(newest)}")
    if earlier := never_read(hub, files, only_passed_over=True):
        yield Check("earlier turns", "warning", *earlier_turns(hub, earlier, logs))


def _health(hub: Hub, logs: Sequence[Path]) -> Iterator[Check]:
    health = load_health(hub)
    again = command_for(hub, "consolidate", logs)
    if health.last_success is None:
        first = command_for(hub, "init", logs)
        yield Check("last success", "warning", "never, on this machine.", f"Run {first}, which reads all your logs.")
    elif (age := hub.context.now - health.last_success) > _LATE:
        yield Check("last success", "warning", f"{_when(health.last_success)}, {age.days} days ago.", f"Run {again}.")
    else:
        yield Check("last success", "ok", _when(health.last_success))
    if health.last_failure is None:
        yield Check("last error", "ok", "none")
    elif health.failures:
        detail = f"{_when(health.last_failure)}, {counted(health.failures, 'failure')} in a row: {health.error}"
        yield Check("last error", "error", detail, f"Mend that, then run {again}.")
    else:
        yield Check("last error", "ok", f"{_when(health.last_failure)}, and has succeeded since: {health.error}")


def _git_hooks(hub: Hub) -> Check:
    require_trusted(hub.root)
    name, status = "git hooks", hooks.status(hub)
    if not status.in_git:
        install_git = "" if find_program("git") else "Install git. "
        return Check(name, "warning", "the hub is not in git.", f"{install_git}Run {command_for(hub, 'init')}.")
    parts = {"the commit hook": status.commit_hook, "the merge driver": status.merge_driver}
    if missing := " and ".join(part for part, works in parts.items() if not works):
        return Check(name, "warning", f"missing or moved: {missing}.", f"Run {command_for(hub, 'hooks install')}.")
    return Check(name, "ok", "the commit hook and the merge driver")


def _agent(name: str, agent: Agent, hub: Hub, logs: Sequence[Path]) -> Iterator[Check]:
    """What is read of it, and what it is told."""
    settings, files = agent_hooks.settings_of(agent, hub), []
    with suppress(NoLogs):
        files = [file for file in hub_logs(hub, logs) if file.agent == agent.name]
    is_on = bool(files) or is_read(agent, hub.config.logs)
    read = f"{agent.title}: reads " + (f"{agent.reads} ({counted(len(files), 'log')})" if is_on else "nothing")
    told = _hooks(settings, hub)
    if told.status == "ok" and not is_on and agent.name not in hub.config.logs:
        fix = f"Run {command_for(hub, 'init')}, or set `{agent.name} = true` under [logs]."
        told = Check("", "warning", told.detail, fix)
    yield Check(name, told.status, f"{read}; {told.detail}", told.fix)
    if files and (days := settings.days_kept()) is not None:
        yield _expiry(agent, hub, files, logs, days)


def _hooks(settings: Settings, hub: Hub) -> Check:
    agent, hooks, init = settings.agent, settings.hooks(), command_for(hub, "init")
    if switch := settings.off_switch():
        return Check("", "error", f"{switch} is set in {settings.path}.", "Remove that setting.")
    if settings.plugin():
        if hooks:
            fix = f"Take them out of {hooks[0].path}, as {init} offers to, or turn the plugin off."
            return Check("", "warning", "both the plugin and your settings have the hooks, so each runs twice.", fix)
        if not find_program("hubtool"):
            return Check("", "error", "the plugin runs `hubtool`, which is not on PATH.", "Add its folder to PATH.")
        if not is_default(hub):
            return Check("", "warning", "the plugin uses another hub.", f"Run {init}, and let it write the pointer.")
        return Check("", "ok", f"tells {agent.tells}, from the plugin.")
    for hook in hooks:
        if fault := hook.command and fault_in(hook.command, hub):
            return Check("", "error", f"a hook in {hook.path} {fault}.", f"Run {init}.")
    wired, paths = {hook.event for hook in hooks}, [*dict.fromkeys(str(hook.path) for hook in hooks)]
    if missing := " or ".join(wire.event for wire in agent.wires if wire.event not in wired):
        detail = f"{paths[0] if paths else settings.path} has no {missing} hook for hubtool."
        return Check("", "warning", detail, f"Run {init}. {agent.next_step}".strip())
    return Check("", "ok", f"tells {agent.tells}, from {', '.join(paths)}. {agent.next_step}".strip())


def _expiry(agent: Agent, hub: Hub, files: Sequence[LogFile], logs: Sequence[Path], days: int) -> Check:
    kept, old = f"{agent.title} keeps logs for {counted(days, 'day')}", timedelta(max(1, days - _WARNING_DAYS))
    if not (turns := never_read(hub, [file for file in files if not file.changed_since(hub.context.now - old)])):
        return Check("expiry", "ok", f"no unread log is about to expire; {kept}")
    unread = counted(len({turn.session for turn in turns}), "unread log")
    catch_up = command_for(hub, f"consolidate --since {turns[0].at.date()} --min-messages 0", logs)
    return Check("expiry", "warning", f"{unread} will expire within {_WARNING_DAYS} days; {kept}.", f"Run {catch_up}.")


def _schedule(hub: Hub, logs: Sequence[Path]) -> Check:
    name, last, jobs = "schedule", last_tick(hub), installed_jobs(hub.context)
    scheduler = usual_scheduler(hub.context)
    install = "Run " + command_for(hub, f"schedule {scheduler or 'cron'} --install", logs) + "."
    for kind, job in jobs.items():
        if fault := fault_in(job.command, hub) or ("" if job.is_active else "is turned off"):
            return Check(name, "error", f"the {kind} job {fault}.", install)
    if len(jobs) > 1:
        return Check(name, "warning", f"{' and '.join(jobs)} both have the job.", install)
    if not jobs:
        ticked = f"; the last tick was at {_when(last.at)}" if last else ""
        fix = install if scheduler else f"Install cron. {install}"
        return Check(name, "warning", f"no job is installed{ticked}.", fix)
    [(kind, job)] = jobs.items()
    if last and last.error:
        fix = f"Mend that, then run {command_for(hub, 'tick', logs)}."
        return Check(name, "error", f"the tick at {_when(last.at)} failed: {last.error}", fix)
    signs_of_life = [moment for moment in (last.at if last else None, installed_at(hub.context)) if moment]
    if signs_of_life and hub.context.now - max(signs_of_life) > _SILENT:
        silence = f"not run the job since {_when(last.at)}" if last else "never run the job"
        fix = f"Unless the machine was asleep, see that {kind} is running, and try `{shlex.join(job.command)}`."
        return Check(name, "warning", f"{kind} has {silence}.", fix)
    return Check(name, "ok", f"{kind}; last tick {_when(last.at)}" if last else f"{kind}; no tick yet")


def _latest(entries: list[str]) -> list[str]:
    summaries = [entry for entry in entries if entry.partition("\n")[0].endswith(SUMMARIES)]
    latest = entries[-_SHOWN_ENTRIES:]
    return [each for each in summaries[-1:] if each not in latest] + latest


def _when(moment: datetime) -> str:
    return f"{moment.astimezone():%Y-%m-%d %H:%M}"


def _failed(name: str, error: Exception) -> Check:
    """hubtool's errors give the cause, and then the fix as their last sentence."""
    cause, stop, fix = str(error).rpartition(". ")
    return Check(name, "error", f"{cause}.", fix) if stop else Check(name, "error", fix, "Mend that.")
