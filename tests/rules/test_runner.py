import sys
from pathlib import Path

import pytest

from tests.support.cli import git, tree

GOOD = "---\nname: A\ndescription: B\n---\n"
RULES = ["file-naming", "frontmatter", "hub-structure", "index-size", "secrets", "stale-project", "wikilinks"]
DOCS = Path(__file__).parents[2] / "docs/rules.md"


@pytest.fixture
def install_rule(tmp_path, monkeypatch):
    """Makes a package with one rule look installed."""

    def install(source):
        record = tmp_path / "site/house_rules-1.dist-info"
        record.mkdir(parents=True)
        (record / "METADATA").write_text("Name: house-rules\nVersion: 1\n")
        (record / "entry_points.txt").write_text("[hubtool.rules]\nhouse = house_rules\n")
        (tmp_path / "site/house_rules.py").write_text(source)
        monkeypatch.syspath_prepend(tmp_path / "site")

    yield install
    sys.modules.pop("house_rules", None)


def test_each_rule_has_a_verdict_line_and_no_file_changes(cli, hub):
    cli.write("a.md", "[[no]]")
    before = tree(hub)
    lines = cli.on_hub("check", code=1).out.splitlines()
    assert [line.partition(".")[0] for line in lines if not line.startswith(" ")] == RULES
    assert lines[1] == "frontmatter".ljust(73, ".") + "Failed"
    assert lines[2].startswith("  a.md:1: missing fields: name, description. ")
    assert tree(hub) == before


def test_warnings_fail_only_when_strict(cli):
    cli.write("wiki/a,b.md", "[[100%]]")
    message = "[[100%]] leads nowhere. Create the note, or correct the link."
    finding = {"rule": "wikilinks", "file": "wiki/a,b.md", "line": 1, "severity": "warning", "message": message}
    assert cli.on_hub("check", "--json").json == cli.on_hub("check", "--format", "json").json == {"findings": [finding]}
    annotation = f"::warning file=wiki/a%2Cb.md,line=1,title=wikilinks::{message.replace('%', '%25')}\n"
    assert cli.on_hub("check", "--strict", "--format", "github", code=1).out == annotation


def test_files_are_named_from_the_current_folder_or_the_hub(cli, places, hub, monkeypatch):
    files = dict.fromkeys(["a.md", "wiki/a.md", "wiki/b.md"], "[[no]]")
    assert places("wikilinks", files, "wiki") == ["wiki/a.md:1", "wiki/b.md:1"]
    assert len(places("wikilinks", {}, hub)) == 3
    monkeypatch.chdir(hub / "wiki")
    assert places("wikilinks", {}, "a.md") == ["wiki/a.md:1"]
    assert "not in the hub" in cli.on_hub("check", "gone.md", code=2).err
    assert "no rule named" in cli.on_hub("check", "--rule", "typo", code=2).err


def test_staged_reads_the_index(cli, places, hub):
    assert "needs a git repository" in cli.on_hub("check", "--staged", code=3).err
    git(hub, "init")
    cli.write("mended é.md", "")
    cli.write("spoilt.md", GOOD)
    git(hub, "add", ".")
    files = {"mended é.md": GOOD, "spoilt.md": "", "untracked.md": ""}
    assert places("frontmatter", files, "--staged") == ["mended é.md:1"]
    assert places("frontmatter", {}, "--staged", "spoilt.md") == []


def test_staged_files_are_compared_with_the_rest_of_the_index(cli, places, hub):
    git(hub, "init")
    cli.write("wiki/Old é.MD", "---\naliases: [Kept]\n---\n- a ^d-4k2p9x\n")
    git(hub, "add", ".")
    git(hub, "commit", "-m", "Old")
    cli.write("a.md", "[[Old é]]\n[[untracked]]\n- a ^d-4k2p9x\n")
    git(hub, "add", ".")
    assert places("wikilinks", {"wiki/Old é.MD": "", "untracked.md": ""}, "--staged") == ["a.md:2"]
    assert places("hub-structure", {}, "--staged") == ["a.md:3"]


def test_config_sets_severity_options_and_exclusions(cli, places):
    cli.configure('[rules.frontmatter]\nseverity = "warning"\nrequired = ["tags"]\nexclude = ["DRAFT-*"]\n')
    files = {"a.md": GOOD, "b.md": "---\ntags: [x]\n---\n", "draft-1.md": ""}
    assert places("frontmatter", files) == ["a.md:1"]
    cli.on_hub("check", code=0)
    cli.configure('[rules.frontmatter]\nseverity = "off"\n')
    assert "(off)Skipped" in cli.on_hub("check").out


@pytest.mark.parametrize(
    ("toml", "words"),
    [
        ("[rules.typo]", "[rules.typo] names no rule"),
        ('[rules.secrets]\nseverity = "loud"', "severity"),
        ('[rules.stale-project]\ndays = "many"', "days"),
        ('[rules.file-naming]\npattern = "("', "unterminated"),
        ('[[custom_rules]]\nid = "a"', "checks nothing"),
        ('[[custom_rules]]\nid = "a"\nforbid = "("', "invalid regular expression"),
        ('[[custom_rules]]\nid = "secrets"\nforbid = "a"', "Two rules"),
    ],
)
def test_bad_settings_are_refused_by_name(cli, toml, words):
    cli.configure(toml)
    assert words in cli.on_hub("check", code=3).err


def test_an_unknown_setting_is_a_warning(cli):
    cli.configure("[rules.secrets]\ndays = 1")
    assert "days" in cli.on_hub("check").err


def test_config_adds_regex_rules(cli, check):
    cli.configure("[[custom_rules]]\nid = 'ideas'\nfiles = 'ideas/*.md'\nrequire = '^## Why$'\nforbid = 'TBD'\n")
    files = {"ideas/a.md": "## Why\r\nTBD\r\n", "ideas/b.md": "", "c.md": "TBD"}
    assert check("ideas", files) == [
        ("ideas/a.md", 2, "matches the forbidden `TBD`. Remove it."),
        ("ideas/b.md", 1, "nothing matches `^## Why$`. Add it."),
    ]


def test_the_documented_rule_works_as_a_package(cli, places, install_rule):
    install_rule(DOCS.read_text(encoding="utf-8").split("```python\n")[1].split("```")[0])
    cli.configure("[rules.house]\nmax_lines = 1")
    assert places("house", {"a.md": "1\n2\n", "b.md": "1\n"}) == ["a.md:2"]
    assert "Notes are short" in cli.on_hub("rules").out


@pytest.mark.parametrize("source", ["def check(scope, options): 1 / 0", "1 / 0"], ids=["running", "loading"])
def test_a_crash_is_reported_and_the_other_rules_run(cli, install_rule, source):
    install_rule(source)
    cli.configure("[[custom_rules]]\nid = 'last'\nforbid = 'TBD'")
    cli.write("a.md", GOOD + "TBD")
    crash, other = cli.on_hub("check", "--json", code=1).json["findings"]
    assert "crashed: ZeroDivisionError" in crash["message"]
    assert other["rule"] == "last"


def test_rules_are_listed_and_explained_without_a_hub(cli):
    assert [line.split()[0] for line in cli("rules").out.splitlines()] == RULES
    assert "days = 30" in cli("rules", "stale-project").out
    assert all(f"`{rule}`" in DOCS.read_text(encoding="utf-8") for rule in RULES)
    cli("rules", "typo", code=2)


@pytest.mark.parametrize(
    "unit", ["[[", "](", "`` `", "<!--", "%%", "^a ", "> ", "- ", "```\n", "[a]: ", " ", "\\", '"']
)
def test_a_long_paste_crashes_no_rule(cli, unit):
    cli.write("MEMORY.md", "[[#a]] " + unit * 30_000)
    assert "Crashed" not in cli.on_hub("check", code=None).out
