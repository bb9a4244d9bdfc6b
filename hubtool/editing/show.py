"""Makes the markdown show what the ledger holds."""

from hubtool.editing.context_file import show_context
from hubtool.editing.day_log import show_days
from hubtool.hub import files
from hubtool.hub.draft import Draft
from hubtool.hub.line import BLOCK_ID, MemoryLine, reads_alike
from hubtool.hub.locate import ids_in, locate
from hubtool.kinds.base import all_kinds, kind_of


def show(draft: Draft) -> None:
    """Edits pages and records nothing, so it can be tried again from a copy of `draft.edits`."""
    draft.is_shown = True
    drop_doubles(draft)
    spots = locate(draft, but=draft.still_resting())
    for kind in all_kinds().values():
        kind.show(draft, spots)
    show_days(draft)
    show_context(draft)


def drop_doubles(draft: Draft) -> None:
    """Remove the archive's copy of a line that also stands in a live file.

    A merge leaves one when a machine rotates a day while another edits it; so can a run that is cut short.
    """
    live, resting = {**ids_in(draft, files.LOG), **ids_in(draft, files.PATTERNS)}, draft.still_resting()
    for name in (name for name in draft.own_files() if name.startswith(files.ARCHIVE) and name not in resting):
        for memory_id, copy in ids_in(draft, name).items():
            memory = draft.memories.by_id.get(memory_id)
            if memory is None or memory_id not in live or not copy.is_entry:
                continue
            wording = MemoryLine.parse(copy.text).wording(memory.project)
            is_known = draft.wrote(copy.text) or reads_alike(wording, memory.remembered.text)
            if is_known or memory.is_gone or reads_alike(wording, memory.text):
                kind_of(memory).take_out(draft, memory, copy)
            else:  # it has wording of its own, which stays
                section, last = draft.parsed(name).find(copy.lines[-1])
                draft.release(copy.lines)
                section.body[last] = BLOCK_ID.sub("", section.body[last]).rstrip()
