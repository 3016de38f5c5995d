"""Any number of games as a table to search, kept in an index so that only changed files are read.

Games are stored by column, each as one string with a line for each game, so a search unpacks only
the columns that it asks about. Small files are stored in bundles, since a row of the index for each
would cost more than the search.
"""

import json
import os
import zlib
from bisect import bisect_right
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import cache, cached_property
from itertools import accumulate, groupby, islice
from operator import itemgetter
from typing import NamedTuple

from ..draw.screen import ruling_of, status_of
from ..errors import FileError, LineDiceError, UsageError
from ..i18n import Message, Text
from ..notation.compare import likeness
from ..notation.path import shape_of
from ..notation.record import GameRecord
from ..notation.text import Section, meaning
from ..rules.faces import CURVES, Move, spelled
from ..rules.game import GameState, folded, spell_hand
from ..store import files
from ..store.index import JOINT, FileIndex, joined, stamp_of, status_of_file
from .creation import date_from
from .storage import check, sections_in
from .validation import Found, checked, facts_of, game_files

# No record's text can hold these.
BETWEEN, WITHIN = "\t", "\x1f"
ANY_WAY = "*"
_FILES_IN_A_BUNDLE = 61
_LARGE_FILE = 1 << 15


class _Bundle(NamedTuple):
    key: str
    """In the index."""
    files: list[str]
    """As the user knows them."""
    stamp: int
    """0 for what is no regular file."""
    size: int


class GameColumns(NamedTuple):
    """What is known of a valid game. A column is named by its field."""

    file: str
    """Its place in its bundle."""
    number: str
    """The game's place in its file. Empty if it is alone there."""
    id: str
    players: str
    """Each player's name and address, with `WITHIN` between them and `BETWEEN` the players."""
    status: str
    ending: str
    winner: str
    """A seat."""
    date: str
    """In ISO form."""
    tags: str
    """Each as `tag_key` writes it."""
    dice: str
    """Those that players laid and that are on the table, as they lie, each followed by a space."""
    ways: str
    """For each of `dice`, the way that the path leaves it, or `ANY_WAY` if that was still open."""
    seats: str
    """For each of `dice`, who laid it."""
    shape: str
    likeness: str
    length: str
    """The number of turns."""
    state: str
    """The sentences on how the game stands, as stored messages."""


_Summary = tuple[int, int, bool, bytes, tuple[str, ...]]
"""Of a bundle: how many games are valid and invalid, whether any is open, JSON, and columns."""
Progress = Callable[[int, float], None]
"""Gets the number of games read, and the share of all files that is done."""


def tag_key(name: str, text: str) -> str:
    return f"{BETWEEN}{folded(name)}{WITHIN}{folded(meaning(text))}{BETWEEN}"


class Archive:
    """The valid games in files and folders, in order. A game is known by its row."""

    def __init__(self, paths: Iterable[str], progress: Progress | None = None) -> None:
        self.faults: list[FileError] = []
        """Of the files and folders that cannot be read."""
        self._progress, self._games_read = progress, 0
        self._piped: dict[str, list[Section]] = {}
        self._columns: dict[str, list[str]] = {}
        paths = list(paths)
        self._bundles = {bundle.key: bundle for bundle in self._bundles_in(paths)}
        index = FileIndex(_scope(paths), self._summary, itemgetter(2), "archives")
        stamps = {key: bundle.stamp for key, bundle in self._bundles.items() if bundle.stamp}
        known = index.summaries(stamps) if stamps else {}
        self.trouble = index.trouble
        self._files = [bundle.files for bundle in self._bundles.values()]
        self._summaries = [known.get(key) or self._unindexed(key) for key in self._bundles]
        self._starts = [0, *accumulate(summary[0] for summary in self._summaries)]

    def __len__(self) -> int:
        return self._starts[-1]

    @property
    def invalid(self) -> int:
        return sum(summary[1] for summary in self._summaries)

    def column(self, name: str) -> list[str]:
        if name not in self._columns:
            at = GameColumns._fields.index(name)
            texts = [summary[4][at] for summary in self._summaries if summary[0]]
            self._columns[name] = "\n".join(texts).split("\n") if texts else []
        return self._columns[name]

    def file(self, row: int) -> str:
        return self._files[self._bundle_of(row)][int(self.column("file")[row])]

    def json_lines(self, rows: Iterable[int]) -> Iterator[str]:
        """What `validate --json` says of each, with its moves, hands and tags."""
        for bundle, in_bundle in groupby(rows, self._bundle_of):
            lines = zlib.decompress(self._summaries[bundle][3]).split(b"\n")
            for row in in_bundle:
                rest = lines[row - self._starts[bundle]][1:].decode()
                yield f'{{"file": {json.dumps(self.file(row))}, {rest}'

    def records(self, rows: Iterable[int]) -> Iterator[GameRecord]:
        """Read from their files again."""
        numbers = self.column("number")
        for path, in_file in groupby(rows, self.file):
            wanted = {int(numbers[row] or 1) for row in in_file}
            for number, section in enumerate(islice(self._sections(path), max(wanted)), 1):
                if number in wanted:
                    yield checked(Found(path, number, section))

    def _bundle_of(self, row: int) -> int:
        return bisect_right(self._starts, row) - 1

    def _sections(self, path: str) -> Iterable[Section]:
        return self._piped[path] if path in self._piped else sections_in(path)

    def _bundles_in(self, paths: list[str]) -> Iterator[_Bundle]:
        seen = set[str]()
        for given in paths:
            root = "" if given == files.STDIN else os.path.realpath(given)
            found, prefix = [given], given
            if os.path.isdir(root):
                listed = list(game_files(given))
                found = [path for path in listed if type(path) is str]
                self.faults += [fault for fault in listed if isinstance(fault, FileError)]
                root, prefix = os.path.join(root, ""), os.path.join(given, "")
            real = [path.replace(prefix, root, 1) for path in found]
            if len(paths) > 1:
                fresh = [at for at, path in enumerate(real) if path not in seen]
                found, real = [found[at] for at in fresh], [real[at] for at in fresh]
                seen.update(real)
            yield from _bundled(found, real)

    def _unindexed(self, key: str) -> _Summary:
        """For a pipe, which can be read only once, and for files of which one cannot be read."""
        for path in self._bundles[key].files:
            try:
                self._piped[path] = list(sections_in(path))
            except FileError as error:
                self._piped[path] = []
                self.faults.append(error)
        return self._summary(key)

    def _summary(self, key: str) -> _Summary:
        games, facts, invalid, is_open, read = [], [], 0, False, 0
        for file, path in enumerate(self._bundles[key].files):
            sections = list(self._sections(path))
            for number, section in enumerate(sections, 1):
                try:
                    record = check(section)
                except LineDiceError:
                    invalid += 1
                else:
                    games.append(_columns(file, number if len(sections) > 1 else None, record))
                    facts.append(_json_of(Found(path, number, section), record))
                    is_open |= not record.game.is_over
                self._games_read += 1
                read += len(section.piece.text) if section.piece else 0
                if self._progress and not self._games_read % 100:
                    before, total = self._bytes_before
                    self._progress(self._games_read, (before[key] + read) / (total or read + 1))
        packed = zlib.compress("\n".join(facts).encode(), 1)
        return len(games), invalid, is_open, packed, tuple(map("\n".join, zip(*games, strict=True)))

    @cached_property
    def _bytes_before(self) -> tuple[dict[str, int], int]:
        *starts, total = 0, *accumulate(bundle.size for bundle in self._bundles.values())
        return dict(zip(self._bundles, starts, strict=True)), total


def _bundled(found: list[str], real: list[str]) -> Iterator[_Bundle]:
    """Some files stand alone, and so end a bundle: large or odd ones, and one in so many.

    Their own stamps pick those, so a new or changed file disturbs no bundle but its neighbours.
    """
    start, size, stamps = 0, 0, list[int]()
    for at, path in enumerate([*real, ""]):
        status = status_of_file(path)
        stamp = stamp_of(status) if status else 0
        if status and stamp % _FILES_IN_A_BUNDLE and status.st_size < _LARGE_FILE:
            stamps.append(stamp)
            size += status.st_size
            continue
        if stamps:
            yield _Bundle(JOINT.join(real[start:at]), found[start:at], joined(stamps), size)
        if at < len(real):
            yield _Bundle(path, [found[at]], stamp, status.st_size if status else 0)
        start, size, stamps = at + 1, 0, []


def _scope(paths: list[str]) -> str:
    """Several paths share one index by their folder, since a shell's pattern keeps changing."""
    real = [os.path.realpath(path) for path in paths]
    return real[0] if len(real) == 1 else f"{os.path.dirname(os.path.commonprefix(real))} several"


def _columns(file: int, number: int | None, record: GameRecord) -> GameColumns:
    header, game, outcome = record.header, record.game, record.game.outcome
    tags = [*header.tags, *(("Rules", word) for word in game.setup.rule_words)]
    tags += [("Game", header.id)] if header.id else []
    return GameColumns(
        str(file),
        str(number or ""),
        header.id or "",
        BETWEEN.join([f"{name}{WITHIN}{mail or ''}" for name, mail, _ in game.setup.players]),
        record.status,
        outcome.ending.value if outcome else "",
        str(outcome.winner) if outcome else "",
        _iso(header.tag("Date") or ""),
        "".join([tag_key(*tag) for tag in tags]),
        " ".join(
            [*[spelled(way.move) for _, way in game.table.dice[bool(game.setup.start) :]], ""]
        ),
        _ways(game)[bool(game.setup.start) :],
        "".join(["012345"[turn.seat] for turn in game.laid]),
        shape_of(game.table),
        likeness(record),
        str(len(game.turns) + record.ends_off_the_table),
        _stored(status_of(record), ruling_of(record)),
    )


def _ways(game: GameState) -> str:
    dice = game.table.dice
    first_curve = next((at for at, (_, w) in enumerate(dice) if w.move.face in CURVES), len(dice))
    undecided = min(max(first_curve, 1), len(dice))
    return ANY_WAY * undecided + "".join([way.leaving for _, way in dice[undecided:]])


@cache
def _iso(text: str) -> str:
    with suppress(UsageError):
        return date_from(text).isoformat()
    return ""


def _stored(*sentences: Text | None) -> str:
    return json.dumps([one.stored() for one in sentences if isinstance(one, Message)])


def _json_of(found: Found, record: GameRecord) -> str:
    setup, facts = record.header.setup, facts_of(found, record)
    del facts["file"]
    facts["moves"] = [spelled(e) if type(e) is Move else str(e) for _, e, _, _ in record.game.turns]
    facts["hands"] = [spell_hand(p.hand) for p in setup.players if p.hand] or None
    facts["tags"] = {name: record.header.tag(name) for name, _ in record.header.tags}
    return json.dumps(facts)
