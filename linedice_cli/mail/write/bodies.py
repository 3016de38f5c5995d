"""A mail's blocks as plain text and as HTML."""

import re
from collections.abc import Callable, Iterable
from functools import cache, lru_cache
from html import escape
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
from ...i18n import Language, Message, Text
from ...notation.text import OPENER
from ...rules.faces import FACE_WORDS, FACES, Face
from .. import marks
from ..marks import OPENING_PATTERN
from ..read.meaning import is_a_move
from .blocks import (
    Block,
    Choice,
    Drawing,
    Holding,
    Marker,
    Medium,
    Monospaced,
    Picture,
    Prose,
    RecordText,
    Tone,
)

# Keep prose from being taken for a move, a record or a marker when a reply quotes it.


def prose_lines(text: Text, language: Language) -> list[str]:
    """The words for a reader, without empty lines."""
    lines = text.splitlines() if isinstance(text, str) else safe_lines(text, language)
    return [unmarked(line.strip()) for line in lines if line.strip()]


def unmarked(line: str) -> str:
    """With a backslash in whatever a user wrote that looks like one of our marks."""
    line = re.sub(f"(?={OPENER})", r"\\", printable(line))
    return re.sub(f"{marks.IN_TEXT}|{OPENING_PATTERN}", _spoiled, line)


def no_move(line: str, language: Language) -> str:
    words = line.lstrip()
    if not is_a_move(words):
        return line
    return line.removesuffix(words) + language(Message("letter.only-quoted", text=words))


def wrapped_safely(line: str, width: int, indent: str, hanging: str) -> list[str]:
    """Narrower if need be, so that wrapping leaves no move alone on a line."""
    for narrower in range(width, width // 2, -4):
        parts = wrapped(line, narrower, indent, hanging)
        if len(parts) == 1 or not any(is_a_move(part.strip()) for part in parts):
            break
    return parts


def _spoiled(mark: re.Match[str]) -> str:
    return re.sub("Dice|position", r"\g<0>\\", mark[0], count=1)


# A mail's blocks as plain text.


# Leaves room for a few levels of quote marks within 78 columns.
_WIDTH = 72
_SMALL_DIE_COLUMNS = 4
_EVERY_ROW = 99


def plain_body(blocks: Iterable[Block], language: Language) -> str:
    lines: list[str] = []
    above: Block | None = None
    for block in blocks:
        if written := _lines(block, language):
            lines += written if above is None or _follows_closely(above, block) else ["", *written]
            above = block
    return "\n".join(lines) + "\n"


def drawing(scene: Scene, width: int, language: Language) -> tuple[list[str], bool]:
    """The table with its legend in at most `width` columns, and whether all of it fits."""
    # The frame and the markers beside it take four columns.
    crop = around_the_head(scene, (width - 4) // _SMALL_DIE_COLUMNS, _EVERY_ROW)
    return diagram(crop.of(scene), Style(width=width, language=language)), crop.is_whole


def _follows_closely(above: Block, block: Block) -> bool:
    if isinstance(block, Choice | Holding):
        return not (isinstance(above, Prose) and above.tone is Tone.SMALL)
    is_heading = isinstance(above, Prose) and above.tone is Tone.HEADING
    return is_heading or (isinstance(block, Prose) and block.tone is Tone.SAID)


def _lines(block: Block, language: Language) -> list[str]:
    def paragraph(text: Text, indent: str = "", hanging: str = "") -> list[str]:
        return [
            no_move(part, language)
            for line in prose_lines(text, language)
            for part in wrapped_safely(line, _WIDTH, indent, hanging)
        ]

    match block:
        case Prose(text, tone):
            return paragraph(text, "  " if tone is Tone.SAID else "")
        case Marker(line):
            return [line]
        case Picture(scene):
            lines, is_whole = drawing(scene, _WIDTH + 4, language)
            return lines if is_whole else lines + paragraph(Message("letter.cropped"))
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


# A mail's blocks as HTML: one column with inline styles, which is what webmail and phones keep.
#
# Every colour of text comes with its background, so that it reads on any page. `DARK_STYLE` only
# adds to that, for the mail programs that keep a style sheet.


DARK_STYLE = """@media (prefers-color-scheme: dark) {
.ld-page, .ld-letter { background: #1b1c1f !important; color: #ececf0 !important; }
.ld-quiet { color: #b4b4be !important; }
.ld-choice { background: #2a302d !important; color: #ececf0 !important; }
a.ld-choice { border-color: #8cc0f7 !important; }
.ld-notice { background: #3d3413 !important; color: #ececf0 !important; }
}"""

_INK = "color:#16161a"
_QUIET = "color:#55555e"
_MONOSPACE = "font-family:Menlo,Consolas,'Courier New',monospace"
_TONES = {
    Tone.PLAIN: 'style="margin:8px 0"',
    Tone.HEADLINE: 'style="margin:8px 0;font-size:20px;line-height:1.25;font-weight:bold"',
    Tone.HEADING: 'style="margin:20px 0 6px;font-weight:bold"',
    Tone.NOTICE: f'class="ld-notice" style="margin:8px 0;padding:8px 10px;border-radius:8px;'
    f'background:#fff3c9;{_INK}"',
    Tone.SAID: 'style="margin:8px 0;padding-left:10px;border-left:3px solid #7fa08d;'
    'font-style:italic"',
    Tone.SMALL: f'class="ld-quiet" style="margin:8px 0;font-size:13px;{_QUIET}"',
}
_CHOICE = f"display:block;padding:6px 8px;border-radius:8px;background:#eef3f0;{_INK}"
_CELL = "display:table-cell;vertical-align:middle"

# On the narrowest phone, of 320 pixels, this leaves each die 30.
_MOST_COLUMNS, _MOST_ROWS = 9, 12
_PHONE_PIXELS = 280
_LARGEST_DIE_PIXELS = 60
_TALLEST_PICTURE_PIXELS = 390
# A black die alone would vanish in dark mode.
_DIE_ON_THE_TABLE = Box(-56, -56, 112, 112)
_DRAWING_COLUMNS = 46
_CHARACTER_WIDTH = 0.605


def picture_crop(scene: Scene) -> Crop:
    return around_the_head(scene, _MOST_COLUMNS, _MOST_ROWS)


class HtmlWriter(NamedTuple):
    language: Language
    medium: Medium
    embed: Callable[[bytes], str]
    """Takes a PNG, and returns the address by which the HTML can show it."""
    link: Callable[[str], str]
    """Takes the text of a reply, and returns the address that opens it."""

    def body(self, blocks: Iterable[Block]) -> str:
        style = (
            "font:16px/1.4 Helvetica,Arial,sans-serif;max-width:520px;padding:8px 10px;"
            f"background:#ffffff;{_INK};overflow-wrap:anywhere;word-break:break-word"
        )
        parts = "\n".join(filter(None, map(self._block, blocks)))
        return (
            f'<div class="ld-letter" lang="{self.language.code}" dir="ltr" style="{style}">\n'
            f"{parts}\n</div>"
        )

    def _block(self, block: Block) -> str:
        match block:
            case Prose(text, tone):
                return self._paragraph(text, tone)
            case Marker(line):
                style = f"margin:0;font-size:12px;{_QUIET}"
                return f'<p class="ld-quiet" style="{style}">{escape(line)}</p>'
            case Picture(scene):
                return self._picture(scene)
            case Drawing(scene):
                lines, is_whole = drawing(scene, _DRAWING_COLUMNS, self.language)
                note = "" if is_whole else Message("letter.cropped")
                return _preformatted(lines) + self._paragraph(note, Tone.SMALL)
            case Choice():
                return self._choice(block)
            case Holding():
                return self._holding(block)
            case Monospaced(rows):
                return _preformatted([no_move(unmarked(row), self.language) for row in rows])
            case RecordText(text):
                style = f"margin:8px 0;{_MONOSPACE};font-size:11px;{_QUIET};white-space:pre-wrap"
                return f'<pre class="ld-quiet" style="{style}">{escape(text, quote=False)}</pre>'

    def _words(self, text: Text) -> str:
        lines = prose_lines(text, self.language)
        return "<br>".join(escape(no_move(line, self.language), quote=False) for line in lines)

    def _paragraph(self, text: Text, tone: Tone) -> str:
        return f"<p {_TONES[tone]}>{words}</p>" if (words := self._words(text)) else ""

    def _picture(self, scene: Scene) -> str:
        crop = picture_crop(scene)
        box = crop.box
        scale = min(_LARGEST_DIE_PIXELS / DIE, _TALLEST_PICTURE_PIXELS / box.height)
        note: Text = ""
        if not crop.is_whole:
            attached = Message("letter.cropped-and-attached")
            note = Message("letter.cropped") if self.medium.is_pasted else attached
        picture = _picture_of(tuple(shapes_of(scene)), box)
        table = f"margin:10px 0;border-radius:8px;text-align:center;background:{TABLE};{_INK}"
        # With no height, a picture that is blocked shrinks to its words.
        return (
            f'<div style="{table}"><img src="{self.embed(picture)}" '
            f'width="{min(round(box.width * scale), 500)}" '
            f'alt="{escape(self.language(Message("letter.picture")))}" '
            'style="max-width:100%;height:auto;vertical-align:top;border-radius:8px;font-size:13px">'
            f"</div>{self._paragraph(note, Tone.SMALL)}"
        )

    def _choice(self, choice: Choice) -> str:
        words = escape(" ".join(prose_lines(choice.label, self.language)), quote=False)
        answer, bracket, meaning = words.partition(" (")
        # The no-break space keeps the words on the move's line when a reply makes this plain text.
        label = f"<b>{answer}</b>&nbsp;({meaning}" if bracket else f"<b>{answer}</b>"
        cells = f'<span style="{_CELL};width:100%;height:44px;line-height:1.25">{label}</span>'
        if choice.die:
            die = self._die(choice.die, 44)
            cells = f'<span style="{_CELL};padding-right:10px">{die}</span>{cells}'
        if choice.leads_to:
            outcome = self._image(_outcome(choice.leads_to), 64)
            cells += f'<span style="{_CELL};padding-left:6px">{outcome}</span>'
        if choice.reply is None or not self.medium.can_reply:
            return f'<div class="ld-choice" style="margin:8px 0;{_CHOICE}">{cells}</div>'
        style = f"{_CHOICE};border:{4 if choice.is_likely else 2}px solid {MARK}"
        link = escape(self.link(choice.reply))
        return (
            f'<div style="margin:8px 0"><a class="ld-choice" href="{link}" '
            f'style="{style};text-decoration:none">{cells}</a></div>'
        )

    def _holding(self, holding: Holding) -> str:
        hand = holding.dice
        if not isinstance(hand, dict):
            held = self._words(hand)
        else:
            held = "<br>" + " ".join(self._held(face, hand[face]) for face in FACES if face in hand)
        return f'<p style="margin:8px 0">{self._words(holding.name)}: {held}</p>'

    def _held(self, face: Face, count: int) -> str:
        words = self._words(Message("letter.hand.pictured", count=count, words=FACE_WORDS[face]))
        style = "display:inline-block;margin:2px 8px 2px 0;font-size:14px"
        return f'<span style="{style}">{self._die(lone_tile(face), 26)}&nbsp;{words}</span>'

    def _die(self, tile: Tile, pixels: int) -> str:
        return self._image(_die_picture(tile), pixels)

    def _image(self, picture: bytes, pixels: int) -> str:
        return (
            f'<img src="{self.embed(picture)}" width="{pixels}" height="{pixels}" alt="" '
            f'style="vertical-align:middle;border:0;max-width:none;border-radius:{pixels // 8}px">'
        )


@lru_cache(64)
def _picture_of(shapes: tuple[Shape, ...], box: Box, die_pixels: int = 96) -> bytes:
    """Each of a game's readers gets the same pictures."""
    return png(shapes, box, die_pixels)


@cache
def _die_picture(tile: Tile) -> bytes:
    return png(tile_shapes(tile), _DIE_ON_THE_TABLE, 80)


def _outcome(scene: Scene) -> bytes:
    """The new die between the one before it and the head, on a square of table."""
    scene = scene._replace(tiles=scene.tiles[-2:], tail=None)
    box = around_the_head(scene, 3, 3).box
    side = max(box.width, box.height) - DIE / 2
    left, top = box.left + (box.width - side) / 2, box.top + (box.height - side) / 2
    return _picture_of(tuple(shapes_of(scene)), Box(left, top, side, side), 64)


def _preformatted(lines: list[str]) -> str:
    """In type small enough for a phone. What is wider still scrolls by itself."""
    size = max(10, min(13, int(_PHONE_PIXELS / _CHARACTER_WIDTH / max(1, *map(width_of, lines)))))
    style = f"margin:8px 0;{_MONOSPACE};font-size:{size}px;line-height:1.15;white-space:pre"
    text = escape("\n".join(lines), quote=False)
    return f'<pre style="{style};overflow-x:auto">\n{text}</pre>'
