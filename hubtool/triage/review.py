"""The person's review in a terminal. Each answer is written at once, so Ctrl-C keeps what was decided."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import TypeVar

import questionary

from hubtool.editing.transaction import read_hub
from hubtool.errors import HubtoolError
from hubtool.hub.location import Hub
from hubtool.machine_config import Form
from hubtool.store.state import Memory
from hubtool.terminal import counted, printable, say, warn
from hubtool.triage.catalog import Choice, choice_for
from hubtool.triage.checklist import ask_checklist
from hubtool.triage.external import CommandFailed
from hubtool.triage.forms import FORMS, name_for, ranked_forms
from hubtool.triage.instructions import stale_lines
from hubtool.triage.outcomes import DONE, Action, Decision, Result, decide, describe, fail, pending_commits, require_fit
from hubtool.triage.promotion import promote
from hubtool.triage.queue import BATCH, Entry, Scope, one_sitting, waiting
from hubtool.triage.scaffold import PRIORITIES, TYPES, Task, scaffold

T = TypeVar("T")

_BACK = "Back"
_KEEP = "Keep it as a memory"
_LIKELIEST = 3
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
        memories = read_hub(self.hub).memories
        queue = waiting(memories, scope, self.hub.context.today)
        stale = [line.describe() for line in stale_lines(self.hub, memories, scope.holds_in)]
        if not queue:
            say("\n".join(stale) or "Nothing to triage in this scope.")
            return
        sitting = one_sitting(queue, scope.limit)
        guesses = [entry for entry in sitting if entry.action == "confirm"]
        keeps = [entry for entry in sitting if entry.action == "keep"]
        groups = _grouped([entry for entry in sitting if entry.action not in ("confirm", "keep")])
        try:
            ask_checklist(self.hub, guesses, self.results, dry_run=self.dry_run)
            others = counted(sum(map(len, groups)), "other proposal")
            if guesses and not (groups and questionary.confirm(f"Go on to {others}?", default=False).unsafe_ask()):
                keeps, groups = [], []
            if keeps:
                say(f"Keep ({len(keeps)} of {sum(entry.action == 'keep' for entry in queue)}), nothing to decide:")
                say("\n".join(f"  #{entry.memory} {entry.text} ({entry.reason})" for entry in keeps))
            for number, group in enumerate(groups, 1):
                say(f"\n── {number} of {len(groups)} ──")
                self._ask_group(group)
        finally:
            if groups or keeps:
                say(f"\n{'Dry run, nothing written. ' * self.dry_run}{_counts(self.results, len(keeps))}")
            answered = {result.memory for result in self.results}
            if left := Counter(e.action for e in queue if e.action != "keep" and e.memory not in answered):
                kinds = ", ".join(f"{count} to {action}" for action, count in left.items())
                say(f"{counted(left.total(), 'proposal')} left: {kinds}. Run it again, or add limit:N for more.")
            for text in [pending_commits(self.results)] * bool(groups) + stale:
                say(text)

    def _ask_group(self, group: list[Entry]) -> None:
        if len(group) > 1:
            say("\n\n".join(map(_card, group)) + "\n")
            actions: list[Action] = [group[0].action, "keep", "defer", "delete"]
            options: dict[str, Action | None] = {f"{_LABELS[action]}: all {len(group)}": action for action in actions}
            if action := _choose("What should happen to these?", options | {"One by one": None}):
                self._decide([_decision(entry, action) for entry in group])
                return
        for entry in group:
            while not self._ask_one(entry):
                pass

    def _ask_one(self, entry: Entry) -> bool:
        """False if the person went back, or if what they chose could not be done."""
        say(f"{_card(entry)}\n")
        memories = read_hub(self.hub).memories
        try:
            memory = require_fit(memories, entry.memory, entry.action)
        except HubtoolError as error:  # closed elsewhere since the review began
            warn(str(error))
            return True
        offered: list[Action] = [entry.action]
        if entry.kind in ("preference", "rule") and memory.status == "open":
            offered += ["keep", "defer", "discard", "pin", "everywhere", "promote", "archive"]
        elif memory.status == "open" and _is_asked_alone(entry):
            offered += ["keep", "defer", "discard", "promote", "scaffold", "archive"]
        else:
            offered += ["keep", "defer", "archive", "delete"]
        action = _choose("What should happen to it?", {_LABELS[action]: action for action in offered})
        if action not in ("promote", "scaffold"):
            self._decide([_decision(entry, action, _enter("Reason:") if action == "discard" else "")])
            return True
        try:
            result = (_ask_promotion if action == "promote" else _ask_scaffold)(self.hub, memory, dry_run=self.dry_run)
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
            say(describe(result))


def _decision(entry: Entry, action: Action, reason: str = "") -> Decision:
    is_as_proposed = action == entry.action == "archive"
    into = entry.merge.into if entry.merge and action == "merge" else ""
    return Decision(entry.memory, action, entry.reason if is_as_proposed else reason, into)


def _is_asked_alone(entry: Entry) -> bool:
    return entry.action not in ("merge", "archive", "keep") or entry.kind in ("preference", "rule", "learning")


def _grouped(entries: Sequence[Entry]) -> list[list[Entry]]:
    """What is asked together. Merges come first, while the memories that they merge into are still open."""
    groups: list[list[Entry]] = []
    filling: dict[str, list[Entry]] = {}
    for entry in sorted(entries, key=lambda entry: entry.action != "merge"):
        if _is_asked_alone(entry):
            groups.append([entry])
        elif 0 < len(filling.get(entry.action, ())) < BATCH:
            filling[entry.action].append(entry)
        else:
            filling[entry.action] = [entry]
            groups.append(filling[entry.action])
    return groups


def _card(entry: Entry) -> str:
    """The full text, id, reason and evidence."""
    about = ", ".join(filter(None, [entry.kind, entry.project]))
    lines = [f"#{entry.memory} ({about})", f"  {entry.text}", f"  Proposed: {entry.action}, {entry.reason}"]
    if entry.note:
        lines.append(f"  Last time: {entry.note}" + (" (failed)" if entry.state == "failed" else ""))
    verb = "Seen" if entry.kind == "learning" else "Said"
    lines += [f'  {verb} {quote.day}: "{quote.quote}"' for quote in entry.evidence]
    if entry.merge:
        lines += [f"  Into #{entry.merge.into}: {entry.merge.into_text}", f"  Result: {entry.merge.result}"]
    return "\n".join(lines)


def _counts(results: Sequence[Result], listed_keeps: int) -> str:
    tally = Counter("failed" if result.state == "failed" else DONE[result.action] for result in results)
    tally["kept"] += listed_keeps
    return ", ".join(f"{word} {tally[word]}" for word in dict.fromkeys((*DONE.values(), "failed"))).capitalize() + "."


def _ask_promotion(hub: Hub, memory: Memory, *, dry_run: bool) -> Result | None:
    """None if the person goes back."""
    form = _ask_form(ranked_forms(read_hub(hub).memories, memory))
    if form is None:
        return None
    name, must_ask = name_for(memory), False
    while (to := _ask_place(choice_for(hub, memory, form, name, must_ask=must_ask))) not in (_KEEP, _BACK):
        rehearsal = promote(hub, memory, form, name, to, dry_run=True)
        say(f"\n{rehearsal.preview}")
        match _pick("Write it?", ["Write it", "Rename it", "Put it elsewhere", _BACK]):
            case "Write it":
                return rehearsal if dry_run else promote(hub, memory, form, name, to, shown=rehearsal.preview)
            case "Rename it":
                name = name_for(memory, _enter("Name:", name))
            case "Put it elsewhere":
                must_ask = True
            case _:
                return None
    return decide(hub, [Decision(memory.id, "keep")], dry_run=dry_run)[0] if to == _KEEP else None


def _ask_scaffold(hub: Hub, memory: Memory, *, dry_run: bool) -> Result | None:
    guess = Task.of(memory)
    title = _enter("Title:", guess.title)
    kind = _pick("Type?", TYPES, guess.type)
    levels = {f"P{level} {word}": level for level, word in enumerate(PRIORITIES)}
    task = Task.of(memory, title, kind, _choose("Priority?", levels, list(levels)[guess.priority]))
    rehearsal = scaffold(hub, memory, task, dry_run=True)
    say("\n".join(["", rehearsal.preview, *rehearsal.advice]))
    if not _choose("Create it?", {"Create it": True, _BACK: False}):
        return None
    return rehearsal if dry_run else scaffold(hub, memory, task, dry_run=False)


def _ask_form(ranked: list[Form]) -> Form | None:
    forms = {f"{form}: {FORMS[form].about}": form for form in ranked}
    label = _pick("Which form?", [*list(forms)[:_LIKELIEST], "Another form…", _BACK])
    if label not in forms and label != _BACK:
        label = _pick("Which other form?", [*list(forms)[_LIKELIEST:], _BACK])
    return forms.get(label)


def _ask_place(choice: Choice) -> str:
    """What `--to` would take, or else keeping or going back. A clear match asks nothing."""
    if not choice.question:
        return ""
    places = {f"{place.name} ({place.root})": str(place.root) for place in choice.places}
    last_resort = {f"Last resort: one line in {file}": file.name} if (file := choice.last_resort) else {}
    say(f"{choice.question}.")
    return _choose("Where?", {**places, _KEEP: _KEEP, **last_resort, _BACK: _BACK})


def _choose(question: str, options: Mapping[str, T], default: str | None = None) -> T:
    """The value of the chosen label. The cursor starts on `default`, or on the first."""
    shown = {printable(label): value for label, value in options.items()}
    return shown[questionary.select(printable(question), list(shown), default=default).unsafe_ask()]


def _pick(question: str, labels: Sequence[str], default: str | None = None) -> str:
    return _choose(question, {label: label for label in labels}, default)


def _enter(question: str, default: str = "") -> str:
    return str(questionary.text(question, default=printable(default)).unsafe_ask()).strip()
