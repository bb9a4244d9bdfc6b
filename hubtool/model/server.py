"""One call to an OpenAI-compatible server, through the `openai` package."""

import asyncio
import os
import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any
from urllib.parse import urlsplit

import msgspec
from msgspec import Struct

from hubtool.extras import install_advice
from hubtool.machine_config import Model
from hubtool.model.answer import CUT_OFF, MOST_ANSWER_TOKENS, SCHEMA, Reply, timed_out

_NO_KEY = "none"  # without some key, the package would send OPENAI_API_KEY to whatever server this is
_OVERFLOW = re.compile(r"context[ _](?:size|length|window)|too many tokens|prompt is too long", re.IGNORECASE)
_SMALLEST_CONTEXT = 1_000  # tokens; a server that reports fewer is not counting the whole prompt


class _Message(Struct):
    content: str | None = None


class _Choice(Struct):
    message: _Message
    finish_reason: str | None = None


class _Tokens(Struct):
    prompt_tokens: int | None = None
    completion_tokens: int | None = None
    cost: float | dict[str, Any] | None = None  # some hosted servers give it in dollars


class _Completion(Struct):
    choices: list[_Choice]
    usage: _Tokens | None = None


def is_address(url: str) -> bool:
    try:
        parts = urlsplit(url)
        return parts.scheme in ("http", "https") and bool(parts.hostname) and parts.port != 0 and url.isprintable()
    except ValueError:
        return False


def ask_server(model: Model, prompt: str, env: Mapping[str, str]) -> Reply:
    if not is_address(model.url or ""):
        return Reply(error="url under [model] must be the server's address, such as http://localhost:11434/v1")
    key = env.get(model.api_key_env, "").strip() if model.api_key_env else _NO_KEY
    if not key or not key.isascii() or not key.isprintable():
        return Reply(error=f"{model.api_key_env}, which api_key_env under [model] names, holds no key")
    try:
        import openai
    except ImportError:
        return Reply(error=f"the openai package is missing (run: {install_advice('openai')})")
    try:
        # The package's own timeout is for each read, and a server that trickles would never meet it.
        body = asyncio.run(asyncio.wait_for(_complete(model, prompt, key, env), model.timeout_seconds))
    except TimeoutError:
        return timed_out(model.timeout_seconds)
    except openai.APIConnectionError as error:
        return Reply(error=f"could not reach {model.url}: {error.__cause__ or error}")
    except openai.OpenAIError as error:
        said = str(error).replace(key, "[redacted]") if model.api_key_env else str(error)
        return Reply(error=f"the server refused: {said}", fits=len(prompt) // 8 if _OVERFLOW.search(said) else None)
    reply = _read_completion(body)
    if (read := reply.input_tokens) and _was_cut(prompt, read):
        return reply._replace(error=f"the server read only {read:,} tokens of the prompt", fits=read * 3 // 4)
    return reply


def _was_cut(prompt: str, read: int) -> bool:
    """Ollama drops what is beyond its context without a word, and reports the whole of it, or half, as read."""
    is_round = read % 1_000 == 0 or (read + 4) % 1_024 <= 8
    return read >= _SMALLEST_CONTEXT and len(prompt) > read * (3.5 if is_round else 5)  # characters to a token


async def _complete(model: Model, prompt: str, key: str, env: Mapping[str, str]) -> bytes:
    import openai

    with _environment_for(model.url or "", env):
        client = openai.AsyncOpenAI(base_url=model.url, api_key=key, max_retries=0, timeout=None)

    async def create(name_of_limit: str) -> bytes:
        response = await client.chat.completions.with_raw_response.create(
            model=model.name or "",
            messages=[{"role": "user", "content": prompt}],
            response_format={
                "type": "json_schema",
                "json_schema": {"name": "memory", "schema": SCHEMA, "strict": True},
            },
            extra_body={name_of_limit: min(MOST_ANSWER_TOKENS, model.batch_tokens // 2)},
        )
        return response.http_response.content

    async with client:
        try:
            return await create("max_tokens")  # Ollama ignores the newer name, and would have no limit
        except openai.BadRequestError as error:
            if "max_tokens" not in str(error) or _OVERFLOW.search(str(error)):
                raise
            return await create("max_completion_tokens")  # OpenAI's reasoning models, on Azure too


@contextmanager
def _environment_for(url: str, env: Mapping[str, str]) -> Iterator[None]:
    """The package reads proxies from the environment. So too an organization and headers, to send to any server."""
    before, is_theirs = dict(os.environ), urlsplit(url).hostname == "api.openai.com"
    os.environ.clear()
    os.environ.update({name: value for name, value in env.items() if is_theirs or not name.startswith("OPENAI_")})
    try:
        yield
    finally:
        os.environ.clear()
        os.environ.update(before)


def _read_completion(body: bytes) -> Reply:
    try:
        completion = msgspec.json.decode(body, type=_Completion)
        choice = completion.choices[0]
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError, IndexError):
        return Reply(error="the server's reply is not a chat completion (its address usually ends in /v1)")
    used = completion.usage or _Tokens()
    return Reply(
        (choice.message.content or "").encode(),
        CUT_OFF if choice.finish_reason == "length" else "",
        used.prompt_tokens,
        used.completion_tokens,
        used.cost if isinstance(used.cost, float) else None,
    )
