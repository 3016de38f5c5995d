"""From files to a league or rating table."""

import os
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import chain
from typing import NamedTuple

from openskill.models import PlackettLuce, PlackettLuceRating

from ..draw.standings import LeftOut, Meeting, Ranking, Row, Standings, narrow_lines
from ..errors import FileError, UsageError
from ..games.validation import Records, in_batches
from ..i18n import Language, Message
from ..rules.game import Ending, folded
from ..store.contacts import load_address_book
from .members import read_members
from .results import Company, Entrant, PlayedGame, gather, identities, rated_seats, result_of
from .tournament import Schedule, load_schedule, schedule_path


@dataclass
class _Tally:
    rating: PlackettLuceRating
    games: int = 0
    points: int = 0
    wins: Counter[str | None] = field(default_factory=Counter)
    beaten: Counter[str] = field(default_factory=Counter)


def ranked(
    people: dict[str, Entrant],
    games: list[tuple[PlayedGame, list[str]]],
    byes: Iterable[str],
    by: Ranking,
    progress: Callable[[float], None],
) -> list[Row]:
    """People go by their keys. Each game comes with the key of each seat.

    `byes` names a person once for each point that they have had without playing.
    """
    model = PlackettLuce()
    tallies = {key: _Tally(model.rating()) for key in people}
    for key in byes:
        tallies[key].points += 1
        # For Sonneborn-Berger, as if won against somebody with just as many points.
        tallies[key].beaten[key] += 1
    for count, (game, keys) in enumerate(games):
        progress(count / len(games))
        if game.winner is not None:
            _count(game, keys, game.winner, tallies)
            _rate(game, [tallies[key] for key in keys], model)

    rows = [
        Row(
            key,
            0,
            *people[key],
            tally.games,
            tally.wins.total(),
            tally.points,
            sum(tallies[other].points * times for other, times in tally.beaten.items()),
            tally.rating.ordinal(),
            by_ending(tally.wins),
        )
        for key, tally in tallies.items()
    ]
    if by == "points":
        merits = _league_merits(rows, tallies)
        rows.sort(key=lambda row: row.name.casefold())
        rows.sort(key=lambda row: merits[row.key], reverse=True)
    else:
        merits = {row.key: (row.games > 0, round(row.rating, 2)) for row in rows}
        rows.sort(key=lambda row: (not row.games, -row.rating, row.name))
    return list(_placed(rows, merits))


def by_ending(counts: Counter[str | None]) -> dict[str, int]:
    return {ending.value: counts[ending.value] for ending in Ending}


def _count(game: PlayedGame, keys: list[str], winner: int, tallies: dict[str, _Tally]) -> None:
    tally = tallies[keys[winner]]
    tally.points += 1
    tally.wins[game.ending] += 1
    for seat, key in enumerate(keys):
        tallies[key].games += 1
        if seat != winner:
            tally.beaten[key] += 1


def _rate(game: PlayedGame, seated: list[_Tally], model: PlackettLuce) -> None:
    if len(seats := rated_seats(game)) > 1:
        # Only the winner is ranked: the order in which the others went out is no result.
        ranks = [float(seat != game.winner) for seat in seats]
        rated = model.rate([[seated[seat].rating] for seat in seats], ranks=ranks)
        for seat, (rating,) in zip(seats, rated, strict=True):
            seated[seat].rating = rating


def _league_merits(rows: list[Row], tallies: dict[str, _Tally]) -> dict[str, tuple[float, ...]]:
    """Points, then Sonneborn-Berger, then the wins against those who have as much of both."""
    level = defaultdict(set)
    for row in rows:
        level[row.points, row.sonneborn_berger].add(row.key)
    return {
        key: (
            *score,
            sum(n for one, n in tallies[key].beaten.items() if one in tied and one != key),
        )
        for score, tied in level.items()
        for key in tied
    }


def _placed(rows: list[Row], merits: dict[str, tuple[float, ...]]) -> Iterator[Row]:
    """Equals share a place, and the places that they fill are passed over: 1, 2, 2, 4."""
    places: dict[tuple[float, ...], int] = {}
    for place, row in enumerate(rows, 1):
        yield row._replace(place=places.setdefault(merits[row.key], place))


class Query(NamedTuple):
    """Which table is wanted."""

    paths: tuple[str, ...]
    event: str | None = None
    by: Ranking | None = None
    """If not given: points for an event or a folder with a schedule, and else the rating."""
    aliases: tuple[str, ...] = ()
    members: str | None = None
    """A spreadsheet of people who get a row even without a game."""


def table_of(
    paths: Iterable[str],
    event: str | None = None,
    by: Ranking | None = None,
    aliases: Iterable[str] = (),
    invitations: Collection[str] = (),
) -> Standings:
    """The table of all games in these files and folders. Faulty ones are in its `left_out`."""
    query = Query(tuple(paths), event, by, tuple(aliases))
    return standings_of(query, results_in(query.paths), invitations=invitations)


def table_lines(table: Standings, language: Language) -> list[str]:
    """For a mail to a member: narrow, and with no addresses or file names."""
    return narrow_lines(table, language)


def results_in(paths: Iterable[str]) -> list[PlayedGame | LeftOut]:
    return list(chain.from_iterable(in_batches(Records(paths, each_file_once=True), result_of)))


def standings_of(
    query: Query,
    found: Sequence[PlayedGame | LeftOut],
    progress: Callable[[float], None] = lambda _share: None,
    invitations: Collection[str] = (),
) -> Standings:
    """`invitations` are the ids of games that have only been offered to me, and count nowhere."""
    if query.by not in (None, "points", "rating"):
        raise UsageError(Message("standings.unknown-ranking", by=str(query.by)))
    results = gather(found, query.event, invitations)
    left_out = list(results.left_out)
    schedules = list(_schedules(query, found, left_out))
    byes = [bye for schedule in schedules for bye in _byes(schedule)]
    # Finished games come first, since a person is called as their first result calls them.
    companies: list[Company] = [game.players for game in results.games if game.winner is not None]
    companies += [game.players for game in results.games if game.winner is None]
    companies += [(bye,) for bye in byes]
    if query.members:
        members = read_members(query.members).people
        companies.append(tuple((person.name, person.addresses[0]) for person in members))
    people = identities(companies, load_address_book(), query.aliases)

    games = []
    for game in results.games:
        keys = [people.key_of[entrant] for entrant in game.players]
        if len(set(keys)) == len(keys):
            games.append((game, keys))
        elif game.winner is not None:
            reason = Message("standings.one-by-book")
            if query.aliases:
                reason = Message("standings.one-by-alias")
            left_out.append(LeftOut(game.file, game.number, "same-player", reason))
    is_tournament = len(query.paths) == 1 and os.path.exists(schedule_path(query.paths[0]))
    by = query.by or ("points" if query.event or is_tournament else "rating")
    everybody = {key: people.spelling[key] for key in people.key_of.values()}
    rows = ranked(everybody, games, [people.key_of[bye] for bye in byes], by, progress)
    row_of = {row.key: index for index, row in enumerate(rows)}
    waiting = {(one.file, one.number) for one in left_out if one.is_waiting}
    events = {game.event for game in results.games}
    return Standings(
        query.event,
        events.pop() if len(events) == 1 else None,
        by,
        rows,
        [
            _meeting(game, [row_of[k] for k in keys])
            for game, keys in games
            if not game.is_cancelled and (game.file, game.number) not in waiting
        ],
        by_ending(Counter(game.ending for game, _ in games if game.winner is not None)),
        left_out,
        results.copies,
        results.other_events,
        people.unused_aliases,
        results.lookalikes,
    )


def _meeting(game: PlayedGame, rows: list[int]) -> Meeting:
    winner = None if game.winner is None else rows[game.winner]
    is_forfeit = game.ending == Ending.FORFEIT
    return Meeting(
        tuple(rows), winner, is_forfeit, game.round, game.date, game.file, game.number, game.ruling
    )


def _schedules(
    query: Query, found: Sequence[PlayedGame | LeftOut], left_out: list[LeftOut]
) -> Iterator[Schedule]:
    """Those of the Swiss tournaments that were read whole. A copy of a folder counts once."""
    folders: dict[str, dict[str, str | None]] = {}
    for one in found:
        folder, name = os.path.split(one.file)
        folders.setdefault(folder, {})[name] = one.id if isinstance(one, PlayedGame) else None
    newest: dict[str, Schedule] = {}
    for folder, ids in folders.items():
        try:
            schedule = load_schedule(folder)
        except FileError as error:
            left_out.append(LeftOut(schedule_path(folder), 1, "unreadable", error.text))
            continue
        if not (schedule and schedule.is_swiss):
            continue
        event = " ".join((schedule.game_options.event or "").split())
        names = [pairing.file for pairing in schedule.games()]
        unread = (os.path.join(folder, name) for name in names if name not in ids)
        if any(map(os.path.exists, unread)) or folded(query.event or event) != folded(event):
            continue
        key = next(filter(None, map(ids.get, names)), folder)
        newest[key] = max(newest.get(key, schedule), schedule, key=lambda one: len(one.rounds))
    yield from newest.values()


def _byes(schedule: Schedule) -> list[Entrant]:
    addresses = {player.name: player.address for player in schedule.players}
    return [
        (one.bye, addresses[one.bye]) for one in schedule.rounds if one.bye
    ] * schedule.bye_points
