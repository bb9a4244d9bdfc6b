"""Runs the rules over a hub and reports their findings."""
