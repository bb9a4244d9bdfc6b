"""Reads the work done out of shell commands and plans."""

import re

_COMMIT = re.compile(r"(?:^|[;&|(\n])[ \t]{0,20}(?:\w{1,60}=\S{0,200} ){0,5}git (?:-[cC] \S{1,300} ){0,5}commit\b")
_PULL_REQUEST = re.compile(r"\bgh pr (?:create|edit)\b")
_LINE = r"(?:[^\n]|(?<=[\\`])\n){0,600}?"  # the rest of a command, which may be continued
_HERE_DOCUMENT = re.compile(rf"{_LINE}<<-? ?['\"]?(\w+)['\"]?[^\n]*\n(.*?)(?:\n[ \t]*\1\b|\Z)", re.DOTALL)
_STRING = r"""(?:@['"]\r?\n(.*?)\r?\n['"]@|"((?:[^"\\]|\\.)++)|'([^']+))"""  # the first form is PowerShell's
_MESSAGE = re.compile(rf"""["']?{_LINE}\s(?:-[a-z]{{0,3}}m|--message)[ =]?{_STRING}""", re.DOTALL)
_NEXT_MESSAGE = re.compile(rf"""["'][\s\\]{{1,40}}(?:-m|--message)[ =]?{_STRING}""", re.DOTALL)
_PR_TITLE = re.compile(rf"{_LINE}\s(?:-t|--title)[ =]{_STRING}", re.DOTALL)
_PR_BODY = re.compile(rf"{_LINE}\s(?:-b|--body)[ =]{_STRING}", re.DOTALL)
_SIGNATURE = re.compile(
    r"^[ \t]{0,9}(?:(?:Co-Authored|Signed-off)-By:|\W{0,3}Generated with \[?Claude).*\n?", re.I | re.M
)
_PATCHED_FILE = re.compile(r"\*\*\* (?:Add|Update) File: ((?:[^\n\\]|\\(?!n)){1,600})")
_LOOK = r"\s*+(?:cd|cat|sed|head|tail|nl|grep|rg|ls|find|tree|sort|wc|git (?:diff|log|show|status|blame))\b[^;&|\n]*+"
_ONLY_LOOKS = re.compile(rf"{_LOOK}(?:(?:&&|[;|\n]){_LOOK})*+")
_TITLE = re.compile(r"^#{1,3} +(\S[^\n]*)", re.MULTILINE)


def only_looks(command: str) -> bool:
    """Whether it does no more than show files or history."""
    return bool(_ONLY_LOOKS.fullmatch(command.replace("2>&1", "")))


def commit_message(command: str) -> str:
    """The message of the commit that a shell command makes, or nothing."""
    commit = _COMMIT.search(command) if "commit" in command else None
    if not commit:
        return ""
    paragraphs, message = [], _MESSAGE.match(command, commit.end())
    while message and (text := _literal(message)):
        paragraphs.append(text)
        message = _NEXT_MESSAGE.match(command, message.end())
    return _unsigned("\n\n".join(paragraphs) or _here_document(command, commit.end()))


def pull_request_text(command: str) -> str:
    """The title and the body of the pull request that a shell command makes, or nothing."""
    start = _PULL_REQUEST.search(command) if "gh pr " in command else None
    if not start:
        return ""
    body = _literal(_PR_BODY.match(command, start.end())) or _here_document(command, start.end())
    return _unsigned(f"{_literal(_PR_TITLE.match(command, start.end()))}\n\n{body}") if body else ""


def _literal(string: re.Match[str] | None) -> str:
    text = string[string.lastindex or 0] if string else ""
    return "" if text.startswith("$") else re.sub(r'\\(["`$])', r"\1", text)


def _here_document(command: str, start: int) -> str:
    found = _HERE_DOCUMENT.match(command, start)
    return found[2] if found else ""


def _unsigned(text: str) -> str:
    return _SIGNATURE.sub("", text).strip()


def patched_files(patch: str) -> list[str]:
    """The files that an `apply_patch` call writes. The patch may stand in a script's string."""
    return [path.strip() for path in _PATCHED_FILE.findall(patch)]


def plan_title(plan: str) -> str:
    title = _TITLE.search(plan, 0, 2_000)
    return title[1].strip() if title else ""
