"""hubtool's command lines: for other programs, whatever their PATH and folder, and for the person to paste."""

import sys
from collections.abc import Sequence
from itertools import pairwise
from pathlib import Path

from hubtool.hub.location import Hub

# Schedulers and agents start in folders whose files Python must not import.
MODULE = ("-P", "-m", "hubtool")


def invocation(words: Sequence[str], hub: Hub, logs: Sequence[Path] = ()) -> list[str]:
    command = [Path(sys.executable).as_posix(), *MODULE, *words, "--hub", hub.root.as_posix()]
    for folder in logs:
        command += ["--logs", folder.expanduser().absolute().as_posix()]
    return command


def paths_after(flag: str, command: Sequence[str]) -> list[Path]:
    return [Path(value) for name, value in pairwise(command) if name == flag]


def serves(command: Sequence[str], root: Path) -> bool:
    """Whether the command works on this hub. One that names none finds it as any command does."""
    return all(path.expanduser().resolve() == root.resolve() for path in paths_after("--hub", command))


def fault_in(command: Sequence[str], hub: Hub) -> str:
    """What is wrong with an installed command, if anything is."""
    if not command:
        return "cannot be read"
    if not Path(command[0]).exists():
        return f"runs {command[0]}, which is gone"
    return "" if serves(command, hub.root) else f"serves another hub, {paths_after('--hub', command)[0]}"
