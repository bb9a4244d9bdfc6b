"""Where each project is checked out on this machine, as learnt from the logs. Kept out of the hub."""

from pathlib import Path

from hubtool.hub.location import Hub
from hubtool.storage import load_record, save_record


def known_checkouts(hub: Hub) -> dict[str, str]:
    """Project name to the path of its repository. The path may no longer exist."""
    return load_record(_file(hub), dict[str, str]) or {}


def learn_checkouts(hub: Hub, seen: dict[str, str]) -> None:
    known = known_checkouts(hub)
    if known | seen != known:
        save_record(_file(hub), known | seen, durable=False)


def _file(hub: Hub) -> Path:
    return hub.state_dir / "checkouts.json"
