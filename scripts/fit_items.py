"""Rebuild the item scorer's weights from labelled homes, and print leave-one-home-out figures.

    python scripts/fit_items.py HOMES LABELS [--write]

HOMES holds `<name>/projects/` for each person. LABELS holds `<name>.json`, whose "labels" are objects with "turn",
"kind", "grade" ("must" or "may") and "gist". It needs scikit-learn: `pip install -e '.[fit]'`.
"""

import argparse
import json
from collections import Counter, defaultdict
from pathlib import Path
from typing import NamedTuple

from sklearn.feature_extraction import DictVectorizer
from sklearn.linear_model import LogisticRegression

from hubtool.config import Projects
from hubtool.extract.found import Candidate
from hubtool.extract.items import scorer
from hubtool.extract.items.find import find_items
from hubtool.extract.items.forms import form_of
from hubtool.extract.items.replies import statements_of
from hubtool.extract.items.unfinished import unfinished_items
from hubtool.logs.discover import find_logs
from hubtool.logs.projects import ProjectNamer
from hubtool.logs.reading import read_logs
from hubtool.logs.records import Session, Turn
from hubtool.text.words import terms

WEIGHTS = Path(__file__).resolve().parents[1] / "hubtool" / "extract" / "data" / "items" / "weights.tsv"
HEADER = "# Log odds that a statement is worth remembering. Written by scripts/fit_items.py.\n"
WORD_FEATURES = ("word:", "verb:")
FEWEST_HOMES = 3  # that must use a word for it to be a feature
REGULARISATION = 0.1
MUST_WEIGHT = 2.0
SMALLEST_WEIGHT = 0.02


class Label(NamedTuple):
    kind: str
    must: bool
    gist: str


class Example(NamedTuple):
    features: list[str]
    worth_keeping: bool
    weight: float


class Home(NamedTuple):
    name: str
    sessions: list[Session]
    labels: dict[str, list[Label]]  # by turn
    examples: list[Example]


def load_home(folder: Path, label_file: Path) -> Home:
    sessions = read_logs(find_logs([folder / "projects"]), ProjectNamer(Projects(), folder)).sessions
    labels: dict[str, list[Label]] = {}
    for label in json.loads(label_file.read_text(encoding="utf-8"))["labels"]:
        if label["kind"] != "machine":
            labels.setdefault(label["turn"], []).append(Label(label["kind"], label["grade"] == "must", label["gist"]))
    examples = []
    for session in sessions:
        for previous, turn in zip([None, *session.turns], session.turns, strict=False):
            if is_judged(turn.id):
                examples += examples_of(turn, previous, labels.get(turn.id, []))
    return Home(folder.name, sessions, labels, examples)


def is_judged(turn_id: str) -> bool:
    return not turn_id.startswith("queue-")


def examples_of(turn: Turn, previous: Turn | None, labels: list[Label]) -> list[Example]:
    """Labels belong to turns. Within a turn, the statements closest to the labels' gists count as meant."""
    statements = statements_of(turn, previous)
    shared = scorer.turn_features(turn, statements, previous)
    candidates = [each for each in statements if form_of(each, turn)]
    features = [shared + scorer.statement_features(each, form_of(each, turn)) for each in candidates]
    if not labels:
        return [Example(each, False, len(features) ** -0.5) for each in features]
    gist = terms(" ".join(label.gist for label in labels))
    overlaps = [len(gist & terms(each.content or each.quote)) for each in candidates]
    best = max(overlaps, default=0)
    weight = (MUST_WEIGHT if any(label.must for label in labels) else 1) / max(overlaps.count(best), 1)
    meant = [Example(each, True, weight) for each, overlap in zip(features, overlaps, strict=True) if overlap == best]
    beside = [Example(each, False, 0.3) for each, overlap in zip(features, overlaps, strict=True) if overlap == 0]
    return meant + (beside if best > 1 else [])


def scale(feature: str) -> float:
    """A smaller value holds a feature's weight closer to zero."""
    return 0.3 if feature.startswith(WORD_FEATURES) else 0.5 if feature.startswith("turn has:") else 1


def fit(homes: list[Home]) -> dict[str, float]:
    users = Counter(feature for home in homes for feature in {f for each in home.examples for f in each.features})
    kept = {
        feature for feature, count in users.items() if count >= FEWEST_HOMES or not feature.startswith(WORD_FEATURES)
    }
    examples = [each for home in homes for each in home.examples]
    vectorizer = DictVectorizer()
    rows = vectorizer.fit_transform({f: scale(f) for f in each.features if f in kept} for each in examples)
    model = LogisticRegression(C=REGULARISATION, max_iter=1_000)
    model.fit(rows, [each.worth_keeping for each in examples], sample_weight=[each.weight for each in examples])
    weights = {f: float(weight) * scale(f) for f, weight in zip(vectorizer.feature_names_, model.coef_[0], strict=True)}
    weights["bias"] += float(model.intercept_[0])
    return {feature: round(weight, 2) for feature, weight in weights.items() if abs(weight) >= SMALLEST_WEIGHT}


def items_of(home: Home, weights: scorer.Weights) -> list[Candidate]:
    def judged(turn: Turn) -> bool:
        return is_judged(turn.id)

    return [
        item for each in home.sessions for item in find_items(each, judged, weights) + unfinished_items(each, judged)
    ]


def tally(home: Home, items: list[Candidate], kind: str = "") -> Counter[str]:
    """An item is right if its turn has a label. A turn with a `must` label is found if an item cites it."""
    items = [item for item in items if kind in ("", item.kind)]
    labels = [(turn, label) for turn, each in home.labels.items() for label in each if kind in ("", label.kind)]
    allowed, needed = {turn for turn, _ in labels}, {turn for turn, label in labels if label.must}
    cited = {source.turn for item in items for source in item.evidence[:3]}
    right = sum(item.evidence[0].turn in allowed for item in items)
    return Counter(said=len(items), right=right, needed=len(needed), found=len(needed & cited))


def report(name: str, counts: Counter[str]) -> None:
    precision, recall = counts["right"] / max(counts["said"], 1), counts["found"] / max(counts["needed"], 1)
    print(f"{name:<16} precision {precision:.3f} of {counts['said']:<4} recall {recall:.3f} of {counts['needed']}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("homes", type=Path)
    parser.add_argument("labels", type=Path)
    parser.add_argument("--write", action="store_true", help="replace the weights in the package")
    arguments = parser.parse_args()
    homes = [load_home(arguments.homes / path.stem, path) for path in sorted(arguments.labels.glob("*.json"))]
    if len(homes) <= FEWEST_HOMES:
        parser.error(f"{arguments.labels} must hold the labels of more than {FEWEST_HOMES} homes")
    totals: dict[str, Counter[str]] = defaultdict(Counter)
    for home in homes:
        items = items_of(home, fit([other for other in homes if other is not home]))
        report(home.name, tally(home, items))
        for kind in ("decision", "preference", "todo", ""):
            totals[kind].update(tally(home, items, kind))
    for kind, counts in totals.items():
        report(kind or "all", counts)
    if arguments.write:
        rows = (f"{weight:+.2f}\t{feature}\n" for feature, weight in sorted(fit(homes).items()))
        WEIGHTS.write_text(HEADER + "".join(rows), encoding="utf-8", newline="\n")


if __name__ == "__main__":
    main()
