"""The setbacks of a session, and the commands that show a lesson to be over."""

import re
from collections.abc import Iterator, Sequence
from datetime import datetime

from hubtool.agents.session import Command, Session
from hubtool.extract.learnings import calls as shell
from hubtool.extract.learnings.cures import TYPO, Setting, find_cure
from hubtool.extract.learnings.diagnose import diagnose
from hubtool.extract.learnings.diagnosis import Diagnosis, Proof
from hubtool.extract.learnings.output import ERROR, RED, quote, telling_lines
from hubtool.store.facts import Fact
from hubtool.store.stored import Evidence
from hubtool.text.shell import Call, Words, without_global_options

_LOOK_AHEAD = 8  # commands
_PREPARED = re.compile(r"\bsource |activate\b|\bPATH=|env:P(?:ATH|ath)|\bnvm use")
_SHOWS_ALL = frozenset(("cat", "head", "tail", "tee"))
_BY_ITS_FLAGS = ("demand", "variable", "other", "hook", "denied", "npm-peers")  # one more flag may be what made it work


class Setback(Fact, frozen=True, kw_only=True):
    """A call that failed for what may be a lasting reason. Its id is the tool call's."""

    key: str
    text: str  # the learning's line, if this one is to word it
    proof: Proof
    evidence: Evidence
    call: str = ""  # in outline
    is_cured: bool = False
    machine: str = ""  # the writer, if the cause is the machine
    trigger: Words = ()
    start: str = ""  # how the trigger's program was started, unless by its name alone
    folder: str = ""  # within the project
    tool: str = ""
    turns: tuple[str, ...] = ()
    session: str = ""


def find_setbacks(session: Session, writer: str) -> list[Setback]:
    diagnoses = [diagnose(command) for command in session.commands]
    found = (_setback(session, diagnoses, at, writer) for at in range(len(diagnoses)))
    return [setback for setback in found if setback]


def first_success(setback: Setback, session: Session, after: datetime) -> Command | None:
    """The first command after that time in which what failed plainly works, with no more help than it had then."""
    needles = [word if word[:2] == "--" else word.lstrip("-") for word in setback.trigger]
    for at, command in enumerate(session.commands):
        if command.failed or command.at <= after or not all(map(command.text.__contains__, needles)):
            continue
        calls = shell.calls_of(command) if command.tool == setback.tool else []
        for call in (call for call in calls if _repeats(setback, call)):
            if _would_show_failure(call, calls, command) and _is_plainly_well(command) and not diagnose(command):
                earlier = session.commands[:at]
                is_helped = shell.preparations(calls, call) or any(_PREPARED.search(each.text) for each in earlier)
                if not is_helped and (setback.machine or _folder(session, at, calls, call) == setback.folder):
                    return command
    return None


def _setback(session: Session, diagnoses: Sequence[Diagnosis | None], at: int, writer: str) -> Setback | None:
    command = session.commands[at]
    if not (diagnosis := diagnoses[at]):
        return None
    cure, start, folder, calls = "", "", "", diagnosis.calls
    if call := diagnosis.call:
        later = _what_worked(session, diagnoses, at)
        cure = find_cure(diagnosis, Setting.of(calls, call, session.workspace), calls, later)
        start = _start(call, diagnosis.words)
        folder = "" if diagnosis.of_machine else _folder(session, at, calls, call)
    if cure == TYPO or (diagnosis.kind == "other" and not cure):
        return None
    fact = diagnosis.fact
    if re.search(rf"^run `(?!docker).*{re.escape(diagnosis.name)}|` first|PATH=", cure):
        fact = fact.replace("is not installed", "is not on PATH")
    elif cure.endswith("root"):
        fact = fact.replace("does not exist here", "is not found from a subfolder")
    advice = diagnosis.advice if diagnosis.advice and diagnosis.kind == "option" else cure or diagnosis.advice
    text = f"{fact}; {advice}" if advice else fact
    failing = diagnosis.call or next((each for each in calls if each.words and each.words[0] != "cd"), None)
    return Setback(
        command.id,
        key=diagnosis.key,
        text=text if text.endswith(('."', '!"')) else f"{text}.",
        proof=diagnosis.proof,
        evidence=Evidence(
            command.id, command.at, session.project, diagnosis.line, session.id, session.log, command.line
        ),
        call=quote(shell.outline(failing.words)) if failing else command.tool,
        is_cured=bool(cure),
        machine=writer if diagnosis.of_machine else "",
        trigger=diagnosis.trigger,
        start=start,
        folder=folder,
        tool=command.tool,
        turns=(command.id,),
        session=session.id,
    )


def _what_worked(session: Session, diagnoses: Sequence[Diagnosis | None], at: int) -> Iterator[Setting]:
    """The calls that ran in the next commands. Red tests ran too, unless it is not known why the first call failed."""
    first = diagnoses[at]
    is_known = first is not None and first.kind not in ("demand", "variable", "other")
    since = session.commands[at].at
    for command, diagnosis in zip(session.commands[at + 1 : at + 1 + _LOOK_AHEAD], diagnoses[at + 1 :], strict=False):
        if not is_known and any(each.kind == "edit" and since < each.at < command.at for each in session.signals):
            return
        has_run = is_known and RED.search(command.output) if command.failed else is_known or _is_plainly_well(command)
        if has_run and (not diagnosis or (diagnosis.kind == "other" and is_known)):
            calls = shell.calls_of(command)
            yield from (
                Setting.of(calls, call, session.workspace) for call in calls if not _may_be_skipped(call, calls)
            )


def _is_plainly_well(command: Command) -> bool:
    return not ERROR.search(telling_lines(command)) and "running in background" not in command.output[:60].lower()


def _may_be_skipped(call: Call, calls: Sequence[Call]) -> bool:
    return call.after == "||" or any(each.after == "||" for each in calls[calls.index(call) :][:3])


def _would_show_failure(call: Call, calls: Sequence[Call], command: Command) -> bool:
    is_filtered = call.feeds and "2>&1" in command.text and _SHOWS_ALL.isdisjoint(call.feeds.words[:1])
    is_guarded = any(each.words[:1] in (("which",), ("command",), ("[",)) for each in calls)
    is_cut = "…" in command.output and (call.feeds or call is not calls[-1]) and len(calls) > 2
    return not (call.is_silenced or is_filtered or is_guarded or is_cut or _may_be_skipped(call, calls))


def _repeats(setback: Setback, call: Call) -> bool:
    """Whether the call has the trigger's program and subcommands, and its options or its words of a script."""
    name, *rest = setback.trigger
    options, phrases = shell.flags(setback.trigger), [word for word in rest if " " in word]
    wanted = _subcommands([word for word in rest if word not in phrases])
    words = next((words for words in call.layers if words[0] == name), None)
    if not words or _start(call, words) != setback.start:
        return False
    if setback.key.startswith(_BY_ITS_FLAGS) and not set(shell.flags(words)) <= set(options):
        return False
    if setback.key.startswith("script") and without_global_options(words) != words:
        return False  # it runs another package's script
    given = _subcommands(without_global_options(words)[1:])
    has_options = all(shell.has_flag(words, option) for option in options)
    return has_options and given[: len(wanted)] == wanted and all(phrase in " ".join(words) for phrase in phrases)


def _subcommands(words: Sequence[str]) -> list[str]:
    return [word.rpartition("/")[2] for word in words if word[:1] != "-" and word != "run"]


def _start(call: Call, words: Words) -> str:
    start = shell.start_of(call, words)
    return shell.outline(start) if start else ""


def _folder(session: Session, at: int, calls: Sequence[Call], call: Call) -> str:
    """Where the call ran. The shell stays where an earlier command left it."""
    folder = shell.folder_of(calls, call, session.workspace)
    for earlier in reversed(session.commands[:at]) if folder is None else ():
        if "cd " in earlier.text and (moves := shell.calls_of(earlier)):
            end = Call()
            if (folder := shell.folder_of([*moves, end], end, session.workspace)) is not None:
                break
    return folder or ""
