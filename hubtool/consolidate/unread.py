"""The one answer to "what is there to read?", from the hub and the logs alone."""

from collections import Counter
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass
from datetime import UTC, date, datetime, timedelta

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from hubtool.agents.discover import LogFile
from hubtool.agents.reading import Reading
from hubtool.agents.session import Session, Turn
from hubtool.consolidate.progress import LogRead, Progress, Read, joined_keys
from hubtool.context import start_of
from hubtool.extract.records.find import echo_of
from hubtool.extract.window import Floor, Window, measure_floor
from hubtool.hub.draft import Draft
from hubtool.hub.location import Hub
from hubtool.hub.sources import read_sessions
from hubtool.kinds.record.notes import is_named_after
from hubtool.storage import read_optional
from hubtool.store import events
from hubtool.store.events import Activity
from hubtool.store.ids import opaque_key
from hubtool.store.reading import read_ledger

_DAY = timedelta(hours=24)
_NEVER = datetime(1971, 1, 1, tzinfo=UTC)  # the end of a session that was rewound to its start


@dataclass
class Unread:
    window: Window
    sessions: list[Session]  # those that reach into the window, from their start to its end
    unspoken: list[Session]  # the same for those in which nothing was typed
    reading: Reading  # the same logs whole, and any others that had to be opened
    progress: Progress
    _files: list[LogFile]
    _start: datetime | None  # in a hub's first run, what lies before this is passed over
    _worked: list[Activity]

    @property
    def turns(self) -> list[Turn]:
        return [turn for turn in self.reading.turns if self.window.takes(turn)]

    @property
    def passed_over(self) -> list[Turn]:
        """The turns that lie before a hub's first window, in the run that opens it."""
        return [turn for turn in self.reading.turns if self._start and turn.at < self._start and not self._worked]

    @property
    def is_all_past(self) -> bool:
        """Whether the logs hold nothing that is dated after the window."""
        return all(_end(each) < self.window.until for each in (*self.reading.sessions, *self.reading.unspoken))

    def floor(self, per_day: int) -> Floor:
        """A day counts with all its messages, those of earlier runs too."""
        recorded = Counter({(activity.session, activity.day): activity.messages for activity in self._worked})
        seen = Counter((turn.session, turn.at.date()) for turn in self.reading.turns if turn.at < self.window.until)
        by_day: Counter[date] = Counter()
        for (_, day), messages in (recorded | seen).items():
            by_day[day] += messages
        return measure_floor(self.window, self.turns, by_day, per_day)

    def note(self, draft: Draft, *, taken: bool) -> None:
        """Record this reading. Turns that were not `taken`, as under the floor, stay unread."""
        progress = self.progress
        if sum(draft.ledger.runs.values()) != progress.runs:  # another run has come between
            progress = Progress.of(draft.ledger, draft.hub.context.now)
        start = None if progress.start else self._start
        logs = dict(self._logs_read(progress, start, taken=taken))
        if logs or start:
            draft.facts.append(Read("", logs, start, self.window.until if taken else None))

    def _logs_read(self, progress: Progress, start: datetime | None, *, taken: bool) -> Iterator[tuple[str, LogRead]]:
        by_log: dict[str, list[Session]] = {}
        for session in (*self.reading.sessions, *self.reading.unspoken):
            by_log.setdefault(session.key, []).append(session)
        given, earlier = {s.key for s in (*self.sessions, *self.unspoken)}, _Earlier(progress, self._worked, start)
        until = self.window.until
        for file in self._files:
            sessions, key = by_log.get(file.key, []), opaque_key(file.key)
            turns = [(s, turn) for s in sessions for turn in s.turns if not progress.has_read(turn.id)]
            read = {t.id: None for s, t in turns if (taken and self.window.takes(t)) or earlier.has_read(s, t)}
            left = [earlier.passed_over(session, turn.at) for session, turn in turns if turn.id not in read]
            ends = (_end(s) < until if s.key in given else earlier.passed_over(s, _end(s)) for s in sessions)
            size = file.size if all(left) and all(ends) else 0
            log = LogRead(size, joined_keys(read), passed_over=bool(start) and any(left))
            if log.turns or log.passed_over or (size and not progress.is_finished(file)):
                yield key, log


class _Earlier:
    """What earlier runs did with a turn."""

    def __init__(self, progress: Progress, worked: Sequence[Activity], start: datetime | None) -> None:
        self._progress, self._start = progress, start
        self._worked: dict[str, list[Activity]] = {}
        for activity in worked:
            self._worked.setdefault(activity.session, []).append(activity)

    def has_read(self, session: Session, turn: Turn) -> bool:
        """A release that kept no progress still recorded the span of each day that it read."""
        spans = () if opaque_key(session.key) in self._progress.sizes else self._worked.get(session.id, ())
        return self._progress.has_read(turn.id) or any(span.first <= turn.at <= span.last for span in spans)

    def is_copy(self, session: Session, turn: Turn) -> bool:
        """It was read as part of another session."""
        is_own = any(span.first <= turn.at <= span.last for span in self._worked.get(session.id, ()))
        return bool(self._worked) and not is_own and self._progress.has_read(turn.id)

    def passed_over(self, session: Session, at: datetime) -> bool:
        start = self._start or self._progress.passed_over.get(opaque_key(session.key))
        return start is not None and at < start


def find_unread(
    hub: Hub, files: Sequence[LogFile], since: datetime | None = None, until: datetime | None = None
) -> Unread:
    """Without `since`, the window is every turn not yet read. With it, every turn from then on, read or not."""
    now, end = hub.context.now, min(until or hub.context.now, hub.context.now)
    progress, worked, purged = _recorded(hub)
    if until and not since and progress.last_end(now) != progress.last_end(end):
        since = (end - _DAY).astimezone()  # a window in the past
    start = None if progress.start else _first_start(hub, worked, since, end)
    earlier = _Earlier(progress, worked, start)

    opened = [file for file in files if not progress.is_finished(file) or _may_hold(file, progress, since)]
    reading = read_sessions(hub, opened, None)
    _drop_copies(reading.sessions, earlier.is_copy, purged)
    reading.sessions = [session for session in reading.sessions if session.turns]
    if any(file.changed_since(progress.last_end(now)) for file in opened):  # an old stray file fails no run
        reading.require_any()
    if since:
        window = Window(since, max(since, end))
    else:
        turns = ((session, turn) for session in reading.sessions for turn in session.turns if turn.at < end)
        new = [t for s, t in turns if not earlier.passed_over(s, t.at) and not earlier.has_read(s, t)]
        first = min((turn.at for turn in new), default=end)
        opening = progress.last_end(first) or min(first, start or progress.start or first)
        window = Window(opening.astimezone(), end, frozenset(turn.id for turn in new))

    def reaches_window(session: Session) -> bool:
        if (start and worked) or (session.abandoned and not session.turns):  # an upgraded hub gains every log's record
            return True
        return _end(session) >= since if since else not earlier.passed_over(session, _end(session))

    reached = [_up_to(s, window.until) for s in (*reading.sessions, *reading.unspoken) if reaches_window(s)]
    sessions = [session for session in reached if session.turns]
    unspoken = [
        session
        for session in reached
        if not session.turns and (session.replies or session.commands or session.abandoned)
    ]
    understood = [file for file in opened if file.key not in reading.not_read]
    return Unread(window, sessions, unspoken, reading, progress, understood, start, worked)


def begin(draft: Draft) -> None:
    """Start the hub's history now, unless it has one, so that a first run leaves nothing out however late it comes."""
    find_unread(draft.hub, []).note(draft, taken=False)


def decline_earlier(draft: Draft) -> None:
    draft.facts.append(Read("", declined=True))


def never_read(hub: Hub, files: Sequence[LogFile], *, only_passed_over: bool = False) -> list[Turn]:
    """The turns in these logs that no run has read. Those before the first window count until they are declined."""
    progress, worked, _ = _recorded(hub)
    earlier = _Earlier(progress, worked, None)
    opened = [
        file
        for file in files
        if (opaque_key(file.key) in progress.passed_over and not progress.declined)
        or not (only_passed_over or progress.is_finished(file))
    ]
    unread = ((s, t) for s in read_sessions(hub, opened, None).sessions for t in s.turns if not earlier.has_read(s, t))
    turns = (t for s, t in unread if (not progress.declined if earlier.passed_over(s, t.at) else not only_passed_over))
    return sorted(turns, key=lambda turn: turn.at)


def _drop_copies(
    sessions: Sequence[Session], is_copy: Callable[[Session, Turn], bool], purged: Collection[str]
) -> None:
    """A resumed session copies its history into a new log. Its title may repeat the words of a purged turn."""
    gone = [turn for session in sessions for turn in session.turns if turn.id in purged] if purged else []
    said = [turn.text for turn in gone]
    echoes = echo_of(said)
    for session in sessions:
        if any(turn.project == session.project for turn in gone):
            session.title = "" if is_named_after(session.title, said) else session.title
            session.replies = [each for each in session.replies if each.kind != "summary" or not echoes(each.text)]
        own = [turn for turn in session.turns if not is_copy(session, turn)]
        if len(own) < len(session.turns):
            session.turns = own
            session.replies = [each for each in session.replies if own and each.at >= own[0].at]
            session.commands = [each for each in session.commands if own and each.at >= own[0].at]
            session.signals = [each for each in session.signals if own and each.at >= own[0].at]


def _may_hold(file: LogFile, progress: Progress, since: datetime | None) -> bool:
    """Whether a finished log is opened again. Its file time decides only if all of it was read."""
    if since is None:
        return False
    start = progress.passed_over.get(opaque_key(file.key))
    return (start is not None and since < start) or file.changed_since(start_of(since.astimezone().date()))


class _EarlierState(Struct):
    last_success_iso: str | None = None  # another scheduler's
    start: str | None = None  # the first release's


def _first_start(hub: Hub, worked: Sequence[Activity], since: datetime | None, end: datetime) -> datetime:
    """Where this hub's history began, or where whatever kept it before stopped. Else a day ago."""
    known = [activity.first for activity in worked]
    for path in (hub.root / ".consolidation-state.json", hub.state_dir / "cursor.json"):
        try:
            state = msgspec.json.decode((read_optional(path) or b"{}").decode("utf-8-sig"), type=_EarlierState)
            known.append(datetime.fromisoformat((state.last_success_iso or state.start or "").strip()).astimezone())
        except (ValueError, OverflowError, msgspec.DecodeError):
            continue
    start = min((at for at in known if at <= end), default=(hub.context.now if since else end) - _DAY)
    return min(start, since or start).astimezone()


def _recorded(hub: Hub) -> tuple[Progress, list[Activity], set[str]]:
    """What was read, the sessions' days, and the turns that were purged."""
    ledger = read_ledger(hub.root)
    found = (entry.event.activity for _, entry in ledger.entries if isinstance(entry.event, events.Worked))
    latest = {(activity.session, activity.day): activity for activity in found}
    purged = {
        turn for _, entry in ledger.entries if isinstance(entry.event, events.Purged) for turn in entry.event.turns
    }
    return Progress.of(ledger, hub.context.now), list(latest.values()), purged


def _end(session: Session) -> datetime:
    parts = (session.turns, session.signals, session.replies, session.commands)
    return max((part[-1].at for part in parts if part), default=_NEVER)


def _up_to(session: Session, until: datetime) -> Session:
    if _end(session) < until:
        return session
    parts = ("turns", "signals", "replies", "commands")
    return replace(session, **{name: [each for each in getattr(session, name) if each.at < until] for name in parts})
