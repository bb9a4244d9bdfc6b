import pytest

from hubtool.check.audit import audit_projects
from hubtool.context import read_context
from hubtool.editing.transaction import edit_hub
from hubtool.hub.location import find_hub
from hubtool.hub.projects import note_checkouts
from tests.support.cli import git

SILENT = "Project shop has been silent for 68 days; consider moving to dormant."
CONTEXT = {"CONTEXT.md": "## Active Projects\n- **[[shop]]** (2026-03-10): fine.\n"}


def learn_checkouts(hub, seen):
    edit_hub(hub, lambda draft: note_checkouts(draft, seen.items()))


def repository(folder, committed="2026-01-01T12:00:00Z"):
    folder.mkdir(exist_ok=True)
    git(folder, "init")
    if committed:
        git(folder, "commit", "--allow-empty", "-m", "Work", GIT_COMMITTER_DATE=committed)
    return folder


@pytest.mark.parametrize(
    "entry",
    [
        *("- **[[shop]]** (2026-03-10): fine.", "- **shop**: fine", "* Shop — fine", "1. `shop` is fine", "- [ ] shop"),
        *("- [[shop|The store]]", "- [shop](https://example.com)", "- 🚀 **shop (v2):** fine", "### shop", "**shop**"),
        *("| 1 | [[shop\\|store]] | fine |", "| shop | fine |", "- Work\n  - shop: fine"),
    ],
)
def test_entries_are_read_however_they_are_written(check, hub, entry):
    repository(hub / "shop")
    text = f"## 🔥 **Active projects** (2)\n\n{entry}\n"
    assert check("stale-project", {"CONTEXT.md": text}) == [("CONTEXT.md", text.count("\n"), SILENT)]


@pytest.mark.parametrize(
    "section",
    [
        *("- blog: like shop", "- **shop admin**", "- shop-api", "- blog\n  - shop links", "### blog\n- shop links"),
        *("## Dormant\n- shop", "### Dormant\n- shop", "```\n- shop\n```"),
    ],
)
def test_a_mention_is_not_an_entry(check, hub, section):
    repository(hub / "shop")
    repository(hub / "blog", "2026-03-09T12:00:00Z")
    assert check("stale-project", {"CONTEXT.md": f"## Active Projects\n{section}\n"}) == []


@pytest.mark.parametrize(
    ("at", "count"), [("2026-02-08T18:00Z", 0), ("2026-02-07T18:00Z", 1), ("2027-01-01T00:00Z", 0)]
)
def test_silence_is_over_thirty_days(check, hub, at, count):
    repository(hub / "shop", at.replace("Z", ":00Z"))
    assert len(check("stale-project", CONTEXT)) == count


def test_the_hubs_own_date_is_never_used(check, hub):
    repository(hub)
    (hub / "shop").mkdir()
    assert check("stale-project", CONTEXT) == []
    learn_checkouts(find_hub(read_context(), hub), {"shop": str(hub)})
    assert check("stale-project") == []


def test_no_commits_is_silent(check, hub):
    repository(hub / "shop", None)
    assert check("stale-project", CONTEXT) == []


def test_a_linked_repository_is_read_under_a_hooks_variables(check, hub, tmp_path, monkeypatch):
    (hub / "shop").symlink_to(repository(tmp_path / "code"))
    monkeypatch.setenv("GIT_DIR", str(repository(hub, "2026-03-09T12:00:00Z") / ".git"))
    assert check("stale-project", CONTEXT) == [("CONTEXT.md", 2, SILENT)]


def test_the_checkout_known_from_the_logs_is_used(cli, hub, tmp_path):
    (hub / "shop").mkdir()
    cli.write("CONTEXT.md", CONTEXT["CONTEXT.md"])
    found = find_hub(read_context(), hub)
    learn_checkouts(found, {"shop": str(repository(tmp_path / "code")), "gone": str(tmp_path / "gone")})
    assert audit_projects(found).lines == [SILENT]
