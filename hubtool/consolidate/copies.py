"""A resumed session copies its history into a new log. What an earlier run read of it is not read again."""

from collections.abc import Callable, Collection, Sequence

from hubtool.agents.session import Session, Turn
from hubtool.extract.records.find import echo_of
from hubtool.kinds.record.notes import is_named_after


def drop_copies(sessions: Sequence[Session], is_copy: Callable[[Session, Turn], bool], purged: Collection[str]) -> None:
    """A title or a summary is copied too, and may repeat the words of a turn that was purged."""
    gone = [turn for session in sessions for turn in session.turns if turn.id in purged] if purged else []
    said = [turn.text for turn in gone]
    echoes = echo_of(said)
    for session in sessions:
        if any(turn.project == session.project for turn in gone):
            session.title = "" if is_named_after(session.title, said) else session.title
            session.replies = [each for each in session.replies if each.kind != "summary" or not echoes(each.text)]
        own = [turn for turn in session.turns if not is_copy(session, turn)]
        if len(own) < len(session.turns):
            session.turns = own
            session.replies = [each for each in session.replies if own and each.at >= own[0].at]
            session.commands = [each for each in session.commands if own and each.at >= own[0].at]
            session.signals = [each for each in session.signals if own and each.at >= own[0].at]
