"""What a session or a subagent is told as it starts. With nothing new it comes from the index, with no heavy import."""

import os
import time
import zlib
from collections.abc import Iterator, Sequence
from functools import partial

from hubtool.agents.agent import Answer
from hubtool.agents.discover import LogFile, NoLogs, find_logs, log_places
from hubtool.environment import now
from hubtool.hooks.call import Call
from hubtool.hub.stamps import Watch
from hubtool.index.reading import Index
from hubtool.recall.briefing import REMEMBERED, SMALLEST_BUDGET, Brief, Fact, session_brief, subagent_brief
from hubtool.recall.checkout import checked_out

_FOR_UNREAD = 3.0  # seconds, after which the brief goes without them
_WRAPPING = 30  # tokens that the runner adds
_BRIEFED = "brief"  # among the keys of what a session was told


def answer(call: Call) -> Answer:
    payload, index = call.payload, call.index
    budget = max(int(index.summary["tokens"]) - _WRAPPING, SMALLEST_BUDGET)
    if call.hook == "subagent-start" or payload.agent_id:  # some clients report its compaction as a session's start
        loaded = call.agent.loaded(call.folder, is_subagent=True)
        return _answer(subagent_brief(call.project, _stored_facts(call), budget, loaded=loaded))
    notice = index.kept(f"notice {now().date()}", partial(_notice, index))
    if not call.project or _still_has_it(call):
        return Answer(notice=notice)
    brief = session_brief(
        call.project,
        _stored_facts(call) if (facts := _with_unread(call)) is None else facts,
        now().date(),
        budget,
        branch=checked_out(call.folder),
        session=payload.session_id,
        compacted=payload.source == "compact",
        loaded=call.agent.loaded(call.folder),
        noting=index.switch("noting"),
    )
    return _answer(brief, notice)


def _answer(brief: Brief, notice: str = "") -> Answer:
    keys = [_BRIEFED, *(fact.id for fact in brief.facts if fact.id)] if brief.whole else []
    return Answer(brief.text, keys, notice=notice, request=brief.request)


def _stored_facts(call: Call) -> list[Fact]:
    return list(map(Fact.from_json, call.kept("facts", call.project))) if call.project else []


def _still_has_it(call: Call) -> bool:
    if call.payload.source not in ("resume", "fork"):
        return False
    return _BRIEFED in call.said() or call.agent.has_in_context(call.payload.transcript, f": {REMEMBERED}.")


def _with_unread(call: Call) -> list[Fact] | None:
    """With what is not yet consolidated, if anything is. No word of that is kept, only that there was none."""
    files, name = _unfinished(call), f"nothing unread {call.project}"
    sizes = sum(map(_mark, files))
    if not files or call.index.get(name) == sizes:
        return None
    from hubtool.recall.deadline import Worker

    with Worker(partial(_catch_up, call.index.root, call.folder, files)) as worker:
        for facts in worker.results(time.monotonic() + _FOR_UNREAD):
            if facts is None:
                call.index.put(name, sizes, Watch())
            return facts
    return None


def _catch_up(root: str, folder: str, files: Sequence[LogFile]) -> Iterator[list[Fact] | None]:
    from hubtool.recall.brief import facts_with_unread

    yield facts_with_unread(Index(root).hub, folder, files)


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

    watch.add([f"{index.state_dir}/health.json"])
    return notice(index.hub, index.draft.memories)
