"""This machine's settings: commands, model endpoints and destinations. They never come from a hub."""

from pathlib import Path
from typing import Annotated, Literal

from msgspec import Meta, field

from hubtool import config
from hubtool.context import Context

Form = Literal["standard", "skill", "agent", "guardrail", "script", "prompt", "model-standard", "golden-prompt"]
Command = Annotated[tuple[str, ...], Meta(min_length=1)]  # a program and its arguments; never run through a shell

FEWEST_TOKENS, MOST_TOKENS = 3_000, 40_000  # of a batch


class Model(config.Settings, frozen=True):
    name: str | None = None  # "claude", or a model of the server at `url`
    url: str | None = None
    api_key_env: str | None = None  # the variable that holds the server's key
    claude_command: Command = ("claude",)
    claude_model: str = "haiku"
    max_cost_usd: Annotated[float, Meta(gt=0)] = 0.25  # of one run, where the cost is reported
    budget_tokens: Annotated[int, Meta(ge=0)] = 200_000  # sent in one run
    batch_tokens: Annotated[int, Meta(ge=FEWEST_TOKENS, le=MOST_TOKENS)] = MOST_TOKENS
    timeout_seconds: Annotated[float, Meta(gt=0)] = 180


class Tracker(config.Settings, frozen=True):
    preset: Literal["bd", "gh"] | None = None
    command: Command | None = None


class Destination(config.Settings, frozen=True):
    name: str
    path: str
    forms: tuple[Form, ...] = ()  # none means all
    topics: tuple[str, ...] = ()
    writable: bool = True


class MachineConfig(config.Settings, frozen=True):
    model: Model = field(default_factory=Model)
    tracker: Tracker = field(default_factory=Tracker)
    generators: dict[Form, Command] = field(default_factory=dict)
    catalog: tuple[Destination, ...] = ()


def machine_config_path(context: Context) -> Path:
    return context.config_dir / "config.toml"


def load_machine_config(context: Context) -> MachineConfig:
    return config.load_toml(machine_config_path(context), MachineConfig)
