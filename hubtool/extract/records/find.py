"""Draws up a session's record."""

import re
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Mapping
from datetime import datetime

from hubtool.agents.session import Session, Turn
from hubtool.extract.calls import portable
from hubtool.extract.records.cues import cues_in
from hubtool.extract.records.passages import KIND_OF_COMMIT, Part, Passage, choose_passages, plan_title
from hubtool.extract.records.prose import passage, telling, unmarked
from hubtool.extract.records.record import Record
from hubtool.extract.records.state import last_test_run, left_open, uncommitted
from hubtool.extract.records.tickets import feature_branch, tickets_in
from hubtool.markdown.headings import words
from hubtool.text.words import sentences, shorten, terms

_LONGEST_TITLE, _LONGEST_REQUEST, _LONGEST_RECAP = 80, 260, 400
_MOST = 6  # of each thing that is listed
_STANDS_ALONE = 7  # terms of a later request, under which it may only answer or steer
_IMAGES = re.compile(r"^(?:['\"]?[/~].{1,200}?\.(?:png|jpe?g)['\"]?\s+)+")
_SUBSTANTIAL = 250  # characters of passages that earn a record though they explain nothing and nothing was changed


def span(session: Session) -> tuple[datetime, datetime]:
    """The session's first and last moments. One that a plan opened may have no turn."""
    moments = [
        each.at
        for listed in (session.turns, session.replies, session.signals, session.commands[-1:])
        for each in listed
    ]
    return min(moments), max(moments)


def echo_of(said: Iterable[str], share: float = 0.5) -> Callable[[str], bool]:
    """Tells whether a text has this share of the terms of any sentence of `said`."""
    wordings = [own for text in said for line in text.splitlines() for s in sentences(line) if len(own := terms(s)) > 1]
    return lambda text: any(len(own & terms(text)) >= share * len(own) for own in wordings)


def copy_of(said: Iterable[str]) -> Callable[[str], bool]:
    """Tells whether a text has the very words of any of `said`."""
    wordings = [words(text) for text in said if len(terms(text)) > 1]
    return lambda text: any(wording in words(text) for wording in wordings)


def find_record(
    session: Session, purged_turns: Collection[str] = (), forgotten: Mapping[str, list[str]] | None = None
) -> Record | None:
    """None for a session that did and found nothing. It repeats no purged turn, nor a wording `forgotten` of it."""
    echoes = echo_of(turn.text for turn in session.turns if turn.id in purged_turns)
    copies = copy_of((forgotten or {}).get(session.id, ()))

    def is_barred(text: str) -> bool:
        return echoes(text) or copies(text)

    turns = [turn for turn in session.turns if turn.id not in purged_turns]

    def fit(texts: Iterable[str]) -> list[str]:
        """Each once, with no path that holds only on this machine."""
        local = (text.replace(f"{session.workspace}/", "") if len(session.workspace) > 1 else text for text in texts)
        return list(dict.fromkeys(portable(text) for text in local if text and not is_barred(text)))

    def signals(kind: str) -> list[str]:
        return [signal.text for signal in session.signals if signal.kind == kind]

    passages = choose_passages(session, is_barred)
    commits, files = fit(shorten(subject, 120) for subject in signals("commit")), _files(session, signals("edit"))
    explains = any(not each.cues.isdisjoint(("diagnosis", "choice", "reason")) for each in passages)
    left, tests = fit(left_open(session)), "".join(fit([last_test_run(session)]))
    has_state = commits or files or left or "` failed" in tests or (session.abandoned and turns)
    if not (has_state or explains or sum(len(each.text) for each in passages) >= _SUBSTANTIAL):
        return None

    def part(name: Part) -> list[str]:
        return fit(each.text for each in passages if each.part == name)

    requests = fit(_requests(session, turns, passages))
    names = [
        *fit(_headlines(session, commits)),
        *requests,
        *commits,
        *left,
        *part("found"),
        *part("changed"),
        *fit(files),
    ]
    title = _title(names[0]) if names else f"Work on {session.project}"
    branch = feature_branch(next((turn.branch for turn in reversed(session.turns) if turn.branch), ""))
    mentions = [branch, f"{title} ", *(f"{turn.text[:300]} " for turn in turns[:_MOST]), *commits]
    return Record(
        session.id,
        session.project,
        span(session)[0].date(),
        title,
        branch,
        list(dict.fromkeys(ticket for text in mentions for ticket in tickets_in(text)))[:_MOST],
        fit(signals("pull_request"))[-_MOST:],
        wanted="".join(requests[:1]),
        then=requests[1:],
        picked=fit(_picks(turns))[-_MOST:],
        found=part("found"),
        chosen=part("chosen"),
        changed=part("changed"),
        open=left[:_MOST],
        stopped="".join(fit([_recap(session)])),
        commits=commits[-_MOST:],
        files=fit(files),
        uncommitted=fit(_files(session, uncommitted(session))),
        tests=tests,
    )


def _headlines(session: Session, commits: list[str]) -> list[str]:
    """The client's title, the first plan's, and the first subject of a commit that says something."""
    plans = [plan_title(reply) for reply in session.replies if reply.kind == "plan" and not reply.refused]
    subjects = (text for text in commits if "chore" not in cues_in(text) and len(terms(text)) > 2)
    return [session.title, *plans[:1], KIND_OF_COMMIT.sub("", next(subjects, ""))]


def _title(text: str) -> str:
    title = shorten(unmarked(text), _LONGEST_TITLE).rstrip(".")
    title = title.replace("-", " ") if re.fullmatch(r"[\w-]+", title) else title
    return title[:1].upper() + title[1:] if title.partition(" ")[0].isalpha() else title


def _requests(session: Session, turns: list[Turn], passages: list[Passage]) -> list[str]:
    """The opening request, and the later ones that led to the most."""
    worth: Counter[str] = Counter()
    for each in passages:
        worth[each.reply.turn] += round(each.worth * 10)
    typed = [turn for turn in turns if not turn.answers and len(terms(turn.text[:80])) > 1]
    opening = [turn for turn in typed[:1] if not any(each.at < turn.at for each in session.replies)]
    later = sorted((turn for turn in typed[len(opening) :] if worth[turn.id]), key=lambda turn: -worth[turn.id])
    kept = sorted(opening + later[: 1 + len(passages) // 5], key=lambda turn: turn.at)
    while not opening and kept and len(terms(kept[0].text[:200])) < _STANDS_ALONE:
        del kept[0]  # the first is told as what the session was for
    return [_opening(turn.text, _LONGEST_REQUEST // (1 if turn is kept[0] else 2)) for turn in kept]


def _opening(text: str, longest: int) -> str:
    prose = _IMAGES.sub("", text[:2000]).partition("```")[0].strip() or text[:2000]
    start = passage([part for line in prose.splitlines() for part in sentences(line.strip("#>*- "))], longest)
    return start if len(start) * 3 > min(len(prose), longest) else shorten(prose, longest)


def _picks(turns: list[Turn]) -> Iterable[str]:
    for answer in (answer for turn in turns for answer in turn.answers):
        picked = answer.answer.removesuffix(" (Recommended)")
        others = [option.removesuffix(" (Recommended)") for option in answer.options if option not in answer.answer]
        over = f" (not: {shorten('; '.join(others), 100)})" if answer.picked and others else ""
        yield f"{shorten(answer.question, 160)} → {shorten(picked, 160)}{over}"


def _files(session: Session, paths: list[str]) -> list[str]:
    """Those of the project that were edited most."""
    root = f"{session.workspace}/"
    names = (
        re.sub(r"^\.(?:claude/)?worktrees/[^/]+/", "", path.replace("\\", "/").removeprefix(root)) for path in paths
    )
    inside = (
        name for name in names if not re.match(r"[/~]|\w:/", name) and not re.search(r"[`,]|[^\w ./@+()\[\]-]", name)
    )
    return sorted(name for name, _ in Counter(inside).most_common(_MOST))


def _recap(session: Session) -> str:
    """The client's own summing up, if nothing was said after it."""
    last = next((reply for reply in reversed(session.replies) if reply.kind in ("reply", "recap")), None)
    return passage(telling([last.text]), _LONGEST_RECAP) if last and last.kind == "recap" else ""
