"""Tells hubtool's lines from the person's during a merge, when the other side's ledger is not yet in the folder."""

import os
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

from hubtool.hub.git import ask_git
from hubtool.kinds.record.notes import Covered
from hubtool.store import events
from hubtool.store.facts import Facts
from hubtool.store.ids import line_digest
from hubtool.store.ledger import parse_ledger
from hubtool.store.migrate import STORE_DIRS, migrated

_MOST_REFS = 20


@dataclass
class Authorship:
    written: dict[str, float] = field(default_factory=dict)  # a line's digest, to the time of the work that it shows

    def wrote(self, line: str) -> bool:
        return line_digest(line) in self.written

    def as_of(self, lines: Iterable[str]) -> float:
        return max((self.written.get(line_digest(line), 0) for line in lines), default=0)

    def add(self, store: dict[str, bytes]) -> None:
        ledger = parse_ledger(migrated(store))
        reached: dict[tuple[str, int], float] = {}  # by writer and run
        for writer, run, _, covered in Facts(ledger.facts).history(Covered):
            reached[writer, run] = max(covered.last.timestamp(), reached.get((writer, run), 0))
        latest: dict[str, float] = {}
        for writer, entry in ledger.entries:
            worked = entry.event.activity.last.timestamp() if isinstance(entry.event, events.Worked) else 0
            latest[writer] = max(latest.get(writer, 0), worked, reached.get((writer, entry.run), 0))
            if isinstance(entry.event, events.Shown):
                self.written |= dict.fromkeys(entry.event.digests, latest[writer])


def read_authorship(hub: Path, merging: Iterable[str]) -> Authorship:
    """From the ledgers at the tips that a merge, a rebase or a pull can involve. `merging` names further commits."""
    refs = ask_git(hub, "for-each-ref", "--sort=-committerdate", f"--count={_MOST_REFS}", "--format=%(objectname)")
    names = [*(refs or "").split(), *merging, "HEAD", "ORIG_HEAD", "FETCH_HEAD", "REBASE_HEAD", "CHERRY_PICK_HEAD"]
    tips = (ask_git(hub, "rev-list", "--no-walk", "--ignore-missing", *names, "--") or "").split()
    listings = (ask_git(hub, "ls-tree", tip, *(f"{folder}/" for folder in STORE_DIRS)) or "" for tip in tips)
    blobs = {(line.partition("\t")[2], line.split()[2]) for listing in listings for line in listing.splitlines()}
    authorship = Authorship()
    for name, blob in sorted(blobs):
        if name.endswith(".jsonl"):
            authorship.add({name: os.fsencode(ask_git(hub, "cat-file", "blob", blob) or "")})
    return authorship
