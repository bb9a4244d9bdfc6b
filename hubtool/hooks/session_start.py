"""What the agent is told when a session starts. With nothing new it comes from the cache, before any heavy import."""

import time
from collections.abc import Iterator, Sequence
from functools import partial

from hubtool.agents.discover import LogFile, NoLogs, find_logs, log_places
from hubtool.errors import HubtoolError
from hubtool.hooks.call import Answer, Call
from hubtool.hooks.notice import notice, unreadable
from hubtool.hub.location import Hub
from hubtool.recall.brief_branch import checked_out
from hubtool.recall.brief_cache import Kept, is_fresh, load_kept, save_kept, stamp_of
from hubtool.recall.brief_text import SEARCH_LINE, Fact, fit, for_session
from hubtool.recall.told import start_afresh

_FOR_UNREAD = 2.0  # seconds, after which the brief goes without them
_FOR_HUB = 6.0
_WRAPPING = 21  # tokens that the runner adds


def answer(call: Call) -> Answer:
    hub, payload = call.hub, call.payload
    if payload.source not in ("resume", "fork"):
        start_afresh(hub, call.listener)
    kept, files = load_kept(hub, call.project), _log_files(call)
    fresh = kept if kept and is_fresh(hub, kept) else None
    facts = kept.facts if kept else []
    if not fresh or (call.project and fresh.progress.unfinished(files)):
        from hubtool.recall.deadline import Worker

        with Worker(partial(_catch_up, hub, call.project, call.folder, fresh, files)) as worker:
            found = fresh or next(worker.results(time.monotonic() + _FOR_HUB), kept)
            if isinstance(found, str):
                return Answer(notice=unreadable(found))
            if isinstance(found, Kept):
                kept, facts = found, found.facts
            for current in worker.results(time.monotonic() + _FOR_UNREAD):
                facts = current if isinstance(current, list) else facts
    chosen = for_session(facts, hub.context.today, checked_out(call.folder), payload.session_id)
    brief = fit(call.project, chosen, max(hub.config.brief.tokens - _WRAPPING, 40), ending=SEARCH_LINE)
    keys = [fact.id for fact in brief.facts if fact.id]
    return Answer(brief.text, keys, notice=notice(hub, kept.proposals if kept else 0, kept.vanished if kept else 0))


def _catch_up(
    hub: Hub, project: str, folder: str, kept: Kept | None, files: Sequence[LogFile]
) -> Iterator[Kept | str | list[Fact]]:
    """The hub as it now is, unless `kept` has that, or why it cannot be read. Then the facts with what is unread."""
    from hubtool.hub.transaction import read_hub
    from hubtool.index.refresh import refresh_index
    from hubtool.recall.brief_unread import keep, with_unread

    draft = None
    if not kept:
        stamp = stamp_of(hub)
        try:
            draft = read_hub(hub)
        except (HubtoolError, OSError) as error:
            yield str(error)
            return
        save_kept(hub, project, kept := keep(draft, project, stamp))
        yield kept
    if project and (unfinished := kept.progress.unfinished(files)):
        yield with_unread(hub, kept, folder, unfinished)
    if draft:  # a hand edit or a pull, which the other hooks would not see
        refresh_index(hub, draft.memories)


def _log_files(call: Call) -> list[LogFile]:
    try:
        return find_logs(log_places(call.hub.context, call.logs, codex=call.hub.config.logs.codex))
    except (NoLogs, OSError):
        return []
