"""The user's settings: one JSON file, which never holds a password."""

import json
import os
import re
from collections.abc import Callable
from itertools import count
from typing import Annotated, Any, Self

import msgspec

from .. import folders
from ..errors import FileError, LimitError, NotationError, Place, UsageError
from ..i18n import Message
from ..notation.decoding import decode
from . import files

SETTINGS_VERSION = 1
SECURITIES = ("tls", "starttls", "none")
# Like a server's own login, these are stored only when used, so older releases see what they know.
_SWITCHES = ("require_keys", "unicode")

# A single backslash in a Windows path easily becomes a tab or a line break.
_Line = Annotated[str, msgspec.Meta(pattern=r"^[^\0-\x1f\x7f-\x9f]*\Z")]
_Address = Annotated[str, msgspec.Meta(pattern=r"^(?=.*@)[^\0-\x1f\x7f-\x9f]*\Z")]


class _Group(msgspec.Struct, frozen=True):
    def _replace(self, **changes: Any) -> Self:
        return msgspec.structs.replace(self, **changes)


class Server(_Group, frozen=True, forbid_unknown_fields=True):
    host: _Line
    port: Annotated[int, msgspec.Meta(gt=0, lt=1 << 16)]
    security: Annotated[str, msgspec.Meta(pattern=rf"^({'|'.join(SECURITIES)})\Z")] = "tls"
    user: _Line | None = None
    """Only where this server wants another login than the account's."""


class Account(_Group, frozen=True, forbid_unknown_fields=True):
    # Version 0.1 refuses settings whose account has any other field.
    user: _Line = ""
    smtp: Server | None = None
    imap: Server | None = None
    mailbox: _Line = "INBOX"
    sendmail: _Line | None = None
    password_command: _Line | None = None
    token_command: _Line | None = None
    ca_file: _Line | None = None

    @property
    def can_send(self) -> bool:
        return bool(self.smtp or self.sendmail)

    @property
    def servers(self) -> list[Server]:
        return [server for server in (self.smtp, self.imap) if server]

    def user_at(self, server: Server) -> str:
        return server.user or self.user


class Settings(_Group, frozen=True):
    name: _Line | None = None
    addresses: tuple[_Address, ...] = ()
    games_folder: _Line | None = None
    account: Account = Account()
    language: _Line | None = None
    require_keys: bool = False
    """Mail without a reply key waits for confirmation, even from somebody who never used one."""
    unicode: bool = False
    """Draw as with `--unicode` unless told otherwise."""


def settings_path() -> str:
    return os.path.join(folders.settings_folder(), "settings.json")


def load_settings() -> Settings:
    """Empty settings if there are none yet. A damaged file is a `FileError` with its line."""
    return _with_paths(_load()[0], resolved)


def save_settings(settings: Settings) -> None:
    """Never over a damaged file, and never what could not be loaded again."""
    # Keys that a later version has added stay as they are.
    stored: dict[str, Any] = {"version": SETTINGS_VERSION} | _load()[1]
    stored |= msgspec.to_builtins(_with_paths(settings, portable))
    stored = {key: value for key, value in stored.items() if value or key not in _SWITCHES}
    for server in (stored["account"]["smtp"], stored["account"]["imap"]):
        if server and not server["user"]:
            del server["user"]
    text = json.dumps(stored, indent=2) + "\n"
    try:
        _parsed(text)
    except _Damage as damage:
        raise UsageError(Message("settings.not-saved", problem=damage.problem)) from None
    files.make_folder(folders.settings_folder(), private=True)
    files.replace(settings_path(), [text.encode()], private=True)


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


def _with_paths(settings: Settings, convert: Callable[[str], str]) -> Settings:
    folder, ca_file = settings.games_folder, settings.account.ca_file
    account = settings.account._replace(ca_file=ca_file and convert(ca_file))
    return settings._replace(games_folder=folder and convert(folder), account=account)


class _Damage(Exception):
    """What is wrong, and the keys that lead to it."""

    def __init__(self, problem: Message, *keys: str) -> None:
        self.problem, self.keys = problem, keys

    def line_in(self, text: str) -> int:
        offset = 0
        for key in self.keys:
            offset = max(offset, text.find(f'"{key}"', offset))
        return text.count("\n", 0, offset) + 1


def _load() -> tuple[Settings, dict[str, Any]]:
    path = settings_path()
    if not os.path.exists(path):
        return Settings(), {}
    try:
        text = decode(files.read(path, most_mib=1))
        return _parsed(text)
    except json.JSONDecodeError as cause:
        line, problem = cause.lineno, Message("settings.not-json")
    except (LimitError, NotationError, RecursionError, ValueError):
        line, problem = 1, Message("settings.unreadable")
    except _Damage as damage:
        line, problem = damage.line_in(text), damage.problem
    # No excerpt, since the line may hold a secret.
    message = Message("settings.damaged", line=line, problem=problem)
    raise FileError(message, place=Place(line, 1)).in_file(path)


def _parsed(text: str) -> tuple[Settings, dict[str, Any]]:
    """The settings, and all that the file says."""
    stored = json.loads(text, object_pairs_hook=_filled_in)
    version = stored.get("version") if isinstance(stored, dict) else None
    if type(version) is int and version > SETTINGS_VERSION:
        raise _Damage(Message("settings.newer"), "version")
    if version != SETTINGS_VERSION:
        raise _Damage(Message("settings.no-version", version=SETTINGS_VERSION), "version")
    for key in stored.keys() - {"version", *Settings.__struct_fields__}:
        # One that is like none of ours is a later version's.
        if meant := _meant_by(key, Settings):
            raise _Damage(Message("settings.misspelt", key=key[:40], meant=meant), key)
    if isinstance(stored.get("addresses"), str):
        stored["addresses"] = [stored["addresses"]]
    try:
        return msgspec.convert(stored, Settings, strict=False), stored
    except msgspec.ValidationError as cause:
        raise _in_our_words(str(cause)) from None


def _filled_in(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """An empty value is as good as none. Of two for one key, one would be lost in silence."""
    values = {}
    for key, value in pairs:
        if value not in (None, "", {}):
            if key in values:
                raise _Damage(Message("json.key-twice", key=key[:40]), key)
            values[key] = value
    return values


def _in_our_words(complaint: str) -> _Damage:
    """msgspec's are English, and end like ``field `hots` - at `$.account.smtp` ``."""
    keys = re.findall(r"\.(\w+)", complaint.rpartition("`$")[2]) if "`$" in complaint else []
    if field := re.search(r"(unknown|required) field `([^`]*)`", complaint):
        keys.append(field[2])
    key = keys[-1][:40] if keys else ""
    if field and field[1] == "unknown":
        meant = _meant_by(key, Account if len(keys) == 2 else Server)
        problem = Message("settings.misspelt", key=key, meant=meant or "")
        return _Damage(problem if meant else Message("settings.unknown", key=key), *keys)
    problems = {
        "addresses": Message("settings.bad-addresses"),
        "host": Message("settings.no-host"),
        "port": Message("settings.bad-port"),
        "security": Message("settings.bad-security", known=SECURITIES),
        **dict.fromkeys(("account", "smtp", "imap"), Message("settings.not-a-group")),
        **dict.fromkeys(_SWITCHES, Message("settings.not-a-switch", key=key)),
    }
    problem = problems.get(key, Message("settings.not-text", key=key))
    # A key that is missing has no line, but its group has.
    return _Damage(problem, *(keys[:-1] if field else keys))


def _meant_by(key: str, group: type[_Group]) -> str | None:
    from difflib import get_close_matches

    return next(iter(get_close_matches(key.lower(), group.__struct_fields__, 1, 0.7)), None)
