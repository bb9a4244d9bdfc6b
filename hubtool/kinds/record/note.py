"""A record as markdown: how it is written, and read back."""

import json
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import date

from hubtool.extract.records.record import Record
from hubtool.markdown.escape import escape, plain
from hubtool.markdown.frontmatter import body_start, read_frontmatter
from hubtool.markdown.headings import heading_date, words
from hubtool.markdown.page import BULLET, is_blank
from hubtool.markdown.respelt import unwrapped

SUMMARY = "**Summary (by a model):** "
HEADINGS = {  # by the record's field, in their order. A heading is known by its first word.
    "wanted": "Wanted (the person's words)",
    "found": "Found (the assistant's words)",
    "picked": "Picked (by the person)",
    "chosen": "Chosen (the assistant's words)",
    "changed": "Changed (the assistant's words)",
    "open": "Open (the assistant's words)",
    "stopped": "Stopped (the assistant's words)",
    "commits": "Commits",
    "uncommitted": "Uncommitted (edited since the last commit)",
    "tests": "Tests (the last run)",
    "files": "Files",
}

_PLAIN_VALUE = re.compile(r"[^\W\d_][\w ./()'+-]*(?<! )|[0-9a-f]{8}-[0-9a-f-]{27}")
_NOT_TEXT = frozenset("true false yes no on off null y n".split())
_UNFIT_FOR_YAML = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ufeff\ufffe\uffff\ud800-\udfff]")
_MARKUP = re.compile(r"[<\[\]^`]")  # not every reader knows frontmatter from markdown


def render(record: Record, record_id: str) -> bytes:
    lines = ["---", *field_lines(record, record_id), "---", "", title_line(record.title)]
    for heading, entries in section_lines(record).items():
        lines += ["", f"## {heading}", "", *entries] if entries else []
    return "".join(f"{line}\n" for line in lines).encode(errors="replace")


def field_lines(record: Record, record_id: str) -> list[str]:
    fields = {
        "id": record_id,
        "project": _value(record.project),
        "date": str(record.day),
        "branch": record.branch and _value(record.branch),
        "tickets": _values(record.tickets),
        "pull_requests": _values(record.pull_requests),
        "session": _value(record.session),
    }
    return [f"{key}: {value}" for key, value in fields.items() if value]


def title_line(title: str) -> str:
    return f"# {escape(title).rstrip('# ')}"


def section_lines(record: Record) -> dict[str, list[str]]:
    """By heading."""
    entries = {
        "wanted": [record.wanted, *record.then],
        "stopped": [record.stopped],
        "tests": [record.tests],
        **{field: [", ".join(f"`{name}`" for name in getattr(record, field))] for field in ("files", "uncommitted")},
    }
    return {
        heading: [f"- {escape(text)}" for text in entries.get(field) or getattr(record, field) if text]
        for field, heading in HEADINGS.items()
    }


def parse(lines: Sequence[str]) -> Record:
    """What a note now says. Whatever the person removed is empty."""
    front = read_frontmatter(lines)
    said: defaultdict[str, list[str]] = defaultdict(list)
    for field, text in entries_of(lines):
        said[field].append(text)
    return Record(
        front.text("session"),
        front.text("project"),
        heading_date(front.text("date"))[0] or date.min,
        title_of(lines),
        front.text("branch"),
        front.texts("tickets"),
        front.texts("pull_requests"),
        " ".join(said["summary"]),
        "".join(said["wanted"][:1]),
        said["wanted"][1:],
        picked=said["picked"],
        found=said["found"],
        chosen=said["chosen"],
        changed=said["changed"],
        open=said["open"],
        stopped=" ".join(said["stopped"]),
        commits=said["commits"],
        files=[name.strip("`") for line in said["files"] for name in line.split(", ")],
        uncommitted=[name.strip("`") for line in said["uncommitted"] for name in line.split(", ")],
        tests=" ".join(said["tests"]),
    )


def title_of(lines: Sequence[str]) -> str:
    return next((_text([line[2:]]) for line in lines[body_start(lines) :] if line.startswith("# ")), "")


def entries_of(lines: Sequence[str]) -> Iterator[tuple[str, str]]:
    """Each list entry and paragraph as plain text, with its field. The person's own sections have none."""
    for part in _parts(lines[body_start(lines) :]):
        field = field_of(part[0]) if part and part[0].startswith("## ") else ""
        entry: list[str] = []
        for line in [*part, ""]:
            bullet, is_break = BULLET.match(line), is_blank(line) or line.startswith(("# ", "## ", "<!--"))
            if entry and (bullet or is_break):
                text = _text(entry)
                yield ("summary", text.removeprefix(SUMMARY)) if text.startswith(SUMMARY) else (field, text)
                entry = []
            entry += [] if is_break else [line[bullet.end() if bullet else 0 :]]


def field_of(heading: str) -> str:
    """The record's field that a heading stands for, or nothing."""
    first = words(heading).partition(" ")[0]
    return first if first in HEADINGS else ""


def _parts(lines: Sequence[str]) -> list[list[str]]:
    """The title with what follows it, and each heading with all up to the next."""
    parts: list[list[str]] = [[]]
    is_code = False
    for line in lines:
        is_code ^= line.startswith(("```", "~~~"))
        if line.startswith("## ") and not is_code:
            parts.append([])
        parts[-1].append(line)
    return parts


def _text(lines: Sequence[str]) -> str:
    return plain(unwrapped(lines).strip()).encode("utf-8", "replace").decode()


def _value(text: str) -> str:
    if _PLAIN_VALUE.fullmatch(text) and text.lower() not in _NOT_TEXT:
        return text
    quoted = json.dumps(_UNFIT_FOR_YAML.sub("", text), ensure_ascii=False)
    return _MARKUP.sub(lambda found: f"\\x{ord(found[0]):02x}", quoted)


def _values(texts: Sequence[str]) -> str:
    return f"[{', '.join(map(_value, texts))}]" if texts else ""
