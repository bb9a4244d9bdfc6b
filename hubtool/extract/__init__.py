"""Turns in, items and patterns out. Pure: no files, no clock."""
