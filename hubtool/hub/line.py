"""A memory's own line: `- [ ] 📌 [[shop]]: Rotate the key. (owner: user) ^t-81mzq0`."""

import re
from collections.abc import Iterable
from typing import NamedTuple
from unicodedata import normalize

from hubtool.markdown.escape import plain
from hubtool.markdown.headings import words
from hubtool.markdown.page import BULLET
from hubtool.store.events import Status
from hubtool.store.ids import ID_PATTERN
from hubtool.store.state import Memory

BLOCK_ID = re.compile(rf"\^(?<![\\#]\^)({ID_PATTERN})(?![0-9A-Za-z-])")
COMMENT = re.compile(r"(?<![\\`])<!--.*?-->|(?<![\\`])%%.*?%%")

_NOTES: dict[str, Status] = {
    "superseded": "superseded",
    "archived": "archived",
    "promoted": "materialized",
    "done": "done",
}
_BOX = re.compile(r"(?:\[|\\\[(?=.\\\]))([^\[\]])\\?\][ \t]+")  # a formatter may escape both brackets
_NOTE = re.compile(rf" \(({'|'.join(_NOTES)}) \d{{4}}-\d\d-\d\d\)$")
_OWNER = re.compile(r" \(owner: [^()]*\)$")
_COUNT = re.compile(r" \(seen \d+ times\)$")
_STRIKE = re.compile(r"(?<!\\)(?:~~|</?(?:del|s|strike)>)")
_LINK = re.compile(r"[*_]*(?:\\?\[){2}(?P<target>[^\[\]|#\\]+)[^\[\]]*?(?:\\?\]){2}[*_]*:[*_]* ")
_TOP = re.compile(r"📌\ufe0f? ?| ?(?:(?<!\S)#pin(?:ned)?(?![\w/-])|\(pinned\))", re.IGNORECASE)
_EVERYWHERE = re.compile(r"🌐\ufe0f? ?| ?(?:(?<!\S)#everywhere(?![\w/-])|\(everywhere\))", re.IGNORECASE)
_MAY_BE_PINNED = re.compile(r"[📌🌐#(](?!owner)")  # far quicker to tell
_EMPHASIS = re.compile(r"(?<![\w*])(\*{1,3}|_{1,3}|==)(?=[^\s*])(.+?)(?<=\S)\1(?![\w*])")
_TYPOGRAPHY = str.maketrans("‘’“”–—", "''\"\"--", "`\\")


class Pins(NamedTuple):
    """📌 leads the brief, and 🌐 holds in every project."""

    top: bool = False
    everywhere: bool = False

    @classmethod
    def of(cls, memory: Memory) -> "Pins":
        return cls(memory.pinned, memory.everywhere)

    @classmethod
    def on(cls, line: str, said: str = "") -> "Pins":
        """A mark that is part of what was `said` pins nothing."""
        if not _MAY_BE_PINNED.search(line):
            return cls()
        return cls(*(len(mark.findall(line)) > len(mark.findall(said)) for mark in (_TOP, _EVERYWHERE)))

    @property
    def marks(self) -> str:
        return ("📌 " if self.top else "") + ("🌐 " if self.everywhere else "")


class MemoryLine(NamedTuple):
    """A line in parts, so that one can change while the person's wording stays."""

    bullet: str
    box: str  # the character in the checkbox; empty without one
    body: str
    struck: bool = False
    note: str = ""  # such as ` (archived 2026-03-10)`

    @classmethod
    def parse(cls, line: str) -> "MemoryLine":
        bullet = found[0] if (found := BULLET.match(line)) else ""
        box = _BOX.match(line, len(bullet))
        body = BLOCK_ID.sub("", line[box.end() if box else len(bullet) :]).strip()
        note = found[0] if (found := _NOTE.search(body)) else ""
        body = body.removesuffix(note)
        struck = _is_struck(body)
        return cls(bullet, box[1] if box else "", _STRIKE.sub("", body).strip() if struck else body, struck, note)

    @property
    def status(self) -> Status:
        if self.note:
            return _NOTES[self.note.split()[0].lstrip("(")]
        if self.box in ("x", "X", "-"):
            return "done"
        return "superseded" if self.struck else "open"

    def sentence(self, said: str = "") -> str:
        """The body as plain text, less its pins, comments, owner and count. The project's name still leads it."""
        body = self.body if COMMENT.search(said) else COMMENT.sub("", self.body)
        return _as_said(plain(_OWNER.sub("", _COUNT.sub("", unpinned(body, said)))), said, body)

    @property
    def linked_project(self) -> str:
        """The name in a link that leads the line, as in `[[blog]]: …`."""
        found = _LINK.match(unpinned(self.body))
        return found["target"].strip().rpartition("/")[2] if found else ""

    def wording(self, project: str) -> str:
        """The memory's words."""
        return split_label(self.sentence(), [project])[1]

    def counted(self, times: int) -> "MemoryLine":
        return self._replace(body=f"{_COUNT.sub('', self.body)} (seen {times} times)") if times > 1 else self

    def showing(self, memory: Memory) -> "MemoryLine":
        """This line with the memory's status and pins."""
        body = self.body
        if Pins.on(body, memory.text) != Pins.of(memory):
            body = Pins.of(memory).marks + unpinned(body, memory.text)
        if memory.status == self.status:
            return self._replace(body=body)
        if memory.status == "open" or (memory.status == "done" and self.box):
            return MemoryLine(self.bullet, self.box and (" " if memory.status == "open" else "x"), body)
        word = next(word for word, status in _NOTES.items() if status == memory.status)
        return MemoryLine(self.bullet, self.box, body, word == "superseded", f" ({word} {memory.marked_at:%Y-%m-%d})")

    def render(self, memory_id: str) -> str:
        box = f"[{self.box}] " if self.box else ""
        return f"{self.bullet}{box}{f'~~{self.body}~~' if self.struck else self.body}{self.note} ^{memory_id}"


def unpinned(text: str, said: str = "") -> str:
    for mark in (_TOP, _EVERYWHERE) if _MAY_BE_PINNED.search(text) else ():
        if (extra := len(mark.findall(text)) - len(mark.findall(said))) > 0:
            text = mark.sub("", text, count=extra)
    return text.strip()


def split_label(sentence: str, projects: Iterable[str]) -> tuple[str, str]:
    """The project that a line starts with, if it is one of these, and the rest. A name may itself hold a colon."""
    ends = [found.start() for found in re.finditer(": ", sentence[:200])]
    names = {words(name): name for name in projects if name} if ends else {}
    labelled = ((names[key], sentence[end + 2 :]) for end in reversed(ends) if (key := words(sentence[:end])) in names)
    return next(labelled, ("", sentence))


def reads_alike(one: str, other: str) -> bool:
    """Whether only their formatting differs. Any other change, of a symbol too, is an edit."""
    return one == other or _unformatted(one) == _unformatted(other)


def _as_said(sentence: str, said: str, body: str) -> str:
    """A link has its project's capitals, which are no edit of those that were said."""
    if sentence.endswith(said) or not (links := re.findall(r"\[\[([^\]]+)]]", body)):
        return sentence
    names = re.compile("|".join(map(re.escape, links)), re.IGNORECASE)
    shown, own = (names.sub(lambda name: name[0].lower(), text) for text in (sentence[-len(said) :], said))
    return sentence[: -len(said)] + said if shown == own else sentence


def _unformatted(text: str) -> str:
    return "".join(_EMPHASIS.sub(r"\2", normalize("NFC", text)).translate(_TYPOGRAPHY).split()).rstrip(".。")


def _is_struck(body: str) -> bool:
    """Whether the sentence is struck out. Its project and a remark in brackets or after a dash may stand outside."""
    parts = _STRIKE.split(unpinned(body)) if "~~" in body or "</" in body else []
    if len(parts) < 3 or len(parts) % 2 == 0 or any(part.count("`") % 2 for part in parts):
        return False
    lead, *between, rest = (part.strip() for part in parts[::2])
    is_label = not lead or (lead.rstrip("*_").endswith(":") and len(lead) <= 100)
    is_remark = not words(rest) or rest.lstrip(". ").startswith(("(", "—", "–", "- "))
    return is_label and is_remark and not words("".join(between))
