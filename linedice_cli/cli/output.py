"""Everything that commands print goes through here, so that no file can steer the terminal."""

import os
import re
import sys
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

import click

from ..draw.text import (
    COLUMNS,
    Drawn,
    Style,
    padded,
    printable,
    quoted,
    safe_lines,
    width_of,
    wrapped,
)
from ..errors import FileError, LineDiceError, UsageError
from ..i18n import Message, Text
from . import context

__all__ = [
    "Progress", "confirm", "emit", "emit_fault", "finish", "is_interactive", "progress", "quoted",
    "report", "say", "style_for", "warn", "words",
]  # fmt: skip

_FAULT_WITH_PLACE = r":\d+:\d+: (?:error|warning)\["


def style_for(unicode: bool | None = None, width: int | None = None, *, err: bool = False) -> Style:
    """`unicode` is by default as the settings say. `width` 0 stands for no limit."""
    unicode = context.settings().unicode if unicode is None else unicode
    is_terminal = (sys.stderr if err else sys.stdout).isatty() and os.environ.get("TERM") != "dumb"
    colour = is_terminal and "NO_COLOR" not in os.environ
    return Style(
        unicode, colour, COLUMNS if width is None else width or sys.maxsize, context.language()
    )


def words(text: Text) -> str:
    """In the language of the person at this terminal."""
    return text if isinstance(text, str) else context.language()(text)


def emit(lines: Iterable[Text], *, err: bool = False) -> None:
    """Print lines as they are: results, or with `err` messages."""
    if text := "".join(_shown(line) + "\n" for line in lines):
        click.echo(text, nl=False, err=err)


def _shown(text: Text) -> str:
    if isinstance(text, str):
        return printable(text)
    return "\n".join(safe_lines(text, context.language()))


def say(*sentences: Text, err: bool = False) -> None:
    """Print prose, wrapped."""
    style = Style(language=context.language())
    emit((line for text in sentences for line in style.prose(text)), err=err)


def warn(*warnings: Text | None) -> None:
    emit_fault(f"warning: {words(text)}" for text in warnings if text)


def emit_fault(lines: Iterable[str]) -> None:
    """Print faults and warnings, wrapped. Source lines and diagrams keep their shape."""
    emit((part for line in lines for part in _wrapped_fault(line)), err=True)


def _wrapped_fault(line: str) -> list[str]:
    if isinstance(line, Drawn) or len(line) <= COLUMNS or line.startswith("    "):
        return [line]
    # An editor or a script that reads FILE:LINE:COLUMN wants all of the fault in that line.
    if re.search(_FAULT_WITH_PLACE, line) and not sys.stderr.isatty():
        return [line]
    return wrapped(printable(line), hanging="  ")


def report(error: LineDiceError, mover: int | None = None) -> int:
    """Print a fault, and return the exit status that it calls for.

    Its game is drawn as the running command's options ask, and as the user may see it. One who
    has no seat in it sees what `mover` does, by default the player to move.
    """
    from ..draw.screen import fault_lines

    given = click.get_current_context().params
    seat = context.me(given.get("acting_as")).seat_in(error.game.setup) if error.game else None
    style = style_for(given.get("unicode"), given.get("width"), err=True)
    emit_fault(fault_lines(error, style, mover if seat is None else seat))
    return 2 if isinstance(error, FileError | UsageError) else 1


def finish(status: int) -> None:
    if status:
        raise click.exceptions.Exit(status)


def is_interactive() -> bool:
    return sys.stdin.isatty() and sys.stdout.isatty()


def confirm(question: Text, *, default: bool | None = None) -> bool:
    """Ask until the answer is yes or no, in my language or in English."""
    yes, no = (words(text).split() for text in (Message("cli.yes"), Message("cli.no")))
    answers = {"y": True, "yes": True, "n": False, "no": False, "": default}
    answers |= dict.fromkeys(yes, True) | dict.fromkeys(no, False)
    keys = (yes[0].upper() if default else yes[0], no[0].upper() if default is False else no[0])
    shown = _shown(question)
    while True:
        typed = click.prompt(f"{shown} [{'/'.join(keys)}]", default="", show_default=False)
        if (answer := answers.get(typed.strip().lower())) is not None:
            return answer
        say(Message("cli.say-yes-or-no", yes=yes[-1], no=no[-1]))


class Progress:
    """One line on a terminal's standard error, which makes way for other output."""

    def __init__(self) -> None:
        self.is_shown = sys.stderr.isatty()
        self._length = 0
        self._drawn_at = 0.0

    def update(self, what: Text, share: float | None = None) -> None:
        if not self.is_shown or (self._length and time.monotonic() - self._drawn_at < 0.1):
            return
        text = printable(words(what))
        if share is not None:
            share = min(share, 1)
            text = f"[{'#' * round(24 * share):-<24}] {share:4.0%}  {text}"
        click.echo("\r" + padded(text, self._length), nl=False, err=True)
        self._length, self._drawn_at = width_of(text), time.monotonic()

    def clear(self) -> None:
        if self._length:
            click.echo(f"\r{' ' * self._length}\r", nl=False, err=True)
            self._length = 0


@contextmanager
def progress() -> Iterator[Progress]:
    line = Progress()
    try:
        yield line
    finally:
        line.clear()
