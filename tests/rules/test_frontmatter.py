import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from hubtool.check.audit import audit_frontmatter
from hubtool.context import read_context
from hubtool.hub.location import find_hub
from hubtool.markdown.frontmatter import read_frontmatter

GOOD = "---\nname: A\ndescription: B\n---\n"


@pytest.mark.parametrize(
    "text",
    [
        GOOD,
        "\ufeff" + GOOD.replace("\n", "\r\n"),
        GOOD.replace("\n", " \r"),
        "---\nname: no\ndescription: >\n  two\n  lines\ncontent: 2026-02-30\non: !!bool x\n---",
        "---\nname: 名前\ndescription: 'a: b'\n...\n",
    ],
)
def test_a_name_and_a_description_pass(check, text):
    assert check("frontmatter", {"a.md": text}) == []


@pytest.mark.parametrize(
    ("text", "line", "words"),
    [
        ("", 1, "missing fields: name, description."),
        ("---\nname: A\ndescription: ' '\n---\n", 1, "missing fields: description."),
        ("---\nname: null\ndescription: B\n---\n", 1, "missing fields: name."),
        ("---\nName: A\ndescription: B\n---\n", 1, "Write `Name` as `name`"),
        ("---\nname: [[x]]\ndescription: B\n---\n", 1, "in quotes"),
        ("---\nname: A\ndescription: B\n", 1, "unclosed"),
        ("\n" + GOOD, 2, "line 1"),
        ("---\nname: A\ndescription: a: b\n---\n", 3, "invalid YAML"),
        ('---\nname: "A\ndescription: B\nmore: C\n---\n', 2, "invalid YAML"),
        ("---\nname: A\ndescription:\xa0B\n---\n", 3, "no-break"),
        ("---\n- a\n---\n", 2, "not a YAML mapping"),
        ("---\nname: " + "[" * 5000 + "\n---\n", 1, "nested"),
        (b"---\nname: A\ndescription: caf\xe9\n---\n", 3, "UTF-8"),
        (GOOD.encode("utf-16"), 1, "UTF-16"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_fault_is_named_with_its_line(check, text, line, words):
    [(file, found_line, message)] = check("frontmatter", {"a.md": text})
    assert (file, found_line) == ("a.md", line)
    assert words in message


@given(st.text("a1é:#-' ,.?!(", max_size=8))
def test_simple_fields_are_read_as_yaml_reads_them(value):
    found = read_frontmatter(["---", f"name: {value}", "---"])
    assert found.fault or found.fields == yaml.load(f"name: {value}", yaml.BaseLoader)


def test_the_audit_lists_the_files_that_check_exempts(places, hub):
    files = {"README.md": "", "shop/a.md": "", "[[b]].md": "---\nname: B\n---\n", "c.md": GOOD, "d.txt": ""}
    assert places("frontmatter", files) == ["[[b]].md:1"]
    assert audit_frontmatter(find_hub(read_context(), hub), {}).lines == [
        "- README.md: missing fields: name, description",
        r"- \[\[b]].md: missing fields: description",
    ]


@pytest.mark.parametrize(
    ("setting", "findings"), [('severity = "off"', 0), ('exclude = ["a.md"]', 0), ("required = 1", 1)]
)
def test_the_audit_follows_the_config_and_never_raises(cli, hub, setting, findings):
    cli.write("a.md", "")
    cli.configure(f"[rules.frontmatter]\n{setting}\n")
    found = audit_frontmatter(find_hub(read_context(), hub), {})
    assert (found.lines, len(found.findings)) == ([], findings)
