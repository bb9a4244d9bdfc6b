"""Decisions, preferences and todos: one line each, under the day on which it was said."""

from collections.abc import Callable
from datetime import date
from functools import partial

from hubtool.agents.redact import admit
from hubtool.agents.session import Session
from hubtool.extract.study import Study, study
from hubtool.hub import files
from hubtool.hub.blocks import Place
from hubtool.hub.days import day_place
from hubtool.hub.draft import Draft
from hubtool.hub.line import MemoryLine, split_label
from hubtool.hub.phrasing import project_label, prose
from hubtool.kinds.base import Intake, Kind, move, reword
from hubtool.kinds.item.learn import end_rules, learn_items, take_back
from hubtool.kinds.item.noted import learn_noted
from hubtool.kinds.item.occasions import learn_occasions
from hubtool.markdown.escape import escape
from hubtool.store import events
from hubtool.store.state import Memories, Memory

_PAGE_HEADINGS = {"preference": files.RULES, "decision": files.DECISIONS, "todo": files.OPEN_WORK}


class Item(Kind):
    name = "item"

    def finder(self, draft: Draft, intake: Intake) -> Callable[[Session], Study | None]:
        memories = draft.memories
        spent = {memory.sources[0] for memory in memories.items if memory.evidence} | memories.erasure.turns
        return (
            self.find
            if intake.is_quiet
            else partial(study, window=intake.window, spent=spent, worked=memories.activities)
        )

    def learn(self, draft: Draft, intake: Intake, findings: list[Study]) -> None:
        take_back(draft, intake.abandoned, intake.window)
        if not intake.is_quiet:
            learn_items(draft, intake.window, _joined(findings))
        learn_noted(draft, intake.sessions, intake.window)

    def settle(self, draft: Draft, intake: Intake, findings: list[Study]) -> None:
        if not intake.is_quiet:
            end_rules(draft, _joined(findings))
            learn_occasions(draft, intake.sessions)

    def place(self, draft: Draft, memory: Memory) -> Place:
        is_archived = memory.status == "archived" or memory.id in draft.holdback.memories
        return day_place(draft, file_of(memory), memory.day, files.ITEM_FIELDS[memory.kind], archived=is_archived)

    def line(self, draft: Draft, memory: Memory) -> MemoryLine:
        is_todo, owner = memory.kind == "todo", memory.remembered.owner
        lead = f"{project_label(draft.hub, memory.project)}: " if memory.project else ""
        body = lead + prose(draft.hub, memory.text) + (f" (owner: {escape(owner)})" if owner and is_todo else "")
        return MemoryLine("- ", " " if is_todo else "", body)

    def page_heading(self, memory: Memory) -> str:
        return _PAGE_HEADINGS[memory.kind]

    def moves(self, old: MemoryLine, memory: Memory, changed: set[type]) -> bool:
        return events.Rekinded in changed or (old.status == "archived") != (memory.status == "archived")

    def read_wording(self, draft: Draft, memory: Memory, line: MemoryLine) -> None:
        """The words before a colon name a project if they are a link, or a name that the hub knows."""
        sentence, renamed = line.sentence(memory.text), draft.memories.renamed
        if sentence in (f"{memory.project}: {memory.text}", memory.text):
            return
        label, rest = split_label(sentence, [*renamed, *draft.memories.project_names, *draft.hub.projects])
        if link := line.linked_project:
            label, rest = (
                split_label(f"{link}: ", [*renamed, *draft.hub.projects])[0] or label,
                sentence.partition(": ")[2],
            )
            label = label or admit(link)[:80]
        project = renamed.get(label, label)
        if project != memory.project and split_label(memory.remembered.text, [label])[0]:
            project, rest = memory.project, sentence  # those words were said
        if project not in ("", memory.project):
            move(draft, memory, project)
        reword(draft, memory, rest, line.body)


def file_of(item: Memory) -> str:
    return files.PATTERNS if item.kind == "preference" else files.LOG


def todos(memories: Memories, day: date | None = None) -> list[Memory]:
    return [memory for memory in memories.items if memory.kind == "todo" and day in (None, memory.day)]


def _joined(studies: list[Study]) -> Study:
    whole = Study()
    for part in studies:
        whole.items += part.items
        whole.activities += part.activities
        whole.reports += part.reports
    return whole


KIND = Item()
