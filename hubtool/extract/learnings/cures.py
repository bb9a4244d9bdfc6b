"""Finds what worked in place of a call that failed, among the commands that followed it."""

import re
from collections.abc import Collection, Iterator
from difflib import SequenceMatcher

from hubtool.extract import calls as shell
from hubtool.extract.calls import SCRIPT_RUNNERS, flags, has_flag, outline, subject
from hubtool.extract.learnings.diagnosis import IN_ANOTHER_SYSTEM, Diagnosis, symptoms
from hubtool.extract.places import ELSEWHERE, Setting
from hubtool.extract.recipe_forms import purpose_of
from hubtool.text.shell import Call, Words, without_global_options

TYPO = "typo"

_INSTALLS = re.compile(r"(?:npm|pnpm|yarn|bun|uv|poetry|bundle|composer) (?:install|i|ci|sync|(?:run )?build)$")
_ASKS = frozenset(("--help", "-h", "help", "--version", "--list"))
_ANY_TOOLS = frozenset(("list", "ls", "get", "show", "status", "--help"))  # words that tell nothing of the job
_CHECKS = ("Test", "Lint", "Format", "Typecheck")


def find_cure(diagnosis: Diagnosis, failed: Setting, later: Iterator[Setting]) -> str:
    """What to do, such as "run `pnpm check`"; TYPO; or nothing. Only a call that does the same job is a cure."""
    installs, cure = list[str](), ""
    planned = {call.words for call in failed.calls if call is not failed.call and call.after != "||"}
    for worked in later:
        layers = worked.call.layers
        only_asks = not _ASKS.isdisjoint(set(worked.call.words[-1:]) - set(diagnosis.words))
        is_sibling = diagnosis.kind == "script" and "" != failed.folder != worked.folder != ""  # with jobs of its own
        if not layers or only_asks or is_sibling or worked.call.words in planned:
            continue
        if _INSTALLS.match(line := " ".join(word for word in layers[-1] if word[:1] != "-")):
            installs += [] if _is_same(diagnosis, layers[-1]) else [f"`{line}`"]
        elif " " in line and line in diagnosis.line and diagnosis.kind in ("demand", "other"):
            cure = "" if _is_same(diagnosis, layers[-1]) else f"run `{line}` first"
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


def other_start(worked: Setting, words: Words, start: Words, known: Collection[str] = (), line: str = "") -> str:
    """How `words` were started or prepared for, if not as `start` and with the variables that are `known`."""
    now = shell.start_of(worked.call, words) or words[:1]
    if now != start:
        return "" if now[0][0] in "$<" and not now[0].startswith("$HOME") else f"run `{outline(now)}`"
    for added in worked.preparations():
        name = added.partition("=")[0]
        if name not in known and ("<" not in added or name in line):
            return f"run `{added.removesuffix(' &&')}` first" if added.endswith("&&") else f"set `{added}`"
    return ""


def other_folder(folder: str, worked: Setting) -> str:
    if folder == ELSEWHERE or worked.folder in (ELSEWHERE, folder):
        return ""
    return f" in `{worked.folder}/`" if worked.folder else " in the project's root"


def _other_way(diagnosis: Diagnosis, failed: Setting, worked: Setting, words: Words) -> str:
    """How the same thing was made to work. If nothing differs, the fault has passed."""
    if diagnosis.kind == "path" and words[0] in ("source", "."):
        return f"run `source {shell.located(words[-1])}`" if words[-1] != diagnosis.name else ""
    start = shell.start_of(failed.call, diagnosis.words) or diagnosis.words[:1]
    known = {each.partition("=")[0] for each in failed.preparations()}
    if cure := other_start(worked, words, start, known, diagnosis.line):
        is_whole = diagnosis.kind == "program" or not cure.startswith("run") or cure.endswith("first")
        return cure if is_whole else f"{' '.join((cure[:-1], *subject(words)[1:]))}`"
    if diagnosis.kind in ("script", "demand", "variable", "other", "module"):
        if diagnosis.kind == "script" and shell.package_of(words) != shell.package_of(diagnosis.words):
            return f"run `{outline(words)}`"
        if (place := other_folder(failed.folder, worked)) and diagnosis.kind != "other":
            return f"run it{place}"
        new = (flag for flag in flags(words) if flag not in flags(diagnosis.words))
        return next((f"pass `{flag}`" for flag in new if flag in diagnosis.line), "")
    return ""


def _replacement(diagnosis: Diagnosis, failed: Setting, worked: Setting) -> str:
    old, new, name = diagnosis.words, worked.call.layers[-1], diagnosis.name
    match diagnosis.kind:
        case "program":
            return _other_program(old, worked.call)
        case "script":
            cure = _other_script(old, worked.call, name)
            return cure if cure in ("", TYPO) else cure + other_folder(failed.folder, worked)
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
        case "hook" | "demand" | "dependencies" | "other" if new[0] != old[0] and {new[0], old[0]} <= SCRIPT_RUNNERS:
            return _other_program(old, worked.call) if diagnosis.kind != "hook" or new[0] not in diagnosis.line else ""
    return ""


def _other_subcommand(old: Words, new: Words, name: str) -> str:
    at = old.index(name, 1)
    if new[0] == name:
        return f"run `{name}` directly"
    if new[:at] == old[:at] and new[at:] and _is_slip(name, new[at]):
        return TYPO
    is_same_job = old[at + 1 :] == new[at + 1 :] and not _ANY_TOOLS.issuperset(old[at + 1 :])
    is_alike = is_same_job or name in " ".join(new[: at + 1])
    return f"run `{outline(new)}`" if is_alike and new[0].startswith(old[0]) else ""


def _other_program(old: Words, call: Call) -> str:
    """Another version of it, a program that is known to do its job, or the same call behind another program."""
    name, new = old[0], call.layers[0 if call.layers[0][0] == f"g{old[0]}" else -1][0]
    if call.layers[0] == old[len(old) - len(call.words) :]:
        return "leave it out"
    if name in call.words[1:] and IN_ANOTHER_SYSTEM.match(" ".join(call.words)):
        return f"use `{outline(call.words[: call.words.index(name) + 1])}`"
    names = {name.rstrip("0123456789."), new.rstrip("0123456789.")}
    is_alike = new == f"g{name}" or any(names <= set(group.split()) for group in symptoms().alike)
    if len(names) > 1 and not is_alike:
        return TYPO if _is_slip(name, new) else ""
    given = [word for word in call.words[1:] if word in old[1:] and word[:1] != "-"]
    if len(names) > 1 and old[1:] and not given:
        return ""
    return f"use `{outline(call.words[: call.words.index(given[0]) if given and len(names) > 1 else 1])}`"


def _other_script(old: Words, call: Call, name: str) -> str:
    """A script or a tool for the same purpose, or the project's general check."""
    new = call.layers[-1]
    what = subject(new)
    is_script = new[0] in SCRIPT_RUNNERS and len(what) > 1 + (what[1:2] in (("run",), ("task",)))
    if is_script and _is_slip(name, what[-1]):
        return TYPO
    wanted, got = purpose_of((old[0], "run", name)), purpose_of(call.words)
    is_same = got and (got == wanted != "Run" or (got == "Check" and wanted in _CHECKS and is_script))
    if not (is_same or (is_script and name in what[-1])) or shell.package_of(old) not in ("", shell.package_of(new)):
        return ""
    shown = outline(call.words)
    return f"run `{shown.partition(' …')[0] if without_global_options(new) == new else shown}`"


def _is_slip(typed: str, meant: str) -> bool:
    """Letters swapped, dropped or doubled. A name that is spelt another way, as `type-check` is, is no slip."""
    if re.sub(r"[\W_]", "", typed).lower() == re.sub(r"[\W_]", "", meant).lower():
        return False
    is_close = abs(len(typed) - len(meant)) <= 1 and SequenceMatcher(None, typed, meant).ratio() >= 0.8
    return len(typed) > 2 and (is_close or sorted(typed) == sorted(meant))
