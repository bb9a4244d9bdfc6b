"""Finds other programs, never in the current folder, which may be a stranger's project."""

import os
import shutil
import subprocess
from pathlib import Path

# The scheduled job on Windows has no console, so each program that it starts would open one.
NO_WINDOW: int = getattr(subprocess, "CREATE_NO_WINDOW", 0)


def find_program(name: str, search_path: str | None = None) -> str | None:
    """Its absolute path. An empty or relative entry of PATH is passed over, and a relative path is no program."""
    if Path(name).is_absolute():
        folders = [Path(name).parent]
    elif Path(name).name != name:
        return None
    else:
        folders = list(map(Path, os.get_exec_path() if search_path is None else search_path.split(os.pathsep)))
    needs_ending = os.name == "nt" and not Path(name).suffix
    endings = os.environ.get("PATHEXT", ".EXE").split(os.pathsep) if needs_ending else [""]
    paths = (f"{folder / name}{ending}" for folder in folders if folder.is_absolute() for ending in endings)
    return next(filter(None, map(shutil.which, paths)), None)
