"""Measures each speed target as a ratio in one run: `python -m bench.run [CASE…]`. It needs Linux or macOS."""

import argparse
import json
import statistics
import tempfile
from collections.abc import Callable
from datetime import UTC, datetime, timedelta
from functools import partial
from itertools import count
from pathlib import Path
from random import Random

from bench import wording
from bench.generate import NOW, PROJECTS, Log, generate
from bench.measure import HUBTOOL, Cost, Machine, ratio
from hubtool.agents.discover import find_logs

BACKFILL = ("consolidate", "--since", "2020-01-01", "--min-messages", "0")
SESSIONS_A_DAY = 3
QUESTION = "why does the invoice export read the cache before it is saved"

_seeds = count(1_000_000)


def show(work: str, value: float, target: float, unit: str) -> None:
    print(
        f"{work:<58}{value:>8.2f} {unit:<18} target {target:<5g} {'met' if value <= target else 'MISSED'}", flush=True
    )


def machine(scratch: Path, logs: Path) -> Machine:
    made = Machine(Path(tempfile.mkdtemp(dir=scratch)), logs)
    for project in PROJECTS:
        (made.hub / project).mkdir()
    return made


def first_run(scratch: Path, real: Path | None = None) -> None:
    logs, runs = real or scratch / "month", []
    if not real:
        generate(logs, files=800, days=30)
    for fresh in (machine(scratch, logs) for _ in range(3)):
        fresh.env["HUBTOOL_NOW"] = (datetime.now(UTC) if real else NOW).isoformat()
        runs.append((fresh.json_loop(), fresh.hubtool(*BACKFILL)))
    baseline, seconds = (statistics.median(cost.seconds for cost in costs) for costs in zip(*runs, strict=True))
    sizes = [file.size for file in find_logs([str(logs)])]
    what = f"{len(sizes):,} {'real' if real else 'made-up'} logs, {sum(sizes) / 1e6:.0f} MB"
    show(f"First run: {what}, {seconds:.1f} s", seconds / baseline, 1.5, "× json.loads loop")
    show("  its largest process", max(run.megabytes for _, run in runs), 200, "MB")


def lived_in(scratch: Path, days: int) -> Machine:
    """A hub with that many days of sessions and their records. As the agent does, it keeps 30 days of logs."""
    made = machine(scratch, scratch / f"{days}-days")
    generate(made.logs, files=SESSIONS_A_DAY * days, days=days, calls=1)
    made.hubtool(*BACKFILL)
    for path in made.logs.glob("*/*"):
        if path.stat().st_mtime < (NOW - timedelta(days=30)).timestamp():
            path.unlink()
    return made


def event(**fields: object) -> str:
    """What the client gives a hook. Each is from a new session, to which nothing has been said yet."""
    return json.dumps({"cwd": "/home/dev/shop", "session_id": f"session-{next(_seeds)}", **fields})


def two_new_turns(hub: Machine) -> Cost:
    now = datetime.fromisoformat(hub.env["HUBTOOL_NOW"])
    log = Log(hub.logs, next(_seeds), now)
    for _ in range(2):
        log.say(wording.item(log.chance))
        log.work(2)
    log.save()
    hub.env["HUBTOOL_NOW"] = (now + timedelta(minutes=10)).isoformat()
    return hub.hubtool("consolidate", "--min-messages", "0")


def small_runs(scratch: Path) -> None:
    small, large = lived_in(scratch, 183), lived_in(scratch, 1_830)
    works: dict[str, Callable[[Machine], Cost]] = {
        "two new turns": two_new_turns,
        "hook session-start": lambda hub: hub.hubtool("hook", "session-start", stdin=event(source="startup")),
        "hook prompt": lambda hub: hub.hubtool("hook", "prompt", stdin=event(prompt=QUESTION)),
        "a warm search": lambda hub: hub.hubtool("search", QUESTION),
    }
    for name, work in works.items():
        show(f"Five years' hub: {name}", ratio(partial(work, large), partial(work, small), 5), 1.3, "× a tenth of it")
    memory = two_new_turns(large).megabytes / two_new_turns(small).megabytes
    show("Five years' hub: two new turns' memory", memory, 1.3, "× a tenth of it")


def hooks(scratch: Path) -> None:
    year = lived_in(scratch, 365)
    for command, fields, target in (
        ("hook prompt", {"prompt": QUESTION}, 6),
        ("hook tool", {"tool_name": "Bash", "tool_input": {"command": "ls src"}}, 3.5),
        ("hook session-start", {"source": "startup"}, 6),
        ("heartbeat --hook", {}, 4),
        ("consolidate", {}, 8),
    ):
        cost = year.against_bare_python(HUBTOOL, *command.split(), stdin=partial(event, **fields))
        show(f"A year's hub, nothing new: {command}", cost, target, "× python -c pass")


def notes(scratch: Path) -> None:
    hub, chance = machine(scratch, scratch), Random(1)
    for number in range(5_000):
        links = " ".join(f"[[note-{chance.randrange(5_000)}]]" for _ in range(3))
        body = "".join(f"## {wording.thing(chance)}\n\n- {wording.prose(chance, 5)}\n\n" for _ in range(4))
        text = f"---\nname: Note {number}\ndescription: {wording.task(chance)}\n---\n\n{body}{links}\n"
        (hub.hub / chance.choice(("", *PROJECTS)) / f"note-{number}.md").write_text(text)
    show("check on 5,000 notes", statistics.median(hub.hubtool("check").seconds for _ in range(3)), 5, "s")
    for command in ("init -q", "add .", "-c user.name=b -c user.email=b@example.com -c gc.auto=0 commit -qm notes"):
        hub.run("git", *command.split())
    hub.hubtool("hooks", "install")
    (hub.hub / "new.md").write_text("---\nname: New\ndescription: One note.\n---\n\nSee [[note-1]].\n")
    hub.run("git", "add", "new.md")
    show("The commit hook on one note", hub.against_bare_python(".git/hooks/pre-commit"), 30, "× python -c pass")


CASES: dict[str, Callable[[Path], None]] = {case.__name__: case for case in (first_run, small_runs, hooks, notes)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", nargs="*", metavar="CASE", help=f"any of {', '.join(CASES)}")
    parser.add_argument(
        "--logs", type=Path, help="also time a first run on this folder of real logs, which is only read"
    )
    given = parser.parse_args()
    if unknown := set(given.cases) - CASES.keys():
        parser.error(f"there is no case {', '.join(sorted(unknown))}")
    if given.logs and not given.logs.expanduser().is_dir():
        parser.error(f"{given.logs} is not a folder")
    with tempfile.TemporaryDirectory(prefix="hubtool-bench-") as scratch:
        if given.logs:
            first_run(Path(scratch), given.logs.expanduser().resolve())
        for name in given.cases or CASES:
            CASES[name](Path(scratch))


if __name__ == "__main__":
    main()
