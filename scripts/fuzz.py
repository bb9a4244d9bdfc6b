"""Fuzzes the log parsers, the extractor or the section engine. It needs atheris: `pip install atheris`.

    python scripts/fuzz.py logs|words|sections CORPUS_FOLDER [-max_total_time=600]

An empty corpus is seeded from the fixtures.
"""

import json
import sys
from contextlib import suppress
from datetime import date
from pathlib import Path

import atheris

with atheris.instrument_imports(include=["hubtool"]):
    from hubtool.agents.agent import agents
    from hubtool.agents.discover import LogFile
    from hubtool.agents.parser import Unreadable
    from hubtool.extract.study import Assignment, Day, study
    from hubtool.markdown.fields import add_entries
    from hubtool.markdown.outline import UnreadableMarkdown
    from hubtool.markdown.page import Page

FIXTURES = Path(__file__).resolve().parents[1] / "fixtures"


def logs(data: bytes) -> None:
    """No bytes make a parser or the extractor raise, and all that is read can be stored."""
    for agent in (agent for agent in agents() if hasattr(agent.parser, "decoder")):
        parser = agent.parser(LogFile("log.jsonl", len(data), 10**18, agent.name, "log.jsonl"))
        with suppress(Unreadable):
            for line in data.splitlines(keepends=True):
                parser.feed(line)
        if turns := parser.session.turns:
            "".join(turn.id + turn.text + turn.before + turn.after for turn in turns).encode()
            ids = frozenset(turn.id for turn in turns)
            found = study(Assignment(parser.session, ids, ids, [Day(date.today(), ids, turns[-1].at)]))
            assert all(item.text and "\n" not in item.text for item in found.items)


def words(data: bytes) -> None:
    """Like `logs`, with sound rows: the assistant and the person speak in turn, parted by NUL."""
    rows = []
    for number, text in enumerate(data.decode(errors="replace").split("\0")[:20]):
        row = {"type": "user" if number % 2 else "assistant", "uuid": str(number), "message": {"content": text}}
        rows.append(json.dumps(row | {"timestamp": f"2026-03-10T09:{number:02}:00Z", "cwd": "/shop"}))
    logs("\n".join(rows).encode())


def sections(data: bytes) -> None:
    """An unedited page keeps its bytes. An edit keeps every line, in order, or is refused."""
    with suppress(UnreadableMarkdown):
        page = Page(data)
        assert page.sections and page.render() == data
        section = page.sections[len(data) % len(page.sections)]
        add_entries(section, "Decisions", ["- Added."], ["Decisions", "Quotes"])
        page.add("2026-03-10", page.sections[-1] if len(page.sections) > 1 else None)
        edited = page.render()
        page.verify(edited)
        before, after = ([line.rstrip("\r\n") for line in Page(side).lines if line.strip()] for side in (data, edited))
        remaining = iter(after)
        assert all(line in remaining for line in before)


def main() -> None:
    target, corpus = {"logs": logs, "words": words, "sections": sections}[sys.argv.pop(1)], Path(sys.argv[1])
    if not corpus.exists():
        corpus.mkdir(parents=True)
        joint = b"\0" if target is words else b""
        for number, path in enumerate(FIXTURES.rglob("projects/*/*.jsonl" if target is logs else "*.md")):
            lines = path.read_bytes().splitlines(keepends=True)
            size = 4 if target is logs else len(lines)
            for start in range(0, len(lines), size):
                (corpus / f"{number}-{start}").write_bytes(joint.join(lines[start : start + size]))
    atheris.Setup(sys.argv, target)
    atheris.Fuzz()


if __name__ == "__main__":
    main()
