"""My games at a glance: whose turn it is, and everything that waits for me."""

import os
from collections.abc import Iterator
from typing import NamedTuple

from ..addresses import address_key
from ..errors import LineDiceError
from ..games.folder import GameEntry
from ..games.names import Me
from ..games.storage import GameRef
from ..i18n import Message, listed
from ..store.log_file import NewerLogError, log_in_memory
from ..store.log_rows import NO_COPY, Kept
from ..store.mail_log import MailLog
from .addressing import guessed_writer, readers_of
from .deadlines import waiting_since
from .deciding.clocks import DAY
from .deciding.decisions import Fate
from .post_room import Caller, PostRoom, open_post_room
from .postal_game import PostalGame, postal_games_of
from .refusals import FETCHING_REFUSED, SENDING_REFUSED, refusal
from .reports import Concern, Remedy
from .timekeeping import overdue_concern

_QUOTED_LINES = 3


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
        with open_post_room(caller, alone=False, create=False) as room:
            return _overview(room, everything)
    except NewerLogError as error:
        found = _overview(PostRoom(MailLog(log_in_memory()), caller), everything)
        games = [one._replace(concerns=()) for one in found.games]
        return found._replace(games=games, troubles=[Concern(error.text, GameRef(str(error.file)))])


def _overview(room: PostRoom, everything: bool) -> Overview:
    kept: dict[str, list[Kept]] = {}
    for row in room.log.kept.all():
        kept.setdefault(row.game, []).append(row)
    with room.log.transaction():
        games = [_listing(postal_game, kept) for postal_game in postal_games_of(room)]
    games = [one for one in games if everything or one.entry.is_open or one.concerns]
    if everything:
        shown = {one.entry.ref for one in games}
        games += [Listing(entry) for entry in room.folder.entries() if entry.ref not in shown]
    games.sort(
        key=lambda one: (
            one.is_held_back,
            not one.is_my_turn,
            not one.entry.is_open,
            one.since or room.now(),
        )
    )

    concerns = [
        Concern(reason, remedies=(Remedy("setup"),))
        for name in (FETCHING_REFUSED, SENDING_REFUSED)
        if (reason := refusal(room.log, name))
    ]
    for game, rows in kept.items():
        if not (os.path.isabs(game) or room.folder.with_id(game)):
            concerns += [_kept_concern(room, row, None) for row in rows if row.copy == NO_COPY]
    for owed in room.log.owed.all(copy=NO_COPY):
        if owed.trouble:
            text = Message("concern.undelivered", name=owed.address, reason=owed.trouble)
            concerns.append(Concern(text, remedies=(Remedy("people"),)))
    troubles = [Concern(one) for one in (room.log.trouble, room.folder.trouble) if one]
    return Overview(games, concerns, room.folder.count() - len(games), troubles)


def kept_waiting(room: PostRoom, days: float) -> list[GameRef]:
    """My games in which another has been awaited for `days`, and not reminded within a day."""
    refs = []
    for postal_game in postal_games_of(room):
        entry, game_log, now = postal_game.entry, postal_game.game_log, room.now()
        is_unclaimed = not postal_game.me.is_known and entry.status != "invalid"
        if entry.next_seat in (None, postal_game.my_seat) or not (
            is_unclaimed or postal_game.may_cause_mail
        ):
            continue
        address = entry.players[entry.next_seat or 0].address
        since = game_log and waiting_since(game_log, address, entry.position)
        reader = game_log.reader(address) if game_log and address else None
        reminded = reader.reminded if reader and reader.position == entry.position else None
        is_fresh = reminded is not None and 0 <= now - reminded < DAY
        if address and now - (since or now) >= days * DAY and not is_fresh:
            refs.append(entry.ref)
    return refs


def _listing(postal_game: PostalGame, kept: dict[str, list[Kept]]) -> Listing:
    entry, game_log = postal_game.entry, postal_game.game_log
    concerns: list[Concern] = []
    try:
        obstacle = postal_game.obstacle()
        concerns += [obstacle] if obstacle else about_delivery(postal_game)
        if not obstacle:
            postal_game.settle_if_done()
    except LineDiceError as error:
        concerns.append(Concern(error.text, entry.ref))
    if postal_game.is_invitation:
        remedies = (Remedy("accept"), Remedy("accept", ("--reject",)))
        concerns.append(Concern(Message("concern.invitation"), entry.ref, entry.id, remedies))
    concerns += _about_kept_mail(
        postal_game, kept.get(entry.id or os.path.abspath(entry.ref.path), [])
    )
    clock = postal_game.clock()
    may_claim = postal_game.is_mine and (
        not entry.referee or postal_game.me.referees(postal_game.header)
    )
    if (
        clock
        and may_claim
        and (overdue := overdue_concern(postal_game, clock, postal_game.room.now()))
    ):
        concerns.append(overdue)
    awaited = None if entry.next_seat is None else entry.players[entry.next_seat]
    is_my_turn = awaited is not None and entry.next_seat == postal_game.my_seat
    address = awaited.address if awaited and not is_my_turn else None
    return Listing(
        entry,
        postal_game.me,
        is_my_turn,
        waiting_since(game_log, address, entry.position) if game_log and awaited else None,
        clock.due if clock else None,
        postal_game.is_invitation,
        postal_game.is_held_back,
        tuple(concerns),
    )


def about_delivery(postal_game: PostalGame) -> Iterator[Concern]:
    entry, game_log = postal_game.entry, postal_game.game_log
    if not postal_game.me.is_known and entry.status != "invalid" and not postal_game.is_held_back:
        if any(player.address for player in entry.players):
            postal_game.writer = guessed_writer(postal_game.record)
    elif not postal_game.may_cause_mail:
        return
    owed = (
        {r.address: r for r in postal_game.room.log.owed.all(copy=game_log.copy)}
        if game_log
        else {}
    )
    behind = {party.key for party in postal_game.behind()}
    unsent, send = [], (Remedy("send"),)
    for party in readers_of(postal_game.header, entry.next_seat, postal_game.writer):
        row = owed.get(party.key)
        if row and row.trouble:
            name = f"{party.name} <{party.address}>".strip()
            text = (
                Message("concern.undelivered", name=name, reason=row.trouble)
                if row.failed_under
                else Message("concern.postponed", name=name, reason=row.trouble)
            )
            yield Concern(text, entry.ref, entry.id, send)
        elif row or party.key in behind:
            unsent.append(party.called)
    if unsent:
        yield Concern(Message("concern.unsent", names=listed(unsent)), entry.ref, entry.id, send)


def _about_kept_mail(postal_game: PostalGame, rows: list[Kept]) -> Iterator[Concern]:
    entry, room = postal_game.entry, postal_game.room
    for row in rows:
        if row.copy not in (NO_COPY, postal_game.game_log and postal_game.game_log.copy):
            continue
        if row.fate == Fate.ASKED and row.position != entry.position:
            room.log.kept.drop(id=row.id)
            continue
        concern = _kept_concern(room, row, entry.ref)
        player = None if entry.next_seat is None else entry.players[entry.next_seat]
        if row.fate == Fate.ASKED and player and address_key(player.address or "") == row.address:
            remedies = [Remedy("send"), *concern.remedies]
            if (likely := row.mail.get("likely")) and not entry.is_sealed:
                remedies.insert(0, Remedy("move", (likely, "--as", player.name)))
            concern = concern._replace(remedies=tuple(remedies))
        yield concern


def _kept_concern(room: PostRoom, row: Kept, ref: GameRef | None) -> Concern:
    from .accept import reason_of
    from .inbox import Inbox
    from .keeping import arrival_in

    arrival = arrival_in(row)
    reason = reason_of(Inbox(room), row, ref) or Message("held.before-upgrade")
    sender = arrival and (arrival.vouched or arrival.envelope.sender) or Message("who.a-file")
    text = {
        Fate.HELD.value: Message("concern.held", sender=sender, reason=reason),
        Fate.EARLY.value: Message("concern.early", sender=sender, reason=reason),
    }.get(row.fate, Message("concern.asked", sender=sender, reason=reason))
    remedies = [Remedy("accept")] if row.fate == Fate.HELD else []
    remedies.append(Remedy("accept", ("--reject",)))
    is_quoted = arrival and not arrival.envelope.is_from_linedice
    lines = arrival.envelope.own.lines[:_QUOTED_LINES] if arrival and is_quoted else ()
    return Concern(text, ref, row.game, tuple(remedies), tuple(line[:200] for line in lines))
