"""A line of play told one die at a time, in words that a child knows."""

from collections.abc import Iterator
from typing import NamedTuple

from ...draw.diagram import Scene
from ...draw.text import width_of
from ...draw.view import View
from ...i18n import Message
from ...rules.faces import DIRECTION_WORDS, FACE_WORDS, Face, Move
from ...rules.game import GameState
from ..explanations import NOT_PROVED, in_words, marked_scene, told
from ..reasons import THEME_NAMES, Reason, Theme, closing_faces, finish_by_going_out


class Slide(NamedTuple):
    """The table a die further on, and what is said of it."""

    start: GameState
    """The solver is to move, and the dice that come after it are marked."""
    game: GameState
    said: list[Message]
    is_of_a_line: bool = False
    """If not, the solver is asked for a move."""

    @property
    def scene(self) -> Scene:
        return marked_scene(self.game, self.start.number)

    @property
    def seats(self) -> list[int]:
        """Who laid each of the marked dice."""
        return [turn.seat for turn in self.game.laid[len(self.start.laid) :]]


def initials(game: GameState) -> dict[int, str]:
    """A sign for each other player's dice. Where letters will not do, it is their seat's number."""
    others = [seat for seat in game.active if seat != game.seat]
    letters = [game.name(seat)[0].upper() for seat in others]
    usable = {c for c in letters if c.isalpha() and len(c) == width_of(c) == 1}
    if len(usable) < len(others):
        letters = [str(seat + 1) for seat in others]
    return dict(zip(others, letters, strict=True))


def called(move: Move) -> Message:
    """`the up-left curve`, with no letters."""
    if move.face is Face.S:
        die = Message("child.straight")
    elif move.face is Face.X:
        die = Message("child.cross")
    else:
        die = Message("child.curve", words=FACE_WORDS[move.face])
    if move.direction:
        return Message("child.leading", die=die, to=DIRECTION_WORDS[move.direction])
    return die


class Narrator(NamedTuple):
    """Speaks to the player who lays the first die of a line."""

    is_for_a_child: bool
    is_against_bob: bool = False
    """Only of the shipped puzzles' opponent do we know whether to say he or she."""
    shows_each_die: bool = False
    """Where a sentence stands beside a picture of its die, which then needs no name."""

    def name_of(self, move: Move) -> Message:
        return called(move) if self.is_for_a_child else in_words(move)

    def to_type(self, move: Move) -> Message:
        """With its letters, unless there is a picture to tap."""
        if self.is_for_a_child and not self.shows_each_die:
            return Message("child.with-letters", die=called(move), letters=str(move))
        return self.name_of(move)

    def verdict(self, reason: Reason) -> Message:
        die = self.name_of(reason.line[0])
        if reason.wins:
            return Message("puzzle.right", die=die)
        if len(reason.start.active) > 2:
            return Message("puzzle.wrong-in-a-crowd", die=die)
        return Message("puzzle.wrong", die=die)

    def solution(self, reason: Reason) -> Message:
        return Message("puzzle.solution", die=self.to_type(reason.line[0]))

    def revealed(self, reason: Reason) -> list[Message]:
        return [self.solution(reason), *self.why(reason)]

    def why(self, reason: Reason) -> list[Message]:
        """All that follows the first die, for where there is no turning of slides."""
        if not self.is_for_a_child:
            return told(reason, reason.start.seat)
        return [*self.dice(reason), *self.ending(reason)]

    def slides(self, opening: Message, reason: Reason, *, is_mine: bool = True) -> list[Slide]:
        """One for each die. A die that the solver has just chosen shares that of the answer."""
        games = reason.games()[1:]
        said = [[opening], *([sentence] for sentence in self.dice(reason))]
        said[-1] += self.ending(reason)
        if is_mine and len(games) > 1:
            games, said = games[1:], [said[0] + said[1], *said[2:]]
        return [Slide(reason.start, *pair, True) for pair in zip(games, said, strict=True)]

    def dice(self, reason: Reason) -> Iterator[Message]:
        """A sentence for each die after the first, which says whose it is."""
        me = reason.start.seat
        for index, (game, move) in enumerate(zip(reason.games(), reason.line, strict=False)):
            die = Message("child.this-die") if self.shows_each_die else called(move)
            name, has_choice = game.name(), len(game.legal_moves()) > 1
            if not index:
                continue
            if game.seat == me and reason.wins:
                yield Message("child.you-lay", die=die)
            elif game.seat == me and has_choice:
                yield Message("child.you-might-lay", die=die)
            elif game.seat == me:
                yield Message("child.you-must-lay", die=die)
            elif reason.wins and not has_choice:
                yield Message("child.must-lay", name=name, die=die)
            elif reason.wins or index > 1:
                yield Message("child.lays", name=name, die=die)
            elif self.is_against_bob:
                yield Message("child.he-goes-on", name=name, die=die)
            else:
                yield Message("child.goes-on", name=name, die=die)

    def ending(self, reason: Reason) -> list[Message]:
        """Why the game is over, and who has won."""
        start, games = reason.start, reason.games()
        if not reason.is_complete:
            return [NOT_PROVED]
        if len(start.active) > 2:
            return [View(games[-1]).status() if games[-1].is_over else Message("child.you-are-out")]
        (other,) = set(start.active) - {start.seat}
        end, name = games[-1], start.name(other)
        finish = finish_by_going_out(end.table, end.left[other if reason.wins else start.seat])
        if end.table.is_loop:
            cause = Message("child.loop")
        elif finish is Theme.SABOTAGE:
            cause = Message("child.dead-end")
        elif finish is Theme.OUTLAST:
            mine = Message("child.you-have-none")
            cause = Message("child.has-none", name=name) if reason.wins else mine
        else:
            mine = Message("child.none-of-yours-fits")
            cause = Message("child.none-fits", name=name) if reason.wins else mine
        if reason.wins:
            return [cause, Message("child.you-win")]
        if any(game.seat == start.seat and len(game.legal_moves()) > 1 for game in games[1:-1]):
            return [cause, Message("child.always-wins", name=name, die=called(reason.line[0]))]
        return [cause, Message("child.wins", name=name)]

    def hints(self, reason: Reason) -> list[Message]:
        """For a winning move: what to look for, if anything can be said, and then the move."""
        move = Message("puzzle.hint-move", die=self.to_type(reason.line[0]))
        if self.is_for_a_child:
            return [_nudge(reason), move]
        if reason.theme is Theme.LONG:
            return [move]
        return [Message("puzzle.hint-theme", theme=THEME_NAMES[reason.theme]), move]


def _nudge(reason: Reason) -> Message:
    start = reason.start
    name = start.name(next(seat for seat in start.active if seat != start.seat))
    held = {move.face for move in start.legal_moves()}
    match reason.theme:
        case Theme.ESCAPE if held.intersection(closing_faces(start.table)):
            return Message("child.hint-escape")
        case Theme.OVERPASS:
            return Message("child.hint-overpass")
        case Theme.CORNER_GAP | Theme.LOOP:
            return Message("child.hint-ring", name=name)
        case Theme.SABOTAGE if len(reason.line) == 1:
            return Message("child.hint-dead-end")
        case Theme.SABOTAGE:
            return Message("child.hint-dead-end-later")
    if len(reason.line) == 1:
        return Message("child.hint-none-fits", name=name)
    return Message("child.hint-think-ahead", name=name)
