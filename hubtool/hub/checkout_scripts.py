"""Whether a checkout still has the script that a command names. In doubt, it has."""

import json
import re
from collections.abc import Sequence
from pathlib import Path

from hubtool.extract.recipe_forms import SCRIPT

_NODE = ("npm", "pnpm", "yarn", "bun")
_BUILT_IN = frozenset("install i ci dedupe rebuild publish login deploy workspace workspaces".split())
_MANIFESTS = {
    **dict.fromkeys(_NODE, ("package.json",)),
    "make": ("GNUmakefile", "Makefile", "makefile"),
    "just": ("justfile", "Justfile", ".justfile"),
    "task": ("Taskfile.yml", "Taskfile.yaml"),
}
_DEFINED_ELSEWHERE = re.compile(r"(?m)^(?:-?include|import|mod)s?\b|^[^\s#=]*[%$][^\n=]*:(?!=)")
_MADE = re.compile(r"(?:^|/)(?:[\w-]*build[\w-]*|dist|out|target|\.?venv|node_modules)(?:/|$)")


def is_gone_from(checkout: Path, folder: str, name: Sequence[str]) -> bool:
    """`name` is a script's path, or a program with its subcommands; `folder` is where it runs."""
    place = checkout / folder
    try:
        if _MADE.search(f"{folder}/{name[0]}") or all(_is_paperwork(each) for each in checkout.iterdir()):
            return False
        if not place.is_dir():
            return True
        if SCRIPT.fullmatch(name[0]):
            return not (place / name[0]).exists()
        return name[0] in _MANIFESTS and _lacks(checkout, place, name)
    except (OSError, ValueError):
        return False


def _is_paperwork(path: Path) -> bool:
    return path.name.startswith(".") or path.suffix == ".md"


def _lacks(checkout: Path, place: Path, name: Sequence[str]) -> bool:
    runner, script = name[0], name[-1]
    if len(name) < 2 or script in _BUILT_IN or list(name) in (["bun", "test"], ["bun", "build"]):
        return False
    folders = [place] if runner == "make" else [place, *place.parents][: len(place.relative_to(checkout).parts) + 1]
    found = (folder / file for folder in folders for file in _MANIFESTS[runner])
    if not (manifest := next(filter(Path.is_file, found), None)):
        return not (place / "CMakeLists.txt").exists() and not (place / "configure").exists()
    text = manifest.read_text(encoding="utf-8-sig")
    if runner in _NODE and isinstance(package := json.loads(text), dict):
        return (
            script not in (package.get("scripts") or ())
            and not (manifest.parent / "node_modules/.bin" / script).exists()
        )
    named = rf"(?m)^(?:[^\s#][^\n:=]*\s|@| +\W?)?{re.escape(script)}(?![\w-])[^\n:]*:"
    return not (re.search(named, text) or _DEFINED_ELSEWHERE.search(text))
