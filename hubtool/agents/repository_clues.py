"""What a session's log shows of the repositories that it ran in, and its split where it changed to another."""

import posixpath
import re
from bisect import bisect_right
from collections.abc import Callable, Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from msgspec.structs import replace

from hubtool.agents.repositories import plain_path, remote_key
from hubtool.agents.session import Command, Place, Session

_CHANGES_FOLDER = re.compile(r"""(?:(?<![\w-])(?:cd|pushd|Set-Location)|\bgit -C) +("[^"]*"|'[^']*'|[^\s;&|)]+)""")
_OTHER_REPOSITORY = re.compile(
    r"\b(?:git (?:clone|submodule)|repo (?:clone|create|fork))\b| --repo\b| --all\b|\bgh [^\n]{0,200} -R "
    r"|\bgit (?:push|pull|fetch)(?: +-\S+)* +(?!origin\b|\d?>)\w"
)
_REMOTE = re.compile(r"^(?:(?:To|From) (\S+)\r?\n|origin\t(\S+) \()", re.MULTILINE)
_ASKS_FOR_ORIGIN = re.compile(r"git (?:remote get-url origin|config (?:--get )?remote\.origin\.url)\s*(?:2>\S+)?")
_PULL_REQUEST = re.compile(r"(https?://\S+?)(?:/-)?/(?:pull|pulls|merge_requests|pull-requests|pullrequest)/\d")


class Clue(NamedTuple):
    folder: str
    remote: str
    is_sure: bool  # git named it, in that folder. A pull request may have been opened anywhere.


def places_of(session: Session) -> list[Place]:
    return session.places or [Place(session.folder, 0)]


def clues_in(session: Session) -> Iterator[Clue]:
    places = places_of(session)
    if remote := remote_key(session.remote):
        yield Clue(places[0].folder, remote, True)
    lines, went_elsewhere = [place.line for place in places], False
    for command in session.commands:
        if "git " not in command.text and "gh " not in command.text:
            continue
        here = plain_path(places[max(bisect_right(lines, command.line) - 1, 0)].folder)
        folder = _folder_of(command, here)
        went_elsewhere |= "pr create" in command.text and not f"{folder}/".startswith(f"{here}/")
        if folder and (found := _REMOTE.search(command.output)):
            yield Clue(folder, remote_key(found[1] or found[2]), True)
        elif _ASKS_FOR_ORIGIN.fullmatch(command.text):
            yield Clue(folder, remote_key(command.output), True)
    for signal in () if went_elsewhere else session.signals:
        if signal.kind == "pull_request" and (link := _PULL_REQUEST.match(signal.text)):
            before = [place for place in places if place.at and place.at <= signal.at]
            yield Clue((before or places[:1])[-1].folder, remote_key(link[1]), False)


def _folder_of(command: Command, here: str) -> str:
    """The one folder whose repository the command works on, if that is plain."""
    targets = {plain_path(target.strip("\"'")) for target in _CHANGES_FOLDER.findall(command.text)}
    folders = {
        each if each[1:2] == ":" else posixpath.normpath(posixpath.join(here, each)) for each in targets or {"."}
    }
    return folders.pop() if len(folders) == 1 and not _OTHER_REPOSITORY.search(command.text) else ""


def is_drift(session: Session, place: Place) -> bool:
    """Whether the assistant's shell wandered there, as against the person moving the session."""
    last = bisect_right(session.commands, place.line, key=lambda command: command.line)
    return not place.moved and any(_CHANGES_FOLDER.search(each.text) for each in session.commands[:last][-2:])


def split(session: Session, owners: Sequence[str | None]) -> dict[str, Session]:
    """The session's part for each owner. `owners` has one for each place; what happened at None is left out.

    A reply or a command goes with the turn that it follows, so the shell's excursions stay with the work they served.
    """
    places = places_of(session)
    lines = [place.line for place in places]

    def owner_at(line: int) -> str | None:
        return owners[max(bisect_right(lines, line) - 1, 0)]

    turns = sorted(session.turns, key=lambda turn: turn.line)

    def owner_of(line: int) -> str | None:
        asked = bisect_right(turns, line, key=lambda turn: turn.line)
        return owner_at(line) and owner_at(turns[asked - 1].line if asked else 0)

    moments = sorted([(p.at, p.line) for p in places if p.at] + [(turn.at, turn.line) for turn in turns])
    timed = [moments[:count][-1:] for count in (bisect_right(moments, (s.at, 2**62)) for s in session.signals)]
    for earlier, turn in pairwise(turns):
        if {owner_at(turn.line)} != {owner_at(earlier.line), *_between(lines, earlier.line, turn.line, owner_at)}:
            turn.before = earlier.after = ""
    parts: dict[str, Session] = {}
    for number, owner in enumerate(dict.fromkeys([owner_at(turn.line) for turn in turns] or owners[:1]), 1):
        if owner:
            parts[owner] = replace(
                session,
                id=session.id if number == 1 or not parts else f"{session.id}+{number}",
                title=session.title if number == 1 else "",
                turns=[turn for turn in session.turns if owner_at(turn.line) == owner],
                replies=[reply for reply in session.replies if owner_of(reply.line) == owner],
                commands=[command for command in session.commands if owner_of(command.line) == owner],
                signals=[
                    signal
                    for signal, last in zip(session.signals, timed, strict=True)
                    if owner_of(last[0][1] if last else 0) == owner
                ],
            )
    return parts


def _between(lines: list[int], start: int, end: int, owner_at: Callable[[int], str | None]) -> set[None]:
    """Holds None if the shell was in an excluded folder between two lines."""
    return {None for line in lines if start < line < end and owner_at(line) is None}
