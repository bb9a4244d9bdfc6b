"""How much of the queue is shown at once, and what is asked together."""

from collections import Counter
from collections.abc import Sequence

from msgspec import Struct

from hubtool.hub.location import Hub
from hubtool.triage.queue import Entry, waiting
from hubtool.triage.rules import MOST_ASKED
from hubtool.triage.scope import Scope

_MOST_LISTED = 50
_BATCH = 4

# What one sitting holds without `limit:N`: about two minutes' worth.
_SITTING = {"promote": 3, "scaffold": 2, "merge": _BATCH, "archive": 2 * _BATCH, "keep": 5}


class Listing(Struct, frozen=True):
    proposals: list[Entry]
    left: int  # in the scope, but not shown


def listing(hub: Hub, scope: Scope, *, sitting: bool = False) -> Listing:
    queue = waiting(hub, scope)
    shown = one_sitting(queue, scope.limit) if sitting else queue[: scope.limit or _MOST_LISTED]
    return Listing(shown, len(queue) - len(shown))


def is_asked_alone(entry: Entry) -> bool:
    return entry.action not in ("merge", "archive", "keep") or entry.kind in ("preference", "rule", "learning")


def one_sitting(queue: Sequence[Entry], limit: int | None) -> list[Entry]:
    """Ten to decide at most, and a few of each action. Deferred ones count apart, so as to crowd out none."""
    if limit:
        return list(queue[:limit])
    taken: Counter[tuple[str, bool]] = Counter()
    sitting: list[Entry] = []
    for entry in queue:
        share = (entry.action, entry.state == "staged")
        has_room = entry.action == "keep" or len(sitting) < MOST_ASKED
        if has_room and (entry.is_rule or taken[share] < _SITTING[entry.action]):
            taken[share] += 1
            sitting.append(entry)
    return sitting


def grouped(entries: Sequence[Entry]) -> list[list[Entry]]:
    """What is asked together. After the rules come merges, while the memories that they merge into are still open."""
    groups: list[list[Entry]] = []
    filling: dict[str, list[Entry]] = {}
    for entry in sorted(entries, key=lambda entry: (not entry.is_rule, entry.action != "merge")):
        if is_asked_alone(entry):
            groups.append([entry])
        elif 0 < len(filling.get(entry.action, ())) < _BATCH:
            filling[entry.action].append(entry)
        else:
            filling[entry.action] = [entry]
            groups.append(filling[entry.action])
    return groups
