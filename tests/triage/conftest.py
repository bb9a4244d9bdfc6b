"""Memories of a chosen age, and the places that they can be promoted to."""

import json
import sys
from datetime import timedelta

import pytest
from msgspec.structs import astuple

from hubtool.context import read_context
from hubtool.editing.transaction import edit_hub, read_hub
from hubtool.hub.location import find_hub
from hubtool.machine_config import machine_config_path
from hubtool.store import events
from hubtool.store.events import Evidence
from hubtool.store.ids import PREFIXES
from hubtool.triage.policy import stage_proposals
from tests.support.cli import git


class Desk:
    def __init__(self, cli, home):
        self.cli, self.home, self.made = cli, home, 0

    @property
    def hub(self):
        return find_hub(read_context(), self.cli.hub)

    def add(self, kind, text, **details):
        return self.add_all(kind, [text], **details)[0]

    def add_all(self, kind, texts, days=0, times=1, project="shop"):
        at, added = read_context().now - timedelta(days=days, hours=1), []
        for text in texts:
            self.made += 1
            said = [Evidence(f"turn-{self.made}-{n}", at, project, text, f"session-{n}") for n in range(times)]
            added.append(events.Remembered(f"{PREFIXES.get(kind, 'p')}-{self.made:06}", kind, text, tuple(said)))
        edit_hub(self.hub, lambda draft: [draft.record(event) for event in added])
        return [event.id for event in added]

    def stage(self, recent_only=False):
        return astuple(edit_hub(self.hub, lambda draft: stage_proposals(draft, recent_only)).value)

    def proposals(self, *scope):
        return {found["memory"]: found for found in self.cli.on_hub("triage", "--json", *scope).json["proposals"]}

    def actions(self, *scope):
        return {memory: proposal["action"] for memory, proposal in self.proposals(*scope).items()}

    def memory(self, memory_id):
        return read_hub(self.hub).memories.by_id[memory_id]

    def resolve(self, given, action, *flags, code=0):
        return self.cli.on_hub("resolve", given, "--action", action, "--yes", "--json", *flags, code=code)

    def configure(self, toml):
        path = machine_config_path(read_context())
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(toml, encoding="utf-8")

    def catalog(self, **entries):
        """Each entry is a folder of its name, with these further settings."""
        for name in entries:
            (self.home / name).mkdir(exist_ok=True)
        self.configure("".join(f'[[catalog]]\nname = "{n}"\npath = "~/{n}"\n{more}\n' for n, more in entries.items()))

    def program(self, source, *arguments):
        """A command for the config, in TOML."""
        (self.home / "program.py").write_text(f"import json, pathlib, sys\n{source}\n")
        return json.dumps([sys.executable, str(self.home / "program.py"), *arguments])


@pytest.fixture
def desk(cli, home):
    return Desk(cli, home)


@pytest.fixture
def shop(cli, logs, home):
    """The checkout of the project `shop`, with one commit."""
    folder = home / "code" / "shop"
    folder.mkdir(parents=True)
    (folder / "README.md").write_text("Shop\n")
    for command in (["init"], ["add", "."], ["commit", "-m", "Start"]):
        git(folder, *command)
    logs.session(cwd=folder).chat(1)
    cli.consolidate()
    return folder
