"""The review that takes a minute: the likeliest guesses as one checklist in the terminal."""

import textwrap
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from prompt_toolkit import Application, prompt
from prompt_toolkit.formatted_text import StyleAndTextTuples
from prompt_toolkit.key_binding import KeyBindings, KeyPressEvent
from prompt_toolkit.layout import FormattedTextControl, HSplit, Layout, ScrollOffsets, Window

from hubtool.editing.transaction import read_hub
from hubtool.hub.location import Hub
from hubtool.terminal import counted, printable, say
from hubtool.text.words import same, shorten
from hubtool.triage.outcomes import Decision, Result, decide
from hubtool.triage.policy import is_in_triage
from hubtool.triage.queue import Entry, Scope, guess_entries

_Mark = Literal["", "confirm", "discard"]
_Exit = Literal["save", "reword", "cancel", "interrupt"]

_QUESTION = "Which of these are rules of yours? The agent is told only those that you tick."
_KEYS = "↑↓ move   space tick   r reword   d drop   enter save   esc cancel"
_BOXES: dict[_Mark, tuple[str, str]] = {
    "": ("[ ]", ""),
    "confirm": ("[x]", "fg:ansigreen"),
    "discard": ("[-]", "fg:ansired strike"),
}
_INDENT = " " * 6
_WIDEST = 120


@dataclass
class _Row:
    entry: Entry
    text: str
    mark: _Mark = ""

    def lines(self, width: int, *, is_current: bool) -> StyleAndTextTuples:
        """The rule is never cut. The words around it are, except in the current row."""
        box, style = _BOXES[self.mark]
        lead = f"{'>' if is_current else ' '} {box} "
        rule = textwrap.fill(printable(self.text), width, initial_indent=lead, subsequent_indent=_INDENT)
        quote = self.entry.evidence[0] if self.entry.evidence else None
        around = [f"Assistant: {self.entry.before}"] if self.entry.before else []
        if quote:
            when = f"{quote.day}{self.entry.project and f' in {self.entry.project}'}"
            around.append(
                f"You said so on {when}." if same(quote.quote, self.text) else f'You, {when}: "{quote.quote}"'
            )
        room = width - len(_INDENT)
        shown = (textwrap.fill(line, room) if is_current else shorten(line, room) for line in map(printable, around))
        details = textwrap.indent("".join(f"{line}\n" for line in shown), _INDENT)
        return [(f"{style} bold" if is_current else style, f"{rule}\n"), ("" if is_current else "dim", details)]


class _Checklist:
    def __init__(self, entries: Sequence[Entry]) -> None:
        self.rows = [_Row(entry, entry.text) for entry in entries]
        self._current = 0

    def ask(self) -> _Exit:
        while (answer := self._application().run()) == "reword":
            row = self.rows[self._current]
            try:
                text = prompt("The rule (leave it empty to go back): ", default=printable(row.text)).strip()
            except EOFError:
                continue
            except KeyboardInterrupt:
                return "interrupt"
            if text:
                row.text, row.mark = text, "confirm"
        return answer

    def _application(self) -> Application[_Exit]:
        keys = KeyBindings()

        @keys.add("up")
        @keys.add("down")
        def move(event: KeyPressEvent) -> None:
            self._current = (self._current + (1 if event.key_sequence[0].key == "down" else -1)) % len(self.rows)

        @keys.add(" ")
        @keys.add("d")
        def toggle(event: KeyPressEvent) -> None:
            row = self.rows[self._current]
            mark: _Mark = "discard" if event.data == "d" else "confirm"
            row.mark = "" if row.mark == mark else mark

        exits: dict[str, _Exit] = {"enter": "save", "r": "reword", "escape": "cancel", "c-c": "interrupt"}
        for key, answer in exits.items():
            keys.add(key)(lambda event, answer=answer: event.app.exit(result=answer))

        def rows() -> StyleAndTextTuples:
            width = max(min(application.output.get_size().columns - 1, _WIDEST), 20)
            shown: StyleAndTextTuples = []
            for number, row in enumerate(self.rows):
                shown += [("[SetCursorPosition]", "")] * (number == self._current)
                shown += row.lines(width, is_current=number == self._current)
            return shown

        def line(text: str) -> Window:
            return Window(FormattedTextControl(text), style="bold", wrap_lines=True, dont_extend_height=True)

        listed = FormattedTextControl(rows, focusable=True, show_cursor=False)
        body = Window(listed, wrap_lines=True, dont_extend_height=True, scroll_offsets=ScrollOffsets(bottom=6))
        layout = Layout(HSplit([line(_QUESTION), body, line(f"{_KEYS}   ({len(self.rows)} in all)")]))
        application: Application[_Exit] = Application(layout, key_bindings=keys, erase_when_done=True)
        return application


def review_guesses(hub: Hub, *, dry_run: bool = False) -> list[Result]:
    """Ask about the likeliest ten, if there are any. It needs a terminal."""
    results: list[Result] = []
    ask_checklist(hub, guess_entries(read_hub(hub).memories, Scope()), results, dry_run=dry_run)
    return results


def ask_checklist(hub: Hub, entries: Sequence[Entry], results: list[Result], *, dry_run: bool) -> None:
    """Adds to `results`, also when Ctrl-C ends it: the marks made by then are saved."""
    if not entries:
        return
    checklist = _Checklist(entries)
    answer = checklist.ask()
    memories = read_hub(hub).memories  # one may have been closed elsewhere meanwhile
    decisions = [
        Decision(row.entry.memory, row.mark, text=row.text if row.text != row.entry.text else "")
        for row in checklist.rows
        if row.mark and answer != "cancel" and is_in_triage(memories.find(row.entry.memory))
    ]
    results += decide(hub, decisions, dry_run=dry_run) if decisions else []
    ticked = sum(decision.action == "confirm" for decision in decisions)
    counts = f"{counted(ticked, 'rule')} confirmed, {len(decisions) - ticked} dropped"
    say(f"{'Dry run, nothing written: ' * dry_run}{counts}, {len(entries) - len(decisions)} left for `hubtool triage`.")
    if answer == "interrupt":
        raise KeyboardInterrupt
