"""When consolidation last succeeded on this machine, and how it last failed."""

from contextlib import suppress
from datetime import datetime

from msgspec import Struct
from msgspec.structs import replace

from hubtool.hub.location import Hub
from hubtool.storage import load_record, save_record


class Health(Struct, frozen=True):
    last_success: datetime | None = None  # a quiet run is a success
    last_failure: datetime | None = None
    error: str = ""
    failures: int = 0  # since the last success


def load_health(hub: Hub) -> Health:
    return load_record(hub.state_dir / "health.json", Health) or Health()


def may_ask_model(hub: Hub) -> bool:
    """A scheduled run that fails is tried again and again, and must not pay a model each time."""
    failure = load_health(hub).last_failure
    return failure is None or failure.astimezone().date() != hub.context.today


def note_success(hub: Hub) -> None:
    _save(hub, replace(load_health(hub), last_success=hub.context.now, failures=0))


def note_failure(hub: Hub, error: str) -> None:
    health = load_health(hub)
    _save(hub, replace(health, last_failure=hub.context.now, error=error, failures=health.failures + 1))


def _save(hub: Hub, health: Health) -> None:
    with suppress(OSError):  # the run's own result matters more
        save_record(hub.state_dir / "health.json", health, durable=False)
