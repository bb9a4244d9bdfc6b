"""The commands with which a session built, tested or ran its project, and how each went."""

import re
from collections.abc import Iterable, Iterator
from typing import Literal, NamedTuple

from msgspec.structs import replace

from hubtool.agents.session import Command, Session
from hubtool.extract.calls import PLAIN_TOOLS, calls_of
from hubtool.extract.learnings.diagnose import diagnose
from hubtool.extract.learnings.diagnosis import ERROR, RED, workers
from hubtool.extract.learnings.output import telling_lines
from hubtool.extract.places import ELSEWHERE, Places, Setting, quoted
from hubtool.extract.recipe_forms import PLACEHOLDER, WRAPPERS, Form, form_of, is_candidate, vocabulary
from hubtool.store.events import Evidence
from hubtool.store.facts import Fact
from hubtool.store.ids import short_hash
from hubtool.text.shell import SHELLS, Call

Outcome = Literal["passed", "red", "broken", "unknown"]  # red: it ran and found faults; broken: it could not run

_UNREAD = re.compile(r"""<<-? ?['"]?(\w+).*?(?:\n\s*\1\b|\Z)|-[cem] (?:"[^"]*"|'[^']*')(?<!")|"[^"]*"|'[^']*'""", re.S)
_PROGRAM = re.compile(r"(?:^|&&|\|\||[;\n(])\s*(?:rtk )?([^\s;&|()]+)")
_GREEN = re.compile(
    r"(?m)\b[1-9]\d* pass(?:ed|ing)?\b|^ok\s|^OK\b|^PASS\b|test result: ok|^Passed!|(?i:all \w* ?tests passed)"
)
_RED_TESTS = re.compile(r"\b[1-9]\d* (?:tests? )?(?:fail|errors?\b)|\bFAIL|(?i:failed|failures): +[1-9]|\(fail\)")
_NEVER_RAN = re.compile(r"(?i)tool_use_error|cancelled|approval|permission|no such file|doesn.t want")
_CANNOT_RUN = frozenset("program script subcommand option path module variable package-manager next-lint".split())


class Run(Fact, frozen=True, kw_only=True):
    """How a command went in one session. It is stored if it passed and is no recipe yet, or if a recipe is broken."""

    key: str
    evidence: Evidence  # it quotes the command, with its folder
    is_broken: bool = False
    turns: tuple[str, ...] = ()
    session: str = ""


class Key(NamedTuple):
    """What makes two commands one recipe."""

    purpose: str
    folder: str
    name: str

    @classmethod
    def of(cls, key: str) -> "Key":
        purpose, _, rest = key.partition("|")
        folder, _, name = rest.rpartition("|")
        return cls(purpose, folder, name)


class Step(NamedTuple):
    command: Command
    setting: Setting
    form: Form

    def outcome(self) -> Outcome:
        return _outcome(self.command, self.setting.calls, self.setting.call, self.form)

    @property
    def line(self) -> str:
        shell = self.setting.shell.strip(ELSEWHERE)
        return f"cd {quoted(shell)} && {self.form.line}" if shell else self.form.line


def find_runs(session: Session) -> list[Run]:
    """For each command its last pass, in the simplest form that passed, and each form that has been broken since."""
    passed: dict[str, Run] = {}
    broken: dict[tuple[str, str], Run] = {}
    for command, key, line, outcome in reversed(list(_latest_outcomes(session))):
        if outcome == "passed" and key in passed and (key, earlier := passed[key].evidence.quote) not in broken:
            line = min(line, earlier, key=intricacy)
        evidence = Evidence(command.id, command.at, session.project, line, session.id)
        run = Run(
            short_hash(command.id, key, length=12), key=key, evidence=evidence, turns=(command.id,), session=session.id
        )
        if outcome == "passed":
            passed[key] = run
        else:
            broken[key, line] = replace(run, is_broken=True)
    return [*passed.values(), *broken.values()]


def _latest_outcomes(session: Session) -> Iterator[tuple[Command, str, str, Outcome]]:
    """Each run that passed or was broken, with its key and line, from the last back to each line's last pass."""
    settled: set[tuple[str, str]] = set()
    for step in reversed(list(steps_of(session, session.commands))):
        command, setting, form = step
        key, line = "|".join((form.purpose, setting.folder, form.name)), step.line
        if ELSEWHERE not in (setting.shell, setting.folder) and (key, line) not in settled:
            if (outcome := step.outcome()) == "passed":
                settled.add((key, line))
            if outcome in ("passed", "broken"):
                yield command, key, line, outcome


def intricacy(line: str, uses: int = 0) -> tuple[bool, int, int, int, str]:
    """One that can be pasted as it is comes first, then one with fewer arguments, then the more usual spelling."""
    return bool(PLACEHOLDER.search(line)), len(line.replace(" run ", " ").split()), -uses, len(line), line


def steps_of(session: Session, commands: Iterable[Command]) -> Iterator[Step]:
    places = Places(session)
    for command in filter(_may_be_recipe, commands):
        for setting in places.settings(command) if any(map(is_candidate, calls_of(command))) else ():
            if is_candidate(setting.call) and not _is_wrapped(setting) and (form := form_of(setting)):
                yield Step(command, setting, form)


def _may_be_recipe(command: Command) -> bool:
    """Most commands only look around, and are not worth parsing."""
    programs = _PROGRAM.findall(_UNREAD.sub("", command.text))
    return any(name not in PLAIN_TOOLS and name not in vocabulary().strangers for name in programs)


def _is_wrapped(setting: Setting) -> bool:
    """Whether it may run in a shell that another program prepared, as in `conda run sh -c '…'`."""
    earlier = setting.calls[: setting.calls.index(setting.call)] if setting.call.shells else ()
    shells = (each for each in earlier if each.words and each.layers[-1][0] in SHELLS)
    return any(each.environment or any(layer[0] not in WRAPPERS for layer in each.layers[:-1]) for each in shells)


def _outcome(command: Command, calls: list[Call], call: Call, form: Form) -> Outcome:
    """The client's verdict is on the last chain of `&&` alone. Of any other call, only the output tells."""
    later = calls[calls.index(call) + 1 :]
    is_flagged = all(each.after == "&&" for each in later)
    if "running in background" in command.output[:80].lower():
        return "passed" if form.purpose == "Run" else "unknown"
    if call.after == "||":
        return "unknown"
    if is_flagged and not command.failed:
        return "passed"
    if diagnosis := diagnose(command):
        is_its_own = diagnosis.call and diagnosis.call.words == call.words and diagnosis.words[0] not in WRAPPERS
        return "broken" if is_its_own and diagnosis.kind in _CANNOT_RUN else "unknown"
    is_alone = [each for each, _ in workers(calls)] == [call]
    if form.purpose == "Test" and _RED_TESTS.search(command.output):
        return "red"
    if command.failed:
        return "red" if is_alone and is_flagged and not _NEVER_RAN.search(command.output[:200]) else "unknown"
    if form.purpose == "Test" and _GREEN.search(command.output):
        return "passed"
    is_doubtful = call.is_silenced or RED.search(command.output) or ERROR.search(telling_lines(command.output, False))
    return "unknown" if is_doubtful else "passed"
