"""What a heartbeat reports. The record is also its JSON."""

from msgspec import Struct

from hubtool.upkeep.modes import Mode

NOTHING_TO_DO = "No pending work in this window."


class Lifecycle(Struct, frozen=True):
    analysed: int
    staged: int


class Provenance(Struct, frozen=True):
    scanned: int
    archived: int
    verified: int


class Beat(Struct, omit_defaults=True):
    mode: Mode
    text: str = ""
    lifecycle: Lifecycle | None = None
    provenance: Provenance | None = None
    changed: list[str] = []  # markdown files
    warnings: list[str] = []
    error: str = ""  # why consolidation failed; the other steps still ran
    diff: str = ""  # of a dry run
