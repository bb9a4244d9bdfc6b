"""Where the hub lies, and what this machine's folders for it are called. Hooks start with this, so paths are text."""
# ruff: noqa: PTH111, PTH118, PTH123

import os
import sys

from hubtool.errors import HubUnreachable

POINTER = ".jarvis-hub-path"


def hub_place(option: str | None) -> tuple[str, str | None]:
    """The hub's path, and the variable or pointer file that named it, if one did."""
    if option is not None:
        return os.path.expanduser(option), None
    if variable := os.environ.get("JARVIS_HUB", "").strip():
        return os.path.expanduser(variable), "JARVIS_HUB"
    return pointed_place()


def pointed_place() -> tuple[str, str | None]:
    """Where a program finds the hub that has neither the option nor the variable."""
    home = os.path.expanduser("~")
    try:
        with open(os.path.join(home, POINTER), "rb") as file:
            pointed = file.read().decode("utf-8", "replace").removeprefix("\ufeff").strip().strip("\"'")
    except FileNotFoundError:
        pointed = ""
    if "\0" in pointed:
        raise HubUnreachable(f"~/{POINTER} is not UTF-8 text. Save it as UTF-8.")
    if pointed:
        return os.path.join(home, os.path.expanduser(pointed.splitlines()[0])), f"~/{POINTER}"
    return os.path.join(home, "jarvis-hub"), None


def fingerprint(*parts: object) -> str:
    """A hub's state and cache folders are `hubs/<the fingerprint of its root>`."""
    try:  # as in `random`: hashlib loads OpenSSL, which takes a third as long as Python's start
        module = __import__("_sha2" if sys.version_info >= (3, 12) else "_sha256")
    except ImportError:
        module = __import__("hashlib")
    return str(module.sha256(os.fsencode("\n".join(map(str, parts)))).hexdigest()[:10])
