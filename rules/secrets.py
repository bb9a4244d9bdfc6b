"""No token, key or password is about to be committed.

This looks in every text file, code blocks included, for what hubtool redacts from logs: the tokens of well-known
services, private keys, passwords in URLs, and literal values given to names such as `password` or `api_key`. The
message never repeats the secret. Files that git ignores are not read.

To keep a made-up example, put `hubtool: allow-secret` on its line, in a comment if you like.
"""

import re
from collections.abc import Iterator

from hubtool.logs.redact import find_secrets
from hubtool.markdown.escape import PUNCTUATION
from hubtool.rules import Problem, Scope

SEVERITY = "error"
FILES = ("**",)
ALLOWED = "hubtool: allow-secret"

_MEDIA = (".png", ".jpg", ".jpeg", ".gif", ".webp", ".heic", ".pdf", ".mp3", ".m4a", ".mp4", ".mov", ".zip", ".gz")
_MARKDOWN_ESCAPE = re.compile(rf"\\({PUNCTUATION})")
_JSON_STRING = re.compile(r'"((?:[^"\\\n]++|\\.)*+)"?')
_JSON_ESCAPE = re.compile(r'\\(?:(["\\/])|u....|.)')


def check(scope: Scope, options: object) -> Iterator[Problem]:
    for name in scope.files:
        if name.lower().endswith(_MEDIA):
            continue
        try:
            text = _as_said(name, scope.read(name))
        except OSError as error:
            yield Problem(name, 1, f"cannot be read: {error.strerror}. Mend that, or exclude the file.")
            continue
        secrets = list(find_secrets(text, sure=True))
        lines = text.split("\n") if secrets else []
        line = position = 0
        for secret in secrets:
            line, position = line + text.count("\n", position, secret.start), secret.start
            if ALLOWED not in lines[line]:
                yield Problem(name, line + 1, f"holds a secret ({secret.kind}). {_fix(name)}")


def _as_said(name: str, content: bytes) -> str:
    """The text without the escapes that storing it added, which could hide a secret or make one up."""
    if b"\0" in content:
        return ""
    text = content.decode(errors="replace").replace("\r\n", "\n").replace("\r", "\n")
    if _is_ledger(name):
        strings = "\n".join(" ; ".join(_JSON_STRING.findall(line)) for line in text.split("\n"))
        text = _JSON_ESCAPE.sub(lambda found: found[1] or " ", strings)
    return _MARKDOWN_ESCAPE.sub(r"\1", text) if name.lower().endswith(".md") else text


def _is_ledger(name: str) -> bool:
    return name.startswith(".hubtool/ledger/")


def _fix(name: str) -> str:
    removal = "Run `hubtool forget --purge` on that memory" if _is_ledger(name) else "Remove it"
    return f"{removal}, and revoke it if it was ever pushed."
