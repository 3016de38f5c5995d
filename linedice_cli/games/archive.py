"""Any number of games as a table to search, kept in an index so that only changed files are read.

A file's games are stored by column, each as one string with a line for each game. So a search
unpacks only the columns that it asks about.
"""

import json
import os
import zlib
from bisect import bisect_right
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import cache, cached_property
from itertools import accumulate, groupby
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
from ..store.index import FileIndex, stamp_of, status_of_file
from .creation import date_from
from .storage import check, sections_in
from .validation import Found, checked, facts_of, game_files

# No record's text can hold these.
BETWEEN, WITHIN = "\t", "\x1f"
ANY_WAY = "*"


class GameColumns(NamedTuple):
    """What is known of a valid game. A column is named by its field."""

    number: str
    """The game's place in its file."""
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
"""Of a file: its valid and its invalid games, whether any is open, their JSON, and the columns."""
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
        self._sizes: dict[str, int] = {}
        self._piped: dict[str, list[Section]] = {}
        self._columns: dict[str, list[str]] = {}
        paths = list(paths)
        shown = dict(self._files_in(paths))
        stamps = {}
        for path in shown:
            if status := status_of_file(path):
                stamps[path], self._sizes[path] = stamp_of(status), status.st_size
        # Windows lets every time of a file be put back, so there open games are always compared.
        index = FileIndex(
            _scope(paths), self._summary, lambda one: os.name == "nt" and one[2], "archives"
        )
        known = index.summaries(stamps) if stamps else {}
        self.trouble = index.trouble
        self._paths: list[str] = []
        self._summaries: list[_Summary] = []
        for path, name in shown.items():
            try:
                self._summaries.append(known.get(path) or self._summary_of_stream(name))
                self._paths.append(name)
            except FileError as error:
                self.faults.append(error)
        self._starts = [0, *accumulate([summary[0] for summary in self._summaries])]

    def __len__(self) -> int:
        return self._starts[-1]

    @property
    def invalid(self) -> int:
        return sum([summary[1] for summary in self._summaries])

    def column(self, name: str) -> list[str]:
        if name not in self._columns:
            at = GameColumns._fields.index(name)
            texts = [summary[4][at] for summary in self._summaries if summary[0]]
            self._columns[name] = "\n".join(texts).split("\n") if texts else []
        return self._columns[name]

    def place(self, row: int) -> tuple[str, str | None]:
        """The file, and the game's number in it if it has several."""
        file = self._file_of(row)
        is_alone = sum(self._summaries[file][:2]) == 1
        return self._paths[file], None if is_alone else self.column("number")[row]

    def json_lines(self, rows: Iterable[int]) -> Iterator[str]:
        """What `validate --json` says of each, with its moves, hands and tags."""
        for file, in_file in groupby(rows, self._file_of):
            lines = zlib.decompress(self._summaries[file][3]).split(b"\n")
            start = f'{{"file": {json.dumps(self._paths[file])}, '
            yield from (start + lines[row - self._starts[file]][1:].decode() for row in in_file)

    def records(self, rows: Iterable[int]) -> Iterator[GameRecord]:
        """Read from their files again."""
        numbers = self.column("number")
        for file, in_file in groupby(rows, self._file_of):
            path, wanted = self._paths[file], {int(numbers[row]) for row in in_file}
            for number, section in enumerate(self._piped.get(path) or sections_in(path), 1):
                if number in wanted:
                    yield checked(Found(path, number, section))
                    wanted.remove(number)
                if not wanted:
                    break

    def _file_of(self, row: int) -> int:
        return bisect_right(self._starts, row) - 1

    def _files_in(self, paths: list[str]) -> Iterator[tuple[str, str]]:
        """Each file's real path, so that it counts once, and the path that the user knows."""
        for given in paths:
            real = "" if given == files.STDIN else os.path.realpath(given)
            if not os.path.isdir(real):
                yield real, given
                continue
            root, skipped = os.path.join(real, ""), len(os.path.join(given, ""))
            for path in game_files(given):
                if isinstance(path, str):
                    yield root + path[skipped:], path
                else:
                    self.faults.append(path)

    def _summary_of_stream(self, path: str) -> _Summary:
        """For a pipe, which can be read only once. It also raises the fault of a missing file."""
        self._piped[path] = list(sections_in(path))
        return self._summary(path)

    def _summary(self, path: str) -> _Summary:
        games, facts, invalid, is_open, read = [], [], 0, False, 0
        for number, section in enumerate(self._piped.get(path) or sections_in(path), 1):
            try:
                record = check(section)
            except LineDiceError:
                invalid += 1
            else:
                games.append(_columns(number, record))
                facts.append(_json_of(Found(path, number, section), record))
                is_open |= not record.game.is_over
            self._games_read += 1
            read += len(section.piece.text) if section.piece else 0
            if self._progress and not self._games_read % 100:
                before, total = self._bytes_before
                self._progress(self._games_read, (before.get(path, 0) + read) / (total or read + 1))
        packed = zlib.compress("\n".join(facts).encode(), 1)
        return len(games), invalid, is_open, packed, tuple(map("\n".join, zip(*games, strict=True)))

    @cached_property
    def _bytes_before(self) -> tuple[dict[str, int], int]:
        *starts, total = 0, *accumulate(self._sizes.values())
        return dict(zip(self._sizes, starts, strict=True)), total


def _scope(paths: list[str]) -> str:
    """Several paths share one index by their folder, since a shell's pattern keeps changing."""
    real = [os.path.realpath(path) for path in paths]
    return real[0] if len(real) == 1 else f"{os.path.dirname(os.path.commonprefix(real))} several"


def _columns(number: int, record: GameRecord) -> GameColumns:
    header, game, outcome = record.header, record.game, record.game.outcome
    tags = [*header.tags, *(("Rules", word) for word in game.setup.rule_words)]
    tags += [("Game", header.id)] if header.id else []
    return GameColumns(
        str(number),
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
