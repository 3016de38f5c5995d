"""Which puzzles I have solved. Nothing that happens to this file keeps anybody from a puzzle."""

import json
import os
from contextlib import suppress
from typing import NamedTuple, TypedDict

from ..errors import FileError
from ..folders import data_folder
from ..i18n import Message, Text
from . import files

VERSION = 1


class PuzzleProgress(NamedTuple):
    """Sets of the puzzles' keys. One that is in both was solved after a slip."""

    solved: frozenset[str] = frozenset()
    failed: frozenset[str] = frozenset()


class _Versioned(TypedDict):
    version: int


class _Stored(_Versioned):
    solved: frozenset[str]
    failed: frozenset[str]


class _Damaged(Exception):
    pass


def progress_file() -> str:
    return os.path.join(data_folder(), "puzzles.json")


def load_progress() -> tuple[PuzzleProgress, Text | None]:
    """With a warning, and empty, if the file cannot be used."""
    path = progress_file()
    try:
        return _read(path), None
    except _Damaged:
        return PuzzleProgress(), Message("progress.damaged", file=path)
    except FileError as error:
        return PuzzleProgress(), Message("progress.not-read", file=path, reason=error.text)


def add_progress(news: PuzzleProgress) -> Text | None:
    """Add to what is stored. Returns a warning if that cannot be done."""
    path = progress_file()
    try:
        files.make_folder(data_folder(), private=True)
        files.create(path, _encoded(PuzzleProgress()))
        with files.locked(path):
            try:
                old = _read(path)
            except _Damaged:
                old = PuzzleProgress()
                with suppress(FileError), files.opened(path) as damaged:
                    files.replace(f"{path}.damaged", damaged)
            both = PuzzleProgress(old.solved | news.solved, old.failed | news.failed)
            files.rewrite(path, [_encoded(both)])
    except FileError as error:
        return Message("progress.not-saved", file=path, reason=error.text)
    return None


def _read(path: str) -> PuzzleProgress:
    if not os.path.lexists(path):
        return PuzzleProgress()
    import msgspec

    data = files.read(path)
    try:
        # A newer file may hold anything else.
        if msgspec.json.decode(data, type=_Versioned)["version"] > VERSION:
            raise FileError(Message("progress.newer"))
        stored = msgspec.json.decode(data, type=_Stored)
    except (msgspec.DecodeError, UnicodeError, RecursionError):
        raise _Damaged from None
    return PuzzleProgress(stored["solved"], stored["failed"])


def _encoded(progress: PuzzleProgress) -> bytes:
    solved, failed = map(sorted, progress)
    return json.dumps({"version": VERSION, "solved": solved, "failed": failed}).encode() + b"\n"
