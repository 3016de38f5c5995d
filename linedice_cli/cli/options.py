"""Arguments and options that several commands share."""

import os
from collections.abc import Callable
from typing import TYPE_CHECKING

import click

from ..errors import FileError, UsageError
from ..i18n import Message, Text
from . import context
from .help import ExplainedOption
from .output import emit_fault, style_for, words

if TYPE_CHECKING:
    from ..games.storage import Loaded

Command = Callable[..., None]
Decorator = Callable[[Command], Command]

# Unchecked paths: this type is here for shell completion, and the commands say what is wrong.
PATH = click.Path(readable=False, allow_dash=True)

file_argument = click.argument("file", type=PATH)
paths_argument = click.argument("paths", metavar="[PATH]...", nargs=-1, type=PATH)
game_option = click.option("--game", metavar="K")
at_option = click.option("--at", type=click.IntRange(min=0), metavar="N")
unicode_option = click.option("--unicode/--no-unicode", default=lambda: context.settings().unicode)
width_option = click.option(
    "--width",
    type=click.IntRange(min=0),
    is_flag=False,
    flag_value=0,
    metavar="[N]",
    callback=lambda _context, _option, width: max(width, 20) if width else width,
)
view_as_option = click.option(
    "--as",
    "acting_as",
    metavar="NAME",
    cls=ExplainedOption,
    explanation=Message("help.shared.view-as"),
)
as_option = click.option("--as", "acting_as", metavar="NAME")
into_option = click.option("--into", type=PATH, metavar="DIR")
jobs_option = click.option("--jobs", type=click.IntRange(1, 61), default=1, metavar="N")
anyway_option = click.option("--anyway", is_flag=True)


def level_option(default: str) -> Decorator:
    levels = click.Choice(["easy", "medium", "hard"])
    return click.option(
        "--level",
        type=levels,
        cls=ExplainedOption,
        explanation=Message("help.shared.level", default=default),
    )


def seconds_option(default: int, purpose: Text) -> Decorator:
    return click.option(
        "--seconds",
        type=click.FloatRange(0, 86400, min_open=True),
        default=default,
        callback=_not_nan,
        metavar="S",
        cls=ExplainedOption,
        explanation=Message("help.shared.seconds", purpose=purpose, default=default),
    )


def _not_nan(_context: click.Context, _option: click.Parameter, value: float) -> float:
    if value != value:
        raise click.BadParameter(words(Message("cli.not-a-number")))
    return value


def located(names: tuple[str, ...]) -> tuple[str, ...]:
    """Files and folders as they are, and the file of each game that is named some other way."""
    from ..games.names import locate

    paths = []
    for name in names:
        try:
            paths.append(name if os.path.isdir(name) else locate(name).path)
        except FileError:
            # The command reports it in its place, and goes on with the others.
            paths.append(name)
    return tuple(paths)


def game_paths(names: tuple[str, ...]) -> tuple[str, ...]:
    """For `paths_argument`: as `located`, and with no name my games folder."""
    from ..games.storage import is_game_file

    if names:
        return located(names)
    if folder := context.settings().games_folder:
        return (folder,)
    # Without one, new games are written here. Any other folder may be a whole disk to search.
    if any(map(is_game_file, os.listdir())):
        return (os.curdir,)
    raise UsageError(Message("cli.no-games-folder"))


def load_game(file: str, game: str | None) -> "Loaded":
    """The named game, with its warnings printed."""
    from ..games.names import locate
    from ..games.storage import load

    loaded = load(locate(file, game))
    warn_about(loaded)
    return loaded


def warn_about(loaded: "Loaded") -> None:
    for caution in loaded.record.cautions:
        from ..draw.screen import caution_lines

        emit_fault(caution_lines(caution, loaded.ref.path, style_for()))
