"""Tells hubtool's lines from the person's during a merge, when the other side's ledger is not yet in the folder."""

import os
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

from hubtool.hub.git import ask_git
from hubtool.store import events
from hubtool.store.ids import line_digest
from hubtool.store.ledger import LEDGER_DIR, parse_ledger

_MOST_REFS = 20


@dataclass
class Authorship:
    written: dict[str, float] = field(default_factory=dict)  # a line's digest, to the time of the work that it shows
    wordings: dict[str, str] = field(default_factory=dict)  # an item's id, to its text as remembered

    def wrote(self, line: str) -> bool:
        return line_digest(line) in self.written

    def as_of(self, lines: Iterable[str]) -> float:
        return max((self.written.get(line_digest(line), 0) for line in lines), default=0)

    def add(self, ledger: bytes) -> None:
        latest = 0.0
        for _, entry in parse_ledger({"": ledger}).entries:
            match entry.event:
                case events.Worked(activity):
                    latest = max(latest, activity.last.timestamp())
                case events.Wrote(digests):
                    self.written.update(dict.fromkeys(digests, latest))
                case events.Remembered(memory_id, _, text):
                    self.wordings[memory_id] = text


def read_authorship(hub: Path, merging: Iterable[str]) -> Authorship:
    """From the ledgers at the tips that a merge, a rebase or a pull can involve. `merging` names further commits."""
    refs = ask_git(hub, "for-each-ref", "--sort=-committerdate", f"--count={_MOST_REFS}", "--format=%(objectname)")
    names = [*(refs or "").split(), *merging, "HEAD", "ORIG_HEAD", "FETCH_HEAD", "REBASE_HEAD", "CHERRY_PICK_HEAD"]
    tips = (ask_git(hub, "rev-list", "--no-walk", "--ignore-missing", *names, "--") or "").split()
    listings = (ask_git(hub, "ls-tree", tip, f"{LEDGER_DIR}/") or "" for tip in tips)
    authorship = Authorship()
    for blob in sorted({line.split()[2] for listing in listings for line in listing.splitlines() if ".jsonl" in line}):
        authorship.add(os.fsencode(ask_git(hub, "cat-file", "blob", blob) or ""))
    return authorship
