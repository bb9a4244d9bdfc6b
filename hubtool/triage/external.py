"""Runs the person's own commands: a generator or a tracker. Arguments only, never a shell."""

import re
import subprocess
import tempfile
from collections.abc import Mapping, Sequence
from pathlib import Path

import msgspec

from hubtool.environment import find_program, persons_environment
from hubtool.errors import HubtoolError
from hubtool.hub.location import Hub
from hubtool.storage import read_optional, write_atomically
from hubtool.store.ids import short_hash
from hubtool.terminal import printable

_TIMEOUT = 600  # seconds
PLACEHOLDER = re.compile(r"\{(\w+)\}")


class CommandFailed(HubtoolError):
    """A generator, a tracker or a commit failed. The proposal is then `failed`, and the memory stays open."""


def filled(command: Sequence[str], values: Mapping[str, str]) -> list[str]:
    """The command with each `{name}` replaced once. Text cannot turn into a flag or into another placeholder."""
    arguments = [command[0]]
    for template in command[1:]:
        argument = PLACEHOLDER.sub(lambda found: printable(values.get(found[1], found[0])), template)
        looks_like_flag = argument.startswith("-") and not template.startswith("-") and "--" not in arguments
        arguments.append(f" {argument}" if looks_like_flag else argument)
    return arguments


def run_command(arguments: Sequence[str], folder: Path, stdin: bytes = b"") -> bytes:
    """What it printed."""
    name, fix = Path(arguments[0]).name, "Install it, or correct the command in this machine's config.toml."
    if not (program := find_program(arguments[0])):  # never one that lies in `folder`, which may be a clone
        raise CommandFailed(f"`{name}` could not be started: it is neither on PATH nor a full path. {fix}")
    command, env = [program, *arguments[1:]], persons_environment()
    try:
        done = subprocess.run(command, input=stdin, capture_output=True, cwd=folder, env=env, timeout=_TIMEOUT)
    except subprocess.TimeoutExpired:
        raise CommandFailed(f"`{name}` did not finish in {_TIMEOUT} seconds. See whether it did its work.") from None
    except OSError as error:
        raise CommandFailed(f"`{name}` could not be started: {error.strerror}. {fix}") from None
    if done.returncode:
        complaint = (done.stderr or done.stdout).decode(errors="replace").strip()[-2000:]
        raise CommandFailed(f"`{name}` exited with {done.returncode}: {complaint or 'it gave no reason'}")
    return done.stdout


def generated(
    hub: Hub, command: Sequence[str], request: Mapping[str, object], target: Path, base: bytes, *, dry_run: bool
) -> bytes:
    """What the person's own command makes of a scratch copy. The next real run writes what a dry run showed."""
    values = {key: value for key, value in request.items() if isinstance(value, str)}
    previewed = hub.cache_dir / "generated" / short_hash(command, values, target, base, length=20)
    content = None if dry_run else read_optional(previewed)
    previewed.unlink(missing_ok=True)
    if content is None:
        with tempfile.TemporaryDirectory(prefix="hubtool-") as folder:
            scratch = Path(folder, target.name)
            scratch.write_bytes(base)
            arguments = filled(command, values | {"path": str(scratch)})
            stdin = msgspec.json.encode({**request, "existing": base.decode(errors="replace")})
            printed = run_command(arguments, Path(folder), stdin)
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
