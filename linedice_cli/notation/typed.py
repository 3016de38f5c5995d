"""Moves as people type them, in the notation or in the words of any language that has a list."""

import re
from functools import cache

from ..errors import NotationError
from ..i18n.words import curve_letters, phrases
from ..rules.faces import FACES
from .parsed import GrammarStop, Item
from .reader import plain_entries
from .text import COMMENT_OR_STRING, Kind, Piece

_NOTATION = {
    "straight": "S", "cross": "X", "up": "U", "down": "D", "left": "L", "right": "R",
    "resign": "resign", "out": "out", "challenge": "challenge",
}  # fmt: skip
_JOIN = r"\s*(?:[-‐-—−_]\s*)?"


def parse_typed(text: str, *, departures: bool = False) -> list[Item]:
    """Raises `NotationError`. `forfeit "Bob"` and `resign "Bob"` count only with `departures`."""
    if (items := plain_entries(text)) is None:
        text = _spoken().sub(_abbreviated, text)
        items = plain_entries(text)
    return _by_the_grammar(text, departures) if items is None else items


def _by_the_grammar(text: str, departures: bool) -> list[Item]:
    from .parser import check_texts, parse, why_not

    try:
        statements = parse(text, "entries_2" if departures else "entries_1")
        check_texts(statements, Piece(Kind.PROSE, text))
    except GrammarStop as stop:
        raise NotationError(why_not(text, stop.offset)) from None
    except NotationError as error:
        # What was typed stands in no file, so it has no place.
        raise NotationError(error.text) from None
    return statements.items


@cache
def _abbreviations() -> dict[str, str]:
    short = {phrase: letters for kind, letters in _NOTATION.items() for phrase in phrases(kind)}
    for initials, face in curve_letters().items():
        short |= dict.fromkeys((initials.lower(), initials.lower()[::-1]), face)
    # Last, so that no language's word takes a face's name.
    return short | {face.lower(): face.value for face in FACES}


@cache
def _spoken() -> re.Pattern[str]:
    upright = _any_of(*phrases("up"), *phrases("down"))
    level = _any_of(*phrases("left"), *phrases("right"))
    # As a letter offers a move: "oben links nach oben".
    toward = rf"(?P<toward>\s+(?:{_any_of(*phrases('toward'))})\s+)(?={upright}|{level})"
    words = (
        rf"({upright}){_JOIN}({level})|({level}){_JOIN}({upright})|({_any_of(*_abbreviations())})"
    )
    return re.compile(rf"(?is){COMMENT_OR_STRING}|(?<![^\W\d])(?:{words})(?![^\W\d])(?:{toward})?")


def _any_of(*choices: str) -> str:
    return "|".join(map(re.escape, sorted(choices, key=len, reverse=True)))


def _abbreviated(found: re.Match[str]) -> str:
    *words, toward = found.groups()
    letters = "".join(_abbreviations().get(word.lower(), word) for word in words if word)
    return letters + "-" if toward else letters or found[0]
