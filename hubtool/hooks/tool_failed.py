"""After a tool call failed: the learning from when it failed so before."""

from hubtool.agents.session import Command
from hubtool.extract.learnings.diagnose import diagnoses
from hubtool.hooks.call import Answer, Call
from hubtool.index.reading import open_index

_MOST_LEARNINGS = 2


def answer(call: Call) -> Answer | None:
    payload = call.payload
    if payload.is_interrupt or not payload.error:
        return None
    with open_index(call.hub.cache_dir) as index:
        learnings = index.learnings(call.project)
    failure = Command("", call.hub.context.now, payload.command, payload.error, failed=True, tool=payload.tool_name)
    keys = {diagnosis.key for diagnosis in diagnoses(failure)} if learnings else set()
    said = call.said("tool-failed") if keys else set()
    known = [each for each in learnings if each.key in keys and each.id not in said][:_MOST_LEARNINGS]
    lines = [f"- {each.day}: {each.text} ({each.id})" for each in known]
    return Answer("\n".join(["This has failed before:", *lines]), [each.id for each in known]) if known else None
