"""What a rule is given, and what it gives back."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from hubtool.hub.location import Hub
from hubtool.markdown.frontmatter import BOM, Frontmatter, read_frontmatter
from hubtool.markdown.outline import Outline, UnreadableMarkdown, outline, require_readable, split_lines
from hubtool.markdown.prose import without_code


class Problem(NamedTuple):
    file: str
    line: int  # counted from 1
    message: str  # the fault, then the fix


class Note:
    """A text file, with LF line ends and no BOM however it was saved. One that cannot be read is empty."""

    def __init__(self, name: str, read: Callable[[str], bytes]) -> None:
        self.name = name
        self.lines: list[str] = []  # without endings or trailing blanks
        self.text = ""
        self.unreadable: Problem | None = None
        try:
            lines = split_lines(read(name))
            require_readable(lines)
        except UnreadableMarkdown as error:
            self.unreadable = Problem(name, error.line, f"cannot be read: {error}")
        except OSError as error:
            self.unreadable = Problem(name, 1, f"cannot be read: {error.strerror}. Mend that, or exclude the file.")
        else:
            self.text = "".join(lines).removeprefix(BOM).replace("\r\n", "\n").replace("\r", "\n")
            self.lines = [line.rstrip(" \t") for line in self.text.removesuffix("\n").split("\n")] if lines else []

    @cached_property
    def frontmatter(self) -> Frontmatter:
        return read_frontmatter(self.lines)

    @cached_property
    def outline(self) -> Outline:
        return outline(self.lines)

    @cached_property
    def prose(self) -> str:
        """The text without code blocks and code spans. Every line keeps its number."""
        return without_code(self.lines)


def numbered(pattern: re.Pattern[str], text: str) -> Iterator[tuple[int, re.Match[str]]]:
    """Each match, with the line on which it starts."""
    line, position = 1, 0
    for found in pattern.finditer(text):
        line, position = line + text.count("\n", position, found.start()), found.start()
        yield line, found


@dataclass(frozen=True)
class Scope:
    """The files that one rule looks at. Names are relative to the hub, with forward slashes."""

    hub: Hub
    files: Sequence[str]  # the ones to report on
    all_files: Sequence[str]  # everything in the hub
    applies_to: Callable[[str], bool]  # whether the rule covers a file, be it among `files` or not
    _read: Callable[[str], bytes]
    _search: Callable[[Sequence[str]], Iterable[str]] | None = None
    _notes: dict[str, Note] = field(default_factory=dict)

    def read(self, name: str) -> bytes:
        """A file's bytes: from the index under `--staged`, else from the folder."""
        return self._read(name)

    def note(self, name: str) -> Note:
        if name not in self._notes:
            self._notes[name] = Note(name, self._read)
        return self._notes[name]

    def notes(self, names: Iterable[str] | None = None) -> Iterator[Note]:
        """The markdown files among `names`, by default among `files`."""
        return (self.note(name) for name in (self.files if names is None else names) if name.lower().endswith(".md"))

    def notes_holding(self, *texts: str) -> Iterator[Note]:
        """The notes anywhere in the hub that hold one of the ASCII `texts`, found without parsing the others."""
        names = self._search(texts) if self._search else self.all_files
        for name in (name for name in names if name.lower().endswith(".md") and "/." not in f"/{name}"):
            try:
                content = self._notes[name].text if name in self._notes else self.read(name).decode("latin-1")
            except OSError:
                continue
            if any(text in content for text in texts):
                yield self.note(name)
