"""What `fetch` does for a club beyond single games: it starts rounds, and keeps the site."""

import os
from collections.abc import Iterable, Iterator
from contextlib import suppress

from ..club import rounds
from ..club.tournament import (
    Whereabouts,
    games_of,
    known_tournaments,
    load_schedule,
    note_tournament,
    schedule_path,
)
from ..errors import FileError, LineDiceError
from ..games.storage import GameRef, load
from ..i18n import Message
from ..store.db import Circular, Happening
from . import apply
from .game import Caller, MailedGame, Shelf, open_shelf
from .reports import Concern, Played, Report
from .requests import Withdraw


def schedule_stamps(shelf: Shelf) -> list[object]:
    """They change when a round starts, whoever has started it."""
    stamps: list[object] = []
    for folder in _served(shelf):
        with suppress(OSError):
            found = os.stat(schedule_path(folder))
            stamps.append((found.st_ino, found.st_mtime_ns, found.st_size))
        stamps.append(folder)
    return stamps


def tournament_troubles(shelf: Shelf) -> Iterator[Concern]:
    try:
        known_tournaments()
    except FileError as error:
        yield Concern(error.text, GameRef(error.file or ""))
    for folder in unreachable_tournaments(shelf):
        if shelf.log.copies.has_unsettled_in(folder):
            yield Concern(Message("concern.out-of-reach", folder=folder))


def unreachable_tournaments(shelf: Shelf) -> list[str]:
    return [
        folder for folder in _served(shelf) if not (os.path.isdir(folder) and _has_files(folder))
    ]


def take_in_tournaments(shelf: Shelf) -> None:
    """After a kill or a loss, the mail log may lack their games outside my games folder.

    This comes before any mail is read, which would save such a game a second time.
    """
    known = _served(shelf)
    for folder in () if shelf.caller.into else _outside(shelf, known):
        # A damaged schedule is reported when rounds are looked at.
        with suppress(LineDiceError), shelf.log.transaction():
            for path in games_of(folder, known[folder]):
                if not shelf.folder.knows(path):
                    _enter(shelf, path)


class Rounds:
    """One look at which rounds are due."""

    def __init__(self, shelf: Shelf) -> None:
        self._shelf = shelf
        self.is_waiting = False
        """Something may let a round start although no game changes."""

    def start(self, games: Iterable[MailedGame]) -> Iterator[Report]:
        known = _served(self._shelf)
        mine = {os.path.dirname(game.ref.path) for game in games if game.is_mine}
        folders = sorted(filter(_has_schedule, {*known, *map(os.path.abspath, mine)}))
        for fault in rounds.schedule_faults(folders):
            self.is_waiting = True
            yield fault
        for folder in folders:
            # Between two rounds it may have no open game to be found by.
            if folder not in known:
                with suppress(FileError):
                    note_tournament(folder)
                take_in_tournaments(self._shelf)
            try:
                # A round whose games were all played at the table is over as soon as it starts.
                while due := list(rounds.due_rounds([folder], self._status_of)):
                    for _, number in due:
                        yield self._start(folder, number)
            except LineDiceError as error:
                self.is_waiting = True
                yield error.in_file(folder)

    def _status_of(self, path: str) -> str | None:
        """A game goes on while its last move is in pencil."""
        shelf = self._shelf
        entry = shelf.folder.entry(GameRef(path))
        if not entry:
            return "playing" if os.path.exists(path) else None
        if _ends_in_pencil(*shelf.listed([entry])):
            self.is_waiting = True
            return "playing"
        return entry.status

    def _start(self, folder: str, number: int) -> Concern:
        paths = rounds.start_round(folder, number)
        _tell_the_bye(self._shelf, folder, number)
        for path in paths:
            _enter(self._shelf, path)
        return Concern(Message("rounds.started", folder=folder, number=number), is_warning=False)


def require_ink(caller: Caller, folder: str) -> None:
    """Refuse to pair a round by a result that may still be withdrawn."""
    schedule = load_schedule(folder)
    with open_shelf(caller, alone=False, create=False) as shelf:
        for path in schedule.rounds[-1].paths(folder) if schedule and schedule.rounds else ():
            if any(map(_ends_in_pencil, shelf.listed(shelf.folder.entries_in(path)))):
                raise LineDiceError(Message("swiss.in-pencil")).in_file(path)


def _ends_in_pencil(game: MailedGame) -> bool:
    pencils = [] if game.entry.is_open else game.log.events(Happening.PENCIL)
    is_last = pencils and pencils[-1].position == game.entry.position
    return bool(is_last and game.history().pencil(game.record, game.shelf.now()))


def has_next_round(path: str) -> bool:
    """Whether a round has started that waited for this game."""
    folder, name = os.path.split(os.path.abspath(path))
    with suppress(FileError):
        schedule = load_schedule(folder)
        if schedule and (schedule.by_round or schedule.is_swiss):
            for number, one in enumerate(schedule.rounds, 1):
                if any(pairing.file == name for pairing in one.pairings):
                    later = schedule.rounds[number:]
                    return any(after.is_started or schedule.is_swiss for after in later)
    return False


def withdraw_from(shelf: Shelf, ref: GameRef, name: str) -> Played | None:
    """Whoever has left is not written to about a game that they were never sent."""
    game = shelf.holding(ref, load(ref).record)
    report = apply.played(game, Withdraw(name))
    seat = game.record.header.setup.seat_of(name)
    address = None if seat is None else game.record.header.setup.players[seat].address
    if report and address and game.log.reader(address).position is None:
        apply.spare(game, address)
    return report


def refresh_site(shelf: Shelf, site: str) -> Iterator[Report]:
    """Unless `standings --site` has chosen, it shows all the games that `fetch` serves."""
    from ..club import site as pages
    from ..club.members import MembersError

    paths = [shelf.folder.folder or os.curdir, *_outside(shelf, _served(shelf))]
    try:
        update = pages.refresh_site(
            site, paths, shelf.caller.language, shelf.log.copies.invitations()
        )
    except LineDiceError as error:
        if isinstance(error, MembersError):
            yield from (Concern(fault, GameRef(error.file or "")) for fault in error.faults)
        yield error
        return
    if update.changed:
        yield Concern(Message("fetch.site-updated", page=update.page), is_warning=False)


def _tell_the_bye(shelf: Shelf, folder: str, number: int) -> None:
    """Everybody else hears of the round by their game's letter."""
    schedule = load_schedule(folder)
    for name, address, _ in schedule.players if schedule else ():
        if not (schedule and name == schedule.rounds[number - 1].bye and address):
            continue
        if not (shelf.me.owns(address) or shelf.people.has_stopped(address)):
            news = (Message("rounds.your-bye-worth", number=number, count=1 + schedule.double),)
            shelf.log.bulletins.owe(
                name, address, Circular(news, (), Message("rounds.subject-bye"))
            )


def _enter(shelf: Shelf, path: str) -> None:
    shelf.refresh(path)
    for game in shelf.listed(entry for entry in shelf.folder.entries_in(path) if entry.id):
        game.log.enter()
        apply.obstacle(game)


def _served(shelf: Shelf) -> Whereabouts:
    into = shelf.caller.into
    with suppress(FileError):
        known = known_tournaments().items()
        return {folder: names for folder, names in known if not into or _is_within(folder, into)}
    return {}


def _outside(shelf: Shelf, known: Whereabouts) -> list[str]:
    home = shelf.folder.folder
    return [folder for folder in known if not (home and _is_within(folder, home))]


def _is_within(folder: str, outer: str) -> bool:
    inner, outer = (os.path.join(os.path.realpath(one), "") for one in (folder, outer))
    return inner.startswith(outer)


def _has_schedule(folder: str) -> bool:
    return os.path.exists(schedule_path(folder))


def _has_files(folder: str) -> bool:
    """The place where a drive is mounted stays behind as an empty folder."""
    with suppress(OSError), os.scandir(folder) as listing:
        return any(listing)
    return False
