"""Prompts that a program sent are not the person's."""

import json

RULE = "Never push without asking me."


def said(cli, logs):
    lines = cli.on_hub("turns", "--json", "--since", "2026-03-01", "--logs", logs.root).out.splitlines()
    return [json.loads(line)["text"] for line in lines]


def test_a_scheduled_task(cli, logs):
    logs.session().say('<scheduled-task name="digest" file="a.md">\nAlways mail the digest.\n</scheduled-task>', RULE)
    assert said(cli, logs) == [RULE]


def test_a_template_that_another_agent_fills_in(cli, logs):
    for number in range(3):
        brief = (
            "You are a worker agent, spawned by the orchestrator to finish one task and then stop.\n"
            f"## Task\nMend ticket {number}.\n## Rules\nAlways write the result to the shared folder when you are done."
        )
        logs.session(f"2026-03-10T0{number}:00").say(brief).reply("Done.").say("Always rebase first.")
    logs.session().say(RULE)
    assert said(cli, logs) == [RULE]
