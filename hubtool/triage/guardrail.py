"""A rule as a Claude Code hook: what it watches for, its script, and its entry in the settings."""

import json
import re
import shlex
import shutil
from pathlib import Path
from typing import NamedTuple

from hubtool.triage.duplicates import is_negative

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
# In the hook's JSON input: the command, up to the start of any of its words.
_IN_COMMAND = r'"command" *: *"(([^"\\]|\\.)*([^[:alnum:]_"\\-]|\\.))?'


class Guardrail(NamedTuple):
    rule: str
    commands: tuple[str, ...]  # extended regular expressions; with none, the hook reminds at every prompt

    @classmethod
    def of(cls, rule: str) -> "Guardrail":
        forbidden = next(filter(is_negative, _CLAUSE_END.split(rule)), "")
        clause = (forbidden or rule.partition(" before ")[2])[:500]
        spans = [span for span in _CODE.findall(clause) if span.strip() and _is_command(span, clause)]
        commands = [
            re.sub(r"[.^$*+?()\[{|\\]", r"\\\g<0>", json.dumps(span, ensure_ascii=False)[1:-1]) for span in spans
        ]
        clause = _CODE.sub(" ", clause)
        for words, command in _GIT_ACTIONS:
            clause, found = re.subn(rf"\b{words}\b", " ", clause, flags=re.IGNORECASE)
            commands += [command] if found else []
        return cls(rule, tuple(commands))

    def script(self) -> str:
        """The body of a POSIX shell script."""
        if not self.commands:
            reminder = shlex.quote(f"A standing rule of the user: {self.rule}")
            return f"# UserPromptSubmit hook: tells the agent with every prompt.\nprintf '%s\\n' {reminder}\n"
        ask = {"hookEventName": "PreToolUse", "permissionDecision": "ask", "permissionDecisionReason": self.rule}
        return (
            "# PreToolUse hook: asks the user before a Bash command that the rule is about.\n"
            f"watched={shlex.quote('|'.join(self.commands))}\n"
            f"if grep -Eq '{_IN_COMMAND}('\"$watched\"')[^[:alnum:]_-]'; then\n"
            f"  printf '%s\\n' {shlex.quote(json.dumps({'hookSpecificOutput': ask}, ensure_ascii=False))}\n"
            "fi\n"
        )

    def registered(self, settings: bytes | None, script: Path) -> bytes:
        """The settings with this hook added. Raises ValueError if they are not what Claude Code expects."""
        path = shlex.quote(script.as_posix())
        handler = {"type": "command", "command": f"[ ! -x {path} ] || {path}"}  # another branch may lack the script
        event, matcher = ("PreToolUse", {"matcher": "Bash"}) if self.commands else ("UserPromptSubmit", {})
        entry = {**matcher, "hooks": [handler]}
        whole = json.loads(settings) if settings and settings.strip() else {}
        try:
            entries = whole.setdefault("hooks", {}).setdefault(event, [])
            if settings and entry in entries:
                return settings
            entries.append(entry)
        except (AttributeError, TypeError):
            raise ValueError("`hooks` has an unexpected shape") from None
        return f"{json.dumps(whole, indent=2, ensure_ascii=False)}\n".encode()


def _is_command(span: str, clause: str) -> bool:
    return re.search(r"\b[Rr]un", clause) is not None or shutil.which(span.split()[0]) is not None
