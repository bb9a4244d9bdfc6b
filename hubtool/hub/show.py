"""Makes the markdown show what the ledger holds."""

from hubtool.hub.context_file import show_context
from hubtool.hub.conversation_log import show_days
from hubtool.hub.draft import Draft
from hubtool.hub.holdback import Holdback
from hubtool.hub.items import show_items
from hubtool.hub.learnings import show_learnings
from hubtool.hub.locate import locate
from hubtool.hub.patterns import show_patterns
from hubtool.hub.thresholds import retire_flags


def show(draft: Draft, holdback: Holdback | None = None) -> None:
    """Edits pages and records nothing, so it can be tried again from a copy of `draft.edits`."""
    holdback = holdback or Holdback()
    spots = locate(draft, but=draft.still_resting())
    draft.is_shown = True
    show_days(draft, holdback)
    show_items(draft, spots, holdback)
    show_learnings(draft, spots)
    show_patterns(draft, spots, holdback)
    show_context(draft)
    retire_flags(draft)
