"""The person's review in a terminal. Each answer is written at once, so Ctrl-C keeps what was decided."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field

from hubtool.errors import HubtoolError
from hubtool.hub.location import Hub
from hubtool.hub.transaction import read_hub
from hubtool.terminal import counted, say, warn
from hubtool.triage import display
from hubtool.triage.dialogues import ask_promotion, ask_scaffold
from hubtool.triage.external import CommandFailed
from hubtool.triage.outcomes import Action, Decision, Result, decide, fail, require_fit
from hubtool.triage.prompts import choose, enter
from hubtool.triage.queue import Entry, waiting
from hubtool.triage.scope import Scope
from hubtool.triage.sitting import grouped, is_asked_alone, one_sitting

_LABELS: dict[Action, str] = {
    "pin": "Pin: tell it first in every session of its project",
    "everywhere": "Make it hold in every project",
    "promote": "Promote",
    "scaffold": "Scaffold a task",
    "merge": "Merge",
    "archive": "Archive (still searchable)",
    "keep": "Keep",
    "defer": "Defer",
    "discard": "Discard, with a reason",
    "delete": "Delete",
}


@dataclass
class Review:
    hub: Hub
    dry_run: bool
    results: list[Result] = field(default_factory=list)

    def run(self, scope: Scope) -> None:
        queue = waiting(self.hub, scope)
        if not queue:
            say("Nothing to triage in this scope.")
            return
        sitting = one_sitting(queue, scope.limit)
        keeps = [entry for entry in sitting if entry.action == "keep"]
        all_keeps = sum(entry.action == "keep" for entry in queue)
        if keeps:
            say(f"Keep ({len(keeps)} of {all_keeps}), nothing to decide:")
            say("\n".join(map(display.kept_line, keeps)))
        try:
            groups = grouped([entry for entry in sitting if entry.action != "keep"])
            for number, group in enumerate(groups, 1):
                say(f"\n── {number} of {len(groups)} ──")
                self._ask_group(group)
        finally:
            say(f"\n{'Dry run, nothing written. ' * self.dry_run}{display.counts(self.results, len(keeps))}")
            answered = {result.memory for result in self.results}
            if left := Counter(e.action for e in queue if e.action != "keep" and e.memory not in answered):
                kinds = ", ".join(f"{count} to {action}" for action, count in left.items())
                say(f"{counted(left.total(), 'proposal')} left: {kinds}. Run it again, or add limit:N for more.")
            say(display.pending_commits(self.results))

    def _ask_group(self, group: list[Entry]) -> None:
        if len(group) > 1:
            say("\n\n".join(map(display.card, group)) + "\n")
            actions: list[Action] = [group[0].action, "keep", "defer", "delete"]
            options: dict[str, Action | None] = {f"{_LABELS[action]}: all {len(group)}": action for action in actions}
            if action := choose("What should happen to these?", options | {"One by one": None}):
                self._decide([_decision(entry, action) for entry in group])
                return
        for entry in group:
            while not self._ask_one(entry):
                pass

    def _ask_one(self, entry: Entry) -> bool:
        """False if the person went back, or if what they chose could not be done."""
        say(f"{display.card(entry)}\n")
        memories = read_hub(self.hub).memories
        try:
            memory = require_fit(memories, entry.memory, entry.action)
        except HubtoolError as error:  # closed elsewhere since the review began
            warn(str(error))
            return True
        offered: list[Action] = [entry.action]
        if entry.is_rule:
            offered += ["pin", "delete", "keep", "defer", "promote", "everywhere"]
        elif memory.status == "open" and is_asked_alone(entry):
            offered += ["keep", "defer", "discard", "promote", "scaffold", "archive"]
        else:
            offered += ["keep", "defer", "archive", "delete"]
        action = choose("What should happen to it?", {_LABELS[action]: action for action in offered})
        if action not in ("promote", "scaffold"):
            self._decide([_decision(entry, action, enter("Reason:") if action == "discard" else "")])
            return True
        try:
            result = (ask_promotion if action == "promote" else ask_scaffold)(self.hub, memory, dry_run=self.dry_run)
        except (HubtoolError, OSError) as error:
            if self.dry_run or not isinstance(error, CommandFailed):
                warn(str(error))
                return False
            result = fail(self.hub, memory, action, error)
        self._report([result] if result else [])
        return result is not None

    def _decide(self, decisions: Sequence[Decision]) -> None:
        try:
            self._report(decide(self.hub, decisions, dry_run=self.dry_run))
        except HubtoolError as error:
            warn(str(error))

    def _report(self, results: Sequence[Result]) -> None:
        self.results += results
        for result in results:
            say(display.describe(result))


def _decision(entry: Entry, action: Action, reason: str = "") -> Decision:
    is_as_proposed = action == entry.action == "archive"
    into = entry.merge.into if entry.merge and action == "merge" else ""
    return Decision(entry.memory, action, entry.reason if is_as_proposed else reason, into)
