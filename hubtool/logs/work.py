"""Reads the work done out of shell commands and plans."""

import re

_COMMIT = re.compile(r"(?:^|[;&|(\n])[ \t]{0,20}(?:\w{1,60}=\S{0,200} ){0,5}git (?:-[cC] \S{1,300} ){0,5}commit\b")
_HERE_DOCUMENT = re.compile(r"[^\n]{0,300}?<<-? ?['\"]?\w+['\"]?[^\n]*\n\s*([^\n]+)")
_MESSAGE = re.compile(r"""[^\n]{0,300}? (?:-[a-z]{0,3}m|--message)[ =]?(?:"((?:[^"\\\n]|\\.)+)|'([^'\n]+))""")
_TITLE = re.compile(r"^#{1,3} +(\S[^\n]*)", re.MULTILINE)


def commit_subject(command: str) -> str:
    """The subject of the commit that a shell command makes, or nothing."""
    commit = _COMMIT.search(command) if "commit" in command else None
    if not commit:
        return ""
    message = _HERE_DOCUMENT.match(command, commit.end()) or _MESSAGE.match(command, commit.end())
    subject = message[message.lastindex or 0].strip() if message else ""
    return "" if subject.startswith("$") else subject.replace('\\"', '"')


def plan_title(plan: str) -> str:
    title = _TITLE.search(plan, 0, 2_000)
    return title[1].strip() if title else ""
