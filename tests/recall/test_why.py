import shutil

from hubtool.context import read_context
from hubtool.editing.transaction import edit_hub
from hubtool.hub.location import find_hub
from hubtool.store import events

SQLITE = "Let's use SQLite instead of Postgres because we have one writer."
OFFER = "A retry may send the same invoice twice. I can add a lock, at the cost of a slower checkout."
CAUSE = "The root cause is that the mailer retries without an idempotency key, so a timeout sends the invoice twice."


def test_why_answers_after_the_log_is_gone(cli, logs):
    log = logs.session().chat(1).say(SQLITE)
    memory = cli.consolidate()["items"][0]["id"]
    shutil.rmtree(logs.root)
    shown = cli.on_hub("why", f"^{memory.upper()}").out
    assert f'2026-03-10 09:02  shop  session {log.path.stem}\n    Assistant: A blank line.\n    "{SQLITE}"\n' in shown
    assert f"{log.path.name}:3\n" in shown
    assert "2026-03-10 18:00  remembered from the logs" in shown


def test_why_shows_history_and_provenance(cli, hub):
    memory = cli.on_hub("remember", "--json", "Lint with ruff.").json["id"]
    cli.edit("conversation-log.md", "Lint with ruff.", "Lint and format with ruff.")
    for event in (
        events.Verified(memory, "low", ("ruff.toml",)),
        events.Marked(memory, "materialized", "promoted", "rules/lint.md", by_hand=True),
    ):
        edit_hub(find_hub(read_context(), hub), lambda draft, event=event: draft.record(event))
    found = cli.on_hub("why", memory, "--json").json
    assert (found["confidence"], found["stale_refs"], found["last_verified"][:10]) == (
        "low",
        ["ruff.toml"],
        "2026-03-10",
    )
    assert (found["materialized_to"], found["discard_reason"]) == ("rules/lint.md", None)
    assert [step["event"] for step in found["history"]] == [
        'remembered by hand as "Lint with ruff."',
        'reworded by hand to "Lint and format with ruff."',
        "checked against the code: low confidence",
        "materialized: promoted (rules/lint.md)",
    ]
    assert "Stale references: ruff.toml" in cli.on_hub("why", memory).out
    assert "line of a note" in cli.on_hub("why", "ideas/a.md:3", code=3).err


def test_why_shows_the_exchange_until_it_is_purged(cli, logs):
    log = logs.session().say("Why are invoices doubled?").reply(f"{CAUSE}\n\n{OFFER}")
    log.say(f"Support says it is rare. {SQLITE}").reply("Understood: the schema moves to a single file on the disk.")
    report = cli.consolidate()
    memory, record = report["items"][0]["id"], report["records"][0]["id"]
    shutil.rmtree(logs.root)

    shown = cli.on_hub("why", memory).out
    assert f'{OFFER}\n    "Support says it is rare. {SQLITE}"\n    Assistant: Understood' in shown
    found = cli.on_hub("why", memory, "--json").json
    assert (found["record"], found["evidence"][0]["quote"]) == (record, SQLITE)
    assert f"Found (assistant): {CAUSE}" in cli.on_hub("why", record).out

    cli.on_hub("forget", "--purge", memory)
    assert "Support says" not in cli.on_hub("why", memory, "--json").out
