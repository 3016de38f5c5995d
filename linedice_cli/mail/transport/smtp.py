"""Messages handed to an SMTP server or a local sendmail, and what became of each."""

import base64
import re
import shutil
import smtplib
import subprocess
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from enum import StrEnum
from typing import NamedTuple, Self

from ...addresses import ascii_domain
from ...errors import MailError, system_reason
from ...i18n import Message
from ...store.settings import Server
from . import connection
from .connection import (
    Login,
    LoginRefused,
    command_words,
    decoded_output,
    failure,
    is_timeout,
    one_line,
    words_of,
)

# RFC 5321 4.5.3.2.6. Whoever gives up sooner sends again what the server has already taken.
DATA_SECONDS: float = 600
# Before the data nothing can be doubled, so a person need not wait as long as the RFC allows.
COMMAND_SECONDS: float = 120
_GOODBYE_SECONDS = 2
_LOGGED_IN, _CHALLENGE, _GO_AHEAD, _CLOSING = 235, 334, 354, 421

_TRY_AGAIN_STATUS = 75  # EX_TEMPFAIL
_BATCH_FILES = (".bat", ".cmd")
_BATCH_SYNTAX = frozenset('"%&|<>^!()')

# Providers give their limits any code, so the words decide.
_SENDING_LIMIT = re.compile(
    r"(?i)\b[45]\.4\.5\b|\b(send\w*|submission|outgoing|outbound|daily|hourly)\b[\w -]{0,20}?"
    r"\b(limit|quota|rate)|submissionquota|sendelimit|versandlimit"
)
_ABOUT_THIS_MAIL = re.compile(
    r"(?i)\b[45]\.(1\.[1-6]|2\.[1-3]|3\.4)\b|gr[ae]y.?list|\b(size|large|big|long|hops|full)\b"
    r"|over quota|(mailbox|user|recipient)('s)? (quota|storage|is over)|unknown user|user unknown"
)
_ANY_LIMIT = re.compile(r"(?i)limit|quota|throttl|\brate\b|too (many|much|fast|quickly)")
_LATER = re.compile(r"(?i)\blater\b|temporar|später")


class Receipt(StrEnum):
    SENT = "sent"
    LATER = "later"
    """It was not taken, but may be another time."""
    LIMITED = "limited"
    """The provider takes no more mail from this account for now, whoever it is for."""
    REFUSED = "refused"
    """It was not taken, and never will be as it is."""
    UNKNOWN = "unknown"
    """It was handed over whole, but no answer came."""


class Delivery(NamedTuple):
    receipt: Receipt
    reason: Message | None = None
    """A whole sentence, for all but `SENT`."""


def _turned_down(server: str, words: str, *, is_final: bool, sender: str = "") -> Delivery:
    """`sender` is given where the server has said no before it knew the recipient or the mail."""
    said = re.sub(r"\S*(@|://)\S*", "", words)
    is_general = not _ABOUT_THIS_MAIL.search(said)
    is_busy = _ANY_LIMIT.search(said) or (_LATER.search(said) if is_final else sender)
    if (is_general and is_busy) or _SENDING_LIMIT.search(said):
        return Delivery(Receipt.LIMITED, Message("delivery.limited", server=server, words=words))
    if not is_final:
        return Delivery(Receipt.LATER, Message("delivery.put-off", server=server, words=words))
    if sender and is_general:
        reason = Message("delivery.sender-refused", server=server, address=sender, words=words)
        return Delivery(Receipt.REFUSED, reason)
    return Delivery(Receipt.REFUSED, Message("delivery.refused", server=server, words=words))


def sendmail_words(command: str) -> list[str]:
    """The command, with its program's path. Raises `MailError` if there is no such program."""
    try:
        name, *arguments = command_words(command)
        program = shutil.which(name)
    except ValueError:
        program = None
    if not program:
        raise MailError(Message("sendmail.missing", command=command))
    return [program, *arguments]


def pipe_to_sendmail(
    command: str, sender: str, recipient: str, message: bytes, seconds: float
) -> Delivery:
    words = sendmail_words(command)
    for address in (sender, recipient):
        # Windows gives a batch file's arguments to its shell, however they are quoted.
        if words[0].lower().endswith(_BATCH_FILES) and _BATCH_SYNTAX.intersection(address):
            return Delivery(Receipt.REFUSED, Message("sendmail.unsafe-address", address=address))
    try:
        result = subprocess.run(
            [*words, "-i", "-f", sender, "--", recipient],
            input=message.replace(b"\r\n", b"\n"),
            capture_output=True,
            timeout=seconds,
        )
    except subprocess.TimeoutExpired:
        return Delivery(Receipt.UNKNOWN, Message("sendmail.did-not-finish"))
    except OSError as cause:
        raise MailError(Message("sendmail.does-not-start", reason=system_reason(cause))) from None
    status = result.returncode
    if status == 0:
        return Delivery(Receipt.SENT)
    if status < 0:
        return Delivery(Receipt.UNKNOWN, Message("sendmail.did-not-finish"))
    said = f"{status} {one_line(decoded_output(result.stderr))}".strip()
    return _turned_down("sendmail", said, is_final=status != _TRY_AGAIN_STATUS)


def connect_smtp(login: Login, server: Server) -> smtplib.SMTP:
    """Greeted and encrypted, but not logged in."""
    where = (server.host, server.port, _our_name(login, server))
    with _explaining(server), ExitStack() as on_failure:
        smtp = (
            smtplib.SMTP_SSL(*where, timeout=connection.TIMEOUT_SECONDS, context=login.tls())
            if server.security == "tls"
            else smtplib.SMTP(*where, timeout=connection.TIMEOUT_SECONDS)
        )
        on_failure.callback(smtp.close)
        if server.security == "starttls":
            smtp.starttls(context=login.tls())
        smtp.ehlo_or_helo_if_needed()
        on_failure.pop_all()
    return smtp


def _our_name(login: Login, server: Server) -> str:
    """Some servers refuse a number, and the computer's own name is nobody's business."""
    _, at, domain = login.account.user_at(server).rpartition("@")
    name = (at and ascii_domain(domain)) or ""
    return name if re.fullmatch(r"[a-z0-9-]+(\.[a-z0-9-]+)+", name) else "linedice.invalid"


def log_in_to_smtp(smtp: smtplib.SMTP, login: Login, server: Server) -> None:
    """smtplib's own login takes only ASCII, and tries a wrong password once for each method."""
    login.require_privacy(server)
    methods = smtp.esmtp_features.get("auth", "").upper().split()
    if not methods:
        raise MailError(Message("login.not-offered", server=server.host))
    user, secret = login.account.user_at(server), login.secret
    with _explaining(server):
        if login.account.token_command:
            # XOAUTH2 explains a refusal in a challenge, and waits for an empty line.
            token = _encoded(f"user={user}\1auth=Bearer {secret}\1\1")
            code, text = _converse(smtp, f"AUTH XOAUTH2 {token}", "")
        elif "LOGIN" in methods and "PLAIN" not in methods:
            code, text = _converse(smtp, "AUTH LOGIN", _encoded(user), _encoded(secret))
        elif "CRAM-MD5" in methods and "PLAIN" not in methods and (user + secret).isascii():
            try:
                code, text = smtp.login(user, secret)
            except smtplib.SMTPAuthenticationError as refusal:
                code, text = refusal.smtp_code, one_line(refusal.smtp_error).encode()
        else:
            code, text = _converse(smtp, "AUTH PLAIN " + _encoded(f"\0{user}\0{secret}"))
    if code != _LOGGED_IN:
        raise login.turned_away(server, b"%d %s" % (code, text))


def _converse(smtp: smtplib.SMTP, *lines: str) -> tuple[int, bytes]:
    """Say one line after another, for as long as the server asks for more."""
    for line in lines:
        reply = smtp.docmd(line)
        if reply[0] != _CHALLENGE:
            break
    return reply


def _encoded(text: str) -> str:
    return base64.b64encode(text.encode(errors="replace")).decode()


@contextmanager
def _explaining(server: Server) -> Iterator[None]:
    name = f"{server.host}:{server.port}"
    try:
        yield
    except smtplib.SMTPResponseException as cause:
        words = f"{cause.smtp_code} {one_line(cause.smtp_error)}"
        raise MailError(Message("server.turns-us-away", server=name, words=words)) from None
    except smtplib.SMTPNotSupportedError:
        raise MailError(Message("server.no-tls", server=name)) from None
    except (OSError, UnicodeError) as cause:
        raise failure(server, cause) from None


class Courier:
    """Connects at first use, and keeps one session for many mails."""

    def __init__(self, login: Login) -> None:
        self._login = login
        self._smtp: smtplib.SMTP | None = None
        self._refusal: LoginRefused | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, error: type[BaseException] | None, *_: object) -> None:
        if self._smtp and not error:
            # The mail is on its way, however the goodbye goes.
            with suppress(OSError):
                _wait_at_most(self._smtp, _GOODBYE_SECONDS)
                self._smtp.quit()
        self._hang_up()

    def send(self, sender: str, recipient: str, message: bytes) -> Delivery:
        """Raises `LoginRefused`, or `MailError` for a server of no use. Nothing is sent then."""
        account = self._login.account
        for address in (sender, recipient):
            if not _for_envelope(address):
                return Delivery(Receipt.REFUSED, Message("delivery.bad-address", address=address))
        sender, recipient = _for_envelope(sender), _for_envelope(recipient)
        if account.sendmail:
            return pipe_to_sendmail(account.sendmail, sender, recipient, message, DATA_SECONDS)
        if account.smtp is None:
            raise MailError(Message("delivery.no-account"))
        was_open = self._smtp is not None
        delivery = self._attempt(account.smtp, sender, recipient, message)
        if was_open and self._smtp is None and delivery.receipt in (Receipt.LATER, Receipt.LIMITED):
            # Servers end a session that was idle, or that has carried its share of mail.
            delivery = self._attempt(account.smtp, sender, recipient, message)
        return delivery

    def _attempt(self, server: Server, sender: str, recipient: str, message: bytes) -> Delivery:
        smtp = self._smtp or self._open(server)
        for address in (sender, recipient):
            if not address.isascii() and not smtp.has_extn("smtputf8"):
                reason = Message("delivery.needs-utf8", server=server.host, address=address)
                return Delivery(Receipt.REFUSED, reason)
        try:
            verb, code, text = _announce(smtp, sender, recipient, message)
            if code != _GO_AHEAD:
                return self._not_taken(server, code, text, sender if verb == "MAIL" else "")
            _wait_at_most(smtp, DATA_SECONDS)
            smtp.send(_as_data(message))
        except OSError as cause:
            self._hang_up()
            if is_timeout(cause):
                raise failure(server, cause) from None
            reason = Message("delivery.cut-off", server=server.host, words=words_of(cause))
            return Delivery(Receipt.LATER, reason)
        try:
            code, text = smtp.getreply()
        except OSError:
            code, text = 0, b""
        if 200 <= code < 300:
            return Delivery(Receipt.SENT)
        if 400 <= code < 600:
            return self._not_taken(server, code, text)
        self._hang_up()
        return Delivery(Receipt.UNKNOWN, Message("delivery.unconfirmed", server=server.host))

    def _open(self, server: Server) -> smtplib.SMTP:
        if self._refusal:
            raise self._refusal
        self._smtp = smtp = connect_smtp(self._login, server)
        try:
            if self._login.account.user:
                log_in_to_smtp(smtp, self._login, server)
        except MailError as error:
            self._refusal = error if isinstance(error, LoginRefused) else None
            self._hang_up()
            raise
        smtp.command_encoding = "utf-8"
        return smtp

    def _not_taken(self, server: Server, code: int, text: bytes, sender: str = "") -> Delivery:
        is_usable = False
        if self._smtp and 400 <= code < 600 and code != _CLOSING:
            with suppress(OSError):
                _wait_at_most(self._smtp, COMMAND_SECONDS)
                is_usable = self._smtp.docmd("RSET")[0] == 250
        if not is_usable:
            self._hang_up()
        words = f"{code} {one_line(text)}"
        return _turned_down(server.host, words, is_final=500 <= code < 600, sender=sender)

    def _hang_up(self) -> None:
        if self._smtp:
            with suppress(OSError):
                self._smtp.close()
        self._smtp = None


def _announce(
    smtp: smtplib.SMTP, sender: str, recipient: str, message: bytes
) -> tuple[str, int, bytes]:
    """All that comes before the data. Returns the first verb to get no plain yes, and its reply."""
    head = re.split(rb"\r?\n\r?\n", message, maxsplit=1)[0]
    wanted = (
        ("size", f"SIZE={len(message)}", True),
        ("8bitmime", "BODY=8BITMIME", not message.isascii()),
        ("smtputf8", "SMTPUTF8", not ((sender + recipient).isascii() and head.isascii())),
    )
    options = [option for name, option, applies in wanted if applies and smtp.has_extn(name)]
    _wait_at_most(smtp, COMMAND_SECONDS)
    for line in (" ".join([f"MAIL FROM:<{sender}>", *options]), f"RCPT TO:<{recipient}>", "DATA"):
        reply = smtp.docmd(line)
        if not 200 <= reply[0] < 300:
            break
    return line.split()[0], *reply


def _as_data(message: bytes) -> bytes:
    """RFC 5321 4.5.2: a dot alone ends the data, so a line's leading dot is doubled."""
    lines = (b"." + line if line.startswith(b".") else line for line in message.splitlines())
    return b"\r\n".join([*lines, b".", b""])


def _for_envelope(address: str) -> str:
    """With its domain in ASCII. Empty if it cannot stand in a command."""
    local, _, domain = address.rpartition("@")
    domain = domain if domain.isascii() else ascii_domain(domain) or ""
    is_sound = local and domain and address.isprintable() and not re.search("[<> ]", address)
    return f"{local}@{domain}" if is_sound else ""


def _wait_at_most(smtp: smtplib.SMTP, seconds: float) -> None:
    if smtp.sock:
        smtp.sock.settimeout(seconds)
