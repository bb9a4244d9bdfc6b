"""Reads Claude Code's session logs."""

import re
from typing import ClassVar

from msgspec import Raw, Struct

from hubtool.agents.claude import words
from hubtool.agents.claude.rows import Block, Row, ToolInput, ToolResult, Written, output_of, texts
from hubtool.agents.jsonl import RowDecoder, decode_or_none
from hubtool.agents.parser import LONGEST_REPLY, LONGEST_SIGNAL, Parser, ShellCall, opening, shortened, unnamed_id
from hubtool.agents.session import Channel, Task, Turn
from hubtool.agents.words import INTERRUPTION, command_name, own_words, plan_handed_over
from hubtool.agents.work import plan_title

_EDITS = frozenset({"Edit", "MultiEdit", "Write"})
_SHELLS = frozenset({"Bash", "PowerShell"})
_LOOKS = frozenset({"Read", "Grep", "Glob"})
_PLAN_FILE = re.compile(r"(?:[/\\]plans[/\\][^/\\]+|[/\\_-]plan)\.md$", re.IGNORECASE)
_BARRED = re.compile("Unknown skill|No such tool|Agent type|hook error|hook blocking|Permission to use")
_TASK_TOOLS = frozenset({"TodoWrite", "TaskCreate", "TaskUpdate"})
_BOOKKEEPING = frozenset(
    {"system", "attachment", "file-history-snapshot", "summary", "last-prompt", "permission-mode", "mode"}
    | {"queue-operation", "pr-link", "ai-title", "custom-title", "agent-name", "bridge-session", "relocated"}
)


class Call(Struct, omit_defaults=True):
    """A tool call that waits for its result; only one that succeeds is a signal."""

    name: str
    text: str = ""
    task_id: str = ""
    status: str = ""
    tasks: tuple[Task, ...] = ()
    shell: ShellCall | None = None
    plan: str = ""


class Queued(Struct):
    """A prompt typed while the assistant was working."""

    id: str
    timestamp: str | None
    text: str  # empty when it is not the person's, or has arrived in a row of its own


class ClaudeParser(Parser):
    agent: ClassVar[str] = "claude"
    decoder: ClassVar[RowDecoder[Row]] = RowDecoder(Row, '{"parentUuid"')

    calls: dict[str, Call] = {}
    tasks: dict[str, Task] = {}
    queue: list[Queued] = []
    queue_only: dict[str, str] = {}  # the text of each turn known only from the queue, to its id
    headless: bool = False
    named_by_person: bool = False
    where: tuple[str | None, str | None] = (None, None)  # the last row's folder and branch
    draft: int | None = None  # the number of the reply that holds a plan not yet put to the person

    @staticmethod
    def owns(name: str) -> bool:
        return name.endswith(".jsonl") and not name.startswith(("agent-", ".")) and name != "history.jsonl"

    def pause(self) -> None:
        super().pause()
        self.where = (None, None)  # it is not redacted

    def take(self, row: Row) -> None:
        if row.type == "progress":  # a third of all rows
            return
        if row.type in ("user", "assistant") and row.message and row.message.content is not None:
            self.understood += 1
        elif row.type not in _BOOKKEEPING:
            self.foreign += 1
            return
        if row.is_sidechain:
            return
        if row.cwd and (row.cwd, row.git_branch) != self.where:
            self.where = (row.cwd, row.git_branch)
            self.set_place(row.cwd, row.git_branch, row.timestamp)
        self.copying = row.forked_from is not None
        match row.type:
            case "assistant":
                self._assistant(row)
            case "user":
                self._user(row)
            case "attachment" if (sent := row.attachment) and sent.type == "queued_command":
                if sent.command_mode == "prompt" and not sent.is_meta:
                    self._say(row, *own_words(texts(sent.prompt), "queued"))
            case "queue-operation":
                self._queue(row)
            case "system" if row.subtype == "away_summary":
                recap = "".join(texts(row.content)).replace("(disable recaps in /config)", "")
                self.add_signal("recap", row.timestamp, recap)
                self.keep("recap", row.timestamp, recap)
            case "relocated":
                self.set_place(row.relocated_cwd, None, row.timestamp, moved=True)
            case "pr-link":
                self.add_signal("pull_request", row.timestamp, row.pr_url or "")
            case "custom-title" if row.custom_title:
                self.session.title, self.named_by_person = opening(row.custom_title, 200), True
            case "ai-title" if row.ai_title and not self.named_by_person:
                self.session.title = opening(row.ai_title, 200)

    def _assistant(self, row: Row) -> None:
        if not row.message or row.message.model == "<synthetic>":
            return
        content = row.message.content
        for block in [Block("text", content)] if isinstance(content, str) else content or ():
            if not isinstance(block, Block):
                continue
            if block.type == "text" and block.text and not block.text.isspace():
                self.add_reply(row.timestamp, block.text)
            elif block.type == "tool_use" and block.id and block.name:
                self.carry_on()
                self.calls[block.id] = _call(block.name, block.input)

    def _user(self, row: Row) -> None:
        content = row.message.content if row.message else None
        blocks = content if isinstance(content, list) else ()
        if results := [block for block in blocks if isinstance(block, Block) and block.type == "tool_result"]:
            for result in results:
                self._result(row, result, texts(content) if result is results[-1] else [])
            return
        said = texts(content)
        self.headless = words.is_headless(row)
        first, self.closing = said[0] if said else "", None
        if plan := row.plan_content or plan_handed_over(first):
            self.add_signal("plan", row.timestamp, plan_title(plan))
            self.keep("plan", row.timestamp, plan)
            self.session.attended |= not self.headless
        elif row.is_compact_summary:
            self.keep("summary", row.timestamp, words.summary_in(first))
        elif (name := command_name(first)) and words.is_from_person(row):
            self.add_signal("skill", row.timestamp, name)
            self.session.attended = True
        self.interrupted |= any(text.startswith(INTERRUPTION) for text in said)
        self._say(row, *own_words(said, "prompt"))

    def _result(self, row: Row, result: Block, comments: list[str]) -> None:
        """A tool's result, which can carry an answer, a reason for refusing, or a comment on an approval."""
        call = self.calls.pop(result.tool_use_id or "", None)
        channel: Channel = "approval"
        output = output_of(result) if result.is_error or (call and call.shell) else ""
        if result.is_error and output.startswith(words.REFUSAL):
            self.interrupted = True
            channel, comments = "rejection", [words.refusal_reason(output), *comments]
            if call and call.name == "ExitPlanMode":  # approving into a fresh session is logged as a bare refusal
                self._put_plan(row, call.plan, refused=bool(comments[0]))
        elif call and (call.shell or (result.is_error and _BARRED.search(output, 0, 300))):
            shell, tool = call.shell or ShellCall(call.text), "" if call.name == "Bash" else call.name
            self.add_command(result.tool_use_id or "", row.timestamp, shell, output, bool(result.is_error), tool)
        elif result.is_error:
            pass
        elif call is None or call.name == "AskUserQuestion":
            answers = words.answers_in(decode_or_none(row.tool_use_result, ToolResult) or ToolResult())
            if answers:
                lines = "\n".join(f"Q: {answer.question} A: {answer.answer}" for answer in answers)
                if turn := self._say(row, "answer", lines):
                    turn.answers = answers
                return
        else:
            self._succeeded(row, call)
        if comments := [text for text in comments if text.strip() != "Tool loaded."]:
            turn = self._say(row, *own_words(comments, channel))
            if turn and call:
                turn.tool = call.name

    def _succeeded(self, row: Row, call: Call) -> None:
        if call.name in _EDITS:
            self.add_signal("edit", row.timestamp, call.text)
            if call.plan and "/.claude/plans/" in call.text.replace("\\", "/"):
                self._draft_plan(row, call.plan)
            elif call.plan:
                self.keep("plan", row.timestamp, call.plan)
        elif call.name == "Skill":
            self.add_signal("skill", row.timestamp, call.text.lstrip("/")[:60])
        elif call.name == "ExitPlanMode":
            plan = (decode_or_none(row.tool_use_result, ToolResult) or ToolResult()).plan or call.plan
            self.add_signal("plan", row.timestamp, plan_title(plan))
            self._put_plan(row, plan, refused=False)
        elif call.name in _TASK_TOOLS:
            self._update_tasks(row, call)
            self.add_signal("tasks", row.timestamp, tasks=tuple(self.tasks.values()))

    def _draft_plan(self, row: Row, plan: str) -> None:
        """Plan mode writes its file again and again, and then shows it. That is one plan."""
        if self.draft is not None:
            self.session.replies[self.draft].text = opening(plan, LONGEST_REPLY)
        elif self.keep("plan", row.timestamp, plan):
            self.draft = len(self.session.replies) - 1

    def _put_plan(self, row: Row, plan: str, refused: bool) -> None:
        if plan:
            self._draft_plan(row, plan)
        if self.draft is not None:
            self.session.replies[self.draft].refused, self.draft = refused, None

    def _update_tasks(self, row: Row, call: Call) -> None:
        if call.name == "TodoWrite":
            self.tasks = {f"todo {number}": task for number, task in enumerate(call.tasks)}
        elif call.name == "TaskCreate":
            created = (decode_or_none(row.tool_use_result, ToolResult) or ToolResult()).task
            self.tasks[str(created.id if created else len(self.tasks) + 1)] = Task(call.text, done=False)
        elif call.status == "deleted":
            self.tasks.pop(call.task_id, None)
        elif task := self.tasks.get(call.task_id):
            done = call.status == "completed" if call.status else task.done
            self.tasks[call.task_id] = Task(call.text or task.text, done)

    def _say(self, row: Row, channel: Channel, text: str) -> Turn | None:
        if not text:
            return None
        if self.queue or self.queue_only:
            self._delivered(shortened(text))
        if not words.is_from_person(row):
            return None
        original = row.forked_from.message_uuid if row.forked_from else None
        if turn := self.add_turn(original or row.uuid, row.timestamp, channel, text):
            turn.copied = bool(original)
            turn.parent = (row.parent_uuid or "") if channel == "prompt" else ""
        return turn

    def _queue(self, row: Row) -> None:
        """Replays the queue. Older clients log a prompt that was handed over mid-turn nowhere else."""
        text = own_words(texts(row.content), "queued")[1]
        if row.operation == "enqueue":
            kept = "" if text.startswith(("{", "/")) else shortened(text)
            self.queue.append(Queued(unnamed_id(row.timestamp, text), row.timestamp, kept))
        elif row.operation == "popAll":
            self.queue.clear()
        elif row.operation in ("dequeue", "remove") and self.queue:
            named = (number for number, entry in enumerate(self.queue) if row.content and entry.text == shortened(text))
            entry = self.queue.pop(next(named, 0))
            if row.operation == "remove" and entry.text and not self.headless:
                self.add_turn(entry.id, entry.timestamp, "queued", entry.text)
                self.queue_only[entry.text] = entry.id

    def _delivered(self, text: str) -> None:
        """`text` has a row of its own, so its echo in the queue is no turn."""
        if waiting := next((entry for entry in self.queue if entry.text == text), None):
            waiting.text = ""
        elif echo := self.queue_only.pop(text, None):
            turns = self.session.turns
            if turns and turns[-1].id == echo:
                self.last_reply = self.last_reply or turns[-1].before
            turns[:] = [turn for turn in turns if turn.id != echo]


def _call(name: str, raw: Raw) -> Call:
    if name in _LOOKS:
        return Call(name)
    given = decode_or_none(raw, ToolInput) or ToolInput()
    if name in _SHELLS:
        return Call(name, shell=ShellCall.of(given.command or ""))
    text, plan = given.file_path or given.subject or given.skill or given.subagent_type or "", given.plan
    if name == "Write" and _PLAN_FILE.search(text[-300:]):
        plan = (decode_or_none(raw, Written) or Written()).content
    call = Call(name, text and opening(text, LONGEST_SIGNAL), str(given.task_id or ""), given.status or "")
    todos = (todo for todo in given.todos or () if todo.content)
    call.tasks = tuple(Task(opening(todo.content or "", LONGEST_SIGNAL), todo.status == "completed") for todo in todos)
    call.plan = opening(plan, LONGEST_REPLY) if plan else ""
    return call
