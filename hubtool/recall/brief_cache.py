"""What a session's start needs of the hub, kept by project, so that its cost does not grow with the hub."""

from contextlib import suppress
from pathlib import Path

from msgspec import Raw, Struct

from hubtool import __version__
from hubtool.consolidate.progress import Progress
from hubtool.hub.location import Hub
from hubtool.hub.stamps import hub_stamp
from hubtool.recall.brief_text import Fact
from hubtool.storage import load_record, save_record, stamp
from hubtool.store.ids import short_hash


class Kept(Struct):
    stamp: str  # of the hub, taken before it was read
    notes: dict[str, tuple[int, int]]  # the stamps of the records that the facts quote
    facts: list[Fact]
    progress: Progress
    excerpt: Raw  # decoded only when there is something unread to add to it
    proposals: int  # that wait for the person
    vanished: int  # memories whose lines are gone


def stamp_of(hub: Hub) -> str:
    return f"{__version__} {hub_stamp(hub)}"


def is_fresh(hub: Hub, kept: Kept) -> bool:
    return kept.stamp == stamp_of(hub) and all(stamp(hub.root / name) == was for name, was in kept.notes.items())


def load_kept(hub: Hub, project: str) -> Kept | None:
    return load_record(_file(hub, project), Kept)


def save_kept(hub: Hub, project: str, kept: Kept) -> None:
    with suppress(OSError):
        save_record(_file(hub, project), kept, durable=False)


def _file(hub: Hub, project: str) -> Path:
    return hub.cache_dir / "briefs" / f"{short_hash(project, length=12)}.json"
