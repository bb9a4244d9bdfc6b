"""What a consolidation reports: as a record, which is also its JSON, and as text."""

from collections import Counter
from collections.abc import Collection, Sequence
from datetime import date, datetime
from pathlib import Path
from typing import Any, Literal

from msgspec import Struct, field

from hubtool.agents.session import Turn
from hubtool.extract.window import Window
from hubtool.findings import Finding
from hubtool.hub.draft import Draft
from hubtool.hub.location import Hub, command_for
from hubtool.kinds.pattern.entries import known_patterns
from hubtool.kinds.recipe import command_of
from hubtool.store.events import Remembered
from hubtool.store.state import Memories, Memory
from hubtool.terminal import counted

_MOST_NAMED = 3


class ReportedItem(Struct):
    id: str
    kind: str
    day: date = field(name="date")
    project: str
    text: str
    sources: list[str]
    status: str


class ReportedPattern(Struct):
    id: str
    kind: str
    text: str
    count: int
    section: str
    sources: list[str]


class ReportedLearning(Struct):
    id: str
    text: str
    project: str
    count: int
    sources: list[str]
    status: str


class ReportedRecipe(ReportedLearning):
    command: str


class ReportedRecord(Struct):
    id: str
    session: str
    project: str
    file: str


class Report(Struct):
    status: Literal["ok", "quiet", "partial"]
    since: datetime
    until: datetime
    messages: int
    floor: int
    changed: list[str] = []
    items: list[ReportedItem] = []
    patterns: list[ReportedPattern] = []
    learnings: list[ReportedLearning] = []
    recipes: list[ReportedRecipe] = []
    records: list[ReportedRecord] = []
    findings: list[Finding] = []
    new_items: int = 0
    new_learnings: int = 0
    new_records: int = 0
    cut_short: list[date] = []
    thresholds: list[str] = []
    stale: list[str] = []
    warnings: list[str] = []
    model: dict[str, Any] | None = None  # what an optional model did and cost


def count_news(draft: Draft, report: Report) -> Report:
    added = (draft.memories.get(entry.event.id) for entry in draft.entries if isinstance(entry.event, Remembered))
    new = Counter(memory.family for memory in added if memory and not memory.is_gone)
    report.new_items, report.new_learnings, report.new_records = new["item"], new["learning"], new["record"]
    report.patterns = _standing_patterns(draft)
    return report


def list_standing(report: Report, memories: Memories, window: Window, sessions: Collection[str]) -> None:
    """What stands in the hub after the write. Of items and records, only those of this window and these sessions."""
    for each in sorted(memories.items, key=lambda memory: memory.at):
        if _is_of(window, each) and each.file and not each.is_gone:
            item = ReportedItem(each.id, each.kind, each.day, each.project, each.text, each.sources, each.status)
            report.items.append(item)
    for each in (each for each in memories.by_id.values() if not (each.is_item or each.is_gone or each.is_vanished)):
        fields = each.id, each.text, each.project, each.count, each.sources, each.status
        if each.family == "learning" and each.file:
            report.learnings.append(ReportedLearning(*fields))
        elif each.family == "recipe" and (each.file or each.status == "open"):
            report.recipes.append(ReportedRecipe(*fields, command_of(each)))
    for each in memories.records.values():
        if each.file and not each.is_gone and (session := each.evidence[0].session) in sessions:
            report.records.append(ReportedRecord(each.id, session, each.project, each.file))


def describe(report: Report, *, dry_run: bool = False) -> str:
    span = f"from {report.since:%Y-%m-%d %H:%M} to {report.until:%Y-%m-%d %H:%M}"
    messages = counted(report.messages, "message")
    if report.status == "quiet":
        lines = [
            f"Quiet stretch — no consolidation triggered: {messages} {span}, under the floor of {report.floor}.",
            "To consolidate anyway, pass --min-messages 0.",
        ]
    else:
        found = f"{counted(report.new_items, 'new item')}, {counted(len(report.patterns), 'pattern')} in all"
        lines = [f"Consolidated {messages} {span}: {found}."]
    learnt = [counted(report.new_learnings, "learning")] * bool(report.new_learnings)
    if learnt := learnt + [counted(report.new_records, "session record")] * bool(report.new_records):
        lines.append(f"New: {' and '.join(learnt)}.")
    if report.status == "partial":
        days = f" Days cut short: {', '.join(map(str, report.cut_short))}." if report.cut_short else ""
        lines.append(f"The result is partial: what passed the token budget went to archive/.{days}")
    if report.changed:
        lines.append(f"{'Would change' if dry_run else 'Changed'}: {_listed(report.changed)}")
    elif report.status != "quiet":
        lines.append("No file changed.")
    lines += report.thresholds
    if report.stale:
        lines += ["", "## Stale Project Warnings", "", *(f"- {warning}" for warning in report.stale)]
    return "\n".join(lines)


def earlier_turns(hub: Hub, turns: Sequence[Turn], logs: Sequence[Path]) -> tuple[str, str]:
    """What lies before a hub's first window, and what to do about it."""
    read = command_for(hub, f"consolidate --since {turns[0].at.date()} --min-messages 0", logs)
    skip = command_for(hub, "consolidate --skip-earlier", logs)
    unread = f"The hub's first run passed over {counted(len(turns), 'earlier turn')}, from {turns[0].at.date()} on."
    return unread, f"To read them, run {read}. To leave them, run {skip}."


def _standing_patterns(draft: Draft) -> list[ReportedPattern]:
    found = []
    for known, count, _, entry in known_patterns(draft).values():
        if entry:
            section = entry.place.partition(" ")[0].lower() or "other"
            sources = [source.turn for source in known.evidence]
            found.append(ReportedPattern(known.id, known.kind or "other", known.text, count, section, sources))
    return sorted(found, key=lambda pattern: -pattern.count)


def _is_of(window: Window, memory: Memory) -> bool:
    if window.unread is None or memory.remembered.origin == "hand":
        return window.holds(memory.at)
    return not window.unread.isdisjoint(memory.sources[:1])


def _listed(names: list[str]) -> str:
    """A backfill writes hundreds of records, which are counted and not named."""
    records = [name for name in names if name.startswith("sessions/")]
    if len(records) > _MOST_NAMED:
        names = [*(name for name in names if not name.startswith("sessions/")), f"{len(records)} notes in sessions/"]
    return ", ".join(names)
