"""The `record` command, and its questions about a game that lies on the table."""

import io
import os
import re
import shutil
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import TYPE_CHECKING, Any

import click

from ..draw.text import COLUMNS, Style, printable, safe_lines, wrapped
from ..errors import LineDiceError, UsageError
from ..i18n import Message, Text
from . import context, options
from .games import file_and_players, saved, table_options
from .hints import command_for
from .output import confirm, emit, is_interactive, quoted, style_for, words

if TYPE_CHECKING:
    from prompt_toolkit.key_binding import KeyPressEvent

    from ..games.creation import GameOptions
    from ..games.tabletop import Recording, Sighting
    from ..rules.game import Hand, Player

BACK, UNKNOWN = "-", "?"
_FACE_KEYS = "abcdef"
_PATH, _ARROW, _FIRST_HAND = range(3)
"""The places of the questions."""
# The keys that ask where the arrows point, with the answer that each one types.
_CURSOR_KEYS = {
    "up": Message("record.ahead"),
    "right": Message("record.right"),
    "down": Message("record.back"),
    "left": Message("record.left"),
}

Screen = Callable[[str], list[str]]
"""The lines above the prompt, for what has been typed so far."""
Keys = dict[str, Callable[["KeyPressEvent"], None]]


@click.command()
@click.argument("names", metavar="[FILE] PLAYER...", nargs=-1)
@click.option("--path", metavar="STEPS")
@click.option("--arrow", metavar="WAY")
@click.option("--left-over", multiple=True, metavar="DICE")
@click.option("--winner", metavar="NAME")
@table_options
@options.unicode_option
def record(
    names: tuple[str, ...],
    path: str | None,
    arrow: str | None,
    left_over: tuple[str, ...],
    winner: str | None,
    unicode: bool,
    no_lookup: bool,
    **given: Any,
) -> None:
    from ..games.creation import GameOptions, with_my_address
    from ..games.storage import GameRef

    game_options, style = GameOptions(**given), style_for(unicode)
    file, players, found = file_and_players(names, no_lookup)
    if file and file != "-" and os.path.lexists(file):
        raise LineDiceError(Message("new.file-exists")).in_file(file)
    terminal = _Terminal(err=file == "-")
    if not players and path is None:
        typed = terminal.ask(lambda _: style.prose(Message("record.ask-players"))) or ""
        _, players, found = file_and_players((*filter(str.strip, typed.split(",")),), no_lookup)
    if not players:
        raise UsageError(Message("record.name-the-players"))
    players = with_my_address(players, game_options, context.me())

    interview = _Interview(players, game_options, terminal, style, arrow, left_over, winner)
    recording = interview.held() if path is None else interview.told(path)
    if not interview.is_shown:
        emit(_outcome(recording, style, with_table=file != "-"), err=file == "-")
    try:
        file = saved(recording.record, file, context.me(), found)
    except LineDiceError:
        # The answers would otherwise have to be typed again.
        if path is None:
            saved(recording.record, "-", context.me(), [Message("record.not-saved")])
        raise
    if file:
        emit([Message("record.saved", file=file)])
        if recording.record.header.setup.has_hands:
            emit([Message("record.review-it", command=command_for("review", GameRef(file)))])


def _outcome(
    recording: "Recording", style: Style, *, with_table: bool = True, height: int | None = None
) -> list[str]:
    from ..draw.diagram import diagram, scene_of
    from ..draw.screen import status_of

    record = recording.record
    told = [line for text in (*recording.notes, status_of(record)) for line in style.prose(text)]
    room = height and max(height - len(told) - 2, 5)
    return [*diagram(scene_of(record.game), style, height=room), "", *told] if with_table else told


class _Terminal:
    """Redraws a screen at each key. Where it cannot, as in a pipe, it prints one for each line."""

    def __init__(self, *, err: bool) -> None:
        self.is_live = is_interactive() and os.environ.get("TERM") != "dumb"
        self.has_ended = False
        self.typed = ""
        """What stood in the line when it was last drawn."""
        self._err = err
        if isinstance(sys.stdin, io.TextIOWrapper):
            # As for arguments, so that a name in another encoding is read, and nothing is lost.
            sys.stdin.reconfigure(errors="surrogateescape")

    @property
    def height(self) -> int | None:
        return shutil.get_terminal_size().lines - 1 if self.is_live else None

    @property
    def width(self) -> int:
        columns = shutil.get_terminal_size().columns - 1 if self.is_live else COLUMNS
        return min(max(columns, 20), COLUMNS)

    def ask(self, screen: Screen, kept: str = "", keys: Keys | None = None) -> str | None:
        """None once the input has ended. Only a live line starts with `kept`."""
        if self.is_live:
            return self._ask_live(screen, kept, keys or {})
        if not self.has_ended:
            emit(["", *screen("")], err=self._err)
            click.echo("> ", nl=False, err=self._err)
            self.has_ended = not (line := sys.stdin.readline())
            if not sys.stdin.isatty():
                emit([line.strip()], err=self._err)
        return None if self.has_ended else line.strip()

    def _ask_live(self, screen: Screen, kept: str, keys: Keys) -> str:
        from prompt_toolkit import ANSI, PromptSession
        from prompt_toolkit.filters import Condition
        from prompt_toolkit.key_binding import KeyBindings

        def message() -> ANSI:
            self.typed = session.default_buffer.text
            return ANSI("\n".join([*map(printable, screen(self.typed)), "> "]))

        bindings = KeyBindings()
        is_untouched = Condition(lambda: session.default_buffer.text == kept)
        bindings.add(BACK, filter=is_untouched)(lambda event: event.app.exit(result=BACK))
        for key, action in keys.items():
            bindings.add(key)(action)
        session: PromptSession[str] = PromptSession(
            message, key_bindings=bindings, erase_when_done=True
        )
        try:
            return session.prompt(default=kept).strip()
        except EOFError:
            raise click.Abort from None


def _take_back_a_die(event: "KeyPressEvent") -> None:
    """A whole word goes at once, and a mistyped one letter by letter."""
    from ..notation.path import read_path

    before = event.current_buffer.document.text_before_cursor
    reading = read_path(before)
    event.current_buffer.delete_before_cursor(1 if reading.slip else len(before) - reading.last_at)


def _answer_with(text: Text, event: "KeyPressEvent") -> None:
    event.current_buffer.text = words(text)
    event.current_buffer.cursor_position = len(event.current_buffer.text)


def _hand_in(text: str) -> "Hand":
    """The keys under the pictures, or a hand as `--left-over` takes it."""
    from ..notation.path import read_hand
    from ..rules.faces import FACES

    def faces(keys: re.Match[str]) -> str:
        return " ".join(FACES[_FACE_KEYS.index(key)] for key in keys[0].lower())

    return read_hand(re.sub(rf"(?i)(?<![^\W\d])[{_FACE_KEYS}]+(?![^\W\d])", faces, text))


class _Interview:
    """Keeps each answer as it was typed, so that any of them can be gone back to and changed."""

    def __init__(
        self,
        players: list["Player"],
        game_options: "GameOptions",
        terminal: _Terminal,
        style: Style,
        arrow: str | None,
        left_over: tuple[str, ...],
        winner: str | None,
    ) -> None:
        from ..games import tabletop
        from ..games.creation import winning_seat
        from ..notation.path import heading_for, read_hand
        from ..rules.game import spell_hand

        self._players, self._options = players, game_options
        self._terminal, self._style = terminal, style
        self._setup = tabletop.bare_setup(players, game_options)
        if left_over and len(left_over) != len(players):
            raise UsageError(Message("record.left-over-for-each", times=len(players)))
        if winner is not None:
            winning_seat(self._setup, winner)
        self._path, self._arrow, self._winner = "", arrow or "", winner
        self._left_over = [spell_hand(read_hand(text)) for text in left_over]
        self._left_over = self._left_over or [UNKNOWN] * len(players)
        if arrow:
            heading_for(arrow)
        self._questions: list[Callable[[], bool]] = [self._ask_path, self._ask_arrow]
        self._questions += [partial(self._ask_left_over, seat) for seat in range(len(players))]
        self._answered = {_ARROW} if arrow else set()
        self._answered |= set(range(_FIRST_HAND, _FIRST_HAND + len(left_over)))
        self._remark: Text | None = None
        """Shown with the next question."""
        self.is_shown = False
        """Whether the finished game is on the screen."""

    def told(self, path: str) -> "Recording":
        """With no questions."""
        self._path = path
        if self._sighting().path.fault:
            emit(self._table(path, None), err=True)
        return self._recording()

    def held(self) -> "Recording":
        if _FIRST_HAND not in self._answered:
            self._left_over = [""] * len(self._players)
        try:
            return self._until_right()
        except (KeyboardInterrupt, click.Abort, LineDiceError):
            if steps := self._sighting().path.steps:
                path = quoted(_spelled(steps))
                emit(["", Message("record.so-far"), f"  --path {path}"], err=True)
            raise

    def _until_right(self) -> "Recording":
        first = _PATH
        while True:
            self._ask_from(first)
            self._answered.clear()
            try:
                recording = self._completed()
            except LineDiceError as error:
                if self._terminal.has_ended:
                    raise
                first = _FIRST_HAND if self._sighting().left_over else _PATH
                self._remark, self._winner = error.text, None
                continue
            if recording and self._is_confirmed(recording):
                return recording
            first, self._winner = _PATH, None

    def _is_confirmed(self, recording: "Recording") -> bool:
        if not self._terminal.is_live:
            return True
        emit(_outcome(recording, self._style, height=self._terminal.height))
        self.is_shown = True
        return confirm(Message("record.save-it"), default=True)

    def _ask_from(self, at: int) -> None:
        step = 1
        while at < len(self._questions):
            if step < 0:
                self._answered.discard(at)
            if self._is_due(at):
                step = 1 if self._questions[at]() else -1
            at = max(at + step, 0)

    def _is_due(self, at: int) -> bool:
        if at in self._answered:
            return False
        if at == _ARROW:
            return self._sighting().path.has_curve
        return UNKNOWN not in self._left_over[: max(at - _FIRST_HAND, 0)]

    def _sighting(self) -> "Sighting":
        from ..games.tabletop import Sighting, walk
        from ..notation.path import heading_for

        heading = heading_for(self._arrow) if self._arrow else None
        hands = () if UNKNOWN in self._left_over else tuple(map(_hand_in, self._left_over))
        return Sighting(walk(self._path, self._setup), heading, hands, self._winner)

    def _recording(self, size: int | None = None) -> "Recording":
        from ..games.tabletop import recorded

        game_options = self._options._replace(dice=size) if size else self._options
        return recorded(self._players, game_options, self._sighting())

    def _completed(self) -> "Recording | None":
        """With the questions that depend on all the other answers. None to go back to those."""
        from ..games.tabletop import dice_each

        seen, size = self._sighting(), None
        if seen.left_over and not (self._options.dice or self._options.quick):
            counted = dice_each(self._setup, seen)
            if counted and counted != self._setup.hand_size and self._is_size(counted):
                size = counted
        recording = self._recording(size)
        if recording.needs_winner and not self._ask_winner(recording):
            return None
        return self._recording(size)

    def _answer(
        self,
        screen: Screen,
        check: Callable[[str], object],
        kept: str = "",
        keys: Keys | None = None,
    ) -> str | None:
        """Asks until `check` takes the answer, or that is `BACK`, or the input ends."""
        while (text := self._terminal.ask(screen, kept, keys)) not in (None, BACK):
            assert text is not None
            try:
                check(text)
            except LineDiceError as error:
                self._remark, kept = text and error.text, text
            else:
                break
        self._remark = None
        return text

    def _prose(self, *texts: Text | None) -> list[str]:
        lines = (line for text in texts if text for line in safe_lines(text, self._style.language))
        return [part for line in lines for part in wrapped(line, self._terminal.width)]

    def _table(self, path: str, taken: int | None, arrow: str = "") -> list[str]:
        """In the room that `taken` other lines leave on the screen."""
        from ..draw.diagram import diagram
        from ..games.tabletop import sketch, walk
        from ..notation.path import heading_for

        heading = None
        with suppress(UsageError):
            heading = heading_for(arrow)
        scene, _ = sketch(walk(path, self._setup), heading)
        height = self._terminal.height
        room = max(height - taken, 4) if height and taken else None
        style = self._style._replace(width=self._terminal.width)
        return diagram(scene, style, legend=False, height=room)

    def _ask_path(self) -> bool:
        """An Enter after no new die ends it."""
        from ..games.tabletop import walk

        terminal, is_checked = self._terminal, bool(self._path)
        while True:
            before = self._path
            start = "" if terminal.is_live else f"{before} "
            screen = partial(self._path_screen, start, before if is_checked else None)
            try:
                text = terminal.ask(screen, before, {"backspace": _take_back_a_die})
            except (KeyboardInterrupt, click.Abort):
                self._path = start + terminal.typed
                raise
            path, self._remark = walk(start + (text or ""), self._setup), None
            if text == BACK:
                self._path = _spelled(walk(before, self._setup).steps[:-1])
            elif terminal.is_live:
                self._path = text or ""
            else:
                self._path, self._remark = (
                    _spelled(path.steps),
                    path.fault.text if path.fault else None,
                )
            is_checked = True
            is_whole = path.dice > bool(self._setup.start) and not path.fault
            if text is None or (self._path == before and text != BACK and is_whole):
                return True

    def _path_screen(self, start: str, entered: str | None, typed: str) -> list[str]:
        from ..games.tabletop import sketch, walk
        from ..notation.path import begins_a_word, read_path

        text = start + typed
        path, slip = walk(text, self._setup), read_path(text).slip
        is_typing = text.strip() != entered and bool(slip) and begins_a_word(text.split()[-1])
        news: Text | None = None
        if path.fault and not is_typing:
            news = path.fault.text
        elif path.dice and text.strip() == entered:
            news = Message("record.is-that-all", count=path.dice)
        elif path.is_loop:
            news = Message("record.loop-closed")
        elif passed := sketch(path)[1]:
            news = Message("record.runs-over", count=len(passed))
        elif path.dice:
            news = Message("record.dice-so-far", count=path.dice)
        keys = (
            Message("record.path-keys") if self._terminal.is_live else Message("record.path-lines")
        )
        ask = (
            Message("record.ask-path-of-five") if self._setup.start else Message("record.ask-path")
        )
        above = self._prose(ask, Message("record.path-steps"), keys)
        above = above if self._terminal.is_live or not path.dice else []
        below = self._prose(self._remark, news)
        return [
            *above,
            *self._table(text, len(above + below) + 1 + len(typed) // self._terminal.width),
            *below,
        ]

    def _ask_arrow(self) -> bool:
        from ..notation.path import LEFT_TURN, RIGHT_TURN, heading_for

        # The question is about the first die, which a long path would push off the screen.
        steps = self._sighting().path.steps
        first_curve = min((steps + turn).index(turn) for turn in (LEFT_TURN, RIGHT_TURN))
        start = _spelled(steps[: max(first_curve + 1, 3)])

        def screen(typed: str) -> list[str]:
            below = self._prose(self._remark, Message("record.ask-arrow"))
            return [*self._table(start, len(below) + 1, typed), *below]

        keys: Keys = {key: partial(_answer_with, text) for key, text in _CURSOR_KEYS.items()}
        text = self._answer(screen, heading_for, self._arrow, keys)
        if text and text != BACK:
            self._arrow = text
        return text != BACK

    def _ask_left_over(self, seat: int) -> bool:
        from ..draw.screen import keyed_faces

        def screen(typed: str) -> list[str]:
            hand = None
            with suppress(LineDiceError):
                hand = _hand_in(typed)
            ask = Message("record.ask-left-over", name=self._players[seat].name)
            return [
                *self._prose(self._remark, ask),
                "",
                *keyed_faces(_FACE_KEYS, hand, self._style),
                "",
                *self._prose(Message("record.left-over-keys")),
            ]

        kept = self._left_over[seat].strip(UNKNOWN)
        text = self._answer(screen, lambda text: text == UNKNOWN or _hand_in(text), kept)
        if text != BACK:
            self._left_over[seat] = UNKNOWN if text is None else text
        return text != BACK

    def _is_size(self, size: int) -> bool:
        question = Message("record.ask-size", size=size, usual=self._setup.hand_size)
        return not self._terminal.has_ended and confirm(question, default=False)

    def _ask_winner(self, recording: "Recording") -> bool:
        from ..games.creation import winning_seat

        names = [player.name for player in self._players]
        by_number = {str(number): name for number, name in enumerate(names, 1)}
        outcome = recording.record.game.outcome

        def screen(_typed: str) -> list[str]:
            default = (
                Message("record.winner-default", name=names[outcome.winner])
                if outcome
                else Message("record.winner-none")
            )
            choices = [f"  {number}  {name}" for number, name in by_number.items()]
            return self._prose(self._remark, Message("record.ask-winner"), *choices, default)

        text = self._answer(
            screen, lambda text: text and winning_seat(self._setup, by_number.get(text, text))
        )
        if text and text != BACK:
            self._winner = by_number.get(text, text)
        return text != BACK


def _spelled(steps: str) -> str:
    from ..notation.path import OUT

    return " ".join("out" if step == OUT else step for step in steps)
