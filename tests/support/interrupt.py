"""Runs hubtool and dies, without cleaning up, at the Nth step that changes the disk: `interrupt.py N ARGUMENTS…`."""

import os
import sys

from hubtool.cli import run

KILLED = 9


def die_at(step):
    def count(event, arguments):
        nonlocal step
        writes = event == "open" and isinstance(arguments[1], str) and arguments[1][0] in "wx"
        if (writes or event in ("os.rename", "os.remove")) and "__pycache__" not in str(arguments[0]):
            step -= 1
            if step == 0:
                os._exit(KILLED)

    sys.addaudithook(count)


if __name__ == "__main__":
    die_at(int(sys.argv[1]))
    sys.exit(run(sys.argv[2:]))
