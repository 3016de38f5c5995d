"""Every record in many files, in order, on one core or several, and the report on each."""

import gc
import json
import os
import signal
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import lru_cache
from itertools import chain, islice
from typing import Any, NamedTuple, TypeVar

from ..draw.screen import caution_lines, fault_lines, ruling_of, status_of, trust_of
from ..draw.text import PLAIN, Style
from ..errors import Caution, FileError, LineDiceError, NotationError, Place
from ..i18n import ENGLISH, Language, Message, listed
from ..notation.record import GameRecord
from ..notation.text import Kind, Piece, Section
from ..store import files
from .names import Me
from .storage import check, is_game_file, sections_in

Result = TypeVar("Result")

_BATCH_RECORDS = 200
_BATCH_CHARACTERS = 1 << 18
_NAMED_FILES = 5


class Found(NamedTuple):
    """A record and its place in its file, or the fault that stands in for it."""

    file: str
    number: int
    section: Section | LineDiceError


def game_files(folder: str, passed_over: list[str] | None = None) -> Iterator[str | FileError]:
    """Every `*.ldn` below `folder`, sorted. `passed_over` gathers a few of the other files."""
    try:
        with os.scandir(folder) as listing:
            entries = sorted((entry.name, entry.is_dir(follow_symlinks=False)) for entry in listing)
    except OSError as cause:
        yield FileError.because("read", folder, cause)
        return
    prefix = os.path.join(folder, "")
    for name, is_folder in entries:
        path = prefix + name
        if is_folder:
            yield from () if name == "__MACOSX" else game_files(path, passed_over)
        elif is_game_file(name):
            yield path
        elif passed_over is not None and not name.startswith("._"):
            passed_over.append(path)
            passed_over.sort(key=lambda other: ".ldn" not in other.lower())
            del passed_over[_NAMED_FILES + 1 :]


def files_in(paths: Iterable[str]) -> Iterator[str | LineDiceError]:
    """Files as they are, and the game files of each folder. One that has none is a fault."""
    for given in paths:
        if given == files.STDIN or not os.path.isdir(given):
            yield given
            continue
        passed_over: list[str] = []
        found = game_files(given, passed_over)
        yield next(found, None) or _nothing_found(given, passed_over)
        yield from found


class Records:
    """The records in files and folders, and how far reading them has got."""

    def __init__(self, paths: Iterable[str], *, each_file_once: bool = False) -> None:
        self.paths = list(paths)
        self._read: set[str] | None = set() if each_file_once else None
        self.bytes_read = 0

    def total_bytes(self) -> int:
        total = 0
        for path in files_in(self.paths):
            with suppress(OSError):
                total += os.path.getsize(path) if isinstance(path, str) else 0
        return total

    def __iter__(self) -> Iterator[Found]:
        for path in files_in(self.paths):
            if isinstance(path, str):
                yield from self._in_file(path)
            else:
                yield Found(path.file or "", 1, path)

    def _in_file(self, path: str) -> Iterator[Found]:
        if self._read is not None:
            if (real := os.path.realpath(path)) in self._read:
                return
            self._read.add(real)
        try:
            for number, section in enumerate(sections_in(path), 1):
                self.bytes_read += len(section.piece.text) + 2 if section.piece else 0
                yield Found(path, number, section)
        except FileError as error:
            yield Found(path, 1, error)


def _nothing_found(folder: str, passed_over: list[str]) -> LineDiceError:
    names = tuple(os.path.relpath(path, folder) for path in passed_over[:_NAMED_FILES])
    if len(passed_over) > _NAMED_FILES:
        message = Message("batch.no-record-among-many", names=names)
    elif names:
        message = Message("batch.no-record-among", names=names)
    else:
        message = Message("batch.no-record")
    return NotationError(message, place=Place(1, 1)).in_file(folder)


def in_batches(
    found: Iterable[Found], work: Callable[[Found], Result], jobs: int = 1
) -> Iterator[list[Result]]:
    """`work` on each record. With several jobs it must be picklable, and so must its results."""
    batches = _batches(found)
    first = list(islice(batches, 2 if jobs > 1 else 0))
    if len(first) < 2:
        return (_work_through(work, batch) for batch in chain(first, batches))
    return _in_parallel(chain(first, batches), work, jobs)


def _batches(found: Iterable[Found]) -> Iterator[list[Found]]:
    batch: list[Found] = []
    characters = 0
    for item in found:
        batch.append(item)
        if isinstance(item.section, Section):
            piece, next_line, *_ = item.section
            characters += (len(piece.text) if piece else 0) + (
                len(next_line.text) if next_line else 0
            )
        if len(batch) == _BATCH_RECORDS or characters > _BATCH_CHARACTERS:
            yield batch
            batch, characters = [], 0
    if batch:
        yield batch


def _work_through(work: Callable[[Found], Result], batch: list[Found]) -> list[Result]:
    return [work(item) for item in batch]


def _packed(found: Found) -> tuple[Any, ...]:
    """The usual record as a plain tuple, which pickles many times faster than named ones."""
    match found.section:
        case Section(Piece(Kind.RECORD, text, line, column), None, None, None):
            return found.file, found.number, text, line, column
    return found


def _unpacked(packed: tuple[Any, ...]) -> Found:
    if isinstance(packed, Found):
        return packed
    return Found(packed[0], packed[1], Section(Piece(Kind.RECORD, *packed[2:])))


def _work_through_packed(
    work: Callable[[Found], Result], batch: list[tuple[Any, ...]]
) -> list[Result]:
    return [work(_unpacked(packed)) for packed in batch]


def _in_parallel(
    batches: Iterator[list[Found]], work: Callable[[Found], Result], jobs: int
) -> Iterator[list[Result]]:
    from concurrent.futures import BrokenExecutor, Future, ProcessPoolExecutor

    # Forked workers inherit memory that their collector leaves alone.
    gc.freeze()
    pool = ProcessPoolExecutor(jobs, initializer=_become_worker)
    under_way: deque[Future[list[Result]]] = deque()
    try:
        for batch in batches:
            under_way.append(pool.submit(_work_through_packed, work, [*map(_packed, batch)]))
            if len(under_way) > 3 * jobs:
                yield under_way.popleft().result()
        while under_way:
            yield under_way.popleft().result()
    except BrokenExecutor:
        raise LineDiceError(Message("batch.worker-ended")) from None
    finally:
        pool.shutdown(cancel_futures=True)


def _become_worker() -> None:
    """Leave Ctrl-C to the parent, which shuts the pool down, and end if the parent is killed."""
    import multiprocessing
    import threading

    def follow_parent() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=follow_parent, daemon=True).start()


Report = tuple[int, str | None, list[str]]
"""The exit status that a record alone would give, its result line, and its messages.

A plain tuple, since that comes back from a worker process fastest.
"""


class Reporter(NamedTuple):
    """Turns a found record into its report. Picklable, to run in worker processes."""

    as_json: bool = False
    quiet: bool = False
    strict: bool = False
    style: Style = PLAIN
    me: Me = Me()

    def report(self, found: Found) -> Report:
        try:
            record = checked(found)
        except LineDiceError as error:
            return self._invalid(found, error)
        status = int(self.strict and bool(record.cautions))
        if self.as_json:
            return (status, json.dumps(facts_of(found, record)), [])
        messages = [
            line for c in record.cautions for line in caution_lines(c, found.file, self.style)
        ]
        return (
            status,
            None if self.quiet else _summary(found, record, self.style.language),
            messages,
        )

    def _invalid(self, found: Found, error: LineDiceError) -> Report:
        if isinstance(error, FileError):
            return (2, None, fault_lines(error, self.style))
        if self.as_json:
            facts = {"file": found.file, "index": found.number, "valid": False}
            return (1, json.dumps(facts | {"errors": [_fault(error)], "warnings": []}), [])
        verdict = Message("validate.invalid", file=found.file, game=found.number)
        # A folder without any game has no game to call invalid.
        is_told = not self.quiet and isinstance(found.section, Section)
        result = self.style.language(verdict) if is_told else None
        viewer = self.me.seat_in(error.game.setup) if error.game else None
        return (1, result, fault_lines(error, self.style, viewer))


def checked(found: Found) -> GameRecord:
    """The found record's game. Raises its fault, with the file named."""
    try:
        if isinstance(found.section, LineDiceError):
            raise found.section
        return check(found.section)
    except LineDiceError as error:
        raise error.in_file(found.file) from None


def _summary(found: Found, record: GameRecord, language: Language) -> str:
    header = record.header
    game = f"{found.number} ({header.id})" if header.id else found.number
    names = _names(language, *[player.name for player in header.setup.players])
    count = record.game.number
    line = Message("validate.valid", file=found.file, game=game, names=names, count=count)
    sentences = (line, status_of(record), ruling_of(record), trust_of(record))
    return " ".join(map(language, filter(None, sentences)))


@lru_cache(4096)
def _names(language: Language, *names: str) -> str:
    """The same people meet again and again, and putting a list into words takes a while."""
    return language(listed(names))


def facts_of(found: Found, record: GameRecord) -> dict[str, Any]:
    """What `validate --json` says of a valid record."""
    header, game, seat = record.header, record.game, record.next_seat
    outcome = game.outcome
    return {
        "file": found.file,
        "index": found.number,
        "valid": True,
        "game": header.id,
        "players": [player.name for player in header.setup.players],
        "status": record.status,
        "dice": game.number,
        "next": None if seat is None else game.name(seat),
        "legal": [] if header.is_dealing else [str(move) for move in game.legal_moves()],
        "winner": outcome and game.name(outcome.winner),
        "ending": outcome and outcome.ending,
        "sealed": header.seal is not None,
        "errors": [],
        "warnings": [_fault(caution) for caution in record.cautions],
    }


def _fault(fault: LineDiceError | Caution) -> dict[str, Any]:
    line, column = fault.place[:2] if fault.place else (1, 1)
    return {"code": fault.code, "line": line, "column": column, "message": ENGLISH(fault.text)}
