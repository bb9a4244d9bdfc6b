"""Finds decisions, preferences and todos in what the person said: all that is stated, and the scorer's guesses."""

import re
from collections.abc import Callable
from itertools import pairwise

from hubtool.agents.session import Session, Turn
from hubtool.extract.found import LONGEST_QUOTE, Candidate, evidence
from hubtool.extract.items.answers import proposal, statements_of
from hubtool.extract.items.quoting import files_in, finished, is_cut_off, leans, substance, trimmed
from hubtool.extract.items.scorer import Score, Weights, fitted_weights, scores, statement_features, turn_features
from hubtool.extract.items.stated import stated_kind
from hubtool.extract.items.statements import Statement, gap
from hubtool.extract.language.cues import ACTS, FRAMES, Reading, read
from hubtool.extract.language.wordings import opens, plain
from hubtool.text.words import saying, sentences, shorten

_MOST_GUESSES = 8  # of one turn
_STATED = Score("decision", 9, 9)
# The log odds that a guess needs by itself:
_FURTHER = 1.5  # when its turn already has an item of its kind
_STAND_IN = -0.5  # when it has none, but another statement was likelier
_PLAIN = 0.6  # to be kept although it has few words
_ANSWERED = 2.5  # is added for a pick or a yes whose meaning was found
_PLAIN_ANSWERS = ("picked", "offer")
_THIN = 3  # substance
_LONGEST_CONTEXT = 160  # characters of the assistant's question or option

_INSTRUCTS = FRAMES | ACTS | {"asks", "look", "rule", "prefer", "decided", "must_do", "standing", "if", "dont"}
_OWN_ITEM = frozenset({"later", "put_off", "remind", "standing", "decided", "bug", "unsure", "reproach"})
_LASTING = frozenset({"standing", "broad", "later", "when", "contrast", "reason", "order", "limit", "dont", "rule"})
_PROPOSES = frozenset({"lets", "can_we", "can_you", "proposes"})
_RECOMMENDED = re.compile(r" ?[(（](?i:recommended|推薦|推荐|推奨|추천|recomendad.|recommandé|empfohlen)[)）]$")
_SOMEONE_WILL = re.compile(r"(?!They|She|There|This|That|It)([A-Z][a-z]{2,15}) (?:will|is going to) (?!be |not |have )")


def find_items(session: Session, wanted: Callable[[Turn], bool], weights: Weights | None = None) -> list[Candidate]:
    """The items of the turns that are `wanted`. The others are context."""
    return [
        item
        for previous, turn in pairwise([None, *session.turns])
        if turn and wanted(turn)
        for item in items_among(session, turn, previous, statements_of(turn, previous), weights or fitted_weights())
    ]


def items_among(
    session: Session, turn: Turn, previous: Turn | None, statements: list[Statement], weights: Weights
) -> list[Candidate]:
    """The items among a turn's statements. No two quote the same words."""
    items: dict[tuple[str, ...], Candidate] = {}
    taken: list[tuple[int, int]] = []
    for rank, (score, at) in enumerate(_ranked(turn, previous, statements, weights)):
        statement, is_stated = statements[at], score.margin == _STATED.margin
        is_further = any(item.kind == score.kind or score.kind == "decision" for item in items.values())
        if not is_stated and (
            len(items) >= _MOST_GUESSES or (rank and score.alone < (_FURTHER if is_further else _STAND_IN))
        ):
            continue
        start, end = _span(turn.text, statements, at, score)
        source = evidence(session, turn, turn.text[start:end])
        if any(start < other_end and other_start < end for other_start, other_end in taken):
            continue
        if text := trimmed(source.quote) if is_stated else _guess(statement, source.quote, score):
            text = finished(text + "…" * (len(source.quote) < end - start))
            owner = _owner(statement) if score.kind == "todo" else ""
            item = Candidate(score.kind, text, (source,), statement.place, score.strength, owner, files_in(text))
            items.setdefault(saying(text), item)
            taken.append((start, end))
    return sorted(items.values(), key=lambda item: item.place)


def _ranked(
    turn: Turn, previous: Turn | None, statements: list[Statement], weights: Weights
) -> list[tuple[Score, int]]:
    """Each statement that may be kept, by its index, likeliest first. A list's entries come before their heading."""
    features = list(map(statement_features, statements))
    scored = scores(turn_features(turn, statements, previous), features, weights) if statements else []
    found = []
    for at, (statement, score) in enumerate(zip(statements, scored, strict=True)):
        kind = stated_kind(turn.text[statement.start : statement.end]) if statement.source != "answered" else None
        above = statement.heading.classes if statement.heading and statement.source == "said" else frozenset()
        if statement.is_doubted and (kind or score.kind == "preference"):
            continue
        score = score._replace(margin=score.margin + _ANSWERED * (statement.source in _PLAIN_ANSWERS))
        if kind or turn.channel == "memory":
            found.append((_STATED._replace(kind=kind or "preference"), at))
        elif score.margin > 0 and not above & {"dont", "negation"}:  # under "Never:", an entry means its opposite
            found.append((score._replace(margin=min(score.margin, _STATED.margin - 1)), at))
    return sorted(found, key=lambda pair: (-pair[0].margin, statements[pair[1]].heads_a_list))


def _span(text: str, statements: list[Statement], at: int, score: Score) -> tuple[int, int]:
    """What to quote: the statement, with the sentence before it if it leans on that, and a decision's reason."""
    statement = statements[at]
    start, end = statement.start, statement.end
    if statement.source not in ("said", "typed", "picked"):
        return start, end
    if at and score.margin < _STATED.margin and leans(trimmed(statement.reading.text)):
        before = statements[at - 1]
        is_fit = gap(text, before, statement) is not None and end - before.start <= LONGEST_QUOTE
        start = before.start if is_fit and not stated_kind(text[before.start : end]) else start
    following = statements[at + 1] if at + 1 < len(statements) and score.kind == "decision" else None
    if following and gap(text, statement, following) in (" ", "") and following.end - start <= LONGEST_QUOTE:
        end = max(end, following.end) if _explains(following) else end
    return start, end


def _explains(statement: Statement) -> bool:
    reading = statement.reading
    is_own_point = (reading.head | reading.lead) & _INSTRUCTS or reading.classes & _OWN_ITEM
    is_reason = "because" in reading.head or not (is_own_point or statement.heads_a_list)
    return is_reason and not statement.asks and substance(reading.text) > 0 and not is_cut_off(reading.text)


def _guess(statement: Statement, quote: str, score: Score) -> str:
    """The text of a guess, or nothing if it would mean nothing a week later."""
    if (score.kind != "todo" or "momentary" in statement.reading.head) and _is_for_the_moment(statement):
        return ""
    if statement.source not in ("said", "typed"):
        return _with_context(statement, _RECOMMENDED.sub("", " ".join(quote.split())))
    reading, text = statement.reading, trimmed(quote)
    if not substance(text) or _is_symptom(reading):
        return ""
    if statement.asks and not (reading.lead & FRAMES or reading.head & {"dont"} or reading.classes & _PROPOSES):
        return ""
    if (
        (is_cut_off(text) and len(quote) < LONGEST_QUOTE // 2)
        or "musing" in reading.classes
        or quote.endswith((":", "："))
    ):
        return ""
    is_plain = score.alone > _PLAIN and "reproach" not in reading.head
    least = _THIN + 2 if leans(sentences(text)[0]) else 1 if is_plain else _THIN
    return text if substance(text) >= least and len(read(text).words) > 1 else ""


def _is_symptom(reading: Reading) -> bool:
    """ "Always shows a blank page" and "it starts and never stops" have no verb that could be obeyed."""
    words = reading.words
    at = next((cue.start for cue in reading.cues if cue.opens and words[cue.start] in ("always", "never")), None)
    return (
        at is not None
        and (at == reading.body or not (reading.head | reading.lead) & _INSTRUCTS)
        and not opens("bare_verb", plain(words[at + 1 :]))
    )


def _with_context(statement: Statement, answer: str) -> str:
    """`Q: Where do carts live? A: the second → a Redis hash`, with the question and the option where there is one."""
    question, option = (shorten(part, _LONGEST_CONTEXT) for part in (statement.question, statement.option))
    answer = f"{answer.rstrip('.!。')} → {option.rstrip('.')}" if option else answer.rstrip(".!。")
    return f"Q: {question} A: {answer}" if question else answer


def _is_for_the_moment(statement: Statement) -> bool:
    """An order such as "create a branch and start", "review this PR" or "revert the recent changes"."""
    line = statement.reading
    if statement.source not in ("said", "typed"):
        line = read(proposal(statement.option or statement.question)) if statement.source != "answered" else line
        is_procedure = statement.heading and "procedure" in statement.heading.classes
        is_chore = statement.source == "offer" and line.head & {"chore", "look"}
        return bool(is_procedure or is_chore or "momentary" in line.head or "once" in line.classes)
    is_errand = line.head & {"look", "chore"} and (line.classes & {"pointer", "backward"} or "#" in line.text)
    is_order = is_errand or "momentary" in line.head or ("look" in line.head and "can_you" in line.lead)
    is_thin = "momentary" in line.head and substance(line.text) < _THIN
    return is_thin or (bool(is_order) and line.classes.isdisjoint(_LASTING))


def _owner(statement: Statement) -> str:
    """Who takes a todo on, if the words say so: the person, or the one named in "Dana will send the contract"."""
    if statement.reading.classes & {"promise", "must_do", "remind"}:
        return "user"
    named = _SOMEONE_WILL.match(statement.reading.text)
    return named[1] if named and not statement.reading.head else ""
