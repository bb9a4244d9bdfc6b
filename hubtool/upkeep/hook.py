"""`heartbeat --hook` runs after every reply, so it sees on the standard library alone that no file has changed."""
# ruff: noqa: PTH118, PTH123 (pathlib is slow to import)

import _thread
import os
import time

from hubtool import __version__
from hubtool.environment import CALL_GUARD, now, user_folders
from hubtool.hub.place import fingerprint, hub_place
from hubtool.hub.stamps import is_fresh

CHECKED = "checked"  # in the hub's cache folder: the day, a stamp and the files, as the rules last saw them
_LOOK_SECONDS = 2


def run_as_installed(arguments: list[str]) -> bool:
    """Runs `--hook` or `--hook --hub DIR`, and says whether the arguments were one of these."""
    if arguments != ["--hook"] and (arguments[:2] != ["--hook", "--hub"] or len(arguments) != 3):
        return False
    run_hook(arguments[2] if arguments[1:] else None)
    return True


def run_hook(hub_option: str | None, *, dry_run: bool = False) -> str:
    """Returns the diff of a dry run. It never fails: a hook has no one to tell; the next session's start does that."""
    started = time.monotonic()
    if os.environ.get(CALL_GUARD) or not _has_changed(hub_option):
        return ""
    try:
        from hubtool.upkeep.clips import check_and_clip

        return check_and_clip(hub_option, started, dry_run)
    except Exception:
        return ""


def edition() -> str:
    """A rule may find more on another day, or in another release."""
    return f"{__version__} {now().date()}"


def _has_changed(hub_option: str | None) -> bool:
    """In a thread, since a hub on a network drive that has gone away blocks whoever looks at it."""
    changed, done = [False], _thread.allocate_lock()

    def look() -> None:
        try:
            root = os.path.realpath(hub_place(hub_option)[0])
            with open(os.path.join(user_folders()[2], "hubs", fingerprint(root), CHECKED), "rb") as file:
                day, stamp, names = file.read().split(b"\n", 2)
            changed[0] = day.decode() != edition() or not is_fresh(names, stamp.decode())
        except Exception:
            changed[0] = True
        done.release()

    done.acquire()
    _thread.start_new_thread(look, ())
    return done.acquire(timeout=_LOOK_SECONDS) and changed[0]
