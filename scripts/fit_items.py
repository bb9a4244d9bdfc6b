"""Fit the item model to labelled homes, and print its figures on homes that it has not seen.

    python scripts/fit_items.py HOMES LABELS [--check NAME ...] [--write]

HOMES holds `<name>/projects/` for each person. LABELS holds `<name>.json`, whose "labels" are objects with "turn",
"kind", "grade" ("must" or "may"), "gist" and perhaps "anchor". It needs scikit-learn: `pip install -e '.[fit]'`.
"""

import argparse
import json
import tomllib
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from random import Random
from typing import NamedTuple

from msgspec.structs import replace
from sklearn.feature_extraction import DictVectorizer
from sklearn.linear_model import LogisticRegression

from hubtool.agents.discover import find_logs
from hubtool.agents.projects import ProjectNamer
from hubtool.agents.reading import read_logs
from hubtool.agents.session import Session, Turn
from hubtool.config import Projects
from hubtool.extract.items.answers import statements_of
from hubtool.extract.items.find import find_items
from hubtool.extract.items.scorer import Weights, statement_features, turn_features
from hubtool.extract.items.statements import Statement
from hubtool.text.words import terms

WEIGHTS = Path(__file__).resolve().parents[1] / "hubtool" / "extract" / "data" / "item_weights.tsv"
HEADER = "# Written by scripts/fit_items.py. items/scorer.py explains the columns.\n"
SAYINGS = Path(__file__).with_name("item_examples.toml")

KINDS = ("", "preference", "todo")  # the model's columns; the first is any kind
THRESHOLDS = (2.2, -0.3, -1.8)  # of the summed log odds, chosen by cross-validation
TURN_SHARES = (1.2, 0.8, 0.8)
REGULARISATION = 0.3
SCALES = {"word": 0.4, "verb": 0.3, "reply": 0.25, "with": 0.5, "opens": 0.4, "pair": 0.5, "has": 0.6}
WORDS = ("word", "verb", "reply")
FEWEST_HOMES = 3  # that must use a word for it to be a feature
MOST_FEATURES = 900
MUST_WEIGHT = 2.0
SAYING_WEIGHT = 1.6
BESIDE_WEIGHT = 0.4  # of an unlabelled statement in a labelled turn
FOLDS = 5


class Label(NamedTuple):
    kind: str
    must: bool
    gist: str = ""
    anchor: str = ""


class Example(NamedTuple):
    """A turn's features and its statements', with the labels that each statement earns."""

    turn: set[str]
    statements: list[set[str]]
    labels: list[list[Label]]
    weight: float


class Home(NamedTuple):
    name: str
    sessions: list[Session]
    labels: dict[str, list[Label]]  # by turn
    examples: list[Example]


def is_judged(turn: Turn) -> bool:
    return not turn.id.startswith("queue-")


def exchanges(sessions: list[Session]) -> Iterator[tuple[Turn | None, Turn]]:
    for session in sessions:
        yield from (pair for pair in zip([None, *session.turns], session.turns, strict=False) if is_judged(pair[1]))


def load_home(folder: Path, label_file: Path) -> Home:
    sessions = read_logs(find_logs([folder / "projects"]), ProjectNamer(Projects(), folder)).sessions
    return home_of(folder.name, sessions, json.loads(label_file.read_text(encoding="utf-8"))["labels"])


def home_of(name: str, sessions: list[Session], listed: list[dict[str, str]]) -> Home:
    labels: dict[str, list[Label]] = {}
    for each in listed:
        if each["kind"] != "machine":
            label = Label(each["kind"], each["grade"] == "must", each["gist"], each.get("anchor", ""))
            labels.setdefault(each["turn"], []).append(label)
    examples = [example_of(turn, previous, labels.get(turn.id, [])) for previous, turn in exchanges(sessions)]
    return Home(name, sessions, labels, [each for each in examples if each])


def example_of(turn: Turn, previous: Turn | None, labels: list[Label], weight: float = 1) -> Example | None:
    """Labels belong to turns. Within one, the statements closest to a label's anchor and gist earn it."""
    if not (statements := statements_of(turn, previous)):
        return None
    earned: list[list[Label]] = [[] for _ in statements]
    for label in labels:
        closeness = [
            closeness_of(label, statement, turn.text[statement.start : statement.end]) for statement in statements
        ]
        for own, value in zip(earned, closeness, strict=True):
            own += [label] * (value >= 0.8 * max(closeness))
    features = list(map(statement_features, statements))
    return Example(turn_features(turn, statements, previous), features, earned, weight)


def closeness_of(label: Label, statement: Statement, quote: str) -> float:
    said, anchor, gist = (
        terms(f"{quote} {statement.question} {statement.option}"),
        terms(label.anchor),
        terms(label.gist),
    )
    is_quoted = bool(label.anchor) and (label.anchor in quote or quote in label.anchor)
    shares = 3 * len(anchor & said) / max(len(anchor), 1) + 2 * len(gist & said) / max(len(gist), 1)
    return shares + 3 * is_quoted + 0.2 * (statement.source not in ("said", "typed")) + 0.1 * (not statement.asks)


def invented(homes: Sequence[Home]) -> list[Example]:
    """Each saying by itself, in the place of a real turn, and after one that has no label."""
    chance, found = Random(0), []
    real = [(*pair, pair[1].id in home.labels) for home in homes for pair in exchanges(home.sessions)]
    idle = [turn for _, turn, is_labelled in real if turn.channel == "prompt" and not is_labelled]
    idle = [turn for turn in idle if len(turn.text) < 200 and turn.text.endswith((".", "?"))]
    for kind, sayings in tomllib.loads(SAYINGS.read_text(encoding="utf-8")).items():
        for saying in sayings.strip().splitlines():
            labels = [] if kind == "nothing" else [Label(kind, True, anchor=saying)]
            before, _, saying = saying.replace(" / ", "\n").rpartition(" => ")
            first, second = chance.sample(idle, 2)
            bare = Turn("", first.at, "prompt", saying, before=before)
            turns = [
                (bare, first if before else None),
                (replace(first, text=saying, before=before or first.before), first),
            ]
            turns += [] if before else [(replace(second, text=f"{second.text} {saying}"), second)]
            found += [example_of(turn, previous, labels, SAYING_WEIGHT) for turn, previous in turns]
    return [each for each in found if each]


def fit(homes: Sequence[Home]) -> Weights:
    """Fits twice: the second time on the features that mattered most."""
    users = Counter(name for home in homes for name in set().union(*map(features_of, home.examples)))
    examples = [each for home in homes for each in home.examples] + invented(homes)
    counts = Counter(name for each in examples for name in features_of(each))
    allowed = {name for name in counts if users[name] >= FEWEST_HOMES or name.partition(":")[0] not in WORDS}
    weights = fit_columns(examples, allowed)
    ranked = sorted(weights, key=lambda name: (-max(map(abs, weights[name])) * counts[name] ** 0.25, name))
    return fit_columns(examples, {"bias", *ranked[:MOST_FEATURES]})


def features_of(example: Example) -> set[str]:
    return example.turn.union(*example.statements)


def fit_columns(examples: list[Example], allowed: set[str]) -> Weights:
    """One logistic regression for each kind over statements, and one over turns."""
    scales = {name: SCALES.get(name.partition(":")[0], 1) for name in allowed}
    by_statement = [
        (each.turn | features, labels, each.weight * (BESIDE_WEIGHT if any(each.labels) and not labels else 1))
        for each in examples
        for features, labels in zip(each.statements, each.labels, strict=True)
    ]
    by_turn = [(features_of(each), [label for own in each.labels for label in own], each.weight) for each in examples]
    vectorizer, columns = DictVectorizer().fit([scales]), []
    for rows, shares, thresholds in ((by_statement, (1, 1, 1), (0, 0, 0)), (by_turn, TURN_SHARES, THRESHOLDS)):
        matrix = vectorizer.transform({name: scales[name] for name in row[0] & allowed} for row in rows)
        matrix.indices, matrix.indptr = matrix.indices.astype("int32"), matrix.indptr.astype("int32")
        for kind, share, threshold in zip(KINDS, shares, thresholds, strict=True):
            earned = [[label for label in row[1] if kind in ("", label.kind)] for row in rows]
            weights = [
                row[2] * (MUST_WEIGHT if any(label.must for label in own) else 1)
                for row, own in zip(rows, earned, strict=True)
            ]
            model = LogisticRegression(C=REGULARISATION, solver="liblinear", intercept_scaling=5, random_state=0)
            model.fit(matrix, list(map(bool, earned)), sample_weight=weights)
            column = dict(zip(vectorizer.feature_names_, model.coef_[0] * share, strict=True))
            column["bias"] += model.intercept_[0] * share - threshold
            columns.append(column)
    return {name: tuple(round(100 * column[name] * scales[name]) for column in columns) for name in allowed}


def report(scored: Sequence[tuple[Home, Weights]]) -> None:
    """An item is right if its turn has a label. A turn with a `must` label is found if it gives an item."""
    totals: dict[str, Counter[str]] = {}
    for home, weights in scored:
        items = [item for session in home.sessions for item in find_items(session, is_judged, weights)]
        for kind in ("", "decision", "preference", "todo"):
            turns = [item.evidence[0].turn for item in items if kind in ("", item.kind)]
            labels = [(turn, label) for turn, own in home.labels.items() for label in own if kind in ("", label.kind)]
            needed, allowed = {turn for turn, label in labels if label.must}, dict(labels)
            right, found = sum(turn in allowed for turn in turns), len(needed.intersection(turns))
            for row in [kind] if kind else ["all", f"home {home.name}"]:
                totals.setdefault(row, Counter()).update(said=len(turns), right=right, needed=len(needed), found=found)
    for row, counts in sorted(totals.items(), key=lambda pair: " " not in pair[0]):
        precision, recall = counts["right"] / max(counts["said"], 1), counts["found"] / max(counts["needed"], 1)
        print(f"{row:<20} precision {precision:.2f} of {counts['said']:<4} recall {recall:.2f} of {counts['needed']}")


def cross_fitted(homes: Sequence[Home]) -> list[tuple[Home, Weights]]:
    """Each home, with weights that were fitted without it."""
    by_size = sorted(homes, key=lambda home: len(home.examples))
    fitted = [fit([home for at, home in enumerate(by_size) if at % FOLDS != fold]) for fold in range(FOLDS)]
    return [(home, fitted[at % FOLDS]) for at, home in enumerate(by_size)]


def write(weights: Weights) -> None:
    rows = (f"{name}\t{' '.join(map(str, numbers))}\n" for name, numbers in sorted(weights.items()))
    WEIGHTS.write_text(HEADER + "".join(rows), encoding="utf-8", newline="\n")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("homes", type=Path)
    parser.add_argument("labels", type=Path)
    parser.add_argument("--check", nargs="+", default=[], metavar="NAME", help="score these, fitted on the others")
    parser.add_argument("--write", action="store_true", help="replace the package's weights, fitted on every home")
    arguments = parser.parse_args()
    homes = [load_home(arguments.homes / path.stem, path) for path in sorted(arguments.labels.glob("*.json"))]
    if unknown := set(arguments.check) - {home.name for home in homes}:
        parser.error(f"{arguments.labels} has no labels for {min(unknown)}")
    others = [home for home in homes if home.name not in arguments.check]
    if len(others) < FOLDS:
        parser.error(f"fitting needs the labels of {FOLDS} homes or more")
    if arguments.write:
        write(fit(homes))
    elif arguments.check:
        weights = fit(others)
        report([(home, weights) for home in homes if home.name in arguments.check])
    else:
        report(cross_fitted(homes))


if __name__ == "__main__":
    main()
