"""One window as a model is shown it, and as its answer is checked."""

from collections.abc import Collection, Sequence
from datetime import date

import msgspec

from hubtool.consolidation.advice import Advice
from hubtool.consolidation.assignments import spent_turns
from hubtool.consolidation.window import Window
from hubtool.hub.known_patterns import known_patterns
from hubtool.hub.location import Hub
from hubtool.hub.safety import require_merged
from hubtool.hub.transaction import read_hub
from hubtool.logs.records import Session
from hubtool.model.answer import Answer
from hubtool.model.digest import MOST_TOKENS, Digest, build_digest
from hubtool.model.turns import Citables
from hubtool.model.usage import Usage
from hubtool.model.verify import verify_items, verify_topics
from hubtool.model.verify_patterns import verify_patterns

_MOST_DAYS_NAMED = 7


class Review:
    def __init__(self, hub: Hub, sessions: Sequence[Session], window: Window) -> None:
        draft = read_hub(hub)
        require_merged(draft)  # the write would refuse, so nothing should be paid for
        self._turns = Citables(sessions, window, draft.memories.erasure.turns)
        self._patterns = known_patterns(draft)
        self._remembered = spent_turns(draft.memories)

    def digest(self) -> Digest:
        return build_digest(self._turns.all, self._patterns.values(), self._remembered)

    def advice(self, answer: Answer, seen: Collection[str], left_out: Sequence[date], usage: Usage) -> Advice:
        """The model stands in for the offline extractor on the turns it has `seen`, if any of its items holds."""
        usage.drop("malformed", answer.malformed)
        usage.days_left_out = list(map(str, left_out))
        verified = verify_items(answer.items, self._turns, self._remembered, usage)
        advice = Advice(
            items=verified.items,
            topics=verify_topics(answer.topics, self._turns, usage),
            recurrences=verify_patterns(answer.patterns, self._turns, self._patterns, usage),
            note=left_out_note(left_out),
        )
        if verified.confirmed:
            advice.turns = frozenset({*seen, *verified.confirmed} - verified.fumbled)
        elif answer.items or answer.malformed:
            advice.warnings.append("no item of the model's passed the checks, so the items are the offline ones")
        advice.usage = msgspec.to_builtins(usage)
        return advice


def left_out_note(days: Sequence[date]) -> str:
    if not days:
        return ""
    named = ", ".join(map(str, days)) if len(days) <= _MOST_DAYS_NAMED else f"{days[0]} to {days[-1]}"
    return f"Over the model's cap of {MOST_TOKENS:,} tokens, and left to the offline extractor: {named}."
