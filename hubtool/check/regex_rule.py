"""The rules that a person writes in the config: require or forbid a regular expression."""

import re
from collections.abc import Iterator

from hubtool.config import CustomRule
from hubtool.rules import Problem, Scope
from hubtool.rules._api import numbered


def check_regex(rule: CustomRule, scope: Scope, options: object) -> Iterator[Problem]:
    for note in map(scope.note, scope.files):
        if note.unreadable:
            continue
        if rule.require and not re.search(rule.require, note.text, re.MULTILINE):
            yield Problem(note.name, 1, rule.message or f"nothing matches `{rule.require}`. Add it.")
        if rule.forbid:
            for line in {line for line, _ in numbered(re.compile(rule.forbid, re.MULTILINE), note.text)}:
                yield Problem(note.name, line, rule.message or f"matches the forbidden `{rule.forbid}`. Remove it.")


def describe(rule: CustomRule) -> str:
    demands = [f"{verb} `{regex}`" for verb, regex in (("requires", rule.require), ("forbids", rule.forbid)) if regex]
    return f"The config {' and '.join(demands)} in {rule.files}.\n\n{rule.message}".strip()
