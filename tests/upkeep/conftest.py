import pytest


@pytest.fixture
def beat(cli):
    """Runs a heartbeat at a local time."""

    def run(at, *arguments, **options):
        cli.set_clock(at)
        return cli.on_hub("heartbeat", "--logs", cli.logs.root, *arguments, **options)

    return run
