"""Each agent's hooks, as `init` installs them and as its client calls them."""

import json
import os
import shlex
import shutil
import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from hubtool.agents.agent import agents
from hubtool.agents.settings_file import content_with
from tests.support.cli import git, tree

FILES = {
    "claude": ".claude/settings.json",
    "codex": ".codex/hooks.json",
    "copilot": ".copilot/hooks/hubtool.json",
    "cursor": ".cursor/hooks.json",
    "opencode": ".config/opencode/plugins/hubtool.js",
}
PUSH = "git push --force"
MISSING = "bash: line 1: pnpm: command not found"


@pytest.fixture
def shop(home):
    (home / "shop").mkdir()
    git(home / "shop", "init")
    return home / "shop"


@pytest.fixture
def init(cli, home, logs, shop):
    """Installs the hooks of the named agents, for a hub with one rule and one learning."""
    for prompt in ("Never force-push.", "Run the tests."):
        log = logs.session(cwd=shop).say(prompt)
        log.tool("Bash", {"command": "pnpm test"}, content=f"Exit code 127\n{MISSING}", is_error=True)

    def run(*names):
        for name in names:
            (home / FILES[name]).parent.mkdir(parents=True, exist_ok=True)
        return cli.on_hub("init", "--logs", logs.root, "--yes")

    return run


@pytest.fixture
def fire(home):
    def run(name, event, **payload):
        [entry] = json.loads((home / FILES[name]).read_text())["hooks"][event]
        [handler] = entry.get("hooks", [entry])
        line, sent = handler.get("command") or handler["bash"], json.dumps(payload, default=str)
        done = subprocess.run(line, shell=True, input=sent, capture_output=True, text=True)
        assert done.returncode == 0
        return json.loads(done.stdout) if done.stdout.startswith("{") else done.stdout

    return run


def test_codex_is_told_and_is_never_asked_to_ask(cli, init, fire, shop):
    assert "/hooks" in init("codex").out and "/hooks" in cli.on_hub("doctor", code=None).out
    session = {"session_id": "s", "cwd": shop, "tool_name": "Bash"}
    assert "Never force-push" in fire("codex", "SessionStart", source="startup", **session)
    failure = {"hook_event_name": "PostToolUse", "tool_input": {"command": "pnpm i"}, "tool_response": MISSING}
    told = fire("codex", "PostToolUse", **session | failure | {"session_id": "t"})["hookSpecificOutput"]
    assert told["hookEventName"] == "PostToolUse" and "pnpm" in told["additionalContext"]
    cli.on_hub("pin", cli.on_hub("search", "force-push", "--json").out.partition('"id":')[2].split('"')[1])
    for _ in range(2):
        held = fire("codex", "PreToolUse", tool_input={"command": PUSH}, permission_mode="default", **session)
        assert held["hookSpecificOutput"]["permissionDecision"] == "deny"


def test_copilot_is_told(init, fire, shop):
    init("copilot")
    session = {"sessionId": "s", "cwd": shop, "toolName": "bash"}
    assert "Never force-push" in fire("copilot", "sessionStart", source="new", **session)["additionalContext"]
    held = fire("copilot", "preToolUse", toolArgs=json.dumps({"command": PUSH}), **session)
    assert held["permissionDecision"] == "deny" and "Never force-push" in held["permissionDecisionReason"]
    assert fire("copilot", "preToolUse", toolArgs={"command": PUSH}, **session) == ""
    result = {"resultType": "success", "textResultForLlm": f"{MISSING}\n<shellId: 0 completed with exit code 127>"}
    told = fire(
        "copilot", "postToolUse", toolArgs={"command": "pnpm i"}, toolResult=result, **session | {"sessionId": "t"}
    )
    assert "pnpm" in told["additionalContext"]


def test_cursor_is_told_once_although_it_runs_claude_codes_hooks_too(init, fire, shop):
    session = {"conversation_id": "s", "cursor_version": "3.20", "workspace_roots": [str(shop)], "cwd": ""}
    start = session | {"hook_event_name": "sessionStart"}
    init("claude")
    assert "Never force-push" in fire("claude", "SessionStart", **start)["additional_context"]
    init("cursor")
    assert fire("claude", "SessionStart", **start) == ""
    assert "Never force-push" in fire("cursor", "sessionStart", **start)["additional_context"]
    held = fire("cursor", "beforeShellExecution", command=PUSH, hook_event_name="beforeShellExecution", **session)
    assert held["permission"] == "deny" and "Never force-push" in held["agent_message"]


def test_opencodes_plugin_passes_on_what_hubtool_says(init, home, shop):
    if not shutil.which("node"):
        pytest.skip("needs node")
    init("opencode")
    shutil.copy(home / FILES["opencode"], shop / "plugin.mjs")
    script = f"""
        const hooks = await (await import("./plugin.mjs")).Hubtool({{ directory: process.cwd() }});
        const prompt = {{ system: ["Be brief."] }}, failure = {{ output: "{MISSING}", metadata: {{ exit: 127 }} }};
        await hooks["experimental.chat.system.transform"]({{ sessionID: "s" }}, prompt);
        const args = {{ command: "{PUSH}" }};
        const push = hooks["tool.execute.before"]({{ tool: "bash", sessionID: "s" }}, {{ args }});
        const held = await push.catch((error) => error.message);
        await hooks["tool.execute.after"]({{ tool: "bash", sessionID: "t", args: {{ command: "pnpm i" }} }}, failure);
        console.log(JSON.stringify([...prompt.system, held, failure.output]));
    """
    done = subprocess.run(["node", "--input-type=module", "-e", script], cwd=shop, capture_output=True, check=True)
    system, held, output = json.loads(done.stdout)
    assert system.startswith("Be brief.") and "Never force-push" in system and "Never force-push" in held
    assert output.startswith(MISSING) and "<hubtool-memory>" in output


def test_a_hook_exits_0_even_when_python_is_gone(init, fire, home):
    init(*FILES)
    for agent in (agent for agent in agents() if FILES[agent.name].endswith(".json")):
        path = home / FILES[agent.name]
        path.write_text(path.read_text().replace(sys.executable, "/gone/python"))
        assert not any(fire(agent.name, wire.event) for wire in agent.wires)


def test_uninstall_restores_every_agents_settings_to_the_byte(cli, init, home):
    theirs = {
        "claude": '\ufeff{\r\n\t"env": {"A": "\\u00e9"},\r\n\t"hooks": {"Stop": [{"hooks": [{}]}]}\r\n}',
        "codex": '{"hooks": {}}',
        "copilot": '{"version": 1}',
        "cursor": '{"version":1,"hooks": { "sessionStart": [ { "command": "hi" } ], "beforeShellExecution": [] } }\n',
    }
    for name, text in theirs.items():
        (home / FILES[name]).parent.mkdir(parents=True)
        (home / FILES[name]).write_bytes(text.encode())
    init(*FILES)
    installed = {name: (home / file).read_bytes() for name, file in FILES.items()}
    assert all(b"hubtool" in content for content in installed.values())
    init()
    assert installed == {name: (home / file).read_bytes() for name, file in FILES.items()}
    checks = {check["name"]: check for check in cli.on_hub("doctor", "--json", code=None).json["checks"]}
    assert [checks[name]["status"] for name in ("agent hooks", *list(FILES)[1:])] == ["ok"] * len(FILES)
    cli("uninstall", "--yes")
    assert {
        name: (home / file).read_bytes().decode() for name, file in FILES.items() if (home / file).exists()
    } == theirs


def test_a_machine_without_claude_code_gets_none_of_its_files(init, home):
    init("codex")
    assert not (home / ".claude").exists() and (home / FILES["codex"]).exists()


def test_hooks_moved_to_a_project_are_kept_there_and_removed_or_named(cli, init, home, shop):
    init("claude")
    (shop / ".claude").mkdir()
    shutil.copy(home / FILES["claude"], shop / ".claude/settings.json")
    (home / FILES["claude"]).rename(shop / ".claude/settings.local.json")
    init()
    assert not (home / FILES["claude"]).exists()
    assert f"{shop}{os.sep}.claude{os.sep}settings.json has a hook" in cli("uninstall", "--yes").out
    assert list(tree(shop / ".claude")) == ["settings.json"]


@pytest.mark.parametrize("has_args", [False, True])
def test_an_earlier_releases_hook_is_upgraded_in_place_and_uninstalled(cli, init, home, has_args):
    words = ["/gone/my python", "-P", "-m", "hubtool", "hook", "tool", "--hub", str(cli.hub)]
    handler = {"command": words[0], "args": words[1:]} if has_args else {"command": shlex.join(words)}
    earlier = {"hooks": {"PreToolUse": [{"matcher": "Bash", "hooks": [{"type": "command", "timeout": 30} | handler]}]}}
    (settings := home / FILES["claude"]).parent.mkdir()
    settings.write_text(json.dumps(earlier))
    init()
    [group] = json.loads(settings.read_text())["hooks"]["PreToolUse"]
    line = f"{shlex.join([sys.executable, *words[1:]])}; exit 0"
    assert group == {
        "matcher": "Bash|PowerShell|Monitor",
        "hooks": [{"type": "command", "timeout": 30, "command": line}],
    }
    settings.write_text(json.dumps(earlier))
    cli("uninstall", "--yes")
    assert not settings.exists()


KEYS = st.text('aé",:}', max_size=2)
VALUES = st.recursive(
    st.none() | st.integers(2, 4) | KEYS,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(KEYS, inner, max_size=3),
)


@given(st.dictionaries(KEYS, VALUES), st.dictionaries(KEYS, VALUES), st.sampled_from([None, 0, 3, "\t"]))
def test_rewritten_settings_hold_what_was_meant(tmp_path, old, new, indent):
    (path := tmp_path / "settings.json").write_text(json.dumps(old, indent=indent))
    assert json.loads(content_with(path, old | new)) == old | new
    assert json.loads(content_with(path, new)) == new
