import shutil
from pathlib import Path

import pytest
from syrupy.extensions.single_file import SingleFileSnapshotExtension

from tests.support.cli import tree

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
