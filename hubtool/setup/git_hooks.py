"""The git hooks, as changes to offer."""

from collections.abc import Callable

from hubtool.hub.location import Hub
from hubtool.setup.changes import Change
from hubtool.sync import hooks


def install(hub: Hub) -> list[Change]:
    return _as_one_change(hooks.install, hub)


def remove(hub: Hub) -> list[Change]:
    return _as_one_change(hooks.uninstall, hub)


def _as_one_change(act: Callable[[Hub, bool], list[hooks.Change]], hub: Hub) -> list[Change]:
    if not (steps := act(hub, True)):
        return []
    summary = "\n  ".join(step.summary for step in steps)
    return [Change(summary, "\n".join(step.diff for step in steps if step.diff), lambda: act(hub, False))]
