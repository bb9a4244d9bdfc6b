"""Finds secrets in text. Logs are redacted as they are read, and the `secrets` rule looks for the same."""

import unicodedata
from collections.abc import Iterator

from ahocorasick_rs import AhoCorasick, Implementation

from hubtool.agents.secret_shapes import SHAPES, Shape
from hubtool.agents.secret_values import NAMES, Certainty, Value, compiled, literal, named_value, nearby_values
from hubtool.terminal import printable

MASK = "[redacted]"

_ANOTHER_WORD = frozenset("abefghijklmnoqrtuvxyz")  # after a name's start: passed, author, keyboard
_HINTS = [*((hint, shape) for shape in SHAPES for hint in shape.hints), *((name, None) for name in NAMES)]
_find_hints = AhoCorasick([hint for hint, _ in _HINTS], implementation=Implementation.DFA).find_matches_as_indexes


def admit(text: str) -> str:
    """Text from anywhere but a log, made fit to keep: typed by hand, or written by a model or a program."""
    return redact(printable(unicodedata.normalize("NFC", text)))


def redact(text: str) -> str:
    kept, position = [], 0
    for secret in find_secrets(text):
        kept += [text[position : secret.start], MASK]
        position = secret.end
    return "".join(kept) + text[position:] if kept else text


def find_secrets(text: str, *, sure: bool = False) -> list[Value]:
    """The secrets in `text`, in order and without overlap.

    A needless mask costs a word, but a false alarm stops a commit. So with `sure`, doubtful values are left out.
    """
    # One pass finds each word that a secret can go with. The lowered text must keep every character's place.
    lowered = text if text.isascii() else text.replace("İ", "I").encode("utf-8", "replace").decode()
    least, reached = Certainty.SURE if sure else Certainty.DOUBTFUL, 0
    found: list[Value] = []
    near: list[Value] = []
    for number, at, end in _find_hints(lowered.lower(), True):
        if end <= reached and found[-1].start <= at:
            continue
        shape = _HINTS[number][1]
        if not shape and text[end : end + 1] in _ANOTHER_WORD:
            continue
        value = _shaped(shape, text, at) if shape else named_value(text, at)
        if value and value.certainty >= least:
            found.append(value)
            reached = value.end
        elif not (shape or sure):
            near += nearby_values(text, at)
    return list(_apart(found + near)) if found or near else []


def _apart(secrets: list[Value]) -> Iterator[Value]:
    covered = 0
    for secret in sorted(secrets, key=lambda secret: (secret.start, -secret.end)):
        if secret.end > covered:
            yield secret._replace(start=max(secret.start, covered))
            covered = secret.end


def strings_of(stored: str) -> str:
    """The strings in JSON Lines as they were said, line for line, and parted so that no two read as one."""
    string, escape = compiled(r'"((?:[^"\\]++|\\.)*+)"?'), compiled(r'\\(?:(["\\/])|u....|.)')
    strings = "\n".join(" ; ".join(string.findall(line)) + " ; " for line in stored.split("\n"))
    return escape.sub(lambda found: found[1] or " ", strings)


def _shaped(shape: Shape, text: str, at: int) -> Value | None:
    pattern = compiled(shape.pattern)
    if shape.back:
        matches = pattern.finditer(text, max(at - shape.back, 0), at + 80)
        match = next((match for match in matches if match.end() > at), None)
    else:
        match = pattern.match(text, at)
    if not match:
        return None
    secret = match.lastindex or 0
    return Value(shape.kind, *match.span(secret), literal(match[secret]) if shape.is_value else Certainty.SURE)
