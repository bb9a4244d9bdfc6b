"""`hubtool search`."""

from datetime import datetime
from pathlib import Path

import click

from hubtool.cli import options
from hubtool.recall.search import KEYWORDS, LIMIT, Query, Result, search
from hubtool.terminal import say, say_json


# Unknown options pass, so that `hubtool search --force-with-lease` is a query.
@click.command("search", context_settings={"ignore_unknown_options": True})
@click.argument("words", metavar="QUERY", nargs=-1, required=True)
@options.hub
@click.option("--project", metavar="NAME", help="Only this project, by its name, path or remote.")
@click.option("--kind", metavar="KIND", help="Only this kind, such as decision, learning, recipe, record or note.")
@click.option("--since", type=options.Moment(), help="Only from then on: an ISO date or time, 24h, 7d or yesterday.")
@click.option("--limit", type=click.IntRange(min=1), default=LIMIT, metavar="N", help=f"Default: {LIMIT}.")
@options.as_json
def search_command(
    words: tuple[str, ...],
    hub_path: Path | None,
    project: str | None,
    kind: str | None,
    since: datetime | None,
    limit: int,
    as_json: bool,
) -> None:
    """Find what answers a question, in memories, session records and notes, the best first.

    QUERY may also be a ticket, a branch, a file's name or a pasted error.
    Words in double quotes are a phrase. Case, accents, English endings and other punctuation do not matter.
    """
    if len(words) > 1 and (flag := next((word for word in words if word.startswith("--")), None)):
        raise click.UsageError(f"No such option: {flag}. To search for it, put the whole query in quotes.")
    found = search(options.open_hub(hub_path), Query(" ".join(words), project, kind, since, limit))
    if as_json:
        say_json(found)
    elif not found.results:
        say("Nothing found.")
    else:
        is_missed = found.partial and len(" ".join(words).split()) <= KEYWORDS  # no question is found word for word
        lead = ["Nothing has all of those words. These have some."] if is_missed else []
        say("\n\n".join([*lead, *map(_describe, found.results)]))


def _describe(result: Result) -> str:
    status = "" if result.status == "open" else result.status
    facts = [result.id, result.kind, result.project, result.date, result.ground, status]
    lines = ["  ".join(filter(None, facts)), f"  {result.text}"]
    if result.kind == "record":
        lines[0] += f"  {result.title}" + (f" ({result.part})" if result.part else "")
        lines.append(f"  {result.file}")
    return "\n".join(lines)
