"""One call through `claude -p`, with no tools, hooks or saved session."""

import os
import signal
import subprocess
import sys
from collections.abc import Mapping
from contextlib import suppress
from tempfile import TemporaryDirectory, TemporaryFile

import msgspec
from msgspec import Raw, Struct

from hubtool.environment import CALL_GUARD, find_program
from hubtool.hub.git import NO_WINDOW
from hubtool.machine_config import Model
from hubtool.model.answer import CUT_OFF, LONGEST_ANSWER, MOST_ANSWER_TOKENS, SCHEMA, Reply, timed_out

_SYSTEM_PROMPT = "Follow the instructions at the top of the message."  # in place of the client's long one
_LIMITS = {
    CALL_GUARD: "1",
    "CLAUDE_CODE_DISABLE_ATTACHMENTS": "1",  # else a turn's `@~/notes.txt` sends that file, unredacted
    "CLAUDE_CODE_MAX_RETRIES": "0",
    "MAX_STRUCTURED_OUTPUT_RETRIES": "1",
    "CLAUDE_CODE_MAX_OUTPUT_TOKENS": str(MOST_ANSWER_TOKENS),
    "MAX_THINKING_TOKENS": "0",
}


class _Tokens(Struct):
    input_tokens: int = 0
    cache_creation_input_tokens: int | None = None
    cache_read_input_tokens: int | None = None
    output_tokens: int = 0


class _Result(Struct):
    subtype: str = "success"
    is_error: bool = False
    stop_reason: str | None = None
    result: str | None = None
    errors: list[str] = []
    structured_output: Raw = Raw(b"null")
    total_cost_usd: float | None = None
    usage: _Tokens | None = None


def ask_claude(model: Model, prompt: str, env: Mapping[str, str]) -> Reply:
    name, *arguments = model.claude_command
    program = find_program(name, env.get("PATH"))
    if not program:
        return Reply(error=f"`{name}` was not found (install Claude Code, or set claude_command under [model])")
    command = [
        *(program, *arguments, "-p", "--safe-mode", "--tools", "", "--strict-mcp-config"),
        *("--no-session-persistence", "--model", model.claude_model, "--system-prompt", _SYSTEM_PROMPT),
        *("--max-budget-usd", str(model.max_cost_usd), "--output-format", "json"),
        *("--json-schema", msgspec.json.encode(SCHEMA).decode()),
    ]
    # With CLAUDECODE set, some clients take this for a nested session and refuse to start.
    variables = {key: value for key, value in env.items() if key != "CLAUDECODE"} | _LIMITS
    try:
        return _read_result(_run(command, prompt, variables, model.timeout_seconds))
    except subprocess.TimeoutExpired:
        return timed_out(model.timeout_seconds)
    except OSError as error:
        return Reply(error=f"`{name}` could not be run: {error.strerror or error}")


def _run(command: list[str], prompt: str, env: dict[str, str], timeout: float) -> subprocess.CompletedProcess[bytes]:
    """In an empty folder, whose settings the client would trust. Files, unlike pipes, cannot be held open on us."""
    with (
        TemporaryDirectory(prefix="hubtool-", ignore_cleanup_errors=True) as folder,
        TemporaryFile() as stdin,
        TemporaryFile() as stdout,
        TemporaryFile() as stderr,
    ):
        stdin.write(prompt.encode())
        stdin.seek(0)
        process = subprocess.Popen(
            command,
            stdin=stdin,
            stdout=stdout,
            stderr=stderr,
            cwd=folder,
            env=env,
            start_new_session=True,
            creationflags=NO_WINDOW,
        )
        try:
            code = process.wait(timeout)
        except BaseException:  # the timeout, or Ctrl-C
            _kill_group(process)
            raise
        stdout.seek(0)
        stderr.seek(0)
        return subprocess.CompletedProcess(command, code, stdout.read(4 * LONGEST_ANSWER), stderr.read(4_000))


def _kill_group(process: subprocess.Popen[bytes]) -> None:
    with suppress(OSError):
        if sys.platform == "win32":
            command = [find_program("taskkill") or "", "/F", "/T", "/PID", str(process.pid)]
            subprocess.run(command, capture_output=True, check=False, creationflags=NO_WINDOW)
        else:
            os.killpg(process.pid, signal.SIGKILL)
    process.kill()
    process.wait()


def _read_result(done: subprocess.CompletedProcess[bytes]) -> Reply:
    try:
        result = _decode(done.stdout)
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError, IndexError):
        said = (done.stderr.strip() or done.stdout.strip()).decode("utf-8", "replace")
        if "--safe-mode" in said:  # without it, the call would run the person's hooks and plugins
            return Reply(error="it needs Claude Code 2.1.169 or later, for --safe-mode (run `claude update`)")
        return Reply(error=f"claude gave no result (exit {done.returncode}): {said or 'it printed nothing'}")
    reply = Reply(cost_usd=result.total_cost_usd)
    if used := result.usage:
        read = used.input_tokens + (used.cache_creation_input_tokens or 0) + (used.cache_read_input_tokens or 0)
        reply = reply._replace(input_tokens=read, output_tokens=used.output_tokens)
    if result.stop_reason == "max_tokens":
        return reply._replace(error=CUT_OFF)
    if done.returncode or result.is_error or result.subtype != "success":
        said = result.result or "; ".join(result.errors) or f"{result.subtype}, exit {done.returncode}"
        return reply._replace(error=f"claude failed: {said}")
    structured = bytes(result.structured_output)
    return reply._replace(content=(result.result or "").encode() if structured == b"null" else structured)


def _decode(output: bytes) -> _Result:
    """With `verbose` in its settings, the client prints every message, and the result last."""
    if output.lstrip().startswith(b"["):
        output = bytes(msgspec.json.decode(output, type=list[Raw])[-1])
    return msgspec.json.decode(output, type=_Result)
