"""Chooses, of all that the assistant wrote in a session, the passages that would cost effort to find out again."""

import re
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Literal

from hubtool.agents.session import Reply, Session
from hubtool.extract.records.cues import cues_in
from hubtool.extract.records.prose import LONGEST, Paragraph, label, paragraphs, passage, telling
from hubtool.text.words import sentences, terms

Part = Literal["found", "chosen", "changed", "open"]

_WORTH = {  # of each class of wording
    **{"diagnosis": 2.5, "reason": 1.2, "fault": 0.8, "choice": 1.5, "remedy": 1.2, "change": 0.5, "usage": 0.7},
    **{"open": 0.3, "guess": -0.3, "chore": -0.8},
}
_UNDER = {"found": 1.6, "chosen": 1.2, "changed": 0.5, "open": 0.6}  # of each class of heading
_LEAST = 1.6  # the worth below which a passage is left out even if there is room
_SHORTEST = 30
_SAME_TEXT, _SAME_TURN = 0.1, 0.06
_REPEATED = 0.55  # the share of its terms that a passage has in common with a better one
_BUDGET = (300, 19, 11_000)  # characters: at least; for the root of all that was written; at most
_FINDINGS = frozenset({"diagnosis", "reason", "choice", "remedy"})
KIND_OF_COMMIT = re.compile(r"^\w{2,12}(?:\([^)]{1,40}\))?!?: +")
_OPTION = re.compile(r"\**(?:[A-D][.)]|Option [A-D1-4]\b|方案 ?[A-D1-4])")
_FUMBLE = re.compile(  # the assistant's trouble with its own tools
    r"has not been read yet|[Ss]tring (?:to replace|replacement) not found|\b[Ee]dit\b[^.]{0,40} fail(?:ed|s)\b"
)
_NAMES_A_FILE = re.compile(r"\w[./]\w")
_BARE_HEADING = re.compile(
    r"(?:the |key |short )?(?:context|summary(?: of \w+)?|changes(?: made)?|overview|background|done|analysis|answer"
    r"|what (?:changed|happened|was done|i did)|notes?|what|why"
    r"|decisions?|findings?|errors and fixes|problem solving|plan|implementation|details?)",
    re.IGNORECASE,
)


@dataclass
class Passage:
    part: Part
    worth: float
    place: int  # in the session
    reply: Reply
    paragraph: Paragraph
    cues: set[str]
    text: str = ""


def choose_passages(session: Session, is_barred: Callable[[str], bool]) -> list[Passage]:
    """In the order in which they were written."""
    replies = _standing(session.replies)
    found = _uncorrected(session, list(_candidates(session, replies)))
    least, factor, most = _BUDGET
    room = min(least + factor * sum(len(reply.text) for reply in replies) ** 0.5, most)
    chosen: list[tuple[Passage, frozenset[str]]] = []
    for candidate in _best_first(found):
        if room < _SHORTEST or (candidate.worth < _LEAST and (chosen or not candidate.reply.closing)):
            break
        text = _text(candidate)
        own = terms(text)
        if len(text.encode()) < _SHORTEST or len(own) < (3 if candidate.cues & _FINDINGS else 5) or is_barred(text):
            continue
        if not any(len(own & other) > _REPEATED * len(own) for _, other in chosen):
            candidate.text = text
            chosen.append((candidate, own))
            room -= len(text)
    return sorted((candidate for candidate, _ in chosen), key=lambda candidate: candidate.place)


def plan_title(plan: Reply) -> str:
    heading = next((line for line in plan.text[:2000].splitlines() if line.startswith("#")), "")
    return re.sub(r"(?i)^(?:\w+ )?plan ?[:—–-] *|[ :—–-]+(?:implementation )?plan$", "", label(heading.lstrip("# ")))


def _best_first(found: list[Passage]) -> list[Passage]:
    """Each further passage of one text, and of one turn, is worth less, so that a long session is covered."""
    taken: Counter[object] = Counter()
    for each in sorted(found, key=lambda each: -each.worth):
        each.worth -= _SAME_TEXT * min(taken[id(each.reply)], 6) + _SAME_TURN * min(taken[each.reply.turn], 8)
        taken.update([id(each.reply), each.reply.turn])
    return sorted(found, key=lambda each: -each.worth)


def _standing(replies: list[Reply]) -> list[Reply]:
    """Less refused plans, and the drafts of a plan."""
    plans = {plan_title(reply): reply for reply in replies if reply.kind == "plan"}
    last = {id(plan) for plan in plans.values() if not plan.refused}
    return [reply for reply in replies if reply.kind != "recap" and (reply.kind != "plan" or id(reply) in last)]


def _candidates(session: Session, replies: list[Reply]) -> Iterator[Passage]:
    questions = {turn.id for turn in session.turns if "?" in turn.text[:600] or "？" in turn.text[:600]}
    whys = {turn.id for turn in session.turns if "why" in cues_in(turn.text[:200])}
    last_turn = session.turns[-1].id if session.turns else ""
    edited = [signal.at for signal in session.signals if signal.kind == "edit"]
    moves = [*edited, *(command.at for command in session.commands), *(r.at for r in replies if len(r.text) > 200)]
    last_move = max(moves, default=None)
    asked_at = {turn.id: turn.at for turn in session.turns}
    place = 0
    for reply in replies:
        is_aside = reply.kind == "reply" and not reply.closing
        if is_aside and len(reply.text) < 600 and cues_in(reply.text).isdisjoint(("retraction", *_FINDINGS)):
            continue
        since = asked_at.get(reply.turn)
        has_worked = any((since is None or since <= at) and at <= reply.at for at in edited)
        for rank, paragraph in enumerate(
            _open_apart(paragraphs(_titled(reply))) if reply.closing else paragraphs(_titled(reply))
        ):
            headings = paragraph.headings[reply.kind == "plan" :]
            under = [cues_in(heading, "heading") if len(heading) < 45 else set() for heading in headings]
            if any(classes == {"idle"} or (reply.kind == "summary" and "idle" in classes) for classes in under):
                continue
            topic = next((name for classes in under[-1:] for name in _UNDER if name in classes), "")
            text = " ".join(paragraph.lines)
            cues = cues_in(text)
            if reply.turn in whys and reply.closing and not rank and not has_worked:
                cues.add("reason")
            if _FUMBLE.search(text):
                continue
            is_option = any(map(_OPTION.match, headings[-1:] or paragraph.lines[:2]))
            if reply.closing and is_option and "recommend" not in text.lower():
                continue  # it was offered, and the log alone does not tell whether it was taken
            worth = sum(_WORTH.get(cue, 0) for cue in cues) + _UNDER.get(topic, 0) + min(text.count("`") / 10, 0.5)
            worth += _of_place(reply, rank, paragraph, topic) + (0.8 if reply.turn in questions and rank < 2 else 0)
            worth -= 1.0 if "chore" in cues and cues.isdisjoint(_FINDINGS) and len(text) < 250 else 0
            part = _part(reply, cues, topic, has_worked)
            if part == "open":
                is_latest = reply.turn == last_turn or last_move is None or last_move <= reply.at
                worth += 1.2 if is_latest else -0.5
            place += 1
            yield Passage(part, worth, place, reply, paragraph, cues)


def _open_apart(found: Iterator[Paragraph]) -> Iterator[Paragraph]:
    """A paragraph that reports on the work and then says what is left is two."""
    for paragraph in found:
        if "open" in cues_in(" ".join(paragraph.lines)):
            said = [part for line in paragraph.lines for part in sentences(line)]
            at = next((at for at, sentence in enumerate(said) if "open" in cues_in(sentence)), 0)
            if at and not said[at - 1].rstrip("*").endswith(":") and sum(map(len, said[:at])) > _SHORTEST:
                yield paragraph._replace(lines=said[:at])
                paragraph = paragraph._replace(lines=said[at:], opens_section=False)
        yield paragraph


def _titled(reply: Reply) -> str:
    """The first line of a commit message or a pull request is its heading."""
    return f"# {KIND_OF_COMMIT.sub('', reply.text)}" if reply.kind in ("commit", "pull_request") else reply.text


def _of_place(reply: Reply, rank: int, paragraph: Paragraph, topic: str) -> float:
    """A text says the gist first. A plan's steps and a summary's lists are told better by what followed."""
    early = 1.2 / (1 + rank / 2) + 0.3 * paragraph.opens_section
    if reply.kind == "plan":
        is_step = not topic and any(map(_NAMES_A_FILE.search, paragraph.headings[1:]))
        return early + (0.5 if topic else -1.3 if is_step else -0.6)
    if reply.kind == "summary":
        return -1.0 if topic else -3.0
    return early + (0.5 if reply.closing else 0.2 if reply.kind != "reply" else -1.5)


def _part(reply: Reply, cues: set[str], topic: str, has_worked: bool) -> Part:
    is_report = reply.kind in ("commit", "pull_request") or (reply.closing and reply.kind == "reply" and has_worked)
    if topic == "open" or ("open" in cues and reply.closing and cues.isdisjoint(("diagnosis", "change", "remedy"))):
        return "open"
    if topic == "found" or "diagnosis" in cues:
        return "found"
    if topic == "chosen" or (reply.kind == "plan") or ("choice" in cues and not (is_report and "change" in cues)):
        return "chosen"
    return "changed" if is_report and not (cues >= {"reason", "fault"} and "change" not in cues) else "found"


def _uncorrected(session: Session, found: list[Passage]) -> list[Passage]:
    """Less each claim of a cause that the assistant took back, that the person denied, or that stayed a guess."""
    claims = [
        each for each in found if each.part == "found" and not each.cues.isdisjoint(("diagnosis", "guess", "reason"))
    ]
    turns = {turn.id: number for number, turn in enumerate(session.turns)}
    denied = {number - 1 for number, turn in enumerate(session.turns) if _denies(turn.text[:200])}
    diagnoses = [claim for claim in claims if "diagnosis" in claim.cues or not claim.reply.closing] or claims
    wrong = set()
    for claim in claims:
        turn = turns.get(claim.reply.turn, -1)
        later = {turns.get(other.reply.turn, -1) for other in diagnoses if other.reply.at > claim.reply.at}
        is_guess = "guess" in claim.cues and not claim.reply.closing
        if (is_guess and later & {turn, turn + 1}) or (turn in denied and later & {turn + 1, turn + 2}):
            wrong.add(claim.place)
    for doubt in (each for each in found if each.reply.kind == "reply" and each.cues & {"retraction", "contrast"}):
        wrong.update(_taken_back(doubt, claims, turns))
    return [each for each in found if each.place not in wrong]


def _denies(said: str) -> bool:
    return "denial" in cues_in(said) or said.lower().startswith(("no,", "no.", "no ", "wrong"))


def _taken_back(doubt: Passage, claims: list[Passage], turns: dict[str, int]) -> Iterator[int]:
    """A retraction takes back the last claim, and any like it. A mere "actually" needs a cause of its own."""
    is_outright = "retraction" in doubt.cues
    if not (is_outright or any(claim.reply is doubt.reply and "diagnosis" in claim.cues for claim in claims)):
        return
    earlier = [
        c for c in claims if c.place < doubt.place and c.reply is not doubt.reply and c.cues & {"diagnosis", "guess"}
    ]
    said = terms(" ".join(doubt.paragraph.lines))
    for claim in earlier[-8 if is_outright else -2 :]:
        own = terms(" ".join(claim.paragraph.lines))
        age = turns.get(doubt.reply.turn, -1) - turns.get(claim.reply.turn, -1)
        is_last = claim.reply is earlier[-1].reply and age <= is_outright
        if is_last or ((is_outright or age <= 1) and len(own & said) * 4 >= min(len(own), len(said))):
            yield claim.place


def _text(candidate: Passage) -> str:
    """Its heading leads it, unless that says no more than the record's own."""
    headings = candidate.paragraph.headings[candidate.reply.kind == "plan" :]
    leads = (lead for lead in map(label, reversed(headings)) if not _BARE_HEADING.fullmatch(lead))
    lead = next(leads, "")
    lead = (
        f"{lead[:1].upper() if lead.partition(' ')[0].isalpha() else lead[:1]}{lead[1:]}: "
        if 0 < len(lead) <= 90 and telling([lead])
        else ""
    )
    text = passage(telling(candidate.paragraph.lines), LONGEST + 20 - len(lead))
    return lead + text if len(terms(text)) > 1 else ""
