from datetime import datetime

from msgspec import Struct


class Fact(Struct, frozen=True):
    kind: str
    at: datetime
    text: str
    id: str = ""
    details: tuple[str, ...] = ()
    session: str = ""
    branch: str | None = None
    tickets: tuple[str, ...] = ()
