"""The setbacks of a session, and the commands that show a lesson to be over."""

import re
from collections.abc import Iterator, Sequence
from datetime import datetime

from msgspec.structs import replace

from hubtool.agents.session import Command, Session
from hubtool.extract import calls as shell
from hubtool.extract.learnings.cures import TYPO, find_cure, other_folder, other_start
from hubtool.extract.learnings.diagnose import diagnose
from hubtool.extract.learnings.diagnosis import ERROR, RED, Diagnosis, Proof, quote
from hubtool.extract.learnings.explain import script_key
from hubtool.extract.learnings.output import telling_lines
from hubtool.extract.places import ELSEWHERE, Places, Setting
from hubtool.store.events import Evidence
from hubtool.store.facts import Fact
from hubtool.text.shell import Call, Words, without_global_options

_LOOK_AHEAD = 8  # commands
_PREPARED = re.compile(r"\bsource |activate\b|\bPATH=|env:P(?:ATH|ath)|\bnvm use")
_FINDS_IT = re.compile(r"^run (?:`|it in)|PATH=")
_OF_A_FOLDER = ("script", "path")  # kinds of failure that hold for one folder alone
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
    diagnoses, places = [diagnose(command) for command in session.commands], Places(session)
    found = (_setback(session, places, diagnoses, at, writer) for at, each in enumerate(diagnoses) if each)
    return [setback for setback in found if setback]


def first_success(setback: Setback, session: Session, after: datetime) -> Command | None:
    """The first command after that time in which what failed plainly works, with no more help than it had then."""
    for command, worked, words in _repeats(setback, session, after):
        is_same = _start(worked.call, words) == setback.start and not any(worked.preparations())
        if is_same and (setback.machine or worked.folder == setback.folder) and _plainly_works(worked, command):
            earlier = (each for each in session.commands if each.at < command.at)
            return None if any(_PREPARED.search(each.text) for each in earlier) else command
    return None


def with_later_cure(setback: Setback, session: Session) -> Setback:
    """A program that was missing may be run by its path, or a script in another folder, long after the failure."""
    fact, _, advice = setback.text.removesuffix(".").partition("; ")
    is_program = setback.key.startswith("program") and fact.endswith("is not installed")
    if not (is_program or (setback.key.startswith("script") and not advice and not setback.folder)):
        return setback
    since = None if session.id == setback.session else setback.evidence.at
    for command, worked, words in _repeats(setback, session, since):
        cure = other_start(worked, words, words[:1]) if is_program else f"run it{other_folder('', worked)}"
        is_local = not re.search(r"`[/~]|PATH=|source [/~]", cure)  # one project's copy says nothing of the machine
        if _FINDS_IT.search(cure) and not (is_program and is_local and advice) and _plainly_works(worked, command):
            return replace(setback, text=_worded(fact, cure), is_cured=True)
    return setback


def _repeats(setback: Setback, session: Session, after: datetime | None) -> Iterator[tuple[Command, Setting, Words]]:
    """The calls that repeat what failed, however they are started, and are not flagged as failing."""
    needles, places = [word if word[:2] == "--" else word.lstrip("-") for word in setback.trigger], None
    for command in session.commands if needles else ():
        if not all(map(command.text.__contains__, needles)) or command.failed or command.tool != setback.tool:
            continue
        places = places or Places(session)
        for worked in places.settings(command) if not after or command.at > after else ():
            if words := _repeated(setback, worked.call):
                yield command, worked, words


def _plainly_works(setting: Setting, command: Command) -> bool:
    return _would_show_failure(setting, command) and _is_plainly_well(command) and not diagnose(command)


def _setback(
    session: Session, places: Places, diagnoses: Sequence[Diagnosis | None], at: int, writer: str
) -> Setback | None:
    command, diagnosis = session.commands[at], diagnoses[at]
    assert diagnosis
    settings = places.settings(command)
    failed = next((each for each in settings if diagnosis.call and each.call.words == diagnosis.call.words), None)
    cure = find_cure(diagnosis, failed, _what_worked(session, places, diagnoses, at)) if failed else ""
    folder = failed.folder if failed and not diagnosis.of_machine else ""
    key, fact = diagnosis.key, diagnosis.fact
    if cure == TYPO or (folder == ELSEWHERE and diagnosis.kind != "option"):
        return None
    if diagnosis.kind in _OF_A_FOLDER and folder:
        key, fact = f"{key} in {folder}", fact.replace(" here", f" in `{folder}/`")
    elif folder and diagnosis.kind in ("module", "demand", "other") and " in the" in cure:
        fact = f"In `{folder}/`, {fact}"
    failing = failed or next((each for each in settings if each.call.words[:1] not in ((), ("cd",))), None)
    source = Evidence(
        command.id, command.at, session.project, diagnosis.line, session.id, session.stored_log, command.line
    )
    return Setback(
        command.id,
        key=key,
        text=_worded(
            fact, diagnosis.advice if diagnosis.advice and diagnosis.kind == "option" else cure or diagnosis.advice
        ),
        proof=diagnosis.proof,
        evidence=source,
        call=quote(shell.outline(failing.call.words)) if failing else command.tool,
        is_cured=bool(cure),
        machine=writer if diagnosis.of_machine else "",
        trigger=diagnosis.trigger,
        start=_start(failed.call, diagnosis.words) if failed else "",
        folder=folder,
        tool=command.tool,
        turns=(command.id,),
        session=session.id,
    )


def _worded(fact: str, advice: str) -> str:
    """What works shows how far the fact goes."""
    if _FINDS_IT.search(advice):
        fact = fact.replace("is not installed", "is not on PATH")
    if advice.endswith("/`"):
        fact = fact.replace("exist here", "exist at the project's root")
    text = f"{fact}; {advice}" if advice else fact
    return text if text.endswith(('."', '!"')) else f"{text}."


def _what_worked(session: Session, places: Places, diagnoses: Sequence[Diagnosis | None], at: int) -> Iterator[Setting]:
    """The calls that ran in the next commands. Red tests ran too, unless it is not known why the first call failed."""
    first = diagnoses[at]
    is_known = first is not None and first.kind not in ("demand", "variable", "other")
    since = session.commands[at].at
    for command, diagnosis in zip(session.commands[at + 1 : at + 1 + _LOOK_AHEAD], diagnoses[at + 1 :], strict=False):
        if not is_known and any(each.kind == "edit" and since < each.at < command.at for each in session.signals):
            return
        has_run = is_known and RED.search(command.output) if command.failed else is_known or _is_plainly_well(command)
        if has_run and (not diagnosis or (diagnosis.kind == "other" and is_known)):
            yield from (each for each in places.settings(command) if not _may_be_skipped(each))


def _is_plainly_well(command: Command) -> bool:
    return (
        not ERROR.search(telling_lines(command.output, command.failed))
        and "running in background" not in command.output[:60].lower()
    )


def _may_be_skipped(setting: Setting) -> bool:
    return any(each.after == "||" for each in setting.calls[setting.calls.index(setting.call) :][:3])


def _would_show_failure(setting: Setting, command: Command) -> bool:
    call, calls = setting.call, setting.calls
    is_filtered = call.feeds and "2>&1" in command.text and _SHOWS_ALL.isdisjoint(call.feeds.words[:1])
    is_guarded = any(each.words[:1] in (("which",), ("command",), ("[",)) for each in calls)
    is_cut = "…" in command.output and (call.feeds or call is not calls[-1]) and len(calls) > 2
    return not (call.is_silenced or is_filtered or is_guarded or is_cut or _may_be_skipped(setting))


def _repeated(setback: Setback, call: Call) -> Words:
    """The layer of the call that has the trigger's program and subcommands, and its options or script's words."""
    name, *rest = setback.trigger
    options, phrases = shell.flags(setback.trigger), [word for word in rest if " " in word]
    wanted = _subcommands([word for word in rest if word not in phrases])
    if not (words := next((words for words in call.layers if words[0] == name), ())):
        return ()
    if setback.key.startswith(_BY_ITS_FLAGS) and not set(shell.flags(words)) <= set(options):
        return ()
    if setback.key.startswith("script") and script_key(rest[0], words) != setback.key.partition(" in ")[0]:
        return ()  # it runs another package's script
    given = _subcommands(without_global_options(words)[1:])
    has_options = all(shell.has_flag(words, option) for option in options)
    is_same = has_options and given[: len(wanted)] == wanted and all(phrase in " ".join(words) for phrase in phrases)
    return words if is_same else ()


def _subcommands(words: Sequence[str]) -> list[str]:
    return [word.rpartition("/")[2] for word in words if word[:1] != "-" and word != "run"]


def _start(call: Call, words: Words) -> str:
    start = shell.start_of(call, words)
    return shell.outline(start) if start else ""
