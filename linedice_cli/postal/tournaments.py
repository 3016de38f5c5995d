"""What `fetch` does for a club beyond single games: it starts rounds, and keeps the site."""

import os
from collections.abc import Iterator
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
from ..games.storage import GameRef
from ..i18n import Message
from .bulletins import DeskAnswer, owe_answer
from .muting import is_muted
from .post_room import PostRoom
from .postal_game import PostalGame
from .reports import Concern, Report


def take_in_tournaments(room: PostRoom) -> Iterator[Concern]:
    """After a kill or a loss, the mail log may lack their games outside my games folder.

    This comes before any mail is read, which would save such a game a second time.
    """
    try:
        known = known_tournaments()
    except FileError as error:
        yield Concern(error.text, GameRef(error.file or ""))
        return
    for folder in () if room.caller.into else _outside(room, known):
        # A damaged schedule is reported when rounds are looked at.
        with suppress(LineDiceError), room.log.transaction():
            for path in games_of(folder, known[folder]):
                if not room.folder.entries_in(path):
                    _standings_at(room, path)


def next_rounds(room: PostRoom, postal_games: list[PostalGame]) -> Iterator[PostalGame | Report]:
    """Start each round that is due, and yield its games."""

    def status_of(path: str) -> str | None:
        entry = room.folder.entry(GameRef(path))
        return entry.status if entry else "playing" if os.path.exists(path) else None

    known = _served(room)
    mine = {os.path.dirname(one.entry.ref.path) for one in postal_games if one.is_mine}
    folders = sorted(filter(_has_schedule, {*known, *map(os.path.abspath, mine)}))
    yield from rounds.schedule_faults(folders)
    for folder in folders:
        # Between two rounds it may have no open game to be found by.
        if folder not in known:
            with suppress(FileError):
                note_tournament(folder)
        try:
            # A round whose games were all played at the table is over as soon as it starts.
            while due := list(rounds.due_rounds([folder], status_of)):
                for _, number in due:
                    yield from _started(room, folder, number)
        except LineDiceError as error:
            yield error.in_file(folder)


def refresh_site(room: PostRoom, site: str) -> Iterator[Report]:
    """Unless `standings --site` has chosen, it shows all the games that `fetch` serves."""
    from ..club import site as pages
    from ..club.members import MembersError

    paths = [room.folder.folder or os.curdir, *_outside(room, _served(room))]
    try:
        update = pages.refresh_site(site, paths, room.caller.language)
    except LineDiceError as error:
        if isinstance(error, MembersError):
            yield from (Concern(fault, GameRef(error.file or "")) for fault in error.faults)
        yield error
        return
    if update.changed:
        yield Concern(Message("fetch.site-updated", page=update.page), is_warning=False)


def _started(room: PostRoom, folder: str, number: int) -> Iterator[PostalGame | Report]:
    paths = rounds.start_round(folder, number)
    _tell_the_bye(room, folder, number)
    yield Concern(Message("rounds.started", folder=folder, number=number), is_warning=False)
    for path in paths:
        yield from _standings_at(room, path)


def _tell_the_bye(room: PostRoom, folder: str, number: int) -> None:
    """Everybody else hears of the round by their game's letter."""
    schedule = load_schedule(folder)
    bye = schedule and schedule.rounds[number - 1].bye
    for name, address, _ in schedule.players if schedule else ():
        if name == bye and address and not (room.me.owns(address) or is_muted(room, address)):
            news = (Message("rounds.your-bye", number=number),)
            owe_answer(room, name, address, DeskAnswer(news, (), Message("rounds.subject-bye")))


def _standings_at(room: PostRoom, path: str) -> list[PostalGame]:
    """Enter the file's game in the mail log. Returns it if it may be mailed."""
    room.refresh(path)
    entries = (entry for entry in room.folder.entries_in(path) if entry.id)
    postal_games = (PostalGame(room, e, room.game_log(e.id, e.ref)) for e in entries)
    return [one for one in postal_games if not one.obstacle() and one.may_cause_mail]


def _served(room: PostRoom) -> Whereabouts:
    into = room.caller.into
    with suppress(FileError):
        known = known_tournaments().items()
        return {folder: names for folder, names in known if not into or _is_within(folder, into)}
    return {}


def _outside(room: PostRoom, known: Whereabouts) -> list[str]:
    home = room.folder.folder
    return [folder for folder in known if not (home and _is_within(folder, home))]


def _is_within(folder: str, outer: str) -> bool:
    inner, outer = (os.path.join(os.path.realpath(one), "") for one in (folder, outer))
    return inner.startswith(outer)


def _has_schedule(folder: str) -> bool:
    return os.path.exists(schedule_path(folder))
