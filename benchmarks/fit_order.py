"""Fit the estimate that orders the solver's moves, and write linedice_cli/engine/weights.csv.

Run: python -m benchmarks.fit_order [--quick] [--out FILE]
It needs numpy, and about five minutes. Set OPENBLAS_NUM_THREADS=1: more threads do not help.

It starts from nothing. Each round solves seeded deals with the weights of the round before, notes
who wins the positions on the way and how large their proofs are, and trains on those. Searches are
cut by positions and never by the clock, so the machine's speed does not change the outcome.
"""

import argparse
import random
from collections.abc import Iterable, Iterator
from contextlib import suppress
from math import inf
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from linedice_cli.engine.board import CORNER, HandOptions, Position, encoded
from linedice_cli.engine.estimate import (
    IN_SIGHT,
    MANOEUVRE_FEATURES,
    PER_DOUBLING,
    UNITS,
    WEIGHTS,
    Network,
    cell_features,
    hand_features,
)
from linedice_cli.engine.search import Budget, Duel, Proof, Proofs, Spent, collector_paused
from linedice_cli.rules.faces import FACES
from linedice_cli.rules.game import GameState, Player, Setup

Floats = NDArray[np.float32]
Inputs = NDArray[np.uint8]


class Round(NamedTuple):
    dice: int
    positions: int
    epochs: int


ROUNDS = (
    Round(12, 100_000, 6),
    Round(18, 400_000, 6),
    Round(18, 800_000, 6),
    Round(18, 1_200_000, 6),
    Round(18, 3_000_000, 8),
)
POSITIONS_PER_DEAL = 8_000
ALWAYS_KEPT = 12
"""A position whose search visits fewer is kept only now and then: such small ones abound."""
BATCH = 512
DOUBLINGS = 4
"""Of a proof's size, in one unit of the network's output during training."""
USUAL_SIZE = 32
SURCHARGE = 5
"""A move that loses counts like a win whose proof is larger by this many doublings."""

NAMES = [
    *hand_features("mover", 0).values(),
    *hand_features("waiter", 0).values(),
    *cell_features(0).values(),
    *MANOEUVRE_FEATURES,
]
OUTPUT = np.resize(np.array([1, -1], np.float32), UNITS)


class Sample(NamedTuple):
    heading: int
    mover: int
    waiter: int
    cells: int
    manoeuvres: int
    won: bool
    size: int
    """The different positions in the proof."""


class NotingDuel(Duel):
    """The solver's own search, which notes what it finds."""

    def __init__(self, budget: Budget, tail: int, network: Network, chance: random.Random) -> None:
        super().__init__(Proofs(), budget, tail, network)
        self.samples: list[Sample] = []
        self._chance = chance
        # A proof's parts are a set of bits, one for each loss in it. The proof is kept, so that
        # its id stays its own.
        self._parts: dict[int, tuple[int, Proof]] = {}
        self._branches = 0

    def _win(self, loss: Proof, face_bit: int, shift: int, fits: int) -> Proof:
        self._branches = self._parts.get(id(loss), (0,))[0]
        return super()._win(loss, face_bit, shift, fits)

    def _prove(
        self, board: int, heading: int, mine: int, theirs: int, options: HandOptions
    ) -> Proof:
        siblings, self._branches = self._branches, 0
        before = self._budget.positions
        proof = super()._prove(board, heading, mine, theirs, options)
        parts, won = self._branches, proof[3]
        if not won:
            parts |= 1 << len(self._parts)
            self._parts[id(proof)] = parts, proof
        visited = self._budget.positions - before
        if options.manoeuvres and self._chance.random() * ALWAYS_KEPT < visited + 0.5:
            cells, size = board >> CORNER & IN_SIGHT, 1 + parts.bit_count()
            self.samples.append(Sample(heading, mine, theirs, cells, options.manoeuvres, won, size))
        self._branches = siblings | parts
        return proof


def starts(dice: int, chance: random.Random) -> Iterator[Position]:
    """Deals, played at random until the path has a heading."""
    while True:
        setup = Setup((Player("Ann"), Player("Bob"))).rolled(dice, lambda: chance.choice(FACES))
        position = Position.of(GameState(setup))
        while position.winner is None and position.table.heading is None:
            position = position.after(chance.choice(position.placements()))
        if position.winner is None:
            yield position


@collector_paused()
def gather(network: Network, dice: int, positions: int, chance: random.Random) -> list[Sample]:
    budget, samples = Budget(inf), []
    for start in starts(dice, chance):
        board, heading, tail = encoded(start.table)
        duel = NotingDuel(budget, tail, network, chance)
        budget.allow(POSITIONS_PER_DEAL)
        with suppress(Spent):
            duel.prove(board, heading, *start.hands)
        samples += duel.samples
        if budget.positions >= positions:
            break
    return samples


def inputs_of(samples: list[Sample]) -> Inputs:
    """A row for each sample, and a column for each of `NAMES`."""
    inputs = np.zeros((len(samples), len(NAMES)), np.uint8)
    for heading in range(4):
        rows = [row for row, sample in enumerate(samples) if sample.heading == heading]
        for field, features in (
            ("mover", hand_features("mover", heading)),
            ("waiter", hand_features("waiter", heading)),
            ("cells", cell_features(heading)),
        ):
            raw = b"".join(getattr(samples[row], field).to_bytes(64, "little") for row in rows)
            octets = np.frombuffer(raw, np.uint8).reshape(-1, 64)
            for bit, name in features.items():
                octet, place = divmod(bit.bit_length() - 1, 8)
                inputs[rows, NAMES.index(name)] = octets[:, octet] >> place & 1
    first = NAMES.index(MANOEUVRE_FEATURES[0])
    inputs[range(len(samples)), [first + sample.manoeuvres for sample in samples]] = 1
    return inputs


def mirrored(name: str) -> str:
    """The feature's name with left and right swapped."""
    kind, first, *rest = name.split()
    if kind == "open":
        straight, left, right = int(first) & 3, int(first) & 4, int(first) & 8
        return f"open {straight | left << 1 | right >> 1}"
    swapped = str(-int(first)) if kind in ("wall", "cross") else first
    return " ".join([kind, swapped.translate(str.maketrans("LR", "RL")), *rest])


def train(weights: Floats, inputs: Inputs, targets: Floats, epochs: int) -> float:
    """Least squares by Adam, in place. Returns the mean squared error of the last epoch.

    The second half of the units mirrors the first, so the estimate is the same in a mirror.
    """
    order = np.random.default_rng(len(targets))
    mirror = [NAMES.index(mirrored(name)) for name in NAMES]
    free, half = weights[:, : UNITS // 2], UNITS // 2
    mean, square = np.zeros_like(free), np.zeros_like(free)
    step, steps, loss = 0, epochs * (len(targets) // BATCH), 0.0
    for _ in range(epochs):
        batches = order.permutation(len(targets))[: steps // epochs * BATCH].reshape(-1, BATCH)
        loss = 0.0
        for batch in batches:
            step += 1
            given = inputs[batch].astype(np.float32)
            units = np.maximum(given @ weights, 0)
            error = units @ OUTPUT - targets[batch]
            both = given.T @ ((units > 0) * error[:, None]) * OUTPUT / BATCH
            slope = both[:, :half] + both[mirror, half:]
            mean += 0.1 * (slope - mean)
            square += max(0.002, 1 / step) * (slope * slope - square)
            free -= 0.002 * (1 - step / steps) * (mean / (np.sqrt(square) + 1e-6) + 0.02 * free)
            weights[:, half:] = free[mirror]
            loss += float(error @ error) / batches.size
    return loss


def rounded(weights: Floats) -> dict[str, list[int]]:
    return dict(
        zip(NAMES, np.rint(weights * DOUBLINGS * PER_DOUBLING).astype(int).tolist(), strict=True)
    )


def outputs(weights: Floats, inputs: Inputs) -> Floats:
    parts = np.array_split(inputs, len(inputs) // 20_000 + 1)
    return np.concatenate([np.maximum(part @ weights, 0) @ OUTPUT for part in parts])


def fit(rounds: Iterable[Round]) -> dict[str, list[int]]:
    """A first network learns how large the proofs of losses are.

    It says what to charge for a position that is no loss. The second, the estimate, learns both.
    """
    chance = random.Random("move order")
    sizes = np.random.default_rng(0).normal(0, 0.02, (len(NAMES), UNITS)).astype(np.float32)
    estimate = sizes.copy()
    for dice, positions, epochs in rounds:
        samples = gather(Network(rounded(estimate)), dice, positions, chance)
        inputs, lost = inputs_of(samples), np.array([not sample.won for sample in samples])
        found = np.log2([sample.size / USUAL_SIZE for sample in samples], dtype=np.float32)
        train(sizes, inputs[lost], found[lost] / DOUBLINGS, epochs)
        targets = np.where(lost, found / DOUBLINGS, outputs(sizes, inputs) + SURCHARGE / DOUBLINGS)
        error = DOUBLINGS * train(estimate, inputs, targets, epochs) ** 0.5
        print(f"{dice} dice: {len(samples):,} samples, off by {error:.2f} doublings", flush=True)
    return rounded(estimate)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true", help="a small trial; needs --out")
    parser.add_argument("--out", type=Path, help="in place of the engine's own weights")
    options = parser.parse_args()
    if options.quick and not options.out:
        parser.error("--quick needs --out, so that a trial does not replace the engine's weights")
    weights = fit([Round(10, 10_000, 4)] if options.quick else ROUNDS)
    lines = (",".join([name, *map(str, row)]) + "\n" for name, row in weights.items())
    (options.out or Path(str(WEIGHTS))).write_text("".join(lines), "ascii")


if __name__ == "__main__":
    main()
