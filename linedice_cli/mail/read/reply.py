"""What the sender's own text asks for."""

from ...i18n import Language
from ...i18n.words import own_curve_letters, word_lists
from ...rules.faces import FACE_WORDS, Entry, Move
from .desk_words import DeskCommand, desk_command
from .meaning import Meaning, Situation, is_a_move, is_same, meaning_of

__all__ = [
    "DeskCommand",
    "Meaning",
    "Situation",
    "desk_command",
    "is_a_move",
    "is_same",
    "meaning_of",
    "tap_text",
]


def tap_text(what: Entry | str, language: Language) -> str:
    """What a link writes: an entry, or undo, confirm, yes, no, allow or refuse."""
    if not isinstance(what, Move):
        return word_lists().get(language.code, {}).get(str(what), (str(what),))[0]
    move = str(what) if what.number is None else f"{what.number}.{what}"
    if what.like or not own_curve_letters(language.code):
        return move
    # The letters alone would suggest another curve to this reader.
    return f"{move} ({language(FACE_WORDS[what.face])})"
