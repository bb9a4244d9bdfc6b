"""Clauses that may yet become a pattern. They wait on this machine, outside the hub, so that counts build up."""

from collections.abc import Collection, Mapping, Sequence
from datetime import timedelta
from pathlib import Path

import msgspec
from msgspec.structs import replace

from hubtool.extract.found import Mention
from hubtool.hub.draft import Draft
from hubtool.hub.location import Hub
from hubtool.storage import load_record
from hubtool.text.words import tokens

KEPT = timedelta(days=90)


def pool_file(hub: Hub) -> Path:
    return hub.state_dir / "mentions.json"


def pooled(draft: Draft, new: Sequence[Mention] = (), abandoned: Collection[str] = ()) -> list[Mention]:
    """The waiting mentions and these, oldest first. The draft keeps the recent ones, less any purged or abandoned."""
    waiting = load_record(pool_file(draft.hub), list[Mention]) or []
    reread = {*abandoned, *(mention.evidence.turn for mention in new)}
    projects = {activity.session: activity.project for activity in draft.memories.activities.values()}
    earlier = (_rehomed(mention, projects) for mention in waiting if mention.evidence.turn not in reread)
    distinct = {(mention.evidence.turn, mention.kind, mention.key): mention for mention in (*earlier, *new)}
    kept = (mention for mention in distinct.values() if mention.evidence.turn not in draft.memories.erasure.turns)
    mentions = sorted(kept, key=lambda mention: mention.evidence.at)
    recent = [mention for mention in mentions if mentions[-1].evidence.at - mention.evidence.at <= KEPT]
    if recent != waiting:
        draft.state_files[pool_file(draft.hub)] = msgspec.json.encode(recent)
    return mentions


def _rehomed(mention: Mention, projects: Mapping[str, str]) -> Mention:
    """Its project may have been renamed, or parted from another, while it waited."""
    source = mention.evidence
    project = projects.get(source.session, source.project)
    return mention if project == source.project else replace(mention, evidence=replace(source, project=project))


def drop_waiting(draft: Draft, wordings: Collection[str]) -> None:
    """For a purge: drop each mention that holds one of these wordings, or that is a part of one, in whatever turn."""
    waiting = load_record(pool_file(draft.hub), list[Mention]) or []
    purged = [_run(wording) for wording in wordings if tokens(wording)]

    def is_purged(mention: Mention) -> bool:
        quote, name = _run(mention.evidence.quote), _run(mention.name)
        return mention.evidence.turn in draft.memories.erasure.turns or any(
            wording in quote or wording in name or name in wording for wording in purged
        )

    if (kept := [mention for mention in waiting if not is_purged(mention)]) != waiting:
        draft.state_files[pool_file(draft.hub)] = msgspec.json.encode(kept)


def _run(text: str) -> str:
    return f" {' '.join(tokens(text))} "
