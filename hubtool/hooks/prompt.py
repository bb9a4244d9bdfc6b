"""`hook prompt`: the one passage from earlier sessions that clearly bears on the prompt. Mostly it says nothing."""

import re
import sqlite3
import zlib
from collections.abc import Iterator
from functools import partial
from itertools import islice
from typing import NamedTuple

from hubtool.agents.agent import Answer
from hubtool.agents.words import typed_in
from hubtool.environment import now
from hubtool.hooks.call import Call
from hubtool.index.ranking import Hit, Offer, Scope, rank
from hubtool.index.words import excerpt, query_terms
from hubtool.text.words import terms, tokens

_LONGEST = 650  # characters of a passage, and of what follows it
_OPENING, _SCANNED = 300, 20_000  # characters of the prompt: for its subject, and for pasted errors
_CONSIDERED = 12
_ECHO = 0.7  # the share of a passage's terms at which the prompt has said it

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
_LOOKS_BACK = re.compile(
    r"(?i)\b(?:why|how|what|which|where|when)\b[^.?!,]{0,30}\b(?:did|was|were|made|caused)\b"
    r"|^\W*(?:why\b(?! (?:not|you)\b)|(?:how|where|wh(?:ich|at) \w+) (?:do|to|should|is|are)\b|(?:did|have) we\b)"
    r"|\blast time\b|\bremind me (?:wh|how)|^\W*(?:warum|pourquoi|por ?qu[eéê])\b"
    r"|^.{0,40}(?:[为為]什[么麼]|原因|怎[么麼]|[当當]初|之前|上次|[决決]定|なぜ|왜)"
)
_NEGATION = re.compile(r"(?i)\b(?:not|never|no|stop|avoid)\b|n['’]t\b|不|[别別]")


class _Bar(NamedTuple):
    coverage: float
    evidence: float
    words: float

    def is_met(self, hit: Hit) -> bool:
        return hit.coverage >= self.coverage and hit.evidence >= self.evidence and hit.words >= self.words


_CLEAR = [_Bar(0.7, 1.6, 2.5), _Bar(0.6, 3.0, 4)]  # for any prompt
_WONDERED = [*_CLEAR, _Bar(0.5, 1.1, 2.5), _Bar(0.68, 1.0, 1.7)]  # for a question, or a report of trouble
# A question about the past has no idle word. So few that match will do, but one that the project lacks tells much.
_RECALLED, _UNHEARD_OF = [_Bar(0.45, 0.8, 1.5)], 1.5


def answer(call: Call) -> Answer | None:
    prompt = typed_in(call.payload.prompt[:_SCANNED])
    if not (probes := list(_probes(prompt))) or not call.project:
        return None
    scope, session = Scope(now().timestamp(), project=call.project), call.payload.session_id
    found = (call.index.passages(partial(_recalled, prompt, probe, scope, session)) for probe in probes)
    hits = next(filter(None, found), [])
    if not hits or _key(hits[0]) in call.said() or _is_loaded(call, hits[0]):
        return None
    said = " […] ".join(excerpt(hit.text, probes[0], _LONGEST) for hit in hits)
    return Answer(f"- {hits[0].day}, {_speaker(hits[0])}: {said} ({_source(hits[0])})", list(map(_key, hits)))


def _recalled(prompt: str, probe: str, scope: Scope, session: str, index: sqlite3.Connection) -> list[Hit]:
    """The best passage, if it is clear. For a question about the past, it runs on into the next best of its record."""
    if looks_back := _LOOKS_BACK.search(probe):
        ranked, least, bars = rank(index, probe, scope, missing=_UNHEARD_OF), Offer.IF_ASKED, _RECALLED
    else:
        ranked, least = rank(index, probe, scope, slight=_ROUTINE), Offer.UNASKED
        bars = _WONDERED if _ASKS.search(probe) or _TROUBLE.search(probe) else _CLEAR
    earlier = [hit for hit in islice(ranked, _CONSIDERED) if not session or hit.session.partition("+")[0] != session]
    if not (hits := [hit for hit in earlier if hit.offer >= least and _adds_to(prompt, hit)]):
        return []
    # What a session was asked may have the question's words, where what it found has the answer's.
    vouching = [hits[0], *(hit for hit in earlier[:3] if looks_back and hit.source == hits[0].source)]
    if not any(bar.is_met(hit) for hit in vouching for bar in bars):
        return []
    theirs = [hit for hit in hits if hit.source == hits[0].source and hit.kind == "record" and hit.part != "picked"]
    return theirs[:2] if looks_back and hits[0] in theirs else hits[:1]


def _adds_to(prompt: str, hit: Hit) -> bool:
    """A rule against the very thing that is asked for has the prompt's words, and is no echo."""
    own = terms(hit.text)
    is_opposed = bool(_NEGATION.search(hit.text)) and not _NEGATION.search(prompt)
    return is_opposed or len(own & terms(prompt)) < _ECHO * len(own)


def _is_loaded(call: Call, hit: Hit) -> bool:
    """The session has it from an instruction file or its memory's index, or has opened the note."""
    loaded = call.agent.loaded(call.folder, is_subagent=bool(call.payload.agent_id))
    is_opened = hit.part == "agent" and call.agent.has_in_context(call.payload.transcript, hit.file)
    return is_opened or f" {' '.join(tokens(hit.text))} " in f" {' '.join(tokens(loaded))} "


def _probes(prompt: str) -> Iterator[str]:
    """The prompt's opening and its pasted errors, as far as they have a subject."""
    lines = prompt.splitlines() if len(prompt) > _OPENING or "\n" in prompt else []
    errors = [line[:_OPENING] for line in lines if _TROUBLE.search(line[:_OPENING])]
    for probe in dict.fromkeys([prompt.strip()[:_OPENING], *errors[:1], *errors[-1:]]):
        words = ("".join(term.phrase) for term in query_terms(probe.replace('"', " ")) if term.share)
        if sum(len(word) > 1 and word not in _ROUTINE for word in words) > 1:
            yield probe.replace('"', " ")


def _key(hit: Hit) -> str:
    if hit.status:  # a memory
        return hit.id
    return f"{hit.id if hit.kind == 'record' else 'note'}#{zlib.crc32(hit.text.encode()):08x}"


def _speaker(hit: Hit) -> str:
    by_part = {"picked": "the person picked", "agent": "the agent's own note", "": hit.kind}
    return by_part.get(hit.part, "the assistant wrote")


def _source(hit: Hit) -> str:
    return hit.id if hit.part == "agent" else hit.id[-80:]
