"""Writes made-up Claude Code logs."""

import json
import os
import re
import uuid
from datetime import UTC, datetime, timedelta

REFUSAL = "The user doesn't want to proceed with this tool use. To tell you how to proceed, the user said:\n"


class Logs:
    """A `projects` folder."""

    def __init__(self, root):
        self.root = root
        self.sessions = 0

    def session(self, at="2026-03-10T09:00", project="shop", branch="main", cwd=None):
        self.sessions += 1
        cwd = str(cwd or f"/home/dev/{project}")
        name = str(uuid.uuid5(uuid.NAMESPACE_URL, f"{self.root.name} {self.sessions} {at}"))
        return Log(self.root / re.sub("[^A-Za-z0-9]", "-", cwd) / f"{name}.jsonl", at, cwd, branch)


class Log:
    """One session. Each call appends a row a minute after the last, and returns the log; `last` is that row's id."""

    def __init__(self, path, at, cwd, branch):
        self.path, self.cwd, self.branch = path, cwd, branch
        self.rows, self.last = 0, None
        self.at(at)
        path.parent.mkdir(parents=True, exist_ok=True)

    def at(self, when):
        moment = datetime.fromisoformat(when)
        self.clock = moment.astimezone(UTC) if moment.tzinfo else moment.replace(tzinfo=UTC)
        return self

    def row(self, kind, **fields):
        self.rows += 1
        row = {
            "parentUuid": self.last,
            "isSidechain": False,
            "cwd": self.cwd,
            "sessionId": self.path.stem,
            "gitBranch": self.branch,
            "type": kind,
            "uuid": str(uuid.uuid5(uuid.UUID(self.path.stem), str(self.rows))),
            "timestamp": self.clock.isoformat(timespec="milliseconds").replace("+00:00", "Z"),
        } | fields
        with self.path.open("ab") as file:
            file.write(json.dumps(row, separators=(",", ":")).encode() + b"\n")
        os.utime(self.path, (self.clock.timestamp(),) * 2)
        self.last = row["uuid"]
        self.clock += timedelta(minutes=1)
        return self

    def say(self, *texts, **fields):
        for text in texts:
            self.row("user", message={"role": "user", "content": text}, **fields)
        return self

    def reply(self, text):
        return self.row("assistant", message={"role": "assistant", "content": [{"type": "text", "text": text}]})

    def tool(self, name, arguments, result=None, content="ok", is_error=False):
        call = {"type": "tool_use", "id": f"call-{self.path.stem[:8]}-{self.rows}", "name": name, "input": arguments}
        outcome = {"type": "tool_result", "tool_use_id": call["id"], "content": content, "is_error": is_error}
        self.row("assistant", message={"role": "assistant", "content": [call]})
        return self.row("user", message={"role": "user", "content": [outcome]}, toolUseResult=result)

    def refuse(self, reason, tool="Bash"):
        return self.tool(tool, {}, content=REFUSAL + reason, is_error=True)

    def answer(self, question, answer, options=(), header=""):
        offered = [{"label": label, "description": ""} for label in options or (answer, "Something else")]
        questions = [{"question": question, "header": header, "options": offered}]
        result = {"questions": questions, "answers": {question: answer}}
        return self.tool("AskUserQuestion", {"questions": questions}, result)

    def commit(self, subject):
        return self.tool("Bash", {"command": f"git commit -m \"$(cat <<'EOF'\n{subject}\n\nBody.\nEOF\n)\""})

    def tasks(self, done=(), pending=()):
        todos = [{"content": text, "status": "completed"} for text in done]
        return self.tool("TodoWrite", {"todos": todos + [{"content": text, "status": "pending"} for text in pending]})

    def title(self, title):
        return self.row("ai-title", aiTitle=title)

    def chat(self, count):
        """`count` turns that hold nothing to remember."""
        for _ in range(count):
            self.say(f"What is on line {self.rows + 1}?").reply("A blank line.")
        return self
