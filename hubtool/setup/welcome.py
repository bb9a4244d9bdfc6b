"""What `init` tells a newcomer: what it found, and what to try first."""

import shlex
from collections import Counter

from hubtool.agents.repositories import name_key
from hubtool.consolidate.report import Report
from hubtool.hub.location import Hub
from hubtool.hub.project_notes import notes_of
from hubtool.hub.session_notes import read_record, standing_notes
from hubtool.hub.transaction import read_hub
from hubtool.setup.doctor_wiring import command_for
from hubtool.terminal import counted

_MOST_NAMED = 8
_RECENT_DAYS = 20  # of sessions' work, by which the busiest project is found


def what_was_found(report: Report, *, dry_run: bool) -> str:
    kinds = Counter(item.kind for item in report.items)
    counts = {"session record": len(report.records), "learning": len(report.learnings), **kinds}
    counts["pattern"] = len(report.patterns)
    found = ", ".join(counted(count, noun) for noun, count in counts.items())
    lines = [f"Consolidated {counted(report.messages, 'message')}: {found}."]
    named = Counter(record.project for record in report.records) + Counter(item.project for item in report.items)
    projects = [name for name, _ in named.most_common() if name]
    if projects:
        lines.append(f"Projects: {', '.join(projects[:_MOST_NAMED])}{', …' * (len(projects) > _MOST_NAMED)}")
    if learning := max(report.learnings, key=lambda each: (each.status == "open", each.count), default=None):
        lead = f"The commonest failure, met {learning.count} times" if learning.count > 1 else "Learnt from a failure"
        lines.append(f"{lead}: {learning.text}")
    if not report.changed:
        lines.append("No file changed.")
    elif dry_run:
        lines.append(f"Would change {counted(len(report.changed), 'file')}.")
    return "\n".join(lines)


def what_to_try(hub: Hub) -> str:
    draft = read_hub(hub)
    recent = sorted(draft.memories.activities.values(), key=lambda activity: activity.last)[-_RECENT_DAYS:]
    steps = []
    if recent:
        ((project, _),) = Counter(activity.project for activity in recent).most_common(1)
        page = notes_of(hub).named.get(name_key(project), "CONTEXT.md")
        steps.append((f"Read what is known of {project}", str(hub.root / page)))
        steps.append(("See what its next session is told", command_for(hub, f"brief --project {shlex.quote(project)}")))
        records = filter(None, (read_record(draft, note.file) for note in standing_notes(draft.memories)[:20]))
        fullest = max(records, key=lambda record: len(record.found), default=None)
        if fullest and (words := _search_words(fullest.title)):
            steps.append(("Ask about earlier work", command_for(hub, f"search {shlex.quote(words)}")))
        if any(memory.kind in ("preference", "rule") for memory in draft.memories.by_id.values()):
            steps.append(("Pin the rules that matter, and drop the rest", command_for(hub, "triage")))
    else:
        steps.append(("After your next session, read", str(hub.root / "CONTEXT.md")))
    steps.append(("Check the setup", command_for(hub, "doctor")))
    return "\n".join(["\nThe hub is ready.", *(f"  {purpose}: {step}" for purpose, step in steps)])


def _search_words(title: str) -> str:
    return " ".join([word for word in title.split() if word.isalnum() and len(word) > 3][:5]).lower()
