"""What a rule, or a run, has to report about a file."""

from typing import Literal

from msgspec import Struct

Severity = Literal["error", "warning"]


class Finding(Struct, frozen=True):
    rule: str
    file: str  # relative to the hub, with forward slashes
    line: int  # counted from 1
    severity: Severity
    message: str
