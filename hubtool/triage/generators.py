"""Has the person's own command write a promoted file. It works on a scratch copy, so they see the result first."""

import tempfile
from collections.abc import Sequence
from pathlib import Path

import msgspec

from hubtool.hub.location import Hub
from hubtool.machine_config import Form
from hubtool.storage import read_optional, write_atomically
from hubtool.store.ids import short_hash
from hubtool.store.state import Memory
from hubtool.triage.external import CommandFailed, filled, run_command
from hubtool.triage.queue import quotes_of


def generate(
    hub: Hub,
    command: Sequence[str],
    memory: Memory,
    form: Form,
    name: str,
    target: Path,
    base: bytes,
    steps: Sequence[str],
    *,
    dry_run: bool,
) -> bytes:
    """The whole new file. A dry run's result is used by the next real run, so what was approved is what is written."""
    values = {"id": memory.id, "kind": memory.kind, "project": memory.project, "text": memory.text}
    values |= {"form": form, "name": name}
    previewed = hub.cache_dir / "generated" / short_hash(command, values, target, base, length=20)
    content = None if dry_run else read_optional(previewed)
    previewed.unlink(missing_ok=True)
    if content is None:
        with tempfile.TemporaryDirectory(prefix="hubtool-") as folder:
            scratch = Path(folder, target.name)
            scratch.write_bytes(base)
            request = {
                **values,
                "evidence": quotes_of(memory),
                "steps": steps,
                "existing": base.decode(errors="replace"),
            }
            arguments = filled(command, values | {"path": str(scratch)})
            printed = run_command(arguments, Path(folder), msgspec.json.encode(request))
            written = read_optional(scratch) or b""
        content = written if written != base else printed
    _require_added(Path(command[0]).name, base, content)
    if dry_run:
        write_atomically(previewed, content, durable=False)
    return content


def _require_added(program: str, base: bytes, content: bytes) -> None:
    if not content.strip():
        raise CommandFailed(f"`{program}` wrote nothing. A generator prints the file, or writes it to {{path}}.")
    remaining = iter(content.splitlines())
    if lost := next((line for line in base.splitlines() if line.strip() and line not in remaining), None):
        line = lost.decode(errors="replace")[:80]
        raise CommandFailed(f"`{program}` dropped the line {line!r}. A generator may only add to an existing file.")
