"""Clips: the rules' findings, each kept once in `clips/YYYY-MM-DD.md`."""

import os
import re
import time
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path

from msgspec import Struct

from hubtool.check.adoption import is_old
from hubtool.check.registry import load_rules
from hubtool.check.runner import Verdict, run_rule, scope_of
from hubtool.check.snapshot import folder_snapshot
from hubtool.context import read_context
from hubtool.editing.transaction import Change, edit_hub
from hubtool.findings import Finding
from hubtool.hooks.notice import CLIPS, OPEN_CLIP
from hubtool.hub.draft import Draft
from hubtool.hub.files import new_note
from hubtool.hub.location import Hub, find_hub
from hubtool.hub.stamps import Watch
from hubtool.markdown.escape import escape
from hubtool.recall.deadline import Worker
from hubtool.rules import Note
from hubtool.storage import load_record, save_record, write_atomically
from hubtool.store.ids import short_hash
from hubtool.upkeep.hook import CHECKED, edition

_NEVER_STORED = "stale-project"  # it goes out of date by itself
_ABOUT_WHOLE_FILE = ("frontmatter", "index-size")
_LOCK_WAIT = 0.5  # seconds
_PROGRESS = "hook.json"

# Seconds from the start. The rest of the five is for Python to start and end.
_RULES_END = 2.8
_LAST_WRITE_START = 3.8
_END = 4.2


class _Progress(Struct):
    """How far the rules have got with the hub as it now is."""

    stamp: str = ""
    done: list[str] = []
    slow: list[str] = []  # rules that ran out of time, which therefore go last
    clipped: set[str] = set()  # spares opening the ledger, which has the last word


def check_and_clip(hub_option: str | None, started: float, dry_run: bool) -> str:
    """Returns the diff of a dry run. What there was no time for is taken up by the next call."""
    hub = find_hub(read_context(), None if hub_option is None else Path(hub_option))
    names, stamp = Watch(_watched(hub)).packed()
    progress = load_record(hub.cache_dir / _PROGRESS, _Progress) or _Progress()
    if progress.stamp != f"{edition()} {stamp}":
        progress = _Progress(f"{edition()} {stamp}", slow=progress.slow, clipped=progress.clipped)
    with Worker(partial(_verdicts, hub, progress.done, progress.slow)) as worker:
        results = list(worker.results(started + _RULES_END))
    latest = {verdict.rule: verdict for verdict in results if verdict}
    findings = [finding for verdict in latest.values() for finding in verdict.findings if _is_clipped(finding)]
    diff = ""
    if new := [finding for finding in findings if _clip_key(finding) not in progress.clipped]:
        with Worker(partial(_write_clips, hub, new, started + _LAST_WRITE_START, dry_run)) as writer:
            if (written := next(writer.results(started + _END), None)) is None:
                return ""
        diff = written
    if not dry_run:
        cut_short = [rule for rule, verdict in latest.items() if verdict.outcome == "out of time"]
        # A rule that had all the time to itself will do no better until the hub changes.
        progress.done += [rule for rule in latest if rule not in cut_short or len(latest) == 1]
        progress.slow = [rule for rule in progress.slow if rule not in latest] + cut_short
        progress.clipped.update(map(_clip_key, new))
        save_record(hub.cache_dir / _PROGRESS, progress, durable=False)
        if None in results:
            write_atomically(hub.cache_dir / CHECKED, f"{edition()}\n{stamp}\n".encode() + names, durable=False)
    return diff


def _watched(hub: Hub) -> Iterator[str]:
    """Every folder and file that the rules read, less what editors keep in hidden folders."""
    for folder, folders, files in os.walk(hub.root):
        yield folder
        if folder != str(hub.root) and ".git" in (*folders, *files):
            folders.clear()
            continue
        folders[:] = [
            name for name in sorted(folders) if name == ".hubtool" or (name[0] != "." and name != "node_modules")
        ]
        yield from (f"{folder}{os.sep}{name}" for name in sorted(files))


def _verdicts(hub: Hub, done: Sequence[str], slow: Sequence[str]) -> Iterator[Verdict | None]:
    """Each rule twice: as out of time, in case it never returns, and then with its findings. None marks the end."""
    rules = [rule for rule in load_rules(hub.config) if rule.id not in (_NEVER_STORED, *done)]
    snapshot = folder_snapshot(hub)
    notes: dict[str, Note] = {}
    for rule in sorted(rules, key=lambda rule: slow.index(rule.id) if rule.id in slow else -1):
        yield Verdict(rule.id, "out of time", [])
        yield run_rule(rule, scope_of(rule, hub, snapshot, notes))
    yield None


def _is_clipped(finding: Finding) -> bool:
    """A clip quotes its fault, so one about a clip could breed more."""
    return not finding.file.startswith(f"{CLIPS}/") and not is_old(finding)


def _clip_key(finding: Finding) -> str:
    """The rule and the subject: the file, and in it the fault, wherever it has moved to."""
    link, is_link, _ = finding.message.partition(" leads nowhere")
    fault = link.casefold() if is_link else re.sub(r"(?<=:)\d+", "", finding.message)
    return short_hash(finding.rule, finding.file, "" if finding.rule in _ABOUT_WHOLE_FILE else fault, length=12)


def _write_clips(hub: Hub, findings: Sequence[Finding], last_start: float, dry_run: bool) -> Iterator[str]:
    """Yields the diff of a dry run, or nothing to print, once it has finished."""

    def mind_the_time(draft: Draft, changes: list[Change]) -> None:
        if time.monotonic() > last_start:
            raise TimeoutError("too late to start a write that must not be cut short")

    outcome = edit_hub(hub, partial(_add, findings), dry_run=dry_run, wait=_LOCK_WAIT, last_step=mind_the_time)
    yield outcome.diff if dry_run else ""


def _add(findings: Sequence[Finding], draft: Draft) -> None:
    new = [finding for finding in findings if draft.first_time(CLIPS, _clip_key(finding))]
    if not new:
        return
    today = draft.hub.context.today
    name = f"{CLIPS}/{today}.md"
    about = "New findings of the hub's rules. Tick or delete one when you have dealt with it."
    draft.page(name, new_note(f"Clips {today}", about))
    lines = [f"{OPEN_CLIP}**{escape(f.rule)}** {escape(f'{f.file}:{f.line}: {f.message}')}" for f in new]
    draft.sections(name)[-1].append_entries(lines)
