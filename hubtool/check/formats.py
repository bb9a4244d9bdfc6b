"""A report as text for a person, or as annotations for GitHub Actions."""

from collections.abc import Iterator

from hubtool.check.runner import Report, Verdict
from hubtool.findings import Finding

WIDTH = 79
_REASONS = {"off": "(off)", "no files": "(no files to check)"}
COLOURS = {"Passed": "green", "Warning": "yellow", "Failed": "red", "Crashed": "red", "Skipped": "cyan"}


def verdict_line(verdict: Verdict, *, strict: bool) -> tuple[str, str]:
    """The rule's id with its row of dots, and the word that ends the line."""
    reason, word = _REASONS.get(verdict.outcome, ""), _word(verdict, strict)
    return f"{verdict.rule}...".ljust(WIDTH - len(reason + word), ".") + reason, word


def finding_line(finding: Finding) -> str:
    return f"{' '.join(finding.file.splitlines())}:{finding.line}: {finding.message}"


def annotations(report: Report, prefix: str) -> Iterator[str]:
    """`prefix` is the hub's place in its repository, which is what GitHub counts paths from."""
    for finding in report.findings:
        where = f"file={_property(prefix + finding.file)},line={finding.line},title={_property(finding.rule)}"
        yield f"::{finding.severity} {where}::{_data(finding.message)}"


def _word(verdict: Verdict, strict: bool) -> str:
    if verdict.outcome == "crashed":
        return "Crashed"
    if verdict.findings:
        return "Failed" if strict or verdict.findings[0].severity == "error" else "Warning"
    return "Passed" if verdict.outcome == "ran" else "Skipped"


def _data(text: str) -> str:
    return text.replace("%", "%25").replace("\r", "%0D").replace("\n", "%0A")


def _property(text: str) -> str:
    return _data(text).replace(":", "%3A").replace(",", "%2C")
