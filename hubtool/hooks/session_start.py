"""What the agent is told when a session starts. With nothing new it comes from the index, before any heavy import."""

import os
import time
import zlib
from collections.abc import Iterator, Sequence
from functools import partial

from hubtool.agents.discover import LogFile, NoLogs, find_logs, log_places
from hubtool.environment import now
from hubtool.hooks.call import Answer, Call
from hubtool.hub.stamps import Watch
from hubtool.index.reading import Index
from hubtool.recall.brief_branch import checked_out
from hubtool.recall.briefing import SMALLEST_BUDGET, Brief, Fact, dump_facts, load_facts, session_brief

_FOR_UNREAD = 3.0  # seconds, after which the brief goes without them
_WRAPPING = 30  # tokens that the runner adds
_BRIEFED = "brief"  # among the keys of what a session was told
_FIRST_LINE = ": remembered from earlier sessions."


def answer(call: Call) -> Answer:
    payload, index = call.payload, call.index
    notice = index.kept(f"notice {now().date()}", partial(_notice, index))
    if not call.project or _still_has_it(call):
        return Answer(notice=notice)
    brief = session_brief(
        call.project,
        _current_facts(call, index),
        now().date(),
        budget(index),
        branch=checked_out(call.folder),
        session=payload.session_id,
        compacted=payload.source == "compact",
        loaded=call.agent.loaded(call.folder),
        noting=index.switch("noting"),
    )
    return Answer(brief.text, keys_of(brief), notice=notice, request=brief.request)


def budget(index: Index) -> int:
    return max(int(index.summary["tokens"]) - _WRAPPING, SMALLEST_BUDGET)


def keys_of(brief: Brief) -> list[str]:
    return [_BRIEFED, *(fact.id for fact in brief.facts if fact.id)] if brief.text or brief.request else []


def stored_facts(index: Index, project: str) -> list[Fact]:
    """What the hub has to tell of a project."""

    def work_out(watch: Watch) -> str:
        from hubtool.index.standing import watch_records
        from hubtool.recall.brief_facts import facts_of

        watch_records(index.draft, watch, project)
        return dump_facts(facts_of(index.draft, project))

    return load_facts(index.kept(f"facts {project}", work_out))


def _still_has_it(call: Call) -> bool:
    is_resumed = call.payload.source in ("resume", "fork")
    return is_resumed and (_BRIEFED in call.said() or call.agent.has_in_context(call.payload.transcript, _FIRST_LINE))


def _current_facts(call: Call, index: Index) -> list[Fact]:
    """With what the logs hold that is not yet consolidated. No word of that is kept, only that there was none."""
    files, name = _unfinished(call), f"nothing unread {call.project}"
    sizes = sum(map(_mark, files))
    if not files or index.get(name) == sizes:
        return stored_facts(index, call.project)
    from hubtool.recall.deadline import Worker

    with Worker(partial(_catch_up, index.root, call.folder, files)) as worker:
        for facts in worker.results(time.monotonic() + _FOR_UNREAD):
            if facts is not None:
                return facts
            index.put(name, sizes, Watch())
    return stored_facts(index, call.project)


def _catch_up(root: str, folder: str, files: Sequence[LogFile]) -> Iterator[list[Fact] | None]:
    from hubtool.recall.brief_unread import with_unread

    yield with_unread(Index(root).hub, folder, files)


def _unfinished(call: Call) -> list[LogFile]:
    try:
        files = find_logs(log_places(os.environ, call.logs, call.index.summary["logs"]))
    except (NoLogs, OSError):
        return []

    def work_out(_: Watch) -> list[int]:
        from hubtool.consolidate.progress import Progress

        return list(map(_mark, filter(Progress.of(call.index.draft.ledger, now()).is_finished, files)))

    finished = set(call.index.kept("finished logs", work_out))
    return [file for file in files if file.size and _mark(file) not in finished]


def _mark(file: LogFile) -> int:
    return zlib.crc32(ascii((file.path, file.name, file.size)).encode())


def _notice(index: Index, watch: Watch) -> str:
    from hubtool.hooks.notice import notice
    from hubtool.recall.brief_facts import waiting_proposals

    watch.add([f"{index.state_dir}/health.json"])
    memories = index.draft.memories
    return notice(index.hub, waiting_proposals(memories), len(memories.vanished))
