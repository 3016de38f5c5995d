"""Mine the shipped puzzles: python scripts/mine_puzzles.py

Lays random paths, rolls the dice that are left, and keeps the positions that make good puzzles.
Only counts limit it, and it asks the engine only for results, so a seed always gives the same set.
"""

import argparse
import random
import sys
import time
from collections import Counter
from collections.abc import Hashable, Iterator
from itertools import zip_longest
from pathlib import Path

from linedice_cli.analysis.puzzles.attempts import PUZZLE_EFFORT
from linedice_cli.analysis.puzzles.collection import (
    LEVELS,
    SHIPPED_FILE,
    Puzzle,
    hands_likeness,
    level_of,
    table_likeness,
)
from linedice_cli.analysis.reasons import Explainer, Reason, Theme
from linedice_cli.engine.search import Result
from linedice_cli.notation.parsed import Header
from linedice_cli.notation.record import GameRecord, write
from linedice_cli.rules.faces import CURVES, FACES, Face, Move
from linedice_cli.rules.game import GameState, Player, Setup, hand_of
from linedice_cli.rules.table import coordinates

SEED = 1
PATHS = 150_000
PER_LEVEL = 48
ACROSS, DOWN = 7, 5
"""The largest table, with its head, that reads well on a phone and in 24 lines."""
DICE_IN_HAND = {1: range(2, 5), 2: range(3, 6), 3: range(4, 7), 4: range(5, 8), 5: range(6, 9)}
MOST_ON_TABLE = {1: 12, 2: 16, 3: 18, 4: 18, 5: 18}
ROLLS_PER_PATH = 3
SOLVER, DEFENDER = "Ann", "Bob"


def random_path(chance: random.Random) -> GameState | None:
    """Rich in curves, so that the head comes near the other dice."""
    path = GameState(Setup((Player(SOLVER), Player(DEFENDER))))
    for _ in range(chance.randint(4, max(MOST_ON_TABLE.values()))):
        moves = [way.move for way in path.legal_placements() if not path.table.closes_loop(way)]
        if not moves:
            return None
        weights = [2 if move.face in CURVES else 1 for move in moves]
        path.play(chance.choices(moves, weights)[0])
    return path if path.table.heading and len(path.legal_moves()) > 1 and _fits(path) else None


def _fits(game: GameState) -> bool:
    cells = [game.table.head, *(cell for cell, _ in game.table.dice)]
    xs, ys = zip(*map(coordinates, cells), strict=True)
    return bool(max(xs) - min(xs) < ACROSS and max(ys) - min(ys) < DOWN)


def dealt(path: GameState, dice: int, chance: random.Random) -> GameRecord | None:
    """The path with `dice` left to the player to move, and hands of equal size at the start."""
    laid: list[list[Face]] = [[], []]
    for turn in path.laid:
        assert isinstance(turn.entry, Move)
        laid[turn.seat].append(turn.entry.face)
    size = len(laid[path.seat]) + dice
    players = tuple(
        Player(
            SOLVER if seat == path.seat else DEFENDER,
            hand=hand_of(faces + chance.choices(FACES, k=size - len(faces))),
        )
        for seat, faces in enumerate(laid)
    )
    record = GameRecord(Header(Setup(players)))
    record.extend(turn.entry for turn in path.laid)
    return None if record.game.is_over else record


def winning_moves(explainer: Explainer, game: GameState) -> list[Move]:
    return [move for move in game.legal_moves() if explainer.result(game, move) is Result.WIN]


def is_good(explainer: Explainer, reason: Reason) -> bool:
    """A real choice at the start, and one winning move at each step but the last."""
    game, level = reason.start, level_of(len(reason.line))
    ways = game.legal_placements()
    if len(ways) < (2 if level == 1 else 3) or game.number > MOST_ON_TABLE[level]:
        return False
    if game.left[game.seat] not in DICE_IN_HAND[level] or len(reason.line) > 11:
        return False
    later = [step for step in reason.games()[1:-1] if step.seat == game.seat]
    if level > 2 and all(len(step.legal_moves()) == 1 for step in later):
        return False
    return all(len(winning_moves(explainer, step)) == 1 for step in later[:-1])


def candidates(seed: int, paths: int) -> Iterator[tuple[GameRecord, Reason]]:
    chance = random.Random(seed)
    for _ in range(paths):
        if not (path := random_path(chance)):
            continue
        # Half the effort of playing, so that playing never falls short.
        explainer = Explainer(effort=PUZZLE_EFFORT // 2)
        for _ in range(ROLLS_PER_PATH):
            dice = chance.randint(2, 8)
            record = dealt(path, dice, chance)
            if not record or len(record.game.legal_moves()) < (2 if dice in DICE_IN_HAND[1] else 3):
                continue
            if len(winning := winning_moves(explainer, record.game)) == 1:
                reason = explainer.reason(record.game, winning[0], True)
                if reason.is_longest and is_good(explainer, reason):
                    yield record, reason


def mined(seed: int = SEED, paths: int = PATHS, per_level: int = PER_LEVEL) -> list[Puzzle]:
    """By level. Within a level the themes take turns, each with its smallest tables first."""
    found: dict[int, dict[Theme, list[Puzzle]]] = {n: {t: [] for t in Theme} for n in LEVELS}
    seen: set[Hashable] = set()
    for record, reason in candidates(seed, paths):
        level = level_of(len(reason.line))
        shelf = found[level][reason.theme]
        # No puzzle is a later step of another's solution, either.
        marks = {hands_likeness(record.game), *map(table_likeness, reason.games()[:-1])}
        if len(shelf) < per_level and seen.isdisjoint(marks):
            seen |= marks
            shelf.append(Puzzle(0, level, reason.theme, write(record), str(reason.line[0])))
    kept = []
    for shelves in found.values():
        for shelf in shelves.values():
            shelf.sort(key=lambda puzzle: puzzle.record.game.number)
        in_turns = [puzzle for row in zip_longest(*shelves.values()) for puzzle in row if puzzle]
        kept += in_turns[:per_level]
    return [puzzle._replace(number=number) for number, puzzle in enumerate(kept, 1)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=SEED)
    parser.add_argument("--paths", type=int, default=PATHS, help="how many paths to try")
    parser.add_argument("--out", type=Path, default=Path(SHIPPED_FILE))
    given = parser.parse_args()
    puzzles = mined(given.seed, given.paths)
    given.out.write_bytes("".join(puzzle.as_json() + "\n" for puzzle in puzzles).encode())
    for level in LEVELS:
        themes = Counter(puzzle.theme.value for puzzle in puzzles if puzzle.level == level)
        print(f"level {level}: {themes.total()}", dict(themes), file=sys.stderr)
    print(f"{time.process_time():.0f} s of processor time", file=sys.stderr)


if __name__ == "__main__":
    main()
