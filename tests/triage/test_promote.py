import json
import os
import subprocess
from pathlib import Path

import frontmatter
import pytest

from hubtool.triage.forms import FORMS
from tests.support.cli import git, tree

RULE = "Never push without asking."
FILE = "rules/never-push-without-asking.md"
posix = pytest.mark.skipif(os.name == "nt", reason="runs a shell script")


def put(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content)
    return path


@pytest.fixture
def rule(desk):
    return desk.add("rule", RULE, times=3)


@pytest.mark.parametrize("form", FORMS)
def test_each_form_is_one_commit_of_one_file(desk, cli, shop, rule, form):
    put(shop / "staged.txt", b"mine")
    git(shop, "add", "staged.txt")
    result = desk.resolve(rule, "promote", "--form", form).json
    file = Path(result["path"]).relative_to(shop).as_posix()
    subject = f"{form}(never-push-without-asking): from memory #{rule}"
    assert git(shop, "log", "-1", "--name-only", "--format=%s").stdout.split("\n\n") == [subject, f"{file}\n"]
    assert git(shop, "diff", "--cached", "--name-only").stdout == "staged.txt\n"
    assert RULE in (shop / file).read_text(encoding="utf-8")
    assert (result["status"], result["materialized_to"]) == ("materialized", f"~/code/shop/{file}")
    assert "promoted to" in cli.read("patterns.md").partition("## Applied Suggestions")[2]
    assert desk.proposals() == {}


def test_it_never_pushes_and_lists_the_commit(cli, shop, rule, home):
    git(home, "clone", "--bare", shop, "origin.git")
    git(shop, "remote", "add", "origin", home / "origin.git")
    printed = cli.on_hub("resolve", rule, "--action", "promote", "--yes").out
    assert f"Pending commits (no auto-push):\n  {shop}\n" in printed
    assert git(home / "origin.git", "log", "--format=%s").stdout == "Start\n"


def test_outside_its_project_a_rule_names_the_project(desk, home, rule):
    desk.resolve(rule, "promote")
    assert (home / ".claude" / FILE).read_text().startswith(f"In the project shop: {RULE}")


def test_the_current_repository_is_the_projects_checkout(desk, home, rule, monkeypatch):
    git(home, "init", "shop")
    monkeypatch.chdir(home / "shop")
    assert desk.resolve(rule, "promote").json["path"] == str(home / "shop/.claude" / FILE)


def test_an_existing_file_keeps_every_byte(desk, home, rule):
    mine = b"\xef\xbb\xbf# Mine\r\n\r\ncaf\xe9"
    file = put(home / ".claude" / FILE, mine)
    desk.resolve(rule, "promote")
    assert file.read_bytes().startswith(mine + b"\r\n\r\nIn the project shop: Never push")


def test_a_script_of_the_same_name_is_left_alone(desk, home, rule):
    file = put(home / ".claude/scripts/never-push-without-asking.sh", b"echo mine\n")
    assert desk.resolve(rule, "promote", "--form", "script").json["path"].endswith(f"{rule}.sh")
    assert file.read_bytes() == b"echo mine\n"


@pytest.mark.parametrize(("name", "why"), [(f".claude/{FILE}", "changes of yours"), (".gitignore", "ignores")])
def test_what_is_not_hubtools_to_commit_is_only_written(desk, shop, rule, name, why):
    put(shop / name, b".claude\n")
    result = desk.resolve(rule, "promote").json
    assert why in result["advice"][0]
    assert RULE in (shop / ".claude" / FILE).read_text()
    assert git(shop, "log", "--format=%s").stdout == "Start\n"


@posix
@pytest.mark.parametrize("form", ["standard", "guardrail"])
def test_a_refused_commit_puts_everything_back(desk, shop, rule, form):
    hook = put(shop / ".git/hooks/pre-commit", b"#!/bin/sh\necho not today >&2\nexit 1\n")
    hook.chmod(0o755)
    assert "not today" in desk.resolve(rule, "promote", "--form", form, code=3).err
    assert git(shop, "status", "--porcelain").stdout == "" and not (shop / ".claude").exists()
    assert (desk.memory(rule).status, desk.proposals()[rule]["state"]) == ("open", "failed")
    hook.unlink()
    assert desk.resolve(rule, "promote", "--form", form).json["commit"]


def test_the_best_topic_wins_among_places_that_take_the_form(desk, home, rule):
    desk.catalog(general="", git='topics = ["Pushing"]', skills='topics = ["push", "shop"]\nforms = ["skill"]')
    result = desk.resolve(rule, "promote").json
    assert result["path"] == str(home / "git" / FILE)
    assert "link" in result["advice"][0]


def test_a_tie_asks(desk, home, rule):
    desk.catalog(one="", two="")
    assert "--to: one, two" in desk.resolve(rule, "promote", code=2).err
    assert "one, two" in desk.resolve(rule, "promote", "--to", "three", code=2).err
    assert desk.resolve(rule, "promote", "--to", "two").json["path"] == str(home / "two" / FILE)


def test_no_match_offers_claude_md_last(desk, shop, rule):
    desk.catalog(design='topics = ["css"]')
    put(shop / "CLAUDE.md", b"# Shop\n\n- Use pnpm.\n")
    assert "design, CLAUDE.md" in desk.resolve(rule, "promote", code=2).err
    desk.resolve(rule, "promote", "--to", "CLAUDE.md")
    assert (shop / "CLAUDE.md").read_text() == f"# Shop\n\n- Use pnpm.\n- {RULE}\n"
    assert "one project" in desk.resolve(desk.add("habit", "Tag it"), "promote", "--to", "CLAUDE.md", code=3).err


@pytest.mark.parametrize(
    ("present", "used"),
    [
        ({}, "CLAUDE.md"),
        ({"AGENTS.md": b"# Shop\n"}, "AGENTS.md"),
        ({".claude/AGENTS.md": b"# Shop\n"}, ".claude/AGENTS.md"),
        ({"AGENTS.md": b"# Shop\n", "CLAUDE.md": b"@AGENTS.md\n"}, "AGENTS.md"),
        ({"AGENTS.md": b"# Shop\n", ".claude/CLAUDE.md": b"# Shop\n"}, ".claude/CLAUDE.md"),
        ({"../AGENTS.md": b"# All\n"}, "AGENTS.md"),
        ({"api/AGENTS.md": b"# API\n"}, "AGENTS.md"),
    ],
)
def test_the_line_goes_to_the_instruction_file_in_use(desk, shop, rule, present, used):
    for name, content in present.items():
        put(shop / name, content)
    desk.resolve(rule, "promote", "--to", "CLAUDE.md")
    assert RULE in (shop / used).read_text()
    assert (shop / "CLAUDE.md").exists() == ("CLAUDE.md" in (used, *present))


@posix
@pytest.mark.parametrize(
    ("link", "target", "flags"),
    [
        ("CLAUDE.md", "../../.bashrc", ("--to", "CLAUDE.md")),
        ("AGENTS.md", ".envrc", ("--to", "CLAUDE.md")),
        ("CLAUDE.md", "../other/CLAUDE.md", ("--to", "CLAUDE.md")),
        (f".claude/{FILE}", "../../.git/hooks/pre-commit", ()),
        (".claude", "../../.claude", ()),
        (".claude/hooks", "../../../bin", ("--form", "guardrail")),
        (".claude/settings.local.json", "../../../.claude/settings.json", ("--form", "guardrail")),
    ],
)
def test_a_clones_link_is_not_written_through(desk, home, shop, rule, link, target, flags):
    put(home / ".bashrc", b"# mine\n")
    (shop / link).parent.mkdir(parents=True, exist_ok=True)
    (shop / link).symlink_to(target)
    assert "leads through a link" in desk.resolve(rule, "promote", *flags, code=3).err
    assert not any(
        b"Never push" in file.read_bytes() for file in home.rglob("*") if file.is_file() and "hubtool" not in file.parts
    )


@posix
def test_harmless_links_are_followed(desk, home, shop, rule):
    put(shop / "AGENTS.md", b"# Shop\n")
    (shop / "CLAUDE.md").symlink_to("AGENTS.md")
    desk.resolve(rule, "promote", "--to", "CLAUDE.md")
    assert RULE in (shop / "AGENTS.md").read_text()
    (home / ".dotfiles/claude").mkdir(parents=True)
    (home / ".claude").symlink_to(".dotfiles/claude")
    desk.resolve(desk.add("rule", RULE, project=""), "promote")
    assert RULE in (home / ".dotfiles/claude" / FILE).read_text()


def test_a_read_only_file_is_forked(desk, home, rule):
    desk.catalog(vendor="writable = false", mine="")
    original = put(home / "vendor" / FILE, b"Their text.\n")
    assert "fork" in desk.resolve(rule, "promote", code=2).err
    for way_in in ("vendor", home / "vendor/deeper"):
        assert "read-only" in desk.resolve(rule, "promote", "--to", way_in, code=3).err
    desk.resolve(rule, "promote", "--to", "mine")
    assert (home / "mine" / FILE).read_text().startswith("Their text.\n\nIn the project shop: Never push")
    assert tree(home / "vendor") == {FILE: b"Their text.\n"} and original.exists()


def test_a_missing_destination_is_not_created(desk, home, rule):
    desk.configure('[[catalog]]\nname = "team"\npath = "~/unmounted"')
    assert "does not exist" in desk.resolve(rule, "promote", code=3).err
    assert not (home / "unmounted").exists()


def test_a_generator_writes_what_its_dry_run_showed(desk, home, rule):
    source = "import uuid; print(json.load(sys.stdin)['text'], sys.argv[1], uuid.uuid4())"
    desk.configure("[generators]\nstandard = " + desk.program(source, "{name}"))
    preview = desk.resolve(rule, "promote", "--dry-run").json["preview"]
    assert not (home / ".claude").exists()
    desk.resolve(rule, "promote")
    written = (home / ".claude" / FILE).read_text()
    assert written.startswith(f"{RULE} never-push-without-asking ") and written.strip() in preview


@pytest.mark.parametrize(
    ("source", "complaint"),
    [
        ("open(sys.argv[1], 'a').write('More.')", ""),
        ("open(sys.argv[1], 'w').write('Other.')", "dropped the line 'Mine.'"),
        ("pass", "wrote nothing"),
        ("sys.exit('out of credit')", "out of credit"),
    ],
)
def test_a_generator_may_only_add(desk, home, rule, source, complaint):
    desk.configure("[generators]\nstandard = " + desk.program(source, "{path}"))
    file = put(home / ".claude" / FILE, b"Mine.\n")
    result = desk.resolve(rule, "promote", code=3 if complaint else 0)
    assert complaint in result.err
    assert (result.json["state"], file.read_text()) == (
        ("failed", "Mine.\n") if complaint else ("resolved", "Mine.\nMore.")
    )


@pytest.mark.parametrize("text", ['Say: "no" --- # [x] !`id` $1 @notes.md', "提交前先跑测试", "../../Été/con"])
def test_any_text_gives_a_valid_skill(desk, home, text):
    file = Path(desk.resolve(desk.add("habit", text), "promote", "--form", "skill").json["path"])
    skill = frontmatter.load(file)
    assert file == home / ".claude/skills" / skill["name"] / "SKILL.md" and skill["name"].isascii()
    assert text[:4] in skill["description"]
    assert not any(active in skill.content for active in (" !`", " $1", " @"))


@posix
@pytest.mark.parametrize(
    ("text", "stopped", "allowed"),
    [
        (RULE, "make\ngit -C app push origin", "git log --grep push"),
        ("Don't force-push, it's rude.", "git push origin --force", "git push origin"),
        ("Never amend commits.", 'git commit -m "a" --amend', "git commit -m a"),
        ("Never run `npm i *`, run `pnpm i`.", "cd a && npm i * -g", "pnpm i *"),
        ("Run the linter before committing.", "git commit", "git status"),
    ],
)
def test_a_guardrail_is_registered_and_asks(desk, home, text, stopped, allowed):
    settings = put(home / ".claude/settings.json", b'{"model": "x", "hooks": {"PreToolUse": [{"hooks": []}]}}')
    desk.resolve(desk.add("rule", text, project=""), "promote", "--form", "guardrail")
    saved = json.loads(settings.read_text())
    theirs, ours = saved["hooks"]["PreToolUse"]
    assert (saved["model"], theirs, ours["matcher"]) == ("x", {"hooks": []}, "Bash")

    def hook(command):
        call = json.dumps({"tool_input": {"command": command, "description": stopped}})
        return subprocess.check_output(ours["hooks"][0]["command"], shell=True, input=call, text=True)

    answer = json.loads(hook(stopped))["hookSpecificOutput"]
    assert (answer["permissionDecision"], answer["permissionDecisionReason"]) == ("ask", text)
    assert hook(allowed) == ""


@pytest.mark.parametrize("content", [b"{ // mine", b"[]", b'{"hooks": {"PreToolUse": 1}}'])
def test_unreadable_settings_stay_and_the_entry_is_printed(desk, home, rule, content):
    settings = put(home / ".claude/settings.json", content)
    (advice,) = desk.resolve(rule, "promote", "--form", "guardrail").json["advice"]
    assert str(settings) in advice and "PreToolUse" in json.loads(advice.partition("\n")[2])["hooks"]
    assert settings.read_bytes() == content


@pytest.mark.parametrize(
    ("kind", "text", "forms"),
    [
        ("rule", RULE, ["standard", "guardrail", "agent"]),
        ("rule", "Use Haiku for searches", ["model-standard", "standard", "guardrail"]),
        ("habit", "Audit the invoices", ["agent", "prompt", "standard"]),
        ("habit", "Run /tidy", ["standard", "guardrail", "agent"]),
    ],
)
def test_the_likeliest_forms(desk, kind, text, forms):
    memory = desk.add(kind, text, times=3)
    assert desk.proposals()[memory]["forms"] == forms


def test_a_skill_holds_the_steps_that_were_really_taken(desk, cli, logs, home):
    desk.catalog(kit="")
    for day in ("07", "08", "09"):
        log = logs.session(f"2026-03-{day}T09:00").say("cut a release")
        for command in ("npm run build", f"npm version 1.{day}.0", "npm publish --access public"):
            log.tool("Bash", {"command": command})
    (habit,) = [each for each in cli.consolidate("--since", "7d")["patterns"] if each["kind"] == "habit"]
    assert "skill" in desk.proposals()[habit["id"]]["forms"]
    desk.resolve(habit["id"], "promote", "--form", "skill")
    (skill,) = [path.read_text() for path in (home / "kit").glob("skills/*/SKILL.md")]
    assert skill.index("npm run build") < skill.index("npm version") < skill.index("npm publish --access public")
    assert "1.07.0" not in skill
