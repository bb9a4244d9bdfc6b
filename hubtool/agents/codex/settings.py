"""Codex's hooks.json."""

from hubtool.agents.settings import Settings


class CodexSettings(Settings):
    next_step = "Codex skips a new or changed hook until you trust it: open `/hooks` in Codex."


SETTINGS = CodexSettings
