"""Describes what one session did on one day: its topics, its status, and the sentences that show what was wanted."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from datetime import date, datetime, timedelta
from itertools import groupby

from msgspec.structs import replace

from hubtool.agents.session import Session, Signal, Turn
from hubtool.extract.items.quoting import is_cut_off, leans, substance, unbulleted
from hubtool.extract.language.cues import ACTS, FRAMES, QUOTED, read
from hubtool.extract.language.pastes import own_sentences
from hubtool.extract.records.tickets import feature_branch
from hubtool.extract.window import Window
from hubtool.store.events import Activity, Quote
from hubtool.terminal import counted
from hubtool.text.words import sentences, shorten, similarity, stopwords, terms

Worked = Mapping[tuple[str, date], Activity]  # by session and day

TELLING = 0.4  # the strength from which a quote is worth showing

_DAY = timedelta(days=1)
_LONGEST_STATUS = 240
_LONGEST_TASK = 120
_LONGEST_QUOTE = 200
_LONGEST_TOPIC = 60
_MOST_WORDS = 8  # of a topic
_CODE = re.compile(r"://|[/\\]\S+[/\\]|[{}<>=|]|\w\(|\b[0-9a-f]{12}|#?\d+\b")
_SHOWS_INTENT = frozenset({"want", "wish", "decided", "prefer", "standing", "rule", "reason", "contrast"})
_LABEL = re.compile(
    r"(?i)(?:(?:[\w ]{0,20}\bplan(?::| to| for| [-—])"
    r"|[^\w\s\"'@.]{1,2} |[\w/]{2,20}(?:\([^)]{1,40}\))?!?[:：]|\[[^\]]{1,30}\]|[A-Z]{2,8}-\d+:?) *)+"
)
_ASIDE = re.compile(r"(?i) ?[()（）][^()（）]{0,80}[)）]| (?:[-—] )?(?:implementation )?plan$")
_MARKUP = re.compile(r"`|\*\*|\b_(?=[a-z]+\b)|(?<=[a-z])_\b|(?<![^ ])[@'~]{0,2}(?:[\w.-]{0,60}/){1,12}(?=\w+\.\w)")
_CUT = re.compile(r"[,，、;；。!?！？(（]|[:：] | [-—–+] |\.(?: |$)")
_CAPITALISED = re.compile(r"(?<![^-/])[A-ZÀ-Þ][a-zà-ÿ]*(?![\w.])")
_GENERAL_VERB = re.compile(
    r"(?i)(?:(add|create|write|generate)|fix|resolve|address|handle|implement|update|improve|investigate|debug|start"
    r"|build|analy[sz]e|work on|look (?:at|into)|check|read|verify|explain) "
    r"(?:(?:me|the|an?|our|my|all|some|on|with) )*|修[复復]|添加|新增|实现|實[作現]|更新"
)
_JOINTS = frozenset(
    "to for in on at with from into by via using and but or so that when if before after because".split()
)
_CHORE = re.compile(
    r"(?i)\b(?:comments?|feedback|findings|lint\w*|conflicts?|typos?|wip|nits?|bump|tests?|docs?|readme|\w*fmt|merge)\b"
)
_BRANCH_NOISE = re.compile(
    r"^(?:[a-z]{2,8}-)?\d+(?:[-_]|$)|[-_](?=[a-zA-Z]*\d)[0-9a-zA-Z]{5,}$|^worktree-.*|^gh-pages$"
)
_NO_NAME = re.compile(r"(?i)://|^(?:task|issue|pr|phase|step) #?\d+$|^\w+/\w+$")
_SPOKEN_OF = re.compile(r"(?i)^(?:the|our) ((?:[\w-]+ ){2,3}?)(?:is|are|was|has|does|doesn't|\w+s|\w+ed) ")


def describe_days(session: Session, window: Window, worked: Worked) -> Iterator[Activity]:
    """The session's days that the window adds to. Each takes in the turns that earlier runs covered."""
    days = [(day, list(turns)) for day, turns in groupby(session.turns, key=lambda turn: _day_of(worked, turn))]
    ends = [*(min(turns[0].at, window.until) for _, turns in days[1:]), window.until]
    for (day, turns), end in zip(days, ends, strict=False):
        earlier = worked.get((session.id, day))
        covered = [t for t in turns if window.takes(t) or (earlier and earlier.first <= t.at <= earlier.last)]
        if not covered or (earlier and covered[-1].at < earlier.last):
            continue
        if not earlier or len(covered) > earlier.messages:
            yield _described(session, day, covered, max(end, covered[-1].at))
        elif any(earlier.last <= signal.at < end and window.holds(signal.at) for signal in session.signals):
            found = _described(session, day, covered, end)  # only the work has moved on
            yield replace(found, topics=earlier.topics or found.topics, quotes=earlier.quotes)


def _day_of(worked: Worked, turn: Turn) -> date:
    """The day under which the turn was recorded, perhaps in another time zone, or else its local day."""
    local = turn.at.date()
    for day in (local - _DAY, local + _DAY):
        recorded = worked.get((turn.session, day))
        if recorded and recorded.first <= turn.at <= recorded.last:
            return day
    return local


def _described(session: Session, day: date, turns: Sequence[Turn], until: datetime) -> Activity:
    first, last = turns[0], turns[-1]
    so_far = [signal for signal in session.signals if signal.at <= until]
    # An approved plan can open a session, and be carried out before the person says anything.
    opens = first.id == session.turns[0].id
    signals = [signal for signal in so_far if opens or signal.at >= first.at]
    tasks = next((signal.tasks for signal in reversed(so_far) if signal.kind == "tasks"), [])
    topics = _topics(session, turns, signals)
    return Activity(
        session.id,
        day,
        last.project or session.project,
        first.at,
        last.at,
        len(turns),
        last_turn=last.id,
        hours=tuple(sorted({turn.at.hour for turn in turns})),
        topics=tuple(topics),
        quotes=tuple(_quotes(turns)),
        status=_status(signals, topics),
        branch=feature_branch(last.branch),
        pull_requests=tuple(dict.fromkeys(signal.text for signal in so_far if signal.kind == "pull_request")),
        unfinished=tuple(shorten(task.text, _LONGEST_TASK) for task in tasks if not task.done),
    )


def _status(signals: list[Signal], topics: list[str]) -> str:
    """The latest recap, commit or plan, with the edits made since."""
    edited: set[str] = set()
    for signal in reversed(signals):
        if signal.kind == "edit":
            edited.add(signal.text)
        elif signal.kind == "recap" and signal.text.strip():
            return _recap(signal.text)
        elif signal.kind in ("commit", "plan") and signal.text:
            subject = shorten(signal.text.replace("`", "").removeprefix("Plan: "), _LONGEST_TASK).rstrip(".")
            if signal.kind == "plan":
                return f"{'Carrying out the plan' if edited else 'Planned'}: {subject}."
            return f"Last commit: {subject}{f'; {_files(edited)} edited since' if edited else ''}."
    if topics:
        return f"Working on: {topics[0]}{f' ({_files(edited)} edited)' if edited else ''}."
    return f"{_files(edited)} edited." if edited else ""


def _files(paths: set[str]) -> str:
    return counted(len(paths), "file")


def _recap(text: str) -> str:
    """A recap ends with the next step. A long one loses its middle."""
    line = " ".join(text[:2000].replace("`", "").split())
    parts = sentences(line)
    if len(line) <= _LONGEST_STATUS or len(parts) < 2:
        return shorten(line, _LONGEST_STATUS)
    ending = shorten(parts[-1], _LONGEST_STATUS // 2)
    return f"{shorten(parts[0], _LONGEST_STATUS - len(ending) - 1)} {ending}"


def _quotes(turns: Sequence[Turn]) -> list[Quote]:
    """Up to three, the strongest first, and one from a turn at most. A turn's point is in its start or its end."""
    found = [
        Quote(turn.id, text, round(_strength(text) + 0.05 * (turn is turns[0]) - 0.1 * (len(turn.text) > 1000), 3))
        for turn in turns
        for spoken in [() if turn.answers else own_sentences(turn.text)]
        for text in map(unbulleted, spoken[:2] + spoken[2:][-1:])
        if len(text) <= _LONGEST_QUOTE and substance(text) >= 2 and not is_cut_off(text)
    ]
    chosen: list[Quote] = []
    for quote in sorted(found, key=lambda quote: -quote.strength):
        if len(chosen) == 3 or quote.strength < TELLING + 0.05 * bool(chosen):
            break
        if all(quote.turn != each.turn and similarity(terms(quote.text), terms(each.text)) < 0.6 for each in chosen):
            chosen.append(quote)
    return chosen


def _strength(text: str) -> float:
    """A request with its reason says most about the day, and a chore such as "commit this" least."""
    reading = read(text)
    is_chore = "momentary" in reading.head or ("chore" in reading.head and "vcs" in reading.classes)
    is_request = reading.lead & FRAMES or reading.head & (ACTS | {"look", "rule", "dont"})
    force = 0 if is_chore else 0.35 if is_request else 0.15
    flaws = len(_CODE.findall(text)) + ("pointer" in reading.classes) + 2 * text.endswith(":") + (not text[0].isalnum())
    return force + 0.15 * min(len(reading.classes & _SHOWS_INTENT), 2) + 0.03 * min(substance(text), 7) - 0.1 * flaws


def _topics(session: Session, turns: Sequence[Turn], signals: Sequence[Signal]) -> list[str]:
    """Up to three, the best first. A plan, a title and a branch usually name the same work, so one of them is used."""
    plans = distinct_topics(_phrase(signal.text) for signal in signals if signal.kind == "plan")
    subjects = [signal.text for signal in signals if signal.kind == "commit"][:8]
    commits = (_phrase(subject) for subject in subjects if not _CHORE.search(subject))
    is_one_word = session.title.isalpha() and session.title.istitle() and substance(session.title)
    title = session.title.lower() if is_one_word else _phrase(session.title)
    branch = _BRANCH_NOISE.sub("", turns[-1].branch.rpartition("/")[2]).replace("_", "-")
    # A title is given when a session starts, and the work moves on.
    is_first_day = turns[0].at.date() == session.turns[0].at.date()
    headings = plans or [title if is_first_day and title else _phrase(branch) if "-" in branch else ""]
    most = max(len(headings), 1 + (len(turns) > 4) + (len(turns) > 12))
    if topics := distinct_topics([*headings, *commits]):
        return topics[: min(most, 3)]
    topic = title or next(filter(None, map(_phrase, subjects)), "") or _requested(turns)
    return [topic] if topic else []


def distinct_topics(topics: Iterable[str]) -> list[str]:
    """Without those that mostly repeat an earlier one."""
    kept: dict[str, frozenset[str]] = {}
    for topic in filter(None, topics):
        own = terms(topic)
        if not any(len(own & other) * 2 > min(len(own), len(other)) for other in kept.values()):
            kept.setdefault(topic, own)
    return list(kept)


def _requested(turns: Sequence[Turn]) -> str:
    """What one of the opening sentences asks for, or else speaks of."""
    said = [sentence for turn in turns[:3] if not turn.answers for sentence in own_sentences(turn.text)]
    readings = [read(unbulleted(sentence)) for sentence in said[:6]]
    readings = [each for each in readings if each.classes.isdisjoint({"remind", "put_off", "when"})]
    bodies = [each.text[each.offset(each.body) :] for each in readings]
    asked = (body for body in bodies if _GENERAL_VERB.match(body) or read(body).head & {"cut"})
    spoken_of = (found[1] for found in map(_SPOKEN_OF.match, bodies) if found)
    phrases = (_phrase(text) for text in (*asked, *spoken_of) if not leans(text))
    return next((phrase for phrase in phrases if phrase and QUOTED not in read(phrase).words), "")


def _phrase(heading: str) -> str:
    """ "feat(cart): Add Gift Wrapping to the order form" is "gift wrapping"."""
    text = " ".join(_MARKUP.sub("", heading[:300]).split())
    if " " not in text and text.isascii():
        text = text.replace("-", " ")
    label = _LABEL.match(text)
    parts = (_CUT.split(_ASIDE.sub("", each), maxsplit=1)[0] for each in (text[label.end() :] if label else "", text))
    return next(filter(None, (_heart(_in_lower_case(part.strip())) for part in parts if part)), "")


def _in_lower_case(text: str) -> str:
    """Words in capitals or mixed case stay as they are, and so do names inside an ordinary sentence."""
    words = text.split()
    long = [word for word in words[1:] if len(word) > 3 and word[0].isalpha()]
    is_title = sum(word[0].isupper() for word in long) * 2 > len(long) and text.isascii()
    lowered = len(words) if is_title else int(text.isascii())
    return " ".join(
        [*(_CAPITALISED.sub(lambda part: part[0].lower(), word) for word in words[:lowered]), *words[lowered:]]
    )


def _heart(text: str) -> str:
    """No verb that says nothing, and no tail past the length of a topic."""
    verb = _GENERAL_VERB.match(text)
    words = text[verb.end() if verb else 0 :].split()
    added = [words.index("to")] if verb and verb[1] and "to" in words else []  # "add X to the form" is about X
    for end in (*added, len(words), *(at for at in range(len(words) - 1, 0, -1) if words[at] in _JOINTS)):
        while end and (words[end - 1] in stopwords() or words[end - 1] == "today"):
            end -= 1
        topic = " ".join(words[:end])
        is_named = len(terms(topic)) > 1 and substance(topic) >= 1 and not _NO_NAME.search(topic)
        if is_named and words[0] not in stopwords() and end <= _MOST_WORDS and len(topic) <= _LONGEST_TOPIC:
            return topic.replace('"', "") if topic.count('"') % 2 else topic
    return ""
