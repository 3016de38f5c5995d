"""Guesses that order the moves. They decide how fast a proof is found, never what it says."""

from collections.abc import Mapping, Sequence
from functools import cache
from importlib.resources import files
from math import inf
from struct import pack

from ..rules.faces import Face
from ..rules.table import Placement
from .board import (
    CORNER,
    CROSS,
    FACE_BIT,
    HEAD,
    LAYER,
    ROW,
    SIGHT,
    WALL,
    Position,
    encoded,
    options_at,
    options_tables,
)

# What the estimate sees of a position, named as if the path were heading up.
#
# So one set of weights serves all four headings.


_DICE_COUNTED = 8
"""Of one face. More than these make no difference to the estimate."""
_CURVES_CLOCKWISE = (Face.UL, Face.UR, Face.DR, Face.DL)
_CELLS = [
    (x, y)
    for y in range(-SIGHT, SIGHT + 1)
    for x in range(-SIGHT, SIGHT + 1)
    if 0 < abs(x) + abs(y) <= SIGHT + 1
]

MANOEUVRE_FEATURES = [f"open {manoeuvres}" for manoeuvres in range(16)]


def hand_features(holder: str, heading: int) -> dict[int, str]:
    """By the bit of a packed hand. `holder` is `mover` or `waiter`."""
    return {
        bit << LAYER * more: f"{holder} {_turned_face(face, heading)} {more + 1}"
        for face, bit in FACE_BIT.items()
        for more in range(_DICE_COUNTED)
    }


def cell_features(heading: int) -> dict[int, str]:
    """By the bit of `board >> CORNER`."""
    return {
        kind << HEAD - CORNER + y * ROW + 2 * x: "{} {} {}".format(name, *_turned(x, y, heading))
        for x, y in _CELLS
        for name, kind in (("wall", WALL), ("cross", CROSS))
    }


def _turned_face(face: Face, heading: int) -> Face:
    if face not in _CURVES_CLOCKWISE:
        return face
    return _CURVES_CLOCKWISE[_CURVES_CLOCKWISE.index(face) - heading]


def _turned(x: int, y: int, heading: int) -> tuple[int, int]:
    for _ in range(heading):
        x, y = y, -x
    return x, y


# How hard it will be to prove that the player to move loses. It orders moves, and no more.
#
# The estimate is a neural network with one hidden layer, fitted by `benchmarks.fit_order`. All its
# units lie side by side in one integer, 16 bits each, so that little work is left for Python: a few
# sums for the inputs, a mask that zeroes the negative units, and a remainder that adds the even
# units and subtracts the odd ones.


UNITS = 128
WEIGHTS = files(__package__) / "weights.csv"
IN_SIGHT = sum(cell_features(0))
"""`board >> CORNER & IN_SIGHT` are the cells that the estimate sees."""
# Halves recur far more often than wholes, so their sums are mostly known already.
UPPER_HALF = IN_SIGHT & (1 << HEAD - CORNER) - 1
LOWER_HALF = IN_SIGHT ^ UPPER_HALF
PER_DOUBLING = 500
"""What the estimate grows by for a proof of twice the size."""

_ZERO = 1 << 15
"""What a unit holds for nought, so that its top bit says that it is not negative."""
SIGNS = sum(_ZERO << 16 * unit for unit in range(UNITS + 1))
ALTERNATING_SUM = (1 << 16) + 1
_LIFT = _ZERO - 1
"""One more unit always holds this, which keeps the sum above nought."""
_SUMS_KEPT = 1 << 14


class Sums(dict[int, int]):
    """For a set of bits, the sum of their weights."""

    def __init__(self, weights: Mapping[int, int]) -> None:
        self._weights = weights

    def __missing__(self, bits: int) -> int:
        if len(self) >= _SUMS_KEPT:
            self.clear()
        top = 1 << bits.bit_length() >> 1
        total = self[bits] = bits and self[bits ^ top] + self._weights.get(top, 0)
        return total


class Network:
    """Each of the first three tables is a list by heading."""

    def __init__(self, weights: Mapping[str, Sequence[int]]) -> None:
        units = {name: _side_by_side(row) for name, row in weights.items()}

        def sums(features: dict[int, str]) -> Sums:
            return Sums({bit: units.get(name, 0) for bit, name in features.items()})

        self.mover = [sums(hand_features("mover", heading)) for heading in range(4)]
        self.waiter = [sums(hand_features("waiter", heading)) for heading in range(4)]
        self.cells = [sums(cell_features(heading)) for heading in range(4)]
        base = SIGNS + (_LIFT << 16 * UNITS)
        self.manoeuvres = [base + units.get(name, 0) for name in MANOEUVRE_FEATURES]

    def estimate(self, board: int, heading: int, mover: int, waiter: int, manoeuvres: int) -> int:
        """High for a large proof, and higher if the mover may win. 0 with no manoeuvre."""
        if not manoeuvres:
            return 0
        units = (
            self.mover[heading][mover]
            + self.waiter[heading][waiter]
            + self.cells[heading][board >> CORNER & UPPER_HALF]
            + self.cells[heading][board >> CORNER & LOWER_HALF]
            + self.manoeuvres[manoeuvres]
        )
        signs = units & SIGNS
        return (units & signs - (signs >> 15)) % ALTERNATING_SUM


@cache
def fitted() -> Network:
    rows = (line.split(",") for line in WEIGHTS.read_text("ascii").splitlines())
    return Network({name: list(map(int, weights)) for name, *weights in rows})


def _side_by_side(weights: Sequence[int]) -> int:
    lifted = pack(f"<{UNITS + 1}H", *(weight + _ZERO for weight in weights), _ZERO)
    return int.from_bytes(lifted, "little") - SIGNS


def ranked(position: Position) -> list[tuple[Placement, Position]]:
    """The legal placements and where they lead, the most promising first."""
    branches = _branches(position)
    return sorted(branches, key=lambda branch: _effort(position.mover, branch[1]))


def _branches(position: Position) -> list[tuple[Placement, Position]]:
    return [(way, position.after(way)) for way in position.placements()]


def _effort(seat: int, position: Position) -> float:
    """In proportion to the work of proving that `seat` wins, with a surcharge for doubt."""
    if position.winner is not None or seat not in position.seats:
        return 0 if position.winner == seat else inf
    if position.table.heading is None:
        # The estimate needs a heading. Replies that give none count like the worst of the others.
        replies = [after for _, after in _branches(position)]
        efforts = [_effort(seat, after) for after in replies if after.table.heading]
        return sum(efforts) + sum(max(efforts, default=1) for _ in replies[len(efforts) :])
    if position.mover == seat:
        return min(_effort(seat, after) for _, after in _branches(position))
    board, heading, tail = encoded(position.table)
    theirs, mine = position.hands[0], position.hands[position.seats.index(seat)]
    tables = options_tables(tail, position.table.open_ends)
    manoeuvres = options_at(tables, board, heading, theirs).manoeuvres
    return 2 ** (fitted().estimate(board, heading, theirs, mine, manoeuvres) / PER_DOUBLING)
