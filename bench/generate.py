"""Seeded logs with the row mix and line lengths of real ones: about 0.9 MB, 290 rows and 5 turns to a file."""

import json
import os
import uuid
from datetime import UTC, datetime, timedelta
from pathlib import Path
from random import Random

from bench import wording

NOW = datetime(2026, 3, 10, 18, tzinfo=UTC)
PROJECTS = ("shop", "blog", "billing", "mobile", "infra", "docs")

_CODE = "".join(
    f'    if row.get("field_{n}") is None:\n        raise ValueError("no field {n}")  # →\n' for n in range(4_000)
)


class Log:
    def __init__(self, root: Path, seed: int, at: datetime) -> None:
        self.chance, self.at = Random(seed), at
        self.id, self.project = self._uuid(), self.chance.choice(PROJECTS)
        self.branch = wording.task(self.chance).replace(" the ", "/").replace(" ", "-")
        self.path = root / f"-home-dev-{self.project}" / f"{self.id}.jsonl"
        self.lines: list[str] = []
        self.parent: str | None = None

    def say(self, text: str) -> None:
        self._row("user", message={"role": "user", "content": text})

    def work(self, calls: int) -> None:
        """The assistant's reply: tool calls with their results, progress rows and bookkeeping."""
        chance = self.chance
        for number in range(calls):
            if number % 2 == 0:
                self._assistant({"type": "text", "text": wording.prose(chance, chance.randint(1, 3))})
            if number % 3 == 0:
                self._assistant({"type": "thinking", "thinking": wording.prose(chance, 4), "signature": "s" * 600})
            self._call(*self._tool())
            for _ in range(chance.choice((0, 1, 1, 2, 3))):
                nested = {"type": "user", "message": {"role": "user", "content": self._output(700)}}
                self._row("progress", data={"type": "agent_progress", "message": nested})
        if chance.random() < 0.06:
            self._call("ExitPlanMode", {"plan": wording.plan(chance)})
        if chance.random() < 0.03:
            program = chance.choice(("psql", "rg", "yarn", "python", "jq"))
            self._call(
                "Bash", {"command": f"{program} --version"}, f"Exit code 127\nbash: {program}: command not found"
            )
        self._assistant({"type": "text", "text": wording.finding(chance)})
        self._row("attachment", attachment={"type": "todo_reminder", "content": self._output(600)})
        self._row("system", subtype="turn_duration", durationMs=chance.randint(1, 90_000))
        self.lines.append(json.dumps({"type": "file-history-snapshot", "snapshot": {"files": self._output(400)}}))
        self.lines.append(json.dumps({"type": "last-prompt", "sessionId": self.id}))

    def save(self) -> None:
        """Append what has been said since the last save."""
        self.path.parent.mkdir(parents=True, exist_ok=True)
        with self.path.open("a", encoding="utf-8", newline="\n") as file:
            file.writelines(f"{line}\n" for line in self.lines)
        self.lines.clear()
        os.utime(self.path, (self.at.timestamp(),) * 2)

    def _tool(self) -> tuple[str, dict[str, object]]:
        draw, path = self.chance.random(), f"/home/dev/{self.project}/src/{wording.thing(self.chance)}.py"
        if draw < 0.02:
            return "Bash", {"command": f"git commit -m \"$(cat <<'EOF'\n{wording.task(self.chance)}\nEOF\n)\""}
        if draw < 0.04:
            states = self.chance.choices(("completed", "pending"), (9, 1), k=4)
            return "TodoWrite", {"todos": [{"content": wording.task(self.chance), "status": s} for s in states]}
        if draw < 0.27:
            return "Edit", {"file_path": path, "old_string": self._output(300), "new_string": self._output(400)}
        return ("Bash", {"command": wording.command(self.chance)}) if draw < 0.6 else ("Read", {"file_path": path})

    def _call(self, name: str, arguments: dict[str, object], error: str = "") -> None:
        call, output = self._uuid(), error or self._output(1_750)
        self._assistant({"type": "tool_use", "id": call, "name": name, "input": arguments})
        result = {"type": "tool_result", "tool_use_id": call, "content": output, "is_error": bool(error)}
        self._row("user", message={"role": "user", "content": [result]}, toolUseResult={"stdout": output, "stderr": ""})

    def _assistant(self, block: dict[str, object]) -> None:
        cached = {"ephemeral_5m_input_tokens": 0, "ephemeral_1h_input_tokens": 311}
        usage = {"input_tokens": 3, "cache_read_input_tokens": 48_211, "cache_creation": cached, "output_tokens": 90}
        message = {"model": "a-model", "id": self._uuid(), "type": "message", "role": "assistant", "content": [block]}
        self._row("assistant", message=message | {"stop_reason": None, "usage": usage}, requestId=self._uuid())

    def _row(self, kind: str, **fields: object) -> None:
        self.at += timedelta(seconds=self.chance.uniform(0.1, 8))
        place = {"cwd": f"/home/dev/{self.project}", "sessionId": self.id, "version": "2.1.0", "gitBranch": self.branch}
        row = {"parentUuid": self.parent, "isSidechain": False, "userType": "external", **place, "type": kind, **fields}
        self.parent = self._uuid()
        row |= {"uuid": self.parent, "timestamp": self.at.isoformat(timespec="milliseconds")[:-6] + "Z"}
        self.lines.append(json.dumps(row, ensure_ascii=False, separators=(",", ":")))

    def _output(self, median: int) -> str:
        return _CODE[: int(median * self.chance.lognormvariate(0, 1.2))]

    def _uuid(self) -> str:
        return str(uuid.UUID(int=self.chance.getrandbits(128), version=4))


def generate(root: Path, files: int, days: int, *, turns: int = 5, calls: int = 13) -> None:
    """`files` sessions, spread evenly over the `days` before NOW."""
    for seed in range(files):
        log = Log(root, seed, NOW - timedelta(days=days * (1 - seed / files), hours=1))
        for _ in range(turns):
            log.say(wording.turn(log.chance))
            log.work(log.chance.randint(0, 2 * calls))
        log.save()
