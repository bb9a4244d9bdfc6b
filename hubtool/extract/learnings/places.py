"""The folder of the project in which each call of a session ran."""

import posixpath
import re
from bisect import bisect_left
from collections.abc import Sequence

from hubtool.agents.session import Command, Session
from hubtool.extract.learnings.calls import HOME
from hubtool.text.shell import Call

ELSEWHERE = "…"  # out of the project, or not known

_MOVES = frozenset(("cd", "pushd", "Set-Location"))
_WORKTREE = re.compile(r"(?:^|[./])worktrees/(?:(?:feat|feature|fix|bugfix|chore)/)?[^/]+/")


class Places:
    """Folders are relative to the project's root, which is the empty one."""

    def __init__(self, session: Session) -> None:
        self._session, self._lines = session, [place.line for place in session.places]
        self._roots = [_plain(root) for root in (session.workspace, session.folder) if root]

    def of(self, command: Command, calls: Sequence[Call], call: Call) -> str:
        folder = self._start(command)
        for earlier in calls[: calls.index(call)]:
            if earlier.words and earlier.words[0] in _MOVES:
                folder = self._moved(folder, earlier.words[-1] if earlier.words[1:] else "~")
        return self.within(folder)

    def within(self, path: str) -> str:
        """An absolute path as the project's own, whichever of its worktrees holds it."""
        path = f"{_plain(path)}/"
        inside = next((path[len(root) + 1 :] for root in self._roots if path.startswith(f"{root}/")), None)
        name = posixpath.basename(self._roots[-1]) if self._roots else ""
        if inside is None and f"/{name}.worktrees/" not in path:
            return ELSEWHERE
        worktree = _WORKTREE.search(inside := path if inside is None else inside)
        return inside[worktree.end() if worktree else 0 :].rstrip("/")

    def _start(self, command: Command) -> str:
        """The log follows the shell. Where it shows no move at all, a command that only moves is believed."""
        places = self._session.places
        at = max(bisect_left(self._lines, command.line) - 1, 0)
        folder = _plain(places[at].folder if places else self._session.workspace or self._session.folder)
        for earlier in self._session.commands if len(places) < 2 else ():
            if earlier is command:
                break
            if not earlier.failed and earlier.text[:3] == "cd " and len(words := earlier.text.split()) == 2:
                folder = self._moved(folder, words[1].strip("'\""))
        return folder

    def _moved(self, folder: str, target: str) -> str:
        root = self._roots[0] if self._roots else ""
        home = found[0] if (found := HOME.match(root)) else "/~"
        target = re.sub(r"^\$\{?CLAUDE_PROJECT_DIR\}?", lambda _: root, _plain(target))
        target = re.sub(r"^(?:~|\$\{?HOME\}?)(?=/|$)", lambda _: home, target)
        return "/?" if "$" in target or target == "-" else posixpath.normpath(posixpath.join(folder, target))


def _plain(path: str) -> str:
    """With forward slashes, and a Windows drive as Git Bash spells it."""
    path = path.replace("\\", "/")
    return (f"/{path[0].lower()}{path[2:]}" if path[1:2] == ":" else path).rstrip("/") or "/"
