"""Moves as people type them, in the notation or in the words of any language that has a list."""

import re
from functools import cache
from typing import TYPE_CHECKING

from ..errors import AmbiguousMoveError, IllegalMoveError, NotationError
from ..i18n import Message, listed, sentences
from ..i18n.words import curve_letters, phrases
from ..rules.faces import (
    CLOCKWISE,
    CURVES,
    DIRECTION_WORDS,
    FACES,
    LEFT,
    OPPOSITE,
    Direction,
    Move,
    named,
)
from .parsed import Comment, GrammarStop, Item
from .reader import plain_entries
from .text import COMMENT_OR_STRING, Kind, Piece

if TYPE_CHECKING:
    from ..rules.game import GameState
    from .vocabulary import Course, Named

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


def typed_in(game: "GameState", text: str) -> list[Item]:
    """As `parse_typed` with departures, and also moves by direction or in a sentence.

    Raises `IllegalMoveError` for a direction that does not fit exactly one move.
    """
    try:
        return parse_typed(text, departures=True)
    except NotationError as error:
        if (said := _in_sentences(text)) is None:
            if meant := _respelt(text):
                question = Message("typed.did-you-mean", words=meant)
                raise NotationError(sentences(error.text, question)) from None
            # The fault to name is not a direction, if there is another.
            kinds = ("turn-left", "turn-right", "leads", "to", "up", "down", "left", "right")
            ways = _any_of(*(phrase for kind in kinds for phrase in phrases(kind)))
            parse_typed(re.sub(rf"(?i)(?<!\S)(?:{ways})(?!\S)", "", text), departures=True)
            raise
    from .vocabulary import Course

    game = game.copy()
    items: list[Item] = []
    for entry in said:
        item = _one_move(entry, game) if isinstance(entry, Course) else entry
        items.append(item)
        if not isinstance(item, Comment) and len(items) < len(said):
            game.play(item)
    return items


def moves_by_way(way: "Course", game: "GameState | None") -> list[Move]:
    """The legal moves that it may mean. If it reads two ways, those of both, held or not."""
    readings = ways_on_the_table(way, game)
    if not game or len(readings) != 1:
        return list(dict.fromkeys(move for moves in readings for move in moves))
    legal = game.legal_moves()
    return [move for move in readings[0] if move._replace(number=None) in legal]


def ways_on_the_table(way: "Course", game: "GameState | None") -> list[list[Move]]:
    """For each different reading that the table leaves, the moves that fit it."""
    from .vocabulary import Sense, curve_of

    if not game or not game.table.dice:
        return []

    def turned(heading: Direction) -> Direction:
        return CLOCKWISE[(CLOCKWISE.index(heading) + (-1 if way.direction is LEFT else 1)) % 4]

    fitting = [placement for ways in game.table.options.values() for placement in ways]
    fitting = [p for p in fitting if p.move.face in CURVES or not way.is_curve]
    in_the_picture = [p.move for p in fitting if p.leaving is way.direction]
    for_a_driver = [p.move for p in fitting if p.leaving is turned(p.heading)]
    if way.sense is not Sense.EITHER:
        readings = [in_the_picture if way.sense is Sense.PICTURE else for_a_driver]
    elif in_the_picture and game.table.heading is way.direction:
        # Whoever means to turn must not go straight on just because the curve is blocked.
        curve = curve_of(OPPOSITE[way.direction], turned(way.direction))
        readings = [in_the_picture, [Move(curve)] if curve else []]
    else:
        readings = [in_the_picture, for_a_driver if for_a_driver != in_the_picture else []]
    return [[move._replace(number=way.number) for move in moves] for moves in readings if moves]


def _one_move(way: "Course", game: "GameState") -> Move:
    game.require_playing()
    moves = moves_by_way(way, game)
    if len(moves) == 1:
        return moves[0]
    held = [move for move in moves if move._replace(number=None) in game.legal_moves()]
    choices = listed((named(move.face, str(move)) for move in held or moves), either=True)
    if len(ways_on_the_table(way, game)) > 1:
        raise AmbiguousMoveError(
            Message("way.two-meanings", to=DIRECTION_WORDS[way.direction], moves=choices)
        )
    if moves:
        raise AmbiguousMoveError(Message("way.several", moves=choices))
    if not game.table.dice:
        raise IllegalMoveError(Message("play.first-die-leads-nowhere"), code="no-connection")
    raise IllegalMoveError(Message("way.none"), code="no-connection")


def _in_sentences(text: str) -> "list[Named | Comment] | None":
    """By the grammar of replies. None unless it finds moves, and nothing but comments beside."""
    from .sentences import Act, read_whole
    from .vocabulary import Phrasing

    said: list[Named | Comment] = []
    for index, stretch in enumerate(re.split(r"(\{(?:[^\\{}]|\\.)*+\})", text)):
        if index % 2:
            said += (item for item in parse_typed(stretch) if isinstance(item, Comment))
            continue
        parts = read_whole(line := Phrasing(stretch))
        moves = (Act.NUMBERED, Act.PLAYED, Act.BARE)
        if parts is None or any(part.kind not in (*moves, Act.FILLER) for part in parts):
            return None
        for part in (part for part in parts if part.moves):
            entry = part.moves[0].entry
            # `UL (up-left)`, as we print it, is one move.
            if line.key(part.start - 1) != "(":
                said.append(entry)
            elif not said or getattr(said[-1], "face", None) != getattr(entry, "face", ""):
                return None
    return None if all(isinstance(item, Comment) for item in said) else said


def _respelt(text: str) -> str:
    """Empty unless putting a misspelt word right makes moves of it."""
    from .sentences import respelt
    from .vocabulary import Phrasing

    line = Phrasing(text)
    better = respelt(line, 0, len(line))
    return better.text if better and _in_sentences(better.text) else ""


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
    ways = {kind: phrases(kind) for kind in ("up", "down", "left", "right")}
    upright, level = _any_of(*ways["up"], *ways["down"]), _any_of(*ways["left"], *ways["right"])
    alone = _any_of(*set(_abbreviations()).difference(*ways.values()))
    names = rf"({upright}){_JOIN}({level})|({level}){_JOIN}({upright})|({alone})"
    # As a letter offers a move: "oben links nach oben".
    toward = rf"\s*[-‐-—−]\s*|\s+(?:{_any_of(*phrases('to'), *phrases('leads'))})\s+"
    words = rf"(?:{names})(?:(?:{toward})({upright}|{level}))?"
    return re.compile(rf"(?is){COMMENT_OR_STRING}|(?<![^\W\d]){words}(?![^\W\d])")


def _any_of(*choices: str) -> str:
    return "|".join(map(re.escape, sorted(choices, key=len, reverse=True)))


def _abbreviated(found: re.Match[str]) -> str:
    *words, way = (word and _abbreviations().get(word.lower(), word) for word in found.groups())
    return "".join(filter(None, words)) + (f"-{way}" if way else "") or found[0]
