"""How a model takes part in a run: it judges what the offline steps made of the same turns."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path
from typing import Any

from msgspec import Struct

from hubtool.agents.session import Session
from hubtool.extract.window import Window
from hubtool.hub.draft import Draft
from hubtool.hub.location import Hub
from hubtool.kinds.advice import Judgement, learn_judgement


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


def learn_advice(draft: Draft, advice: Advice) -> None:
    """Call it after the offline steps."""
    draft.state_files |= advice.state_files
    for judgement in advice.judgements:
        learn_judgement(draft, judgement)


def backlog_file(hub: Hub, *, by_hand: bool = False) -> Path:
    """`by_hand` is for `digest` and `--proposals`, which no run resumes by itself."""
    return hub.state_dir / ("digest-backlog.json" if by_hand else "model-backlog.json")


def has_backlog(hub: Hub) -> bool:
    return backlog_file(hub).exists()
