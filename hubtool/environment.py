"""The process's surroundings, as plain text. Every start imports this, so it imports next to nothing."""
# ruff: noqa: PTH111, PTH117, PTH118 (pathlib alone takes half as long as Python's start)

import os
import sys
from datetime import datetime

from hubtool.errors import ClockError

CALL_GUARD = "HUBTOOL_MODEL_CALL"  # set in the environment of a client that hubtool started

_NAME = "hubtool"


def user_folders() -> tuple[str, str, str]:
    """Where this user's config, state and cache are kept."""
    if sys.platform == "win32":
        folder = os.path.join(_absolute("LOCALAPPDATA") or os.path.expanduser("~\\AppData\\Local"), _NAME)
        return folder, folder, os.path.join(folder, "Cache")
    usual = {"XDG_CONFIG_HOME": "~/.config", "XDG_STATE_HOME": "~/.local/state", "XDG_CACHE_HOME": "~/.cache"}
    if sys.platform == "darwin":
        usual = dict.fromkeys(usual, "~/Library/Application Support") | {"XDG_CACHE_HOME": "~/Library/Caches"}
    config, state, cache = (os.path.join(_absolute(name) or os.path.expanduser(usual[name]), _NAME) for name in usual)
    return config, state, cache


def now() -> datetime:
    """With the local offset. `HUBTOOL_NOW` fixes it."""
    fixed = os.environ.get("HUBTOOL_NOW", "").strip()
    try:
        return (datetime.fromisoformat(fixed) if fixed else datetime.now()).astimezone()
    except (ValueError, OverflowError, OSError):
        raise ClockError(f"HUBTOOL_NOW is {fixed!r}. Set it to a time like 2026-03-10T09:00, or unset it.") from None


def persons_environment() -> dict[str, str]:
    """For a program that the person named. Their own script must still find the modules that lie beside it."""
    return {name: value for name, value in os.environ.items() if (name, value) != ("PYTHONSAFEPATH", _NAME)}


def find_program(name: str, path: str | None = None) -> str | None:
    """`shutil.which`, less a program in the current folder, which it prefers on Windows before Python 3.12."""
    from shutil import which

    found = which(os.path.expanduser(name), path=path)
    return found if found and os.path.isabs(found) else None


def _absolute(variable: str) -> str:
    value = os.environ.get(variable, "").strip()
    return value if os.path.isabs(value) else ""
