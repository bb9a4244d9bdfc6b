"""How a second source of memories, such as a model, takes part in a run."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from datetime import date
from typing import Any

from hubtool.consolidation.window import Window
from hubtool.extract.found import Candidate, Recurrence
from hubtool.logs.records import Session


@dataclass
class Advice:
    """Already verified against the turns. It goes through the same ledger, promises and budget as anything else."""

    turns: frozenset[str] = frozenset()  # for these turns it stands in for the offline item extractor
    items: list[Candidate] = field(default_factory=list)
    topics: dict[tuple[str, date], tuple[str, ...]] = field(default_factory=dict)  # by session and day
    recurrences: list[Recurrence] = field(default_factory=list)
    note: str = ""  # a line for the log, under the window's last day with messages
    warnings: list[str] = field(default_factory=list)
    usage: dict[str, Any] | None = None  # for the report


Advisor = Callable[[Sequence[Session], Window], Advice]
