"""What the assistant did when a habit was asked for, and the steps that those occasions have in common."""

import shlex
from collections.abc import Iterator, Sequence
from datetime import datetime

from hubtool.agents.session import Session, Turn
from hubtool.extract.calls import PLAIN_TOOLS, located, short_paths, subject
from hubtool.extract.places import ELSEWHERE, Places
from hubtool.store.facts import Fact
from hubtool.text.shell import parse

EDIT = "edit: "  # starts a step that is no command

_MOST_STEPS = 10
_MOST_EDITS = 4  # more than these are the work of the day, and no routine
_MOST_WORDS = 12
_LONGEST_WORD = 60
_VARIES = "…"


class Followed(Fact, frozen=True, kw_only=True):
    """The steps that followed the turn with this id. They are kept because the log will be deleted."""

    turns: tuple[str, ...]
    session: str
    steps: tuple[str, ...]


def steps_after(session: Session, turn: Turn) -> Followed | None:
    """The commands that worked and the files edited, each once, up to the person's next turn."""
    end = next((later.at for later in session.turns if later.at > turn.at), None)
    edited = [s for s in session.signals if s.kind == "edit" and turn.at <= s.at and (end is None or s.at < end)]
    edits = [(signal.at, EDIT + _portable(signal.text, session.workspace)) for signal in edited]
    done = [*_commands(session, turn), *(edits if len({step for _, step in edits}) <= _MOST_EDITS else ())]
    distinct = {_purpose(step): step for _, step in sorted(done, key=lambda pair: pair[0])}
    steps = tuple(distinct.values())[-_MOST_STEPS:]
    return Followed(turn.id, turns=(turn.id,), session=session.id, steps=steps) if steps else None


def usual_steps(occasions: Sequence[Followed]) -> list[str]:
    """Those taken on half of the occasions, and on two if there are two. What differed between them is `…`."""
    taken: dict[str, list[tuple[float, str]]] = {}
    for occasion in occasions:
        for place, step in enumerate(occasion.steps):
            taken.setdefault(_purpose(step), []).append(((place + 0.5) / len(occasion.steps), step))
    fewest = max(min(2, len(occasions)), len(occasions) / 2)
    usual = [times for times in taken.values() if len(times) >= fewest]
    usual.sort(key=lambda times: sum(place for place, _ in times) / len(times))
    return [_common([step for _, step in times]) for times in usual]


def _commands(session: Session, turn: Turn) -> Iterator[tuple[datetime, str]]:
    places = Places(session)
    for command in (command for command in session.commands if command.turn == turn.id and not command.failed):
        for setting in places.settings(command):
            call = setting.call
            is_inline = not {"-c", "-e", "-"}.isdisjoint(call.words[1:2]) and call.words[0] != "git"
            if call.words and call.layers[-1][0] not in PLAIN_TOOLS and call.after != "|" and not is_inline:
                words = [_portable(word, session.workspace) for word in (located(call.words[0]), *call.words[1:])]
                shown = [*map(_argument, words[:_MOST_WORDS]), *[_VARIES] * bool(words[_MOST_WORDS:])]
                move = f"cd {shlex.quote(setting.shell)} && " if setting.shell not in ("", ELSEWHERE) else ""
                yield command.at, move + _joined(shown)


def _portable(word: str, folder: str) -> str:
    return short_paths(word.replace(f"{folder}/", "").replace(folder, ".") if len(folder) > 1 else word)


def _argument(word: str) -> str:
    """A message or a script is of its one occasion."""
    return _VARIES if len(word) > _LONGEST_WORD or len(word.split()) != 1 or _VARIES in word else shlex.quote(word)


def _purpose(step: str) -> str:
    calls = [] if step.startswith(EDIT) else [call for call in parse(step) if call.words]
    return " ".join(subject(calls[-1].layers[-1])) if calls else step


def _common(steps: list[str]) -> str:
    """The most typical one, less the words that most of the others lack."""
    spelt = [step.split(" ") for step in steps]

    def is_usual(word: str) -> bool:
        return 2 * sum(word in words for words in spelt) > len(spelt)

    typical = max(reversed(spelt), key=lambda words: sum(1 if is_usual(word) else -0.1 for word in words))
    fixed = max((place for place, word in enumerate(typical) if word in _purpose(" ".join(typical)).split()), default=0)
    return _joined([word if place <= fixed or is_usual(word) else _VARIES for place, word in enumerate(typical)])


def _joined(words: list[str]) -> str:
    return " ".join(word for place, word in enumerate(words) if word != _VARIES or words[place - 1 : place] != [word])
