"""Logs, runs, hand edits, git and moves in any order: every turn is read once, and nothing is lost."""

import os
import shutil
from collections import Counter
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from itertools import count

from hypothesis import Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, precondition, rule, run_state_machine_as_test

from tests.support.cli import Cli, git
from tests.support.logs import Logs
from tests.support.sayings import all_text, decision, ids, line_with, markdown


@dataclass
class Expected:
    """What the hub should hold. It goes back with the files when git takes them back."""

    read: set = field(default_factory=set)  # turns
    standing: set = field(default_factory=set)  # memories
    notes: set = field(default_factory=set)  # the person's own lines

    def copy(self):
        return Expected(*map(set, vars(self).values()))


class Life(RuleBasedStateMachine):
    def __init__(self, folder, home, monkeypatch):
        super().__init__()
        self.folder, self.home, self.numbers = folder, home, count()
        self.cli = Cli(folder / "hub", Logs(folder / "projects"), monkeypatch)
        self.now, self.logs, self.said, self.expected = datetime(2026, 3, 10, 18), [], set(), Expected()
        self.start_log(hours_ago=1, project="shop")
        self.run(hours=0)
        git(self.cli.hub, "init")
        self.commit()

    def say(self, log, hours_ago):
        log.at((self.now - timedelta(hours=hours_ago)).isoformat()).say(decision(12 + next(self.numbers)))
        os.utime(log.path, (0, 0))
        self.said.add(log.last)

    @rule(hours_ago=st.sampled_from([1, 9, 200]), project=st.sampled_from(["shop", "blog"]))
    def start_log(self, hours_ago, project):
        self.logs.append(self.cli.logs.session(project=project))
        self.say(self.logs[-1], hours_ago)

    @rule(which=st.integers(0, 9), hours_ago=st.sampled_from([0.1, 3]))
    def grow_log(self, which, hours_ago):
        self.say(self.logs[which % len(self.logs)], hours_ago)

    @rule(hours=st.sampled_from([0, 5, 100, 300]), clock_ahead=st.sampled_from([False, False, False, True]))
    def run(self, hours, clock_ahead=False):
        self.now += timedelta(hours=hours)
        self.cli.set_clock((self.now + timedelta(days=365 * clock_ahead)).isoformat())
        report = self.cli.consolidate()
        self.cli.set_clock(self.now.isoformat())
        unread = self.said - self.expected.read
        assert report["messages"] == len(unread) and {item["sources"][0] for item in report["items"]} == unread
        self.expected.read |= unread
        self.expected.standing |= {item["id"] for item in report["items"]}
        text = all_text(self.cli.hub)
        assert Counter(found for found in ids(text) if found[0] == "d") == Counter(self.expected.standing)
        own = "".join(each for name, each in markdown(self.cli.hub).items() if name[:5] not in ("shop/", "blog/"))
        assert all(own.count(note) == 1 for note in self.expected.notes)

    @precondition(lambda self: self.expected.standing)
    @rule(which=st.integers(0, 9), how=st.sampled_from(["delete", "annotate", "reword"]))
    def edit(self, which, how):
        memory = sorted(self.expected.standing)[which % len(self.expected.standing)]
        ((name, text),) = [pair for pair in markdown(self.cli.hub).items() if memory in ids(pair[1])]
        line, note = line_with(text, f" ^{memory}"), f"mine{next(self.numbers)}x"
        if how == "delete":
            self.expected.standing.remove(memory)
            self.expected.notes = {kept for kept in self.expected.notes if kept not in line}
        else:
            self.expected.notes.add(note)
        new = {"delete": "", "annotate": f"{line}\n- {note}\n", "reword": line.replace(" ^", f" {note} ^") + "\n"}
        self.cli.edit(name, f"{line}\n", new[how])

    @rule()
    def commit(self):
        git(self.cli.hub, "add", "-A")
        git(self.cli.hub, "commit", "--allow-empty", "-m", "memory")
        self.committed = self.expected.copy()

    @rule()
    def reset(self):
        git(self.cli.hub, "add", "-A")
        git(self.cli.hub, "reset", "--hard")
        self.expected = self.committed.copy()

    @rule(by_clone=st.booleans())
    def move(self, by_clone):
        place = self.folder / f"hub{next(self.numbers)}"
        if by_clone:
            self.commit()
            git(self.folder, "clone", self.cli.hub, place)
        else:
            self.cli.hub.rename(place)
        self.cli.hub = place

    @rule()
    def lose_state(self):
        for name in (".local", ".cache", "Library", "AppData"):
            shutil.rmtree(self.home / name, ignore_errors=True)

    def teardown(self):
        self.run(hours=1)
        assert self.cli.consolidate()["changed"] == []


def test_every_turn_is_read_once_and_nothing_is_lost(tmp_path, home, monkeypatch):
    lives = count()
    run_state_machine_as_test(
        lambda: Life(tmp_path / f"life{next(lives)}", home, monkeypatch),
        settings=settings(max_examples=20, stateful_step_count=25, phases=[Phase.generate]),
    )
