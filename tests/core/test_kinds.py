"""A new kind of memory is one file."""

import sys

import pytest

from hubtool import kinds
from hubtool.kinds.base import all_kinds
from tests.support.cli import tree
from tests.support.machines import assert_sound, pull

GLOSSARY = """
from hubtool.extract.found import evidence
from hubtool.kinds.base import Kind
from hubtool.store import events
from hubtool.store.ids import short_hash


class Glossary(Kind):
    name = "term"
    file = "glossary.md"
    about = "What words mean here."

    def find(self, session):
        return [evidence(session, turn, turn.text) for turn in session.turns if " stands for " in turn.text]

    def learn(self, draft, intake, findings):
        for said in (said for found in findings for said in found):
            if not draft.memories.get(key := f"g-{short_hash(said.turn)}"):
                draft.record(events.Remembered(key, self.name, said.quote, (said,)))

    def page_heading(self, memory):
        return "Terms"


KIND = Glossary()
"""


@pytest.fixture
def glossary(tmp_path, monkeypatch):
    """The file lies beside the other kinds, here and in the merge driver that git starts."""
    (folder := tmp_path / "more-kinds").mkdir()
    (folder / "glossary.py").write_text(GLOSSARY)
    (folder / "sitecustomize.py").write_text(
        f"import hubtool.kinds\nif __name__ == 'sitecustomize': hubtool.kinds.__path__.append({str(folder)!r})\n"
    )
    monkeypatch.setenv("PYTHONPATH", str(folder))
    monkeypatch.setattr(kinds, "__path__", [*kinds.__path__, str(folder)])
    all_kinds.cache_clear()
    yield
    all_kinds.cache_clear()
    sys.modules.pop("hubtool.kinds.glossary", None)


def test_a_kind_in_one_file_is_searched_edited_pinned_merged_and_purged(glossary, cli, clone, home):
    cli.logs.session().say("Here QUOKKA stands for the nightly export.")
    cli.consolidate()
    [found] = cli.on_hub("search", "quokka", "--kind", "term", "--json").json["results"]
    term = found["id"]
    assert f"- Here QUOKKA stands for the nightly export. ^{term}\n" in cli.read("glossary.md")
    assert "## Terms" in cli.read("shop/shop.md")
    assert cli.on_hub("why", term, "--json").json["evidence"][0]["quote"].startswith("Here QUOKKA")

    laptop = clone()
    laptop.edit("glossary.md", "nightly", "weekly")
    laptop.logs.session("2026-03-10T12:00").say("And WOMBAT stands for the tax service.")
    laptop.consolidate()
    cli.logs.session("2026-03-10T13:00").say("And NUMBAT stands for the mail queue.")
    cli.consolidate()
    pull(cli, laptop)
    cli.on_hub("pin", term)

    assert f"- 📌 Here QUOKKA stands for the weekly export. ^{term}\n" in cli.read("glossary.md")
    assert "WOMBAT" in cli.read("glossary.md") and "NUMBAT" in cli.read("glossary.md")
    assert "weekly export" in cli.on_hub("brief", "--project", "shop").out
    assert_sound(cli)

    cli.on_hub("forget", term, "--purge", "--all-machines")
    assert not [name for name, content in tree(cli.hub).items() if b"quokka" in content.lower()]
