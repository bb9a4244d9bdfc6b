"""OpenCode has no command hooks, so it gets a small plugin that starts hubtool."""

import json
import re
from collections.abc import Callable
from importlib.resources import files

import msgspec

from hubtool.agents.settings import Commands, Edits, Hook, Settings
from hubtool.errors import HubtoolError
from hubtool.storage import read_optional

_COMMANDS = re.compile(rb"^const COMMANDS = (\{.*\});", re.MULTILINE)


class OpenCodeSettings(Settings):
    def hooks(self) -> list[Hook]:
        if (plugin := read_optional(self.path)) is None:
            return []
        line = _COMMANDS.search(plugin)
        try:
            commands = msgspec.json.decode(line[1] if line else b"", type=dict[str, list[str]])
        except msgspec.DecodeError:
            return [Hook(self.path, "", [])]
        return [Hook(self.path, event, command) for event, command in commands.items()]

    def install(self, commands: Commands) -> Edits:
        if self.left_alone():
            raise HubtoolError(f"{self.path} is not as hubtool wrote it, so it was left alone. Move it away.")
        table = json.dumps({wire.event: list(command) for wire, command in commands.items()})
        plugin = (files(__package__) / "data/plugin.js").read_bytes()
        return {self.path: _COMMANDS.sub(lambda _: f"const COMMANDS = {table};".encode(), plugin)}

    def remove(self, is_meant: Callable[[list[str]], bool]) -> Edits:
        return {hook.path: None for hook in self.hooks() if hook.command and is_meant(hook.command)}


SETTINGS = OpenCodeSettings
