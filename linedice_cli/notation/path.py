"""What people see on a table, in their words: the path as a driver meets it, and loose dice.

A path is a string of steps, one letter a die from the tail to the head. It is the same from every
side of the table, so it is also a game's shape.
"""

import re
from collections.abc import Iterator
from difflib import get_close_matches
from functools import cache
from typing import NamedTuple

from ..errors import NotationError, SetupError, UsageError
from ..i18n import Message
from ..i18n.words import phrases
from ..rules.faces import (
    CLOCKWISE,
    CURVES,
    DOWN,
    FACES,
    LEFT,
    OPPOSITE,
    RIGHT,
    UP,
    Direction,
    Face,
    Move,
)
from ..rules.game import Hand
from ..rules.table import Table
from .text import number_of, tidy
from .typed import parse_typed

STRAIGHT, CROSS, LEFT_TURN, RIGHT_TURN, OUT = "sxlro"
MIRRORED = str.maketrans(LEFT_TURN + RIGHT_TURN, RIGHT_TURN + LEFT_TURN)

_KINDS = {STRAIGHT: "straight", CROSS: "cross", LEFT_TURN: "left", RIGHT_TURN: "right", OUT: "out"}
_QUARTER_TURNS = {LEFT_TURN: -1, RIGHT_TURN: 1}
# The way into the first die, once the table is turned so that the arrows point down.
_HEADINGS = {"ahead": DOWN, "right": RIGHT, "back": UP, "left": LEFT}
_GAP = r"[\s,;.>/‐-—−-]"


class TypedPath(NamedTuple):
    steps: str
    """As far as the text could be read."""
    slip: str = ""
    """The word or letter at which it could not."""
    last_at: int = 0
    """Where in the text the last of `steps` starts."""

    @property
    def dice(self) -> int:
        return len(self.steps) - self.steps.count(OUT)


@cache
def _steps_by_phrase() -> dict[str, str]:
    return {phrase: step for step, kind in _KINDS.items() for phrase in phrases(f"path-{kind}")}


@cache
def _path_word() -> re.Pattern[str]:
    longest_first = sorted(_steps_by_phrase(), key=len, reverse=True)
    known = "|".join(re.escape(phrase).replace(r"\ ", f"{_GAP}+") for phrase in longest_first)
    return re.compile(rf"(?i)(?:{known})(?={_GAP}|$)|(?:(?!{_GAP}).)+")


def read_path(text: str) -> TypedPath:
    """Words, or letters with or without spaces. A slip leaves the steps before it."""
    known, steps, last_at = _steps_by_phrase(), "", 0
    for found in _path_word().finditer(text):
        word = tidy(re.sub(_GAP, " ", found[0])).lower()
        if word in known:
            steps, last_at = steps + known[word], found.start()
        elif not known.keys() >= set(word) and get_close_matches(word, known, cutoff=0.7):
            # The first letters of a mistyped word are no dice.
            return TypedPath(steps, found[0], last_at)
        else:
            for at, letter in enumerate(word, found.start()):
                if letter not in known:
                    return TypedPath(steps, text[at : found.end()], last_at)
                steps, last_at = steps + known[letter], at
    return TypedPath(steps, "", last_at)


def begins_a_word(text: str) -> bool:
    """Whether more typing could make a step of it."""
    return any(phrase.startswith(text.lower()) for phrase in _steps_by_phrase())


def heading_for(arrow: str) -> Direction:
    """From the word for where the arrows point."""
    for kind, heading in _HEADINGS.items():
        if tidy(arrow).lower() in phrases(f"arrow-{kind}"):
            return heading
    raise UsageError(Message("path.no-such-arrow", text=arrow[:40]))


def moves_along(steps: str, heading: Direction) -> Iterator[Move]:
    """The dice among `steps`, each with its direction, for a path that starts with `heading`."""
    for step in steps.replace(OUT, ""):
        leaving = CLOCKWISE[(CLOCKWISE.index(heading) + _QUARTER_TURNS.get(step, 0)) % 4]
        ends = {OPPOSITE[heading], leaving}
        curve = next((face for face, joined in CURVES.items() if ends == set(joined)), None)
        yield Move(curve or (Face.X if step == CROSS else Face.S), leaving)
        heading = leaving


def _step(face: Face, heading: Direction, leaving: Direction) -> str:
    if face not in CURVES:
        return CROSS if face is Face.X else STRAIGHT
    return RIGHT_TURN if CLOCKWISE[CLOCKWISE.index(leaving) - 1] is heading else LEFT_TURN


_known_step = cache(_step)


def shape_of(table: Table) -> str:
    """Empty for a curve that lies alone, and so turns neither way yet."""
    if not table.dice or table.opening_curve:
        return ""
    (_, first), *rest = table.dice
    leaving = rest[0][1].heading if rest else first.leaving
    start = _known_step(first.move.face, OPPOSITE[table.tail_edge], leaving)
    return start + "".join([_known_step(w.move.face, w.heading, w.leaving) for _, w in rest])


def read_hand(text: str) -> Hand:
    """Faces as moves name them, each with or without a count: `2S 1UL`, `2 Gerade 1OL`."""
    counts = dict.fromkeys(FACES, 0)
    singular = "" if tidy(text).lower() in phrases("no-dice") else text
    for face, kind in ((Face.S, "plural-straight"), (Face.X, "plural-cross")):
        plurals = "|".join(phrases(kind))
        singular = re.sub(rf"(?i)(?<![^\W\d])(?:{plurals})\b", f" {face}", singular)
    for digits, words in re.findall(r"([0-9]*)([^0-9]*)", singular):
        faces = _faces_in(words)
        if faces is None or (digits and not faces):
            raise SetupError(Message("setup.not-a-hand", text=text[:80]))
        for place, face in enumerate(faces):
            counts[face] += number_of(digits) if digits and not place else 1
    return tuple(counts.values())


def _faces_in(words: str) -> list[Face] | None:
    try:
        items = parse_typed(words.strip(" ,;"))
    except NotationError:
        return None
    faces = [item.face for item in items if isinstance(item, Move) and item == Move(item.face)]
    return faces if len(faces) == len(items) else None
