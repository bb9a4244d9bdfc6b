"""The two rules that run with a consolidation. A rule's crash, or a fault in its settings, becomes a finding."""

from collections.abc import Mapping
from typing import NamedTuple

from hubtool.check.registry import built_in_rule
from hubtool.check.runner import run_rule, scope_of
from hubtool.check.snapshot import Snapshot, folder_reader
from hubtool.errors import HubtoolError
from hubtool.findings import Finding
from hubtool.hub.location import Hub
from hubtool.markdown.escape import escape
from hubtool.rules import frontmatter, stale_project


class Audit(NamedTuple):
    findings: list[Finding]  # what `check` would report
    lines: list[str]  # what consolidation says


def audit_frontmatter(hub: Hub, pending: Mapping[str, bytes]) -> Audit:
    """The lines include the files that `check` exempts. `pending` files are judged as they are about to be."""
    try:
        rule = built_in_rule(hub.config, "frontmatter")
    except HubtoolError as error:
        return _misconfigured("frontmatter", error)
    scope = scope_of(rule, hub, _top_level(hub, pending), {})
    verdict = run_rule(rule, scope)
    faults = ((note, frontmatter.missing_fields(note, rule.options)) for note in scope.notes())
    lines = (f"- {escape(note.name)}: missing fields: {', '.join(missing)}" for note, missing in faults if missing)
    return Audit(verdict.findings, list(lines) if verdict.outcome == "ran" else [])


def audit_projects(hub: Hub) -> Audit:
    try:
        rule = built_in_rule(hub.config, "stale-project")
    except HubtoolError as error:
        return _misconfigured("stale-project", error)
    findings = run_rule(rule, scope_of(rule, hub, _top_level(hub, {}), {})).findings
    return Audit(findings, [found.message for found in findings if found.message.endswith(stale_project.ADVICE)])


def _top_level(hub: Hub, pending: Mapping[str, bytes]) -> Snapshot:
    names = sorted({path.name for path in hub.root.glob("[!.]*.[mM][dD]") if path.is_file()} | pending.keys())
    read = folder_reader(hub)
    return Snapshot(names, names, lambda name: pending[name] if name in pending else read(name))


def _misconfigured(rule_id: str, error: HubtoolError) -> Audit:
    return Audit([Finding(rule_id, ".", 1, "warning", str(error))], [])
