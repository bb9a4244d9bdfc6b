"""Words the failures that have the same shape in every tool: something is missing, unknown or forbidden."""

import re
from collections.abc import Callable

from hubtool.extract.calls import INTERPRETERS, PROJECT_TOOLS, SCRIPT_RUNNERS, flags, has_flag, package_of, subject
from hubtool.extract.learnings.diagnosis import IN_ANOTHER_SYSTEM, RED, Case, Diagnosis, Proof, quote, symptoms, workers
from hubtool.text.shell import Call, Words, program, without_global_options

_INSTALL = "in a fresh checkout, install the dependencies first"
_FETCHERS = ("npx", "bunx", "pnpm", "uv", "poetry", "bundle")  # they look among the project's dependencies
_PROBES = ("which", "type", "where", "command")
_FORBIDS = re.compile(
    r"(?i)block|forbid|denied|prohibit|not (?:allowed|permitted)|disallow|instead|never|do not|don't|must|\buse\b|禁止"
)
_ADVISES = re.compile(r"(?i)instead|never|do not|don't|must|\buse\b|forbidden|protected|direct")
_OFTEN_DENIED = re.compile(r"(?:rm|sudo|chmod|curl|wget|p?kill|git (?:push|reset|clean|rebase|stash))\b")
_PERSONAL_HOOK = re.compile(r"(?:~|HOME\}?\"?|/(?:home|Users)/[^/]+)/\.(?:claude|config|local)/|PLUGIN_ROOT")


def _program(case: Case) -> Diagnosis | None:
    name = program(case.group("name"))
    if name == "Python":  # the Windows stub does not say by which name it was called
        name = next((words[0] for _, words in case.layers() if words[0].startswith("python")), "python")
    if not re.fullmatch(r"[A-Za-z][\w.+-]+", name):
        return None
    if re.search(rf'"[^"]{{0,2000}}`{re.escape(name)}\b', case.command.text) and case.command.tool != "PowerShell":
        quirk = next(quirk for quirk in symptoms().quirk if quirk.key == "backticks")
        return Diagnosis(quirk.key, quirk.text, "none", of_machine=True)
    found = next(((call, words) for call, words in case.layers() if words[0] == name), None)
    key, fact = f"program {name}", f"`{name}` is not {'on PATH' if name in PROJECT_TOOLS else 'installed'}"
    if case.group("probe"):
        is_asked = any(words[0] in _PROBES and name in words for _, words in case.layers())
        return Diagnosis(key, fact, "return", "", name not in PROJECT_TOOLS, trigger=(name,)) if is_asked else None
    if not found:
        return _inner_program(case, name)
    if name in PROJECT_TOOLS and (runner := found[0].layers[0][0]) in _FETCHERS:
        return Diagnosis("dependencies", f"`{runner}` does not find `{name}`", "none", _INSTALL, False, *found, name)
    instead = symptoms().instead.get(name)
    if "is not recognized" in case.found[0] and name in symptoms().instead_in_powershell:
        key, fact = f"{key} PowerShell", f"PowerShell has no `{name}`"
        instead = symptoms().instead_in_powershell[name]
    proof: Proof = "none" if instead else "cure or repeat"
    advice = f"use `{instead}`" if instead else ""
    return Diagnosis(key, fact, proof, advice, name not in PROJECT_TOOLS, *found, name, (name,))


def _inner_program(case: Case, name: str) -> Diagnosis | None:
    """A script or a container wanted it. An unheard-of name may be any stray word of a file that the shell read."""
    busy = workers(case.calls)
    if not busy:
        return None
    for _, words in busy:
        if IN_ANOTHER_SYSTEM.match(line := " ".join(words)) and re.search(rf"\b{re.escape(name)}\b", line):
            place = "on the remote host" if words[0] == "ssh" else "in the container"
            return Diagnosis(f"remote {name}", f"`{name}` is not installed {place}", "return")
    call, words = next((each for each in busy if each[1][0] in SCRIPT_RUNNERS), busy[0])
    what = subject(words)
    if name in PROJECT_TOOLS:
        fact = f"`{' '.join(what)}` does not find `{name}`"
        return Diagnosis("dependencies", fact, "none", _INSTALL, False, call, words, name)
    if name not in symptoms().programs.split():
        return None
    fact = f"`{name}` is not installed, and `{' '.join(what)}` needs it"
    return Diagnosis(f"program {name}", fact, "return", "", True, name=name, trigger=what)


def _option(case: Case) -> Diagnosis | None:
    name, teller = case.group("name"), case.group("program")
    if name == "-":  # BSD's way to refuse any long option
        spellings = [flag for _, words in case.layers() if words[0] == teller for flag in flags(words) if "--" in flag]
    else:
        spellings = [name] if name[0] == "-" else [f"--{name}", f"-{name}"]
    suspects = [
        (flag, call, words)
        for flag in spellings
        for call, words in case.layers()
        if has_flag(words, flag) and teller in ("", words[0])
    ]
    if not suspects:
        return None
    flag, call, words = max(suspects, key=lambda each: (each[2][0] in case.found.string, each[0] in flags(each[2])))
    if words[0][0] == "@":
        return None  # a package, whose runner may be what refused
    what = subject(words) if has_flag(without_global_options(words), flag) else words[:1]
    shown = " ".join(what)
    instead = symptoms().instead.get(f"{shown} {flag}")
    usage = re.search(rf"(?mi)^usage: ([a-z]+) {re.escape(words[0])}\b", case.found.string)
    if usage and usage[1] not in case.command.text:  # a hook has rewritten the command
        fact = f"`{words[0]}` is run through a wrapper here, which refuses `{shown} {flag}`"
        return _refusal(f"option {shown} {flag}", fact, None, call, words, flag, (*what, flag))
    if "parameter name" in case.found[0]:
        given = next(each for each in flags(words) if has_flag(("", each), flag))
        instead = symptoms().instead_in_powershell.get(f"{shown} {given}")
    fact = f"`{shown}` has no `{flag}` option{' here' if instead or what != subject(words) else ''}"
    return _refusal(f"option {shown} {flag}", fact, instead, call, words, flag, (*what, flag))


def _subcommand(case: Case) -> Diagnosis | None:
    name = case.group("name")
    for call in case.calls:
        for words in call.layers if "/" not in name else ():
            plain = without_global_options(words)
            if name not in plain[1:5] or (len(what := subject(words)) < plain.index(name, 1)):
                continue
            what = (*what[: plain.index(name, 1)], name)
            if words != call.layers[-1] and words[0] != "rtk" and name in call.layers[-1][1:]:
                continue
            shown = " ".join(what)
            fact = f"`{shown}` does not exist{'' if is_installed(call, words) else ' here'}"
            return _refusal(f"subcommand {shown}", fact, symptoms().instead.get(shown), call, words, name, what)
    return None


def is_installed(call: Call, words: Words) -> bool:
    """Whether the program is the machine's, not one that the project builds or brings."""
    is_own = re.match(r"\.|[\w-]+/|/tmp/", call.words[0]) or words[0] in PROJECT_TOOLS or words[1:2] == ("run",)
    is_fetched = call.layers[0][0] in _FETCHERS and len(call.layers) > 1
    is_script = INTERPRETERS.fullmatch(words[0]) and len(subject(words)) > 1
    return not (is_own or is_fetched or is_script or (words[0] in SCRIPT_RUNNERS and words[1:2] == ("test",)))


def _refusal(key: str, fact: str, instead: str | None, call: Call, words: Words, name: str, what: Words) -> Diagnosis:
    """A look at the help, or at a program that is being written, proves little."""
    is_look = not {"--help", "--version", "version", "help"}.isdisjoint(words) or call.words[0].startswith("/tmp/")
    proof: Proof = "none" if instead else "return" if is_look else "cure or repeat"
    advice = f"use `{instead}`" if instead else ""
    return Diagnosis(key, fact, proof, advice, is_installed(call, words), call, words, name, what)


def _script(case: Case) -> Diagnosis | None:
    name = case.group("name")
    for call, words in case.layers():
        if name in words[1:] and words[0] in SCRIPT_RUNNERS:
            plain = without_global_options(words)
            runner = plain[:2] if plain[1:2] in (("run",), ("task",), ("exec",)) else plain[:1]
            package = package_of(words)
            runner = (runner[0], *package.split(), *(runner[1:] if package[:1] != "w" else ()))
            fact = f"`{' '.join(runner)} {'--bin ' if words[0] == 'cargo' else ''}{name}` does not exist here"
            key = script_key(name, words)
            return Diagnosis(key, fact, "cure or repeat", "", False, call, words, name, (words[0], name))
    return None


def script_key(name: str, words: Words) -> str:
    return f"script {name} {package_of(words)}".strip()


def _module(case: Case) -> Diagnosis | None:
    name = case.group("name")
    pythons = [(call, words) for call, words in case.layers() if re.match("py", words[0])]
    if "." in name or not (suspects := pythons or workers(case.calls)):
        return None  # a missing part of a package is code that is yet to be written
    if re.search(rf"\binstall\b[^\n;&|]* {re.escape(name)}\b", case.command.text):
        return None  # it was looked for, and then installed
    call, words = next((each for each in suspects if name in " ".join(each[1])), suspects[0])
    is_bare = bool(pythons) and call.words[0] == words[0] and words[0] != "pytest"
    if is_bare and name in symptoms().libraries.split():
        trigger: Words = (words[0], f"import {name}")
        fact = f"`{words[0]}` has no `{name}` module"
        return Diagnosis(f"module {name}", fact, "cure or repeat", "", True, call, words, name, trigger)
    what = words[:3] if words[1:2] == ("-m",) else subject(words)
    fact = f"`{what[0] if what[-1].endswith('.py') else ' '.join(what)}` cannot import `{name}`"
    trigger = what if len(what) > 1 or not is_bare else (*what, f"import {name}")
    return Diagnosis(f"module {name}", fact, "cure or return", "", False, call, words, name, trigger)


def _package(case: Case) -> Diagnosis | None:
    name, busy = case.group("name"), workers(case.calls)
    if not busy or not re.fullmatch(r"(?:@[\w.-]+/)?\w[\w.-]*", name) or "error TS" in case.found.string:
        return None
    call, words = busy[-1]
    fact = f"`{' '.join(subject(words))}` does not find the package `{name}`"
    return Diagnosis(f"package {name}", fact, "return", "", False, call, words, name)


def _path(case: Case) -> Diagnosis | None:
    """A program or an environment that is not where such things usually are."""
    name = case.group("name")
    if not re.search(r"venv/|env/(?:bin|Scripts)/|node_modules/\.bin/|^\./(?:gradlew|mvnw)|^/(?:usr|opt|bin)/", name):
        return None
    call = next((call for call in case.calls if name in call.words[:2]), None)
    if not call or (name[0] == "/" and not name.startswith(("/usr/", "/opt/", "/bin/"))):
        return None
    fact, words = f"`{name}` does not exist here", call.layers[0]
    return Diagnosis(f"path {name}", fact, "cure or return", "", name[0] == "/", call, words, name)


def _hook(case: Case) -> Diagnosis | None:
    rest = case.found.string[case.found.end() :]
    reason = case.group("reason").strip() or rest.strip().partition("\n")[0]
    if reason.startswith("[") and "]" not in reason:  # the hook's own script, cut short
        return None
    reason = re.sub(r"^\W*(?:\[.{0,500}?\]: )?\W*(?:(?i:blocked|denied|error):\s*)?", "", reason)
    is_clients = case.command.failed and not case.found.string.startswith("Exit code")
    if not is_clients or not _FORBIDS.search(case.found[0] + reason) or RED.search(reason + rest):
        return None
    said = quote(reason)
    call, words = _blamed(case, reason)
    what = _as_named(words, reason) if words else ()
    gist = " ".join(re.findall(r"[^\W\d_]+", re.sub(r"\S*/\S*", "", said.lower()))[:8])
    is_plain = bool(said) and bool(what or _ADVISES.search(reason)) and "execution failed" not in reason
    blocked = f"`{' '.join(what)}`" if what else "some commands" if words else f"some uses of {case.command.tool}"
    if not said and words:
        blocked = f"`{' '.join((*subject(words), *flags(words)))}`, in some forms at least"
    return Diagnosis(
        f"hook {words[0] if words and (what or not said) else 'tool'} {gist}",
        f"A hook blocks {blocked}" + (f': "{said}"' if said else ""),
        "none" if is_plain else "cure or return",
        of_machine=bool(_PERSONAL_HOOK.search(case.group("hook"))),
        call=call,
        words=words,
        trigger=(*subject(words), *flags(words)) if what else (),
        line=said,
    )


def _blamed(case: Case, reason: str) -> tuple[Call | None, Words]:
    """The call of which the reason speaks, or else the first that does anything."""
    said = re.findall(r"[\w-]+", reason.lower())
    layers = [(call, words) for call, words in case.layers() if words[0] != "cd"]
    busy = [words for _, words in workers(case.calls)]

    def fit(words: Words) -> tuple[int, bool]:
        return sum(word in said or word.lstrip("-") in said for word in (*subject(words), *flags(words))), words in busy

    return max(layers, key=lambda each: fit(each[1])) if layers else (None, ())


def _as_named(words: Words, reason: str) -> Words:
    """As much of the call as the reason speaks of. Its options stay unless some are named, for any may be the cause."""
    said, plain, given = set(re.findall(r"[\w-]+", reason)), without_global_options(words), flags(words)
    named = [flag for flag in given if flag in said or (len(flag) > 2 and flag.lstrip("-") in reason)]
    name, *subcommands = subject(words)
    if early := [flag for flag in given if flag not in flags(plain)]:
        return (name, *early[:1]) if early[0] in named else (name, early[0], "…", *subcommands) if name in said else ()
    if not (named or subject(words)[-1] in said or name in said - {"git"}):
        return ()
    return (name, *subcommands, *(named or given)[:2])


def _denied(case: Case) -> Diagnosis | None:
    """The client does not say which part of a command a deny rule matched, and it may have been a path or `-C`."""
    suspects = [words for _, words in case.layers() if _OFTEN_DENIED.match(" ".join(without_global_options(words)))]
    suspects = suspects or [words for _, words in workers(case.calls)]
    if not case.command.failed or len(set(map(subject, suspects))) != 1 or suspects[0][1:2] == ("-C",):
        return None
    what = (*subject(suspects[0]), *[flag for flag in flags(suspects[0]) if re.match("-r?f|--force|--hard", flag)][:1])
    return Diagnosis(
        f"denied {' '.join(what)}", f"The permission settings deny `{' '.join(what)}`", "cure or repeat", trigger=what
    )


EXPLAIN: dict[str, Callable[[Case], Diagnosis | None]] = {
    "program": _program,
    "option": _option,
    "subcommand": _subcommand,
    "script": _script,
    "module": _module,
    "package": _package,
    "path": _path,
    "hook": _hook,
    "denied": _denied,
}
