"""Makes a scheduled model call go where the person's own would. A job starts without their shell's variables."""

import re
from collections.abc import Mapping
from pathlib import Path

from hubtool.agents.redact import redact
from hubtool.context import Context
from hubtool.machine_config import Model
from hubtool.model import CLAUDE
from hubtool.storage import load_record, save_record

_NETWORK = r"(?i:(?:https?|all|no)_proxy)|NODE_EXTRA_CA_CERTS|SSL_CERT_(?:FILE|DIR)"
_CLIENT = r"ANTHROPIC_\w+|CLAUDE_CODE_(?:USE_\w+|SKIP_\w+_AUTH|OAUTH_TOKEN|CLIENT_\w+|PROXY_\w+)"
_CLOUDS = {
    "CLAUDE_CODE_USE_BEDROCK": r"AWS_\w+",
    "CLAUDE_CODE_USE_VERTEX": r"CLOUD_ML_REGION|VERTEX_REGION_\w+|GOOGLE_\w+|GCLOUD_PROJECT",
    "CLAUDE_CODE_USE_FOUNDRY": r"AZURE_\w+",
}
_SECRET_NAME = re.compile("KEY|TOKEN|SECRET|PASS|HEADERS")
_MAY_HOLD_SECRET = re.compile(r"[@?]|://[^/]+/\S*\w{20}")  # an address with a login, a query or a long path


class NoRoute(Exception):
    """The call might go elsewhere. The message says why, and what to do."""


def note_route(context: Context) -> None:
    """Call it where the person sets up the job. Of a secret, only the variable's name is kept."""
    route = {
        name: None if _SECRET_NAME.search(name) or _MAY_HOLD_SECRET.search(value) or redact(value) != value else value
        for name, value in _routing(context.env).items()
    }
    save_record(_file(context), route)


def has_route(context: Context) -> bool:
    return _file(context).exists()


def scheduled_environment(context: Context, model: Model) -> dict[str, str]:
    """The job's variables, and those that were noted. Raises NoRoute."""
    route = load_record(_file(context), dict[str, str | None])
    if route is None:
        raise NoRoute("the job does not know your shell's provider and proxy settings (run `hubtool init` again)")
    needed = {name: value for name, value in route.items() if model.name == CLAUDE or re.fullmatch(_NETWORK, name)}
    if missing := [name for name, value in needed.items() if value is None and not context.env.get(name)]:
        names = ", ".join(missing)
        raise NoRoute(f"your own calls use {names}, which a job is not given (run `hubtool consolidate` yourself)")
    return {name: value for name, value in needed.items() if value} | dict(context.env)


def _routing(env: Mapping[str, str]) -> dict[str, str]:
    names = "|".join([_NETWORK, _CLIENT, *(names for switch, names in _CLOUDS.items() if env.get(switch))])
    return {name: value for name, value in env.items() if value and re.fullmatch(names, name)}


def _file(context: Context) -> Path:
    return context.state_dir / "model-route.json"
