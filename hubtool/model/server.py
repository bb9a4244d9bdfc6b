"""One call to an OpenAI-compatible server, through the `openai` package."""

import asyncio
from collections.abc import Mapping
from typing import Any
from urllib.parse import urlsplit

import msgspec
from msgspec import Struct

from hubtool.machine_config import Model
from hubtool.model.answer import MOST_ANSWER_TOKENS, SCHEMA
from hubtool.model.reply import CUT_OFF, Reply, timed_out

_NO_KEY = "none"  # without some key, the package would send OPENAI_API_KEY to whatever server this is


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
        return Reply(error="the openai package is missing (install hubtool[openai])")
    try:
        # The package's own timeout is for each read, and a server that trickles would never meet it.
        return _read_completion(asyncio.run(asyncio.wait_for(_complete(model, prompt, key), model.timeout_seconds)))
    except TimeoutError:
        return timed_out(model.timeout_seconds)
    except openai.APIConnectionError as error:
        return Reply(error=f"could not reach {model.url}: {error.__cause__ or error}")
    except openai.OpenAIError as error:
        said = str(error).replace(key, "[redacted]") if model.api_key_env else error
        return Reply(error=f"the server refused: {said}")


async def _complete(model: Model, prompt: str, key: str) -> bytes:
    import openai

    # OpenAI's newer models refuse the old name of the limit, and some other servers know no other.
    is_openai = urlsplit(model.url or "").hostname == "api.openai.com"
    async with openai.AsyncOpenAI(base_url=model.url, api_key=key, max_retries=0, timeout=None) as client:
        response = await client.chat.completions.with_raw_response.create(
            model=model.name or "",
            messages=[{"role": "user", "content": prompt}],
            response_format={
                "type": "json_schema",
                "json_schema": {"name": "memory", "schema": SCHEMA, "strict": True},
            },
            extra_body={"max_completion_tokens" if is_openai else "max_tokens": MOST_ANSWER_TOKENS},
        )
        return response.http_response.content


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
