"""A hub with one store opens whole. Never edit `fixtures/format-3`."""

import shutil

import pytest


@pytest.fixture(autouse=True)
def stored(cli, hub, fixtures):
    shutil.copytree(fixtures / "format-3", hub, dirs_exist_ok=True)
    cli.set_clock("2026-03-11T12:00:00+00:00")


def why(cli, memory_id):
    return cli.on_hub("why", memory_id, "--json").json


def test_every_memory_and_record_is_as_it_was_left(cli):
    stats = cli.on_hub("stats", "--json").json
    assert (stats["by_status"], stats["noted"]) == ({"open": 22, "discarded": 3, "done": 2, "archived": 1}, 1)
    assert [finding["file"] for finding in cli.on_hub("check", "--json").json["findings"]] == ["notes.md"]
    assert why(cli, "t-p1om0h")["text"] == "Rotate both payment keys on Friday."
    assert why(cli, "d-r9ja0o")["kind"] == "preference"
    assert "A sequence would be fast" in why(cli, "d-r9ja0o")["evidence"][0]["before"]
    assert (why(cli, "d-sws17u")["project"], why(cli, "f-h6vqru")["project"]) == ("shop", "journal")
    assert why(cli, "d-32iozy")["confidence"] == "high"
    assert cli.on_hub("search", "why do orders go missing", "--json").json["results"][0]["id"] == "s-98tkgd"


def test_the_agent_is_told_what_it_was_told(cli):
    grounds = {"f-fwcosb": "confirmed", "f-ch38sk": "stated", "f-33le89": "vetted", "d-zlqqo9": "vetted"}
    assert {memory_id: why(cli, memory_id)["ground"] for memory_id in grounds} == grounds
    shop, garden = (cli.on_hub("brief", "--project", project).out for project in ("shop", "garden"))
    assert "Pinned:\n- 2026-03-09: Never amend commits" in shop and "Never force-push." in shop
    assert "`pnpm lint` does not exist here" in shop and "print labels" not in shop
    assert "Test: `uv run pytest`" in garden and "use httpx" in garden and "use requests" not in garden
