"""The commands that start a game, and those that only show one."""

from typing import TYPE_CHECKING, Any

import click

from ..errors import UsageError
from ..i18n import Message
from . import context, options
from .hints import next_steps
from .mail import Sending, send_after, send_options
from .output import emit, is_interactive, say, style_for, warn

if TYPE_CHECKING:
    from ..games.names import Me
    from ..notation.record import GameRecord
    from ..rules.game import Player


_TABLE_OPTIONS = [
    click.option("--dice", type=int, metavar="N"),
    click.option("--quick", is_flag=True),
    click.option("--bluff", is_flag=True),
    click.option("--covered", is_flag=True),
    click.option("--open-ends", is_flag=True),
    click.option("--event", metavar="TEXT"),
    click.option("--date", metavar="DATE"),
    click.option("--no-lookup", is_flag=True),
]
_DEAL_OPTIONS = [
    click.option("--shuffle", is_flag=True),
    click.option("--sealed", is_flag=True),
    click.option("--days", type=int, metavar="N"),
    click.option("--leave", type=int, metavar="N"),
    click.option("--referee", metavar="ADDRESS"),
    click.option("--seed", type=int, metavar="N"),
    click.option("--hand", "hands", multiple=True, metavar='"2S 1X ..."'),
    click.option("--start", metavar="FACE"),
    click.option("--no-hands", is_flag=True),
]


def table_options(command: options.Command) -> options.Command:
    """Those of `new_game_options` that a game has even if it was played without the program."""
    for option in reversed(_TABLE_OPTIONS):
        command = option(command)
    return command


def new_game_options(command: options.Command) -> options.Command:
    """The options that make up `GameOptions`, and `no_lookup`."""
    for option in reversed(_DEAL_OPTIONS):
        command = option(command)
    return table_options(command)


def players_named(names: list[str], no_lookup: bool) -> tuple[list["Player"], list[Message]]:
    """With what the address book adds to them, and a line about each address found."""
    from ..club.people import typed_players, with_known_addresses
    from ..games.creation import doubt_about
    from ..store.contacts import AddressBook, load_address_book

    book = AddressBook() if no_lookup else load_address_book()
    players = typed_players(names, book)
    warn(book.trouble, *map(doubt_about, players))
    return with_known_addresses(players, context.me(), book)


def file_and_players(
    names: tuple[str, ...], no_lookup: bool
) -> tuple[str | None, list["Player"], list[Message]]:
    """From the arguments `[FILE] PLAYER...`, with the lines of `players_named`."""
    paths = [name for name in names if name == "-" or name.lower().endswith(".ldn")]
    if len(paths) > 1:
        raise UsageError(Message("new.one-file"))
    players = players_named([name for name in names if name not in paths], no_lookup)
    return next(iter(paths), None), *players


def saved(record: "GameRecord", file: str | None, me: "Me", found: list[Message]) -> str | None:
    """The path of the new file. None if `file` stands for standard output."""
    from ..club.people import meet_opponents
    from ..games import creation
    from ..notation.record import write

    if file == "-":
        say(*found, err=True)
        click.echo(write(record).encode(), nl=False)
        return None
    if file:
        creation.save_as(record, file)
    else:
        file = creation.save_in(record, context.settings().games_folder or "")
    meet_opponents(record.header.setup.players, me)
    say(*found)
    return file


@click.command()
@click.argument("names", metavar="[FILE] PLAYER...", nargs=-1)
@new_game_options
@click.option("--winner", metavar="NAME")
@click.option("--rematch", type=options.PATH, metavar="FILE")
@options.game_option
@options.as_option
@send_options
@options.unicode_option
def new(
    names: tuple[str, ...],
    winner: str | None,
    rematch: str | None,
    game: str | None,
    acting_as: str | None,
    unicode: bool,
    no_lookup: bool,
    **given: Any,
) -> None:
    from ..draw.screen import position, status_of, story
    from ..games import creation
    from ..games.storage import GameRef
    from ..games.views import view_of

    file, players, found = file_and_players(names, no_lookup)
    how = Sending(*map(given.pop, Sending._fields))
    game_options = creation.GameOptions(**given)
    if bool(rematch) == bool(players):
        raise UsageError(Message("new.name-the-players"))
    old = options.load_game(rematch, game) if rematch else None
    if old:
        earlier = old.record
        is_result_alone = earlier.game.is_result_alone
        players, kept = creation.rematch(
            earlier.header, game_options, is_result_alone=is_result_alone
        )
        game_options = kept if winner is None else kept._replace(sealed=game_options.sealed)
    me = context.me(acting_as)
    players = creation.with_my_address(players, game_options, me)
    if winner is None:
        record = creation.new_record(players, game_options)
    else:
        record = creation.result_record(players, game_options, winner)
    me.checked_seat(record.header)

    if not (path := saved(record, file, me, found)):
        return
    if winner is not None:
        emit([Message("new.result-noted", file=path), status_of(record)])
    else:
        emit([Message("new.started", game=record.header.id or "", file=path)])
    if winner is None and not record.header.is_dealing:
        say(*story(record, 0), "")
        emit(position(view_of(record, me), style_for(unicode)))
    if how.is_wanted:
        old_file = old.ref if old and old.piped is None else None
        send_after([GameRef(path)], me, how, rematch_of=old_file)
    if winner is None:
        emit(next_steps(GameRef(path), record, offer_sending=not how.is_wanted))


@click.command()
@options.unicode_option
def rules(unicode: bool) -> None:
    from ..draw.screen import lesson

    emit(lesson(style_for(unicode)))


@click.command()
@options.file_argument
@options.game_option
@options.at_option
@options.view_as_option
@options.unicode_option
@options.width_option
@click.option("--try", "trial", metavar="MOVES")
def show(
    file: str,
    game: str | None,
    at: int | None,
    acting_as: str | None,
    unicode: bool,
    width: int | None,
    trial: str | None,
) -> None:
    from ..draw.screen import ruling_of
    from ..games.views import position_screen, trial_screen

    record = options.load_game(file, game).record
    me, style = context.me(acting_as), style_for(unicode, width)
    if trial is None:
        emit(position_screen(record, me, at, style))
        if at is None and (ruling := ruling_of(record)):
            say(ruling)
    else:
        emit(trial_screen(record, me, trial, at, style))


@click.command()
@options.file_argument
@options.game_option
@options.at_option
@options.view_as_option
@options.unicode_option
def moves(
    file: str, game: str | None, at: int | None, acting_as: str | None, unicode: bool
) -> None:
    from ..games.views import moves_screen

    record = options.load_game(file, game).record
    emit(moves_screen(record, context.me(acting_as), at, style_for(unicode)))


@click.command()
@options.file_argument
@options.game_option
@click.option("--step", is_flag=True)
@options.unicode_option
@options.width_option
def replay(file: str, game: str | None, step: bool, unicode: bool, width: int | None) -> None:
    from ..games.views import replay_screens

    record = options.load_game(file, game).record
    for count, screen in enumerate(replay_screens(record, style_for(unicode, width))):
        if count and step and is_interactive():
            click.getchar()
        emit([""] * bool(count) + screen)


@click.command()
@options.file_argument
@click.argument("out", type=options.PATH)
@options.at_option
@options.game_option
@options.view_as_option
def export(file: str, out: str, at: int | None, game: str | None, acting_as: str | None) -> None:
    from ..games import views as action

    action.exporter_for(out)
    record = options.load_game(file, game).record
    viewer = context.me(acting_as).viewer(record.header)
    action.export(record, out, at, viewer, language=context.language())
    emit([Message("export.wrote", file=out)])
