"""What a mail is made of, before it has a language or a format."""

from enum import Enum, auto
from typing import NamedTuple

from ...draw.diagram import Scene, Tile
from ...i18n import Text
from ...rules.faces import Face


class Medium(NamedTuple):
    """How a mail's body will reach its reader, which decides what it may speak of."""

    is_html: bool = False
    is_pasted: bool = False
    """It may lose its pictures and links on the way, and has no attachment."""
    can_reply: bool = False
    """There is an address for links to write to."""

    @property
    def has_buttons(self) -> bool:
        return self.is_html and self.can_reply and not self.is_pasted


class Tone(Enum):
    PLAIN = auto()
    HEADLINE = auto()
    HEADING = auto()
    NOTICE = auto()
    SAID = auto()
    """Somebody's own words. They go out as a quote, which no program takes for a reply's own."""
    SMALL = auto()


class Prose(NamedTuple):
    text: Text
    tone: Tone = Tone.PLAIN


class Marker(NamedTuple):
    """A line by which the letter is recognised when it comes back."""

    line: str


class Picture(NamedTuple):
    """The table. Plain text has the drawing in its place."""

    scene: Scene


class Drawing(NamedTuple):
    """The table in characters, in HTML too, for when its pictures are not shown."""

    scene: Scene


class Choice(NamedTuple):
    """Something that the reader may answer. Its label is `the answer (what it means)`."""

    label: Text
    reply: str | None
    """What the mail holds that a tap on it opens; None if it is not to be a link."""
    die: Tile | None = None
    leads_to: Scene | None = None
    """The table afterwards, where the die alone does not show it."""
    is_likely: bool = False


class Holding(NamedTuple):
    """The dice that a player has left."""

    name: Text
    dice: dict[Face, int] | Text
    """Their faces, or else what is known of them."""


class Monospaced(NamedTuple):
    lines: tuple[str, ...]


class RecordText(NamedTuple):
    """Goes out exactly as it is."""

    text: str


Block = Prose | Marker | Picture | Drawing | Choice | Holding | Monospaced | RecordText
