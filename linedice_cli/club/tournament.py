"""A tournament's folder: its schedule, the games of its rounds, and where it lies."""

import os
import random
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass, field
from typing import Any

from .. import folders
from ..addresses import same_address
from ..errors import LineDiceError, SetupError, UsageError
from ..games.creation import GameOptions, new_record
from ..i18n import Message
from ..notation.record import write
from ..rules.game import Player, folded
from ..store import files
from ..store.files import optional, read_document, slug, texts, typed, write_document

# What a tournament's folder remembers: its players, options, rounds and byes.


FILE_NAME = "linedice-tournament.json"
VERSION = 1


@dataclass
class Pairing:
    file: str
    """Its name within the folder, so that the folder can be moved."""
    first: str
    second: str


@dataclass
class Round:
    pairings: list[Pairing] = field(default_factory=list)
    bye: str | None = None
    """Who gets a point without playing. Sitting out in a round robin is not noted."""
    is_started: bool = False

    def paths(self, folder: str) -> list[str]:
        return [os.path.join(folder, pairing.file) for pairing in self.pairings]


@dataclass
class Schedule:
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
    """Who is paired no more in a Swiss tournament."""
    rounds: list[Round] = field(default_factory=list)
    unwritten: dict[str, str] = field(default_factory=dict)
    """Records by file name, until all are in their files: a killed run leaves no half round."""

    def paths(self, folder: str) -> list[str]:
        return [path for one in self.rounds for path in one.paths(folder)]

    def held_back(self) -> list[Round]:
        return [one for one in self.rounds[1:] if self.by_round and not one.is_started]


def schedule_path(folder: str) -> str:
    return os.path.join(folder, FILE_NAME)


def load_schedule(folder: str) -> Schedule | None:
    return read_document(schedule_path(folder), VERSION, _schedule_in)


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
    write_document(schedule_path(folder), VERSION, content)


def _schedule_in(stored: Any) -> Schedule:
    players = [
        Player(typed(one["name"], str), optional(one["address"], str)) for one in stored["players"]
    ]
    names = {player.name: player.name for player in players}
    rounds = [
        Round(
            [
                Pairing(_file_name(game["file"]), names[game["first"]], names[game["second"]])
                for game in one["pairings"]
            ],
            None if one["bye"] is None else names[one["bye"]],
            typed(one["is_started"], bool),
        )
        for one in stored["rounds"]
    ]
    if not rounds:
        raise ValueError(rounds)
    return Schedule(
        players,
        _game_options_in(stored["game_options"]),
        typed(stored["is_swiss"], bool),
        typed(stored["by_round"], bool),
        typed(stored["double"], bool),
        optional(stored["planned_rounds"], int),
        optional(stored["organiser"], str),
        [names[name] for name in stored.get("withdrawn", ())],
        rounds,
        {_file_name(name): typed(record, str) for name, record in stored["unwritten"].items()},
    )


def _game_options_in(stored: Any) -> GameOptions:
    kinds = GameOptions.__annotations__
    given: dict[str, Any] = {
        name: texts(value) if name == "hands" else typed(value, kinds[name])
        for name, value in stored.items()
    }
    return GameOptions(**given)


def _file_name(stored: object) -> str:
    """A folder may come from somebody else, and must not point outside itself."""
    name = typed(stored, str)
    if not name.lower().endswith(".ldn") or set(name) & set("/\\:\0"):
        raise ValueError(name)
    return name


# The games of a tournament's rounds, whoever has paired them.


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
    name = f"{prefix}-{slug(first)}-{slug(second)}.ldn"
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


# The games of a round robin.


def pairings(count: int, *, double: bool = False) -> Iterator[tuple[int, int, int]]:
    """Each game's round, and who sits first and second.

    Nobody plays twice in a round, and everybody starts half of their games, give or take one.
    """
    size = count + count % 2
    rounds = size - 1
    for leg in range(1 + double):
        for turn in range(rounds):
            circle = [rounds, *((turn + step) % rounds for step in range(rounds))]
            for place in range(size // 2):
                low, high = sorted((circle[place], circle[-1 - place]))
                if high < count:
                    seats = (low, high) if (low + high + leg) % 2 else (high, low)
                    yield leg * rounds + turn + 1, *seats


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


# Where my tournaments by mail lie. It is kept apart from the mail log, which may be lost.


_VERSION = 1
Whereabouts = dict[str, tuple[str, ...]]
"""Each folder, with the names of those games that no schedule lists."""


def known_tournaments() -> Whereabouts:
    """None is forgotten, since its drive may only be unplugged."""
    return read_document(_path(), _VERSION, _whereabouts_in) or {}


def note_tournament(folder: str, unscheduled: Iterable[str] = ()) -> None:
    with locked_schedules():
        known, folder = known_tournaments(), os.path.abspath(folder)
        names = {*known.get(folder, ()), *map(os.path.basename, unscheduled)}
        changed = known | {folder: tuple(sorted(names))}
        if changed != known:
            write_document(_path(), _VERSION, {"folders": changed}, private=True)


def games_of(folder: str, unscheduled: Iterable[str]) -> list[str]:
    schedule = load_schedule(folder)
    paths = [os.path.join(folder, name) for name in unscheduled]
    return paths + (schedule.paths(folder) if schedule else [])


def _path() -> str:
    return os.path.join(folders.data_folder(), "tournaments.json")


def _whereabouts_in(stored: Any) -> Whereabouts:
    return {folder: texts(names) for folder, names in stored["folders"].items()}
