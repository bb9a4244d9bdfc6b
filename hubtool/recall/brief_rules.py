"""A project's standing rules, ranked by how sure and how often said. Age does not count."""

from hubtool.memory.state import Memory

REMEMBERED_AGAIN = "remembered again"  # the reason of the mark that `remember` leaves on what the hub had already


def is_vouched_for(memory: Memory) -> bool:
    """The person gave it to `remember`."""
    return memory.is_item and (memory.remembered.origin == "hand" or memory.reason == REMEMBERED_AGAIN)
