"""A round of `fetch`: read the mailbox, play plans, keep time, and pass on what is owed."""

import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from functools import cache
from itertools import chain
from typing import TYPE_CHECKING, NamedTuple

from ..errors import LineDiceError, MailError
from ..games.storage import GameRef
from ..i18n import Message
from ..mail.transport.connection import Login, LoginRefused
from ..store.log_rows import NO_COPY, Owed
from .computer import play_computer
from .deciding.decisions import Fate
from .holidays import carry_holidays, known_holidays
from .inbox import Inbox
from .intake import Desk, Fetch, receive
from .notices import owe
from .overview import about_delivery
from .planning import play_plans
from .post_room import Caller, PostRoom, open_post_room
from .postal_game import PostalGame, postal_games_of
from .refusals import (
    FETCHING_REFUSED,
    SENDING_REFUSED,
    is_due,
    note_refusal,
    refusal,
    settings_stamp,
)
from .reports import Concern, Event, Played, Report
from .timekeeping import keep_time, shift_clocks
from .tournaments import next_rounds, refresh_site, take_in_tournaments

if TYPE_CHECKING:
    from .outbox import Outbox

_JUMP = 600


class Service(NamedTuple):
    """What a round does besides reading."""

    send: bool = False
    club: bool = False
    site: str | None = None
    ends_on_refusal: bool = False


def fetch_round(caller: Caller, service: Service, jumped: float = 0) -> Iterator[Report]:
    # A new login each time, since a token lasts only so long.
    login = Login(caller.settings.account)
    with open_post_room(caller) as room:
        yield from troubles_of(room)
        if service.send and not room.log.is_durable:
            raise MailError(Message("fetch.must-remember"))
        # Whatever runs by itself must not lock the account with a wrong password.
        if service.send and (reason := refusal(room.log, FETCHING_REFUSED)):
            raise LoginRefused(Message("fetch.refused-before", reason=reason))
        room.is_serving = service.send
        if jumped:
            shift_clocks(room.log, jumped)
        yield from take_in_tournaments(room)
        inbox, began = Inbox(room), room.now()
        fetch = Fetch(inbox, login, _desk(room) if service.club else None)
        try:
            reports = chain(fetch, play_plans(inbox))
            yield from reports if service.send else _with_what_is_unsent(room, reports)
        except LoginRefused as error:
            note_refusal(room.log, FETCHING_REFUSED, error)
            raise
        room.log.note_fact(FETCHING_REFUSED, {})
        yield from _computer_moves(inbox) if service.send else ()
        yield from _serve(room, login, began if fetch.is_complete else None)
        if service.ends_on_refusal and refusal(room.log, SENDING_REFUSED):
            raise LoginRefused(Message("fetch.watch-ends"))
        if service.site:
            yield from refresh_site(room, service.site)


def receive_round(
    caller: Caller, paths: list[str], vouched: str | None, game: str | None
) -> Iterator[Report]:
    with open_post_room(caller) as room:
        yield from troubles_of(room)
        yield from take_in_tournaments(room)
        inbox = Inbox(room)
        reports = chain(receive(inbox, paths, vouched, game), play_plans(inbox))
        yield from _with_what_is_unsent(room, reports)


def watch(
    caller_now: Callable[[], Caller], service: Service, seconds: float
) -> Iterator[Iterator[Report]]:
    """One round after another. A wrong password ends it, and no other fault does."""
    told: set[Concern] = set()
    offset = None
    while True:
        caller = caller_now()
        # A clock that was set, or a computer that has slept, shows against the steady clock.
        before, offset = offset, caller.clock() - time.monotonic()
        jumped = 0 if before is None or abs(offset - before) < _JUMP else offset - before
        yield _watched(
            fetch_round(caller, service._replace(ends_on_refusal=service.send), jumped), told
        )
        time.sleep(seconds)


def troubles_of(room: PostRoom) -> Iterator[Concern]:
    """What was damaged and is set aside. None of it stops a game."""
    from ..store.keys import set_aside_damaged

    troubles = (room.log.trouble, room.folder.trouble, room.book.trouble, set_aside_damaged())
    return (Concern(trouble) for trouble in troubles if trouble)


def _with_what_is_unsent(room: PostRoom, reports: Iterator[Report]) -> Iterator[Report]:
    """Where nothing goes out by itself, I must hear that a mail has made a letter due."""
    refs: dict[GameRef | None, None] = {}
    for report in reports:
        yield report
        if isinstance(report, Played) or (isinstance(report, Event) and report.fate is Fate.TAKEN):
            refs[report.ref] = None
    for entry in filter(None, (ref and room.folder.entry(ref) for ref in refs)):
        postal_game = PostalGame(room, entry, room.known_log(entry.id, entry.ref))
        if postal_game.may_cause_mail and entry.next_seat != postal_game.my_seat:
            yield from (
                one._replace(is_warning=False, me=postal_game.me)
                for one in about_delivery(postal_game)
            )


def _watched(reports: Iterator[Report], told: set[Concern]) -> Iterator[Report]:
    """A concern that lasts is told once."""
    lasting = set()
    try:
        for report in reports:
            if isinstance(report, Concern) and (report.is_warning or report.remedies):
                lasting.add(report)
            if not isinstance(report, Concern) or report not in told:
                yield report
        told.clear()
    except LoginRefused:
        raise
    except LineDiceError as error:
        yield error
    told.update(lasting)


def _desk(room: PostRoom) -> Desk:
    from .desk.answering import ClubDesk

    return ClubDesk(room).answer


def _computer_moves(inbox: Inbox) -> Iterator[Report]:
    """A member's plan may answer the computer's move, and so on."""
    while reports := list(play_computer(inbox.room)):
        yield from reports
        if not any(isinstance(report, Played) for report in reports):
            return
        yield from play_plans(inbox)


def _serve(room: PostRoom, login: Login, read_until: float | None) -> Iterator[Report]:
    postal_games = list(postal_games_of(room, start_logs=room.is_serving))
    concerns: dict[Concern, None] = {}
    ready, away = [], known_holidays(room)
    for postal_game in postal_games:
        try:
            if not postal_game.is_mine:
                postal_game.settle_if_done()
            elif obstacle := postal_game.obstacle():
                concerns[obstacle] = None
            elif postal_game.may_cause_mail:
                carry_holidays(postal_game, away)
                reports = list(keep_time(postal_game, read_until))
                yield from reports
                ready.append(_renewed(postal_game) if reports else postal_game)
        except LineDiceError as error:
            yield error.in_file(postal_game.entry.ref.path)
    yield from concerns
    if room.is_serving:
        yield from _pass_on(room, login, chain(ready, next_rounds(room, postal_games)))


def _renewed(postal_game: PostalGame) -> PostalGame:
    entry = postal_game.room.folder.entry(postal_game.entry.ref) or postal_game.entry
    return PostalGame(postal_game.room, entry, postal_game.game_log)


def _pass_on(
    room: PostRoom, login: Login, postal_games: Iterator[PostalGame | Report]
) -> Iterator[Report]:
    stamp, away = settings_stamp(), known_holidays(room)
    with ExitStack() as stack:
        # Most rounds send nothing, and need not load what writes letters.
        @cache
        def outbox() -> "Outbox":
            from ..mail.transport.smtp import Courier
            from .outbox import Outbox

            return Outbox(room, stack.enter_context(Courier(login)))

        for postal_game in postal_games:
            if not isinstance(postal_game, PostalGame):
                yield postal_game
                continue
            try:
                carry_holidays(postal_game, away)
                if any(is_due(owed, room.now(), stamp) for owed in _owed_for(postal_game)):
                    yield from outbox().flush_game(postal_game)
                postal_game.settle_if_done()
            except LineDiceError as error:
                yield error.in_file(postal_game.entry.ref.path)
        if room.log.owed.count(copy=NO_COPY):
            yield from outbox().flush_bulletins()


def _owed_for(postal_game: PostalGame) -> list[Owed]:
    game_log = postal_game.game_log
    if not game_log:
        return []
    if behind := postal_game.behind():
        with game_log.log.transaction():
            for party in behind:
                owe(game_log, party.key, postal_game.entry.position)
    # Reading the journal may have shown it to be an invitation.
    return [] if postal_game.is_invitation else game_log.log.owed.all(copy=game_log.copy)
