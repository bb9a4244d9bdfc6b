"""The questions that lead to a promotion or a scaffold. Each returns None when the person goes back."""

from hubtool.hub.location import Hub
from hubtool.hub.transaction import read_hub
from hubtool.machine_config import Form
from hubtool.store.state import Memory
from hubtool.terminal import say
from hubtool.triage import catalog
from hubtool.triage.forms import FORMS, name_for, ranked_forms
from hubtool.triage.outcomes import Decision, Result, decide
from hubtool.triage.promotion import plan_claude_md, plan_promotion
from hubtool.triage.prompts import choose, enter
from hubtool.triage.resolution import promote
from hubtool.triage.scaffold import PRIORITIES, TYPES, Task, scaffold

_BACK = "Back"
_KEEP = "Keep it as a memory"
_LIKELIEST = 3


def ask_promotion(hub: Hub, memory: Memory, *, dry_run: bool) -> Result | None:
    form = _ask_form(ranked_forms(read_hub(hub).memories, memory))
    if form is None:
        return None
    name, must_ask = name_for(memory), False
    while True:
        place = _ask_place(hub, memory, form, name, must_ask=must_ask)
        if place == _BACK:
            return None
        if place == _KEEP:
            return decide(hub, [Decision(memory.id, "keep")], dry_run=dry_run)[0]
        if isinstance(place, catalog.Place):
            plan = plan_promotion(hub, memory, form, name, place, dry_run=False)
        else:
            plan = plan_claude_md(hub, memory, name)
        say(f"\n{plan.preview()}")
        answer = choose(
            "Write it?", {"Write it": "write", "Rename it": "rename", "Put it elsewhere": "move", _BACK: ""}
        )
        if answer == "rename":
            name = name_for(memory, enter("Name:", name))
        elif answer == "move":
            must_ask = True
        else:
            return promote(hub, memory, plan, dry_run=dry_run) if answer else None


def ask_scaffold(hub: Hub, memory: Memory, *, dry_run: bool) -> Result | None:
    guess = Task.of(memory)
    title = enter("Title:", guess.title)
    kind = choose("Type?", {kind: kind for kind in TYPES}, guess.type)
    levels = {f"P{level} {word}": level for level, word in enumerate(PRIORITIES)}
    task = Task.of(memory, title, kind, choose("Priority?", levels, list(levels)[guess.priority]))
    rehearsal = scaffold(hub, memory, task, dry_run=True)
    say("\n".join(["", rehearsal.preview, *rehearsal.advice]))
    if not choose("Create it?", {"Create it": True, _BACK: False}):
        return None
    return rehearsal if dry_run else scaffold(hub, memory, task, dry_run=False)


def _ask_form(ranked: list[Form]) -> Form | None:
    forms = {f"{form}: {FORMS[form].about}": form for form in ranked}
    labels = [*list(forms)[:_LIKELIEST], "Another form…", _BACK]
    label = choose("Which form?", {label: label for label in labels})
    if label not in forms and label != _BACK:
        label = choose("Which other form?", {label: label for label in (*list(forms)[_LIKELIEST:], _BACK)})
    return forms.get(label)


def _ask_place(hub: Hub, memory: Memory, form: Form, name: str, *, must_ask: bool) -> catalog.Place | str:
    """A place, CLAUDE.md, keeping, or going back. A clear match asks nothing."""
    places = catalog.places_for(hub, memory)
    matches = [] if must_ask else catalog.best_matches(places, memory, form)
    original = catalog.original_to_fork(places, matches, form, name)
    if len(matches) == 1 and not original:
        return matches[0]
    options: dict[str, catalog.Place | str] = {
        f"{'Fork it into ' if original else ''}{place.name} ({place.root})": place
        for place in matches or places
        if place.writable
    }
    options[_KEEP] = _KEEP
    if not matches and catalog.claude_md_for(hub, memory):
        options[f"Last resort: one line in the {catalog.CLAUDE_MD} of {memory.project}"] = catalog.CLAUDE_MD
    options[_BACK] = _BACK
    if original:
        say(f"{original} exists, in a read-only source.")
    elif not must_ask:
        say("These destinations fit equally." if matches else "No destination in your catalog fits.")
    return choose("Where?", options)
