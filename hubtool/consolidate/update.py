"""One consolidation's changes to a draft of the hub."""

import re
from collections.abc import Callable, Sequence
from datetime import date
from functools import partial
from typing import Any

from hubtool.agents.session import Session
from hubtool.check.audit import audit_frontmatter
from hubtool.consolidate.advice import Advice, learn_advice
from hubtool.consolidate.budget import show_within_budget
from hubtool.consolidate.report import Report, count_news
from hubtool.consolidate.unread import Unread
from hubtool.editing.day_log import drop_old_quiet_days, note_quiet
from hubtool.editing.project_merge import learn_projects
from hubtool.editing.show import drop_doubles, show
from hubtool.extract.window import Floor, Window
from hubtool.hub import files
from hubtool.hub.days import rotate
from hubtool.hub.draft import Draft
from hubtool.kinds.base import Intake, all_kinds
from hubtool.kinds.pattern.thresholds import flag_patterns
from hubtool.parallel import spread

_WARNING = re.compile(rb"- .+: missing fields: [\w, -]+\s*")
_WORTH_PROCESSES = 5_000  # turns, replies and commands


def learn(
    draft: Draft,
    sessions: Sequence[Session],
    window: Window,
    unspoken: Sequence[Session] = (),
    *,
    is_quiet: bool = False,
) -> None:
    """Record all that is found offline, and show none of it."""
    read, kinds = [*sessions, *unspoken], all_kinds().values()
    intake = Intake(read, window, is_quiet, {turn for session in read for turn in session.abandoned})
    find = partial(_find_all, [kind.finder(draft, intake) for kind in kinds])
    size = sum(len(each.turns) + len(each.replies) + len(each.commands) for each in intake.sessions)
    found = list(spread(find, intake.sessions, is_much=size >= _WORTH_PROCESSES))
    for number, kind in enumerate(kinds):
        kind.learn(draft, intake, [findings[number] for findings in found])
    for number, kind in enumerate(kinds):
        kind.settle(draft, intake, [findings[number] for findings in found])


def _find_all(finders: Sequence[Callable[[Session], Any]], session: Session) -> list[Any]:
    return [find(session) for find in finders]


def update(draft: Draft, unread: Unread, floor: Floor, advice: Advice) -> Report:
    sessions, window = unread.sessions, unread.window
    report = Report("ok", window.since, window.until, floor.messages, floor.needed)
    learn(draft, sessions, window, unread.unspoken)
    learn_advice(draft, advice)
    if advice.judgements:  # what closes or continues a model's memories must not wait for a second run
        learn(draft, sessions, window)
    learn_projects(draft, unread.reading.namer, [*sessions, *unread.unspoken])

    draft.created.update(files.THREE_FILES)
    drop_doubles(draft)
    drop_old_quiet_days(draft)
    rotate(draft)
    report.thresholds = flag_patterns(draft)
    note_day = _note_day(draft, sessions, window)
    fit = show_within_budget(draft, note_day)
    if fit.is_partial:
        report.status, report.cut_short = "partial", fit.days
    audit = audit_frontmatter(
        draft.hub, {draft.path(name).name: draft.page(name).render() for name in files.THREE_FILES}
    )
    _write_audit(draft, audit.lines)
    report.findings = audit.findings

    unread.note(draft, taken=True)
    return count_news(draft, report)


def update_quietly(draft: Draft, unread: Unread, floor: Floor) -> Report:
    """Under the floor the turns wait. What a merge has brought in from another machine does not."""
    window = unread.window
    report = Report("quiet", window.since, window.until, floor.messages, floor.needed)
    learn(draft, unread.sessions, window, unread.unspoken, is_quiet=True)
    learn_projects(draft, unread.reading.namer, [*unread.sessions, *unread.unspoken])
    if is_shared := bool(draft.memories.runs.keys() - {draft.hub.writer}):
        report.thresholds = flag_patterns(draft)
    if is_shared or draft.unshown:
        show(draft)
        draft.unshown.clear()
    last_end = unread.progress.last_end(window.until)
    if floor.messages or not last_end or last_end.astimezone().date() != window.last_day:
        drop_old_quiet_days(draft)
        note_quiet(draft, window.last_day)
    unread.note(draft, taken=False)
    return count_news(draft, report)


def _write_audit(draft: Draft, warnings: Sequence[str]) -> None:
    """Replace the day's frontmatter warnings and keep any other line. With nothing left, there is no file."""
    name = f"audit/frontmatter-warnings-{draft.hub.context.today}.md"
    lines = (draft.read(name) or b"").splitlines(keepends=True)
    wanted = [warning.encode("utf-8", "replace") for warning in warnings]
    kept = [line for line in lines if line.rstrip() in wanted or not _WARNING.fullmatch(line)]
    standing = {line.rstrip() for line in kept}
    added = b"".join(line + b"\n" for line in wanted if line not in standing)
    content = b"".join(kept)
    content += b"\n" + added if added and content and not content.endswith(b"\n") else added
    draft.write(name, content if content.strip() else None)


def _note_day(draft: Draft, sessions: Sequence[Session], window: Window) -> date:
    """The newest day with messages, unless that day is in the archive, where no one would see the note."""
    today = draft.hub.context.today
    newest = max((turn.at.date() for s in sessions for turn in s.turns if window.takes(turn)), default=today)
    return newest if (today - newest).days <= draft.hub.config.consolidate.log_days else today
