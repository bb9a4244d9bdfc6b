#!/bin/sh
# {origin}
# Starts Claude Code on the request. Flags are passed on: -p prints the answer and exits.
exec claude "$@" -- "Request: "{rule}
