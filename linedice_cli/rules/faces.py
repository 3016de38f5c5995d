"""The six faces, the four directions, and the entries that a player can choose."""

from enum import StrEnum
from functools import lru_cache
from typing import NamedTuple

from ..i18n import Message


class Direction(StrEnum):
    """An edge of a die, or the way the path runs, with all arrows pointing down."""

    U = "U"
    R = "R"
    D = "D"
    L = "L"


class Face(StrEnum):
    """In canonical order. A curve is named by the edges that it joins."""

    S = "S"
    X = "X"
    UL = "UL"
    UR = "UR"
    DL = "DL"
    DR = "DR"


class Word(StrEnum):
    """The entries that lay no die."""

    OUT = "out"
    RESIGN = "resign"
    CHALLENGE = "challenge"


class Move(NamedTuple):
    """A die to lay. `like` is the curve that a bluff imitates; `number`, if given, is checked."""

    face: Face
    direction: Direction | None = None
    like: Face | None = None
    number: int | None = None

    @property
    def shown(self) -> Face:
        """The face as it lies on the table."""
        return self.like or self.face

    def __str__(self) -> str:
        return spelled(self)


@lru_cache(1024)
def spelled(move: Move) -> str:
    """`str(move)`, several times as fast."""
    bluff = f"={move.like}" if move.like else ""
    direction = f"-{move.direction}" if move.direction else ""
    return f"{move.face}{bluff}{direction}"


class Departure(NamedTuple):
    """A player leaves by name, whoever is to move: `resign "Bob"` or `forfeit "Bob"`."""

    name: str
    is_forfeit: bool = False

    @property
    def word(self) -> str:
        return "forfeit" if self.is_forfeit else "resign"

    def __str__(self) -> str:
        """For showing. A record escapes the name."""
        return f'{self.word} "{self.name}"'


Entry = Move | Word | Departure

UP, RIGHT, DOWN, LEFT = CLOCKWISE = (Direction.U, Direction.R, Direction.D, Direction.L)
OPPOSITE = {UP: DOWN, DOWN: UP, LEFT: RIGHT, RIGHT: LEFT}
OFFSET = {UP: (0, -1), DOWN: (0, 1), LEFT: (-1, 0), RIGHT: (1, 0)}
FACES = tuple(Face)
CURVES = {
    Face.UL: (UP, LEFT),
    Face.UR: (UP, RIGHT),
    Face.DL: (DOWN, LEFT),
    Face.DR: (DOWN, RIGHT),
}

DIRECTION_WORDS = {
    UP: Message("direction.up"),
    DOWN: Message("direction.down"),
    LEFT: Message("direction.left"),
    RIGHT: Message("direction.right"),
}
FACE_WORDS = {
    Face.S: Message("face.straight"),
    Face.X: Message("face.cross"),
    Face.UL: Message("face.up-left"),
    Face.UR: Message("face.up-right"),
    Face.DL: Message("face.down-left"),
    Face.DR: Message("face.down-right"),
}


def named(face: Face, letters: str | None = None) -> Message:
    """`UL (up-left)`. The letters alone mislead: in German they suggest the opposite curve."""
    return Message("face.named", letters=letters or face.value, words=FACE_WORDS[face])


def way_out(face: Face, heading: Direction) -> Direction | None:
    """Where a path that arrives with `heading` leaves `face`; None if the two do not meet."""
    if face not in CURVES:
        return heading
    first, second = CURVES[face]
    return {first: second, second: first}.get(OPPOSITE[heading])


def line_ends(face: Face, leaving: Direction) -> tuple[Direction, ...]:
    """The edges with a line end. Only a straight depends on the way the path leaves it."""
    if face in CURVES:
        return CURVES[face]
    return CLOCKWISE if face is Face.X else (leaving, OPPOSITE[leaving])


def arrow_of(face: Face, shown: Face) -> Direction:
    """Where the arrow of curve `face` points once it is turned to lie like `shown`."""
    turning = (Face.UL, Face.UR, Face.DR, Face.DL)
    quarter_turns = turning.index(shown) - turning.index(face)
    return CLOCKWISE[(CLOCKWISE.index(DOWN) + quarter_turns) % 4]
