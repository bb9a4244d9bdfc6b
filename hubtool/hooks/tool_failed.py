"""After a tool call failed: the learning from when it failed so before."""

from hubtool.extract.learnings.diagnose import diagnose
from hubtool.hooks.call import Answer, Call
from hubtool.index.reading import open_index
from hubtool.logs.records import Command


def answer(call: Call) -> Answer | None:
    payload = call.payload
    if payload.is_interrupt or not payload.error:
        return None
    with open_index(call.hub.cache_dir) as index:
        learnings = index.learnings(call.project)
    failure = Command("", call.hub.context.now, payload.command, payload.error, failed=True, tool=payload.tool_name)
    diagnosis = diagnose(failure) if learnings else None
    known = next((learning for learning in learnings if diagnosis and learning.key == diagnosis.key), None)
    if not known or known.id in call.said("tool-failed"):
        return None
    return Answer(f"This has failed before:\n- {known.day}: {known.text} ({known.id})", [known.id])
