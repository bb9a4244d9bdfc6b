"""Tells the lines that a person typed from those they pasted."""

import re
from functools import lru_cache

from hubtool.agents.words import PASTE
from hubtool.extract.language.cues import PROPOSING, Reading, read
from hubtool.text.words import sentences

LONGEST_LINE = 1_500
_EDGE = 4_000  # of a longer turn, only this much of each end can be the person's

_FENCE = re.compile(
    r"^[ \t]*(```|~~~).*?(?:\1|\Z)|```.*?```|\"{3}.*?\"{3}|<([a-z][\w-]{2,30})(?: [^<>\n]{1,300})?>\n.*?</\2>",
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
_COLON = re.compile(r":(?= |$)|：")
_OUTPUT_STARTS = re.compile(r"❯ |⏺ |--- FAIL|time=\d| │ |\b(?:error|fatal|panic): ")
_ATTACHMENT = re.compile(r"\[(?:Image|Pasted text) #\d+[^\]\n]{0,30}\]|'/[^'\n]{1,300}\.(?:png|jpe?g)'")
_OWN_OPENINGS = frozenset({"lets", "wish", "can_we", "can_you", "remind", "promise", "yes", "no", "hedge", "reversal"})
_OWN_CONTENT = frozenset({"lets", "remind", "rule", "standing", "modal", "decided", "prefer", "choose", "build"})
_EDITS = frozenset({"summarize", "summarise", "translate", "proofread", "rephrase", "reword", "polish", "reply"})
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
    if PASTE in text:  # the client has marked the paste, so what introduced it ends there
        return [line for part in text.split(PASTE) for line in own_lines(part)]
    if len(text) > 2 * _EDGE:
        head, tail = text[:_EDGE].rpartition("\n")[0], text[-_EDGE:].partition("\n")[2]
        return _around_paste(_paragraphs(head)[:1] + _paragraphs(tail.rpartition("```")[2])[-1:])
    paragraphs = _paragraphs(text)
    if (around := _around_prose(text, paragraphs)) is not None:
        return around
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


def _around_prose(text: str, paragraphs: list[list[str]]) -> list[str] | None:
    """The lines beside a letter, a prompt for another bot, a text to edit or a hub's page. None if there is none.

    Such prose sounds just like the person, so what follows it is theirs only if it is plainly a remark.
    """
    lines = [line.strip() for paragraph in paragraphs for line in paragraph]
    if not lines:
        return None
    readings = [read(line[:200]) for line in lines[:MOST_SENTENCES]]
    signed = next((row for row, each in enumerate(readings) if row and _signs_off(each)), None)
    opens = next((row for row, each in enumerate(readings) if _opens_a_letter(each, signed is not None)), None)
    if handed := next(
        ((row, end) for row, line in enumerate(lines[:3]) if (end := _hands_over(line, lines[row + 1 :]))), None
    ):
        above = [*lines[: handed[0]], lines[handed[0]][: handed[1]]]
    elif opens is not None or signed is not None or _HUBS_OWN.search(text):
        above = [line for line in lines[: 1 if opens is None else opens] if _is_remark(line)]
    elif len(lines) > 1 and _asks_for_edit(read(lines[-1][:200])):
        return lines[-1:]
    else:
        return None
    last = [line.strip() for line in paragraphs[-1]] if len(paragraphs) > 1 + (len(paragraphs[0]) == 1) else []
    is_own = last and (
        _is_remark(last[0]) or (signed is not None and signed + 2 < len(lines) and _is_personal(last[0]))
    )
    return _typed([above, last if is_own else []])


def _hands_over(line: str, below: list[str]) -> int:
    """Where the line has said that someone else's prose follows: "summarize this", "my draft for the bot:"."""
    first = next(iter(sentences(line[:200])), "")
    colon = _COLON.search(first)
    words = first[: colon.end()] if colon else first
    reading = read(words)
    if not (below or line[len(words) :].strip()) or reading.classes & {"standing", "rule", "remind", "decided"}:
        return 0
    is_announced = "prose" in reading.classes and bool(
        reading.classes & {"announces", "about_paste", "edits_text"} or (colon and not reading.lead & PROPOSING)
    )
    is_scope = "if" in reading.head  # "for the e-mail text: use lower case" is the person's own
    return line.index(words) + len(words) if not is_scope and (is_announced or _asks_for_edit(reading)) else 0


def _asks_for_edit(reading: Reading) -> bool:
    is_edit = "edits_text" in reading.classes or (
        "about_paste" in reading.head and reading.words[reading.body] in _EDITS
    )
    return is_edit and len(reading.words) < 16 and not reading.classes & {"vcs", "standing", "rule"}


def _opens_a_letter(reading: Reading, is_signed: bool) -> bool:
    return bool(reading.head & {"greeting", "persona"}) or (is_signed and reading.words[:1] in (["hi"], ["hello"]))


def _signs_off(reading: Reading) -> bool:
    return "sign_off" in reading.head and len(reading.words) < 6 and reading.words != ["cheers"]


def _is_remark(line: str) -> bool:
    """Typed in haste, or about the text beside it."""
    first = line.split(maxsplit=1)[0].rstrip(",")
    is_hasty = first.islower() and first.isalpha() and first != "hubtool"
    return not _HUBS_OWN.search(line) and (is_hasty or "about_paste" in read(line[:200]).classes)


def _paragraphs(text: str) -> list[list[str]]:
    if "```" in text or '"""' in text or "~~~" in text or "</" in text:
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
