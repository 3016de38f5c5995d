"""Apply mail to my games: find my copy, decide, save, and note what was done."""

import os
from collections.abc import Iterator
from contextlib import suppress
from itertools import count

from ..draw.screen import story
from ..errors import FileError, LineDiceError
from ..games.creation import save_in
from ..games.names import Me
from ..games.storage import GameRef, load, parse
from ..i18n import Message
from ..notation.compare import PositionId, Relation, compare
from ..notation.parsed import Header
from ..notation.record import GameRecord
from ..store import files
from ..store.game_log import GameLog
from ..store.log_rows import NO_COPY, Kept
from .bookkeeping import Settlement, history_of, key_doubt
from .deciding.arrivals import Arrival
from .deciding.decide import decide_mail, decide_new_game
from .deciding.decisions import Fate, History
from .deciding.requests import OfferRecord, Origin, requests_in
from .deciding.senders import sender_of
from .holidays import spread_holiday
from .keeping import arrival_in, keep, release
from .outcomes import Applied, Judged, outcome_of, unjudged
from .post_room import PostRoom
from .privacy import restore_addresses
from .reports import Concern, Event, Report
from .tracking import make_mine, note_position, sight


class Inbox:
    def __init__(self, room: PostRoom) -> None:
        self.room = room
        self.handed_over: set[str] = set()
        """The real paths of the files being received, which are not my copies."""

    def copies(self, game: str | None) -> list[GameRef]:
        refs = self.room.folder.copies(game)
        return [ref for ref in refs if os.path.realpath(ref.path) not in self.handed_over] or refs

    def settle(self, arrival: Arrival, *, is_invitation: bool = False) -> Iterator[Report]:
        """Apply a mail to its game, and then any mail that was waiting for it."""
        refs = self.copies(arrival.game) if arrival.game else self._copies_without_id(arrival)
        if len(refs) == 1:
            applied = self.apply(arrival, refs[0])
        elif refs:
            reason = Message("held.twins", files=tuple(map(str, refs)))
            applied = unjudged(self.room, arrival, refs[0], reason)
        else:
            applied = self.without_a_copy(arrival, is_invitation=is_invitation)
        if applied.kept:
            keep(self.room.log, applied.kept)
        yield applied.event
        if arrival.game and (applied.event.after or applied.event.fate is Fate.NOTHING_NEW):
            yield from self.retry(arrival.game)

    def retry(self, game: str | None = None) -> Iterator[Report]:
        """Try early mail again, and let go of held mail that there is no more reason to hold."""
        has_advanced = True
        while has_advanced:
            has_advanced = False
            for row in self.room.log.kept.all(game=game) if game else self.room.log.kept.all():
                if row.fate != Fate.ASKED and (report := self._retried(row)):
                    has_advanced |= isinstance(report, Event) and report.after is not None
                    yield report

    def judged(
        self, arrival: Arrival, game_log: GameLog, mine: GameRecord, *, is_accepted: bool = False
    ) -> Judged:
        """The decision on a mail, with nothing of it saved yet."""
        room, header, now = self.room, mine.header, self.room.now()
        game_log.read_journal()
        if arrival.copies.longest:
            restore_addresses(arrival.copies.longest, header)
        me = self._me(arrival, game_log, header)
        remembered = sight(game_log, mine, now)
        origin = self._origin(arrival, header, me)._replace(is_accepted=is_accepted)
        name = header.setup.players[origin.sender.seats[0]].name if origin.sender.seats else None
        language = room.language_of(origin.sender.address, name).code
        reading = requests_in(arrival, origin, mine, language)
        history = history_of(game_log, arrival, mine, me, remembered)
        decision = decide_mail(origin, reading.requests, mine, history, now)
        settlement = Settlement(room, game_log, arrival, origin, me, mine, decision)
        return Judged(settlement, reading, remembered is not None)

    def apply(self, arrival: Arrival, ref: GameRef, *, is_accepted: bool = False) -> Applied:
        game_log = self.room.game_log(arrival.game, ref)
        judged: list[Judged] = []
        backup: list[Message] = []

        def edit(mine: GameRecord) -> GameRecord | None:
            if mine.header.id != arrival.game:
                raise FileError(Message("file.changed-meanwhile")).in_file(ref.path)
            judged.append(self.judged(arrival, game_log, mine, is_accepted=is_accepted))
            settlement = judged[0].settlement
            if is_accepted and settlement.decision.after:
                backup.append(back_up(ref))
            settlement.note_before_saving()
            return settlement.decision.after

        try:
            self.room.change(ref, edit)
        except FileError as error:
            reason = Message("early.file-fault", file=str(error.file), fault=error.text)
            return unjudged(self.room, arrival, ref, reason, Fate.EARLY)
        except LineDiceError as error:
            place = f"{ref}:{error.line}" if error.line else str(ref)
            return unjudged(
                self.room, arrival, ref, Message("held.my-copy", place=place, fault=error.text)
            )
        judged[0].settlement.note_after_saving()
        return outcome_of(
            judged[0],
            ref,
            [*spread_holiday(judged[0].settlement, judged[0].reading.requests), *backup],
        )

    def without_a_copy(
        self, arrival: Arrival, *, is_invitation: bool = False, is_accepted: bool = False
    ) -> Applied:
        theirs, _, _, conflict, fault = arrival.copies
        if self._is_put_away(arrival):
            reason = Message("nothing.put-away")
            return unjudged(self.room, arrival, None, reason, Fate.NOTHING_NEW)
        if not theirs:
            if arrival.game and arrival.envelope.key and arrival.envelope.own.lines and not fault:
                return unjudged(self.room, arrival, None, Message("early.game"), Fate.EARLY)
            lack = Message("refused.no-such-game") if arrival.game else Message("refused.nothing")
            return unjudged(self.room, arrival, None, fault or lack, Fate.REFUSED)
        me = self.room.me if self.room.me.is_known else Me(acting_as=arrival.received_as)
        origin = self._origin(arrival, theirs.header, me)._replace(is_accepted=is_accepted)
        offer = OfferRecord(origin, theirs, conflict=conflict)
        decision = decide_new_game(origin, offer, History(key_doubt=key_doubt(theirs, me)))
        if not decision.after:
            return unjudged(self.room, arrival, None, decision.reason, decision.fate)

        ref = GameRef(save_in(theirs, self.room.folder.folder))
        self.room.refresh(ref.path)
        game_log = self.room.game_log(arrival.game, ref)
        with game_log.log.transaction():
            game_log.start_afresh(min(arrival.arrived or self.room.now(), self.room.now()))
            note_position(game_log, theirs, game_log.row.first_seen)
            game_log.note_invitation(is_invitation)
            if arrival.arrived is None:
                make_mine(self.room, game_log, theirs.header, me)
        event, kept = self.apply(arrival.changed(is_disputed=False), ref, is_accepted=is_accepted)
        saved = Message("note.invitation") if is_invitation else Message("note.new-game")
        news = (saved, *story(theirs, max(theirs.chosen(), default=0)), *event.news)
        fate = Fate.TAKEN if event.fate is Fate.NOTHING_NEW else event.fate
        event = event._replace(fate=fate, news=news, after=event.after or theirs)
        return Applied(event._replace(is_invitation=is_invitation), kept)

    def _is_put_away(self, arrival: Arrival) -> bool:
        """Whether the game is one that I had, and whose file I have deleted or moved away."""
        envelope, room = arrival.envelope, self.room
        if not (arrival.game and arrival.arrived):
            return False
        ref = GameRef(os.path.join(room.folder.folder, f"{arrival.game}.ldn"))
        game_log = room.known_log(arrival.game, ref)
        if not game_log:
            return False
        with suppress(LineDiceError):
            if game_log.row.record and parse(game_log.row.record).game.is_over:
                return True
        return game_log.handled(envelope.key, envelope.former_key) is not None

    def _retried(self, row: Kept) -> Report | None:
        log, arrival = self.room.log, arrival_in(row)
        if not arrival:
            log.kept.drop(id=row.id)
            return Concern(Message("concern.kept-mail-damaged"), game=row.game)
        refs = self.copies(row.game)
        if len(refs) != 1:
            return None
        game_log = self.room.game_log(row.game, refs[0])
        if row.copy not in (NO_COPY, game_log.copy):
            return None
        event, kept = self.apply(arrival, refs[0])
        # Who I am may be all that is missing this time.
        if not event.is_final and event.fate is Fate.REFUSED:
            return None
        if kept and kept.fate == row.fate:
            log.kept.put(kept._replace(id=row.id, time=row.time))
            return event._replace(source=Message("source.kept")) if event.after else None
        release(log, row, game_log, self.room.now())
        if kept:
            keep(log, kept)
        return event._replace(source=Message("source.kept"))

    def _me(self, arrival: Arrival, game_log: GameLog, header: Header) -> Me:
        room = self.room
        if not room.caller.is_set_up and room.me.takes_part(header):
            game_log.change(acting_as=room.me.acting_as)
        me = room.me_in(game_log)
        if arrival.received_as and not room.me.acting_as and not me.takes_part(header):
            return me._replace(acting_as=arrival.received_as)
        return me

    def _origin(self, arrival: Arrival, header: Header, me: Me) -> Origin:
        envelope, pinned = arrival.envelope, arrival.pinned
        return Origin(
            sender_of(envelope.sender, arrival.vouched, header, me, self.room.book),
            arrival.answers or (PositionId.parse(pinned) if pinned else None),
            arrival.arrived,
            envelope.stamp,
            arrival.is_handed_over,
            bool(arrival.vouched),
            arrival.is_game_guessed,
        )

    def _copies_without_id(self, arrival: Arrival) -> list[GameRef]:
        """Without an id, a copy of a game is known by its players, hands and moves."""
        theirs = arrival.copies.longest
        valid = {e.ref for e in self.room.folder.with_id(None) if theirs and e.status != "invalid"}
        return [
            ref
            for ref in self.copies(None)
            if theirs
            and ref in valid
            and compare(load(ref).record, theirs).relation is not Relation.DIFFERENT
        ]


def back_up(ref: GameRef) -> Message:
    with files.opened(ref.path) as stream:
        old = stream.read()
    names = (f"{ref.path}.bak{number if number > 1 else ''}" for number in count(1))
    return Message("note.backup", file=next(name for name in names if files.create(name, old)))
