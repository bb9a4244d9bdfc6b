"""The one line that tells the person of a fault, or of something that waits for them."""

from datetime import timedelta

from hubtool.consolidate.health import load_health
from hubtool.hub.location import Hub
from hubtool.storage import read_optional
from hubtool.store.state import Memories
from hubtool.terminal import counted

CLIPS = "clips"
OPEN_CLIP = "- [ ] "

_NEW_FOR_DAYS = 3  # so that Friday's clips are still new on Monday
_STOPPED_AFTER = timedelta(days=7)
_LONGEST_CAUSE = 240


def notice(hub: Hub, memories: Memories) -> str:
    parts = _faults(hub)
    if vanished := len(memories.vanished):
        lost = counted(vanished, "memory has lost its line", "memories have lost their lines")
        parts.append(f"{lost} (`hubtool restore --vanished` or `hubtool forget --vanished`)")
    if clips := _new_clips(hub):
        parts.append(f"{counted(clips, 'new clip')} in the hub's {CLIPS}/ folder")
    if proposals := waiting_proposals(memories):
        parts.append(f"{counted(proposals, 'proposal')} waiting for `hubtool triage`")
    return f"hubtool: {'; '.join(parts)}." if parts else ""


def waiting_proposals(memories: Memories) -> int:
    """A proposal to keep a memory asks nothing of the person."""
    live = {memory.id for memory in memories.by_id.values() if memory.status in ("open", "done", "superseded")}
    unanswered = (proposal for proposal in memories.proposals.values() if proposal.state != "resolved")
    return sum(proposal.action != "keep" and proposal.memory in live for proposal in unanswered)


def unreadable(problem: str) -> str:
    return f"hubtool: the memory hub could not be read ({_cause(problem)})."


def _faults(hub: Hub) -> list[str]:
    health = load_health(hub)
    since = f" since {health.last_success:%Y-%m-%d}" if health.last_success else ""
    if health.failures:
        return [f"consolidation has been failing{since} ({_cause(health.error)}); `hubtool doctor` has the fix"]
    if health.last_success and hub.context.now - health.last_success > _STOPPED_AFTER:
        return [f"consolidation has not run{since}; `hubtool doctor` shows why"]
    return []


def _new_clips(hub: Hub) -> int:
    days = (hub.context.today - timedelta(days=back) for back in range(_NEW_FOR_DAYS + 1))
    return sum((read_optional(hub.root / CLIPS / f"{day}.md") or b"").count(f"\n{OPEN_CLIP}".encode()) for day in days)


def _cause(error: str) -> str:
    return " ".join(error.split())[:_LONGEST_CAUSE].rstrip(".")
