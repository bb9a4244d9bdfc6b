"""Turns formats 1 and 2 into format 3. No other code knows them.

Format 1 is a ledger whose lines hold an `event`. Format 2 adds a second folder, whose lines have an envelope. The same
lines give the same bytes on every machine, so two that migrate before they sync agree, and it can be done again.
"""

import codecs
import re
from collections.abc import Iterator, Mapping
from datetime import datetime
from typing import Any

import msgspec

from hubtool.store.ledger import LEDGER_DIR, UNDECODABLE, VERSION, Line, ledger_file, writer_of

RECORDS_DIR = ".hubtool/records"
STORE_DIRS = (LEDGER_DIR, RECORDS_DIR)

_OLD = re.compile(rb'"v": ?1\b')
_MARK = 6  # characters of a digest in a record's `noted`

Body = dict[str, Any]


class _OldLine(msgspec.Struct):
    v: int
    run: int
    at: datetime
    event: Body | None = None
    type: str = ""
    id: str = ""
    turns: tuple[str, ...] = ()
    session: str = ""
    body: Body | None = None


def migrated(files: Mapping[str, bytes]) -> dict[str, bytes]:
    """The ledger's files, with all that these files of either folder hold. What is not understood is kept as it is."""
    found = {name: content for name, content in files.items() if name.startswith(LEDGER_DIR)}
    old = (name for name, content in files.items() if _OLD.search(content) or (content and name not in found))
    for writer in sorted(set(map(writer_of, old))):
        kept: list[bytes] = []
        converted: list[Line] = []
        for folder in STORE_DIRS:
            for text in files.get(f"{folder}/{writer}.jsonl", b"").removeprefix(codecs.BOM_UTF8).splitlines():
                try:
                    converted += list(_converted(msgspec.json.decode(text, type=_OldLine)))
                except (*UNDECODABLE, KeyError, TypeError):
                    kept += [text] if text.strip() else []
        present = set(kept)
        lines = map(msgspec.json.encode, sorted(converted, key=lambda line: line.run))
        kept += [line for line in lines if line not in present]
        found[ledger_file(writer)] = b"".join(line + b"\n" for line in kept)
    return found


def _converted(old: _OldLine) -> Iterator[Line]:
    if old.v != 1 or not (old.event or old.type):
        raise msgspec.ValidationError("not a line of format 1 or 2")
    body = old.event or old.body
    name = body.pop("type", old.type) if body else old.type
    for kind, new in _retyped(name, _without_folders(body)):
        subject = old.id if new is None or kind == old.type != "placed" else new.get("id", "")
        raw = msgspec.Raw(msgspec.json.encode(new))
        yield Line(
            v=VERSION, type=kind, run=old.run, at=old.at, id=subject, turns=old.turns, session=old.session, body=raw
        )


def _retyped(name: str, body: Body | None) -> Iterator[tuple[str, Body | None]]:
    """There were three ways to know a line as hubtool's own."""
    if name == "wrote" and body:
        yield "shown", {"loose": " ".join(body["digests"])}
    elif name == "flagged" and body:
        yield "shown", {"blocks": {f"threshold {body['id']}": body["digest"]}}
    elif name == "noted":
        marks, summary = (body.pop(field, "") if body else "" for field in ("lines", "summary"))
        yield "covered", body
        if body:
            blocks = {body["id"]: " ".join(re.findall(f".{{{_MARK}}}", marks)), f"summary {body['id']}": summary}
            yield "shown", {"blocks": {block: digests for block, digests in blocks.items() if digests}}
    else:
        yield name, body


def _without_folders(value: Any) -> Any:
    """A log was named with its folder, which spells out the path of the person's checkout."""
    if isinstance(value, dict):
        return {
            key: inner.rpartition("/")[2] if key == "log" and isinstance(inner, str) else _without_folders(inner)
            for key, inner in value.items()
        }
    return [_without_folders(inner) for inner in value] if isinstance(value, list) else value
