"""One call as a recipe: what it is for, and the form in which it is worth running again."""

import posixpath
import re
import shlex
from collections.abc import Callable, Iterator, Sequence
from functools import cache
from importlib.resources import files
from typing import NamedTuple

import msgspec

from hubtool.agents.redact import MASK
from hubtool.extract.learnings.calls import INTERPRETERS, PLAIN_TOOLS, is_portable, located, portable, subject
from hubtool.extract.learnings.places import ELSEWHERE
from hubtool.text.shell import Call, Words, program, without_global_options

REMOTE = ("Deploy", "Log in")
PLACEHOLDER = re.compile(r"<[a-z]+>")

_LONGEST = 150  # characters
_ON_FILES = ("Test", "Lint", "Format", "Check")
_CHANGE_NOTHING = frozenset("timeout gtimeout time nohup nice env rtk command exec stdbuf caffeinate noglob".split())
_ASKS = frozenset("--help -h --version -V --list --dry-run --collect-only --co --listTests --init".split())
_SHORT_FORCE = re.compile(r"-[A-Za-z]*f[A-Za-z]*")
_IN_CONTAINER = re.compile(r"(?:docker|podman)(?:[ -]compose(?: -[fp] \S+)*)? (?:exec|run)(?: -[euwv] \S+| -\S+)* \S+ ")
_SCRIPT = re.compile(r"[\w./-]+\.(?:py|[cm]?[jt]s|sh|rb|php|pl|ps1)")
_FILE = re.compile(r".*(?:\.(?!csproj|fsproj|slnx?\b|Tests?\b)[a-z]{1,6}(?::.*)?|\*.*)")
_WHOLE = re.compile(r"(?i)(?:\./)?(?:\.{1,3}|[\w.-]+(?:/\.\.\.)?|.*(?:tests?|src|spec|unit|integration|e2e|proj|sln))/?")
_SCRATCH = re.compile(r"(?i)(?:^|[/_.-])(?:te?mp|scratch|debug|repro)(?:[/_.-]|$)|^\.(?:claude|codex|agents)/|^\.\./")
_ACTIVATES = re.compile(r"(?:source|\.) \S+$|(?:conda|mamba) activate \S+$|(?:nvm|fnm) use(?: \S+)?$")
_SECRET_NAME = re.compile(r"(?i)key|token|secret|pass|pwd|auth|credential|cookie|session|salt|dsn")
_PLAIN_VALUE = re.compile(
    r"[A-Za-z][A-Za-z_,.-]{0,23}\d{0,2}|[\d.]{1,6}|--[\w=-]{1,40}|(?:file:)?[\w.-]+(?:/[\w.-]+)*(?:/[a-z_]+|\.\w{1,7})"
    r"|[\w+]+://(?:(?:\w+@)?(?:localhost|127\.0\.0\.1)(?::\d+)?(?:/[\w-]*)?|/[\w.][\w./-]*)"
)


class _Purpose(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    words: frozenset[str]
    tools: frozenset[str]


class Vocabulary(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """data/recipes.toml explains the fields."""

    runners: frozenset[str]
    strict_runners: frozenset[str]
    strangers: frozenset[str]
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


def form_of(calls: Sequence[Call], call: Call, relative: Callable[[str], str]) -> Form | None:
    """`relative` spells a path of the project from the call's folder, and leaves any other word as it is."""
    words, variables = _unwrapped(call)
    if not words or call.after in ("|", "|&") or not _ASKS.isdisjoint(words) or MASK in "".join(words):
        return None
    words = tuple(map(relative, words))
    start = _start_of_tool(words)
    if program(words[0]) in ("sudo", "xargs", "find", "watch") or not (named := _named(words[start:])):
        return None
    purpose, name = named
    head = next((at + 1 for at in range(start, len(words)) if name[-1] in (words[at], program(words[at]))), start + 1)
    given = _login(words[head:]) if name == ("ssh",) else _arguments(words[head:], purpose, name)
    kept = [located(words[0]), *(word for word in words[1:head] if word not in vocabulary().noise), *given]
    if purpose == "Install" and any(word[0] != "-" or word in ("-g", "--global") for word in words[head:]):
        return None
    if _destroys(name, kept) or not all(map(is_portable, kept)) or any(_SCRATCH.search(word) for word in name):
        return None
    before = [*_preparations(calls, call, relative), *(_assignment(each, relative) for each in variables)]
    line = " ".join([*before, *map(_quoted, kept)])
    if purpose not in (*REMOTE, "Build", "Lint", "Format") and not vocabulary().live.isdisjoint(_parts(line)):
        purpose = "Deploy"
    is_whole = len(line) <= _LONGEST and "`" not in line and line.isprintable()
    return Form(purpose, " ".join(name), line) if is_whole else None


def _unwrapped(call: Call) -> tuple[Words, list[str]]:
    """The call less such wrappers as `timeout`, and the variables that are set for it."""
    layer = next((layer for layer in call.layers if layer[0] not in _CHANGE_NOTHING), ())
    start = len(call.words) - len(layer)
    return call.words[start:], [*call.environment, *(word for word in call.words[:start] if re.match(r"\w+=", word))]


def _start_of_tool(words: Words) -> int:
    """Where the program that does the work stands, behind `uv run`, `npx` or a container."""
    inside = _IN_CONTAINER.match(" ".join(words))
    inner = Call()
    inner.words = words[inside[0].count(" ") :] if inside else words
    return len(words) - len(inner.layers[-1]) if inner.words else 0


def _named(words: Words) -> tuple[str, Words] | None:
    """The purpose of a call, and the words that name it."""
    known, tool = vocabulary(), program(words[0])
    if tool in PLAIN_TOOLS or tool in known.strangers:
        return None
    plain = without_global_options((tool, *words[1:]))
    name = subject(plain)
    if tool in known.runners and len(name) < 3 and re.fullmatch(r"[a-z][\w:.-]*", "".join(plain[len(name) :][:1])):
        name = plain[: len(name) + 1] if name[-1] in (tool, "run") else name  # such as `assembleDebug`
    script = next((word for word in words[: 3 if tool in ("bun", "deno") else 2] if _SCRIPT.fullmatch(word)), "")
    if script and (script == words[0] or INTERPRETERS.fullmatch(tool) or tool in ("bun", "deno")):
        after = words[words.index(script) + 1 :]
        name = (posixpath.normpath(script), *subject(("make", *after[:1]))[1:])
    elif INTERPRETERS.fullmatch(tool):
        name = (tool, "--test") if "--test" in words else ()
    else:
        script = ""
    if tool in known.runners and not script and tool != "cargo":
        name = name[: 3 if name[1:2] in (("run",), ("task",)) else 2]
    purpose = _purpose(name, is_own=bool(script) or _is_own(words[0], name))
    return (purpose[0], purpose[1]) if purpose else None


def _is_own(started: str, name: Words) -> bool:
    """Whether the project defines it, so that its name need not tell a purpose."""
    known = vocabulary()
    if name[:1] and name[0] in known.runners:
        is_run = name[1:2] in (("run",), ("task",))
        return len(name) > 1 + is_run and (is_run or name[0] not in known.strict_runners) and "install" not in name
    return bool(re.match(r"\./|(?:bin|scripts?|tools)/", started))


def _purpose(name: Words, is_own: bool) -> tuple[str, Words] | None:
    known = vocabulary()
    if not name:
        return None
    telling = [posixpath.basename(word) for word in (name if "." in name[0] or not name[1:] and is_own else name[1:])]
    if not known.looks.isdisjoint(telling) or not known.destroys.isdisjoint(_parts(" ".join(telling))):
        return None
    parts = _parts(" ".join(telling))
    for purpose, signs in known.purposes.items():
        if purpose == "Deploy" and not known.purposes["Build"].words.isdisjoint(parts) and "deploy" not in parts:
            continue  # a build for release
        if not signs.words.isdisjoint(parts):
            ends = next(at for at, word in enumerate(name, 1) if not signs.words.isdisjoint(_parts(word)))
            return purpose, name if is_own or purpose == "Migrate" else name[: max(ends, 2)]
        for length in range(len(name), 0, -1) if name[0] not in known.runners or name[0] == "cargo" else (len(name),):
            if "+".join(name[:length]) in signs.tools:
                is_mode = name[length : length + 1] in (("run",), ("check",), ("format",))
                return purpose, name[: length + is_mode]
    return ("Run", name) if is_own else None


def _arguments(words: Words, purpose: str, name: Words) -> list[str]:
    """Less what only changes the output, and with a placeholder for what picks a few files or tests."""
    known, kept, option = vocabulary(), list[str](), ""
    for word in words:
        flag, equals, value = word.partition("=")
        is_option, before = word[:1] == "-", option
        option = word if is_option and not equals and word not in known.switches | known.noise else ""
        if is_option and (flag in known.noise or flag in known.valued_noise) or before in known.valued_noise:
            continue
        if is_option:
            shown = "<filter>" if flag in known.filters and purpose == "Test" else _value(value, flag)
            word = f"{flag}={shown}" if equals else word if is_portable(word) else ""
        elif before in known.filters and purpose == "Test" and not word.isdigit() and word != "auto":
            word = "<filter>"
        elif purpose not in _ON_FILES or before in known.settings or equals or word.isdigit():
            word = "" if word in ("quiet", "minimal", "q") else _value(word, before or flag if equals or before else "")
        elif _FILE.fullmatch(word):
            word = "<file>"
        elif not (before and "/" not in word):
            is_filter = purpose == "Test" and "/" not in word and not re.search(r"(?i)^(?:\.|src|spec)$|tests?$", word)
            word = "<filter>" if is_filter else word if _WHOLE.fullmatch(word) and is_portable(word) else "<path>"
        if word and not (PLACEHOLDER.fullmatch(word) and kept[-1:] == [word]):
            kept.append(word)
    return kept[:-1] if kept[-1:] == ["--"] else kept


def _value(word: str, option: str) -> str:
    if _SECRET_NAME.search(option) or " " in word or len(word) > 60 or re.search(r"\d{6}|://(?!localhost|/)|@", word):
        return "<value>"
    return word if is_portable(word) else "<path>"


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


def _preparations(calls: Sequence[Call], call: Call, relative: Callable[[str], str]) -> Iterator[str]:
    """What the same command did to the environment before it."""
    for earlier in calls[: calls.index(call)]:
        if earlier.words[:1] == ("export",):
            yield from (_assignment(word, relative) for word in earlier.words[1:] if "=" in word)
        elif not earlier.words:
            yield from (_assignment(word, relative) for word in earlier.environment if word[:5] == "PATH=")
        elif _ACTIVATES.match(" ".join(earlier.words)):
            words = [portable(relative(word)) for word in earlier.words]
            yield f"{' '.join(_quoted(word) if is_portable(word) else '<path>' for word in words)} &&"


def _assignment(word: str, relative: Callable[[str], str]) -> str:
    """Only a value that is plainly no secret is kept."""
    name, _, value = word.partition("=")
    if re.fullmatch(r"\w*(?:PATH|HOME|ROOT|DIR)", name):
        places = (portable(relative(place)).replace("~", "$HOME", 1) for place in value.split(":"))
        value = ":".join(place if is_portable(place) or place == f"${name}" else "<folder>" for place in places)
    elif _SECRET_NAME.search(name) or not _PLAIN_VALUE.fullmatch(value := relative(value)) or value.isupper():
        value = "<value>" if value else ""
    return f'{name}="{value}"' if " " in value else f"{name}={value}"


def _quoted(word: str) -> str:
    return word if PLACEHOLDER.search(word) or re.fullmatch(r"[~$][\w./-]+", word) else shlex.quote(word)


def _parts(text: str) -> list[str]:
    """The words of a name such as `db:reset`, `check-types` or `assembleDebug`."""
    return [part.lower() for part in re.findall(r"[A-Z]?[a-z\d]+", text)]


def in_folder(folder: str, line: str) -> str:
    return f"cd {shlex.quote(folder)} && {line}" if folder and folder != ELSEWHERE else line
