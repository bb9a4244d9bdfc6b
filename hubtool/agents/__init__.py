"""Agents' logs in, redacted turns out."""
