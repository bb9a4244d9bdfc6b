"""Cuts the assistant's markdown into paragraphs, and a paragraph down to the sentences that say something."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from hubtool.text.words import sentences

LONGEST = 580  # characters of a passage
_SHORT = 170  # a paragraph under this is joined to the next
_LONGEST_CODE = 140
_LONGEST_LINE = 4_000
_WRAPPED = (55, 105)  # the width of a line that was wrapped

_BULLET = re.compile(r"(?:[-*+•]|\d{1,3}[.)])\s+(?:\[[ xX]\] )?")
_HEADING = re.compile(r"(#{1,6})\s+(.{1,200})|(?:\d{1,2}\. )?\*\*([^*]{1,100})\*\*[:：]?|\d{1,2}\. ([A-Z][\w ]{3,30}):")
_NUMBERING = re.compile(r"^(?:(?:step|phase|part|task) )?\d{1,2}[a-z]?[.):] +", re.IGNORECASE)
_RULE = re.compile(r"[-|:=*_ ─`]{3,}|`?★.*|</?\w+>")
_MARKUP = re.compile(
    r"(`[^`\n]{1,300}`)|!?\[([^\[\]]{1,200})\]\([^()\s]{1,500}\)|\*\*|(?<![\w*])\*(?=\w)|(?<=[\w.])\*(?![\w*])"
    r"| \((?:around |at )?(?:lines? |L)~?\d[-–\d, ]{0,20}\)|[\u2600-\u27bf\u2b50\ufe0f\U0001f300-\U0001faff] ?"
)
_OPENER = re.compile(
    r"(?:(?:ok|okay|great|perfect|good|excellent|done|all (?:done|good|clean|set|green)|ah|aha|hmm|right|got it|i see"
    r"|found it|interesting|sure|(?:good|great|nice|excellent) (?:catch|call|point|question|idea|news)"
    r"|you're (?:absolutely |completely )?right|(?:now )?i (?:see|found) (?:it|the \w+)(?: now| clearly)?)"
    r"(?: ?[.!,:—–]+| -) *|(?:actually|wait|sorry|correction|scratch that)[,:.—– ]+"
    r"|(?:i was wrong|my mistake|that was wrong|my (?:earlier|previous|first|initial) [^:;—]{1,80} was wrong)"
    r"[^:;—]{0,100}(?:[:;—] *|$))+",
    re.IGNORECASE,
)
_TRAILING_NARRATION = re.compile(r"(?:[,;:]| [—–-]) (?:so |but |now )?let me\b.*")
_NARRATION = re.compile(
    r"(?:(?:now|so|but|first|next|then|and|actually|wait)[, ]+)*(?:let me|let's|i'll|i will|i need to|i'm going to"
    r"|i should|i (?:now )?(?:have|understand|see|can see) (?:the|a|all|everything|enough|what|how)\b.{0,45}$"
    r"|here(?:'s| is| are)\b.{0,60}$|want me to|would you like|do you want|shall i|should i|let me know|say the word"
    r"|happy to|feel free|if you need specific details|if you(?:'d)? (?:like|want),? i|co-authored-by|signed-off-by"
    r"|generated with|this session is being continued|please continue the|the summary below)"
    r"|now (?:add|update|run|fix|remove|check|verify|create|write|for|the|to)\b"
    r"|讓我|让我|我來|我来|現在|现在|要我|需要我|vou ",
    re.IGNORECASE,
)
_TALLY = re.compile(
    r"\b(?:tests?|specs?|checks?|lint\w*|build|builds|typechecks?|suite|ci|everything|all|\d+)\b[^.;:]{0,40}?"
    r"\b(?:pass(?:e[sd]|ing)?|green|clean(?:ly)?|succe(?:eds?|eded|ssful(?:ly)?))\b"
    r"(?! (?:`|it|them|a|an|the|to|as|through|locally but|but|only|because|up)\b| `)|\b0 (?:errors|failures|warnings)\b"
    r"|\d+/\d+ (?:\w+ )?tests|\d+ files? changed|(?:測試|测试).{0,12}(?:通過|通过)",
    re.IGNORECASE,
)
_EXPLAINS = re.compile(r"\b(?:because|but|instead|so|caused?)\b")
_STOPS = tuple(".!?;。！？；…")
_COLONS = (":", "：")


class Paragraph(NamedTuple):
    headings: tuple[str, ...]  # those that it stands under, the nearest last
    lines: list[str]  # sentences of prose, list entries, table rows and short code
    opens_section: bool


def paragraphs(markdown: str) -> Iterator[Paragraph]:
    """A list stays with the line that introduces it, and is split between entries when it is long."""
    levels: dict[int, str] = {}
    lines: list[str] = []
    size, opens = 0, True
    for line, shape in _lines(markdown):
        is_led = bool(lines) and lines[-1].rstrip("*").endswith(_COLONS)
        is_apart = shape == "new" and size >= _SHORT and not is_led
        if lines and (isinstance(shape, int) or is_apart or size + len(line) > LONGEST):
            lead = [lines.pop()] if is_led and len(lines) > 1 and not isinstance(shape, int) else []
            yield Paragraph(tuple(levels.values()), lines, opens)
            lines, size, opens = lead, sum(map(len, lead)), False
        if isinstance(shape, int):
            levels = {level: text for level, text in levels.items() if level < shape} | {shape: line}
            opens = True
        elif shape == "code" and not is_led:
            continue
        elif shape == "gap":
            lines += [f"{lines.pop().rstrip(':：*')}\0"] if is_led else []
        else:
            lines.append(line)
            size += len(line) + 1
    if lines:
        yield Paragraph(tuple(levels.values()), lines, opens)


def _lines(markdown: str) -> Iterator[tuple[str, int | str]]:
    """Each line with its shape: a heading's level, "new" prose, an "entry", "code", or the "gap" of longer code."""
    code: list[str] | None = None
    held, shape, width, above = "", "new", 0, ""
    for raw in [*markdown.split("\n"), ""]:
        line = raw[:_LONGEST_LINE].strip()
        bullet = _BULLET.match(line)
        is_fence = line.startswith(("```", "~~~"))
        # A commit message or a plan may be wrapped.
        runs_on = line[:1].islower() or (_WRAPPED[0] < width < _WRAPPED[1] and not held.endswith(_STOPS + _COLONS))
        width, is_table, above = len(raw), above.startswith("|"), line
        if held and line and runs_on and not (bullet or is_fence or line[0] in "#|>"):
            held = f"{held} {line}"[:_LONGEST_LINE]
            continue
        if held:
            yield held, shape
            held = ""
        if is_fence and code is None:
            code = []
        elif is_fence and code is not None:
            text = "; ".join(code)
            fits = 0 < len(code) <= 2 and len(text) <= _LONGEST_CODE and "`" not in text
            yield (f"`{text}`", "code") if fits else ("", "gap")
            code = None
        elif code is not None:
            code += [line] if line and not line.startswith(("#", "//")) else []
        elif not line or _RULE.fullmatch(line):
            continue
        elif heading := _HEADING.fullmatch(line):
            yield heading[2] or heading[3] or heading[4], len(heading[1] or "#######")
        elif line[0] == "|":
            if is_table:  # its first row only names the columns
                yield " — ".join(filter(None, map(str.strip, line.split("|")))), "entry"
        else:
            held, shape = (line[bullet.end() :], "entry") if bullet else (line.lstrip("> "), "new")


def unmarked(markdown: str) -> str:
    """Without emphasis, emoji and link targets. Code spans stay."""
    is_plain = markdown.isascii() and not any(map(markdown.__contains__, "*[("))
    return " ".join((markdown if is_plain else _MARKUP.sub(lambda found: found[1] or found[2] or "", markdown)).split())


def label(heading: str) -> str:
    return _NUMBERING.sub("", unmarked(heading)).rstrip(":：. #")


def telling(lines: list[str]) -> Iterator[str]:
    """The whole sentences that are neither narration, an offer, a test tally, nor the lead-in to something left out."""
    for line in lines:
        for sentence in sentences(_NUMBERING.sub("", unmarked(line))):
            sentence = _TRAILING_NARRATION.sub(".", sentence) if "let me" in sentence else sentence
            if opener := _OPENER.match(sentence):
                sentence = sentence[opener.end() :]
                sentence = (
                    sentence.capitalize()[:1] + sentence[1:] if sentence.partition(" ")[0].islower() else sentence
                )
            if sentence.endswith("\0"):
                sentence = sentence[:-1] if len(sentence) > 70 else ""
            is_tally = (len(sentence) < 60 or not _EXPLAINS.search(sentence)) and _TALLY.search(sentence)
            if len(sentence) > 3 and not (is_tally or _NARRATION.match(sentence) or sentence.endswith(("?", "？"))):
                yield sentence


def passage(parts: Iterable[str], longest: int = LONGEST) -> str:
    """As many of these sentences as fit, on one line."""
    text, whole = "", ""
    for part in parts:
        if len(text) + len(part) + 2 > longest:
            break
        text += part if not text else f" {part}" if text.endswith(_STOPS + _COLONS) else f"; {part}"
        whole = whole if text.endswith(_COLONS) else text
    return whole
