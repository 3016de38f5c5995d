"""Shapes as PNG and GIF. Pillow brings its own font, so no system font is needed."""

import io
from collections.abc import Iterable
from functools import cache
from itertools import combinations

from PIL import Image, ImageColor, ImageDraw, ImageFont

from .pictures import COLOURS, DIE, TABLE, Arc, Box, Line, Point, Polygon, Shape, Square

# Pillow draws hard edges, so we draw larger and scale down.
_OVERSAMPLING = 3
_LONGEST_SIDE = 2000
_FRAME_MILLISECONDS = 800
_LAST_FRAME_MILLISECONDS = 4000


def png(shapes: Iterable[Shape], box: Box, die_pixels: int = 96) -> bytes:
    output = io.BytesIO()
    _painted(shapes, box, die_pixels).save(output, "PNG")
    return output.getvalue()


def gif(frames: list[list[Shape]], box: Box, die_pixels: int = 64) -> bytes:
    first, *rest = (_painted(shapes, box, die_pixels) for shapes in frames)
    durations = [_FRAME_MILLISECONDS] * len(rest) + [_LAST_FRAME_MILLISECONDS]
    output = io.BytesIO()
    first.save(output, "GIF", save_all=True, append_images=rest, duration=durations, loop=0)
    return output.getvalue()


def _painted(shapes: Iterable[Shape], box: Box, die_pixels: int) -> Image.Image:
    scale = min(die_pixels / DIE, _LONGEST_SIDE / max(box.width, box.height))
    size = [round(side * scale) * _OVERSAMPLING for side in (box.width, box.height)]
    image = Image.new("RGB", (size[0], size[1]), TABLE)
    brush = _Brush(ImageDraw.Draw(image), box, scale * _OVERSAMPLING)
    for shape in shapes:
        brush.paint(shape)
    return image.reduce(_OVERSAMPLING).quantize(palette=_palette(), dither=Image.Dither.NONE)


@cache
def _palette() -> Image.Image:
    """Our colours and blends of each pair: small files, and no flicker between frames."""
    colours = [ImageColor.getrgb(colour) for colour in COLOURS]
    blends = [
        round(a + (b - a) * step / 8)
        for first, second in combinations(colours, 2)
        for step in range(1, 8)
        for a, b in zip(first, second, strict=True)
    ]
    image = Image.new("P", (1, 1))
    image.putpalette([channel for colour in colours for channel in colour] + blends)
    return image


@cache
def _font(size: int) -> ImageFont.FreeTypeFont | ImageFont.ImageFont:
    return ImageFont.load_default(size)


class _Brush:
    def __init__(self, draw: ImageDraw.ImageDraw, box: Box, scale: float) -> None:
        self.draw, self.box, self.scale = draw, box, scale

    def paint(self, shape: Shape) -> None:
        draw, scale = self.draw, self.scale
        if isinstance(shape, Square):
            # Pillow puts a stroke inside its outline, where SVG centres it.
            outline = self._around(shape.centre, shape.half + shape.stroke / 2)
            corner = (shape.corner + shape.stroke / 2) * scale
            fill = None if shape.stroke else shape.colour
            draw.rounded_rectangle(outline, corner, fill, shape.colour, round(shape.stroke * scale))
        elif isinstance(shape, Line):
            ends = [self._at(shape.start), self._at(shape.end)]
            draw.line(ends, shape.colour, round(shape.stroke * scale))
        elif isinstance(shape, Arc):
            outline = self._around(shape.centre, shape.radius + shape.stroke / 2)
            draw.arc(
                outline, shape.start, shape.start + 90, shape.colour, round(shape.stroke * scale)
            )
        elif isinstance(shape, Polygon):
            draw.polygon([self._at(point) for point in shape.points], shape.colour)
        else:
            font = _font(round(shape.size * scale))
            weight = round(shape.size * scale / 50)
            at = self._at(shape.centre)
            draw.text(at, shape.text, shape.colour, font, anchor="mm", stroke_width=weight)

    def _at(self, point: Point) -> Point:
        return (point[0] - self.box.left) * self.scale, (point[1] - self.box.top) * self.scale

    def _around(self, centre: Point, reach: float) -> list[tuple[int, int]]:
        x, y = self._at(centre)
        reach *= self.scale
        return [(round(x - reach), round(y - reach)), (round(x + reach), round(y + reach))]
