"""A round of `fetch`: read the mailbox, play plans, keep time, and pass on what is owed."""

import time
import zlib
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack
from functools import cache, cached_property
from itertools import chain
from typing import TYPE_CHECKING, NamedTuple

from ..addresses import address_key
from ..errors import LineDiceError, MailError
from ..games.storage import GameRef
from ..i18n import Message
from ..mail import marks
from ..mail.read.envelope import read_mail
from ..mail.transport.connection import Login, LoginRefused
from ..store.db import LAST_TIME, Fact, Happening, Missed
from . import apply, overview, referee, tournaments
from .account.health import FETCHING_REFUSED, SENDING_REFUSED, AccountHealth
from .autoplay import play_computer, play_plans
from .confirmations import ask_for_confirmations
from .decisions import DAY, Fate, noted
from .game import Caller, MailedGame, Shelf, open_shelf
from .holidays import carry_absences
from .inbox import Inbox
from .reports import Concern, Played, Received, Report
from .route import Mail, names_a_move, receive, sourced

if TYPE_CHECKING:
    from ..mail.transport.imap import Fetched
    from .desk import ClubDesk
    from .outbox import Outbox

_JUMP = 600
_MISSED_FOR = 60 * DAY
_ROUNDS = "@rounds"
"""The tournaments rest under this name, like a game."""


class Service(NamedTuple):
    """What a round does besides reading."""

    send: bool = False
    club: bool = False
    site: str | None = None
    ends_on_refusal: bool = False


class MailboxReader:
    """A mail counts as read only once it is applied, so none is lost."""

    def __init__(self, inbox: Inbox, login: Login, desk: "ClubDesk | None") -> None:
        self._inbox, self._login, self._desk = inbox, login, desk
        self._shelf, self._state = inbox.shelf, inbox.shelf.log.mailbox
        self._is_known = cache(self._is_awaited)
        self.troubles: list[Message] = []
        """Why a folder could not be read to its end."""

    def new_mail(self) -> Iterator[Report]:
        from ..mail.transport.imap import Cursor, new_mail

        state, now = self._state, self._shelf.now()
        for old in (one for one in state.missed() if one.time < now - _MISSED_FOR):
            state.drop_missed(*old[:3])

        def cursor_of(folder: str) -> Cursor:
            return Cursor(*state.cursor(self._name_of(folder)))

        def missed(folder: str, validity: int) -> list[int]:
            return [
                m.uid for m in state.missed() if m[:2] == (folder, validity) and not m.is_lasting
            ]

        for fetched in new_mail(
            self._login, cursor_of, self._is_known, self.troubles.append, missed
        ):
            yield from self._read(fetched)
            if not fetched.is_retry:
                state.note_cursor(self._name_of(fetched.folder), *fetched.cursor)
        yield from map(Concern, self.troubles)

    def look_again(self, since: float) -> Iterator[Report]:
        """Through all folders, whatever the cursors say. What it finds takes the usual road."""
        from ..mail.transport.imap import mail_since

        try:
            for fetched in mail_since(self._login, since, self._is_known, self.troubles.append):
                for report in self._read(fetched):
                    yield report
                    if isinstance(report, Received) and report.ref and report.after:
                        found = Message("late.found", folder=fetched.folder)
                        apply.note(
                            self._shelf.at(report.ref, report.game),
                            noted(Happening.FOUND, detail=found),
                        )
        except MailError as error:
            self.troubles.append(Message("text.verbatim", text=error.text))

    def _read(self, fetched: "Fetched") -> Iterator[Report]:
        place, arrived = (fetched.folder, *fetched.cursor), fetched.arrived or self._shelf.now()
        try:
            if isinstance(fetched.raw, LineDiceError):
                raise fetched.raw
            envelope = read_mail(fetched.raw) if fetched.raw else None
        except LineDiceError as error:
            if not any(one[:3] == place for one in self._state.missed()):
                sender, game = (
                    address_key(fetched.sender),
                    marks.game_in_subject(fetched.subject) or "",
                )
                reason = Message("text.verbatim", text=error.text)
                self._state.note_missed(
                    Missed(*place, arrived, sender, game, reason, not fetched.is_missed)
                )
                yield error.in_file(f"{fetched.folder}/{fetched.cursor.uid}")
            return
        if envelope:
            source = Message("source.mailbox", folder=fetched.folder, number=fetched.cursor.uid)
            mail = Mail(self._inbox, envelope, arrived, is_among_others=True)
            for report in sourced(source, self._taken(mail, arrived)):
                if fetched.is_junk and isinstance(report, Received):
                    in_junk = Message("note.in-junk", folder=fetched.folder)
                    report = report._replace(news=(*report.news, in_junk))
                yield report
        if envelope or fetched.is_retry:
            self._state.drop_missed(*place)

    def _taken(self, mail: Mail, arrived: float) -> Iterator[Report]:
        envelope = mail.envelope
        if self._state.is_fetched(envelope.key, envelope.former_key) or mail.is_no_reply:
            return
        answered = self._desk.answer(envelope, arrived) if self._desk else None
        is_mine = answered is not None
        # A move beside a word to the desk must not be lost.
        rest = mail.take() if answered is None or names_a_move(envelope) else ()
        is_echo = envelope.is_from_linedice and self._shelf.me.owns(envelope.sender)
        for report in chain(answered or (), rest):
            is_mine = True
            if not (is_echo and isinstance(report, Received) and report.fate is Fate.NOTHING_NEW):
                yield report
        if is_mine and envelope.key:
            self._state.note_fetched(envelope.key)

    def _name_of(self, folder: str) -> str:
        # Under a new name or address, games that were passed over may turn out to be mine.
        account = self._login.account
        return ascii([account.user, account.imap and account.imap.host, folder, *self._shelf.me])

    def _is_awaited(self, address: str) -> bool:
        is_a_member = self._desk and self._shelf.people.book.by_address(address)
        return bool(is_a_member or self._shelf.open_with(address))


class _Round:
    """Most games are as they were, and wait for nothing. They rest, and are not looked at."""

    def __init__(self, shelf: Shelf, service: Service, stack: ExitStack) -> None:
        self._shelf, self._service, self._stack = shelf, service, stack
        # A new login each time, since a token lasts only so long.
        self._login, self._inbox = Login(shelf.caller.settings.account), Inbox(shelf)
        self._health = AccountHealth(shelf.log.facts, shelf.now)
        self._checksums: dict[str | None, int] = {}
        self._has_work = True
        self._troubles: dict[Concern | LineDiceError, None] = {}

    def run(self) -> Iterator[Report]:
        shelf, service = self._shelf, self._service
        yield from self._noted(troubles_of(shelf))
        if service.send and not shelf.log.is_durable:
            raise MailError(Message("fetch.must-remember"))
        # Whatever runs by itself must not lock the account with a wrong password.
        if service.send and (reason := self._health.refusal(FETCHING_REFUSED)):
            raise LoginRefused(Message("fetch.refused-before", reason=reason))
        self._wake_if_anything_has_changed()
        if _ROUNDS not in shelf.log.copies.resting(shelf.now(), _ROUNDS):
            tournaments.take_in_tournaments(shelf)
        mailbox, began = MailboxReader(self._inbox, self._login, self._desk), shelf.now()
        try:
            reports = self._after(chain(self._inbox.retry(), mailbox.new_mail()))
            yield from reports if service.send else _with_what_is_unsent(shelf, reports)
        except LoginRefused as error:
            self._health.note_refusal(FETCHING_REFUSED, error)
            raise
        self._health.note_fetching_works()
        yield from self._keep_time(mailbox, began)
        ask_for_confirmations(shelf)
        if service.send:
            yield from self._pass_on()
        if service.site:
            yield from self._noted(tournaments.refresh_site(shelf, service.site))
        if service.send:
            referee.owe_daily_mail(shelf, self._troubles)
            yield from self._outbox.flush_bulletins() if shelf.log.bulletins.all() else ()
        if service.ends_on_refusal and self._health.refusal(SENDING_REFUSED):
            raise LoginRefused(Message("fetch.watch-ends"))

    @cached_property
    def _desk(self) -> "ClubDesk | None":
        if not self._service.club:
            return None
        from .desk import ClubDesk

        return ClubDesk(self._shelf)

    @cached_property
    def _outbox(self) -> "Outbox":
        """Most rounds send nothing, and need not load what writes letters."""
        from ..mail.transport.smtp import Courier
        from .outbox import Outbox

        return Outbox(self._shelf, self._stack.enter_context(Courier(self._login)))

    def _after(self, mail: Iterable[Report]) -> Iterator[Report]:
        """The mail, and then all that has waited for it."""
        yield from mail
        yield from self._desk.retry() if self._desk else ()
        yield from play_plans(self._inbox)
        yield from play_computer(self._inbox) if self._service.send else ()

    def _noted(self, reports: Iterable[Report]) -> Iterator[Report]:
        """Each trouble is told once, and kept for the organiser's mail."""
        for report in reports:
            is_trouble = isinstance(report, LineDiceError) or (
                isinstance(report, Concern) and report.is_warning
            )
            if not (is_trouble and report in self._troubles):
                yield report
            if is_trouble and isinstance(report, Concern | LineDiceError):
                self._troubles[report] = None

    def _wake_if_anything_has_changed(self) -> None:
        shelf = self._shelf
        terms = (
            self._health.stamp,
            shelf.me,
            shelf.caller.into,
            tournaments.schedule_stamps(shelf),
        )
        fact = Fact("rests", str(zlib.crc32(ascii(terms).encode())))
        if shelf.log.facts.get(fact.name) != fact:
            with shelf.log.transaction():
                shelf.log.copies.wake_all()
                shelf.log.facts.put(fact)

    def _awake(self) -> list[MailedGame]:
        shelf = self._shelf
        resting, checksums = shelf.log.copies.resting(shelf.now()), shelf.folder.open_checksums()
        self._checksums = dict(checksums)
        names = {game for game, checksum in checksums if not game or resting.get(game) != checksum}
        if len(self._checksums) < len(checksums):
            names.update(
                game for game, count in Counter(g for g, _ in checksums).items() if count > 1
            )
        names.update(shelf.log.copies.unsettled() - self._checksums.keys())
        found = (entry for name in sorted(names, key=str) for entry in shelf.folder.with_id(name))
        self._has_work = bool(names)
        return shelf.listed(
            sorted((e for e in found if e.id or e.is_open), key=lambda e: e.ref.path)
        )

    def _ready(self) -> Iterator[MailedGame | Report]:
        """The games that are awake and may cause mail, and what keeps others from it."""
        shelf, absences = self._shelf, self._shelf.people.log.absences()
        for game in self._awake():
            try:
                has_readers = game.entry.referee or any(one.address for one in game.entry.players)
                if (
                    shelf.is_serving
                    and game.id
                    and has_readers
                    and game.is_mine
                    and not game.log.is_known
                ):
                    game.log.enter()
                if obstacle := game.is_mine and apply.obstacle(game):
                    yield from self._noted([obstacle])
                elif game.may_cause_mail:
                    carry_absences(game, absences)
                    yield game
                else:
                    apply.settle_if_done(game)
                    self._rest(game, LAST_TIME)
            except LineDiceError as error:
                yield from self._noted([error.in_file(game.ref.path)])

    def _each(self, work: Callable[[MailedGame], Iterable[Report]]) -> Iterator[Report]:
        """A fault in one game does not stop the others."""
        with self._shelf.log.transaction():
            ready = list(self._ready())
        for game in ready:
            try:
                yield from work(game) if isinstance(game, MailedGame) else [game]
            except LineDiceError as error:
                assert isinstance(game, MailedGame)
                yield from self._noted([error.in_file(game.ref.path)])

    def _keep_time(self, mailbox: MailboxReader, began: float) -> Iterator[Report]:
        """Before anybody is forfeited, the whole mailbox is looked through once more."""
        silent: list[referee.Overdue] = []

        def first_look(game: MailedGame) -> Iterator[Report]:
            found = referee.keep_time(game, began)
            if not isinstance(found, referee.Overdue):
                yield from filter(None, [found])
            elif found.is_reported and (doubts := referee.doubts_about(found)):
                yield from referee.rule_on(found, doubts)
            else:
                silent.append(found)

        def last_look(game: MailedGame) -> Iterator[Report]:
            found = referee.keep_time(game, began)
            if isinstance(found, referee.Overdue) and found.position in positions:
                unread = [
                    Message("doubt.unread", reason=one) for one in dict.fromkeys(mailbox.troubles)
                ]
                yield from referee.rule_on(found, referee.doubts_about(found) + unread)

        yield from self._each(first_look)
        if positions := {case.position for case in silent}:
            since = min(case.earliest for case in silent)
            yield from self._after(mailbox.look_again(since))
            yield from self._each(last_look)

    def _pass_on(self) -> Iterator[Report]:
        shelf, rounds = self._shelf, tournaments.Rounds(self._shelf)
        awake = self._awake() if self._has_work else []
        checksum = sum(self._checksums.values())
        if awake or shelf.log.copies.resting(shelf.now(), _ROUNDS).get(_ROUNDS) != checksum:
            yield from self._noted(rounds.start(awake))
            self._wake_if_anything_has_changed()
            yield from self._each(self._serve)
            until = 0 if rounds.is_waiting else LAST_TIME
            shelf.log.copies.rest(_ROUNDS, sum(self._checksums.values()), until)

    def _serve(self, game: MailedGame) -> Iterator[Report]:
        apply.owe_position(game)
        # Reading the journal may have shown it to be an invitation.
        owed = [] if game.is_invitation else game.log.owed().values()
        if any(self._health.is_due(one.attempts) for one in owed):
            from .outbox import Posting

            yield from self._outbox.flush(Posting(game, game.me, game.writer))
        apply.settle_if_done(game)
        if all(self._health.has_failed(one.attempts) for one in game.log.owed().values()):
            clock = game.running_clock()
            self._rest(game, clock.next_look if clock else LAST_TIME)

    def _rest(self, game: MailedGame, until: float) -> None:
        checksum = self._checksums.get(game.id)
        is_sure = self._shelf.is_serving and not self._shelf.has_clock_just_fallen
        if game.id and checksum is not None and is_sure and until > self._shelf.now():
            self._shelf.log.copies.rest(game.id, checksum, until)


def fetch_round(caller: Caller, service: Service, jumped: float = 0) -> Iterator[Report]:
    """`jumped` is how far this computer's clock has jumped, which nobody has had for thinking."""
    with ExitStack() as stack:
        shelf = stack.enter_context(open_shelf(caller, is_serving=service.send, jumped=jumped))
        yield from _Round(shelf, service, stack).run()


def receive_round(
    caller: Caller, paths: list[str], vouched: str | None, game: str | None
) -> Iterator[Report]:
    with open_shelf(caller) as shelf:
        yield from troubles_of(shelf)
        tournaments.take_in_tournaments(shelf)
        inbox = Inbox(shelf)
        reports = chain(receive(inbox, paths, vouched, game), play_plans(inbox))
        yield from _with_what_is_unsent(shelf, reports)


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


def troubles_of(shelf: Shelf) -> Iterator[Concern]:
    """What was damaged and is set aside, or is out of reach. None of it stops another game."""
    from ..store.keys import set_aside_damaged

    troubles = (
        shelf.log.trouble,
        shelf.folder.trouble,
        shelf.people.book.trouble,
        set_aside_damaged(),
    )
    yield from (Concern(trouble) for trouble in troubles if trouble)
    yield from tournaments.tournament_troubles(shelf)


def _with_what_is_unsent(shelf: Shelf, reports: Iterator[Report]) -> Iterator[Report]:
    """Where nothing goes out by itself, I must hear that a mail has made a letter due."""
    refs: dict[GameRef | None, None] = {}
    for report in reports:
        yield report
        if isinstance(report, Played) or (
            isinstance(report, Received) and report.fate is Fate.TAKEN
        ):
            refs[report.ref] = None
    for game in shelf.listed(filter(None, (ref and shelf.folder.entry(ref) for ref in refs))):
        if game.may_cause_mail and game.entry.next_seat != game.my_seat:
            yield from (
                one._replace(is_warning=False, me=game.me) for one in overview.about_delivery(game)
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
