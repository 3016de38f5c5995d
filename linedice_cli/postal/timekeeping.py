"""What the clocks lead to: a reminder, a forfeit, or the news that I may claim one."""

from collections.abc import Iterator

from ..draw.screen import story
from ..games import moves
from ..i18n import ENGLISH, Message
from ..notation.compare import position_of
from ..notation.record import GameRecord
from ..store.mail_log import MailLog
from .deciding.clocks import DAY, Clock, local_time
from .deciding.decisions import Fate
from .notices import Notice, owe
from .postal_game import PostalGame
from .reports import Concern, Played, Remedy, Report
from .tracking import note_change

# Past this, my own clock is as likely to be wrong as the player is to be late.
_TOO_LONG_AGO = 30 * DAY
_CLOCK_ERROR = 3600


def keep_time(postal_game: PostalGame, read_until: float | None) -> Iterator[Report]:
    """`read_until` is the time up to which all mail has been read, if the fetch was complete."""
    entry, game_log, now = postal_game.entry, postal_game.game_log, postal_game.room.now()
    if not (game_log and entry.days) or entry.next_seat in (None, postal_game.my_seat):
        return
    is_referee = postal_game.me.referees(postal_game.header)
    if entry.referee and not is_referee:
        return
    address = entry.players[entry.next_seat or 0].address or ""
    clock = _mended(postal_game, address, now)
    if not clock or clock.is_on_holiday(now) or read_until is None:
        return
    if not is_referee and (concern := overdue_concern(postal_game, clock, read_until)):
        yield concern
    if not postal_game.room.is_serving:
        return
    forfeit_time = clock.forfeit_time
    is_stale = is_referee and forfeit_time is not None and now > forfeit_time + _TOO_LONG_AGO
    if now >= clock.reminder_time and (is_stale or not clock.is_reminded):
        owe(game_log, address, entry.position, Notice(is_reminder=True))
        return
    # A held mail from an unknown address may be theirs.
    is_in_doubt = postal_game.room.log.kept.count(game=entry.id, fate=Fate.HELD)
    if is_referee and forfeit_time is not None and read_until >= forfeit_time and not is_in_doubt:
        yield from _forfeit(postal_game)


def overdue_concern(postal_game: PostalGame, clock: Clock, now: float) -> Concern | None:
    entry = postal_game.entry
    if now <= clock.due or entry.next_seat is None or entry.next_seat == postal_game.my_seat:
        return None
    name = entry.players[entry.next_seat].name
    text = Message("concern.overdue", name=name, due=local_time(clock.due))
    return Concern(
        text, entry.ref, entry.id, (Remedy("end", ("--forfeit", name)),), is_warning=False
    )


def shift_clocks(log: MailLog, seconds: float) -> None:
    """This computer's clock has jumped by `seconds`, which nobody has had for thinking."""
    with log.transaction():
        for copy in log.copies.all(is_settled=False):
            for reader in log.readers.all(copy=copy.copy):
                since, reminded = (
                    time and time + seconds for time in (reader.since, reader.reminded)
                )
                log.readers.put(reader._replace(since=since, reminded=reminded))


def _mended(postal_game: PostalGame, address: str, now: float) -> Clock | None:
    """A time in the future was noted while this computer's clock was wrong."""
    clock, game_log = postal_game.clock(), postal_game.game_log
    if not (clock and game_log):
        return None
    if now >= clock.reminder_time or clock.reminded:
        # Another computer may know of a holiday, or have sent the reminder.
        game_log.read_journal()
        clock = postal_game.clock() or clock
    if clock.started > now + _CLOCK_ERROR:
        game_log.change_reader(address, since=now, reminded=None)
    elif (clock.reminded or 0) > now + _CLOCK_ERROR:
        game_log.change_reader(address, reminded=None)
    else:
        return clock
    return postal_game.clock()


def _forfeit(postal_game: PostalGame) -> Iterator[Report]:
    entry, room = postal_game.entry, postal_game.room
    name = entry.players[entry.next_seat or 0].name

    def edit(record: GameRecord) -> GameRecord | None:
        if str(position_of(record)) != entry.position:
            return None
        if moves.can_go_on_without_one(record):
            return moves.forfeited(record, name)
        # A record is the same in every language.
        return moves.cancelled(record, ENGLISH(Message("clock.never-joined", name=name)))

    result = room.change(entry.ref, edit)
    before, after = result.loaded.record, result.after
    if after is not before and postal_game.game_log:
        note_change(postal_game.game_log, before, after, room.now())
        news = (Message("clock.time-is-up", name=name), *story(after, len(before.game.turns)))
        yield Played(entry.ref, news, after, postal_game.me)
