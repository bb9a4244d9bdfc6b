"""Takes in what was said since the last consolidation, in memory only."""

from collections.abc import Sequence
from datetime import timedelta

from hubtool.consolidation.advice import Advice
from hubtool.consolidation.assignments import study_window
from hubtool.consolidation.cursor import choose_window, load_cursor
from hubtool.consolidation.learn_items import learn_items
from hubtool.consolidation.run import read_window
from hubtool.consolidation.window import Window
from hubtool.hub.draft import Draft
from hubtool.logs.discover import LogFile
from hubtool.logs.records import Session

_BEFORE_FIRST_RUN = timedelta(days=7)


def unread_sessions(draft: Draft, files: Sequence[LogFile]) -> list[Session]:
    window = _window(draft)
    return [session for session in read_window(draft.hub, files, window).sessions if session.turns[0].at < window.until]


def take_in(draft: Draft, sessions: Sequence[Session]) -> None:
    """Add to a draft that will not be written what a consolidation with no floor would add. Patterns wait."""
    window = _window(draft)
    if sessions:
        learn_items(draft, sessions, window, study_window(draft.memories, sessions, window), Advice())


def _window(draft: Draft) -> Window:
    hub = draft.hub
    return choose_window(hub, None if load_cursor(hub) else hub.context.now - _BEFORE_FIRST_RUN)
