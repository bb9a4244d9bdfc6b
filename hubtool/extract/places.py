"""Each call of a session in its setting: the folder of the project in which it ran, and what prepared its shell."""

import posixpath
import re
import shlex
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from hubtool.agents.session import Command, Session
from hubtool.extract.calls import HOME, calls_of, is_place, portable
from hubtool.text.shell import Call
from hubtool.text.shell_places import stops

ELSEWHERE = "…"  # out of the project, or not known

_WORKTREE = re.compile(r"(?:^|[./])worktrees/(?:(?:feat|feature|fix|bugfix|chore)/)?[^/]+/")
_ACTIVATES = re.compile(r"(?:source|\.) \S+$|(?:conda|mamba|pyenv) (?:activate|shell) \S+$|(?:nvm|fnm|rvm|sdk) use\b")
_PLAIN_VALUE = re.compile(
    r"[a-z][a-z_,.-]{0,23}\d{0,2}|[\d.]{1,6}|--[\w=-]{1,40}|(?:file:)?[\w.-]+(?:/[\w.-]+)*(?:/[a-z_]+|\.[a-z]{1,7}3?)"
    r"|[\w+]+://(?:(?:\w+@)?(?:localhost|127\.0\.0\.1)(?::\d+)?(?:/[\w-]*)?|/[\w.][\w./-]*)"
)
SECRET_NAME = re.compile(r"(?i)key|token|secret|pass|pw|auth|credential|cookie|session|salt|dsn|\bpin\b|otp")


class Setting(NamedTuple):
    """Folders are relative to the project's root, which is the empty one."""

    call: Call
    calls: list[Call]  # all of its command's
    shell: str  # the folder that its shell was in
    folder: str  # that it worked in, which an option such as `-C` may name
    places: "Places"

    def relative(self, word: str) -> str:
        """A path of the project as from the shell's folder. Any other word stays as it is."""
        if not re.match(r"/|\w:[/\\]", word) or ELSEWHERE in (self.shell, inside := self.places.within(word)):
            return word
        path = posixpath.relpath(f"/{inside}", f"/{self.shell}")
        return path if "/" in path or path == "." else f"./{path}"

    def preparations(self) -> Iterator[str]:
        """What its command did to its environment, each fit to keep and to stand before it."""
        for earlier in self.calls[: self.calls.index(self.call)]:
            if earlier.words[:1] == ("export",):
                yield from (self._assignment(word) for word in earlier.words[1:] if "=" in word)
            elif not earlier.words:
                yield from (self._assignment(word) for word in earlier.environment if word.upper()[:5] == "PATH=")
            elif _ACTIVATES.match(" ".join(earlier.words)):
                words = (portable(self.relative(word)) for word in earlier.words[:3])
                yield f"{' '.join(quoted(word) if is_place(word) else '<path>' for word in words)} &&"
        wrapping = self.call.words[: len(self.call.words) - len(self.call.layers[-1])] if self.call.words else ()
        yield from map(self._assignment, (*self.call.environment, *filter(re.compile(r"[A-Z_]+=").match, wrapping)))

    def _assignment(self, word: str) -> str:
        """Only a value that is plainly no secret is kept."""
        name, _, value = word.partition("=")
        if re.fullmatch(r"\w*(?:PATH|HOME|ROOT|DIR)", name):
            listed = (portable(self.relative(each)).replace("~", "$HOME", 1) for each in value.split(":"))
            value = ":".join(each if is_place(each) or each == f"${name}" else "<folder>" for each in listed)
        elif value and (SECRET_NAME.search(name) or not _PLAIN_VALUE.fullmatch(value := self.relative(value))):
            value = "<value>"
        return f'{name}="{value}"' if " " in value else f"{name}={value}"


class Places:
    def __init__(self, session: Session) -> None:
        self._roots = [_plain(root) for root in (session.workspace, session.folder) if root] or ["/"]
        self._home = found[0] if (found := HOME.match(self._roots[0])) else "/~"
        self.within = cache(self._within)
        self._moved: dict[str, str] = {}  # by command, in a log that does not follow the shell
        if len({command.folder for command in session.commands}) == 1:
            folder = session.commands[0].folder or self._roots[0]
            for command in session.commands:
                self._moved[command.id] = folder
                if not command.failed and re.fullmatch(r"cd \S+\s*", command.text):
                    folder = list(stops([*calls_of(command), Call()], folder, self._home))[-1].shell or "?"

    def settings(self, command: Command) -> list[Setting]:
        calls = calls_of(command)
        start = self._moved.get(command.id) or command.folder or self._roots[0]
        return [
            Setting(call, calls, self.within(stop.shell or "?"), self.within(stop.folder or "?"), self)
            for call, stop in zip(calls, stops(calls, start, self._home), strict=True)
        ]

    def _within(self, path: str) -> str:
        """An absolute path as the project's own, whichever of its worktrees holds it."""
        path = f"{_plain(path)}/"
        inside = next((path[len(root) + 1 :] for root in self._roots if path.startswith(f"{root}/")), None)
        if inside is None and f"/{posixpath.basename(self._roots[-1])}.worktrees/" not in path:
            return ELSEWHERE
        worktree = _WORKTREE.search(inside := path if inside is None else inside)
        return inside[worktree.end() if worktree else 0 :].rstrip("/")


def quoted(word: str) -> str:
    """For the shell. A placeholder and a path from the home folder stay bare."""
    return word if re.search(r"<[a-z]+>|^[~$][\w./-]+$", word) else shlex.quote(word)


def _plain(path: str) -> str:
    """With forward slashes, and a Windows drive as Git Bash spells it."""
    path = path.replace("\\", "/")
    return (f"/{path[0].lower()}{path[2:]}" if path[1:2] == ":" else path).rstrip("/") or "/"
