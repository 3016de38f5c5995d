"""The `play` command, and the screen that it shares with `puzzle`."""

import os
import shutil
import sys
from typing import TYPE_CHECKING, Any, NamedTuple

import click

from ..draw.text import printable
from ..errors import FileError, LineDiceError, UsageError, about_file
from ..i18n import Message, Text
from . import context, options
from .context import caller
from .output import confirm, emit, is_interactive, progress, quoted, say, style_for, words

if TYPE_CHECKING:
    from ..analysis.practice import Session
    from ..analysis.reasons import Reason
    from ..games.storage import GameRef, Loaded
    from ..notation.record import GameRecord
    from ..rules.game import GameState


# The screen of `play` and `puzzle`: all that is printed between two prompts fits the terminal.


_USUAL_HEIGHT = 24
_LEAST_ROOM = 14
"""For a position, however much there is to say above it."""
_LEAST_ROOM_FOR_A_LINE = 8


class Console:
    def __init__(self, unicode: bool) -> None:
        self.style = style_for(unicode)
        self._used = 0

    def say(self, *sentences: Text | None) -> None:
        """As one paragraph."""
        from ..analysis.explanations import paragraph

        if any(sentences):
            self.emit(paragraph(self.style, *sentences))

    def emit(self, lines: list[str]) -> None:
        emit(lines)
        self._used += len(lines)

    def show(self, game: "GameState", lines_after: int = 0) -> None:
        from ..draw.screen import position
        from ..draw.view import View

        room = max(self.room() - lines_after, _LEAST_ROOM)
        self.emit(position(View(game), self.style, compact=True, lines=room))

    def show_line(self, reason: "Reason", lines_after: int = 0) -> None:
        from ..analysis.explanations import line_diagram

        room = max(self.room() - lines_after, _LEAST_ROOM_FOR_A_LINE)
        self.emit(line_diagram(reason, self.style, room))

    def explain_moves(self, game: "GameState") -> None:
        from ..draw.screen import moves_explained
        from ..draw.view import View

        self.emit(moves_explained(View(game), self.style))

    def refuse(self, error: LineDiceError, help_text: Message) -> None:
        if error.code in ("file", "refused") and error.file:
            self.say(Message("play.refused-file", file=error.file, reason=error.text))
        else:
            self.say(Message("play.refused", reason=error.text))
        if error.code == "syntax":
            self.say(help_text)

    def ask(self, name: str, or_nothing: bool = False) -> str:
        """Raises `click.Abort` at Ctrl-C and at the end of the input."""
        self.start_over()
        return str(
            click.prompt(
                printable(name),
                prompt_suffix="> ",
                default="" if or_nothing else None,
                show_default=False,
            )
        ).strip()

    def start_over(self) -> None:
        """What is on the screen has been read."""
        self._used = 0

    def room(self) -> int:
        """Up to the prompt, which takes the last line."""
        height = shutil.get_terminal_size().lines if sys.stdout.isatty() else _USUAL_HEIGHT
        return height - self._used - 1


# One game of `play`: its prompt, and what is offered when it ends.


PLAY_HELP = Message("play.help")


class PlayOptions(NamedTuple):
    """The options that hold for every game of one run."""

    computers: tuple[str, ...]
    level: str | None
    seconds: float
    anyway: bool


def play_through(session: "Session", choices: PlayOptions, console: Console) -> bool:
    """Whether another game is wanted."""
    try:
        _take_turns(session, console)
    except (KeyboardInterrupt, click.Abort):
        emit([""])
    if not session.record.game.is_over:
        say(Message("play.saved-to-play", command=_resuming_command(session, choices)))
        return False
    from ..analysis.explanations import paragraph
    from .hints import command_for

    if session.record.header.setup.has_hands:
        saved = Message("play.saved-to-review", command=command_for("review", session.ref))
    else:
        saved = Message("play.saved-to-replay", command=command_for("replay", session.ref))
    closing = paragraph(console.style, saved)
    if not is_interactive():
        again = Message("play.next-game", command=_next_game_command(session, choices))
        closing += paragraph(console.style, again)
    console.show(session.record.game, lines_after=len(closing))
    console.emit(closing)
    try:
        return is_interactive() and confirm(Message("play.another"), default=True)
    except (KeyboardInterrupt, click.Abort):
        emit([""])
        return False


def _resuming_command(session: "Session", choices: PlayOptions) -> str:
    from ..analysis.review import needs_consent
    from .hints import command_for

    parts = [command_for("play", session.ref), *_computer_options(choices)]
    if choices.level and choices.level != session.stored_level:
        parts.append(f"--level {choices.level}")
    return " ".join([*parts, "--anyway"] if needs_consent(session.record) else parts)


def _next_game_command(session: "Session", choices: PlayOptions) -> str:
    setup = session.record.header.setup
    names = [player.name for player in (*setup.players[1:], setup.players[0])]
    parts = ["linedice play", *_computer_options(choices)]
    if session.computer_seats:
        parts.append(f"--level {session.level}")
    if setup.hand_size != setup.full_share:
        parts.append(f"--dice {setup.hand_size}")
    if setup.open_ends:
        parts.append("--open-ends")
    if any(name.startswith("-") for name in names):
        parts.append("--")
    return " ".join([*parts, *map(quoted, names)])


def _computer_options(choices: PlayOptions) -> list[str]:
    return [f"--computer {quoted(name)}" for name in choices.computers]


def _take_turns(session: "Session", console: Console) -> None:
    """Until the game is over or left."""
    from ..analysis.typed_words import PromptWord, prompt_word

    known = set(PromptWord) - {PromptWord.SOLUTION, PromptWord.SKIP}
    news: list[Message] = []
    is_shown = False
    while True:
        if session.is_computers_turn:
            with progress() as line:
                line.update(Message("play.thinking"))
                news += session.play_computer()
            is_shown = False
            # With nobody left to wait for, each move is told as it comes.
            if not session.computer_seats.issuperset(session.record.game.active):
                continue
        console.say(*news)
        news = []
        if session.record.game.is_over:
            return
        if session.is_computers_turn:
            continue
        if not is_shown:
            console.show(session.record.game)
        word, rest = prompt_word(console.ask(session.record.game.name()), known)
        is_shown = word not in (None, PromptWord.SHOW, PromptWord.UNDO)
        try:
            match word:
                case None:
                    news = session.play(rest)
                case PromptWord.QUIT:
                    return
                case PromptWord.UNDO:
                    session.undo()
                case PromptWord.HINT:
                    hint = session.hint()
                    console.say(*hint.sentences)
                    if hint.reason:
                        console.show_line(hint.reason)
                case PromptWord.MOVES:
                    console.explain_moves(session.record.game)
                case PromptWord.SAVE:
                    if rest:
                        session.save_as(rest)
                    console.say(Message("play.saved-in", file=session.ref.path))
                case PromptWord.HELP:
                    console.say(PLAY_HELP)
        except LineDiceError as error:
            console.refuse(error, PLAY_HELP)
            is_shown = True


# The `play` command: a whole game at the keyboard.


_MOST_OFFERED = 5


@click.command()
@click.argument("names", metavar="[FILE] [PLAYER]...", nargs=-1, type=options.PATH)
@click.option("--computer", "computers", multiple=True, metavar="NAME")
@options.level_option("easy")
@options.seconds_option(2, Message("seconds.for-playing"))
@options.at_option
@click.option("--dice", type=int, metavar="N")
@click.option("--quick", is_flag=True)
@click.option("--open-ends", is_flag=True)
@click.option("--seed", type=int, metavar="N")
@click.option("--shuffle", is_flag=True)
@options.game_option
@options.anyway_option
@options.unicode_option
def play(
    names: tuple[str, ...],
    computers: tuple[str, ...],
    level: str | None,
    seconds: float,
    at: int | None,
    game: str | None,
    anyway: bool,
    unicode: bool,
    **wished: Any,
) -> None:
    console, choices = Console(unicode), PlayOptions(computers, level, seconds, anyway)
    wants_new = any(value is not None and value is not False for value in wished.values())
    if names == ("-",):
        raise UsageError(Message("play.needs-a-file"))
    if at is not None and len(names) != 1:
        raise UsageError(Message("play.at-needs-a-game"))
    loaded = _saved_game(names, game) if at is None else options.load_game(names[0], game)
    if not loaded and len(names) == 1 and is_interactive():
        meant = _ask_what_was_meant(names[0], choices, wants_new)
        if not meant:
            return
        names, choices, loaded = meant
    if loaded and wants_new:
        raise UsageError(Message("play.not-a-new-game"))

    if not loaded:
        session = _new_game(names, choices, wished, console)
    elif at is not None:
        session = _copy(loaded, at, choices, console)
    else:
        session = _session(loaded.ref, loaded.record, choices)
        console.say(Message("play.going-on", game=str(loaded.ref)))
    console.say(PLAY_HELP)
    while play_through(session, choices, console):
        from ..analysis.practice import next_game

        console.start_over()
        choices = choices._replace(level=session.level.value)
        session = _started(next_game(session.record.header.setup), None, choices, console)


def _saved_game(names: tuple[str, ...], game: str | None) -> "Loaded | None":
    from ..games.names import fitting, locate

    if len(names) != 1:
        return None
    try:
        ref = locate(names[0], game)
    except (FileError, UsageError):
        return None
    loaded = options.load_game(ref.path, ref.game)
    # A lone name is a new player, even if somebody so called is an opponent in another game.
    is_opponent = bool(fitting(names[0], (p.name for p in loaded.record.header.setup.players)))
    return None if is_opponent and not os.path.isfile(names[0]) else loaded


def _ask_what_was_meant(
    name: str, choices: PlayOptions, wants_new: bool
) -> "tuple[tuple[str, ...], PlayOptions, Loaded | None] | None":
    """The names, the choices and the saved game to play with. None if there is nothing to play."""
    from ..analysis.practice import open_games_against
    from ..analysis.review import needs_consent
    from ..analysis.typed_words import level_named
    from ..games.storage import load
    from .hints import command_for

    settings = context.settings()
    refs = open_games_against(name, context.me(), settings)[:_MOST_OFFERED]
    meanings: dict[Text, tuple[tuple[str, ...], PlayOptions, Loaded | None] | None] = {}
    if (level := level_named(name)) and choices.level in (None, level):
        meant = Message("play.meant-level", level=name)
        meanings[meant] = (), choices._replace(level=level.value), None
    for loaded in () if wants_new else map(load, refs):
        meanings[Message("play.meant-game", game=str(loaded.ref))] = (name,), choices, loaded
    if refs:
        both = (_my_name(), name)
        meanings[Message("play.meant-opponent", name=name)] = both, choices, None
    if not meanings:
        return (name,), choices, None
    meanings[Message("play.meant-myself", name=name)] = (name,), choices, None

    say(Message("play.what-was-meant", name=name))
    say(*(f"  {number}  {words(text)}" for number, text in enumerate(meanings, 1)))
    number = click.prompt(words(Message("play.which")), type=click.IntRange(1, len(meanings)))
    chosen = list(meanings.values())[number - 1]
    if chosen and (game := chosen[2]) and needs_consent(game.record) and not choices.anyway:
        say(Message("play.meant-mail-game", command=command_for("show", game.ref)))
        return None
    return chosen


def _new_game(
    names: tuple[str, ...], choices: PlayOptions, wished: dict[str, Any], console: Console
) -> "Session":
    from ..analysis.practice import new_game
    from ..games.creation import GameOptions

    path = next((name for name in names if name.lower().endswith(".ldn")), None)
    people = [name for name in names if name != path]
    record = new_game(people, choices.computers, _my_name(), GameOptions(**wished))
    return _started(record, path, choices, console)


def _started(
    record: "GameRecord", path: str | None, choices: PlayOptions, console: Console
) -> "Session":
    from ..analysis.review import require_consent

    require_consent(record, choices.anyway)
    ref = _saved(record, path, choices)
    console.say(Message("play.started", game=str(ref)))
    return _session(ref, record, choices)


def _copy(loaded: "Loaded", number: int, choices: PlayOptions, console: Console) -> "Session":
    from ..analysis.practice import copy_at
    from ..analysis.review import require_consent

    with about_file(loaded.ref.path):
        require_consent(loaded.record, choices.anyway)
        record = copy_at(loaded.record, number)
        ref = _saved(record, None, choices)
    session = _session(ref, record, choices)
    console.say(Message("play.copied", game=str(ref), number=number + 1))
    if record.header.setup.has_hands and not session.computer_seats:
        console.say(Message("play.all-at-the-keyboard"))
    return session


def _saved(record: "GameRecord", path: str | None, choices: PlayOptions) -> "GameRef":
    from ..analysis.practice import saved

    folder = context.settings().games_folder or ""
    return saved(record, choices.computers, choices.level, path, folder)


def _session(ref: "GameRef", record: "GameRecord", choices: PlayOptions) -> "Session":
    from ..analysis.practice import Session
    from ..analysis.review import require_consent

    try:
        record.require_dealt()
        record.game.require_playing()
        require_consent(record, choices.anyway)
        session = Session(ref, record, choices.computers, choices.level, choices.seconds)
    except LineDiceError as error:
        error.game = None
        raise error.in_file(ref.path) from None
    session.on_undo = _note_taken_back
    return session


def _note_taken_back(path: str, record: "GameRecord") -> None:
    from ..games.storage import GameRef
    from ..postal.apply import note_my_change

    note_my_change(caller(), GameRef(path), record, record.undone())


def _my_name() -> str:
    return context.settings().name or context.language()(Message("play.nameless"))
