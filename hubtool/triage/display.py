"""How proposals and their results read in a terminal."""

from collections import Counter
from collections.abc import Sequence

from hubtool.triage.outcomes import Commit, Result
from hubtool.triage.queue import Entry

_DONE = {
    "keep": "kept",
    "merge": "merged",
    "archive": "archived",
    "delete": "deleted",
    "discard": "discarded",
    "promote": "promoted",
    "scaffold": "scaffolded",
    "defer": "deferred",
    "pin": "pinned",
    "everywhere": "pinned",
}


def card(entry: Entry) -> str:
    """The full text, id, reason and evidence."""
    about = ", ".join(filter(None, [entry.kind, entry.project]))
    lines = [f"#{entry.memory} ({about})", f"  {entry.text}", f"  Proposed: {entry.action}, {entry.reason}"]
    if entry.note:
        lines.append(f"  Last time: {entry.note}" + (" (failed)" if entry.state == "failed" else ""))
    verb = "Seen" if entry.kind == "learning" else "Said"
    lines += [f'  {verb} {quote.day}: "{quote.quote}"' for quote in entry.evidence]
    if entry.merge:
        lines += [f"  Into #{entry.merge.into}: {entry.merge.into_text}", f"  Result: {entry.merge.result}"]
    return "\n".join(lines)


def kept_line(entry: Entry) -> str:
    return f"  #{entry.memory} {entry.text} ({entry.reason})"


def describe(result: Result) -> str:
    if result.state == "failed":
        return f"#{result.memory} stays open, since its {result.action} failed: {result.note}"
    lead = "Dry run, nothing written: " if result.dry_run else ""
    return "\n".join([f"{lead}#{result.memory} {result.note}", *result.advice])


def counts(results: Sequence[Result], listed_keeps: int) -> str:
    tally = Counter("failed" if result.state == "failed" else _DONE[result.action] for result in results)
    tally["kept"] += listed_keeps
    return ", ".join(f"{word} {tally[word]}" for word in dict.fromkeys((*_DONE.values(), "failed"))).capitalize() + "."


def pending_commits(results: Sequence[Result]) -> str:
    by_repository: dict[str, list[Commit]] = {}
    for commit in filter(None, (result.commit for result in results)):
        by_repository.setdefault(commit.repository, []).append(commit)
    lines = ["Pending commits (no auto-push):"]
    for repository, commits in by_repository.items():
        lines += [f"  {repository}", *(f"    {commit.sha} {commit.subject}" for commit in commits)]
    return "\n".join(lines if by_repository else [*lines, "  none"])
