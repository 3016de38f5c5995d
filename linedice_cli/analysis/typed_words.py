"""What is typed at the prompts of `play` and `puzzle`. The words of every language work."""

import re
from collections.abc import Collection, Mapping
from enum import Enum, auto
from typing import TypeVar

from ..draw.view import View
from ..engine.solver import Level
from ..errors import AmbiguousMoveError, IllegalMoveError
from ..i18n import Message, known_languages, language, listed
from ..rules.faces import DIRECTION_WORDS, DOWN, LEFT, RIGHT, UP, Direction, Move, named
from ..rules.game import GameState
from .explanations import in_words

Meaning = TypeVar("Meaning")


class PromptWord(Enum):
    HINT = auto()
    UNDO = auto()
    MOVES = auto()
    SHOW = auto()
    SAVE = auto()
    HELP = auto()
    QUIT = auto()
    SOLUTION = auto()
    SKIP = auto()


# Each of these messages is a list with commas between its words.
_PROMPT_WORDS = {
    PromptWord.HINT: Message("typed.hint"),
    PromptWord.UNDO: Message("typed.undo"),
    PromptWord.MOVES: Message("typed.moves"),
    PromptWord.SHOW: Message("typed.show"),
    PromptWord.SAVE: Message("typed.save"),
    PromptWord.HELP: Message("typed.help"),
    PromptWord.QUIT: Message("typed.quit"),
    PromptWord.SOLUTION: Message("typed.solution"),
    PromptWord.SKIP: Message("typed.skip"),
}
_DIRECTIONS = {
    UP: Message("typed.up"),
    DOWN: Message("typed.down"),
    LEFT: Message("typed.left"),
    RIGHT: Message("typed.right"),
}
_LEVELS = {
    Level.EASY: Message("typed.easy"),
    Level.MEDIUM: Message("typed.medium"),
    Level.HARD: Message("typed.hard"),
}


def prompt_word(text: str, known: Collection[PromptWord]) -> tuple[PromptWord | None, str]:
    """The word, and what follows it. Only `SAVE` may be followed by anything."""
    first, _, rest = text.strip().partition(" ")
    if _meaning(text, _PROMPT_WORDS):
        first, rest = text, ""
    word = PromptWord.HELP if first == "?" else _meaning(first, _PROMPT_WORDS)
    if word in known and (word is PromptWord.SAVE or not rest):
        return word, rest.strip()
    return None, text


def level_named(text: str) -> Level | None:
    return _meaning(text, _LEVELS)


def as_notation(game: GameState, text: str) -> str:
    """`left` as the one move that leads left, and a move as we print it as that move.

    Any other text is left for the notation's own reader.
    """
    if direction := _meaning(text, _DIRECTIONS):
        return str(_leading(game, direction))
    if "(" in text:
        for move, spellings in _printed(game).items():
            if _plain(text) in map(_plain, spellings):
                return str(move)
    return text


def _leading(game: GameState, direction: Direction) -> Move:
    """On the screen, as the list of moves has it, and not as a traveller on the path sees it."""
    offers = View(game).offers() or []
    moves = [offer.move for offer in offers if offer.leads and offer.leaving is direction]
    if len(moves) == 1:
        return moves[0]
    to = DIRECTION_WORDS[direction]
    if moves:
        choices = listed(map(in_words, moves), either=True)
        raise AmbiguousMoveError(Message("play.several-lead", to=to, moves=choices))
    if not game.table.dice:
        raise IllegalMoveError(Message("play.first-die-leads-nowhere"), code="no-connection")
    raise IllegalMoveError(Message("play.none-leads", to=to), code="no-connection")


def _printed(game: GameState) -> dict[Move, list[str]]:
    return {
        move: [
            language(code)(message)
            for code in known_languages()
            for message in (
                in_words(move),
                named(move.face, str(move)),
                named(move.face, f"{game.number + 1}.{move}"),
            )
        ]
        for move in game.legal_moves()
    }


def _meaning(text: str, lists: Mapping[Meaning, Message]) -> Meaning | None:
    for meaning, words in lists.items():
        for code in known_languages():
            if _plain(text) in map(_plain, language(code)(words).split(",")):
                return meaning
    return None


def _plain(text: str) -> str:
    """Without what people type differently: case, quotes, spacing and a closing full stop."""
    return " ".join(re.sub(r"[\"'`„“”‚‘’«»]", "", text.casefold()).rstrip(".! ").split())
