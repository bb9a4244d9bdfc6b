import sys

import pytest


@pytest.mark.skipif(sys.platform != "linux", reason="other systems cannot hold these names")
@pytest.mark.parametrize(
    ("names", "words"),
    [
        (["what?.md"], "refuses '?'"),
        (["Aux.md"], "device"),
        (["old./a.md", "old./b.md"], "ends in a dot"),
        (["caf\udce9.md"], "not UTF-8"),
        (["Plan.md", "plan.md"], "collides"),
        (["café.md", "cafe\u0301.md"], "collides"),
        (["Shop/a.md", "shop/b.md"], "collides"),
    ],
)
def test_names_that_break_elsewhere_are_found(check, names, words):
    found = check("file-naming", dict.fromkeys(names, ""))
    assert [words in message for _, _, message in found] == [True] * (2 if words == "collides" else 1)


def test_a_convention_applies_only_when_set(cli, check):
    names = ["My Plan.md", "CONTEXT.md", "wiki/2026-03-10-été.md", "wiki/笔记.md", "Logo.png"]
    assert check("file-naming", dict.fromkeys(names, "")) == []
    cli.configure('[rules.file-naming]\nconvention = "kebab-case"')
    assert check("file-naming") == [("My Plan.md", 1, "the name is not kebab-case. Rename it to my-plan.md.")]
    cli.configure("[rules.file-naming]\npattern = '[^\\d]+'")
    assert [file for file, _, _ in check("file-naming")] == ["wiki/2026-03-10-été.md"]
