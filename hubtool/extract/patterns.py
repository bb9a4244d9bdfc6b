"""Groups mentions into patterns."""

from collections.abc import Sequence

from hubtool.extract.records import Known, Mention, Recurrence


def find_recurrences(mentions: Sequence[Mention], known: Sequence[Known]) -> list[Recurrence]:
    groups: dict[str, list[Mention]] = {}
    for mention in mentions:
        groups.setdefault(mention.key, []).append(mention)
    ids = {pattern.key: pattern.id for pattern in reversed(known)}
    return [
        Recurrence(group[0].kind, key, group[0].name, tuple(mention.evidence for mention in group), ids.get(key, ""))
        for key, group in groups.items()
        if key in ids or len(group) > 1
    ]


def equivalent(known: Sequence[Known]) -> list[tuple[str, str]]:
    first = {(pattern.kind, pattern.key or pattern.text): pattern.id for pattern in reversed(known)}
    pairs = ((first[pattern.kind, pattern.key or pattern.text], pattern.id) for pattern in known)
    return [(kept, merged) for kept, merged in pairs if kept != merged]


def recommendation(kind: str, name: str) -> str:
    return "make it a rule in CLAUDE.md" if kind == "rule" else "make it a slash command"
