"""What is known of a failure, and what is worked out from it."""

import re
from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

from hubtool.agents.session import Command
from hubtool.extract.learnings.calls import PLAIN_TOOLS
from hubtool.text.shell import Call, Words, without_global_options

# What makes a failure a lesson. A repeat is a second failure, and a return is one in another session.
Proof = Literal["none", "cure or repeat", "cure or return", "return"]

_SHOWS_TEXT = re.compile(r"gh (?:run|pr checks)|git (?:log|show|diff|grep|status)|\S+ (?:compose )?logs|journalctl")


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
    calls: Sequence[Call] = ()  # all of the command's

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


def workers(calls: list[Call]) -> list[tuple[Call, Words]]:
    """The calls that do more than show or move text, and so may have failed within."""
    innermost = ((call, call.layers[-1]) for call in calls if call.words)
    return [
        (call, words)
        for call, words in innermost
        if words[0] not in PLAIN_TOOLS and not _SHOWS_TEXT.match(" ".join(without_global_options(words)[:3]))
    ]
