"""A puzzle on a terminal. The dice stay large, since the hands stand beside the table."""

import re
import sys
from collections.abc import Iterator, Sequence
from itertools import product, zip_longest

from ...draw.diagram import Scene, diagram, in_style, least_height, lone_tile, small_picture
from ...draw.pictures import around_the_head
from ...draw.text import COLUMNS, Drawn, Style, filled, printable, safe_lines, width_of, wrapped
from ...i18n import Message, Text, sentences
from ...rules.faces import FACES, named
from ...rules.game import GameState
from .stories import Slide, initials

_GAP, _LEAST_GAP = 9, 3
_LEAST_PANEL = 31
_LONGEST_NAME = 10
_MINE = "*"


def suits_a_panel(game: GameState) -> bool:
    """It has room for two hands, and for one move a face, as there is once the path has turned."""
    return len(game.active) == 2 and game.table.heading is not None


def puzzle_screen(
    slide: Slide, said: Sequence[Text | None], advice: Message | None, style: Style, height: int
) -> list[str]:
    """In at most `height` lines, unless that is too few for anything."""
    text, faces = sentences(*said), list(_faces(slide, style))
    # What comes later in this list is given up sooner.
    for (table, key), is_text_above, are_notes_below, gap in product(
        _tables(slide, style), (True, False), (True, False), ([""], [])
    ):
        margin = max(map(_width, table))
        margin += max(_LEAST_GAP, min(_GAP, COLUMNS - _LEAST_PANEL - margin))
        words = _prose(text, style, COLUMNS if is_text_above else COLUMNS - margin)
        width = COLUMNS if are_notes_below else COLUMNS - margin
        notes = filled(key, width) + _prose(advice, style, width)
        above, below = words if is_text_above else [], notes if are_notes_below else []
        parts = filter(None, [[] if above else words, *faces, [] if below else notes])
        panel = [line for part in parts for line in gap + part][len(gap) :]
        if len(lines := above + _side_by_side(table, panel, margin) + below) <= height:
            return lines
    words, notes = style.prose(text), _prose(advice, style, COLUMNS)
    room = height - len(words + notes)
    return words + diagram(_signed(slide), style, legend=False, height=room) + notes


def _tables(slide: Slide, style: Style) -> Iterator[tuple[list[str], list[str]]]:
    """The ways to draw it beside a panel, each with the parts of its key. The best comes first."""
    scene = _signed(slide)
    ways: list[tuple[Scene, int | None, list[str]]] = [(scene, None, [])]
    # To follow a line, large dice around the head do better than all of them in small.
    if slide.is_of_a_line and not slide.game.table.is_loop:
        note = [style.language(Message("child.only-a-part"))]
        ways += [(around_the_head(scene, 7, rows).of(scene), None, note) for rows in (5, 4)]
    for shown, height, note in [*ways, (scene, least_height(scene), [])]:
        table = diagram(shown, style._replace(width=sys.maxsize), legend=False, height=height)
        if max(map(_width, table)) <= COLUMNS - _LEAST_GAP - _LEAST_PANEL:
            yield table, note + _key(slide, shown, style)
            yield table, note


def _signed(slide: Slide) -> Scene:
    """Each new die bears the sign of the player who laid it."""
    scene, signs = slide.scene, initials(slide.start)
    old = len(slide.start.table.dice)
    new = zip(scene.tiles[old:], slide.seats, strict=True)
    signed = [tile._replace(mark=signs.get(seat, _MINE)) for tile, seat in new]
    return scene._replace(tiles=scene.tiles[:old] + signed)


def _key(slide: Slide, scene: Scene, style: Style) -> list[str]:
    start, signs = slide.start, initials(slide.start)
    key: list[Text] = [
        Message("child.is-theirs", sign=signs[seat], name=_short(start.name(seat)))
        if seat in signs
        else Message("child.is-yours", sign=_MINE)
        for seat in dict.fromkeys(slide.seats)
    ]
    key += [Message("child.is-head")] if scene.heads else []
    key += [Message("child.is-tail", sign=in_style("●", style))] if scene.tail else []
    return list(map(style.language, key))


def _faces(slide: Slide, style: Style) -> Iterator[list[str]]:
    """Each face that somebody holds. Those that the solver can lay come first."""
    game, me = slide.game, slide.start.seat
    (other,) = set(slide.start.active) - {me}
    is_asked = game.seat == me and not game.is_over and not slide.is_of_a_line
    ways = {way.move.face: way for way in game.legal_placements()} if is_asked else {}
    held = [face for face in FACES if game.hands[me].get(face) or game.hands[other].get(face)]
    for face in sorted(held, key=lambda face: face not in ways):
        tile = lone_tile(face, ways[face].leaving) if face in ways else lone_tile(face)
        mine, theirs = (game.hands[seat].get(face, 0) for seat in (me, other))
        captions: tuple[Text, ...] = (
            named(face),
            Message("puzzle.held", mine=mine, name=_short(game.name(other)), theirs=theirs),
            Message("puzzle.you-can-lay") if face in ways else "",
        )
        rows = zip(small_picture(tile, style), captions, strict=True)
        yield [f"{row} {style.language(caption)}" for row, caption in rows]


def _short(name: str) -> str:
    name = printable(name)
    while width_of(name) > _LONGEST_NAME:
        name = name[:-2] + "."
    return name


def _prose(text: Text | None, style: Style, width: int) -> list[str]:
    lines = safe_lines(text, style.language) if text else []
    return [part for line in lines for part in wrapped(line, width)]


def _side_by_side(left: list[str], right: list[str], margin: int) -> list[str]:
    """Whatever is somebody's text in them has been made printable."""
    rows = zip_longest(left, right, fillvalue="")
    return [Drawn((row + " " * (margin - _width(row)) + panel).rstrip()) for row, panel in rows]


def _width(line: str) -> int:
    return width_of(re.sub(r"\x1b\[[\d;]*m", "", line))
