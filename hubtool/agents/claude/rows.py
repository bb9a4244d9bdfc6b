"""The parts of Claude Code's rows that hubtool reads. Every field is optional, and tool output stays undecoded."""

from msgspec import Raw, Struct

from hubtool.agents.jsonl import Camel, decoded


class Block(Struct, gc=False):
    type: str | None = None
    text: str | None = None
    id: str | None = None
    name: str | None = None
    input: Raw = Raw()
    tool_use_id: str | None = None
    is_error: bool | None = None
    content: Raw = Raw()


Content = str | list[Block | str | int | None] | None


class Message(Camel):
    content: Content = None
    model: str | None = None


class Origin(Camel):
    kind: str | None = None


class Fork(Camel):
    message_uuid: str | None = None


class Attachment(Camel):
    type: str | None = None
    command_mode: str | None = None
    prompt: Content = None
    is_meta: bool | None = None
    origin: Origin | None = None


class Row(Camel):
    type: str | None = None
    subtype: str | None = None
    uuid: str | None = None
    parent_uuid: str | None = None
    session_id: str | None = None
    forked_from: Fork | None = None
    timestamp: str | None = None
    cwd: str | None = None
    git_branch: str | None = None
    message: Message | None = None
    attachment: Attachment | None = None
    tool_use_result: Raw = Raw()
    content: Content = None
    operation: str | None = None
    is_sidechain: bool | None = None
    is_meta: bool | None = None
    is_compact_summary: bool | None = None
    plan_content: str | None = None
    origin: Origin | None = None
    prompt_source: str | None = None
    entrypoint: str | None = None
    turn_origin: str | None = None
    custom_title: str | None = None
    ai_title: str | None = None
    pr_url: str | None = None
    relocated_cwd: str | None = None


class Option(Camel):
    label: str | None = None
    description: str | None = None


class Question(Camel):
    question: str | None = None
    header: str | None = None
    options: list[Option | str] | None = None


class CreatedTask(Camel):
    id: str | int | None = None


class Annotation(Camel):
    notes: str | None = None


class ToolResult(Camel):
    questions: list[Question] | None = None
    answers: dict[str, str | list[str] | None] | None = None
    annotations: dict[str, Annotation | None] | None = None  # by question
    task: CreatedTask | None = None
    plan: str | None = None


class Todo(Camel):
    content: str | None = None
    status: str | None = None


class ToolInput(Struct, rename={"task_id": "taskId"}, gc=False):
    command: str | None = None
    file_path: str | None = None
    todos: list[Todo] | None = None
    subject: str | None = None
    task_id: str | int | None = None
    status: str | None = None
    plan: str | None = None
    skill: str | None = None
    subagent_type: str | None = None


class Written(Struct, gc=False):
    content: str = ""


class Output(Struct):
    content: Content = None


def output_of(result: Block) -> str:
    return "\n".join(texts(decoded(b'{"content":%b}' % result.content, Output).content))


def texts(content: Content) -> list[str]:
    if isinstance(content, str):
        return [content]
    return [block.text for block in content or () if isinstance(block, Block) and block.type == "text" and block.text]
