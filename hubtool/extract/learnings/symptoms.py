"""The table of how lasting failures show in output: data/learnings.toml."""

import re
from functools import cache
from importlib.resources import files

import msgspec

from hubtool.extract.learnings.diagnosis import Proof

_OPEN, _CLOSE = r"""[`'"‘“«]?""", r"""[`'"’”»]?"""
_NAME = rf"{_OPEN}(?P<name>[\w@.~/][\w@.~/:+-]{{0,119}}(?<![.:])){_CLOSE}"
_FLAG = rf"{_OPEN}(?P<name>--?[A-Za-z][\w-]{{0,59}}){_CLOSE}"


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
    kinds: dict[str, tuple[str, ...]]
    quirk: tuple[Quirk, ...]
    instead: dict[str, str]
    instead_in_powershell: dict[str, str]


@cache
def symptoms() -> Symptoms:
    return msgspec.toml.decode((files("hubtool.extract") / "data/learnings.toml").read_bytes(), type=Symptoms)


@cache
def expression(says: str) -> re.Pattern[str]:
    return re.compile(says.replace("NAME", _NAME).replace("FLAG", _FLAG), re.MULTILINE)
