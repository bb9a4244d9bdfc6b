"""A hub's projects by folder and by name. Hooks call this for every prompt, so it loads no ledger and no reader."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

import msgspec

from hubtool.hub.location import Hub
from hubtool.hub.projects import apply_project_names, project_at, project_namer, stored_projects
from hubtool.store.facts import Fact, Facts

__all__ = ["apply_project_names", "project_at", "project_namer", "stored_facts", "stored_projects"]


class _Line(msgspec.Struct):
    """As much of a stored line as is needed here."""

    v: int
    run: int
    type: str = ""
    id: str = ""
    body: msgspec.Raw = msgspec.Raw()
    event: dict[str, int | str] = {}


def stored_facts(hub: Hub, *types: type[Fact]) -> Facts:
    """The facts of these types alone, for a small part of the cost of reading the stores."""
    lines = list(_search((hub.root / ".hubtool/records").glob("*.jsonl"), *(each.type_name() for each in types)))
    ledgers = {hub.root / f".hubtool/ledger/{writer}.jsonl" for writer, _ in lines}
    undone = {(writer, line.event.get("run")) for writer, line in _search(ledgers, "undone")}
    facts = Facts()
    for writer, line in sorted(lines, key=lambda pair: (pair[1].run, pair[0])):
        if (writer, line.run) not in undone:
            facts.load(line.type, line.v, line.id, line.body)
    return facts


def _search(files: Iterable[Path], *types: str) -> Iterator[tuple[str, _Line]]:
    """The lines of these types with their writers, found without decoding the others."""
    for path in files:
        with suppress(OSError):
            content = path.read_bytes()
            for mark in (b'{"type":"%s"' % name.encode() for name in types):
                end = 0
                while (found := content.find(mark, end)) >= 0:
                    end = content.find(b"\n", found) + 1 or len(content)
                    line = content[content.rfind(b"\n", 0, found) + 1 : end].removeprefix(b"\xef\xbb\xbf")
                    with suppress(ValueError, msgspec.DecodeError):
                        yield path.stem, msgspec.json.decode(line, type=_Line)
