"""The records' notes in `sessions/`: where each stands, and what it says. The store holds none of their text."""

import re
from collections.abc import Callable, Iterable, Sequence
from datetime import date, datetime
from functools import partial
from typing import NamedTuple

from msgspec.structs import replace

from hubtool.extract.records.find import copy_of, echo_of
from hubtool.extract.records.record import Record
from hubtool.hub import files
from hubtool.hub.blocks import Block, Place, reconcile, splice
from hubtool.hub.days import move_to_archive
from hubtool.hub.draft import Draft
from hubtool.hub.safety import is_editable
from hubtool.kinds.record.note import HEADINGS, SUMMARY, field_lines, parse, render, section_lines, title_line, title_of
from hubtool.markdown.escape import escape, plain
from hubtool.markdown.frontmatter import body_start
from hubtool.markdown.headings import words
from hubtool.markdown.outline import split_lines
from hubtool.markdown.page import BULLET, Page, Section, bare, is_blank
from hubtool.store import events
from hubtool.store.facts import Fact
from hubtool.store.ids import name_id, new_id
from hubtool.store.state import Memories, Memory
from hubtool.text.letters import folded
from hubtool.text.words import terms

_LONGEST_SLUG = 40
_ELSEWHERE = 0.85  # of a wording's terms, in the record of another session than the one it was said in
_UNFIT_FOR_A_FOLDER = re.compile(r"[^\w .+-]|^[. ]|[. ]$|^(?=(?:con|prn|aux|nul|com\d|lpt\d)(?:\.|$))", re.IGNORECASE)


class Covered(Fact, frozen=True):
    """How much of its session a record's note has seen."""

    last: datetime
    branch: str = ""


class SessionNote(NamedTuple):
    id: str
    session: str
    project: str
    file: str
    day: date
    last: datetime
    branch: str


def record_id(session: str) -> str:
    return new_id("record", session)


def covered(memories: Memories) -> dict[str, Covered]:
    """By the record's id. Two machines may have read one log at two lengths, and the longer counts."""
    every = (fact for *_, fact in memories.facts.history(Covered))
    return {fact.id: fact for fact in sorted(every, key=lambda fact: fact.last)}


def standing_notes(memories: Memories, project: str | None = None) -> list[SessionNote]:
    """Newest first."""
    noted = covered(memories)
    notes = [
        SessionNote(r.id, r.evidence[0].session, r.project, r.file, r.day, fact.last, fact.branch)
        for r in memories.records.values()
        if (project is None or r.project == project) and r.file and not r.is_gone and (fact := noted.get(r.id))
    ]
    return sorted(notes, key=lambda note: (note.last, note.id), reverse=True)


def note_lines(draft: Draft, file: str) -> list[str]:
    """As this draft leaves it. A note that is missing or cannot be read has none."""
    try:
        return split_lines(draft.content(file))
    except OSError:
        return []


def read_record(draft: Draft, file: str) -> Record | None:
    return parse(lines) if (lines := note_lines(draft, file)) else None


def record_text(draft: Draft, memory_id: str) -> str:
    record = read_record(draft, draft.memories.records[memory_id].file or "")
    return record.prose() if record else ""


def note_title(draft: Draft, note: SessionNote) -> str:
    return title_of(note_lines(draft, note.file))


def note_link(draft: Draft, note: SessionNote) -> str:
    title = " ".join(re.sub(r"[\[\]|`*\\<>^%$~]", " ", note_title(draft, note)).split())
    return f"[[{note.file.removesuffix('.md')}{title and '|'}{title}]]"


def note_name(record: Record, memory_id: str) -> str:
    """It ends in part of the id, so that two machines never give two sessions one name."""
    slug = ""
    for word in words(folded(record.title)).split():
        if slug and len(slug) + len(word) > _LONGEST_SLUG:
            break
        slug += f"{word[:_LONGEST_SLUG]}-"
    folder = _UNFIT_FOR_A_FOLDER.sub("_", record.project)[:60]
    return f"{files.SESSIONS}/{folder}/{record.day}-{slug}{memory_id[2:6]}.md"


def write_note(draft: Draft, memory: Memory, record: Record, last: datetime) -> None:
    """Write a new record's note, or bring one up to date."""
    if memory.file is None:
        name = note_name(record, memory.id)
        draft.record(events.Placed(name, (memory.id,)))
        content = render(record, memory.id)
        if not note_lines(draft, name):  # else it is this record's, from a store that was lost
            draft.write(name, content)
        draft.note_shown(
            memory.id, (line for line in content.decode().split("\n") if not line.startswith("## ") and line.strip("-"))
        )
    elif page := _page(draft, memory):
        _update_head(draft, memory, page, record)
        for heading, lines in section_lines(record).items():
            place = Place(memory.file, heading, order=tuple(HEADINGS.values()))
            splice(draft, Block(memory.id, place, lines, partial(_is_replaceable, draft, memory, page.lines)))
        _drop_empty_sections(draft, page)
        draft.unshown.append(events.Placed(memory.file, (memory.id,)))  # its title stands in the links to it
    else:
        return
    draft.keep(Covered(memory.id, last, record.branch))


def set_summary(draft: Draft, memory_id: str, text: str) -> bool:
    """Put a model's summary under the title. False if the person has edited or removed an earlier one."""
    memory, block, summary = draft.memories.records.get(memory_id), f"summary {memory_id}", SUMMARY + escape(text)
    if not (memory and not memory.is_gone and (page := _page(draft, memory))):
        return False
    section = _title(page) or page.sections[0]
    earlier = [at for at, line in enumerate(section.body) if line.startswith(SUMMARY) and is_own(draft, memory, line)]
    if earlier:
        draft.release([section.body[earlier[0]]])
        section.body[earlier[0]] = summary
    elif block in draft.memories.shown:
        return False
    else:
        section.insert_block(0 if section.heading else section.end, [summary])
    draft.note_shown(block, [summary])
    return True


def is_own(draft: Draft, record: Memory, line: str) -> bool:
    return draft.wrote(line, record.id) or draft.wrote(line, f"summary {record.id}")


def remove_note(draft: Draft, record: Memory, name: str) -> None:
    """What the person wrote in it goes to the archive."""
    lines = Page(draft.content(name), partial(is_own, draft, record)).lines
    standard = {"---", *(f"## {heading}" for heading in HEADINGS.values())}
    theirs = [line for line in lines if bare(line) not in standard and not is_own(draft, record, line)]
    theirs = [re.sub(r"^#{1,2} ", "### ", bare(line)) for line in theirs]
    kept = [line for before, line in zip(["", *theirs], theirs, strict=False) if line.strip() or before.strip()]
    move_to_archive(
        draft, files.LOG, f"Your lines from the record {record.id}", "\n".join(kept).strip("\n").splitlines()
    )
    draft.write(name, None)


def forgotten_words(memories: Memories) -> dict[str, list[str]]:
    """By session, the wordings of the items that the person discarded."""
    found: dict[str, list[str]] = {}
    for item in memories.items:
        if item.is_gone and item.marked_by_hand and item.evidence:
            found.setdefault(item.evidence[0].session, []).extend(_wordings(item))
    return found


def erase_from_notes(draft: Draft, memory: Memory, holds: Callable[[str], bool] | None = None) -> None:
    """Remove from its session's record the lines of hubtool's that have an item's very words.

    A purge gives `holds`. Then a line of hubtool's goes from any record if it so much as echoes the memory.
    """
    said, own = _wordings(memory), {record_id(source.session) for source in memory.evidence}
    near = (holds, echo_of(said)) if holds else (copy_of(said),) if memory.is_item else ()
    far = (holds, echo_of(said, _ELSEWHERE)) if holds else ()
    for record in list(draft.memories.records.values()):
        if record.file and not record.is_gone and (tests := near if record.id in own else far):
            _erase(draft, record, record.file, tests, said if holds and record.id in own else (), is_purge=bool(holds))


def is_named_after(title: str, texts: Iterable[str]) -> bool:
    """Whether half of a title's words are those of any of these."""
    return any(2 * len(terms(title) & terms(text)) >= len(terms(title)) > 0 for text in texts)


def _wordings(memory: Memory) -> list[str]:
    return [memory.text, memory.remembered.text, *(source.quote for source in memory.evidence[:1] if memory.is_item)]


def _erase(
    draft: Draft,
    record: Memory,
    file: str,
    tests: Sequence[Callable[[str], bool]],
    subjects: Sequence[str],
    *,
    is_purge: bool,
) -> None:
    def repeats(text: str) -> bool:
        return any(test(plain(text)) for test in tests)

    lines = note_lines(draft, file)
    is_named = is_named_after(title_of(lines), subjects)
    if not (is_named or repeats("".join(lines))) or not (page := _page(draft, record)):
        return
    for section in page.sections[1:]:
        for index, line in reversed(list(enumerate(section.body))):
            if is_own(draft, record, line) and repeats(line):
                draft.release(section.remove(index, index + 1))
    _drop_empty_sections(draft, page)
    if (title := _title(page)) and is_own(draft, record, title.heading[0]) and (is_named or repeats(title.heading[0])):
        _set_title(draft, title, draft.claim(title_line("Session")))
        draft.unshown.append(events.Placed(file, (record.id,)))
        if is_purge and file.endswith(f"{record.id[2:6]}.md"):
            content = page.render()
            draft.write(file, None)
            draft.record(events.Purged(name_id(file), (), ()))
            name = note_name(replace(parse(split_lines(content)), project=record.project, day=record.day), record.id)
            draft.record(events.Placed(name, (record.id,)))
            draft.write(name, content)


def _page(draft: Draft, record: Memory) -> Page | None:
    if not record.file or not is_editable(draft, record.file):
        return None
    return draft.page(record.file, block=record.id)


def _title(page: Page) -> Section | None:
    return next((section for section in page.sections if section.level == 1), None)


def _set_title(draft: Draft, title: Section, line: str) -> None:
    draft.release(title.heading)
    title.heading, title.title = [line], Page(line.encode(errors="replace")).sections[-1].title


def _update_head(draft: Draft, record: Memory, page: Page, wanted: Record) -> None:
    """Each field and the title have one place. One that the person has filled is theirs."""
    head, fields, line = page.sections[0].body, field_lines(wanted, record.id), title_line(wanted.title)
    if end := body_start(head):
        own, shown = partial(is_own, draft, record), partial(draft.was_shown, record.id)
        stale, fresh = reconcile(head[1 : end - 1], fields, own, shown, lambda field: field.partition(":")[0])
        draft.release(head[1 + index] for index in stale)
        kept = [old for index, old in enumerate(head[1 : end - 1]) if index not in stale]
        for new in fresh:
            earlier = fields[: fields.index(new)]
            kept.insert(max((at + 1 for at, old in enumerate(kept) if bare(old) in earlier), default=0), new)
        head[1 : end - 1] = kept
    if (title := _title(page)) and is_own(draft, record, title.heading[0]) and bare(title.heading[0]) != line:
        _set_title(draft, title, line)
    draft.note_shown(record.id, [*fields, line])


def _is_replaceable(draft: Draft, record: Memory, note: Sequence[str], line: str) -> bool:
    """An entry stays once the person has written under it."""
    below = note[note.index(line) + 1 :][:1] if line in note else []
    is_noted = any(not is_blank(other) and not other.startswith(("- ", "* ", "+ ", "#")) for other in below)
    return BULLET.match(line) is not None and is_own(draft, record, line) and not is_noted


def _drop_empty_sections(draft: Draft, page: Page) -> None:
    for section in [each for each in page.sections if each.title in HEADINGS.values() and each.is_empty]:
        draft.release(section.heading)
        page.sections.remove(section)
