"""What SMTP and IMAP share: the password, TLS, and one clear line for each way to fail."""

import os
import re
import shlex
import socket
import ssl
import subprocess
import sys
from functools import cache

from ...errors import MailError, system_reason
from ...i18n import Message, sentences
from ...store.settings import Account, Server
from .providers import login_advice, provider_at, provider_of

HELPER_SECONDS = 120
TIMEOUT_SECONDS: float = 20
_KEYRING_SERVICE = "linedice"
_MOST_WORDS = 300

# The codes of RFC 5530 and RFC 4954, and the words of servers that send none.
_FOR_NOW = re.compile(
    r"(?i)^4\d\d |\[(UNAVAILABLE|SERVERBUG|LIMIT|INUSE|OVERQUOTA|THROTTLED)\]|temporar|later"
    r"|too many|throttl|exceeded|rate.?limit|authenticated but not connected"
)
_WRONG_SECRET = re.compile(
    r"(?i)^53[45] |\[(AUTHENTICATIONFAILED|AUTHORIZATIONFAILED|EXPIRED)\]|passwor[dt]|credentials"
    r"|(authenticat\w+|log[ -]?in) (has )?(failed|failure|unsuccessful|incorrect)|invalid login"
)


def secret_from(command: str) -> str:
    """The first line. Neither it nor the command is ever shown: either may hold the secret."""
    try:
        result = subprocess.run(command, shell=True, stdout=subprocess.PIPE, timeout=HELPER_SECONDS)
    except subprocess.TimeoutExpired:
        raise MailError(Message("login.helper-too-slow")) from None
    except (OSError, ValueError):
        raise MailError(Message("login.helper-does-not-start")) from None
    if result.returncode:
        raise MailError(Message("login.helper-failed", status=result.returncode))
    first = decoded_output(result.stdout).partition("\n")[0].removesuffix("\r")
    if not first:
        raise MailError(Message("login.helper-printed-nothing"))
    return first


def decoded_output(output: bytes) -> str:
    """Console programs on Windows write in the OEM code page, and newer ones in UTF-8."""
    try:
        return output.decode("utf-8-sig")
    except UnicodeDecodeError:
        return output.decode("oem" if sys.platform == "win32" else "cp1252", "replace")


def command_words(command: str) -> list[str]:
    """The program and its arguments. Raises `ValueError` for a quote that is never closed."""
    if os.path.isfile(command):
        return [command]
    lexer = shlex.shlex(command, posix=True)
    lexer.whitespace_split, lexer.commenters = True, ""
    if sys.platform == "win32":
        # There a backslash divides a path, and an apostrophe is a letter.
        lexer.escape, lexer.quotes = "", '"'
    return [os.path.expanduser(word) for word in lexer]


class LoginRefused(MailError):
    """The password or token is refused for good. Trying it again could lock the account."""


class Login:
    """An account, with its password or token, which is fetched when a server first needs it."""

    def __init__(self, account: Account, password: str | None = None) -> None:
        self.account = account
        self._password = None if account.password_command else password
        self._token: str | None = None

    @property
    def secret(self) -> str:
        account = self.account
        if account.token_command:
            # A token lasts about an hour, so the helper is asked for each login.
            self._token = secret_from(account.token_command)
            return self._token
        if not self._password:
            command = account.password_command
            self._password = secret_from(command) if command else _from_keyring(account)
        return self._password

    def require_privacy(self, server: Server) -> None:
        if server.security == "none" and server.host not in ("localhost", "127.0.0.1", "::1"):
            raise MailError(Message("login.needs-tls", server=server.host))

    def tls(self) -> ssl.SSLContext:
        return _tls_context(self.account.ca_file)

    def turned_away(self, server: Server, answer: bytes | str) -> MailError:
        """A `LoginRefused` stops all further tries, so it needs the server's clear word."""
        host, user, words = server.host, self.account.user_at(server), self._hiding(answer)
        if is_for_now(words) or not _WRONG_SECRET.search(words):
            return MailError(Message("login.put-off", server=host, words=words))
        if self.account.token_command:
            return LoginRefused(Message("login.token-refused", server=host, user=user, words=words))
        refusal = Message("login.password-refused", server=host, user=user, words=words)
        return LoginRefused(sentences(refusal, login_advice(server), Message("login.run-setup")))

    def _hiding(self, answer: bytes | str) -> str:
        """A server that does not understand a line may quote it, password and all."""
        text = answer.decode(errors="replace") if isinstance(answer, bytes) else answer
        secret = self._token or self._password or ""
        return one_line(text.replace(secret, "***") if len(secret) > 3 else text)


def is_for_now(answer: str) -> bool:
    return _FOR_NOW.search(answer) is not None


def one_line(answer: bytes | str) -> str:
    """What a server or a program has said, short enough to stand in a sentence."""
    text = answer.decode(errors="replace") if isinstance(answer, bytes) else answer
    return " ".join(text.split())[:_MOST_WORDS]


@cache
def _tls_context(ca_file: str | None) -> ssl.SSLContext:
    """With the system's authorities, since Python from python.org has none on a Mac.

    Without a context of ours, Python's mail modules would accept any certificate.
    """
    import truststore

    # Under Wine truststore cannot add an authority, and on Windows Python finds the system's too.
    is_pythons = ca_file and sys.platform == "win32"
    context = (
        ssl.create_default_context()
        if is_pythons
        else truststore.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    )
    if ca_file:
        try:
            context.load_verify_locations(ca_file)
        except ssl.SSLError:
            raise MailError(Message("server.ca-file-is-none", file=ca_file)) from None
        except OSError as cause:
            reason = system_reason(cause)
            raise MailError(Message("server.ca-file-unread", file=ca_file, reason=reason)) from None
    return context


def is_timeout(cause: BaseException) -> bool:
    """smtplib and imaplib put errors of their own in its place."""
    return isinstance(cause, TimeoutError) or isinstance(cause.__context__, TimeoutError)


def failure(server: Server, cause: Exception) -> MailError:
    name = f"{server.host}:{server.port}"
    if isinstance(cause, ssl.SSLCertVerificationError):
        words = one_line(getattr(cause, "verify_message", None) or str(cause))
        return MailError(Message("server.not-trusted", server=name, words=words))
    if is_timeout(cause):
        return MailError(Message("server.no-answer", server=name))
    if isinstance(cause, ssl.SSLError) and not isinstance(cause, ssl.SSLEOFError):
        return MailError(Message("server.no-tls", server=name))
    if isinstance(cause, socket.gaierror | UnicodeError):
        return MailError(Message("server.unknown", server=name))
    if isinstance(cause, ConnectionRefusedError):
        return MailError(Message("server.refuses-connection", server=name))
    return MailError(Message("server.connection-failed", server=name, words=words_of(cause)))


def words_of(cause: BaseException) -> str:
    first = cause.args[0] if cause.args else None
    return one_line(first if isinstance(first, bytes) else str(cause))


def store_password(account: Account, password: str) -> None:
    import keyring

    try:
        keyring.set_password(_KEYRING_SERVICE, _keyring_names(account)[0], password)
    except Exception as cause:  # Each system's keyring raises errors of its own.
        raise MailError(Message("login.no-keyring")) from cause


def _from_keyring(account: Account) -> str:
    import keyring

    if (provider := provider_at(*account.servers)) and provider.needs_token:
        raise LoginRefused(provider.advice)
    try:
        stored = (keyring.get_password(_KEYRING_SERVICE, name) for name in _keyring_names(account))
        password = next(filter(None, stored), None)
    except Exception as cause:
        raise MailError(Message("login.no-keyring")) from cause
    if not password:
        raise MailError(Message("login.no-password", user=account.user))
    return password


def _keyring_names(account: Account) -> list[str]:
    """Where the password is stored, and then where version 0.1 stored it.

    A login that does not name its provider is kept with it, so that no other gets the password.
    """
    provider, named = provider_at(*account.servers), provider_of(account.user)
    if provider is None or provider == named:
        return [account.user]
    return [f"{account.user} at {provider.imap.host}", *([] if named else [account.user])]
