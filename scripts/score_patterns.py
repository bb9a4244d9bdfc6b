"""Score pattern finding on labelled homes, as it is set and with its thresholds chosen leave-one-home-out.

    python scripts/score_patterns.py HOMES LABELS

HOMES holds `<name>/projects/` for each person. LABELS holds `<name>.json`, whose "groups" are objects with "turns" and
"grade" ("must" or "may"). docs/patterns.md defines the figures.
"""

import argparse
import json
from collections import Counter
from itertools import product
from pathlib import Path
from typing import NamedTuple

from hubtool.config import Projects
from hubtool.extract.found import Mention
from hubtool.extract.patterns import find as patterns
from hubtool.extract.patterns import groups
from hubtool.extract.patterns.mentions import find_mentions
from hubtool.logs.discover import find_logs
from hubtool.logs.projects import ProjectNamer
from hubtool.logs.reading import read_logs

PURITY = 0.7


class Thresholds(NamedTuple):
    likeness: float
    loose_share: float
    reworded_share: float


class Home(NamedTuple):
    mentions: list[Mention]
    labelled: list[tuple[set[str], bool]]  # each group's turns, and whether it must be found


def read_home(logs: Path, labels: Path) -> Home:
    sessions = read_logs(find_logs([logs]), ProjectNamer(Projects(), logs)).sessions
    mentions = [mention for session in sessions for mention in find_mentions(session, lambda turn: True)]
    listed = json.loads(labels.read_text(encoding="utf-8"))["groups"]
    labelled = [(set(group["turns"]), group["grade"] == "must") for group in listed]
    return Home(sorted(mentions, key=lambda mention: mention.evidence.at), labelled)


def tally(home: Home, thresholds: Thresholds) -> Counter[str]:
    patterns.LIKENESS["request"], groups.LOOSE_SHARE, groups.REWORDED_SHARE = thresholds
    found = [pattern for pattern in patterns.find_recurrences(home.mentions, []) if pattern.kind in ("habit", "rule")]
    # A turn with no row id cannot be labelled.
    sources = [{said.turn for said in pattern.evidence if not said.turn.startswith("queue-")} for pattern in found]
    unclaimed = list(home.labelled)
    counts = Counter(needed=sum(must for _, must in unclaimed))
    for turns in sorted((turns for turns in sources if len(turns) >= 3), key=len, reverse=True):
        counts["said"] += 1
        best = max(unclaimed, key=lambda group: len(turns & group[0]), default=(set(), False))
        if len(turns & best[0]) / len(turns) >= PURITY:
            unclaimed.remove(best)
            counts.update(right=1, found=best[1])
    return counts


def figures(tallies: list[Counter[str]]) -> tuple[float, float]:
    total = sum(tallies, Counter())
    return total["right"] / max(total["said"], 1), total["found"] / max(total["needed"], 1)


def merit(tallies: list[Counter[str]]) -> float:
    precision, recall = figures(tallies)
    return 2 * precision + recall


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("homes", type=Path)
    parser.add_argument("labels", type=Path)
    arguments = parser.parse_args()
    files = sorted(arguments.labels.glob("*.json"))
    homes = [read_home(arguments.homes / file.stem / "projects", file) for file in files]
    current = Thresholds(patterns.LIKENESS["request"], groups.LOOSE_SHARE, groups.REWORDED_SHARE)
    print("as set: precision {:.2f}, recall {:.2f}".format(*figures([tally(home, current) for home in homes])))
    grid = [Thresholds(*values) for values in product((0.4, 0.5, 0.6, 0.7), (0, 0.04, 0.08, 0.16), (0, 0.03, 0.06))]
    table = {thresholds: [tally(home, thresholds) for home in homes] for thresholds in grid}
    held_out = []
    for place, file in enumerate(files):
        chosen = max(grid, key=lambda thresholds: merit(table[thresholds][:place] + table[thresholds][place + 1 :]))
        held_out.append(table[chosen][place])
        print(f"  {file.stem}: {chosen}")
    print("leave-one-home-out: precision {:.2f}, recall {:.2f}".format(*figures(held_out)))


if __name__ == "__main__":
    main()
