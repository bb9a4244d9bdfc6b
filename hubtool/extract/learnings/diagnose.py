"""Tells from one command and its output whether it failed for a lasting reason, and for which.

Output may be a log that the command only printed, so what it names must stand in the command.
"""

import re
from collections.abc import Callable, Iterator
from functools import cache, partial

from hubtool.agents.session import Command
from hubtool.extract.calls import INTERPRETERS, PLAIN_TOOLS, calls_of, flags, is_shell, subject
from hubtool.extract.learnings.diagnosis import (
    ERROR,
    RED,
    Case,
    Diagnosis,
    Quirk,
    borne_out,
    expression,
    symptoms,
    workers,
)
from hubtool.extract.learnings.explain import EXPLAIN, is_installed
from hubtool.extract.learnings.output import telling_lines
from hubtool.text.shell import without_global_options

_LASTING = re.compile(
    r"(?i)not (?:installed|supported|allowed|permitted|authenticated|logged in|configured|set|enabled)\b|no longer"
    r"|\brequire[sd]\b|\bmust (?:be|specify|provide|set|run|start|match|include|follow|use)\b"
    r"|forbidden|prohibited|\bblocked\b|\buse \S+ instead|unsupported|has been (?:removed|renamed)"
    r"|missing (?:required|env|(?-i:[A-Z]+_[A-Z]))|(?:can|could) ?not (?:be used|be run|find main module|find .Cargo)"
    r"|no (?:makefile|configuration file|.?package\.json|.?pyproject\.toml)|ENOENT.*package\.json|NO_\w+_MANIFEST"
    r"|environment variable\b"
    r"|please (?:run|use|install|log ?in)|read-only file system|version .{0,40}does not match|ENEEDAUTH"
    r"|invalid (?:value|argument) .{1,40} for .--|can.t load config|valid (?:values|options|choices)(?: are|:)"
    r"|go\.mod file not found|does not (?:appear to )?contain (?:main module|CMakeLists)|build constraints exclude"
    r"|no (?:projects|packages) matched|did not match any packages|no (?:library|bin) targets|mutually exclusive"
    r"|could ?n.t find an? [\w.()|]+ (?:config|file)|specify (?:which|a project)|accepts at most|has disabled"
    r"|is disabled"
)
_PASSING = re.compile(
    r"(?i)timed? ?out|rate limit|temporar|try again|\b50[234]\b|\.lock\b|in use|conflict|already exists|unstaged"
    r"|uncommitted|network|resolve host|requires? approval|failed to push|import cycle"
    r"|no commits between|was denied|cancelled|sibling tool"
)
_SAYS_NOTHING = re.compile(
    r"(?i)exit(?:ed with)? (?:code|status)|task failed"
    r"|command not found|env\S*:(?: line )?\d+:|^\W*(?:(?:npm )?warn|hint|note|traceback|\$ |\d+ \||throw |raise )"
)
# How a program words a complaint of its own, and those complaints that are about this call's files, commits or code.
_COMPLAINT = re.compile(
    r"(?i)\W{0,3}(?:[\w.-]+:? )?(?:error|fatal)\b\W|[a-z][\w.-]*: |ERR_|failed to |unable to |cannot "
)
_OF_THE_MOMENT = re.compile(
    r"(?i)no such|not (?:exist|found)|pathspec|ambiguous argument|revision|overwritten|fast-forward"
    r"|could not apply|40[49]"
    r"|is a directory|not a directory|not empty|file exists|broken pipe|permission denied|killed|fault"
    r"|terminated|warning"
    r"|unmatched|syntax|pars(?:e|ing)|unexpected|refused|connect|\b(?:command|script|job|tests?|task"
    r"|build) .{0,40}(?:failed|exited)"
)
_SIGNED = re.compile(r"(?m)^(?:\S*/)?([\w()]+):(?:\w+:)??(?:(?: line )?\d+:)? (.+)")
_TOOLS = PLAIN_TOOLS - {"jq", "yq", "sed", "awk"}  # those complain of the script that they were given
_FINDS_FAULTS = re.compile(r"test|lint|check|doc\b|build|verify|vet|clippy|tsc|mypy|pyright|^git |^make$")
_UNSET = re.compile(r"(?i)missing|not (?:set|defined|found)|required|must be set")
_VARIABLE = re.compile(r"\b(?!ERR_)[A-Z][A-Z\d]{1,30}(?:_[A-Z\d]{1,30}){1,6}\b")
# A shell that reads settings as commands may print any piece of them, in any of its messages.
_READS_SETTINGS = re.compile(r"(?:\bsource|(?:^|[;&|(]) *\.) (?!\S*activate)|\beval |\b(?:export|env) \"?[$`]", re.M)
_VARIES = re.compile(r"\S*[/\d]\S*")


def diagnose(command: Command) -> Diagnosis | None:
    return next(diagnoses(command), None)


def diagnoses(command: Command) -> Iterator[Diagnosis]:
    """All that fit, the most telling first."""
    if not (text := telling_lines(command.output, command.failed)):
        return
    for says, explain in _explanations():
        if (found := says.search(text)) and (diagnosis := explain(Case(command, calls_of(command), found))):
            yield diagnosis._replace(line=diagnosis.line or borne_out(found[0].strip(": "), command))
    if is_shell(command) and not _READS_SETTINGS.search(command.text):
        yield from filter(None, [_unfamiliar(command, text) or _of_the_system(command, text)])


@cache
def _explanations() -> list[tuple[re.Pattern[str], Callable[[Case], Diagnosis | None]]]:
    quirks = [(expression(says), partial(_quirk, quirk)) for quirk in symptoms().quirk for says in quirk.says]
    return [*quirks, *((expression(says), EXPLAIN[kind]) for kind, all in symptoms().kinds.items() for says in all)]


def _quirk(quirk: Quirk, case: Case) -> Diagnosis | None:
    text, name = case.command.text, case.group("name")
    if name.casefold() not in text.casefold() or not re.search(quirk.when, text):
        return None
    if not (name or quirk.when or quirk.call or case.command.failed or workers(case.calls)):
        return None
    words: tuple[str, ...] = ()
    if quirk.call:
        layers = workers(case.calls) if quirk.call == "." else case.layers()
        matching = (each for _, each in layers if re.match(quirk.call, " ".join(without_global_options(each)), re.S))
        if not (words := next(matching, ())):
            return None
    values = {"name": name, "other": case.group("other"), "call": " ".join(subject(words)) if words else ""}
    return Diagnosis(
        quirk.key.format_map(values),
        quirk.text.format_map(values),
        quirk.proof,
        of_machine=quirk.machine,
        trigger=(*subject(words), *flags(words)) if quirk.ends else (),
    )


def _of_the_system(command: Command, text: str) -> Diagnosis | None:
    """Any other complaint of the shell, or of a tool such as `sed`. If it comes back, the machine is the cause."""
    for teller, complaint in _SIGNED.findall(text):
        is_tool = teller in _TOOLS and any(call.words[:1] == (teller,) for call in calls_of(command))
        is_its_shell = teller in ("(eval)", "zsh", "bash") and (command.failed or teller == "(eval)")
        if (is_tool or is_its_shell) and not (_OF_THE_MOMENT.search(complaint) or _PASSING.search(complaint)):
            said = borne_out(complaint, command)
            fact = f'{f"`{teller}`" if is_tool else "The shell"} fails with "{said}"'
            if len(gist := _gist(max(said.split(": "), key=lambda part: part.count(" ")))) > 12:
                return Diagnosis(f"other {teller} {gist}", fact, "return", of_machine=True, line=said)
    return None


def _gist(said: str) -> str:
    return " ".join(re.findall(r"[^\W_]+", _VARIES.sub("", said).lower())[:12])


def _unfamiliar(command: Command, text: str) -> Diagnosis | None:
    """Any other tool's own complaint. Unless it names a requirement, it counts only when it comes back."""
    if RED.search(text) or _PASSING.search(text):
        return None
    lines = [line for line in text.split("\n") if len(line) > 15 and not _SAYS_NOTHING.search(line)]
    lines = lines if command.failed else [line for line in lines if ERROR.match(line.removeprefix("npm "))]
    lasting = next(filter(_LASTING.search, lines), "")
    line = lasting or next(filter(ERROR.search, lines), "")
    if not (lasting or (_COMPLAINT.match(line) and not _OF_THE_MOMENT.search(line))):
        return None
    busy = workers(calls_of(command))
    named = [(call, words) for call, words in busy if line.startswith(f"{words[0]}: ")]
    named = named or [
        (call, words) for call, words in busy if any(flag in line for flag in flags(words)) or words[0] in text
    ]
    suspects = named or [(call, words) for call, words in busy if words[0] != "git"] or busy
    if len({words[0] for _, words in suspects}) != 1:
        return None
    call, words = suspects[0]
    words = next((layer for layer in call.layers if line.lower().startswith(f"{layer[0]} ")), words)  # its wrapper's
    if len(what := subject(words)) == 1 and INTERPRETERS.fullmatch(what[0]):
        return None  # a script written for the moment
    said = borne_out(line, command)
    gist = _gist(said)
    if not lasting and (len(gist.split()) < 4 or said.count("…") > 1 or _FINDS_FAULTS.search(" ".join(what))):
        return None
    key, fact = f"{'demand' if lasting else 'other'} {what[0]} {gist}", f'`{" ".join(what)}` fails with "{said}"'
    if lasting and _UNSET.search(line) and (variable := _VARIABLE.search(line)):
        key, fact = f"variable {variable[0]}", f"`{' '.join(what)}` needs `{variable[0]}` to be set"
    # A commit or a push that then works has met the demand, which still holds.
    is_checked = what in (("git", "commit"), ("git", "push"))
    is_forbidden = is_checked and re.search(r"(?i)\bhook|commit message|husky", text)
    return Diagnosis(
        key,
        fact,
        "none" if lasting and is_forbidden else "cure or return" if lasting else "return",
        of_machine=bool(lasting) and is_installed(call, words) and any(flag in line for flag in flags(words)),
        call=call,
        words=words,
        trigger=() if is_checked else (*what, *flags(words)),
        line=said,
    )
