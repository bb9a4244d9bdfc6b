"""Decisions, preferences and todos."""
