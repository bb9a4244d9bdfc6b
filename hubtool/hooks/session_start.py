"""What the agent is told when a session starts."""

from hubtool.hooks.call import Answer, Call
from hubtool.hooks.notice import notice, unreadable
from hubtool.recall.session_start import session_start
from hubtool.recall.told import start_afresh


def answer(call: Call) -> Answer:
    if call.payload.source not in ("resume", "fork"):
        start_afresh(call.hub, call.listener)
    recalled = session_start(call.hub, call.folder, call.logs)
    if recalled.problem:
        return Answer(notice=unreadable(recalled.problem))
    return Answer(recalled.text, notice=notice(call.hub, recalled.proposals))
