import pytest

from tests.support.cli import git

HUB = {
    "wiki/Café Notes.md": "---\naliases: [Brew]\n---\n# Top\n## Q&A: what's `new`?\nA line ^tip\n",
    "shop/logo.png": b"\0",
    ".trash/old.md": "",
}


@pytest.mark.parametrize(
    "text",
    [
        *("[[café notes]]", "[[cafe\u0301 notes.md|x]]", "[[wiki/Café Notes]]", "[[../wiki/Café Notes]]"),
        *("[[Café Notes#Q&A what's new]]", "[[Café Notes#Top#Q&A what's `new`]]"),
        *("$R[[x]]$", "$$\nR[[x]]\n$$", "[[{{date}}]]", "[[<% tp.file.title %>]]"),
        *("[[Café Notes#^tip]]", "# Here\n[[#here]]"),
        *("![[logo.png|100]]", "[[Shop]]", "| [[café notes\\|x]] |", "`[[no]]`", "```\n[[no]]\n```", "a\n\n    [[no]]"),
        *("<!--\n[[no]] -->", "%% [[no]] %%", "\\[[no]]", "[no](no.md)"),
    ],
)
def test_links_that_lead_somewhere_pass(check, text):
    assert check("wikilinks", HUB | {"ideas/a.md": text}) == []


@pytest.mark.parametrize(
    "link",
    [
        "[[no]]",
        "[[notes]]",
        "[[shop/brew]]",
        "[[Café Notes#No]]",
        "[[Café Notes#^no]]",
        "[[#No]]",
        "[[old]]",
        "[[logo]]",
    ],
)
def test_links_that_lead_nowhere_are_found(check, link):
    [(file, line, message)] = check("wikilinks", HUB | {"a.md": f"```\n```\n- a\n\n    - {link}"})
    assert (file, line) == ("a.md", 5)
    assert message.startswith(f"{link} leads nowhere")


def test_a_bare_alias_is_told_how_to_be_written(check):
    [(_, _, message)] = check("wikilinks", HUB | {"a.md": "[[Brew]]"})
    assert "[[Café Notes|Brew]]" in message


def test_notes_in_a_repository_inside_the_hub_are_targets_but_are_not_checked(cli, check, hub):
    cli.write("shop/docs/plan.md", "[[no]]")
    git(hub / "shop", "init")
    assert check("wikilinks", {"a.md": "[[plan]] [[shop/docs/plan]]"}) == []


def test_the_index_has_no_dead_relative_links(places):
    index = '[a](wiki/Caf%C3%A9%20Notes.md#top) [b](<wiki/Café Notes.md> "t") [c](https://example.com) [d](shop/)\n'
    assert places("wikilinks", HUB | {"MEMORY.md": index + "- [e](gone.md)\n\n[f]: lost.md\n"}) == [
        "MEMORY.md:2",
        "MEMORY.md:4",
    ]
