"""Whole files: reading, locked and atomic writes, and small JSON documents with a version.

A file is always the old one or the new one, whole.
"""

import json
import os
import re
import stat
import sys
import time
import unicodedata
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from itertools import count
from typing import IO, Any, TypeVar

from ..errors import FileError, LimitError, Place
from ..i18n import Message

STDIN = "-"
MOST_MIB = 512
LOCK_SECONDS = 30
BUSY_SECONDS = 5.0
_KEPT_LOCKED = Message("file.kept-locked")

Result = TypeVar("Result")


def patiently(action: Callable[..., Result], path: str, *more: Any) -> Result:
    """Windows denies access while a virus scanner or a sync program has a look at the file."""
    deadline, pause = time.monotonic() + BUSY_SECONDS, 0.01
    while True:
        try:
            return action(path, *more)
        except PermissionError:
            if sys.platform != "win32" or os.path.isdir(path) or time.monotonic() > deadline:
                raise
        time.sleep(pause)
        pause = min(2 * pause, 0.25)


@contextmanager
def opened(path: str) -> Iterator[IO[bytes]]:
    """The file, or standard input for `-`, for reading."""
    try:
        if path == STDIN:
            yield sys.stdin.buffer
        else:
            with patiently(_open_bytes, path) as file:
                yield file
    except BrokenPipeError:
        raise
    except OSError as cause:
        raise FileError.because("read", path, cause) from None


def read(path: str, most_mib: int | None = None) -> bytes:
    """A whole file, or standard input. Past the limit comes a `LimitError`."""
    most_mib = most_mib or MOST_MIB
    blocks, room = [], most_mib << 20
    with opened(path) as file:
        if path != STDIN and os.fstat(file.fileno()).st_size > room:
            room = -1
        # A pipe does not tell its size, and one read of the limit would claim that much memory.
        while room >= 0 and (block := file.read(1 << 16)):
            blocks.append(block)
            room -= len(block)
    if room < 0:
        fault = LimitError(Message("file.too-large", limit=most_mib), place=Place(1, 1))
        raise fault.in_file(path)
    return b"".join(blocks)


def _open_bytes(path: str) -> IO[bytes]:
    return open(path, "rb")


@contextmanager
def locked(path: str) -> Iterator[None]:
    """Keep other writers away from an existing file, leaving no lock file beside it."""
    if sys.platform == "win32":
        with _locked_by_name(path):
            yield
        return
    try:
        descriptor = _lock_in_place(path)
    except OSError as cause:
        raise FileError.because("change", path, cause) from None
    try:
        yield
    finally:
        os.close(descriptor)


@contextmanager
def locked_folder(folder: str) -> Iterator[None]:
    """Lock one of our own private folders, through a single file that stays in it."""
    make_folder(folder, private=True)
    path = os.path.join(folder, "lock")
    try:
        os.close(os.open(path, os.O_CREAT | os.O_WRONLY, 0o600))
    except OSError as cause:
        raise FileError.because("create", path, cause) from None
    with locked(path):
        yield


def _lock_in_place(path: str) -> int:
    if sys.platform == "win32":
        raise NotImplementedError
    import fcntl

    deadline = time.monotonic() + LOCK_SECONDS
    while time.monotonic() < deadline:
        descriptor = os.open(path, os.O_RDWR)
        try:
            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
            # The writer before us may have replaced the file that we have just locked.
            if os.path.samestat(os.fstat(descriptor), os.stat(path)):
                return descriptor
        except BlockingIOError:
            time.sleep(0.005)
        except OSError:
            os.close(descriptor)
            raise
        os.close(descriptor)
    raise FileError(_KEPT_LOCKED).in_file(path)


@contextmanager
def _locked_by_name(path: str) -> Iterator[None]:
    """Windows cannot replace a file that is open, so the lock lives in the temporary folder."""
    import hashlib
    import tempfile

    import filelock

    name = hashlib.sha256(os.fsencode(os.path.normcase(os.path.realpath(path)))).hexdigest()
    try:
        with filelock.FileLock(os.path.join(tempfile.gettempdir(), name + ".lock"), LOCK_SECONDS):
            yield
    except filelock.Timeout as cause:
        raise FileError(_KEPT_LOCKED).in_file(path) from cause


def replace(path: str, chunks: Iterable[bytes], *, private: bool = False) -> None:
    """Write or overwrite `path` as a whole. Links are followed and permissions are kept."""
    target = os.path.realpath(path)
    with _draft(path, f"{os.getpid()}.", chunks, private) as draft:
        _put_in_place(draft, target)


def rewrite(path: str, chunks: Iterable[bytes]) -> None:
    """`replace`, for a caller that holds the lock.

    The draft has a fixed name, so one that a killed writer left behind is cleared away.
    """
    with _draft(path, "", chunks, False) as draft:
        _put_in_place(draft, os.path.realpath(path))


def create(path: str, data: bytes, *, private: bool = False) -> bool:
    """Write a new file as a whole. False, with nothing changed, if the name is taken."""
    if os.path.lexists(path):
        return False
    with _draft(path, f"{os.getpid()}.", [data], private) as draft:
        try:
            os.link(draft, path)
        except FileExistsError:
            return False
        except OSError:
            # Memory sticks have no hard links: claim the name, then fill it.
            try:
                open(path, "xb").close()
            except FileExistsError:
                return False
            _put_in_place(draft, path)
    return True


def keep_copy(path: str, data: bytes) -> str:
    """Keep what `path` holds beside it, as `.bak`, and never over an earlier copy."""
    names = (f"{path}{f'.{number}' if number > 1 else ''}.bak" for number in count(1))
    is_private = os.path.exists(path) and not os.stat(path).st_mode & stat.S_IRGRP
    return next(name for name in names if create(name, data, private=is_private))


def _put_in_place(draft: str, target: str) -> None:
    try:
        patiently(os.replace, draft, target)
    except PermissionError:
        if sys.platform == "win32" and os.path.isfile(target) and os.access(target, os.W_OK):
            raise FileError(Message("file.kept-open")).in_file(target) from None
        raise


def make_folder(path: str, *, private: bool = False) -> None:
    try:
        os.makedirs(path, mode=0o700 if private else 0o777, exist_ok=True)
    except OSError as cause:
        raise FileError.because("create", path, cause) from None


@contextmanager
def _draft(path: str, mark: str, chunks: Iterable[bytes], private: bool) -> Iterator[str]:
    """A file beside `path` that holds `chunks`, safely on disk. It is gone afterwards."""
    target = os.path.realpath(path)
    folder, name = os.path.split(target)
    short = name if len(name) <= 50 else f"{name[:40]}{zlib.crc32(os.fsencode(name)):08x}"
    draft = os.path.join(folder, f".{short}.{mark}tmp")
    renamed = False
    try:
        with suppress(FileNotFoundError):
            patiently(os.unlink, draft)
        mode = 0o600 if private else 0o666
        with open(draft, "xb", opener=lambda name, flags: os.open(name, flags, mode)) as file:
            with suppress(OSError):
                # Windows has only the mark read-only, and would not delete a draft that has it.
                if not private and sys.platform != "win32":
                    os.chmod(draft, stat.S_IMODE(os.stat(target).st_mode))
            file.writelines(chunks)
            file.flush()
            os.fsync(file.fileno())
        yield draft
        # Once it has replaced the locked file, its name belongs to the next writer.
        renamed = not mark
        _sync_folder(folder)
    except OSError as cause:
        raise FileError.because("write", path, cause) from None
    finally:
        if not renamed:
            with suppress(OSError):
                patiently(os.unlink, draft)


def _sync_folder(folder: str) -> None:
    """Make the new name last through a power cut, where the system can."""
    with suppress(OSError):
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)


def slug(name: str) -> str:
    """A name for a file in plain ASCII, which every file system and locale can hold."""
    bare = unicodedata.normalize("NFKD", name.casefold()).encode("ascii", "ignore").decode()
    return "-".join(re.findall("[a-z0-9]+", bare))[:20].strip("-") or "player"


def load_document(path: str, version: int, kind: type[Result]) -> Result | None:
    """The file as a `kind` that msgspec can check, or None if there is no file.

    A damaged or newer one is a `FileError`, so that it is neither misread nor overwritten.
    """
    import msgspec

    return read_document(path, version, lambda stored: msgspec.convert(stored, kind))


def read_document(path: str, version: int, build: Callable[[Any], Result]) -> Result | None:
    """As `load_document`, for a `build` that does more than check types."""
    try:
        with open(path, "rb") as file:
            stored = json.loads(file.read())
        if stored["version"] <= version:
            return build(stored)
        fault = Message("document.newer")
    except (FileNotFoundError, NotADirectoryError):
        return None
    except OSError as cause:
        raise FileError.because("read", path, cause) from None
    except json.JSONDecodeError as cause:
        fault = Message("document.damaged-in-line", line=cause.lineno)
    except (ValueError, TypeError, LookupError, AttributeError, RecursionError):
        fault = Message("document.damaged")
    raise FileError(fault).in_file(path)


def write_document(
    path: str, version: int, content: dict[str, Any], *, private: bool = False
) -> None:
    text = json.dumps({"version": version, **content}, indent=1, ensure_ascii=False) + "\n"
    replace(path, [text.encode(errors="backslashreplace")], private=private)
