"""The mails in a file, an mbox, a Maildir or a folder of such, one at a time."""

import mailbox
import os
import re
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import closing
from typing import NamedTuple

from ...errors import FileError, LimitError, LineDiceError
from ...store import files
from .mime import MAIL_LIMIT, TOO_BIG

_LONGEST_FIRST_LINE = 1 << 16
_SEPARATOR = re.compile(rb"From \S+ .*(?:\d:\d\d|\d{4})|From -?\s*$")
_LOOSE_FILES = (".eml", "mbox", ".ldn", ".txt")
# The folder, also in IMAP's spelling of German, and the flag in a mail's name.
_DRAFTS = re.compile(r"(?i)(?:^|\.)(?:drafts|entw.{1,5}rfe)$")
_DRAFT = re.compile(r"[:;!]2,[A-Z]*D")


class Source(NamedTuple):
    name: str
    data: bytes | LineDiceError
    is_mail: bool = False
    """False where only its content can tell a mail from a game file or pasted text."""


def sources(path: str) -> Iterator[Source]:
    if path == files.STDIN or not os.path.isdir(path):
        yield from _in_file(path, path.lower().endswith(".eml"))
        return
    faults: list[OSError] = []
    found = sorted(_files_in(path, faults), key=lambda file: _in_order(file[0]))
    yield from (Source(f.filename, FileError.because("read", f.filename, f)) for f in faults)
    for file, is_mail in found:
        yield from _in_file(file, is_mail)


def _files_in(top: str, faults: list[OSError]) -> Iterator[tuple[str, bool]]:
    """Those of every Maildir at any depth, and the folder's own, with whether each is a mail."""
    for folder, inner, names in os.walk(top, onerror=faults.append):
        inner[:] = [name for name in inner if name != "tmp" and not _DRAFTS.search(name)]
        is_box = os.path.basename(os.path.abspath(folder)) in ("cur", "new")
        holds_loose_files = folder == top and not {"cur", "new"} & set(inner)
        for name in names:
            is_loose = holds_loose_files and name.lower().endswith(_LOOSE_FILES)
            is_wanted = is_loose or (is_box and not _DRAFT.search(name))
            if is_wanted and name[0] != "." and os.path.isfile(file := os.path.join(folder, name)):
                yield file, not is_loose or name.lower().endswith(".eml")


def _in_order(path: str) -> str:
    """A Maildir's names begin with the time of arrival, and go on with a count."""
    return re.sub("[0-9]+", lambda number: number[0].zfill(20), os.path.basename(path))


def _in_file(path: str, is_mail: bool) -> Iterator[Source]:
    try:
        with files.opened(path) as stream:
            first = stream.readline(_LONGEST_FIRST_LINE)
            if not _SEPARATOR.match(first):
                data = first.removeprefix(b"\xef\xbb\xbf") + stream.read(MAIL_LIMIT + 1)
                yield Source(path, _within_limit(data), is_mail)
            elif path != files.STDIN and os.path.isfile(path):
                yield from _in_mbox(path, path)
            else:
                # The `mailbox` module cannot read a pipe.
                with tempfile.TemporaryDirectory() as folder:
                    with open(copy := os.path.join(folder, "mbox"), "wb") as file:
                        file.write(first)
                        shutil.copyfileobj(stream, file)
                    yield from _in_mbox(copy, path)
    except FileError as error:
        yield Source(path, error)
    except OSError as cause:
        yield Source(path, FileError.because("read", path, cause))


def _in_mbox(path: str, name: str) -> Iterator[Source]:
    with closing(mailbox.mbox(path, create=False)) as box:
        for number, key in enumerate(box.iterkeys(), 1):
            data = _within_limit(box.get_file(key).read(MAIL_LIMIT + 1))
            if isinstance(data, bytes):
                # It leaves `>From` as it is, which would make a quote of that line.
                data = re.sub(rb"(?m)^>(?=>*From )", b"", data)
            yield Source(f"{name} #{number}", data, is_mail=True)


def _within_limit(data: bytes) -> bytes | LineDiceError:
    return LimitError(TOO_BIG) if len(data) > MAIL_LIMIT else data
