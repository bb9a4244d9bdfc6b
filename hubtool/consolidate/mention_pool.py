"""Clauses that may yet become a pattern. They wait on this machine, outside the hub, so that counts build up."""

from collections.abc import Sequence
from datetime import timedelta
from pathlib import Path

import msgspec

from hubtool.extract.found import Mention
from hubtool.hub.draft import Draft
from hubtool.hub.location import Hub
from hubtool.storage import load_record

KEPT = timedelta(days=90)


def pool_file(hub: Hub) -> Path:
    return hub.state_dir / "mentions.json"


def pooled(draft: Draft, new: Sequence[Mention] = ()) -> list[Mention]:
    """The waiting mentions and these, oldest first. The draft keeps the recent ones, less any that were purged."""
    waiting = load_record(pool_file(draft.hub), list[Mention]) or []
    reread = {mention.evidence.turn for mention in new}
    earlier = (mention for mention in waiting if mention.evidence.turn not in reread)
    distinct = {(mention.evidence.turn, mention.kind, mention.key): mention for mention in (*earlier, *new)}
    kept = (mention for mention in distinct.values() if mention.evidence.turn not in draft.memories.erasure.turns)
    mentions = sorted(kept, key=lambda mention: mention.evidence.at)
    recent = [mention for mention in mentions if mentions[-1].evidence.at - mention.evidence.at <= KEPT]
    if recent != waiting:
        draft.state_files[pool_file(draft.hub)] = msgspec.json.encode(recent)
    return mentions
