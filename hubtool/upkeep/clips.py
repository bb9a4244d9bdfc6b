"""Clips: the rules' findings, each kept once in `clips/YYYY-MM-DD.md`."""

import re
import time
from collections.abc import Iterator, Sequence
from functools import partial

from hubtool.check.adoption import is_old
from hubtool.check.registry import load_rules
from hubtool.check.runner import Verdict, run_rule, scope_of
from hubtool.check.snapshot import folder_snapshot
from hubtool.findings import Finding
from hubtool.hooks.notice import CLIPS, OPEN_CLIP
from hubtool.hub.draft import Draft
from hubtool.hub.location import Hub
from hubtool.hub.transaction import Change, edit_hub
from hubtool.markdown.escape import escape
from hubtool.rules import Note
from hubtool.store.ids import short_hash

_NEVER_STORED = "stale-project"  # it goes out of date by itself
_ABOUT_WHOLE_FILE = ("frontmatter", "index-size")
_LOCK_WAIT = 0.5  # seconds


def verdicts(hub: Hub, done: Sequence[str], slow: Sequence[str]) -> Iterator[Verdict | None]:
    """Each rule twice: as out of time, in case it never returns, and then with its findings. None marks the end."""
    rules = [rule for rule in load_rules(hub.config) if rule.id not in (_NEVER_STORED, *done)]
    snapshot = folder_snapshot(hub)
    notes: dict[str, Note] = {}
    for rule in sorted(rules, key=lambda rule: slow.index(rule.id) if rule.id in slow else -1):
        yield Verdict(rule.id, "out of time", [])
        yield run_rule(rule, scope_of(rule, hub, snapshot, notes))
    yield None


def is_clipped(finding: Finding) -> bool:
    """A clip quotes its fault, so one about a clip could breed more."""
    return not finding.file.startswith(f"{CLIPS}/") and not is_old(finding)


def clip_key(finding: Finding) -> str:
    """The rule and the subject: the file, and in it the fault, wherever it has moved to."""
    link, is_link, _ = finding.message.partition(" leads nowhere")
    fault = link.casefold() if is_link else re.sub(r"(?<=:)\d+", "", finding.message)
    return short_hash(finding.rule, finding.file, "" if finding.rule in _ABOUT_WHOLE_FILE else fault, length=12)


def write_clips(hub: Hub, findings: Sequence[Finding], last_start: float, dry_run: bool) -> Iterator[str]:
    """Yields the diff of a dry run, or nothing to print, once it has finished."""

    def mind_the_time(draft: Draft, changes: list[Change]) -> None:
        if time.monotonic() > last_start:
            raise TimeoutError("too late to start a write that must not be cut short")

    outcome = edit_hub(
        hub, partial(_add, findings), dry_run=dry_run, wait=_LOCK_WAIT, last_step=mind_the_time, index=False
    )
    yield outcome.diff if dry_run else ""


def _add(findings: Sequence[Finding], draft: Draft) -> None:
    new = [finding for finding in findings if draft.first_time(CLIPS, clip_key(finding))]
    if not new:
        return
    today = draft.hub.context.today
    name = f"{CLIPS}/{today}.md"
    about = "New findings of the hub's rules. Tick or delete one when you have dealt with it."
    draft.page(name, f"---\nname: Clips {today}\ndescription: {about}\n---\n\n# Clips {today}\n".encode())
    lines = [f"{OPEN_CLIP}**{escape(f.rule)}** {escape(f'{f.file}:{f.line}: {f.message}')}" for f in new]
    draft.sections(name)[-1].append_entries(lines)
