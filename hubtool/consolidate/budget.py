"""Keeps what one run adds to the three files within a number of tokens. The rest goes to the archive."""

from collections import Counter
from collections.abc import Iterator
from datetime import date
from typing import NamedTuple

from hubtool.editing.day_log import add_note
from hubtool.editing.show import show
from hubtool.hub import files
from hubtool.hub.days import is_old
from hubtool.hub.draft import Draft, Holdback
from hubtool.kinds.base import kind_of
from hubtool.kinds.item import file_of
from hubtool.kinds.pattern.entries import MOST_QUOTES, head_line, quote_lines
from hubtool.markdown.page import bare
from hubtool.store import events
from hubtool.store.state import THRESHOLD, Memory

_DAY_SUMMARY_TOKENS = 100  # about what a day's heading, topics and quotes take


class Fit(NamedTuple):
    is_partial: bool
    days: list[date]  # cut short


class _Cut(NamedTuple):
    tokens: int  # an estimate of what it saves
    day: date | None = None  # the day that it cuts short; by itself, that day's summary
    memory: str = ""
    terse: str = ""


def estimate_tokens(text: str) -> int:
    """Four bytes of UTF-8 to a token, which errs on the high side for English."""
    return -(-len(text.encode("utf-8", "replace")) // 4)


def show_within_budget(draft: Draft, note_day: date) -> Fit:
    budget = draft.hub.config.consolidate.max_tokens
    start, holdback, cuts = draft.edits, draft.holdback, _cuts(draft)
    days: set[date] = set()
    while True:
        draft.edits = start.copy()
        show(draft)
        fit = Fit(bool(holdback.memories or holdback.days), sorted(days))
        if fit.is_partial:
            add_note(draft, note_day, _note(budget, fit.days))
        excess = remaining = _added_tokens(draft) - budget
        while remaining > 0 and (cut := next(cuts, None)):
            remaining -= cut.tokens
            _apply(cut, holdback, days)
        if remaining == excess:
            draft.unshown.clear()
            return fit


def _apply(cut: _Cut, holdback: Holdback, days: set[date]) -> None:
    if cut.terse:
        holdback.terse.add(cut.terse)
    elif cut.memory:
        holdback.memories.add(cut.memory)
    elif cut.day:
        holdback.days.add(cut.day)
    if cut.day:
        days.add(cut.day)


def _cuts(draft: Draft) -> Iterator[_Cut]:
    """What to give up, the least missed first."""
    counted = {event.id for event in draft.unshown if isinstance(event, events.Remembered | events.Observed)}
    patterns = sorted((m for m in draft.memories.patterns if m.id in counted), key=lambda m: (m.count, m.at))
    for memory in patterns:
        yield _Cut(_tokens(quote_lines(memory, MOST_QUOTES)[1:]), terse=memory.id)
    new = [m for m in draft.memories.items if m.file is None and not m.is_gone and not is_old(draft, file_of(m), m.day)]
    worked = {event.activity.day for event in draft.unshown if isinstance(event, events.Worked)}
    days = sorted({memory.day for memory in new} | {day for day in worked if not is_old(draft, files.LOG, day)})
    unwritten = [memory for memory in patterns if memory.file is None]
    yield from _pattern_cuts(draft, [memory for memory in unwritten if memory.count < THRESHOLD])
    for day in days[:-1]:
        yield from _item_cuts(draft, new, day)
        yield _Cut(_DAY_SUMMARY_TOKENS, day)
    # A backfill can find more patterns than the budget holds; the newest day keeps its half.
    observed = list(_pattern_cuts(draft, [memory for memory in unwritten if memory.count >= THRESHOLD]))
    while sum(cut.tokens for cut in observed) > draft.hub.config.consolidate.max_tokens // 2:
        yield observed.pop(0)
    yield from _item_cuts(draft, new, days[-1]) if days else ()
    yield from observed
    yield from (_Cut(_DAY_SUMMARY_TOKENS, day) for day in days[-1:])


def _item_cuts(draft: Draft, items: list[Memory], day: date) -> Iterator[_Cut]:
    for memory in sorted((m for m in items if m.day == day), key=lambda m: (m.remembered.strength, m.at)):
        yield _Cut(_tokens([kind_of(memory).line(draft, memory).render(memory.id)]), day, memory.id)


def _pattern_cuts(draft: Draft, patterns: list[Memory]) -> Iterator[_Cut]:
    return (_Cut(_tokens([head_line(draft.hub, m), *quote_lines(m, 1)]), memory=m.id) for m in patterns)


def _tokens(lines: list[str]) -> int:
    return max(1, estimate_tokens("".join(f"{line}\n" for line in lines)))


def _added_tokens(draft: Draft) -> int:
    added: list[str] = []
    for name in files.THREE_FILES:
        before = Counter((draft.read(name) or b"").decode("utf-8", "replace").splitlines())
        after = Counter(map(bare, draft.page(name).render().decode("utf-8", "replace").splitlines()))
        added += (after - before).elements()
    return _tokens(added)


def _note(budget: int, days: list[date]) -> str:
    what = ", ".join(map(str, days)) or "new patterns"
    return f"Cut short to stay within {budget:,} tokens: {what}. The rest is in `archive/`."
