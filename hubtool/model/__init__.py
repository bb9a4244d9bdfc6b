"""An optional model. It proposes, and code verifies and merges."""

from collections.abc import Sequence
from pathlib import Path

from hubtool.agents.session import Session
from hubtool.consolidate.advice import Advice, Advisor
from hubtool.extract.window import Window
from hubtool.hub.location import Hub
from hubtool.machine_config import Model, load_machine_config

CLAUDE = "claude"
OFF = "off"
BY_HAND = "proposals"  # the name of whatever answers `hubtool digest`


def default_advisor(hub: Hub, logs: Sequence[Path] = (), *, scheduled: bool = False) -> Advisor | None:
    """The model that the user's own config names, if any. A `scheduled` run lacks their shell's variables."""
    return advisor_for(hub, load_machine_config(hub.context).model, logs, scheduled=scheduled)


def advisor_for(
    hub: Hub, model: Model, logs: Sequence[Path] = (), *, dry_run: bool = False, scheduled: bool = False
) -> Advisor | None:
    if not model.name or model.name == OFF:
        return None

    def advise(sessions: Sequence[Session], window: Window) -> Advice:
        from hubtool.model.ask import ask_model, identity  # a run with nothing new does not pay for these
        from hubtool.model.judge import Judge

        return ask_model(
            hub, model, Judge(hub, identity(model), logs, sessions, window), dry_run=dry_run, scheduled=scheduled
        )

    return advise
