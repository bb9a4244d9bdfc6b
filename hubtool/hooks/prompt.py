"""`hook prompt`: a few passages from earlier sessions, when they clearly bear on the prompt. Mostly it says nothing."""

import re
import sqlite3
import zlib
from collections.abc import Collection, Iterator
from itertools import islice
from typing import NamedTuple

from hubtool.hooks.call import Answer, Call
from hubtool.index.ranking import Hit, Scope, rank
from hubtool.index.words import excerpt, query_terms

_MOST_PASSAGES = 3
_ROOM = 1_400  # characters; the runner's marking takes the rest of 1,500
_OPENING, _SCANNED = 300, 20_000  # characters of the prompt: for its subject, and for pasted errors
_COMPANION = 0.7  # of the best passage's score
_UNTELLING = ("wanted", "stopped", "commits", "files", "agent")  # the agent has its own memory files already

# The words of routine requests and of replies. They are in every session, and name no subject.
_ROUTINE = frozenset(
    """commit commits committed push pushed pull pr prs request merge merged rebase squash branch branches main master
    origin checkout git fetch stash diff conflict conflicts review reviews comment comments feedback address ci run
    rerun test tests lint linter linting format build typecheck pass passing green update updated changelog readme docs
    doc documentation md release notes add create make open new change changes changed check look see try use using
    start continue proceed next first second last done ahead good great sounds looks lgtm right option plan implement
    issue issues file files code everything work works current recent latest now fix errors failing wait explain
    give tell 提交 继续 繼續 推送 测试 測試 好的 更新 建议 建議""".split()
)
_ASKS = re.compile(r"(?i)[?？]|^\W*(?:why|how|what|which|where|when|did|have we|remind)\b|什[么麼]|怎[么麼]|哪|なぜ|왜")
_TROUBLE = re.compile(
    r"(?i)error|exception|\bfail|\bcrash|\bbroke|\bbug\b|\bpanic|\bfatal|\bhang(?:s|ing)\b|\bagain\b|\bkeeps?\b"
    r"|time[ds]? ?out|\b(?:can|does|is|wo)(?:n['’]?t|not| not)\b|denied|refused|not found|错误|錯誤|失[败敗]"
)


class _Bar(NamedTuple):
    coverage: float
    evidence: float
    words: float

    def is_met(self, hit: Hit) -> bool:
        return hit.coverage >= self.coverage and hit.evidence >= self.evidence and hit.words >= self.words


_CLEAR = (_Bar(0.7, 1.6, 2.5), _Bar(0.55, 3.0, 4))  # for any prompt
_WONDERED = (*_CLEAR, _Bar(0.46, 1.1, 2.5), _Bar(0.68, 1.0, 1.7))  # for a question, or a report of trouble


def answer(call: Call) -> Answer | None:
    probes = list(_probes(call.payload.prompt))
    if not probes or not call.project:
        return None
    scope = Scope(call.hub.context.now.timestamp(), project=call.project)
    hits = call.index.passages(lambda index: recalled(index, probes, scope, call.payload.session_id))
    said = call.said() if hits else set()
    hits = [hit for hit in hits if _key(hit) not in said]
    return Answer("\n".join(_lines(hits, probes[0])), list(map(_key, hits))) if hits else None


def recalled(index: sqlite3.Connection, probes: Collection[str], scope: Scope, session: str) -> list[Hit]:
    for probe in probes:
        ranked = rank(index, probe, scope, slight=_ROUTINE)
        earlier = (hit for hit in ranked if not session or hit.session.partition("+")[0] != session)
        hits = list(islice((hit for hit in earlier if hit.status in ("", "open", "materialized")), 2 * _MOST_PASSAGES))
        bars = _WONDERED if _ASKS.search(probe) or _TROUBLE.search(probe) else _CLEAR
        if clear := next((hit for hit in hits[:_MOST_PASSAGES] if any(bar.is_met(hit) for bar in bars)), None):
            close = (hit for hit in hits if hit.score >= _COMPANION * clear.score or (hit.id == clear.id and hit.words))
            if telling := [hit for hit in close if hit.part not in _UNTELLING][:_MOST_PASSAGES]:
                return telling
    return []


def _probes(prompt: str) -> Iterator[str]:
    """The prompt's opening and its pasted errors, as far as they have a subject."""
    if prompt.lstrip().startswith(("<task-notification", "<teammate-message", "<local-command", "<bash-")):
        return
    lines = prompt[:_SCANNED].splitlines() if len(prompt) > _OPENING or "\n" in prompt else []
    errors = [line[:_OPENING] for line in lines if _TROUBLE.search(line[:_OPENING])]
    for probe in dict.fromkeys([prompt.strip()[:_OPENING], *errors[:1], *errors[-1:]]):
        words = ("".join(term.phrase) for term in query_terms(probe.replace('"', " ")) if term.share)
        if sum(len(word) > 1 and word not in _ROUTINE for word in words) > 1:
            yield probe.replace('"', " ")


def _key(hit: Hit) -> str:
    if hit.kind not in ("record", "note"):
        return hit.id
    return f"{hit.id if hit.kind == 'record' else 'note'}#{zlib.crc32(hit.text.encode()):08x}"


def _lines(hits: list[Hit], probe: str) -> Iterator[str]:
    """The best has the most room, and what one leaves goes to the next."""
    room = _ROOM
    for place, hit in enumerate(hits):
        by = {
            "record": "the person picked" if hit.part == "picked" else "the assistant wrote" if hit.part else "record"
        }
        lead, source = f"- {hit.day}, {by.get(hit.kind, hit.kind)}: ", f" ({hit.id[-80:]})"
        kept = sum(min(len(later.text), 330) + 50 for later in hits[place + 1 :])
        line = lead + excerpt(hit.text, probe, min(room - kept - len(lead + source), 600)) + source
        room -= len(line) + 1
        yield line
