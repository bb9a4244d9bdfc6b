"""What a newcomer reads first."""

import re
import subprocess
import sys
from pathlib import Path


def test_the_help_leads_with_the_everyday_commands(cli):
    commands = re.findall(r"(?m)^  ([a-z][\w-]+)  ", cli("--help").out)
    assert commands[:6] == ["brief", "search", "why", "triage", "stats", "doctor"]


def test_the_demo_fits_on_a_screen_and_shows_what_a_session_is_spared(tmp_path, monkeypatch):
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    script = Path(__file__).resolve().parents[2] / "scripts" / "demo.py"
    shown = subprocess.check_output([sys.executable, script], encoding="utf-8")
    error, question, command, runbook, *_ = shown.split("\n\n")
    assert "run `pnpm check:style`" in error and "acknowledges a message" in question
    assert "Never amend commits" in command and "`pnpm test" in runbook
    assert len(shown.splitlines()) < 30
