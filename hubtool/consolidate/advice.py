"""How a model takes part in a run: it judges what the offline steps made of the same turns."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from datetime import date, datetime
from pathlib import Path
from typing import Any

from msgspec import Struct

from hubtool.agents.session import Session
from hubtool.extract.window import Window
from hubtool.hub.location import Hub
from hubtool.kinds.trust import Vetted as Vetted
from hubtool.store.facts import Fact
from hubtool.store.kinds import ItemKind
from hubtool.store.stored import Evidence


class Reviewed(Fact, frozen=True):
    """One batch that a model has answered. It is not shown those turns again."""

    model: str
    seen: str  # the turns' short ids, with spaces between


class AdvisedItem(Struct, frozen=True):
    kind: ItemKind
    text: str
    evidence: Evidence
    place: int
    owner: str = ""
    files: tuple[str, ...] = ()
    is_quote: bool = False  # the model's wording failed, so `text` is the person's


class AdvisedPattern(Struct, frozen=True):
    id: str
    kind: str
    name: str
    evidence: tuple[Evidence, ...]


class AdvisedTopics(Struct, frozen=True):
    session: str
    day: date
    topics: tuple[str, ...]


class Judgement(Struct):
    """The answer to one batch, already verified against its turns."""

    reviewed: Reviewed
    items: list[AdvisedItem]
    patterns: list[AdvisedPattern]
    topics: list[AdvisedTopics]
    wordings: dict[str, str]  # of learnings and records, by id
    passed_over: set[str]  # turns in which the model found nothing beyond `items`
    withdrawn: set[str]  # turns and memories that it expressly turned down


class Backlog(Struct):
    """Turns that a model was to see, and did not get to."""

    model: str
    since: datetime
    turns: set[str]


@dataclass
class Advice:
    """It goes through the same ledger, promises and budget as anything else."""

    judgements: list[Judgement] = field(default_factory=list)
    state_files: dict[Path, bytes | None] = field(default_factory=dict)  # written with the hub, or not at all
    warnings: list[str] = field(default_factory=list)
    usage: dict[str, Any] | None = None  # for the report


Advisor = Callable[[Sequence[Session], Window], Advice]


def backlog_file(hub: Hub, *, by_hand: bool = False) -> Path:
    """`by_hand` is for `digest` and `--proposals`, which no run resumes by itself."""
    return hub.state_dir / ("digest-backlog.json" if by_hand else "model-backlog.json")


def has_backlog(hub: Hub) -> bool:
    return backlog_file(hub).exists()
