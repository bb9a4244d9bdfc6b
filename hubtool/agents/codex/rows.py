"""The parts of Codex CLI's rows that hubtool reads. Every field is optional, and tool output stays undecoded."""

from msgspec import Raw, Struct

_ABSENT = Raw(b"null")


class Text(Struct):
    text: str | None = None


class Item(Struct):
    type: str | None = None
    text: str | None = None
    content: list[Text | str | None] | str | None = None
    changes: dict[str, Raw] | list[Raw] | None = None
    status: str | None = None

    @property
    def words(self) -> str:
        if not isinstance(self.content, list):
            return self.content or self.text or ""
        return "\n".join(block.text for block in self.content if isinstance(block, Text) and block.text)


class Git(Struct):
    branch: str | None = None
    repository_url: str | None = None


class Base(Struct):
    """Where a rollout's history ends, in an earlier one."""

    thread_id: str = ""  # names that rollout
    end_byte_offset: int | None = None


class Payload(Struct):
    type: str | None = None
    id: str | None = None
    forked_from_id: str | None = None
    history_base: Base | None = None
    cwd: str | None = None
    git: Raw = _ABSENT
    source: str | dict[str, Raw] | None = None
    thread_source: str | dict[str, Raw] | None = None
    originator: str | None = None
    turn_id: str | int | None = None
    num_turns: int | None = None
    message: str | None = None
    last_agent_message: str | None = None
    item: Item | None = None
    thread_name: str | None = None
    changes: dict[str, Raw] | None = None
    success: bool | None = None
    name: str | None = None
    call_id: str | None = None
    arguments: str | dict[str, Raw] | None = None
    input: str | dict[str, Raw] | list[Raw] | None = None
    action: Raw = _ABSENT
    output: Raw = _ABSENT


class Row(Struct):
    timestamp: str | None = None
    type: str | None = None
    payload: Payload | None = None


class Title(Struct):
    """A line of `session_index.jsonl`."""

    id: str
    thread_name: str
