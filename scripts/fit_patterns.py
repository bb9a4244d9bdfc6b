"""Fit the weights that say whether a group of mentions is a pattern, and cross-validate them by home.

    python scripts/fit_patterns.py HOMES LABELS [--without NAME ...]

HOMES holds `<name>/projects/` for each person. LABELS holds `<name>.json`, whose "groups" are objects with "turns" and
"grade" ("must" or "may"). The homes after --without shape nothing, and are scored at the end.
"""

import argparse
import json
from collections import Counter
from pathlib import Path
from typing import NamedTuple

import numpy
from sklearn.feature_extraction import DictVectorizer
from sklearn.linear_model import LogisticRegression

from hubtool.agents.discover import find_logs
from hubtool.agents.projects import ProjectNamer
from hubtool.agents.reading import read_logs
from hubtool.config import Projects
from hubtool.extract.found import Mention
from hubtool.extract.patterns.described import family
from hubtool.extract.patterns.find import choose
from hubtool.extract.patterns.groups import PAIR, Group, candidates
from hubtool.extract.patterns.mentions import find_mentions
from hubtool.extract.patterns.scorer import Background, features, score

WEIGHTS = Path(__file__).parents[1] / "hubtool/extract/data/patterns/weights.tsv"
PURITY = 0.7
REGULARITY = 0.05


class Home(NamedTuple):
    background: Background
    groups: list[tuple[Group, dict[str, float]]]
    labelled: list[tuple[set[str], bool]]  # each group's turns, and whether it must be found


def read_mentions(logs: Path) -> list[Mention]:
    sessions = read_logs(find_logs([logs]), ProjectNamer(Projects(), logs)).sessions
    mentions = (mention for session in sessions for mention in find_mentions(session, lambda turn: True))
    return sorted(mentions, key=lambda mention: mention.evidence.at)


def home_of(mentions: list[Mention], labels: Path) -> Home:
    background, listed = Background(mentions), json.loads(labels.read_text(encoding="utf-8"))["groups"]
    groups = [(group, features(group, background)) for group in candidates(mentions) if family(group.kind) == "request"]
    return Home(background, groups, [(set(group["turns"]), group["grade"] == "must") for group in listed])


def judged(group: Group) -> set[str]:
    """A turn with no row id cannot be labelled."""
    return {turn for turn in group.turns if not turn.startswith("queue-")}


def fit(homes: list[Home]) -> dict[str, float]:
    """A logistic regression on how much of each group lies in one labelled group."""
    rows, targets, weights = [], [], []
    for home in homes:
        for group, found in home.groups:
            if len(turns := judged(group)) > 1:
                purity = max((len(turns & labelled) for labelled, _ in home.labelled), default=0) / len(turns)
                rows.append(found)
                targets.append(min(max((purity - 0.5) / 0.4, 0), 1))
                weights.append(1 if len(turns) == 2 or group.key.startswith(PAIR) else 3)
    vectorizer = DictVectorizer(sparse=False)
    table = vectorizer.fit_transform(rows)
    names = vectorizer.feature_names_
    scale = 1 / numpy.maximum(table.std(axis=0), 0.1)
    right = numpy.array(weights) * targets
    model = LogisticRegression(C=REGULARITY, max_iter=1000).fit(
        numpy.vstack([(table - table.mean(axis=0)) * scale] * 2),
        [1] * len(rows) + [0] * len(rows),
        sample_weight=numpy.concatenate([right, weights - right]),
    )
    slopes = model.coef_[0] * scale
    fitted = dict(zip(names, slopes, strict=True)) | {"bias": model.intercept_[0] - slopes @ table.mean(axis=0)}
    return {name: round(float(weight), 3) for name, weight in fitted.items()}


def tally(home: Home, weights: dict[str, float]) -> Counter[str]:
    chosen = choose([(score(found, weights), group) for group, found in home.groups], [], home.background)
    unclaimed = list(home.labelled)
    counts = Counter(needed=sum(must for _, must in unclaimed))
    for turns in sorted((turns for turns in map(judged, chosen) if len(turns) >= 3), key=len, reverse=True):
        counts["said"] += 1
        best = max(unclaimed, key=lambda group: len(turns & group[0]), default=(set(), False))
        if len(turns & best[0]) / len(turns) >= PURITY:
            unclaimed.remove(best)
            counts.update(right=1, found=best[1])
    return counts


def figures(tallies: list[Counter[str]]) -> str:
    total = sum(tallies, Counter())
    precision, recall = total["right"] / max(total["said"], 1), total["found"] / max(total["needed"], 1)
    return f"precision {precision:.2f} of {total['said']}, recall {recall:.2f} of {total['needed']}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("homes", type=Path)
    parser.add_argument("labels", type=Path)
    parser.add_argument("--without", nargs="*", default=[])
    arguments = parser.parse_args()
    homes = {
        file.stem: home_of(read_mentions(arguments.homes / file.stem / "projects"), file)
        for file in sorted(arguments.labels.glob("*.json"))
    }
    fitting = [home for name, home in homes.items() if name not in arguments.without]
    left_out = [tally(home, fit([other for other in fitting if other is not home])) for home in fitting]
    print("each home left out:", figures(left_out))
    weights = fit(fitting)
    rows = "".join(f"{weight}\t{name}\n" for name, weight in sorted(weights.items()))
    WEIGHTS.write_text(f"# Written by scripts/fit_patterns.py, from {len(fitting)} homes.\n{rows}", encoding="utf-8")
    if arguments.without:
        print("homes that shaped nothing:", figures([tally(homes[name], weights) for name in arguments.without]))


if __name__ == "__main__":
    main()
