"""The mail log, but for what it knows of one game: the named queries on each of its subjects.

The game files are the truth about the games, but this is the only record of held mail, plans,
clocks, the outbox and each game's history.
"""

import json
import os
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from functools import cached_property
from typing import NamedTuple

from ..addresses import address_key
from ..errors import FileError
from ..i18n import Message
from .db import (
    NO_COPY,
    Absence,
    Attempts,
    Button,
    Circular,
    Copy,
    Correspondent,
    Database,
    Event,
    Fact,
    Happening,
    Kept,
    LogFile,
    Missed,
    OwedBulletin,
    close_log,
    log_in_memory,
    mail_log_path,
    opened_log,
    stored_messages,
)
from .settings import load_settings, portable, resolved

__all__ = ["KnownFiles", "MailLog", "known_files", "mail_log_path", "open_mail_log"]

_DAY = 86400
_MOST_ENDINGS = 20


class KnownFiles(NamedTuple):
    elsewhere: list[str]
    """The files outside the games folder that have been mailed."""
    invitations: set[str]
    trouble: Message | None = None


class MailLog:
    def __init__(self, file: LogFile) -> None:
        self.database = database = Database(file.database)
        self.transaction = database.transaction
        self.is_durable = file.is_durable
        self.trouble = file.trouble
        """A warning for the user, if the file could not be used as it was."""
        self.facts = Facts(database)
        self.copies = KnownCopies(database)
        self.kept = KeptMail(database)
        self.people = Correspondents(database)
        self.bulletins = Bulletins(database)
        self.mailbox = MailboxState(database)
        self.events = Events(database)

    @cached_property
    def computer(self) -> str:
        """Names this log in journals. A new log is another computer, and reads what this wrote."""
        if not self.facts.get("computer").text:
            self.facts.put(Fact("computer", os.urandom(5).hex()))
        return self.facts.get("computer").text


class _Subject:
    def __init__(self, database: Database) -> None:
        self._db = database


class Facts(_Subject):
    def get(self, name: str) -> Fact:
        return next(iter(self._db.rows(Fact, "facts WHERE name = ?", name)), Fact(name))

    def put(self, fact: Fact) -> None:
        if fact != self.get(fact.name):
            self._db.put("facts", fact._asdict())

    def forget(self, name: str) -> None:
        self.put(Fact(name))

    def told(self) -> set[str]:
        """The matters that the organiser has been mailed about, and that still last."""
        return set(self._db.column("SELECT matter FROM told"))

    def note_told(self, matters: Iterable[str]) -> None:
        self._db.run("DELETE FROM told")
        for matter in matters:
            self._db.put("told", {"matter": matter})


class KnownCopies(_Subject):
    """Which games the log knows, and where their files are."""

    def __init__(self, database: Database) -> None:
        super().__init__(database)
        self._stored_folders: dict[str, bytes] = {}

    def numbered(self, copy: int) -> Copy | None:
        return next(iter(self._db.rows(Copy, "copies WHERE copy = ?", copy)), None)

    def of_game(self, game: str) -> list[Copy]:
        return self._db.rows(Copy, "copies WHERE game = ? ORDER BY copy", game)

    def at(self, game: str, path: str) -> Copy | None:
        """One that was renamed or moved is still the same copy."""
        folder, name = self._split(path)
        known = self.of_game(game)
        same = [copy for copy in known if copy.folder == folder]
        same = same or [copy for copy in known if not os.path.exists(path_of(copy))]
        if not same:
            return None
        copy = same[0]
        if (copy.folder, copy.name) != (folder, name) and not os.path.exists(path_of(copy)):
            statement = "UPDATE copies SET folder = ?, name = ? WHERE copy = ?"
            self._db.run(statement, folder, name, copy.copy)
            return copy._replace(folder=folder, name=name)
        return copy

    def unsaved(self, game: str, path: str, now: float) -> Copy:
        return Copy(None, game, *self._split(path), now)

    def files_outside(self, games_folder: str | None) -> list[str]:
        inside = os.path.join(os.path.abspath(games_folder), "") if games_folder else None
        paths = []
        for stored in self._db.column("SELECT DISTINCT folder FROM copies"):
            folder = os.path.join(resolved(os.fsdecode(stored)), "")
            if not (inside and folder.startswith(inside)):
                names = self._db.column("SELECT DISTINCT name FROM copies WHERE folder = ?", stored)
                paths += [folder + os.fsdecode(name) for name in names]
        return paths

    def has_unsettled_in(self, folder: str) -> bool:
        query = "SELECT 1 FROM copies WHERE folder = ? AND NOT is_settled LIMIT 1"
        return bool(self._db.run(query, self._split(os.path.join(folder, "-"))[0]))

    def invitations(self) -> set[str]:
        return set(self._db.column("SELECT game FROM copies WHERE is_invitation = 1"))

    def unsettled(self) -> set[str]:
        """The games that are open, or for which mail or an answer may be owed."""
        games = self._db.column("SELECT game FROM copies WHERE is_settled = 0")
        return {*games, *self._db.column("SELECT game FROM kept"), *self.invitations()}

    def with_plans(self) -> list[Copy]:
        return self._db.rows(Copy, "copies WHERE copy IN (SELECT copy FROM plans) ORDER BY copy")

    def with_failed_letters(self) -> set[str]:
        query = "SELECT game FROM copies JOIN letters USING (copy) WHERE failed_under NOT NULL"
        return set(self._db.column(query))

    def resting(self, now: float, only: str | None = None) -> dict[str, int]:
        """The games that need no look while their entry in the index has this checksum."""
        query = "SELECT game, checksum FROM rests WHERE until > ?"
        return dict(
            self._db.run(f"{query} AND game = ?", now, only) if only else self._db.run(query, now)
        )

    def rest(self, game: str, checksum: int, until: float) -> None:
        self._db.put("rests", {"game": game, "checksum": checksum, "until": until})

    def wake_all(self) -> None:
        self._db.run("DELETE FROM rests")

    def shift_clocks(self, seconds: float, first: float, last: float) -> None:
        """Move all that the clocks have noted from `first` to `last`."""
        span = (seconds, first, last)
        for column in ("since", "reminded"):
            between = f"WHERE {column} BETWEEN ?2 AND ?3"
            self._db.run(f"UPDATE readers SET {column} = max(0.0, {column} + ?1) {between}", *span)
        self.wake_all()

    def shift_holidays(self, seconds: float, first: float, last: float) -> None:
        for table in ("holidays", "absences"):
            statement = f"UPDATE OR REPLACE {table} SET begins = begins + ?1, ends = ends + ?1"
            self._db.run(f"{statement} WHERE begins BETWEEN ?2 AND ?3", seconds, first, last)

    def _split(self, path: str) -> tuple[bytes, bytes]:
        folder, name = os.path.split(path)
        if folder not in self._stored_folders:
            stored = portable(os.path.join(folder, "-"))
            self._stored_folders[folder] = os.fsencode(os.path.dirname(stored))
        return self._stored_folders[folder], os.fsencode(name)


class KeptMail(_Subject):
    def all(self) -> list[Kept]:
        return self._db.rows(Kept, "kept ORDER BY id")

    def of_game(self, game: str) -> list[Kept]:
        return self._db.rows(Kept, "kept WHERE game = ? ORDER BY id", game)

    def with_fate(self, fate: str) -> list[Kept]:
        return self._db.rows(Kept, "kept WHERE fate = ? ORDER BY id", fate)

    def from_address(self, address: str) -> list[Kept]:
        return self._db.rows(Kept, "kept WHERE address = ? ORDER BY id", address_key(address))

    def put(self, row: Kept) -> None:
        self._db.put("kept", row._asdict() | {"mail": json.dumps(row.mail)})
        self._db.run("DELETE FROM rests WHERE game = ?", row.game)

    def drop(self, row: Kept) -> None:
        self._db.run("DELETE FROM kept WHERE id = ?", row.id)
        self._db.run("DELETE FROM rests WHERE game = ?", row.game)


class Correspondents(_Subject):
    """What holds for a person in all their games, and at the desk."""

    def get(self, address: str) -> Correspondent:
        key = address_key(address)
        found = self._db.rows(Correspondent, "correspondents WHERE address = ?", key)
        return found[0] if found else Correspondent(key)

    def put(self, person: Correspondent) -> None:
        if person != self.get(person.address):
            self._db.put("correspondents", person._asdict())

    def has_heard_from(self, address: str) -> bool:
        query = "SELECT 1 FROM readers WHERE address = ? AND heard NOT NULL LIMIT 1"
        return bool(self._db.run(query, address_key(address)))

    def absences(self) -> list[Absence]:
        return self._db.rows(Absence, "absences")

    def note_absence(self, absence: Absence, now: float) -> None:
        self._db.run("DELETE FROM absences WHERE ends < ?", now - 30 * _DAY)
        self._db.put("absences", absence._asdict())
        self._db.run("DELETE FROM rests")

    def endings(self, address: str) -> frozenset[str]:
        query = "SELECT digest FROM endings WHERE address = ?"
        return frozenset(self._db.column(query, address_key(address)))

    def note_ending(self, address: str, digest: str) -> None:
        key = address_key(address)
        self._db.put("endings", {"address": key, "digest": digest})
        latest = "SELECT rowid FROM endings WHERE address = ?1 ORDER BY rowid DESC LIMIT ?2"
        statement = f"DELETE FROM endings WHERE address = ?1 AND rowid NOT IN ({latest})"
        self._db.run(statement, key, _MOST_ENDINGS)

    def is_counted(self, what: str, whose: str, mail: str) -> bool:
        query = "SELECT 1 FROM tallies WHERE what = ? AND whose = ? AND mail = ?"
        return bool(self._db.run(query, what, whose, mail))

    def may_have(self, what: str, whose: str, mail: str, most: int, now: float) -> bool:
        """Count this mail among their `what` of the last 24 hours, if there is room."""
        theirs = "FROM tallies WHERE what = ? AND whose = ?"
        self._db.run(f"DELETE {theirs} AND abs(time - ?) >= {_DAY}", what, whose, now)
        (others,) = self._db.column(f"SELECT count(*) {theirs} AND mail != ?", what, whose, mail)
        if others < most:
            self._db.put("tallies", {"what": what, "whose": whose, "mail": mail, "time": now})
        return bool(others < most)

    def puzzles(self, whose: str, state: str) -> set[int]:
        query = "SELECT number FROM puzzles WHERE whose = ? AND state = ?"
        return set(self._db.column(query, whose, state))

    def note_puzzle(self, whose: str, state: str, number: int, *, alone: bool = False) -> None:
        if alone:
            self._db.run("DELETE FROM puzzles WHERE whose = ? AND state = ?", whose, state)
        self._db.put("puzzles", {"whose": whose, "number": number, "state": state})


class Bulletins(_Subject):
    """The outbox's mail that belongs to no game."""

    def all(self) -> list[OwedBulletin]:
        names = ("id", "name", "address", *Circular._fields, *Attempts._fields)
        rows = self._db.run(f"SELECT {', '.join(names)} FROM bulletins ORDER BY id")
        cut = len(names) - len(Attempts._fields)
        return [
            OwedBulletin(row[0], row[1], row[2], _circular(row[3:cut]), Attempts(*row[cut:]))
            for row in rows
        ]

    def owe(self, name: str, address: str, content: Circular) -> None:
        """It takes the place of those to this address that have failed for good."""
        self._db.run("DELETE FROM bulletins WHERE address = ? AND failed_under NOT NULL", address)
        self.put(OwedBulletin(None, name, address, content))

    def put(self, owed: OwedBulletin) -> None:
        buttons = [
            [label if isinstance(label, str) else label.stored(), *command]
            for label, *command in owed.content.buttons
        ]
        said = {
            "paragraphs": stored_messages(owed.content.paragraphs),
            "buttons": json.dumps(buttons),
        }
        whom = {"id": owed.id, "name": owed.name, "address": owed.address}
        self._db.put("bulletins", whom | owed.content._asdict() | said | owed.attempts._asdict())

    def drop(self, owed: OwedBulletin) -> None:
        self._db.run("DELETE FROM bulletins WHERE id = ?", owed.id)


class MailboxState(_Subject):
    """How far the mailbox has been read."""

    def cursor(self, mailbox: str) -> tuple[int, int]:
        found = self._db.run("SELECT validity, uid FROM cursors WHERE mailbox = ?", mailbox)
        return found[0] if found else (0, 0)

    def note_cursor(self, mailbox: str, validity: int, uid: int) -> None:
        self._db.put("cursors", {"mailbox": mailbox, "validity": validity, "uid": uid})

    def is_fetched(self, *mails: str | None) -> bool:
        return any(self._db.run("SELECT 1 FROM fetched WHERE mail = ?", mail) for mail in mails)

    def note_fetched(self, mail: str) -> None:
        self._db.put("fetched", {"mail": mail})

    def game_reached_by(self, mail: str | None) -> str | None:
        """The game that this mail has changed, if there is one."""
        query = (
            "SELECT game FROM handled JOIN copies USING (copy) WHERE mail = ? AND reached NOT NULL"
        )
        return next(iter(self._db.column(query, mail)), None)

    def is_known(self, mail: str | None) -> bool:
        is_handled = bool(self._db.run("SELECT 1 FROM handled WHERE mail = ? LIMIT 1", mail))
        return is_handled or self.is_fetched(mail)

    def missed(self) -> list[Missed]:
        return self._db.rows(Missed, "missed ORDER BY time")

    def note_missed(self, missed: Missed) -> None:
        self._db.put("missed", missed._asdict())

    def drop_missed(self, folder: str, validity: int, uid: int) -> None:
        statement = "DELETE FROM missed WHERE folder = ? AND validity = ? AND uid = ?"
        self._db.run(statement, folder, validity, uid)


class Events(_Subject):
    """Questions about the histories of all games at once."""

    _LETTERS = f"kind IN ('{Happening.LETTER}', '{Happening.REMINDER}', '{Happening.QUESTION}')"

    def letter_with_id(self, message_id: str) -> Event | None:
        source = f"events WHERE mail = ? AND mail != '' AND {self._LETTERS}"
        return next(iter(self._db.rows(Event, source, message_id)), None)

    def last_letter_to(self, address: str, before: float) -> Event | None:
        source = f"events WHERE {self._LETTERS} AND address = ? AND time <= ? ORDER BY id DESC"
        found = self._db.rows(Event, f"{source} LIMIT 1", address_key(address), before)
        return next(iter(found), None)

    def has_letter_between(self, first: float, last: float) -> bool:
        query = f"SELECT 1 FROM events WHERE {self._LETTERS} AND time BETWEEN ? AND ? LIMIT 1"
        return bool(self._db.run(query, first, last))

    def after(self, last: int, *kinds: Happening) -> list[Event]:
        marks = ", ".join("?" * len(kinds))
        source = f"events WHERE kind IN ({marks}) AND id > ? ORDER BY id"
        return self._db.rows(Event, source, *kinds, last)

    def of_no_game(self) -> list[Event]:
        return self._db.rows(Event, "events WHERE copy = ? ORDER BY id", NO_COPY)

    def add(self, event: Event) -> None:
        self._db.put("events", event._asdict())


def _circular(stored: tuple[object, ...]) -> Circular:
    content = Circular._make(stored)
    buttons = (
        Button(label if isinstance(label, str) else Message.restored(label), *command)  # type: ignore[arg-type]
        for label, *command in content.buttons
    )
    return content._replace(buttons=tuple(buttons))


def path_of(copy: Copy) -> str:
    return os.path.join(resolved(os.fsdecode(copy.folder)), os.fsdecode(copy.name))


@contextmanager
def open_mail_log(now: float, *, create: bool = True) -> Iterator[MailLog]:
    """Fails only on a newer release's log. Without `create`, a missing one counts as empty."""
    file = opened_log(now) if create or os.path.lexists(mail_log_path()) else log_in_memory()
    log = MailLog(file)
    try:
        yield log
    finally:
        close_log(file, is_sound=log.database.is_sound)


def known_files() -> KnownFiles:
    """What finding a game by name needs of the log. Never fails."""
    games_folder = None
    with suppress(FileError):
        games_folder = load_settings().games_folder
    if os.path.lexists(mail_log_path()):
        with suppress(FileError), open_mail_log(time.time()) as log:
            elsewhere = log.copies.files_outside(games_folder)
            return KnownFiles(elsewhere, log.copies.invitations(), log.trouble)
    return KnownFiles([], set())
