"""After a tool has run: the learning from when it failed so before. Only a hint of a failure loads anything."""

from hubtool.agents.agent import Answer
from hubtool.extract.learnings.output import telling_lines
from hubtool.hooks.call import Call, Caution

_MOST_LEARNINGS = 2


def answer(call: Call) -> Answer | None:
    payload = call.payload
    if payload.is_interrupt or not (output := telling_lines(payload.error, payload.failed)):
        return None
    if not (learnings := list(map(Caution._make, call.kept("learnings", call.project)))):
        return None
    from datetime import datetime

    from hubtool.agents.session import Command
    from hubtool.extract.learnings.bearing import is_met_again

    tool = {"bash": "", "powershell": "PowerShell"}.get(payload.shell, payload.tool_name)
    failure = Command("", datetime.min, payload.command, output, payload.failed, tool=tool, folder=call.folder)
    known = [each for each in learnings if is_met_again(each.key, each.text, failure)]
    said = call.said("tool-failed") if known else set()
    known = [each for each in known if each.id not in said][:_MOST_LEARNINGS]
    lines = [f"- {each.day}: {each.text} ({each.id})" for each in known]
    return Answer("\n".join(["This has failed before:", *lines]), [each.id for each in known]) if known else None
