"""Consolidates the bundled, made-up logs into a scratch copy of the fixture hub, and shows the result."""

import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

FIXTURES = Path(__file__).resolve().parents[1] / "fixtures"


def main() -> None:
    scratch = Path(tempfile.mkdtemp(prefix="hubtool-demo-"))
    hub = shutil.copytree(FIXTURES / "hub", scratch / "hub")
    logs = shutil.copytree(FIXTURES / "projects", scratch / "projects", copy_function=shutil.copy)
    for log in logs.rglob("*.jsonl"):
        os.utime(log, (2**31 - 1,) * 2)  # so that they count as recent whatever today's date is
    environment = {name: value for name, value in os.environ.items() if not name.startswith("XDG_")}
    environment |= {"HOME": str(scratch), "USERPROFILE": str(scratch), "TZ": "UTC", "HUBTOOL_NOW": "2026-03-10T18:00"}
    print("$ hubtool consolidate --since 2026-03-09", flush=True)
    command = ["consolidate", "--hub", str(hub), "--logs", str(logs), "--since", "2026-03-09"]
    subprocess.run([sys.executable, "-m", "hubtool", *command], env=environment, check=True)
    for name in ("conversation-log.md", "patterns.md", "CONTEXT.md"):
        sys.stdout.buffer.write(f"\n===== {name} =====\n".encode() + (hub / name).read_bytes())
    sys.stdout.buffer.write(f"\nThe hub is in {hub}\n".encode())


if __name__ == "__main__":
    main()
