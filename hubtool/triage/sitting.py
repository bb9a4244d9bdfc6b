"""How much of the queue is shown at once, and what is asked together."""

from collections import Counter
from collections.abc import Sequence

from msgspec import Struct

from hubtool.hub.location import Hub
from hubtool.triage.queue import Entry, waiting
from hubtool.triage.scope import Scope, is_learning

_MOST_LISTED = 50
_BATCH = 4

# What one sitting holds without `limit:N`: about two minutes' worth.
_SITTING = {"promote": 3, "scaffold": 2, "merge": _BATCH, "archive": 2 * _BATCH, "keep": 5}
_MOST_ALONE = 6


class Listing(Struct, frozen=True):
    proposals: list[Entry]
    left: int  # in the scope, but not shown


def listing(hub: Hub, scope: Scope, *, sitting: bool = False) -> Listing:
    queue = waiting(hub, scope)
    shown = one_sitting(queue, scope.limit) if sitting else queue[: scope.limit or _MOST_LISTED]
    return Listing(shown, len(queue) - len(shown))


def is_asked_alone(entry: Entry) -> bool:
    return entry.action in ("promote", "scaffold") or is_learning(entry.kind)


def one_sitting(queue: Sequence[Entry], limit: int | None) -> list[Entry]:
    """The first few of each action. Deferred ones are counted apart, so that they do not crowd out the rest."""
    if limit:
        return list(queue[:limit])
    taken: Counter[tuple[str, bool]] = Counter()
    alone = 0
    sitting = []
    for entry in queue:
        share = (entry.action, entry.state == "staged")
        is_alone = entry.action != "keep" and is_asked_alone(entry)
        if taken[share] < _SITTING[entry.action] and not (is_alone and alone == _MOST_ALONE):
            taken[share] += 1
            alone += is_alone
            sitting.append(entry)
    return sitting


def grouped(entries: Sequence[Entry]) -> list[list[Entry]]:
    """What is asked together. Merges go first, while the memories that they merge into are still open."""
    groups: list[list[Entry]] = []
    filling: dict[str, list[Entry]] = {}
    for entry in sorted(entries, key=lambda entry: entry.action != "merge"):
        if is_asked_alone(entry):
            groups.append([entry])
        elif 0 < len(filling.get(entry.action, ())) < _BATCH:
            filling[entry.action].append(entry)
        else:
            filling[entry.action] = [entry]
            groups.append(filling[entry.action])
    return groups
