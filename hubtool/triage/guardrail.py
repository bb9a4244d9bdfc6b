"""A rule as a Claude Code hook: the commands that it watches for, and its entry in the settings."""

import json
import re
import shlex
from pathlib import Path

from hubtool.agents.settings_file import Table
from hubtool.environment import find_program

_NEGATION = re.compile(
    r"\b(?:not|no|never|dont|cannot|avoid|stop|nicht|nie|niemals|keine?[nmrs]?|pas|jamais|nunca|nao|não)\b"
    r"|n['’]t\b|[不别別勿]|禁止|ない|ません"
)
_CLAUSE_END = re.compile(r"[,;.] | [-–—] |\b(?:without|until|unless|before|because|instead|but)\b", re.IGNORECASE)
_CODE = re.compile(r"`([^`]{2,80})`")
_GIT = "git( +-[^ ,]+( +[^ -][^ ,]*)?)* +"
_ARGUMENTS = r'([^;&|"\\]|\\.)*'  # as far as the end of this command, or of the JSON string
# The words for a git action, the narrower first, and what then stands in the command.
_GIT_ACTIONS = (
    (r"force[- ]?push\w*", f"{_GIT}push{_ARGUMENTS} (-f|--force[a-z-]*)"),
    (r"amend\w*( \w+){0,2}", f"{_GIT}commit{_ARGUMENTS} --amend"),
    (r"push(ing)?", f"{_GIT}push"),
    (r"commit(ting)?", f"{_GIT}commit"),
    (r"rebas(e|ing)", f"{_GIT}rebase"),
    (r"merg(e|ing)", f"({_GIT}|gh pr )merge"),
    (r"stash(ing)?", f"{_GIT}stash"),
)


def is_negative(text: str) -> bool:
    return _NEGATION.search(text.casefold()) is not None


def watched_commands(rule: str) -> str:
    """An extended regular expression. If it is empty, the hook reminds at every prompt instead."""
    forbidden = next(filter(is_negative, _CLAUSE_END.split(rule)), "")
    clause = (forbidden or rule.partition(" before ")[2])[:500]
    spans = [span for span in _CODE.findall(clause) if span.strip() and _is_command(span, clause)]
    commands = [re.sub(r"[.^$*+?()\[{|\\]", r"\\\g<0>", json.dumps(span, ensure_ascii=False)[1:-1]) for span in spans]
    clause = _CODE.sub(" ", clause)
    for words, command in _GIT_ACTIONS:
        clause, found = re.subn(rf"\b{words}\b", " ", clause, flags=re.IGNORECASE)
        commands += [command] if found else []
    return "|".join(commands)


def with_hook(settings: Table, rule: str, script: Path) -> Table:
    """Adds the hook's entry, unless it is there."""
    path = shlex.quote(script.as_posix())
    handler = {"type": "command", "command": f"[ ! -x {path} ] || {path}"}  # another branch may lack the script
    event, matcher = ("PreToolUse", {"matcher": "Bash"}) if watched_commands(rule) else ("UserPromptSubmit", {})
    entries = settings.setdefault("hooks", {}).setdefault(event, [])
    if (entry := {**matcher, "hooks": [handler]}) not in entries:
        entries.append(entry)
    return settings


def _is_command(span: str, clause: str) -> bool:
    return re.search(r"\b[Rr]un", clause) is not None or find_program(span.split()[0]) is not None
