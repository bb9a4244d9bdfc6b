"""Precision and recall on seeded, made-up conversations. It guards against regressions, and measures nothing real."""

from datetime import datetime, timedelta
from random import Random

THINGS = (
    "invoice export, login form, search index, image uploader, coupon service, tax report, order queue, feed parser, "
    "billing page, audit log, sitemap job, password reset, price cache, refund screen, webhook handler, stock sync"
).split(", ")
TOOLS = "SQLite Postgres Redis Kafka Celery Nginx Vite Stripe Solr Caddy".split()
LEAD_INS = ("", "", "ok, ", "hmm, ", "so ", "right, ")

# The assistant's words, then the person's.
WORTH_KEEPING = (
    ("Both would work.", "let's use {tool} for the {thing}, since we already run it"),
    ("Both would work.", "I think we should keep the {thing} in {tool} and not add another service"),
    ("Here is the draft.", "the {thing} should only be visible to admins"),
    ("Here is the draft.", "can we make the {thing} off by default and add a flag to enable it?"),
    ("It is slow.", "we don't need the {thing} any more, drop the whole module"),
    ("Where should the {thing} keep its state?\n\n1. In {tool}\n2. In {other}\n\nWhich do you prefer?", "2"),
    ("Two options:\n\nA) Rewrite the {thing} on {tool}\nB) Patch the {thing} in place\n\nWhich one?", "go with B"),
    ("Want me to move the {thing} to {tool}?", "yes"),
    ("I changed three files.", "don't log customer names in the {thing}"),
    ("That is a larger change.", "let's leave the {thing} for another PR"),
    ("That needs your account.", "I'll renew the {tool} licence tomorrow"),
)
NOISE = (
    ("Done.", "why does the {thing} call {tool} twice?"),
    ("Done.", "the {thing} never loads on my phone"),
    ("I changed three files.", "why did you touch the {thing}?"),
    ("Done.", "can you look at the {thing}?"),
    ("Done.", "fix the failing test in the {thing}"),
    ("Done.", "add a test for the {thing}"),
    ("Done.", "don't worry about it"),
    ("Done.", "I wonder whether {tool} is slower here, not sure"),
    ("Shall I run the linter?", "yes"),
    ("The {thing} is fixed.", "continue"),
    ("Done.", "the bot wrote:\n\nHigh Severity\n\nThe {thing} should never call {tool}. Always validate the input."),
    ("Done.", 'this fails:\n\nTraceback (most recent call last):\n  File "a.py", line 3\nValueError: must never be 0'),
)
HABITS = (
    ("commit and push", "please commit this and push it", "looks good, comit and push"),
    ("update the changelog", "can you update the changelog too?", "and add an entry to the changelog please"),
    ("regenerate the API client", "please regenerate the api client", "now regenerate the API client again"),
)


def converse(logs, chance):
    """Thirty sessions. Returns the turns worth keeping, and those of each habit."""
    wanted, habits = set(), [set() for _ in HABITS]
    for number in range(30):
        log = logs.session((datetime(2026, 3, 4, 9) + timedelta(hours=5 * number)).isoformat(), project=f"app{number}")
        for _ in range(8):
            draw, (tool, other) = chance.random(), chance.sample(TOOLS, 2)
            if draw < 0.15:
                habit = chance.randrange(len(HABITS))
                habits[habit].add(log.reply("Finished.").say(chance.choice(HABITS[habit])).last)
                continue
            exchange = chance.choice(WORTH_KEEPING if draw < 0.4 else NOISE)
            words = {"thing": chance.choice(THINGS), "tool": tool, "other": other}
            before, said = (text.format(**words) for text in exchange)
            log.reply(before).say(chance.choice(LEAD_INS) + said)
            if exchange in WORTH_KEEPING:
                wanted.add(log.last)
    return wanted, habits


def test_items_and_habits_are_found_among_noise(cli, logs):
    wanted, habits = converse(logs, Random(4))
    report = cli.consolidate("--since", "2026-03-01")

    found = [item["sources"][0] for item in report["items"]]
    assert sum(turn in wanted for turn in found) / len(found) >= 0.95
    assert len(wanted & {*found}) / len(wanted) >= 0.85

    groups = [{*pattern["sources"]} for pattern in report["patterns"] if pattern["kind"] == "habit"]
    for turns in habits:
        assert any(group <= turns and len(group) >= 0.6 * len(turns) for group in groups)
