"""Reads Claude Code's session logs."""

import re
from typing import NamedTuple

from msgspec import Raw

from hubtool.agents.claude.rows import Block, Row, ToolInput, ToolResult, Written, output_of, texts
from hubtool.agents.discover import LogFile
from hubtool.agents.jsonl import RowDecoder, decoded
from hubtool.agents.parser import Parser, ShellCall, answer_to, opening, reply_text, unnamed_id
from hubtool.agents.session import Answer, Channel, Reply, Turn
from hubtool.agents.words import INTERRUPTION, command_name, own_words, plan_handed_over
from hubtool.agents.work import plan_title

_EDITS = frozenset({"Edit", "MultiEdit", "Write"})
_SHELLS = frozenset({"Bash", "PowerShell"})
_TASK_TOOLS = frozenset({"TodoWrite", "TaskCreate", "TaskUpdate"})
_SIGNALS = _EDITS | _TASK_TOOLS | {"Skill", "ExitPlanMode"}
_PLAN_FILE = re.compile(r"(?:[/\\]plans[/\\][^/\\]+|[/\\_-]plan)\.md$", re.IGNORECASE)
_BARRED = re.compile("Unknown skill|No such tool|Agent type|hook error|hook blocking|Permission to use")
_BOOKKEEPING = frozenset(
    {"system", "attachment", "file-history-snapshot", "summary", "last-prompt", "permission-mode", "mode"}
    | {"queue-operation", "pr-link", "ai-title", "custom-title", "agent-name", "bridge-session", "relocated"}
)
_START = "start of "
_REFUSAL = "The user doesn't want to proceed"
_PROGRAMS = frozenset({"sdk-cli", "mcp", "claude-code-github-action"})  # entry points at which nobody types
_AFTER_SUMMARY = re.compile(
    r"\n(?:If you need specific details from before|(?:Please c|C)ontinue the conversation from)"
)


class _Call(NamedTuple):
    """A tool call that waits for its result. Its input is decoded only if that result matters."""

    name: str
    input: Raw

    @property
    def given(self) -> ToolInput:
        return decoded(self.input, ToolInput)


class _Queued(NamedTuple):
    """A prompt typed while the assistant was working."""

    id: str
    timestamp: str | None
    text: str  # empty when it is not the person's, or has arrived in a row of its own


class _Prompt(NamedTuple):
    id: str
    line: int
    follows: str  # the id of the prompt before it in the chain of parents, or of the row at which that chain breaks


class ClaudeParser(Parser):
    decoder = RowDecoder(Row, '{"parentUuid"')

    def __init__(self, log: LogFile) -> None:
        super().__init__(log)
        self.calls: dict[str, _Call] = {}
        self.tasks: dict[str, tuple[str | None, str | None]] = {}
        self.queue: list[_Queued] = []
        self.queue_only: dict[str, str] = {}  # the text of each turn known only from the queue, to its id
        self.headless = self.named_by_person = False
        self.where: tuple[str | None, str | None] = (None, None)  # the last row's folder and branch
        self.folder_before = ""  # where a command started; its result's row says where it ended
        self.draft: Reply | None = None  # a plan not yet put to the person
        self.prompts: dict[str, _Prompt] = {}
        self.follows: dict[str, str] = {}  # as in `_Prompt`, for a child of each row

    def read(self) -> None:
        super().read()
        for lines in _abandoned(list(self.prompts.values()), self.lines):
            self.session.take_back(lines)

    def take(self, row: Row) -> None:
        if row.uuid and row.uuid not in self.follows:
            self.follows[row.uuid] = self.follows.get(row.parent_uuid or "", row.parent_uuid) or row.uuid
        if row.type == "progress":  # a third of all rows
            return
        if row.type in ("user", "assistant") and row.message and row.message.content is not None:
            self.understood += 1
        elif row.type not in _BOOKKEEPING:
            self.foreign += 1
            return
        if row.is_sidechain:
            return
        self.folder_before = self.folder
        if row.cwd and (row.cwd, row.git_branch) != self.where:
            self.where = (row.cwd, row.git_branch)
            self.set_place(row.cwd, row.git_branch)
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
            case "system" if row.subtype == "compact_boundary":  # what follows may hang from any earlier row
                self.follows.clear()
            case "relocated":
                self.set_place(row.relocated_cwd, moved=True)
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
            if block.type == "text" and block.text:
                self.add_reply(row.timestamp, block.text)
            elif block.type == "tool_use" and block.id and block.name:
                self.carry_on()
                self.calls[block.id] = _Call(block.name, block.input)

    def _user(self, row: Row) -> None:
        content = row.message.content if row.message else None
        blocks = content if isinstance(content, list) else ()
        if results := [block for block in blocks if isinstance(block, Block) and block.type == "tool_result"]:
            for result in results:
                self._result(row, result, texts(content) if result is results[-1] and len(blocks) > 1 else [])
            return
        said = texts(content)
        self.headless = _is_headless(row)
        first, self.closing = said[0] if said else "", None
        if plan := row.plan_content or plan_handed_over(first):
            self.add_plan(row.timestamp, plan)
            self.session.attended |= not self.headless
        elif row.is_compact_summary:
            summary = first.partition("\n")[2] if first.startswith("This session is being continued") else first
            self.keep("summary", row.timestamp, _AFTER_SUMMARY.split(summary, 1)[0])
        elif (name := command_name(first)) and _is_from_person(row):
            self.add_signal("skill", row.timestamp, name)
            self.session.attended = True
        self.interrupted |= any(text.startswith(INTERRUPTION) for text in said)
        turn = self._say(row, *own_words(said, "prompt"))
        if (turn or plan or command_name(first)) and row.uuid and row.uuid not in self.prompts:
            follows = self.follows[row.uuid] if row.parent_uuid else f"{_START}{row.session_id}"
            self.prompts[row.uuid] = _Prompt(row.uuid, self.lines, follows)
            self.follows[row.uuid] = row.uuid

    def _result(self, row: Row, result: Block, comments: list[str]) -> None:
        """A tool's result, which can carry an answer, a reason for refusing, or a comment on an approval."""
        call_id = result.tool_use_id or ""
        channel: Channel = "approval"
        call = self.calls.pop(call_id, None)
        is_shell = call is not None and call.name in _SHELLS
        output = output_of(result) if result.is_error or is_shell else ""
        if result.is_error and output.startswith(_REFUSAL):
            self.interrupted = True
            channel, comments = "rejection", [_refusal_reason(output), *comments]
            if call and call.name == "ExitPlanMode":  # approving into a fresh session is logged as a bare refusal
                self._put_plan(row, call.given.plan, refused=bool(comments[0]))
        elif call and (is_shell or (result.is_error and _BARRED.search(output, 0, 300))):
            given = call.given
            text = given.command if is_shell else given.file_path or given.skill or given.subagent_type
            shell = ShellCall(call_id, text or "", self.folder_before, "" if call.name == "Bash" else call.name)
            self.add_command(shell, row.timestamp, output, bool(result.is_error))
        elif result.is_error:
            pass
        elif call is None or call.name == "AskUserQuestion":
            if (answers := _answers(_result_of(row))) and _is_from_person(row):
                self.add_answers(_turn_id(row), row.timestamp, answers)
                return
        elif call.name in _SIGNALS:
            self._succeeded(row, call)
        if comments := [text for text in comments if text.strip() != "Tool loaded."]:
            turn = self._say(row, *own_words(comments, channel))
            if turn and call:
                turn.tool = call.name

    def _succeeded(self, row: Row, call: _Call) -> None:
        given = call.given
        if call.name in _EDITS:
            path = given.file_path or ""
            self.add_signal("edit", row.timestamp, path)
            is_plan = call.name == "Write" and _PLAN_FILE.search(path[-300:])
            plan = decoded(call.input, Written).content if is_plan else ""
            if plan and "/.claude/plans/" in path.replace("\\", "/"):
                self._draft_plan(row, plan)
            elif plan:
                self.keep("plan", row.timestamp, plan)
        elif call.name == "Skill":
            self.add_signal("skill", row.timestamp, opening(given.skill or "", 200).lstrip("/")[:60])
        elif call.name == "ExitPlanMode":
            plan = _result_of(row).plan or given.plan or ""
            self.add_signal("plan", row.timestamp, plan_title(plan))
            self._put_plan(row, plan, refused=False)
        else:
            self._update_tasks(row, call.name, given)
            self.add_tasks(row.timestamp, self.tasks.values())

    def _draft_plan(self, row: Row, plan: str) -> None:
        """Plan mode writes its file again and again, and then shows it. That is one plan."""
        if self.draft:
            self.draft.text = reply_text(plan)
        else:
            self.draft = self.keep("plan", row.timestamp, plan)

    def _put_plan(self, row: Row, plan: str | None, refused: bool) -> None:
        if plan:
            self._draft_plan(row, plan)
        if self.draft:
            self.draft.refused, self.draft = refused, None

    def _update_tasks(self, row: Row, tool: str, given: ToolInput) -> None:
        task_id = str(given.task_id or "")
        if tool == "TodoWrite":
            self.tasks = {f"todo {place}": (todo.content, todo.status) for place, todo in enumerate(given.todos or ())}
        elif tool == "TaskCreate":
            created = _result_of(row).task
            self.tasks[str(created.id if created else len(self.tasks) + 1)] = (given.subject, None)
        elif given.status == "deleted":
            self.tasks.pop(task_id, None)
        elif task := self.tasks.get(task_id):
            self.tasks[task_id] = (given.subject or task[0], given.status or task[1])

    def _say(self, row: Row, channel: Channel, text: str) -> Turn | None:
        if text and (self.queue or self.queue_only):
            self._delivered(text)
        if not _is_from_person(row):
            return None
        return self.add_turn(_turn_id(row), row.timestamp, channel, text)

    def _queue(self, row: Row) -> None:
        """Replays the queue. Older clients log a prompt that was handed over mid-turn nowhere else."""
        text = own_words(texts(row.content), "queued")[1]
        if row.operation == "enqueue":
            kept = "" if text.startswith(("{", "/")) else text
            self.queue.append(_Queued(unnamed_id(row.timestamp, text), row.timestamp, kept))
        elif row.operation == "popAll":
            self.queue.clear()
        elif row.operation in ("dequeue", "remove") and self.queue:
            named = (number for number, entry in enumerate(self.queue) if row.content and entry.text == text)
            entry = self.queue.pop(next(named, 0))
            if row.operation == "remove" and entry.text and not self.headless:
                self.add_turn(entry.id, entry.timestamp, "queued", entry.text)
                self.queue_only[entry.text] = entry.id

    def _delivered(self, text: str) -> None:
        """`text` has a row of its own, so its echo in the queue is no turn."""
        if waiting := next((entry for entry in self.queue if entry.text == text), None):
            self.queue[self.queue.index(waiting)] = waiting._replace(text="")
        elif echo := self.queue_only.pop(text, None):
            turns = self.session.turns
            if turns and turns[-1].id == echo:
                self.last_reply = self.last_reply or turns[-1].before
            turns[:] = [turn for turn in turns if turn.id != echo]


def _abandoned(prompts: list[_Prompt], lines: int) -> list[range]:
    """The lines of the prompts that were rewound, and of all that came of them.

    A rewind deletes nothing: the next prompt follows the same one as an earlier prompt did. Where the earlier branch
    goes on afterwards, two terminals share the session, and both stand.
    """
    last_sibling = {prompt.follows: prompt.line for prompt in prompts}
    if all(follows.startswith(_START) for follows in last_sibling):  # this log does not chain its prompts
        return []
    branch_ends: dict[str, int] = {}
    for prompt in reversed(prompts):
        end = branch_ends.setdefault(prompt.id, prompt.line)
        branch_ends[prompt.follows] = max(end, branch_ends.get(prompt.follows, 0))
    gone, spans = set(), []
    for prompt, end in zip(prompts, [*(each.line for each in prompts[1:]), lines + 1], strict=False):
        if prompt.follows in gone or branch_ends[prompt.id] < last_sibling[prompt.follows]:
            gone.add(prompt.id)
            spans.append(range(prompt.line, end))
    return spans


def _turn_id(row: Row) -> str | None:
    return (row.forked_from and row.forked_from.message_uuid) or row.uuid


def _is_from_person(row: Row) -> bool:
    origin = row.origin or (row.attachment.origin if row.attachment else None)
    if row.is_meta or row.is_compact_summary or row.plan_content or row.prompt_source == "system":
        return False
    if origin and origin.kind:
        return origin.kind == "human"
    return not _is_headless(row)


def _is_headless(row: Row) -> bool:
    from_script = (row.entrypoint or "").startswith("sdk-") and row.turn_origin not in (None, "human")
    return from_script or row.entrypoint in _PROGRAMS


def _refusal_reason(output: str) -> str:
    reason = output.partition("the user said:\n")[2].partition("\n\nNote: The user's next message")[0]
    return "" if reason.lstrip().startswith("The user wants to clarify") else reason


def _result_of(row: Row) -> ToolResult:
    return decoded(row.tool_use_result, ToolResult)


def _answers(result: ToolResult) -> list[Answer]:
    """A note that was typed beside a picked option is one more answer to its question."""
    if result.questions is None:
        return []
    asked, answers = {question.question: question for question in result.questions}, []
    for wording, given in (result.answers or {}).items():
        said = ", ".join(given) if isinstance(given, list) else given or ""
        note = annotation.notes or "" if (annotation := (result.annotations or {}).get(wording)) else ""
        question = asked.get(wording)
        options = [
            (option, "") if isinstance(option, str) else (option.label or "", option.description or "")
            for option in (question and question.options) or ()
        ]
        for text in (said.replace("(notes only)", ""), "" if note.strip() in said else note):
            answers += answer_to(wording, text, options, (question and question.header) or "")
    return answers


PARSER = ClaudeParser
