"""Names the work of a day in a few words, from titles, plans, branches, commits and requests."""

import re
from collections.abc import Iterable, Sequence

from hubtool.agents.session import Session, Signal, Turn
from hubtool.extract.items.quoting import leans, substance, unbulleted
from hubtool.extract.language.cues import QUOTED, read
from hubtool.extract.language.pastes import own_sentences
from hubtool.text.words import stopwords, terms

_LONGEST = 60
_MOST_WORDS = 8
_MOST_COMMITS = 8
_OPENING_SENTENCES = 6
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


def find_topics(session: Session, turns: Sequence[Turn], signals: Sequence[Signal]) -> list[str]:
    """Up to three, the best first. A plan, a title and a branch usually name the same work, so one of them is used."""
    plans = distinct_topics(_phrase(signal.text) for signal in signals if signal.kind == "plan")
    subjects = [signal.text for signal in signals if signal.kind == "commit"][:_MOST_COMMITS]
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
    readings = [read(unbulleted(sentence)) for sentence in said[:_OPENING_SENTENCES]]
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
        if is_named and words[0] not in stopwords() and end <= _MOST_WORDS and len(topic) <= _LONGEST:
            return topic.replace('"', "") if topic.count('"') % 2 else topic
    return ""
