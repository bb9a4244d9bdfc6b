"""The provenance check: are the files that a memory names still there?"""

import os
import re
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime, timedelta
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import Literal, NamedTuple

from hubtool.extract.items.quoting import files_in
from hubtool.hub.draft import Draft
from hubtool.hub.git import GitError, run_git
from hubtool.hub.location import Hub
from hubtool.hub.projects import known_checkouts
from hubtool.store import events
from hubtool.store.events import Confidence
from hubtool.store.state import Memories, Memory
from hubtool.text.letters import folded

MOST_CHECKED = 10
RECHECK_AFTER = timedelta(days=7)
_GIT_SECONDS = 20
_MOST_FILES = 200_000  # in a folder that git does not list
_MOST_BRANCHES = 100  # the most recent

_REMOVING = (
    r"\b(?:remov|delet|drop|deprecat|retir|renam|replac|obsolet|unused|rid of|rm\b|gitignor|avoid|no longer"
    r"|lösch|entfern|ersetz|umbenenn|vermeid|elimin|borr|quit|evit|évit|supprim|remplac|renomm|apag|exclu[ia])"
    r"|[删刪移廢废棄弃]|避免|削除|消[すし]"
)
# These govern what follows them: "instead of a.py" is about avoiding it, and "a.py instead of Redis" is not.
_AVOIDING = (
    r"\b(?:never|not|no|don[’']?t|stop|without|instead of|rather than|away from|out of|ignor\w*|skip\w*|kill\w*"
    r"|mov(?:e|ed|ing)|merg(?:e|ed|ing)|fold|inline|split|switch\w* from|migrat\w* from"
    r"|nie|niemals|nicht|kein\w*|statt|nunca|não|jamais|pas|en vez de|em vez de|au lieu de)\b"
    r"|不要|不用|[别別]|禁止"
)
_WRITING = (
    r"\b(?:creat|add|writ|generat|scaffold|introduc|extract|implement|new\b|put\b|plac(?:e|ing)\b|make\b|start|draft"
    r"|save|document|restor|bring back|into\b|will\b|going to|later\b|(?:should|to) (?:go|live)|go(?:es)? in"
    r"|erstell|anleg|schreib|neue|hinzu|crea|añad|agreg|escrib|nuev|cré|ajout|écri|nouve|cri[ae]|adicion|escrev|nov[oa]\b)"
    r"|新[增建規]|[创創]建|建立|[写寫]|添加|加入|作成|追加|書"
)
_CLAUSE_END = re.compile(r"[;；。]|\b(?:because|since|but|so that|weil|porque|parce)\b|因[为為]")

_State = Literal["present", "missing", "unknown"]


class Check(NamedTuple):
    id: str
    text: str  # as it was when checked
    confidence: Confidence | None  # None is no verdict
    stale_refs: tuple[str, ...] = ()


class _Tree:
    """A project's files. People shorten paths, so any that ends in the name counts. Raises when it cannot tell."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._is_repository = (folder / ".git").exists()

    @cached_property
    def is_empty(self) -> bool:
        """As where a drive is not mounted."""
        return not any(self._folder.iterdir())

    def holds(self, file: str) -> bool:
        alike = (name for name in self._files if _ends_with(name, file))
        return any(os.path.lexists(self._folder / name) for name in (file, *alike))

    def holds_on_another_branch(self, file: str) -> bool:
        return any(_ends_with(name, file) for name in self._files_elsewhere)

    def last_changed(self, file: str) -> datetime | None:
        """The last commit that touched it, which for a missing file is the one that removed it."""
        if not self._is_repository:
            return None
        pathspec = ":(glob,icase)**/" + re.sub(r"[\\*?\[]", r"\\\g<0>", file)
        seconds = self._git("log", "-1", "--all", "--format=%ct", "--no-show-signature", "--", pathspec)
        return datetime.fromtimestamp(int(seconds), UTC) if seconds else None

    @cached_property
    def _files(self) -> list[str]:
        if not self._is_repository:
            walked = (Path(folder, name) for folder, _, names in os.walk(self._folder) for name in names)
            files = [path.relative_to(self._folder).as_posix() for path in islice(walked, _MOST_FILES)]
            if len(files) == _MOST_FILES:
                raise OSError(f"{self._folder} holds too many files to search")
            return files
        listed = self._git("ls-files", "-z", "--cached", "--others", "--exclude-standard")
        ignored = self._git("ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory")
        return f"{listed}\0{ignored}".split("\0")

    @cached_property
    def _files_elsewhere(self) -> set[str]:
        """What other local branches have, and remote ones with work that is not merged here, and this one lacks."""
        if not self._is_repository:
            return set()
        recent = ("for-each-ref", "--sort=-committerdate", f"--count={_MOST_BRANCHES}", "--format=%(objectname)")
        if not (tips := self._git(*recent, "refs/heads").split()):
            return set()
        tips += self._git(*recent, "--no-merged=HEAD", "refs/remotes").split()
        added = ("diff-tree", "-r", "-z", "--name-only", "--no-renames", "--diff-filter=A", "HEAD")
        return {name for tip in set(tips) for name in self._git(*added, tip).split("\0")}

    def _git(self, *arguments: str) -> str:
        return run_git(self._folder, *arguments, timeout=_GIT_SECONDS)


def check_provenance(hub: Hub, memories: Memories) -> list[Check]:
    """Writes nothing. A memory with no checkout here is passed over, and left to a machine that has one."""
    checkouts = _checkouts(hub)
    due = [
        memory
        for memory in memories.by_id.values()
        if memory.status == "open"
        and memory.family != "learning"  # often about a file that is missing; it ends when its command works
        and memory.project in checkouts
        and (not memory.last_verified or hub.context.now - memory.last_verified >= RECHECK_AFTER)
        and _named_files(memory)
    ]
    due.sort(key=lambda memory: memory.last_verified or memory.at)
    return [_check(memory, checkouts[memory.project]) for memory in due[:MOST_CHECKED]]


def apply_checks(draft: Draft, checks: Sequence[Check]) -> list[Memory]:
    """Returns the memories that it archived. One that the person restored stays."""
    archived = []
    for check in checks:
        memory = draft.memories.by_id.get(check.id)
        if not memory or memory.status != "open" or memory.text != check.text:
            continue  # it changed while its files were looked for
        draft.record(events.Verified(check.id, check.confidence, check.stale_refs), shown=True)
        if check.confidence == "low" and not memory.marked_by_hand:
            reason = f"{', '.join(check.stale_refs)} not found in {memory.project}"
            draft.record(events.Marked(check.id, "archived", reason))
            archived.append(memory)
    return archived


def _checkouts(hub: Hub) -> dict[str, _Tree]:
    in_hub = {name: hub.root / name for name in hub.projects if (hub.root / name / ".git").exists()}
    folders = in_hub | {name: Path(path) for name, path in known_checkouts(hub).items() if Path(path).is_dir()}
    return {name: _Tree(folder) for name, folder in folders.items()}


def _check(memory: Memory, checkout: _Tree) -> Check:
    try:
        states = {file: _state(memory, file, checkout) for file in _named_files(memory)}
    except (GitError, OSError):
        return Check(memory.id, memory.text, None)
    missing = tuple(file for file, state in states.items() if state == "missing")
    if "present" in states.values():
        return Check(memory.id, memory.text, "medium" if missing else "high", missing)
    return Check(memory.id, memory.text, "low" if len(missing) == len(states) else None, missing)


def _state(memory: Memory, file: str, checkout: _Tree) -> _State:
    if _is_unwanted(memory, file) or checkout.is_empty:
        return "unknown"
    if checkout.holds(file):
        return "present"
    if checkout.holds_on_another_branch(file):
        return "unknown"
    removed = checkout.last_changed(file)
    if removed and removed >= memory.at:
        return "missing"
    # A bare name that the repository never held may be a library (Node.js), or a file that lies somewhere else.
    return "unknown" if _is_to_be_written(memory, file) or (not removed and "/" not in file) else "missing"


def _named_files(memory: Memory) -> list[str]:
    """Those found when it was said and those in its present text. A name that the person edited out is gone."""
    found = [file for file in memory.remembered.files if not memory.worded_by_hand or file in memory.text]
    files = (file.removeprefix("./") for file in (*found, *files_in(memory.text)))
    return [file for file in dict.fromkeys(files) if not re.match(r"[/~\\]|\w:|(?:.*/)?\.\./", file)]


def _is_unwanted(memory: Memory, file: str) -> bool:
    """The memory is about removing or avoiding the file, so its absence is as it should be."""
    return any(
        re.search(_REMOVING, f"{before} {after}") or re.search(_AVOIDING, before) or "ない" in after
        for before, after in _surroundings(memory, file)
    )


def _is_to_be_written(memory: Memory, file: str) -> bool:
    return memory.kind == "todo" or any(re.search(_WRITING, " ".join(words)) for words in _surroundings(memory, file))


def _surroundings(memory: Memory, file: str) -> Iterator[tuple[str, str]]:
    """The words before and after the file in each clause that names it. Other files' names are no words."""
    said = [] if memory.worded_by_hand else [evidence.quote for evidence in memory.evidence[:1]]
    for text in (memory.text, *said):
        for name in sorted({file, *files_in(text)}, key=len, reverse=True):
            text = text.replace(name, " \0 " if name == file else " ")
        for clause in _CLAUSE_END.split(text.casefold()):
            before, found, after = clause.rpartition("\0")
            if found:
                yield before, after


def _ends_with(path: str, file: str) -> bool:
    return folded(f"/{path}").endswith(folded(f"/{file}"))
