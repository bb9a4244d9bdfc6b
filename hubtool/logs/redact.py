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
    pattern: str  # the secret is its last matched group, or else all of it; compiled when first needed
    sure: str  # what a match must also hold to be beyond doubt
    then: str  # what must follow a hint that is a common word; this is far quicker to search for than the pattern


def _shape(kind: str, hints: str, pattern: str, sure: str = "", then: str = "") -> _Shape:
    return _Shape(kind, tuple(hints.split("|")), pattern, sure, then)


_START = r"(?:(?<![A-Za-z0-9])|(?<=\\[nt])|(?<=%3D))"  # of a word, also in escaped JSON or a URL
_PASSWORD = r"(?:(?i:passw(?:or[dt])?d?|passphrase)|密[码碼]|パスワード)"
_KEY = r"(?:(?i:secret(?:_key_base)?|token|(?:api|access|secret|private|account|auth|signing)[_ -]?key)|密[钥鑰])"
# Markup and line breaks around the sign count for nothing, so tidying redacted text cannot bring a secret to light.
_SIGN = r"(?:\\?[\"'`*]){0,3}(?:\s{0,80}(?::=|=>|[=:：是])|\s{1,80}is:?(?=\s))(?:\*\*(?!\*))?\s{0,80}"
_QUOTE = r"(?:\\?[\"'`]|\*\*(?!\*))"
# A value that names a secret instead of being one: a variable, a placeholder, a call, a path, or the mask.
_NOT_LITERAL = (
    r"(?![$<{%(\[*\\=]|\.\.\.|~/|\./|https?://|(?i:(?:\w{1,12}[_-])?xxx|your[_-]|redacted|example|changeme)"
    r"|[\w.]{1,80}[(\[]|(?:os|process)\.env|[A-Z]{1,30}(?:_[A-Z]{1,30}){1,9}\b)"
)
_VALUE = r"[!#-%(*+\--:<-\[\]-_a-~]"  # printable ASCII, less quotes, backslashes and what ends a value in code
_MIXED = rf"{_NOT_LITERAL}(?={_VALUE}{{0,200}}\d)(?={_VALUE}{{0,200}}[A-Za-z])({_VALUE}{{6,}})"
_QUOTED = rf"(?<![a-z]\s)\\?[\"']{_NOT_LITERAL}([^\s\"']{{6,200}}?)\\?[\"']"
_RANDOM = r"(?=[A-Za-z+/]{0,200}\d)[A-Za-z0-9+/]{12}"
_BASE64_LINES = r"(?:\s+[A-Z][\w-]+: \S+){0,3}(?:(?:\s|\\[rn])++[A-Za-z0-9+/=]{16,}+)++"

_SHAPES = (
    _shape(
        "private key",
        "private key",
        r"-----BEGIN [A-Z ]{0,30}PRIVATE KEY[A-Z ]{0,10}-----"
        rf"(?:(?:[^-]|-(?!----)){{1,16000}}+-----END [A-Z ]{{1,50}}-----|{_BASE64_LINES})",
    ),
    _shape("private key", "age-secret-key-", r"AGE-SECRET-KEY-1[A-Z0-9]{40,}"),
    _shape("GitHub token", "ghp_|gho_|ghu_|ghs_|ghr_|github_pat_", rf"{_START}(?:gh[pousr]|github_pat)_\w{{20,}}"),
    _shape("GitLab token", "glpat-", rf"{_START}glpat-[\w-]{{16,}}"),
    _shape("API key", "sk-", rf"{_START}sk-(?:(?:ant|proj|or)-|(?=[\w-]{{0,80}}[A-Za-z0-9]{{16}}))[\w-]{{16,}}"),
    _shape("API key", "gsk_|xai-|pplx-|lin_api_|ntn_", r"\b(?:gsk_|xai-|pplx-|lin_api_|ntn_)[A-Za-z0-9]{32,}"),
    _shape("Stripe key", "k_live_|k_test_|whsec_", rf"{_START}(?:[sr]k_(?:live|test)|whsec)_[A-Za-z0-9]{{12,}}"),
    _shape("AWS key id", "akia|asia", rf"{_START}A[KS]IA[A-Z0-9]{{16}}(?![A-Za-z0-9])"),
    _shape("Google key", "aiza|ya29.|gocspx-", rf"{_START}(?:AIza[\w-]{{30,}}|(?:ya29\.|GOCSPX-)[\w-]{{20,}})"),
    _shape("Slack token", "xox|xapp-", rf"{_START}(?:xox[abeprs]|xapp)-[\w-]{{10,}}"),
    _shape("Telegram token", ":aa", r"(?<!\d)\d{8,10}:AA[\w-]{33}"),
    _shape(
        "webhook", "hooks.slack|/api/webhooks", r"(?:hooks\.slack\.com/services|/api/webhooks)/([\w/-]{20,})", r"\d"
    ),
    _shape("registry token", "npm_|hf_|pypi-", rf"{_START}(?:(?:npm|hf)_[A-Za-z0-9]{{30,}}|pypi-[A-Z][\w-]{{30,}})"),
    _shape("service token", "sg.|dop_v1_|shpat_", r"\b(?:SG\.[\w-]{16,}\.[\w-]{16,}|(?:dop_v1|shpat)_[a-f0-9]{32,})"),
    _shape("JSON web token", "eyj", r"(?<![\w-])eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*"),
    _shape(
        "password in a URL",
        "://",
        rf"://[^\s/:@]{{0,100}}:{_NOT_LITERAL}([^\s/]{{1,200}})@",
        r"(?i)^(?!pass(?:word)?$)",
    ),
    _shape("signed URL", "sig=|signature=", r"[?&](?:sig|(?:X-(?:Amz|Goog)-)?Signature)=([\w%+/=-]{24,})"),
    _shape(
        "bearer token",
        "bearer",
        rf"(?i:bearer)\s{{1,80}}{_QUOTE}?{_NOT_LITERAL}(?=[\w.~+/=-]{{0,200}}\d|\w{{24}})([\w.~+/=-]{{12,}})",
        r"[A-Za-z0-9]{10}",
    ),
    _shape("basic credentials", "authorization", rf"(?i:authorization{_SIGN}{_QUOTE}?basic)\s+([A-Za-z0-9+/=]{{12,}})"),
    _shape("password", "curl", rf"\s(?:-u|--user)\s+[\"']?[\w.@-]{{1,80}}:{_MIXED}", _RANDOM),
    _shape("password", "passw|passphrase|密|パス", rf"{_PASSWORD}{_SIGN}(?:{_QUOTED}|{_QUOTE}?{_MIXED})", r"\d"),
    _shape("password", "--passw", rf"--password\s+{_QUOTE}?{_MIXED}"),
    _shape("password", "password=|passwd=", rf"(?i:passw(?:or)?d)={_NOT_LITERAL}({_VALUE}{{6,}})", r"\d"),
    _shape(
        "key or token",
        "secret|token|key|密",
        rf"{_KEY}{_SIGN}(?:{_QUOTED}|{_QUOTE}?{_MIXED})",
        _RANDOM,
        rf"\w{{0,9}}{_SIGN}[^\s]{{6}}",
    ),
    _shape("key or token", "--token|--api-key", rf"--(?:token|api-key)\s+{_QUOTE}?{_MIXED}", _RANDOM),
    _shape(
        "key or token",
        "secret=|token=|key=",
        rf"(?:SECRET|TOKEN|(?:API|ACCESS|SECRET)_?KEY)={_NOT_LITERAL}({_VALUE}{{6,}})",
        r"[A-Za-z0-9+/]{20}",
    ),
)


_HINTS = tuple({hint for shape in _SHAPES for hint in shape.hints})


def find_secrets(text: str, *, sure: bool = False) -> Iterator[Secret]:
    """The secrets in `text`, in order and without overlap.

    A needless mask costs a word, but a false alarm stops a commit. So with `sure`, doubtful values are left out.
    """
    lowered = text.lower()
    if not (hints := {hint for hint in _HINTS if hint in lowered}):
        return
    found = [
        Secret(shape.kind, *match.span(match.lastindex or 0))
        for shape in _SHAPES
        if any(not shape.then or re.search(hint + shape.then, lowered) for hint in hints.intersection(shape.hints))
        for match in re.finditer(shape.pattern, text, re.ASCII)
        if not sure or re.search(shape.sure, match[match.lastindex or 0])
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
