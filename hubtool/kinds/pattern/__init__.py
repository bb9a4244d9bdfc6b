"""What recurs: an entry with a count and quotes, in the section of patterns.md that its status names."""

from collections.abc import Callable
from functools import partial

from hubtool.agents.session import Session
from hubtool.hub import files
from hubtool.hub.draft import Draft
from hubtool.hub.line import Pins
from hubtool.kinds.base import Intake, Kind, Spots, pin, reword
from hubtool.kinds.pattern import learn as learner
from hubtool.kinds.pattern.entries import PatternEntry, pattern_entries
from hubtool.kinds.pattern.show import show_patterns
from hubtool.kinds.pattern.thresholds import show_flags
from hubtool.store import events
from hubtool.store.events import Status
from hubtool.store.state import DISMISSED, Memory


class Pattern(Kind):
    name = "pattern"

    def finder(self, draft: Draft, intake: Intake) -> Callable[[Session], learner.Findings | None]:
        return self.find if intake.is_quiet else partial(learner.find, wanted=intake.window.takes)

    def learn(self, draft: Draft, intake: Intake, findings: list[learner.Findings]) -> None:
        """Under the floor the turns wait, but what a merge has brought from another machine does not."""
        if not intake.is_quiet:
            learner.learn(draft, findings, intake.sessions)
        elif draft.memories.runs.keys() - {draft.hub.writer}:
            learner.learn(draft)

    def read(self, draft: Draft, spots: Spots) -> None:
        seen = [memory for memory in self.memories(draft) if memory.id in spots]
        entries = pattern_entries(draft) if seen else {}
        for memory in seen:
            if entry := entries.get(memory.id):
                _read_entry(draft, memory, entry)

    def show(self, draft: Draft, spots: Spots) -> None:
        show_patterns(draft, spots)
        show_flags(draft)

    def page_heading(self, memory: Memory) -> str:
        return files.RULES if memory.kind == "rule" else ""


def _read_entry(draft: Draft, memory: Memory, entry: PatternEntry) -> None:
    def mark(status: Status, reason: str) -> None:
        draft.record(events.Marked(memory.id, status, reason, by_hand=True), shown=True)

    if entry.place == files.DISMISSED:
        if memory.status != "discarded" or memory.reason != DISMISSED:
            mark("discarded", DISMISSED)
    elif entry.place == files.APPLIED:
        if memory.status not in ("done", "materialized"):
            mark("done", "moved to Applied Suggestions by hand")
    else:
        if memory.status != "open":
            mark("open", "put back by hand")
        if not draft.wrote(entry.head):
            reword(draft, memory, entry.name)
        pin(draft, memory, Pins.on(entry.head, memory.text))


KIND = Pattern()
