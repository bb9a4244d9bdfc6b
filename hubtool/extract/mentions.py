"""Finds the commands that a sentence mentions: in backticks, bare, or by what people call them."""

import re
from functools import cache
from importlib.resources import files
from typing import NamedTuple

import msgspec

from hubtool.text.shell import Words, parse, without_global_options
from hubtool.text.shell_bans import ANY

_WORD_START, _WORD_END = (
    r"(?:(?<![A-Za-zÀ-ÿ\d_./-])|(?=[^\x00-\u024f]))",
    r"(?:(?![A-Za-zÀ-ÿ\d_-]|[./]\w)|(?<=[^\w\s]|[^\x00-\u024f]))",
)
_FLAG = r"--?[A-Za-z][A-Za-z\d-]*(?:=[\w-]+)?"
# Any few words that are "run" or "used" may be a command. If they are none, they will never match one.
_UNKNOWN = re.compile(
    r"\b(?:run(?:ning)?|us(?:e|ing)) (?!(?:the|an?|any|my|our|this|that|it|them)\b)"
    r"(?P<words>(?:\./[\w./-]+?|[a-z][\w.:-]*?)(?: [a-z-][\w:-]*){0,2}?)"
    r"(?=[,;!]|[.:](?: |$)|$| (?:directly|here|yourself|again|without|unless|until|because|instead|in this)\b)"
)
_STANDS_FOR_ANY = re.compile(r"\.\.\.|…|[<{\[]")


class _Action(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    says: list[str]
    calls: list[str]
    everyday: bool = False


class Vocabulary(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    programs: str
    ordinary: str
    subcommands: str
    code: str
    rivals: list[str]
    pairs: list[tuple[str, str]]
    cues: dict[str, list[str]]
    action: list[_Action]
    spellings: dict[str, list[str]]


class Mention(NamedTuple):
    start: int
    end: int
    calls: list[Words]  # ANY is the program of an option that is named by itself
    is_code: bool = False
    is_everyday: bool = False  # a verb that takes objects of every kind
    is_ordinary: bool = False  # a program whose name is a common word


@cache
def vocabulary() -> Vocabulary:
    return msgspec.toml.decode((files("hubtool.extract") / "data/bans.toml").read_bytes(), type=Vocabulary)


def any_of(sayings: list[str]) -> str:
    """An expression for any of these as whole words, in scripts that have spaces."""
    return f"(?:{_WORD_START}(?:{'|'.join(sayings)}){_WORD_END})"


def find_mentions(text: str) -> list[Mention]:
    known = [mention for match in _expression().finditer(text) if (mention := _mention(match))]
    for match in _UNKNOWN.finditer(text):
        words, (start, end) = tuple(match["words"].rpartition("/")[2].split()), match.span("words")
        within = [each for each in known if each.start < end and each.end > start]
        is_longer = "-" in words[-1] and [each.calls[0] for each in within] == [words[:-1]]  # an unlisted subcommand
        if (is_longer or not within) and words[0] not in vocabulary().code.split():
            known = [*(each for each in known if each not in within), Mention(start, end, [words])]
    return sorted(known)


@cache
def _expression() -> re.Pattern[str]:
    known = vocabulary()
    program = any_of([*known.programs.split(), *known.ordinary.split()])
    subcommand = any_of(known.subcommands.split())
    part = (
        rf"run (?!(?:in|on|to|or|and|here|directly)\b)[a-z][\w:-]*|{subcommand}(?::[\w:-]+)?|{_FLAG}|[./](?= |,|$|\.$)"
    )
    actions = "|".join(f"(?P<action{at}>{any_of(action.says)})" for at, action in enumerate(known.action))
    bare = rf"(?P<bare>{program}(?: (?:{part}|{program}(?<!\bgo)(?<!just)(?<!make)))*)"
    return re.compile(
        rf"`(?P<code>[^`\n]+)`|(?!git force){bare}|(?:git )?(?:{actions})|(?<![A-Za-z\d-])(?P<flag>{_FLAG})", re.I
    )


def _mention(match: re.Match[str]) -> Mention | None:
    known, kind = vocabulary(), match.lastgroup or ""
    if kind.startswith("action"):
        action = known.action[int(kind.removeprefix("action"))]
        return Mention(*match.span(), [tuple(call.split()) for call in action.calls], is_everyday=action.everyday)
    said = match[kind]
    if kind == "bare":
        said = re.sub(r"^\w+", lambda name: name[0].lower(), said).replace("git amend", "git commit --amend")
    elif kind == "code" and (inner := _expression().fullmatch(said)) and inner.lastgroup not in ("bare", "flag"):
        named = _mention(inner)
        return named and named._replace(start=match.start(), end=match.end())
    if not re.match(r"[\w./-]+(?: |$)", said) or said in known.code.split():
        return None
    calls = parse(" ".join(word for word in said.split() if not _STANDS_FOR_ANY.match(word)))
    if len(calls) != 1 or not calls[0].words:
        return None
    words = (ANY, *calls[0].words) if said[0] == "-" else calls[0].layers[0]
    if words[0] in ("commit", "push", "add", "reset", "checkout", "stash", "rebase"):
        words = ("git", *words)
    if len(plain := without_global_options(words)) > 1:
        words = plain
    return Mention(
        *match.span(), [words], kind == "code", is_ordinary=kind == "bare" and said in known.ordinary.split()
    )
