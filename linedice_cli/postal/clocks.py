"""Time limits, holidays and forfeits. Pure: every time is passed in, in seconds since 1970."""

import datetime
from collections.abc import Iterable, Iterator
from typing import NamedTuple, TypeVar

from ..addresses import address_key
from ..games import moves
from ..i18n import ENGLISH, Message
from ..notation.compare import position_of
from ..notation.record import GameRecord
from ..rules.game import folded
from ..store.db import NO_COPY, Absence, Event, Happening, Holiday, Notice
from .decisions import (
    DAY,
    BeAway,
    Decision,
    Effect,
    Fate,
    History,
    Note,
    Owe,
    SetHolidays,
    held,
    noted,
    refused,
    told_once,
)
from .requests import Forfeit, GrantHoliday, Origin, TakeHoliday, Withdraw

_MINUTE, _HOUR = 60, 3600
_LETTERS = (Happening.LETTER, Happening.REMINDER, Happening.QUESTION)

Span = TypeVar("Span", Holiday, Absence)


class Clock(NamedTuple):
    """That of the player to move, while it runs."""

    started: float
    seconds: float
    holidays: tuple[Holiday, ...] = ()
    paused: float = 0
    reminded: float | None = None
    asked: float | None = None
    """When they were first asked what a mail of theirs meant."""

    @property
    def due(self) -> float:
        return self._after(self.started, self.seconds + self.paused)

    @property
    def reminder_time(self) -> float:
        """When a third of the time is left."""
        return self._after(self.started, self.seconds * 2 / 3 + self.paused)

    @property
    def is_reminded(self) -> bool:
        return self.reminded is not None and self.reminded >= self.reminder_time

    @property
    def forfeit_time(self) -> float | None:
        """Never less than a day after the reminder or the first question, however late."""
        if self.reminded is None or not self.is_reminded:
            return None
        return max(self.due, self._after(max(self.reminded, self.asked or 0), DAY))

    @property
    def next_look(self) -> float:
        """Before then it leads to nothing."""
        return self.due if self.is_reminded else self.reminder_time

    def is_on_holiday(self, now: float) -> bool:
        return any(holiday.begins <= now < holiday.ends for holiday in self.holidays)

    def _after(self, start: float, seconds: float) -> float:
        end = start + seconds
        for holiday in sorted(self.holidays, key=lambda holiday: holiday.begins):
            if holiday.ends > start and holiday.begins < end:
                end += holiday.ends - max(holiday.begins, start)
        return end


def local_time(seconds: float) -> datetime.datetime:
    """In this computer's zone as it will be then, so summer time moves no deadline."""
    return datetime.datetime.fromtimestamp(seconds, datetime.UTC).astimezone()


def take_holiday(request: TakeHoliday, game: GameRecord, history: History, now: float) -> Decision:
    """It counts from when the mail reached the mailbox, whatever date it gives."""
    origin, is_typed = request.origin, request.until is None
    if origin.is_handed_over and is_typed:
        return refused(Message("refused.no-sender"))._replace(is_final=False)
    seat = _whose_holiday(request, game, history)
    if seat is None:
        return Decision()
    name, address, _ = game.header.setup.players[seat]
    begins = min(origin.arrived or now, now)
    until = request.until or begins + (request.days or 0) * DAY
    absence = Absence(address_key(address or ""), name, begins, until)
    here = (Absence("", *one[1:]) for one in history.holidays)
    if is_typed and is_repeat(absence, (*history.absences, *here), history.last_written):
        return Decision(reason=Message("nothing.away-already", name=name))
    away: tuple[Effect, ...] = ()
    if origin.is_for_one_game and is_typed and not origin.sender.is_me:
        away = told_once(address, Message("notice.away-here-only"), position_of(game), history)
    elif address and seat in origin.sender.seats and not origin.is_for_one_game:
        away = (BeAway(absence, is_typed),)
    if game.game.is_over or seat not in game.game.active:
        return Decision(effects=away if is_typed else ())

    def answered(news: Message) -> tuple[Effect, ...]:
        return told_once(address, news, position_of(game), history) if is_typed else ()

    if not game.header.time_limit:
        note = Message("note.away-no-limit", name=origin.sender.name)
        return Decision(notes=(note,), effects=away + answered(Message("notice.away-no-limit")))
    if _is_settled(past(history.holidays, now), name, begins, until):
        return Decision()
    # Another linedice has told everybody itself.
    listeners = history if is_typed else history._replace(parties=())
    decision = grant_holiday(GrantHoliday(seat, begins, until), game, listeners, now)
    if decision.effects:
        return decision._replace(effects=away + decision.effects)
    if until > begins + _MINUTE:
        note = Message("note.no-leave", name=name)
        return Decision(notes=(note,), effects=away + answered(Message("notice.no-leave")))
    return Decision(effects=away + answered(Message("notice.not-away")) if is_typed else ())


def grant_holiday(
    request: GrantHoliday, game: GameRecord, history: History, now: float
) -> Decision:
    """As far as the player's leave goes. One that ends as it begins is a return."""
    seat, begins, until, limit = request.seat, request.begins, request.until, game.header.time_limit
    name = game.game.name(seat)
    changed = _holidays_until(history.holidays, name, limit.leave if limit else 0, begins, until)
    if not changed:
        return Decision()
    ends = changed[-1].ends
    news = Message("notice.back", name=name)
    if ends > begins:
        news = Message("notice.away", name=name, until=local_time(ends))
    notice = Notice((news,), away_begins=begins, away_ends=ends, away_seat=seat)
    readers = (one for one in history.parties if request.tells_them or one.seat != seat)
    effects = (
        SetHolidays(changed),
        noted(Happening.HOLIDAY, name, news),
        *(Owe(reader.key, notice) for reader in readers),
    )
    return Decision(Fate.TAKEN, notes=(news,), effects=effects)


def is_repeat(absence: Absence, earlier: Iterable[Absence], last_written: float | None) -> bool:
    """The same days again, soon after or straight in answer to us, as a responder says them."""
    length = absence.ends - absence.begins
    is_prompt = 0 <= absence.begins - (last_written or 0) + _MINUTE < _HOUR
    return any(
        abs(one.ends - one.begins - length) < 1
        and (is_prompt or absence.begins - one.begins < max(DAY, length / 2))
        for one in earlier
        if is_of(one, absence.name) and one.begins <= absence.begins < one.ends
    )


def is_of(absence: Absence, name: str) -> bool:
    return not absence.name or folded(absence.name) == folded(name)


def past(holidays: Iterable[Span], now: float) -> list[Span]:
    """One that begins in the future was noted under a wrong clock, and overrules nothing."""
    return [one for one in holidays if one.begins <= now + _HOUR]


def is_news(holidays: Iterable[Holiday], name: str, absence: Absence) -> bool:
    """Whether a game with these holidays has yet to hear of the absence."""
    return not any(one.name == name and one.begins >= absence.begins for one in holidays)


def forfeit(request: Forfeit, game: GameRecord, history: History, now: float) -> Decision:
    if history.remembered or str(position_of(game)) != request.position:
        return Decision()
    name = game.game.name(game.next_seat)
    after, news = _without(game, name), Message("clock.time-is-up", name=name)
    event = Event(Happening.FORFEIT, name, news, amount=request.deadline)
    letters = (Owe(party.key, Notice((news,))) for party in history.parties)
    return Decision(Fate.TAKEN, after=after, notes=(news,), effects=(Note(event), *letters))


def withdraw(request: Withdraw, game: GameRecord, history: History, now: float) -> Decision:
    if history.remembered:
        return held(Message("held.file-lost-moves"))
    seat = game.header.setup.seat_of(request.name)
    if game.game.is_over or seat not in game.game.active:
        return Decision()
    news = Message("notice.left-the-tournament", name=request.name)
    letters = (Owe(one.key, Notice((news,))) for one in history.parties)
    effects = (noted(Happening.LEFT, request.name, news), *letters)
    return Decision(Fate.TAKEN, after=_without(game, request.name), effects=effects)


def first_letter(history: History, address: str) -> Event | None:
    """The one that has last started their clock."""
    letters = (one for one in reversed(history.events) if one.kind in _LETTERS and one.amount)
    return next((one for one in letters if one.address == address_key(address)), None)


def doubts_in(history: History, address: str, started: float) -> Iterator[Message]:
    """What the game's own history has against a forfeit of whoever has this address."""
    heard, first = history.reader(address).heard or 0, first_letter(history, address)
    for event in history.events:
        # A wrong clock spoils the times, but not the order.
        is_since = event.time >= started - _MINUTE or (first and (event.id or 0) > (first.id or 0))
        if not is_since or event.address not in (address_key(address), ""):
            continue
        is_undelivered = event.kind in (Happening.BOUNCE, Happening.DELAY) and (
            heard <= event.time or event.time < started - _MINUTE
        )
        if event.detail and (is_undelivered or event.kind == Happening.UNSETTLED):
            yield Message("doubt.event", time=local_time(event.time), what=event.detail)


def _without(game: GameRecord, name: str) -> GameRecord:
    if moves.can_go_on_without_one(game):
        return moves.forfeited(game, name)
    # A record is the same in every language.
    return moves.cancelled(game, ENGLISH(Message("clock.never-joined", name=name)))


def _whose_holiday(request: TakeHoliday, game: GameRecord, history: History) -> int | None:
    sender = request.origin.sender
    if request.seat is None:
        return addressee(request.origin, game, history)
    # Where there is a referee, nobody else can give or end another's holiday.
    may = request.seat in sender.seats or sender.is_referee or not game.header.referee
    return request.seat if may and request.seat in game.game.active else None


def addressee(origin: Origin, game: GameRecord, history: History) -> int | None:
    """Of players who share an address, the one whose letter the mail answers."""
    seats = origin.sender.seats
    letters = (one for one in reversed(history.events) if one.kind in _LETTERS)
    answered = (one.who for one in letters if one.position == str(origin.answers))
    candidates = (*map(game.header.setup.seat_of, answered), game.next_seat, *seats)
    return next((seat for seat in candidates if seat in seats), None)


def _holidays_until(
    earlier: Iterable[Holiday], name: str, leave_days: int, now: float, until: float
) -> tuple[Holiday, ...]:
    """The changed holidays of one who is away from `now` to `until`, as far as their leave goes."""
    own = [holiday for holiday in earlier if holiday.name == name]
    cut = [one._replace(ends=max(now, one.begins)) for one in own if one.ends > now]
    used = sum(max(0, min(one.ends, now) - one.begins) for one in own)
    ends = min(until, now + leave_days * DAY - used)
    # A return is noted too, as a holiday of no length, so that an older mail cannot undo it.
    latest = Holiday(NO_COPY, name, now, ends if ends > now + _MINUTE else now)
    is_known = any(holiday[1:] == latest[1:] for holiday in own)
    return (*cut, latest) if (cut or latest.ends > now) and not is_known else ()


def _is_settled(earlier: Iterable[Holiday], name: str, begins: float, until: float) -> bool:
    """Whether a mail about a holiday has been taken already, or overtaken by a later word."""
    own = [holiday for holiday in earlier if holiday.name == name]
    is_taken = any(one.begins == begins and begins < one.ends <= until for one in own)
    return is_taken or any(holiday.begins > begins for holiday in own)
