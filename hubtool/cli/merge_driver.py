"""`hubtool merge-driver`."""

from pathlib import Path

import click

from hubtool.context import read_context
from hubtool.errors import HubtoolError
from hubtool.hub.files import ARCHIVE, SESSIONS, is_own
from hubtool.kinds.base import all_kinds
from hubtool.sync.authorship import read_authorship
from hubtool.sync.merge import merge
from hubtool.sync.notes import merge_note
from hubtool.terminal import warn

_VERSION = click.Path(exists=True, dir_okay=False, path_type=Path)


@click.command("merge-driver")
@click.argument("base", type=_VERSION)
@click.argument("ours", type=_VERSION)
@click.argument("theirs", type=_VERSION)
@click.argument("path", type=click.Path(path_type=Path))
def command(base: Path, ours: Path, theirs: Path, path: Path) -> int:
    """Merge two versions of a hub file, entry by entry, for git.

    `hubtool hooks install` registers it. The result replaces OURS, and exit 1 means that it holds a conflict.
    """
    is_archive, is_record = path.parent.name == ARCHIVE, path.parent.parent.name == SESSIONS
    merging = [name.removeprefix("GITHEAD_") for name in read_context().env if name.startswith("GITHEAD_")]
    hub = path.parents[2 if is_record else is_archive]
    name = path.relative_to(hub).as_posix()
    is_ours = is_record or is_own(name) or any(kind.file == name for kind in all_kinds().values())
    if not is_ours or (hub.parts and not (hub / ".hubtool").is_dir()):
        return int(not merge_note(base, ours, theirs, merging))
    try:
        old, mine, other = (version.read_bytes() for version in (base, ours, theirs))
        authorship = read_authorship(hub.absolute(), merging)
        merged, conflicts = merge(old, mine, other, authorship, is_archive=is_archive, is_account=is_record)
    except HubtoolError as error:
        warn(f"{path} is merged line by line: {error}")
        return int(not merge_note(base, ours, theirs, merging))
    ours.write_bytes(merged)
    return int(conflicts > 0)
