import shutil
from pathlib import Path

import pytest
from syrupy.extensions.single_file import SingleFileSnapshotExtension

from tests.support.cli import Cli, git, tree
from tests.support.logs import Logs
from tests.support.machines import commit

FIXTURES = Path(__file__).resolve().parents[2] / "fixtures"


class MarkdownBytes(SingleFileSnapshotExtension):
    file_extension = "txt"


@pytest.fixture
def fixtures():
    return FIXTURES


@pytest.fixture
def lived_in(hub):
    """The fixture hub, as the test's hub."""
    return shutil.copytree(FIXTURES / "hub", hub, dirs_exist_ok=True)


@pytest.fixture
def assert_snapshot(snapshot):
    def compare(hub):
        notes = {name: content for name, content in tree(hub).items() if name.endswith(".md")}
        joined = b"".join(b"===== %b =====\n%b\n" % (name.encode(), content) for name, content in notes.items())
        assert joined == snapshot.use_extension(MarkdownBytes)

    return compare


@pytest.fixture
def clone(cli, tmp_path, monkeypatch):
    """Commits the test's hub and gives a second machine with a clone of it."""

    def make():
        git(cli.hub, "init")
        commit(cli)
        git(tmp_path, "clone", cli.hub, "laptop")
        laptop = Cli(tmp_path / "laptop", Logs(tmp_path / "laptop-logs"), monkeypatch)
        for machine in (cli, laptop):
            machine.on_hub("hooks", "install")
            machine.logs.session("2026-01-01T09:00").say("hello")
        return laptop

    return make
