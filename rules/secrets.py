"""No token, key or password is about to be committed.

This looks in every text file, code blocks included, for what hubtool redacts from logs: the tokens of well-known
services, private keys, and passwords in variables, flags, connection strings and prose. That includes what an earlier
release let into the hub, which `hubtool forget --purge --secrets` erases. The message never repeats the secret. Files
that git ignores are not read.

To keep a made-up example, put `hubtool: allow-secret` on its line, in a comment if you like.
"""

import re
from collections.abc import Iterator

from hubtool.agents.redact import find_secrets, strings_of
from hubtool.hub.files import is_own
from hubtool.markdown.escape import PUNCTUATION
from hubtool.rules import Problem, Scope
from hubtool.store.ledger import LEDGER_DIR
from hubtool.store.migrate import STORE_DIRS

SEVERITY = "error"
FILES = ("**",)
ALLOWED = "hubtool: allow-secret"

_PURGE_ALL = "`hubtool forget --purge --secrets`"
_MEDIA = (".png", ".jpg", ".jpeg", ".gif", ".webp", ".heic", ".pdf", ".mp3", ".m4a", ".mp4", ".mov", ".zip", ".gz")
_MARKDOWN_ESCAPE = re.compile(rf"\\({PUNCTUATION})")
_MEMORY = re.compile(r'(?:\^|"(?:id|memory)":")([a-z]-[a-z0-9]{6})\b')


def check(scope: Scope, options: object) -> Iterator[Problem]:
    for name in scope.files:
        if name.lower().endswith(_MEDIA):
            continue
        try:
            content = scope.read(name)
        except OSError as error:
            yield Problem(name, 1, f"cannot be read: {error.strerror}. Mend that, or exclude the file.")
            continue
        text = "" if b"\0" in content else content.decode(errors="replace").replace("\r\n", "\n").replace("\r", "\n")
        said = _as_said(name, text)
        # All that the ledger holds went through redaction, so there a doubtful value is one that was missed.
        secrets = find_secrets(said, sure=not name.startswith(LEDGER_DIR))
        lines = text.split("\n") if secrets else []
        line = position = 0
        for secret in secrets:
            line, position = line + said.count("\n", position, secret.start), secret.start
            if ALLOWED not in lines[line]:
                fix = f"{_removal(name, lines[line])}, and revoke it if it was ever pushed."
                yield Problem(name, line + 1, f"holds a secret ({secret.kind}). {fix}")


def _as_said(name: str, text: str) -> str:
    """The text without the escapes that storing it added, which could hide a secret or make one up."""
    if name.startswith(STORE_DIRS):
        return strings_of(text)
    return _MARKDOWN_ESCAPE.sub(r"\1", text) if name.lower().endswith(".md") else text


def _removal(name: str, line: str) -> str:
    is_stored = name.startswith(STORE_DIRS)
    if (is_stored or is_own(name)) and (memory := _MEMORY.search(line)):
        return f"Run `hubtool forget {memory[1]} --purge`, or for every such line {_PURGE_ALL}"
    if is_stored:
        return f"Run {_PURGE_ALL}"
    return f"Remove it, or run {_PURGE_ALL} if hubtool wrote it" if is_own(name) else "Remove it"
