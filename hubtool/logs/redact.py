"""Finds secrets in text. Logs are redacted once, as they are read, and the `secrets` rule looks for the same."""

import re
from collections.abc import Iterator
from typing import NamedTuple

MASK = "[redacted]"


class Secret(NamedTuple):
    kind: str
    start: int
    end: int


class _Shape(NamedTuple):
    kind: str
    hints: tuple[str, ...]  # the pattern runs only on text that holds one of these, in lower case
    pattern: re.Pattern[str]  # the secret is its last matched group, or else all of it


def _shape(kind: str, hints: str, pattern: str) -> _Shape:
    return _Shape(kind, tuple(hints.split("|")), re.compile(pattern, re.ASCII))


_NAMES = r"(?i:passw(?:or[dt])?d?|passphrase|secret|token|(?:api|access|secret|private|account|auth)[_ -]?key)"
# A value that names a secret instead of being one: a variable, a placeholder, a call, or the mask.
_NOT_LITERAL = r"(?![$<{%(\[*]|\.\.\.|(?i:xxx|your[_-]|redacted|example|changeme)|[\w.]{1,80}[(\[]|(?:os|process)\.env)"
_HAS_DIGIT = r"(?=[^\s\"'`]{0,200}\d)"

_SHAPES = (
    _shape(
        "private key",
        "private key",
        r"-----BEGIN [A-Z ]{0,30}PRIVATE KEY[A-Z ]{0,10}-----"
        r"(?:(?s:.{1,16000}?)-----END [A-Z ]{1,50}-----|[\s\w+/=\\]*)",
    ),
    _shape("GitHub token", "ghp_|gho_|ghu_|ghs_|ghr_|github_pat_", r"\b(?:gh[pousr]_\w{20,}|github_pat_\w{20,})"),
    _shape("GitLab token", "glpat-", r"\bglpat-[\w-]{16,}"),
    _shape("API key", "sk-", r"\bsk-(?:(?:ant|proj|or)-|(?=[\w-]{0,80}[A-Za-z0-9]{16}))[\w-]{16,}"),
    _shape("Stripe key", "k_live_|k_test_|whsec_", r"\b(?:[sr]k_(?:live|test)|whsec)_[A-Za-z0-9]{12,}"),
    _shape("AWS key id", "akia|asia", r"\bA[KS]IA[A-Z0-9]{16}\b"),
    _shape("Google key", "aiza|ya29.|gocspx-", r"\b(?:AIza[\w-]{30,}|ya29\.[\w-]{20,}|GOCSPX-[\w-]{20,})"),
    _shape("Slack token", "xox|xapp-", r"\b(?:xox[abeprs]|xapp)-[\w-]{10,}"),
    _shape("webhook", "hooks.slack|/api/webhooks", r"(?:hooks\.slack\.com/services|/api/webhooks)/([\w/-]{20,})"),
    _shape("registry token", "npm_|hf_|pypi-", r"\b(?:(?:npm|hf)_[A-Za-z0-9]{30,}|pypi-[A-Z][\w-]{30,})"),
    _shape("service token", "sg.|dop_v1_|shpat_", r"\b(?:SG\.[\w-]{16,}\.[\w-]{16,}|(?:dop_v1|shpat)_[a-f0-9]{32,})"),
    _shape("JSON web token", "eyj", r"(?<![\w-])eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*"),
    _shape("password in a URL", "://", rf"://[^\s/:@]{{0,100}}:{_NOT_LITERAL}([^\s/]{{1,200}})@"),
    _shape("bearer token", "bearer ", rf"(?i:bearer) +{_NOT_LITERAL}(?:{_HAS_DIGIT}|(?=\w{{24}}))([\w.~+/=-]{{12,}})"),
    _shape("basic credentials", "authorization", r"(?i:authorization[\"']?: *[\"']?basic) +([A-Za-z0-9+/=]{12,})"),
    _shape(
        "password or key",
        "passw|passphrase|secret|token|key",
        rf"{_NAMES}[\"']?(?: *[=:] *[\"']{_NOT_LITERAL}([^\s\"']{{6,200}})[\"']"
        rf"|(?: *[=:] *| is )[\"'`]?{_NOT_LITERAL}{_HAS_DIGIT}(?=[^\s]{{0,200}}[A-Za-z])([^\s\"'`,;&)]{{6,}}))",
    ),
    _shape(
        "password or key",
        "password=|passwd=|secret=|token=|key=",
        rf"(?:(?i:passw(?:or)?d)|SECRET|TOKEN|(?:API|ACCESS|SECRET)_?KEY)={_NOT_LITERAL}([^\s\"'`,;&)=]{{6,}})",
    ),
)


def find_secrets(text: str) -> Iterator[Secret]:
    """The secrets in `text`, in order and without overlap."""
    lowered = text.lower()
    found = [
        Secret(shape.kind, *match.span(match.lastindex or 0))
        for shape in _SHAPES
        if any(map(lowered.__contains__, shape.hints))
        for match in shape.pattern.finditer(text)
    ]
    covered = 0
    for secret in sorted(found, key=lambda secret: (secret.start, -secret.end)):
        if secret.end > covered:
            yield secret._replace(start=max(secret.start, covered))
            covered = secret.end


def redact(text: str) -> str:
    kept, position = [], 0
    for secret in find_secrets(text):
        kept += [text[position : secret.start], MASK]
        position = secret.end
    return "".join(kept) + text[position:]
