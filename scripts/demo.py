"""Fills a scratch hub from the bundled, made-up logs, and shows what the next session is spared."""

import json
import os
import shlex
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

FIXTURES = Path(__file__).resolve().parents[1] / "fixtures"


class Demo:
    def __init__(self, home: Path) -> None:
        self.hub = shutil.copytree(FIXTURES / "hub", home / "hub")
        for name in ("projects", "demo"):
            shutil.copytree(FIXTURES / name, home / "agent" / "projects", dirs_exist_ok=True)
        kept = {name: value for name, value in os.environ.items() if not name.startswith(("XDG_", "JARVIS_", "CODEX_"))}
        places = {"HOME": home, "USERPROFILE": home, "JARVIS_HUB": self.hub, "CLAUDE_CONFIG_DIR": home / "agent"}
        self.environment = kept | {name: str(path) for name, path in places.items()}
        self.environment |= {"TZ": "UTC", "HUBTOOL_NOW": "2026-03-10T18:00"}

    def output(self, *arguments: str, sent: str = "") -> str:
        command = [sys.executable, "-m", "hubtool", *arguments]
        return subprocess.check_output(command, env=self.environment, input=sent, encoding="utf-8")

    def run(self, title: str, *arguments: str) -> None:
        show(title, f"$ hubtool {shlex.join(arguments)}\n{self.output(*arguments)}")

    def hook(self, title: str, name: str, **fields: object) -> None:
        told = self.output("hook", name, sent=json.dumps({"session_id": name, "cwd": "/home/dev/shop", **fields}))
        show(title, json.loads(told)["hookSpecificOutput"]["additionalContext"] if told.startswith("{") else told)

    def note(self, title: str, pattern: str) -> None:
        path = next(self.hub.glob(pattern))
        show(f"{title}: {path.relative_to(self.hub).as_posix()}", path.read_text(encoding="utf-8"))


def show(title: str, text: str) -> None:
    sys.stdout.buffer.write(f"\n===== {title} =====\n{text.rstrip()}\n".encode())
    sys.stdout.flush()


def main() -> None:
    demo = Demo(Path(tempfile.mkdtemp(prefix="hubtool-demo-")))
    demo.run("Two days of logs are read", "consolidate", "--since", "2026-03-09")
    demo.note("The days", "conversation-log.md")
    demo.note("A record", "sessions/shop/*-orders-*.md")
    demo.note("A learning", "learnings.md")
    demo.hook("An error not repeated: what the next session starts with", "session-start", source="startup")
    demo.run("A question answered", "search", "--limit", "1", "why did we lose orders on deploy")
    amend = {"command": "git add -A && git commit --amend"}
    demo.hook(
        f"A rule kept: the agent is about to run `{amend['command']}`", "tool", tool_name="Bash", tool_input=amend
    )
    show("The hub", str(demo.hub))


if __name__ == "__main__":
    main()
