"""Try a mail account step by step. It leaves the games and the mail log alone."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import closing, suppress
from itertools import chain
from time import sleep, time
from typing import NamedTuple

from ...addresses import same_address
from ...draw.view import ONLOOKER
from ...errors import LimitError, LineDiceError, MailError
from ...games.creation import GameOptions, new_record
from ...games.storage import parse
from ...i18n import Language, Message, sentences
from ...mail.transport.connection import Login
from ...mail.transport.imap import Cursor, Fetched, ImapSession, new_mail, present_cursors
from ...mail.transport.smtp import Courier, Receipt, connect_smtp, log_in_to_smtp, sendmail_words
from ...notation.record import write
from ...rules.game import Player
from ...store.settings import Server, Settings

# Between looks into the mailbox, each of which is a login. About a minute in all.
PAUSES: tuple[float, ...] = (0.5, 1.5, 3, 5, 10, 20, 20)


class Step(NamedTuple):
    what: Message
    problem: LineDiceError | None = None
    remark: Message | None = None


Attempt = tuple[Message, Callable[[], object]]


def try_logins(login: Login) -> Iterator[tuple[bool, LineDiceError | None]]:
    """Log in to each server, sending and reading no mail. Yields whether it is for sending."""
    check = _Check(login)
    with closing(check):
        for is_sending, attempts in ((True, check.sending()), (False, check.receiving())):
            if steps := list(_until_one_fails(attempts)):
                yield is_sending, steps[-1].problem


def try_round_trip(settings: Settings, login: Login, language: Language) -> Iterator[Step]:
    """Each step up to mailing myself a game and fetching it, as soon as it is done."""
    account, check = login.account, _Check(login)
    with closing(check):
        for step in _until_one_fails(check.secret()):
            yield step
            if step.problem:
                return
        works = True
        for step in chain(_until_one_fails(check.sending()), _until_one_fails(check.receiving())):
            works = works and not step.problem
            yield step
    if works and account.can_send:
        game = _TestGame(settings, login, language, check.cursors)
        send: Attempt = (Message("account-check.send", address=game.address), game.send)
        fetch: Attempt = (Message("account-check.fetch"), game.find)
        yield from _until_one_fails([send, fetch] if account.imap else [send])


def _until_one_fails(attempts: list[Attempt]) -> Iterator[Step]:
    for what, attempt in attempts:
        try:
            result = attempt()
        except LineDiceError as error:
            yield Step(what, error)
            return
        yield Step(what, None, result if isinstance(result, Message) else None)


class _Check:
    def __init__(self, login: Login) -> None:
        self._login, self._account = login, login.account
        self._closers: list[Callable[[], None]] = []
        self.cursors: dict[str, Cursor] = {}

    def close(self) -> None:
        for close in self._closers:
            close()

    def secret(self) -> list[Attempt]:
        what = (
            Message("account-check.token")
            if self._account.token_command
            else Message("account-check.password")
        )
        return [(what, lambda: self._login.secret)] if self._account.user else []

    def sending(self) -> list[Attempt]:
        login, server, sessions = self._login, self._account.smtp, []
        if command := self._account.sendmail:
            return [(Message("account-check.sendmail"), lambda: sendmail_words(command))]
        if not server:
            return []

        def connect() -> None:
            sessions.append(connect_smtp(login, server))
            self._closers.append(sessions[0].close)

        attempts: list[Attempt] = [
            (Message("account-check.reach-smtp", server=_named(server)), connect)
        ]
        if self._account.user:
            attempts.append((self._as(server), lambda: log_in_to_smtp(sessions[0], login, server)))
        return attempts

    def receiving(self) -> list[Attempt]:
        server, inbox = self._account.imap, self._account.mailbox
        if not server:
            return []
        session = ImapSession(self._login)
        self._closers.append(session.log_out)
        return [
            (Message("account-check.reach-imap", server=_named(server)), session.connect),
            (self._as(server), session.log_in),
            (
                Message("account-check.open", folder=inbox),
                lambda: self.cursors.update(present_cursors(session, inbox)),
            ),
        ]

    def _as(self, server: Server) -> Message:
        return Message("account-check.log-in", user=self._account.user_at(server))


def _named(server: Server) -> str:
    return f"{server.host}:{server.port}"


class _TestGame:
    """Between two players who are not me, so that a later `fetch` passes it by."""

    def __init__(
        self, settings: Settings, login: Login, language: Language, cursors: dict[str, Cursor]
    ) -> None:
        self._name, self._login, self._language = settings.name or "", login, language
        self._cursors = cursors
        self.address = next(iter(settings.addresses), "")
        players = [Player(f"Test {n}", f"test{n}@linedice.invalid") for n in (1, 2)]
        self._record = new_record(players, GameOptions(quick=True))
        self._record.game.play(self._record.game.legal_moves()[0])

    def send(self) -> Message | None:
        from ...mail.write.letter import Letter
        from ...mail.write.message import Mailbox, Outgoing, message_bytes

        me = Mailbox(self._name, self.address)
        letter = Letter(
            self._record, ONLOOKER, self._language, notices=(Message("account-check.notice"),)
        )
        message = message_bytes(Outgoing(letter, me, [me], [], time()))
        with Courier(self._login) as courier:
            receipt, reason = courier.send(self.address, self.address, message)
        if receipt is Receipt.REFUSED:
            has_advice = reason and reason.id == "delivery.sender-refused"
            advice = None if has_advice else Message("account-check.refused", address=self.address)
            raise MailError(sentences(reason, advice))
        if receipt in (Receipt.LATER, Receipt.LIMITED):
            raise MailError(sentences(reason, Message("account-check.later")))
        return reason if self._login.account.imap else Message("account-check.look-yourself")

    def find(self) -> Message | None:
        for pause in PAUSES:
            sleep(pause)
            if found := self._look():
                return (
                    Message("account-check.in-junk", folder=found.folder) if found.is_junk else None
                )
        folder = self._login.account.mailbox
        raise MailError(Message("account-check.not-arrived", address=self.address, folder=folder))

    def _look(self) -> Fetched | None:
        from ...mail.read.envelope import read_mail

        cursors = self._cursors
        mails = new_mail(
            self._login, lambda name: cursors.get(name, Cursor()), lambda _: False, lambda _: None
        )
        for mail in mails:
            cursors[mail.folder] = mail.cursor
            with suppress(LimitError):
                envelope = read_mail(mail.raw) if isinstance(mail.raw, bytes) else None
                if envelope and envelope.game == self._record.header.id and not envelope.is_bounce:
                    self._require_among(found.piece.text for found in envelope.records)
                    self._require_my_address(envelope.sender or "")
                    return mail
        return None

    def _require_my_address(self, found: str) -> None:
        if not same_address(found, self.address):
            changed = Message("account-check.from-rewritten", address=self.address, found=found)
            raise MailError(changed)

    def _require_among(self, texts: Iterable[str]) -> None:
        for text in texts:
            with suppress(LineDiceError):
                if write(parse(text)) == write(self._record):
                    return
        raise MailError(Message("account-check.damaged"))
