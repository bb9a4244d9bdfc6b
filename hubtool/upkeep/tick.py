"""One run of the scheduled job, and its log, which is kept small in the state folder."""

import re
from collections.abc import Sequence
from datetime import datetime
from pathlib import Path
from textwrap import indent

import filelock
from msgspec import Struct

from hubtool.consolidate.health import load_health, note_failure
from hubtool.context import Context
from hubtool.errors import HubtoolError
from hubtool.hub.location import Hub, find_hub, unopened_hub
from hubtool.storage import load_record, read_optional, save_record, write_atomically
from hubtool.upkeep.heartbeat import NOTHING_TO_DO, Caller, heartbeat

SUMMARIES = ("END-OF-DAY", "WEEKLY")  # the labels that are logged once a day
LONGEST_LOG = 100_000  # characters
_LONGEST_ENTRY = 10_000
_ENTRY_START = re.compile(r"^(?=\d{4}-)", re.MULTILINE)  # an entry's other lines are indented


class LastTick(Struct, frozen=True):
    at: datetime
    error: str = ""
    logged: dict[str, str] = {}  # that day's latest entry under each label


def tick(context: Context, hub_path: Path | None, logs: Sequence[Path], caller: Caller) -> tuple[list[str], str]:
    """What the log gained, and any failure, even that of finding the hub. It does nothing while another is running."""
    place = unopened_hub(context, hub_path)
    place.state_dir.mkdir(parents=True, exist_ok=True, mode=0o700)
    try:
        with filelock.FileLock(place.state_dir / "tick.lock", timeout=0):
            printed = _labelled_texts(place, hub_path, logs, caller)
            return _write_log(place, printed), printed["error"]
    except filelock.Timeout:
        return [], ""


def _labelled_texts(place: Hub, hub_path: Path | None, logs: Sequence[Path], caller: Caller) -> dict[str, str]:
    try:
        beat = heartbeat(_open_hub(place, hub_path), logs, caller=caller)
    except (HubtoolError, OSError) as error:
        return {"error": str(error)}
    except Exception as error:  # no one watches a job, so a bug must reach the log too
        return {"error": f"a bug in hubtool: {error!r}"}
    is_repeat = beat.mode in SUMMARIES and _logged_today(place).get(beat.mode, NOTHING_TO_DO) != NOTHING_TO_DO
    return {
        "consolidation": beat.consolidation.strip(),
        beat.mode: "" if is_repeat else beat.text.strip(),
        "warning": "\n".join(warning for warning in beat.warnings if warning != beat.error),
        "error": beat.error,
    }


def _open_hub(place: Hub, hub_path: Path | None) -> Hub:
    """A hub that was here once is not created again: its drive may be unmounted."""
    was_here = load_health(place).last_success is not None
    try:
        if was_here and not place.root.exists():
            raise HubtoolError(
                f"The hub {place.root} is gone. Mount its drive, or run `hubtool init` with its new place."
            )
        return find_hub(place.context, hub_path, may_be_new=True)
    except HubtoolError as error:
        note_failure(place, str(error))
        raise


def log_path(hub: Hub) -> Path:
    return hub.state_dir / "tick.log"


def last_tick(hub: Hub) -> LastTick | None:
    return load_record(hub.state_dir / "tick.json", LastTick)


def read_entries(hub: Hub) -> list[str]:
    """Oldest first."""
    text = (read_optional(log_path(hub)) or b"").decode(errors="replace")
    return [entry.rstrip() for entry in _ENTRY_START.split(text) if entry.strip()]


def _logged_today(hub: Hub) -> dict[str, str]:
    last = last_tick(hub)
    return last.logged if last and last.at.astimezone().date() == hub.context.today else {}


def _write_log(hub: Hub, printed: dict[str, str]) -> list[str]:
    """Log each text under its label, unless it only repeats today's last. Returns the new entries."""
    now, logged = hub.context.now, _logged_today(hub)
    texts = {label: text[:_LONGEST_ENTRY].encode(errors="replace").decode() for label, text in printed.items()}
    news = {label: text for label, text in texts.items() if text and text != logged.get(label)}
    entries = [f"{now:%Y-%m-%d %H:%M} {label}\n{indent(text, '  ')}" for label, text in news.items()]
    if entries:
        whole = "".join(f"{entry}\n" for entry in read_entries(hub) + entries)
        cut = _ENTRY_START.search(whole, max(0, len(whole) - LONGEST_LOG))
        write_atomically(log_path(hub), whole[cut.start() if cut else 0 :].encode(), durable=False)
    tick = LastTick(now, texts["error"], logged | news)
    save_record(hub.state_dir / "tick.json", tick, durable=False)
    return entries
