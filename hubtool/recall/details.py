"""All that the hub knows of one memory or record. It needs no log."""

from collections.abc import Iterator
from datetime import date, datetime

from msgspec import Struct, field

from hubtool.agents.redact import admit
from hubtool.editing.transaction import read_hub
from hubtool.errors import HubtoolError
from hubtool.extract.records.exchange import Exchange
from hubtool.extract.records.record import Record
from hubtool.hub.draft import Draft
from hubtool.hub.location import Hub
from hubtool.kinds.record.notes import read_record, record_id
from hubtool.kinds.trust import MEANINGS, Ground, Vetted, ground
from hubtool.store import events
from hubtool.store.state import PURGED, Memory
from hubtool.terminal import counted

_ORIGINS = {"logs": "from the logs", "model": "from the logs, by a model", "hand": "by hand"}


class Said(Struct):
    quote: str  # empty when it was purged
    at: datetime
    project: str
    session: str
    log: str
    line: int
    turn: str
    before: str = ""  # the assistant's words that it answers
    said: str = ""  # the person's message around the quote
    after: str = ""  # the assistant's answer


class Step(Struct):
    at: datetime
    event: str


class Details(Struct):
    id: str
    kind: str
    text: str
    status: str
    ground: Ground
    day: date = field(name="date")
    project: str
    file: str | None
    count: int
    evidence: list[Said]
    history: list[Step]
    confidence: str | None
    last_verified: datetime | None
    stale_refs: tuple[str, ...]
    discard_reason: str | None
    materialized_to: str | None
    vetted: bool  # a model has worded or confirmed it
    record: str | None  # the id of the record of the session in which it was first said
    passages: list[str]  # a record's, each with its label


def details(hub: Hub, given: str) -> Details:
    if given.rpartition(":")[0].lower().endswith(".md"):
        raise HubtoolError(f"{given} is a line of a note, which has no history here. Open the note, or use git log.")
    draft = read_hub(hub)
    memories = draft.memories
    memory = memories.find(given)
    said = [Said(s.quote, s.at, s.project, s.session, s.log_name, s.line, s.turn) for s in memory.evidence]
    if said and (exchange := memories.facts.of(Exchange).get(memory.id)):
        said[0].before, said[0].said, said[0].after = exchange.before, exchange.said, exchange.after
    own = _record(draft, memory)
    of_session = memories.records.get(record_id(said[0].session)) if said else None
    return Details(
        id=memory.id,
        kind=memory.kind,
        text=admit(own.title) if own else memory.text,
        status=memory.status,
        ground=ground(memories, memory),
        day=memory.day,
        project=memory.project,
        file=None if memory.is_gone else memory.file or None,
        count=memory.count,
        evidence=said if memory.is_item else sorted(said, key=lambda source: source.at),
        history=list(_history(memory)),
        confidence=memory.confidence,
        last_verified=memory.last_verified,
        stale_refs=memory.stale_refs,
        discard_reason=memory.reason if memory.status == "discarded" else None,
        materialized_to=memory.link if memory.status == "materialized" else None,
        vetted=memory.id in memories.facts.of(Vetted),
        record=of_session.id if of_session and not of_session.is_gone and of_session is not memory else None,
        passages=admit(own.prose()).splitlines()[1:] if own else [],
    )


def _record(draft: Draft, memory: Memory) -> Record | None:
    return read_record(draft, memory.file) if memory.family == "record" and memory.file and not memory.is_gone else None


def describe(found: Details) -> str:
    is_purged = found.discard_reason == PURGED
    facts = [found.id, found.kind, found.project, str(found.day), found.status]
    fields = {
        "Ground": "" if is_purged else f"{found.ground}: {MEANINGS[found.ground]}",
        "Stands in": found.file or ("" if found.status in ("discarded", "superseded") else "no file"),
        "Count": str(found.count) if found.id.startswith(("p-", "l-", "r-")) else "",
        "Session's record": found.record,
        "Model": "worded or confirmed it" if found.vetted else "",
        "Discard reason": found.discard_reason,
        "Materialized to": found.materialized_to,
        "Confidence": found.confidence,
        "Last verified": f"{found.last_verified:%Y-%m-%d %H:%M}" if found.last_verified else "",
        "Stale references": ", ".join(found.stale_refs),
    }
    lead = {"learning": "Seen:", "recipe": "Passed:", "record": "Began:"}.get(found.kind, "Said:")
    parts = [
        ["  ".join(filter(None, facts)), f"  {'(its words were purged)' if is_purged else found.text}"],
        [f"{name}: {value}" for name, value in fields.items() if value],
        found.passages,
        [lead, *(line for source in found.evidence for line in _source_lines(source))] if found.evidence else [],
        ["History:", *(f"  {step.at:%Y-%m-%d %H:%M}  {step.event}" for step in found.history)],
    ]
    return "\n\n".join("\n".join(lines) for lines in parts if lines)


def _source_lines(source: Said) -> Iterator[str]:
    facts = [f"{source.at:%Y-%m-%d %H:%M}", source.project, source.session and f"session {source.session}"]
    yield f"  {'  '.join(filter(None, facts))}"
    if source.before:
        yield f"    Assistant: {source.before}"
    if source.quote:
        yield f'    "{source.said or source.quote}"'
    if source.after:
        yield f"    Assistant: {source.after}"
    if source.log:
        yield f"    {source.log}:{source.line}" if source.line else f"    {source.log}"


def _history(memory: Memory) -> Iterator[Step]:
    for position, entry in enumerate(memory.history):
        match event := entry.event:
            case events.Remembered() if position == 0:
                first = f' as "{event.text}"' if event.text != memory.text else ""
                yield Step(entry.at, f"remembered {_ORIGINS[event.origin]}{first}")
            case events.Observed():
                yield Step(entry.at, f"seen {counted(len(event.evidence), 'more time')}")
            case events.Marked():
                yield Step(event.when or entry.at, _marked(event))
            case events.Reworded():
                wording = f' to "{event.text}"' if event.text else ""
                yield Step(entry.at, f"reworded{' by hand' if event.by_hand else ''}{wording}")
            case events.Verified():
                verdict = f"{event.confidence} confidence" if event.confidence else "no verdict"
                yield Step(entry.at, f"checked against the code: {verdict}")
            case events.Pinned():
                pins = ["pinned"] * event.top + ["made to hold everywhere"] * event.everywhere
                yield Step(entry.at, " and ".join(pins) or "unpinned")
            case events.Moved():
                yield Step(entry.at, f"moved to {event.project or 'no project'}")
            case events.Rekinded():
                yield Step(entry.at, f"made a {event.kind}")
            case events.Purged():
                yield Step(entry.at, "purged")


def _marked(event: events.Marked) -> str:
    link = f" ({event.link})" if event.link and event.link not in event.reason else ""
    return f"{event.status}: {event.reason}{link}" if event.reason else f"{event.status}{link}"
