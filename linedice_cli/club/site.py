"""A folder to publish: the standings, and a replay page for each finished game."""

import hashlib
import os
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

from .. import __version__, folders
from ..draw.standings import (
    MARK,
    LeftOut,
    Meeting,
    Standings,
    standings_page,
    told_apart,
    without_addresses,
)
from ..errors import FileError, LineDiceError, UsageError
from ..games.validation import Records, checked, game_files
from ..games.views import replay_page
from ..i18n import Language, Message
from ..i18n import language as language_by_code
from ..notation.parsed import Header
from ..notation.record import GameRecord
from ..store import files
from ..store.contacts import contacts_path
from ..store.files import optional, read_document, texts, typed, write_document
from .results import PlayedGame
from .standings import Query, results_in, standings_of
from .tournament import schedule_path

INDEX = "index.html"
_VERSION = 1
_REPLAYS = "replays"
_REPLAY_NAME = r"[0-9a-f]{16}\.html"
_PUBLIC_TAGS = ("event", "date", "round")


class SiteUpdate(NamedTuple):
    page: str
    replays: int
    changed: int
    """How many files were written or removed."""


class _Remembered(NamedTuple):
    """Kept in the data folder, since the site must not give away paths."""

    query: Query | None = None
    """What `standings --site` was given."""
    language: str | None = None
    stamp: str = ""
    """Of all the files that the site was made from."""
    pages: tuple[tuple[str, str], ...] = ()
    """Each replay page's name, and a digest of what it was made from."""


def publish(
    table: Standings,
    found: Sequence[PlayedGame | LeftOut],
    query: Query,
    site_folder: str,
    language: Language,
) -> SiteUpdate:
    """Write a table that is at hand, and remember its query for `refresh_site`."""
    if files.STDIN in query.paths:
        raise UsageError(Message("site.needs-files"))
    query = query._replace(
        paths=tuple(map(os.path.abspath, query.paths)),
        members=query.members and os.path.abspath(query.members),
    )
    return _write(table, found, site_folder, language, _Remembered(query, language.code))


def refresh_site(site_folder: str, default_paths: Iterable[str], language: Language) -> SiteUpdate:
    """Bring the site up to date. While no file has changed, no game is read."""
    before = _remembered(site_folder)
    query = before.query or Query(tuple(filter(os.path.exists, default_paths)))
    language = language_by_code(before.language) if before.language else language
    stamp = _digest(query, language.code, *_stamps(query))
    index = os.path.join(site_folder, INDEX)
    pages = (os.path.join(site_folder, _REPLAYS, name) for name, _ in before.pages)
    if stamp == before.stamp and all(map(os.path.exists, (index, *pages))):
        return SiteUpdate(index, len(before.pages), 0)
    found = results_in(query.paths)
    table = standings_of(query, found)
    return _write(table, found, site_folder, language, before._replace(stamp=stamp))


def _write(
    table: Standings,
    found: Sequence[PlayedGame | LeftOut],
    site_folder: str,
    language: Language,
    remembered: _Remembered,
) -> SiteUpdate:
    for one in table.left_out:
        # A drive that is not plugged in must not empty the published table.
        if one.kind == "unreadable":
            raise FileError(Message("site.source-unreadable", reason=one.reason)).in_file(one.file)
    index, replays = os.path.join(site_folder, INDEX), os.path.join(site_folder, _REPLAYS)
    with files.locked_folder(_memory_folder()):
        old_index = _bytes_of(index)
        if old_index and MARK.encode() not in old_index:
            raise LineDiceError(Message("site.foreign-index")).in_file(index)
        files.make_folder(replays)
        known, present = {}, set(os.listdir(replays))
        with suppress(FileError):
            known = dict(_remembered(site_folder).pages)
        names = told_apart(table.rows)
        pages = _pages(table, found, names, language)
        stale = {
            meeting: name
            for meeting, (name, digest) in pages.items()
            if known.get(name) != digest or name not in present
        }
        for meeting, record in _records_of(stale):
            record = _public(record, [names[row] for row in meeting.rows])
            page = replay_page(record, language).encode(errors="replace")
            files.replace(os.path.join(replays, stale[meeting]), [page])
        links = {meeting: f"{_REPLAYS}/{name}" for meeting, (name, _) in pages.items()}
        new_index = standings_page(table, language, links).encode(errors="replace")
        if new_index != old_index:
            files.replace(index, [new_index])
        removed = _remove_pages(replays, present - {name for name, _ in pages.values()})
        _remember(site_folder, remembered._replace(pages=tuple(pages.values())))
    return SiteUpdate(index, len(pages), len(stale) + removed + (new_index != old_index))


def _pages(
    table: Standings, found: Sequence[PlayedGame | LeftOut], names: list[str], language: Language
) -> dict[Meeting, tuple[str, str]]:
    """Each finished game's page. Its name lasts, and tells neither the file nor the game's id."""
    played = {(one.file, one.number): one for one in found if isinstance(one, PlayedGame)}
    pages, taken = {}, set()
    for meeting in table.meetings:
        if meeting.winner is not None:
            game = played[meeting.file, meeting.number]
            name = _digest(game.id or game.checksum)
            while name in taken:
                name = _digest(name)
            taken.add(name)
            players = [names[row] for row in meeting.rows]
            content = _digest(game.checksum, players, language.code, __version__)
            pages[meeting] = f"{name}.html", content
    return pages


def _records_of(meetings: Iterable[Meeting]) -> Iterator[tuple[Meeting, GameRecord]]:
    wanted = {(meeting.file, meeting.number): meeting for meeting in meetings}
    for found in Records(dict.fromkeys(file for file, _ in wanted)):
        if meeting := wanted.get((found.file, found.number)):
            yield meeting, checked(found)


def _public(record: GameRecord, names: list[str]) -> GameRecord:
    """The game under the table's names, with no address in a tag or a comment."""
    header = record.header
    players = zip(header.setup.players, names, strict=True)
    setup = header.setup._replace(
        players=tuple(player._replace(name=name, address=None) for player, name in players)
    )
    tags = [(tag, without_addresses(t)) for tag, t in header.tags if tag.lower() in _PUBLIC_TAGS]
    public = record.copy()
    public.header, public.game.setup = Header(setup, None, tuple(tags), header.seal), setup
    public.comments = {at: [*map(without_addresses, c)] for at, c in record.comments.items()}
    return public


def _remove_pages(folder: str, names: Iterable[str]) -> int:
    """Only those that we may have written."""
    ours = [name for name in names if re.fullmatch(_REPLAY_NAME, name)]
    for name in ours:
        with suppress(OSError):
            os.unlink(os.path.join(folder, name))
    return len(ours)


def _stamps(query: Query) -> Iterator[object]:
    games = [
        p for path in query.paths for p in (game_files(path) if os.path.isdir(path) else [path])
    ]
    paths = [path for path in games if isinstance(path, str)]
    schedules = sorted({schedule_path(os.path.dirname(path)) for path in paths})
    for path in (*paths, *schedules, contacts_path(), query.members or ""):
        with suppress(OSError):
            found = os.stat(path)
            yield path, found.st_ino, found.st_size, found.st_mtime_ns
    yield __version__


def _digest(*parts: object) -> str:
    return hashlib.sha256(ascii(parts).encode()).hexdigest()[:16]


def _bytes_of(path: str) -> bytes:
    if not os.path.exists(path):
        return b""
    with files.opened(path) as file:
        return file.read()


def _memory_folder() -> str:
    return os.path.join(folders.data_folder(), "sites")


def _memory_path(site_folder: str) -> str:
    name = _digest(os.path.normcase(os.path.realpath(site_folder)))
    return os.path.join(_memory_folder(), f"{name}.json")


def _remember(site_folder: str, remembered: _Remembered) -> None:
    query = remembered.query and remembered.query._asdict()
    content = remembered._asdict() | {"query": query, "pages": dict(remembered.pages)}
    write_document(_memory_path(site_folder), _VERSION, content, private=True)


def _remembered(site_folder: str) -> _Remembered:
    return read_document(_memory_path(site_folder), _VERSION, _remembered_in) or _Remembered()


def _remembered_in(stored: Any) -> _Remembered:
    query = (asked := stored["query"]) and Query(
        texts(asked["paths"]),
        optional(asked["event"], str),
        asked["by"],
        texts(asked["aliases"]),
        optional(asked["members"], str),
    )
    language, stamp = optional(stored["language"], str), typed(stored["stamp"], str)
    return _Remembered(query, language, stamp, tuple(stored["pages"].items()))
