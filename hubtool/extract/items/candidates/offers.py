"""Reads what the assistant laid out: its options, its question, its proposal."""

import re
from functools import lru_cache
from typing import NamedTuple

from hubtool.extract.items.wording.tidy import body, unemphasised
from hubtool.extract.language.cues import Reading, read
from hubtool.text.words import sentences

_LABEL = re.compile(
    r"(?P<named>(?:\b(?i:option|approach|opci[oó]n|op[cç][aã]o|variante)|方案|选项|選項|案)"
    r" ?(?P<name>[1-9A-E])\b\W{0,2} ?[:：.)—–(-]"
    r"|(?:方案|选项|選項|案) ?(?P<cjk>[1-9A-E])[:：]|(?P<suffixed>[1-9A-E])案[:：])"
    r"|^[ #|*-]{0,8}\(?(?P<line>[1-9A-Ea-e])(?:\*\*)?(?:[.):](?=[ *])|[：、）]| [—–|-])"
    r"|(?<=[ ：。；])(?:\*\*)?\(?(?P<inline>[1-9A-Ea-e])(?:\)|[.:](?= [^\W\d])|：)",
    re.MULTILINE,
)
_FENCE = re.compile(r"```.*?(?:```|\Z)", re.DOTALL)
_LINK = re.compile(r"\[([^\]\n]{1,200})\]\([^)\n]{1,400}\)")
_MARKS = re.compile(
    r"^ *(?:[#>*-]+ +)*|^\*\*(?=[^*]*$)|(?<=[\w`):.?])\*\*(?=$|[ :：])"  # bold that a label or a line end has cut
    r"| [✅⭐] ?\**[A-Z ]{3,20}\**$"
    r"| ?[(（](?i:recommended|my recommendation|推薦|推荐|推奨|추천|recomendad.|recommandé|empfohlen)[^)）]{0,20}[)）]"
)
_TITLE_END = re.compile(r"(?: [—–|-] |: |：|——)(?=[^`]*(?:`[^`]*`[^`]*)*$)")  # outside code
_EDGES = re.compile(r"^(?:[ |—–]|\*\* ?(?![/*.])|- )+|(?:[ |—–。,;:；]|(?<=[\w`)])\.| -){1,9}$")
_CHOOSING = re.compile(
    r"(?i)[?？]|option|approach|alternativ|choice|\bways\b"
    r"|\bor\b|could|recommend|want|prefer|\btwo\b|\bthree\b|opci|opç|möglich|方案|选|選|案"
)


_BULLET = re.compile(r"^[-*•] (.+)", re.MULTILINE)
_EITHER_OR = re.compile(
    r"(?:(?:I|We) (?:can|could)|(?:Should|Shall) (?:I|we)|(?:Do you want|Want|Would you like) me to)"
    r" (?:either )?(.{3,100}?),? or (.{3,100}?)[.?]"
)
_ASKS_TO_PICK = re.compile(r"(?:do you (?:want|prefer)|would you (?:like|prefer)):$|^(?:For|When) [^,]{12,90}:$")
_HEADING_MARKS = re.compile(r"^#+ (?=.*[?？]\W*$)", re.MULTILINE)


class Option(NamedTuple):
    title: str
    detail: str = ""
    asks: bool = False  # it is one of several questions


class Menu(NamedTuple):
    options: dict[str, Option]  # by label, in lower case
    questions: list[str]  # those that it may answer, likeliest first


def plain(markdown: str) -> str:
    """One line without its markup, apart from code spans."""
    return _MARKS.sub("", unemphasised(_LINK.sub(r"\1", markdown))).strip()


@lru_cache(maxsize=16)
def prose(message: str) -> list[str]:
    """The sentences of a message, without code blocks, tables and headings."""
    if message.count("```") % 2 and not message.partition("```")[2][:1].isalpha():
        message = message.partition("```")[2]  # it was cut inside a block
    lines = (line for line in _FENCE.sub("\n", message).splitlines() if not line.lstrip().startswith(("|", "#")))
    return [sentence for line in lines for sentence in sentences(plain(line))]


def is_question(sentence: str) -> bool:
    return sentence.rstrip(" *!).").endswith(("?", "？"))


def last_question(message: str) -> str:
    """The question with which a message ends, give or take a sentence or two."""
    if "?" not in message[-400:] and "？" not in message[-400:]:
        return ""
    return next(filter(is_question, reversed(prose(message[-500:])[-3:])), "")


def menu(message: str, label: str = "1a") -> Menu | None:
    """The last list in the message that has one of these labels. A list of named options beats one of steps."""
    message = _FENCE.sub("\n", message) if message.count("```") % 2 == 0 else message
    lists: list[list[re.Match[str]]] = []
    growing: dict[tuple[bool, bool], list[re.Match[str]]] = {}
    for found in _LABEL.finditer(message):
        style = bool(found["named"]), _label(found).isdigit()
        if style in growing and ord(_label(found)) == ord(_label(growing[style][-1])) + 1:
            growing[style].append(found)
        elif _label(found) in "1a" or (style not in growing and not found["inline"]):
            lists.append(growing.setdefault(style, []) if style not in growing else [])
            growing[style] = lists[-1]
            lists[-1].append(found)
    fitting = [marks for marks in lists if _offers_a_choice(marks) and any(_label(mark) in label for mark in marks)]
    if not fitting:
        return None
    marks = max(reversed(fitting), key=lambda marks: (bool(marks[0]["named"]), not marks[0]["inline"]))
    ends = [mark.start() for mark in marks[1:]] + [len(message)]
    options = {_label(mark): _option(message[mark.end() : end]) for mark, end in zip(marks, ends, strict=True)}
    options = {label: option for label, option in options.items() if option.title}
    closing = last_question(message)
    is_an_option = closing in plain(message[marks[-1].start() :].partition("\n")[0]) and not marks[-1]["inline"]
    return Menu(options, [*_introductions(message[: marks[0].start()][-400:]), "" if is_an_option else closing])


def _introductions(above: str) -> list[str]:
    """The lines just above a list, headings included, that say what it is a choice about. The nearest is first."""
    lines = prose(_HEADING_MARKS.sub("", above.rpartition("\n")[0] or above))[-2:]
    return [line for line in reversed(lines) if is_question(line) or _ASKS_TO_PICK.search(line)]


def bullets(message: str) -> Menu | None:
    """A short list without labels at the message's end, from which a reply can pick by name."""
    listed = _BULLET.findall(message[-600:])
    options = {str(number): _option(line) for number, line in enumerate(listed)}
    return Menu(options, [last_question(message)]) if 2 <= len(listed) <= 5 else None


def either_or(message: str) -> list[Option]:
    """The two sides of "Should I do this or that?" or "I can do this or that" at the message's end."""
    found = next(filter(None, map(_EITHER_OR.fullmatch, reversed(prose(message[-500:])[-2:]))), None)
    return [Option(side) for side in found.groups()] if found else []


def _offers_a_choice(marks: list[re.Match[str]]) -> bool:
    """A numbered list may as well be steps or findings, unless the words around it speak of choosing."""
    message, start, end = marks[0].string, marks[0].start(), marks[-1].end()
    if len(marks) < 2 or (marks[-1]["inline"] and "\n\n" in message[start:end]):
        return False
    around = message[max(start - 120, 0) : start] + message[-200:]
    return bool(
        marks[0]["named"] or _label(marks[0]).isalpha() or _CHOOSING.search(around) or "?" in message[start:end]
    )


def _label(mark: re.Match[str]) -> str:
    return (mark["name"] or mark["cjk"] or mark["suffixed"] or mark["line"] or mark["inline"]).lower()


def _option(text: str) -> Option:
    line, _, below = text.partition("\n")
    is_heading = line.rstrip().endswith(("**", ":")) or below[:1] not in ("\n", "")
    line = line[:400].lstrip(") ")
    line = line.replace("** ", " — ", 1) if re.match(r"(?:\*\*)?[^*]+\*\* [A-Z(]", line) else line
    title, *rest = [part for part in map(_trimmed, _TITLE_END.split(plain(line))) if part] or [""]
    title, *more = sentences(title) or [""]
    if title[:1].islower() and re.match(r"(?:is|for|and|or|first|then|if)\b", title):
        return Option("")  # a mention of the option in running text
    details = sentences(rest[0]) if rest else more or (prose(below[:400])[:1] if is_heading else [])
    return Option(_trimmed(title), _trimmed(details[0]) if details else "", "?" in text[:500].partition("\n\n")[0])


def _trimmed(text: str) -> str:
    text = re.sub(r",? (?:or|oder|ou|o)$", "", _EDGES.sub("", text))
    return text.rstrip(")") if text.endswith(")") and "(" not in text else text


def after_cue(reading: Reading, name: str) -> str:
    """What follows the first cue of this class: "add a flag" in "Want me to add a flag?"."""
    cue = next((cue for cue in reading.cues if name in cue.classes), None)
    return reading.text[reading.offset(cue.end) :].lstrip(":, ") if cue else ""


def offer(before: str) -> str:
    """What the assistant's last question offered to do."""
    if "?" not in before[-400:] and "？" not in before[-400:]:
        return ""
    offered = (after_cue(read(sentence), "offer") for sentence in prose(before[-500:])[-3:] if is_question(sentence))
    return _as_instruction(next(filter(None, offered), ""))


def advice(before: str) -> str:
    """What the assistant last recommended."""
    advised = (after_cue(read(sentence), "advice") for sentence in reversed(prose(before[-900:])))
    return _as_instruction(next(filter(None, advised), ""))


def _as_instruction(proposal: str) -> str:
    """ "Using Redis" gives "use Redis"."""
    verb, space, rest = proposal.partition(" ")
    stem = verb.removesuffix("ing")
    forms = (stem, f"{stem}e", stem[:-1]) if stem != verb else ()
    return next((form for form in forms if read(form).head & {"choose", "build", "alter"}), verb) + space + rest


def intent(after: str) -> str:
    """What the assistant then said it would do."""
    for reading in map(read, prose(after[:400])[:3]):
        if "promise" in reading.lead or "intent" in reading.head:
            return after_cue(reading, "intent") if "intent" in reading.head else body(reading)
        doing = reading.text[:1].lower() + reading.text[1:]  # "Moving the check into the hook."
        if (action := _as_instruction(doing)) != doing:
            return action
    return ""
