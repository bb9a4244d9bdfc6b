"""`hubtool merge-driver`."""

from pathlib import Path

import click

from hubtool.context import read_context
from hubtool.errors import HubtoolError
from hubtool.hub.files import ARCHIVE, is_own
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
    is_archive = path.parent.name == ARCHIVE
    merging = [name.removeprefix("GITHEAD_") for name in read_context().env if name.startswith("GITHEAD_")]
    hub = path.parents[is_archive]
    if not is_own(path.relative_to(hub).as_posix()) or (hub.parts and not (hub / ".hubtool").is_dir()):
        return int(not merge_note(base, ours, theirs, merging))
    try:
        authorship = read_authorship(hub.absolute(), merging)
        merged, conflicts = merge(
            base.read_bytes(), ours.read_bytes(), theirs.read_bytes(), authorship, is_archive=is_archive
        )
    except HubtoolError as error:
        warn(f"{path} is merged line by line: {error}")
        return int(not merge_note(base, ours, theirs, merging))
    ours.write_bytes(merged)
    return int(conflicts > 0)
