"""Works out which commands a rule forbids.

A ban holds a command up, so it must be sure. A cue must stand right beside the command: "don't forget to run `make`"
forbids nothing. And nothing else may narrow it: nor do "don't commit secrets" and "never deploy on a Friday".
"""

import json
import re
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from itertools import product

from hubtool.agents.session import Command, Session
from hubtool.extract.calls import calls_of
from hubtool.extract.mentions import Mention, any_of, find_mentions, vocabulary
from hubtool.store.state import Memory
from hubtool.text.shell import Words
from hubtool.text.shell_bans import ANY, Ban, offence
from hubtool.text.shell_places import Checkout, places

_LONGEST_RULE = 1_000
_LONGEST_REASON = 160
_LEAD = 100  # characters before a command in which its cue is sought
_STOP = r"\s*(?:$|[,;:!?)—–，。；！、]|\.(?!\w)|-+ )"
_SENTENCE_END = re.compile(r"(?<=[.!?])(?<!e\.g\.)(?<!i\.e\.)(?<! \.) |(?<=[。！？])")
_OTHERS = r"(?:(?:, \w+)*,? (?:or|and|nor) \w+|/\w+)"  # which share what follows: "commit or log secrets"
_NOT_PROSE = re.compile(r"\A---\n.*?\n---\n|<!--.*?-->|^ *(```|~~~).*?^ *\1|^ *[>|][^\n]*", re.DOTALL | re.MULTILINE)
_BULLET = re.compile(r" *(?:[-*+]|\d+[.)]) +(?:\[.\] )?")
_ALSO_COMMITS = ("merge", "cherry-pick", "revert")
_FILE = re.compile(r" (?:the |my |any )?`?(\.?[\w-]+(?:[./][\w-]+)+/?|\.\w+)`?")


def bans_of(memory: Memory) -> str:
    """What the `tool` hook needs of a rule, as JSON; nothing if it forbids no command."""
    bans = find_bans(memory.text)
    return _key(bans, _reason(memory)) if bans else ""


def bans_in(markdown: str) -> list[tuple[str, str]]:
    """The sentences of a note or an instruction file that forbid a command, each with what `bans_of` gives."""
    if re.match(r"---\r?\n(?:.*\n)*?paths:", markdown):
        return []  # it holds only for some files
    orders = (each for each in _sentences(markdown) if _holds(_opening("orders"), each) and each[-1] != "?")
    found: dict[str, str] = {}
    for sentence in orders:
        if len(sentence) <= _LONGEST_RULE and (bans := find_bans(sentence)):
            found.setdefault(_key(bans, ""), sentence)
    return [(sentence, key) for key, sentence in found.items()]


def broken_rules(rules: Iterable[Memory], sessions: Sequence[Session]) -> dict[str, list[Command]]:
    """By a rule's id, the commands that it forbids and that were run in its project after it was first said."""
    broken: dict[str, list[Command]] = {}
    for rule in rules:
        bans = find_bans(rule.text)
        said = min((evidence.at for evidence in rule.evidence), default=rule.at)
        own = (each for each in sessions if rule.everywhere or not rule.projects or each.project in rule.projects)
        if bans and (commands := [each for session in own for each in _forbidden_in(session, bans) if each.at > said]):
            broken[rule.id] = commands
    return broken


def find_bans(text: str) -> list[Ban]:
    text = " ".join(text[:_LONGEST_RULE].replace("**", "").split())
    mentions = _joined(text, find_mentions(text))
    forbidden = _forbidden(text, mentions)
    glosses = [each for each in mentions if text[each.start - 1 : each.start] + text[each.end : each.end + 1] == "()"]
    asked = [words for mention in mentions if mention not in forbidden + glosses for words in mention.calls]
    bans: list[Ban] = []
    for group in _lists(text, mentions):
        lead = _SENTENCE_END.split(text[: group[0].start])[-1]
        for mention in () if _is_conditional(lead) else group:
            if mention in forbidden:
                bans += _bans(mention, lead, text[group[-1].end :], asked)
            elif not forbidden:
                bans += _rivals(mention, text[: mention.start], text[mention.end :], asked)
    return bans


def _key(bans: list[Ban], reason: str) -> str:
    return json.dumps([bans, reason], separators=(",", ":"))


def _forbidden_in(session: Session, bans: list[Ban]) -> Iterator[Command]:
    """A log gives the branch of the session's own folder alone."""
    needles = {ban.words[ban.words[0] == ANY] for ban in bans}
    branches = {turn.id: turn.branch for turn in session.turns}
    here = session.workspace or session.folder
    for command in session.commands:
        if any(needle in command.text for needle in needles):
            calls, known = calls_of(command), {here: branches.get(command.turn, "")}
            found = places(calls, here, "/", lambda folder: Checkout(folder, known.get(folder, "")))  # noqa: B023
            if any(offence(bans, call, place.branch) for call, place in zip(calls, found, strict=True)):
                yield command


def _sentences(markdown: str) -> Iterator[str]:
    """A list's item carries the line that leads into the list. What stands under a condition is left out."""
    heading = lead = ""
    prose = _NOT_PROSE.sub("", markdown.replace("\r\n", "\n").removeprefix("\ufeff"))
    for block in re.split(rf"\n(?=\s*\n|#|\*\*|{_BULLET.pattern})|(?<=\n)\n", re.sub(r"(?m)^#.*", r"\g<0>\n", prose)):
        bullet = _BULLET.match(block.strip("\n"))
        line = " ".join(block.strip("\n")[bullet.end() if bullet else 0 :].replace("**", "").lstrip("#").split())
        if block.lstrip().startswith("#"):
            heading, lead = line, f"{line.rstrip(':')}:"
        elif line.endswith((":", "：")):
            lead = _SENTENCE_END.split(line)[-1]
        elif line and not (_is_conditional(heading) or (bullet and _is_conditional(lead))):
            is_item = bullet and _starts(rf".*{_cue('forbids')}{_between()}$", lead)
            lead = lead if bullet else ""
            yield from filter(None, _SENTENCE_END.split(f"{lead} {line}" if is_item else line))


@cache
def _cue(name: str) -> str:
    return any_of(vocabulary().cues[name])


def _opening(name: str) -> str:
    """A cue that may end within a word."""
    return f"(?:{'|'.join(vocabulary().cues[name])})"


def _between() -> str:
    """What may stand between a cue and its command."""
    return rf"(?:[ ,]*(?:{_cue('verbs')}|{_cue('fillers')})){{0,6}}:?[ \"'“]*"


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
    found: list[Mention] = []
    for group in _lists(text, mentions):
        before, after = text[max(group[0].start - _LEAD, 0) : group[0].start], text[group[-1].end :]
        cue = _holds(rf"{_cue('forbids')}(?!,(?! ever)){_between()}$", before)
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


def _is_conditional(lead: str) -> bool:
    """Whether the words before a command confine what is said of it: "On Fridays…", "Use X for tests, not…"."""
    lead = re.sub(rf"(?i){_cue('harmless')}(?![ ]\w)|`[^`]*`", "", lead)
    opens_so = _starts(rf"(?:[\w ]+: )?\W*(?:{_cue('conditions')}|{_cue('places')})(?!-)", lead)
    return bool(opens_so or _holds(rf"{_cue('conditions')}[^;:—]*(?:, not|instead of|rather than) [\w ]*$", lead))


def _rest(tail: str) -> str:
    """What follows a command, less the words that leave a ban whole."""
    aside = rf"\((?:{_cue('remarks')}|{_cue('harmless')}(?=\))|{_opening('consent')}|{_cue('asides')}|[`-])[^)]*\)"
    skipped = _starts(rf"[\"'”*_\]]*(?: ?(?:{_cue('harmless')}|{aside}))*", tail)
    return tail[skipped.end() :] if skipped else tail


def _is_whole(tail: str) -> bool:
    """Whether nothing in what follows a command narrows its ban."""
    pairs = (end for _, end in vocabulary().pairs if end)
    ending = rf"{_STOP}| ?(?:{_cue('remarks')}|{_opening('consent')}|{_opening('forbidden')})|{'|'.join(pairs)}"
    rest = _rest(tail)
    pause = r"(?:, (?!for )| ?(?:[—–]|-+ ) ?(?=[^,]*$))"  # after a dash, "if it fails, ask" is an order of its own
    narrows = f"(?:{_cue('conditions')}|{_cue('places')}|{_cue('narrows')})"
    is_narrowed = _starts(f"{pause}(?!{_opening('consent')}|{_cue('harmless')}){narrows}", rest)
    return bool(_starts(ending, rest)) and not is_narrowed


def _bans(mention: Mention, lead: str, tail: str, asked: list[Words]) -> Iterator[Ban]:
    """What stands around the command says how far the ban goes."""
    calls, branches, excuses = mention.calls, list[str](), list[Words]()
    if not _starts(f" {_cue('remarks')}", tail) and (others := _starts(_OTHERS, tail)):
        tail = tail[others.end() :]
    if calls[0][0] == "git" and (branch := _starts(f" ?{_opening('branch')}", _rest(tail))):
        branches = re.findall(r"\w[\w.-]*(?:/(?!main|master|dev)[\w.-]+)*", branch["names"])
        calls, tail = [words for words in calls if words[0] == "git"], branch.string[branch.end() :]
        calls += [("git", verb) for verb in _ALSO_COMMITS if ("git", "commit") in calls]
    elif calls[0] in (("git", "commit"), ("git", "add")) and (file := _FILE.match(tail)):
        calls, tail = [("git", verb, file[1].rstrip("/")) for verb in ("add", "commit")], ""
    elif calls == [("sed",)] and _starts(r" (?:to|for) (?:edit|modif|chang|patch|mak)", tail):
        calls, tail = [("sed", "-i")], ""
    elif mention.is_everyday and (_holds(_opening("objects"), lead) or _starts(r":(?! (?:I|we|the user|it) )", tail)):
        return
    if not _is_whole(tail):
        needed = find_mentions(found[1]) if (found := _starts(rf" {_cue('without')} (?:the )?(.*)", tail)) else []
        if (
            not needed
            or needed[0].start
            or (needed[0].calls[0][0] != ANY and needed[0].calls[0][-1] not in ("run", "exec"))
        ):
            return
        excuses = [(*calls[0], *words[1:]) if words[0] == ANY else words for words in needed[0].calls]
    for words in calls:
        excused = [each for other in (*excuses, *asked) if _is_exception(other, words) for each in _spellings(other)]
        excused = [each for each in excused if each != words]
        for spelling in _spellings(words) if words[0] != ANY or words[1][:2] == "--" else ():  # `-f` may mean anything
            if (spelling == words and len(mention.calls) == 1) or not any(
                _is_among(spelling, other) for other in asked
            ):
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
    if words in (("python",), ("python3",)):  # the other may be the one that is wanted
        return [words]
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


def _rivals(mention: Mention, lead: str, tail: str, asked: list[Words]) -> Iterator[Ban]:
    """ "Always use pnpm" rules out installing with npm."""
    name, *rest = mention.calls[0]
    if not rest and _holds(_opening("insists"), lead) and _is_whole(tail):
        rivals = next((group.split() for group in vocabulary().rivals if name in group.split()), [])
        for rival, action in product(rivals, ("install", "add", "run")):
            for spelling in _spellings((rival, action))[:2] if all(words[0] != rival for words in asked) else ():
                if "run" not in spelling[1:-1]:
                    yield Ban(spelling, [(name,), (rival, spelling[1], name), (rival, "-g")])


def _reason(memory: Memory) -> str:
    """The reason that the person gave with the rule, where its line has none."""
    because = rf"{_cue('reasons')}[^.!?。\n]{{5,{_LONGEST_REASON}}}(?![^.!?。\n])"
    if memory.worded_by_hand or _holds(_cue("reasons"), memory.text):
        return ""
    return next((found[0] for evidence in memory.evidence if (found := _holds(because, evidence.quote))), "")
