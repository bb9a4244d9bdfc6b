"""Takes out of the markdown what hubtool copied from words that were purged or forgotten.

It goes by what the ledger still holds, not by the words, which a machine that merged a tombstone no longer has.
"""

import re
from collections.abc import Callable, Collection
from datetime import date
from functools import partial

from hubtool.hub import files
from hubtool.hub.conversation_log import is_written
from hubtool.hub.dated import tidy
from hubtool.hub.draft import Draft
from hubtool.hub.item_line import BLOCK_ID
from hubtool.hub.phrasing import topic_list
from hubtool.hub.purged_files import unapplied
from hubtool.markdown.fields import find_field, label
from hubtool.markdown.headings import words
from hubtool.markdown.page import BULLET, Section, bare
from hubtool.store import events

_QUOTE = re.compile(r'\s*- (?:(?P<day>\d{4}-\d\d-\d\d): |(?P<name>[^"].*?): )?"(?P<said>.*)"')


def erase_lines(draft: Draft) -> None:
    """Apply the tombstones that are new to this machine."""
    memories, erasure = draft.memories, draft.memories.erasure
    if not (ids := unapplied(draft.hub, erasure)):
        return
    _erase_loaded(draft)
    days = {source.at.date() for found in ids if found in memories.by_id for source in memories.by_id[found].evidence}
    days |= {day for session, day in memories.activities if f"{session} {day}" in erasure.sessions}
    redraw_days(draft, days)
    _erase_in_readers(draft, ids, days)
    for name in _holding(draft, [files.EARLIER_SESSION]):
        for section in draft.sections(name):
            if field := find_field(section, files.EARLIER_SESSION):
                retired = {bare(line) for line in section.body[field.start : field.end]}
                _remove_own(draft, section, retired.__contains__)
    draft.unshown += [events.Purged(found, (), ()) for found in sorted(ids)]  # so the three files are shown afresh


def redraw_days(draft: Draft, days: Collection[date]) -> None:
    """Bring hubtool's Topics lines of these days up to date, archives included, and drop quotes that have no source."""
    activities = [activity for activity in draft.memories.shown_activities() if activity.day in days]
    notable = {words(quote.text) for activity in activities for quote in activity.quotes}
    standing = (memory for memory in draft.memories.patterns if not memory.is_gone)
    evidence = {words(source.quote) for memory in standing for source in memory.evidence if source.at.date() in days}
    dates = {day.isoformat() for day in days}

    def has_no_source(line: str, section: Section) -> bool:
        if not (found := _QUOTE.fullmatch(line)) or (found["day"] or str(section.day)) not in dates:
            return False
        sources, said = evidence if found["day"] or found["name"] else notable, words(found["said"])
        return not any(source.startswith(said) for source in sources)  # a long quote is cut short

    for name in _holding(draft, dates):
        for section in draft.sections(name)[:]:
            before = section.body[:]
            _remove_own(draft, section, partial(has_no_source, section=section))
            if section.day in days:
                _set_topics(draft, section, topic_list(draft.hub, (a for a in activities if a.day == section.day)))
            if section.body != before:
                tidy(draft, name, section)


def remove_copies(draft: Draft, is_copy: Callable[[str], bool]) -> None:
    """Remove such entries from hubtool's files, where hubtool wrote them and they are no memory's own line."""
    for name in draft.own_files():
        if any(map(is_copy, draft.page(name).lines)):
            for section in draft.sections(name)[:]:
                if _remove_own(draft, section, is_copy):
                    tidy(draft, name, section)


def _erase_loaded(draft: Draft) -> None:
    """The ledger was folded before this run's tombstones were recorded."""
    memories, erasure = draft.memories, draft.memories.erasure
    for memory in memories.by_id.values():
        memory.evidence = list(erasure.unquoted(memory.evidence))
    for key, activity in memories.activities.items():
        if isinstance(erased := erasure.erase_event(events.Worked(activity)), events.Worked):
            memories.activities[key] = erased.activity
    erasure.proposals.update(p.id for p in memories.proposals.values() if {p.memory, p.other} & erasure.ids)


def _erase_in_readers(draft: Draft, ids: set[str], days: set[date]) -> None:
    """Copies that this machine wrote before it had the tombstone: the memory's, and summaries of its sessions."""
    marks = [f" ({found})" for found in ids]
    marks += [f" · {start}" for day in days for start in (f"session {day}", f"work in {day:%Y-%m}")]
    for path in sorted((draft.hub.root / files.READERS).glob("[!.]*.md")):
        name = f"{files.READERS}/{path.name}"
        if path.is_file() and any(mark.encode() in (draft.read(name) or b"") for mark in marks):
            for section in draft.sections(name):
                _remove_own(draft, section, lambda line: any(mark in line for mark in marks))


def _holding(draft: Draft, texts: Collection[str]) -> list[str]:
    """Those of hubtool's files that mention any of these. The others need not be parsed."""
    return [name for name in draft.own_files() if any(text.encode() in (draft.read(name) or b"") for text in texts)]


def _remove_own(draft: Draft, section: Section, unwanted: Callable[[str], bool]) -> bool:
    entries = ((index, line) for index, line in enumerate(section.body) if BULLET.match(line))
    found = [i for i, line in entries if unwanted(bare(line)) and draft.wrote(line) and not BLOCK_ID.search(line)]
    for index in reversed(found):
        section.remove(index, index + 1)
    return bool(found)


def _set_topics(draft: Draft, section: Section, topics: str) -> None:
    line = f"{label(files.TOPICS)} {topics}"
    for index, old in reversed(list(enumerate(section.body))):
        if old.startswith(label(files.TOPICS)) and bare(old) != line and is_written(old, draft.wrote):
            draft.release([old])
            if topics:
                section.body[index] = draft.claim(line)
            else:
                section.remove(index, index + 1)
