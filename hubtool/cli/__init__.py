"""The entry point. It imports nothing until it knows the command, since hooks run on every prompt and tool call."""

import gc
import os
import sys


def main() -> None:
    gc.set_threshold(2_000_000, 50, 100)  # a run is short and makes few cycles; collecting often costs a fifth of it
    for stream in (sys.stdout, sys.stderr):
        if hasattr(stream, "reconfigure"):  # schedulers and Windows pipes default to narrower encodings
            stream.reconfigure(encoding="utf-8", errors="replace")
    if sys.argv[1:2] != ["hook"]:
        sys.exit(run(sys.argv[1:]))
    try:
        run(sys.argv[1:])
        sys.stdout.flush()
    finally:
        os._exit(0)  # waits for no work that missed the deadline


def run(arguments: list[str]) -> int:
    """Run one command and return its exit code."""
    if arguments[:1] == ["hook"]:
        from hubtool.hooks.runner import run_as_installed

        if run_as_installed(arguments[1:]):
            return 0

    from hubtool.cli.group import outcome

    code, complaint = outcome(arguments)
    # An agent reads a hook's failure as an order to go on, so a hook never fails, not even on a wrong flag.
    if arguments[:1] == ["hook"] or (arguments[:1] == ["heartbeat"] and "--hook" in arguments):
        return 0
    if complaint:
        from hubtool.terminal import printable

        print(printable(complaint), file=sys.stderr, flush=True)
    return code
