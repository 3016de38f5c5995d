"""A scene as plain shapes, in units of a hundredth of a die, for every format to paint."""

import math
import re
from collections.abc import Iterable, Iterator
from html import escape
from typing import NamedTuple

from ..rules.faces import DOWN, LEFT, OFFSET, RIGHT, UP
from .diagram import Scene, Spot, Tile
from .text import printable

DIE = 100

# The marks differ in shape and lightness, so none depends on telling colours apart.
# The table is darker than the path, or a free lane would seem to cut its die in two.
TABLE = "#7fa08d"
BODY = "#16161a"
PATH = "#ffffff"
LABEL = "#b9b9c2"
LAST = "#ffc82e"
MARK = "#0b5cad"
RIVAL = "#6fd3ff"
COLOURS = (TABLE, BODY, PATH, LABEL, LAST, MARK)

_HALF = DIE // 2
_GAP = 1.5
_PATH_WIDTH = 15
# Has room for the mark of the tail, which reaches a little way into its cell.
_MARGIN = 36

Point = tuple[float, float]


class Box(NamedTuple):
    left: float
    top: float
    width: float
    height: float


class Square(NamedTuple):
    """With round corners; filled if `stroke` is 0, else an outline of that width."""

    centre: Point
    half: float
    colour: str
    stroke: float = 0
    corner: float = 12


class Line(NamedTuple):
    start: Point
    end: Point
    colour: str
    stroke: float


class Arc(NamedTuple):
    """A quarter circle, clockwise from `start` degrees; 0 is to the right of the centre."""

    centre: Point
    radius: float
    start: int
    colour: str
    stroke: float


class Polygon(NamedTuple):
    points: tuple[Point, ...]
    colour: str


class Label(NamedTuple):
    centre: Point
    text: str
    size: float
    colour: str


Shape = Square | Line | Arc | Polygon | Label


class Owner(NamedTuple):
    """Whose a die is, in a puzzle: the solver's has a star, and another player's a letter."""

    letter: str | None

    @property
    def colour(self) -> str:
        return RIVAL if self.letter else LAST


def cells_of(scene: Scene) -> list[tuple[int, int]]:
    """The cells that show something, in the order of play."""
    things = (*scene.tiles, *scene.heads, scene.dead_end)
    return [(thing.x, thing.y) for thing in things if thing] or [(0, 0)]


def bounds(scenes: Iterable[Scene]) -> Box:
    """The one frame that holds all the scenes."""
    xs, ys = zip(*([cell for scene in scenes for cell in cells_of(scene)] or [(0, 0)]), strict=True)
    return cell_box(range(min(xs), max(xs) + 1), range(min(ys), max(ys) + 1))


def cell_box(columns: range, rows: range) -> Box:
    return Box(
        columns[0] * DIE - _HALF - _MARGIN,
        rows[0] * DIE - _HALF - _MARGIN,
        len(columns) * DIE + 2 * _MARGIN,
        len(rows) * DIE + 2 * _MARGIN,
    )


ONE_DIE = Box(-_HALF, -_HALF, DIE, DIE)


def shapes_of(scene: Scene) -> list[Shape]:
    """In the order of painting."""
    shapes = [shape for tile in scene.tiles for shape in tile_shapes(tile)]
    for head in scene.heads:
        shapes += _empty_cell(head, "?")
    if scene.dead_end:
        shapes += _empty_cell(scene.dead_end, "!")
    if scene.tail:
        shapes += _tail(scene.tail)
    return shapes


def tile_shapes(tile: Tile, owner: Owner | None = None) -> Iterator[Shape]:
    x, y = tile.x * DIE, tile.y * DIE
    colour = owner.colour if owner else LAST if tile.is_last else PATH
    reach = _HALF - _GAP
    yield Square((x, y), reach, BODY)
    if tile.is_last:
        yield Square((x, y), reach - 5.5, colour, stroke=4, corner=8)

    level = Line((x - _HALF, y), (x + _HALF, y), colour, _PATH_WIDTH)
    upright = Line((x, y - _HALF), (x, y + _HALF), colour, _PATH_WIDTH)
    # The number and the arrow sit on the side that a curve leaves free.
    side = -1 if tile.arrow is None or RIGHT in tile.ends else 1
    if tile.is_cross:
        yield level
        yield Line((x, y - 14), (x, y + 14), BODY, _PATH_WIDTH + 18)
        yield upright
    elif tile.arrow is None:
        yield upright if UP in tile.ends else level
    else:
        across, down = OFFSET[tile.ends[1]][0], OFFSET[tile.ends[0]][1]
        start = {(UP, LEFT): 0, (UP, RIGHT): 90, (DOWN, RIGHT): 180, (DOWN, LEFT): 270}
        corner = (x + across * _HALF, y + down * _HALF)
        yield Arc(corner, _HALF, start[tile.ends[0], tile.ends[1]], colour, _PATH_WIDTH)
        yield _arrow((x + side * 27, y + 25), OFFSET[tile.arrow])
    if owner:
        yield from token_shapes(owner, (x + side * 30, y - 30), 22)
    if tile.number:
        place = (x - side * 29, y - 29) if owner else (x + side * 26, y - 26)
        yield Label(place, str(tile.number), 19 if owner else 23, colour if tile.is_last else LABEL)


def token_shapes(owner: Owner, centre: Point, radius: float) -> Iterator[Shape]:
    yield Square(centre, radius, BODY, corner=radius)
    yield Square(centre, radius * 0.9, owner.colour, corner=radius)
    if owner.letter:
        yield Label(centre, owner.letter, radius * 1.45, BODY)
    else:
        tips = ((radius * (0.33 if n % 2 else 0.78), n * math.pi / 5) for n in range(10))
        x, y = centre
        star = ((round(x + r * math.sin(a), 1), round(y - r * math.cos(a), 1)) for r, a in tips)
        yield Polygon(tuple(star), BODY)


def _arrow(centre: Point, pointing: tuple[int, int]) -> Polygon:
    (x, y), (dx, dy) = centre, pointing
    outline = ((12, 0), (1, 9), (1, 3), (-11, 3), (-11, -3), (1, -3), (1, -9))
    points = (
        (x + ahead * dx - aside * dy, y + ahead * dy + aside * dx) for ahead, aside in outline
    )
    return Polygon(tuple(points), PATH)


def _empty_cell(spot: Spot, sign: str) -> list[Shape]:
    centre = (spot.x * DIE, spot.y * DIE)
    return [
        Square(centre, _HALF - 7, PATH),
        Square(centre, _HALF - 7, MARK, stroke=5),
        Label(centre, sign, 46, MARK),
    ]


def _tail(spot: Spot) -> list[Shape]:
    dx, dy = OFFSET[spot.heading]
    edge = (spot.x * DIE - dx * _HALF, spot.y * DIE - dy * _HALF)
    ring = (edge[0] + dx * 17, edge[1] + dy * 17)
    return [
        Line(edge, ring, BODY, 8),
        Square(ring, 12, BODY, corner=12),
        Square(ring, 6, PATH, corner=6),
    ]


class Crop(NamedTuple):
    """The part of a large table that matters for the next move."""

    columns: range
    rows: range
    is_whole: bool

    @property
    def box(self) -> Box:
        """Its margin shows the edge of the dice beyond, and so that the table goes on."""
        return cell_box(self.columns, self.rows)

    def of(self, scene: Scene) -> Scene:
        """What can be seen of it. The tail is None exactly if its ring is out of sight."""

        def is_inside(thing: Tile | Spot) -> bool:
            return thing.x in self.columns and thing.y in self.rows

        if tail := scene.tail:
            # The ring lies at the edge between its empty cell and a die, and shows with either.
            dx, dy = OFFSET[tail.heading]
            if not (is_inside(tail) or is_inside(tail._replace(x=tail.x - dx, y=tail.y - dy))):
                tail = None
        return scene._replace(tiles=list(filter(is_inside, scene.tiles)), tail=tail)


def around_the_head(scene: Scene, columns: int, rows: int) -> Crop:
    """At most so many cells, among them the head and as much of the latest path as fits."""
    cells = cells_of(scene)
    xs, ys = zip(*reversed(cells), strict=True)
    crop = Crop(_span(xs, columns), _span(ys, rows), False)
    inside = [(x, y) for x, y in cells if x in crop.columns and y in crop.rows]
    xs, ys = zip(*inside, strict=True)
    return Crop(range(min(xs), max(xs) + 1), range(min(ys), max(ys) + 1), inside == cells)


def _span(places: tuple[int, ...], most: int) -> range:
    """Grows from the first place to each of the others, as far as it may."""
    low = high = places[0]
    # What lies just beyond the head decides the next moves, however old it is.
    beside = [place for place in places if abs(place - low) == 1] if most > 4 else []
    for place in (*beside, *places):
        low = max(min(low, place), high - most + 1)
        high = min(max(high, place), low + most - 1)
    return range(low, high + 1)


# Shapes as SVG.


_NOT_XML = r"[\ufffe\uffff]"


def svg(shapes: Iterable[Shape], box: Box, title: str) -> str:
    """A whole image. `title` describes it, for those who cannot see it."""
    left, top, width, height = box
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" role="img" viewBox="{view_box(box)}" '
        f'width="{width * 0.72:g}" height="{height * 0.72:g}">\n'
        f"<title>{escape(re.sub(_NOT_XML, '?', printable(title)))}</title>\n"
        f'<rect x="{left:g}" y="{top:g}" width="{width:g}" height="{height:g}" fill="{TABLE}"/>\n'
        f"{elements(shapes)}\n</svg>\n"
    )


def view_box(box: Box) -> str:
    return " ".join(f"{number:g}" for number in box)


def elements(shapes: Iterable[Shape]) -> str:
    return "\n".join(map(_element, shapes))


def _element(shape: Shape) -> str:
    if isinstance(shape, Square):
        (x, y), half = shape.centre, shape.half
        paint = _stroke(shape) if shape.stroke else f'fill="{shape.colour}"'
        return (
            f'<rect x="{x - half:g}" y="{y - half:g}" width="{2 * half:g}" height="{2 * half:g}" '
            f'rx="{shape.corner:g}" {paint}/>'
        )
    if isinstance(shape, Line):
        return f'<path d="M{_point(shape.start)}L{_point(shape.end)}" {_stroke(shape)}/>'
    if isinstance(shape, Arc):
        (x, y), radius = shape.centre, shape.radius
        start, end = (
            _point((round(x + radius * math.cos(angle)), round(y + radius * math.sin(angle))))
            for angle in map(math.radians, (shape.start, shape.start + 90))
        )
        return f'<path d="M{start}A{radius:g},{radius:g} 0 0 1 {end}" {_stroke(shape)}/>'
    if isinstance(shape, Polygon):
        return f'<polygon points="{" ".join(map(_point, shape.points))}" fill="{shape.colour}"/>'
    x, y = shape.centre
    return (
        f'<text x="{x:g}" y="{y + shape.size * 0.36:g}" font-size="{shape.size:g}" '
        f'font-family="Helvetica,Arial,sans-serif" text-anchor="middle" fill="{shape.colour}">'
        f"{escape(shape.text)}</text>"
    )


def _point(point: Point) -> str:
    return f"{point[0]:g},{point[1]:g}"


def _stroke(shape: Square | Line | Arc) -> str:
    return f'fill="none" stroke="{shape.colour}" stroke-width="{shape.stroke:g}"'
