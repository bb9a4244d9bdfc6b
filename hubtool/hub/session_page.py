"""A record as markdown: how it is written, read back, and brought up to date around the person's edits."""

import json
import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from datetime import date

from hubtool.extract.records.record import Record
from hubtool.markdown.escape import escape, plain
from hubtool.markdown.frontmatter import BOM, body_start, read_frontmatter
from hubtool.markdown.headings import heading_date, words
from hubtool.markdown.page import BULLET, bare, is_blank
from hubtool.markdown.respelt import Respelt, unwrapped
from hubtool.store.ids import short_hash

MARK_LENGTH = 6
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
    "files": "Files",
}

_PLAIN_VALUE = re.compile(r"[^\W\d_][\w ./()'+-]*(?<! )|[0-9a-f]{8}-[0-9a-f-]{27}")
_NOT_TEXT = frozenset("true false yes no on off null y n".split())
_UNFIT_FOR_YAML = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ufeff\ufffe\uffff\ud800-\udfff]")
_MARKUP = re.compile(r"[<\[\]^`]")  # not every reader knows frontmatter from markdown
_KEY = re.compile(r"[\w-]+:|# ")

Part = list[str]  # the frontmatter and title, or a heading and all up to the next


def mark(line: str) -> str:
    """The digest by which a line is known to be as hubtool wrote it."""
    return short_hash(line.removeprefix(BOM).strip(), length=MARK_LENGTH)


def render(record: Record, record_id: str) -> list[str]:
    """The note's lines, without endings."""
    fields = {
        "id": record_id,
        "project": _value(record.project),
        "date": str(record.day),
        "branch": record.branch and _value(record.branch),
        "tickets": _values(record.tickets),
        "pull_requests": _values(record.pull_requests),
        "session": _value(record.session),
    }
    lines = ["---", *(f"{key}: {value}" for key, value in fields.items() if value), "---", ""]
    lines.append(f"# {escape(record.title).rstrip('# ')}")
    entries = {
        "wanted": [record.wanted, *record.then],
        "stopped": [record.stopped],
        "files": [", ".join(f"`{name}`" for name in record.files)],
    }
    for field, heading in HEADINGS.items():
        if body := [f"- {escape(text)}" for text in entries.get(field) or getattr(record, field) if text]:
            lines += ["", f"## {heading}", "", *body]
    return lines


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


def updated(lines: Sequence[str], fresh: Sequence[str], offered: Collection[str]) -> list[str]:
    """The note with what is new in `fresh`, and without hubtool's own lines that `fresh` no longer has.

    `offered` marks the lines that hubtool wrote. One of them that is missing was edited or removed, and stays away.
    """
    parts, (fresh_head, *fresh_parts) = _parts(lines), _parts(fresh)
    known = {*offered, *map(mark, lines)}
    outdated = set(offered) - set(map(mark, fresh))
    parts[0] = _updated_head(parts[0], fresh_head, known, outdated)
    place = 0
    for heading, *body in fresh_parts:
        same = (at for at, part in enumerate(parts) if at and field_of(part[0]) == field_of(heading))
        if found := next(same, 0):
            place = found
        elif any(not is_blank(line) and mark(line) not in known for line in body):
            parts[place] += [] if not parts[place] or is_blank(parts[place][-1]) else [""]
            place += 1
            parts.insert(place, [heading, ""])
        else:
            continue
        parts[place] = _with_new(parts[place], body, known)
    return without([line for part in parts for line in part], outdated, keep_noted=True)


def without(lines: Sequence[str], marks: Collection[str], *, keep_noted: bool = False) -> list[str]:
    """Less these lines, and less hubtool's headings that they leave empty.

    With `keep_noted`, a line stays if the person has written under it, or moved it to a section of their own.
    """
    kept: list[str] = []
    for part in _parts(lines):
        if not part or (keep_noted and not field_of(part[0])):
            kept += part
            continue
        left = []
        for at, line in enumerate(part):
            is_noted = (
                keep_noted and at + 1 < len(part) and _continues(part[at + 1]) and mark(part[at + 1]) not in marks
            )
            if is_blank(line) or line.startswith("## ") or mark(line) not in marks or is_noted:
                left.append(line)
            elif at + 1 < len(part) and is_blank(part[at + 1]) and left and is_blank(left[-1]):
                left.pop()
        is_emptied = len(left) < len(part) and left and all(map(is_blank, left[1:]))
        kept += [] if is_emptied and bare(left[0])[3:] in HEADINGS.values() else left
    while kept and is_blank(kept[-1]) and (not kept[-1] or not is_blank(lines[-1])):
        kept.pop()
    return kept


def joined(lines: Sequence[str]) -> bytes:
    """A line that was read keeps its ending, and a new one gets the note's."""
    lines = [line.original if isinstance(line, Respelt) else line for line in lines]
    ending = next((line[len(bare(line)) :] for line in lines if line != bare(line)), "\n")
    return "".join(line if line != bare(line) else line + ending for line in lines).encode("utf-8", "surrogateescape")


def _updated_head(head: Part, fresh: Part, known: set[str], outdated: set[str]) -> Part:
    """Each field and the title have one place. One that the person has filled is theirs."""
    head = list(head)
    for before, line in zip(["", *fresh], fresh, strict=False):
        if mark(line) in known or not (key := _KEY.match(line)):
            continue
        end = body_start(head)
        span = range(end, len(head)) if key[0] == "# " else range(1, end - 1)
        if (at := next((at for at in span if head[at].startswith(key[0])), None)) is not None:
            head[at] = line if mark(head[at]) in outdated else head[at]
        elif end and key[0] != "# ":
            head.insert(next((at + 1 for at in span if bare(head[at]) == before), end - 1), line)
    return [line for line in head if mark(line) not in outdated]


def _with_new(part: Part, fresh: Sequence[str], known: set[str]) -> Part:
    """Each new line goes after the one that it follows in `fresh`, and after what the person wrote under that."""
    part = list(part)
    at = 2 if len(part) > 1 and is_blank(part[1]) else 1
    for line in fresh:
        if is_blank(line):
            continue
        if mark(line) in known:
            at = next((index + 1 for index, other in enumerate(part) if bare(other) == line), at)
            while at < len(part) and _continues(part[at]):
                at += 1
            continue
        follows = at < len(part) and not is_blank(part[at]) and not BULLET.match(part[at])
        part[at:at] = [line, ""] if follows else [line]
        at += 1
    return part if is_blank(part[-1]) or part[-1] != bare(part[-1]) else [*part, ""]


def _continues(line: str) -> bool:
    return not is_blank(line) and (line[0].isspace() or not BULLET.match(line))


def _parts(lines: Sequence[str]) -> list[Part]:
    parts: list[Part] = [[]]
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
