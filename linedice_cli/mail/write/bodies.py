"""A mail's blocks as plain text and as HTML."""

import re
from collections.abc import Callable, Iterable
from functools import cache, lru_cache
from typing import NamedTuple

from ...draw.diagram import Scene, Tile, diagram, lone_tile
from ...draw.pictures import (
    DIE,
    MARK,
    TABLE,
    Box,
    Crop,
    Shape,
    around_the_head,
    shapes_of,
    tile_shapes,
)
from ...draw.raster import png
from ...draw.text import Style, printable, safe_lines, width_of, wrapped
from ...draw.web import rendered
from ...i18n import Language, Message, Text
from ...notation.text import OPENER
from ...rules.faces import FACE_WORDS, FACES, Face
from .. import marks
from ..read.reply import is_a_move, is_only_a_move, may_be_only_a_move
from .blocks import (
    Block,
    Choice,
    Holding,
    Marker,
    Medium,
    Monospaced,
    Picture,
    Prose,
    RecordText,
    Tone,
)

# Leaves room for a few levels of quote marks within 78 columns.
_WIDTH = 72
_SMALL_DIE_COLUMNS = 4
_EVERY_ROW = 99

# On the narrowest phone, of 320 pixels, this leaves each die 30.
_MOST_COLUMNS, _MOST_ROWS = 9, 12
_PHONE_PIXELS = 280
_LARGEST_DIE_PIXELS = 60
_WIDEST_PICTURE_PIXELS, _TALLEST_PICTURE_PIXELS = 500, 390
# A black die alone would vanish in dark mode.
_DIE_ON_THE_TABLE = Box(-56, -56, 112, 112)
_DRAWING_COLUMNS = 46
_CHARACTER_WIDTH = 0.605


def prose_lines(text: Text, language: Language) -> list[str]:
    """The words for a reader, without empty lines."""
    lines = text.splitlines() if isinstance(text, str) else safe_lines(text, language)
    return [unmarked(line.strip()) for line in lines if line.strip()]


def unmarked(line: str) -> str:
    """With a backslash in whatever a user wrote that looks like a record or one of our marks."""
    return marks.spoiled(re.sub(f"(?={OPENER})", r"\\", printable(line)))


def no_move(line: str, language: Language, source: Text = "") -> str:
    """So that a quote of it which is not known as one plays nothing.

    A sentence of ours, whose `source` is a message, may name a move beside its other words.
    """
    words = line.lstrip()
    if not (is_only_a_move if isinstance(source, Message) else is_a_move)(words):
        return line
    return line.removesuffix(words) + language(Message("letter.only-quoted", text=words))


def wrapped_safely(line: str, width: int, indent: str, hanging: str) -> list[str]:
    """Narrower if need be, so that wrapping leaves no move alone on a line."""
    for narrower in range(width, width // 2, -4):
        parts = wrapped(line, narrower, indent, hanging)
        if len(parts) == 1 or not any(may_be_only_a_move(part.strip()) for part in parts):
            break
    return parts


def plain_body(blocks: Iterable[Block], language: Language) -> str:
    lines: list[str] = []
    above: Block | None = None
    for block in blocks:
        if written := _lines(block, language):
            lines += written if above is None or _follows_closely(above, block) else ["", *written]
            above = block
    return "\n".join(lines) + "\n"


def _drawing(scene: Scene, width: int, language: Language) -> tuple[list[str], Text]:
    """The table with its legend in at most `width` columns, and a note if that is not all of it."""
    # The frame and the markers beside it take four columns.
    crop = around_the_head(scene, (width - 4) // _SMALL_DIE_COLUMNS, _EVERY_ROW)
    note = "" if crop.is_whole else Message("letter.cropped")
    return diagram(crop.of(scene), Style(width=width, language=language)), note


def _follows_closely(above: Block, block: Block) -> bool:
    if isinstance(block, Choice | Holding):
        return not (isinstance(above, Prose) and above.tone is Tone.SMALL)
    if isinstance(above, Marker) and isinstance(block, Marker):
        return True
    is_heading = isinstance(above, Prose) and above.tone is Tone.HEADING
    return is_heading or (isinstance(block, Prose) and block.tone is Tone.SAID)


def _lines(block: Block, language: Language) -> list[str]:
    def paragraph(text: Text, indent: str = "", hanging: str = "") -> list[str]:
        return [
            no_move(part, language, text)
            for line in prose_lines(text, language)
            for part in wrapped_safely(line, _WIDTH, indent, hanging)
        ]

    match block:
        case Prose(text, Tone.SAID):
            parts = (part for line in prose_lines(text, language) for part in wrapped(line, _WIDTH))
            return [f"> {no_move(part, language)}" for part in parts]
        case Prose(text):
            return paragraph(text)
        case Marker(line):
            return [line]
        case Picture(scene):
            lines, note = _drawing(scene, _WIDTH + 4, language)
            return lines + paragraph(note)
        case Choice():
            # Copied into a reply, such a line is an answer, so it must stay in one piece.
            return [f"  {line}" for line in prose_lines(block.label, language)]
        case Holding(name, dict() as hand):
            counts = tuple(
                Message("letter.hand.count", count=hand[f], letters=f.value, words=FACE_WORDS[f])
                for f in FACES
                if f in hand
            )
            return paragraph(Message("letter.hand", name=name, dice=counts), "  ", "  ")
        case Holding(name, Message() | str() as known):
            return paragraph(Message("letter.hand", name=name, dice=known), "  ", "  ")
        case Monospaced(rows):
            return [no_move(unmarked(row), language) for row in rows]
        case RecordText(text):
            return text.removesuffix("\n").split("\n")
    return []


def picture_crop(scene: Scene) -> Crop:
    return around_the_head(scene, _MOST_COLUMNS, _MOST_ROWS)


class HtmlWriter(NamedTuple):
    """It fills `letter-body.html`, which calls back for words and pictures."""

    language: Language
    medium: Medium
    embed: Callable[[bytes], str]
    """Takes a PNG, and returns the address by which the HTML can show it."""
    link: Callable[[str], str]
    """Takes the text of a reply, and returns the address that opens it."""

    def body(self, blocks: Iterable[Block], template: str = "letter-body.html") -> str:
        colours = {"table_colour": TABLE, "mark_colour": MARK}
        return rendered(template, self.language, writer=self, blocks=blocks, **colours)

    def lines(self, text: Text) -> list[str]:
        return [no_move(line, self.language, text) for line in prose_lines(text, self.language)]

    def rows(self, lines: Iterable[str]) -> list[str]:
        return [no_move(unmarked(line), self.language) for line in lines]

    def label(self, choice: Choice) -> str:
        return " ".join(prose_lines(choice.label, self.language))

    def table(self, scene: Scene) -> tuple[str, int, Text]:
        """The picture's address and width, and a note if it is cropped."""
        crop = picture_crop(scene)
        box = crop.box
        scale = min(_LARGEST_DIE_PIXELS / DIE, _TALLEST_PICTURE_PIXELS / box.height)
        note: Text = ""
        if not crop.is_whole:
            attached = Message("letter.cropped-and-attached")
            note = Message("letter.cropped") if self.medium.is_pasted else attached
        address = self.embed(_picture_of(tuple(shapes_of(scene)), box))
        return address, min(round(box.width * scale), _WIDEST_PICTURE_PIXELS), note

    def drawing(self, scene: Scene) -> tuple[list[str], Text]:
        return _drawing(scene, _DRAWING_COLUMNS, self.language)

    def type_size(self, lines: list[str]) -> int:
        """In pixels, for these lines to fit a phone."""
        columns = max(1, *map(width_of, lines))
        return max(10, min(13, int(_PHONE_PIXELS / _CHARACTER_WIDTH / columns)))

    def hand(self, dice: dict[Face, int]) -> list[tuple[str, Message]]:
        return [
            (
                self.die(lone_tile(face)),
                Message("letter.hand.pictured", count=dice[face], words=FACE_WORDS[face]),
            )
            for face in FACES
            if face in dice
        ]

    def die(self, tile: Tile) -> str:
        return self.embed(_die_picture(tile))

    def outcome(self, scene: Scene) -> str:
        """The new die between the one before it and the head, on a square of table."""
        scene = scene._replace(tiles=scene.tiles[-2:], tail=None)
        box = around_the_head(scene, 3, 3).box
        side = max(box.width, box.height) - DIE / 2
        left, top = box.left + (box.width - side) / 2, box.top + (box.height - side) / 2
        return self.embed(_picture_of(tuple(shapes_of(scene)), Box(left, top, side, side), 64))


@lru_cache(64)
def _picture_of(shapes: tuple[Shape, ...], box: Box, die_pixels: int = 96) -> bytes:
    """Each of a game's readers gets the same pictures."""
    return png(shapes, box, die_pixels)


@cache
def _die_picture(tile: Tile) -> bytes:
    return png(tile_shapes(tile), _DIE_ON_THE_TABLE, 80)
