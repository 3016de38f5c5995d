"""My games: the files in my games folder and those I have mailed, by way of the index."""

import json
import os
import sys
import zlib
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cache, cached_property
from itertools import chain
from typing import NamedTuple

from ..addresses import address_key
from ..errors import LineDiceError
from ..i18n import Message
from ..notation.parsed import Header
from ..notation.reader import read_record
from ..notation.text import Section
from ..rules.game import Player, folded
from ..store.index import FileIndex, stamp_of, status_of_file
from ..store.settings import Settings
from .storage import GameRef, check, claimed_id, sections_in

IS_OPEN, IDS, NAMES, ADDRESSES = range(4)
Row = tuple[tuple[bool], tuple[str | None], tuple[str, ...], tuple[str, ...], bytes]
"""A game in the index: the four kinds of key that find it, and its entry, still packed."""

# Most runs look up a few things, and making a table costs as much as several searches.
_SEARCHES_BEFORE_A_TABLE = 6
_Places = dict[object, dict[tuple[str, int], None]]
"""For each key, in order, the files that have it and the game's index in each."""


class GameEntry(NamedTuple):
    """A game, without its moves. An invalid one has what could be made of its tags."""

    ref: GameRef
    id: str | None
    status: str
    """`dealing`, `playing`, `finished`, `cancelled` or `invalid`."""
    players: tuple[Player, ...] = ()
    """Without their hands."""
    referee: str | None = None
    next_seat: int | None = None
    number: int = 0
    """Dice laid."""
    position: str = ""
    state: Message | None = None
    """Who is awaited or has won, or what is wrong."""
    line: int | None = None
    """Of the fault."""
    days: int | None = None
    leave: int = 0
    is_sealed: bool = False
    event: str | None = None

    @property
    def is_open(self) -> bool:
        return self.status not in ("finished", "cancelled")


def rows_of(path: str) -> tuple[Row, ...]:
    return tuple(_row(_entry(ref, section)) for ref, section in records_in(path))


def records_in(path: str) -> Iterator[tuple[GameRef, Section]]:
    found = sections_in(path)
    first, second = next(found), next(found, None)
    yield GameRef(path, second and "1"), first
    for number, section in enumerate(chain([second], found) if second else (), 2):
        yield GameRef(path, str(number)), section


def unpacked(path: str, row: Row) -> GameEntry:
    fields = dict(zip(GameEntry._fields, json.loads(row[4]), strict=True))
    fields["ref"] = GameRef(path, fields["ref"])
    fields["players"] = tuple(Player(*player) for player in fields["players"])
    fields["state"] = Message.restored(fields["state"])
    return GameEntry(**fields)


def _row(entry: GameEntry) -> Row:
    assert entry.state
    plain = entry._asdict() | {
        "ref": entry.ref.game,
        "players": [(player.name, player.address) for player in entry.players],
        "state": entry.state.stored(),
    }
    addresses = filter(None, (entry.referee, *(player.address for player in entry.players)))
    return (
        (True,) if entry.is_open else (False,),
        (None if entry.id is None else str(entry.id),),
        _keys(folded(player.name) for player in entry.players),
        _keys(map(address_key, addresses)),
        json.dumps([*plain.values()], separators=(",", ":")).encode(),
    )


def _keys(keys: Iterable[str]) -> tuple[str, ...]:
    """Interned, so that the index holds a name once, however many games have it."""
    return tuple({sys.intern(str(key)) for key in keys})


def _entry(ref: GameRef, section: Section) -> GameEntry:
    from ..draw.screen import ruling_of, status_of
    from ..notation.compare import position_of

    try:
        record = check(section)
    except LineDiceError as error:
        text = error.text
        state = text if isinstance(text, Message) else Message("index.fault", fault=text)
        entry = GameEntry(ref, claimed_id(section), "invalid", state=state, line=error.line)
        with suppress(LineDiceError):
            entry = _with_tags(entry, read_record(section).header)
        return entry
    state, ruling = status_of(record), ruling_of(record)
    entry = GameEntry(
        ref,
        record.header.id,
        record.status,
        next_seat=record.next_seat,
        number=record.game.number,
        position=str(position_of(record)),
        state=Message("list.sentences", first=state, rest=ruling) if ruling else state,
    )
    return _with_tags(entry, record.header)


def _with_tags(entry: GameEntry, header: Header) -> GameEntry:
    limit = header.time_limit
    return entry._replace(
        players=header.setup.players,
        referee=header.referee,
        days=limit.days if limit else None,
        leave=limit.leave if limit else 0,
        is_sealed=header.seal is not None,
        event=header.tag("Event") or None,
    )


class GameFolder:
    """The games in `into` alone; or those in the games folder, and any others I have mailed.

    A file outside the folder does not count for a game that is also inside it.
    """

    def __init__(
        self, settings: Settings, elsewhere: Iterable[str] = (), into: str | None = None
    ) -> None:
        self.folder = into or settings.games_folder or ""
        """Where new games are saved. Empty for the current folder, which is not searched deeply."""
        self._root = os.path.join(os.path.abspath(self.folder), "")
        self._elsewhere = () if into else elsewhere
        self._outside: set[str] = set()
        self._places: dict[int, _Places] = {}
        self._searches = 0
        self._real = cache(os.path.realpath)
        scope = f"{self._root} {bool(self.folder)} {bool(into)}"
        self._index = FileIndex(scope, rows_of, lambda rows: any(row[0][0] for row in rows))

    @property
    def trouble(self) -> Message | None:
        """A warning for the user, if the index was damaged."""
        return self._index.trouble if self._rows is not None else None

    def copies(self, game_id: str | None) -> list[GameRef]:
        return [entry.ref for entry in self.with_id(game_id)]

    def with_id(self, game_id: str | None) -> list[GameEntry]:
        return self._with(IDS, game_id)

    def open_entries(self) -> list[GameEntry]:
        """Those being dealt or played, and the invalid ones."""
        return self._with(IS_OPEN, True)

    def open_checksums(self) -> list[tuple[str | None, int]]:
        """For each of the `open_entries`, quickly: its id, and a number that changes with it."""
        return [
            (row[1][0], zlib.crc32(row[4]))
            for path, rows in self._rows.items()
            for row in rows
            if row[0][0] and (path not in self._outside or self._counts(path, row))
        ]

    def knows(self, path: str) -> bool:
        """Whether this file is one of mine."""
        return self._known_as(path) in self._rows

    def games_with(self, address: str, *, only_open: bool = False) -> list[GameEntry]:
        """Those in which this address plays or referees."""
        return self._with(ADDRESSES, address_key(address), only_open)

    def games_of(self, name: str, *, only_open: bool = False) -> list[GameEntry]:
        """Those with a player of this name."""
        return self._with(NAMES, folded(name), only_open)

    def entries(self) -> list[GameEntry]:
        return [entry for path in self._rows for entry in self.entries_in(path)]

    def entries_in(self, path: str) -> list[GameEntry]:
        path = self._known_as(path)
        rows = self._rows.get(path, ())
        return [unpacked(self._shown(path), row) for row in rows if self._counts(path, row)]

    def entry(self, ref: GameRef) -> GameEntry | None:
        """None too if the reference could mean several games."""
        path = self._known_as(ref.path)
        rows = self._rows.get(path, ())
        if ref.game is not None:
            by_place = [row for place, row in enumerate(rows, 1) if str(place) == ref.game]
            rows = tuple(by_place or (row for row in rows if row[1][0] == ref.game))
        return unpacked(self._shown(path), rows[0]) if len(rows) == 1 else None

    def files_named(self, name: str) -> list[str]:
        """The files with this name or stem."""
        endings = (os.sep + name.lower(), f"{os.sep}{name.lower()}.ldn")
        paths = (path for path in self._rows if path.lower().endswith(endings))
        return [
            self._shown(path)
            for path in paths
            if any(self._counts(path, row) for row in self._rows[path])
        ]

    def count(self) -> int:
        total = sum(map(len, self._rows.values()))
        return total - sum(not self._counts(p, row) for p in self._outside for row in self._rows[p])

    def addresses(self) -> set[str]:
        """The `address_key` of every player and referee."""
        return {str(key) for key, places in self._places_by(ADDRESSES).items() if places}

    def refresh(self, path: str) -> None:
        """Take in a file that was written, created or deleted since the scan."""
        path = self._known_as(path)
        for kind, places in self._places.items():
            for number, row in enumerate(self._rows.get(path, ())):
                for key in row[kind]:
                    del places[key][path, number]
        ids_inside = self._ids_inside
        if path not in self._outside:
            ids_inside.subtract(row[1][0] for row in self._rows.get(path, ()))
        rows = self._index.examined(path)
        if rows is None:
            self._rows.pop(path, None)
            self._outside.discard(path)
            return
        if path not in self._rows and not path.startswith(self._root):
            self._outside.add(path)
        self._rows[path] = rows
        if path not in self._outside:
            ids_inside.update(row[1][0] for row in rows)
        for kind, places in self._places.items():
            _enter(places, kind, [(path, rows)])

    @cached_property
    def _rows(self) -> dict[str, tuple[Row, ...]]:
        """By absolute path."""
        found = _stamps_in(self._root, is_deep=bool(self.folder))
        seen = set()

        @cache
        def prefixes(folder: str) -> tuple[str, str]:
            absolute = os.path.join(os.path.abspath(folder), "")
            return absolute, self._inside(absolute)

        for given in self._elsewhere:
            folder, name = os.path.split(given)
            absolute, inside = prefixes(folder)
            if given in found or inside + name in found:
                continue
            status = status_of_file(path := absolute + name)
            if status and (identity := (status.st_dev, status.st_ino or path)) not in seen:
                seen.add(identity)
                found[path] = stamp_of(status)
                self._outside.add(path)
        rows = self._index.summaries(found)
        self._outside &= rows.keys()
        return rows

    @cached_property
    def _ids_inside(self) -> Counter[str | None]:
        inside = (rows for path, rows in self._rows.items() if path not in self._outside)
        return Counter(row[1][0] for rows in inside for row in rows)

    def _places_by(self, kind: int) -> _Places:
        if kind not in self._places:
            self._places[kind] = _enter({}, kind, self._rows.items())
        return self._places[kind]

    def _with(self, kind: int, key: object, only_open: bool = False) -> list[GameEntry]:
        self._searches += 1
        if kind in self._places or self._searches > _SEARCHES_BEFORE_A_TABLE:
            found = [(p, self._rows[p][at]) for p, at in self._places_by(kind).get(key, ())]
        else:
            found = [(p, row) for p, rows in self._rows.items() for row in rows if key in row[kind]]
        return [
            unpacked(self._shown(path), row)
            for path, row in found
            if (row[0][0] or not only_open) and self._counts(path, row)
        ]

    def _counts(self, path: str, row: Row) -> bool:
        if path not in self._outside or row[1][0] is None:
            return True
        return not self._ids_inside.get(row[1][0])

    def _shown(self, path: str) -> str:
        """The path as the user would write it, who has named the folder."""
        if path.startswith(self._root) and path not in self._outside:
            return os.path.join(self.folder, path[len(self._root) :])
        return path

    def _known_as(self, path: str) -> str:
        """The path under which the scan has met this file, or would, whatever links lead to it."""
        path = os.path.abspath(path)
        if path in self._rows:
            return path
        real = self._inside(os.path.realpath(path))
        return real if real in self._rows else self._inside(path)

    def _inside(self, path: str) -> str:
        """As a path below the folder, if that is where its own folder really is."""
        folder, name = os.path.split(path)
        real, root = (
            os.path.join(self._real(folder), name),
            os.path.join(self._real(self._root), ""),
        )
        return self._root + real[len(root) :] if real.startswith(root) else path


def _enter(places: _Places, kind: int, files: Iterable[tuple[str, tuple[Row, ...]]]) -> _Places:
    for path, rows in files:
        for number, row in enumerate(rows):
            for key in row[kind]:
                places.setdefault(key, {})[path, number] = None
    return places


def _stamps_in(folder: str, *, is_deep: bool) -> dict[str, int]:
    """Hidden files and folders hold drafts, journals and the old versions of sync programs."""
    names, folders = [], set()
    with suppress(OSError), os.scandir(folder) as listing:
        for entry in listing:
            if entry.name[0] != "." and entry.name != "__MACOSX":
                names.append(entry.name)
                if entry.is_dir(follow_symlinks=False):
                    folders.add(entry.name)
    stamps: dict[str, int] = {}
    for name in sorted(names):
        if name in folders:
            stamps |= _stamps_in(folder + name + os.sep, is_deep=True) if is_deep else {}
        elif name[-4:].lower() == ".ldn" and (status := status_of_file(path := folder + name)):
            stamps[path] = stamp_of(status)
    return stamps
