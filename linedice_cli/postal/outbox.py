"""The outbox: what is owed to whom survives a kill, and is tried until there is no sense in it."""

import os
from collections.abc import Iterator
from contextlib import suppress
from typing import TYPE_CHECKING

from ..draw.view import ONLOOKER
from ..errors import LineDiceError, MailError
from ..i18n import Message, Text, sentences
from ..mail import marks
from ..mail.transport.connection import LoginRefused
from ..mail.transport.smtp import Courier, Delivery, Receipt
from ..mail.write.drafts import Drafts
from ..mail.write.message import Outgoing, message_bytes, wire_address
from ..notation.compare import position_of
from ..store.log_rows import NO_COPY, Owed
from .addressing import Party, readers_of
from .composing import Posting, letter_for, outgoing
from .deciding.clocks import DAY
from .muting import is_muted
from .notices import BOUNCED, Notice
from .post_room import PostRoom
from .privacy import is_private
from .refusals import (
    LONGEST_WAIT,
    SENDING_REFUSED,
    as_message,
    is_due,
    note_refusal,
    refusal,
    settings_stamp,
)
from .reports import Concern, Report, Sent

if TYPE_CHECKING:
    from .postal_game import PostalGame

_GIVE_UP_AFTER = 5 * DAY
_MOST_DOUBTS = 3


class Outbox:
    def __init__(self, room: PostRoom, courier: Courier, *, by_hand: bool = False) -> None:
        self.room, self._courier, self._by_hand = room, courier, by_hand
        self.stamp = settings_stamp()
        self.is_down = not by_hand and refusal(room.log, SENDING_REFUSED) is not None
        """The account cannot be used for now, so all that is owed waits."""

    def flush(self, posting: Posting) -> Iterator[Report]:
        """Send what is due for one game, a letter for each reader."""
        letters = _owed_letters(posting)
        readers, position = posting.game_log.readers(), posting.position
        served = [party for party, owed in letters if is_due(owed, self.room.now(), self.stamp)]
        served += [
            party
            for party in readers_of(posting.record.header, None, posting.writer)
            if party.key in readers and readers[party.key].position == position
        ]
        for party, owed in letters:
            if not is_due(owed, self.room.now(), self.stamp):
                continue
            notice = Notice.of(owed, position)
            if is_muted(self.room, party.key):
                _passed_on(self.room, posting, party, notice)
                if self._by_hand:
                    yield Concern(Message("concern.muted", name=party.called), posting.ref)
            elif not self.is_down or self._by_hand:
                letter = letter_for(self.room, posting, party, notice)
                mail = outgoing(posting, letter, [party], notice, self.room.now())
                mail = mail._replace(also_to=_also_to(posting, (p for p in served if p != party)))
                owed = owed._replace(position=position, content=notice.stored())
                problem = self.attempt(owed, mail, str(party.address))
                if problem:
                    served = [one for one in served if one != party]
                else:
                    _passed_on(self.room, posting, party, notice)
                yield Sent(posting.ref, (party.called,), problem=problem)

    def flush_game(self, postal_game: "PostalGame") -> Iterator[Report]:
        assert postal_game.game_log
        entry = postal_game.entry
        yield from self.flush(
            Posting(entry.ref, postal_game.record, postal_game.game_log, postal_game.writer)
        )

    def flush_bulletins(self) -> Iterator[Report]:
        """Mail that belongs to no game."""
        from .bulletins import bulletin_mail

        room = self.room
        for owed in room.log.owed.all(copy=NO_COPY):
            if is_due(owed, room.now(), self.stamp) and not self.is_down:
                mail = bulletin_mail(room, owed)
                problem = mail and self.attempt(owed, mail, mail.to[0].address)
                if not problem:
                    room.log.owed.drop(id=owed.id)
                if mail:
                    yield Sent(None, (mail.to[0].name,), problem=problem)

    def attempt(self, owed: Owed, mail: Outgoing, address: str) -> Text | None:
        """Try one mail, and note it if it fails. Returns the problem. The caller drops the row."""
        log, now = self.room.log, self.room.now()
        owed = owed._replace(first_try=owed.first_try or now, failed_under=None)
        if owed.doubts >= _MOST_DOUBTS:
            return self._failed(owed, Message("delivery.fate-unknown"))
        try:
            if not mail.sender:
                raise MailError(Message("delivery.no-own-address"))
            sender, recipient = wire_address(mail.sender.address), wire_address(address)
            owed = owed._replace(message_id=owed.message_id or _message_id(mail, sender))
            message = message_bytes(mail._replace(message_id=owed.message_id))
        except LineDiceError as error:
            return self._failed(owed, as_message(error.text))

        # Until the server has answered, a kill leaves its fate unknown.
        log.owed.put(owed._replace(doubts=owed.doubts + 1))
        try:
            delivery = self._courier.send(sender, recipient, message)
        except MailError as error:
            self.is_down = True
            if isinstance(error, LoginRefused):
                note_refusal(log, SENDING_REFUSED, error)
                log.owed.put(owed._replace(trouble=as_message(error.text)))
                return error.text
            return self._postponed(owed._replace(first_try=None), as_message(error.text))
        log.note_fact(SENDING_REFUSED, {})
        return self._answered(owed, delivery)

    def _answered(self, owed: Owed, delivery: Delivery) -> Text | None:
        if delivery.receipt is Receipt.SENT:
            return None
        reason = delivery.reason or Message("delivery.fate-unknown")
        is_too_old = self.room.now() - (owed.first_try or 0) > _GIVE_UP_AFTER
        if delivery.receipt is Receipt.UNKNOWN:
            owed = owed._replace(doubts=owed.doubts + 1)
        if delivery.receipt is Receipt.REFUSED or is_too_old or owed.doubts >= _MOST_DOUBTS:
            return self._failed(owed, reason)
        return self._postponed(owed, reason)

    def _postponed(self, owed: Owed, reason: Message) -> Message:
        """The next run tries again at once, and each one after that waits three times as long."""
        wait = min(3 ** min(owed.attempts - 1, 12), LONGEST_WAIT) if owed.attempts else 0
        later = {"attempts": owed.attempts + 1, "next_try": self.room.now() + wait}
        self.room.log.owed.put(owed._replace(trouble=reason, **later))  # type: ignore[arg-type]
        return reason

    def _failed(self, owed: Owed, reason: Message) -> Text:
        afresh = owed._replace(attempts=0, doubts=0, first_try=None, next_try=0)
        self.room.log.owed.put(afresh._replace(trouble=reason, failed_under=self.stamp))
        return sentences(reason, Message("delivery.given-up"))


def write_drafts(
    room: PostRoom, posting: Posting, drafts: Drafts, notice: Notice
) -> Iterator[Report]:
    """A draft counts as passed on. Readers who would get the same letter share one."""
    groups: dict[object, list[tuple[Party, Notice]]] = {}
    record = posting.record
    is_covered = record.header.setup.covered and not record.game.is_over
    is_personal = is_covered or is_private(record.header)
    for party, owed in _owed_letters(posting):
        if owed.failed_under or is_muted(room, party.key):
            continue
        try:
            wire_address(str(party.address))
        except MailError as error:
            room.log.owed.put(owed._replace(trouble=as_message(error.text), failed_under=BOUNCED))
            yield Sent(posting.ref, (party.called,), problem=error.text)
            continue
        own = Notice.of(owed, posting.position)
        likeness = (room.language_of(party.address, party.name), own, is_personal and party)
        groups.setdefault(likeness, []).append((party, own))
    has_readers = readers_of(record.header, None, posting.writer)
    for group in groups.values() if has_readers else [[]]:
        parties, own = [party for party, _ in group], group[0][1] if group else notice
        letter = letter_for(room, posting, parties[0] if parties else None, own)
        is_new = any(p.seat != ONLOOKER and not room.log.has_heard_from(p.key) for p in parties)
        mail = outgoing(
            posting, letter._replace(teaches=is_new or not group), parties, own, room.now()
        )
        others = (party for other in groups.values() if other is not group for party, _ in other)
        mail = mail._replace(also_to=_also_to(posting, others))
        file = drafts.write(mail, is_alone=len(groups) < 2, language=room.caller.language)
        yield Sent(posting.ref, tuple(party.called for party in parties), file)
        if not (mail.reply_addresses or record.game.is_over):
            yield Concern(Message("concern.no-reply-address"), posting.ref)
        for party in parties:
            _passed_on(room, posting, party, own)


def _owed_letters(posting: Posting) -> list[tuple[Party, Owed]]:
    """The player to move comes first. What is owed to nobody in the game any more is dropped."""
    game_log, record = posting.game_log, posting.record
    rows = {row.address: row for row in game_log.log.owed.all(copy=game_log.copy)}
    parties = readers_of(record.header, record.next_seat, posting.writer)
    letters = [(party, rows.pop(party.key)) for party in parties if party.key in rows]
    for row in rows.values():
        game_log.log.owed.drop(id=row.id)
    return letters


def _passed_on(room: PostRoom, posting: Posting, party: Party, notice: Notice) -> None:
    game_log, now = posting.game_log, room.now()
    with room.log.transaction():
        room.log.owed.drop(copy=game_log.copy, address=party.key)
        game_log.note_has(party.key, posting.position, now)
        if notice.is_reminder:
            game_log.note_clock(party.key, reminded=now)


def _message_id(mail: Outgoing, sender: str) -> str:
    domain = sender.rpartition("@")[2]
    if record := getattr(mail.letter, "record", None):
        return marks.message_id(position_of(record), domain)
    return f"<{os.urandom(12).hex()}@{domain}>"


def _also_to(posting: Posting, parties: Iterator[Party]) -> tuple[str, ...]:
    """Who gets the position from me too, so that no other linedice passes it on again."""
    addresses: dict[str, None] = {}
    for party in () if is_private(posting.record.header) else parties:
        with suppress(MailError):
            addresses[wire_address(str(party.address))] = None
    return tuple(addresses)
