"""Reads Codex's tool calls and their results. A call is JSON, or in code mode a script that calls tools."""

import re
import shlex
from typing import NamedTuple

from msgspec import Raw, Struct

from hubtool.agents.codex.rows import Payload, Text
from hubtool.agents.jsonl import decode_or_none, decoded
from hubtool.agents.work import patched_files

_STRING = r""""(?:[^"\\\n]|\\.)*+"|'(?:[^'\\\n]|\\.)*+'|`(?:[^`\\]|\\[\s\S])*+`"""
_SCRIPT_COMMAND = re.compile(rf"""[{{,]\s{{0,80}}["']?(?:cmd|command)["']?\s?:\s{{0,80}}({_STRING})""")
_SCRIPT_FOLDER = re.compile(rf"""[{{,]\s{{0,80}}["']?workdir["']?\s?:\s{{0,80}}({_STRING})""")
_SCRIPT_STEP = re.compile(rf"""step["']?\s?:\s?({_STRING}),\s{{0,80}}["']?status["']?\s?:\s?["'](\w+)""")
_ESCAPE = re.compile(r"\\(u(?![dD][89a-fA-F])[0-9a-fA-F]{4}|[\s\S])")
_STATUS = re.compile(r"(?:Chunk ID|Exit code|Wall time|Script |Process |Command:)(?:.*\n){1,8}?Output:\n?")
_FAILED = re.compile(r"(?:exited with code |Exit code: )-?[1-9]|\AScript (?:failed|terminated)")
_RUNNING = re.compile(r"running with (session|cell) ID (\w+)")
_REFUSED = re.compile(r"(?:rejected|aborted) by (?:the )?user")
_NEVER_RAN = ("exec_command failed", "execution error", "failed to parse", "apply_patch verification failed")


class Step(Struct):
    step: str | None = None
    status: str | None = None


class Request(Struct):
    """What one call asks for."""

    cmd: str | None = None
    command: str | list[str] | None = None
    shell: str | None = None
    workdir: str | None = None
    working_directory: str | None = None
    plan: list[Step] | None = None
    session_id: int | str | None = None
    cell_id: int | str | None = None
    patched: list[str] = []

    @property
    def text(self) -> str:
        given = self.cmd or self.command or ""
        if isinstance(given, str):
            return given
        return given[-1] if {"-c", "-lc", "-Command"}.intersection(given[1:-1]) else shlex.join(given)

    @property
    def program(self) -> str:
        """The shell that it names, if any."""
        return self.command[0] if self.command and isinstance(self.command, list) else self.shell or ""

    @property
    def awaited(self) -> str:
        """The earlier call whose result it waits for, as in `Result.running`."""
        return f"cell {self.cell_id}" if self.cell_id else f"session {self.session_id}"


class Result(NamedTuple):
    output: str
    failed: bool
    refused: bool  # by the person
    running: str  # names it, if it has not ended


class _Exit(Struct):
    exit_code: int | None = None


class _Reported(_Exit):
    output: str | list[Text] | None = None
    metadata: _Exit | None = None


def request_in(call: Payload) -> Request:
    if isinstance(call.input, str):
        return _request_in_script(call.input)
    given = call.arguments if isinstance(call.arguments, str) else call.action
    return decoded(given, Request)


def result_in(output: Raw) -> Result:
    given = decoded(b'{"output":%b}' % output, _Reported).output or ""
    status, texts, failed = "", [], False
    for text in [given] if isinstance(given, str) else [part.text or "" for part in given]:
        while header := _STATUS.match(text):
            status, text = status + header[0], text[header.end() :]
        reported = decode_or_none(text, _Reported) if text.startswith("{") else None
        if reported and isinstance(reported.output, str):
            failed, text = failed or bool((reported.metadata or reported).exit_code), reported.output
        texts.append(text)
    text = "\n".join(filter(None, texts))
    status = status or text[:200].partition("\n")[0]
    failed = failed or bool(_FAILED.search(status)) or text.startswith(_NEVER_RAN)
    running = _RUNNING.search(status)
    return Result(text, failed, bool(_REFUSED.search(status)), " ".join(running.groups()) if running else "")


def _request_in_script(script: str) -> Request:
    """The script is not run, so only what it spells out is read. Its commands share one result."""
    request = Request(patched=patched_files(script))
    if "tools.exec_command" in script or "tools.shell" in script:
        commands = (text for text in _SCRIPT_COMMAND.findall(script) if not (text[0] == "`" and "${" in text))
        request.cmd = "\n".join(map(_unquoted, commands))
        folders = set(map(_unquoted, _SCRIPT_FOLDER.findall(script)))
        request.workdir = folders.pop() if len(folders) == 1 else None
    if "tools.update_plan" in script:
        request.plan = [Step(_unquoted(step), status) for step, status in _SCRIPT_STEP.findall(script)] or None
    return request


def _unquoted(string: str) -> str:
    def character(escape: re.Match[str]) -> str:
        code = escape[1]
        return chr(int(code[1:], 16)) if len(code) > 1 else {"n": "\n", "t": "\t", "r": "\r"}.get(code, code)

    return _ESCAPE.sub(character, string[1:-1])
