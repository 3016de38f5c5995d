"""The dice on the table, and what fits at the head of the path. Knows nothing of players."""

from functools import cache
from typing import NamedTuple

from ..errors import AmbiguousMoveError, IllegalMoveError
from ..i18n import Message, listed
from .faces import (
    CLOCKWISE,
    CURVES,
    DIRECTION_WORDS,
    DOWN,
    FACES,
    LEFT,
    OPPOSITE,
    RIGHT,
    UP,
    Direction,
    Face,
    Move,
    line_ends,
    named,
    way_out,
)

# A cell is one integer, y * _SPAN + x, with y growing downwards. The first die lies on cell 0.
_SPAN = 256
STEP = {UP: -_SPAN, DOWN: _SPAN, LEFT: -1, RIGHT: 1}

# Each edge of a die has two bits, "line end" and "blank", so four look-ups describe a cell.
_LINE = {UP: 1, RIGHT: 4, DOWN: 16, LEFT: 64}
_BLANK = {edge: bit * 2 for edge, bit in _LINE.items()}
_TOP, _RIGHT, _BOTTOM, _LEFT = (_LINE[edge] | _BLANK[edge] for edge in CLOCKWISE)
_BLANKS = sum(_BLANK.values())


def coordinates(cell: int) -> tuple[int, int]:
    """The cell's (x, y), with x growing to the right and y downwards."""
    y, x = divmod(cell + _SPAN // 2, _SPAN)
    return x - _SPAN // 2, y


class Placement(NamedTuple):
    """One way to lay a face: the path arrives with `heading` and goes on by `leaving`."""

    move: Move
    """In canonical spelling: with a direction only where the face alone leaves a choice."""
    heading: Direction
    leaving: Direction
    edges: int


Options = dict[Face, tuple[Placement, ...]]


def _placement(face: Face, heading: Direction, leaving: Direction) -> Placement:
    ends = line_ends(face, leaving)
    edges = sum(_LINE[edge] if edge in ends else _BLANK[edge] for edge in CLOCKWISE)
    return Placement(Move(face), heading, leaving, edges)


def _placements(face: Face, headings: tuple[Direction, ...]) -> tuple[Placement, ...]:
    ways = [_placement(face, h, leaving) for h in headings if (leaving := way_out(face, h))]
    if len(ways) > 1:
        return tuple(way._replace(move=Move(face, way.leaving)) for way in ways)
    return tuple(ways)


def _clashing_edges(placement: Placement, around: int) -> list[Direction]:
    return [
        edge
        for edge in CLOCKWISE
        if around & (_BLANK if placement.edges & _LINE[edge] else _LINE)[OPPOSITE[edge]]
    ]


@cache
def _fitting(heading: Direction, around: int) -> Options:
    meeting = {face: _placements(face, (heading,)) for face in FACES}
    return {f: ways for f, ways in meeting.items() if ways and not _clashing_edges(ways[0], around)}


@cache
def _first_options() -> Options:
    return {f: (_placement(f, RIGHT, CURVES[f][0] if f in CURVES else RIGHT),) for f in FACES}


@cache
def _row_options() -> Options:
    return {face: _placements(face, CLOCKWISE if face in CURVES else (RIGHT,)) for face in FACES}


@cache
def _options_after(curve: Face) -> Options:
    return {face: ways for face in FACES if (ways := _placements(face, CURVES[curve]))}


class Table:
    """The path so far. Until the first curve it is a row heading right, which may then turn."""

    __slots__ = ("_edges", "dice", "head", "heading", "is_loop", "open_ends", "options",
                 "tail_edge")  # fmt: skip

    def __init__(self, open_ends: bool = False) -> None:
        self.open_ends = open_ends
        """Whether a blank edge may face a free line end."""
        self.dice: list[tuple[int, Placement]] = []
        """Each die's cell and placement, in the order laid."""
        self.head = 0
        self.heading: Direction | None = None
        """None in the opening, while the path can still be taken more than one way."""
        self.options = _first_options()
        """Every face that fits now, and how. Shared between tables: never change it."""
        self.is_loop = False
        self._edges: dict[int, int] = {}
        self.tail_edge = LEFT
        """Of the first die."""

    def copy(self) -> "Table":
        copy = Table(self.open_ends)
        copy.dice, copy._edges = self.dice.copy(), self._edges.copy()
        copy.head, copy.heading, copy.tail_edge = self.head, self.heading, self.tail_edge
        copy.options, copy.is_loop = self.options, self.is_loop
        return copy

    @property
    def opening_curve(self) -> Face | None:
        """The first die, if it is a curve and still lies alone."""
        if len(self.dice) == 1 and self.dice[0][1].move.face in CURVES:
            return self.dice[0][1].move.face
        return None

    def ignores_direction(self, face: Face) -> bool:
        """Whether a direction on `face` means nothing yet."""
        if self.heading or self.opening_curve:
            return False
        return not self.dice or face not in CURVES

    def heads(self) -> list[tuple[int, Direction]]:
        """The cells for the next die, each with the way into it. Two after an opening curve."""
        if self.is_loop:
            return []
        if curve := self.opening_curve:
            return [(STEP[end], end) for end in CURVES[curve]]
        return [(self.head, self.heading or RIGHT)]

    def tail(self) -> tuple[int, Direction] | None:
        """The empty cell that the tail points into, beyond any crosses, and the way into it.

        None as well if a blank edge has shut the tail in.
        """
        if self.is_loop or not self.dice or self.opening_curve:
            return None
        if self._is_dead_end(0, self.tail_edge):
            return None
        cell = step = STEP[self.tail_edge]
        while cell in self._edges:
            cell += step
        return cell, self.tail_edge

    def clashes(self, face: Face) -> list[tuple[Direction, bool]]:
        """Each edge on which `face` clashes with a neighbour, and whether it has a line there."""
        ways = _placements(face, (self.heading,)) if self.heading else ()
        return [
            (edge, bool(way.edges & _LINE[edge]))
            for way in ways
            for edge in _clashing_edges(way, self._around(self.head))
        ]

    def closes_loop(self, placement: Placement) -> bool:
        return bool(self.heading) and self._follow(self.head, placement.leaving) is None

    def lay(self, placement: Placement) -> None:
        """Lay one of `options`."""
        if self.heading is None and not self._open(placement):
            return
        cell = self.head
        self._edges[cell] = placement.edges
        self.dice.append((cell, placement))
        self.heading = leaving = placement.leaving
        head = self._follow(cell, leaving)
        if head is None:
            self.is_loop = True
            self.options = {}
            return
        self.head = head
        self.options = _fitting(leaving, self._around(head))
        if self.open_ends:
            self.options = {
                face: ways
                for face, ways in self.options.items()
                if not self._is_dead_end(head, ways[0].leaving)
            }

    def _open(self, placement: Placement) -> bool:
        """Handle a die of the opening. True if it fixes the path's way and is still to be laid."""
        face, heading = placement.move.face, placement.heading
        if curve := self.opening_curve:
            first, second = CURVES[curve]
            self.tail_edge = second if heading is first else first
            self.head = STEP[heading]
            return True
        if self.dice and face in CURVES:
            self._turn_row(heading)
            return True
        self._edges[self.head] = placement.edges
        self.dice.append((self.head, placement))
        self.head += 1
        self.options = _options_after(face) if face in CURVES else _row_options()
        return False

    def _turn_row(self, heading: Direction) -> None:
        step = STEP[heading]
        self.dice = [
            (index * step, _fitting(heading, 0)[laid.move.face][0])
            for index, (_, laid) in enumerate(self.dice)
        ]
        self._edges = {cell: laid.edges for cell, laid in self.dice}
        self.tail_edge = OPPOSITE[heading]
        self.head = len(self.dice) * step

    def _follow(self, cell: int, leaving: Direction) -> int | None:
        """The first empty cell beyond any crosses; None if the path reaches its own tail."""
        step = STEP[leaving]
        cell += step
        while cell in self._edges:
            if cell == 0 and leaving is OPPOSITE[self.tail_edge]:
                return None
            cell += step
        return cell

    def _is_dead_end(self, cell: int, leaving: Direction) -> bool:
        """Whether the line that leaves `cell` runs, over any crosses, into a blank edge."""
        step, entry = STEP[leaving], OPPOSITE[leaving]
        while edges := self._edges.get(cell := cell + step):
            if edges & _BLANK[entry]:
                return True
            if cell == 0 and entry is self.tail_edge:
                break
        return False

    def _around(self, cell: int) -> int:
        """The edges that the four neighbours turn towards `cell`, and that a die must match."""
        edges = self._edges.get
        around = (
            edges(cell - _SPAN, 0) & _BOTTOM
            | edges(cell + _SPAN, 0) & _TOP
            | edges(cell - 1, 0) & _RIGHT
            | edges(cell + 1, 0) & _LEFT
        )
        return around & _BLANKS if self.open_ends else around


_EDGE = {
    UP: Message("edge.top"),
    DOWN: Message("edge.bottom"),
    LEFT: Message("edge.left"),
    RIGHT: Message("edge.right"),
}
_BESIDE = {
    UP: Message("beside.above"),
    DOWN: Message("beside.below"),
    LEFT: Message("beside.left"),
    RIGHT: Message("beside.right"),
}


def misfit(table: Table, move: Move) -> IllegalMoveError:
    """The fault of a move that picks none of the table's options, or more than one."""
    face = move.shown
    die = named(face)
    ways = table.options.get(face, ())
    leads = [way.leaving for way in ways]
    if table.heading and (leaving := way_out(face, table.heading)):
        leads = [leaving]

    if not leads:
        headings = [heading for _, heading in table.heads()]
        runs = listed((DIRECTION_WORDS[heading] for heading in headings), either=True)
        edge = listed((_EDGE[OPPOSITE[heading]] for heading in headings), either=True)
        message = (
            Message("misfit.bluff-does-not-meet", die=die, runs=runs, edge=edge)
            if move.like
            else Message("misfit.does-not-meet", die=die, runs=runs, edge=edge)
        )
        return IllegalMoveError(message, code="no-connection")
    if move.direction and move.direction not in leads:
        real = listed((DIRECTION_WORDS[lead] for lead in leads), either=True)
        written = DIRECTION_WORDS[move.direction]
        message = Message("misfit.leads-elsewhere", die=die, real=real, written=written)
        return IllegalMoveError(message, code="no-connection")
    if ways:
        choices = (
            Message("misfit.way", move=str(move._replace(direction=to)), to=DIRECTION_WORDS[to])
            for to in leads
        )
        return AmbiguousMoveError(
            Message("misfit.two-ways", die=die, choices=listed(choices, either=True))
        )
    return IllegalMoveError(_clash(table, move), code="blocked")


def _clash(table: Table, move: Move) -> Message:
    die, clashes = named(move.shown), table.clashes(move.shown)
    if not clashes:
        return Message("misfit.dead-end", die=die)
    # The rulebook's own cases come first, so that our reading is cited only where it decides.
    edge, has_line = max(clashes, key=lambda clash: clash[1])
    beside = _BESIDE[edge]
    if not has_line:
        return Message("misfit.blocks-a-line", die=die, beside=beside)
    if move.shown in CURVES:
        return Message("misfit.its-line-into-blank", die=die, beside=beside)
    return Message("misfit.a-line-into-blank", die=die, beside=beside)
