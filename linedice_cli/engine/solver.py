"""What the search is used for: solving a position, reviewing a game, and the computer's move."""

import random
from collections.abc import Callable, Iterator
from enum import StrEnum
from math import inf
from typing import NamedTuple

from ..rules.faces import Entry, Move, Word
from ..rules.game import GameState, Setup, Turn
from .board import Position
from .estimate import ranked
from .search import FIRST_SHARE, Budget, Prover, Result, best_of, collector_paused

__all__ = ["Assessment", "Computer", "Level", "Result", "Solution", "review", "solve"]

_MEDIUM_SLIPS = 0.25
"""How often the medium level plays like the easy one, where it has proved no win."""
_TRAP_DEPTH = 3
_SHARE_PER_TRAP = 2_000


class Solution(NamedTuple):
    result: Result
    moves: dict[Move, Result]
    """Every legal move; `UNKNOWN` where time ran out, or the move was not asked for."""
    line: list[Move]
    """For a win, one way it can go: dice only, to the end of the game if time allows."""
    positions: int


@collector_paused()
def solve(
    game: GameState,
    seconds: float,
    *,
    every_move: bool = True,
    progress: Callable[[int], None] | None = None,
) -> Solution:
    """Solve an unfinished game with hands, by the standard rules, for the player to move.

    A win is one against all the others together. `progress` gets the positions searched so far.
    """
    game.require_playing()
    prover, budget, position = Prover(), Budget(seconds, progress), Position.of(game)
    moves = dict.fromkeys(game.legal_moves(), Result.UNKNOWN)
    line: list[Move] = []
    for move, result in prover.results(position, budget):
        moves[move] = result
        if result is Result.WIN and not line:
            # Now, before the other moves push its proof out of the table.
            line = _winning_line(prover, position, move, budget)
            if not every_move:
                break
    return Solution(best_of(moves), moves, line, budget.positions)


def _winning_line(prover: Prover, position: Position, first: Move, budget: Budget) -> list[Move]:
    hero, line = position.mover, [first]
    while True:
        position = position.after(next(w for w in position.placements() if w.move == line[-1]))
        if position.winner is not None:
            return line
        if position.mover != hero:
            line.append(ranked(position)[0][0].move)
            continue
        wins = (move for move, result in prover.results(position, budget) if result is Result.WIN)
        if (move := next(wins, None)) is None:
            return line
        line.append(move)


class Assessment(NamedTuple):
    """One die, judged for the player who laid it. A bluff is a loss, before and after."""

    turn: Turn
    index: int  # type: ignore[assignment]  # Hides `tuple.index`.
    """In `game.turns`."""
    before: Result
    after: Result
    better: list[Move]
    """The moves proved to win, if this die threw a win away."""


class _Die:
    """A die under review, and what is known of the moves that its player had."""

    def __init__(self, game: GameState, turn: Turn, index: int, laid: Move) -> None:
        self._turn, self._index, self._laid = turn, index, laid
        self._results = dict.fromkeys(game.legal_moves(), Result.UNKNOWN)
        self._position = Position.of(game)
        self._branches: dict[Move, Position] = {}

    @property
    def settled(self) -> bool:
        return not any(map(self._is_open, self._results))

    def examine(self, prover: Prover, budget: Budget, share: int) -> None:
        self._branches = self._branches or {w.move: after for w, after in ranked(self._position)}
        for move in sorted(self._branches, key=lambda move: move != self._laid):
            if self._is_open(move):
                after = self._branches[move]
                self._results[move] = prover.attempt(after, self._turn.seat, budget, share)

    def verdict(self) -> Assessment:
        wins = [move for move, result in self._results.items() if result is Result.WIN]
        better = wins if self._after is Result.LOSS else []
        return Assessment(self._turn, self._index, best_of(self._results), self._after, better)

    @property
    def _after(self) -> Result:
        return self._results.get(self._laid, Result.LOSS)

    def _is_open(self, move: Move) -> bool:
        """Whether the verdict still depends on `move`."""
        return self._results[move] is Result.UNKNOWN and (
            move == self._laid
            or self._after is Result.LOSS
            or best_of(self._results) is Result.UNKNOWN
        )


@collector_paused()
def review(
    game: GameState, seconds: float, progress: Callable[[int, int], None] | None = None
) -> list[Assessment]:
    """A verdict on each die laid in a game with hands, in order, within `seconds` in all.

    `progress` gets the number of dice that are done with, and the number of all.
    """

    def report(_positions: int = 0) -> None:
        if progress:
            progress(sum(die.settled for die in dice), len(dice))

    prover, budget = Prover(), Budget(seconds, report)
    dice = list(_dice(game))
    round_share = FIRST_SHARE
    while not budget.expired and (waiting := [die for die in dice if not die.settled]):
        # The latest open die is the easiest, and the earlier ones build on its proofs.
        share = round_share
        for die in reversed(waiting):
            if not share or budget.expired:
                break
            die.examine(prover, budget, share)
            if die.settled:
                report()
            else:
                share //= 2
        round_share *= 2
    if progress:
        progress(len(dice), len(dice))
    return [die.verdict() for die in dice]


def _dice(game: GameState) -> Iterator[_Die]:
    replay = GameState(game.setup)
    for index, turn in enumerate(game.turns):
        if isinstance(turn.entry, Move):
            yield _Die(replay, turn, index, turn.entry)
        if not turn.forced:
            replay.play(turn.entry)


class Level(StrEnum):
    EASY = "easy"
    MEDIUM = "medium"
    HARD = "hard"


class Computer:
    """Keep one for a whole game, across undo and for any seats: it remembers what it has proved.

    It plays by the standard rules, so it neither bluffs nor challenges.
    """

    def __init__(self, level: Level, seconds: float, rng: random.Random) -> None:
        self._level = level
        self._seconds = seconds
        self._rng = rng
        self._prover = Prover()
        self._wins: dict[tuple[Setup, tuple[Turn, ...]], Move] = {}

    @collector_paused()
    def choose(self, game: GameState) -> Entry:
        """An entry for the player to move in an unfinished game with hands."""
        game.require_playing()
        budget, position = Budget(self._seconds), Position.of(game)
        branches = {way.move: after for way, after in ranked(position)}
        if not branches:
            return Word.OUT
        if self._level is Level.EASY:
            return self._casual(position, branches)
        if known := self.proved_win(game):
            return known

        largest_share = FIRST_SHARE if self._level is Level.MEDIUM else inf
        if self._follows_a_proof(game):
            # The table nearly always has the answer. If it has dropped it, finding it again takes
            # about as long as it did before, and matters more than the clock.
            budget, largest_share = Budget(inf), inf
        elif len(branches) == 1:
            return next(iter(branches))
        hopeful = dict(branches)
        for move, result in self._prover.results(position, budget, largest_share):
            if result is Result.WIN:
                self._wins[game.setup, tuple(game.turns)] = move
                return move
            del hopeful[move]

        if self._level is Level.MEDIUM and self._rng.random() < _MEDIUM_SLIPS:
            return self._casual(position, hopeful or branches)
        if self._level is Level.HARD and not hopeful:
            return self._best_trap(position.mover, branches, budget)
        return next(iter(hopeful or branches))

    def proved_win(self, game: GameState) -> Move | None:
        """The move that `choose` has proved to win here, if it has."""
        return self._wins.get((game.setup, tuple(game.turns)))

    def _casual(self, position: Position, branches: dict[Move, Position]) -> Move:
        """Any move, but with an eye for one that ends the game."""
        winning = [move for move, after in branches.items() if after.winner == position.mover]
        safe = [move for move, after in branches.items() if after.winner is None]
        return self._rng.choice(winning or safe or list(branches))

    def _follows_a_proof(self, game: GameState) -> bool:
        """Whether this seat's last move was a proved win, and the proof covers all play since."""
        for index, turn in reversed(list(enumerate(game.turns))):
            entry = turn.entry
            if turn.seat == game.seat:
                return self._wins.get((game.setup, tuple(game.turns[:index]))) == entry
            if entry.like if isinstance(entry, Move) else entry is not Word.OUT:
                break
        return False

    def _best_trap(self, hero: int, lost: dict[Move, Position], budget: Budget) -> Move:
        """Of moves that all lose, the one after which the others are likeliest to go wrong."""
        best = next(iter(lost))
        for replies in range(1, _TRAP_DEPTH + 1):
            hopes = {move: self._hope(hero, after, replies, budget) for move, after in lost.items()}
            if budget.expired:
                break
            best = max(hopes, key=hopes.__getitem__)
        return best

    def _hope(self, hero: int, position: Position, replies: int, budget: Budget) -> float:
        """The chance that one of the next `replies`, if chosen blindly, gives `hero` the win."""
        if budget.expired:
            return 0
        if self._prover.attempt(position, hero, budget, _SHARE_PER_TRAP) is Result.WIN:
            return 1
        if not replies or position.winner is not None or hero not in position.seats:
            return 0
        branches = [position.after(way) for way in position.placements()]
        if position.mover == hero:
            return max(self._hope(hero, after, replies, budget) for after in branches)
        return sum(self._hope(hero, after, replies - 1, budget) for after in branches) / len(
            branches
        )
