#!/bin/sh
# {origin}
# PreToolUse hook: asks the user before a Bash command that the rule is about.
watched={watched}
if grep -Eq '"command" *: *"(([^"\\]|\\.)*([^[:alnum:]_"\\-]|\\.))?('"$watched"')[^[:alnum:]_-]'; then
  printf '{"hookSpecificOutput": {"hookEventName": "PreToolUse", "permissionDecision": "ask", "permissionDecisionReason": %s}}\n' \
    {rule_as_json}
fi
