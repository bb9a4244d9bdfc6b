"""A consolidation that has nothing to do, answered as the last one was. It imports no more than a hook does."""

import json
import os
import sys
import zlib
from collections.abc import Sequence
from datetime import datetime

from hubtool.agents.discover import LogFile, find_logs, log_variables
from hubtool.environment import now, user_folders
from hubtool.errors import HubtoolError
from hubtool.hub.stamps import Watch
from hubtool.index.reading import Index, open_hub

_UNTIL = "\0"


def answer_if_idle(arguments: Sequence[str]) -> bool:
    """For a call with no flags but `--hub`, `--logs` and `--json`. False if the run has to be made."""
    named = [word for word in arguments if word != "--json"]
    flags = list(zip(named[::2], named[1::2], strict=False))
    if len(named) % 2 or any(flag not in ("--hub", "--logs") for flag, _ in flags):
        return False
    try:
        index, moment = open_hub(dict(flags).get("--hub")), now()
        kept = index and index.get(_name([value for flag, value in flags if flag == "--logs"]))
        if not (index and kept):
            return False
        if kept["state"] != state_of(find_logs(kept["places"]), datetime.fromisoformat(kept["since"]), moment):
            return False
        _note_success(index, moment)
    except (HubtoolError, OSError, ValueError):
        return False
    as_json = json.dumps(kept["report"] | {"until": moment.isoformat()}, separators=(",", ":"))
    sys.stdout.write(f"{as_json if '--json' in arguments else kept['text'].replace(_UNTIL, _minute(moment))}\n")
    return True


def keep_answer(index: Index, logs: Sequence[str], places: list[str], state: str, report: bytes, text: str) -> None:
    """After a run that changed nothing. `state` is as it was before the logs were read."""
    fields = json.loads(report)
    text = text.replace(f"to {_minute(datetime.fromisoformat(fields['until']))}", f"to {_UNTIL}", 1)
    watched = [
        f"{user_folders()[0]}/config.toml",
        f"{index.state_dir}/journal.committing",
        *(f"${name}" for name in (*log_variables(), "TZ")),
    ]
    kept = {"places": places, "state": state, "since": fields["since"], "report": fields, "text": text}
    index.put(_name(logs), kept, Watch(watched))


def state_of(logs: Sequence[LogFile], since: datetime, moment: datetime) -> str:
    """All beyond the hub that a run depends on: the logs, the day, and the length of its window."""
    listed = zlib.crc32(ascii(list(logs)).encode())
    return f"{listed} {moment.date()} {moment >= since} {round((moment - since).total_seconds() / 86_400)}"


def _name(logs: Sequence[str]) -> str:
    return f"idle {[os.path.abspath(os.path.expanduser(path)) for path in logs]}"  # noqa: PTH100, PTH111


def _minute(moment: datetime) -> str:
    return f"{moment:%Y-%m-%d %H:%M}"


def _note_success(index: Index, moment: datetime) -> None:
    path = f"{index.state_dir}/health.json"
    with open(path, "rb") as file:  # noqa: PTH123
        health = json.load(file) | {"last_success": moment.isoformat(), "failures": 0}
    with open(staged := f"{path}.{os.getpid()}", "w", encoding="ascii") as new:  # noqa: PTH123
        json.dump(health, new)
    os.replace(staged, path)  # noqa: PTH105
