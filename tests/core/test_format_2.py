"""A hub with a records store opens whole. Never edit `fixtures/format-2`."""

import shutil

import pytest


@pytest.fixture(autouse=True)
def stored(cli, hub, fixtures):
    shutil.copytree(fixtures / "format-2", hub, dirs_exist_ok=True)
    cli.set_clock("2026-03-11T12:00:00+00:00")


def test_every_memory_and_record_is_as_it_was_left(cli):
    def why(memory_id):
        return cli.on_hub("why", memory_id, "--json").json

    assert cli.on_hub("check", "--json").json["findings"] == []
    assert cli.on_hub("stats", "--json").json["by_status"] == {"open": 11, "discarded": 1}
    assert why("l-l3dpmu")["text"] == "`pnpm lint` does not exist here; run `pnpm check:style`."
    assert (why("t-iefakz")["kind"], why("t-iefakz")["vetted"]) == ("decision", True)
    assert why("t-p1om0h")["project"] == why("d-sws17u")["project"] == "journal"
    assert "A sequence would be fast" in why("d-r9ja0o")["evidence"][0]["before"]
    assert why("s-2ukj9g")["status"] == "discarded"
    assert "Pinned:\n- 2026-03-09: Never amend commits" in cli.on_hub("brief", "--project", "journal").out
    assert cli.on_hub("search", "why do orders go missing", "--json").json["results"][0]["id"] == "s-98tkgd"
