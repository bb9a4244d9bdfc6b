"""Finds what worked in place of a call that failed, among the commands that followed it."""

import re
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from typing import NamedTuple

from hubtool.extract.learnings import calls as shell
from hubtool.extract.learnings.calls import PLAIN_TOOLS, SCRIPT_RUNNERS, flags, has_flag, outline, subject
from hubtool.extract.learnings.diagnosis import Diagnosis
from hubtool.extract.learnings.symptoms import symptoms
from hubtool.text.shell import Call, Words, without_global_options

TYPO = "typo"

_INSTALLS = re.compile(r"(?:npm|pnpm|yarn|bun|uv|poetry|bundle|composer) (?:install|i|ci|sync|(?:run )?build)$")
_ASKS = frozenset(("--help", "-h", "help", "--version", "--list"))
# What a script is for, by the words of its name and the tools that do the same.
_PURPOSES = {
    "test": "test tests spec e2e jest vitest mocha pytest rspec",
    "types": "typecheck type types tsc mypy pyright",
    "lint": "lint style eslint biome oxlint ruff clippy rubocop golangci vet",
    "format": "format fmt prettier black gofmt biome",
    "build": "build compile bundle cmake",
    "run": "dev start serve preview",
    "upkeep": "install i ci add remove sync clean ls list why view info outdated audit deploy publish tasks",
}


class Setting(NamedTuple):
    """A call with what its command did to prepare for it."""

    call: Call
    preparations: list[str]
    folder: str | None

    @classmethod
    def of(cls, calls: Sequence[Call], call: Call, root: str) -> "Setting":
        return cls(call, shell.preparations(calls, call), shell.folder_of(calls, call, root))


def find_cure(diagnosis: Diagnosis, failed: Setting, beside: Sequence[Call], later: Iterator[Setting]) -> str:
    """What to do, such as "run `pnpm check`"; TYPO; or nothing. `beside` are the calls of the command that failed."""
    installs, cure = list[str](), ""
    planned = {call.words for call in beside if call is not failed.call and call.after != "||"}
    for worked in later:
        layers = worked.call.layers
        only_asks = not _ASKS.isdisjoint(set(worked.call.words[-1:]) - set(diagnosis.words))
        if not layers or only_asks or worked.call.words in planned:
            continue
        if _INSTALLS.match(line := " ".join(word for word in layers[-1] if word[:1] != "-")):
            installs += [] if _is_same(diagnosis, layers[-1]) else [f"`{line}`"]
        if same := next((words for words in layers if _is_same(diagnosis, words)), None):
            if diagnosis.kind in ("dependencies", "package") and installs:
                return f"in a fresh checkout, run {' and '.join(list(dict.fromkeys(installs))[:2])} first"
            return _other_way(diagnosis, failed, worked, same) or cure
        cure = cure or _replacement(diagnosis, failed, worked)
    return cure


def _is_same(diagnosis: Diagnosis, words: Words) -> bool:
    """Whether this is the thing that failed, however it is now started."""
    failed = diagnosis.words
    match diagnosis.kind:
        case "program":
            return words[0] == diagnosis.name
        case "option":
            return subject(words) == subject(failed) and has_flag(words, diagnosis.name)
        case "path":
            return words[0] == failed[0] or (failed[0] == "." and words[0] == "source")
        case "subcommand":
            return without_global_options(words)[: len(diagnosis.trigger)] == diagnosis.trigger
        case "script":
            return words[0] == failed[0] and diagnosis.name in words
        case "module":
            inner = failed[2:] if failed[1:2] == ("-m",) and failed[2:] else failed
            is_moment = len(subject(inner)) == 1 and shell.INTERPRETERS.fullmatch(inner[0])
            is_alike = subject(words)[1:] == subject(inner)[1:] and words[0][:6] == inner[0][:6]
            return is_alike and (not is_moment or diagnosis.name in " ".join(words))
        case _:
            return subject(words) == subject(failed) if failed else False


def _other_way(diagnosis: Diagnosis, failed: Setting, worked: Setting, words: Words) -> str:
    """How the same thing was made to work. If nothing differs, the fault has passed."""
    names = {each.partition("=")[0] for each in failed.preparations}
    added = [each for each in worked.preparations if each.partition("=")[0] not in names]
    added = [each for each in added if "=…" not in each or each.partition("=")[0].split()[-1] in diagnosis.line]
    if diagnosis.kind == "path" and words[0] in ("source", "."):
        return f"run `source {shell.located(words[-1])}`" if words[-1] != diagnosis.name else ""
    start = shell.start_of(worked.call, words) or words[:1]
    if start[0][:1] == "$" and not start[0].startswith("$HOME"):
        return ""
    if start != (shell.start_of(failed.call, diagnosis.words) or diagnosis.words[:1]):
        return f"run `{outline((*start, *(() if diagnosis.kind == 'program' else subject(words)[1:])))}`"
    if added:
        return f"run `{added[0]}` first" if " " in added[0].partition("=")[0] else f"set `{added[0]}`"
    if diagnosis.kind in ("script", "demand", "variable", "other", "module"):
        if new := [flag for flag in flags(words) if flag not in flags(diagnosis.words)]:
            if diagnosis.kind == "script":
                return f"run `{outline(words)}`"
            return next((f"pass `{flag}`" for flag in new if flag in diagnosis.line), "")
        if (place := _other_folder(failed, worked)) and diagnosis.kind != "other":
            return f"run it{place}"
    return ""


def _other_folder(failed: Setting, worked: Setting) -> str:
    if worked.folder in (None, "…", failed.folder):
        return ""
    return f" in `{worked.folder}/`" if worked.folder else " in the project's root"


def _replacement(diagnosis: Diagnosis, failed: Setting, worked: Setting) -> str:
    old, new, name = diagnosis.words, worked.call.layers[-1], diagnosis.name
    match diagnosis.kind:
        case "program":
            return _other_program(old, worked.call)
        case "script":
            cure, place = _other_script(old, worked.call, name), _other_folder(failed, worked)
            return cure if cure in ("", TYPO) or not place else f"{'run it' if name in cure else cure}{place}"
        case "option":
            for words in worked.call.layers:
                if words[0] == old[0] and subject(words) == subject(old):
                    added = [flag for flag in flags(words) if flag not in flags(old)]
                    if any(_is_slip(name, flag) for flag in added):
                        return TYPO
                    is_swap = len(added) == 1 and len(set(words) - set(old)) <= 2
                    return f"use `{added[0]}`" if is_swap else "leave it out"
        case "subcommand":
            return _other_subcommand(old, new, name)
        case "module" if len(script := subject(old)) > 1 and script[1] in new[0] and len(worked.call.words) > 1:
            return f"run `{outline(worked.call.words[: len(worked.call.words) - len(new) + 1])}`"
        case "hook" | "denied" | "demand" | "dependencies" | "other" if (
            new[0] != old[0] and {new[0], old[0]} <= SCRIPT_RUNNERS
        ):
            return _other_program(old, worked.call) if diagnosis.kind != "hook" or new[0] not in diagnosis.line else ""
    return ""


def _other_subcommand(old: Words, new: Words, name: str) -> str:
    at = old.index(name, 1)
    if new[0] == name:
        return f"run `{name}` directly"
    if new[:at] == old[:at] and new[at:] and _is_slip(name, new[at]):
        return TYPO
    is_alike = (new[0].startswith(old[0]) and name in " ".join(new[: at + 1])) or _share_arguments(old[at + 1 :], new)
    return f"run `{outline(new)}`" if is_alike and new[0] not in PLAIN_TOOLS else ""


def _other_program(old: Words, call: Call) -> str:
    """Another program that was given much the same arguments."""
    name, new, arguments = old[0], call.layers[-1][0], old[1:]
    if call.layers[0] == old[len(old) - len(call.words) :]:
        return "leave it out"
    if new in PLAIN_TOOLS and name not in PLAIN_TOOLS:
        return ""
    is_version = name.rstrip("0123456789.") == new.rstrip("0123456789.")
    is_kin = {name, new} <= SCRIPT_RUNNERS
    if not (is_version or is_kin) and _is_slip(name, new):
        return TYPO
    if not (is_version or _share_arguments(arguments, call.words) or (is_kin and not arguments)):
        return ""
    shared = 1 if is_version else next((at for at, word in enumerate(call.words) if at and word in arguments), 1)
    return "" if name in symptoms().instead and shared > 3 else f"use `{outline(call.words[:shared])}`"


def _other_script(old: Words, call: Call, name: str) -> str:
    """Another script of the same runner, unless it is plainly for something else; or a tool for the same purpose."""
    new = call.layers[-1]
    what = subject(new)
    wanted, got = _purposes(name), _purposes(" ".join((*what, *flags(new)[:1])))
    is_script = new[0] in SCRIPT_RUNNERS and len(what) > 1 + (what[1:2] in (("run",), ("task",)))
    if is_script and _is_slip(name, what[-1]):
        return TYPO
    is_kin = is_script and (
        name in what[-1] or (new[0] == old[0] and "upkeep" not in wanted | got and not (got and wanted))
    )
    if not (is_kin or wanted & got - {"upkeep"}) or new[0] in PLAIN_TOOLS:
        return ""
    return f"run `{outline(call.words if is_script and without_global_options(new) != new else _start(call))}`"


def _start(call: Call) -> Words:
    """The call as far as its first file or other passing argument."""
    return tuple(outline(call.words).partition(" …")[0].split())


def _purposes(name: str) -> set[str]:
    parts = set(re.findall(r"[a-z\d]+", name.lower()))
    return {purpose for purpose, words in _PURPOSES.items() if not parts.isdisjoint(words.split())}


def _share_arguments(arguments: Words, words: Words) -> bool:
    shared = set(arguments) & set(words[1:])
    is_telling = any(word[:1] != "-" and word not in ("list", "get", "show") for word in shared)
    return is_telling and len(shared) * 2 >= len(set(arguments))


def _is_slip(typed: str, meant: str) -> bool:
    """Letters swapped, dropped or doubled. A name that is spelt another way, as `type-check` is, is no slip."""
    if re.sub(r"[\W_]", "", typed).lower() == re.sub(r"[\W_]", "", meant).lower():
        return False
    is_close = abs(len(typed) - len(meant)) <= 1 and SequenceMatcher(None, typed, meant).ratio() >= 0.8
    return len(typed) > 2 and (is_close or sorted(typed) == sorted(meant))
