"""Reads a hub with the edits of the person, and writes it as one step. It draws on every kind."""
