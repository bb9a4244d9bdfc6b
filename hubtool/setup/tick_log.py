"""What the scheduled job has printed, kept small in the state folder."""

import re
from datetime import datetime
from pathlib import Path
from textwrap import indent

from msgspec import Struct

from hubtool.hub.location import Hub
from hubtool.storage import load_record, read_optional, save_record, write_atomically

DIGESTS = ("END-OF-DAY", "WEEKLY")  # the labels that are logged once a day
LONGEST_LOG = 100_000  # characters
_LONGEST_ENTRY = 10_000
_ENTRY_START = re.compile(r"^(?=\d{4}-)", re.MULTILINE)  # an entry's other lines are indented


class LastTick(Struct, frozen=True):
    at: datetime
    error: str = ""
    logged: dict[str, str] = {}  # that day's latest entry under each label


def log_path(hub: Hub) -> Path:
    return hub.state_dir / "tick.log"


def last_tick(hub: Hub) -> LastTick | None:
    return load_record(hub.state_dir / "tick.json", LastTick)


def read_entries(hub: Hub) -> list[str]:
    """Oldest first."""
    text = (read_optional(log_path(hub)) or b"").decode(errors="replace")
    return [entry.rstrip() for entry in _ENTRY_START.split(text) if entry.strip()]


def logged_today(hub: Hub) -> dict[str, str]:
    last = last_tick(hub)
    return last.logged if last and last.at.astimezone().date() == hub.context.today else {}


def write_tick(hub: Hub, printed: dict[str, str], error: str) -> list[str]:
    """Log each text under its label, unless it only repeats today's last. Returns the new entries."""
    now, logged = hub.context.now, logged_today(hub)
    texts = {label: text[:_LONGEST_ENTRY].encode(errors="replace").decode() for label, text in printed.items()}
    news = {label: text for label, text in texts.items() if text and text != logged.get(label)}
    entries = [f"{now:%Y-%m-%d %H:%M} {label}\n{indent(text, '  ')}" for label, text in news.items()]
    if entries:
        whole = "".join(f"{entry}\n" for entry in read_entries(hub) + entries)
        cut = _ENTRY_START.search(whole, max(0, len(whole) - LONGEST_LOG))
        write_atomically(log_path(hub), whole[cut.start() if cut else 0 :].encode(), durable=False)
    tick = LastTick(now, error.encode(errors="replace").decode(), logged | news)
    save_record(hub.state_dir / "tick.json", tick, durable=False)
    return entries
