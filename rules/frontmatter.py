"""Top-level notes have a name and a description.

An agent chooses what to read by these two frontmatter fields:

    ---
    name: Deploy checklist
    description: What to confirm before a release.
    ---

Notes in subfolders are not checked. Unclosed or invalid YAML is reported with its line. Nothing is ever fixed for you.

Options: `required` lists the fields. `exempt` lists the files that `hubtool check` passes over; the audit file that
consolidation writes still lists those.
"""

from collections.abc import Iterator

from hubtool.config import Settings
from hubtool.rules import Note, Problem, Scope

SEVERITY = "error"
FILES = ("/*.md",)


class Options(Settings, frozen=True):
    required: tuple[str, ...] = ("name", "description")
    exempt: tuple[str, ...] = ("MEMORY.md", "README.md", "CLAUDE.md", "AGENTS.md")


def check(scope: Scope, options: Options) -> Iterator[Problem]:
    exempt = {name.casefold() for name in options.exempt}
    for note in scope.notes(name for name in scope.files if name.casefold() not in exempt):
        if note.unreadable:
            yield note.unreadable
        elif note.frontmatter.fault:
            yield Problem(note.name, note.frontmatter.line, note.frontmatter.fault)
        elif missing := missing_fields(note, options):
            yield Problem(note.name, 1, f"missing fields: {', '.join(missing)}. {_fix(note, missing[0])}")


def missing_fields(note: Note, options: Options) -> list[str]:
    return [field for field in options.required if not _is_filled(note, field)]


def _is_filled(note: Note, field: str) -> bool:
    if field not in ("name", "description") and isinstance(value := note.frontmatter.fields.get(field), list | dict):
        return bool(value)  # such as `tags`
    return note.frontmatter.text(field) not in ("", "~", "null", "Null", "NULL")


def _fix(note: Note, field: str) -> str:
    fields = note.frontmatter.fields
    if isinstance(fields.get(field), list | dict):
        return f"YAML reads `{field}` as a list or mapping; put its value in quotes."
    if respelt := [key for key in fields if key != field and key.casefold() == field.casefold()]:
        return f"Write `{respelt[0]}` as `{field}`."
    return "Give each a value between two `---` lines at the top of the note."
