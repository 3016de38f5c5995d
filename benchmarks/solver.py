"""How many seeded deals the solver settles in time, beside an earlier one; its timing and memory.

Run: python -m benchmarks.solver [--quick] [--seed N] [--deals N] [--seconds S] [--before COMMIT]

The earlier solver comes from git. The two take turns deal by deal, each time in a fresh process
with nothing cached, and are given and measured in processor time.
"""

import argparse
import json
import random
import resource
import subprocess
import sys
import tarfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from io import BytesIO
from itertools import count
from math import inf
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from time import perf_counter
from typing import NamedTuple

from linedice_cli.engine.board import Position
from linedice_cli.engine.search import CAPACITY, Budget, Prover, collector_paused
from linedice_cli.engine.solver import Result, solve
from linedice_cli.rules.faces import FACES
from linedice_cli.rules.game import GameState, Player, Setup

ROOT = Path(__file__).parent.parent
FIRST_RELEASE = "b0ddbf5"

SLOW_DEAL = Setup((Player("Ann", hand=(3, 3, 3, 2, 2, 5)), Player("Bob", hand=(3, 5, 1, 4, 4, 1))))

# It runs in either tree, so it uses only what both have.
WORKER = """
import json, os, sys, time
from benchmarks.solver import deal
from linedice_cli.engine import solver

sys.modules[solver.Budget.__module__].monotonic = time.process_time
while line := sys.stdin.readline():
    if os.fork():
        if os.wait()[1]:
            sys.exit(1)
        continue
    seed, dice, seconds, every_move = json.loads(line)
    game, start = deal(seed, dice), time.process_time()
    found = solver.solve(game, seconds, every_move=every_move)
    taken = time.process_time() - start
    results = list(found.moves.values()) if every_move else [found.result]
    hands = [player.hand for player in game.setup.players]
    print(json.dumps([hands, results, taken, found.positions]), flush=True)
    os._exit(0)
"""


class Run(NamedTuple):
    hands: list[list[int]]
    results: list[str]
    seconds: float
    positions: int

    @property
    def is_settled(self) -> bool:
        return Result.UNKNOWN not in self.results


class Worker:
    def __init__(self, process: "subprocess.Popen[str]") -> None:
        self._process = process

    def run(self, seed: int, dice: int, seconds: float, every_move: bool) -> Run:
        print(json.dumps([seed, dice, seconds, every_move]), file=self._process.stdin, flush=True)
        assert self._process.stdout
        return Run(*json.loads(self._process.stdout.readline()))


def deal(seed: int, dice: int) -> GameState:
    chance = random.Random(seed)
    return GameState(
        Setup((Player("Ann"), Player("Bob"))).rolled(dice, lambda: chance.choice(FACES))
    )


@contextmanager
def worker_in(tree: Path) -> Iterator[Worker]:
    command, pipe = [sys.executable, "-c", WORKER], subprocess.PIPE
    with subprocess.Popen(command, cwd=tree, stdin=pipe, stdout=pipe, text=True) as process:
        yield Worker(process)


@contextmanager
def tree_of(commit: str) -> Iterator[Path]:
    archive = subprocess.run(["git", "archive", commit], cwd=ROOT, stdout=subprocess.PIPE)
    if archive.returncode:
        sys.exit(f"This needs a git clone that has the commit {commit}.")
    with TemporaryDirectory() as folder, tarfile.open(fileobj=BytesIO(archive.stdout)) as files:
        files.extractall(folder, filter="data")
        yield Path(folder)


def compare(
    workers: dict[str, Worker], seeds: range, dice: int, seconds: float, every_move: bool
) -> None:
    print(
        f"{len(seeds)} deals of {dice} dice each, {'every move' if every_move else 'the result'}:"
    )
    runs: dict[str, list[Run]] = {name: [] for name in workers}
    for seed in seeds:
        for name, worker in workers.items():
            runs[name].append(worker.run(seed, dice, seconds, every_move))
        old, new = (found[-1] for found in runs.values())
        if old.hands != new.hands:
            sys.exit(f"The two deal seed {seed} differently.")
        if old.is_settled and new.is_settled and old.results != new.results:
            sys.exit(f"The two disagree on seed {seed}.")
    limits = sorted({limit for limit in (0.1, 1, seconds) if limit <= seconds})
    for name, found in runs.items():
        settled = ", ".join(
            f"{sum(run.is_settled and run.seconds <= limit for run in found)} within {limit:g} s"
            for limit in limits
        )
        print(
            f"  {name:6} {settled}; median {median(run.seconds for run in found):.3f} s "
            f"and {median(run.positions for run in found):,.0f} positions",
            flush=True,
        )


def measure_limits(seconds: float) -> None:
    start = perf_counter()
    solution = solve(GameState(SLOW_DEAL), seconds)
    taken = perf_counter() - start
    finished = "" if Result.UNKNOWN in solution.moves.values() else ", finished early"
    print(
        f"{seconds:g} s allowed by the clock: took {taken:.3f} s, {taken / seconds - 1:+.1%} "
        f"(target within 20%); {solution.positions:,} positions{finished}"
    )


@collector_paused()
def fill_table(positions: int) -> None:
    """No one deal is slow enough to fill the table of proofs, so many share one."""
    prover, budget, seeds = Prover(), Budget(inf), count()
    while budget.positions < positions:
        prover.attempt(Position.of(deal(next(seeds), 18)), 0, budget, positions // 10)


def peak_mebibytes() -> float:
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return peak / (2**20 if sys.platform == "darwin" else 2**10)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true", help="a small run")
    parser.add_argument("--seed", type=int, default=50_000, help="of the first deal")
    parser.add_argument("--deals", type=int, default=100)
    parser.add_argument("--seconds", type=float, default=10, help="for each full deal")
    parser.add_argument("--before", default=FIRST_RELEASE, help="the commit to compare with")
    options = parser.parse_args()
    deals, seconds = (5, 1) if options.quick else (options.deals, options.seconds)
    seeds = range(options.seed, options.seed + deals)
    with ExitStack() as stack:
        trees = {"before": stack.enter_context(tree_of(options.before)), "after": ROOT}
        workers = {name: stack.enter_context(worker_in(tree)) for name, tree in trees.items()}
        compare(workers, seeds, 10, 0.5, every_move=True)
        compare(workers, seeds, 18, seconds, every_move=False)
    for allowed in (0.1, 1):
        measure_limits(allowed)
    fill_table(CAPACITY // 20 if options.quick else 3 * CAPACITY)
    print(f"peak memory: {peak_mebibytes():.0f} MiB (target under 1024)")


if __name__ == "__main__":
    main()
