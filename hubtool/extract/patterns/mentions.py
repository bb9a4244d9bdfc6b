"""Finds the clauses that could be occurrences of a pattern: requests, rules, put-off tasks and moved meetings."""

import re
from collections.abc import Callable, Iterator
from datetime import timedelta
from itertools import pairwise
from typing import NamedTuple

from hubtool.agents.session import Session, Turn
from hubtool.extract.found import Mention, evidence
from hubtool.extract.language.cues import cue_tables
from hubtool.extract.language.lexicon import Span, Word
from hubtool.extract.language.pastes import own_sentences
from hubtool.extract.language.wordings import holds, plain
from hubtool.extract.patterns.clauses import Clause, find_clauses, read_sentence, tags_of
from hubtool.extract.patterns.keys import ROUTINE, clause_key, routine_key, routines, terms_of
from hubtool.store.ids import PatternKind
from hubtool.text.letters import has_unspaced
from hubtool.text.words import sentences, shorten, tokens

_LONGEST_QUOTE = 160
_LONGEST_SENTENCE = 500
_LONG_TURN = 1000  # characters; the requests in a longer one are the steps of its task
_EDGE_SENTENCES = 4  # of a long turn, this many are read at each end
_MOST_UNLISTED = 4  # habits in a turn that fit no routine
_RESEND_TIME = timedelta(minutes=10)
_HASTY_TIME = timedelta(seconds=45)
_COMMAND = re.compile(r"/([a-z][\w:-]{2,40})(?: -.*| \d+)?$")  # a slash command on a line of its own
_TRAILING = frozenset({"filler", "ask", "pause", "joiner", "reason"})
_FOR_THE_MOMENT = frozenset({"complaint", "for_now", "momentary", "address", "hash"})
_CUES = frozenset({"later", "future", "for_now", "called_off", "rescheduled"})
_TIMING = _CUES | {"leave", "skip", "day", "filler", "ask", "light", "standing", "expectation"}
_MOST_IN_TASK = 10  # terms


class Found(NamedTuple):
    kind: PatternKind
    key: str
    name: str
    quote: str = ""


def find_mentions(session: Session, wanted: Callable[[Turn], bool]) -> list[Mention]:
    """The mentions in the wanted turns. They depend on no later turn."""
    mentions = []
    for last, turn in pairwise([None, *session.turns]):
        if turn and wanted(turn) and (found := _in_turn(turn)):
            resent = {old.key for old in _in_turn(last)} if last and _goes_on(turn, last) else ()
            new = (each for each in found if each.key not in resent)
            mentions += [Mention(*each[:3], evidence(session, turn, each.quote), len(turn.text)) for each in new]
    return mentions


def is_instruction(text: str) -> bool:
    """Whether it tells the agent how to work. A complaint does not, nor does a question or an order for one task."""
    read = sentences(text)
    return all(map(_lasts, read)) and any(_instructs(clause) for each in read for clause in find_clauses(each))


def _lasts(sentence: str) -> bool:
    """It does not complain, say "for now", or point at a step, a ticket or a link."""
    words = read_sentence(sentence)[0]
    counts = ((a, b) for a, b in pairwise(words) if "stage" in a.tags | b.tags)
    is_counted = any(word.text[0].isdigit() or "count" in word.tags for pair in counts for word in pair)
    is_passing = tags_of(words) & _FOR_THE_MOMENT or holds("passing", plain(tokens(sentence)))
    return not (is_counted or is_passing or any(map(_forbids_all_work, find_clauses(sentence))))


def _forbids_all_work(clause: Clause) -> bool:
    """ "Do not edit any files" sets the terms of one task, however many tasks have had them."""
    about = terms_of(word for place, word in enumerate(clause.words) if place != clause.verb)
    return clause.mood == "dont" and not about and not clause.tags.isdisjoint(("implement", "update", "add", "fix"))


def _instructs(clause: Clause) -> bool:
    opening = clause.words[clause.main.start]
    words = [word for word in clause.words[clause.main.start :] if word.tags.isdisjoint(("negation", "standing"))]
    if clause.mood == "question" or not words:
        return False
    if clause.mood == "statement":
        return "expectation" in clause.tags and "subject" not in opening.tags
    if "ask" in clause.tags or routine_key(clause.tags):
        return bool(opening.verb) or "copula" not in clause.tags or clause.mood == "dont"  # not "that is what I want"
    if (
        "standing" in opening.tags and not opening.verb and re.search("[^su]s$|ed$", words[0].text)
    ):  # "always shows a blank page"
        return False
    if clause.mood == "dont":  # but "no output" and "not loading" report a fault
        return opening.text not in ("no", "not") and (opening.text != "nao" or clause.verb >= 0)
    has_verb = any(tag[0] == "^" for tag in clause.tags) or "determiner" in tags_of(words[1:2])
    return has_verb or "standing" in clause.tags


def _goes_on(turn: Turn, last: Turn) -> bool:
    """Whether the last turn had no answer yet, so that what this one says again is one occurrence."""
    gap = turn.at - last.at
    unanswered = not turn.before or turn.before.startswith("API Error") or gap < _HASTY_TIME or turn.interrupted
    return unanswered and gap <= _RESEND_TIME and turn.channel != "rejection"


def _in_turn(turn: Turn) -> list[Found]:
    found: dict[str, Found] = {}
    unlisted = 0
    for new in (new for sentence in _spoken_sentences(turn) for new in _in_sentence(sentence, turn)):
        is_unlisted = new.kind == "habit" and not new.key.startswith(ROUTINE)
        unlisted += is_unlisted
        if new.kind != "habit" or (len(turn.text) <= _LONG_TURN and (unlisted <= _MOST_UNLISTED or not is_unlisted)):
            found.setdefault(new.key, new)
    for key in [key for key in found if key in routines()]:
        if goal := next((ROUTINE + name for name in routines()[key].leads_to if ROUTINE + name in found), ""):
            found[goal] = _joined(found.pop(key), found[goal])
    return list(found.values())


def _joined(step: Found, goal: Found) -> Found:
    """ "Commit and push" is named after both, where they stand together."""
    starts = [goal.quote.lower().find(found.name.lower()) for found in (step, goal)]
    name = goal.quote[min(starts) : max(starts[0] + len(step.name), starts[1] + len(goal.name))]
    is_close = min(starts) >= 0 and len(name) <= len(step.name + goal.name) + 10
    return goal._replace(name=name[:1].upper() + name[1:]) if is_close else goal


def _spoken_sentences(turn: Turn) -> list[str]:
    """The person's own sentences; of a long turn, the first and last few. Picked options are the assistant's words."""
    typed = [answer.answer for answer in turn.answers if not answer.picked] if turn.answers else [turn.text]
    own = [sentence for text in typed for sentence in own_sentences(text) if len(sentence) <= _LONGEST_SENTENCE]
    return own[:_EDGE_SENTENCES] + own[_EDGE_SENTENCES:][-_EDGE_SENTENCES:]


def _in_sentence(sentence: str, turn: Turn) -> Iterator[Found]:
    is_short = len(sentence) <= _LONGEST_QUOTE
    if delay := find_delay(sentence, *read_sentence(sentence), turn.before):
        yield delay._replace(quote=sentence)
        return
    if is_short and (command := _COMMAND.match(sentence)):
        yield Found("habit", f"{command[1]} ~run", f"/{command[1]}", sentence)
        return
    corrects = turn.channel in ("rejection", "memory") or "objection" in tags_of(read_sentence(sentence)[0][:2])
    for clause in find_clauses(sentence):
        quote = sentence if is_short else sentence[clause.start : clause.spans[-1][1]]
        # A turn that is one short phrase may ask with a verb that is not listed, or forbid with none.
        is_terse = clause.mood == "request" or (clause.words[0].text == "no" and len(terms_of(clause.words)) > 1)
        is_alone = is_terse and len(turn.text) - len(sentence) < 5 and clause.spans[0][0] < 12
        is_wanted = routine_key(clause.tags) or ((_instructs(clause) or is_alone) and _lasts(quote))
        if is_wanted and len(quote) <= _LONGEST_QUOTE and (key := clause_key(clause)):
            is_rule = clause.tags & {"dont", "standing", "contrast"}
            is_correction = key not in routines() and (corrects or clause.mood == "statement")
            kind: PatternKind = "rule" if is_rule or is_correction else "habit"
            yield Found(kind, key, clause_name(sentence, clause), quote.removeprefix("- "))


def clause_name(sentence: str, clause: Clause) -> str:
    """The clause as it was said, without its "can you" and "please". Only its ends are trimmed."""
    words, spans = clause.words, clause.spans
    telling = (at for at, word in enumerate(words) if word.tags.isdisjoint(_TRAILING) or word.text == "first")
    last = max(telling, default=0)
    start, end = spans[0][0], spans[-1 if "preposition" in words[last].tags else last][1]
    if has_unspaced(sentence):  # in Chinese and Japanese, those words are part of the grammar
        start, end = clause.start, spans[-1][1]
    start = len(sentence[:start].rstrip('`"“「@/.~-'))
    name = sentence[start:end]
    for mark in sentence[end:]:  # what a symbol, a quotation or a bracket ends in
        if mark not in '`"”」/*+#' and (mark != ")" or name.count("(") <= name.count(")")):
            break
        name += mark
    name = name.rstrip("，、；：")
    name += "?" * (clause.mood == "question")
    return name[0].upper() + name[1:] if words[0].text.replace(" ", "").isalpha() else name


def find_delay(sentence: str, words: list[Word], spans: list[Span], before: str) -> Found | None:
    """`before` is what the assistant had just said, which names the task in a bare "not now"."""
    tags = tags_of(words)
    if tags.isdisjoint(_CUES):
        return None
    if meeting := _meeting(sentence, words, spans, tags):
        return meeting
    puts_off = "later" in tags or {"leave", "future"} <= tags or {"skip", "for_now"} <= tags
    if not puts_off or "meeting" in tags:
        return None
    offer = sentences(before[-300:].rpartition("\n")[2])[-1:] if before.endswith(("?", "？")) else []
    return _task(sentence, words, spans) or (_task(offer[0], *read_sentence(offer[0])) if offer else None)


def _meeting(sentence: str, words: list[Word], spans: list[Span], tags: frozenset[str]) -> Found | None:
    """A call, a sync or a review is a meeting only if it is rescheduled, or moved in time."""
    named = cue_tables("en")["meetings"].keys()
    is_timed = "rescheduled" in tags or {"called_off", "day"} <= tags
    if not is_timed and not any("called_off" in word.tags and word.text != "no" for word in words):
        return None
    for place, word in enumerate(words):
        if word.tags & named:
            return Found("meeting", min(word.tags & named), _meeting_name(sentence[slice(*spans[place])]))
    for place, word in enumerate(words):
        if "meeting" in word.tags or (is_timed and "maybe_meeting" in word.tags):
            first, last = _noun_phrase(words, place)
            kinds = terms_of(other for other in words[first : last + 1] if "meeting" not in other.tags)
            name = _meeting_name(sentence[spans[first][0] : spans[last][1]])
            return Found("meeting", " ".join(sorted(kinds)) or "meeting", name)
    return None


def _noun_phrase(words: list[Word], place: int) -> tuple[int, int]:
    """The first and last word of "design review" or "call with Mira", given the place of its noun."""
    first = last = place
    while first and place - first < 4 and _is_subject(words[first - 1]):
        first -= 1
    while last + 1 < len(words) and last - place < 2 and _is_subject(words[last + 1]):
        last += 1
    if first == last and last + 2 < len(words) and words[last + 1].text in ("with", "mit", "con", "avec", "com", "de"):
        named = [later for later in range(last + 2, min(last + 4, len(words))) if _is_subject(words[later])]
        last = named[0] if named else last
    return first, last


def _meeting_name(meeting: str) -> str:
    return f"Often cancelled or moved: {meeting}"


def _is_subject(word: Word) -> bool:
    return "character" in word.tags or (word.term != "" and word.tags.isdisjoint(_TIMING))


def _task(sentence: str, words: list[Word], spans: list[Span]) -> Found | None:
    """The task is named in the part of the sentence that puts it off, or else in the part before."""
    pauses = [place for place, word in enumerate(words) if word.tags & {"pause", "reason"} or word.text == "but"]
    parts = [range(start + 1, end) for start, end in zip([-1, *pauses], [*pauses, len(words)], strict=True)]
    timed = next((part for part in parts if any(words[place].tags & _CUES for place in part)), parts[0])
    for part in (timed, *reversed(parts[: parts.index(timed)]), *parts[parts.index(timed) + 1 :]):
        named = [place for place in part if _is_subject(words[place])]
        found = terms_of(words[place] for place in named)
        verbs = {words[place].term for place in named if words[place].verb and not words[place].inflected}
        if found - verbs and len(found) <= _MOST_IN_TASK:
            task = sentence[spans[named[0]][0] : spans[named[-1]][1]].replace("`", "")
            return Found("postponed", " ".join(sorted(found)), f"Keeps being put off: {shorten(task, 70)}")
    return None
