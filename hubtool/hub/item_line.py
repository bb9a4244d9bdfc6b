"""The line of an item or a learning: `- [ ] [[shop]]: Rotate the key. (owner: user) ^t-81mzq0`."""

import re
from typing import NamedTuple

from hubtool.hub.location import Hub
from hubtool.hub.phrasing import project_label, prose
from hubtool.hub.pins import Pins, unpinned
from hubtool.markdown.escape import escape, plain
from hubtool.markdown.headings import words
from hubtool.markdown.page import BULLET
from hubtool.store.events import Status
from hubtool.store.ids import ID_PATTERN
from hubtool.store.state import Memory

BLOCK_ID = re.compile(rf"\^(?<![\\#]\^)({ID_PATTERN})(?![0-9A-Za-z-])")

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


class ItemLine(NamedTuple):
    """A line in parts, so that one can change while the person's wording stays."""

    bullet: str
    box: str  # the character in the checkbox; empty without one
    body: str
    struck: bool = False
    note: str = ""  # such as ` (archived 2026-03-10)`

    @classmethod
    def parse(cls, line: str) -> "ItemLine":
        bullet = found[0] if (found := BULLET.match(line)) else ""
        box = _BOX.match(line, len(bullet))
        body = BLOCK_ID.sub("", line[box.end() if box else len(bullet) :]).strip()
        note = found[0] if (found := _NOTE.search(body)) else ""
        body = body.removesuffix(note)
        struck = _is_struck(body)
        return cls(bullet, box[1] if box else "", _STRIKE.sub("", body).strip() if struck else body, struck, note)

    @classmethod
    def of(cls, hub: Hub, memory: Memory) -> "ItemLine":
        project = f"{project_label(hub, memory.project)}: " if memory.project and memory.is_item else ""
        owner = f" (owner: {escape(owner)})" if (owner := memory.remembered.owner) and memory.kind == "todo" else ""
        body = Pins.of(memory).marks + project + prose(hub, memory.text) + owner
        return cls("- ", " " if memory.kind == "todo" else "", body)

    @property
    def status(self) -> Status:
        if self.note:
            return _NOTES[self.note.split()[0].lstrip("(")]
        if self.box in ("x", "X", "-"):
            return "done"
        return "superseded" if self.struck else "open"

    def sentence(self, said: str = "") -> str:
        """The body as plain text, less its pins, owner and count. The project's name still leads it."""
        return plain(_OWNER.sub("", _COUNT.sub("", unpinned(self.body, said))))

    @property
    def linked_project(self) -> str:
        """The name in a link that leads the line, as in `[[blog]]: …`."""
        found = _LINK.match(unpinned(self.body))
        return found["target"].strip().rpartition("/")[2] if found else ""

    def wording(self, project: str) -> str:
        """The memory's words."""
        lead, colon, rest = (text := self.sentence()).partition(": ")
        return rest if colon and project and words(lead) == words(project) else text

    def showing(self, memory: Memory) -> "ItemLine":
        """This line with the memory's status, pins and count."""
        body = self.body
        if Pins.on(body, memory.text) != Pins.of(memory):
            body = Pins.of(memory).marks + unpinned(body, memory.text)
        if memory.family == "learning" and memory.count > 1:
            body = f"{_COUNT.sub('', body)} (seen {memory.count} times)"
        if memory.status == self.status:
            return self._replace(body=body)
        if memory.status == "open" or (memory.status == "done" and self.box):
            return ItemLine(self.bullet, self.box and (" " if memory.status == "open" else "x"), body)
        word = next(word for word, status in _NOTES.items() if status == memory.status)
        return ItemLine(self.bullet, self.box, body, word == "superseded", f" ({word} {memory.marked_at:%Y-%m-%d})")

    def render(self, memory_id: str) -> str:
        box = f"[{self.box}] " if self.box else ""
        return f"{self.bullet}{box}{f'~~{self.body}~~' if self.struck else self.body}{self.note} ^{memory_id}"


def _is_struck(body: str) -> bool:
    """Whether the sentence is struck out. Its project and a remark in brackets or after a dash may stand outside."""
    parts = _STRIKE.split(unpinned(body)) if "~~" in body or "</" in body else []
    if len(parts) < 3 or len(parts) % 2 == 0 or any(part.count("`") % 2 for part in parts):
        return False
    lead, *between, rest = (part.strip() for part in parts[::2])
    is_label = not lead or (lead.rstrip("*_").endswith(":") and len(lead) <= 100)
    is_remark = not words(rest) or rest.lstrip(". ").startswith(("(", "—", "–", "- "))
    return is_label and is_remark and not words("".join(between))
