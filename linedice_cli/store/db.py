"""The mail log's database: its rows, and its file, which is set aside when it is damaged.

Addresses are in the form of `address_key`, positions in that of `PositionId`, and times in seconds
since 1970. A "copy" is one game in one folder: the same game may be played from two folders.
"""

import json
import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from enum import StrEnum
from itertools import count
from typing import Any, NamedTuple, TypeVar

from .. import folders
from ..errors import FileError, system_reason
from ..i18n import Message
from . import files
from .migrations import LOG_VERSION, upgrade, version_of

NO_COPY = 0
LAST_TIME = 1e11
"""Any later time is damage."""
BOUNCED = "bounce"
"""In place of the settings under which a letter failed: no change of them mends a bounce."""

Row = TypeVar("Row", bound=NamedTuple)

sqlite3.register_adapter(Message, lambda message: json.dumps(message.stored()))
sqlite3.register_converter("MESSAGE", lambda stored: Message.restored(json.loads(stored)))
sqlite3.register_converter("MESSAGES", lambda stored: (*map(Message.restored, json.loads(stored)),))
sqlite3.register_converter("DOCUMENT", json.loads)


class Copy(NamedTuple):
    copy: int | None
    game: str
    folder: bytes
    name: bytes
    first_seen: float
    acting_as: str | None = None
    """Who I am in this game, if there are no settings to say so."""
    is_invitation: bool = False
    is_met: bool = False
    """Its players have been entered in the address book."""
    is_settled: bool = False
    """It is over, and nobody is owed its result."""
    position: str | None = None
    """None until the game is first seen; empty if that was under version 1."""
    record: str | None = None
    """The game as it was last sent or received, to tell when its file has lost moves."""
    since: float | None = None
    """When it came to that position."""
    names_round: bool = True
    """False for a game whose letters began under a subject without its event and round."""
    saving: str | None = None
    """The position that is being written. After a kill, the game shows whether that happened."""


class Happening(StrEnum):
    """What an event can be. The values are stored, and `games --json` prints them."""

    STARTED = "started"
    LETTER = "letter"
    """It has an amount if it started its reader's clock, and so have the next three."""
    HAD = "had"
    """From before the log kept events: since then they have had that position."""
    REMINDER = "reminder"
    QUESTION = "question"
    """Its text is the move that it offered."""
    MOVE = "move"
    ENDED = "ended"
    PENCIL = "pencil"
    """Its amount is when its player's clock had begun."""
    INK = "ink"
    WITHDRAWN = "withdrawn"
    TAKEN_BACK = "taken-back"
    ALLOWED = "allowed"
    DENIED = "denied"
    TALK = "talk"
    REMARK = "remark"
    """Talk that is not passed on."""
    PROTEST = "protest"
    """Talk without a move, for the organiser."""
    UNPLAYED = "unplayed"
    """A mail that played nothing, and is answered."""
    UNSETTLED = "unsettled"
    """A mail that played nothing, and cannot be answered."""
    KEPT = "kept"
    ANSWERED = "answered"
    """A request that changed nothing has had its one answer."""
    PLAN = "plan"
    HOLIDAY = "holiday"
    """Its amount is the days that were asked for."""
    BOUNCE = "bounce"
    DELAY = "delay"
    DOUBT = "doubt"
    """Why somebody whose time is up was not forfeited."""
    FORFEIT = "forfeit"
    """By the clock."""
    LIFTED = "lifted"
    LATE = "late"
    """Something that bears on a forfeit has turned up after it."""
    FOUND = "found"
    """A mail that only the last look before a forfeit has found."""
    RULING = "ruling"
    LEFT = "left"
    """The tournament."""


class Event(NamedTuple):
    """One line of a game's history. Once it is saved, it is never changed."""

    kind: Happening
    who: str = ""
    """The player whom it is about."""
    detail: Message | None = None
    text: str = ""
    """Somebody's own words."""
    amount: float | None = None
    position: str = ""
    address: str = ""
    """The sender of the mail that caused it, or the reader of a letter."""
    mail: str = ""
    """That mail's key, or that letter's Message-ID."""
    time: float = 0
    copy: int = NO_COPY
    id: int | None = None
    is_saved: bool = True
    """False until the game is written."""


class Reader(NamedTuple):
    """Somebody who gets a game's mail."""

    copy: int
    address: str
    position: str | None = None
    """The last one that they are known to have."""
    since: float | None = None
    paused: float = 0
    """For how many seconds since then mail of theirs was held."""
    reminded: float | None = None
    heard: float | None = None
    """When they last wrote, themselves."""
    latest_stamp: int = 0
    take_back_stamp: int = 0
    answers: int = 0
    answers_at: str | None = None
    """The position at which they got those `answers` to replies that played nothing."""
    last_mail: str | None = None
    """The Message-ID of their own last mail. It may hold a key, so it goes to nobody else."""
    has_key: bool = False
    """I have sent them this game's reply key."""
    their_key: str = ""
    """The reply key that they, as the referee, have last sent me."""
    first_key: str = ""
    """The first such key. Anybody can send me another, but only the referee knows this one."""


class Handled(NamedTuple):
    copy: int
    mail: str
    fate: str
    reason: Message | None = None
    reached: str | None = None
    """The position that it led to."""
    is_saved: bool = True
    """False until the game is written. After a kill, the game shows whether that happened."""


class Kept(NamedTuple):
    """A mail that waits, or that `games` is to list."""

    id: int | None
    copy: int
    game: str
    fate: str
    reason: Message | None
    mail: dict[str, Any]
    time: float
    address: str | None = None
    position: str | None = None
    key: str | None = None
    """That of the letter which asks whether the mail is really theirs."""


class Attempts(NamedTuple):
    """How the delivery of one mail has gone so far."""

    message_id: str | None = None
    count: int = 0  # type: ignore[assignment]
    doubts: int = 0
    """The attempts after which it may have arrived."""
    first_try: float | None = None
    next_try: float = 0
    trouble: Message | None = None
    failed_under: str | None = None
    """The settings under which it has failed for good."""


class Notice(NamedTuple):
    """What a reader is owed beyond the position. One letter to them carries all of it."""

    news: tuple[Message, ...] = ()
    note: str = ""
    away_begins: float | None = None
    away_ends: float | None = None
    away_seat: int | None = None
    is_automatic: bool = True
    # The rest is about one position, and lapses with it.
    question: Message | None = None
    likely: str | None = None
    in_reply_to: str | None = None
    is_reminder: bool = False
    taken_back: str | None = None
    is_again: bool = False
    """It goes out even if they have the position."""
    is_agreed: bool = False
    """The take-back is settled, and the news tell how."""

    def joined(self, later: "Notice") -> "Notice":
        given: dict[str, Any] = {name: value for name, value in later._asdict().items() if value}
        return self._replace(**given)._replace(
            news=tuple(dict.fromkeys(self.news + later.news))[-10:],
            is_automatic=self.is_automatic and later.is_automatic,
            away_seat=later.away_seat if later.away_ends else self.away_seat,
            likely=later.likely if later.question else self.likely,
        )


class OwedLetter(NamedTuple):
    address: str
    position: str | None
    notice: Notice = Notice()
    attempts: Attempts = Attempts()

    def notice_at(self, position: str) -> Notice:
        """What is left of it, now that the game is at `position`."""
        if position == self.position:
            return self.notice
        lasting: Any = self.notice[: Notice._fields.index("question")]
        return Notice(*lasting)._replace(is_agreed=self.notice.is_agreed)


class Button(NamedTuple):
    label: Message | str
    verb: str
    """It is written in the reader's language."""
    argument: str = ""


class Circular(NamedTuple):
    """What a mail says that belongs to no game. A table is worked out when it is sent."""

    paragraphs: tuple[Message, ...] = ()
    buttons: tuple[Button, ...] = ()
    # Without the game's name, since any reply under that is taken for an attempt to move.
    subject: Message = Message("desk.subject-answer")
    puzzle: int | None = None
    has_table: bool = False
    event: str | None = None
    folder: bytes | None = None
    """With neither an event nor a tournament's folder, the table is that of all games."""
    in_reply_to: str | None = None
    key: str | None = None
    """In place of the reader's key for the desk."""


class OwedBulletin(NamedTuple):
    id: int | None
    name: str
    address: str
    """As it is written to."""
    content: Circular
    attempts: Attempts = Attempts()


class PlanLine(NamedTuple):
    copy: int
    seat: int
    base: str
    """The position from which it starts."""
    line: str
    """Entries in the notation. Empty for "whenever I have only one move"."""


class Holiday(NamedTuple):
    copy: int
    name: str
    begins: float
    ends: float


class Correspondent(NamedTuple):
    address: str
    stopped: float | None = None
    """When they asked for no more mail."""
    stopped_by: str | None = None
    has_used_key: bool = False
    written: float | None = None
    """When mail to them was last handed over."""


class Absence(NamedTuple):
    """A holiday, for the games that do not know of it yet."""

    address: str
    name: str
    """Empty if the address has one owner."""
    begins: float
    ends: float


class Missed(NamedTuple):
    """A mail that the server has listed, and that could not be read."""

    folder: str
    validity: int
    uid: int
    time: float
    sender: str
    game: str
    reason: Message
    is_lasting: bool = False
    """Trying again is no use."""


class Fact(NamedTuple):
    """One small thing that belongs to no game."""

    name: str
    text: str = ""
    time: float = 0
    amount: float = 0
    reason: Message | None = None


class Database:
    """The statements that the named queries of `MailLog` and `GameLog` are made of."""

    def __init__(self, connection: sqlite3.Connection) -> None:
        self._connection = connection
        self.is_sound = True

    def run(self, statement: str, *values: object) -> list[Any]:
        try:
            return self._connection.execute(statement, values).fetchall()
        except _DAMAGE as cause:
            self.is_sound = False
            message = Message("file.cannot-use", reason=str(cause))
            raise FileError(message).in_file(mail_log_path()) from None

    def column(self, query: str, *values: object) -> list[Any]:
        return [row[0] for row in self.run(query, *values)]

    def rows(self, kind: type[Row], source: str, *values: object) -> list[Row]:
        """`source` is what follows FROM. The columns are named as the row's fields."""
        query = f"SELECT {', '.join(kind._fields)} FROM {source}"
        return [kind._make(row) for row in self.run(query, *values)]

    def put(self, table: str, columns: dict[str, Any]) -> int:
        """Add a row, in place of one with the same key. Returns its number."""
        names, marks = ", ".join(columns), ", ".join("?" * len(columns))
        self.run(f"REPLACE INTO {table} ({names}) VALUES ({marks})", *columns.values())
        return int(self.column("SELECT last_insert_rowid()")[0])

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """All of it or none. One within another is part of the outer one."""
        if self._connection.in_transaction:
            yield
            return
        self.run("BEGIN IMMEDIATE")
        try:
            yield
        except BaseException:
            self._connection.rollback()
            raise
        self.run("COMMIT")


def stored_messages(messages: tuple[Message, ...]) -> str:
    return json.dumps([message.stored() for message in messages])


# What says that the file is out of reach, and not that it is damaged.
_OUT_OF_REACH = ("SQLITE_BUSY", "SQLITE_LOCKED", "SQLITE_READONLY", "SQLITE_CANTOPEN",
                 "SQLITE_IOERR", "SQLITE_FULL", "SQLITE_PERM")  # fmt: skip
_DAMAGE = (sqlite3.Error, ValueError, TypeError, LookupError, AttributeError, RecursionError)


class NewerLogError(FileError):
    """The mail log is from a later release. It is left as it is."""


class LogFile(NamedTuple):
    database: sqlite3.Connection
    is_durable: bool
    trouble: Message | None = None


def mail_log_path() -> str:
    return os.path.join(folders.data_folder(), "mail.sqlite")


def opened_log(now: float) -> LogFile:
    """Raises only `NewerLogError`. A file that cannot be used is stood in for in memory."""
    path = mail_log_path()
    try:
        files.make_folder(os.path.dirname(path), private=True)
        try:
            return _connect(path, now)
        except _DAMAGE as cause:
            is_out_of_reach = getattr(cause, "sqlite_errorname", "").startswith(_OUT_OF_REACH)
            if is_out_of_reach and os.path.isfile(path):
                raise
        names = (f"{path}.damaged-{int(now) + number}" for number in count())
        aside = next(name for name in names if not os.path.lexists(name))
        files.patiently(os.replace, path, aside)
        return _connect(path, now)._replace(trouble=Message("log.damaged", aside=aside))
    except NewerLogError:
        raise
    except FileError as cause:
        reason = cause.text
    except OSError as cause:
        reason = system_reason(cause)
    except sqlite3.Error as cause:
        reason = str(cause)
    return log_in_memory(Message("log.unusable", path=path, reason=reason))


def log_in_memory(trouble: Message | None = None) -> LogFile:
    database = _database(":memory:")
    upgrade(database, 0)
    return LogFile(database, False, trouble)


def close_log(log: LogFile, *, is_sound: bool) -> None:
    """Note how we left the file, so that it is checked again only if another program touches it."""
    log.database.close()
    with suppress(OSError):
        if not is_sound:
            os.unlink(_seal_path())
        elif log.is_durable and not _is_as_we_left_it():
            os.makedirs(folders.cache_folder(), mode=0o700, exist_ok=True)
            with open(_seal_path(), "wb") as file:
                file.write(_state())


def _database(path: str) -> sqlite3.Connection:
    return sqlite3.connect(
        path, timeout=files.LOCK_SECONDS, detect_types=sqlite3.PARSE_DECLTYPES, isolation_level=None
    )


def _connect(path: str, now: float) -> LogFile:
    is_new = files.create(path, b"", private=True)
    database = _database(path)
    try:
        version, trouble = version_of(database), None
        if version > LOG_VERSION:
            message = Message("log.newer", version=version, ours=LOG_VERSION)
            raise NewerLogError(message).in_file(path)
        if not os.access(path, os.W_OK):
            raise FileError(Message("system.not-allowed"))
        if 0 < version < LOG_VERSION:
            with files.opened(path) as old:
                files.replace(kept := f"{path}.version-{version}", [old.read()], private=True)
            if unreadable := upgrade(database, now):
                trouble = Message("log.rows-unreadable", count=unreadable, old=kept)
            database.execute("VACUUM")
        elif version < LOG_VERSION:
            upgrade(database, now)
        if not (is_new or _is_as_we_left_it()):
            _check(database)
    except BaseException:
        database.close()
        raise
    return LogFile(database, True, trouble)


def _check(database: sqlite3.Connection) -> None:
    """Raises one of `_DAMAGE` unless the pages, the tables and every value are sound."""
    if database.execute("PRAGMA integrity_check(1)").fetchone()[0] != "ok":
        raise sqlite3.DatabaseError
    schema = "SELECT type, name, sql FROM sqlite_master ORDER BY name"
    with closing(log_in_memory().database) as model:
        expected = model.execute(schema).fetchall()
    if not set(expected) <= set(database.execute(schema)):
        raise sqlite3.DatabaseError
    for table in (name for kind, name, sql in expected if kind == "table" and "NOT NULL" in sql):
        for _, column, kind, *_ in database.execute(f"PRAGMA table_info({table})").fetchall():
            query = f"SELECT {column}, typeof({column}) FROM {table} WHERE {column} NOT NULL"
            for value, found in database.execute(query):
                if found != kind.split()[-1].lower() or not _is_possible(value):
                    raise sqlite3.DatabaseError


def _is_possible(value: object) -> bool:
    """Every number with a fraction is a time, and all bytes are a path."""
    if isinstance(value, float):
        return 0 <= value <= LAST_TIME
    return not isinstance(value, bytes) or b"\0" not in value


def _seal_path() -> str:
    return os.path.join(folders.cache_folder(), "mail-log-checked")


def _state() -> bytes:
    status = os.stat(mail_log_path())
    return ascii((status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns)).encode()


def _is_as_we_left_it() -> bool:
    with suppress(OSError), open(_seal_path(), "rb") as file:
        return file.read() == _state()
    return False
