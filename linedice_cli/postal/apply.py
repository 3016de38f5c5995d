"""The one writer of a mailed game and of its log.

A change is noted as being saved, the game is written, and the note is confirmed. After a kill, the
game shows whether it happened.
"""

import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, nullcontext, suppress
from itertools import count
from typing import TYPE_CHECKING, NamedTuple

from ..addresses import address_key
from ..draw.screen import ruling_of, status_of, story
from ..draw.view import View
from ..errors import FileError, LineDiceError, about_file
from ..games import storage
from ..games.moves import signed
from ..games.names import Me, is_mail_game
from ..games.storage import GameRef, Loaded
from ..i18n import Message
from ..notation.compare import chosen_turns, position_of, positions
from ..notation.parsed import Header
from ..notation.record import GameRecord, write
from ..store import files
from ..store.db import BOUNCED, Event, Handled, Happening, Kept, Notice, OwedLetter
from ..store.mail_log import KeptMail
from .decisions import (
    DAY,
    MOST_ANSWERS,
    Ask,
    BeAway,
    BeginJournal,
    Decision,
    Effect,
    Fate,
    KeepWish,
    Note,
    Owe,
    ResumeClock,
    SetHolidays,
    SetPlans,
    StopLetters,
    noted,
    steps_between,
)
from .game import Caller, MailedGame, Shelf, open_shelf
from .parties import Party, readers_of, writer_of
from .reports import ACCEPT, REJECT, Concern, Played, as_message

if TYPE_CHECKING:
    from .arrivals import Arrival
    from .requests import Origin, Request

_EARLY_SECONDS = 90 * DAY
_MOST_FOR_A_GAME = {Fate.EARLY: 50, Fate.ASKED: 10, Fate.WISH: 6}
_MOST_EARLY = 500
# Of mail that anybody can send. What is known to be a player's is never dropped.
_MOST_UNPROVEN = 20
_UNDOING = (Happening.TAKEN_BACK, Happening.LIFTED)
_BEFORE_SAVING = (SetPlans, SetHolidays, BeAway, BeginJournal)
"""What must not be lost if a kill comes just after the game is written. It may be done twice."""


class Cause(NamedTuple):
    """The mail behind a decision."""

    arrival: "Arrival"
    origin: "Origin"
    me: Me
    time: float

    @property
    def address(self) -> str | None:
        return self.origin.sender.address


@contextmanager
def locked(game: MailedGame) -> Iterator[Loaded]:
    """The game as its file has it now. Nobody else changes it meanwhile."""
    with files.locked(game.ref.path):
        loaded = storage.load(game.ref)
        if loaded.record.header.id != game.id:
            raise FileError(Message("file.changed-meanwhile")).in_file(game.ref.path)
        game.holds(loaded.record)
        game.log.read_journal()
        _recover(game)
        sight(game)
        with about_file(game.ref.path):
            yield loaded


def carry_out(game: MailedGame, request: "Request", *, with_backup: bool = False) -> Decision:
    """The road of all that changes a game with no mail."""
    # `move` needs this module and none of the rules.
    from .decide import decide

    with locked(game) as loaded:
        decision = decide(request, loaded.record, game.history(), game.shelf.now())
        if decision.after and with_backup:
            decision = decision._replace(notes=(*decision.notes, back_up(game.ref)))
        elif decision.after:
            signed(loaded.record, decision.after)
        commit(game, loaded, decision)
    return decision


def played(game: MailedGame, request: "Request") -> Played | None:
    """Carry it out, and tell of it if it has changed the game."""
    known = len(game.record.game.turns)
    decision = carry_out(game, request)
    if not decision.after:
        return None
    news = (*decision.notes, *story(decision.after, known))
    return Played(game.ref, news, decision.after, game.me)


def commit(
    game: MailedGame, loaded: Loaded, decision: Decision, cause: Cause | None = None
) -> None:
    """The caller holds `locked`."""
    if decision.is_repeat or not decision.is_final:
        return
    log, before, after = game.log, loaded.record, decision.after
    handled = cause and _handled(decision, cause)
    time = cause.time if cause and not cause.origin.is_accepted else game.shelf.now()
    events = [one for one in decision.effects if isinstance(one, Note)]
    effects = [one for one in decision.effects if not isinstance(one, Note)]
    if after:
        with log.transaction():
            log.change(saving=str(position_of(after)))
            _add_events(game, [*_steps(before, after), *events], after, cause, is_saved=False)
            if handled:
                log.note_handled(handled._replace(is_saved=False))
            _note_sender(game, decision, cause)
            _carry_out(
                game, (one for one in effects if isinstance(one, _BEFORE_SAVING)), after, cause
            )
        try:
            storage.save(loaded, after)
        except LineDiceError:
            log.end_saving("")
            raise
        game.shelf.refresh(game.ref.path)
        game.holds(after)
    with log.transaction():
        if after:
            log.end_saving(str(position_of(after)))
            is_withdrawal = any(note.event.kind == Happening.WITHDRAWN for note in events)
            _note_change(game, before, after, time, keeps_plans=is_withdrawal)
        else:
            _add_events(game, events, before, cause)
            _note_sender(game, decision, cause)
        _carry_out(game, effects, after or before, cause)
        if handled:
            # Plans, holidays and bounces are each computer's own to take from the mail.
            log.note_handled(
                handled, tell=bool(after) or decision.fate not in (Fate.TAKEN, Fate.BOUNCED)
            )
    if cause and game.record.header.seal and not decision.fate.waits:
        from ..games.sealed import remember

        remember(game.record.header, cause.me, accept_changes=cause.origin.is_accepted)


def note(game: MailedGame, *effects: Effect) -> None:
    """For what leaves the game's file as it is."""
    with game.log.transaction():
        _add_events(game, [one for one in effects if isinstance(one, Note)], game.record, None)
        _carry_out(game, effects, game.record, None)


def add_game(
    shelf: Shelf, record: GameRecord, time: float, *, is_invitation: bool = False
) -> MailedGame:
    from ..games.creation import save_in

    ref = GameRef(save_in(record, shelf.folder.folder))
    shelf.refresh(ref.path)
    game = shelf.holding(ref, record)
    with game.log.transaction():
        game.log.start_afresh(time)
        _note_position(game, record, time)
        game.log.note_invitation(is_invitation)
        game.log.add(Event(Happening.STARTED, position=str(position_of(record)), time=time))
    return game


def replace_damaged(game: MailedGame, record: GameRecord) -> Message:
    with files.locked(game.ref.path):
        backup = back_up(game.ref)
        storage.overwrite(game.ref, record)
    game.shelf.refresh(game.ref.path)
    return backup


def put_away(game: MailedGame) -> Message:
    """An invitation that I decline."""
    with files.locked(game.ref.path):
        backup = back_up(game.ref)
        files.patiently(os.remove, game.ref.path)
    for row in game.kept():
        game.shelf.log.kept.drop(row)
    game.log.change(is_invitation=False, is_settled=True)
    return backup


def back_up(ref: GameRef) -> Message:
    with files.opened(ref.path) as stream:
        old = stream.read()
    names = (f"{ref.path}.bak{number if number > 1 else ''}" for number in count(1))
    return Message("note.backup", file=next(name for name in names if files.create(name, old)))


# The log follows the files.


def sight(game: MailedGame) -> Concern | None:
    """Note the file's position, unless it has lost moves."""
    if remembered := game.remembered(game.record):
        moves = steps_between(game.record, remembered) or Message("step.deal")
        text = Message("concern.lost-moves", moves=moves)
        return Concern(text, game.ref, game.id, (ACCEPT, REJECT))
    _note_position(game, game.record, game.shelf.now())
    return None


def obstacle(game: MailedGame) -> Concern | None:
    """Why mail cannot go by this file. Otherwise the log, if it knows the game, is up to date."""
    twins = game.shelf.folder.copies(game.id) if game.id else []
    if len(twins) > 1:
        return Concern(Message("concern.twins", files=tuple(map(str, twins))), twins[0], game.id)
    is_stale = game.log.is_known and game.log.row.position != game.entry.position
    return sight(game) if is_stale and game.entry.status != "invalid" else None


def give_up_lost_moves(game: MailedGame, remembered: GameRecord) -> None:
    with game.log.transaction():
        _add_events(game, _steps(remembered, game.record), game.record, None)
        _note_change(game, remembered, game.record, game.shelf.now())
        _note_position(game, game.record, game.shelf.now())


def settle_if_done(game: MailedGame) -> None:
    """A finished game of which nobody is owed anything is never looked at again."""
    if game.log.is_known and not game.entry.is_open and not game.log.row.is_settled:
        is_owed = game.is_mine and (game.behind() or game.log.owed())
        game.log.change(is_settled=not is_owed or game.is_invitation)


def make_mine(game: MailedGame, me: Me) -> None:
    """I have started, sent or accepted the game: it is no invitation, and I know its players."""
    header = game.record.header
    game.log.note_invitation(False)
    if not game.log.row.is_met and me.takes_part(header):
        players = enumerate(header.setup.players)
        game.shelf.people.meet(player for seat, player in players if seat != me.seat(header))
        game.log.change(is_met=True)


def settle_who_i_am(game: MailedGame) -> Me:
    """For a command whose `--as` says whose move it is. It says who I am only if nothing does."""
    shelf = game.shelf
    if shelf.caller.is_set_up:
        return shelf.me._replace(acting_as=None)
    if not game.log.row.acting_as and shelf.me.takes_part(game.record.header):
        remember_who_i_am(game, shelf.me.acting_as)
    return Me(acting_as=game.log.row.acting_as)


def remember_who_i_am(game: MailedGame, name: str | None) -> None:
    game.log.change(acting_as=name)


def track(refs: Iterable[GameRef], caller: Caller) -> None:
    """Let `fetch` find these new games, wherever their files are."""
    with suppress(LineDiceError), open_shelf(caller, alone=False) as shelf, shelf.log.transaction():
        for ref in refs:
            sight(shelf.holding(ref, storage.load(ref).record))


def who_i_am_in(caller: Caller, ref: GameRef, header: Header) -> Me:
    with suppress(LineDiceError):
        if not caller.me.is_known:
            with open_shelf(caller, alone=False, create=False) as shelf:
                return shelf.at(ref, header.id).me
    return caller.me


def note_my_change(
    caller: Caller, ref: GameRef, before: GameRecord, after: GameRecord, comment: str = ""
) -> tuple[Me, list[Concern]]:
    """After a command has changed a game: who I am in it, and what I should know.

    Never fails, since the game is saved, which matters more.
    """
    header = after.header
    if not (header.id and is_mail_game(header)):
        return caller.me, []
    new_turns = chosen_turns(after)[len(before.chosen()) :]
    mine = caller.me._replace(acting_as=None)
    is_for_others = mine.takes_part(header) and any(t.seat != mine.seat(header) for t in new_turns)
    is_news = _given_up(before, after) or comment or before.ruling != after.ruling
    must_note = bool(is_news or is_for_others or (caller.acting_as and not caller.is_set_up))
    try:
        with open_shelf(caller, alone=False, create=must_note) as shelf:
            concerns = [Concern(shelf.log.trouble)] if shelf.log.trouble else []
            game = shelf.holding(ref, before)
            if not (must_note or game.log.is_known):
                return mine, concerns
            with game.log.transaction():
                concerns += _note_command(game, after, comment)
                return settle_who_i_am(game), concerns
    except LineDiceError as error:
        return mine, [Concern(error.text, GameRef(error.file) if error.file else None)]


def _note_command(game: MailedGame, after: GameRecord, comment: str) -> list[Concern]:
    before, header, now, concerns = game.record, after.header, game.shelf.now(), []
    _recover(game)
    had_lost_moves = sight(game)
    game.holds(after)
    me = settle_who_i_am(game)
    _add_events(game, _steps(before, after), after, None)
    _note_change(game, before, after, now)
    if len(after.chosen()) < len(before.chosen()):
        # Whoever answered this position must hear that their move no longer stands.
        mover = header.setup.players[chosen_turns(before)[-1].seat].address or ""
        if game.log.reader(mover).position == str(position_of(after)):
            game.log.note_has(mover, None, now)
    steps = list(zip(chosen_turns(after), positions(after)[1:], strict=False))
    for turn, position in steps[len(before.chosen()) :]:
        if me.is_known and turn.seat != me.seat(header) and not turn.is_forfeit:
            game.log.note_entered(str(position), name := after.game.name(turn.seat))
            if not game.shelf.me.is_known:
                entered = Message("concern.moved-for", name=name, me=me.acting_as or "")
                concerns = [Concern(entered, game.ref)]
    if comment:
        kind = Happening.RULING if me.referees(header) else Happening.REMARK
        note(game, noted(kind, text=comment))
    if me.takes_part(header) and (comment or before.ruling != after.ruling):
        is_lifted = before.ruling and not after.ruling
        news = (Message("notice.ruling-lifted"),) if is_lifted else ()
        notice = Notice(news, comment, is_again=True)
        note(
            game, *(Owe(one.key, notice) for one in readers_of(header, None, writer_of(header, me)))
        )
    if game.is_invitation:
        make_mine(game, me)
    return concerns + list(filter(None, [had_lost_moves and sight(game)]))


def _recover(game: MailedGame) -> None:
    """Finish the note of a change that a kill has cut short, or drop it."""
    log, position = game.log, str(position_of(game.record))
    with log.transaction() if log.row.saving else nullcontext():
        if log.row.saving == position and (before := game.remembered(game.record)):
            _note_change(game, before, game.record, game.shelf.now())
        log.end_saving(position)


def _note_position(game: MailedGame, record: GameRecord, time: float) -> None:
    """A game that is over when the log first sees it is news to nobody."""
    position, known = str(position_of(record)), game.log.row.position
    if position != known:
        is_settled = record.game.is_over and known is None
        game.log.change(position=position, record=write(record), since=time, is_settled=is_settled)


def _note_change(
    game: MailedGame,
    before: GameRecord,
    after: GameRecord,
    time: float,
    *,
    keeps_plans: bool = False,
) -> None:
    """Whatever `after` lacks is taken back, so that a late mail cannot bring it in again."""
    if given_up := _given_up(before, after):
        # A mail that was found late may be older than the position that it takes back.
        game.log.note_taken_back(given_up, max(time, game.log.row.since or 0))
        if not keeps_plans:
            game.log.drop_plans()
    if not game.remembered(after):
        _note_position(game, after, time)


def _given_up(before: GameRecord, after: GameRecord) -> list[str]:
    kept = positions(after)
    return [str(position) for position in positions(before)[1:] if position not in kept]


def _steps(before: GameRecord, after: GameRecord) -> list[Note]:
    """The history's lines for all in which the two differ."""
    events, known = [], set(positions(before))
    if gone := steps_between(after, before):
        events.append(Event(Happening.TAKEN_BACK, detail=as_message(gone)))
    for turn, position in zip(chosen_turns(after), positions(after)[1:], strict=False):
        if position not in known:
            move, name = as_message(View.named(turn)), after.game.name(turn.seat)
            events.append(Event(Happening.MOVE, name, move, position=str(position)))
    if after.game.is_over and position_of(after) not in known:
        events.append(Event(Happening.ENDED, detail=as_message(status_of(after))))
    if before.ruling != after.ruling:
        ruling = ruling_of(after) or Message("notice.ruling-lifted")
        events.append(Event(Happening.RULING, detail=as_message(ruling)))
    return [*map(Note, events)]


def _add_events(
    game: MailedGame,
    notes: list[Note],
    record: GameRecord,
    cause: Cause | None,
    is_saved: bool = True,
) -> None:
    for event in (one.event for one in notes):
        sender = address_key(cause.address or cause.arrival.envelope.sender or "") if cause else ""
        # A mail that is found late may undo what came after it.
        is_the_mails = event.kind not in _UNDOING
        is_about_a_reader = event.kind in (Happening.BOUNCE, Happening.DELAY)
        game.log.add(
            event._replace(
                position=event.position or str(position_of(record)),
                address=event.address if event.address or is_about_a_reader else sender,
                mail=(cause and cause.arrival.envelope.key) or "",
                time=event.time or (cause.time if cause and is_the_mails else game.shelf.now()),
                is_saved=is_saved,
            )
        )


# What a mail shows of its sender.


def _handled(decision: Decision, cause: Cause) -> Handled | None:
    key = cause.arrival.envelope.key
    if not key or decision.fate.waits:
        return None
    reached = str(position_of(decision.after)) if decision.after else None
    return Handled(0, key, decision.fate.value, decision.reason, reached)


def _note_sender(game: MailedGame, decision: Decision, cause: Cause | None) -> None:
    """That they are there, what they have said, and who is now known to have this position."""
    if not cause or not (cause.origin.is_proven or cause.origin.is_accepted):
        return
    log, envelope, origin, address = game.log, cause.arrival.envelope, cause.origin, cause.address
    if not (origin.sender.takes_part or cause.arrival.is_handed_over) or envelope.is_bounce:
        return
    record, waits = decision.after or game.record, decision.fate.waits
    if address and envelope.stamp:
        reader = log.reader(address)
        latest = max(reader.latest_stamp, 0 if waits else envelope.stamp)
        take_back = max(reader.take_back_stamp, envelope.stamp if envelope.is_take_back else 0)
        log.change_reader(address, latest_stamp=latest, take_back_stamp=take_back)
    if address and (
        envelope.is_from_linedice or not (envelope.is_automatic or envelope.looks_automatic)
    ):
        log.change_reader(address, heard=cause.time)
        log.forgive_bounce(address)
        if origin.has_key:
            log.note_key(address, is_used=True)
    if address and envelope.message_id and not waits:
        log.change_reader(address, last_mail=envelope.message_id)
    if envelope.is_from_linedice and not (waits or origin.sender.is_me):
        if address and origin.sender.is_referee and envelope.reply_keys:
            key = envelope.reply_keys[0]
            log.change_reader(
                address, their_key=key, first_key=log.reader(address).first_key or key
            )
        writer = "".join(record.game.name(seat) for seat in origin.sender.seats[:1])
        said = (*envelope.talk, (writer, envelope.note))
        _add_events(game, [noted(Happening.REMARK, n, text=t) for n, t in said if t], record, cause)

    if address and decision.after and not log.reader(address).position:
        # Whoever has answered the position before had it.
        log.note_has(address, str(position_of(game.record)), cause.time)
    for one in _having(record, decision, cause):
        # Another player's letter has not brought them their key.
        if one == address or log.reader(one).has_key or not cause.me.referees(record.header):
            log.note_has(one, str(position_of(record)), cause.time)


def _having(record: GameRecord, decision: Decision, cause: Cause) -> list[str]:
    header, position, address = record.header, position_of(record), cause.address
    having = [address] if cause.origin.answers == position and not decision.after else []
    theirs, is_quoted, *_ = cause.arrival.copies
    if theirs and position_of(theirs) == position:
        turns, players = chosen_turns(record), header.setup.players
        having.append(address or (players[turns[-1].seat].address if turns else None))
        parties = {address_key(a) for a in (*(p.address for p in players), header.referee) if a}
        if cause.me.referees(header) and not record.game.is_over:
            # Only my own letter has their key, and may start a clock that can cost the game.
            parties.discard(address_key(players[record.next_seat or 0].address or ""))
        told = () if is_quoted else cause.arrival.envelope.recipients
        having += [one for one in told if address_key(one) in parties]
    return [one for one in having if one]


def _carry_out(
    game: MailedGame, effects: Iterable[Effect], record: GameRecord, cause: Cause | None
) -> None:
    log, position, now = game.log, str(position_of(record)), game.shelf.now()
    for effect in effects:
        match effect:
            case Owe(address, notice, starts_clock, by_hand):
                if starts_clock:
                    log.note_has(address, None, now)
                log.owe(address, position, notice, by_hand=by_hand)
            case Ask(reason, likely) if cause and cause.address and not game.is_invitation:
                _add_events(game, [noted(Happening.UNPLAYED, detail=reason)], record, cause)
                reader, mail = log.reader(cause.address), cause.arrival.envelope.message_id or None
                if reader.answers_at != position or reader.answers < MOST_ANSWERS:
                    notice = Notice(
                        question=reason, likely=likely and str(likely), in_reply_to=mail
                    )
                    log.owe(cause.address, position, notice)
            case SetPlans(seat, base, lines, keeps_earlier):
                if not keeps_earlier:
                    log.drop_plans(seat)
                log.add_plans(seat, base, lines)
            case SetHolidays(holidays):
                for holiday in holidays:
                    log.note_holiday(holiday)
            case BeAway(absence):
                game.shelf.people.note_absence(absence, now)
            case ResumeClock(address, since, paused):
                log.note_has(address, None, since)
                log.note_has(address, position, since)
                log.note_clock(address, paused=paused)
            case BeginJournal() if cause and cause.arrival.envelope.key:
                log.begin_journal()
            case KeepWish(reason) if cause:
                stored, key = cause.arrival.stored(), address_key(cause.address or "")
                wish = Kept(
                    None, log.enter(), game.name, Fate.WISH, reason, stored, cause.time, key
                )
                for earlier in (row for row in game.kept(Fate.WISH) if row.address == key):
                    game.shelf.log.kept.drop(earlier)
                keep(game.shelf.log.kept, wish)
            case StopLetters(address, reason):
                owed = log.owed().get(address) or OwedLetter(address, position)
                attempts = owed.attempts._replace(trouble=reason, failed_under=BOUNCED)
                log.put_owed(owed._replace(attempts=attempts))
                log.note_has(address, None, now)
                log.change(is_settled=False)


# Mail that is kept.


def keep(kept: KeptMail, row: Kept) -> None:
    others = [one for one in kept.of_game(row.game) if one.copy == row.copy]
    for other in others:
        is_alike = (other.fate == Fate.WISH) == (row.fate == Fate.WISH)
        if is_alike and other.mail.get("envelope") == row.mail["envelope"]:
            row = row._replace(id=other.id, time=other.time, key=other.key)
    kept.put(row)
    alike = [one for one in kept.of_game(row.game) if (one.copy, one.fate) == (row.copy, row.fate)]
    if row.fate in (Fate.HELD, Fate.UNCONFIRMED):
        whose = "" if row.fate == Fate.HELD else row.address
        surplus = [one for one in alike if one.address == whose][:-_MOST_UNPROVEN]
    else:
        surplus = alike[: -_MOST_FOR_A_GAME[Fate(row.fate)]]
    if row.fate == Fate.EARLY:
        early = kept.with_fate(Fate.EARLY)
        surplus += [one for one in early if one.time < row.time - _EARLY_SECONDS]
        surplus += early[:-_MOST_EARLY]
    for one in surplus:
        kept.drop(one)


def release(shelf: Shelf, row: Kept, game: MailedGame | None) -> None:
    """Its sender's clock has stood still for as long as it was held."""
    with shelf.log.transaction():
        shelf.log.kept.drop(row)
        if row.fate != Fate.HELD or not (game and row.address):
            return
        reader = game.log.reader(row.address)
        # Where two are held at once, the time from the second's arrival counts when that is let go.
        others = (one.time for one in game.kept(Fate.HELD) if one.address == row.address)
        if reader.since is not None:
            stood = min([shelf.now(), *others]) - max(row.time, reader.since)
            game.log.note_clock(row.address, paused=max(0, stood))


def drop_mail(shelf: Shelf, row: Kept, key: str | None, game: MailedGame | None) -> None:
    """For good: it changes nothing if it comes again."""
    if game and key and row.fate != Fate.WISH:
        game.log.note_handled(Handled(0, key, Fate.NOTHING_NEW.value), tell=True)
    release(shelf, row, game)


# Letters.


def owe_position(game: MailedGame) -> None:
    """To all who lack it. A letter that another computer has sent meanwhile is owed no more."""
    with game.log.transaction():
        for party in game.behind():
            game.log.owe(party.key, game.entry.position, Notice())
        if game.log.owed():
            game.log.read_journal()
        for address, owed in game.log.owed().items():
            notice, reader = owed.notice_at(game.entry.position), game.log.reader(address)
            is_sent = reader.position == game.entry.position
            if is_sent and notice == Notice() == owed.notice:
                game.log.drop_owed(address)


def owe_by_hand(game: MailedGame, readers: list[Party], notice: Notice) -> None:
    """It is the organiser's answer to a doubt: time begins anew, and what lasts is news again."""
    position, facts = str(position_of(game.record)), game.shelf.log.facts
    doubts = game.log.events(Happening.DOUBT)
    in_doubt = {one.who for one in doubts if one.position == position and not notice.is_reminder}
    with game.log.transaction():
        note(game, *(Owe(one.key, notice, one.name in in_doubt, by_hand=True) for one in readers))
        facts.note_told({one for one in facts.told() if not one.startswith(f"{game.id} ")})


def passed_on(
    game: MailedGame, reader: Party, notice: Notice, letter: str | None, key: str
) -> None:
    """`letter` is its Message-ID, or None if the reader wants no mail and has got none."""
    log, position, now = game.log, str(position_of(game.record)), game.shelf.now()
    with log.transaction():
        log.drop_owed(reader.key)
        starts_clock = log.reader(reader.key).position != position
        log.note_has(reader.key, position, now)
        if notice.is_reminder:
            log.note_clock(reader.key, reminded=now)
        if letter is None:
            return
        if key:
            log.note_key(reader.key, is_used=False)
        game.shelf.people.note_written(reader.key, now)
        event = Event(Happening.LETTER, reader.name, next(iter(notice.news), None), notice.note)
        events = [event._replace(kind=Happening.REMINDER)] if notice.is_reminder else []
        if notice.question:
            asked = log.reader(reader.key)
            answers = asked.answers if asked.answers_at == position else 0
            log.change_reader(reader.key, answers=answers + 1, answers_at=position)
            events.append(
                Event(Happening.QUESTION, reader.name, notice.question, notice.likely or "")
            )
        for one in events or [event]:
            one = one._replace(amount=now if starts_clock else None)
            log.add(one._replace(position=position, address=reader.key, mail=letter, time=now))


def spare(game: MailedGame, address: str) -> None:
    """They are to get no letter about this position."""
    game.log.drop_owed(address)
    game.log.note_has(address, str(position_of(game.record)), game.shelf.now())


def owe_waiting_letters(shelf: Shelf, address: str) -> int:
    """The letter again for each game that waits for this person. Returns how many there are."""
    count, theirs = 0, shelf.people.addresses_of(address)
    for game in shelf.open_with(address):
        awaited = game.awaited()
        if awaited and awaited.key in theirs and game.may_cause_mail and not obstacle(game):
            reader, mailed = game.log.reader(awaited.key), _mailed_at(game, awaited)
            # What was kept from them while they wanted no mail has started no clock.
            if reader.reminded and Happening.REMINDER not in mailed:
                game.log.change_reader(awaited.key, reminded=None)
            # Whoever writes is there, even if a letter to them has come back.
            again = Notice(is_again=True)
            note(game, Owe(awaited.key, again, starts_clock=not mailed, by_hand=True))
            count += 1
    return count


def _mailed_at(game: MailedGame, reader: Party) -> set[str]:
    kinds = (Happening.LETTER, Happening.HAD, Happening.REMINDER, Happening.QUESTION)
    place = (reader.key, game.entry.position)
    return {
        e.kind for e in game.log.events() if e.kind in kinds and (e.address, e.position) == place
    }
