"""What the mail log knows before a decision, and what it notes of one."""

from typing import NamedTuple

from ..addresses import address_key
from ..games.names import Me
from ..i18n import Message
from ..notation.compare import chosen_turns, position_of
from ..notation.record import GameRecord
from ..store.game_log import GameLog
from ..store.log_rows import Handled, Owed, PlanLine
from .addressing import readers_of, writer_of
from .deciding.arrivals import Arrival
from .deciding.decisions import (
    Ask,
    BeginJournal,
    Decision,
    Effect,
    Fate,
    History,
    NoteBounce,
    SetHolidays,
    SetPlans,
    TellSender,
)
from .deciding.requests import Origin
from .notices import BOUNCED, Notice, owe
from .post_room import PostRoom
from .refusals import as_message
from .tracking import note_change

# An out-of-office reply may carry no mark. Without a cap, we would answer it for ever.
MOST_ANSWERS = 3


def history_of(
    game_log: GameLog, arrival: Arrival, mine: GameRecord, me: Me, remembered: GameRecord | None
) -> History:
    envelope = arrival.envelope
    return History(
        me.seat(mine.header),
        me.referees(mine.header),
        game_log.handled(envelope.key, envelope.former_key),
        game_log.taken_back(),
        remembered,
        game_log.row.first_seen,
        game_log.row.since,
        game_log.readers(),
        tuple(game_log.log.holidays.all(copy=game_log.copy)),
        key_doubt(arrival.copies.longest, me),
        frozenset(plan.seat for plan in game_log.log.plans.all(copy=game_log.copy)),
    )


def key_doubt(record: GameRecord | None, me: Me) -> Message | None:
    if not (record and record.header.seal):
        return None
    from ..games.sealed import keys_seen

    warnings = (seen.warning() for seen in keys_seen(record.header, me) if seen.differs)
    return next(map(as_message, warnings), None)


class Settlement(NamedTuple):
    """One decision on its way into the log."""

    room: PostRoom
    game_log: GameLog
    arrival: Arrival
    origin: Origin
    me: Me
    before: GameRecord
    decision: Decision

    @property
    def record(self) -> GameRecord:
        return self.decision.after or self.before

    @property
    def time(self) -> float:
        return min(self.arrival.arrived or float("inf"), self.room.now())

    def note_before_saving(self) -> None:
        """All of this can be done twice. After a kill, the game shows whether the mail counted."""
        decision, sender = self.decision, self.origin.sender
        if decision.is_repeat or not decision.is_final:
            return
        with self.game_log.log.transaction():
            self._note_stamps()
            if handled := self._handled():
                self.game_log.log.handled.put(handled._replace(is_saved=not decision.after))
            if sender.takes_part or self.arrival.is_handed_over:
                self._note_sender()
            for effect in decision.effects:
                self._carry_out(effect)

    def note_after_saving(self) -> None:
        decision, game_log = self.decision, self.game_log
        if decision.is_repeat or not decision.is_final:
            return
        with game_log.log.transaction():
            if decision.after:
                is_undone = self.origin.is_accepted
                note_change(
                    game_log,
                    self.before,
                    decision.after,
                    self.room.now() if is_undone else self.time,
                )
            handled = self._handled()
            if handled and decision.after:
                game_log.log.handled.put(handled)
            # Plans, holidays and bounces are each computer's own to take from the mail.
            if handled and (decision.after or decision.fate not in (Fate.TAKEN, Fate.BOUNCED)):
                game_log.tell_handled(handled)
        if self.record.header.seal and not decision.fate.waits:
            from ..games.sealed import remember

            remember(self.record.header, self.me, accept_changes=self.origin.is_accepted)

    def _handled(self) -> Handled | None:
        decision, key = self.decision, self.arrival.envelope.key
        if not key or decision.fate.waits:
            return None
        reached = str(position_of(decision.after)) if decision.after else None
        return Handled(self.game_log.copy, key, decision.fate.value, decision.reason, reached)

    def _note_stamps(self) -> None:
        envelope, address = self.arrival.envelope, self.origin.sender.address
        if envelope.stamp and address:
            reader = self.game_log.reader(address)
            latest = 0 if self.decision.fate.waits else envelope.stamp
            take_back = envelope.stamp if envelope.is_take_back else 0
            self.game_log.change_reader(
                address,
                latest_stamp=max(reader.latest_stamp, latest),
                take_back_stamp=max(reader.take_back_stamp, take_back),
            )

    def _note_sender(self) -> None:
        """That they are there, and who is now known to have this position."""
        game_log, envelope, record = self.game_log, self.arrival.envelope, self.record
        address, position = self.origin.sender.address, position_of(record)
        is_a_machine = envelope.is_automatic or envelope.looks_automatic
        if address and (envelope.is_from_linedice or not is_a_machine):
            game_log.change_reader(address, heard=self.time)
            owed = {"copy": game_log.copy, "address": address_key(address)}
            game_log.log.owed.change({"failed_under": None}, failed_under=BOUNCED, **owed)
        if envelope.message_id and not self.decision.fate.waits:
            game_log.change(last_mail=envelope.message_id)

        having = [address] if self.origin.answers == position and not self.decision.after else []
        theirs, is_quoted, *_ = self.arrival.copies
        if theirs and position_of(theirs) == position and not envelope.is_bounce:
            turns, players = chosen_turns(record), record.header.setup.players
            having.append(address or (players[turns[-1].seat].address if turns else None))
            addresses = [*(player.address for player in players), record.header.referee]
            parties = {address_key(one) for one in addresses if one}
            if (
                record.header.time_limit
                and self.me.referees(record.header)
                and not record.game.is_over
            ):
                # Only a letter of my own may start a clock that can cost the game.
                parties.discard(address_key(players[record.next_seat or 0].address or ""))
            told = () if is_quoted else envelope.recipients
            having += [one for one in told if address_key(one) in parties]
        if address and self.decision.after and not game_log.reader(address).position:
            # Whoever has answered the position before had it.
            game_log.note_has(address, str(position_of(self.before)), self.time)
        for one in filter(None, having):
            game_log.note_has(one, str(position), self.time)

    def _carry_out(self, effect: Effect) -> None:
        game_log, address = self.game_log, self.origin.sender.address
        position, envelope = str(position_of(self.record)), self.arrival.envelope
        match effect:
            case Ask(reason, likely) if address and self.room.is_serving:
                reader = game_log.reader(address)
                answers = reader.answers if reader.answers_at == position else 0
                if answers < MOST_ANSWERS and not game_log.row.is_invitation:
                    game_log.change_reader(address, answers=answers + 1, answers_at=position)
                    reply = envelope.message_id or None
                    notice = Notice(
                        question=reason, likely=likely and str(likely), in_reply_to=reply
                    )
                    owe(game_log, address, position, notice)
            case TellSender(news) if address:
                owe(game_log, address, position, Notice((news,)))
            case SetPlans(seat, base, lines):
                game_log.log.plans.drop(copy=game_log.copy, seat=seat)
                for line in lines:
                    game_log.log.plans.put(PlanLine(game_log.copy, seat, base, line))
            case SetHolidays(holidays, notice):
                for holiday in holidays:
                    game_log.note_holiday(holiday.name, holiday.begins, holiday.ends)
                writer = writer_of(self.record.header, self.me)
                last = holidays[-1]
                whose, away = self.record.header.setup.seat_of(last.name), (self.time, last.ends)
                told = Notice((notice,) if notice else (), away=away, away_seat=whose)
                for party in readers_of(self.record.header, None, writer) if notice else ():
                    owe(game_log, party.key, position, told)
            case BeginJournal() if envelope.key:
                game_log.begin_journal()
            case NoteBounce(addresses):
                for one in addresses:
                    _note_bounce(game_log, one, position, self.room.now())


def _note_bounce(game_log: GameLog, address: str, position: str, now: float) -> None:
    """Their clock stops, and nothing goes to them by itself: it would bounce for ever."""
    table = game_log.log.owed
    owed = table.one(copy=game_log.copy, address=address)
    owed = owed or Owed(None, game_log.copy, address, position, {})
    table.put(owed._replace(trouble=Message("delivery.bounced"), failed_under=BOUNCED))
    game_log.note_has(address, None, now)
    game_log.change(is_settled=False)
