"""Works out which commands a rule forbids.

A command is forbidden only where a cue stands right beside it, so "don't forget to run `make`" forbids nothing.
"""

import json
import re
from collections.abc import Iterable, Iterator, Sequence
from functools import cache, partial
from itertools import product

from hubtool.agents.session import Command, Session
from hubtool.extract.learnings.calls import calls_of
from hubtool.extract.learnings.mentions import Mention, any_of, find_mentions, vocabulary
from hubtool.store.state import Memory
from hubtool.text.shell import Words
from hubtool.text.shell_bans import ANY, Ban, is_broken

_LONGEST_RULE = 1_000
_LONGEST_REASON = 160
_LEAD = 100  # characters before a command in which its cue is sought
_STOP = r"\s*(?:$|[,;:.!(—–，。；！、]|- )"
_FILE = re.compile(r" (?:the |my |any )?`?(\.?[\w-]+(?:[./][\w-]+)+/?|\.\w+)`?")


def bans_of(memory: Memory) -> str:
    """What the `tool` hook needs of a rule, as JSON; nothing if it forbids no command."""
    bans = find_bans(memory.text)
    return json.dumps([bans, _reason(memory)], separators=(",", ":")) if bans else ""


def broken_rules(rules: Iterable[Memory], sessions: Sequence[Session]) -> dict[str, list[Command]]:
    """By a rule's id, the commands that it forbids and that were run in its project after it was first said."""
    broken: dict[str, list[Command]] = {}
    for rule in rules:
        bans = find_bans(rule.text)
        said = min((evidence.at for evidence in rule.evidence), default=rule.at)
        needles = {ban.words[ban.words[0] == ANY] for ban in bans}
        for session in sessions if bans else ():
            if rule.everywhere or not rule.projects or session.project in rule.projects:
                branches = {turn.id: turn.branch for turn in session.turns}
                later = (each for each in session.commands if each.at > said)
                for command in (each for each in later if any(map(each.text.__contains__, needles))):
                    if is_broken(bans, calls_of(command), partial(str, branches.get(command.turn, ""))):
                        broken.setdefault(rule.id, []).append(command)
    return broken


def find_bans(text: str) -> list[Ban]:
    text = " ".join(text[:_LONGEST_RULE].replace("**", "").split())
    mentions = _joined(text, find_mentions(text))
    forbidden = _forbidden(text, mentions)
    asked = [words for mention in mentions if mention not in forbidden for words in mention.calls]
    bans: list[Ban] = []
    for mention in mentions:
        if mention in forbidden:
            bans += _bans(text, mention, mentions, asked)
        elif not forbidden:
            bans += _rivals(text, mention, asked)
    return bans


@cache
def _cue(name: str) -> str:
    return any_of(vocabulary().cues[name])


def _opening(name: str) -> str:
    """A cue that may end within a word."""
    return f"(?:{'|'.join(vocabulary().cues[name])})"


def _starts(expression: str, text: str) -> re.Match[str] | None:
    return re.match(expression, text, re.IGNORECASE)


def _holds(expression: str, text: str) -> re.Match[str] | None:
    return re.search(expression, text, re.IGNORECASE)


def _joined(text: str, mentions: list[Mention]) -> list[Mention]:
    """With an option and the command that it belongs to as one: "`git push` with `--force`", "amend commits"."""
    joined: list[Mention] = []
    for mention in mentions:
        last = joined[-1] if joined else None
        gap = text[last.end : mention.start] if last else ""
        if last and _starts(rf"(?: (?:flag|option))? ?(?:{_cue('with')} (?:the |an? )?)?$", gap):
            options, command = (mention, last) if mention.calls[0][0] == ANY else (last, mention)
            if options.calls[0][0] == ANY:
                calls = [(*words, *options.calls[0][1:]) for words in command.calls]
                joined[-1] = Mention(last.start, mention.end, calls, is_code=True)
                continue
            if mention.is_everyday and not gap.strip() and not last.is_everyday:
                joined[-1] = last._replace(end=mention.end)
                continue
        joined.append(mention)
    return joined


def _forbidden(text: str, mentions: list[Mention]) -> list[Mention]:
    """Those with a cue before or after them, and the others of their list."""
    between = rf"(?:[ ,]*(?:{_cue('verbs')}|{_cue('fillers')})){{0,5}}[ \"'“]*"
    found: list[Mention] = []
    for group in _lists(text, mentions):
        before, after = text[max(group[0].start - _LEAD, 0) : group[0].start], text[group[-1].end :]
        cue = _holds(rf"{_cue('forbids')}(?!,(?! ever)){between}$", before)
        if cue and any(_holds(supposing, before[: cue.start()]) for supposing in vocabulary().cues["supposes"]):
            continue
        is_verb = group[0].is_ordinary and cue and not _holds(_cue("verbs"), before)
        is_paired = any(_holds(lead, before) and _starts(tail, after) for lead, tail in vocabulary().pairs)
        if (cue and not is_verb) or is_paired or _starts(f" ?{_opening('forbidden')}", after):
            found += group
    return found


def _lists(text: str, mentions: list[Mention]) -> Iterator[list[Mention]]:
    """Mentions that are listed together: "a, b or c". Commas alone make a list of three or more."""
    run: list[Mention] = []
    for mention, following in zip(mentions, [*mentions[1:], None], strict=False):
        run.append(mention)
        gap = text[mention.end : following.start] if following else "."
        if _starts(
            rf"(?: \w+s)?,? ?(?:{_cue('joins')}|[/、]) ?(?:(?:{_cue('verbs')}|{_cue('fillers')}) ?){{0,2}}$", gap
        ):
            if not _starts(rf",? (?:and|y|et|e|und) {_cue('verbs')}", gap):
                continue
        elif gap.strip() in (",", "，"):
            continue
        if len(run) == 2 and text[run[0].end : run[1].start].strip() in (",", "，"):
            yield from ([each] for each in run)
        else:
            yield run
        run = []


def _bans(text: str, mention: Mention, mentions: list[Mention], asked: list[Words]) -> Iterator[Ban]:
    """What follows the command says how far the ban goes."""
    group = next(group for group in _lists(text, mentions) if mention in group)
    tail, calls, branches, excuses = text[group[-1].end :].lstrip("\"'”"), mention.calls, list[str](), list[Words]()
    endings = [
        _cue("harmless"),
        _opening("consent"),
        _opening("forbidden"),
        *(end for _, end in vocabulary().pairs if end),
    ]
    is_whole = _starts(rf"{_STOP}| ?(?:{'|'.join(endings)})", tail)
    if (branch := _starts(f" ?{_opening('branch')}", tail)) and calls[0][0] == "git":
        branches = [branch["branch"], *re.findall(r"^`?(?: or |/)`?(\w+)", tail[branch.end() :])]
        calls = [words for words in calls if words[0] == "git"]
    elif (file := _FILE.match(tail)) and calls[0] in (("git", "commit"), ("git", "add")):
        calls = [("git", "add", file[1].rstrip("/")), ("git", "commit", file[1].rstrip("/"))]
    elif calls == [("sed",)] and _starts(r" (?:to|for) (?:edit|modif|chang|patch|mak)", tail):
        calls = [("sed", "-i")]
    elif not is_whole and _starts(rf" (?:{_cue('without')}|before|unless|until)", tail):
        needed = next((each for each in mentions if 0 < each.start - mention.end <= len(" without the ")), None)
        if not needed or (needed.calls[0][0] != ANY and needed.calls[0][-1] not in ("run", "exec")):
            return  # it asks for something else to be done first
        excuses = [(*calls[0], *words[1:]) if words[0] == ANY else words for words in needed.calls]
    elif not is_whole:
        is_program = not mention.is_code and len(calls[0]) == 1
        if mention.is_everyday or (is_program and not _starts(rf" ?{_cue('remarks')}", tail)):
            return
    for words in calls:
        excused = [each for other in (*excuses, *asked) if _is_exception(other, words) for each in _spellings(other)]
        excused = [each for each in excused if each != words]
        for spelling in _spellings(words):
            if (spelling == words and len(calls) == 1) or not any(_is_among(spelling, other) for other in asked):
                yield Ban(spelling, excused, branches)


def _is_exception(asked: Words, banned: Words) -> bool:
    """A way to run it that the rule asks for: with more words, or through another program."""
    if asked[0] == banned[0]:
        return set(asked) > set(banned)
    return ANY not in (asked[0], banned[0]) and banned[0] != "sudo"


def _is_among(spelling: Words, asked: Words) -> bool:
    return spelling == asked or (asked[0] == ANY and spelling[-1] in asked)


def _spellings(words: Words) -> list[Words]:
    if words == (ANY, "--no-verify"):
        return [words, ("git", "commit", "-n")]
    if words[0] == "rm":
        words = tuple(
            each for word in words for each in ([f"-{x}" for x in word[1:]] if _starts(r"-\w", word) else [word])
        )
    fitting = (
        groups for start, groups in vocabulary().spellings.items() if f"{' '.join(words)} ".startswith(f"{start} ")
    )
    groups = [group.split() for each in fitting for group in each]
    found = list(product(*(next((group for group in groups if word in group), [word]) for word in words)))[:24]
    if words[0] in ("npm", "pnpm", "yarn", "bun") and len(words) > 1 and words[1][0] != "-":
        found.append((words[0], *words[2:]) if words[1] == "run" and words[2:] else (words[0], "run", *words[1:]))
    return found + (_spellings(words[1:]) if words[0] in ("npx", "bunx", "uvx") and words[1:] else [])


def _rivals(text: str, mention: Mention, asked: list[Words]) -> Iterator[Ban]:
    """ "Always use pnpm" rules out installing with npm."""
    name, *rest = mention.calls[0]
    insists = any(_holds(cue, text[: mention.start]) for cue in vocabulary().cues["insists"])
    if (
        insists
        and not rest
        and _starts(rf"{_STOP}| (?:here|in this|for (?:every|all|pack|depend|inst))", text[mention.end :])
    ):
        rivals = next((group.split() for group in vocabulary().rivals if name in group.split()), [])
        for rival, action in product(rivals, ("install", "add", "run")):
            if all(words[0] != rival for words in asked):
                yield from (
                    Ban(spelling, [(name,)])
                    for spelling in _spellings((rival, action))[:2]
                    if "run" not in spelling[1:-1]
                )


def _reason(memory: Memory) -> str:
    """The reason that the person gave with the rule, where its line has none."""
    because = rf"{_cue('reasons')}[^.!?。\n]{{5,{_LONGEST_REASON}}}(?![^.!?。\n])"
    if memory.worded_by_hand or _holds(_cue("reasons"), memory.text):
        return ""
    return next((found[0] for evidence in memory.evidence if (found := _holds(because, evidence.quote))), "")
