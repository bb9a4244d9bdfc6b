"""Runs rules over a hub. It never changes a file."""

from collections.abc import Sequence
from contextlib import nullcontext
from typing import Literal, NamedTuple

from hubtool.agents.redact import admit
from hubtool.check.adoption import excused
from hubtool.check.globs import matcher
from hubtool.check.registry import Rule, load_rules
from hubtool.check.snapshot import Snapshot, folder_snapshot, index_snapshot
from hubtool.findings import Finding, Severity
from hubtool.hub.location import Hub
from hubtool.rules import Note, Scope
from hubtool.terminal import printable

Outcome = Literal["ran", "off", "no files", "crashed", "out of time"]  # only the Stop hook has a time limit


class Verdict(NamedTuple):
    rule: str
    outcome: Outcome
    findings: list[Finding]


class Report(NamedTuple):
    verdicts: list[Verdict]

    @property
    def findings(self) -> list[Finding]:
        return [finding for verdict in self.verdicts for finding in verdict.findings]


def check_hub(
    hub: Hub, *, rules: Sequence[str] = (), files: Sequence[str] | None = None, staged: bool = False
) -> Report:
    """Run the named rules, or all, on the named files and folders, or all. `files` are relative to the hub."""
    loaded = load_rules(hub.config, rules)
    with index_snapshot(hub) if staged else nullcontext(folder_snapshot(hub)) as snapshot:
        if files is not None and "." not in files:
            named, folders = set(files), tuple(f"{name}/" for name in files)
            chosen = [name for name in snapshot.all_files if name in named]
            below = [name for name in snapshot.to_check if name not in named and name.startswith(folders)]
            snapshot = snapshot._replace(to_check=sorted(chosen + below))
        notes: dict[str, Note] = {}
        return Report([run_rule(rule, scope_of(rule, hub, snapshot, notes)) for rule in loaded])


def scope_of(rule: Rule, hub: Hub, snapshot: Snapshot, notes: dict[str, Note]) -> Scope:
    applies_to = matcher(rule.files, rule.exclude)
    files = list(filter(applies_to, snapshot.to_check))
    return Scope(hub, files, snapshot.all_files, applies_to, snapshot.read, snapshot.search, notes)


def run_rule(rule: Rule, scope: Scope) -> Verdict:
    if rule.severity == "off":
        return Verdict(rule.id, "off", [])
    if not scope.files:
        return Verdict(rule.id, "no files", [])
    outcome: Outcome = "ran"
    findings, files = [], set(scope.files)
    try:
        for file, line, message in rule.check(scope, rule.options):
            if file in files:  # a commit fails only for faults in its own files
                findings.append(_finding(rule.id, file, line, rule.severity, message))
        findings = excused(scope.hub, findings)
    except (Exception, SystemExit) as error:
        outcome = "crashed"
        message = f'the rule crashed: {error!r}. Report that, or set severity = "off" under [rules.{rule.id}].'
        findings.append(_finding(rule.id, ".", 1, rule.severity, message))
    return Verdict(rule.id, outcome, sorted(set(findings), key=lambda found: (found.file, found.line, found.message)))


def _finding(rule: str, file: str, line: int, severity: Severity, message: str) -> Finding:
    """A message may quote a note, and is printed and stored, so it is made safe here."""
    return Finding(rule, printable(file), int(line), severity, " ".join(admit(message).split()))
