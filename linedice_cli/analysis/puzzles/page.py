"""One web page of puzzles: played by tapping, and printed as a worksheet with the answers last.

The page holds no rules and no solver. Every tap's outcome is worked out here.
"""

import json
from collections.abc import Callable, Iterator, Sequence
from itertools import chain, repeat
from typing import Any, NamedTuple

from ...draw.diagram import Scene, Spot, Tile, lone_tile, scene_of
from ...draw.pictures import (
    DIE,
    ONE_DIE,
    TABLE,
    Owner,
    Shape,
    bounds,
    elements,
    shapes_of,
    tile_shapes,
    token_shapes,
    view_box,
)
from ...draw.text import printable
from ...draw.web import rendered
from ...errors import LineDiceError
from ...i18n import Language, Message, Text, sentences
from ...rules.faces import DIRECTION_WORDS, FACE_WORDS, FACES, Face, Move
from ...rules.game import GameState
from ..explanations import in_words, told
from ..reasons import Reason
from .attempts import Attempt, Response
from .collection import Puzzle
from .stories import Narrator, Slide, initials

_Data = dict[str, Any]
_NOTHING = Scene([], [], None, None)


def puzzle_page(
    puzzles: Sequence[Puzzle],
    language: Language,
    seconds: float,
    progress: Callable[[float], None] = lambda _share: None,
) -> str:
    """`seconds` is the time for each move of a puzzle that is not shipped."""
    stamps = _Stamps()
    player, tasks = _Player(stamps, language), []
    for done, puzzle in enumerate(puzzles):
        progress(done / len(puzzles))
        attempt = Attempt(puzzle, seconds)
        tasks.append(_task(attempt, stamps))
        player.add(attempt)
    faces = {face: (stamps.of_die(lone_tile(face)), FACE_WORDS[face]) for face in FACES}
    return rendered(
        "puzzles.html",
        language,
        title=Message("sheet.title"),
        levels=sorted({puzzle.level for puzzle in puzzles}),
        tasks=tasks,
        faces=faces,
        data=player.data(faces),
        drawings=stamps.drawings,
        die=DIE,
        one_die=view_box(ONE_DIE),
        table_colour=TABLE,
    )


class _Stamps:
    """Each distinct die is drawn once, and a table only says where it lies."""

    def __init__(self) -> None:
        self.drawings: list[str] = []
        self._numbers: dict[object, int] = {}

    def of_die(self, tile: Tile, owner: Owner | None = None) -> int:
        tile = tile._replace(x=0, y=0)
        return self._number((tile, owner), lambda: list(tile_shapes(tile, owner)))

    def of_token(self, owner: Owner) -> int:
        return self._number(owner, lambda: list(token_shapes(owner, (0, 0), DIE * 0.45)))

    def placed(
        self, scene: Scene, owners: Sequence[Owner | None] = ()
    ) -> Iterator[tuple[int, int, int]]:
        """Each stamp's number and cell, with the dice first."""
        for tile, owner in zip(scene.tiles, chain(owners, repeat(None)), strict=False):
            yield self.of_die(tile, owner), tile.x, tile.y
        for head in scene.heads:
            yield self._of_mark(_NOTHING._replace(heads=[_centred(head)])), head.x, head.y
        if end := scene.dead_end:
            yield self._of_mark(_NOTHING._replace(dead_end=_centred(end))), end.x, end.y
        if tail := scene.tail:
            yield self._of_mark(_NOTHING._replace(tail=_centred(tail))), tail.x, tail.y

    def _of_mark(self, mark: Scene) -> int:
        return self._number(repr(mark), lambda: shapes_of(mark))

    def _number(self, key: object, shapes: Callable[[], list[Shape]]) -> int:
        if key not in self._numbers:
            self._numbers[key] = len(self.drawings)
            self.drawings.append(elements(shapes()))
        return self._numbers[key]


def _centred(spot: Spot) -> Spot:
    return spot._replace(x=0, y=0)


class _Task(NamedTuple):
    """A puzzle on the worksheet."""

    puzzle: Puzzle
    box: str
    stamps: list[tuple[int, int, int]]
    hands: list[tuple[str, list[Face]]]
    solution: Face
    answer: Text


def _task(attempt: Attempt, stamps: _Stamps) -> _Task:
    game, solution = attempt.game, attempt.best().reason
    scene = scene_of(game)
    return _Task(
        attempt.puzzle,
        view_box(bounds([scene])),
        list(stamps.placed(scene)),
        [(game.name(seat), _held(game, seat)) for seat in _from_the_mover(game)],
        solution.line[0].face,
        sentences(*attempt.narrator.revealed(solution)),
    )


class _Player:
    """What the page's script plays from.

    Texts, hands and placed dice come up again and again, so they are numbers in a pool.
    """

    def __init__(self, stamps: _Stamps, language: Language) -> None:
        self._stamps, self._language = stamps, language
        self._pool: dict[str, int] = {}
        self._puzzles: list[_Data] = []

    def data(self, faces: dict[Face, tuple[int, Message]]) -> _Data:
        return {
            "die": DIE,
            "faces": {face: (stamp, self._language(name)) for face, (stamp, name) in faces.items()},
            "pool": list(map(json.loads, self._pool)),
            "puzzles": self._puzzles,
        }

    def add(self, attempt: Attempt) -> None:
        puzzle = attempt.puzzle
        facts = {"number": puzzle.number, "level": puzzle.level, "key": puzzle.key}
        facts |= {"title": self._text(puzzle.title), "source": self._text(puzzle.source or "")}
        self._puzzles.append(facts | {"steps": list(self._steps(attempt))})

    def _steps(self, attempt: Attempt) -> Iterator[_Data]:
        """Along the solution. Another move that wins too ends the puzzle with its own line."""
        narrator = attempt.narrator._replace(shows_each_die=True)
        asking = Slide(attempt.game, attempt.game, [attempt.puzzle.task])
        while True:
            best = attempt.best()
            shown = narrator.slides(narrator.solution(best.reason), best.reason, is_mine=False)
            yield {
                "asking": self._slide(asking, narrator),
                "moves": list(self._moves(attempt, best, narrator)),
                "right": str(best.reason.line[0]),
                "hints": list(map(self._text, narrator.hints(best.reason))),
                "shown": self._line("shown", shown, best.reason, narrator),
            }
            if best.is_solved:
                return
            attempt.go_on(best)
            asking = best.defence(narrator)

    def _moves(self, attempt: Attempt, best: Response, narrator: Narrator) -> Iterator[_Data]:
        game = attempt.game
        for way in game.legal_placements():
            is_best = way.move == best.reason.line[0]
            button = {
                "move": str(way.move),
                "words": self._text(_caption(way.move)),
                "letters": self._text("" if narrator.is_for_a_child else str(way.move)),
                "stamp": self._stamps.of_die(lone_tile(way.move.face, way.leaving)),
            }
            if is_best and not best.is_solved:
                yield button | {"leads": "on"}
                continue
            try:
                answer = best if is_best else attempt.answer(way.move)
            except LineDiceError:
                doubt = Slide(game, game, [Message("sheet.not-proved", die=in_words(way.move))])
                yield button | {"leads": "back", "slides": [self._slide(doubt, narrator)]}
            else:
                reason = answer.reason
                slides = narrator.slides(answer.opening(narrator), reason)
                leads = "solved" if reason.wins else "back"
                yield button | self._line(leads, slides, reason, narrator)

    def _line(self, leads: str, slides: list[Slide], reason: Reason, narrator: Narrator) -> _Data:
        """`why` is the longer reason, for under the last slide."""
        has_more = reason.is_complete and not narrator.is_for_a_child
        why = told(reason, reason.start.seat) if has_more else []
        drawn = [self._slide(slide, narrator) for slide in slides]
        return {"leads": leads, "slides": drawn, "why": self._text(*why)}

    def _slide(self, slide: Slide, narrator: Narrator) -> list[int]:
        """Its text, its frame, its hands, its newest die if that is marked, and then its stamps."""
        start, scene, signs = slide.start, slide.scene, initials(slide.start)
        owners = {seat: Owner(signs[seat]) for seat in start.active if seat != start.seat}
        owners[start.seat] = Owner(None)
        marked: list[Owner | None] = [None] * len(start.table.dice)
        marked += [owners[seat] for seat in slide.seats]
        if narrator.is_for_a_child:
            scene = scene._replace(tiles=[tile._replace(number=None) for tile in scene.tiles])
        hands = [
            (
                self._stamps.of_token(owners[seat]),
                self._words(Message("child.you") if seat == start.seat else start.name(seat)),
                " ".join(_held(slide.game, seat)),
            )
            for seat in _from_the_mover(start)
        ]
        newest = None
        if slide.seats:
            newest = {
                "stamp": self._stamps.of_die(scene.tiles[-1], marked[-1]),
                "face": slide.game.table.dice[-1][1].move.face,
                "isMine": slide.seats[-1] == start.seat,
                # The die, and the mark of the head after it.
                "at": len(scene.tiles) - 1,
                "until": len(scene.tiles) + len(scene.heads) + bool(scene.dead_end),
            }
        parts = (self._words(*slide.said), view_box(bounds([scene])), hands, newest)
        return list(map(self._pooled, (*parts, *self._stamps.placed(scene, marked))))

    def _text(self, *texts: Text) -> int:
        return self._pooled(self._words(*texts))

    def _words(self, *texts: Text) -> str:
        return printable(self._language(sentences(*texts)))

    def _pooled(self, value: object) -> int:
        return self._pool.setdefault(json.dumps(value), len(self._pool))


def _caption(move: Move) -> Message:
    words = FACE_WORDS[move.face]
    if move.direction:
        return Message("sheet.leading", words=words, to=DIRECTION_WORDS[move.direction])
    return words


def _held(game: GameState, seat: int) -> list[Face]:
    return [face for face in FACES for _ in range(game.hands[seat].get(face, 0))]


def _from_the_mover(game: GameState) -> list[int]:
    first = game.active.index(game.seat)
    return game.active[first:] + game.active[:first]
