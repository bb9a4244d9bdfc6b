"""An optional model. It proposes, and code verifies and merges."""

from collections.abc import Sequence

from hubtool.consolidation.advice import Advice, Advisor
from hubtool.consolidation.window import Window
from hubtool.hub.location import Hub
from hubtool.logs.records import Session
from hubtool.machine_config import Model, load_machine_config

CLAUDE = "claude"
OFF = "off"


def default_advisor(hub: Hub) -> Advisor | None:
    """The model that the user's own config makes the default, if any."""
    return advisor_for(hub, load_machine_config(hub.context).model)


def advisor_for(hub: Hub, model: Model) -> Advisor | None:
    if not model.name or model.name == OFF:
        return None

    def advise(sessions: Sequence[Session], window: Window) -> Advice:
        from hubtool.model.ask import ask_model  # a run with nothing new does not pay for this

        return ask_model(hub, model, sessions, window)

    return advise
