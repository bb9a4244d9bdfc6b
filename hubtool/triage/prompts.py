"""Arrow-key prompts. Ctrl-C raises KeyboardInterrupt."""

from collections.abc import Mapping
from typing import TypeVar

from hubtool.terminal import printable

T = TypeVar("T")


def choose(question: str, options: Mapping[str, T], default: str | None = None) -> T:
    """The value of the chosen label. The cursor starts on `default`, or on the first."""
    import questionary

    shown = {printable(label): value for label, value in options.items()}
    return shown[questionary.select(printable(question), list(shown), default=default).unsafe_ask()]


def enter(question: str, default: str = "") -> str:
    import questionary

    return str(questionary.text(question, default=printable(default)).unsafe_ask()).strip()
