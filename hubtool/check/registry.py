"""Finds the rules (built in, from other packages, and from the config) and applies the hub's settings to them."""

import pkgutil
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from importlib import import_module
from types import ModuleType
from typing import Any, Literal, NoReturn

import msgspec

import hubtool.rules
from hubtool.check.globs import matcher
from hubtool.config import CONFIG_FILE, Config, CustomRule, Settings, read_settings
from hubtool.errors import HubtoolError
from hubtool.rules import Problem, Scope
from hubtool.rules._api import numbered

ENTRY_POINT_GROUP = "hubtool.rules"
Level = Literal["error", "warning", "off"]


class UnknownRule(HubtoolError):
    """A rule was asked for that does not exist."""


class NoOptions(Settings, frozen=True):
    pass


class _Common(msgspec.Struct, frozen=True):
    """The keys that every rule's table takes."""

    severity: Level | None = None
    exclude: tuple[str, ...] = ()


@dataclass(frozen=True)
class Rule:
    id: str
    doc: str
    severity: Level
    files: Sequence[str]
    check: Callable[[Scope, Any], Iterable[Problem]]
    options: Any  # None when the rule could not be loaded
    exclude: Sequence[str] = ()

    @property
    def summary(self) -> str:
        return self.doc.partition("\n")[0]


def load_rules(config: Config, only: Sequence[str] = ()) -> list[Rule]:
    """Every rule, or those named, with its settings. Rules that are off are included."""
    rules: dict[str, Rule] = {}
    for rule in [*map(_built_in, _built_in_ids()), *_from_packages(), *map(_from_config, config.custom_rules)]:
        if rules.setdefault(rule.id, rule) is not rule:
            raise HubtoolError(f"Two rules are named {rule.id}. Rename the one in {CONFIG_FILE} or in a package.")
    known = f"The rules are: {', '.join(rules)}."
    if unknown := [name for name in config.rules if name not in rules]:
        raise HubtoolError(f"{CONFIG_FILE}: [rules.{unknown[0]}] names no rule. {known}")
    if unknown := [name for name in only if name not in rules]:
        raise UnknownRule(f"There is no rule named {unknown[0]}. {known}")
    configured = [_configured(rule, config) for rule in rules.values()]
    return [rule for rule in configured if rule.id in only or not only]


def built_in_rule(config: Config, rule_id: str) -> Rule:
    """One built-in rule with its settings, without loading any other."""
    return _configured(_built_in(rule_id), config)


def _built_in_ids() -> list[str]:
    modules = pkgutil.iter_modules(hubtool.rules.__path__)
    return sorted(module.name.replace("_", "-") for module in modules if not module.name.startswith("_"))


def _built_in(rule_id: str) -> Rule:
    return _from_module(rule_id, partial(import_module, f"hubtool.rules.{rule_id.replace('-', '_')}"))


def _from_packages() -> list[Rule]:
    from importlib.metadata import entry_points

    points = sorted(entry_points(group=ENTRY_POINT_GROUP), key=lambda point: point.name)
    return [_from_module(point.name, point.load) for point in points]


def _from_module(rule_id: str, load: Callable[[], ModuleType]) -> Rule:
    try:
        module = load()
        severity = msgspec.convert(getattr(module, "SEVERITY", "error"), Level)
        files = msgspec.convert(getattr(module, "FILES", ("*.md",)), tuple[str, ...])
        options = getattr(module, "Options", NoOptions)()
        return Rule(rule_id, (module.__doc__ or "").strip(), severity, files, module.check, options)
    except (Exception, SystemExit) as error:
        return Rule(rule_id, f"Could not be loaded: {error!r}", "error", ("**",), partial(_raise, error), None)


def _raise(error: BaseException, scope: Scope, options: None) -> NoReturn:
    raise error


def _from_config(custom: CustomRule) -> Rule:
    where = f"{CONFIG_FILE}: the custom rule {custom.id!r}"
    if not re.fullmatch(r"\w[\w.-]*", custom.id):
        raise HubtoolError(f"{where} needs an id of letters, digits and hyphens.")
    if not custom.require and not custom.forbid:
        raise HubtoolError(f"{where} checks nothing. Give it `require` or `forbid`.")
    try:
        re.compile(custom.require or "")
        re.compile(custom.forbid or "")
    except (re.error, RecursionError, OverflowError) as error:
        raise HubtoolError(f"{where} has an invalid regular expression: {error}. Correct it.") from None
    demands = {"requires": custom.require, "forbids": custom.forbid}
    demanded = " and ".join(f"{verb} `{regex}`" for verb, regex in demands.items() if regex)
    doc, check = f"The config {demanded} in {custom.files}.\n\n{custom.message}".strip(), partial(_check_regex, custom)
    return Rule(custom.id, doc, custom.severity, (custom.files,), check, NoOptions(), custom.exclude)


def _check_regex(rule: CustomRule, scope: Scope, options: object) -> Iterator[Problem]:
    for note in map(scope.note, scope.files):
        if note.unreadable:
            continue
        if rule.require and not re.search(rule.require, note.text, re.MULTILINE):
            yield Problem(note.name, 1, rule.message or f"nothing matches `{rule.require}`. Add it.")
        if rule.forbid:
            for line in {line for line, _ in numbered(re.compile(rule.forbid, re.MULTILINE), note.text)}:
                yield Problem(note.name, line, rule.message or f"matches the forbidden `{rule.forbid}`. Remove it.")


def _configured(rule: Rule, config: Config) -> Rule:
    table = config.rules.get(rule.id, {})
    own = {key: value for key, value in table.items() if key not in _Common.__struct_fields__}
    try:
        common = msgspec.convert(table, _Common)
        options = rule.options and read_settings(own, type(rule.options), f"{CONFIG_FILE}: [rules.{rule.id}]")
        matcher(rule.files, [*rule.exclude, *common.exclude])
    except (msgspec.ValidationError, re.error) as error:
        fault = str(error).replace("`$.", "`").replace("`severity`", '`severity` ("error", "warning" or "off")')
        raise HubtoolError(f"{CONFIG_FILE}: [rules.{rule.id}]: {fault}. Correct or remove that setting.") from None
    exclude = (*rule.exclude, *common.exclude)
    return replace(rule, severity=common.severity or rule.severity, exclude=exclude, options=options)
