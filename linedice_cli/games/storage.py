"""Pick a game from a file, check it, and write it back with all else in the file kept."""

import io
import re
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, nullcontext
from itertools import islice
from typing import IO, NamedTuple

from ..errors import Caution, NotationError, UsageError, about_file
from ..i18n import Message
from ..notation.decoding import text_blocks
from ..notation.reader import read_record
from ..notation.record import GameRecord, replay, write
from ..notation.text import Kind, Piece, Section, pieces, sections, tidy
from ..store import files

_GAME_TAG = r'(?i)\[\W{0,20}game[^\w"“-„«»]*["“-„«»]([^"“”«»]{1,80})["“”«»]'


class GameRef(NamedTuple):
    """A game as a user names it: a file, and its place or id if the file holds several."""

    path: str
    game: str | None = None

    def __str__(self) -> str:
        return self.path + (f" --game {self.game}" if self.game else "")


class Loaded(NamedTuple):
    ref: GameRef
    record: GameRecord
    piece: Piece
    next_line: Piece | None
    piped: bytes | None = None
    """All of standard input, which cannot be read a second time."""


class Change(NamedTuple):
    loaded: Loaded
    after: GameRecord
    piped: bytes | None = None
    """For standard input, the whole changed text."""


def check(section: Section) -> GameRecord:
    """The section's game, replayed and with its seal verified. Raises its first fault."""
    parsed = read_record(section)
    piece = section.piece
    assert piece
    if parsed.header.seal is None:
        return replay(parsed, piece)
    from ..seal.signatures import replay_sealed

    return replay_sealed(parsed, piece)


def parse(text: str) -> GameRecord:
    """The one game in `text`."""
    data = text.encode(errors="replace")
    return check(_pick(sections(text_blocks(io.BytesIO(data))), None))


def claimed_id(section: Section) -> str | None:
    """The id that a record seems to have, found cheaply and even if the record is invalid."""
    found = re.search(_GAME_TAG, section.piece.text) if section.piece else None
    return tidy(found[1]) if found else None


def read_section(ref: GameRef, piped: bytes | None = None) -> Section:
    """The named record, valid or not."""
    with about_file(ref.path), _opened(ref, piped) as stream:
        return _pick(sections(text_blocks(stream)), ref.game)


def load(ref: GameRef) -> Loaded:
    piped = sys.stdin.buffer.read() if ref.path == files.STDIN else None
    section = read_section(ref, piped)
    with about_file(ref.path):
        record = check(section)
    assert section.piece
    return Loaded(ref, record, section.piece, section.next_line, piped)


def overwrite(ref: GameRef, record: GameRecord) -> None:
    """Put a game in the place of the named record, even an invalid one. The caller has the lock."""
    piece = read_section(ref).piece
    written = write(record)
    files.rewrite(
        ref.path, _with_record(ref, None, piece, written) if piece else [written.encode()]
    )


def change(
    ref: GameRef, edit: Callable[[GameRecord], GameRecord | None], *, dry_run: bool = False
) -> Change:
    """Load a game under its file's lock, and save what `edit` makes of it, unless that is None."""
    if dry_run or ref.path == files.STDIN:
        return _change(ref, edit, dry_run)
    with files.locked(ref.path):
        return _change(ref, edit, dry_run)


def _change(ref: GameRef, edit: Callable[[GameRecord], GameRecord | None], dry_run: bool) -> Change:
    loaded = load(ref)
    with about_file(ref.path):
        after = edit(loaded.record)
        if after is None:
            return Change(loaded, loaded.record)
        written = write(after)
        if loaded.next_line:
            _require_prose(loaded.next_line, after)
    if dry_run:
        return Change(loaded, after)
    chunks = _with_record(ref, loaded.piped, loaded.piece, written)
    if loaded.piped is not None:
        return Change(loaded, after, b"".join(chunks))
    files.rewrite(ref.path, chunks)
    return Change(loaded, after)


def _require_prose(line: Piece, after: GameRecord) -> None:
    """A note such as "4.S was my plan" would turn into a stray move once die 4 is next."""
    from ..notation.parser import is_lost_move

    if is_lost_move(line.text, after.game.number):
        raise NotationError(Message("load.note-would-be-a-move"), place=line.place(0))


def _opened(ref: GameRef, piped: bytes | None) -> AbstractContextManager[IO[bytes]]:
    return files.opened(ref.path) if piped is None else io.BytesIO(piped)


def _with_record(ref: GameRef, piped: bytes | None, old: Piece, written: str) -> Iterator[bytes]:
    with _opened(ref, piped) as stream:
        yield from spliced(pieces(text_blocks(stream)), lambda p: written if p == old else None)


def spliced(parts: Iterable[Piece], new_text: Callable[[Piece], str | None]) -> Iterator[bytes]:
    """The file's bytes, with each record that gets a new text set on lines of its own."""
    at_line_start, after_record = True, False
    for piece in parts:
        text = new_text(piece)
        is_record = text is not None
        if text is None:
            text = piece.text.lstrip(" \t").removeprefix("\n") if after_record else piece.text
        elif not at_line_start:
            text = "\n" + text
        at_line_start = text.endswith("\n") if text else at_line_start
        after_record = is_record
        yield text.encode()


def _pick(found: Iterator[Section], game: str | None) -> Section:
    if game is None:
        first, *more = islice(found, 2)
        if more and first.piece:
            raise UsageError(Message("load.several-games", games=2 + sum(1 for _ in found)))
        return first
    by_id = []
    count = 0
    for count, section in enumerate(found, 1):
        if str(count) == game:
            return section
        if claimed_id(section) == game:
            by_id.append((count, section))
    if len(by_id) == 1:
        return by_id[0][1]
    if by_id:
        places = tuple(str(place) for place, _ in by_id)
        raise UsageError(Message("load.same-id", places=places, game=game))
    raise UsageError(Message("load.no-such-place", game=game, last=count))


# Rewrite files in canonical form.


Warn = Callable[[Caution], None]


def format_file(path: str, warn: Warn, *, check_only: bool = False) -> bool:
    """Whether the file was not canonical. One with an invalid record is left as it is."""
    lock: AbstractContextManager[None] = nullcontext() if check_only else files.locked(path)
    with lock:
        with files.opened(path) as stream:
            _check_all(path, stream, warn)
        with files.opened(path) as old:
            differs = any(old.read(len(chunk)) != chunk for chunk in _canonical_file(path))
            differs = differs or bool(old.read(1))
        if differs and not check_only:
            files.rewrite(path, _canonical_file(path))
    return differs


def format_bytes(data: bytes, warn: Warn) -> bytes:
    _check_all(files.STDIN, io.BytesIO(data), warn)
    return b"".join(spliced(pieces(text_blocks(io.BytesIO(data))), _canonical))


def _check_all(path: str, stream: IO[bytes], warn: Warn) -> None:
    with about_file(path):
        for section in sections(text_blocks(stream)):
            for caution in check(section).cautions:
                if caution.code == "unclosed":
                    warn(caution)


def _canonical_file(path: str) -> Iterator[bytes]:
    with files.opened(path) as stream:
        yield from spliced(pieces(text_blocks(stream)), _canonical)


def _canonical(piece: Piece) -> str | None:
    return write(check(Section(piece))) if piece.kind is Kind.RECORD else None
