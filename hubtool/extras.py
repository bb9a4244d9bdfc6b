"""How to add an optional extra. The name `hubtool` on PyPI is someone else's, so no advice may ask an index for it."""

import json
import os
import shlex
import subprocess
import sys
from importlib.metadata import PackageNotFoundError, distribution
from importlib.util import find_spec
from pathlib import Path

_EXTRAS = ("mcp", "openai")  # each is named after the one module that it brings


def install_advice(extra: str) -> str:
    """The command that adds it to this installation."""
    try:
        installed = distribution("hubtool")
        requirements, origin = installed.requires or [], json.loads(installed.read_text("direct_url.json") or "{}")
    except PackageNotFoundError:  # run from a clone
        requirements, origin = [], {}
    marked = (requirement.replace('"', "'").partition(";") for requirement in requirements)
    packages = [name.strip() for name, _, marker in marked if f"extra == '{extra}'" in marker] or [extra]
    if Path(sys.prefix, "pipx_metadata.json").exists():
        command = ["pipx", "inject", Path(sys.prefix).name, *packages]
    elif Path(sys.prefix, "uv-receipt.toml").exists() and "url" in origin:
        extras = ",".join(name for name in _EXTRAS if name == extra or find_spec(name))
        source = f"{origin['vcs_info']['vcs']}+{origin['url']}" if "vcs_info" in origin else origin["url"]
        command = ["uv", "tool", "install", "--force", f"hubtool[{extras}] @ {source}"]
    elif find_spec("pip"):
        command = [sys.executable, "-m", "pip", "install", *packages]
    else:
        command = ["uv", "pip", "install", "--python", sys.executable, *packages]
    if os.name == "nt":  # its shells take < and > for redirections
        return " ".join(f'"{word}"' if {*word} & {*"<>"} else subprocess.list2cmdline([word]) for word in command)
    return shlex.join(command)
