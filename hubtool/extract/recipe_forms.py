"""One call as a recipe: what it is for, and the form in which it is worth running again."""

import posixpath
import re
from collections.abc import Iterator, Sequence
from functools import cache, lru_cache
from importlib.resources import files
from itertools import pairwise
from typing import NamedTuple

import msgspec

from hubtool.agents.redact import MASK
from hubtool.agents.secret_values import is_drawn
from hubtool.extract.calls import (
    INTERPRETERS,
    PLAIN_TOOLS,
    PROJECT_TOOLS,
    is_place,
    is_portable,
    located,
    portable,
    subject,
)
from hubtool.extract.places import SECRET_NAME, Setting, quoted
from hubtool.text.shell import Call, Words, layers_of, program

REMOTE = ("Deploy", "Log in")
SCRIPT = re.compile(r"[\w./~:\\-]+\.(?:py|[cm]?[jt]s|sh|rb|php|pl|ps1)|artisan")
PLACEHOLDER = re.compile(r"<[a-z]+>")

_LONGEST = 150  # characters
ON_FILES = ("Test", "Lint", "Format", "Typecheck", "Check")
WRAPPERS = frozenset("timeout gtimeout time nohup nice env rtk command exec stdbuf caffeinate noglob".split())
_ASKS = frozenset("--help -h --version -V --list --dry-run --collect-only --co --listTests --init".split())
_SHORT_FORCE = re.compile(r"-[A-Za-z]*f[A-Za-z]*")
_IN_CONTAINER = re.compile(r"(?:docker|podman)(?:[ -]compose(?: -[fp] \S+)*)? (?:exec|run)(?: -[euwv] \S+| -\S+)* \S+ ")
_STARTS_OWN = re.compile(r"^(?:\./|(?:bin|scripts?|tools)/)\S+$|(?:(?:uv|poetry|pipenv|pdm) run|python[\d.]* -m) \S+$")
_LEVELS = ("q", "quiet", "minimal", "n", "normal")  # of verbosity
_TAKE_GOALS = ("mvn", "mvnw", "gradle", "gradlew")
_CHOOSE_PACKAGE = frozenset("-C -f -F -j -pl -P -w --cwd --dir --filter --prefix --workspace workspace".split())
_COSMETIC = re.compile(r"(?:NO_COLOR|FORCE_COLOR|TERM|COLUMNS|PAGER|DEBUG|VERBOSE|RUST_LOG|RUST_BACKTRACE)=")
_PASSING_VALUE = re.compile(r"\d{7}|(?=[a-f]*\d)[\da-f]{7}|://(?!localhost|/)|\w@")
_FILE = re.compile(r".*(?:\.(?!csproj|fsproj|slnx?\b|Tests?\b)[a-z]{1,6}(?::.*)?|\*.*)")
_WHOLE = re.compile(
    r"(?i)(?:\./)?(?:\.{1,3}|//\.{3}|[\w.-]+(?:/\.\.\.)?|.*(?:tests?|src|spec|unit|integration|e2e|proj|sln))/?"
)
_SCRATCH = re.compile(
    r"(?i)(?:^|[/_.-])(?:te?mp|scratch|debug|repro)(?:[/_.-]|$)|^\.(?:claude|codex|agents)/|^\.\./|^~"
)


class _Purpose(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    words: frozenset[str]
    tools: frozenset[str]
    unless: frozenset[str] = frozenset()


class Vocabulary(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """data/recipes.toml explains the fields."""

    runners: frozenset[str]
    strict_runners: frozenset[str]
    strangers: frozenset[str]
    clouds: frozenset[str]
    looks: frozenset[str]
    destroys: frozenset[str]
    live: frozenset[str]
    noise: frozenset[str]
    valued_noise: frozenset[str]
    filters: frozenset[str]
    settings: frozenset[str]
    switches: frozenset[str]
    purposes: dict[str, _Purpose]


class Form(NamedTuple):
    purpose: str
    name: str  # the same however it is started, and whatever it is given
    line: str  # without its folder


@cache
def vocabulary() -> Vocabulary:
    def split(table: dict[str, object]) -> dict[str, object]:
        return {key: split(value) if isinstance(value, dict) else str(value).split() for key, value in table.items()}

    table = msgspec.toml.decode((files("hubtool.extract") / "data/recipes.toml").read_bytes())
    return msgspec.convert(split(table), Vocabulary)


def form_of(setting: Setting, *, as_given: bool = False) -> Form | None:
    """Unless `as_given`, what held for this run alone becomes a placeholder."""
    words = _unwrapped(setting.call)
    if not words or not _ASKS.isdisjoint(words) or MASK in "".join(words):
        return None
    if not (named := _named(words := tuple(map(setting.relative, words)))):
        return None
    purpose, name, length = named
    if purpose == "Install" and any(word[:1] != "-" or word in ("-g", "--global") for word in words[length:]):
        return None
    given = _login(words[length:]) if name == ("ssh",) else _arguments(words[length:], purpose)
    kept = [located(words[0]), *words[1:length], *(words[length:] if as_given else given)]
    is_local = not (is_place(kept[0]) and all(map(is_portable, kept[1:])))
    if is_local or _destroys(name, kept) or any(_SCRATCH.search(word) or not is_portable(word) for word in name):
        return None
    line = " ".join([*(each for each in setting.preparations() if not _COSMETIC.match(each)), *map(quoted, kept)])
    if purpose not in (*REMOTE, "Build", "Lint", "Format") and not vocabulary().live.isdisjoint(_parts(line)):
        purpose = "Deploy"
    is_whole = len(line) <= _LONGEST and "`" not in line and line.isprintable()
    return Form(purpose, " ".join(name), line) if is_whole else None


def purpose_of(words: Words) -> str:
    return named[0] if (named := _named(words)) else ""


def is_candidate(call: Call) -> bool:
    """Most calls only look around."""
    name = call.layers[-1][0] if call.words else "cd"
    return not (name in PLAIN_TOOLS or name in vocabulary().strangers or call.after in ("|", "|&"))


def _unwrapped(call: Call) -> Words:
    """The call less such wrappers as `timeout`, and all that only changes its output."""
    layer = next((layer for layer in call.layers if layer[0] not in WRAPPERS), ())
    words = call.words[len(call.words) - len(layer) :]
    return tuple(word for before, word in pairwise(("", *words)) if not _is_idle(layer[0], before, word))


def _is_idle(tool: str, before: str, word: str) -> bool:
    known, option = vocabulary(), word.partition("=")[0]
    if option in known.noise or option in known.valued_noise or before in known.valued_noise:
        return True
    return (before == "-v" and word in _LEVELS) or (word == "clean" and tool in _TAKE_GOALS)


@lru_cache(maxsize=2048)
def _named(words: Words) -> tuple[str, Words, int] | None:
    """The purpose of a call, the words that name it, and how many of the call's words lead up to its arguments."""
    known, container = vocabulary(), _IN_CONTAINER.match(" ".join(words))
    layers = layers_of(words[container[0].count(" ") :] if container else words)
    if not layers or any(layer[0] in ("sudo", "xargs", "find", "watch") for layer in layers):
        return None
    start, tool = len(words) - len(layers[-1]), layers[-1][0]
    if tool in PLAIN_TOOLS or tool in known.strangers:
        return None
    if script := _script(words[start:]):
        name, is_own = script, True
    elif tool in known.runners:
        name, is_own = _task(layers[-1])
    elif INTERPRETERS.fullmatch(tool):
        name, is_own = (tool, "--test") if "--test" in words else (), False
    else:
        name, is_own = subject(layers[-1]), bool(_STARTS_OWN.search(" ".join(words[: start + 1])))
    if not (found := name and _purpose(name, is_own)):
        return None
    purpose, name = found
    ends = (at for at in range(start, len(words)) if name[-1] in (program(words[at]), posixpath.normpath(words[at])))
    return "Deploy" if tool in known.clouds and purpose not in REMOTE else purpose, name, next(ends, start) + 1


def _script(words: Words) -> Words:
    """The file of the project's that is run, with its subcommand."""
    is_started = INTERPRETERS.fullmatch(program(words[0])) or words[0] in ("bun", "deno")
    script, *rest = [word for word in words[1:] if word not in ("run", "-u")] or [""] if is_started else words
    if not SCRIPT.fullmatch(script):
        return ()
    known, after = vocabulary(), subject(("make", *rest[:1]))[1:]
    telling = known.looks.union(*(signs.words for signs in known.purposes.values()))
    is_subcommand = script.endswith(("manage.py", "artisan")) or not telling.isdisjoint(_parts("".join(after)))
    return (posixpath.normpath(script), *(after if is_subcommand else ()))


def _task(words: Words) -> tuple[Words, bool]:
    """A runner with the name of its script, and whether that is plainly the project's own."""
    known, runner = vocabulary(), words[0]
    if runner == "cargo":
        return subject(words), True
    pairs = pairwise(words)
    given = [
        word for before, word in pairs if word[:1] not in "-" and before not in _CHOOSE_PACKAGE and "=" not in word
    ]
    given = given[given[:1] == ["workspace"] :]
    is_run = given[:1] in (["run"], ["run-script"], ["task"]) and (runner in known.strict_runners or bool(given[1:]))
    task = "".join(given[is_run:][:1])
    if not re.fullmatch(r"[A-Za-z:][\w:./-]*", task):
        return () if given or runner != "make" else (runner,), False
    is_shadowed = is_run and runner == "bun" and task in ("test", "build")  # Bun has commands of these names
    is_own = is_run or not (runner in known.strict_runners or task in ("install", "i"))
    return (runner, "run", task) if is_shadowed else (runner, task), is_own


def _purpose(name: Words, is_own: bool) -> tuple[str, Words] | None:
    """With the name cut to the words that tell it. What the project itself defines needs no telling name."""
    known = vocabulary()
    is_tool = not is_own or name[0] in known.runners or name[0] in PROJECT_TOOLS
    telling = name[1:] if is_tool else (posixpath.basename(name[0]), *name[1:])
    parts = _parts(" ".join(telling))
    is_listed = any("+".join(name[:2]) in signs.tools for signs in known.purposes.values()) and bool(name[1:])
    if (
        not (is_listed or known.looks.isdisjoint(telling))
        or not known.destroys.isdisjoint(parts)
        or parts[-1:] == ["status"]
    ):
        return None
    parts = [*parts, *map("+".join, pairwise(parts))]
    for purpose, signs in known.purposes.items():
        for length in range(len(name), 0, -1) if name[0] not in known.runners or name[0] == "cargo" else [len(name)]:
            if "+".join(name[:length]) in signs.tools:
                return purpose, _up_to(name, length)
        if not signs.words.isdisjoint(parts) and signs.unless.isdisjoint(parts):
            ends = (at for at, word in enumerate(name, 1) if at > 1 and not signs.words.isdisjoint(_parts(word)))
            is_deep = purpose == "Migrate" and name[0] != "make"
            return purpose, name if is_deep else _up_to(name, next(ends, len(name)))
    return ("Run", name) if is_own and known.looks.isdisjoint(parts[:1]) else None


def _up_to(name: Words, length: int) -> Words:
    """Its first words, with the mode that may follow them, as in `vitest run`."""
    return name[: length + (name[length : length + 1] in (("run",), ("check",), ("format",)))]


def _arguments(words: Words, purpose: str) -> list[str]:
    """With a placeholder for what picks a few files or tests, and for a value that held only then."""
    known, kept, option = vocabulary(), list[str](), ""
    for word in words:
        flag, equals, value = word.partition("=")
        is_option, before = word[:1] == "-", option
        option = word if is_option and not (equals or word in known.switches or word.startswith("--no-")) else ""
        if is_option:
            shown = "<filter>" if flag in known.filters and purpose == "Test" else _value(value, flag)
            word = f"{flag}={shown}" if equals else word if is_portable(word) else ""
        elif before in known.filters and purpose == "Test" and not word.isdigit() and word != "auto":
            word = "<filter>"
        elif purpose not in ON_FILES or before in known.settings or equals or word.isdigit():
            word = f"{flag}={_value(value, flag)}" if equals else _value(word, before)
        elif purpose == "Test" and "::" in word and "." not in word:
            word = "<filter>"
        elif _FILE.fullmatch(word):
            word = "<file>"
        elif not (before and "/" not in word):
            is_filter = (
                purpose == "Test"
                and "/" not in word
                and not re.search(r"(?i)^(?:\.|src|spec)$|(?:tests?|proj|slnx?)$", word)
            )
            word = "<filter>" if is_filter else word if _WHOLE.fullmatch(word) and is_portable(word) else "<path>"
        if word and not (PLACEHOLDER.fullmatch(word) and kept[-1:] == [word]):
            kept.append(word)
    return kept[:-1] if kept[-1:] == ["--"] else kept


def _value(word: str, option: str) -> str:
    if SECRET_NAME.search(option) or " " in word or len(word) > 60 or _PASSING_VALUE.search(word) or is_drawn(word):
        return "<value>"
    return word if is_portable(word) else "<path>" if re.search(r"[/\\]", word) else "<value>"


def _login(words: Words) -> Iterator[str]:
    """Its options and its host, without what was run there."""
    for before, word in zip(("", *words), words, strict=False):
        yield portable(word)
        if word[:1] != "-" and before not in ("-i", "-p", "-o", "-l", "-J", "-F", "-L"):
            return


def _destroys(name: Words, words: Sequence[str]) -> bool:
    given = [word for word in words[1:] if "/" not in word and not _FILE.fullmatch(word) and word != "--rm"]
    is_forced = "push" in name and any(map(_SHORT_FORCE.fullmatch, given))
    return is_forced or not vocabulary().destroys.isdisjoint(_parts(" ".join(given)))


def _parts(text: str) -> list[str]:
    """The words of a name such as `db:reset`, `check-types` or `assembleDebug`."""
    return [part.lower() for part in re.findall(r"[A-Z]?[a-z\d]+", text)]
