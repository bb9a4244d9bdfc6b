"""Errors that are fit to show to the person."""


class HubtoolError(Exception):
    """hubtool could not run (exit 3). The message names the cause and the fix."""


class ClockError(HubtoolError):
    """The current time cannot be read."""


class HubUnreachable(HubtoolError):
    """The hub is not where it should be."""


class HubBusy(HubtoolError):
    """Another hubtool holds the hub's lock."""
