"""Pick a game from a file, check it, and write it back with all else in the file kept."""

import re
import warnings
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, nullcontext
from itertools import islice
from typing import NamedTuple

from ..errors import Caution, LimitError, NotationError, UsageError, about_file
from ..i18n import Message
from ..notation.decoding import decode, with_line_feeds
from ..notation.reader import read_record
from ..notation.record import GameRecord, replay, write
from ..notation.text import Piece, Section, pieces, sections, tidy
from ..store import files

Warn = Callable[[Caution], None]

_GAME_TAG = r'(?i)\[\W{0,20}game[^\w"“-„«»]*["“-„«»]([^"“”«»]{1,80})["“”«»]'


class GameRef(NamedTuple):
    """A game as a user names it: a file, and its place or id if the file holds several."""

    path: str
    game: str | None = None

    def __str__(self) -> str:
        return self.path + (f" --game {self.game}" if self.game else "")


class FileText(NamedTuple):
    """A whole file, as it was read."""

    path: str
    data: bytes
    text: str

    @classmethod
    def read(cls, path: str) -> "FileText":
        data = files.read(path)
        with about_file(path):
            return cls(path, data, decode(data))

    def rewrite(self, new: bytes) -> None:
        """The caller has the lock. Any encoding but UTF-8 was a guess, so its bytes are kept."""
        as_utf_8 = with_line_feeds(self.data.decode("utf-8-sig", "replace"))
        if as_utf_8 != self.text or "\0" in self.text:
            copy = files.keep_copy(self.path, self.data)
            kept = Message("load.original-kept", file=self.path, copy=copy)
            warnings.warn(UserWarning(kept), stacklevel=1)
        files.rewrite(self.path, [new])

    def with_record(self, old: Piece, written: str) -> bytes:
        return _spliced(pieces(self.text), lambda piece: written if piece == old else None)


class Loaded(NamedTuple):
    ref: GameRef
    record: GameRecord
    piece: Piece
    next_line: Piece | None
    file: FileText

    @property
    def piped(self) -> bytes | None:
        """All of standard input, if the game came from there."""
        return self.file.data if self.ref.path == files.STDIN else None


class Change(NamedTuple):
    loaded: Loaded
    after: GameRecord
    piped: bytes | None = None
    """For standard input, the whole changed text."""


def check(section: Section) -> GameRecord:
    """The section's game, replayed and with its seal verified. Raises its first fault."""
    if section.unreadable:
        raise section.unreadable
    parsed = read_record(section)
    piece = section.piece
    assert piece
    if parsed.header.seal is None:
        return replay(parsed, piece)
    from ..seal.signatures import replay_sealed

    return replay_sealed(parsed, piece)


def parse(text: str) -> GameRecord:
    """The one game in `text`."""
    text = text.encode(errors="replace").decode("utf-8-sig")
    return check(_pick(sections(with_line_feeds(text)), None))


def sections_in(path: str) -> Iterator[Section]:
    """One for each record in a file, and at least one. Raises only `FileError`.

    Whatever else is wrong with the file, `check` raises for the section that it concerns.
    """
    try:
        return sections(FileText.read(path).text)
    except (LimitError, NotationError) as error:
        return iter([Section(None, unreadable=error)])


def is_game_file(name: str) -> bool:
    """Whether a search of a folder takes it. macOS leaves a `._` twin beside each copied file."""
    return name.lower().endswith(".ldn") and not name.startswith("._")


def claimed_id(section: Section) -> str | None:
    """The id that a record seems to have, found cheaply and even if the record is invalid."""
    found = re.search(_GAME_TAG, section.piece.text) if section.piece else None
    return tidy(found[1]) if found else None


def read_section(ref: GameRef) -> Section:
    """The named record, valid or not."""
    with about_file(ref.path):
        return _pick(sections_in(ref.path), ref.game)


def load(ref: GameRef) -> Loaded:
    file = FileText.read(ref.path)
    with about_file(ref.path):
        section = _pick(sections(file.text), ref.game)
        record = check(section)
    assert section.piece
    return Loaded(ref, record, section.piece, section.next_line, file)


def save(loaded: Loaded, after: GameRecord) -> None:
    """Put `after` in the place of a game that was loaded under the lock which the caller holds."""
    loaded.file.rewrite(_file_with(loaded, after))


def overwrite(ref: GameRef, record: GameRecord) -> None:
    """Put a game in the place of the named record, even an invalid one. The caller has the lock."""
    try:
        file = FileText.read(ref.path)
    except NotationError:
        file = FileText(ref.path, files.read(ref.path), "")
    with about_file(ref.path):
        piece = _pick(sections(file.text), ref.game).piece
    written = write(record)
    file.rewrite(file.with_record(piece, written) if piece else written.encode())


def change(
    ref: GameRef, edit: Callable[[GameRecord], GameRecord | None], *, dry_run: bool = False
) -> Change:
    """Load a game under its file's lock, and save what `edit` makes of it, unless that is None."""
    is_piped = ref.path == files.STDIN
    with _lock_unless(dry_run or is_piped, ref.path):
        loaded = load(ref)
        with about_file(ref.path):
            after = edit(loaded.record)
        if after is None:
            return Change(loaded, loaded.record)
        data = _file_with(loaded, after)
        if not (dry_run or is_piped):
            loaded.file.rewrite(data)
    return Change(loaded, after, data if is_piped and not dry_run else None)


def format_file(path: str, warn: Warn, *, check_only: bool = False) -> bool:
    """Whether the file was not canonical. One with an invalid record is left as it is."""
    with _lock_unless(check_only, path):
        file = FileText.read(path)
        data = formatted(file, warn)
        if data != file.data and not check_only:
            file.rewrite(data)
    return data != file.data


def formatted(file: FileText, warn: Warn) -> bytes:
    """The file with each record in canonical form. Raises its first fault."""
    written = {}
    with about_file(file.path):
        for section in sections(file.text):
            record = check(section)
            assert section.piece
            written[section.piece.line, section.piece.column] = write(record)
            for caution in record.cautions:
                if caution.code == "unclosed":
                    warn(caution)
    return _spliced(pieces(file.text), lambda piece: written.get((piece.line, piece.column)))


def _lock_unless(is_only_read: bool, path: str) -> AbstractContextManager[None]:
    return nullcontext() if is_only_read else files.locked(path)


def _file_with(loaded: Loaded, after: GameRecord) -> bytes:
    with about_file(loaded.ref.path):
        written = write(after)
        if loaded.next_line:
            _require_prose(loaded.next_line, after)
    return loaded.file.with_record(loaded.piece, written)


def _require_prose(line: Piece, after: GameRecord) -> None:
    """A note such as "4.S was my plan" would turn into a stray move once die 4 is next."""
    from ..notation.parser import is_lost_move

    if is_lost_move(line.text, after.game.number):
        raise NotationError(Message("load.note-would-be-a-move"), place=line.place(0))


def _spliced(parts: Iterable[Piece], new_text: Callable[[Piece], str | None]) -> bytes:
    """The file's bytes, with each record that gets a new text set on lines of its own."""
    chunks, at_line_start, after_record = [], True, False
    for piece in parts:
        text = new_text(piece)
        is_record = text is not None
        if text is None:
            text = piece.text.lstrip(" \t").removeprefix("\n") if after_record else piece.text
        elif not at_line_start:
            text = "\n" + text
        at_line_start = text.endswith("\n") if text else at_line_start
        after_record = is_record
        chunks.append(text.encode())
    return b"".join(chunks)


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
