"""Whether a learning bears on a command: one that has just failed, or one that an instruction file names."""

import re
import shlex
from collections.abc import Iterator

from hubtool.agents.session import Command
from hubtool.extract.calls import calls_of, has_flag, subject
from hubtool.extract.learnings.diagnose import diagnoses
from hubtool.extract.learnings.explain import script_key
from hubtool.store.state import Memory
from hubtool.text.shell import Call, parse
from hubtool.text.shell_places import stops


def is_met_again(key: str, text: str, failure: Command) -> bool:
    """Whether the learning with this key and text is about that failure. One of a folder holds in that folder."""
    general, _, folder = key.partition(" in ") if key.startswith(("script", "path")) else (key, "", "")
    for diagnosis in (each for each in diagnoses(failure) if each.key == general):
        calls = calls_of(failure)
        where = next((folder for call, folder in _placed(calls, failure.folder) if call is diagnosis.call), "")
        if folder:
            return where.endswith(f"/{folder}") or text.endswith("project's root.")
        return not (diagnosis.kind == "script" and where.startswith(f"{failure.folder}/"))
    return False


def fix_for(learning: Memory, command: str) -> str | None:
    """The command to write in place of one that is run at the project's root and that the learning shows to fail.

    Empty if no cure is known, and None if the learning does not show that.
    """
    kind, _, about = learning.remembered.key.partition(" ")
    about, _, folder = about.partition(" in ")
    calls = parse(command)
    for call, where in _placed(calls, "/root") if learning.status == "open" else ():
        if (failing := _failing(kind, about, call)) and (kind not in ("script", "path") or where[6:] == folder):
            is_prepared = kind == "program" and re.search(r"PATH=|source |activate", command)
            return None if is_prepared else _mended(command, kind, failing, call, learning.text.partition("; ")[2])
    return None


def _placed(calls: list[Call], start: str) -> Iterator[tuple[Call, str]]:
    return zip(calls, (stop.folder or "" for stop in stops(calls, start, "/~")), strict=True)


def _failing(kind: str, about: str, call: Call) -> str:
    """The word of the call that is missing or refused."""
    name, *rest = about.split() or [""]
    for words in call.layers:
        match kind:
            case "program" if call.words[0] == name and not rest:
                return name
            case "path" if name in call.words[:2]:
                return name
            case "script" if subject(words)[1:] in ((name,), ("run", name)) and script_key(name, words)[7:] == about:
                return name
            case "subcommand" if subject(words)[: len(rest) + 1] == (name, *rest):
                return about.rpartition(" ")[2]
            case "option" if subject(words)[: len(rest)] == (name, *rest[:-1]) and has_flag(words, rest[-1]):
                return rest[-1]
    return ""


def _mended(command: str, kind: str, failing: str, call: Call, advice: str) -> str:
    found = re.fullmatch(r"(use|run|set) (?:`([^`…<]+)`|it)( first| in `([^`]+)/`)?\.", advice)
    if not found:
        is_idle = kind == "option" and advice == "leave it out."
        mended = re.sub(rf" {re.escape(failing)}(?:=\S+|(?= -|$))", "", command) if is_idle else command
        return "" if mended == command else mended
    verb, code, tail, folder = found.groups()
    old = shlex.join(call.words)
    if verb == "set" or tail == " first":
        new = f"{code}{' &&' if tail else ''} {old}"
    elif kind in ("script", "subcommand") or not code:
        new = code or old
    elif kind == "option":
        new = old.replace(f" {failing}", f" {code.rpartition(' ')[2]}") if code.rpartition(" ")[2][0] == "-" else old
    else:
        new = old.replace(failing, code.removeprefix("source "), 1)
    mended = command.replace(old, f"cd {shlex.quote(folder)} && {new}" if folder else new, 1)
    return "" if mended == command else mended
