"""The state in which a session left its work: what is open, what is not committed, and how the tests last went."""

import re
from collections.abc import Iterator
from datetime import datetime

from hubtool.agents.session import Command, Session
from hubtool.extract.recipe_forms import form_of
from hubtool.extract.recipes import steps_of
from hubtool.extract.records.cues import cues_in
from hubtool.extract.records.prose import paragraphs, telling
from hubtool.extract.reversal import reverses
from hubtool.text.words import shorten, terms

_LONGEST_OPEN = 200  # characters
_COMMITS = re.compile(r"\bgit (?:-[cC] \S+ )*commit\b")
_HOUSEKEEPING = re.compile(r"(?:cd \S+\s*(?:&&|;|\n)\s*)?(?:rtk )?(?:git|gh|ls|cat|grep|rg|head|tail|find|echo)\b")
OPEN_LEAD = re.compile(
    r"(?i)(?:(?:still |left )?open|next|remaining|to ?do|pending|outstanding|left to do|not done"
    r"|follow-?ups?)(?: \w+)? ?[:：]"
)
_NOT_YET = re.compile(r"(?:\bnot|n't) (?:\w+ ){1,4}yet\W*$")
_DENIES_OPEN = re.compile(
    r"(?i)^(?:if you|no )|\b(?:nothing|none|no (?:\w+ ){0,2}(?:open|follow|remain|todo|next|pending|further))"
)
_MAY_TEST = re.compile(
    r"(?:[Tt]ests?|spec|e2e|cov|coverage|jest|mocha|unit|[Pp]est|Pester|[tn]ox|bats|cypress)(?![\w/])"
)
_WENT = {"passed": "passed", "red": "failed", "broken": "could not start"}


def says_open(sentence: str) -> bool:
    is_said = OPEN_LEAD.match(sentence) or _NOT_YET.search(sentence) or "open" in cues_in(sentence)
    return bool(is_said) and not _DENIES_OPEN.search(sentence)


def left_open(session: Session) -> Iterator[str]:
    """What the assistant said to be open since it last worked, and the tasks that it has not ticked."""
    worked = [*_edits(session), *(each.at for each in session.commands[-20:] if not _HOUSEKEEPING.match(each.text))]
    since = max(worked, default=None)
    ends = (each for each in session.replies if each.kind == "recap" or (each.kind == "reply" and each.closing))
    recent = [each for each in ends if not since or each.at >= since][-2:]
    for reply in reversed(recent):
        if said := list(_open_in(reply.text)):
            yield from (each for each in said if reply is recent[-1] or not reverses(recent[-1].text, each))
            break
    listed = next((signal for signal in reversed(session.signals) if signal.kind == "tasks"), None)
    if listed and not _is_outrun(session, listed.at):
        yield from (shorten(task.text, _LONGEST_OPEN) for task in listed.tasks if not task.done)


def uncommitted(session: Session) -> list[str]:
    """The paths that it edited since its last commit."""
    commit = next(filter(_is_commit, reversed(session.commands)), None)
    return [each.text for each in session.signals if each.kind == "edit" and (not commit or each.at > commit.at)]


def last_test_run(session: Session) -> str:
    """Nothing if its output does not tell."""
    steps = steps_of(session, (each for each in reversed(session.commands) if _MAY_TEST.search(each.text, 0, 400)))
    step = next((step for step in steps if step.form.purpose == "Test"), None)
    if not step or (outcome := step.outcome()) == "unknown":
        return ""
    if "<value>" not in step.line:  # which may be a secret
        step = step._replace(form=form_of(step.setting, as_given=True) or step.form)
    is_stale = any(at > step.command.at for at in _edits(session))
    return f"`{step.line}` {_WENT[outcome]}{', before the last edits' if is_stale else ''}"


def _is_outrun(session: Session, listed: datetime) -> bool:
    """Whether the assistant committed, or finished some edits, without bringing its list of tasks up to date."""
    edited = next((at for at in _edits(session) if at > listed), None)
    has_finished = edited and any(each.closing and each.at > edited for each in session.replies)
    return has_finished or any(_is_commit(each) for each in session.commands if each.at > listed)


def _open_in(reply: str) -> Iterator[str]:
    """Each sentence that says so, and each entry of a list that such words lead."""
    for paragraph in paragraphs(reply):
        is_listed = any(len(each) < 45 and "open" in cues_in(each, "heading") for each in paragraph.headings[-1:])
        text = " ".join(paragraph.lines).replace("*", "")
        may_say_so = is_listed or " yet" in text or OPEN_LEAD.search(text) or "open" in cues_in(text)
        for line in paragraph.lines if may_say_so else ():
            said = list(telling([line]))
            is_lead = bool(said) and said[-1].endswith((":", "："))
            found = said[:1] if is_listed and not is_lead else filter(says_open, said[: -1 if is_lead else None])
            yield from (
                shorten(each, _LONGEST_OPEN) for each in found if len(terms(each)) > 1 and not _DENIES_OPEN.match(each)
            )
            is_listed = says_open(said[-1]) if is_lead else is_listed


def _edits(session: Session) -> list[datetime]:
    return [signal.at for signal in session.signals if signal.kind == "edit"]


def _is_commit(command: Command) -> bool:
    return not command.failed and "commit" in command.text and bool(_COMMITS.search(command.text))
