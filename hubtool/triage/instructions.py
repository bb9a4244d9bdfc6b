"""A project's instruction files: the one that it uses, and the lines in them that name a command that fails."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path

from msgspec import Struct

from hubtool.extract.grounding import CODE
from hubtool.extract.learnings.bearing import fix_for
from hubtool.hub.git import ask_git
from hubtool.hub.location import Hub
from hubtool.hub.projects import known_checkouts
from hubtool.kinds.trust import standing
from hubtool.markdown.outline import UnreadableMarkdown, outline
from hubtool.store.state import Memories, Memory
from hubtool.triage.guardrail import is_negative

CLAUDE_MD, AGENTS_MD = "CLAUDE.md", "AGENTS.md"

_SHARED = (CLAUDE_MD, f".claude/{CLAUDE_MD}", AGENTS_MD, f".claude/{AGENTS_MD}")
_LOCAL = "CLAUDE.local.md"
_LARGEST = 4 * 2**20  # bytes; Claude Code passes over a larger file


class StaleLine(Struct, frozen=True):
    file: str
    line: int
    text: str
    memory: str  # the learning that shows it
    why: str
    fix: str  # the line as it should read; empty if no cure is known

    def describe(self) -> str:
        lines = [f"{self.file}:{self.line} names a command that fails. {self.why} (#{self.memory})", f"  - {self.text}"]
        return "\n".join([*lines, f"  + {self.fix}"] if self.fix else lines)


def stale_lines(hub: Hub, memories: Memories, is_wanted: Callable[[str, Memory], bool]) -> list[StaleLine]:
    """In each project that is checked out here. They are only shown: the files are the person's."""
    found: list[StaleLine] = []
    for project, checkout in sorted(known_checkouts(hub).items()) if memories.learnings else ():
        in_force = (each.memory for each in standing(memories, project, hub.writer))
        learnings = [each for each in in_force if each.family == "learning" and is_wanted(project, each)]
        paths = {(Path(checkout) / name).resolve(): None for name in (*_SHARED, _LOCAL) if learnings}
        for path in (path for path in paths if path.suffix.lower() == ".md"):
            found += _stale_in(path, learnings)
    return found


def instruction_file(checkout: Path) -> Path:
    """The file to add to. Claude Code reads no AGENTS.md where there is a CLAUDE.md, so none is made near one."""
    for path in (checkout / name for name in _SHARED):
        if path.exists() or path.is_symlink():
            only_imports = _text(path).strip() in (f"@{AGENTS_MD}", f"@./{AGENTS_MD}", f"@../{AGENTS_MD}")
            return checkout / AGENTS_MD if only_imports else path
    is_above = any((folder / name).is_file() for folder in checkout.parents for name in _SHARED[2:])
    below = ask_git(checkout, "ls-files", "--cached", "--others", "--exclude-standard", "--", f":(glob)**/{AGENTS_MD}")
    return checkout / (AGENTS_MD if is_above or below else CLAUDE_MD)


def hidden_by(path: Path, checkout: Path) -> Path | None:
    """The file that already keeps Claude Code from loading this AGENTS.md, if there is one."""
    others = (folder / name for folder in (checkout, *checkout.parents) for name in (CLAUDE_MD, _LOCAL))
    found = [other for other in others if other.is_file()] if path.name == AGENTS_MD else []
    return None if any(AGENTS_MD in _text(other) for other in found) else next(iter(found), None)


def _stale_in(path: Path, learnings: list[Memory]) -> Iterator[StaleLine]:
    lines, in_code = _text(path).split("\n"), set[int]()
    with suppress(UnreadableMarkdown):
        in_code = {n for block in outline(lines).blocks if block.kind == "code" for n in range(block.start, block.end)}
    for number, line in enumerate(map(str.strip, lines)):
        commands = [line.removeprefix("$ ")] if number in in_code else _asked_for(line)
        fixes = ((command, each, fix_for(each, command)) for command in commands for each in learnings)
        for command, learning, fix in fixes:
            if fix is not None and not (fix and fix in commands):
                mended = line.replace(command, fix, 1) if fix else ""
                yield StaleLine(str(path), number + 1, line, learning.id, learning.text, mended)
                break


def _asked_for(line: str) -> list[str]:
    """The code in a line of prose, as far as any warning against it."""
    return [found[1] for found in CODE.finditer(line[:1_000]) if not is_negative(CODE.sub("", line[: found.start()]))]


def _text(path: Path) -> str:
    with suppress(OSError):
        if path.is_file() and path.stat().st_size <= _LARGEST:
            return path.read_text("utf-8-sig", errors="replace")
    return ""
