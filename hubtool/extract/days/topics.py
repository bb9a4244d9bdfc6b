"""Names the work of a day in a few words, from titles, plans, branches, commits and requests."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice

from hubtool.agents.session import Session, Signal, Turn
from hubtool.extract.days.headings import topic_phrase
from hubtool.extract.language.cues import read
from hubtool.extract.patterns.clauses import find_clauses, read_sentence
from hubtool.extract.patterns.described import text_terms
from hubtool.extract.patterns.mentions import spoken_sentences
from hubtool.extract.patterns.moods import Clause, tags_of
from hubtool.extract.patterns.routines import routine_key
from hubtool.text.words import terms

_OPENING_TURNS = 3
_MOST_COMMITS = 8
_MOST_PHRASES = 4
_CHORE, _SPOKEN_OF = 0.6, 0.5  # how likely these are to be the work, beside a request
_BRANCH_NOISE = re.compile(
    r"^(?:[a-z]{2,8}-)?\d+(?:[-_]|$)|[-_](?=[a-zA-Z]*\d)[0-9a-zA-Z]{5,}$|^worktree-.*|^gh-pages$"
)
_FOLDERS = re.compile(r"(?<![^ ])[@'~]{0,2}(?:[\w.-]{0,60}/){1,12}(?=\w+\.\w)|(?<![^ ])[@']|'(?![^ ])")
_CHORES = frozenset({"comment", "reviewer", "lint", "conflict", "chore", "test", "docs"})
_NOT_NOW = frozenset({"remind", "put_off", "when"})
_LOOSE_VERBS = frozenset({"try", "make", "make sure", "have a look", "take a look"})
_ERRANDS = frozenset({"keep", "show", "ask_first", "run", "use", "reply", "summarize", "discuss", "guess", "switch"})


def find_topics(session: Session, turns: Sequence[Turn], signals: Sequence[Signal]) -> list[str]:
    """Up to three, the best first. A plan, a title and a branch usually name the same work, so one of them is used."""
    plans = distinct_topics(topic_phrase(signal.text) for signal in signals if signal.kind == "plan")
    subjects = [signal.text for signal in signals if signal.kind == "commit"][:_MOST_COMMITS]
    commits = (topic_phrase(subject) for subject in subjects if not _is_chore(subject))
    is_one_word = session.title.isalpha() and bool(text_terms(session.title))
    title = session.title.lower() if is_one_word and session.title.istitle() else topic_phrase(session.title)
    branch = _branch_phrase(turns[-1].branch)
    # A title is given when a session starts, and the work moves on.
    is_first_day = turns[0].at.date() == session.turns[0].at.date()
    headings = plans or [title if is_first_day and title else branch]
    most = max(len(headings), 1 + (len(turns) > 4) + (len(turns) > 12))
    if topics := distinct_topics([*headings, *commits]):
        return topics[: min(most, 3)]
    topic = title or next(filter(None, map(topic_phrase, subjects)), "") or _requested(turns) or _recapped(signals)
    return [topic] if topic else []


def work_in_hand(session: Session, turn: Turn) -> str:
    """The session's work when this was said. Commits and requests are left out: they often name other work."""
    plans = [signal.text for signal in session.signals if signal.kind == "plan" and signal.at <= turn.at]
    return topic_phrase(plans[-1] if plans else "") or _branch_phrase(turn.branch) or topic_phrase(session.title)


def distinct_topics(topics: Iterable[str]) -> list[str]:
    """Without those that mostly repeat an earlier one."""
    kept: dict[str, frozenset[str]] = {}
    for topic in filter(None, topics):
        own = text_terms(topic)
        if not any(len(own & other) * 2 > min(len(own), len(other)) for other in kept.values()):
            kept.setdefault(topic, own)
    return list(kept)


def _is_chore(subject: str) -> bool:
    return not tags_of(read_sentence(subject[:200])[0]).isdisjoint(_CHORES)


def _branch_phrase(branch: str) -> str:
    words = _BRANCH_NOISE.sub("", branch.rpartition("/")[2]).replace("_", "-")
    return topic_phrase(words) if "-" in words else ""


def _recapped(signals: Sequence[Signal]) -> str:
    recap = next((signal.text for signal in signals if signal.kind == "recap"), "")
    return topic_phrase(re.sub(r"^(?:Goal(?: is| was|:)(?: to)?|(?:You|We)(?:'re| are| were)) ", "", recap))


def _requested(turns: Sequence[Turn]) -> str:
    """The phrase of the opening turns that the rest of the conversation takes up most."""
    phrases = list(islice(_phrases(turns[:_OPENING_TURNS]), _MOST_PHRASES))
    if not phrases:
        return ""
    around = [text[:300] for turn in turns[:_OPENING_TURNS] for text in (turn.after, turn.before)]
    echoed = terms(" ".join([*around, *(turn.text[:200] for turn in turns[_OPENING_TURNS:12])]))
    best, most = "", 0.0
    for place, (topic, weight) in enumerate(phrases):
        own = terms(topic)
        echoes = len(own & echoed)
        score = weight * (1 + min(echoes, 3)) / (1 + place / 3)
        if score > most and (echoes * 2 > len(own) or (place == 0 and weight > _SPOKEN_OF) or len(echoed) < 8):
            best, most = topic, score
    return best


def _phrases(turns: Sequence[Turn]) -> Iterator[tuple[str, float]]:
    """What each clause asks for or speaks of, with how likely that is to be the work."""
    for sentence in [sentence for turn in turns for sentence in spoken_sentences(turn)][:8]:
        for clause in () if read(sentence).classes & _NOT_NOW else find_clauses(sentence):
            is_request = _names_a_task(clause)
            words = clause.main if is_request else _noun_phrase(clause)
            if words:
                text = sentence[clause.spans[words[0]][0] : clause.spans[words[-1]][1]]
                if topic := topic_phrase(_FOLDERS.sub("", text)):
                    yield topic, (_CHORE if routine_key(clause.tags) else 1) if is_request else _SPOKEN_OF


def _names_a_task(clause: Clause) -> bool:
    """It is a request for work, and does not point at something unnamed."""
    verb = clause.words[clause.verb]
    is_asked = f"^{verb.verb}" in clause.tags and verb.verb not in _ERRANDS and verb.text not in _LOOSE_VERBS
    words = clause.words[clause.core.start : clause.core.stop]
    following = [*words[1:], words[0]._replace(term="")]
    points = any("pointer" in word.tags and not noun.term for word, noun in zip(words, following, strict=True))
    return is_asked and not points and tags_of(words).isdisjoint(("copula", "file"))


def _noun_phrase(clause: Clause) -> range:
    """ "Invoice numbering" in "the invoice numbering has gaps"."""
    words = clause.words
    start = end = next((at + 1 for at, word in enumerate(words[:8]) if word.text in ("the", "our")), len(words))
    while (
        end < len(words)
        and words[end].term
        and not (end > start and words[end].inflected and words[end].verb)
        and words[end].tags.isdisjoint(("copula", "failure", "filler"))
    ):
        end += 1
    return range(start, end) if 2 <= end - start <= 4 else range(0)
