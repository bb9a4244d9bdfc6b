"""Whether a command is one that a rule forbids. Every spelling was listed beforehand, so that this is quick."""

from collections.abc import Sequence
from typing import NamedTuple

from hubtool.text.shell import Call, Words, program, without_global_options

ANY = "*"  # in place of the program

_INTERPRETERS = frozenset(("sh", "bash", "zsh", "python", "python3", "node", "ruby", "pwsh"))
_ONLY_LOOKS = frozenset(("--help", "--version", "--dry-run", "--abort"))
_TAKES_TEXT = frozenset(("--message", "--title", "--body", "--grep", "--author"))


class Ban(NamedTuple):
    words: Sequence[str]  # the program, and the arguments and options that it must not have together
    unless: Sequence[Sequence[str]] = ()  # calls that the rule asks for, though they have those words
    branches: Sequence[str] = ()  # if it holds only for these


def offence(bans: Sequence[Ban], call: Call, branch: str) -> str:
    """The call without its messages, if one of the bans forbids it on that branch."""
    layers = [*call.layers]
    if layers and layers[-1][0] in _INTERPRETERS and layers[-1][1:] and "." in layers[-1][1]:
        layers.append((program(layers[-1][1]), *layers[-1][2:]))  # the script that it runs
    for ban in bans:
        words = next((words for words in layers if _fits(ban.words, words)), None)
        if not words or any(_fits(excuse, layer) for excuse in ban.unless for layer in layers):
            continue
        arguments, options = _split(without_global_options(words))
        if _is_harmless(words, arguments, options - set(ban.words), ban):
            continue
        if not ban.branches or not set(ban.branches).isdisjoint(_targets(arguments, options, branch, ban)):
            return " ".join([words[0], *arguments, *sorted(option for option in options if "=" not in option)])
    return ""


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


def _is_harmless(words: Words, arguments: list[str], options: set[str], ban: Ban) -> bool:
    """It only looks, rehearses or backs out; or it is the `cat` that quotes a here-document."""
    if words[0] != "git":
        return not _ONLY_LOOKS.isdisjoint(options) or "-WhatIf" in words or words == ("cat",)
    is_listing = arguments[1:2] in (["list"], ["show"]) and arguments[1] not in ban.words
    is_rehearsal = "-n" in options and arguments[:1] in (["push"], ["clean"], ["add"], ["rm"])
    return is_listing or is_rehearsal or not _ONLY_LOOKS.isdisjoint(options)


def _targets(arguments: list[str], options: set[str], branch: str, ban: Ban) -> Sequence[str]:
    """The branches to which a call of git adds."""
    if arguments[:1] == ["merge"] and arguments[1:] in ([], ["@{u}"], [f"origin/{branch}"], [f"upstream/{branch}"]):
        return []  # it only catches up
    if arguments[:1] != ["push"]:
        return [branch]
    if named := [name.lstrip("+").rpartition(":")[2].removeprefix("refs/heads/") for name in arguments[2:]]:
        return [branch if name in ("HEAD", "@") else name for name in named]
    return ban.branches if options & {"--all", "--mirror"} else [] if "--tags" in options else [branch]
