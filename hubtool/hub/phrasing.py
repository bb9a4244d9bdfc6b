"""How said text and project names are written into the hub."""

from collections.abc import Iterable

from hubtool.extract.days import distinct_topics
from hubtool.extract.language.cues import read
from hubtool.hub.location import Hub
from hubtool.hub.project_notes import page_link
from hubtool.markdown.escape import escape
from hubtool.markdown.wikilinks import link_mentions
from hubtool.store.events import Activity

_MOST_TOPICS = 6  # for one project on one day
# What many repositories are called, and what people mostly mean by the word is something else.
_COMMON = frozenset(
    """admin agent agents api app apps auth backend bin bot build cli client code common config console core dashboard
    data database demo deploy design dev docs engine example examples frontend hub infra lib main mobile model monorepo
    notes plugin plugins project projects repo sandbox scripts sdk server service services shared site skills source
    src sync test tests tmp tools ui utils web website work worker workspace""".split()
)
_NAMING = frozenset({"repo", "repository", "project", "codebase"})


def prose(hub: Hub, text: str) -> str:
    """Said text, made inert, with its mentions of projects linked."""
    lowered = text.lower()
    names = [name for name in hub.projects if not name.isascii() or name.lower() in lowered]
    names = [name for name in names if not _is_ordinary_word(name, text)]
    return link_mentions(escape(text), names) if names else escape(text)


def _is_ordinary_word(name: str, text: str) -> bool:
    """ "The git cli" and "update the docs" name no project. "The cli repo" and "move the blog" do."""
    if not (name.isascii() and name.isalpha()):
        return False
    words = read(text).words
    places = [place for place, word in enumerate(words) if word == name.lower()]
    if places and all(place + 1 < len(words) and words[place + 1] in _NAMING for place in places):
        return False
    is_vocabulary = bool(read(name).classes)
    is_capitalised = f" {name.capitalize()}" in text
    return name.lower() in _COMMON or (is_vocabulary and not is_capitalised)


def quoted(text: str) -> str:
    """Exact words: inert, and never linked."""
    return escape(f'"{text}"')


def project_label(hub: Hub, project: str) -> str:
    """A link if the project has a page or a folder, else its name."""
    return page_link(hub, project) or escape(project)


def topic_list(hub: Hub, activities: Iterable[Activity]) -> str:
    """`[[shop]] invoice numbering, checkout retries, [[blog]] RSS feed`, or nothing."""
    by_project: dict[str, list[Activity]] = {}
    for activity in activities:
        by_project.setdefault(activity.project, []).append(activity)
    groups = []
    for project, sessions in by_project.items():
        longest_first = sorted(sessions, key=lambda activity: -activity.messages)
        ranked = (topic for rank in range(3) for session in longest_first for topic in session.topics[rank : rank + 1])
        if topics := distinct_topics(ranked)[:_MOST_TOPICS]:
            name = project_label(hub, project)
            groups.append(f"{name}{'' if name.endswith(']]') else ':'} {', '.join(prose(hub, t) for t in topics)}")
    return ", ".join(groups)
