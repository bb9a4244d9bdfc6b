"""What is known of a failure, the table of symptoms in data/learnings.toml, and what is worked out from the two."""

import re
from collections.abc import Iterator
from functools import cache
from importlib.resources import files
from typing import Literal, NamedTuple

import msgspec

from hubtool.agents.session import Command
from hubtool.extract.calls import PLAIN_TOOLS, short_paths
from hubtool.text.shell import Call, Words, without_global_options

# What makes a failure a lesson. A repeat is a second failure, and a return is one in another session.
Proof = Literal["none", "cure or repeat", "cure or return", "return"]

# Red tests, and messages of compilers and linters.
RED = re.compile(
    r"\b[1-9]\d* (?:fail|errors?\b|problems?\b|issues?:)|\bFAIL|AssertionError|expect\((?!\))|error(?: TS|\[E| CS)\d"
    r"|(?i:failed): +[1-9]"
    r"|\w\.\w{1,5}[:(]\d+[:,]\d|panicked at|could not (?:compile|document)|(?m:^ *--> )"
)
ERROR = re.compile(r"(?i)error|fatal|cannot|could not|unable|invalid|failed|denied|not found")
IN_ANOTHER_SYSTEM = re.compile(r"(?:docker|podman|kubectl)(?:-compose)? (?:\S+ ){0,6}(?:exec|run) |ssh ")

_LONGEST_QUOTE = 120
# What a message names: what is in quotes, a word after its last colon, and any word that is not plain prose.
_NAMED = re.compile(
    r"""(?<![^\s(])[`'"‘“][^`'"’”]+[`'"’”]|(?<=: )\S+$|(?<!\S)(?!\(?[^\W\d_][a-zà-ÿ'/-]*\W{0,2}(?!\S))\S+"""
)
_NO_SECRET = re.compile(
    r"--?[a-z][a-z-]*|[A-Z]+(?:_[A-Z]+)+|ERROR|FATAL|JSON|API|URL|ID|\d{1,3}|[\w.]+\.(?:json|toml|ya?ml|mod|txt|lock)|-*"
)
_OPEN, _CLOSE = r"""[`'"‘“«]?""", r"""[`'"’”»]?"""
_NAME = rf"{_OPEN}(?P<name>[\w@.~/][\w@.~/:+-]{{0,119}}(?<![.:])){_CLOSE}"
_FLAG = rf"{_OPEN}(?P<name>--?[A-Za-z][\w-]{{0,59}}){_CLOSE}"
_SHOWS_TEXT = re.compile(r"gh (?:run|pr checks)|git (?:log|show|diff|grep|status)|\S+ (?:compose )?logs|journalctl")


class Quirk(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """A failure with a known cure. The table explains the fields."""

    key: str
    says: tuple[str, ...]
    text: str
    when: str = ""
    call: str = ""
    machine: bool = False
    proof: Proof = "none"
    ends: bool = False


class Symptoms(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    programs: str
    libraries: str
    alike: tuple[str, ...]
    kinds: dict[str, tuple[str, ...]]
    quirk: tuple[Quirk, ...]
    instead: dict[str, str]
    instead_in_powershell: dict[str, str]


class Diagnosis(NamedTuple):
    key: str  # the same for the same lesson in any words; its first word is the kind
    fact: str
    proof: Proof
    advice: str = ""  # unless the session shows better
    of_machine: bool = False
    call: Call | None = None  # that failed, where it is worth looking for a cure
    words: Words = ()  # the layer of that call that failed
    name: str = ""  # what was missing or refused
    trigger: Words = ()  # a later call that has these words, and works, ends the lesson
    line: str = ""  # the one that tells, shortened

    @property
    def kind(self) -> str:
        return self.key.partition(" ")[0]


class Case(NamedTuple):
    """A command, and the symptom that was found in its output."""

    command: Command
    calls: list[Call]
    found: re.Match[str]

    def group(self, name: str) -> str:
        return self.found.groupdict().get(name) or ""

    def layers(self) -> Iterator[tuple[Call, Words]]:
        """The innermost of each call first, since that is given the arguments."""
        return ((call, words) for call in self.calls for words in reversed(call.layers))


@cache
def symptoms() -> Symptoms:
    return msgspec.toml.decode((files("hubtool.extract") / "data/learnings.toml").read_bytes(), type=Symptoms)


def expression(says: str) -> re.Pattern[str]:
    return re.compile(says.replace("NAME", _NAME).replace("FLAG", _FLAG), re.MULTILINE)


def quote(line: str) -> str:
    """The most that is kept of any output."""
    line = " ".join(short_paths(line).replace("`", "'").split())
    return line if len(line) <= _LONGEST_QUOTE else line[:_LONGEST_QUOTE].rsplit(" ", 1)[0] + "…"


def borne_out(line: str, command: Command) -> str:
    """A program's message, less each thing that it names and the command does not. That may be part of a secret."""

    def checked(named: re.Match[str]) -> str:
        word, *rest = named[0].strip("`'\"‘’“”()[]<>.,:;!?").split() or [""]
        is_known = word in command.text or _NO_SECRET.fullmatch(word)  # a subcommand may follow, as in "run 'gh login'"
        return named[0] if is_known and all(re.fullmatch(r"[a-z-]+", each) for each in rest) else "…"

    return quote(_NAMED.sub(checked, line).removeprefix("… "))


def workers(calls: list[Call]) -> list[tuple[Call, Words]]:
    """The calls that do more than show or move text, and so may have failed within."""
    innermost = ((call, call.layers[-1]) for call in calls if call.words)
    return [
        (call, words)
        for call, words in innermost
        if words[0] not in PLAIN_TOOLS and not _SHOWS_TEXT.match(" ".join(without_global_options(words)[:3]))
    ]
