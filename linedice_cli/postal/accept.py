"""Settle what waits for my word: lost moves, an invitation, or held mail."""

import os
from collections.abc import Iterator
from typing import NamedTuple

from ..errors import FileError, LineDiceError, UsageError
from ..games.names import games_against, locate
from ..games.storage import GameRef, claimed_id, load, overwrite, read_section
from ..i18n import Message, listed
from ..notation.compare import Relation, compare, merged, position_of
from ..notation.record import GameRecord
from ..rules.game import Player
from ..store import files
from ..store.game_log import GameLog
from ..store.log_rows import NO_COPY, Handled, Kept
from .addressing import readers_of, writer_of
from .deciding.arrivals import Arrival
from .deciding.decisions import Fate
from .deciding.rules_for_records import steps_between
from .deciding.senders import sender_of
from .inbox import Inbox, back_up
from .keeping import arrival_in, keep, kept_name, release
from .notices import Notice, owe
from .outcomes import Applied
from .post_room import PostRoom
from .reports import Concern, Played, Remedy, Report
from .tracking import make_mine, note_change, note_position, remembered_game

_ENDINGS = ("held.cancels", "held.forfeit", "held.result-alone")


class Acceptance:
    """One game's oldest open matter, to be taken or dropped."""

    def __init__(self, room: PostRoom, name: str, game: str | None) -> None:
        self.room, self._inbox = room, Inbox(room)
        self.ref = _find(room, name, game)
        self.game = claimed_id(read_section(self.ref)) if self.ref else name
        self._name = kept_name(self.game, self.ref)
        self._game_log = room.known_log(self.game, self.ref) if self.ref else None
        self.new_address: NewAddress | None = None
        """Set once mail from an unknown address has been taken as a player's."""

    def accept(self, vouched: str | None = None) -> Iterator[Report]:
        game_log, mine = self._game_log, self._mine()
        if self.ref and game_log and mine and (remembered := remembered_game(game_log, mine)):
            yield self._restore(self.ref, game_log, remembered)
        elif game_log and mine and game_log.row.is_invitation:
            make_mine(self.room, game_log, mine.header, self.room.me_in(game_log))
            yield self._told(Message("accept.invitation"))
            if self._rows(Fate.HELD):
                yield from self._take(self._oldest(Fate.HELD), mine, vouched)
        else:
            yield from self._take(self._oldest(Fate.HELD), mine, vouched)
        yield from self._inbox.retry(self.game) if self.game else ()
        yield from self._more()

    def reject(self) -> Iterator[Report]:
        game_log, mine, log = self._game_log, self._mine(), self.room.log
        if game_log and mine and (remembered := remembered_game(game_log, mine)):
            self._give_up(game_log, remembered, mine)
            yield self._told(Message("accept.file-stands"))
        elif self.ref and game_log and game_log.row.is_invitation:
            yield self._told(self._decline(self.ref, game_log))
        else:
            row = self._oldest(Fate.HELD, Fate.ASKED, Fate.EARLY)
            arrival = arrival_in(row)
            if game_log and arrival and (key := arrival.envelope.key):
                log.handled.put(handled := Handled(game_log.copy, key, Fate.NOTHING_NEW.value))
                game_log.tell_handled(handled)
            release(log, row, game_log, self.room.now())
            yield self._told(Message("accept.dropped", reason=self.reason_of(row) or ""))
            if game_log and mine and row.reason and row.reason.id == "held.take-back":
                yield from self._move_stands(game_log, mine, row)
            elif game_log and mine and row.address and row.reason and row.reason.id in _ENDINGS:
                goes_on = Notice((Message("notice.game-goes-on"),))
                owe(game_log, row.address, str(position_of(mine)), goes_on)
                yield self._told(Message("accept.their-copy-has-ended"), Remedy("send"))
        yield from self._more()

    def reason_of(self, row: Kept) -> Message | None:
        return reason_of(self._inbox, row, self.ref)

    def _mine(self) -> GameRecord | None:
        try:
            return load(self.ref).record if self.ref else None
        except LineDiceError:
            return None

    def _rows(self, fate: Fate) -> list[Kept]:
        copies = (NO_COPY, self._game_log and self._game_log.copy)
        return [r for r in self.room.log.kept.all(game=self._name, fate=fate) if r.copy in copies]

    def _oldest(self, *fates: Fate) -> Kept:
        for fate in fates:
            if rows := self._rows(fate):
                return rows[0]
        where = self.ref.path if self.ref else self._name
        raise LineDiceError(Message("accept.nothing-held")).in_file(where)

    def _told(self, text: Message, *remedies: Remedy) -> Concern:
        return Concern(text, self.ref, self.game, remedies, is_warning=False)

    def _more(self) -> Iterator[Report]:
        if self._rows(Fate.HELD):
            yield self._told(Message("accept.more-held"), Remedy("games"))

    def _take(self, row: Kept, mine: GameRecord | None, vouched: str | None) -> Iterator[Report]:
        arrival, reason = arrival_in(row), self.reason_of(row)
        if not arrival:
            self.room.log.kept.drop(id=row.id)
            raise LineDiceError(Message("concern.kept-mail-damaged"))
        if reason:
            yield self._told(Message("accept.was-held", reason=reason))
        if mine:
            arrival = self._with_its_writer(arrival, mine, vouched)
        event, kept = self._applied(arrival, mine, reason)
        if not event.is_final and event.fate is Fate.REFUSED:
            yield event
            return
        release(self.room.log, row, self._game_log, self.room.now())
        if kept:
            keep(self.room.log, kept)
        self.ref = event.ref or self.ref
        if mine and event.after and self._game_log and reason and reason.id == "held.take-back":
            self._agreed(self._game_log, event.after, row, arrival)
        if mine and mine.header.seal and event.after and not event.after.header.seal:
            event = event._replace(news=(*event.news, Message("accept.unsealed")))
        yield event

    def _applied(self, arrival: Arrival, mine: GameRecord | None, told: Message | None) -> Applied:
        """I overrule only what I was told. If the mail is held for something else too, it stays."""
        inbox, ref, theirs = self._inbox, self.ref, arrival.copies.longest
        if not ref:
            return inbox.without_a_copy(arrival, is_accepted=True)
        if not mine and not theirs:
            load(ref)
        if not mine and theirs:
            with files.locked(ref.path):
                backup = back_up(ref)
                overwrite(ref, theirs)
            self.room.refresh(ref.path)
            event, kept = inbox.apply(arrival, ref)
            fate = Fate.TAKEN if event.fate is Fate.NOTHING_NEW else event.fate
            news, after = (*event.news, backup), event.after or theirs
            return Applied(event._replace(fate=fate, news=news, after=after), kept)
        assert mine
        game_log = self.room.game_log(arrival.game, ref)
        decision = inbox.judged(arrival, game_log, mine).settlement.decision
        is_told = told and decision.reason and decision.reason.id == told.id
        return inbox.apply(
            arrival, ref, is_accepted=decision.fate is not Fate.HELD or bool(is_told)
        )

    def _with_its_writer(self, arrival: Arrival, mine: GameRecord, vouched: str | None) -> Arrival:
        """Mail from an unknown address is the only opponent's, or whoever's I say."""
        header, me = mine.header, self.room.me_in(self._game_log)
        address = arrival.envelope.sender
        is_known = sender_of(address, arrival.vouched, header, me, self.room.book).takes_part
        if (is_known or arrival.is_handed_over) and not vouched:
            return arrival
        others = [p for seat, p in enumerate(header.setup.players) if seat != me.seat(header)]
        if not vouched and len(others) > 1:
            names = listed((player.name for player in others), either=True)
            raise UsageError(Message("accept.who-wrote", address=address or "?", names=names))
        vouched = vouched or others[0].name
        seat = header.setup.seat_of(vouched)
        if address and seat is not None and not is_known:
            self.new_address = NewAddress(header.setup.players[seat], address)
        return arrival.changed(vouched=vouched)

    def _restore(self, ref: GameRef, game_log: GameLog, remembered: GameRecord) -> Played:
        news = []

        def edit(mine: GameRecord) -> GameRecord:
            moves = steps_between(mine, remembered) or Message("step.deal")
            news.extend([Message("accept.restored", moves=moves), back_up(ref)])
            is_shorter = compare(mine, remembered).relation is Relation.NEWER
            return merged(mine, remembered) if is_shorter else remembered

        after = self.room.change(ref, edit).after
        return Played(ref, tuple(news), after, self.room.me_in(game_log))

    def _give_up(self, game_log: GameLog, remembered: GameRecord, mine: GameRecord) -> None:
        with self.room.log.transaction():
            note_change(game_log, remembered, mine, self.room.now())
            note_position(game_log, mine, self.room.now())

    def _decline(self, ref: GameRef, game_log: GameLog) -> Message:
        """The file is set aside. One that holds other games too is mine to edit."""
        if ref.game:
            raise UsageError(Message("accept.among-others"))
        with files.locked(ref.path):
            backup = back_up(ref)
            files.patiently(os.remove, ref.path)
        self.room.log.kept.drop(game=self._name)
        game_log.change(is_invitation=False, is_settled=True)
        return Message("accept.declined", backup=backup)

    def _agreed(self, game_log: GameLog, after: GameRecord, row: Kept, arrival: Arrival) -> None:
        """Whoever typed `undo` has no copy, and needs the position again."""
        if row.address and not arrival.envelope.is_take_back:
            game_log.note_has(row.address, None, self.room.now())
            notice = Notice((Message("notice.taken-back"),))
            owe(game_log, row.address, str(position_of(after)), notice)

    def _move_stands(self, game_log: GameLog, mine: GameRecord, row: Kept) -> Iterator[Report]:
        """A linedice that asks has told everybody, who must all hear that it came to nothing."""
        arrival, position = arrival_in(row), str(position_of(mine))
        writer = writer_of(mine.header, self.room.me_in(game_log))
        for party in readers_of(mine.header, mine.next_seat, writer):
            if party.key == row.address:
                owe(game_log, party.key, position, Notice((Message("notice.move-stands"),)))
            elif arrival and arrival.envelope.is_take_back:
                game_log.note_has(party.key, None, self.room.now())
                owe(game_log, party.key, position, Notice((Message("notice.no-take-back"),)))
        yield self._told(Message("accept.tell-them"), Remedy("send"))


class NewAddress(NamedTuple):
    player: Player
    address: str


def reason_of(inbox: Inbox, row: Kept, ref: GameRef | None) -> Message | None:
    """A log of version 1 has no reasons that can be put into a language, so they are found anew."""
    arrival = None if row.reason else arrival_in(row)
    if not (arrival and ref):
        return row.reason
    try:
        game_log = inbox.room.game_log(arrival.game, ref)
        return inbox.judged(arrival, game_log, load(ref).record).settlement.decision.reason
    except LineDiceError:
        return None


def _find(room: PostRoom, name: str, game: str | None) -> GameRef | None:
    """None where mail is held for a game that has no file yet."""
    waiting = {row.game for row in room.log.kept.all()}
    try:
        return locate(name, game, room.caller.into)
    except FileError:
        if name in waiting:
            return None
        raise
    except UsageError:
        # Of several games against one opponent, the one with held mail is meant.
        refs = games_against(name, room.me, room.folder)
        refs = [ref for ref in refs if claimed_id(read_section(ref)) in waiting]
        if len(refs) != 1:
            raise
        return refs[0]
