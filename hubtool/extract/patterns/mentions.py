"""Finds the clauses of a session that could be occurrences of a pattern."""

import re
from collections.abc import Callable, Iterator, Sequence
from datetime import timedelta
from typing import NamedTuple

from hubtool.agents.session import Session, Turn
from hubtool.extract.evidence import evidence
from hubtool.extract.found import Mention
from hubtool.extract.language.pastes import own_sentences
from hubtool.extract.language.tokens import has_unspaced
from hubtool.extract.patterns.clauses import find_clauses, read_sentence
from hubtool.extract.patterns.delays import find_delay
from hubtool.extract.patterns.gist import QUESTION, clause_key, gist, likeness, terms_of
from hubtool.extract.patterns.moods import Clause, tags_of
from hubtool.extract.patterns.routines import PREFIX, routine_key, routines
from hubtool.store.kinds import PatternKind
from hubtool.text.words import sentences, shorten, similarity, terms

_LONGEST_QUOTE = 160
_LONGEST_NAME = 80
_LONGEST_SENTENCE = 500
_EDGE_SENTENCES = 4  # of a long turn, this many are read at each end
_MOST_UNLISTED = 4  # mentions in a turn that fit no routine
_MOST_TERMS = 12
_MOST_WORDS = 40
_RESEND_TIME = timedelta(minutes=10)
_RESENT_LIKENESS = 0.3
_HASTY_TIME = timedelta(seconds=45)
_PASTED_REVIEW = PREFIX + "pasted-review"
_SHORTEST_REVIEW = 120
_SEVERITY = re.compile(
    r"\b(?:High|Medium|Low|Critical) Severity\b|\[P[0-3]\]|^\W{0,6}(?:High|Medium|Low|P[0-3])\W{0,2} ?[:—-] ", re.M
)
_COMMAND = re.compile(r"/([a-z][\w:-]{2,40})(?: -.*| \d+)?$")  # a slash command on a line of its own
_PICTURES = (".png", ".jpg", ".jpeg")
_CLOSING = {"(": ")", "[": "]", "“": "”", "「": "」", "（": "）"}
_TRAILING = frozenset({"filler", "ask", "pause", "joiner", "reason"})


class _Found(NamedTuple):
    kind: PatternKind
    key: str
    name: str
    quote: str


def find_mentions(session: Session, wanted: Callable[[Turn], bool]) -> list[Mention]:
    """The mentions in the wanted turns. They depend on no later turn."""
    mentions = []
    for place, turn in enumerate(session.turns):
        found = _in_turn(turn) if wanted(turn) else []
        if found and (original := _original(turn, session.turns[max(place - 3, 0) : place])):
            said = [gist(earlier.key) for earlier in _in_turn(original)]
            found = [new for new in found if all(likeness(gist(new.key), old) < _RESENT_LIKENESS for old in said)]
        mentions += [
            Mention(kind, key, name, evidence(session, turn, quote), turn_length=len(turn.text))
            for kind, key, name, quote in found
        ]
    return mentions


def _original(turn: Turn, earlier: Sequence[Turn]) -> Turn | None:
    """The turn that this one sends again, perhaps edited."""
    for other in reversed(earlier):
        if turn.parent and turn.parent == other.parent and turn.channel == other.channel == "prompt":
            return other if similarity(terms(turn.text[:1000]), terms(other.text[:1000])) >= 0.5 else None
    if not earlier or turn.at - earlier[-1].at > _RESEND_TIME:
        return None
    last = earlier[-1]
    unanswered = not turn.before or turn.before.startswith("API Error") or turn.at - last.at < _HASTY_TIME
    if turn.channel != "rejection" and (unanswered or turn.interrupted):
        text, previous = turn.text[:1000], last.text[:1000]
        if text.startswith(previous) or similarity(terms(text), terms(previous)) >= 0.75:
            return last
    return None


def _in_turn(turn: Turn) -> list[_Found]:
    found: dict[str, _Found] = {}
    unlisted = 0
    if quote := _pasted_review(turn):
        found[_PASTED_REVIEW] = _Found("habit", _PASTED_REVIEW, routines()[_PASTED_REVIEW].name, quote)
    for sentence in spoken_sentences(turn):
        for new in _in_sentence(sentence, turn):
            unlisted += not new.key.startswith(PREFIX)
            if unlisted <= _MOST_UNLISTED or new.key.startswith(PREFIX) or new.kind != "habit":
                found.setdefault(new.key, new)
    for key in [key for key in found if key in routines()]:
        if goal := next((PREFIX + name for name in routines()[key].leads_to if PREFIX + name in found), ""):
            found[goal] = _joined(found.pop(key), found[goal])
    return list(found.values())


def _joined(step: _Found, goal: _Found) -> _Found:
    """ "Commit and push" is named after both, where they stand together."""
    quote = goal.quote.replace("`", "")
    starts = [quote.lower().find(found.name.lower()) for found in (step, goal)]
    name = quote[min(starts) : max(starts[0] + len(step.name), starts[1] + len(goal.name))]
    is_close = min(starts) >= 0 and len(name) <= min(len(step.name + goal.name) + 10, _LONGEST_NAME)
    return goal._replace(name=name[:1].upper() + name[1:]) if is_close else goal


def _pasted_review(turn: Turn) -> str:
    """The words that hand over a reviewer's finding, or else the finding's own heading."""
    if len(turn.text) < _SHORTEST_REVIEW or turn.answers:
        return ""
    opening = turn.text[:_LONGEST_QUOTE].partition("\n")[0]
    introduction, colon, _ = opening.replace("：", ":").partition(":")
    if colon and len(introduction) < 100:
        tags = tags_of(read_sentence(introduction)[0])
        if "received" in tags and not tags.isdisjoint(("comment", "reviewer", "review")):
            return opening[: len(introduction)]
    return _cut(opening).strip().removeprefix("- ") if _SEVERITY.search(turn.text, 0, 400) else ""


def spoken_sentences(turn: Turn) -> list[str]:
    """The person's own sentences; of a long turn, the first and last few. Picked options are the assistant's words."""
    typed = [answer.answer for answer in turn.answers if not answer.picked] if turn.answers else [turn.text]
    sentences = [sentence for text in typed for sentence in own_sentences(text) if len(sentence) <= _LONGEST_SENTENCE]
    return sentences[:_EDGE_SENTENCES] + sentences[_EDGE_SENTENCES:][-_EDGE_SENTENCES:]


def _in_sentence(sentence: str, turn: Turn) -> Iterator[_Found]:
    delay = find_delay(sentence, *read_sentence(sentence), turn.before)
    if delay:
        yield _Found(*delay, _cut(sentence))
        return
    if command := _COMMAND.match(sentence):
        key = routine_key(find_clauses(sentence)[0].tags) if find_clauses(sentence) else ""
        yield _Found("habit", key or f"{command[1].lower()} ~run", f"Run /{command[1]}", _cut(sentence))
        return
    corrects = turn.channel in ("rejection", "memory") or "objection" in tags_of(read_sentence(sentence)[0][:2])
    for clause in find_clauses(sentence):
        is_rule = not clause.tags.isdisjoint(("dont", "standing", "contrast"))
        if key := routine_key(clause.tags):
            kind = "rule" if is_rule else routines()[key].kind
        elif key := _unlisted_key(clause, corrects, len(turn.text) - len(sentence) < 5):
            kind = "rule" if is_rule or corrects or clause.mood == "statement" else "habit"
        else:
            continue
        quote = sentence if len(sentence) <= _LONGEST_QUOTE else _cut(sentence[clause.start : clause.spans[-1][1]])
        yield _Found(kind, key, clause_name(sentence, clause), quote.removeprefix("- "))


def _unlisted_key(clause: Clause, corrects: bool, alone: bool) -> str:
    """The clause's key, if it is a request or a correction with enough to it. `alone` is a turn of one sentence."""
    if clause.mood == "request" and not _is_plain_request(clause, alone):
        return ""
    complains = corrects or not clause.tags.isdisjoint(("standing", "expectation", "objection"))
    if (clause.mood == "statement" and not complains) or len(clause.words) > _MOST_WORDS:
        return ""
    if any(word.text.endswith(_PICTURES) for word in clause.words):
        return ""
    if clause.mood == "question":
        return _question_key(clause) if alone else ""
    key = clause_key(clause)
    about = gist(key)
    fewest = 2 - about.negated if about.specific else 3 - about.negated
    has_substance = len(about.weights) >= fewest and (bool(about.specific) or clause.verb >= 0)
    return key if has_substance and len(about.weights) <= _MOST_TERMS else ""


def _question_key(clause: Clause) -> str:
    """A short question is a habit only when it is asked in the same terms, and of nothing in particular."""
    found = sorted(terms_of(clause.words))
    specific = [term for term in found if term[0] != "~"]
    is_general = "short" in clause.tags and "pointer" not in clause.tags and all(map(str.isalpha, specific))
    return " ".join([QUESTION, *found]) if is_general and len(specific) > ("day" not in clause.tags) else ""


def _is_plain_request(clause: Clause, alone: bool) -> bool:
    """With no known verb and no "please", it may be a heading or a line of a list."""
    if any(tag[0] == "^" for tag in clause.tags) or not clause.tags.isdisjoint(("ask", "standing")):
        return True
    has_object = len(clause.words) > 2 and "determiner" in clause.words[1].tags
    return has_object or (alone and clause.spans[0][0] < 12)


def clause_name(sentence: str, clause: Clause) -> str:
    """The clause without its "can you" and "please"."""
    words, spans = clause.words, clause.spans
    last = next((at for at in reversed(range(len(words))) if words[at].tags.isdisjoint(_TRAILING)), 0)
    name = sentence[spans[0][0] : spans[last][1]]
    if has_unspaced(name):  # in Chinese and Japanese, those words are part of the grammar
        name = sentence[clause.start : spans[-1][1]].rstrip("，、；：")
    name = name.replace("`", "")
    name += "".join(close for opening, close in _CLOSING.items() if name.count(opening) > name.count(close))
    name = shorten(name + '"' * (name.count('"') % 2), _LONGEST_NAME)
    name += "?" * (clause.mood == "question")
    return name[0].upper() + name[1:] if words[0].text.replace(" ", "").isalpha() else name


def _cut(text: str) -> str:
    return text if len(text) <= _LONGEST_QUOTE else text[:_LONGEST_QUOTE].rsplit(" ", 1)[0]


def is_instruction(text: str) -> bool:
    """Whether it asks for something or forbids it. A complaint or a question does neither."""
    return any(clause.mood in ("request", "dont") for sentence in sentences(text) for clause in find_clauses(sentence))
