import pytest


@pytest.fixture
def check(cli):
    """Writes files into the hub, runs one rule, and gives its findings as (file, line, message)."""

    def run(rule, files=(), *arguments):
        for name, text in dict(files).items():
            cli.write(name, text)
        findings = cli.on_hub("check", "--json", "--rule", rule, *arguments, code=None).json["findings"]
        return [(finding["file"], finding["line"], finding["message"]) for finding in findings]

    return run


@pytest.fixture
def places(check):
    """Like `check`, but gives only `file:line`."""
    return lambda *arguments: [f"{file}:{line}" for file, line, _ in check(*arguments)]
