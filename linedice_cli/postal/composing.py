"""An outbox row as the letter for its reader."""

from contextlib import suppress
from typing import NamedTuple

from ..draw.view import ONLOOKER
from ..errors import LineDiceError
from ..games.storage import GameRef
from ..i18n import Message, Text, listed, sentences
from ..mail.write.letter import Letter
from ..mail.write.message import Mailbox, Outgoing
from ..notation.compare import PositionId, position_of, positions
from ..notation.parsed import Comment
from ..notation.record import GameRecord
from ..notation.typed import parse_typed
from ..rules.faces import Entry
from ..store.game_log import GameLog
from .addressing import Party, reply_addresses
from .deadlines import clock_of
from .deciding.clocks import DAY, local_time
from .notices import Notice
from .post_room import PostRoom
from .privacy import as_seen_from, is_private


class Posting(NamedTuple):
    """A game whose letters are going out."""

    ref: GameRef
    record: GameRecord
    game_log: GameLog
    writer: Party

    @property
    def position(self) -> str:
        return str(position_of(self.record))


def letter_for(room: PostRoom, posting: Posting, reader: Party | None, notice: Notice) -> Letter:
    """With no reader, for a game without addresses, it is for the player to move."""
    record, writer, now = posting.record, posting.writer, room.now()
    reader = reader or Party("", None, record.game.seat)
    had = posting.game_log.reader(reader.key).position
    notices: list[Text] = [*notice.news, *_entered_for_others(posting, had)]
    if notice.question:
        notices.insert(0, sentences(Message("notice.played-nothing"), notice.question))
    if notice.is_reminder:
        notices.insert(0, Message("notice.reminder", name=record.game.name(record.next_seat)))

    my_seat = None if writer.seat == ONLOOKER else writer.seat
    clock = clock_of(
        posting.game_log, record.header, record.next_seat, posting.position, my_seat, now
    )
    # A deadline that has passed is no use to them: a referee still waits a day after a reminder.
    due = clock and (now + DAY if notice.is_reminder and clock.due < now else clock.due)
    return Letter(
        as_seen_from(reader.seat, record),
        reader.seat,
        room.language_of(reader.address, reader.name),
        writer.name,
        tuple(notices),
        teaches=reader.seat != ONLOOKER and not room.log.has_heard_from(reader.key),
        likely=_entry(notice.likely),
        note=notice.note,
        due=local_time(due) if due else None,
        taken_back=_taken_back(posting, notice, had),
    )


def outgoing(
    posting: Posting, letter: Letter, to: list[Party], notice: Notice, now: float
) -> Outgoing:
    writer = posting.writer
    # An opponent's Message-ID may give their address away.
    thread = None if is_private(posting.record.header) else posting.game_log.row.last_mail
    return Outgoing(
        letter,
        Mailbox(writer.name, writer.address) if writer.address else None,
        [Mailbox(party.name, party.address) for party in to if party.address],
        reply_addresses(posting.record, writer),
        now,
        in_reply_to=notice.in_reply_to or thread,
        is_automatic=notice.is_automatic,
        away=notice.away,
        away_seat=notice.away_seat,
    )


def _entered_for_others(posting: Posting, had: str | None) -> list[Message]:
    history = [str(position) for position in positions(posting.record)]
    new = history[history.index(had) + 1 :] if had in history else history[-1:]
    rows = posting.game_log.log.entered.all(copy=posting.game_log.copy)
    names = dict.fromkeys(row.name for row in rows if row.position in new)
    names.pop(posting.writer.name, None)
    if not names:
        return []
    if not posting.writer.name:
        return [Message("notice.entered-by-referee", names=listed(names))]
    return [Message("notice.entered-for", writer=posting.writer.name, names=listed(names))]


def _taken_back(posting: Posting, notice: Notice, had: str | None) -> PositionId | None:
    """It names what the reader still has, also where an earlier `undo` was not sent."""
    given_up = had if had in posting.game_log.taken_back() else notice.taken_back
    with suppress(ValueError):
        position = PositionId.parse(given_up or "")
        return position if position.entries > position_of(posting.record).entries else None
    return None


def _entry(text: str | None) -> Entry | None:
    with suppress(LineDiceError):
        items = parse_typed(text) if text else []
        return next((item for item in items if not isinstance(item, Comment)), None)
    return None
