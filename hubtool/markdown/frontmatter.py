"""Reads a note's YAML frontmatter. It is never written back: a YAML writer would reformat it."""

import re
from collections.abc import Sequence
from typing import NamedTuple

BOM = "\ufeff"
MAX_CHARACTERS = 100_000
MAX_NESTING = 100

# `key: plain words`, which YAML can read in only one way.
_PLAIN_FIELD = re.compile(r"([A-Za-z][\w-]{0,80}): +(\w[\w ,.;/()'+?!-]*)")


class Frontmatter(NamedTuple):
    fields: dict[str, object]  # a scalar is always a string; never print other values, as aliases can make them huge
    fault: str = ""  # why there are no fields, with the fix
    line: int = 1  # where the fault is, counted from 1

    def text(self, field: str) -> str:
        """The field's value if that is text, else nothing."""
        value = self.fields.get(field)
        return value.strip() if isinstance(value, str) else ""

    def texts(self, field: str) -> list[str]:
        """The texts of a field that is a list, or is separated by commas."""
        value = self.fields.get(field)
        values = value if isinstance(value, list) else self.text(field).split(",")
        return [value.strip() for value in values if isinstance(value, str) and value.strip()]


def body_start(lines: Sequence[str]) -> int:
    """The index of the first line after the frontmatter: 0 when there is none, or it never closes."""
    if not lines or not _opens(lines[0]):
        return 0
    return next((index + 1 for index in range(1, len(lines)) if lines[index].rstrip() in ("---", "...")), 0)


def read_frontmatter(lines: Sequence[str]) -> Frontmatter:
    """The fields of a note. One without frontmatter has no fields and no fault."""
    if end := body_start(lines):
        return _load([line.rstrip("\r\n") for line in lines[1 : end - 1]])
    first = next((index for index, line in enumerate(lines) if line.removeprefix(BOM).strip()), None)
    if first is None or not _opens(lines[first]):
        return Frontmatter({})
    if first:
        return Frontmatter({}, "frontmatter must start on line 1. Remove the blank lines above it.", first + 1)
    return Frontmatter({}, "unclosed frontmatter. End it with a line of `---`.")


def _opens(line: str) -> bool:
    return line.removeprefix(BOM).rstrip() == "---"


def _load(lines: Sequence[str]) -> Frontmatter:
    block = "\n".join(lines) + "\n"
    if len(block) > MAX_CHARACTERS:
        return Frontmatter({}, f"frontmatter of over {MAX_CHARACTERS:,} characters. Move text below it.")
    plain = [found for line in lines if (found := _PLAIN_FIELD.fullmatch(line))]
    if len(plain) == len(lines):  # most notes; this spares the commit hook the import of a YAML parser
        return Frontmatter({found[1]: found[2].rstrip() for found in plain})
    if odd := re.search(r"^[\w-]+:[\xa0\u202f\u3000]", block, re.MULTILINE):
        fault = "invalid YAML in the frontmatter (a no-break or wide space after the colon). Type an ordinary space."
        return Frontmatter({}, fault, 2 + block.count("\n", 0, odd.start()))
    if block.count("[") + block.count("{") - block.count("]") - block.count("}") > MAX_NESTING:
        return Frontmatter({}, f"frontmatter nested over {MAX_NESTING} deep. Flatten it.")
    return _load_yaml(block)


def _load_yaml(block: str) -> Frontmatter:
    import yaml
    from frontmatter.default_handlers import YAMLHandler

    invalid = "invalid YAML in the frontmatter ({}). Correct it; a value with `: ` or brackets needs quotes."
    try:
        fields = YAMLHandler().load(block, Loader=yaml.BaseLoader)
    except yaml.MarkedYAMLError as error:
        # A quote or bracket left open is noticed only further down.
        left_open = any(word in (error.context or "") for word in ("quoted", "flow", "simple key"))
        mark = error.context_mark if left_open else error.problem_mark
        return Frontmatter({}, invalid.format(error.problem), 2 + (mark.line if mark else 0))
    except yaml.reader.ReaderError as error:
        fault = "invalid YAML in the frontmatter (a control character, or not UTF-8). Save it as UTF-8 text."
        return Frontmatter({}, fault, 2 + block.count("\n", 0, error.position))
    except (RecursionError, ValueError, OverflowError):
        return Frontmatter({}, invalid.format("nested too deeply, or an impossible escape"), 2)
    if fields and not isinstance(fields, dict):
        return Frontmatter({}, "the frontmatter is not a YAML mapping. Write a `field: value` on each line.", 2)
    return Frontmatter(fields or {})
