"""The marks on a memory's line that pin it: 📌 for the top of the brief, 🌐 for every project."""

import re
from typing import NamedTuple

from hubtool.store.state import Memory

_TOP = re.compile(r"📌\ufe0f? ?| ?(?:(?<!\S)#pin(?:ned)?(?![\w/-])|\(pinned\))", re.IGNORECASE)
_EVERYWHERE = re.compile(r"🌐\ufe0f? ?| ?(?:(?<!\S)#everywhere(?![\w/-])|\(everywhere\))", re.IGNORECASE)
_MAY_HOLD = re.compile(r"[📌🌐#(](?!owner)")  # far quicker to tell


class Pins(NamedTuple):
    top: bool = False
    everywhere: bool = False

    @classmethod
    def of(cls, memory: Memory) -> "Pins":
        return cls(memory.pinned, memory.everywhere)

    @classmethod
    def on(cls, line: str, said: str = "") -> "Pins":
        """A mark that is part of what was `said` pins nothing."""
        if not _MAY_HOLD.search(line):
            return cls()
        return cls(*(len(mark.findall(line)) > len(mark.findall(said)) for mark in (_TOP, _EVERYWHERE)))

    @property
    def marks(self) -> str:
        """They lead the line. They hold no letter, so a release that knows no pins sees no new wording."""
        return ("📌 " if self.top else "") + ("🌐 " if self.everywhere else "")


def unpinned(text: str, said: str = "") -> str:
    """`text` without its marks."""
    for mark in (_TOP, _EVERYWHERE) if _MAY_HOLD.search(text) else ():
        if (extra := len(mark.findall(text)) - len(mark.findall(said))) > 0:
            text = mark.sub("", text, count=extra)
    return text.strip()
