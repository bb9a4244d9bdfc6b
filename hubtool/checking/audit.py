"""The two rules that run after a consolidation."""

from typing import NamedTuple

from hubtool.checking.registry import built_in_rule
from hubtool.checking.runner import run_rule, scope_of
from hubtool.checking.snapshot import Snapshot, folder_reader
from hubtool.errors import HubtoolError
from hubtool.findings import Finding
from hubtool.hub.location import Hub
from hubtool.markdown.escape import escape
from hubtool.rules import frontmatter, stale_project


class Audit(NamedTuple):
    frontmatter_lines: list[str]  # for the audit file; these include the files that `check` exempts
    findings: list[Finding]  # what `check` would report for the two rules
    stale: list[str]


def audit(hub: Hub) -> Audit:
    """A rule's crash, or a fault in its settings, becomes a finding."""
    names = sorted(path.name for path in hub.root.glob("*.[mM][dD]") if path.is_file())
    snapshot = Snapshot(names, names, folder_reader(hub))
    result = Audit([], [], [])
    for rule_id in ("frontmatter", "stale-project"):
        try:
            rule = built_in_rule(hub.config, rule_id)
        except HubtoolError as error:
            result.findings.append(Finding(rule_id, ".", 1, "warning", str(error)))
            continue
        scope = scope_of(rule, hub, snapshot, {})
        verdict = run_rule(rule, scope)
        result.findings.extend(verdict.findings)
        if rule_id == "stale-project":
            messages = (finding.message for finding in verdict.findings)
            result.stale.extend(message for message in messages if message.endswith(stale_project.ADVICE))
        elif verdict.outcome == "ran":
            for note in scope.notes():
                if missing := frontmatter.missing_fields(note, rule.options):
                    result.frontmatter_lines.append(f"- {escape(note.name)}: missing fields: {', '.join(missing)}")
    return result
