import pytest

ASKED = "Orders go missing whenever we deploy. Can you find out why? It is SHOP-12."
CAUSE = (
    "The root cause is that the worker acknowledges a message before it has stored the order, "
    "so a restart loses whatever was in flight."
)
CHOICE = "I chose late acknowledgement rather than a longer grace period, which would only make the window smaller."
LATER = "The refund total was wrong because `round_cents` truncates negative amounts towards zero."


@pytest.fixture
def session(logs):
    log = logs.session(branch="fix/shop-12-lost-orders").title("Lost orders on deploy").say(ASKED)
    log.reply("Let me check how the worker shuts down, and then read the queue's settings for anything unusual.")
    log.tool("Edit", {"file_path": "/home/dev/shop/src/worker.py"}).commit("Acknowledge after storing")
    return log.reply(f"{CAUSE} All 214 tests pass.\n\n## Decision\n\n{CHOICE}\n\nWant me to open a pull request?")


@pytest.fixture
def record(cli, session):
    return cli.consolidate()["records"][0]
