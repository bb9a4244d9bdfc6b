"""Notes and the ledger are whole, so that hubtool and other tools can read them.

This finds:

- conflict markers that a merge left behind;
- `<!-- SESSIONS:START -->` without its `<!-- SESSIONS:END -->`, or the reverse;
- a fence or comment that never closes, and so hides the sections below it;
- a memory id (`^d-4k2p9x`) that ends two lines anywhere in the hub, or another block id twice in one note;
- a damaged line in the ledger;
- a note that is not text, or is past the limits of 10 million characters and 200,000 lines.
"""

import re
from collections import defaultdict
from collections.abc import Iterator

from hubtool.markdown.prose import may_be_unclosed
from hubtool.rules import Note, Problem, Scope
from hubtool.rules._api import numbered
from hubtool.rules._links import block_ids
from hubtool.store.ids import ID_PATTERN

SEVERITY = "error"
FILES = ("*.md", "/.hubtool/ledger/*.jsonl", "/.hubtool/records/*.jsonl")

_APPENDED_TO = ("conversation-log.md", "patterns.md", "CONTEXT.md")  # here the next section would be hidden
_CONFLICT = re.compile(r"^(?:<{7}(?= |$)|>{7}(?= \S))", re.MULTILINE)
_SESSION_MARKER = re.compile(r"<!-- *SESSIONS:(START|END) *-->")
_HEADING = re.compile(r"^ {0,3}#{1,6}[ \t]+\S", re.MULTILINE)
_MEMORY_ID = re.compile(ID_PATTERN)


def check(scope: Scope, options: object) -> Iterator[Problem]:
    for note in scope.notes():
        if note.unreadable:
            yield note.unreadable
        yield from _conflicts(note)
        yield from _session_markers(note)
        yield from _unclosed(note)
    yield from _duplicate_ids(scope)
    yield from _damaged_ledger(scope)


def _conflicts(note: Note) -> Iterator[Problem]:
    if "<<<<<<<" not in note.text and ">>>>>>>" not in note.text:
        return
    is_open = False
    for line, found in numbered(_CONFLICT, note.prose):
        if found[0].startswith("<") or not is_open:
            yield Problem(note.name, line, "conflict marker. Keep the right lines, and delete the markers.")
        is_open = found[0].startswith("<")


def _session_markers(note: Note) -> Iterator[Problem]:
    if "SESSIONS:" not in note.text:
        return
    unpaired = "unpaired session marker. Add its `<!-- SESSIONS:{} -->`, or delete it."
    opened = 0
    for line, found in numbered(_SESSION_MARKER, note.prose):
        if found[1] == "START" and opened:
            yield Problem(note.name, opened, unpaired.format("END"))
        elif found[1] == "END" and not opened:
            yield Problem(note.name, line, unpaired.format("START"))
        opened = line if found[1] == "START" else 0
    if opened:
        yield Problem(note.name, opened, unpaired.format("END"))


def _unclosed(note: Note) -> Iterator[Problem]:
    fault = "unclosed {}, which hides everything below it. Close it."
    if may_be_unclosed(note.lines) and (block := note.outline.unclosed):
        if note.name in _APPENDED_TO or any(map(_HEADING.match, note.lines[block.start :])):
            html = "comment" if "<!--" in note.lines[block.start] else "HTML block"
            yield Problem(note.name, block.start + 1, fault.format("fence" if block.kind == "code" else html))
    elif "%%" in note.text and note.prose.count("%%") % 2:
        above, _, below = note.prose.rpartition("%%")
        if above[-1:] in ("", "\n") and _HEADING.search(below):
            yield Problem(note.name, above.count("\n") + 1, fault.format("`%%` comment"))


def _duplicate_ids(scope: Scope) -> Iterator[Problem]:
    """Reported on each line but the first; the lines in files that are not being checked come first."""
    checked = set(scope.files)
    found = [(note.name, line, name) for note in scope.notes() for line, name in block_ids(note)]
    if any(_MEMORY_ID.fullmatch(name) for _, _, name in found):
        with_ids = scope.notes_holding(*{f"^{name[:2]}" for _, _, name in found if _MEMORY_ID.fullmatch(name)})
        others = (note for note in with_ids if note.name not in checked and scope.applies_to(note.name))
        found = [(note.name, line, name) for note in others for line, name in block_ids(note)] + found
    places: dict[tuple[str, str], list[tuple[str, int]]] = defaultdict(list)
    for file, line, name in found:
        places["" if _MEMORY_ID.fullmatch(name) else file, name].append((file, line))
    for (_, name), (first, *repeats) in places.items():
        for file, line in repeats:
            yield Problem(file, line, f"duplicate id ^{name}, also at {first[0]}:{first[1]}. Remove it from the copy.")


def _damaged_ledger(scope: Scope) -> Iterator[Problem]:
    for name in (name for name in scope.files if name.endswith(".jsonl")):
        from hubtool.store.reading import damaged_lines

        for line in damaged_lines(scope.read(name)):
            yield Problem(name, line, "damaged ledger line, which hubtool skips. Restore it from git, or delete it.")
