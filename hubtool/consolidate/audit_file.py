"""Today's `audit/frontmatter-warnings-*.md`."""

import re
from collections.abc import Sequence

from hubtool.hub.draft import Draft

_WARNING = re.compile(rb"- .+: missing fields: [\w, -]+\s*")


def write_audit(draft: Draft, warnings: Sequence[str]) -> None:
    """Replace the day's warnings and keep any other line. With nothing left, there is no file."""
    name = f"audit/frontmatter-warnings-{draft.hub.context.today}.md"
    lines = (draft.read(name) or b"").splitlines(keepends=True)
    wanted = [warning.encode("utf-8", "replace") for warning in warnings]
    kept = [line for line in lines if line.rstrip() in wanted or not _WARNING.fullmatch(line)]
    standing = {line.rstrip() for line in kept}
    added = b"".join(line + b"\n" for line in wanted if line not in standing)
    content = b"".join(kept)
    content += b"\n" + added if added and content and not content.endswith(b"\n") else added
    draft.write(name, content if content.strip() else None)
