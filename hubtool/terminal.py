"""Printing that is safe for other people's text."""

import re
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager

# Control characters other than tab and newline, marks that reverse the text's direction, and lone surrogates.
_UNPRINTABLE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def printable(text: str) -> str:
    """`text` with nothing left that a terminal would act on."""
    return _UNPRINTABLE.sub("\ufffd", text.replace("\r\n", "\n"))


def say(text: str = "") -> None:
    _echo(printable(text))


def warn(text: str) -> None:
    _echo(f"warning: {printable(text)}", err=True)


def say_json(value: object) -> None:
    """One line of JSON. Takes records as well as plain values."""
    import msgspec

    _echo(_UNPRINTABLE.sub(lambda found: f"\\u{ord(found[0]):04x}", msgspec.json.encode(value).decode()))


def fitted(line: str, indent: int = 0) -> str:
    """On a terminal, broken between words, with its later rows indented."""
    import shutil
    import textwrap

    if not sys.stdout.isatty():
        return line
    width = max(shutil.get_terminal_size().columns, indent + 20)
    return textwrap.fill(line, width, subsequent_indent=" " * indent, break_on_hyphens=False, break_long_words=False)


def counted(count: int, noun: str, plural: str = "") -> str:
    """`1 file`, `2 files`."""
    return f"{count} {noun if count == 1 else plural or noun + 's'}"


@contextmanager
def progress(label: str, total: int) -> Iterator[Callable[[int], None]]:
    """A progress bar on standard error, when that is a terminal. Yields the function that advances it."""
    import click

    with click.progressbar(length=total, label=label, file=sys.stderr, hidden=not sys.stderr.isatty()) as bar:
        yield bar.update


def _echo(text: str, *, err: bool = False) -> None:
    import click  # hooks use the rest of this module, and cannot afford click

    click.echo(text, err=err)
