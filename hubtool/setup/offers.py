"""Shows changes, asks, and makes those that the person agreed to."""

import sys
from collections.abc import Sequence
from dataclasses import dataclass
from textwrap import indent

import click

from hubtool.setup.changes import Change
from hubtool.terminal import say


@dataclass
class Offers:
    yes: bool
    dry_run: bool
    shown: int = 0
    unasked: int = 0  # for want of a terminal

    @property
    def can_ask(self) -> bool:
        return bool(sys.stdin and sys.stdin.isatty() and sys.stdout.isatty())

    def make(self, purpose: str, changes: Sequence[Change]) -> bool:
        """Returns whether the changes were agreed to."""
        if not changes:
            return False
        self.shown += 1
        say(f"\n{purpose}:")
        show_changes(changes)
        if self.dry_run:
            return self.yes
        if not self.yes and not self.can_ask:
            self.unasked += 1
            return False
        if not self.yes and not click.confirm("  Go ahead?", default=True):
            return False
        for change in changes:
            change.apply()
        say("  Done.")
        return True


def show_changes(changes: Sequence[Change]) -> None:
    for change in changes:
        say(f"  {change.summary}")
        if change.diff:
            say(indent(change.diff, "    "))
