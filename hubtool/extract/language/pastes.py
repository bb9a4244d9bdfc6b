"""Tells the lines that a person typed from those they pasted."""

import re
from functools import lru_cache

from hubtool.extract.language.cues import read
from hubtool.text.words import sentences

LONGEST_LINE = 1_500
_EDGE = 4_000  # of a longer turn, only this much of each end can be the person's

_FENCE = re.compile(r"^[ \t]*(```|~~~).*?(?:\1|\Z)|```.*?```|<([a-z][\w-]{2,30})>\n.*?</\2>", re.DOTALL | re.MULTILINE)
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
_CODE_NAME = re.compile(r"[a-z][A-Z]|\w\(\)|\w_\w|\.\w{1,4}:\d")
_COLON = re.compile(r":(?= |$)|：")
_OUTPUT_STARTS = re.compile(r"❯ |⏺ |--- FAIL|time=\d| │ |\b(?:error|fatal|panic): ")
_ATTACHMENT = re.compile(r"\[(?:Image|Pasted text) #\d+[^\]\n]{0,30}\]|'/[^'\n]{1,300}\.(?:png|jpe?g)'")
_OWN_OPENINGS = frozenset({"lets", "wish", "can_we", "can_you", "remind", "promise", "yes", "no", "hedge", "reversal"})
_OWN_CONTENT = frozenset({"lets", "remind", "rule", "standing", "modal", "decided", "prefer", "choose", "build"})
_OWN_CUES = frozenset({"about_paste", "prefer", "decided"})

MOST_SENTENCES = 60


def own_sentences(text: str) -> list[str]:
    """The person's own sentences, each an exact part of `text`. Pasted reviews, errors, logs and code are left out."""
    return list(_own_sentences(text))


@lru_cache(maxsize=4096)
def _own_sentences(text: str) -> tuple[str, ...]:
    return tuple(sentence for line in own_lines(text) for sentence in sentences(line))[:MOST_SENTENCES]


def own_lines(text: str) -> list[str]:
    """The lines of `text`, or parts of them, that the person typed."""
    if len(text) > 2 * _EDGE:
        head, tail = text[:_EDGE].rpartition("\n")[0], text[-_EDGE:].partition("\n")[2]
        return _around_paste(_paragraphs(head)[:1] + _paragraphs(tail.rpartition("```")[2])[-1:])
    paragraphs = _paragraphs(text)
    for number, paragraph in enumerate(paragraphs[:3]):
        for row, line in enumerate(paragraph[:3]):
            if introduction := _introduction(line, more=row + 1 < len(paragraph) or number + 1 < len(paragraphs)):
                above = [*paragraphs[:number], [*paragraph[:row], introduction]]
                first_pasted = number + (introduction == line and row + 1 == len(paragraph))
                below = [last for last in paragraphs[first_pasted + 1 :][-1:] if _is_personal(last[0])]
                return _typed(above + below)
    if _REVIEW.search(text) or _is_commented_paste(paragraphs):
        return _around_paste(paragraphs)
    return _typed([paragraph for paragraph in paragraphs if not _is_formal(paragraph)])


def _paragraphs(text: str) -> list[list[str]]:
    if "```" in text or "~~~" in text or "</" in text:
        text = _FENCE.sub("\n\n> \n\n", text)
    if " #" in text or "g'" in text:
        text = _ATTACHMENT.sub("\n", text)
    paragraphs: list[list[str]] = [[]]
    for line in text.splitlines():
        if line.strip():
            paragraphs[-1].append(line)
        elif paragraphs[-1]:
            paragraphs.append([])
    return [paragraph for paragraph in paragraphs if paragraph]


def _typed(paragraphs: list[list[str]]) -> list[str]:
    """Output runs to the end of its paragraph, apart from a last line that is plainly the person's."""
    lines = []
    for paragraph in paragraphs:
        output = False
        for line in paragraph:
            if _is_machine(line):
                output = True
            elif not output or (line is paragraph[-1] and read(line[:200]).lead & _OWN_OPENINGS):
                pasted = _OUTPUT_STARTS.search(line)
                output = bool(pasted)
                lines.append(line[: pasted.start() if pasted else None].strip().rstrip("\\"))
    return lines


def _around_paste(paragraphs: list[list[str]]) -> list[str]:
    ends = paragraphs[:1] + paragraphs[1:][-1:]
    return _typed([paragraph[:3] for paragraph in ends if _is_personal(paragraph[0])])


def _is_machine(line: str) -> bool:
    bare = line.strip()
    if len(bare) > LONGEST_LINE or _MACHINE.match(bare) or bare[0] == ">" or "     " in bare:
        return True
    return (
        bare.endswith((" {", ");", "},"))
        or (line.startswith(("    ", "\t")) and bare[0] not in "-*")
        or (line.startswith("  ") and len(bare) > 90)
    )


def _is_personal(line: str) -> bool:
    """Whether a line beside a paste sounds typed."""
    if line[0] in " \t#*" or line[0].isdigit() or line.startswith("- ") or _is_machine(line):
        return False
    reading = read(line[:200])
    if not reading.lead.isdisjoint(_OWN_OPENINGS) or not reading.classes.isdisjoint(_OWN_CUES):
        return True
    if "standing" in reading.classes and ("me" in reading.classes or "standing" in reading.head):
        return True  # unlike a reviewer's "the parser should never …"
    first = line.split(maxsplit=1)[0].rstrip(",")
    return "formal" not in reading.classes and ((first.islower() and first.isalpha()) or "filler" in reading.lead)


def _introduction(line: str, more: bool) -> str:
    """The start of the line, if it announces someone else's words: "the reviewer wrote:"."""
    colon = _COLON.search(line, 0, 200)
    if not colon and (len(line) > 100 or not more):
        return ""
    words = line[: colon.end()] if colon else line
    reading = read(words.strip())
    if not reading.classes.isdisjoint(_OWN_CONTENT) or "if" in reading.head:
        return ""  # "for log messages: use lower case" is the person's own
    if not colon:
        return words if {"source", "announces"} <= reading.classes else ""
    ends_line = not line[colon.end() :].strip()
    near_the_colon = [cue for cue in reading.cues if ends_line or len(reading.words) - cue.end <= 6]
    if any("source" in cue.classes or "about_paste" in cue.classes for cue in near_the_colon):
        return words
    return words if "look" in reading.head and "can_you" in reading.lead and len(reading.words) < 10 else ""


def _is_commented_paste(paragraphs: list[list[str]]) -> bool:
    """Impersonal text with a short "what do you think?" before or after it."""
    if len(paragraphs) < 2:
        return False
    for comment, rest in ((paragraphs[-1], paragraphs[:-1]), (paragraphs[0], paragraphs[1:])):
        if len(comment) == 1 and len(comment[0]) < 120 and "about_paste" in read(comment[0].strip()).classes:
            return not any(_is_personal(paragraph[0]) for paragraph in rest)
    return False


def _is_formal(paragraph: list[str]) -> bool:
    """A review bot's comment: polished, impersonal, and about named code."""
    text = " ".join(paragraph)[:600]
    if len(text) < 150 or not _CODE_NAME.search(text) or _is_personal(paragraph[0]):
        return False
    classes = read(text).classes
    return "me" not in classes and ("formal" in classes or len(text) > 250)
