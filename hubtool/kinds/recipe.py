"""Turns commands that passed in two sessions into recipes, keeps each in its best form, and ends those that fail."""

import re
from collections import Counter
from collections.abc import Sequence
from datetime import datetime
from itertools import pairwise
from pathlib import Path

from msgspec.structs import replace

from hubtool.agents.session import Session
from hubtool.extract.recipe_forms import ON_FILES, REMOTE, vocabulary
from hubtool.extract.recipes import Key, Run, find_runs, intricacy
from hubtool.hub import files
from hubtool.hub.checkout_scripts import is_gone_from
from hubtool.hub.draft import Draft
from hubtool.hub.projects import known_checkouts
from hubtool.kinds.base import Intake, Kind
from hubtool.store import events
from hubtool.store.events import Evidence
from hubtool.store.ids import new_id
from hubtool.store.state import Memories, Memory, count_sessions

_REPLACED = "it fails, and another command has taken over"
_GONE = "its script is gone from the checkout"
_MOST_TOLD = 8
_FADING = 0.8  # what a session weighs beside the next
_LASTING = 0.02  # what it weighs however old it is
_FADED = 0.7  # the weight under which a recipe is out of use
_LATEST = 12  # passes that decide a recipe's form
_PREPARES = re.compile(r"PATH=|source |activate|nvm use|(?:conda|uv|poetry|pipenv|pdm) run |bundle exec |venv/")
_OTHER_MANIFEST = re.compile(r" (?:--filter|-[Ffrwt]|--recursive|--\w*file|-{0,2}workspaces?)\b|docker|podman")
_PICK_PACKAGE = ("-p", "--filter", "-F", "--workspace")


class Recipe(Kind):
    name = "recipe"
    file = files.PROJECT_PAGE

    def find(self, session: Session) -> list[Run]:
        return find_runs(session)

    def learn(self, draft: Draft, intake: Intake, findings: list[list[Run]]) -> None:
        _learn_all(draft, intake.sessions, [run for runs in findings for run in runs])

    def page_heading(self, memory: Memory) -> str:
        return "Deploys and remote logins (told only if pinned)" if is_remote(memory) else "How to run it"


KIND = Recipe()


def _learn_all(draft: Draft, sessions: Sequence[Session], found: list[Run]) -> None:
    memories = draft.memories
    recipes = {(memory.project, memory.remembered.key): memory for memory in reversed(_recipes(memories))}
    runs: dict[tuple[str, str], list[Run]] = {}
    every = memories.facts.of(Run) | {run.id: run for run in found}
    for run in sorted(every.values(), key=lambda run: (run.evidence.at, run.id)):
        runs.setdefault((_project(memories, run.evidence), run.key), []).append(run)
    for project, key in dict.fromkeys((_project(memories, run.evidence), run.key) for run in found):
        memory = recipes.get((project, key)) or memories.get(new_id("recipe", project, key))
        if memory is None or not memory.is_gone:
            _learn(draft, project, memory, runs[project, key])
    known = known_checkouts(draft.hub, memories.facts)
    for memory in _recipes(memories):
        if not (memory.is_gone or memory.marked_by_hand):
            worked_in = (session.workspace for session in sessions if session.project == memory.project)
            checkouts = {known.get(memory.project, ""), *worked_in} - {""}
            _end_or_reopen(draft, memory, runs, [Path(each) for each in checkouts])


def told_recipes(memories: Memories, project: str) -> list[Memory]:
    """Those that the agent is told unasked. One command in many folders does not crowd out the others."""
    told: list[tuple[bool, float, Memory]] = []
    alike: Counter[str] = Counter()
    for weight, memory in _weighed(memories, project):
        name = Key.of(memory.remembered.key).name
        alike[name] += 1
        if memory.pinned or not (is_remote(memory) or (weight < _FADED and not memory.worded_by_hand)):
            told.append((memory.pinned, weight / alike[name], memory))
    return [memory for *_, memory in sorted(told, key=lambda each: each[:2], reverse=True)[:_MOST_TOLD]]


def is_remote(recipe: Memory) -> bool:
    return Key.of(recipe.remembered.key).purpose in REMOTE


def command_of(recipe: Memory) -> str:
    return found[1] if (found := re.search(r"`([^`]+)`", recipe.text)) else recipe.text


def _recipes(memories: Memories) -> list[Memory]:
    return [memory for memory in memories.by_id.values() if memory.kind == "recipe"]


def _project(memories: Memories, evidence: Evidence) -> str:
    return memories.renamed.get(evidence.project, evidence.project)


def _weighed(memories: Memories, project: str) -> list[tuple[float, Memory]]:
    """Time goes by the project's sessions, so a project that rests keeps its recipes."""
    recipes = [memory for memory in _recipes(memories) if memory.project == project]
    passes = sorted((source.at, source.session) for memory in recipes for source in memory.evidence)
    sessions = dict.fromkeys(session for _, session in reversed(passes))
    weights = {session: _FADING**age + _LASTING for age, session in enumerate(sessions)}
    standing = (memory for memory in recipes if memory.status == "open" and not memory.is_vanished)
    weighed = ((sum(weights[each] for each in sorted({e.session for e in m.evidence})), m) for m in standing)
    return sorted(weighed, key=lambda each: (-each[0], each[1].text))


def _learn(draft: Draft, project: str, memory: Memory | None, runs: Sequence[Run]) -> None:
    """A session counts once, unless the command passed in it again after it broke."""
    passes, erasure = list(memory.evidence if memory else ()), draft.memories.erasure
    runs = [run for run in runs if not erasure.covers(run.id, run.turns, run.session)]
    broken = [run for run in runs if run.is_broken]
    for run in (run for run in runs if not run.is_broken):
        counted = max((source.at for source in passes if source.session == run.session), default=None)
        if not counted or any(counted < each.evidence.at < run.evidence.at for each in broken):
            passes.append(run.evidence)
    if count_sessions(passes) < 2:
        for run in (run for run in runs if run.evidence in passes):
            draft.keep(run)
        return
    for run in broken:  # a purge of the recipe finds it by the first pass
        draft.keep(replace(run, turns=(run.evidence.turn, passes[0].turn)))
    key = runs[0].key if runs else ""
    text = f"{Key.of(key).purpose}: `{_best_form(Key.of(key), passes, broken)}`"
    if memory is None:
        draft.record(events.Remembered(new_id("recipe", project, key), "recipe", text, tuple(passes), key=key))
    elif runs:
        if more := passes[len(memory.evidence) :]:
            draft.record(events.Observed(memory.id, tuple(more)))
        if text != memory.text and not memory.worded_by_hand:
            draft.record(events.Reworded(memory.id, text))


def _best_form(key: Key, passes: Sequence[Evidence], broken: Sequence[Run]) -> str:
    """The simplest of the forms that are in common use, less whatever it was given only once."""
    latest = sorted((source for source in passes if source.quote), key=lambda source: source.at)[-_LATEST:]
    sound = [source for source in latest if not _breaks_since(source.at, source.quote, broken)] or latest
    counts = Counter(source.quote for source in sound)
    prepared = Counter({line: n for line, n in counts.items() if _PREPARES.search(line.partition(key.name)[0])})
    if prepared.total() * 3 >= counts.total():  # a shell that happened to be prepared proves nothing
        counts = prepared
    usual, most = counts.most_common(1)[0]
    common = (line for line, count in counts.items() if count * 3 >= most or "<" in usual)
    best = min(common, key=lambda line: intricacy(line, counts[line]))
    return best if counts[best] > 1 else _shared(key, best, [line for line in counts if line != best])


def _shared(key: Key, line: str, others: Sequence[str]) -> str:
    """An argument in whose place every other session gave another becomes a placeholder."""
    words, given = line.split(" "), [other.split(" ") for other in others]
    last, settings = key.name.rpartition(" ")[2], vocabulary().settings
    for at, (before, word) in enumerate(pairwise(words), 1):
        is_argument = last in " ".join(words[:at]) and key.purpose not in ON_FILES and before not in settings
        is_varied = given and all(word not in each and before in each[:-1] for each in given)
        if (is_argument or before in _PICK_PACKAGE) and is_varied and re.fullmatch(r"[\w@][\w./@:-]*", word):
            words[at] = "<path>" if "/" in word and word[0] != "@" else "<name>"
    return " ".join(words)


def _breaks_since(at: datetime, line: str, runs: Sequence[Run]) -> list[Run]:
    return [run for run in runs if run.is_broken and run.evidence.at > at and run.evidence.quote == line]


def _end_or_reopen(
    draft: Draft, memory: Memory, runs: dict[tuple[str, str], list[Run]], checkouts: Sequence[Path]
) -> None:
    key = Key.of(memory.remembered.key)
    is_sought = not (memory.worded_by_hand or _OTHER_MANIFEST.search(command_of(memory)))
    gone = [is_gone_from(each, key.folder, key.name.split()) for each in checkouts if is_sought and each.is_dir()]
    replaced = _replaced_at(draft.memories, memory, runs)
    is_gone = all(gone) if gone else memory.reason == _GONE and memory.at < (memory.marked_at or memory.at)
    if memory.status == "open" and (replaced or is_gone):
        draft.record(events.Marked(memory.id, "done", _REPLACED if replaced else _GONE, when=replaced))
    elif memory.reason in (_REPLACED, _GONE) and not (replaced or is_gone):
        draft.record(events.Marked(memory.id, "open", "it works again"))


def _replaced_at(memories: Memories, memory: Memory, runs: dict[tuple[str, str], list[Run]]) -> datetime | None:
    """When, after it broke, another command passed: one for the same purpose, or one that is new in that session."""
    project, key = memory.project, Key.of(memory.remembered.key)
    broken = [run for run in runs.get((project, memory.remembered.key), ()) if run.is_broken]
    if not (since := [run.evidence for run in broken if run.evidence.at > memory.at and _is_form(memory, run)]):
        return None
    passes = {
        other: [run.evidence for run in each if not run.is_broken]
        for (owner, other), each in runs.items()
        if owner == project
    }
    passes |= {other.remembered.key: other.evidence for other in _recipes(memories) if other.project == project}
    times = []
    for other, sources in ((Key.of(other), sources) for other, sources in passes.items()):
        is_near = other.folder == key.folder or other.name == key.name
        is_new = all(source.at > since[0].at for source in sources)
        is_alike = other.purpose == key.purpose != "Run" and (is_near or is_new)
        is_next = is_new and is_near and {other.purpose, key.purpose} & {"Run", "Check"}
        later = (source for source in sources if source.at > since[0].at)
        times += [source.at for source in later if is_alike or (is_next and source.session == since[0].session)]
    return min(times, default=None)


def _is_form(memory: Memory, run: Run) -> bool:
    """Whether what broke is the recipe as it is told, and not another way to start it or an option more."""
    told, tried = (set(line.split()) - {"run"} for line in (command_of(memory), run.evidence.quote))
    return told == tried or (
        told < tried and not any(word[0] == "-" for word in tried - told) and "<" in run.evidence.quote
    )
