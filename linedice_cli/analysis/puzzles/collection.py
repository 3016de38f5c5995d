"""The shipped puzzles, and which of them suits somebody next."""

import json
import os
import zlib
from collections import Counter
from collections.abc import Callable, Collection, Hashable, Iterable, Sequence
from functools import cache
from itertools import product
from typing import NamedTuple

from ...draw.diagram import scene_of
from ...draw.text import padded, width_of
from ...errors import UsageError
from ...games.storage import parse
from ...i18n import Language, Message, Text
from ...notation.record import GameRecord
from ...rules.faces import CURVES, OFFSET, Direction
from ...rules.game import GameState
from ...store.puzzle_progress import PuzzleProgress, add_progress, load_progress
from ..reasons import THEME_NAMES, Theme

LEVELS = range(1, 6)
SHIPPED_FILE = os.path.join(os.path.dirname(os.path.abspath(__file__)), "shipped.jsonl")


class Puzzle(NamedTuple):
    number: int
    level: int
    theme: Theme
    text: str
    """The record, which ends where the winning move is due."""
    solution: str
    source: Message | None = None
    """For one that is not shipped: the game that it comes from."""

    @property
    def record(self) -> GameRecord:
        """A new one each time."""
        return parse(self.text)

    @property
    def key(self) -> str:
        """What it is remembered by. The numbers of puzzles from my games change with the games."""
        return f"game-{zlib.crc32(self.text.encode()):08x}" if self.source else str(self.number)

    @property
    def title(self) -> Message:
        return Message("puzzle.title", number=self.number, level=self.level)

    @property
    def task(self) -> Message:
        game = self.record.game
        name = game.name()
        if is_childs_play(self.level, game):
            other = game.name(next(seat for seat in game.active if seat != game.seat))
            if self.level == 1:
                return Message("child.task-at-once", name=name, other=other)
            return Message("child.task", name=name, other=other)
        if self.level == 1:
            return Message("puzzle.task-at-once", name=name)
        return Message("puzzle.task", name=name)

    def as_json(self) -> str:
        facts = {"number": self.number, "level": self.level, "theme": self.theme}
        return json.dumps(facts | {"record": self.text, "solution": self.solution})


def level_of(length: int) -> int:
    """From the dice that are laid if the winner hurries and the loser holds out: 1, 2-3, 4-5..."""
    return min(length // 2 + 1, LEVELS[-1])


def is_childs_play(level: int, game: GameState) -> bool:
    """Whether a puzzle is told in a child's words."""
    return level <= 2 and len(game.active) == 2


@cache
def shipped() -> tuple[Puzzle, ...]:
    with open(SHIPPED_FILE, encoding="utf-8") as file:
        return tuple(
            Puzzle(row["number"], row["level"], Theme(row["theme"]), row["record"], row["solution"])
            for row in map(json.loads, file)
        )


def puzzle_numbered(number: int, among: Sequence[Puzzle] | None = None) -> Puzzle:
    puzzles = shipped() if among is None else among
    if not 1 <= number <= len(puzzles):
        raise no_such_puzzle(str(number), puzzles)
    return puzzles[number - 1]


def no_such_puzzle(wanted: str, among: Sequence[Puzzle]) -> UsageError:
    return UsageError(Message("puzzle.no-such-number", wanted=wanted, count=len(among)))


def matching(puzzles: Iterable[Puzzle], level: int | None, theme: str | None) -> list[Puzzle]:
    return [p for p in puzzles if level in (None, p.level) and theme in (None, p.theme)]


def chosen(among: Sequence[Puzzle], level: int | None, theme: str | None) -> list[Puzzle]:
    """`matching`, but if nothing does, a fault that says what there is."""
    if found := matching(among, level, theme):
        return found
    if theme and (levels := sorted({p.level for p in matching(among, None, theme)})):
        name, known = THEME_NAMES[Theme(theme)], tuple(map(str, levels))
        raise UsageError(Message("puzzle.theme-at-other-levels", theme=name, levels=known))
    if theme:
        themes = tuple(t.value for t in Theme if matching(among, None, t))
        raise UsageError(Message("puzzle.no-such-theme", theme=theme, themes=themes))
    known = tuple(sorted({str(puzzle.level) for puzzle in among}))
    raise UsageError(Message("puzzle.no-such-level", level=level or 0, levels=known))


# When two positions count as the same, turned or mirrored.
#
# A turn or a mirror moves the dice, and also changes each curve into another, on the table and in
# the hands alike. The order of the dice and the players' names and seats do not matter.


_Point = tuple[int, int]
_Symmetry = Callable[[int, int], _Point]


def _symmetry(swaps: bool, across: int, down: int) -> _Symmetry:
    return lambda x, y: (across * y, down * x) if swaps else (across * x, down * y)


_SYMMETRIES = [_symmetry(*choice) for choice in product((False, True), (1, -1), (1, -1))]


def table_likeness(game: GameState) -> Hashable:
    """Equal for tables that look alike, wherever they lie and whichever end is the head."""
    tiles = scene_of(game).tiles

    def seen(turned: _Symmetry) -> tuple[tuple[int, int, tuple[_Point, ...]], ...]:
        dice = sorted((*turned(tile.x, tile.y), _edges(tile.ends, turned)) for tile in tiles)
        return tuple((x - dice[0][0], y - dice[0][1], edges) for x, y, edges in dice)

    return min(map(seen, _SYMMETRIES))


def hands_likeness(game: GameState) -> Hashable:
    """Equal where the hands are alike as seen along the path, from the player to move on."""
    first = game.active.index(game.seat)
    hands = [game.hands[seat] for seat in game.active[first:] + game.active[:first]]
    heading = [game.table.heading] if game.table.heading else []

    def seen(turned: _Symmetry) -> tuple[tuple[_Point, ...], tuple[tuple[str, ...], ...]]:
        names = {face: str(_edges(edges, turned)) for face, edges in CURVES.items()}
        held = (sorted(f"{n}{names.get(f, f)}" for f, n in hand.items()) for hand in hands)
        return _edges(heading, turned), tuple(map(tuple, held))

    return min(map(seen, _SYMMETRIES))


def _edges(edges: Iterable[Direction], turned: _Symmetry) -> tuple[_Point, ...]:
    return tuple(sorted(turned(*OFFSET[edge]) for edge in edges))


# Which puzzle suits somebody next.


_TO_PASS = 3
"""The puzzles to solve at the first try before the next level is set."""


def next_puzzle(
    solved: Collection[int],
    failed: Collection[int],
    level: int | None = None,
    theme: str | None = None,
    among: Sequence[Puzzle] | None = None,
    passed_over: Collection[int] = (),
) -> Puzzle | None:
    """None if all that match are solved. A number in both sets was solved after a slip.

    The nearest level comes first. A failed puzzle comes back when its level has no untried one.
    """
    puzzles = shipped() if among is None else among
    suitable = suitable_level(solved, failed, puzzles)
    waiting = [p for p in matching(puzzles, level, theme) if p.number not in solved]
    waiting = [puzzle for puzzle in waiting if puzzle.number not in passed_over]
    return min(
        waiting,
        key=lambda p: (abs(p.level - suitable), -p.level, p.number in failed, p.number),
        default=None,
    )


def suitable_level(
    solved: Collection[int], failed: Collection[int], among: Sequence[Puzzle]
) -> int:
    """One above the highest level that is passed.

    Two failures at a level cancel one clean solution there. Trouble at the level above asks for
    more of them, so that one who is set too high steps down for a while.
    """
    clean = Counter(p.level for p in among if p.number in solved and p.number not in failed)
    slips = Counter(p.level for p in among if p.number in failed)

    def is_passed(level: int) -> bool:
        trouble = max(0, slips[level + 1] - clean[level + 1] - 1)
        return clean[level] - slips[level] // 2 >= _TO_PASS + trouble

    return min(max(filter(is_passed, LEVELS), default=0) + 1, LEVELS[-1])


class Learner:
    """The person at this keyboard, and what they have solved.

    Goes on remembering for this run if the file cannot be written, and warns once.
    """

    def __init__(self, puzzles: Sequence[Puzzle], warn: Callable[[Text | None], None]) -> None:
        self._puzzles, self._warn = puzzles, warn
        progress, warning = load_progress()
        warn(warning)
        self._has_warned = warning is not None
        self.solved = {puzzle.number for puzzle in puzzles if puzzle.key in progress.solved}
        self.failed = {puzzle.number for puzzle in puzzles if puzzle.key in progress.failed}
        self._seen: set[int] = set()

    def next(self, level: int | None, theme: str | None) -> Puzzle | None:
        """One that has not been set in this run, so that skipping gets on."""
        return next_puzzle(self.solved, self.failed, level, theme, self._puzzles, self._seen)

    def note_seen(self, puzzle: Puzzle) -> None:
        self._seen.add(puzzle.number)

    def note_solved(self, puzzle: Puzzle) -> None:
        self.solved.add(puzzle.number)
        self._save(PuzzleProgress(solved=frozenset([puzzle.key])))

    def note_failed(self, puzzle: Puzzle) -> None:
        """Trying out wrong moves in a solved puzzle costs nothing."""
        if puzzle.number not in self.solved | self.failed:
            self.failed.add(puzzle.number)
            self._save(PuzzleProgress(failed=frozenset([puzzle.key])))

    def _save(self, news: PuzzleProgress) -> None:
        if (warning := add_progress(news)) and not self._has_warned:
            self._warn(warning)
            self._has_warned = True


# The table that `puzzle --list` prints.


_HEADS: tuple[Text, ...] = (
    Message("puzzle.column-number"),
    Message("puzzle.column-level"),
    "--theme",
    "",
    "",
)
_SOLVED = Message("puzzle.is-solved")


def listing(puzzles: Sequence[Puzzle], solved: Collection[int], language: Language) -> list[str]:
    rows = [[*map(language, _HEADS)]]
    for puzzle in puzzles:
        name = language(THEME_NAMES[puzzle.theme])
        mark = language(_SOLVED) if puzzle.number in solved else ""
        rows.append([str(puzzle.number), str(puzzle.level), puzzle.theme, name, mark])
    widths = [max(map(width_of, column)) for column in zip(*rows, strict=True)]
    done = sum(puzzle.number in solved for puzzle in puzzles)
    total = language(Message("puzzle.total", solved=done, count=len(puzzles)))
    return [*("  ".join(map(padded, row, widths)).rstrip() for row in rows), total]
