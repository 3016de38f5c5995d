"""The table as a scene, and as a text diagram that fits the screen."""

from typing import NamedTuple

from ..i18n import Message, listed
from ..rules.faces import (
    CURVES,
    DOWN,
    LEFT,
    OFFSET,
    RIGHT,
    UP,
    Direction,
    Face,
    Move,
    arrow_of,
    line_ends,
)
from ..rules.game import Ending, GameState
from ..rules.table import coordinates
from .text import PLAIN, Drawn, Style, filled, wrapped

# Dice are drawn with the Unicode characters, which say more, and then reduced to ASCII.
_TO_ASCII = str.maketrans("─│┌┐└┘├┤┬┴┼━┃┏┓┗┛┿╂╸╺↑↓←→●", "-|+++++++++########)(^v<>o")
_ARROWS = {UP: "↑", DOWN: "↓", LEFT: "←", RIGHT: "→"}
_BENDS = {"UL": "┛", "UR": "┗", "DL": "┓", "DR": "┏", "UD": "┃", "DU": "┃", "LR": "━", "RL": "━"}
# Indexed by the dice around a grid point: 1 up-left, 2 up-right, 4 down-left, 8 down-right.
_CORNERS = " ┘└┴┐┤┼┼┌┼├┼┬┼┼┼"

FRAME, PATH, LAST, MARK, LABEL = "2", "1;36", "1;33", "1;35", ""


class Tile(NamedTuple):
    """A die as it lies. x grows to the right and y downwards; the first die is at (0, 0)."""

    x: int
    y: int
    ends: tuple[Direction, ...]
    """The edges with a line end: all four on a cross."""
    arrow: Direction | None = None
    """Where a curve's arrow points: down, unless it is a bluff."""
    number: int | None = None
    """0 for the start die of five players."""
    is_last: bool = False
    mark: str = "*"
    """One column, shown if `is_last`."""

    @property
    def is_cross(self) -> bool:
        return len(self.ends) == 4


class Spot(NamedTuple):
    """An empty cell, and the direction in which a line runs into it."""

    x: int
    y: int
    heading: Direction


class Scene(NamedTuple):
    tiles: list[Tile]
    heads: list[Spot]
    """Where the next die may go: two cells after an opening curve, none once the game is over."""
    tail: Spot | None
    dead_end: Spot | None
    """The head of a game that ended because no face fits there."""


def lone_tile(face: Face, leaving: Direction = RIGHT) -> Tile:
    """A face on its own, for a hand or a list of moves."""
    return Tile(0, 0, line_ends(face, leaving), arrow_of(face, face) if face in CURVES else None)


def scene_of(game: GameState) -> Scene:
    table = game.table
    turns = [None] * (len(table.dice) - len(game.laid)) + game.laid
    tiles = []
    for (cell, placement), turn in zip(table.dice, turns, strict=True):
        shown = placement.move.face
        face = turn.entry.face if turn and isinstance(turn.entry, Move) else shown
        tiles.append(
            Tile(
                *coordinates(cell),
                line_ends(shown, placement.leaving),
                arrow_of(face, shown) if shown in CURVES else None,
                turn.number if turn else 0,
                turn is not None and turn is turns[-1],
            )
        )
    heads = [Spot(*coordinates(cell), heading) for cell, heading in table.heads()]
    tail = table.tail()
    return Scene(
        tiles,
        [] if game.is_over else heads,
        Spot(*coordinates(tail[0]), tail[1]) if tail else None,
        heads[0] if game.outcome and game.outcome.ending is Ending.SABOTAGE else None,
    )


class Size(NamedTuple):
    """The distance from one die's frame to the next."""

    across: int
    down: int


LARGE, SMALL = Size(6, 4), Size(4, 2)


def in_style(text: str, style: Style) -> str:
    return text if style.unicode else text.translate(_TO_ASCII)


class Canvas:
    def __init__(self, size: Size) -> None:
        self.size = size
        self.cells: dict[tuple[int, int], tuple[str, str]] = {}
        self._corners: dict[tuple[int, int], int] = {}

    def put(self, column: int, row: int, text: str, colour: str) -> None:
        for index, character in enumerate(text):
            self.cells[column + index, row] = character, colour

    def centre(self, x: int, y: int) -> tuple[int, int]:
        across, down = self.size
        return x * across + across // 2, y * down + down // 2

    def reach(self, direction: Direction) -> int:
        """How far it is from a die's centre to its frame."""
        return (self.size.down if direction in (UP, DOWN) else self.size.across) // 2

    def draw_tiles(self, tiles: list[Tile]) -> None:
        for tile in tiles:
            self._frame(tile)
        for tile in tiles:
            self._face(tile)

    def draw_marker(self, spot: Spot, label: str, distance: int) -> None:
        """Continue the line into an empty cell, and centre `label` `distance` from the frame."""
        dx, dy = OFFSET[spot.heading]
        column, row = self.centre(spot.x, spot.y)
        reach = self.reach(spot.heading)
        column, row = column - dx * reach, row - dy * reach
        for step in range(1, distance):
            self.put(column + dx * step, row + dy * step, "━" if dx else "┃", PATH)
        self.put(column + dx * distance - len(label) // 2, row + dy * distance, label, MARK)

    def columns(self) -> range:
        columns = [column for column, _ in self.cells]
        return range(min(columns), max(columns) + 1)

    def rows(self, columns: range | None = None) -> range:
        rows = [row for column, row in self.cells if columns is None or column in columns]
        return range(min(rows), max(rows) + 1)

    def lines(self, style: Style, columns: range | None = None) -> list[str]:
        columns = columns or self.columns()
        return [self._line(row, columns, style) for row in self.rows(columns)]

    def _line(self, row: int, columns: range, style: Style) -> str:
        text, current = "", LABEL
        for column in columns:
            character, colour = self.cells.get((column, row), (" ", LABEL))
            if style.colour and colour != current:
                text += f"\x1b[0;{colour}m" if colour else "\x1b[0m"
                current = colour
            text += character
        return Drawn(in_style(text.rstrip(), style) + ("\x1b[0m" if current else ""))

    def _frame(self, tile: Tile) -> None:
        across, down = self.size
        left, top = tile.x * across, tile.y * down
        for row in (top, top + down):
            self.put(left + 1, row, "─" * (across - 1), FRAME)
        for row in range(top + 1, top + down):
            self.put(left, row, "│", FRAME)
            self.put(left + across, row, "│", FRAME)
        for bit, dx, dy in ((8, 0, 0), (4, across, 0), (2, 0, down), (1, across, down)):
            point = left + dx, top + dy
            self._corners[point] = self._corners.get(point, 0) | bit
            self.put(*point, _CORNERS[self._corners[point]], FRAME)

    def _face(self, tile: Tile) -> None:
        column, row = self.centre(tile.x, tile.y)
        colour = LAST if tile.is_last else PATH
        for end in tile.ends:
            (dx, dy), reach = OFFSET[end], self.reach(end)
            for step in range(1, reach):
                self.put(column + dx * step, row + dy * step, "━" if dx else "┃", colour)
            self.put(column + dx * reach, row + dy * reach, "┿" if dx else "╂", colour)
        if tile.is_cross:
            self.put(column - 1, row, "╸┃╺", colour)
        else:
            self.put(column, row, _BENDS["".join(tile.ends)], colour)

        if self.size is LARGE:
            arrow_at, star_at = (column + 2, row + 1), (column + 2, row - 1)
            if tile.number is not None:
                self.put(column - 2, row - 1, str(tile.number), LABEL)
        else:
            arrow_at, star_at = (column + (-1 if RIGHT in tile.ends else 1), row), (column, row)
        if tile.arrow:
            self.put(*arrow_at, _ARROWS[tile.arrow], LABEL)
        if tile.is_last:
            self.put(*star_at, tile.mark, LAST)


def small_picture(tile: Tile, style: Style) -> list[str]:
    """One die in three lines of five columns."""
    canvas = Canvas(SMALL)
    canvas.draw_tiles([tile])
    return canvas.lines(style)


def diagram(
    scene: Scene, style: Style = PLAIN, *, legend: bool = True, height: int | None = None
) -> list[str]:
    """Large dice if they fit, else small ones, else the part around the head. Never turned.

    To fit `height` lines, the legend goes before any die does.
    """
    if not scene.tiles and not scene.heads:
        return style.prose(Message("diagram.empty"))
    canvas = _drawn(scene, LARGE)
    if len(canvas.columns()) > style.width or (height and len(canvas.rows()) >= height):
        canvas = _drawn(scene, SMALL)
    columns = canvas.columns()
    notes = []
    if len(columns) > style.width:
        columns, note = _around_the_head(scene, canvas, style.width)
        notes = wrapped(style.language(note), style.width)
        if scene.tail and canvas.centre(scene.tail.x, 0)[0] not in range(
            columns[0] - 2, columns[-1] + 3
        ):
            scene = scene._replace(tail=None)
    lines = canvas.lines(style, columns)
    if height and len(lines) + len(notes) > height:
        return _near_the_head(scene, canvas, columns, style, height)
    key = _legend(scene, canvas.size, style) if legend else []
    return lines + (key if not height or len(lines + key + notes) <= height else []) + notes


def least_height(scene: Scene) -> int:
    """How many lines it takes to show every row of dice."""
    return len(_drawn(scene, SMALL).rows()) if scene.tiles or scene.heads else 1


def _drawn(scene: Scene, size: Size) -> Canvas:
    canvas = Canvas(size)
    canvas.draw_tiles(scene.tiles)
    spots = [(head, "?") for head in scene.heads]
    if scene.dead_end:
        spots.append((scene.dead_end, "!"))
    for spot, sign in spots:
        if size is LARGE:
            distance = canvas.reach(spot.heading) if scene.tiles else 0
            canvas.draw_marker(spot, f"[{sign}]", distance)
        else:
            # Close to the frame, so that 19 dice and the marker fit 78 columns.
            canvas.draw_marker(spot, sign, 1)
    if scene.tail:
        canvas.draw_marker(scene.tail, "●", 1 if size is LARGE else 0)
    return canvas


def _around_the_head(scene: Scene, canvas: Canvas, width: int) -> tuple[range, Message]:
    across = canvas.size.across
    xs = [tile.x for tile in scene.tiles]
    shown = (width - 2) // across
    focus = scene.heads[0].x if scene.heads else xs[-1]
    first = max(min(xs), min(focus - shown // 2, max(xs) + 1 - shown))
    last = first + shown - 1
    # The one spare column goes to a marker that stands beside the dice.
    marks = [*scene.heads, *filter(None, [scene.dead_end])]
    before = any(spot.x == first - 1 and spot.heading is LEFT for spot in marks)
    after = any(spot.x == last + 1 and spot.heading is RIGHT for spot in marks)
    left, right = first - min(xs), max(xs) - last
    hidden = [Message("diagram.to-the-left", count=left)] if left > 0 else []
    hidden += [Message("diagram.to-the-right", count=right)] if right > 0 else []
    note = Message("diagram.cut", columns=listed(hidden))
    return range(first * across - before, (last + 1) * across + 1 + after), note


def _near_the_head(
    scene: Scene, canvas: Canvas, columns: range, style: Style, height: int
) -> list[str]:
    note = wrapped(style.language(Message("diagram.only-a-part")), style.width)
    rows, shown = canvas.rows(columns), max(height - len(note), 3)
    focus = canvas.centre(0, (scene.heads[0] if scene.heads else scene.tiles[-1]).y)[1]
    first = max(0, min(focus - rows[0] - shown // 2, len(rows) - shown))
    return canvas.lines(style, columns)[first : first + shown] + note


def _legend(scene: Scene, size: Size, style: Style) -> list[str]:
    tiles = scene.tiles
    frame = "[{}]" if size is LARGE else "{}"
    parts = [
        (any(tile.arrow for tile in tiles), "↓", Message("legend.arrow")),
        (any(tile.is_cross for tile in tiles), "╸┃╺", Message("legend.overpass")),
        (size is LARGE and any(t.number == 0 for t in tiles), "0", Message("legend.start-die")),
        (any(tile.is_last for tile in tiles), "*", Message("legend.last-die")),
        (scene.tail, "●", Message("legend.tail")),
        (scene.heads, frame.format("?"), Message("legend.next-die")),
        (scene.dead_end, frame.format("!"), Message("legend.no-die-fits")),
    ]
    items = [
        f"{in_style(sign, style)} {style.language(what)}"
        for applies, sign, what in parts
        if applies
    ]
    return filled(items, style.width)
