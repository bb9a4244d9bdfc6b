"""Finds the person's yes or no to a suggestion that the assistant has just made about a pattern."""

import re
from collections.abc import Callable, Sequence
from typing import NamedTuple

from hubtool.agents.session import Session, Turn
from hubtool.extract.found import Known, Verdict, evidence
from hubtool.extract.language.lexicon import Word, read_words
from hubtool.extract.patterns.clauses import find_clauses, tags_of
from hubtool.extract.patterns.described import Part, parts_of, prose_of
from hubtool.extract.patterns.keys import ROUTINE, routines, terms_of, text_terms
from hubtool.store.events import Evidence
from hubtool.text.words import sentences, shorten, terms

_LONGEST_REPLY = 300
_SUGGESTION = 700  # characters at the end of the assistant's message
_NAMED = 0.6  # the share of a pattern's terms that a suggestion has to use
_SHORT_QUESTION = 14  # words
_OPENING = 24  # characters of a reply that show whether it is an answer
_REPLIES = frozenset({"accept", "refuse", "dismiss", "only", "make"})
_MARKUP = re.compile(r"[*`]|^\s*(?:[-•]|\d+[.)]) ")


class Response(NamedTuple):
    """The person's yes or no to an offer to make something last."""

    offer: str  # the sentence that asks
    grounds: str  # with those that lead up to it
    reply: str
    accepted: bool
    evidence: Evidence


def find_responses(session: Session, wanted: Callable[[Turn], bool]) -> list[Response]:
    responses = []
    for turn in (turn for turn in session.turns if wanted(turn) and turn.channel != "rejection"):
        for asked, reply in [(each.question, each.answer) for each in turn.answers] or [(turn.before, turn.text)]:
            accepted = _accepts(reply) if asked and len(reply) <= _LONGEST_REPLY else None
            if accepted is not None and (suggestion := _suggestion(asked)):
                said = evidence(session, turn, reply.strip().partition("\n")[0] if reply in turn.text else "")
                responses.append(Response(*suggestion, reply, accepted, said))
    return responses


def verdict_of(response: Response, known: Sequence[Known]) -> Verdict | None:
    """No one can have suggested anything about a pattern before it had recurred."""
    then = response.evidence.at
    recurred = [p for p in known if p.detail or not p.key or sum(source.at < then for source in p.evidence) > 1]
    if not (pattern := _subject(response, recurred)):
        return None
    name, remainder = _confirmed(pattern, response)
    if response.accepted:
        return Verdict(pattern.id, True, response.evidence, name, _change(response.offer), remainder)
    return None if remainder else Verdict(pattern.id, False, response.evidence, name)


def _words(text: str) -> list[Word]:
    return read_words(text, ("replies",))[0]


def _other_words(words: list[Word]) -> float:
    """How many words carry a meaning of their own. Chinese and Japanese ones are about two characters long."""
    return sum(0.5 if "character" in word.tags else word.term != "" and not word.tags for word in words)


def _accepts(reply: str) -> bool | None:
    """True for a yes, False for a no, and None for anything else."""
    if tags_of(_words(reply[:_OPENING])[:3]).isdisjoint(_REPLIES):
        return None
    first = next(iter(sentences(reply.strip().partition("\n")[0])), "")
    words = [word for word in _words(first) if word.tags.isdisjoint(("pause", "polite", "particle"))]
    tags = tags_of(words)
    if not words or "undecided" in tags or first.endswith(("?", "？")):
        return None
    # "No, use the other file" and "ok, now the footer" are about something else.
    others = _other_words(words)
    if "refuse" in words[0].tags or (len(words) > 1 and "refuse" in words[1].tags and "weak" in words[0].tags):
        return False if others <= 1 or not tags.isdisjoint(("lasting", "means", "dismiss")) else None
    if "accept" in words[0].tags:
        is_weak = all("weak" in word.tags for word in words if "accept" in word.tags)
        return None if is_weak and others > 0 and "only" not in tags and "lasting" not in tags else True
    if "dismiss" in tags:
        return False
    return True if "only" in words[0].tags or ("make" in words[0].tags and "lasting" in tags) else None


def _suggestion(message: str) -> tuple[str, str] | None:
    """The message's last offer with its grounds, if it is to make something last, and not just to do it this once."""
    lines = message[-_SUGGESTION:].splitlines()
    parts = [sentence for line in lines for sentence in sentences(_MARKUP.sub("", line).strip())]
    offers = [at for at in range(len(parts))[-2:] if _is_offer(parts[at])]
    if not offers:
        return None
    last = place = offers[-1]
    words = _words(parts[last])
    is_bare = not _other_words(words) and tags_of(words).isdisjoint(("lasting", "means"))
    if last and is_bare and (_is_offer(parts[last - 1]) or tags_of(_words(parts[last - 1])) & {"make", "noticed"}):
        place = last - 1  # "I could make that a hook. Want me to?"
    tags, grounds = tags_of(_words(parts[place])), " ".join(parts[max(place - 3, 0) : last + 1])
    if "lasting" in tags or ("means" in tags and "noticed" in tags_of(_words(grounds))):
        return parts[place], grounds
    return None


def _is_offer(sentence: str) -> bool:
    """It has the words of one, or is a short question such as "Make it a rule?"."""
    words = _words(sentence)
    return "offer" in tags_of(words) or (sentence.endswith(("?", "？")) and len(words) <= _SHORT_QUESTION)


def _subject(response: Response, known: Sequence[Known]) -> Known | None:
    """The pattern that the offer names, or else the sentences before it."""
    for text in (response.offer, response.grounds) if known else ():
        named = [
            (max(_share(part, text) for part in _parts(pattern)), _weight(pattern, text), pattern) for pattern in known
        ]
        share, _, pattern = max(named, key=lambda scored: (scored[0] >= _NAMED, scored[1], scored[0]))
        if share >= _NAMED:
            return pattern
        words = _words(text)
        if "pointer" not in tags_of(words) and _other_words(words) > 2:
            return None  # it is an offer of something else
    return None


def _parts(pattern: Known) -> list[Part]:
    """The things that an entry is about. One that hubtool wrote is about one thing."""
    whole = Part("", pattern.key, pattern.text.rpartition(": ")[2])
    if pattern.key:
        return [whole]
    for text in (pattern.text, *sentences(prose_of(pattern))[:1]):
        if len(parts := parts_of(text)) > 1:
            return list(parts)
    return list(parts_of(pattern.text)) or [whole]


def _share(part: Part, text: str) -> float:
    """How much of the part's name the text uses."""
    if part.key in routines() and any(part.key == other.key for other in parts_of(text)):
        return 1.0
    own = _telling(part.name)
    if len(own) > 1 and part.key not in routines():
        return len(own & text_terms(text)) / len(own)
    # One word is too little where it only says when: "lint before each commit" is not about committing.
    clauses = [clause for sentence in sentences(text) for clause in find_clauses(sentence, described=True)]
    main = [clause.words[at] for clause in clauses for at in clause.main]
    is_named = part.key.removeprefix(ROUTINE) in tags_of(main) if part.key in routines() else False
    return 1.0 if is_named else len(own & terms_of(main)) / max(len(own), 1)


def _telling(name: str) -> frozenset[str]:
    """A name's terms, less a verb such as "run"."""
    return text_terms(name) - terms("run add update make ask user keep") or text_terms(name)


def _weight(pattern: Known, text: str) -> int:
    return len(text_terms(pattern.text) & text_terms(text))


def _confirmed(pattern: Known, response: Response) -> tuple[str, str]:
    """The name of what was confirmed, and of the rest of a compound entry."""
    parts = _parts(pattern) if not pattern.key else list(parts_of(pattern.text))
    if len(parts) < 2:
        return pattern.text, ""
    wanted, unwanted = _split_reply(response.reply)
    chosen = [part for part in parts if _share(part, response.offer) >= _NAMED]
    chosen = chosen or [part for part in parts if _share(part, response.grounds) >= _NAMED]
    picked = [part for part in parts if _telling(part.name) & text_terms(wanted)]
    chosen = [part for part in picked or chosen if not _telling(part.name) & text_terms(unwanted)]
    rest = [part.name for part in parts if part not in chosen]
    if not chosen or not rest:
        return pattern.text, ""
    return "; ".join(part.name for part in chosen), "; ".join(rest)


def _split_reply(reply: str) -> tuple[str, str]:
    """What comes before and after the "not" of "yes to this, but not that"."""
    words, spans = read_words(reply, ("replies",))
    start = next((spans[at][0] for at, word in enumerate(words) if at and "refuse" in word.tags), len(reply))
    return reply[:start], reply[start:]


def _change(offer: str) -> str:
    """The offer without its "shall I"."""
    words, spans = read_words(offer, ("replies",))
    opening = next((at for at, word in enumerate(words[:-1]) if "offer" in word.tags and word.text.isascii()), -1)
    text = shorten(offer[spans[opening + 1][0] :].rpartition(" — ")[2].rstrip("?？.。 ") or offer, 200)
    return f"{text[0].upper()}{text[1:]}."
