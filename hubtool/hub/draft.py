"""A hub as read, with changes not yet written."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path

from hubtool.errors import HubtoolError
from hubtool.findings import Finding
from hubtool.hub import files
from hubtool.hub.location import Hub
from hubtool.hub.project_lookup import apply_project_names
from hubtool.markdown.outline import UnreadableMarkdown
from hubtool.markdown.page import Page, Section
from hubtool.storage import read_optional
from hubtool.store import events
from hubtool.store.events import VERSION, Entry, Event
from hubtool.store.facts import Fact
from hubtool.store.ids import line_digest
from hubtool.store.ledger import STORE_DIRS, Ledger, parse_ledger
from hubtool.store.records_store import routed
from hubtool.store.state import Memories


@dataclass
class Edits:
    """The changes to the markdown so far. A copy is a point to go back to."""

    pages: dict[str, Page] = field(default_factory=dict)
    claimed: set[str] = field(default_factory=set)  # digests of lines written now
    released: set[str] = field(default_factory=set)  # digests of other lines that were replaced on purpose

    def copy(self) -> "Edits":
        pages = {name: page.copy() for name, page in self.pages.items()}
        return Edits(pages, set(self.claimed), set(self.released))


class Draft:
    """Record events and edit pages here; the transaction writes both, or neither. Names are relative to the hub."""

    def __init__(self, hub: Hub, memories: Memories | None = None) -> None:
        """With `memories`, the stores are not read, and the draft is not one to write."""
        self.hub = hub
        self.originals: dict[str, bytes | None] = {}
        self.replacements: dict[str, bytes | None] = {}  # files that are written whole; None removes one
        self.state_files: dict[Path, bytes | None] = {}  # this machine's, written in the same transaction
        self.edits = Edits()
        self.created: set[str] = set()  # pages to write even if they stay as a new one starts
        self.entries: list[Entry] = []
        self.facts: list[Fact] = []
        self.unshown: list[Event] = []  # events that the markdown does not show yet
        self.findings: list[Finding] = []
        self.erases_all_stores = False  # tombstones are applied to other writers' files too
        self.resting: set[str] = set()  # archives whose lines are known to match the ledger
        self.is_shown = False
        self.shows_pages = False  # project pages are brought up to date even if no memory changes
        self._paths: dict[str, Path] = {}

        stores = store_files(hub) if memories is None else []
        self.ledger = ledger = _parsed(tuple((name, self.read(name) or b"") for name in stores))
        self.memories = memories or Memories.from_ledger(ledger)
        if memories is None:
            apply_project_names(hub, self.memories)
        self.run = max(ledger.runs.values(), default=0) + 1
        for name, line in ledger.damaged:
            self.report(name, "this line is damaged and was skipped. Delete it.", line)

    def record(self, event: Event, *, shown: bool = False) -> None:
        """Add to the ledger. `shown` is for what the markdown says already."""
        if isinstance(event, events.Purged):
            self.memories.erasure.add(event)
        entry = Entry(VERSION, self.run, self.hub.context.now, self.memories.erasure.erase_event(event))
        self.entries.append(entry)
        self.memories.apply(self.hub.writer, entry)
        if not shown:
            self.unshown.append(entry.event)

    def keep(self, fact: Fact) -> None:
        """Add to the records store, unless it holds this already."""
        if self.memories.facts.of(type(fact)).get(fact.id) != fact:
            self.facts.append(fact)
            self.memories.facts.add(fact)

    def is_in_ledger(self, entry: Entry) -> bool:
        """Whether it goes to the ledger, rather than to the records store."""
        return any(isinstance(line, Entry) for line in routed(entry, self.memories.subject_of(entry.event)))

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
        self.replacements[name] = content

    def page(self, name: str, new: bytes | None = None) -> Page:
        """The note, to edit. One that is missing or blank starts as `new`, and is written only if it then changes."""
        if name not in self.edits.pages:
            content = self.read(name)
            start = content if content and content.strip() else new or files.new_file(name)
            with naming(name):
                page = Page(start, self.wrote if self.memories.written else None)
                require_utf8(start)
            self.edits.pages[name] = page
        return self.edits.pages[name]

    def sections(self, name: str) -> list[Section]:
        with naming(name):
            return self.page(name).sections

    def parsed(self, name: str) -> Page:
        """The page with its sections found, so that a fault in it is reported with its name."""
        self.sections(name)
        return self.page(name)

    def own_files(self) -> list[str]:
        """The three files, the learnings and the archives, as far as they exist or have been started."""
        archives = (f"{files.ARCHIVE}/{path.name}" for path in (self.hub.root / files.ARCHIVE).glob("[!.]*.md"))
        learnings = [files.LEARNINGS] if self.path(files.LEARNINGS).is_file() else []
        started = (name for name in self.edits.pages if files.is_own(name) and name not in files.THREE_FILES)
        others = files.without_copies([*learnings, *archives, *started])
        return [*files.THREE_FILES, *sorted(others, key=lambda name: (name != files.LEARNINGS, name))]

    @property
    def undoes(self) -> bool:
        """Then `memories` still hold the run that is taken back."""
        return any(isinstance(entry.event, events.Undone) for entry in self.entries)

    def still_resting(self) -> set[str]:
        """The resting archives that this draft has neither opened nor changed a memory of."""
        changes = (*(entry.event for entry in self.entries), *self.unshown)
        changed = (self.memories.by_id.get(getattr(event, "id", "")) for event in changes)
        return self.resting - self.edits.pages.keys() - {memory.file for memory in changed if memory}

    def claim(self, line: str) -> str:
        """Note that hubtool wrote this line, so that it may replace it for as long as it is unedited."""
        self.edits.claimed.add(line_digest(line))
        return line

    def wrote(self, line: str) -> bool:
        digest = line_digest(line)
        return digest in self.memories.written or digest in self.edits.claimed

    def first_time(self, place: object, line: str) -> bool:
        """True once for each line and place, so that a line the person removed is not written there again."""
        mark = f"{place}: {line}"
        return not self.wrote(mark) and bool(self.claim(mark))

    def release(self, lines: Iterable[str]) -> None:
        """Note that these lines are a memory's own, and are being replaced or removed on purpose."""
        self.edits.released.update(map(line_digest, lines))


def store_files(hub: Hub) -> list[str]:
    """Every writer's files, the ledger's first."""
    return [f"{folder}/{path.name}" for folder in STORE_DIRS for path in sorted((hub.root / folder).glob("*.jsonl"))]


def read_ledger(hub: Hub) -> Ledger:
    return _parsed(tuple((name, read_optional(hub.root / name) or b"") for name in store_files(hub)))


@lru_cache(maxsize=1)
def _parsed(stores: tuple[tuple[str, bytes], ...]) -> Ledger:
    """A run looks at the stores before it takes the lock, and again after."""
    return parse_ledger(dict(stores))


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
