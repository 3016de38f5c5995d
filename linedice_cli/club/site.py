"""A folder to publish: the standings, and a replay page for each finished game."""

import hashlib
import os
import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass, field, replace
from itertools import chain
from typing import NamedTuple, TypedDict

from .. import __version__, folders
from ..draw.standings import (
    MARK,
    LeftOut,
    Meeting,
    Ranking,
    Standings,
    standings_page,
    told_apart,
    without_addresses,
)
from ..draw.text import quoted
from ..errors import FileError, LineDiceError, UsageError
from ..games.validation import Records, checked, game_files
from ..games.views import replay_page
from ..i18n import Language, Message
from ..i18n import language as language_by_code
from ..notation.parsed import Header
from ..notation.record import GameRecord
from ..store import files
from ..store.contacts import contacts_path
from .results import PlayedGame
from .standings import Query, results_in, standings_of
from .tournament import schedule_path

INDEX = "index.html"
_VERSION = 1
_REPLAYS = "replays"
_REPLAY_NAME = r"[0-9a-f]{16}\.html"
_WAY_BACK = f"../{INDEX}"
_PUBLIC_TAGS = ("event", "date", "round", "void", "ruling", "awarded")


class SiteUpdate(NamedTuple):
    page: str
    replays: int
    changed: int
    """How many files were written or removed."""


class _Asked(TypedDict):
    """What `standings --site` was given."""

    paths: tuple[str, ...]
    event: str | None
    by: Ranking | None
    aliases: tuple[str, ...]
    members: str | None


@dataclass(frozen=True)
class _Remembered:
    """Kept in the data folder, since the site must not give away paths."""

    query: _Asked | None = None
    language: str | None = None
    stamp: str = ""
    """Of all the files that the site was made from."""
    pages: dict[str, str] = field(default_factory=dict)
    """Each replay page's name, and a digest of what it was made from."""
    sources: tuple[str, ...] = ()
    """Those of its files and folders in which there were games."""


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
    asked = _Asked(
        paths=tuple(map(os.path.abspath, query.paths)),
        event=query.event,
        by=query.by,
        aliases=query.aliases,
        members=query.members and os.path.abspath(query.members),
    )
    remembered = _Remembered(asked, language.code, sources=tuple(_games_in(asked["paths"])))
    return _write(table, found, site_folder, language, remembered)


def refresh_site(
    site_folder: str,
    default_paths: Iterable[str],
    language: Language,
    invitations: Collection[str] = (),
) -> SiteUpdate:
    """Bring the site up to date, without the games whose ids are in `invitations`.

    While no file has changed, no game is read.
    """
    before = _remembered(site_folder)
    query = Query(**before.query) if before.query else Query(tuple(default_paths))
    games = _games_in(query.paths)
    for path in map(os.path.abspath, query.paths):
        # A drive that is not plugged in leaves no folder, or an empty one.
        if path in before.sources and path not in games:
            raise FileError(Message("site.source-gone", site=quoted(site_folder))).in_file(path)
    if not before.query:
        query = Query(tuple(filter(os.path.exists, query.paths)))
    language = language_by_code(before.language) if before.language else language
    stamp = _digest(query, language.code, sorted(invitations), *_stamps(games, query.members))
    index = os.path.join(site_folder, INDEX)
    pages = (os.path.join(site_folder, _REPLAYS, name) for name in before.pages)
    if stamp == before.stamp and all(map(os.path.exists, (index, *pages))):
        return SiteUpdate(index, len(before.pages), 0)
    found = results_in(query.paths)
    table = standings_of(query, found, invitations=invitations)
    remembered = replace(before, stamp=stamp, sources=tuple(games))
    return _write(table, found, site_folder, language, remembered)


def _write(
    table: Standings,
    found: Sequence[PlayedGame | LeftOut],
    site_folder: str,
    language: Language,
    remembered: _Remembered,
) -> SiteUpdate:
    for one in table.left_out:
        if one.kind == "unreadable":
            raise FileError(Message("site.source-unreadable", reason=one.reason)).in_file(one.file)
    index, replays = os.path.join(site_folder, INDEX), os.path.join(site_folder, _REPLAYS)
    with files.locked_folder(_memory_folder()):
        old_index = files.read(index) if os.path.exists(index) else b""
        if old_index and MARK.encode() not in old_index:
            raise LineDiceError(Message("site.foreign-index")).in_file(index)
        files.make_folder(replays)
        known, present = {}, set(os.listdir(replays))
        with suppress(FileError):
            known = _remembered(site_folder).pages
        names = told_apart(table.rows)
        pages = _pages(table, found, names, language)
        stale = {
            meeting: name
            for meeting, (name, digest) in pages.items()
            if known.get(name) != digest or name not in present
        }
        for meeting, record in _records_of(stale):
            record = _public(record, [names[row] for row in meeting.rows])
            page = replay_page(record, language, _WAY_BACK).encode(errors="replace")
            files.replace(os.path.join(replays, stale[meeting]), [page])
        links = {meeting: f"{_REPLAYS}/{name}" for meeting, (name, _) in pages.items()}
        new_index = standings_page(table, language, links).encode(errors="replace")
        if new_index != old_index:
            files.replace(index, [new_index])
        removed = _remove_pages(replays, present - {name for name, _ in pages.values()})
        _remember(site_folder, replace(remembered, pages=dict(pages.values())))
    return SiteUpdate(index, len(pages), len(stale) + removed + (new_index != old_index))


def _pages(
    table: Standings, found: Sequence[PlayedGame | LeftOut], names: list[str], language: Language
) -> dict[Meeting, tuple[str, str]]:
    """The page of each finished game in which a die was laid, with a digest of its content.

    Its name lasts, and tells neither the file nor the game's id.
    """
    played = {(one.file, one.number): one for one in found if isinstance(one, PlayedGame)}
    pages, taken = {}, set()
    for meeting in table.meetings:
        game = played[meeting.file, meeting.number]
        if game.dice and not meeting.is_open:
            name = _digest(game.id or game.checksum)
            while name in taken:
                name = _digest(name)
            taken.add(name)
            players = [names[row] for row in meeting.rows]
            content = _digest(game.checksum, players, language.code, _WAY_BACK, __version__)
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
    if record.ruling and (seat := record.ruling.seat) is not None:
        tags = [(tag, names[seat] if tag.lower() == "awarded" else text) for tag, text in tags]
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


def _games_in(paths: Iterable[str]) -> dict[str, list[str]]:
    """The game files at each of the paths that has any."""
    found = {}
    for path in map(os.path.abspath, filter(os.path.exists, paths)):
        listed = game_files(path) if os.path.isdir(path) else [path]
        if games := [game for game in listed if isinstance(game, str)]:
            found[path] = games
    return found


def _stamps(games: dict[str, list[str]], members: str | None) -> Iterator[object]:
    paths = list(chain.from_iterable(games.values()))
    schedules = sorted({schedule_path(os.path.dirname(path)) for path in paths})
    for path in (*paths, *schedules, contacts_path(), members or ""):
        with suppress(OSError):
            found = os.stat(path)
            yield path, found.st_ino, found.st_size, found.st_mtime_ns
    yield __version__


def _digest(*parts: object) -> str:
    return hashlib.sha256(ascii(parts).encode()).hexdigest()[:16]


def _memory_folder() -> str:
    return os.path.join(folders.data_folder(), "sites")


def _memory_path(site_folder: str) -> str:
    name = _digest(os.path.normcase(os.path.realpath(site_folder)))
    return os.path.join(_memory_folder(), f"{name}.json")


def _remember(site_folder: str, remembered: _Remembered) -> None:
    files.write_document(_memory_path(site_folder), _VERSION, asdict(remembered), private=True)


def _remembered(site_folder: str) -> _Remembered:
    return files.load_document(_memory_path(site_folder), _VERSION, _Remembered) or _Remembered()
