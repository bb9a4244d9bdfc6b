"""Removes the archive's copy of a line that also stands in a live file.

A merge leaves one when a machine rotates a day while another edits it; so can a run that is cut short.
"""

from hubtool.hub import files
from hubtool.hub.dated import tidy
from hubtool.hub.draft import Draft
from hubtool.hub.item_line import BLOCK_ID, ItemLine
from hubtool.hub.locate import ids_in
from hubtool.markdown.headings import words


def drop_doubles(draft: Draft) -> None:
    live = {**ids_in(draft, files.LOG), **ids_in(draft, files.PATTERNS)}
    for name in draft.own_files():
        if name in files.THREE_FILES or live.keys().isdisjoint(BLOCK_ID.findall(_text(draft, name))):
            continue
        for memory_id, copy in ids_in(draft, name).items():
            memory = draft.memories.by_id.get(memory_id)
            if memory is None or memory_id not in live or not copy.is_editable:
                continue
            section, last = draft.parsed(name).find(copy.lines[-1])
            wording = words(ItemLine.parse(copy.text).wording(memory.project))
            draft.release(copy.lines)
            if draft.wrote(copy.text) or wording in (words(memory.text), words(memory.remembered.text)):
                section.remove(last + 1 - len(copy.lines), last + 1)
                while (
                    last < len(section.body) and section.body[last].startswith(" ") and draft.wrote(section.body[last])
                ):
                    section.remove(last, last + 1)
                tidy(draft, name, section)
            else:  # it has wording of its own, which stays
                section.body[last] = BLOCK_ID.sub("", section.body[last]).rstrip()


def _text(draft: Draft, name: str) -> str:
    return (draft.read(name) or b"").decode("utf-8", "replace")
