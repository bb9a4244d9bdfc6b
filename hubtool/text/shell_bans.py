"""Whether a command is one that a rule forbids. Every spelling was listed beforehand, so that this is quick."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from hubtool.text.shell import Call, Words, without_global_options

ANY = "*"  # in place of the program

_ONLY_LOOKS = frozenset(("--help", "--version", "--dry-run", "--abort", "-WhatIf"))
_TAKES_TEXT = frozenset(("--message", "--title", "--body", "--grep", "--author"))


class Ban(NamedTuple):
    words: Sequence[str]  # the program, and the arguments and options that it must not have together
    unless: Sequence[Sequence[str]] = ()  # calls that the rule asks for, though they have those words
    branches: Sequence[str] = ()  # if it holds only for these


def is_broken(bans: Sequence[Ban], calls: Sequence[Call], branch: Callable[[], str]) -> bool:
    """`branch` gives the one that is checked out, and is asked only when that decides."""
    has_moved = False
    for call in calls:
        layers = call.layers
        for ban in bans:
            words = next((words for words in layers if _fits(ban.words, words)), None)
            is_excused = words and any(_fits(excuse, layer) for excuse in ban.unless for layer in layers)
            if not words or is_excused or _only_looks(words, ban):
                continue
            if not ban.branches or not set(ban.branches).isdisjoint(
                _targets(words) or ([] if has_moved else [branch()])
            ):
                return True
        has_moved |= any(_fits(("git", move), words) for move in ("checkout", "switch") for words in layers)
    return False


def _fits(pattern: Sequence[str], words: Words) -> bool:
    if pattern[0] != ANY and pattern[0].lower() != words[0].lower():
        return False
    if pattern[0] == ANY and words[0] in ("echo", "printf", "grep", "rg", "Write-Host"):
        return False
    if pattern[0][0].isupper():  # a cmdlet, whose options are whole words in any case
        return {word.lower() for word in pattern} <= {word.lower() for word in words}
    plain = without_global_options(words)
    arguments, options = _split(plain)
    options.update(words[1 : len(words) - len(plain) + 1])
    wanted_arguments, wanted_options = _split((*pattern,))
    if wanted_arguments and wanted_arguments[0].isalpha() and arguments[:1] != wanted_arguments[:1]:
        return False
    if words[0] == "git" and arguments[:1] == ["push"] and any(word[:1] == "+" for word in arguments):
        options.add("--force")
    given = {form for word in arguments for form in (word, word.rstrip("/"), word.rpartition("/")[2])}
    return wanted_options <= options and all(word in given for word in wanted_arguments)


def _split(words: Words) -> tuple[list[str], set[str]]:
    """The arguments and the options. `-rf` is two options, and a message is neither."""
    arguments, options, is_text = list[str](), set[str](), False
    for at, word in enumerate(words[1:], 2):
        if is_text:
            is_text = False
        elif word == "--" and words[0] == "git":
            return [*arguments, *words[at:]], options | {word}
        elif word.startswith("--"):
            options.update((word, word.partition("=")[0]))
            is_text = word in _TAKES_TEXT
        elif word[:1] == "-" and len(word) > 1:
            letters, message, rest = word[1:].partition("m") if words[0] == "git" else (word[1:], "", "")
            options.update(f"-{letter}" for letter in letters + message)
            is_text = bool(message) and not rest
        else:
            arguments.append(word)
    return arguments, options


def _only_looks(words: Words, ban: Ban) -> bool:
    arguments, options = _split(without_global_options(words))
    options.update({"-WhatIf"} & set(words))
    is_listing = words[0] == "git" and arguments[1:2] in (["list"], ["show"]) and arguments[1] not in ban.words
    return is_listing or bool((_ONLY_LOOKS & options) - set(ban.words))


def _targets(words: Words) -> list[str]:
    """The branches that a push names."""
    arguments, _ = _split(without_global_options(words))
    named = arguments[2:] if arguments[:1] == ["push"] else []
    return [name.rpartition(":")[2].removeprefix("refs/heads/").lstrip("+") for name in named if name != "HEAD"]
