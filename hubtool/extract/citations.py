"""A turn as a model's wording is held to it: which words are the person's, and where a quote stands."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from hubtool.agents.session import Session, Turn
from hubtool.extract.found import LONGEST_QUOTE, evidence
from hubtool.extract.language.pastes import own_lines
from hubtool.store.events import Evidence
from hubtool.text.letters import folded
from hubtool.text.words import sentences, tokens

FEWEST_QUOTED_WORDS = 3

_TURNS_BACK = 5
_IGNORED = frozenset('"“”‘’`*')  # a model does not copy these faithfully
_EDGES = " \n.,;:!?…。，；：！？"


class Dropped(Exception):
    """What a model gave failed a check."""

    def __init__(self, cause: str) -> None:
        self.cause = cause  # as the report counts it


class Span(NamedTuple):
    start: int
    end: int


@dataclass(eq=False)
class Citable:
    session: Session
    number: int  # of the turn in its session

    @property
    def turn(self) -> Turn:
        return self.session.turns[self.number]

    @cached_property
    def own(self) -> list[Span]:
        """Where the person's lines or answers stand. The rest is pasted, or the assistant's questions."""
        text, spans, position = self.turn.text, [], 0
        for line in [f"A: {answer.answer}" for answer in self.turn.answers] or own_lines(text):
            if line and (start := text.find(line, position)) >= 0:
                position = start + len(line)
                spans.append(Span(start + len("A: ") * bool(self.turn.answers), position))
        return spans

    @cached_property
    def context(self) -> str:
        """The person's words and the assistant's beside them."""
        turn = self.turn
        asked = (words for answer in turn.answers for words in (answer.question, answer.header, answer.detail))
        offered = (label for answer in turn.answers for label in answer.options)
        return "\n".join(
            [*(turn.text[start:end] for start, end in self.own), *asked, *offered, turn.before, turn.after]
        )

    @cached_property
    def background(self) -> str:
        """Where a memory of this turn may take its names from: "it" often points a few turns back."""
        earlier = (Citable(self.session, n).context for n in range(max(self.number - _TURNS_BACK, 0), self.number))
        return "\n".join([self.session.project, self.session.title, self.turn.branch, *earlier, self.context])

    def sentences(self) -> list["Quoted"]:
        """Each of the person's own."""
        return [Quoted(self, self.turn.text[start:end], start, end) for start, end in self._sentences]

    def quoted(self, quote: str) -> "Quoted":
        """Raises Dropped unless the person said this, and it is more than a scrap of what they said."""
        wanted = _comparable(quote.strip(_EDGES))[0]
        if not wanted:
            raise Dropped("short_quote")
        text, offsets = self._comparable
        found = text.find(wanted)
        if found < 0:
            raise Dropped("quote_not_found")
        for _ in range(20):  # the same words may stand in a paste first
            span = Span(offsets[found], offsets[found + len(wanted) - 1] + 1)
            if whole := self._widened(span):
                return self._unless_short(span, whole)
            if (found := text.find(wanted, found + 1)) < 0:
                break
        raise Dropped("quote_not_theirs")

    def _unless_short(self, span: Span, whole: Span) -> "Quoted":
        said = self.turn.text[whole.start : whole.end]
        words = len(tokens(self.turn.text[span.start : span.end][:200]))
        if words < min(FEWEST_QUOTED_WORDS, len(tokens(said[:200]))):
            raise Dropped("short_quote")
        return Quoted(self, said, max(span.start, whole.start), span.end)

    def _widened(self, span: Span) -> Span | None:
        """The whole sentences around it, so that "push" cannot be cut out of "never push"."""
        touched = [each for each in self._sentences if each.start < span.end and span.start < each.end]
        edges = [span.start, *(edge for each in touched for edge in each), span.end]
        between = "".join(self.turn.text[start:end] for start, end in zip(edges[::2], edges[1::2], strict=True))
        if not touched or (any(map(str.isalnum, between)) and not self.turn.answers):
            return None
        return Span(touched[0].start, touched[-1].end)

    @cached_property
    def _sentences(self) -> list[Span]:
        text, spans = self.turn.text, []
        for position, end in self.own:
            for sentence in (each for line in text[position:end].splitlines() for each in sentences(line)):
                start = text.index(sentence, position)
                position = start + len(sentence)
                spans.append(Span(start, position))
        return spans

    @cached_property
    def _comparable(self) -> tuple[str, list[int]]:
        return _comparable(self.turn.text)


class Quoted(NamedTuple):
    source: Citable
    said: str  # the whole sentences, exactly as they stand in the turn
    start: int  # of the quoted words in the turn
    end: int

    @property
    def evidence(self) -> Evidence:
        exact = self.said if len(self.said) <= LONGEST_QUOTE else self.source.turn.text[self.start : self.end]
        return evidence(self.source.session, self.source.turn, exact)


def _comparable(text: str) -> tuple[str, list[int]]:
    """`text` without case, accents, spacing and quotation marks, and where each of its characters came from."""
    kept = [
        (letter, offset)
        for offset, character in enumerate(text)
        if not character.isspace() and character not in _IGNORED
        for letter in folded(character)
    ]
    return "".join(letter for letter, _ in kept), [offset for _, offset in kept]
