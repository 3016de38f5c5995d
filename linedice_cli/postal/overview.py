"""My games at a glance: whose turn it is, all that waits for me, and each game's history."""

import os
from collections.abc import Iterator
from typing import NamedTuple

from ..addresses import address_key
from ..errors import LineDiceError
from ..games.folder import GameEntry
from ..games.names import Me
from ..games.storage import GameRef, claimed_id, read_section
from ..i18n import Message, Text, listed, sentences
from ..store.db import NO_COPY, Event, Happening, Kept, Missed, NewerLogError, log_in_memory
from ..store.mail_log import MailLog
from . import apply
from .account.health import FETCHING_REFUSED, SENDING_REFUSED, AccountHealth
from .clocks import Clock, local_time
from .decisions import DAY, TAKE_BACK, Fate
from .game import Caller, MailedGame, Shelf, open_shelf
from .parties import Party, guessed_writer, readers_of
from .people import DESK
from .reports import ACCEPT, REJECT, Concern, Remedy

_QUOTED_LINES = 3
_MOST_SAID = 5


class Listing(NamedTuple):
    entry: GameEntry
    me: Me = Me()
    is_my_turn: bool = False
    since: float | None = None
    """When the wait began, if the mail log knows."""
    due: float | None = None
    is_invitation: bool = False
    is_held_back: bool = False
    """Its round has not started."""
    concerns: tuple[Concern, ...] = ()


class Overview(NamedTuple):
    games: list[Listing]
    """My turn first, then the longest wait."""
    concerns: list[Concern]
    """Those that belong to none of the games."""
    finished: int
    """How many games are left out."""
    troubles: list[Concern]
    """Files of ours that were damaged, or cannot be used."""


def overview_for(caller: Caller, *, everything: bool = False) -> Overview:
    """A mail log from a later release is refused, but the games are still listed."""
    try:
        with open_shelf(caller, alone=False, create=False) as shelf:
            return _overview(shelf, everything)
    except NewerLogError as error:
        found = _overview(Shelf(MailLog(log_in_memory()), caller), everything)
        games = [one._replace(concerns=()) for one in found.games]
        return found._replace(games=games, troubles=[Concern(error.text, GameRef(str(error.file)))])


def history_of(caller: Caller, ref: GameRef) -> list[Event]:
    """In the order of time. A mail counts from when it reached the mailbox."""
    with open_shelf(caller, alone=False, create=False) as shelf:
        log = shelf.at(ref, claimed_id(read_section(ref))).log
        log.read_journal()
        events = [event for event in log.events() if event.is_saved]
    return sorted(events, key=lambda event: int(event.time))


def line_for(event: Event) -> Text:
    """Somebody's own words are not in it."""
    name, what = event.who or Message("who.referee"), event.detail or ""
    to: Text = f"{event.who} <{event.address}>" if event.who else event.address
    sender = Message("history.by-mail", address=event.address) if event.address else None
    told = {
        Happening.STARTED: Message("history.started"),
        Happening.LETTER: sentences(Message("history.letter", to=to), what),
        Happening.HAD: Message("history.had", to=to),
        Happening.REMINDER: Message("history.reminder", to=to),
        Happening.QUESTION: sentences(Message("history.question", to=to), what),
        Happening.BOUNCE: what,
        Happening.DELAY: what,
    }
    caused = {
        Happening.MOVE: Message("history.move", name=name, move=what),
        Happening.PENCIL: Message("note.in-pencil", name=name),
        Happening.TAKEN_BACK: Message("history.taken-back", moves=what)
        if what
        else Message("history.taken-back-elsewhere"),
        Happening.ALLOWED: Message("note.allows", name=name),
        Happening.DENIED: Message("note.denies", name=name),
        Happening.TALK: Message("history.talk", name=name),
        Happening.REMARK: Message("history.remark", name=name),
        Happening.PROTEST: Message("history.protest", name=name),
        Happening.UNPLAYED: Message("history.unplayed", reason=what),
        Happening.UNSETTLED: Message("history.unplayed", reason=what),
        Happening.KEPT: Message("history.kept", reason=what),
        Happening.ANSWERED: Message("history.answered", answer=what),
        Happening.RULING: what or Message("history.ruling"),
        Happening.WITHDRAWN: what or Message("history.withdrawn", name=name),
        Happening.INK: Message("note.confirmed", name=name),
        Happening.FORFEIT: Message("clock.time-is-up", name=name),
    }
    return told.get(event.kind) or sentences(caused.get(event.kind, what), sender)


def talk_for_me(caller: Caller, ref: GameRef, game_id: str | None, my_name: str) -> list[Event]:
    """What the others have said since my last move."""
    said: list[Event] = []
    with open_shelf(caller, alone=False, create=False) as shelf:
        for event in shelf.at(ref, game_id).log.events():
            if event.who == my_name:
                said = [] if event.kind == Happening.MOVE else said
            elif event.kind in (Happening.TALK, Happening.REMARK) and event.address:
                said.append(event)
    return said[-_MOST_SAID:]


def kept_waiting(shelf: Shelf, days: float) -> list[GameRef]:
    """My games in which another has been awaited for `days`, and not reminded within a day."""
    refs, now = [], shelf.now()
    for game in shelf.current():
        awaited, is_unclaimed = (
            game.awaited(),
            not game.me.is_known and game.entry.status != "invalid",
        )
        if not (awaited and awaited.address and (is_unclaimed or game.may_cause_mail)):
            continue
        since, reader = game.waiting_since(awaited.address), game.log.reader(awaited.address)
        reminded = reader.reminded if reader.position == game.entry.position else None
        is_fresh = reminded is not None and 0 <= now - reminded < DAY
        if awaited.seat != game.my_seat and now - (since or now) >= days * DAY and not is_fresh:
            refs.append(game.ref)
    return refs


def overdue_concern(game: MailedGame, clock: Clock, now: float) -> Concern | None:
    awaited = game.awaited()
    if now <= clock.due or not awaited or awaited.seat == game.my_seat:
        return None
    text = Message("concern.overdue", name=awaited.name, due=local_time(clock.due))
    claim = Remedy("end", ("--forfeit", awaited.name))
    return Concern(text, game.ref, game.id, (claim,), is_warning=False)


def remedies_for_doubt(name: str) -> tuple[Remedy, ...]:
    return Remedy("games"), Remedy("send"), Remedy("end", ("--forfeit", name))


def about_delivery(game: MailedGame) -> Iterator[Concern]:
    entry, writer = game.entry, game.writer
    if not game.me.is_known and entry.status != "invalid" and not game.is_held_back:
        if any(player.address for player in entry.players):
            writer = guessed_writer(game.record)
    elif not game.may_cause_mail:
        return
    yield from failed_letters(game, writer)
    owed, behind = game.log.owed(), {party.key for party in game.behind(writer)}
    unsent, send = [], (Remedy("send"),)
    for party in readers_of(game.header, entry.next_seat, writer):
        attempts = owed[party.key].attempts if party.key in owed else None
        if attempts and attempts.trouble and not attempts.failed_under:
            text = Message("concern.postponed", name=_with_address(party), reason=attempts.trouble)
            yield Concern(text, game.ref, game.id, send)
        elif not attempts.trouble if attempts else party.key in behind:
            unsent.append(party.called)
    if unsent:
        yield Concern(Message("concern.unsent", names=listed(unsent)), game.ref, game.id, send)


def failed_letters(game: MailedGame, writer: Party | None = None) -> Iterator[Concern]:
    owed = game.log.owed()
    for party in readers_of(game.header, None, writer or game.writer) if owed else ():
        attempts = owed[party.key].attempts if party.key in owed else None
        if attempts and attempts.trouble and attempts.failed_under:
            text = Message(
                "concern.undelivered", name=_with_address(party), reason=attempts.trouble
            )
            is_awaited = game.i_referee and party.seat == game.entry.next_seat
            remedies = remedies_for_doubt(party.name)[1:] if is_awaited else (Remedy("send"),)
            yield Concern(text, game.ref, game.id, remedies)


def concerns_of_no_game(shelf: Shelf) -> Iterator[Concern]:
    for row in shelf.log.kept.all():
        is_homeless = not (
            row.game == DESK or os.path.isabs(row.game) or shelf.folder.with_id(row.game)
        )
        if is_homeless and row.copy == NO_COPY and (needs_me(row, None) or not shelf.is_serving):
            yield kept_concern(row, None)
    for mail in shelf.log.mailbox.missed():
        yield Concern(missed_text(mail))
    for owed in shelf.log.bulletins.all():
        if (trouble := owed.attempts.trouble) and (
            owed.attempts.failed_under or not shelf.is_serving
        ):
            text = Message("concern.undelivered", name=owed.address, reason=trouble)
            yield Concern(text, remedies=(Remedy("people"),))


def missed_text(mail: Missed) -> Message:
    sender: Text = mail.sender or Message("who.unknown")
    time = local_time(mail.time)
    return Message(
        "concern.missed", sender=sender, time=time, folder=mail.folder, reason=mail.reason
    )


def needs_me(row: Kept, game: MailedGame | None) -> bool:
    """Whether kept mail will wait for ever unless I step in."""
    reason = row.reason.id if row.reason else ""
    if reason == TAKE_BACK:
        return bool(game and not all(player.address for player in game.entry.players))
    if row.fate == Fate.WISH:
        return bool(game and not _is_granted(row, game))
    return row.fate == Fate.HELD or reason in ("early.file-fault", "early.out-of-reach")


def kept_concern(row: Kept, game: MailedGame | None) -> Concern:
    from .arrivals import arrival_in
    from .inbox import reason_of

    arrival, ref = arrival_in(row), game.ref if game else None
    reason = reason_of(row, game) or Message("held.before-upgrade")
    if row.fate == Fate.WISH:
        return Concern(reason, ref, row.game, (Remedy("new --rematch"), REJECT))
    sender = arrival and (arrival.vouched or arrival.envelope.sender) or Message("who.a-file")
    text = {
        Fate.HELD: Message("concern.held", sender=sender, reason=reason),
        Fate.EARLY: Message("concern.early", sender=sender, reason=reason),
        Fate.UNCONFIRMED: Message("concern.unconfirmed", sender=sender, reason=reason),
    }.get(Fate(row.fate), Message("concern.asked", sender=sender, reason=reason))
    if reason.id == TAKE_BACK and game and game.i_referee and not needs_me(row, game):
        text = Message("concern.players-decide", reason=reason)
    remedies = (ACCEPT, REJECT) if may_be_accepted(row) else (REJECT,)
    is_quoted = arrival and not arrival.envelope.is_from_linedice
    lines = arrival.envelope.own.lines[:_QUOTED_LINES] if arrival and is_quoted else ()
    return Concern(text, ref, row.game, remedies, tuple(line[:200] for line in lines))


def may_be_accepted(row: Kept) -> bool:
    is_out_of_reach = row.reason is not None and row.reason.id == "early.out-of-reach"
    return row.fate in (Fate.HELD, Fate.UNCONFIRMED) or is_out_of_reach


def _overview(shelf: Shelf, everything: bool) -> Overview:
    from .tournaments import tournament_troubles

    with shelf.log.transaction():
        games = [_listing(game) for game in shelf.current()]
    games = [one for one in games if everything or one.entry.is_open or one.concerns]
    if everything:
        shown = {one.entry.ref for one in games}
        games += [Listing(entry) for entry in shelf.folder.entries() if entry.ref not in shown]
    games.sort(
        key=lambda one: (
            one.is_held_back,
            not one.is_my_turn,
            not one.entry.is_open,
            one.since or shelf.now(),
        )
    )
    health = AccountHealth(shelf.log.facts, shelf.now)
    refusals = filter(None, map(health.refusal, (FETCHING_REFUSED, SENDING_REFUSED)))
    concerns = [Concern(reason, remedies=(Remedy("setup"),)) for reason in refusals]
    concerns += [Concern(Message("concern.paused", reason=health.limit))] if health.limit else []
    concerns += [*concerns_of_no_game(shelf), *tournament_troubles(shelf)]
    troubles = [Concern(one) for one in (shelf.log.trouble, shelf.folder.trouble) if one]
    return Overview(games, concerns, shelf.folder.count() - len(games), troubles)


def _listing(game: MailedGame) -> Listing:
    concerns: list[Concern] = []
    try:
        obstacle = apply.obstacle(game)
        concerns += [obstacle] if obstacle else about_delivery(game)
        if not obstacle:
            apply.settle_if_done(game)
    except LineDiceError as error:
        concerns.append(Concern(error.text, game.ref))
    if game.is_invitation:
        concerns.append(Concern(Message("concern.invitation"), game.ref, game.id, (ACCEPT, REJECT)))
    concerns += _about_kept_mail(game)
    clock, awaited = game.running_clock() if game.log.is_known else None, game.awaited()
    may_claim = game.is_mine and (not game.entry.referee or game.i_referee)
    if clock and may_claim and (overdue := overdue_concern(game, clock, game.shelf.now())):
        doubts = [one for one in game.log.events(Happening.DOUBT) if one.time >= clock.due]
        concerns += [Concern(one.detail or "", game.ref, game.id) for one in doubts] or [overdue]
        if doubts and awaited:
            concerns[-1] = concerns[-1]._replace(remedies=remedies_for_doubt(awaited.name))
    is_my_turn = awaited is not None and awaited.seat == game.my_seat
    return Listing(
        game.entry,
        game.me,
        is_my_turn,
        game.waiting_since(None if is_my_turn else awaited.address) if awaited else None,
        clock.due if clock else None,
        game.is_invitation,
        game.is_held_back,
        tuple(concerns),
    )


def _about_kept_mail(game: MailedGame) -> Iterator[Concern]:
    entry, awaited = game.entry, game.awaited()
    for row in game.kept():
        is_past = row.fate == Fate.ASKED and row.position != entry.position
        if is_past or (row.fate == Fate.WISH and _is_granted(row, game)):
            apply.release(game.shelf, row, game)
            continue
        concern = kept_concern(row, game)
        if row.fate == Fate.ASKED and awaited and awaited.key == row.address:
            remedies = [Remedy("send"), *concern.remedies]
            if (likely := row.mail.get("likely")) and not entry.is_sealed:
                remedies.insert(0, Remedy("move", (likely, "--as", awaited.name)))
            concern = concern._replace(remedies=tuple(remedies))
        yield concern


def _is_granted(wish: Kept, game: MailedGame) -> bool:
    """Whether the same players have begun another game since."""

    def seats(one: MailedGame) -> list[str]:
        return sorted(address_key(player.address or player.name) for player in one.entry.players)

    others = game.shelf.listed(game.shelf.folder.games_with(wish.address or ""))
    alike = (one for one in others if one.id != game.id and seats(one) == seats(game))
    return any(
        one.log.row.first_seen >= wish.time if one.log.is_known else one.entry.is_open
        for one in alike
    )


def _with_address(party: Party) -> str:
    return f"{party.name} <{party.address}>".strip()
