"""Claude Code's instruction files and its own memory: where they lie, and what a session has loaded. Never written.

Hooks call this, so paths are text. `look` is told of each file, folder and `$VARIABLE` before it is looked at.
"""
# ruff: noqa: PTH100, PTH110, PTH111, PTH113, PTH117, PTH118, PTH120, PTH123, PTH202

import json
import os
import re
from collections.abc import Callable, Iterable, Iterator
from typing import Any

from hubtool.agents.claude import AGENT

Look = Callable[[Iterable[str]], object]

INDEX = "MEMORY.md"

_LARGEST = 4 * 2**20  # bytes; a larger file is not loaded
_INDEX_LINES, _INDEX_SIZE = 200, 25_000
_HOPS = 4
_LONGEST_NAME = 200
_OWN = ("CLAUDE.md", os.path.join(".claude", "CLAUDE.md"), "CLAUDE.local.md")
_SHARED = ("AGENTS.md", os.path.join(".claude", "AGENTS.md"))  # loaded only where there is none of its own


def loaded_text(folder: str, *, is_subagent: bool = False) -> str:
    """What a session in this folder has before it from the start."""
    return "\n".join([*map(read_text, _instructions(folder)), "" if is_subagent else _index(folder)])


def _instructions(folder: str) -> list[str]:
    """The files that a session or subagent in this folder starts with."""
    lineage = _lineage(folder)
    own, shared = (_existing(lineage, names) for names in (_OWN, _SHARED))
    users = os.path.join(_config(), "CLAUDE.md")
    rules = [rule for each in lineage for rule in _rules(os.path.join(each, ".claude", "rules"), list)]
    files = [*([file for file in own if file != users] or shared), *rules]
    excluded = [pattern for settings in _settings(folder) for pattern in _listed(settings.get("claudeMdExcludes"))]
    if excluded:
        from fnmatch import fnmatch

        files = [file for file in files if not any(fnmatch(file, pattern) for pattern in excluded)]
    return [*user_instructions(list), *_with_imports(files, list)]


def _index(folder: str) -> str:
    """As much of its memory's index as a session in this folder starts with. A subagent has none."""
    switches = [settings["autoMemoryEnabled"] for settings in _settings(folder) if "autoMemoryEnabled" in settings]
    if switches[:1] == [False] or os.environ.get("CLAUDE_CODE_DISABLE_AUTO_MEMORY") in ("1", "true"):
        return ""
    root = _repository(folder)
    usual = os.path.join(
        projects_folder(), os.environ.get("CLAUDE_CODE_PROJECT_DIR_NAME") or log_folder(root), "memory"
    )
    memory = moved_memory(folder, list) or moved_memory(root, list) or shared_memory(list) or usual
    return "\n".join(read_text(os.path.join(memory, INDEX), _INDEX_SIZE).splitlines()[:_INDEX_LINES])


def has_in_context(transcript: str, words: str) -> bool:
    """Whether a session's log has these words since its last compaction."""
    try:
        with open(transcript, "rb") as log:
            log.seek(max(os.path.getsize(transcript) - 8 * _LARGEST, 0))
            rows = log.read()
    except (OSError, ValueError):
        return False
    return rows.rfind(words.encode()) > rows.rfind(b'"compact_boundary"')


def user_instructions(look: Look) -> list[str]:
    """The person's own files, which every session loads."""
    look(["$CLAUDE_CONFIG_DIR"])
    return _with_imports([os.path.join(_config(), "CLAUDE.md"), *_rules(os.path.join(_config(), "rules"), look)], look)


def projects_folder() -> str:
    """Each folder in it holds a project's logs, and may hold its `memory`."""
    return os.path.join(_config(), "projects")


def log_folder(path: str) -> str:
    """Two paths can give one name. A very long one is cut, and gets an ending that is not documented."""
    return re.sub("[^A-Za-z0-9]", "-", path)[:_LONGEST_NAME]


def shared_memory(look: Look) -> str:
    """Where the person's settings put the memory of all projects, if they do."""
    look(["$CLAUDE_CONFIG_DIR", file := os.path.join(_config(), "settings.json")])
    return _memory_setting(file)


def moved_memory(checkout: str, look: Look) -> str:
    """Where a project's settings put its memory. Those that come with a clone count only if the agent has used it."""
    look(files := _project_settings(checkout))
    local, cloned = map(_memory_setting, files)
    return local or (cloned if cloned and os.path.isfile(os.path.join(cloned, INDEX)) else "")


def markdown_in(folder: str, look: Look) -> Iterator[str]:
    look([folder])
    for place, inner, names in os.walk(folder):
        inner[:] = sorted(name for name in inner if not name.startswith("."))
        files = sorted(os.path.join(place, name) for name in names if name.endswith(".md"))
        look([*files, *(os.path.join(place, name) for name in inner)])
        yield from files


def read_text(file: str, size: int = _LARGEST) -> str:
    """Less its comments, as the client reads it. Empty for anything but an ordinary file."""
    try:
        if not os.path.isfile(file) or os.path.getsize(file) > _LARGEST:
            return ""
        with open(file, "rb") as opened:
            text = opened.read(size).decode("utf-8", "replace").removeprefix("\ufeff")
    except OSError:
        return ""
    return re.sub(r"(?s)<!--.*?(?:-->|\Z)", "", text) if "<!--" in text else text


def _config() -> str:
    return os.path.abspath(AGENT.home(os.environ))


def _rules(folder: str, look: Look) -> list[str]:
    """One that names `paths` is loaded only with a matching file."""
    return [file for file in markdown_in(folder, look) if not re.search("(?m)^paths:", _frontmatter(read_text(file)))]


def _frontmatter(text: str) -> str:
    return text.partition("\n---")[0] if text.startswith("---") else ""


def _with_imports(files: list[str], look: Look) -> list[str]:
    found: dict[str, None] = {}
    for _ in range(1 + _HOPS):
        look(files := [file for file in files if file not in found])
        found |= dict.fromkeys(filter(os.path.isfile, files))
        files = [imported for file in files for imported in _imports(file)]
    return list(found)


def _imports(file: str) -> Iterator[str]:
    if "@" in (text := read_text(file)):
        prose = re.sub(r"(?ms)^ *(```|~~~).*?(?:^ *\1|\Z)|`[^`\n]*`", "", text)
        for name in re.findall(r"(?<!\S)@([\w~./][^\s\0]*[\w])", prose):
            yield os.path.normpath(os.path.join(os.path.dirname(file), os.path.expanduser(name)))


def _existing(folders: list[str], names: tuple[str, ...]) -> list[str]:
    return [file for folder in folders for name in names if os.path.isfile(file := os.path.join(folder, name))]


def _lineage(folder: str) -> list[str]:
    """From the root of the file system down."""
    above = os.path.dirname(folder)
    return [folder] if above in (folder, "") else [*_lineage(above), folder]


def _repository(folder: str) -> str:
    """Its subfolders and worktrees share one memory."""
    root = next((each for each in reversed(_lineage(folder)) if os.path.exists(os.path.join(each, ".git"))), folder)
    linked = read_text(os.path.join(root, ".git")).removeprefix("gitdir:").strip()
    main, is_worktree, _ = linked.rpartition("/.git/worktrees/")
    return os.path.normpath(os.path.join(root, main)) if is_worktree else root


def _project_settings(checkout: str) -> list[str]:
    return [os.path.join(checkout, ".claude", name) for name in ("settings.local.json", "settings.json")]


def _settings(folder: str) -> list[dict[str, Any]]:
    """Those that win come first."""
    return [_table(file) for file in (*_project_settings(folder), os.path.join(_config(), "settings.json"))]


def _table(file: str) -> dict[str, Any]:
    try:
        table = json.loads(read_text(file) or "{}")
    except (ValueError, RecursionError):
        return {}
    return table if isinstance(table, dict) else {}


def _memory_setting(file: str) -> str:
    folder = _table(file).get("autoMemoryDirectory")
    folder = os.path.expanduser(folder) if isinstance(folder, str) and "\0" not in folder else ""
    return os.path.normpath(folder) if os.path.isabs(folder) else ""


def _listed(value: object) -> list[str]:
    return [each for each in value if isinstance(each, str)] if isinstance(value, list) else []
