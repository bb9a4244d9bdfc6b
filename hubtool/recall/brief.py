"""The brief: what is remembered of one project, within a number of tokens."""

from collections import Counter
from collections.abc import Sequence
from itertools import zip_longest

from msgspec import Struct
from msgspec.structs import replace

from hubtool.consolidation.budget import estimate_tokens
from hubtool.hub.location import Hub
from hubtool.hub.sources import project_namer
from hubtool.hub.transaction import read_hub
from hubtool.memory.state import Memories
from hubtool.recall.brief_facts import Fact, known_projects, project_facts
from hubtool.terminal import counted
from hubtool.text.words import shorten

BUDGET = 200  # tokens
SMALLEST_BUDGET = 40  # room for the first line, and for saying what was left out

_HEADINGS = {
    "todo": "Open todos",
    "decision": "Recent decisions",
    "preference": "Standing preferences",
    "closed": "No longer open",
}
_NOUNS = {"closed": "closed item"}
_SHORTEST_LINE = 160  # bytes; a larger budget lets lines grow


class Brief(Struct, frozen=True):
    project: str
    text: str = ""  # empty when there is nothing to say
    facts: tuple[Fact, ...] = ()  # those in the text, uncut
    left_out: dict[str, int] = {}  # by kind


def brief(hub: Hub, project: str, budget: int = BUDGET) -> str:
    return project_brief(read_hub(hub).memories, project, budget).text


def project_brief(memories: Memories, project: str, budget: int = BUDGET) -> Brief:
    """Unlike `fit`, this says so when there is nothing."""
    project = spelt_as_known(memories, project)
    if facts := project_facts(memories, project):
        return fit(project, facts, budget)
    known = shorten(", ".join(known_projects(memories)), 200)
    return Brief(project, f"Nothing is remembered of {project}." + (f" The hub knows: {known}." if known else ""))


def folder_project(hub: Hub, folder: str) -> str:
    return project_namer(hub).project(folder).name


def spelt_as_known(memories: Memories, project: str) -> str:
    known = known_projects(memories)
    alike = (name for name in known if name.casefold() == project.strip().casefold())
    return project if project in known else next(alike, project)


def fit(project: str, facts: Sequence[Fact], budget: int, *, only_news: bool = False) -> Brief:
    """The kinds take turns, so that a flood of one cannot crowd out the others."""
    if not facts:
        return Brief(project)
    what = "new since the last brief" if only_news else "notes from earlier sessions"
    title = f"{shorten(project, 40)}: {what}, newest first."
    totals = Counter(fact.kind for fact in facts)

    def showing(shown: list[Fact]) -> Brief:
        left_out = {str(kind): count for kind, count in (totals - Counter(fact.kind for fact in shown)).items()}
        newest_first = sorted(shown, key=lambda fact: fact.at, reverse=True)
        cut = [replace(fact, text=_cut(fact.text, max(_SHORTEST_LINE, budget // 2))) for fact in newest_first]
        return Brief(project, "\n".join([title, *_lines(cut, left_out)]), tuple(newest_first), left_out)

    shown: list[Fact] = []
    full: set[str] = set()  # an older fact never takes the place of one of its kind that did not fit
    queues = [[fact for fact in facts if fact.kind == kind] for kind in ("session", *_HEADINGS)]
    for fact in (fact for rank in zip_longest(*queues) for fact in rank if fact):
        if fact.kind not in full and estimate_tokens(showing([*shown, fact]).text) <= budget:
            shown.append(fact)
        else:
            full.add(fact.kind)
    return showing(shown)


def _lines(facts: list[Fact], left_out: dict[str, int]) -> list[str]:
    lines = [f"Last session, {fact.at:%Y-%m-%d}: {fact.text}" for fact in facts if fact.kind == "session"]
    for kind, heading in _HEADINGS.items():
        if entries := [f"- {fact.at:%Y-%m-%d}: {fact.text}{times_said(fact)}" for fact in facts if fact.kind == kind]:
            lines += [f"{heading}:", *entries]
    return [*lines, left_out_line(left_out)] if left_out else lines


def times_said(fact: Fact) -> str:
    return f" (said {fact.count} times)" if fact.count > 1 else ""


def left_out_line(left_out: dict[str, int]) -> str:
    kinds = (kind for kind in ("session", *_HEADINGS) if kind in left_out)
    return f"Left out: {', '.join(counted(left_out[kind], _NOUNS.get(kind, kind)) for kind in kinds)}."


def _cut(text: str, size: int) -> str:
    """On one line of about `size` bytes, since tokens go by bytes."""
    return shorten(text, len(text.encode(errors="replace")[:size].decode(errors="ignore")) or 1)
