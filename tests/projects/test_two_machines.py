"""Two machines that each consolidated before their first sync."""

import shutil

import pytest

from tests.projects.test_identity import checkout
from tests.support.cli import Cli, git
from tests.support.logs import Logs

TABS, AMEND = "From now on, always indent with tabs.", "Never amend commits, because reviewers lose their place."


class Machine:
    def __init__(self, folder, monkeypatch):
        self.home, self._monkeypatch = folder, monkeypatch
        self.hub, self.logs = folder / "hub", Logs(folder / folder.name)

    def __call__(self, command, *arguments):
        self._monkeypatch.setenv("HOME", str(self.home))
        return Cli(self.hub, self.logs, self._monkeypatch).on_hub(command, *arguments)

    def work(self, folder, text, at="2026-03-10T09:00"):
        self.logs.session(at, cwd=folder).say(text)
        self("consolidate", "--logs", self.logs.root, "--min-messages", 0)

    def told(self, folder):
        self._monkeypatch.chdir(folder)
        return self("brief").out

    def pull(self, other):
        for machine in (self, other):
            git(machine.hub, "add", "-A")
            git(machine.hub, "commit", "--allow-empty", "--no-verify", "-m", "Work")
        self._monkeypatch.setenv("HOME", str(self.home))
        git(self.hub, "pull", "--no-rebase", "--no-edit", other.hub, "main")

    @property
    def projects(self):
        return sorted(project["name"] for project in self("projects", "--json").json["projects"])


@pytest.fixture
def machines(tmp_path, home, monkeypatch):
    origin = checkout(tmp_path / "origin")
    found = [Machine(tmp_path / name, monkeypatch) for name in ("desk", "laptop")]
    for machine in found:
        shutil.copytree(home, machine.home)
        git(tmp_path, "clone", origin, machine.hub)
        machine("hooks", "install")
    return found


@pytest.mark.parametrize("remotes", [("example.com:alder/backend", "example.com:birch/backend"), (None, None)])
def test_unrelated_repositories_of_one_name_stay_two_projects(machines, cli, remotes):
    desk, laptop = machines
    alder, birch = (
        checkout(m.home / "backend", remote, m.home.name) for m, remote in zip(machines, remotes, strict=True)
    )
    desk.work(alder, TABS)
    cli.set_clock("2026-03-10T18:30")
    laptop.work(birch, AMEND)
    desk.pull(laptop)
    laptop.work(birch, "Never push on Fridays.", "2026-03-10T10:00")  # it has yet to hear of the other
    for _ in range(2):
        desk.pull(laptop)
        laptop.pull(desk)
        for machine in machines:
            assert len(machine.projects) == 2 and "backend" in machine.projects
            assert [word in machine.told(alder) for word in ("tabs", "amend", "Fridays")] == [True, False, False]
            assert [word in machine.told(birch) for word in ("tabs", "amend", "Fridays")] == [False, True, True]
            machine("consolidate", "--logs", machine.logs.root)
    laptop.work(alder, "Never rebase a shared branch.", "2026-03-10T11:00")
    laptop.work(birch, "Never skip the linter.", "2026-03-10T12:00")
    desk.pull(laptop)
    assert [word in desk.told(alder) for word in ("rebase", "linter")] == [True, False]
    assert [word in desk.told(birch) for word in ("rebase", "linter")] == [False, True]
    lines = (desk.hub / "patterns.md").read_text().splitlines()
    assert [line.count("[[backend]]") for word in ("tabs", "amend") for line in lines if word in line] == [1, 0]


def test_each_keeps_its_own_cure_for_an_error_that_both_met(machines):
    cures = ("pnpm check:style", "pnpm verify")
    for machine, cure in zip(machines, cures, strict=True):
        folder = checkout(machine.home / "backend", f"example.com:{machine.home.name}/backend")
        log = machine.logs.session(cwd=folder).say("Tidy up.")
        missing = 'Exit code 254\nERR_PNPM_RECURSIVE_EXEC_FIRST_FAIL  Command "lint" not found'
        log.tool("Bash", {"command": "pnpm lint"}, content=missing, is_error=True).tool("Bash", {"command": cure})
        machine.work(folder, "Thanks.")
    desk, laptop = machines
    for _ in range(2):
        desk.pull(laptop)
        laptop.pull(desk)
        for machine, own in zip(machines, cures, strict=True):
            assert [cure for cure in cures if cure in machine.told(machine.home / "backend")] == [own]
            machine("consolidate", "--logs", machine.logs.root)
    assert [(desk.hub / "learnings.md").read_text().count(cure) for cure in cures] == [1, 1]


def test_two_that_lie_at_the_same_path_stay_two_projects(machines, tmp_path):
    folder = tmp_path / "code" / "backend"
    for machine, text in zip(machines, (TABS, AMEND), strict=True):
        machine.work(checkout(folder, f"example.com:{machine.home.name}/backend", machine.home.name), text)
        folder.rename(machine.home / "away")
    machines[0].pull(machines[1])
    machines[1].pull(machines[0])
    for machine, expected in zip(machines, ([True, False], [False, True]), strict=True):
        (machine.home / "away").rename(folder)
        assert [word in machine.told(folder) for word in ("tabs", "amend")] == expected
        folder.rename(machine.home / "away")


@pytest.mark.parametrize("remotes", [("git@example.com:acme/shop.git", "https://example.com/acme/shop"), (None, None)])
def test_one_repository_under_two_names_is_one_project(machines, remotes):
    desk, laptop = machines
    shop, store = checkout(desk.home / "shop", remotes[0]), checkout(laptop.home / "till", remotes[1])
    desk.work(shop, TABS)
    laptop.work(store, AMEND)
    for _ in range(2):
        desk.pull(laptop)
        laptop.pull(desk)
        assert desk.projects == laptop.projects and len(desk.projects) == 1
        assert all(word in told for told in (desk.told(shop), laptop.told(store)) for word in ("tabs", "amend"))
        for machine in machines:
            machine("consolidate", "--logs", machine.logs.root)
    assert (desk.hub / "patterns.md").read_text().count(f"- [[{desk.projects[0]}]]: ") == 2


def test_a_clause_that_waited_goes_with_its_project_when_two_of_one_name_part(machines):
    desk, laptop = machines
    alder, birch = (checkout(m.home / "backend", f"example.com:{m.home.name}/backend", m.home.name) for m in machines)
    desk.work(alder, TABS)
    laptop.work(birch, "please regenerate the sitemap")
    laptop.pull(desk)
    desk.pull(laptop)
    for hour in (11, 12):
        laptop.logs.session(f"2026-03-10T{hour}:00", cwd=birch).say("regenerate the sitemap")
    laptop("consolidate", "--logs", laptop.logs.root, "--min-messages", 0, "--since", "2026-03-10T10:30")
    desk.pull(laptop)
    assert "Regenerate the sitemap (in 3 sessions)" in laptop.told(birch) and "Regenerate" not in desk.told(alder)
