"""Moved to `hub.projects`."""

from hubtool.hub.projects import known_checkouts, note_checkouts

__all__ = ["known_checkouts", "note_checkouts"]
