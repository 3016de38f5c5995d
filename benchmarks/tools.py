"""What the benchmarks share: seeded games, and whole processes timed."""

import os
import random
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from statistics import median
from typing import NamedTuple

from linedice_cli.games.creation import GameOptions, new_record, player_from
from linedice_cli.notation.record import write

LINEDICE = shutil.which("linedice", path=os.path.dirname(sys.executable)) or "linedice"
_CLUB = [f"Player {number} <p{number}@example.org>" for number in range(40)]
_PLATFORM_FOLDERS = ["XDG_CACHE_HOME", "XDG_CONFIG_HOME", "XDG_DATA_HOME"]
# A child's peak memory includes what its parent had at the fork, so a tiny process starts it.
_LAUNCHER = """
import os, sys, time
start = time.perf_counter()
_, status, used = os.wait4(os.posix_spawnp(sys.argv[2], sys.argv[2:], os.environ), 0)
with open(sys.argv[1], "w") as report:
    print(time.perf_counter() - start, used.ru_utime + used.ru_stime, used.ru_maxrss / 1024,
          os.waitstatus_to_exitcode(status), file=report)
"""


class Cost(NamedTuple):
    clock: float
    processor: float
    mebibytes: float
    status: float


def is_quick() -> bool:
    return "--quick" in sys.argv


@contextmanager
def workplace(*, own_home: bool = True) -> Iterator[Path]:
    """An empty folder, which also holds the settings and the cache of what runs in it."""
    before = dict(os.environ)
    with tempfile.TemporaryDirectory() as folder:
        os.environ.pop("LINEDICE_HOME", None)
        os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
        names = ["LINEDICE_HOME"] if own_home else _PLATFORM_FOLDERS
        os.environ.update(dict.fromkeys(names, f"{folder}/home"))
        try:
            yield Path(folder)
        finally:
            os.environ.clear()
            os.environ.update(before)


def cost_of(*command: object, output: Path | None = None, check: bool = True) -> Cost:
    with tempfile.NamedTemporaryFile("r") as report, open(output or os.devnull, "wb") as out:
        launcher = [sys.executable, "-SE", "-c", _LAUNCHER, report.name]
        subprocess.run([*launcher, *map(str, command)], stdout=out, stderr=out, check=True)
        cost = Cost(*map(float, report.read().split()))
    if check and cost.status:
        raise SystemExit(f"{command} failed with status {cost.status}")
    return cost


def side_by_side(rounds: int, *commands: list[object]) -> list[list[Cost]]:
    """Each command's costs. They take turns, so that noise hits them alike."""
    runs = [[cost_of(*command) for command in commands] for _ in range(rounds)]
    return [list(costs) for costs in zip(*runs, strict=True)]


def tell_ratio(
    what: str, above: Iterable[float], below: Iterable[float], target: str, unit: str
) -> None:
    """The median of the rounds' ratios, with their range and the two sides' medians."""
    tops, bottoms = list(above), list(below)
    ratios = [top / bottom for top, bottom in zip(tops, bottoms, strict=True)]
    sides = f"{median(tops):.5g} and {median(bottoms):.5g} {unit}"
    spread = f"{min(ratios):.2f} to {max(ratios):.2f} in {len(ratios)} rounds"
    print(f"{what}: {median(ratios):.2f} (target {target}; {spread}; {sides})", flush=True)


@cache
def _played_games(count: int) -> list[tuple[str, int]]:
    chance, games = random.Random(1), []
    for seed in range(count):
        record = new_record([*map(player_from, chance.sample(_CLUB, 2))], GameOptions(seed=seed))
        record.header = record.header._replace(id="ID")
        while not record.game.outcome:
            record.extend([chance.choice(record.game.legal_moves())])
        games.append((write(record), record.game.number))
    return games


def records(count: int) -> Iterator[tuple[str, int]]:
    """Finished two-player games of random moves, each with its number of dice.

    Past 10,000 the games repeat, under new ids.
    """
    games = _played_games(min(count, 10_000))
    for number in range(count):
        text, dice = games[number % len(games)]
        yield text.replace('"ID"', f'"g{number}"'), dice


def write_games(path: Path, count: int) -> int:
    """Returns the number of dice."""
    total = 0
    with path.open("w", encoding="utf-8") as file:
        for text, dice in records(count):
            file.write(text + "\n")
            total += dice
    return total
