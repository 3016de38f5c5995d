"""The mail log's tables, and the way to them from each earlier version.

A step is frozen once it is released: a later change is a further step.
"""

import json
import os
import sqlite3
from collections.abc import Callable
from typing import Any

from ..addresses import address_key

LOG_VERSION = 3

_ATTEMPTS = """message_id TEXT, count INTEGER NOT NULL DEFAULT 0, doubts INTEGER NOT NULL DEFAULT 0,
    first_try REAL, next_try REAL NOT NULL DEFAULT 0, trouble MESSAGE TEXT, failed_under TEXT"""
# A type of two words names a converter of `db.py`, and then how SQLite stores the value.
_TABLES_3 = f"""
CREATE TABLE copies (copy INTEGER PRIMARY KEY, game TEXT NOT NULL, folder BLOB NOT NULL,
    name BLOB NOT NULL, first_seen REAL NOT NULL, acting_as TEXT,
    is_invitation INTEGER NOT NULL DEFAULT 0, is_met INTEGER NOT NULL DEFAULT 0,
    is_settled INTEGER NOT NULL DEFAULT 0, position TEXT, record TEXT, since REAL,
    names_round INTEGER NOT NULL DEFAULT 1, saving TEXT);
CREATE INDEX copies_of_game ON copies (game);
CREATE INDEX copies_in_folder ON copies (folder, name);
CREATE INDEX copies_unsettled ON copies (is_settled, game);
CREATE INDEX copies_invited ON copies (is_invitation);
CREATE TABLE rests (game TEXT NOT NULL PRIMARY KEY, checksum INTEGER NOT NULL, until REAL NOT NULL);
CREATE TABLE events (id INTEGER PRIMARY KEY AUTOINCREMENT, copy INTEGER NOT NULL,
    time REAL NOT NULL, kind TEXT NOT NULL, who TEXT NOT NULL DEFAULT '',
    address TEXT NOT NULL DEFAULT '', position TEXT NOT NULL DEFAULT '',
    mail TEXT NOT NULL DEFAULT '', detail MESSAGE TEXT, text TEXT NOT NULL DEFAULT '', amount REAL,
    is_saved INTEGER NOT NULL DEFAULT 1);
CREATE INDEX events_of_copy ON events (copy);
CREATE INDEX events_by_kind ON events (kind, address);
CREATE INDEX events_on_mail ON events (mail);
CREATE TABLE readers (copy INTEGER NOT NULL, address TEXT NOT NULL, position TEXT, since REAL,
    paused REAL NOT NULL DEFAULT 0, reminded REAL, heard REAL,
    latest_stamp INTEGER NOT NULL DEFAULT 0, take_back_stamp INTEGER NOT NULL DEFAULT 0,
    answers INTEGER NOT NULL DEFAULT 0, answers_at TEXT, last_mail TEXT,
    has_key INTEGER NOT NULL DEFAULT 0, their_key TEXT NOT NULL DEFAULT '',
    first_key TEXT NOT NULL DEFAULT '',    PRIMARY KEY (copy, address));
CREATE INDEX readers_heard ON readers (address, heard);
CREATE TABLE handled (copy INTEGER NOT NULL, mail TEXT NOT NULL, fate TEXT NOT NULL,
    reason MESSAGE TEXT, reached TEXT, is_saved INTEGER NOT NULL, PRIMARY KEY (copy, mail));
CREATE INDEX handled_mail ON handled (mail);
CREATE TABLE taken_back (copy INTEGER NOT NULL, position TEXT NOT NULL, time REAL NOT NULL,
    PRIMARY KEY (copy, position));
CREATE TABLE entered (copy INTEGER NOT NULL, position TEXT NOT NULL, name TEXT NOT NULL,
    PRIMARY KEY (copy, position));
CREATE TABLE kept (id INTEGER PRIMARY KEY, copy INTEGER NOT NULL, game TEXT NOT NULL,
    fate TEXT NOT NULL, reason MESSAGE TEXT, mail DOCUMENT TEXT NOT NULL, time REAL NOT NULL,
    address TEXT, position TEXT, key TEXT);
CREATE INDEX kept_for_game ON kept (game);
CREATE TABLE letters (copy INTEGER NOT NULL, address TEXT NOT NULL, position TEXT,
    news MESSAGES TEXT NOT NULL, note TEXT NOT NULL, away_begins REAL, away_ends REAL,
    away_seat INTEGER, is_automatic INTEGER NOT NULL, question MESSAGE TEXT, likely TEXT,
    in_reply_to TEXT, is_reminder INTEGER NOT NULL, taken_back TEXT,
    is_again INTEGER NOT NULL, is_agreed INTEGER NOT NULL, {_ATTEMPTS},
    PRIMARY KEY (copy, address));
CREATE TABLE bulletins (id INTEGER PRIMARY KEY, name TEXT NOT NULL, address TEXT NOT NULL,
    paragraphs MESSAGES TEXT NOT NULL, buttons DOCUMENT TEXT NOT NULL,
    subject MESSAGE TEXT NOT NULL, puzzle INTEGER, has_table INTEGER NOT NULL, event TEXT,
    folder BLOB, in_reply_to TEXT, key TEXT, {_ATTEMPTS});
CREATE TABLE plans (copy INTEGER NOT NULL, seat INTEGER NOT NULL, base TEXT NOT NULL,
    line TEXT NOT NULL, PRIMARY KEY (copy, seat, base, line));
CREATE TABLE holidays (copy INTEGER NOT NULL, name TEXT NOT NULL, begins REAL NOT NULL,
    ends REAL NOT NULL, PRIMARY KEY (copy, name, begins));
CREATE TABLE correspondents (address TEXT NOT NULL PRIMARY KEY, stopped REAL, stopped_by TEXT,
    has_used_key INTEGER NOT NULL DEFAULT 0, written REAL);
CREATE TABLE absences (address TEXT NOT NULL, name TEXT NOT NULL, begins REAL NOT NULL,
    ends REAL NOT NULL, PRIMARY KEY (address, name));
CREATE TABLE endings (address TEXT NOT NULL, digest TEXT NOT NULL, PRIMARY KEY (address, digest));
CREATE TABLE tallies (what TEXT NOT NULL, whose TEXT NOT NULL, mail TEXT NOT NULL,
    time REAL NOT NULL, PRIMARY KEY (what, whose, mail));
CREATE TABLE puzzles (whose TEXT NOT NULL, number INTEGER NOT NULL, state TEXT NOT NULL,
    PRIMARY KEY (whose, number, state));
CREATE TABLE fetched (mail TEXT NOT NULL PRIMARY KEY);
CREATE TABLE cursors (mailbox TEXT NOT NULL PRIMARY KEY, validity INTEGER NOT NULL,
    uid INTEGER NOT NULL);
CREATE TABLE missed (folder TEXT NOT NULL, validity INTEGER NOT NULL, uid INTEGER NOT NULL,
    time REAL NOT NULL, sender TEXT NOT NULL, game TEXT NOT NULL, reason MESSAGE TEXT NOT NULL,
    is_lasting INTEGER NOT NULL, PRIMARY KEY (folder, validity, uid));
CREATE TABLE told (matter TEXT NOT NULL PRIMARY KEY);
CREATE TABLE facts (name TEXT NOT NULL PRIMARY KEY, text TEXT NOT NULL DEFAULT '',
    time REAL NOT NULL DEFAULT 0, amount REAL NOT NULL DEFAULT 0, reason MESSAGE TEXT)
"""
_TABLES_2 = """
CREATE TABLE copies (copy INTEGER PRIMARY KEY, game TEXT NOT NULL, folder BLOB NOT NULL,
    name BLOB NOT NULL, first_seen REAL NOT NULL, last_mail TEXT, acting_as TEXT,
    is_invitation INTEGER NOT NULL DEFAULT 0, is_met INTEGER NOT NULL DEFAULT 0,
    is_settled INTEGER NOT NULL DEFAULT 0, position TEXT, record TEXT, since REAL);
CREATE INDEX copies_of_game ON copies (game);
CREATE INDEX copies_in_folder ON copies (folder);
CREATE INDEX copies_unsettled ON copies (is_settled);
CREATE INDEX copies_invited ON copies (is_invitation);
CREATE TABLE readers (copy INTEGER NOT NULL, address TEXT NOT NULL, position TEXT, since REAL,
    paused REAL NOT NULL DEFAULT 0, reminded REAL, heard REAL,
    latest_stamp INTEGER NOT NULL DEFAULT 0, take_back_stamp INTEGER NOT NULL DEFAULT 0,
    answers INTEGER NOT NULL DEFAULT 0, answers_at TEXT, PRIMARY KEY (copy, address));
CREATE INDEX readers_heard ON readers (address, heard);
CREATE TABLE handled (copy INTEGER NOT NULL, mail TEXT NOT NULL, fate TEXT NOT NULL, reason TEXT,
    reached TEXT, is_saved INTEGER NOT NULL, PRIMARY KEY (copy, mail));
CREATE INDEX handled_mail ON handled (mail);
CREATE TABLE taken_back (copy INTEGER NOT NULL, position TEXT NOT NULL, time REAL NOT NULL,
    PRIMARY KEY (copy, position));
CREATE TABLE entered (copy INTEGER NOT NULL, position TEXT NOT NULL, name TEXT NOT NULL,
    PRIMARY KEY (copy, position));
CREATE TABLE kept (id INTEGER PRIMARY KEY, copy INTEGER NOT NULL, game TEXT NOT NULL,
    fate TEXT NOT NULL, reason TEXT, mail TEXT NOT NULL, time REAL NOT NULL, address TEXT,
    position TEXT);
CREATE INDEX kept_for_game ON kept (game);
CREATE TABLE owed (id INTEGER PRIMARY KEY, copy INTEGER NOT NULL, address TEXT NOT NULL,
    position TEXT, content TEXT NOT NULL, message_id TEXT, attempts INTEGER NOT NULL DEFAULT 0,
    doubts INTEGER NOT NULL DEFAULT 0, first_try REAL, next_try REAL NOT NULL DEFAULT 0,
    trouble TEXT, failed_under TEXT);
CREATE INDEX owed_for_copy ON owed (copy, address);
CREATE TABLE plans (copy INTEGER NOT NULL, seat INTEGER NOT NULL, base TEXT NOT NULL,
    line TEXT NOT NULL, PRIMARY KEY (copy, seat, base, line));
CREATE TABLE holidays (copy INTEGER NOT NULL, name TEXT NOT NULL, begins REAL NOT NULL,
    ends REAL NOT NULL, PRIMARY KEY (copy, name, begins));
CREATE TABLE fetched (mail TEXT NOT NULL PRIMARY KEY);
CREATE TABLE cursors (mailbox TEXT NOT NULL PRIMARY KEY, validity INTEGER NOT NULL,
    uid INTEGER NOT NULL);
CREATE TABLE facts (name TEXT NOT NULL PRIMARY KEY, value TEXT NOT NULL)
"""
_NAMES_1 = ("copies", "handled", "has", "taken_back", "waiting", "replies", "stamps", "fetched",
            "cursors")  # fmt: skip
_FATES_1 = {"nothing new": "nothing-new", "plays nothing": "asked", "refused": "refused"}
_NAMES_2 = ("copies", "readers", "handled", "taken_back", "entered", "kept", "owed", "plans",
            "holidays", "fetched", "cursors", "facts")  # fmt: skip


def upgrade(database: sqlite3.Connection, now: float) -> int:
    """Bring the log to `LOG_VERSION` in one transaction. Returns how many rows were unreadable."""
    database.execute("BEGIN IMMEDIATE")
    try:
        # Read again under the lock: another run may have been quicker.
        version = version_of(database)
        unreadable = 0
        if version == 0:
            _create(database, _TABLES_3)
            version = 3
        for step in range(version, LOG_VERSION):
            unreadable += _STEPS[step](database, now)
        database.execute(f"PRAGMA user_version = {LOG_VERSION}")
        database.execute("COMMIT")
    except BaseException:
        database.rollback()
        raise
    return unreadable


def version_of(database: sqlite3.Connection) -> int:
    return int(database.execute("PRAGMA user_version").fetchone()[0])


def _create(database: sqlite3.Connection, tables: str) -> None:
    # Not `executescript`, which would end the transaction.
    for statement in tables.split(";"):
        database.execute(statement)


def _from_1(database: sqlite3.Connection, now: float) -> int:
    run = database.execute
    for name in _NAMES_1:
        run(f"ALTER TABLE {name} RENAME TO old_{name}")
    _create(database, _TABLES_2)
    for copy, game, path, last_mail in run("SELECT * FROM old_copies").fetchall():
        run(
            "INSERT INTO copies (copy, game, folder, name, first_seen, last_mail, position) "
            "VALUES (?, ?, ?, ?, ?, ?, '')",
            (copy, game, *os.path.split(path), now, last_mail),
        )
    _readers_from_1(database, now)
    for copy, mail, outcome in run("SELECT * FROM old_handled").fetchall():
        reached = outcome.removeprefix("saving ") if outcome.startswith("saving ") else None
        fate = _FATES_1.get(outcome.partition(":")[0], "taken")
        run(
            "INSERT INTO handled VALUES (?, ?, ?, NULL, ?, ?)",
            (copy, mail, fate, reached, not reached),
        )
    run("INSERT INTO taken_back SELECT copy, position, ? FROM old_taken_back", (now,))
    run("INSERT INTO fetched SELECT mail FROM old_fetched")
    run("INSERT INTO cursors SELECT * FROM old_cursors")
    unreadable = _waiting_from_1(database)
    for name in _NAMES_1:
        run(f"DROP TABLE old_{name}")
    return unreadable


def _readers_from_1(database: sqlite3.Connection, now: float) -> None:
    """Version 1 kept no times, so waiting is counted from the upgrade."""
    run = database.execute

    def note(copy: int, address: str, changes: str, *values: object) -> None:
        key = (copy, address_key(address))
        run("INSERT OR IGNORE INTO readers (copy, address) VALUES (?, ?)", key)
        run(f"UPDATE readers SET {changes} WHERE copy = ? AND address = ?", (*values, *key))

    owe = (
        "INSERT INTO owed (copy, address, position, content, trouble, failed_under) "
        "VALUES (?, ?, ?, ?, ?, ?)"
    )
    answered = {copy for (copy,) in run("SELECT copy FROM old_copies WHERE last_mail NOT NULL")}
    for copy, address, position, bounced in run("SELECT * FROM old_has").fetchall():
        heard = 0 if copy in answered else None
        had = None if bounced else position
        note(copy, address, "position = ?, since = ?, heard = ?", had, now, heard)
        if bounced:
            trouble = json.dumps({"id": "delivery.bounced", "with": {}})
            run(owe, (copy, address_key(address), position, "{}", trouble, "bounce"))
    for copy, address, *stamps in run("SELECT * FROM old_stamps").fetchall():
        note(copy, address, "latest_stamp = ?, take_back_stamp = ?", *stamps)
    # Ordered so that an address's latest position is noted last.
    replies = (
        "SELECT copy, address, position, count(*), min(is_sent), mail FROM old_replies "
        "GROUP BY copy, address, position ORDER BY max(id)"
    )
    for copy, address, position, count, is_sent, mail in run(replies).fetchall():
        note(copy, address, "answers = ?, answers_at = ?", count, position)
        if not is_sent:
            run("DELETE FROM owed WHERE copy = ? AND address = ?", (copy, address_key(address)))
            content = {
                "question": {"id": "ask.no-move", "with": {}},
                "in_reply_to": mail or None,
                "is_automatic": True,
            }
            run(owe, (copy, address_key(address), position, json.dumps(content), None, None))


def _waiting_from_1(database: sqlite3.Connection) -> int:
    """The reasons were English sentences. They are dropped, and worked out again when needed."""
    unreadable = 0
    query = "SELECT copy, game, is_held, claim, time FROM old_waiting ORDER BY id"
    for copy, game, is_held, stored, time in database.execute(query).fetchall():
        try:
            claim = json.loads(stored)
            claim["conflict"] = bool(claim.get("conflict"))
            claim.pop("fault", None)
            database.execute(
                "INSERT INTO kept (copy, game, fate, mail, time) VALUES (?, ?, ?, ?, ?)",
                (copy, game, "held" if is_held else "early", json.dumps({"claim": claim}), time),
            )
        except (ValueError, TypeError, AttributeError, sqlite3.IntegrityError):
            unreadable += 1
    return unreadable


def _from_2(database: sqlite3.Connection, now: float) -> int:
    run = database.execute
    for (index,) in run(
        "SELECT name FROM sqlite_master WHERE type = 'index' AND sql NOT NULL"
    ).fetchall():
        run(f'DROP INDEX "{index}"')
    for name in _NAMES_2:
        run(f"ALTER TABLE {name} RENAME TO old_{name}")
    _create(database, _TABLES_3)
    database.create_function("address_key", 1, lambda text: text and address_key(text))
    # A subject that has been sent must stay, or mail programs start a new thread.
    run(
        "INSERT INTO copies SELECT copy, game, folder, name, first_seen, acting_as, is_invitation, "
        "is_met, is_settled, position, record, since, "
        "copy NOT IN (SELECT copy FROM old_readers), NULL FROM old_copies"
    )
    run(
        "REPLACE INTO readers SELECT copy, address_key(address), position, since, paused, "
        "reminded, heard, latest_stamp, take_back_stamp, answers, answers_at, NULL, 0, '', '' "
        "FROM old_readers"
    )
    run(
        "INSERT INTO kept SELECT id, copy, game, fate, reason, mail, time, address_key(address), "
        "position, NULL FROM old_kept"
    )
    for name in ("handled", "taken_back", "entered", "plans", "holidays", "fetched", "cursors"):
        run(f"INSERT INTO {name} SELECT * FROM old_{name}")
    # A history begins with what the clocks still know.
    run(
        "INSERT INTO events (copy, time, kind, address, position) "
        "SELECT copy, since AS time, 'had', address, position FROM readers "
        "WHERE position NOT NULL AND since NOT NULL UNION ALL "
        "SELECT copy, reminded, 'reminder', address, position FROM readers "
        "WHERE position NOT NULL AND reminded NOT NULL ORDER BY time"
    )
    run(
        "INSERT INTO facts (name, time) SELECT 'last-run', max(since) FROM readers "
        "WHERE since NOT NULL GROUP BY 1"
    )
    unreadable = 0
    for table, convert in (("owed", _owed_from_2), ("facts", _fact_from_2)):
        for row in run(f"SELECT * FROM old_{table}").fetchall():
            try:
                convert(database, *row)
            except (ValueError, TypeError, LookupError, AttributeError, sqlite3.IntegrityError):
                unreadable += 1
    for name in _NAMES_2:
        run(f"DROP TABLE old_{name}")
    return unreadable


def _insert(database: sqlite3.Connection, table: str, *values: object) -> None:
    database.execute(f"REPLACE INTO {table} VALUES ({', '.join('?' * len(values))})", values)


def _owed_from_2(
    database: sqlite3.Connection, _id: int, copy: int, address: str, position: str, *rest: Any
) -> None:
    stored, *attempts = rest
    content = json.loads(stored)
    field = content.get
    if not copy:
        event, folder = content["table"] or (None, None)
        said = (json.dumps(content[name]) for name in ("paragraphs", "buttons", "subject"))
        table = (bool(content["table"]), event, folder and os.fsencode(folder))
        more = (content["puzzle"], *table, field("in_reply_to"), None)
        _insert(database, "bulletins", None, *content["to"], *said, *more, *attempts)
        return
    lasting: tuple[object, ...] = (
        json.dumps(field("news", [])),
        field("note", ""),
        *(field("away") or (None, None)),
    )
    lasting += (field("away_seat"), field("is_automatic", True))
    question = field("question") and json.dumps(content["question"])
    passing: tuple[object, ...] = (
        question,
        field("likely"),
        field("in_reply_to"),
        field("is_reminder", False),
    )
    passing += (field("taken_back"), True, False)
    _insert(
        database, "letters", copy, address_key(address), position, *lasting, *passing, *attempts
    )


def _fact_from_2(database: sqlite3.Connection, name: str, stored: str) -> None:
    value = json.loads(stored)
    match name.split(" ", 2):
        case ["computer"]:
            _insert(database, "facts", name, value["id"], 0, 0, None)
        case ["desk"]:
            _insert(database, "facts", name, "", value["opened"], 0, None)
        case ["sending-refused" | "fetching-refused"]:
            _insert(database, "facts", name, value["settings"], 0, 0, json.dumps(value["reason"]))
        case ["away"]:
            for address, span in value.items():
                _insert(database, "absences", address_key(address), "", *span)
        case ["muted", *address]:
            key = address_key(" ".join(address))
            _insert(database, "correspondents", key, 0, value["by"], False, None)
        case ["desk", what, member]:
            address, _, person = member.partition(" ")
            whose = f"{address_key(address)} {person}"
            for key, entry in value.items():
                if what != "puzzles":
                    _insert(database, "tallies", what, whose, key, entry)
                for number in entry if what == "puzzles" else ():
                    _insert(database, "puzzles", whose, number, key)


_STEPS: dict[int, Callable[[sqlite3.Connection, float], int]] = {1: _from_1, 2: _from_2}
