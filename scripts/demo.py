"""Fills a scratch hub from the bundled, made-up logs, and shows what the next session is spared."""

import json
import os
import shutil
import subprocess
import sys
import tempfile
import textwrap
from itertools import takewhile
from pathlib import Path

FIXTURES = Path(__file__).resolve().parents[1] / "fixtures"
QUESTION = "why did we lose orders on deploy"
AMEND = "git add -A && git commit --amend"


class Demo:
    def __init__(self, home: Path) -> None:
        self.hub = home / "hub"
        for name in ("projects", "demo", "demo-later"):
            shutil.copytree(FIXTURES / name, home / "agent" / "projects", dirs_exist_ok=True)
        kept = {name: value for name, value in os.environ.items() if name.upper() in ("PATH", "SYSTEMROOT", "TEMP")}
        places = {"HOME": home, "USERPROFILE": home, "CLAUDE_CONFIG_DIR": home / "agent"}
        self.environment = kept | {name: str(path) for name, path in places.items()}
        self.environment |= {"TZ": "UTC", "HUBTOOL_NOW": "2026-03-10T18:00"}

    def run(self, *arguments: str, sent: str = "") -> str:
        command = [sys.executable, "-m", "hubtool", *arguments, "--hub", str(self.hub)]
        done = subprocess.run(command, env=self.environment, input=sent, encoding="utf-8", capture_output=True)
        if done.returncode:
            sys.exit(done.stderr)
        return done.stdout

    def held_up(self, command: str) -> str:
        call = {"session_id": "demo", "cwd": "/home/dev/shop", "tool_name": "Bash", "tool_input": {"command": command}}
        answer = json.loads(self.run("hook", "tool", sent=json.dumps(call)))
        return str(answer["hookSpecificOutput"]["permissionDecisionReason"])


def section(brief: str, heading: str) -> str:
    """The list under the brief's heading that starts so."""
    _, *rest = brief[brief.index(f"\n{heading}") + 1 :].splitlines()
    return "\n".join(takewhile(lambda line: line.startswith("- "), rest))


def show(title: str, text: str) -> None:
    lines = (textwrap.fill(line, 100, initial_indent="  ", subsequent_indent="    ") for line in text.splitlines())
    sys.stdout.buffer.write("\n".join([title, *lines, "\n"]).encode())


def main() -> None:
    demo = Demo(Path(tempfile.mkdtemp(prefix="hubtool-demo-")))
    demo.run("consolidate", "--since", "2026-03-09", "--min-messages", "0")
    brief = demo.run("brief", "--project", "shop")
    show("An error not repeated: the next session starts with", section(brief, "Learnt"))
    show(f"A question answered: hubtool search '{QUESTION}'", demo.run("search", "--limit", "1", QUESTION))
    show(f"A command held up: the agent is about to run `{AMEND}`, and is told", demo.held_up(AMEND))
    show("How the project is run: the next session starts with", section(brief, "How to run"))
    show("All this is from made-up logs. Read the hub that they gave, or run `hubtool init` on yours:", str(demo.hub))


if __name__ == "__main__":
    main()
