"""Hands, the table and a whole position, as values that a search can branch from."""

from collections.abc import Mapping
from functools import cache
from typing import NamedTuple

from ..errors import LineDiceError
from ..i18n import Message
from ..rules.faces import CLOCKWISE, CURVES, FACES, Face, line_ends, way_out
from ..rules.game import ALL_DICE, GameState
from ..rules.table import Placement, Table, coordinates

# A hand as one integer, with a bit for each die.
#
# Bit `6 * n + f` says that the hand holds more than `n` dice of face `f`. So the low six bits are
# the faces in hand, `a & ~b == 0` says that hand `a` is part of hand `b`, and `a | b` is the
# smallest hand that holds both.


LAYER = len(FACES)
FACE_BIT = {face: 1 << index for index, face in enumerate(FACES)}
ANY_CURVE = sum(FACE_BIT[curve] for curve in CURVES)
STACK = {bit: sum(bit << LAYER * n for n in range(ALL_DICE // 2)) for bit in FACE_BIT.values()}
"""For a face's bit, the bits of all dice of that face."""
BEYOND_DICE = 1 << LAYER * (ALL_DICE // 2)
"""The lowest bit that no hand uses."""


def packed(counts: Mapping[Face, int]) -> int:
    return sum(FACE_BIT[face] << LAYER * n for face, count in counts.items() for n in range(count))


def without(hand: int, face_bit: int) -> int:
    dice = hand & STACK[face_bit]
    return hand ^ dice ^ dice >> LAYER


# The table as one integer, two bits a cell, seen from the head of the path.
#
# Later dice only meet the edges that the path has not used. Those are all blank on a straight or a
# curve and all line ends on a cross, so a cell is empty, a wall or a cross. The one exception is a
# first die that is no cross: a wall with the tail on one side. It has both bits set. With open ends
# a path can also run into a wall, so there the first die after any opening crosses is marked so.
#
# The head is always at `HEAD`: laying a die shifts the board. Equal surroundings are therefore
# equal bits wherever they lie, and a set of cells that a proof relies on is a mask.


WALL, CROSS, FIRST = 1, 2, 3
CELL = 3

# No two cells that matter are this many steps apart, so rows never run into each other.
_REACH = ALL_DICE + 2
ROW = 2 * _REACH
# A path needs two dice a row to go down and come back. So rows far enough above the head are out
# of reach for good, and may drop off the integer. That halves its size.
HEAD = ROW * (ALL_DICE // 2 + 4)
STEPS = (-ROW, 2, ROW, -2)
"""By heading. Headings are indexes into `CLOCKWISE`, so `heading ^ 2` is the opposite one."""

SIGHT = 3
CORNER = HEAD - SIGHT * (ROW + 2)
"""Of the square around the head that the search looks at for each move."""
NEIGHBOURS = sum(CELL << HEAD - CORNER + step for step in STEPS)
"""`board >> CORNER & NEIGHBOURS` is all that decides which faces fit."""
MEETING = [sum(bit for face, bit in FACE_BIT.items() if way_out(face, h)) for h in CLOCKWISE]
"""By heading, the faces that meet the path."""
LOOP = 0
"""In place of a shift: the path has reached its tail, or with open ends perhaps a dead end."""

STRAIGHT_ON, CROSS_ON, TURN_LEFT, TURN_RIGHT = 1, 2, 4, 8
"""The four faces that meet the path, named as its traveller sees them."""

_LOW_BITS = sum(WALL << at for at in range(0, HEAD + ROW * _REACH, 2))


class Way(NamedTuple):
    """A face that fits at the head."""

    face_bit: int
    stack: int
    leaving: int
    die: int
    """What the die adds to the board."""
    shift: int
    """To the next head. 0 if the next cell is taken, and `follow` has to find out."""
    fits: int
    """The bits that make it fit, and lead where it does."""


class HandOptions(NamedTuple):
    """What one hand can do at the head."""

    ways: tuple[Way, ...]
    limits: int
    """The bits that keep out the other faces in hand, and keep `ways` from leading elsewhere."""
    manoeuvres: int
    """Those of `ways`, without any that runs straight into the first die and so loses."""


def encoded(table: Table) -> tuple[int, int, int]:
    """The board, the heading and the side of the tail, for a table past its opening."""
    assert table.heading
    board, wall = 0, FIRST
    for cell, placement in table.dice:
        x, y = coordinates(cell - table.head)
        kind = CROSS if placement.move.face is Face.X else wall
        wall = wall if kind == CROSS and table.open_ends else WALL
        board |= shifted(kind, -(HEAD + y * ROW + 2 * x))
    return board, CLOCKWISE.index(table.heading), CLOCKWISE.index(table.tail_edge)


def shifted(bits: int, shift: int) -> int:
    """`bits` as seen from a head that lies `shift` further on."""
    return bits >> shift if shift > 0 else bits << -shift


def holds_first_die(bits: int) -> bool:
    return bool(bits & bits >> 1 & _LOW_BITS)


class OptionsTable(dict[int, HandOptions]):
    """For one heading, tail and rule. A key is the neighbours, with a hand's faces as low bits."""

    def __init__(self, heading: int, tail: int, open_ends: bool) -> None:
        self._terms = heading, tail, open_ends

    def __missing__(self, key: int) -> HandOptions:
        ways, limits, manoeuvres = [], 0, 0
        for bit, way, limit, manoeuvre in _meeting(key & NEIGHBOURS, *self._terms):
            if key & bit:
                ways += [way] if way else []
                limits |= limit
                manoeuvres |= manoeuvre
        options = self[key] = HandOptions(tuple(ways), limits, manoeuvres)
        return options


@cache
def options_tables(tail: int, open_ends: bool) -> list[OptionsTable]:
    """By heading."""
    return [OptionsTable(heading, tail, open_ends) for heading in range(4)]


def options_at(tables: list[OptionsTable], board: int, heading: int, hand: int) -> HandOptions:
    return tables[heading][board >> CORNER & NEIGHBOURS | hand & MEETING[heading]]


@cache
def _meeting(
    neighbours: int, heading: int, tail: int, open_ends: bool
) -> list[tuple[int, Way | None, int, int]]:
    """Each face that meets the path: its bit, its way if it fits, its limits and its manoeuvre."""
    board = neighbours << CORNER
    kinds = {side: board >> HEAD + STEPS[side] & CELL for side in range(4) if side != heading ^ 2}
    found: list[tuple[int, Way | None, int, int]] = []
    for face, face_bit in FACE_BIT.items():
        out = way_out(face, CLOCKWISE[heading])
        if out is None:
            continue
        leaving = CLOCKWISE.index(out)
        fits = clash = 0
        for side, kind in kinds.items():
            at = HEAD + STEPS[side]
            has_line = CLOCKWISE[side] in line_ends(face, out)
            if open_ends and not has_line:
                continue
            meets_line = kind == CROSS or (kind == FIRST and side == tail ^ 2)
            if kind and has_line != meets_line:
                clash = CELL << at
            if kind == FIRST or side == leaving:
                fits |= CELL << at
            else:
                fits |= (WALL if has_line else CROSS) << at
        if clash:
            found.append((face_bit, None, clash, 0))
            continue
        ahead = kinds[leaving]
        die = (CROSS if face is Face.X else WALL) << HEAD
        way = Way(face_bit, STACK[face_bit], leaving, die, 0 if ahead else STEPS[leaving], fits)
        # A wall on an empty next cell would only take this way from the player.
        limit = (CELL if ahead else CROSS) << HEAD + STEPS[leaving]
        manoeuvre = 0 if ahead == FIRST else manoeuvre_of(face, heading, leaving)
        found.append((face_bit, way, limit, manoeuvre))
    return found


def manoeuvre_of(face: Face, heading: int, leaving: int) -> int:
    if leaving == heading:
        return CROSS_ON if face is Face.X else STRAIGHT_ON
    return TURN_RIGHT if leaving == (heading + 1) % 4 else TURN_LEFT


def follow(board: int, leaving: int) -> tuple[int, int]:
    """The shift to the first empty cell beyond any crosses, or `LOOP`; and the cells on the way.

    Without open ends a cross never lies beside a blank edge. So a path that meets anything else
    than crosses has entered its own tail.
    """
    step = STEPS[leaving]
    at, cells = HEAD, 0
    while True:
        at += step
        cells |= CELL << at
        kind = board >> at & CELL
        if kind != CROSS:
            return LOOP if kind else at - HEAD, cells


def is_dead_end(board: int, passed: int, leaving: int, tail: int) -> bool:
    """With open ends, for a path that `follow` has stopped: whether it has missed the tail."""
    return leaving != tail ^ 2 or not holds_first_die(board & passed)


class Position(NamedTuple):
    """A moment of a game without bluffs, as a value that can be branched from."""

    table: Table
    """Never changed."""
    seats: tuple[int, ...]
    """The players who are not out, starting with the one to move."""
    hands: tuple[int, ...]
    """Packed, in the order of `seats`."""
    last: int | None
    """Who wins if the next die closes the loop: whoever laid the last, unless they have left."""
    winner: int | None = None

    @classmethod
    def of(cls, game: GameState) -> "Position":
        if not game.setup.has_hands:
            raise LineDiceError(Message("engine.no-hands"))
        first = game.active.index(game.seat)
        seats = tuple(game.active[first:] + game.active[:first])
        last = game.laid[-1].seat if game.laid else None
        return cls(
            game.table.copy(),
            seats,
            tuple(packed(game.hands[seat]) for seat in seats),
            last if last is None or last in seats else seats[-1],
            game.outcome.winner if game.outcome else None,
        )

    @property
    def mover(self) -> int:
        return self.seats[0]

    def placements(self) -> list[Placement]:
        return [] if self.winner is not None else _fitting(self.table, self.hands[0])

    def after(self, placement: Placement) -> "Position":
        """With the die laid, and those who then cannot lay out."""
        table = self.table.copy()
        table.lay(placement)
        seats = (*self.seats[1:], self.mover)
        hands = (*self.hands[1:], without(self.hands[0], FACE_BIT[placement.move.face]))
        if table.is_loop:
            return Position(table, seats, hands, self.mover, self.last)
        while len(seats) > 1 and not _fitting(table, hands[0]):
            seats, hands = seats[1:], hands[1:]
        return Position(table, seats, hands, self.mover, seats[0] if len(seats) == 1 else None)


def _fitting(table: Table, hand: int) -> list[Placement]:
    return [way for face, ways in table.options.items() if hand & FACE_BIT[face] for way in ways]
