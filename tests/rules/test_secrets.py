import json

from hubtool.agents.redact import redact
from hubtool.markdown.escape import escape
from tests.support.cli import git

TOKEN = "ghp_" + "q7Zk2Lm9Xw4Rt8Vb3Nc6Hd1Jf5Gs0PyAeUiO"
LEDGER = ".hubtool/ledger/a.jsonl"


def test_any_text_file_is_read_and_the_secret_is_not_repeated(check):
    files = {"a.md": f"x\r\n```\r\n{TOKEN}\r\n```", ".env": f"A={TOKEN}", LEDGER: json.dumps({"q": f"a\n{TOKEN}"})}
    found = check("secrets", files | {"b.bin": b"\0" + TOKEN.encode()})
    assert [place[:2] for place in found] == [(".env", 1), (LEDGER, 1), ("a.md", 3)]
    assert TOKEN[4:12] not in str(found)


def test_no_other_rule_repeats_it_either(check):
    [(_, _, message)] = check("wikilinks", {"a.md": f"[[{TOKEN}]]"})
    assert TOKEN[4:12] not in message


def test_redacted_text_passes_as_markdown_and_in_the_ledger(check):
    said = [f"token={TOKEN}", 'password: "tulip42"', "password=<tulip42>", "my password:", "line42 is\npassword:\n*a1*"]
    markdown = "".join(f'- "{escape(redact(text))}"\n' for text in said)
    assert check("secrets", {"a.md": markdown, LEDGER: json.dumps([redact(text) for text in said])}) == []


def test_ignored_files_and_marked_lines_pass(places, hub):
    git(hub, "init")
    files = {".gitignore": ".env", ".env": TOKEN, "a.md": f"{TOKEN} <!-- hubtool: allow-secret -->\n{TOKEN}"}
    assert places("secrets", files) == ["a.md:2"]
