"""Time limits and holidays. Pure: every time is passed in, in seconds since 1970."""

import datetime
from collections.abc import Iterable
from typing import NamedTuple

from ...i18n import Message
from ...notation.record import GameRecord
from ...store.log_rows import NO_COPY, Holiday
from .decisions import Decision, Fate, History, SetHolidays, TellSender, refused
from .requests import TakeHoliday

DAY = 86400.0


class Clock(NamedTuple):
    """That of the player to move, while it runs."""

    started: float
    seconds: float
    holidays: tuple[Holiday, ...] = ()
    paused: float = 0
    reminded: float | None = None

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
        """Never less than a day after the reminder, however late that was."""
        if self.reminded is None or not self.is_reminded:
            return None
        return max(self.due, self._after(self.reminded, DAY))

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


def holidays_until(
    earlier: Iterable[Holiday], name: str, leave_days: int, now: float, until: float
) -> tuple[Holiday, ...]:
    """The changed holidays of one who is away from `now` to `until`, as far as their leave goes."""
    own = [holiday for holiday in earlier if holiday.name == name]
    cut = [one._replace(ends=max(now, one.begins)) for one in own if one.ends > now]
    used = sum(max(0, min(one.ends, now) - one.begins) for one in own)
    ends = min(until, now + leave_days * DAY - used)
    # A return is noted too, as a holiday of no length, so that an older mail cannot undo it.
    latest = Holiday(NO_COPY, name, now, ends if ends > now + 60 else now)
    is_known = any(holiday[1:] == latest[1:] for holiday in own)
    return (*cut, latest) if (cut or latest.ends > now) and not is_known else ()


def is_settled(earlier: Iterable[Holiday], name: str, begins: float, until: float) -> bool:
    """Whether a mail about a holiday has been taken already, or overtaken by a later word."""
    own = [holiday for holiday in earlier if holiday.name == name]
    is_taken = any(one.begins == begins and begins < one.ends <= until for one in own)
    return is_taken or any(holiday.begins > begins for holiday in own)


def holiday_notice(changed: tuple[Holiday, ...], name: str, now: float) -> Message:
    if changed[-1].ends > now:
        return Message("notice.away", name=name, until=local_time(changed[-1].ends))
    return Message("notice.back", name=name)


def take_holiday(request: TakeHoliday, game: GameRecord, history: History, now: float) -> Decision:
    """It counts from when the mail reached the mailbox, whatever date it gives."""
    origin, limit = request.origin, game.header.time_limit
    if origin.is_handed_over and request.until is None:
        return refused(Message("refused.no-sender"))._replace(is_final=False)
    seats = [seat for seat in origin.sender.seats if seat in game.game.active]
    if request.seat in seats:
        seats = [request.seat]
    elif request.seat is not None:
        # Where there is a referee, nobody else can give or end another's holiday.
        may = origin.sender.is_referee or not game.header.referee
        seats = [request.seat] if request.seat in game.game.active and may else []
    if game.game.is_over or not seats:
        return Decision()
    if not limit:
        return Decision(notes=(Message("note.away-no-limit", name=origin.sender.name),))
    begins = min(origin.arrived or now, now)
    until = request.until or begins + (request.days or 0) * DAY
    name = game.game.name(game.next_seat if game.next_seat in seats else seats[0])
    if is_settled(history.holidays, name, begins, until):
        return Decision()
    changed = holidays_until(history.holidays, name, limit.leave, begins, until)
    is_typed = request.until is None
    if not changed and until > begins + 60:
        told = (TellSender(Message("notice.no-leave")),) if is_typed else ()
        return Decision(notes=(Message("note.no-leave", name=name),), effects=told)
    if not changed:
        return Decision()
    notice = holiday_notice(changed, name, begins)
    # Another linedice has told everybody itself.
    effect = SetHolidays(changed, notice if is_typed else None)
    return Decision(Fate.TAKEN, notes=(notice,), effects=(effect,))
