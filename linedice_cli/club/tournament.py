"""A tournament's folder: its schedule, the games of its rounds, and where it lies."""

import os
import random
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass, field
from functools import lru_cache
from typing import Annotated, Any

import msgspec

from .. import folders
from ..addresses import same_address
from ..errors import FileError, LineDiceError, SetupError, UsageError
from ..games.creation import GameOptions, new_record
from ..i18n import Message
from ..notation.record import write
from ..rules.game import Player, folded
from ..store import files

FILE_NAME = "linedice-tournament.json"
VERSION = 1
_WHEREABOUTS_VERSION = 1

# A folder may come from somebody else, and must not point outside itself.
_FileName = Annotated[str, msgspec.Meta(pattern=r"(?i)^[^/\\:\0]*\.ldn\Z")]
Whereabouts = dict[str, tuple[str, ...]]
"""Each folder, with the names of those games that no schedule lists."""


@dataclass
class Pairing:
    file: _FileName
    """Its name within the folder, so that the folder can be moved."""
    first: str
    second: str


@dataclass
class Round:
    pairings: list[Pairing] = field(default_factory=list)
    bye: str | None = None
    """Who wins the round without playing. Sitting out in a round robin is not noted."""
    is_started: bool = False

    def paths(self, folder: str) -> list[str]:
        return [os.path.join(folder, pairing.file) for pairing in self.pairings]


@dataclass
class Schedule:
    """What a tournament's folder remembers."""

    players: list[Player]
    game_options: GameOptions
    is_swiss: bool = False
    by_round: bool = False
    double: bool = False
    planned_rounds: int | None = None
    """Where a Swiss tournament ends."""
    organiser: str | None = None
    """The address that referees each game by mail in which it does not play."""
    withdrawn: list[str] = field(default_factory=list)
    """Who gets no further games."""
    rounds: list[Round] = field(default_factory=list)
    unwritten: dict[_FileName, str] = field(default_factory=dict)
    """Records by file name, until all are in their files: a killed run leaves no half round."""

    @property
    def bye_points(self) -> int:
        """As many as a won round brings."""
        return 2 if self.double else 1

    def games(self) -> list[Pairing]:
        return [pairing for one in self.rounds for pairing in one.pairings]

    def paths(self, folder: str) -> list[str]:
        return [path for one in self.rounds for path in one.paths(folder)]

    def held_back(self) -> list[Round]:
        return [one for one in self.rounds[1:] if self.by_round and not one.is_started]


def schedule_path(folder: str) -> str:
    return os.path.join(folder, FILE_NAME)


def load_schedule(folder: str) -> Schedule | None:
    return files.read_document(schedule_path(folder), VERSION, _schedule_in)


def is_held_back(path: str) -> bool:
    """Whether this game waits for its round, and so must cause no mail.

    Beside a damaged schedule every game waits, rather than a season going out at once.
    """
    folder, name = os.path.split(os.path.abspath(path))
    try:
        found = os.stat(schedule_path(folder))
    except OSError:
        return False
    held = _held_back_in(folder, (found.st_ino, found.st_mtime_ns, found.st_size))
    return held is None or name in held


@lru_cache(maxsize=256)
def _held_back_in(folder: str, _stamp: object) -> frozenset[str] | None:
    try:
        schedule = load_schedule(folder)
    except FileError:
        return None
    rounds = schedule.held_back() if schedule else []
    return frozenset(pairing.file for one in rounds for pairing in one.pairings)


@contextmanager
def locked_schedules() -> Iterator[None]:
    """One lock for all, kept at home, so that a refused command leaves nothing in a folder."""
    with files.locked_folder(os.path.join(folders.data_folder(), "tournaments.lock")):
        yield


def save_schedule(folder: str, schedule: Schedule) -> None:
    """Write the schedule, and then its unwritten games, so that none is seen too early."""
    files.make_folder(folder)
    _write(folder, schedule)
    if schedule.unwritten:
        write_games(folder, schedule)
        _write(folder, schedule)


def write_games(folder: str, schedule: Schedule) -> None:
    files.make_folder(folder)
    for name, record in schedule.unwritten.items():
        files.create(os.path.join(folder, name), record.encode())
    schedule.unwritten = {}


def forget_schedule(folder: str) -> None:
    with suppress(OSError):
        os.unlink(schedule_path(folder))


def _write(folder: str, schedule: Schedule) -> None:
    defaults = GameOptions()._asdict()
    given = {k: v for k, v in schedule.game_options._asdict().items() if v != defaults[k]}
    players = [{"name": name, "address": address} for name, address, _ in schedule.players]
    content = asdict(schedule) | {"players": players, "game_options": given}
    files.write_document(schedule_path(folder), VERSION, content)


def _schedule_in(stored: Any) -> Schedule:
    # msgspec takes a named tuple from a list.
    players = [(one["name"], one["address"]) for one in stored["players"]]
    game_options = GameOptions(**stored["game_options"])
    tuples = {"players": players, "game_options": [*game_options]}
    schedule = msgspec.convert(stored | tuples, Schedule)
    named = {name for game in schedule.games() for name in (game.first, game.second)}
    named |= {one.bye for one in schedule.rounds if one.bye} | {*schedule.withdrawn}
    if not schedule.rounds or named - {player.name for player in schedule.players}:
        raise ValueError(named)
    return schedule


def drawn(schedule: Schedule, chance: random.Random) -> list[Player]:
    """The players, checked. Drawing each game's seats would undo the even share of first moves."""
    players = schedule.players
    if len(players) < 2:
        raise SetupError(Message("tournament.too-few"))
    if len(schedule.game_options.hands) not in (0, 2):
        raise UsageError(Message("tournament.hand-twice"))
    names = Counter(folded(player.name) for player in players)
    if twice := [player.name for player in players if names[folded(player.name)] > 1]:
        raise SetupError(Message("tournament.name-twice", name=twice[0]))
    return chance.sample(players, len(players)) if schedule.game_options.shuffle else players


def add_game(
    schedule: Schedule, number: int, prefix: str, pair: list[Player], chance: random.Random
) -> None:
    """Roll a game of round `number`. It is written when the schedule is saved."""
    game_options = schedule.game_options
    seed = None if game_options.seed is None else chance.getrandbits(64)
    referee = game_options.referee or _organiser_of(pair, schedule.organiser)
    record = new_record(pair, game_options._replace(seed=seed, shuffle=False, referee=referee))
    record.header = record.header._replace(tags=(*record.header.tags, ("Round", str(number))))
    first, second = (player.name for player in pair)
    name = f"{prefix}-{files.slug(first)}-{files.slug(second)}.ldn"
    schedule.rounds[number - 1].pairings.append(Pairing(name, first, second))
    schedule.unwritten[name] = write(record)


def require_free_names(folder: str, schedule: Schedule) -> None:
    for name in schedule.unwritten:
        if os.path.lexists(path := os.path.join(folder, name)):
            raise LineDiceError(Message("tournament.game-exists")).in_file(path)


def running_in(folder: str) -> Schedule | None:
    """The folder's tournament, unless all its games are gone. What a kill left undone is done."""
    schedule = load_schedule(folder)
    if schedule and schedule.unwritten:
        save_schedule(folder, schedule)
    return schedule if schedule and any(map(os.path.exists, schedule.paths(folder))) else None


def _organiser_of(pair: list[Player], organiser: str | None) -> str | None:
    addresses = [player.address for player in pair if player.address]
    plays = any(same_address(address, organiser) for address in addresses)
    return organiser if addresses and not plays else None


def pairings(count: int, *, double: bool = False) -> Iterator[tuple[int, int, int]]:
    """Each game's round, and who sits first and second, after Berger's tables.

    Nobody plays twice in a round or has one seat three times running, and everybody starts half of
    their games, give or take one.
    """
    size = count + count % 2
    rounds = size - 1
    for leg in range(1 + double):
        for number in range(rounds):
            # In the first leg's order, a seat would come three times where the two legs meet.
            turn = (number + leg * (size == count)) % rounds
            # Half a circle a round: that is what makes the seats alternate.
            circle = [rounds, *((turn * (rounds // 2) + step) % rounds for step in range(rounds))]
            for place in range(size // 2):
                low, high = sorted((circle[place], circle[-1 - place]))
                if high < count:
                    parity = low + high if place else max(turn, 1)
                    seats = (low, high) if (parity + leg) % 2 else (high, low)
                    yield leg * rounds + number + 1, *seats


def round_robin(folder: str, schedule: Schedule) -> list[str]:
    """Fill the schedule and write all its games, or write none. Returns their files."""
    chance = random.Random(schedule.game_options.seed)
    players = drawn(schedule, chance)
    games = list(pairings(len(players), double=schedule.double))
    schedule.rounds = [Round() for _ in range(games[-1][0])]
    for count, (number, *seats) in enumerate(games, 1):
        prefix = f"{count:0{len(str(len(games)))}}"
        add_game(schedule, number, prefix, [players[seat] for seat in seats], chance)
    with locked_schedules():
        earlier = running_in(folder)
        require_free_names(folder, schedule)
        if earlier:
            raise LineDiceError(Message("tournament.folder-taken")).in_file(folder)
        if schedule.by_round:
            save_schedule(folder, schedule)
        else:
            # No round waits, so the folder holds only games, and programs may rely on that.
            forget_schedule(folder)
            write_games(folder, schedule)
    return schedule.paths(folder)


class _Known(msgspec.Struct):
    """Where my tournaments by mail lie. It is kept apart from the mail log, which may be lost."""

    folders: Whereabouts


def known_tournaments() -> Whereabouts:
    """None is forgotten, since its drive may only be unplugged."""
    known = files.load_document(_whereabouts_path(), _WHEREABOUTS_VERSION, _Known)
    return known.folders if known else {}


def note_tournament(folder: str, unscheduled: Iterable[str] = ()) -> None:
    with locked_schedules():
        known, folder = known_tournaments(), os.path.abspath(folder)
        names = {*known.get(folder, ()), *map(os.path.basename, unscheduled)}
        changed = known | {folder: tuple(sorted(names))}
        if changed != known:
            content = {"folders": changed}
            files.write_document(_whereabouts_path(), _WHEREABOUTS_VERSION, content, private=True)


def games_of(folder: str, unscheduled: Iterable[str]) -> list[str]:
    schedule = load_schedule(folder)
    paths = [os.path.join(folder, name) for name in unscheduled]
    return list(dict.fromkeys(paths + (schedule.paths(folder) if schedule else [])))


def _whereabouts_path() -> str:
    return os.path.join(folders.data_folder(), "tournaments.json")
