"""The files that consolidation writes, and what a new one starts as."""

import re
from collections.abc import Iterable
from datetime import date

LOG = "conversation-log.md"
PATTERNS = "patterns.md"
CONTEXT = "CONTEXT.md"
LEARNINGS = "learnings.md"
PROJECT_PAGE = "<project>"  # stands for the marked block of a memory's project's page
SESSIONS = "sessions"
THREE_FILES = (PATTERNS, LOG, CONTEXT)
ARCHIVE = "archive"
READERS = "agents"

OBSERVED = "Observed Patterns (3+ occurrences)"
TRACKING = "Tracking (<3 occurrences)"
APPLIED = "Applied Suggestions"
DISMISSED = "Dismissed"
PATTERN_SECTIONS = (OBSERVED, TRACKING, APPLIED, DISMISSED)

LAST_SESSION = "Last Session"
ACTIVE_PROJECTS = "Active Projects"
OPEN_THREADS = "Open Threads"
CONTEXT_SECTIONS = (LAST_SESSION, ACTIVE_PROJECTS, OPEN_THREADS, "Recent Decisions", "Recent Sessions")

TOPICS = "Topics"
RECORDS = "Records"
QUOTES = "Notable quotes"
EVIDENCE = "New evidence"
EARLIER_SESSION = "Earlier text of Last Session"  # in the archive
RESTING = "Patterns"  # in the archive
ITEM_FIELDS = {"decision": "Decisions", "todo": "Action items", "preference": "Preferences"}
DAY_FIELDS = (TOPICS, *ITEM_FIELDS.values(), RECORDS, QUOTES, EVIDENCE, RESTING)  # in a dated section's order

# On a project's page.
RULES, LESSONS, DECISIONS, OPEN_WORK = "Standing rules", "Learnings", "Decisions in force", "Open work"

_MONTH = re.compile(rf"{ARCHIVE}/(?:patterns-)?\d{{4}}-\d\d")


def archive_of(name: str, day: date) -> str:
    """Where a day of one of the three files goes when it is old."""
    return f"{ARCHIVE}/{'patterns-' if name == PATTERNS else ''}{day.year:04}-{day.month:02}.md"


def is_own(name: str) -> bool:
    """Whether hubtool may edit memories' lines in this file."""
    return name in (*THREE_FILES, LEARNINGS) or name.rpartition("/")[0] == ARCHIVE


def without_copies(notes: Iterable[str]) -> list[str]:
    """Each once, less the copies that a sync client made of an archive, such as `2026-03 (conflicted copy).md`."""
    names = set(notes)
    months = ((name, _MONTH.match(name)) for name in names)
    return [name for name, month in months if not month or name == f"{month[0]}.md" or f"{month[0]}.md" not in names]


def new_file(name: str) -> bytes:
    if name == LOG:
        return new_note("Conversation log", "What was discussed, decided and left to do each day, newest first.")
    if name == PATTERNS:
        return new_note("Patterns", "Requests and corrections that recur, with their evidence.", PATTERN_SECTIONS)
    if name == CONTEXT:
        markers = b"\n<!-- SESSIONS:START -->\n<!-- SESSIONS:END -->\n"
        return new_note("Context", "Where the work stands, for the start of a session.", CONTEXT_SECTIONS) + markers
    stem = name.rpartition("/")[2].removesuffix(".md")
    source = PATTERNS if stem.startswith("patterns-") else LOG
    return new_note(f"Archive {stem}", f"Entries moved out of {source}.") if is_own(name) else b""


def new_note(name: str, description: str, sections: tuple[str, ...] = ()) -> bytes:
    headings = "".join(f"\n## {title}\n" for title in sections)
    return f"---\nname: {name}\ndescription: {description}\n---\n\n# {name}\n{headings}".encode()
