"""Why a move wins or loses: the ideas that win games, the shortest win, and its proof."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from enum import StrEnum
from math import inf
from time import monotonic
from typing import NamedTuple

from ..engine.board import Position
from ..engine.estimate import ranked
from ..engine.search import FIRST_SHARE, Budget, Prover, Result
from ..i18n import Message
from ..rules.faces import OPPOSITE, Face, Move, Word
from ..rules.game import GameState
from ..rules.table import STEP, Placement, Table

USUAL_EFFORT = 1_500
"""The positions spent on finding the longest defence."""
_LEAST_EFFORT = 60
"""Granted even when the time is up: a few milliseconds, which explain most short wins."""
_HORIZON = 3
"""So many dice ahead, a line never overlooks a win."""


class Theme(StrEnum):
    RUN_OUT = "run-out"
    SABOTAGE = "sabotage"
    LOOP = "loop"
    CORNER_GAP = "corner-gap"
    OUTLAST = "outlast"
    ESCAPE = "escape"
    OVERPASS = "overpass"
    COMBINATION = "combination"
    """No one way to end the game works as quickly against every defence."""
    LONG = "long"
    """Proved, but too deep to follow every defence to its end."""
    CROWD = "crowd"
    """Against more than one opponent, who need not all go out in the same way."""


FINISHES = (Theme.CORNER_GAP, Theme.SABOTAGE, Theme.LOOP, Theme.RUN_OUT, Theme.OUTLAST)
"""The themes that are ways for a game to end, the most telling first."""

THEME_NAMES = {
    Theme.RUN_OUT: Message("theme.run-out"),
    Theme.SABOTAGE: Message("theme.sabotage"),
    Theme.LOOP: Message("theme.loop"),
    Theme.CORNER_GAP: Message("theme.corner-gap"),
    Theme.OUTLAST: Message("theme.outlast"),
    Theme.ESCAPE: Message("theme.escape"),
    Theme.OVERPASS: Message("theme.overpass"),
    Theme.COMBINATION: Message("theme.combination"),
    Theme.LONG: Message("theme.long"),
    Theme.CROWD: Message("theme.crowd"),
}


def is_corner_gap(table: Table) -> bool:
    """Whether head and tail face each other across one cell, so that what fits closes the loop."""
    # With open ends a curve may turn away from the tail, so the gap is no trap.
    if table.open_ends or not (table.heading and table.options):
        return False
    return table.tail() == (table.head, OPPOSITE[table.heading])


def finish_by_loop(before: Table) -> Theme:
    """`before` is the table without the die that closed the loop."""
    return Theme.CORNER_GAP if is_corner_gap(before) else Theme.LOOP


def finish_by_going_out(table: Table, dice_left: int) -> Theme:
    if not table.options:
        return Theme.SABOTAGE
    if not dice_left:
        return Theme.OUTLAST
    return Theme.CORNER_GAP if is_corner_gap(table) else Theme.RUN_OUT


def closing_faces(table: Table) -> list[Face]:
    return [face for face, ways in table.options.items() if table.closes_loop(ways[0])]


def is_escape(table: Table, way: Placement) -> bool:
    """Whether `way` is a cross that gets past the tail, where another face would close the loop."""
    return way.move.face is Face.X and not table.closes_loop(way) and bool(closing_faces(table))


def is_overpass(table: Table, way: Placement) -> bool:
    """Whether `way` leads the path over a cross that is on the table, and out on its far side."""
    if not table.heading or table.closes_loop(way):
        return False
    return any(cell == table.head + STEP[way.leaving] for cell, _ in table.dice)


class TooDeep(Exception):
    """The search has been told to stop."""


class Variation:
    """A position in a tree of moves, which grows as it is searched."""

    __slots__ = ("_branches", "dice_left", "earlier", "known", "position")

    def __init__(
        self, position: Position, dice_left: list[int], earlier: Position | None = None
    ) -> None:
        self.position = position
        self.dice_left = dice_left
        self.earlier = earlier
        """The position before the last die."""
        self.known: dict[tuple[int, Theme | None], bool] = {}
        self._branches: dict[Move, Variation] = {}

    @classmethod
    def of(cls, game: GameState) -> "Variation":
        return cls(Position.of(game), list(game.left))

    def after(self, move: Move) -> "Variation":
        if move not in self._branches:
            position = self.position
            way = next(way for way in position.placements() if way.move == move)
            dice_left = list(self.dice_left)
            dice_left[position.mover] -= 1
            self._branches[move] = Variation(position.after(way), dice_left, position)
        return self._branches[move]

    def moves(self) -> list[Move]:
        return [way.move for way in self.position.placements()]

    def defences(self) -> list[Move]:
        """Closing the loop is no defence for a player who has another move."""
        table, ways = self.position.table, self.position.placements()
        return [way.move for way in [way for way in ways if not table.closes_loop(way)] or ways]

    def finish(self) -> Theme:
        """How a game of two has ended here."""
        assert self.earlier
        if self.position.table.is_loop:
            return finish_by_loop(self.earlier.table)
        return finish_by_going_out(self.position.table, self.dice_left[self.earlier.seats[1]])


class ShortWins:
    """Searches for the side that wins: `hero`, or if not `hero_wins` all the others together.

    Use one tree with one such search only. Ties go to the first move in the rules' order, so
    that the answers do not depend on the engine's guesses.
    """

    def __init__(self, hero: int, hero_wins: bool) -> None:
        self._hero, self._hero_wins = hero, hero_wins
        self.positions = 0
        self.must_stop: Callable[[], bool] | None = None

    def is_decided(self, variation: Variation) -> bool:
        position = variation.position
        return position.winner is not None or self._hero not in position.seats

    def is_winners_turn(self, variation: Variation) -> bool:
        return (variation.position.mover == self._hero) == self._hero_wins

    def choices(self, variation: Variation) -> list[Move]:
        is_duel = len(variation.position.seats) == 2
        # In a team, closing the loop can hand the game to a partner.
        is_alone = is_duel or variation.position.mover == self._hero
        return variation.defences() if is_alone else variation.moves()

    def within(self, variation: Variation, dice: int, finish: Theme | None = None) -> bool:
        """Whether the win can be forced within `dice` more dice; for two players, by `finish`."""
        if self.is_decided(variation):
            is_won = (variation.position.winner == self._hero) == self._hero_wins
            return is_won and (finish is None or variation.finish() is finish)
        if not dice:
            return False
        known = variation.known.get((dice, finish))
        if known is None:
            self.positions += 1
            if self.must_stop and self.must_stop():
                raise TooDeep
            answers = (
                self.within(variation.after(move), dice - 1, finish)
                for move in self.choices(variation)
            )
            known = any(answers) if self.is_winners_turn(variation) else all(answers)
            variation.known[dice, finish] = known
        return known

    def length(self, variation: Variation, most: int) -> int | None:
        """The dice still to be laid if the winner hurries and the loser holds out."""
        return next((dice for dice in range(most + 1) if self.within(variation, dice)), None)

    def line(
        self, variation: Variation, length: int, finish: Theme | None = None
    ) -> Iterator[Move]:
        """Those dice. `length` is what the method of that name gave."""
        for rest in reversed(range(length)):
            branches = ((move, variation.after(move)) for move in self.choices(variation))
            if self.is_winners_turn(variation):
                move = next(move for move, after in branches if self.within(after, rest, finish))
            else:
                move = next(move for move, after in branches if self.length(after, rest) == rest)
            yield move
            variation = variation.after(move)


class Reason(NamedTuple):
    start: GameState
    line: tuple[Move, ...]
    """From the move that is explained. Each die of the winning side is proved to win."""
    wins: bool
    """For the player who lays the first die of the line."""
    is_complete: bool = True
    """False if the time ran out before the line reached its end."""
    is_longest: bool = False
    """Whether no defence lasts longer, and no win after the first die is quicker."""
    finish: Theme | None = None
    """One of `FINISHES`, if the winner can force it as quickly against every defence."""

    @property
    def theme(self) -> Theme:
        """The idea of a winning move."""
        table = self.start.table
        way = next(way for way in self.start.legal_placements() if way.move == self.line[0])
        if is_escape(table, way):
            return Theme.ESCAPE
        if self.finish in (Theme.CORNER_GAP, Theme.SABOTAGE, Theme.LOOP):
            return self.finish
        if is_overpass(table, way):
            return Theme.OVERPASS
        if len(self.start.active) > 2:
            return Theme.CROWD
        return self.finish or (Theme.COMBINATION if self.is_longest else Theme.LONG)

    def games(self) -> list[GameState]:
        """The game before each die of the line, and after the last."""
        games = [self.start]
        for move in self.line:
            games.append(continued(games[-1], move))
        return games


def continued(game: GameState, move: Move) -> GameState:
    """A new game with `move` laid. By the standard rules, so that nobody gets to bluff."""
    game = game.copy()
    game.play(move)
    while not game.is_over and not game.legal_moves():
        game.play(Word.OUT)
    return game


class Explainer:
    """Finds results and reasons within `seconds` in all, and keeps its proofs between them."""

    def __init__(self, seconds: float = inf, effort: int = USUAL_EFFORT) -> None:
        self._prover = Prover()
        self._effort = effort
        self.allow(seconds)

    def allow(self, seconds: float) -> None:
        """Start the clock again."""
        self._budget, self._deadline = Budget(seconds), monotonic() + seconds

    @property
    def seconds_left(self) -> float:
        return self._deadline - monotonic()

    def result(self, game: GameState, move: Move) -> Result:
        """Of a legal move, for the player who makes it."""
        after = Variation.of(game).after(move).position
        return self._prover.attempt(after, game.seat, self._budget, 1 << 60)

    def examined(self, game: GameState, move: Move) -> Reason | None:
        """None if the time runs out before the result is known."""
        result = self.result(game, move)
        return None if result is Result.UNKNOWN else self.reason(game, move, result is Result.WIN)

    def reason(self, game: GameState, move: Move, wins: bool, guide: Sequence[Move] = ()) -> Reason:
        """For a move whose result is proved. `guide` is a proved way to go on, if one is known."""
        search, after = self._search(game.seat, wins), Variation.of(game).after(move)
        try:
            length = search.length(after, sum(game.left))
            if length is None:
                return Reason(game, (move,), wins, is_complete=False)
            finishes = FINISHES if len(game.active) == 2 else ()
            finish = next((f for f in finishes if search.within(after, length, f)), None)
            search.must_stop = None
            line = (move, *search.line(after, length, finish))
            return Reason(game, line, wins, is_longest=True, finish=finish)
        except TooDeep:
            search.must_stop = None
        rest, is_complete = self._some_line(search, after, game.seat, wins, guide)
        return Reason(game, (move, *rest), wins, is_complete)

    def winning_move(self, game: GameState) -> Move | None:
        """In a position that is proved won: the quickest win if that can be found, else any."""
        search, variation = self._search(game.seat, True), Variation.of(game)
        with suppress(TooDeep):
            if length := search.length(variation, sum(game.left)):
                return next(search.line(variation, length))
        return self._proved_move(variation, game.seat, Result.WIN)

    def _search(self, hero: int, wins: bool) -> ShortWins:
        search = ShortWins(hero, wins)
        search.must_stop = lambda: (
            search.positions > (_LEAST_EFFORT if self._budget.expired else self._effort)
        )
        return search

    def _some_line(
        self, search: ShortWins, variation: Variation, hero: int, wins: bool, guide: Sequence[Move]
    ) -> tuple[list[Move], bool]:
        line: list[Move] = []
        while (length := search.length(variation, _HORIZON)) is None:
            if len(line) < len(guide):
                move: Move | None = guide[len(line)]
            elif search.is_winners_turn(variation):
                move = self._proved_move(variation, hero, Result.WIN if wins else Result.LOSS)
            else:
                move = _stubborn_move(search, variation)
            if move is None:
                return line, False
            line.append(move)
            variation = variation.after(move)
        return [*line, *search.line(variation, length)], True

    def _proved_move(self, variation: Variation, hero: int, wanted: Result) -> Move | None:
        """The moves take turns with growing shares, so that a hard one cannot hide an easy one."""
        waiting = {way.move: after for way, after in ranked(variation.position)}
        share = FIRST_SHARE
        while waiting:
            for move, after in list(waiting.items()):
                result = self._prover.attempt(after, hero, self._budget, share)
                if result is wanted:
                    return move
                if result is not Result.UNKNOWN:
                    del waiting[move]
            if self._budget.expired:
                break
            share *= 2
        return None


def _stubborn_move(search: ShortWins, variation: Variation) -> Move:
    """The best-looking defence of those that last beyond the horizon."""
    moves = (way.move for way, _ in ranked(variation.position))
    return next(move for move in moves if not search.within(variation.after(move), _HORIZON - 1))
