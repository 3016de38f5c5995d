"""A holiday in all of somebody's games, also in those that start during it."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from ..addresses import address_key, same_address
from ..errors import LineDiceError
from ..games.names import Me, fitting
from ..games.storage import GameRef
from ..i18n import Message
from ..rules.game import folded
from ..store.db import Absence
from . import apply
from .clocks import is_news, past
from .decisions import DAY, Owe, SetHolidays
from .game import MailedGame, Shelf
from .requests import GrantHoliday


class Leave(NamedTuple):
    """What became of a holiday in one game."""

    ref: GameRef
    name: str
    notice: Message | None
    """None if it has changed nothing."""
    is_cut_short: bool = False
    is_to_be_told: bool = False


def note_my_holiday(shelf: Shelf, days: float, for_name: str | None = None) -> list[Leave]:
    """Mine, or that of the player so called. 0 days end a holiday."""
    leaves, now = [], shelf.now()
    for game in _timed(shelf.listed(shelf.folder.open_entries())):
        seat = Me(acting_as=for_name).seat(game.header) if for_name else game.my_seat
        if seat is not None:
            name, address, _ = game.header.setup.players[seat]
            leaves.append(_granted(game, GrantHoliday(seat, now, now + days * DAY)))
            if address:
                shelf.people.note_absence(
                    Absence(address_key(address), name, now, now + days * DAY), now
                )
    return leaves


def spread_absence(
    shelf: Shelf, absence: Absence, *, besides: str | None = None, tells_them: bool = True
) -> list[Leave]:
    leaves = []
    for game in _timed(one for one in shelf.open_with(absence.address) if one.id != besides):
        for seat in _seats_of(absence, game):
            request = GrantHoliday(seat, absence.begins, absence.ends, tells_them)
            try:
                leaves.append(_granted(game, request))
            except LineDiceError:
                # `carry_absences` comes back to it.
                continue
    return leaves


def carry_absences(game: MailedGame, absences: list[Absence]) -> None:
    """Into a game that has not heard of them."""
    now = game.shelf.now()
    if not (absences and game.entry.days and game.entry.is_open):
        return
    addresses = {address_key(player.address or "") for player in game.entry.players}
    for absence in (
        one for one in past(absences, now) if one.ends > now and one.address in addresses
    ):
        for seat in _seats_of(absence, game):
            begins = max(absence.begins, game.log.row.first_seen)
            apply.carry_out(game, GrantHoliday(seat, begins, absence.ends, tells_them=False))


def _seats_of(absence: Absence, game: MailedGame) -> list[int]:
    """Those that have yet to hear of it. Where an address is shared, the name must fit too."""
    people, players = game.shelf.people, game.entry.players
    addresses = people.addresses_of(absence.address)
    seats = [
        seat for seat, one in enumerate(players) if address_key(one.address or "") in addresses
    ]
    if len(seats) > 1:
        seats = [seat for seat in seats if folded(absence.name) == folded(players[seat].name)]
    elif seats and len(people_at(game.shelf, absence.address)) > 1:
        seats = [seat for seat in seats if is_one_name(absence.name, players[seat].name)]
    game.log.read_journal()
    known = past(game.log.holidays(), game.shelf.now())
    return [seat for seat in seats if is_news(known, players[seat].name, absence)]


def people_at(shelf: Shelf, address: str) -> list[str]:
    """Who plays under this address now, and a family that my address book has there."""
    family = [person.name for person in shelf.people.book.sharing(address)]
    names, games = (
        family if len(family) > 1 else [],
        shelf.folder.games_with(address, only_open=True),
    )
    for player in (player for entry in games for player in entry.players):
        is_known = any(is_one_name(player.name, name) for name in names)
        if same_address(player.address, address) and not is_known:
            names.append(player.name)
    return names


def is_one_name(first: str, second: str) -> bool:
    """`Ann` and `Ann Lee` are."""
    return bool(first and second and (fitting(first, [second]) or fitting(second, [first])))


def _timed(games: Iterable[MailedGame]) -> Iterator[MailedGame]:
    """Games whose round has not started count too, since it may start during the holiday."""
    return (g for g in games if g.id and g.entry.days and g.is_mine and not g.is_invitation)


def _granted(game: MailedGame, request: GrantHoliday) -> Leave:
    decision, name = apply.carry_out(game, request), game.record.game.name(request.seat)
    ends = [one.holidays[-1].ends for one in decision.effects if isinstance(one, SetHolidays)]
    is_cut_short = (ends or [request.begins])[0] < request.until - 60
    is_told = any(isinstance(effect, Owe) for effect in decision.effects)
    return Leave(game.ref, name, next(iter(decision.notes), None), is_cut_short, is_told)
