"""What the reader of a letter may answer, each with its label and the text that a tap writes."""

from typing import NamedTuple

from ...draw.diagram import lone_tile, scene_of
from ...draw.screen import table_turned
from ...draw.view import Offer, View
from ...errors import IllegalMoveError
from ...i18n import Language, Message, Text
from ...notation.typed import parse_typed
from ...rules.faces import (
    CURVES,
    DIRECTION_WORDS,
    FACE_WORDS,
    Entry,
    Move,
    Word,
    arrow_of,
    named,
)
from ...rules.game import GameState
from ..read.reply import is_a_move, tap_text
from .blocks import Choice, Medium

_WORDS: dict[Entry, Message] = {
    Word.OUT: Message("letter.word.out"),
    Word.RESIGN: Message("letter.word.resign"),
    Word.CHALLENGE: Message("letter.word.challenge"),
}


class Option(NamedTuple):
    entry: Entry
    """A die has its number."""
    choice: Choice


def options_of(
    view: View, language: Language, likely: Entry | None = None, *, in_words: bool = False
) -> list[Option]:
    """For the player to move. What `likely` may mean comes first.

    `in_words` puts a die's name before its letters in every language, for children.
    """
    game = view.game
    spoken = {parse_typed(word)[0]: when for word, when in view.spoken_options()}
    if Word.CHALLENGE in spoken:
        spoken[Word.CHALLENGE] = Message("letter.choice.challenge", number=game.number)
    if not game.setup.has_hands:
        spoken.setdefault(Word.OUT, Message("letter.choice.out-on-trust"))
    if likely is Word.RESIGN:
        spoken[likely] = Message("letter.choice.resign")
    bluffs = [entry for entry in spoken if isinstance(entry, Move)]
    if isinstance(likely, Move) and likely.like and _after(game, likely._replace(number=None)):
        bluffs.append(likely._replace(number=None))

    found = [_laying(game, offer, in_words) for offer in view.offers() or ()]
    found += [_bluffing(game, move) for move in dict.fromkeys(bluffs)]
    found += [_saying(entry, when) for entry, when in spoken.items() if isinstance(entry, Word)]
    options = []
    for entry, choice in found:
        reply, is_likely = tap_text(entry, language), _may_mean(likely, entry)
        options.append(Option(entry, choice._replace(reply=reply, is_likely=is_likely)))
    return sorted(options, key=lambda option: not option.choice.is_likely)


def button(label: Text, reply: str, medium: Medium, language: Language) -> Choice:
    """An answer that is no die. Where it cannot be tapped, its label says what to type."""
    if not medium.has_buttons:
        label = Message("letter.link-as-text", label=label, reply=" ".join(reply.split()))
    # Unlike a line from the list of moves, a copy of this one must play nothing.
    if is_a_move(language(label)):
        label = Message("letter.option", label=label)
    return Choice(label, reply)


def called(entry: Entry) -> Text:
    """For the middle of a sentence."""
    if not isinstance(entry, Move):
        return Message("letter.word.quoted", word=_WORDS.get(entry, _WORDS[Word.RESIGN]))
    return named(entry.face, str(entry) if entry.number is None else f"{entry.number}.{entry}")


def turns_the_table(game: GameState, move: Move) -> bool:
    after = _after(game, move)
    return after is not None and table_turned(game, after)


def _laying(game: GameState, offer: Offer, in_words: bool) -> Option:
    move, number = offer.move, game.number + 1
    letters, words = f"{number}.{move}", offer.words
    words = Message("letter.choice.curve", words=words) if move.face in CURVES else words
    effect = Message("offer.closes-the-loop") if offer.closes_loop else None
    has_two_heads = len(game.table.heads()) > 1
    after = _after(game, move) if move.direction or has_two_heads else None
    if after and table_turned(game, after):
        effect = effect or Message("letter.choice.turns-the-table")

    if move.direction:
        words = Message("letter.choice.leading", words=words, to=DIRECTION_WORDS[offer.leaving])
    else:
        effect = effect or offer.leads
    if in_words:
        more = (letters, effect) if effect else (letters,)
        label = Message("letter.choice.said", answer=words, meaning=more)
    elif effect:
        label = Message("letter.choice.with-effect", letters=letters, words=words, effect=effect)
    else:
        label = Message("letter.choice.die", letters=letters, words=words)
    die, leads_to = lone_tile(move.face, offer.leaving), scene_of(after) if after else None
    return Option(move._replace(number=number), Choice(label, None, die, leads_to))


def _bluffing(game: GameState, move: Move) -> Option:
    number, like = game.number + 1, FACE_WORDS[move.shown]
    if move.direction:
        like = Message("letter.choice.leading", words=like, to=DIRECTION_WORDS[move.direction])
    label = Message(
        "letter.choice.bluff", words=FACE_WORDS[move.face], like=like, letters=f"{number}.{move}"
    )
    die = lone_tile(move.shown)._replace(arrow=arrow_of(move.face, move.shown))
    return Option(move._replace(number=number), Choice(label, None, die))


def _saying(word: Word, when: Message) -> Option:
    label = Message("letter.choice.said", answer=_WORDS[word], meaning=when)
    return Option(word, Choice(label, None))


def _after(game: GameState, move: Move) -> GameState | None:
    after = game.copy()
    try:
        after.play(move)
    except IllegalMoveError:
        return None
    return after


def _may_mean(likely: Entry | None, entry: Entry) -> bool:
    if not isinstance(likely, Move) or not isinstance(entry, Move):
        return likely is entry
    is_same_way = None in (likely.direction, entry.direction) or likely.direction is entry.direction
    return (likely.face, likely.like) == (entry.face, entry.like) and is_same_way
