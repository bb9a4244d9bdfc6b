"""What the ledger records. These structs are the file format: see docs/architecture.md before changing one."""

from datetime import date, datetime
from typing import Literal

from msgspec import Struct

Status = Literal["open", "done", "superseded", "materialized", "archived", "discarded"]
ProposalState = Literal["staged", "resolved", "needs_review", "failed"]
Confidence = Literal["high", "medium", "low"]


class Evidence(Struct, frozen=True, omit_defaults=True):
    """The exact words behind a memory, and where they were said."""

    turn: str
    at: datetime  # with the offset of the place where it was said
    project: str
    quote: str
    session: str = ""
    log: str = ""  # its name without its folder; only the extension, if it is named after the session
    line: int = 0

    @property
    def log_name(self) -> str:
        return self.session + self.log if self.log.startswith(".") else self.log


class Quote(Struct, frozen=True):
    turn: str
    text: str  # exact
    strength: float


class Activity(Struct, frozen=True, omit_defaults=True):
    """What one session did on one local day."""

    session: str
    day: date
    project: str
    first: datetime
    last: datetime
    messages: int
    last_turn: str = ""
    hours: tuple[int, ...] = ()  # the local hours in which the person spoke
    topics: tuple[str, ...] = ()  # the best first; none holds a comma
    quotes: tuple[Quote, ...] = ()  # at most three
    status: str = ""  # one sentence on where the work stands
    branch: str = ""
    pull_requests: tuple[str, ...] = ()  # addresses
    unfinished: tuple[str, ...] = ()  # tasks


class _Event(Struct, frozen=True, omit_defaults=True, gc=False):
    """Its `type` in the file is the class's name in lower case."""


class Remembered(_Event, frozen=True):
    """A new memory, or a new record."""

    id: str
    kind: str
    text: str
    evidence: tuple[Evidence, ...]
    origin: Literal["logs", "model", "hand"] = "logs"
    strength: float = 1.0
    owner: str = ""
    files: tuple[str, ...] = ()
    key: str = ""
    prior_count: int = 0  # the count that someone else's entry had when hubtool took it over
    of_machine: bool = False  # a learning whose cause is the machine that remembered it, not a project


class Observed(_Event, frozen=True):
    """More evidence for a memory."""

    id: str
    evidence: tuple[Evidence, ...]


class Marked(_Event, frozen=True):
    """A change of status."""

    id: str
    status: Status
    reason: str = ""
    link: str = ""  # the memory that superseded or absorbed it, or where it was materialized
    by_hand: bool = False  # the person's own choice, which nothing automatic overrides
    when: datetime | None = None  # when it happened, if that was before this run


class Reworded(_Event, frozen=True):
    id: str
    text: str
    by_hand: bool = False


class Placed(_Event, frozen=True):
    """Where these memories' lines now stand. An empty `file` is nowhere; None is waiting to be written."""

    file: str | None
    ids: tuple[str, ...]


class Shown(_Event, frozen=True):
    """What hubtool wrote, as the digests of lines with spaces between them."""

    blocks: dict[str, str] = {}  # by the block's id: its lines now, and those that the person took out of it
    loose: str = ""  # lines that belong to no block

    @property
    def digests(self) -> list[str]:
        return " ".join([self.loose, *self.blocks.values()]).split()


class Worked(_Event, frozen=True):
    """A session's day. It replaces an earlier record of the same session and day."""

    activity: Activity


class Proposed(_Event, frozen=True):
    id: str
    memory: str
    action: str
    reason: str
    policy: int
    other: str = ""  # for a merge, the memory to merge into


class Settled(_Event, frozen=True):
    id: str
    state: ProposalState
    note: str = ""


class Verified(_Event, frozen=True):
    """A provenance check. With no confidence, it reached no verdict."""

    id: str
    confidence: Confidence | None = None
    stale_refs: tuple[str, ...] = ()


class Briefed(_Event, frozen=True):
    """A reader has seen a project up to these runs."""

    reader: str
    project: str
    runs: dict[str, int]  # by writer


class Purged(_Event, frozen=True):
    """A tombstone: each machine erases the words of this memory and these turns from its own file."""

    id: str
    turns: tuple[str, ...]
    sessions: tuple[str, ...]  # each as `<session> <day>`
    facts: tuple[str, ...] = ()  # of other sessions, which repeat the words; each as `<type> <id>`


class Undone(_Event, frozen=True):
    """An earlier run of the same writer no longer counts."""

    run: int


class Pinned(_Event, frozen=True):
    id: str
    top: bool = False  # it leads the brief
    everywhere: bool = False  # it holds in every project


class Moved(_Event, frozen=True):
    """It belongs to another project than the one in which it was said."""

    id: str
    project: str


class Rekinded(_Event, frozen=True):
    """An item is of another kind than it was taken for. Its id stays."""

    id: str
    kind: str


Event = (
    (Remembered | Observed | Marked | Reworded | Pinned | Moved | Rekinded | Verified | Purged)
    | (Placed | Shown | Worked)
    | (Proposed | Settled | Briefed | Undone)
)


class Entry(Struct, frozen=True, gc=False):
    """An event, as part of a run."""

    run: int  # one more than the highest in any file at the time, so order does not depend on clocks
    at: datetime
    event: Event
