"""A mail in one game: who it is from, what it means, and what becomes of it."""

import os
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from ..addresses import address_key, same_address
from ..draw.screen import ruling_of, story
from ..errors import FileError, LineDiceError
from ..games.names import Me
from ..games.storage import GameRef, load, parse
from ..i18n import Message, Text
from ..mail.read.reply import Meaning, Situation, meaning_of
from ..notation.compare import PositionId, Relation, chosen_turns, compare, position_of, positions
from ..notation.record import GameRecord
from ..store.db import NO_COPY, Event, Happening, Kept
from ..store.mail_log import path_of
from . import apply
from .apply import Cause
from .arrivals import Arrival, arrival_in
from .decide import decide_mail, decide_new_game
from .decisions import CLOCK_ERROR, Ask, BeAway, Decision, Fate, History, Note, steps_between
from .game import MailedGame, Shelf, kept_name
from .holidays import spread_absence
from .parties import Sender, restore_addresses, sender_of
from .people import DESK
from .record_rules import own_pencil
from .reply_rules import is_about, offered_move
from .reports import Concern, Received, Report, as_message
from .requests import OfferRecord, Origin, Proof, requests_in
from .tournaments import has_next_round, unreachable_tournaments

_SHOWN_LINES = 40
_SHOWN_LENGTH = 400
_MOST_TOLD = 20


class Judged(NamedTuple):
    decision: Decision
    cause: Cause
    meaning: Meaning
    has_lost_moves: bool


class Applied(NamedTuple):
    report: Received
    kept: Kept | None = None
    """The row for the log, if the mail is to be kept."""


class Inbox:
    def __init__(self, shelf: Shelf) -> None:
        self.shelf = shelf
        self.handed_over: set[str] = set()
        """The real paths of the files being received, which are not my copies."""

    def copies(self, game_id: str | None) -> list[GameRef]:
        refs = self.shelf.folder.copies(game_id)
        return [ref for ref in refs if os.path.realpath(ref.path) not in self.handed_over] or refs

    def settle(self, arrival: Arrival, *, is_invitation: bool = False) -> Iterator[Report]:
        """Apply a mail to its game, and then any mail that was waiting for it."""
        refs = self.copies(arrival.game) if arrival.game else self._copies_without_id(arrival)
        if len(refs) == 1:
            applied = self.apply(arrival, self.shelf.at(refs[0], arrival.game))
        elif refs:
            twins = Message("held.twins", files=tuple(map(str, refs)))
            applied = self.unjudged(arrival, refs[0], twins)
        else:
            applied = self.without_a_copy(arrival, is_invitation=is_invitation)
        if applied.kept:
            apply.keep(self.shelf.log.kept, applied.kept)
        yield applied.report
        if arrival.game and (applied.report.after or not applied.kept):
            yield from self.retry(arrival.game)

    def retry(self, game_id: str | None = None) -> Iterator[Report]:
        """Try waiting mail again, and let go of that which there is no more reason to keep."""
        kept, has_advanced = self.shelf.log.kept, True
        while has_advanced:
            has_advanced = False
            for row in kept.of_game(game_id) if game_id else kept.all():
                if Fate(row.fate).waits and row.game != DESK and (report := self._retried(row)):
                    has_advanced |= isinstance(report, Received) and report.after is not None
                    yield report

    def apply(
        self,
        arrival: Arrival,
        game: MailedGame,
        *,
        is_accepted: bool = False,
        was_kept: bool = False,
    ) -> Applied:
        more: list[Message] = []
        try:
            with apply.locked(game) as loaded:
                judged = judge(arrival, game, is_accepted=is_accepted, was_kept=was_kept)
                if is_accepted and judged.decision.after:
                    more.append(apply.back_up(game.ref))
                apply.commit(game, loaded, judged.decision, judged.cause)
        except FileError as error:
            reason = Message("early.file-fault", file=str(error.file), fault=error.text)
            return self.unjudged(arrival, game.ref, reason, Fate.EARLY)
        except LineDiceError as error:
            place = f"{game.ref}:{error.line}" if error.line else str(game.ref)
            reason = Message("held.my-copy", place=place, fault=error.text)
            return self.unjudged(arrival, game.ref, reason)
        more = [*self._beyond_its_game(judged, game), *more]
        report = _report(judged, game, loaded.record, more)
        kept = self._row_for(judged, game)
        if kept and judged.decision.fate.waits and not was_kept:
            event = Event(
                Happening.KEPT, detail=kept.reason, address=kept.address or "", time=kept.time
            )
            apply.note(game, Note(event))
        return Applied(report, kept)

    def without_a_copy(
        self, arrival: Arrival, *, is_invitation: bool = False, is_accepted: bool = False
    ) -> Applied:
        shelf, (theirs, _, _, conflict, fault) = self.shelf, arrival.copies
        if arrival.envelope.key and not is_accepted and (folder := self.out_of_reach(arrival)):
            return self.unjudged(
                arrival, None, Message("early.out-of-reach", folder=folder), Fate.EARLY
            )
        if self._is_put_away(arrival) and not is_accepted:
            return self.unjudged(arrival, None, Message("nothing.put-away"), Fate.NOTHING_NEW)
        if not theirs:
            if arrival.game and arrival.envelope.key and arrival.envelope.own.lines and not fault:
                return self.unjudged(arrival, None, Message("early.game"), Fate.EARLY)
            lack = Message("refused.no-such-game") if arrival.game else Message("refused.nothing")
            return self.unjudged(arrival, None, fault or lack, Fate.REFUSED)
        me = shelf.me if shelf.me.is_known else Me(acting_as=arrival.received_as)
        sender = _claimed_sender(arrival, theirs, me, shelf)
        origin = _origin(arrival, sender)._replace(is_accepted=is_accepted)
        offer = OfferRecord(origin, theirs, conflict=conflict)
        decision = decide_new_game(origin, offer, History(seal_doubt=_seal_doubt(theirs, me)))
        if not decision.after:
            return self.unjudged(arrival, None, decision.reason, decision.fate)

        time = min(arrival.arrived or shelf.now(), shelf.now())
        # What has been played in a game that I referee needs its player's word, like any move.
        is_unseen = arrival.arrived is not None and not (is_invitation or is_accepted)
        if is_unseen and me.referees(theirs.header) and not theirs.header.seal:
            theirs = theirs.before(0)
        game = apply.add_game(shelf, theirs, time, is_invitation=is_invitation)
        if arrival.arrived is None:
            apply.make_mine(game, me)
        arrival = arrival.changed(is_disputed=False)
        report, kept = self.apply(arrival, game, is_accepted=is_accepted)
        saved = Message("note.invitation") if is_invitation else Message("note.new-game")
        so_far = () if report.after else story(theirs, max(theirs.chosen(), default=0))
        news = (saved, *so_far, *report.news)
        fate = Fate.TAKEN if report.fate is Fate.NOTHING_NEW else report.fate
        return Applied(report._replace(fate=fate, news=news, after=report.after or theirs), kept)

    def unjudged(
        self, arrival: Arrival, ref: GameRef | None, reason: Message | None, fate: Fate = Fate.HELD
    ) -> Applied:
        """For want of one usable copy, nothing of the mail is looked at yet."""
        envelope = arrival.envelope
        is_an_answer = ref or not arrival.copies.longest or arrival.copies.is_quoted
        text = _shown_text(arrival) if is_an_answer and not envelope.is_from_linedice else ()
        sender = arrival.vouched or envelope.sender
        report = Received(fate, reason, arrival.game, ref, sender, text=text, me=self.shelf.me)
        if not fate.waits:
            return Applied(report._replace(is_final=False))
        address = envelope.sender and address_key(envelope.sender)
        return Applied(
            report, self._row(arrival, ref, fate)._replace(reason=reason, address=address)
        )

    def _row(self, arrival: Arrival, ref: GameRef | None, fate: Fate) -> Kept:
        now = self.shelf.now()
        mail = arrival.changed(received_as=self.shelf.me.acting_as or arrival.received_as).stored()
        time = min(arrival.arrived or now, now)
        return Kept(None, NO_COPY, kept_name(arrival.game, ref), fate.value, None, mail, time)

    def _row_for(self, judged: Judged, game: MailedGame) -> Kept | None:
        decision, (arrival, origin, _, _) = judged.decision, judged.cause
        position = str(position_of(game.record))
        needs_me = decision.fate in (Fate.ASKED, Fate.REFUSED) and decision.is_final
        is_open = origin.sender.seats and not (decision.is_repeat or game.record.game.is_over)
        if not (decision.fate.waits or (needs_me and is_open)):
            return None
        if decision.fate in (Fate.HELD, Fate.UNCONFIRMED) and not judged.has_lost_moves:
            arrival = arrival.changed(pinned=arrival.pinned or position)
        if decision.fate is Fate.ASKED:
            asked = (one.likely for one in decision.effects if isinstance(one, Ask) and one.likely)
            arrival = arrival.changed(likely=next(map(str, asked), None))
        # Anybody can write from my address, so such mail counts as a stranger's.
        address = "" if origin.proof is Proof.MY_OWN_ADDRESS else origin.sender.address
        return self._row(
            arrival, game.ref, decision.fate if decision.fate.waits else Fate.ASKED
        )._replace(
            copy=game.log.enter() if arrival.game else NO_COPY,
            reason=decision.reason,
            address=None if arrival.is_handed_over else address_key(address or ""),
            position=position,
        )

    def _beyond_its_game(self, judged: Judged, game: MailedGame) -> Iterator[Message]:
        decision, origin = judged.decision, judged.cause.origin
        if decision.is_repeat or not decision.is_final or decision.fate.waits:
            return
        if origin.sender.address and judged.meaning.ending and origin.is_proven:
            self.shelf.people.log.note_ending(origin.sender.address, judged.meaning.ending)
        for effect in decision.effects:
            if isinstance(effect, BeAway) and effect.spreads:
                leaves = spread_absence(self.shelf, effect.absence, besides=game.id)
                if changed := sum(leave.notice is not None for leave in leaves):
                    yield Message("note.away-elsewhere", count=changed)

    def out_of_reach(self, arrival: Arrival) -> str | None:
        """After a lost log, a tournament's game is known only by naming me and a round."""
        theirs = arrival.copies.longest
        if folder := self.shelf.out_of_reach(arrival.game):
            return folder
        copies = self.shelf.log.copies.of_game(arrival.game or "")
        places = {os.path.dirname(path_of(copy)) for copy in copies}
        is_mine = theirs and theirs.header.tag("Round") and self.shelf.me.referees(theirs.header)
        gone = unreachable_tournaments(self.shelf) if is_mine or places else []
        return next((one for one in gone if one in places or (is_mine and not places)), None)

    def _is_put_away(self, arrival: Arrival) -> bool:
        """Whether the game is one that I had, and whose file I have deleted or moved away."""
        if not (arrival.game and arrival.arrived):
            return False
        ref = GameRef(os.path.join(self.shelf.folder.folder, f"{arrival.game}.ldn"))
        log = self.shelf.at(ref, arrival.game).log
        with suppress(LineDiceError):
            if log.row.record and parse(log.row.record).game.is_over:
                return True
        return log.handled(arrival.envelope.key, arrival.envelope.former_key) is not None

    def _retried(self, row: Kept) -> Report | None:
        kept, arrival = self.shelf.log.kept, arrival_in(row)
        if not arrival:
            kept.drop(row)
            return Concern(Message("concern.kept-mail-damaged"), game=row.game)
        refs = self.copies(row.game)
        if len(refs) != 1:
            return None
        game = self.shelf.at(refs[0], row.game)
        if row.copy not in (NO_COPY, game.log.row.copy):
            return None
        if row.fate == Fate.UNCONFIRMED and not arrival.confirmed_by and _has_lapsed(row, game):
            kept.drop(row)
            return None
        report, again = self.apply(arrival, game, was_kept=True)
        report = report._replace(source=Message("source.kept"))
        # Who I am may be all that is missing this time.
        if not report.is_final and report.fate is Fate.REFUSED and row.fate != Fate.UNCONFIRMED:
            return None
        if again and again.fate == row.fate:
            if (same := again._replace(id=row.id, time=row.time, key=row.key)) != row:
                kept.put(same)
            return report if report.after else None
        apply.release(self.shelf, row, game)
        if again:
            apply.keep(kept, again)
        return report

    def _copies_without_id(self, arrival: Arrival) -> list[GameRef]:
        """Without an id, a copy of a game is known by its players, hands and moves."""
        theirs = arrival.copies.longest
        valid = {e.ref for e in self.shelf.folder.with_id(None) if e.status != "invalid"}
        return [
            ref
            for ref in self.copies(None)
            if theirs and ref in valid
            if compare(load(ref).record, theirs).relation is not Relation.DIFFERENT
        ]


def judge(
    arrival: Arrival, game: MailedGame, *, is_accepted: bool = False, was_kept: bool = False
) -> Judged:
    """The decision on a mail, with nothing of it saved yet."""
    shelf, mine, envelope, now = game.shelf, game.record, arrival.envelope, game.shelf.now()
    if arrival.copies.longest:
        restore_addresses(arrival.copies.longest, mine.header)
    me = _me(arrival, game)
    sender, proof = _identified(arrival, game, me)
    origin = _origin(arrival, sender)._replace(
        is_accepted=is_accepted, proof=proof, was_kept=was_kept
    )
    history = game.history(me)
    if not (history.is_referee or is_accepted or arrival.vouched):
        is_in_my_name = sender.is_me and arrival.arrived is not None
        has_keys = shelf.people.has_used_key(sender.address or "")
        origin = origin._replace(is_for_one_game=is_in_my_name or has_keys)
    was_forfeited = (
        any(turn.is_forfeit for turn in chosen_turns(mine)) or mine.cancelled is not None
    )
    history = history._replace(
        earlier=game.log.handled(envelope.key, envelope.former_key),
        seal_doubt=_seal_doubt(arrival.copies.longest, me),
        absences=shelf.people.absences_of(sender.address),
        last_written=shelf.people.log.get(sender.address or "").written,
        has_next_round=was_forfeited and has_next_round(game.ref.path),
    )
    meaning = Meaning(has_more=arrival.is_answered)
    if arrival.is_answered and not (envelope.is_from_linedice or envelope.is_bounce):
        meaning = meaning_of(envelope, _situation(arrival, origin, game, history))
    decision = decide_mail(origin, requests_in(arrival, origin, meaning, mine), mine, history, now)
    if mine.header.referee and not sender.is_referee:
        # Only the referee says what others have said.
        arrival = arrival.changed(envelope=envelope._replace(talk=()))
    cause = Cause(arrival, origin, me, min(arrival.arrived or now, now))
    return Judged(decision, cause, meaning, history.remembered is not None)


def reason_of(row: Kept, game: MailedGame | None) -> Message | None:
    """A log of version 1 has no reasons that can be put into a language, so they are found anew."""
    arrival = None if row.reason else arrival_in(row)
    with suppress(LineDiceError):
        return (
            judge(arrival, game, was_kept=True).decision.reason if arrival and game else row.reason
        )
    return None


def _me(arrival: Arrival, game: MailedGame) -> Me:
    shelf, header = game.shelf, game.record.header
    if not shelf.caller.is_set_up and shelf.me.takes_part(header):
        apply.remember_who_i_am(game, shelf.me.acting_as)
    if arrival.received_as and not shelf.me.acting_as and not game.me.takes_part(header):
        return game.me._replace(acting_as=arrival.received_as)
    return game.me


def _claimed_sender(arrival: Arrival, record: GameRecord, me: Me, shelf: Shelf) -> Sender:
    """A linedice writes from its account's address, and names the one that the game has."""
    envelope, book = arrival.envelope, shelf.people.book
    sender = sender_of(envelope.sender, arrival.vouched, record.header, me, book)
    if envelope.sent_for and not (sender.takes_part or arrival.vouched):
        named = sender_of(envelope.sent_for, None, record.header, me, book)
        return named if named.takes_part and not named.is_me else sender
    return sender


def _identified(arrival: Arrival, game: MailedGame, me: Me) -> tuple[Sender, Proof]:
    shelf, envelope, header = game.shelf, arrival.envelope, game.record.header

    def at(address: str | None) -> Sender:
        return sender_of(address, None, header, me, shelf.people.book)

    if arrival.confirmed_by and not arrival.vouched:
        return at(arrival.confirmed_by), Proof.ENOUGH
    sender = _claimed_sender(arrival, game.record, me, shelf)
    if not game.id or arrival.vouched or arrival.is_handed_over:
        return sender, Proof.ENOUGH
    if not me.referees(header):
        # These two may enter my moves, which I would then pass on under my own key.
        my_key = game.log.reader(header.referee or "").first_key
        if my_key and my_key not in envelope.reply_keys and (sender.is_referee or sender.is_me):
            return sender, Proof.REFEREES_ADDRESS if sender.is_referee else Proof.MY_OWN_ADDRESS
        return sender, Proof.ENOUGH
    addresses = filter(None, (*(player.address for player in header.setup.players), header.referee))
    owners, by_reply = shelf.people.key_owners(envelope, game.id, addresses), at(envelope.reply_to)
    # A group puts itself in From, and the writer in Reply-To.
    for claimed in (sender, by_reply):
        if any(same_address(claimed.address, owner) for owner in owners):
            return claimed, Proof.KEY
    if by_reply.seats and not by_reply.is_referee and envelope.is_from_group and not sender.seats:
        return by_reply, Proof.LACKING
    if sender.is_referee:
        return sender, Proof.MY_OWN_ADDRESS
    if owners:
        return at(owners[0]), Proof.LACKING
    if not sender.address:
        return sender, Proof.ENOUGH
    reader = game.log.reader(sender.address)
    # Their letter may be from before there were keys.
    old_letters = (one for one in game.log.events(Happening.HAD) if one.address == reader.address)
    has_only_old_letters = not reader.has_key and any(old_letters)
    is_expected = shelf.people.has_used_key(sender.address) and not has_only_old_letters
    is_borrowed = not at(envelope.sender).takes_part
    lacks = shelf.caller.settings.require_keys or is_expected or is_borrowed
    return sender, Proof.LACKING if lacks else Proof.ENOUGH


def _origin(arrival: Arrival, sender: Sender) -> Origin:
    pinned = PositionId.parse(arrival.pinned) if arrival.pinned else None
    return Origin(
        sender,
        arrival.answers or pinned,
        arrival.arrived,
        arrival.envelope.stamp,
        arrival.is_handed_over,
        bool(arrival.vouched),
        arrival.is_game_guessed,
    )


def _situation(arrival: Arrival, origin: Origin, game: MailedGame, history: History) -> Situation:
    """The table as its sender had it before them, and what else they had from me."""
    mine, people, address = game.record, game.shelf.people, origin.sender.address
    answered = record = arrival.copies.answered or mine
    answers, steps = origin.answers, positions(record)
    if answers in steps[:-1] and answers.entries < len(record.chosen()):
        answered = record = record.before(record.chosen()[answers.entries])
    pencil = own_pencil(origin, mine, history, game.shelf.now())
    if pencil and is_about(pencil, origin, None, mine):
        record = pencil.before
    seats = origin.sender.seats
    seat = record.next_seat if record.next_seat in seats else next(iter(seats), None)
    name = None if seat is None else mine.game.name(seat)
    is_known = record.status == "playing" and answers in (None, *steps)
    kinds = (Happening.TALK, Happening.LETTER, Happening.REMINDER)
    told = [one.text for one in history.events if one.text and one.kind in kinds]
    arrived = (origin.arrived or game.shelf.now()) + CLOCK_ERROR
    return Situation(
        record.game if is_known else None,
        name,
        people.language_of(address, name).code,
        record=answered,
        told=tuple(told[-_MOST_TOLD:]),
        offered=offered_move(origin, arrival.envelope.in_reply_to, mine, history, arrived),
        endings=people.log.endings(address or ""),
    )


def _seal_doubt(record: GameRecord | None, me: Me) -> Message | None:
    if not (record and record.header.seal):
        return None
    from ..games.sealed import keys_seen

    warnings = (seen.warning() for seen in keys_seen(record.header, me) if seen.differs)
    return next(map(as_message, warnings), None)


def _has_lapsed(row: Kept, game: MailedGame) -> bool:
    """Unconfirmed mail is dropped once its supposed sender has gone on without it."""
    heard = game.log.reader(row.address or "").heard or 0
    return row.position != game.entry.position and (heard > row.time or not game.entry.is_open)


def _report(judged: Judged, game: MailedGame, before: GameRecord, more: list[Message]) -> Received:
    decision, meaning, (arrival, origin, me, _) = judged.decision, judged.meaning, judged.cause
    sender, envelope = origin.sender, arrival.envelope
    went_wrong = decision.fate in (Fate.ASKED, Fate.REFUSED, Fate.HELD, Fate.UNCONFIRMED)
    has_words = arrival.is_answered and (meaning.has_more or not meaning.items)
    is_talk = has_words and sender.takes_part and not decision.is_repeat
    if envelope.is_from_linedice:
        is_shown = is_talk
    else:
        is_shown = went_wrong or (is_talk and not (envelope.is_automatic or envelope.is_bounce))
    said = [
        Message("event.said", name=n, text=t) for n, t in envelope.talk if not decision.is_repeat
    ]
    return Received(
        decision.fate,
        decision.reason,
        arrival.game,
        game.ref,
        None if arrival.is_handed_over or envelope.is_bounce else sender.name,
        (*_news(before, decision.after), *decision.notes, *said, *more),
        _shown_text(arrival, meaning.lines) if is_shown else (),
        decision.after,
        me,
        decision.is_final,
        game.is_invitation,
    )


def _news(before: GameRecord, after: GameRecord | None) -> list[Text]:
    if not after:
        return []
    if position_of(before) in positions(after) or before.header.is_dealing:
        ruling = after.ruling != before.ruling and ruling_of(after)
        return [*story(after, len(before.game.turns)), *([ruling] if ruling else [])]
    shared = len(set(positions(before)) & set(positions(after))) - 1
    first = after.chosen()[shared] if 0 <= shared < len(after.chosen()) else len(after.game.turns)
    news: list[Text] = [*story(after, first)]
    if gone := steps_between(after, before):
        news.insert(0, Message("note.no-longer-has", moves=gone))
    return news


def _shown_text(arrival: Arrival, lines: tuple[str, ...] = ()) -> tuple[str, ...]:
    envelope = arrival.envelope
    if envelope.is_from_linedice and envelope.note:
        return (envelope.note,)
    return tuple(line[:_SHOWN_LENGTH] for line in (lines or envelope.own.lines)[:_SHOWN_LINES])
