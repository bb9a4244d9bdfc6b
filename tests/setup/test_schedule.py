"""The job in each scheduler's form."""

import os
import plistlib
import re
import shlex
import shutil
import subprocess
import sys
from xml.etree import ElementTree

import pytest
from hypothesis import given
from hypothesis import strategies as st

from hubtool.context import read_context
from hubtool.machine_config import machine_config_path
from hubtool.setup.schedulers import Cron, Job
from tests.support.cli import NOW, tree

PROGRAMS = {"cron": "crontab", "systemd": "systemctl", "launchd": "launchctl", "windows": "schtasks"}
AWKWARD = "Jo's hub 100% $HOME & <é>"


def from_cron(line):
    """As cron does: five fields of time, then a command up to the first bare `%`."""
    return ["/bin/sh", "-c", re.split(r"(?<!\\)%", line.split(" ", 5)[5])[0].replace(r"\%", "%")]


def from_systemd(units):
    assert "%" not in units.replace("%%", "")
    values = re.findall(r"^(?:Environment|ExecStart)=(.*)", units.replace("%%", "%").replace("$$", "$"), re.MULTILINE)
    return [word for value in values for word in shlex.split(value)]


def from_launchd(text):
    agent = plistlib.loads(text.encode())
    return [*(f"{name}={value}" for name, value in agent["EnvironmentVariables"].items()), *agent["ProgramArguments"]]


def from_windows(text):
    action = ElementTree.fromstring(text).find(".//{*}Exec")
    return [f"HOME={read_context().home}", *shlex.split(" ".join(part.text for part in action))]


@pytest.mark.parametrize("name", PROGRAMS)
def test_the_printed_job_runs_in_an_empty_environment(cli, logs, home, monkeypatch, schedulers, name):
    logs.root = home / "claude 50% home" / "projects"
    logs.session().say("Let's use SQLite instead of Postgres because we have one writer.").chat(10)
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", "claude 50% home")
    monkeypatch.setenv("XDG_STATE_HOME", str(home / "my state"))
    monkeypatch.setenv("ANTHROPIC_API_KEY", "made-up-key")
    monkeypatch.setenv("PYTHONPATH", ".:")
    printed = cli("schedule", name, "--hub", AWKWARD).out.strip()
    assert "PYTHONPATH" not in printed
    assert "made-up-key" not in printed
    assert "HUBTOOL_NOW" not in printed
    assert not schedulers.running

    command = {"cron": from_cron, "systemd": from_systemd, "launchd": from_launchd, "windows": from_windows}[name]
    subprocess.run(["env", "-i", f"HUBTOOL_NOW={NOW}", *command(printed)], check=True, cwd="/")
    assert "SQLite" in (home / AWKWARD / "conversation-log.md").read_text()
    assert list((home / "my state").rglob("tick.log"))


@given(st.text("a %\\'\"$`#;é", min_size=1, max_size=8))
def test_any_word_passes_through_cron_and_a_shell(word):
    line = Cron(read_context()).render(Job(["printf", "%s", word], {})).partition(" >/dev/null")[0]
    assert "\\\\" not in line
    for command in (from_cron(line), ["/bin/sh", "-c", line.split(" ", 5)[5]]):
        assert subprocess.check_output(command).decode() == word


@pytest.mark.skipif(not shutil.which("systemd-analyze"), reason="needs systemd-analyze")
@pytest.mark.parametrize("folder", ["my tools 5%", "Jo's $tools"])
def test_systemd_accepts_the_units(cli, home, monkeypatch, folder):
    (home / folder).mkdir()
    (home / folder / "python").symlink_to(sys.executable)
    monkeypatch.setattr(sys, "executable", str(home / folder / "python"))
    cli("schedule", "systemd", "--hub", AWKWARD + '"\\', "--install")
    units = sorted((home / ".config/systemd/user").iterdir())
    verified = subprocess.run(["systemd-analyze", "verify", *units], capture_output=True, text=True)
    assert len(units) == 2
    assert verified.returncode == 0, verified.stderr
    assert "hubtool." not in verified.stderr


@pytest.mark.parametrize("name", PROGRAMS)
def test_install_again_and_remove(cli, home, schedulers, name):
    (home / AWKWARD).mkdir()
    before = tree(home)

    def schedule(*flags):
        return cli("schedule", name, "--hub", AWKWARD, *flags).out

    assert "hubtool" in schedule("--install", "--dry-run")
    assert not schedulers.running
    schedule("--install")
    assert schedulers.running == [PROGRAMS[name]]
    assert schedule("--install").startswith("Nothing to do")
    checks = cli("doctor", "--hub", AWKWARD, "--json", code=None).json["checks"]
    assert (checks[-1]["status"], checks[-1]["detail"]) == ("ok", f"{name}; no tick yet")
    assert "elsewhere" in schedule("--install", "--logs", "elsewhere")

    schedule("--remove")
    assert not schedulers.running
    assert {
        name: content for name, content in tree(home).items() if "/hubtool/" not in name or "config" in name
    } == before
    assert schedule("--remove").startswith("Nothing to do")


def test_other_lines_of_the_crontab_stay(cli, schedulers):
    theirs = b"MAILTO=me\n\n# caf\xe9\n0 3 * * * backup # hubtool\n"
    schedulers.crontab.write_bytes(theirs)
    cli.on_hub("schedule", "cron", "--install")
    cli.on_hub("schedule", "cron", "--install", "--logs", "elsewhere")
    assert schedulers.crontab.read_bytes().removeprefix(theirs).count(b"\n") == 1
    cli("schedule", "cron", "--remove")
    assert schedulers.crontab.read_bytes() == theirs


@pytest.mark.parametrize("flag", ["--install", "--remove"])
def test_a_crontab_that_cannot_be_read_is_not_replaced(cli, schedulers, flag):
    schedulers.crontab.write_text("0 3 * * * backup\n")
    schedulers.refuse("crontab", "-l")
    assert "Permission denied" in cli.on_hub("schedule", "cron", flag, code=3).err
    assert schedulers.crontab.read_text() == "0 3 * * * backup\n"


def test_the_job_moves_between_schedulers(cli, schedulers):
    cli.on_hub("schedule", "cron", "--install")
    cli.on_hub("schedule", "systemd", "--install")
    assert schedulers.running == ["systemctl"]


@pytest.mark.parametrize("name", PROGRAMS)
def test_a_missing_scheduler_is_named_and_nothing_is_left(cli, home, monkeypatch, name):
    monkeypatch.setenv("PATH", str(home))
    assert f"{PROGRAMS[name]} is not on PATH" in cli.on_hub("schedule", name, "--install", code=3).err
    assert list(tree(home)) == [".gitconfig"]


def test_what_a_job_cannot_hold_is_refused(cli):
    assert "control character" in cli("schedule", "cron", "--hub", "a\nb", code=3).err
    assert "%HOME%" in cli("schedule", "windows", "--hub", "a%HOME%b", code=3).err
    assert "too long" in cli.on_hub("schedule", "cron", "--install", "--logs", "a/" * 500, code=3).err
    cli("schedule", "cron", "--install", "--remove", code=2)


@pytest.mark.parametrize(
    ("variables", "is_called"),
    [
        ({"ANTHROPIC_BASE_URL": "http://127.0.0.1:1", "https_proxy": "http://127.0.0.1:2"}, True),
        ({"CLAUDE_CODE_USE_BEDROCK": "1", "AWS_REGION": "eu-west-1"}, True),
        ({"ANTHROPIC_BASE_URL": "http://127.0.0.1:1", "ANTHROPIC_AUTH_TOKEN": "made-up-key"}, False),
        ({"https_proxy": "http://me:made-up-key@127.0.0.1:2"}, False),
    ],
)
def test_the_jobs_model_call_goes_where_the_persons_would_or_nowhere(
    cli, logs, home, monkeypatch, schedulers, variables, is_called
):
    logs.session().say("Let's use SQLite instead of Postgres because we have one writer.").chat(10)
    (client := home / "client").write_text(f"#!/bin/sh\nenv > '{home}/seen'\n")
    client.chmod(0o755)
    (config := machine_config_path(read_context())).parent.mkdir(parents=True)
    config.write_text(f'[model]\nname = "claude"\nclaude_command = ["{client}"]\n')
    for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
        monkeypatch.delenv(name)
    for name, value in variables.items():
        monkeypatch.setenv(name, value)
    cli.on_hub("schedule", "cron", "--install", "--logs", logs.root)
    subprocess.run(["env", "-i", f"HUBTOOL_NOW={NOW}", *from_cron(schedulers.crontab.read_text())], check=True)
    assert "SQLite" in cli.read("conversation-log.md")
    assert (home / "seen").exists() == is_called
    if is_called:
        assert {f"{name}={value}" for name, value in variables.items()} <= {*(home / "seen").read_text().splitlines()}
    assert not any(b"made-up-key" in content for content in (*tree(home).values(), schedulers.crontab.read_bytes()))
