"""What is typed at the prompts of `play` and `puzzle`. The words of every language work."""

import re
from collections.abc import Collection, Mapping
from enum import Enum, auto
from typing import TypeVar

from ..engine.solver import Level
from ..i18n import Message, known_languages, language
from ..notation.parsed import Comment, Item
from ..notation.text import escape
from ..notation.typed import typed_in
from ..rules.faces import Move
from ..rules.game import GameState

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
    """Moves in words or by direction, as the notation has them. Raises as `typed_in` does."""
    return " ".join(map(_spelt, typed_in(game, text)))


def _spelt(item: Item) -> str:
    if isinstance(item, Comment):
        return f"{{{escape(item.text, '}')}}}"
    number = item.number if isinstance(item, Move) else None
    return str(item) if number is None else f"{number}.{item}"


def _meaning(text: str, lists: Mapping[Meaning, Message]) -> Meaning | None:
    for meaning, words in lists.items():
        for code in known_languages():
            if _plain(text) in map(_plain, language(code)(words).split(",")):
                return meaning
    return None


def _plain(text: str) -> str:
    """Without what people type differently: case, quotes, spacing and a closing full stop."""
    return " ".join(re.sub(r"[\"'`„“”‚‘’«»]", "", text.casefold()).rstrip(".! ").split())
