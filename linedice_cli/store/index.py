"""What is known of each game file, so that only changed files are read. It is only a cache.

An index is two files, each under a checksum, read whole and replaced whole. So any damage shows,
and runs that overlap need no lock: each works from its own copy, and every row names the state of
the file that it describes.
"""

import marshal
import os
import stat
import sys
import time
import zlib
from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import Any, Generic, TypeVar

from .. import __version__, folders
from ..errors import FileError
from ..i18n import Message
from . import files

Summary = TypeVar("Summary")

# Both are part of the file's name, so that no release ever opens another's index.
_FORMAT = 3
_WRITER = f"{_FORMAT} {__version__} {sys.implementation.cache_tag}"
_MOST_FILES = 60
JOINT = "\0"
"""Between the paths of files that share one summary. The index takes that for a path."""
# The coarsest file systems count in steps of two seconds, and may give two edits the same time.
_SETTLING_NANOSECONDS = 3 * 10**9
_HAS_CHANGE_TIME = os.name != "nt"


class FileIndex(Generic[Summary]):
    """A summary of each file, made of strings, bytes, numbers and tuples.

    `summarise` reads a file. One that `is_watched` is likely to change. On Windows, which lets all
    of a file's times be put back, its bytes are compared in every run.
    """

    def __init__(
        self,
        scope: str,
        summarise: Callable[[str], Summary],
        is_watched: Callable[[Summary], bool],
        folder: str = "games",
    ) -> None:
        self._scope, self._summarise, self._is_watched = scope, summarise, is_watched
        name = f"{zlib.crc32(os.fsencode(f'{_WRITER} {scope}')):08x}"
        self._stem = os.path.join(folders.cache_folder(), folder, name)
        self.trouble: Message | None = None
        self._settled: dict[str, tuple[int, int, Summary]] = {}
        """By path: the file's stamp, the checksum of its bytes, and its summary."""
        self._watched: dict[str, tuple[int, int, Summary]] = {}
        """The same, of the watched and the new files, so that a move rewrites only these.

        A stamp that cannot be trusted is 0.
        """

    def summaries(self, stamps: Mapping[str, int]) -> dict[str, Summary]:
        """Of these files, which are all that there are now. Unreadable ones are left out."""
        stored = {ending: self._stored(self._stem + ending) for ending in (".index", ".watched")}
        self._settled, self._watched = settled, watched = [*map(dict, stored.values())]
        summaries = {}
        try:
            for path, stamp in stamps.items():
                row = settled.get(path) or watched.get(path)
                if row and row[0] == stamp:
                    summaries[path] = row[2]
                elif (summary := self.examined(path)) is not None:
                    summaries[path] = summary
            for rows in (settled, watched):
                for path in [path for path in rows if path not in summaries]:
                    del rows[path]
        finally:
            # Also when interrupted, so that a long first reading is not begun again.
            for ending, rows in zip(stored, (settled, watched), strict=True):
                if rows != stored[ending]:
                    self._save(self._stem + ending, rows)
        return summaries

    def examined(self, path: str) -> Summary | None:
        """The summary of one file as its bytes are now."""
        settled, watched = self._settled.pop(path, None), self._watched.pop(path, None)
        row = settled or watched
        paths = path.split(JOINT)
        statuses = list(filter(None, map(status_of_file, paths)))
        if len(statuses) < len(paths):
            return None
        age = time.time_ns() - max(max(one.st_mtime_ns, one.st_ctime_ns) for one in statuses)
        try:
            checksum = joined(list(map(_checksum, paths)))
            summary = row[2] if row and row[1] == checksum else self._summarise(path)
        except FileError:
            return None
        stamp = joined(list(map(stamp_of, statuses))) if age > _SETTLING_NANOSECONDS else 0
        if stamp and not self._is_watched(summary):
            self._settled[path] = stamp, checksum, summary
        else:
            self._watched[path] = stamp if _HAS_CHANGE_TIME else 0, checksum, summary
        return summary

    def _stored(self, path: str) -> dict[str, Any]:
        try:
            with open(path, "rb", buffering=0) as file:
                seal, data = file.read(4), file.read()
        except OSError:
            return {}
        if seal == zlib.crc32(data).to_bytes(4):
            with suppress(EOFError, ValueError, TypeError):
                writer, scope, rows = marshal.loads(data)
                return dict(rows) if (writer, scope) == (_WRITER, self._scope) else {}
        try:
            files.patiently(os.replace, path, aside := f"{path}.damaged")
            self.trouble = Message("index.damaged", path=aside)
        except OSError:
            self.trouble = Message("index.damaged-and-stuck", path=path)
        return {}

    def _save(self, path: str, rows: dict[str, Any]) -> None:
        data = marshal.dumps((_WRITER, self._scope, rows))
        folder = os.path.dirname(path)
        with suppress(FileError, OSError):
            if not os.path.exists(path):
                files.make_folder(folder, private=True)
                _drop_the_oldest(folder)
            files.replace(path, [zlib.crc32(data).to_bytes(4), data], private=True)


def status_of_file(path: str) -> os.stat_result | None:
    """None for anything but a file: reading a pipe would wait for ever."""
    try:
        status = os.stat(path)
    except (OSError, ValueError):
        return None
    return status if stat.S_ISREG(status.st_mode) else None


def stamp_of(status: os.stat_result) -> int:
    """A number that changes with the file. The hash of numbers is the same in every run."""
    return hash((status.st_size, status.st_mtime_ns, status.st_ctime_ns, status.st_ino))


def joined(numbers: list[int]) -> int:
    """The stamp or checksum of several files, from theirs."""
    return numbers[0] if len(numbers) == 1 else hash(tuple(numbers))


def _checksum(path: str) -> int:
    checksum = 0
    with files.opened(path) as file:
        while block := file.read(1 << 16):
            checksum = zlib.crc32(block, checksum)
    return checksum


def _drop_the_oldest(folder: str) -> None:
    """Each folder that was ever searched has an index, and so has each release."""
    with suppress(OSError), os.scandir(folder) as listing:
        for old in sorted(listing, key=lambda entry: -entry.stat().st_mtime)[_MOST_FILES:]:
            os.unlink(old.path)
