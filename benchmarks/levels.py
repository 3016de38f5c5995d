"""Matches between the computer's levels and random moves, on seeded full deals.

Run: python -m benchmarks.levels [--quick] [--seed N] [--seconds S]
"""

import argparse
import random
from time import perf_counter

from benchmarks.solver import deal
from linedice_cli.engine.solver import Computer, Level

# The stronger side, the weaker one (None for random moves), and the percentage to win.
MATCHES = (
    (Level.HARD, None, 88),
    (Level.HARD, Level.MEDIUM, 55),
    (Level.MEDIUM, Level.EASY, 55),
    (Level.EASY, None, 55),
)


def play_match(
    strong: Level, weak: Level | None, target: int, seeds: range, seconds: float
) -> None:
    """Each deal is played twice, with the seats swapped."""
    won = proved = thrown = 0
    longest = 0.0
    for seed in seeds:
        for seat in (0, 1):
            game, chance = deal(seed, 18), random.Random(f"moves {seed} {seat}")
            computer = Computer(strong, seconds, chance)
            opponent = Computer(weak, seconds, chance) if weak else None
            has_proof = False
            while not game.outcome:
                if game.seat == seat:
                    start = perf_counter()
                    entry = computer.choose(game)
                    longest = max(longest, perf_counter() - start)
                    has_proof |= computer.proved_win(game) is not None
                else:
                    entry = opponent.choose(game) if opponent else chance.choice(game.legal_moves())
                game.play(entry)
            won += game.outcome.winner == seat
            proved += has_proof
            thrown += has_proof and game.outcome.winner != seat
    games = 2 * len(seeds)
    print(
        f"{strong} against {weak or 'random'}: won {won} of {games}, {won / games:.1%} "
        f"(target {target}%); lost {thrown} of {proved} proved wins (target 0); "
        f"longest move {longest:.3f} s of {seconds}"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true", help="a small run")
    parser.add_argument("--seed", type=int, default=20_000, help="of the first deal")
    parser.add_argument("--seconds", type=float, default=0.1, help="for each move")
    options = parser.parse_args()
    seeds = range(options.seed, options.seed + (10 if options.quick else 200))
    for strong, weak, target in MATCHES:
        play_match(strong, weak, target, seeds, options.seconds)


if __name__ == "__main__":
    main()
