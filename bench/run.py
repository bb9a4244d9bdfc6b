"""Measures each speed target as a ratio in one run: `python -m bench.run [CASE…]`. It needs Linux or macOS."""

import argparse
import json
import statistics
import sys
import tempfile
from collections.abc import Callable
from datetime import timedelta
from functools import cache
from pathlib import Path
from random import Random

from bench import wording
from bench.generate import NOW, PROJECTS, Log, generate
from bench.measure import Cost, Machine

HUBTOOL = Path(sys.executable).with_name("hubtool")
BACKFILL = ("consolidate", "--since", "2020-01-01", "--min-messages", "0")


def show(work: str, value: float, target: float, unit: str) -> None:
    print(
        f"{work:<58}{value:>8.2f} {unit:<18} target {target:<5g} {'met' if value <= target else 'MISSED'}", flush=True
    )


def machine(scratch: Path, logs: Path) -> Machine:
    made = Machine(Path(tempfile.mkdtemp(dir=scratch)), logs)
    for project in PROJECTS:
        (made.hub / project).mkdir()
    return made


@cache
def first_consolidation(scratch: Path) -> Cost:
    logs = scratch / "month"
    generate(logs, files=800, days=30)
    runs = [(m.json_loop(), m.hubtool(*BACKFILL)) for m in (machine(scratch, logs) for _ in range(5))]
    baseline, seconds = (statistics.median(cost.seconds for cost in costs) for costs in zip(*runs, strict=True))
    cost = Cost(seconds, max(run.megabytes for _, run in runs))
    print(f"({sum(path.stat().st_size for path in logs.glob('*/*')) / 1e6:.0f} MB; json.loads loop {baseline:.1f} s)")
    show("First consolidation: 800 files, 4,000 turns", seconds / baseline, 0.6, "× json.loads loop")
    show("  its memory", cost.megabytes, 150, "MB")
    return cost


def ten_times(scratch: Path) -> None:
    once = first_consolidation(scratch)
    generate(scratch / "ten", files=8_000, days=300)
    cost = machine(scratch, scratch / "ten").hubtool(*BACKFILL)
    show("Ten times that", cost.seconds / once.seconds, 12, "× the first")
    show("  its memory", cost.megabytes, 400, "MB")


def nothing_new(scratch: Path) -> None:
    generate(scratch / "year", files=10_000, days=365, turns=2, calls=0)
    year = machine(scratch, scratch / "year")
    year.hubtool(*BACKFILL)
    hook = json.dumps({"cwd": "/home/dev/shop", "source": "startup"})
    for work, arguments, target in (
        ("Nothing new: 10,000 logs and a year of ledger", ["consolidate"], 20),
        ("hook session-start, nothing new", ["hook", "session-start"], 12),
        ("heartbeat --hook, nothing new", ["heartbeat", "--hook"], 12),
    ):
        show(work, year.against_bare_python(HUBTOOL, *arguments, stdin=hook), target, "× python -c pass")


def appended_turn(scratch: Path) -> None:
    log = Log(scratch / "long", 0, NOW - timedelta(days=4))
    while not log.path.exists() or log.path.stat().st_size < 200e6:
        log.say(wording.turn(log.chance))
        log.work(200)
        log.save()
    long = machine(scratch, scratch / "long")
    long.hubtool(*BACKFILL)
    log.at = NOW
    log.say(wording.item(log.chance))
    log.save()
    long.env["HUBTOOL_NOW"] = (NOW + timedelta(hours=1)).isoformat()
    resumed = long.hubtool("turns", "--since", "1h").seconds
    afresh = machine(scratch, scratch / "long").hubtool("turns", "--since", "1h").seconds
    show("One turn appended to a 200 MB log", resumed / afresh, 0.5, "× reading it anew")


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


def search(scratch: Path) -> None:
    for seed in range(2_800):
        log = Log(scratch / "said", seed, NOW - timedelta(hours=3 * (2_801 - seed)))
        for _ in range(20):
            log.say(wording.item(log.chance))
        log.save()
    hub = machine(scratch, scratch / "said")
    hub.hubtool(*BACKFILL)
    memories = sum(path.read_bytes().count(b'"remembered"') for path in hub.hub.glob(".hubtool/ledger/*.jsonl"))
    ratio = hub.against_bare_python(HUBTOOL, "search", "invoice sqlite")
    show(f"search among {memories:,} memories", ratio, 20, "× python -c pass")


CASES: dict[str, Callable[[Path], object]] = {
    case.__name__: case for case in (first_consolidation, ten_times, nothing_new, appended_turn, notes, search)
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "cases", nargs="*", metavar="CASE", help=f"any of {', '.join(CASES)}; ten_times needs 8 GB of disk"
    )
    with tempfile.TemporaryDirectory(prefix="hubtool-bench-") as scratch:
        for name in parser.parse_args().cases or CASES:
            CASES[name](Path(scratch))


if __name__ == "__main__":
    main()
