#!/bin/sh
# {origin}
# UserPromptSubmit hook: tells the agent with every prompt.
printf 'A standing rule of the user: %s\n' {rule}
