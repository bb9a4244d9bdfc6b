"""Names the work of a session."""

from collections.abc import Iterable


def distinct_topics(topics: Iterable[str]) -> list[str]:
    return list(dict.fromkeys(topics))
