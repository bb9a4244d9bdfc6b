"""What a subagent is told as it starts, and after its compaction. It inherits nothing from its session."""

from hubtool.hooks.call import Answer, Call
from hubtool.hooks.session_start import budget, keys_of, stored_facts
from hubtool.recall.briefing import subagent_brief


def answer(call: Call) -> Answer | None:
    if not call.project:
        return None
    loaded = call.agent.loaded(call.folder, is_subagent=True)
    brief = subagent_brief(call.project, stored_facts(call.index, call.project), budget(call.index), loaded=loaded)
    return Answer(brief.text, keys_of(brief))
