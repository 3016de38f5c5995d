"""The user's settings: one JSON file, which never holds a password."""

import os
from collections.abc import Iterable
from itertools import count
from typing import Any, NamedTuple

from .. import folders
from ..errors import FileError, UsageError
from ..i18n import Message
from . import files

SETTINGS_VERSION = 1
SECURITIES = ("tls", "starttls", "none")
_SIZE_LIMIT = 1 << 16


class Server(NamedTuple):
    host: str
    port: int
    security: str = "tls"
    """One of `SECURITIES`."""
    user: str | None = None
    """Only where this server wants another login than the account's."""


class Account(NamedTuple):
    # Version 0.1 refuses settings whose account has any other field.
    user: str = ""
    smtp: Server | None = None
    imap: Server | None = None
    mailbox: str = "INBOX"
    sendmail: str | None = None
    password_command: str | None = None
    token_command: str | None = None
    ca_file: str | None = None

    @property
    def can_send(self) -> bool:
        return bool(self.smtp or self.sendmail)

    @property
    def servers(self) -> list[Server]:
        return [server for server in (self.smtp, self.imap) if server]

    def user_at(self, server: Server) -> str:
        return server.user or self.user


class Settings(NamedTuple):
    name: str | None = None
    addresses: tuple[str, ...] = ()
    games_folder: str | None = None
    account: Account = Account()
    language: str | None = None
    require_keys: bool = False
    """Mail without a reply key waits for confirmation, even from somebody who never used one."""


def settings_path() -> str:
    return os.path.join(folders.settings_folder(), "settings.json")


def load_settings() -> Settings:
    """Empty settings if there are none yet. A damaged file is a `FileError` with its line."""
    return _load()[0]


def save_settings(settings: Settings) -> None:
    """Never over a damaged file, and never what could not be loaded again."""
    import json

    from .json_places import JsonFault

    account = settings.account
    stored = settings._asdict() | {
        "addresses": list(settings.addresses),
        "games_folder": settings.games_folder and portable(settings.games_folder),
        "account": account._asdict()
        | {
            "smtp": _stored_server(account.smtp),
            "imap": _stored_server(account.imap),
            "ca_file": account.ca_file and portable(account.ca_file),
        },
    }
    # Keys that a later version has added stay as they are.
    stored = {"version": SETTINGS_VERSION} | _load()[1] | stored
    if not settings.require_keys:
        del stored["require_keys"]
    try:
        _from_json(stored)
    except JsonFault as fault:
        raise UsageError(Message("settings.not-saved", problem=fault.problem)) from None
    files.make_folder(folders.settings_folder(), private=True)
    files.replace(settings_path(), [json.dumps(stored, indent=2).encode(), b"\n"], private=True)


def set_settings_aside() -> str | None:
    """Rename the file, so that new settings can be made. Returns its new path."""
    path = settings_path()
    if not os.path.lexists(path):
        return None
    names = (f"{path.removesuffix('.json')}.old{number or ''}.json" for number in count())
    aside = next(name for name in names if not os.path.lexists(name))
    try:
        files.patiently(os.rename, path, aside)
    except OSError as cause:
        raise FileError.because("change", path, cause) from None
    return aside


def portable(path: str) -> str:
    """The path as it is stored: relative to the settings or to `~` if it lies there.

    That is what lets the folders be copied to another computer.
    """
    path = os.path.abspath(path)
    for root, mark in ((folders.settings_folder(), "."), (os.path.expanduser("~"), "~")):
        if (path + os.sep).startswith(os.path.join(root, "")) and os.path.dirname(root) != root:
            return f"{mark}/{os.path.relpath(path, root).replace(os.sep, '/')}"
    return path


def resolved(stored: str) -> str:
    return os.path.normpath(os.path.join(folders.settings_folder(), os.path.expanduser(stored)))


def _stored_server(server: Server | None) -> dict[str, Any] | None:
    return {key: value for key, value in server._asdict().items() if value} if server else None


def _load() -> tuple[Settings, dict[str, Any]]:
    path = settings_path()
    if not os.path.exists(path):
        return Settings(), {}
    from ..notation.decoding import decode
    from .json_places import JsonFault, parsed_json

    with files.opened(path) as file:
        text = decode(file.read(_SIZE_LIMIT))
    try:
        stored = parsed_json(text)
        return _from_json(stored), stored
    except JsonFault as fault:
        place = fault.place_in(text)
        message = Message("settings.damaged", line=place.line, problem=fault.problem)
        raise FileError(message, place=place).in_file(path) from None


class _Group:
    """One `{ }` of the file. Each of its readers raises `JsonFault` for a value that is wrong."""

    def __init__(self, values: Any, *path: str) -> None:
        self.values, self._path = values, path
        if not isinstance(values, dict):
            raise self.fault(Message("settings.not-a-group"))

    def fault(self, problem: Message, *key: str) -> Exception:
        from .json_places import JsonFault

        return JsonFault(problem, (*self._path, *key))

    def allow_only(self, known: Iterable[str], *, or_unlike_them: bool = False) -> None:
        for key in (key for key in self.values if key not in known):
            from difflib import get_close_matches

            if meant := get_close_matches(key.lower(), list(known), 1, 0.7):
                raise self.fault(Message("settings.misspelt", key=key[:40], meant=meant[0]), key)
            if not or_unlike_them:
                raise self.fault(Message("settings.unknown", key=key[:40]), key)

    def group(self, key: str) -> "_Group":
        return _Group(self.values.get(key) or {}, *self._path, key)

    def text(self, key: str) -> str | None:
        value = self.values.get(key)
        return None if value in (None, "") else self._checked(key, value)

    def texts(self, key: str) -> tuple[str, ...]:
        value = self.values.get(key) or []
        return tuple(self._checked(key, one) for one in (value if type(value) is list else [value]))

    def _checked(self, key: str, value: object) -> str:
        if not isinstance(value, str):
            raise self.fault(Message("settings.not-text", key=key), key)
        if not value.isprintable():
            raise self.fault(Message("settings.not-a-line", key=key), key)
        return value


def _from_json(stored: Any) -> Settings:
    top = _Group(stored)
    version = top.values.get("version")
    if type(version) is int and version > SETTINGS_VERSION:
        raise top.fault(Message("settings.newer"), "version")
    top.allow_only(("version", *Settings._fields), or_unlike_them=True)
    if version != SETTINGS_VERSION:
        raise top.fault(Message("settings.no-version", version=SETTINGS_VERSION), "version")
    addresses, folder = top.texts("addresses"), top.text("games_folder")
    for address in (address for address in addresses if "@" not in address):
        raise top.fault(Message("settings.not-an-address", address=address[:80]), "addresses")
    account = _account(top.group("account"))
    return Settings(
        top.text("name"),
        addresses,
        folder and resolved(folder),
        account,
        top.text("language"),
        top.values.get("require_keys") is True,
    )


def _account(group: _Group) -> Account:
    group.allow_only(Account._fields)
    ca_file = group.text("ca_file")
    return Account(
        group.text("user") or "",
        _server(group.group("smtp")),
        _server(group.group("imap")),
        group.text("mailbox") or Account().mailbox,
        group.text("sendmail"),
        group.text("password_command"),
        group.text("token_command"),
        ca_file and resolved(ca_file),
    )


def _server(group: _Group) -> Server | None:
    if not group.values:
        return None
    group.allow_only(Server._fields)
    host, port = group.text("host"), str(group.values.get("port")).removesuffix(".0")
    if not host:
        raise group.fault(Message("settings.no-host"), "host")
    if not (port.isascii() and port.isdigit() and len(port) < 6 and 0 < int(port) < 1 << 16):
        raise group.fault(Message("settings.bad-port"), "port")
    security = group.text("security") or "tls"
    if security not in SECURITIES:
        raise group.fault(Message("settings.bad-security", known=SECURITIES), "security")
    return Server(host, int(port), security, group.text("user"))
