"""Reads a Bash or PowerShell command line as the programs that it would start. It runs and expands nothing.

The `tool` hook imports this before every command, so it imports nothing but `re`.
"""

import re

Words = tuple[str, ...]

_LONGEST = 200_000  # characters; the rest of a command is not read
_DEEPEST = 12  # substitutions and inner shells within each other

_OPERATOR = re.compile(r"&&|\|\||\|&|;;&?|[;|&\n()]")
_REDIRECT = re.compile(r"(?:\d?|&|\*)(?:<<<|<<-?|>>|>\||[<>]&|[<>](?!\())")
_PLAIN = re.compile(r"[^\s;&|()<>{}\"'`\\$]+")
_BARE_WORD = re.compile(rf"[ \t]*(?!#)({_PLAIN.pattern})(?!\S)")
_LITERAL = re.compile(r"[^\"'`\\$]+|.")  # within quotes
_ASSIGNMENT = re.compile(r"[A-Za-z_]\w*\+?=")
_KEYWORDS = frozenset("if then else elif do while until ! { } done fi esac end and or not begin".split())
_HEADERS = frozenset("for foreach case select function".split())
SHELLS = frozenset("bash sh zsh dash ksh fish".split())
_POWERSHELLS = frozenset(("pwsh", "powershell"))
_ENDINGS = (".exe", ".cmd", ".bat")

# Programs that start another, each with those of its options that take a value.
_WRAPPERS = {
    "sudo": "-u -g -h -p -C -D",
    "doas": "-u",
    "env": "-u -C",
    "nice": "-n",
    "timeout": "-k -s",
    "gtimeout": "-k -s",
    "xargs": "-I -n -P -L -d -E -s",
    "watch": "-n",
    "npx": "-p --package",
    "uvx": "--from --with --python",
    "uv run": "--with --python -p --project --directory --extra --group --package --env-file",
    "conda run": "-n --name -p --prefix",
    "pnpm exec": "",
    "pnpm dlx": "",
    "nix develop": "",
    **dict.fromkeys("time nohup command builtin exec stdbuf caffeinate noglob bunx pnpx rtk".split(), ""),
    **dict.fromkeys(("poetry run", "pipenv run", "pdm run", "pipx run", "bundle exec", "npm exec", "yarn dlx"), ""),
    **dict.fromkeys(("python -m", "python3 -m", "py -m", "rtk proxy"), ""),
}
_PACKAGE_TOOLS = frozenset("tsc eslint prettier jest vitest playwright prisma drizzle-kit next turbo wrangler".split())
# These start what follows `--`.
_LAUNCHERS = frozenset("mise doppler op dotenv dotenvx infisical aws-vault devbox".split())
# Options that stand before the subcommand and take a value.
_GLOBAL_OPTIONS = {
    "git": "-C -c --git-dir --work-tree --namespace",
    "npm": "--prefix -w --workspace",
    "pnpm": "-C --dir --filter -F",
    "yarn": "--cwd",
    "bun": "--cwd --filter",
    "make": "-C -f -j",
    "docker": "-H --host --context",
    "kubectl": "-n --namespace --context --kubeconfig",
    "helm": "-n --namespace --kube-context",
    "gh": "-R --repo",
    "aws": "--profile --region",
    "terraform": "",
    "goose": "-dir",
    "cargo": "--config -Z",
}


class Call:
    """One simple command, without its quotes and redirections."""

    __slots__ = ("after", "environment", "feeds", "is_silenced", "layers", "shells", "words")

    def __init__(self, after: str = "") -> None:
        self.words: Words = ()
        self.layers: list[Words] = []  # of its words
        self.environment: Words = ()  # the assignments before it
        self.after = after  # the operator before it
        self.feeds: Call | None = None  # the call that its output is piped to
        self.is_silenced = False  # its errors are redirected to a file
        self.shells: tuple[int, ...] = ()  # the subshells that it runs in, outermost first, each by where it starts


def layers_of(words: Words) -> list[Words]:
    """The call, then what each wrapper in it starts. A program is named without its folder."""
    found: list[Words] = []
    while words and len(found) < _DEEPEST:
        found.append(words := (program(words[0]), *words[1:]))
        words = _wrapped(words)
    return found


def program(word: str) -> str:
    name = word if word[:1] == "@" else word.replace("\\", "/").rpartition("/")[2] or word
    return name[:-4].lower() if name.lower().endswith(_ENDINGS) else name


def without_global_options(words: Words) -> Words:
    """`git -C web --no-pager log` as `git log`."""
    if words[0] not in _GLOBAL_OPTIONS:
        return words
    return (words[0], *_after_options(words[1:], _GLOBAL_OPTIONS[words[0]]))


def parse(text: str, powershell: bool = False) -> list[Call]:
    """Every call, including those in substitutions and inner shells. Broken syntax is read as far as it goes."""
    calls: list[Call] = []
    _Reader(text[:_LONGEST].replace("\r\n", "\n"), powershell, calls, 0, ()).read()
    return calls


def _wrapped(words: Words) -> Words:
    name = pair if (pair := " ".join(words[:2])) in _WRAPPERS else words[0]
    if name not in _WRAPPERS:
        if words[0] in ("pnpm", "yarn", "bun") and not _PACKAGE_TOOLS.isdisjoint(words[1:2]):
            return words[1:]
        if words[0] == "find":
            return next((words[at + 1 :] for at, word in enumerate(words) if word in ("-exec", "-execdir")), ())
        return words[words.index("--") + 1 :] if words[0] in _LAUNCHERS and "--" in words else ()
    if name == "command" and words[1:2] in (("-v",), ("-V",)):
        return ()
    rest = _after_options(words[name.count(" ") + 1 :], _WRAPPERS[name])
    start = 1 if name.endswith("timeout") else 0
    while start < len(rest) and _ASSIGNMENT.match(rest[start]):
        start += 1
    return rest[start:]


def _after_options(words: Words, valued: str) -> Words:
    at, takes_value = 0, valued.split()
    while at < len(words) and words[at].startswith(("-", "+")):
        at += 2 if words[at] in takes_value else 1
    return words[at:]


class _Reader:
    def __init__(self, text: str, powershell: bool, calls: list[Call], depth: int, shells: tuple[int, ...]) -> None:
        self.text, self.powershell, self.calls, self.depth, self.shells = text, powershell, calls, depth, shells
        self.escape = "`" if powershell else "\\"
        self.at = 0
        self.documents: list[tuple[str, Call]] = []  # here-documents that start on the next line

    def read(self, *, until_bracket: bool = False) -> None:
        text, call, words, brackets = self.text, Call(), list[str](), 0
        while self.at < len(text):
            char = text[self.at]
            if bare := _BARE_WORD.match(text, self.at):
                words.append(bare[1])
                self.at = bare.end()
            elif char != "\n" and char.isspace():
                self.at += 1
            elif text.startswith(self.escape + "\n", self.at):
                self.at += 2
            elif self.powershell and text.startswith("<#", self.at):
                self._take_until("#>")
            elif char == "#":
                self.at = end if (end := text.find("\n", self.at)) >= 0 else len(text)
            elif redirect := _REDIRECT.match(text, self.at):
                self.at = redirect.end()
                self._redirect(redirect[0], call)
            elif self.powershell and char == "(" and words and words[-1].startswith("-") and self.depth < _DEEPEST:
                words.append(self._substitution())
            elif (found := _OPERATOR.match(text, self.at)) or (self.powershell and char in "{}"):
                operator = found[0] if found else char
                self.at += len(operator)
                brackets += (operator == "(") - (operator == ")")
                if until_bracket and brackets < 0:
                    break
                if words:
                    self._finish(call, words)
                    piped, call, words = call, Call(operator), []
                    piped.feeds = call if operator in ("|", "|&") else None
                elif not call.after.strip("\n;()"):
                    call.after = operator
                if operator == "\n":
                    self._skip_documents()
                elif operator in "()" and not self.powershell:
                    self.shells = (*self.shells, self.at) if operator == "(" else self.shells[:-1]
            else:
                words.append(self._word())
        self._finish(call, words)

    def _finish(self, call: Call, words: list[str]) -> None:
        if self.powershell and words[1:2] == ["="]:
            words = [f"{words[0][5:]}=", *words[3:]] if words[0].lower().startswith("$env:") else words[2:]
        start = next((at for at, word in enumerate(words) if word not in _KEYWORDS), len(words))
        end = next((at for at in range(start, len(words)) if not _ASSIGNMENT.match(words[at])), len(words))
        call.environment, call.words, call.shells = tuple(words[start:end]), tuple(words[end:]), self.shells
        if (call.words or call.environment) and _HEADERS.isdisjoint(call.words[:1]):
            self.calls.append(call)
            if call.words:
                call.layers = layers_of(call.words)
                self._read_inner_shell(call.layers[-1])

    def _read_inner_shell(self, words: Words) -> None:
        name = words[0].lower()
        if name in ("eval", "invoke-expression", "iex"):
            self._read_also(" ".join(words[1:]), self.powershell)
        for at, word in enumerate(words[:-1]) if name in SHELLS or name in _POWERSHELLS or name == "cmd" else ():
            if name in SHELLS and word[:1] == "-" and word[1:].isalpha() and "c" in word:
                return self._read_also(words[at + 1], False)
            if name not in SHELLS and word.lower() in ("-c", "-command", "/c", "//c"):
                return self._read_also(" ".join(words[at + 1 :]), True)
        return None

    def _read_also(self, text: str, powershell: bool) -> None:
        if self.depth < _DEEPEST:
            _Reader(text, powershell, self.calls, self.depth + _DEEPEST // 3, (*self.shells, self.at)).read()

    def _redirect(self, operator: str, call: Call) -> None:
        while self.text[self.at : self.at + 1] in (" ", "\t"):
            self.at += 1
        target = self._word()
        if operator.lstrip("0123456789") in ("<<", "<<-"):
            self.documents.append((target, call))
        elif operator[0] in "2&*" and target != "1":
            call.is_silenced = True
        elif operator in (">", ">>"):
            call.is_silenced |= self.text.startswith(" 2>&1", self.at)

    def _skip_documents(self) -> None:
        documents, self.documents = self.documents, []
        for delimiter, call in documents:
            closing = re.compile(rf"^[ \t]*{re.escape(delimiter)}(?=[ \t]*$|\))", re.MULTILINE)
            end = closing.search(self.text, self.at)
            body = self.text[self.at : end.start() if end else None]
            self.at = end.end() if end else len(self.text)
            if call.words and call.layers[-1][0] in SHELLS and all(word[:1] == "-" for word in call.layers[-1][1:]):
                self._read_also(body, False)

    def _word(self) -> str:
        text, parts = self.text, []
        while self.at < len(text):
            char = text[self.at]
            if self.powershell and text[self.at : self.at + 3] in ("@'\n", '@"\n'):
                self.at += 3
                parts.append(self._take_until(f"\n{text[self.at - 2]}@"))
            elif plain := _PLAIN.match(text, self.at):
                parts.append(plain[0])
                self.at = plain.end()
            elif char == "'":
                self.at += 1
                parts.append(self._take_until("'"))
            elif char == '"':
                parts.append(self._quoted())
            elif text.startswith("$'", self.at) and not self.powershell:
                self.at += 1
                parts.append(self._quoted())
            elif char in "$`\\" or (char in "{}" and not self.powershell) or text.startswith(("<(", ">("), self.at):
                parts.append(self._special())
            else:
                break
        return "".join(parts)

    def _quoted(self) -> str:
        text, quote, parts = self.text, self.text[self.at], []
        self.at += 1
        while self.at < len(text) and (char := text[self.at]) != quote:
            if char == "\\" == self.escape and text[self.at + 1 : self.at + 2] not in "$`\\\n" + quote:
                parts.append(char)
                self.at += 1
            elif char == self.escape or (char in "$`" and quote == '"'):
                parts.append(self._special())
            elif literal := _LITERAL.match(text, self.at):
                parts.append(literal[0])
                self.at = literal.end()
        self.at += 1
        return "".join(parts)

    def _special(self) -> str:
        """An escaped character, a substitution as `$(…)`, a parameter as written, or else the character itself."""
        text, start = self.text, self.at
        self.at += 1
        if text[start] == self.escape:
            self.at += 1
            return text[start + 1 : self.at].strip("\n")
        if text[start] == "`":
            self._read_also(self._take_until("`"), False)
            return "$(…)"
        if text.startswith("${", start):
            return f"${self._take_until('}')}}}"
        if text[start] in "$<>" and text.startswith("(", self.at) and self.depth < _DEEPEST:
            return self._substitution()
        return text[start]

    def _substitution(self) -> str:
        """Read from an opening bracket to the one that closes it."""
        depth, shells = self.depth, self.shells
        self.at, self.depth, self.shells = self.at + 1, depth + 1, (*shells, self.at)
        self.read(until_bracket=True)
        self.depth, self.shells = depth, shells
        return "$(…)"

    def _take_until(self, closing: str) -> str:
        start, end = self.at, self.text.find(closing, self.at)
        self.at = end + len(closing) if end >= 0 else len(self.text)
        return self.text[start : end if end >= 0 else None]
