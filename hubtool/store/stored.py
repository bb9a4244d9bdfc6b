"""The parts that events are made of. They are the file format too: see docs/formats.md before changing one."""

from datetime import date, datetime

from msgspec import Struct


class Evidence(Struct, frozen=True, omit_defaults=True):
    """The exact words behind a memory, and where they were said."""

    turn: str
    at: datetime  # with the offset of the place where it was said
    project: str
    quote: str
    session: str = ""
    log: str = ""  # relative to the logs folder
    line: int = 0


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
