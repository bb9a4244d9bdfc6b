"""What a log holds, whichever agent wrote it. All text is redacted; times carry the local offset."""

from datetime import datetime
from typing import Literal

from msgspec import Struct

Channel = Literal["prompt", "answer", "rejection", "queued", "approval", "command", "memory"]
SignalKind = Literal["recap", "plan", "commit", "pull_request", "edit", "tasks", "skill"]
ReplyKind = Literal["reply", "plan", "summary", "recap", "commit", "pull_request"]

_DEEDS = ("commit", "pull_request", "edit")


class Answer(Struct, omit_defaults=True):
    """The person's answer to a question that the assistant asked with a list of options."""

    question: str
    answer: str
    header: str = ""  # the question's short title
    picked: bool = False  # the answer is the assistant's wording, not typed
    detail: str = ""  # the picked option's description
    options: dict[str, str] = {}  # every label offered, with its description


class Turn(Struct, omit_defaults=True):
    """One thing that the person said, with the assistant's words around it."""

    id: str
    at: datetime
    channel: Channel
    text: str
    line: int = 0  # in the session's log, counted from 1
    session: str = ""
    project: str = ""
    branch: str = ""
    before: str = ""  # the end of the assistant's last message since the previous turn
    after: str = ""  # the start of the assistant's first message in reply
    answers: list[Answer] = []
    tool: str = ""  # the tool call that this turn refused or approved
    interrupted: bool = False  # it follows an interruption or a refusal
    copied: bool = False  # a fork's copy of a turn from another log
    pasted: list[str] = []  # what the client marked as pasted; in `text`, a line of `words.PASTE` stands for each


class Task(Struct, frozen=True):
    """One line of the assistant's to-do list."""

    text: str
    done: bool


class Signal(Struct, omit_defaults=True):
    """Something that the assistant did or reported.

    `text` is the recap, the plan's title, the commit's subject, the pull request's address, the edited file's path
    or the name of a skill or slash command. For `tasks`, the whole list as it then stood is in `tasks`.
    """

    kind: SignalKind
    at: datetime
    text: str = ""
    tasks: list[Task] = []
    line: int = 0


class Reply(Struct, omit_defaults=True, gc=False):
    """Something of substance that the assistant wrote, whole."""

    kind: ReplyKind
    at: datetime
    text: str
    line: int = 0
    turn: str = ""  # the id of the person's last turn before it
    closing: bool = False  # the assistant stopped there, and waited
    refused: bool = False  # a plan that the person turned down, with a reason
    copied: bool = False  # a fork's copy from another log


class Command(Struct, omit_defaults=True, gc=False):
    """A shell command that the assistant ran, or a call of another tool that was missing or forbidden.

    One that the person refused is left out.
    """

    id: str  # of the tool call
    at: datetime
    text: str
    output: str = ""  # untrusted, and cut short
    failed: bool = False  # it exited non-zero, or the client flagged it; a failure behind `| tail` is not
    line: int = 0
    turn: str = ""  # the id of the person's last turn before it
    tool: str = ""  # nothing for a POSIX shell, else `PowerShell` or another tool's name
    copied: bool = False  # a fork's copy from another log
    folder: str = ""  # in which it started


class Place(Struct, omit_defaults=True, gc=False):
    """Where a session worked, from one line of its log on."""

    folder: str
    line: int
    branch: str = ""
    moved: bool = False  # the person moved the session there


class Session(Struct, omit_defaults=True):
    """One log file."""

    id: str
    agent: str
    log: str  # the log's own name, with no folder
    folder: str = ""  # where it ran; after project naming, the repository's root
    workspace: str = ""  # after project naming, that root or the worktree in which it ran
    project: str = ""
    title: str = ""
    in_repository: bool = False
    remote: str = ""  # the repository's address, where the log gives it
    attended: bool = False  # a person ran a command or approved a plan, which are no turns
    places: list[Place] = []  # in the log's order
    turns: list[Turn] = []  # in time order
    signals: list[Signal] = []  # in time order
    replies: list[Reply] = []  # in time order
    commands: list[Command] = []  # in time order
    abandoned: list[str] = []  # the ids of turns that a rewind took back; they and their replies are left out above
    key: str = ""  # as in `LogFile.key`

    @property
    def stored_log(self) -> str:
        """As in `Evidence.log`."""
        return self.log.removeprefix(self.id) if self.log.startswith(f"{self.id}.") else self.log

    def take_back(self, lines: range) -> None:
        """The words in these lines go. What was done meanwhile stays, since a rewind undoes no command or commit."""
        self.abandoned += [turn.id for turn in self.turns if turn.line in lines and not turn.copied]
        self.turns = [turn for turn in self.turns if turn.line not in lines]
        self.replies = [each for each in self.replies if each.line not in lines or each.kind in _DEEDS]
        self.signals = [each for each in self.signals if each.line not in lines or each.kind in _DEEDS]
