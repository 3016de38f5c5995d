"""What the user is told of a mail, and what is kept of it."""

from typing import NamedTuple

from ..addresses import address_key
from ..draw.screen import story
from ..games.storage import GameRef
from ..i18n import Message, Text
from ..notation.compare import position_of, positions
from ..notation.record import GameRecord
from ..store.log_rows import NO_COPY, Kept
from .bookkeeping import Settlement
from .deciding.arrivals import Arrival
from .deciding.decisions import Ask, Decision, Fate
from .deciding.requests import Reading
from .deciding.rules_for_records import steps_between
from .keeping import kept_name
from .post_room import PostRoom
from .reports import Event

_SHOWN_LINES = 40
_SHOWN_LENGTH = 400


class Judged(NamedTuple):
    settlement: Settlement
    reading: Reading
    has_lost_moves: bool


class Applied(NamedTuple):
    event: Event
    kept: Kept | None = None
    """The row for the log, if the mail is to be kept."""


def outcome_of(judged: Judged, ref: GameRef, more: list[Message]) -> Applied:
    room, game_log, arrival, origin, me, before, decision = judged.settlement
    sender, envelope = origin.sender, arrival.envelope
    went_wrong = decision.fate in (Fate.ASKED, Fate.REFUSED, Fate.HELD)
    is_talk = judged.reading.is_worth_showing and sender.takes_part and not decision.is_repeat
    is_shown = is_talk or (went_wrong and not envelope.is_from_linedice)
    event = Event(
        decision.fate,
        decision.reason,
        arrival.game,
        ref,
        None if arrival.is_handed_over or envelope.is_bounce else sender.name,
        (*_news(before, decision), *decision.notes, *more),
        _shown_text(arrival) if is_shown else (),
        decision.after,
        me,
        decision.is_final,
        game_log.row.is_invitation,
    )
    position = str(position_of(judged.settlement.record))
    needs_me = decision.fate in (Fate.ASKED, Fate.REFUSED) and decision.is_final
    is_open = sender.seats and not (decision.is_repeat or judged.settlement.record.game.is_over)
    if not (decision.fate.waits or (needs_me and is_open)):
        return Applied(event)
    if decision.fate is Fate.HELD and not judged.has_lost_moves:
        arrival = arrival.changed(pinned=arrival.pinned or position)
    asked = (one.likely for one in decision.effects if isinstance(one, Ask) and one.likely)
    if decision.fate is Fate.ASKED:
        arrival = arrival.changed(likely=next(map(str, asked), None))
    row = _row(room, arrival, ref, decision.fate if decision.fate.waits else Fate.ASKED)
    return Applied(
        event,
        row._replace(
            copy=game_log.copy if arrival.game else NO_COPY,
            reason=decision.reason,
            address=None if arrival.is_handed_over else address_key(sender.address or ""),
            position=position,
        ),
    )


def unjudged(
    room: PostRoom,
    arrival: Arrival,
    ref: GameRef | None,
    reason: Message | None,
    fate: Fate = Fate.HELD,
) -> Applied:
    """For want of one usable copy, nothing of the mail is looked at yet."""
    envelope = arrival.envelope
    sender = arrival.vouched or envelope.sender
    is_an_answer = ref or not arrival.copies.longest or arrival.copies.is_quoted
    is_shown = is_an_answer and not envelope.is_from_linedice
    text = _shown_text(arrival) if is_shown else ()
    event = Event(fate, reason, arrival.game, ref, sender, text=text, me=room.me)
    if not fate.waits:
        return Applied(event._replace(is_final=False))
    address = envelope.sender and address_key(envelope.sender)
    return Applied(event, _row(room, arrival, ref, fate)._replace(reason=reason, address=address))


def _row(room: PostRoom, arrival: Arrival, ref: GameRef | None, fate: Fate) -> Kept:
    received_as = room.me.acting_as or arrival.received_as
    mail = arrival.changed(received_as=received_as).stored()
    time = min(arrival.arrived or room.now(), room.now())
    return Kept(None, NO_COPY, kept_name(arrival.game, ref), fate.value, None, mail, time)


def _news(before: GameRecord, decision: Decision) -> list[Text]:
    after = decision.after
    if not after:
        return []
    if position_of(before) in positions(after) or before.header.is_dealing:
        return [*story(after, len(before.game.turns))]
    shared = len(set(positions(before)) & set(positions(after))) - 1
    first = after.chosen()[shared] if 0 <= shared < len(after.chosen()) else len(after.game.turns)
    news: list[Text] = [*story(after, first)]
    if gone := steps_between(after, before):
        news.insert(0, Message("note.no-longer-has", moves=gone))
    return news


def _shown_text(arrival: Arrival) -> tuple[str, ...]:
    envelope = arrival.envelope
    if envelope.is_from_linedice and envelope.note:
        return (envelope.note,)
    return tuple(line[:_SHOWN_LENGTH] for line in envelope.own.lines[:_SHOWN_LINES])
