"""Enter a holiday in all of somebody's games, also in those that start during it."""

from collections.abc import Iterable
from typing import NamedTuple

from ..addresses import address_key, same_address
from ..games.folder import GameEntry
from ..games.names import Me
from ..games.storage import GameRef
from ..i18n import Message
from ..store.log_rows import Holiday
from .addressing import readers_of
from .bookkeeping import Settlement
from .deciding.clocks import DAY, holiday_notice, holidays_until, is_settled
from .deciding.requests import Request, TakeHoliday
from .deciding.senders import other_addresses
from .notices import Notice, owe
from .post_room import PostRoom
from .postal_game import PostalGame

_AWAY = "away"
"""The fact that holds, for each address, from when to when its owner is away."""


class Leave(NamedTuple):
    """What became of a holiday in one game."""

    ref: GameRef
    name: str
    notice: Message | None
    """None if it has changed nothing."""
    is_cut_short: bool = False
    is_to_be_told: bool = False


def note_my_holiday(room: PostRoom, days: float, for_name: str | None = None) -> list[Leave]:
    """Mine, or that of the player so called. 0 days end a holiday."""
    leaves = []
    for postal_game in _timed(room, room.folder.open_entries()):
        seat = Me(acting_as=for_name).seat(postal_game.header) if for_name else postal_game.my_seat
        if seat is not None:
            now = room.now()
            leaves.append(_note(postal_game, seat, days, now))
            remember_holiday(room, postal_game.entry.players[seat].address, now, now + days * DAY)
    return leaves


def note_holiday_of(
    room: PostRoom,
    address: str,
    days: float,
    begins: float,
    *,
    besides: str | None = None,
    tells_them: bool = True,
) -> list[Leave]:
    """That of whoever writes from `address`. Without `tells_them`, only the others get a letter."""
    remember_holiday(room, address, begins, begins + days * DAY)
    addresses = {address, *other_addresses(address, room.me, room.book)}
    entries = {e.ref: e for one in addresses for e in room.folder.games_with(one, only_open=True)}
    return [
        _note(postal_game, seat, days, begins, tells_them)
        for postal_game in _timed(room, (e for e in entries.values() if e.id != besides))
        for seat, player in enumerate(postal_game.entry.players)
        if any(same_address(player.address, one) for one in addresses)
        if not is_settled(_holidays_in(postal_game), player.name, begins, begins + days * DAY)
    ]


def remember_holiday(room: PostRoom, address: str | None, begins: float, until: float) -> None:
    """For the games that do not know of it yet. An older word does not replace a later one."""
    away = {key: span for key, span in known_holidays(room).items() if span[1] > room.now()}
    for one in filter(None, (address, *other_addresses(address, room.me, room.book))):
        if begins >= away.get(address_key(one), (0, 0))[0]:
            away[address_key(one)] = (begins, until)
    room.log.note_fact(_AWAY, away)


def known_holidays(room: PostRoom) -> dict[str, tuple[float, float]]:
    return {address: (span[0], span[1]) for address, span in room.log.fact(_AWAY).items()}


def carry_holidays(postal_game: PostalGame, away: dict[str, tuple[float, float]]) -> None:
    """Into a game that has not heard of them. A shared address does not say who is away."""
    entry, now = postal_game.entry, postal_game.room.now()
    if not (away and postal_game.game_log and entry.days and entry.is_open):
        return
    keys = [address_key(player.address or "") for player in entry.players]
    for seat, key in enumerate(keys):
        begins, until = away.get(key, (0, 0))
        name = entry.players[seat].name
        if until > now and keys.count(key) == 1:
            own = [one for one in _holidays_in(postal_game) if one.name == name]
            if not any(holiday.begins >= begins - 60 for holiday in own):
                _note(postal_game, seat, (until - now) / DAY, now, tells_them=False)


def _holidays_in(postal_game: PostalGame) -> list[Holiday]:
    assert postal_game.game_log
    postal_game.game_log.read_journal()
    return postal_game.room.log.holidays.all(copy=postal_game.game_log.copy)


def _timed(room: PostRoom, entries: Iterable[GameEntry]) -> Iterable[PostalGame]:
    """Games whose round has not started count too, since it may start during the holiday."""
    for entry in entries:
        postal_game = PostalGame(room, entry, room.known_log(entry.id, entry.ref))
        if entry.id and entry.days and postal_game.is_mine and not postal_game.is_invitation:
            postal_game.game_log = postal_game.game_log or room.game_log(entry.id, entry.ref)
            yield postal_game


def _note(
    postal_game: PostalGame, seat: int, days: float, begins: float, tells_them: bool = True
) -> Leave:
    entry, game_log = postal_game.entry, postal_game.game_log
    assert game_log
    name, until = entry.players[seat].name, begins + days * DAY
    with game_log.log.transaction():
        changed = holidays_until(_holidays_in(postal_game), name, entry.leave, begins, until)
        if not changed:
            return Leave(entry.ref, name, None, days > 0)
        for holiday in changed:
            game_log.note_holiday(name, holiday.begins, holiday.ends)
        notice, ends = holiday_notice(changed, name, begins), changed[-1].ends
        readers = readers_of(postal_game.header, None, postal_game.writer)
        readers = [
            p for p in readers if postal_game.may_cause_mail and (tells_them or p.seat != seat)
        ]
        for party in readers:
            owe(game_log, party.key, entry.position, Notice((notice,), "", (begins, ends), seat))
    return Leave(entry.ref, name, notice, ends < until - 60, bool(readers))


def spread_holiday(settlement: Settlement, requests: list[Request]) -> list[Message]:
    """Whoever is away is away from all their games."""
    room, sender, decision = settlement.room, settlement.origin.sender, settlement.decision
    holiday = next((one for one in requests if isinstance(one, TakeHoliday)), None)
    if not (holiday and sender.seats and sender.address) or decision.is_repeat:
        return []
    if holiday.days is None:
        # Another linedice writes to each game that it knows of.
        if holiday.until and holiday.seat in (None, *sender.seats):
            remember_holiday(room, sender.address, settlement.time, holiday.until)
        return []
    game = settlement.arrival.game
    leaves = note_holiday_of(room, sender.address, holiday.days, settlement.time, besides=game)
    changed = sum(leave.notice is not None for leave in leaves)
    return [Message("note.away-elsewhere", count=changed)] if changed else []
