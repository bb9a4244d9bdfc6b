"""Brings the entries of patterns.md in step with the ledger."""

import re
from datetime import date

from hubtool.hub import files
from hubtool.hub.blocks import Block, Place, add_lines, remove_own, section_at, splice, tidy
from hubtool.hub.days import is_old, live_days, move_to_archive
from hubtool.hub.draft import Draft
from hubtool.hub.line import BLOCK_ID, Pins
from hubtool.hub.locate import Spot
from hubtool.hub.phrasing import quoted
from hubtool.kinds.base import Spots
from hubtool.kinds.pattern.entries import (
    MOST_QUOTES,
    PatternEntry,
    head_line,
    pattern_entries,
    quote_lines,
    standard_title,
)
from hubtool.markdown.escape import escape
from hubtool.markdown.headings import words
from hubtool.markdown.page import BULLET, Section, bare
from hubtool.store import events
from hubtool.store.state import PURGED, THRESHOLD, Memory
from hubtool.text.words import shorten

TRACKED_DAYS = 30  # a pattern below the threshold goes to the archive when it has not recurred for this long

_ARCHIVED = "archive"
_QUOTE = re.compile(r'\s*- (?:(?P<day>\d{4}-\d\d-\d\d): |[^"].*?: )"(?P<said>.*)"')


def show_patterns(draft: Draft, spots: Spots) -> None:
    changes: dict[str, list[events.Event]] = {}
    for event in draft.unshown:
        if not isinstance(event, events.Proposed | events.Settled | events.Verified):
            changes.setdefault(getattr(event, "id", ""), []).append(event)
    entries = pattern_entries(draft)
    additions: dict[str, list[list[str]]] = {}
    for memory in sorted(draft.memories.patterns, key=lambda memory: (-memory.count, memory.id)):
        spot, entry = spots.get(memory.id), entries.get(memory.id)
        name = spot.file if spot and not entry else files.PATTERNS
        changed = changes.get(memory.id, [])
        if not files.is_own(name) or not (changed or _is_behind(draft, memory, entry, spot)):
            continue
        entry = pattern_entries(draft, name).get(memory.id) if spot or entry else None
        place = _place(draft, memory)
        most = 1 if memory.id in draft.holdback.terse else MOST_QUOTES if memory.count >= THRESHOLD else 2
        is_reworded = any(isinstance(event, events.Reworded) and event.by_hand for event in changed)
        lines = _lines(draft, memory, entry, most, rewrite=is_reworded or place in (files.APPLIED, files.DISMISSED, ""))
        if entry:
            stays = _stays(entry, name, place)
            _replace(draft, name, entry, lines if stays else [])
            if stays:
                continue
        if place == _ARCHIVED:
            resting = Place(files.archive_of(files.PATTERNS, memory.day), memory.day)
            add_lines(section_at(draft, resting), files.RESTING, lines)
        elif place:
            additions.setdefault(place, []).append(lines)
    for place, added in additions.items():
        _append(standard_section(draft, place), added)
    _show_new_evidence(draft)
    _drop_unsourced_quotes(draft)


def standard_section(draft: Draft, title: str) -> Section:
    """One of the four sections, added in its place if the file lacks it."""
    sections = draft.sections(files.PATTERNS)
    if found := next((section for section in sections if standard_title(section) == title), None):
        return found
    later = files.PATTERN_SECTIONS[files.PATTERN_SECTIONS.index(title) :]
    following = next((section for section in sections if section.day or standard_title(section) in later), None)
    return draft.page(files.PATTERNS).add(title, following)


def _is_behind(draft: Draft, memory: Memory, entry: PatternEntry | None, spot: Spot | None) -> bool:
    """Whether an entry needs work though this run did not change its pattern: after a merge, or with time."""
    if memory.is_gone:
        return bool(spot and spot.by_id)
    if entry is None:
        return memory.file is None and spot is None
    if entry.place in (files.APPLIED, files.DISMISSED):
        return False
    if not draft.wrote(entry.head):
        return entry.count < memory.count
    if Pins.on(entry.head, memory.text) != Pins.of(memory):
        return True
    return entry.count != memory.count or (entry.place == files.TRACKING and _has_lapsed(draft, memory))


def _has_lapsed(draft: Draft, memory: Memory) -> bool:
    return memory.count < THRESHOLD and not memory.pinned and (draft.hub.context.today - memory.day).days > TRACKED_DAYS


def _place(draft: Draft, memory: Memory) -> str:
    if memory.is_gone:
        return ""
    if memory.status in ("done", "materialized"):
        return files.APPLIED
    if memory.status == "discarded":
        return files.DISMISSED
    if memory.status == "archived" or memory.id in draft.holdback.memories or _has_lapsed(draft, memory):
        return _ARCHIVED
    return files.OBSERVED if memory.count >= THRESHOLD else files.TRACKING


def _stays(entry: PatternEntry, name: str, place: str) -> bool:
    if name != files.PATTERNS:
        return place == _ARCHIVED
    # The person may file a live pattern under a section of their own, or under Observed early.
    put_there = place in (files.OBSERVED, files.TRACKING) and entry.place in ("", files.OBSERVED)
    return entry.place == place != "" or put_there


def _lines(draft: Draft, memory: Memory, entry: PatternEntry | None, most: int, *, rewrite: bool) -> list[str]:
    """The entry as it should read. Someone else's lines stay in it, or go to the archive when it is rewritten."""
    theirs = [bare(line) for line in entry.lines if not draft.wrote(line)] if entry else []
    if entry and theirs and rewrite:
        unmarked = [BLOCK_ID.sub("", line).rstrip() for line in theirs if line.strip()]
        if memory.reason != PURGED:
            move_to_archive(draft, files.PATTERNS, "Earlier text of patterns", unmarked)
        entry, theirs = None, []
    if entry and not draft.wrote(entry.head):
        kept = [line for line in entry.recounted(memory) if not draft.wrote(line)]
    else:
        kept = [draft.claim(head_line(draft.hub, memory)), *theirs]
    if memory.status not in ("open", "archived"):
        return kept
    bullet = BULLET.match(kept[0])
    quotes = quote_lines(memory, most, " " * len(bullet[0].expandtabs(4)) if bullet else "")
    return kept + [draft.claim(line) for line in quotes]


def _replace(draft: Draft, name: str, entry: PatternEntry, lines: list[str]) -> None:
    draft.release(entry.lines)
    end = entry.start + len(entry.lines)
    if lines:
        endings = {bare(line): line for line in entry.lines}
        entry.section.body[entry.start : end] = [endings.get(line, line) for line in lines]
    else:
        entry.section.remove(entry.start, end)
        tidy(draft, name, entry.section)


def _append(section: Section, entries: list[list[str]]) -> None:
    if listed := [line for lines in entries if BULLET.match(lines[0]) for line in lines]:
        section.append_entries(listed)
    for lines in entries:
        if not BULLET.match(lines[0]):
            section.drop_placeholders()
            section.insert_block(section.end, lines)


def _show_new_evidence(draft: Draft) -> None:
    """Under each recent date, one quote for each pattern seen that day. An established habit has only its last."""
    seen: dict[date, list[str]] = {}
    listed = pattern_entries(draft)
    for memory in draft.memories.patterns:
        # A sequence's quotes are those of its second step, which has a line already.
        if memory.status == "open" and memory.kind != "sequence" and memory.id in listed:
            latest = {source.at.date(): source.quote for source in memory.evidence if source.quote}
            is_established = memory.kind == "habit" and memory.count > THRESHOLD
            for day, quote in sorted(latest.items())[-1 if is_established else 0 :]:
                if not is_old(draft, files.PATTERNS, day):
                    seen.setdefault(day, []).append(f"- {escape(memory.text)}: {quoted(shorten(quote, 100))}")
    added = (event for event in draft.unshown if isinstance(event, events.Remembered | events.Observed))
    fresh = {source.at.date() for event in added if event.id.startswith("p-") for source in event.evidence}
    for day in sorted({*live_days(draft, files.PATTERNS), *(fresh & seen.keys())} - draft.holdback.days):
        splice(draft, Block(f"evidence {day}", Place(files.PATTERNS, day, files.EVIDENCE), seen.get(day, [])))


def _drop_unsourced_quotes(draft: Draft) -> None:
    """What was forgotten or purged leaves the days that it was said on, in the archives too."""
    dates = {day.isoformat() for day in draft.due_days}
    standing = (memory for memory in draft.memories.patterns if dates and not memory.is_gone)
    said = {
        words(source.quote) for memory in standing for source in memory.evidence if source.at.date() in draft.due_days
    }

    def has_no_source(line: str, section: Section) -> bool:
        found = _QUOTE.fullmatch(line)
        if not found or (found["day"] or str(section.day)) not in dates:
            return False
        return not any(quote.startswith(words(found["said"])) for quote in said)  # a long quote is cut short

    for name in draft.own_files() if dates else ():
        if "patterns" in name and any(day.encode() in (draft.read(name) or b"") for day in dates):
            remove_own(draft, name, has_no_source)
