"""Which files in the stores are this machine's. They stay so when the hub moves or the host is renamed."""

import shutil
from pathlib import Path

from msgspec import Struct

from hubtool.storage import load_record, save_record
from hubtool.store.ledger import ledger_file

_FILE = "writer.json"
_LEFT_BEHIND = ("lock", "journal.*", _FILE)


class _Writer(Struct):
    name: str
    root: str


def known_writer(root: Path, state_dir: Path) -> str | None:
    """The name under which this machine last wrote to this hub, here or where it lay before."""
    known = load_record((_before_move(root, state_dir) or state_dir) / _FILE, _Writer)
    return known.name if known else None


def keep_writer(name: str, root: Path, state_dir: Path, cache_dir: Path) -> None:
    """Call it under the lock. The state of a hub that has moved comes along, and its cache goes."""
    if earlier := _before_move(root, state_dir):
        shutil.copytree(earlier, state_dir, ignore=shutil.ignore_patterns(*_LEFT_BEHIND), dirs_exist_ok=True)
        shutil.rmtree(cache_dir.with_name(earlier.name), ignore_errors=True)
    if not (state_dir / _FILE).exists():
        save_record(state_dir / _FILE, _Writer(name, str(root)))
    if earlier:
        shutil.rmtree(earlier, ignore_errors=True)


def _before_move(root: Path, state_dir: Path) -> Path | None:
    """The state of a hub whose ledger file is here, and no longer there. A copy or a clone leaves it there."""
    for path in () if (state_dir / _FILE).exists() else state_dir.parent.glob(f"*/{_FILE}"):
        other = load_record(path, _Writer)
        if other and (root / (name := ledger_file(other.name))).exists() and not Path(other.root, name).exists():
            return path.parent
    return None
