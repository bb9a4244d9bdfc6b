"""An item's line: `- [ ] [[shop]]: Rotate the key. (owner: user) ^t-81mzq0`."""

import re
from typing import NamedTuple

from hubtool.hub.location import Hub
from hubtool.hub.phrasing import project_label, prose
from hubtool.markdown.escape import escape, plain
from hubtool.markdown.headings import words
from hubtool.markdown.page import BULLET
from hubtool.memory.events import Status
from hubtool.memory.ids import ID_PATTERN
from hubtool.memory.state import Memory

BLOCK_ID = re.compile(rf"(?<![\\#])\^({ID_PATTERN})(?![0-9A-Za-z-])")

_NOTES: dict[str, Status] = {
    "superseded": "superseded",
    "archived": "archived",
    "promoted": "materialized",
    "done": "done",
}
_BOX = re.compile(r"\[(.)\][ \t]+")
_NOTE = re.compile(rf" \(({'|'.join(_NOTES)}) \d{{4}}-\d\d-\d\d\)$")
_OWNER = re.compile(r" \(owner: [^()]*\)$")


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
        struck = len(body) > 4 and body.startswith("~~") and body.endswith("~~")
        return cls(bullet, box[1] if box else "", body[2:-2] if struck else body, struck, note)

    @classmethod
    def of(cls, hub: Hub, memory: Memory) -> "ItemLine":
        project = f"{project_label(hub, memory.project)}: " if memory.project else ""
        owner = f" (owner: {escape(owner)})" if (owner := memory.remembered.owner) else ""
        return cls("- ", " " if memory.kind == "todo" else "", project + prose(hub, memory.text) + owner)

    @property
    def status(self) -> Status:
        if self.note:
            return _NOTES[self.note.split()[0].lstrip("(")]
        if self.box in ("x", "X", "-"):
            return "done"
        return "superseded" if self.struck else "open"

    def wording(self, project: str) -> str:
        """The item's sentence, as plain text."""
        text = plain(_OWNER.sub("", self.body))
        lead, colon, rest = text.partition(": ")
        return rest if colon and project and words(lead) == words(project) else text

    def showing(self, memory: Memory) -> "ItemLine":
        """This line with the memory's status."""
        if memory.status == self.status:
            return self
        if memory.status == "open" or (memory.status == "done" and self.box):
            box = self.box and (" " if memory.status == "open" else "x")
            return self._replace(box=box, struck=False, note="")
        word = next(word for word, status in _NOTES.items() if status == memory.status)
        return self._replace(struck=word == "superseded", note=f" ({word} {memory.marked_at:%Y-%m-%d})")

    def render(self, memory_id: str) -> str:
        box = f"[{self.box}] " if self.box else ""
        return f"{self.bullet}{box}{f'~~{self.body}~~' if self.struck else self.body}{self.note} ^{memory_id}"
