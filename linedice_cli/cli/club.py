"""A club's commands: `standings`, `round-robin` and `swiss`."""

import os
from collections.abc import Callable
from contextlib import suppress
from itertools import chain
from typing import TYPE_CHECKING, Any, NamedTuple

import click

from ..errors import FileError, UsageError
from ..i18n import Message
from . import context, options
from .context import caller
from .games import new_game_options, players_named
from .mail import Sending, forfeit_all, send_after, send_options
from .output import emit, finish, progress, quoted, say, warn
from .records import with_progress
from .settings import faulty_rows_listed, members_in

if TYPE_CHECKING:
    from ..club.entrants import Turnover
    from ..club.results import PlayedGame
    from ..club.tournament import Schedule
    from ..draw.standings import LeftOut, Standings
    from ..games.names import Me
    from ..rules.game import Player
    from ..store.contacts import Person


_FORMATS = ("csv", "json", "html")


@click.command()
@options.paths_argument
@click.option("--event", metavar="TEXT")
@click.option("--by", type=click.Choice(["points", "rating"], case_sensitive=False))
@click.option("--alias", "aliases", multiple=True, metavar="OLD=NEW")
@click.option("--members", type=options.PATH, metavar="FILE")
@click.option("--csv", is_flag=True)
@click.option("--json", is_flag=True)
@click.option("--html", is_flag=True)
@click.option("--out", type=options.PATH, metavar="FILE")
@click.option("--site", type=options.PATH, metavar="DIR")
@options.jobs_option
def standings(out: str | None, site: str | None, jobs: int, **given: Any) -> None:
    from ..club.results import result_of
    from ..club.standings import Query, standings_of
    from ..games.validation import Records
    from ..store.contacts import load_address_book

    form = _format([name for name in _FORMATS if given.pop(name)], out)
    query = Query(options.game_paths(given.pop("paths")), **given)
    records = Records(query.paths, each_file_once=True)
    with faulty_rows_listed(), progress() as line:
        found = list(chain.from_iterable(with_progress(records, result_of, jobs, line)))
        rating = Message("standings.progress")
        table = standings_of(
            query, found, lambda share: line.update(rating, share), _invitations(found)
        )
    warn(load_address_book().trouble)
    warn(*(Message("standings.alias-unused", alias=alias) for alias in table.unused_aliases))
    # The screen and the notes beside a CSV file say it themselves.
    if table.lookalikes and form in ("json", "html"):
        warn(Message("standings.lookalikes", count=table.lookalikes))
    _write(table, form, out, is_ranked=query.by is not None)
    if site:
        from ..club.site import publish

        update = publish(table, found, query, site, context.language())
        wrote = Message("site.wrote", index=update.page, count=update.replays)
        keep = Message("site.keep-up", command=f"linedice fetch --site {quoted(site)}")
        say("", wrote, keep, err=bool(form))
    kinds = {one.kind for one in table.left_out}
    finish(2 if "unreadable" in kinds else int(kinds == {"invalid"} and not table.meetings))


def _invitations(found: list["PlayedGame | LeftOut"]) -> set[str]:
    """The ids of those that were read as they came by mail, and not from somebody's archive."""
    from ..club.results import PlayedGame
    from ..store.mail_log import known_files

    known = known_files()
    warn(known.trouble)
    outside = set(map(os.path.realpath, known.elsewhere if known.invitations else ()))
    mine = os.path.join(os.path.realpath(context.settings().games_folder or os.curdir), "")
    return {
        game.id
        for game in found
        if isinstance(game, PlayedGame) and game.id and game.id in known.invitations
        if (path := os.path.realpath(game.file)).startswith(mine) or path in outside
    }


def _format(asked: list[str], out: str | None) -> str | None:
    if len(asked) > 1:
        raise UsageError(Message("standings.one-format"))
    if out and out.lower().endswith(".ldn"):
        raise UsageError(Message("standings.out-is-a-game"))
    by_ending = [name for name in _FORMATS if out and out.lower().endswith(f".{name}")]
    return next(iter(asked or by_ending), None)


def _write(table: "Standings", form: str | None, out: str | None, *, is_ranked: bool) -> None:
    from ..draw import standings
    from ..store import files

    if form == "csv":
        text = standings.as_csv(table, is_ranked=is_ranked)
        emit([*table.summary(), *standings.skipped(table), *standings.not_counted(table)], err=True)
    elif form == "json":
        text = standings.as_json(table, is_ranked=is_ranked)
    elif form == "html":
        text = standings.standings_page(table, context.language())
        # The page keeps these to itself, but its author should know.
        emit(standings.not_counted(table, with_open=False), err=True)
    else:
        text = "".join(f"{line}\n" for line in standings.screen_lines(table, context.language()))
    if out:
        # Without the mark, Excel would read a CSV file as Windows-1252.
        files.replace(out, [text.encode("utf-8-sig" if form == "csv" else "utf-8", "replace")])
        emit([Message("standings.wrote", file=out)])
    else:
        click.echo(text.encode(errors="replace") if form else text, nl=False)


_TOURNAMENT_OPTIONS: list[options.Decorator] = [
    click.argument("folder", metavar="DIR", type=options.PATH),
    click.argument("names", metavar="[PLAYER]...", nargs=-1),
    click.option("--members", type=options.PATH, metavar="FILE"),
    click.option("--double", is_flag=True),
    click.option("--by-round", is_flag=True),
    click.option("--join", "joining", multiple=True, metavar="PLAYER"),
    click.option("--withdraw", "leaving", multiple=True, metavar="NAME"),
    new_game_options,
    send_options,
]


class _Entry(NamedTuple):
    """What the arguments of both commands come to."""

    schedule: "Schedule"
    how: Sending
    members: list["Person"]
    found: list[Message]


def _tournament_options(command: options.Command) -> options.Command:
    for option in reversed(_TOURNAMENT_OPTIONS):
        command = option(command)
    return command


@click.command("round-robin")
@_tournament_options
def round_robin(
    folder: str, joining: tuple[str, ...], leaving: tuple[str, ...], **given: Any
) -> None:
    from ..club import entrants, tournament

    if joining or leaving:
        how, no_lookup = Sending(*map(given.pop, Sending._fields)), given.pop("no_lookup")
        if any(given.values()):
            raise UsageError(Message("tournament.change-alone"))
        turnover = _change_players(entrants.change_round_robin, folder, joining, leaving, no_lookup)
        _see_to(turnover, folder, how)
        return
    entry = _entry(**given)
    if not entry.schedule.players:
        raise UsageError(Message("tournament.name-the-players"))
    paths = tournament.round_robin(folder, entry.schedule)
    emit([Message("tournament.wrote", count=len(paths)), *(f"  {path}" for path in paths)])
    _welcome(entry)
    _pass_on(folder, entry.schedule, paths, 1, entry.how)


@click.command()
@_tournament_options
@click.option("--rounds", type=int, metavar="N")
def swiss(
    folder: str,
    rounds: int | None,
    joining: tuple[str, ...],
    leaving: tuple[str, ...],
    **given: Any,
) -> None:
    from ..club.entrants import change_swiss
    from ..club.swiss import next_round
    from ..postal.tournaments import require_ink

    if joining or leaving:
        no_lookup = given.pop("no_lookup")
        if rounds is not None or any(given.values()):
            raise UsageError(Message("swiss.change-alone"))
        _change_players(change_swiss, folder, joining, leaving, no_lookup)
        return
    entry = _entry(**given)
    entry.schedule.is_swiss, entry.schedule.planned_rounds = True, rounds
    require_ink(caller(), folder)
    schedule = next_round(folder, entry.schedule)
    number, paired = len(schedule.rounds), schedule.rounds[-1]
    paths = paired.paths(folder)
    heading = Message("swiss.round", number=number)
    if schedule.planned_rounds:
        heading = Message("swiss.round-of", number=number, rounds=schedule.planned_rounds)
    games = zip(paired.pairings, paths, strict=True)
    emit([heading, *(f"  {game.first} - {game.second}  ({path})" for game, path in games)])
    if paired.bye:
        say(Message("swiss.bye", name=paired.bye, count=schedule.bye_points))
    if number == 1:
        _welcome(entry)
    _pass_on(folder, schedule, paths, number, entry.how)
    if not schedule.by_round and number != schedule.planned_rounds:
        say(Message("swiss.next", command=f"linedice swiss {quoted(folder)}"))


def _change_players(
    change: Callable[[str, list["Player"], list[str], "Me"], "Turnover"],
    folder: str,
    joining: tuple[str, ...],
    leaving: tuple[str, ...],
    no_lookup: bool,
) -> "Turnover":
    from ..club.people import meet_opponents
    from ..games.creation import GameOptions, with_my_address

    players, found = players_named(list(joining), no_lookup)
    me = context.me()
    players = with_my_address(players, GameOptions(referee=next(iter(me.addresses), None)), me)
    turnover = change(folder, players, list(leaving), me)
    say(*found, *turnover.news)
    newcomers = [player for player in players if player in turnover.schedule.players]
    meet_opponents(newcomers, me)
    if any(player.address for player in turnover.schedule.players):
        warn(*(Message("tournament.no-address", name=p.name) for p in newcomers if not p.address))
    return turnover


def _see_to(turnover: "Turnover", folder: str, how: Sending) -> None:
    """Forfeit the games of those who have left a round robin, and pass on the new ones."""
    from ..club.rounds import started_games
    from ..games.storage import GameRef

    emit(f"  {path}" for path in turnover.new_games)
    is_by_mail = _made_known(folder, turnover.schedule, turnover.new_games)
    for name, paths in turnover.to_forfeit.items():
        forfeit_all(paths, name, how)
    due = started_games(turnover.new_games)
    if due and how.is_wanted:
        send_after([GameRef(path) for path in due], context.me(), how)
    elif due and is_by_mail:
        say(Message("tournament.mail-new-games", command="linedice fetch --send"))


def _entry(
    names: tuple[str, ...],
    members: str | None,
    double: bool,
    by_round: bool,
    no_lookup: bool,
    **given: Any,
) -> _Entry:
    from ..club.entrants import require_distinct
    from ..club.tournament import Schedule
    from ..games.creation import GameOptions, with_my_address
    from ..rules.game import Player

    how = Sending(*map(given.pop, Sending._fields))
    game_options, me = GameOptions(**given), context.me()
    people = members_in(members) if members else []
    typed, found = players_named(list(names), no_lookup)
    players = [*(Player(person.name, person.addresses[0]) for person in people), *typed]
    players = with_my_address(players, game_options, me)
    # A list that has two rows at one address has said that they are two people.
    require_distinct([], players[: len(people)], me, is_a_list=True)
    warn(*require_distinct(players[: len(people)], players[len(people) :], me))
    schedule = Schedule(players, game_options, by_round=by_round, double=double)
    if me.addresses and not game_options.referee and any(player.address for player in players):
        playing_as = (player.address for player in players if me.owns(player.address))
        schedule.organiser = next(playing_as, me.addresses[0])
    return _Entry(schedule, how, people, found)


def _welcome(entry: _Entry) -> None:
    """Enter the players in the address book, and say what was taken for granted."""
    from ..club.people import import_people, meet_opponents

    players, organiser, me = entry.schedule.players, entry.schedule.organiser, context.me()
    say(*entry.found)
    try:
        # For their languages and further addresses.
        others = [p for p in entry.members if p.name != me.name or not me.owns(p.addresses[0])]
        say(*(import_people(others).notes if others else ()))
    except FileError as error:
        warn(Message("people.book-unusable", file=error.file or "", reason=error.text))
    meet_opponents(players, me)
    if organiser and not any(me.owns(player.address) for player in players):
        say(Message("tournament.i-referee", address=organiser))
    elif organiser and len(players) > 2:
        say(Message("tournament.i-referee-the-others", address=organiser))
    if any(player.address for player in players):
        warn(*(Message("tournament.no-address", name=p.name) for p in players if not p.address))


def _pass_on(
    folder: str, schedule: "Schedule", paths: list[str], number: int, how: Sending
) -> None:
    """Send the new games of round `number` that may start, or say how to."""
    from ..club.rounds import start_round, started_games
    from ..games.storage import GameRef

    is_by_mail = _made_known(folder, schedule, paths)
    if how.is_wanted and schedule.by_round:
        start_round(folder, number)
    if how.is_wanted:
        send_after([GameRef(path) for path in started_games(paths)], context.me(), how)
    elif is_by_mail and (schedule.by_round or schedule.is_swiss):
        command = f"linedice send {quoted(folder)} --round {number}"
        say(Message("tournament.mail-round", number=number, command=command))
    elif is_by_mail:
        say(Message("tournament.mail-them", command=f"linedice send {quoted(folder)}"))
    if is_by_mail and schedule.by_round:
        say(Message("tournament.rounds-follow"))
    command = f"linedice standings {quoted(folder)} --by points"
    say(Message("tournament.see-results", command=command))


def _made_known(folder: str, schedule: "Schedule", paths: list[str]) -> bool:
    """Let `fetch` know new games. False if the tournament is not played by mail."""
    if not any(player.address for player in schedule.players):
        return False
    from ..club.tournament import note_tournament, schedule_path
    from ..games.storage import GameRef
    from ..postal.apply import track

    track([GameRef(path) for path in paths], caller())
    # `fetch` says if that file is damaged.
    with suppress(FileError):
        note_tournament(folder, () if os.path.exists(schedule_path(folder)) else paths)
    return True
