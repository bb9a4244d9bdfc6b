"""What a call is, leaving aside what it was given this once."""

import re
from collections.abc import Sequence
from functools import lru_cache

from hubtool.agents.secret_values import is_drawn
from hubtool.agents.session import Command
from hubtool.text.shell import Call, Words, parse, program, without_global_options

# They show or move text, so an error in their output may be only something that they read.
PLAIN_TOOLS = frozenset(
    """cat head tail grep egrep rg ag sed awk cut sort uniq wc tr tee less ls find fd tree echo printf jq yq diff xxd od
    date stat du df ps base64 xargs cp mv rm mkdir touch chmod ln tar cd pwd sleep true false test [ [[ which type
    export source . set read kill file column bat readlink basename dirname""".split()
)
INTERPRETERS = re.compile(r"(?:python|py|node|ruby|perl|php|bash|sh|zsh|tsx|ts-node|pwsh)[\d.]*")
SCRIPT_RUNNERS = frozenset(
    "npm pnpm yarn bun deno make just task mise turbo nx rake gradle gradlew composer cargo poe hatch".split()
)
# Installed with a project's dependencies, so where they are to be found is the project's affair.
PROJECT_TOOLS = frozenset(
    """pytest ruff mypy pyright black isort flake8 pylint tox nox coverage alembic uvicorn django-admin mkdocs ty
    tsc tsx ts-node eslint prettier biome oxlint jest vitest mocha playwright cypress turbo nx next vite astro nuxt
    webpack prisma drizzle-kit wrangler rspec rubocop rails rake phpunit phpstan""".split()
)

_SUBCOMMAND = re.compile(r"[a-z][a-z\d]*(?:[:_-][a-z\d]+)*")
_SUBCOMMANDS = {"git": 1, "go": 1, "make": 1, "az": 4, "gcloud": 4}  # how many words deep they go; otherwise two
_TAKE_FILES = frozenset("pytest mypy pyright black tsc eslint prettier jest mocha rspec psql sqlite3 curl".split())
_CHANGE_NOTHING = frozenset(("timeout", "time", "nohup", "xargs", "rtk"))
_GROUPS = frozenset("git stash|git worktree|git remote|git submodule|go mod|go tool".split("|"))
_LEAVES = re.compile(r"\w+ (?:test|install|add|i|exec|logs)|docker (?:run|build)|gh api")
_LASTING_WORD = re.compile(r"-{0,2}[A-Za-z@][\w:@/-]{0,39}(?:=[A-Za-z][\w,-]{0,20})?|--|\.")
HOME = re.compile(r"(?:/home|/Users|(?:\b[A-Za-z]:|/[a-z])[/\\]Users)[/\\][^/\\\s]+|/root\b")
_TIED = re.compile(r"(?:^|[=:,\s]|^-\w)/(?!/)|:////|file://|\b[A-Za-z]:[/\\]|\\\\|\$(?!HOME/|PATH$)|…|\.\./\.\./\.\./")
_PICKS_PACKAGE = re.compile(
    r" ((?:--filter|-F|-w|--?workspace|workspace)[ =][\w@.][\w@./*-]*|-r|--recursive|--workspaces)(?= |$)"
)
_SYSTEM = re.compile(r"^(?:/(?:usr|opt|s?bin|snap|nix|Applications|Library)|(?:/\w|\w:)[/\\]Program Files)\b")
_PLACE = re.compile(r"(?<![\w:./$}])(?:~|[A-Za-z]:)?(?:[/\\][^/\\\s'\"`:]+){2,}")


_parsed = lru_cache(maxsize=512)(parse)  # learnings, recipes and the handoff read the same commands


def calls_of(command: Command) -> list[Call]:
    return _parsed(command.text, command.tool == "PowerShell") if is_shell(command) else []


def is_shell(command: Command) -> bool:
    return command.tool in ("", "Bash", "PowerShell")


def subject(words: Words) -> Words:
    """The program with its subcommands, or an interpreter with its script."""
    name, *rest = without_global_options(words)
    name = name[:1] + name[1:].partition("@")[0]
    if INTERPRETERS.fullmatch(name):
        script = rest[0].rpartition("/")[2] if rest else ""
        return (name, script) if re.fullmatch(r"[\w.-]+\.\w{1,4}", script) else (name,)
    found = [name]
    for word in () if name in PLAIN_TOOLS or name in _TAKE_FILES else rest:
        is_deep = len(found) > _SUBCOMMANDS.get(name, 2) and " ".join(found) not in _GROUPS
        if is_deep or _LEAVES.fullmatch(" ".join(found)) or not _SUBCOMMAND.fullmatch(word):
            break
        found.append(word)
    return tuple(found)


def flags(words: Words) -> list[str]:
    return [word.partition("=")[0] for word in words[1:] if re.match(r"--?[A-Za-z]", word)]


def has_flag(words: Words, flag: str) -> bool:
    """A single letter may stand in a cluster, as `-P` does in `-oP`."""
    given = flags(words)
    return flag in given or (len(flag) == 2 and any(each[1] != "-" and flag[1] in each for each in given))


def outline(words: Sequence[str]) -> str:
    """The call as advice: files, numbers and messages become `…`."""
    shown = [located(words[0])]
    for word in words[1:12]:
        is_lasting = (
            _LASTING_WORD.fullmatch(word) and ("/" not in word or word[0] == "@") and not re.search(r"\d{3}", word)
        )
        is_started = INTERPRETERS.fullmatch(shown[-1]) or shown[-1] in ("run", "source") or shown[1:] == ["-m"]
        if (is_lasting or (is_started and re.fullmatch(r"[\w.][\w./-]{0,40}", word))) and not is_drawn(word):
            shown.append(word)
        elif word.startswith("--") and "=" in word:
            shown.append(f"{word.partition('=')[0]}=…")
        elif shown[-1] != "…":
            shown.append("…")
    return " ".join(shown[:-1] if shown[-1] == "…" else shown)


def located(path: str) -> str:
    """A program's path, from the project's own environment or the home folder on."""
    local = re.search(r"(?<=/)(?:\.?venv|node_modules)/.*", path)
    path = local[0] if local else portable(path)
    return path if is_place(path) else f"<folder>/{program(path)}"


def portable(path: str) -> str:
    """From the home folder on, if it is there."""
    return HOME.sub("~", path) if "home" in path or "Users" in path or "root" in path else path


def is_portable(word: str) -> bool:
    """Whether it holds no absolute path, and nothing that only its own shell could expand."""
    return not _TIED.search(word)


def is_place(path: str) -> bool:
    """Whether a program's path or folder may be kept. Of absolute ones, only where the system installs programs."""
    return is_portable(_SYSTEM.sub("system", path))


def start_of(call: Call, words: Words) -> Words:
    """How a layer of the call is started, such as `uv run pytest` or `.venv/bin/pytest`. Nothing if by name alone."""
    outer = next(layer for layer in call.layers if layer[0] not in _CHANGE_NOTHING or layer == words)
    start = call.words[len(call.words) - len(outer) : len(call.words) - len(words) + 1]
    return () if start == words[:1] else (located(start[0]), *start[1:])


def package_of(words: Words) -> str:
    """The options with which a runner picks packages of its workspace, such as `--filter web`."""
    found = _PICKS_PACKAGE.search(" ".join(words).partition(" -- ")[0]) if words[0] in SCRIPT_RUNNERS else None
    return found[1] if found else ""


def short_paths(text: str) -> str:
    """Without absolute paths, which name the person and differ between checkouts."""
    return _PLACE.sub(lambda found: "…/" + re.split(r"[/\\]", found[0])[-1], portable(text))
