"""The built-in rules, one file for each, and the names that a rule imports. docs/rules.md shows how to write one."""

from hubtool.rules._api import Note, Problem, Scope

__all__ = ["Note", "Problem", "Scope"]
