"""What the mail log knows of one copy of a game, and the journal that shares it.

The journal is hidden beside the games, and tells other computers what was done with their mail.
Each computer appends to a file of its own, so a sync program never has two versions to merge.
"""

import json
import os
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import Any

from ..addresses import address_key
from .db import (
    BOUNCED,
    LAST_TIME,
    Attempts,
    Copy,
    Event,
    Handled,
    Happening,
    Holiday,
    Notice,
    OwedLetter,
    PlanLine,
    Reader,
    stored_messages,
)
from .mail_log import MailLog

JOURNAL_FOLDER = ".linedice"
JOURNAL_VERSION = 1
_LONGEST_FILE = 1 << 20
# What another computer must know to decide as this one would. Nobody's words are among it.
_SHARED = {
    *(Happening.PENCIL, Happening.INK, Happening.WITHDRAWN, Happening.QUESTION),
    *(Happening.ALLOWED, Happening.DENIED, Happening.TAKEN_BACK, Happening.FORFEIT),
}


class Journal:
    """That of one game. It is a help and not a need, so a fault in it is passed over."""

    def __init__(self, game_file: str | None, game: str) -> None:
        """With no file there is no journal: what is written to it is lost."""
        # In hex, since two ids may differ only in case and some file systems ignore case.
        name = os.path.join(JOURNAL_FOLDER, game.encode().hex())
        self._folder = os.path.join(os.path.dirname(game_file), name) if game_file else ""

    @property
    def exists(self) -> bool:
        return os.path.isdir(self._folder)

    def append(self, computer: str, lines: list[list[object]]) -> None:
        # The line break in front parts it from a line that a kill has cut short.
        text = "".join("\n" + json.dumps([JOURNAL_VERSION, *line]) for line in lines)
        with suppress(OSError):
            os.makedirs(self._folder, exist_ok=True)
            with open(os.path.join(self._folder, f"{computer}.jsonl"), "ab") as file:
                file.write(text.encode())

    def lines_besides(self, computer: str) -> Iterator[list[object]]:
        try:
            names = sorted(os.listdir(self._folder))
        except OSError:
            return
        for name in names:
            if name != f"{computer}.jsonl":
                yield from _lines_in(os.path.join(self._folder, name))


class GameLog:
    """A game that the log does not know yet is entered by the first thing that is noted of it."""

    def __init__(self, log: MailLog, row: Copy, path: str | None, *, is_shared: bool) -> None:
        """Where `is_shared`, the folder may be another computer's too, and gets a journal."""
        self.row, self.transaction = row, log.transaction
        self._log, self._db = log, log.database
        self._journal = Journal(path, row.game)
        self._is_shared = is_shared
        self._has_read_journal = False
        if not row.copy and self._journal.exists:
            self.read_journal()

    @property
    def is_known(self) -> bool:
        return self.row.copy is not None

    def enter(self) -> int:
        """Returns its number. Whatever is noted of a game ends its rest."""
        if not self.row.copy:
            self.row = self.row._replace(copy=self._db.put("copies", self.row._asdict()))
        self._db.run("DELETE FROM rests WHERE game = ?", self.row.game)
        return self.row.copy or 0

    def change(self, **changes: Any) -> None:
        if self.row._replace(**changes) != self.row:
            settings = ", ".join(f"{column} = ?" for column in changes)
            statement = f"UPDATE copies SET {settings} WHERE copy = ?"
            self._db.run(statement, *changes.values(), self.enter())
            self.row = self.row._replace(**changes)

    def start_afresh(self, now: float) -> None:
        """For a game that comes again after its file was deleted."""
        for table in ("handled", "readers", "taken_back", "entered", "letters", "plans"):
            self._db.run(f"DELETE FROM {table} WHERE copy = ?", self.enter())
        self.change(first_seen=now, position=None, record=None, is_settled=False)
        self._has_read_journal = True

    def note_invitation(self, is_invitation: bool) -> None:
        if is_invitation != self.row.is_invitation:
            self.change(is_invitation=is_invitation)
            self.begin_journal()
            self._tell("invitation", is_invitation)

    # History

    def events(self, kind: Happening | None = None) -> list[Event]:
        source = "events WHERE copy = ? AND kind = coalesce(?, kind) ORDER BY id"
        return self._db.rows(Event, source, self.row.copy, kind)

    def add(self, event: Event) -> None:
        self._log.events.add(event._replace(copy=self.enter()))
        if event.kind in _SHARED:
            told = (event.who, event.address, event.position, event.text, event.amount or 0)
            self._tell("event", event.kind.value, event.time, *told)

    def end_saving(self, position: str) -> None:
        """The events of a change count if the game is now at `position`, and go if it is not."""
        if self.row.saving is not None:
            is_saved = self.row.saving == position
            verb = "UPDATE events SET is_saved = 1" if is_saved else "DELETE FROM events"
            with self.transaction():
                self._db.run(f"{verb} WHERE copy = ? AND NOT is_saved", self.row.copy)
                self.change(saving=None)

    def handled(self, *keys: str | None) -> Handled | None:
        source = "handled WHERE copy = ? AND mail = ?"
        found = (row for key in keys for row in self._db.rows(Handled, source, self.row.copy, key))
        return next(found, None)

    def note_handled(self, handled: Handled, *, tell: bool = False) -> None:
        self._db.put("handled", handled._replace(copy=self.enter())._asdict())
        if tell:
            self._tell(*_handled_line(handled))

    def taken_back(self) -> dict[str, float]:
        """Each position that was given up, and when."""
        query = "SELECT position, time FROM taken_back WHERE copy = ?"
        return dict(self._db.run(query, self.row.copy))

    def note_taken_back(self, positions: list[str], time: float) -> None:
        self.begin_journal()
        for position in positions:
            self._note_taken_back(position, time)
            self._tell("taken-back", position, time)

    def entered(self) -> dict[str, str]:
        """The steps that I have entered for another player: each one's position, and for whom."""
        query = "SELECT position, name FROM entered WHERE copy = ? ORDER BY rowid"
        return dict(self._db.run(query, self.row.copy))

    def note_entered(self, position: str, name: str) -> None:
        self._db.put("entered", {"copy": self.enter(), "position": position, "name": name})

    # Readers and their clocks

    def readers(self) -> dict[str, Reader]:
        rows = self._db.rows(Reader, "readers WHERE copy = ? ORDER BY rowid", self.row.copy)
        return {reader.address: reader for reader in rows}

    def reader(self, address: str) -> Reader:
        key = address_key(address)
        found = self._db.rows(Reader, "readers WHERE copy = ? AND address = ?", self.row.copy, key)
        return found[0] if found else Reader(0, key)

    def change_reader(self, address: str, **changes: Any) -> None:
        reader = self.reader(address)
        if reader._replace(**changes) != reader:
            self._db.put("readers", reader._replace(copy=self.enter(), **changes)._asdict())

    def note_has(self, address: str, position: str | None, time: float) -> None:
        """Their time for a position counts from when they first had it."""
        if self.reader(address).position != position:
            self._note_has(address, position, time)
            self._tell("has", address_key(address), position, time)

    def note_clock(self, address: str, *, paused: float = 0, reminded: float | None = None) -> None:
        """Add to the time that their clock has stood still, or note a reminder."""
        reader = self.reader(address)
        paused, reminded = reader.paused + paused, reminded or reader.reminded
        self.change_reader(address, paused=paused, reminded=reminded)
        self._tell("clock", reader.address, reader.since, paused, reminded or 0)

    def note_key(self, address: str, *, is_used: bool) -> None:
        """They have been sent this game's reply key, and may have used it."""
        is_news = not self.reader(address).has_key
        if self._note_key(address, is_used) or is_news:
            self._tell("key", address_key(address), is_used)

    def holidays(self) -> list[Holiday]:
        return self._db.rows(Holiday, "holidays WHERE copy = ? ORDER BY rowid", self.row.copy)

    def note_holiday(self, holiday: Holiday) -> None:
        self._db.put("holidays", holiday._replace(copy=self.enter())._asdict())
        self._tell("holiday", *holiday[1:])

    def plans(self) -> list[PlanLine]:
        return self._db.rows(PlanLine, "plans WHERE copy = ? ORDER BY rowid", self.row.copy)

    def add_plans(self, seat: int, base: str, lines: Iterable[str]) -> None:
        for line in lines:
            self._db.put("plans", PlanLine(self.enter(), seat, base, line)._asdict())

    def drop_plans(self, seat: int | None = None) -> None:
        """One player's, or everybody's."""
        statement = "DELETE FROM plans WHERE copy = ? AND seat = coalesce(?, seat)"
        self._db.run(statement, self.row.copy, seat)

    # The outbox

    def owed(self) -> dict[str, OwedLetter]:
        names = ", ".join(("address", "position", *Notice._fields, *Attempts._fields))
        rows = self._db.run(f"SELECT {names} FROM letters WHERE copy = ?", self.row.copy)
        cut = 2 + len(Notice._fields)
        return {
            row[0]: OwedLetter(row[0], row[1], Notice(*row[2:cut]), Attempts(*row[cut:]))
            for row in rows
        }

    def owe(self, address: str, position: str, notice: Notice, *, by_hand: bool = False) -> None:
        """A letter that has failed for good is tried again only by hand."""
        new = OwedLetter(address_key(address), position, notice)
        if old := self.owed().get(new.address):
            new = new._replace(notice=old.notice_at(position).joined(notice))
        if old and not by_hand:
            if new[:3] == old[:3]:
                return
            new = new._replace(attempts=old.attempts._replace(message_id=None, doubts=0))
        self.put_owed(new)
        self.change(is_settled=False)

    def put_owed(self, owed: OwedLetter) -> None:
        whom = {"copy": self.enter(), "address": owed.address, "position": owed.position}
        said = owed.notice._asdict() | {"news": stored_messages(owed.notice.news)}
        self._db.put("letters", whom | said | owed.attempts._asdict())

    def drop_owed(self, address: str) -> None:
        statement = "DELETE FROM letters WHERE copy = ? AND address = ?"
        self._db.run(statement, self.enter(), address_key(address))

    def forgive_bounce(self, address: str) -> None:
        """Whoever writes is there."""
        statement = "UPDATE letters SET failed_under = NULL WHERE copy = ? AND address = ?"
        self._db.run(
            f"{statement} AND failed_under = ?", self.enter(), address_key(address), BOUNCED
        )

    # The journal

    def begin_journal(self) -> None:
        """For what the game's file cannot show. A folder that has no such thing stays clean."""
        if not self._is_shared and not self._journal.exists:
            source = "handled WHERE copy = ? AND is_saved AND reached NOT NULL"
            done = self._db.rows(Handled, source, self.row.copy)
            self._journal.append(self._log.computer, [*map(_handled_line, done)])

    def read_journal(self) -> None:
        """Take in what other computers have done, and this one before it lost its log."""
        if self._has_read_journal or not self._journal.exists:
            return
        self._has_read_journal = True
        invited: set[bool] = set()
        with self.transaction():
            if not self.is_known:
                self.enter()
            lines = self._journal.lines_besides(self._log.computer)
            # A clock's line counts only once the position that it belongs to is known.
            for line in sorted(lines, key=lambda line: line[:1] == ["clock"]):
                match line:
                    case ["invitation", bool(is_invitation)]:
                        invited.add(is_invitation)
                    case _ if all(map(_is_sound, line)):
                        self._take_in(line)
            if invited and not self.row.is_met:
                self.change(is_invitation=invited == {True})

    def _take_in(self, line: list[object]) -> None:
        match line:
            case ["has", str(address), str() | None as position, float(time)]:
                reader = self.reader(address)
                if reader.position != position and time > (reader.since or 0):
                    self._note_has(address, position, time)
            case ["clock", str(address), float(since), float(paused), float(reminded)]:
                if (reader := self.reader(address)).since == since:
                    last = max(reminded, reader.reminded or 0) or None
                    self.change_reader(address, paused=max(paused, reader.paused), reminded=last)
            case ["handled", str(mail), str(fate), str() | None as reached]:
                if not self.handled(mail):
                    self.note_handled(Handled(0, mail, fate, None, reached))
            case ["taken-back", str(position), float(time)]:
                if time > self.taken_back().get(position, -1):
                    self._note_taken_back(position, time)
                    self.drop_plans()
            case ["holiday", str(name), float(begins), float(ends)]:
                known = (one.ends for one in self.holidays() if one[1:3] == (name, begins))
                if ends < next(known, LAST_TIME):
                    self._db.put("holidays", Holiday(self.enter(), name, begins, ends)._asdict())
            case ["key", str(address), bool(is_used)]:
                self._note_key(address, is_used)
            case [
                "event", str(kind), float(time), str(who), str(address), str(position), str(text),
                float(amount),
            ] if kind in _SHARED:  # fmt: skip
                event = Event(Happening(kind), who, None, text, amount, position, address, "", time)
                query = (
                    "SELECT 1 FROM events WHERE copy = ? AND (kind, address, position) = (?,?,?)"
                )
                if not self._db.run(
                    f"{query} AND time = ?", self.row.copy, kind, address, position, time
                ):
                    self._log.events.add(event._replace(copy=self.enter()))

    def _note_has(self, address: str, position: str | None, time: float) -> None:
        self.change_reader(address, position=position, since=time, paused=0, reminded=None)

    def _note_key(self, address: str, is_used: bool) -> bool:
        """Whether it is the first key that they have used."""
        self.change_reader(address, has_key=True)
        person = self._log.people.get(address)
        if is_used:
            self._log.people.put(person._replace(has_used_key=True))
        return is_used and not person.has_used_key

    def _note_taken_back(self, position: str, time: float) -> None:
        self._db.put("taken_back", {"copy": self.enter(), "position": position, "time": time})
        self._db.run("DELETE FROM entered WHERE copy = ? AND position = ?", self.row.copy, position)

    def _tell(self, *line: object) -> None:
        if self._is_shared or self._journal.exists:
            exact = [float(part) if type(part) is int else part for part in line]
            self._journal.append(self._log.computer, [exact])


def _is_sound(part: object) -> bool:
    return 0 <= part <= LAST_TIME if isinstance(part, float) else str(part).isprintable()


def _handled_line(handled: Handled) -> list[object]:
    return ["handled", handled.mail, handled.fate, handled.reached]


def _lines_in(path: str) -> Iterator[list[object]]:
    with suppress(OSError), open(path, "rb") as file:
        for text in file.read(_LONGEST_FILE).splitlines():
            with suppress(ValueError, RecursionError):
                line = json.loads(text)
                if isinstance(line, list) and line[:1] == [JOURNAL_VERSION]:
                    yield line[1:]
