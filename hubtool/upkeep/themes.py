"""What a day or a week was about."""

import re
from collections.abc import Sequence

from hubtool.extract.days.topics import distinct_topics
from hubtool.store.state import Memory
from hubtool.store.stored import Activity
from hubtool.text.words import shorten

_LONGEST = 70
_REASON = re.compile(r",? because |; | \(re: ")


def theme_lines(sessions: Sequence[Activity], memories: Sequence[Memory], wanted: range) -> list[str]:
    """The topics that took the most messages. If they are too few, the firmest memories make up the number."""
    weights: dict[str, float] = {}
    projects: dict[str, str] = {}
    for session in sessions:
        for rank, topic in enumerate(session.topics, 1):
            weights[topic] = weights.get(topic, 0) + session.messages / rank**2
            projects.setdefault(topic, session.project)
    themes = distinct_topics(sorted(weights, key=lambda topic: -weights[topic]))[: wanted[-1]]
    if len(themes) < wanted[0]:
        firmest = sorted((memory for memory in memories if memory.is_item), key=lambda m: -m.remembered.strength)
        gists = {shorten(_REASON.split(m.text)[0], _LONGEST).rstrip("."): m.project for m in firmest}
        themes, projects = distinct_topics([*themes, *gists])[: wanted[0]], gists | projects
    is_mixed = len({*projects.values(), *(session.project for session in sessions)}) > 1
    return [f"- {projects[theme]}: {theme}" if is_mixed and projects[theme] else f"- {theme}" for theme in themes]
