"""Tells the lines that a person typed from those they pasted."""

import re
from collections.abc import Callable
from functools import lru_cache
from itertools import groupby, takewhile

from hubtool.agents.words import PASTE
from hubtool.extract.language.cues import PROPOSING, Reading, read
from hubtool.extract.language.wordings import holds, plain
from hubtool.text.words import sentences

COLON = re.compile(r":(?= |$)|：")

_LONGEST_LINE = 1_500
_MOST_SENTENCES = 60
_EDGE = 4_000  # of a longer turn, only this much of each end can be the person's

_FENCE = re.compile(
    r"^[ \t]*(```|~~~).*?(?:\1|\Z)|(```|\"{3}|'{3}).*?\2"
    r"|<([a-z][\w-]{2,30})(?: [^<>\n]{1,300})?>[^<\n]{0,300}\n.*?</\3>",
    re.DOTALL | re.MULTILINE,
)
_MACHINE = re.compile(
    r"[>|$❯⏺⎿│├└╰{}<+•✓✗⨯@]\s|[{}]|[=─-]{3}|//|\[[^\]]{1,40}\](?<!\[ \])|\S+@\S+:|\S+:\d+\b"
    r"|\d\d:\d\d|\d{4}-\d\d-\d\d[T ]\d|\w+ = |create mode |\w{3} +\d+ \d\d:|at \S+ \(|File \"|Traceback"
    r"|\w*(?:Error|Exception)\b:|\w+=\S|npm (?:ERR|WARN)|exit status"
    r"|(?:error|fatal|warning|panic|hint|remote|usage|Warning|Hint)(?:\[\w+\])?:"
    r"|(?:ERROR|WARN|WARNING|INFO|DEBUG|FAIL|FAILED)\b"
)
_REVIEW = re.compile(
    r"^\W{0,6}(?:\d\. )?\W{0,3}(?:High|Medium|Low|Critical|Major|Minor|Nit|P[0-3]|Findings?|Suggestion)\b"
    r"\W{0,2}(?::|Severity| [-—])|^#{1,4} .{0,40}\b(?:[Rr]eview|[Ff]indings|Issues|Summary)"
    r"|^\W{0,2}\d\. .{0,200}\w\.\w{1,4}:\d|^\*\*[^*\n]{0,60}\b[Rr]eview"
    r"|^In \S+ (?:around|at) lines? \d",
    re.MULTILINE,
)
# What hubtool writes: a memory's id, the headings of its files, and its brief.
_HUBS_OWN = re.compile(
    r"(?:\^|\(|\[|^\W{0,4})[dftpl]-[0-9a-z]{6}(?:[)\]]|  |\r?$)|^\W{0,4}\[\[[^\]\n]{1,60}\]\]: |^More: `?hubtool search"
    r"|^\W{0,4}(?:Decisions|Action items|Notable quotes|Preferences):\*\*|^#* ?(?:Observed Patterns|Standing rules)\b"
    r"|^[^\n]{0,60}\bhubtool\b[^\n]{0,120}\n(?:[^\n]{0,60}\n){0,3}- ",
    re.MULTILINE,
)
_CODE_NAME = re.compile(r"[a-z][A-Z]|\w\(\)|\w_\w|\.\w{1,4}:\d")
_ATTACHMENT = re.compile(r"\[(?:Image|Pasted text) #\d+[^\]\n]{0,30}\]|'/[^'\n]{1,300}\.(?:png|jpe?g)'")
_OWN_OPENINGS = frozenset({"lets", "wish", "can_we", "can_you", "remind", "promise", "yes", "no", "hedge", "reversal"})
_OWN_WORD = frozenset({"standing", "rule", "remind", "decided", "prefer"})

Paragraphs = list[list[str]]


@lru_cache(maxsize=4096)
def own_sentences(text: str) -> tuple[str, ...]:
    """The person's own sentences, each an exact part of `text`. Pasted reviews, errors, logs and code are left out."""
    return tuple(sentence for line in own_lines(text) for sentence in sentences(line))[:_MOST_SENTENCES]


def own_lines(text: str) -> list[str]:
    """The lines of `text`, or parts of them, that the person typed.

    Prose sounds just like the person, so a line beside it is theirs only if it is plainly a remark.
    """
    if PASTE in text:  # the client has marked the paste, so what introduced it ends there
        return [line for part in text.split(PASTE) for line in own_lines(part)]
    if len(text) > 2 * _EDGE:
        head, tail = text[:_EDGE].rpartition("\n")[0], text[-_EDGE:].partition("\n")[2]
        return _beside(_paragraphs(head)[:1] + _paragraphs(tail.rpartition("```")[2])[-1:], _is_personal)
    paragraphs = _paragraphs(text)
    lines = [line for paragraph in paragraphs for line in paragraph]
    if not lines or _HUBS_OWN.search(text) or _is_letter(lines):
        return _beside(paragraphs, _is_remark)
    for row, line in enumerate(lines[:4]):
        if introduction := _introduction(line, lines[row + 1 :]):
            is_own = _is_remark if _is_of_prose(read(introduction)) else _is_personal
            is_apart = len(lines) - len(paragraphs[-1]) > row + (introduction == line.rstrip())
            return _typed([[*lines[:row], introduction]]) + _beside(paragraphs[-1:] * is_apart, is_own)
    if question := _question_about_the_rest(lines):
        return [*filter(_is_remark, lines[:-1][:1]), question]
    if _REVIEW.search(text):
        return _beside(paragraphs, _is_personal)
    return _typed([paragraph for paragraph in paragraphs if not _is_formal(paragraph)])


def _paragraphs(text: str) -> Paragraphs:
    lines = _ATTACHMENT.sub("\n", _FENCE.sub("\n\n> \n\n", text)).splitlines()
    return [list(group) for is_filled, group in groupby(lines, key=lambda line: bool(line.strip())) if is_filled]


def _typed(paragraphs: Paragraphs) -> list[str]:
    """Output runs to the end of its paragraph, apart from a last line that is plainly the person's."""
    lines = []
    for paragraph in paragraphs:
        is_output = False
        for line in paragraph:
            if _is_machine(line):
                is_output = True
            elif not is_output or (line is paragraph[-1] and read(line[:200]).lead & _OWN_OPENINGS):
                lines.append(line.strip().rstrip("\\"))
    return lines


def _beside(paragraphs: Paragraphs, is_own: Callable[[str], bool]) -> list[str]:
    """What the person put above and below a paste."""
    return _typed([list(takewhile(is_own, paragraph[:3])) for paragraph in paragraphs[:1] + paragraphs[1:][-1:]])


def _introduction(line: str, below: list[str]) -> str:
    """The start of the line, if it says that someone else's words follow: "summarize this", "a user filed this:"."""
    for sentence in sentences(line[:300])[:3]:
        colon = COLON.search(sentence)
        words = sentence[: colon.end()] if colon else sentence
        end = line.index(words) + len(words)
        ends_line = not line[end:].strip()
        if ends_line and (not below or _is_machine(below[0])):
            break
        reading = read(words)
        if reading.classes & _OWN_WORD or holds("own_heading", plain(reading.words)):
            continue
        is_apart = colon or ends_line or words.endswith(("?", "？"))
        if _asks_for_edit(reading) or (is_apart and _announces(reading, has_colon=bool(colon))):
            return line[:end]
    return ""


def _announces(reading: Reading, has_colon: bool) -> bool:
    if holds("hands_over", plain(reading.words)):
        return True
    if reading.lead & PROPOSING or reading.classes & {"modal", "choose", "build"}:
        return False
    if has_colon:
        return bool(reading.classes & {"source", "prose", "about_paste"})
    return bool(reading.classes & {"source", "prose"}) and "announces" in reading.classes


def _is_of_prose(introduction: Reading) -> bool:
    return "prose" in introduction.classes or "source" not in introduction.classes


def _question_about_the_rest(lines: list[str]) -> str:
    """The end of the turn, if it is "is that good advice?", or "thoughts?" below words that do not sound typed."""
    *above, line = lines
    last = "".join(sentences(line)[-1:])
    is_asked = last.endswith(("?", "？"))
    if is_asked and lines != [last] and holds("hands_over", plain(read(last).words)):
        return last
    if not above or len(line) > 120:
        return ""
    is_about_it = _asks_for_edit(read(line)) or (is_asked and len(last) < 30 and "about_paste" in read(line).classes)
    return line.strip() if is_about_it and not any(map(_is_personal, above)) else ""


def _asks_for_edit(reading: Reading) -> bool:
    return "edits_text" in reading.classes and len(reading.words) < 16 and not reading.classes & {"vcs", *_OWN_WORD}


def _is_letter(lines: list[str]) -> bool:
    """Or a prompt for another bot, or a quotation with its author."""
    is_greeted = any(read("".join(sentences(line[:200])[:1])).head & {"greeting", "persona"} for line in lines[:4])
    closings = [line for line in lines[1:][-6:] if len(line) < 40]
    return is_greeted or any(
        "sign_off" in read(line).head or re.match(r"(?:--|—) [A-Z]|\(from ", line) for line in closings
    )


def _is_machine(line: str) -> bool:
    bare = line.strip()
    if len(bare) > _LONGEST_LINE or _MACHINE.match(bare) or bare[0] == ">" or "     " in bare:
        return True
    is_indented = (line.startswith(("    ", "\t")) and bare[0] not in "-*") or (line[:2] == "  " and len(bare) > 90)
    return is_indented or bare.endswith((" {", ");", "},"))


def _is_hasty(line: str) -> bool:
    first = line.split(maxsplit=1)[0].rstrip(",")
    return first.islower() and first.isalpha()


def _is_remark(line: str) -> bool:
    """Typed in haste, or about the text beside it."""
    is_hubs = _HUBS_OWN.search(line) or line.startswith("hubtool ")
    return not is_hubs and (_is_hasty(line) or "about_paste" in read(line[:200]).classes)


def _is_personal(line: str) -> bool:
    """Whether a line beside a paste sounds typed."""
    if line[0] in " \t#*" or line[0].isdigit() or line.startswith("- ") or _is_machine(line):
        return False
    reading = read(line[:200])
    if reading.lead & _OWN_OPENINGS or reading.classes & {"about_paste", "prefer", "decided"}:
        return True
    if "standing" in reading.classes and ("me" in reading.classes or "standing" in reading.head):
        return True  # unlike a reviewer's "the parser should never …"
    return "formal" not in reading.classes and (_is_hasty(line) or "filler" in reading.lead)


def _is_formal(paragraph: list[str]) -> bool:
    """A review bot's comment: polished, impersonal, and about named code."""
    text = " ".join(paragraph)[:600]
    if len(text) < 150 or not _CODE_NAME.search(text) or _is_personal(paragraph[0]):
        return False
    reading = read(text)
    is_own = "me" in reading.classes or reading.head & {"rule", "standing"}
    return not is_own and ("formal" in reading.classes or len(text) > 250)
