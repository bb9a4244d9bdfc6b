"""Ties a memory to the words behind it."""

from hubtool.agents.session import Session, Turn
from hubtool.store.events import Evidence

LONGEST_QUOTE = 300


def evidence(session: Session, turn: Turn, quote: str) -> Evidence:
    """`quote` is part of the turn's text. A long one is cut at a word, and stays exact."""
    if len(quote) > LONGEST_QUOTE:
        space = quote.rfind(" ", LONGEST_QUOTE // 2, LONGEST_QUOTE + 1)
        quote = quote[: space if space > 0 else LONGEST_QUOTE]
    return Evidence(turn.id, turn.at, turn.project or session.project, quote, session.id, session.stored_log, turn.line)
