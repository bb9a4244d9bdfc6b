"""Reads what the assistant laid out: its options and its question."""

import re
from functools import lru_cache
from typing import NamedTuple

from hubtool.extract.items.stated import is_question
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
    r"^ *(?:[#>*-]+ +)*|(?<![\w/*])\*\*(?![/*.])|(?<=[\w`):.?])\*\*(?![\w/*])| [✅⭐] ?\**[A-Z ]{3,20}\**$"
    r"| ?[(（](?i:recommended|my recommendation|推薦|推荐|推奨|추천|recomendad.|recommandé|empfohlen)[^)）]{0,20}[)）]"
)
_EDGES = re.compile(r"^[ |—–)]+|(?:[ |—–。,;:；]|(?<=[\w`)])\.| -| (?:or|oder|ou|o)){1,9}$")
_CHOOSING = re.compile(
    r"(?i)[?？]|option|approach|alternativ|choice|\bways\b"
    r"|\bor\b|could|recommend|want|prefer|\btwo\b|\bthree\b|opci|opç|möglich|方案|选|選|案"
)
_BULLET = re.compile(r"^[-*•] (.+)", re.MULTILINE)
_EITHER_OR = re.compile(
    r"(?:(?:I|We) (?:can|could)|(?:Should|Shall) (?:I|we)|(?:Do you want|Want|Would you like) me to)"
    r" (?:either )?(.{3,100}?),? or (.{3,100}?)[.?]"
)


class Menu(NamedTuple):
    options: dict[str, str]  # the first sentence of each, by its label in lower case
    question: str = ""  # the one just above it


def unmarked(markdown: str) -> str:
    """One line without its markup, apart from code spans."""
    return _MARKS.sub("", _LINK.sub(r"\1", markdown)).strip()


@lru_cache(maxsize=16)
def prose(message: str) -> list[str]:
    """The sentences of a message, without code blocks and tables."""
    if message.count("```") % 2 and not message.partition("```")[2][:1].isalpha():
        message = message.partition("```")[2]  # it was cut inside a block
    lines = (line for line in _FENCE.sub("\n", message).splitlines() if not line.lstrip().startswith("|"))
    return [sentence for line in lines for sentence in sentences(unmarked(line))]


def last_question(message: str) -> str:
    """The question with which a message ends, give or take a sentence or two."""
    if "?" not in message[-400:] and "？" not in message[-400:]:
        return ""
    return next(filter(is_question, reversed(prose(message[-500:])[-3:])), "")


def labelled_menu(message: str, label: str = "1a") -> Menu | None:
    """The last list in the message that has one of these labels. A list of named options beats one of steps."""
    message = _FENCE.sub("\n", message) if message.count("```") % 2 == 0 else message
    lists: list[list[re.Match[str]]] = []
    growing: dict[tuple[bool, bool], list[re.Match[str]]] = {}
    for found in _LABEL.finditer(message):
        style = bool(found["named"]), _label(found).isdigit()
        if style in growing and ord(_label(found)) == ord(_label(growing[style][-1])) + 1:
            growing[style].append(found)
        elif _label(found) in "1a" or (style not in growing and not found["inline"]):
            growing[style] = [found]
            lists.append(growing[style])
    fitting = [marks for marks in lists if _offers_a_choice(marks) and any(_label(mark) in label for mark in marks)]
    if not fitting:
        return None
    marks = max(reversed(fitting), key=lambda marks: (bool(marks[0]["named"]), not marks[0]["inline"]))
    ends = [mark.start() for mark in marks[1:]] + [len(message)]
    options = {_label(mark): _option(message[mark.end() : end]) for mark, end in zip(marks, ends, strict=True)}
    above = prose(message[: marks[0].start()][-400:])[-2:]
    return Menu({key: text for key, text in options.items() if text}, next(filter(is_question, reversed(above)), ""))


def unlabelled_menu(message: str) -> Menu | None:
    """The two sides of "I can do this or that", or a short list of bullets, at the message's end."""
    either = next(filter(None, map(_EITHER_OR.fullmatch, reversed(prose(message[-500:])[-2:]))), None)
    listed = either.groups() if either else _BULLET.findall(message[-600:])
    return Menu({str(at): _option(line) for at, line in enumerate(listed, 1)}) if 2 <= len(listed) <= 5 else None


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


def _option(text: str) -> str:
    first = next(iter(sentences(unmarked(text.partition("\n")[0][:400]))), "")
    is_mention = re.match(r"(?:is|for|and|or|first|then|if)\b", first)  # of the option, in running text
    return "" if is_mention else _EDGES.sub("", first)
