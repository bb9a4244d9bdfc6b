"""Clones of one hub, kept in step by git."""

from collections import Counter

from tests.support.cli import git
from tests.support.sayings import all_text, ids, markdown


def commit(machine):
    git(machine.hub, "add", "-A")
    git(machine.hub, "commit", "--no-verify", "--allow-empty", "-m", "memory")


def pull(machine, other, how="--no-rebase", check=True):
    commit(machine)
    commit(other)
    return git(machine.hub, "pull", how, "--no-edit", other.hub, "main", check=check)


def assert_sound(machine):
    assert max(Counter(ids(all_text(machine.hub))).values(), default=1) == 1
    for text in markdown(machine.hub).values():
        assert max(Counter(line for line in text.splitlines() if line.startswith("## ")).values(), default=1) == 1
    assert machine.on_hub("check", "--rule", "hub-structure", "--json").json["findings"] == []
