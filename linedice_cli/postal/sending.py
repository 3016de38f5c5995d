"""Mail a game because the user says so: by the account, or as a draft."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

from ..club import rounds
from ..draw.view import ONLOOKER
from ..errors import LineDiceError, MailError, UsageError
from ..games.creation import new_id
from ..games.names import Me, refs_in
from ..games.storage import GameRef, load
from ..i18n import Message
from ..mail.transport.connection import Login
from ..mail.transport.smtp import Courier
from ..mail.write.drafts import Drafts
from ..notation.compare import chosen_turns, position_of
from ..notation.record import GameRecord
from ..store import files
from ..store.game_log import GameLog
from .addressing import Party, guessed_writer, readers_of, writer_of
from .composing import Posting
from .notices import NOTHING_MORE, Notice, owe
from .outbox import Outbox, write_drafts
from .planning import play_plans_of_others
from .post_room import PostRoom
from .reports import Concern, Report
from .tracking import loss_concern, make_mine, settle_who_i_am, sight


class Dispatch(NamedTuple):
    """How one command's mail goes out."""

    room: PostRoom
    outbox: Outbox
    drafts: Drafts | None = None
    names_writer: bool = False
    """Whether `--as` says who writes, and not only whose move it was."""

    def send(
        self, ref: GameRef, notice: Notice = NOTHING_MORE, undone_seat: int | None = None
    ) -> Iterator[Report]:
        """To all the others."""
        if ref.path != files.STDIN:
            yield from play_plans_of_others(self.room, ref)
        posting, concerns = self._posting(ref, undone_seat)
        yield from concerns
        record = posting.record
        yield from self._post(
            posting, readers_of(record.header, record.next_seat, posting.writer), notice
        )

    def take_back(self, ref: GameRef, before: GameRecord) -> Iterator[Report]:
        """Ask the others to take back the last step of `before`, as I have."""
        turns = [] if before.ends_off_the_table else chosen_turns(before)
        seat = turns[-1].seat if turns and not turns[-1].is_forfeit else None
        yield from self.send(ref, Notice(taken_back=str(position_of(before))), seat)

    def pass_on(self, ref: GameRef) -> Iterator[Report]:
        """Only what is in the outbox."""
        posting, concerns = self._posting(ref)
        yield from concerns
        yield from self._flush(posting, NOTHING_MORE)

    def remind(self, ref: GameRef) -> Iterator[Report]:
        posting, concerns = self._posting(ref)
        record, writer = posting.record, posting.writer
        record.game.require_playing()
        if writer.seat == record.next_seat and self.room.me_in(posting.game_log).is_known:
            raise LineDiceError(Message("remind.my-turn"))
        readers = readers_of(record.header, record.next_seat, writer)
        awaited = [party for party in readers if party.seat in (record.next_seat, ONLOOKER)]
        if not any(party.seat == record.next_seat for party in awaited):
            raise MailError(Message("remind.no-address", name=record.game.name(record.next_seat)))
        yield from concerns
        yield from self._post(posting, awaited, Notice(is_reminder=True))

    def _post(self, posting: Posting, readers: list[Party], notice: Notice) -> Iterator[Report]:
        if not self.drafts and not self.room.caller.settings.account.can_send:
            raise MailError(Message("send.no-account"))
        if not self.drafts and not readers:
            raise MailError(Message("send.no-address"))
        notice = notice._replace(is_automatic=False)
        with self.room.log.transaction():
            for reader in readers:
                owe(posting.game_log, reader.key, posting.position, notice, by_hand=True)
        yield from self._flush(posting, notice)

    def _flush(self, posting: Posting, notice: Notice) -> Iterator[Report]:
        if self.drafts:
            yield from write_drafts(self.room, posting, self.drafts, notice)
        else:
            yield from self.outbox.flush(posting)
        if posting.record.game.is_over and not self.room.log.owed.count(copy=posting.game_log.copy):
            posting.game_log.change(is_settled=True)

    def _posting(self, ref: GameRef, undone: int | None = None) -> tuple[Posting, list[Concern]]:
        if ref.path == files.STDIN:
            raise UsageError(Message("send.needs-a-file"))
        room, record = self.room, load(ref).record
        room.me.checked_seat(record.header)
        record = record if record.header.id else room.change(ref, _with_id).after
        concerns = []
        with room.log.transaction():
            game_log = room.game_log(record.header.id, ref)
            game_log.read_journal()
            if remembered := sight(game_log, record, room.now()):
                concerns.append(loss_concern(ref, record, remembered))
            me = self._me(game_log, record)
            make_mine(room, game_log, record.header, me)
        writer = writer_of(record.header, me, by_account=not self.drafts)
        if not me.is_known:
            writer = guessed_writer(record, undone)
            guess = Message("concern.writer-guessed", name=writer.called)
            concerns += [Concern(guess, ref)] if self.drafts else []
        return Posting(ref, record, game_log, writer), concerns

    def _me(self, game_log: GameLog, record: GameRecord) -> Me:
        me = settle_who_i_am(self.room, game_log, record.header)
        is_named = self.names_writer and self.drafts and self.room.me.acting_as
        return self.room.me if is_named else me


@contextmanager
def dispatching(
    room: PostRoom, drafts: Drafts | None = None, *, names_writer: bool = False
) -> Iterator[Dispatch]:
    with Courier(Login(room.caller.settings.account)) as courier:
        yield Dispatch(room, Outbox(room, courier, by_hand=True), drafts, names_writer)


def games_to_send(name: str, game: str | None, round_number: int | None) -> list[GameRef]:
    """The named game, or a folder's games: those of one round, or all whose round has started."""
    if round_number is not None:
        return [GameRef(path) for path in rounds.start_round(name, round_number)]
    if not os.path.isdir(name):
        return refs_in(name, game)
    for fault in rounds.schedule_faults([name]):
        raise fault
    return [ref for ref in refs_in(name, game) if not rounds.is_held_back(ref.path)]


def _with_id(record: GameRecord) -> GameRecord:
    named = record.copy()
    named.header = record.header._replace(id=record.header.id or new_id())
    return named
