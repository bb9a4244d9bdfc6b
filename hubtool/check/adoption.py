"""The faults that a folder had before it became a hub. They are reported, but block no commit and fill no clip."""

import re
from collections.abc import Iterable
from posixpath import basename

from msgspec.structs import replace

from hubtool.findings import Finding
from hubtool.hub.git import ask_git
from hubtool.hub.location import Hub
from hubtool.store.facts import Fact
from hubtool.store.ids import short_hash
from hubtool.store.reading import stored_facts

_NEVER_EXCUSED = ("secrets", "stale-project")
_MARK = " (It was so before hubtool.)"
_MOST_TRACED = 20  # files whose earlier names are asked of git


class Adopted(Fact, frozen=True):
    """Its id is the writer that ran `init`."""

    faults: str = ""  # their keys, with spaces between


def adopted(hub: Hub, findings: Iterable[Finding]) -> Adopted:
    keys = {_key(finding, finding.file) for finding in findings if finding.rule not in _NEVER_EXCUSED}
    return Adopted(hub.writer, " ".join(sorted(keys)))


def excused(hub: Hub, findings: list[Finding]) -> list[Finding]:
    """One rule's findings, with the old ones marked and made warnings."""
    if not findings or findings[0].rule in _NEVER_EXCUSED:
        return findings
    old = {key for fact in stored_facts(hub.root, Adopted).of(Adopted).values() for key in fact.faults.split()}
    blocking = {found.file for found in findings if found.severity == "error" and _key(found, found.file) not in old}
    earlier = {file: _earlier_names(hub, file) for file in sorted(blocking)[:_MOST_TRACED]} if old else {}
    return [
        replace(finding, severity="warning", message=finding.message + _MARK)
        if any(_key(finding, name) in old for name in (finding.file, *earlier.get(finding.file, ())))
        else finding
        for finding in findings
    ]


def is_old(finding: Finding) -> bool:
    return finding.message.endswith(_MARK)


def _key(finding: Finding, file: str) -> str:
    """The same after the note has moved or grown, and after some of its missing fields are filled in."""
    fault = re.sub(r"\d[\d,.]*|(?<=^missing fields).*|(?<= leads nowhere).*", "", finding.message)
    return short_hash(finding.rule, basename(file), "" if finding.rule == "index-size" else fault, length=8)


def _earlier_names(hub: Hub, file: str) -> list[str]:
    renames = ("--find-renames", "--diff-filter=R", "--name-status", "--relative", "-z")
    staged = (ask_git(hub.root, "diff", "HEAD", *renames) or "").split("\0")
    file = dict(zip(staged[2::3], staged[1::3], strict=False)).get(file, file)
    committed = ask_git(hub.root, "log", "--follow", "--format=", *renames, "--", f":(literal){file}", timeout=2)
    return [file, *(committed or "").split("\0")[1::3]]
