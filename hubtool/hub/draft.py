"""A hub as read, with changes not yet written."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import date
from functools import partial
from pathlib import Path

from hubtool.errors import HubtoolError
from hubtool.findings import Finding
from hubtool.hub import files
from hubtool.hub.location import Hub
from hubtool.markdown.outline import UnreadableMarkdown
from hubtool.markdown.page import Page, Section
from hubtool.storage import read_optional
from hubtool.store import events
from hubtool.store.events import Entry, Event
from hubtool.store.facts import Fact, Facts
from hubtool.store.ids import line_digest
from hubtool.store.reading import parsed_ledger, store_files
from hubtool.store.state import Meant, Memories

_WITHIN_BLOCK = 6  # characters of a digest, which tell the few lines of one block apart


@dataclass
class Edits:
    """The changes to the markdown so far. A copy is a point to go back to."""

    pages: dict[str, Page] = field(default_factory=dict)
    blocks: dict[str, frozenset[str]] = field(default_factory=dict)  # the digests of each block that was shown
    claimed: set[str] = field(default_factory=set)  # the digests of all lines written now
    released: set[str] = field(default_factory=set)  # and of other lines that were replaced on purpose

    def copy(self) -> "Edits":
        pages = {name: page.copy() for name, page in self.pages.items()}
        return Edits(pages, dict(self.blocks), set(self.claimed), set(self.released))


@dataclass
class Holdback:
    """What a run keeps out of the three files to stay within its budget."""

    memories: set[str] = field(default_factory=set)  # their lines go to the archive
    days: set[date] = field(default_factory=set)  # so do their topics and quotes
    terse: set[str] = field(default_factory=set)  # patterns that show one quote


class Draft:
    """Record events and edit pages here; the transaction writes both, or neither. Names are relative to the hub."""

    def __init__(
        self, hub: Hub, memories: Memories | None = None, meanings: Callable[[Facts], Meant] = lambda _: {}
    ) -> None:
        """With `memories`, the store is not read, and the draft is not one to write."""
        self.hub = hub
        self.originals: dict[str, bytes | None] = {}
        self.replacements: dict[str, bytes | None] = {}  # files that are written whole; None removes one
        self.state_files: dict[Path, bytes | None] = {}  # this machine's, written in the same transaction
        self.homes: dict[str, bytes] = {}  # the files that kinds keep, each as a new one starts
        self.edits = Edits()
        self.holdback = Holdback()
        self.created: set[str] = set()  # pages to write even if they stay as a new one starts
        self.entries: list[Entry] = []
        self.facts: list[Fact] = []
        self.unshown: list[Event] = []  # events that the markdown does not show yet
        self.due_days: set[date] = set()  # days to show again, even in the archive
        self.findings: list[Finding] = []
        self.erases_all_stores = False  # tombstones are applied to other writers' files too
        self.resting: set[str] = set()  # archives that are as this machine's last write left them
        self.is_merged = False  # the store or an archive has changed in another way, as by a merge
        self.is_shown = False
        self.shows_pages = False  # project pages are brought up to date even if no memory changes
        self._paths: dict[str, Path] = {}
        stores = {name: self.read(name) or b"" for name in store_files(hub.root)} if memories is None else {}
        self.ledger = parsed_ledger(stores)
        self.memories = memories or Memories.from_ledger(self.ledger, meanings)
        self.run = max(self.ledger.runs.values(), default=0) + 1
        for name, line in self.ledger.damaged:
            self.report(name, "this line is damaged and was skipped. Delete it.", line)

    def record(self, event: Event, *, shown: bool = False) -> None:
        """Add to the ledger. `shown` is for what the markdown says already."""
        if isinstance(event, events.Purged):
            self.memories.purge(event)
        entry = Entry(self.run, self.hub.context.now, self.memories.erasure.erase_event(event))
        self.entries.append(entry)
        self.memories.apply(self.hub.writer, entry)
        if not shown:
            self.unshown.append(entry.event)

    def keep(self, fact: Fact) -> None:
        """Add to the ledger, unless it holds this already."""
        if self.memories.facts.of(type(fact)).get(fact.id) != fact:
            self.facts.append(fact)
            self.memories.facts.add(fact, self.hub.writer, self.run, self.hub.context.now)

    def report(self, name: str, message: str, line: int = 1) -> None:
        self.findings.append(Finding("hub-structure", name, line, "warning", message))

    def path(self, name: str) -> Path:
        """The file of this name; one of the three may be spelt in another case."""
        if name not in self._paths:
            path = self.hub.root / name
            if name in files.THREE_FILES and not path.exists() and self.hub.root.is_dir():
                path = next((other for other in self.hub.root.iterdir() if other.name.lower() == name.lower()), path)
            self._paths[name] = path
        return self._paths[name]

    def read(self, name: str) -> bytes | None:
        """The file as it was when first read, or None if it was missing."""
        if name not in self.originals:
            self.originals[name] = read_optional(self.path(name))
        return self.originals[name]

    def write(self, name: str, content: bytes | None) -> None:
        """Replace or remove a whole file. To keep the person's lines safe, edit a `page` instead."""
        self.read(name)
        self.edits.pages.pop(name, None)
        self.replacements[name] = content

    def page(self, name: str, new: bytes | None = None, *, block: str = "") -> Page:
        """The note, to edit. One that is missing or blank starts as `new`, and is written only if it then changes."""
        if name not in self.edits.pages:
            self.created.update([name] if self.replacements.get(name) else [])
            content = self.replacements.pop(name) if self.replacements.get(name) else self.read(name)
            start = content if content and content.strip() else new or self.homes.get(name) or files.new_file(name)
            with naming(name):
                page = Page(start, partial(self.wrote, block=block) if self.memories.writings else None)
                require_utf8(start)
            self.edits.pages[name] = page
        return self.edits.pages[name]

    def content(self, name: str) -> bytes:
        """The file as this draft leaves it so far."""
        if name in self.replacements:
            return self.replacements[name] or b""
        page = self.edits.pages.get(name)
        return page.render() if page and page.is_parsed else self.read(name) or b""

    def sections(self, name: str) -> list[Section]:
        with naming(name):
            return self.page(name).sections

    def parsed(self, name: str) -> Page:
        """The page with its sections found, so that a fault in it is reported with its name."""
        self.sections(name)
        return self.page(name)

    def is_own(self, name: str) -> bool:
        """Whether hubtool may edit memories' lines in this file."""
        return files.is_own(name) or name in self.homes

    def own_files(self) -> list[str]:
        """The three files, the kinds' own and the archives, as far as they exist or have been started."""
        archives = (f"{files.ARCHIVE}/{path.name}" for path in (self.hub.root / files.ARCHIVE).glob("[!.]*.md"))
        homes = (name for name in self.homes if self.path(name).is_file())
        others = {*files.without_copies([*homes, *archives, *filter(self.is_own, self.edits.pages)])}
        return [*files.THREE_FILES, *sorted(others - {*files.THREE_FILES}, key=lambda n: (n not in self.homes, n))]

    @property
    def undoes(self) -> bool:
        """Then `memories` still hold the run that is taken back."""
        return any(isinstance(entry.event, events.Undone) for entry in self.entries)

    def still_resting(self) -> set[str]:
        """The resting archives that this draft has neither opened nor changed a memory of."""
        changes = (*(entry.event for entry in self.entries), *self.unshown)
        changed = (self.memories.by_id.get(getattr(event, "id", "")) for event in changes)
        return (
            self.resting
            - self.edits.pages.keys()
            - self.replacements.keys()
            - {memory.file for memory in changed if memory}
        )

    def claim(self, line: str) -> str:
        """Note that hubtool wrote this line, so that it may replace it for as long as it is unedited."""
        self.edits.claimed.add(line_digest(line))
        return line

    def note_shown(self, block: str, lines: Iterable[str]) -> None:
        digests = frozenset(map(line_digest, lines))
        self.edits.blocks[block] = self.edits.blocks.get(block, frozenset()) | digests
        self.edits.claimed |= digests

    def wrote(self, line: str, block: str = "") -> bool:
        digest = line_digest(line)
        is_known = digest in self.memories.written or digest in self.edits.claimed
        return is_known or (block in self.memories.shown and self.was_shown(block, line))

    def was_shown(self, block: str, line: str, section: object = "") -> bool:
        """Whether the block had this line when it was last written."""
        if block not in self.memories.shown:
            return self.wrote(f"{section}: {line}")  # see `first_time`
        return f" {line_digest(line)[:_WITHIN_BLOCK]}" in f" {self.memories.shown[block]}"

    def first_time(self, place: object, line: str) -> bool:
        """True once for each line and place, so that a line the person removed is not written there again."""
        mark = f"{place}: {line}"
        return not self.wrote(mark) and bool(self.claim(mark))

    def shown_event(self) -> events.Shown | None:
        """What the ledger does not yet know of the lines written."""
        known, edits = self.memories.shown, self.edits
        blocks = {key: " ".join(sorted(digests)) for key, digests in sorted(edits.blocks.items())}
        blocks = {key: digests for key, digests in blocks.items() if digests != known.get(key, "")}
        loose = edits.claimed - self.memories.written - {each for digests in edits.blocks.values() for each in digests}
        return events.Shown(blocks, " ".join(sorted(loose))) if blocks or loose else None

    def release(self, lines: Iterable[str]) -> None:
        """Note that these lines are a memory's own, and are being replaced or removed on purpose."""
        self.edits.released.update(map(line_digest, lines))


def require_utf8(content: bytes) -> None:
    try:
        content.decode()
    except UnicodeDecodeError as error:
        line = content.count(b"\n", 0, error.start) + 1
        raise UnreadableMarkdown("it is not UTF-8 text. Save it as UTF-8.", line) from None


@contextmanager
def naming(name: str) -> Iterator[None]:
    """Adds the file and line to a complaint about markdown."""
    try:
        yield
    except UnreadableMarkdown as error:
        raise HubtoolError(f"{name}:{error.line}: {error} Nothing was written.") from None
