"""Where the hub is, which projects it has, and where this machine keeps its notes about it."""

import os
import shlex
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path

from msgspec import Struct

from hubtool.config import Config, load_config
from hubtool.context import Context
from hubtool.errors import HubUnreachable
from hubtool.hub.place import fingerprint, hub_place


class Hub(Struct, frozen=True, dict=True):  # a dataclass would slow each hook
    root: Path  # absolute, with symlinks resolved
    config: Config
    context: Context

    @property
    def state_dir(self) -> Path:
        """This machine's lock and journal for this hub."""
        return self.context.state_dir / "hubs" / fingerprint(self.root)

    @property
    def cache_dir(self) -> Path:
        return self.context.cache_dir / "hubs" / fingerprint(self.root)

    @cached_property
    def writer(self) -> str:
        """The name of the ledger file that this clone on this machine appends to. It outlives the state folder."""
        from socket import gethostname

        from hubtool.hub.writer import known_writer

        host = gethostname().partition(".")[0]
        return known_writer(self.root, self.state_dir) or fingerprint(host, self.context.home, self.root)

    @cached_property
    def projects(self) -> tuple[str, ...]:
        """The top-level folders that stand for projects."""
        if not self.root.is_dir():
            return ()
        ignored = {name.casefold() for name in self.config.projects.ignored_folders}
        folders = (path.name for path in self.root.iterdir() if path.is_dir())
        return tuple(sorted(name for name in folders if not name.startswith(".") and name.casefold() not in ignored))

    def notes(self) -> list[str]:
        """Every markdown file, relative to the hub, outside hidden folders and repositories kept inside it."""
        found: list[str] = []
        for folder, folders, files in os.walk(self.root):
            prefix = folder[len(str(self.root)) + 1 :].replace(os.sep, "/")
            if prefix and (".git" in folders or ".git" in files):
                folders.clear()
                continue
            folders[:] = [name for name in folders if not name.startswith(".") and name != "node_modules"]
            names = (name for name in files if name.lower().endswith(".md") and not name.startswith("."))
            found += (f"{prefix}/{name}" if prefix else name for name in names)
        return sorted(found)


def find_hub(context: Context, option: Path | None, *, may_be_new: bool = False) -> Hub:
    """The hub. With `may_be_new`, one named by `--hub` or the default need not exist yet; nothing is created here."""
    place, named_by = hub_place(None if option is None else str(option))
    root = Path(place)
    if not root.is_dir():
        if root.exists():
            raise HubUnreachable(f"The hub {root} is a file. Name a folder.")
        if named_by:
            raise HubUnreachable(
                f"The hub {root}, named by {named_by}, does not exist. Mount its drive, or correct {named_by}."
            )
        if not may_be_new:
            raise HubUnreachable(f"There is no hub at {root}. Run `hubtool init`, or name yours with --hub.")
    return Hub(root.resolve(), load_config(root), context)


def unopened_hub(context: Context, option: Path | None) -> Hub:
    """The hub's place with default settings, for work that goes on when it is missing or its config is broken."""
    return Hub(Path(hub_place(None if option is None else str(option))[0]).resolve(), Config(), context)


def command_for(hub: Hub, words: str, logs: Sequence[Path] = ()) -> str:
    """A command to paste, in backticks, naming the hub if it would not be found."""
    flags = [] if is_default(hub) else ["--hub", str(hub.root)]
    flags += [word for folder in logs for word in ("--logs", str(folder))]
    return f"`{' '.join(['hubtool', words, *map(shlex.quote, flags)])}`"


def is_default(hub: Hub) -> bool:
    return Path(hub_place(None)[0]).resolve() == hub.root
