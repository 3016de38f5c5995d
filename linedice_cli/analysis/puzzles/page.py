"""One web page of puzzles: played by tapping, and printed as a worksheet with the answers last."""

import json
from collections.abc import Callable, Iterator, Sequence
from importlib.resources import files
from typing import Any

from ...draw.diagram import Scene, Spot, Tile, lone_tile, scene_of
from ...draw.pictures import DIE, ONE_DIE, TABLE, bounds, elements, shapes_of, view_box
from ...draw.text import printable
from ...draw.web import escaped, web_page
from ...errors import LineDiceError
from ...i18n import Language, Message, Text, sentences
from ...rules.faces import DIRECTION_WORDS, FACE_WORDS, FACES, Face, Move, named
from ...rules.game import GameState
from ..explanations import in_words, line_scene, marked_scene
from .attempts import Attempt, Response, revealed
from .collection import Puzzle

# Many tables on one page: each distinct die is drawn once, and a table only says where it lies.


_NOTHING = Scene([], [], None, None)


class Stamps:
    def __init__(self) -> None:
        self._numbers: dict[str, int] = {}
        self._drawings: list[str] = []

    def definitions(self) -> str:
        """For the page, once everything is drawn."""
        groups = "".join(f'<g id="s{n}">{drawing}</g>' for n, drawing in enumerate(self._drawings))
        return f'<svg class="stamps" aria-hidden="true"><defs>{groups}</defs></svg>'

    def of_die(self, tile: Tile) -> int:
        return self._number(_NOTHING._replace(tiles=[tile._replace(x=0, y=0)]))

    def placed(self, scene: Scene) -> Iterator[tuple[int, int, int]]:
        """Each stamp's number and cell, in the order of painting."""
        for tile in scene.tiles:
            yield self.of_die(tile), tile.x, tile.y
        for head in scene.heads:
            yield self._number(_NOTHING._replace(heads=[_centred(head)])), head.x, head.y
        if end := scene.dead_end:
            yield self._number(_NOTHING._replace(dead_end=_centred(end))), end.x, end.y
        if tail := scene.tail:
            yield self._number(_NOTHING._replace(tail=_centred(tail))), tail.x, tail.y

    def table(self, scene: Scene, label: str) -> str:
        """`label` is HTML."""
        uses = "".join(
            f'<use href="#s{number}" x="{x * DIE}" y="{y * DIE}"/>'
            for number, x, y in self.placed(scene)
        )
        box = view_box(bounds([scene]))
        return f'<svg class="table" role="img" aria-label="{label}" viewBox="{box}">{uses}</svg>'

    def die(self, tile: Tile, label: str) -> str:
        """`label` is HTML."""
        return (
            f'<svg class="die" role="img" aria-label="{label}" viewBox="{view_box(ONE_DIE)}">'
            f'<use href="#s{self.of_die(tile)}"/></svg>'
        )

    def _number(self, part: Scene) -> int:
        key = repr(part)
        if key not in self._numbers:
            self._numbers[key] = len(self._drawings)
            self._drawings.append(elements(shapes_of(part)))
        return self._numbers[key]


def _centred(spot: Spot) -> Spot:
    return spot._replace(x=0, y=0)


# One web page of puzzles: played by tapping, and printed as a worksheet with the answers last.
#
# The page holds no rules and no solver. Every tap's outcome is worked out here.


_Data = dict[str, Any]


def puzzle_page(
    puzzles: Sequence[Puzzle],
    language: Language,
    seconds: float,
    progress: Callable[[float], None] = lambda _share: None,
) -> str:
    """`seconds` is the time for each move of a puzzle that is not shipped."""
    page = _Page(language)
    for done, puzzle in enumerate(puzzles):
        progress(done / len(puzzles))
        page.add(Attempt(puzzle, seconds))
    style, script = (
        files(__package__).joinpath(name).read_text("utf-8") for name in ("page.css", "page.js")
    )
    style += f":root {{ --table: {TABLE}; }}"
    levels = sorted({puzzle.level for puzzle in puzzles})
    return web_page(language(Message("sheet.title")), page.body(levels), style, script, language)


class _Page:
    def __init__(self, language: Language) -> None:
        self._language = language
        self._stamps = Stamps()
        self._played: list[_Data] = []
        self._tasks: list[str] = []
        self._answers: list[str] = []

    def add(self, attempt: Attempt) -> None:
        puzzle, game = attempt.puzzle, attempt.game
        title, task = self._html(puzzle.title), self._html(puzzle.task)
        hands = "".join(
            f'<p class="hand"><b>{escaped(game.name(seat))}</b><span>'
            + "".join(self._die(face) for face in _held(game, seat))
            + "</span></p>"
            for seat in _from_the_mover(game)
        )
        self._tasks.append(
            f'<article data-level="{puzzle.level}"><h2>{title}</h2><p>{task}</p>'
            f"{self._stamps.table(scene_of(game), title)}{hands}</article>\n"
        )
        solution = attempt.best().reason
        self._answers.append(
            f'<p data-level="{puzzle.level}"><b>{puzzle.number}</b> '
            f"{self._die(solution.line[0].face)} {self._html(*revealed(solution))}</p>\n"
        )
        facts = {"number": puzzle.number, "level": puzzle.level, "key": puzzle.key}
        facts |= {"title": self._text(puzzle.title), "task": self._text(puzzle.source, puzzle.task)}
        self._played.append(facts | {"steps": list(self._steps(attempt))})

    def body(self, levels: list[int]) -> str:
        say = self._html
        choices = "".join(
            f'<option value="{level}">{say(Message("sheet.level", level=level))}</option>'
            for level in levels
        )
        faces = {
            face: [self._stamps.of_die(lone_tile(face)), self._text(named(face))] for face in FACES
        }
        data = json.dumps(
            {"die": DIE, "faces": faces, "puzzles": self._played}, separators=(",", ":")
        ).replace("<", "\\u003c")
        return f"""{self._stamps.definitions()}
<main id="player" hidden>
<nav><button id="back" aria-label="{say(Message("sheet.back"))}">&larr;</button>
<select id="number" aria-label="{say(Message("sheet.choose"))}"></select>
<button id="forward" aria-label="{say(Message("sheet.next"))}">&rarr;</button></nav>
<svg id="table" class="table" role="img" aria-labelledby="said"></svg>
<div id="hands"></div>
<p id="said" aria-live="polite" tabindex="-1"></p>
<div id="moves"></div>
<button id="again" data-prompt="{say(Message("sheet.which-now"))}" hidden>
{say(Message("sheet.again"))}</button>
<button id="next" hidden>{say(Message("sheet.next"))}</button>
<footer><select id="level" aria-label="{say(Message("sheet.choose-level"))}">
<option value="">{say(Message("sheet.all-levels"))}</option>{choices}</select>
<button id="print">{say(Message("sheet.print"))}</button></footer>
</main>
<p class="rules">{say(Message("sheet.rules"))}</p>
<div id="sheet"><section id="tasks">
{"".join(self._tasks)}</section>
<section id="answers"><h2>{say(Message("sheet.answers"))}</h2>
{"".join(self._answers)}</section></div>
<script id="data" type="application/json">{data}</script>"""

    def _steps(self, attempt: Attempt) -> Iterator[_Data]:
        """Along the solution. Another move that wins too ends the puzzle with its own line."""
        scene = scene_of(attempt.game)
        while True:
            game, best = attempt.game, attempt.best()
            moves = []
            for way in game.legal_placements():
                is_best = way.move == best.reason.line[0]
                move = {"move": str(way.move), "words": self._text(_caption(way.move))}
                move["stamp"] = str(self._stamps.of_die(lone_tile(way.move.face, way.leaving)))
                try:
                    answer = best if is_best else attempt.answer(way.move)
                except LineDiceError:
                    doubt = Message("sheet.not-proved", die=in_words(way.move))
                    moves.append(move | {"leads": "back", "said": self._text(doubt)})
                else:
                    moves.append(move | self._outcome(answer, is_best))
            yield {"frame": self._frame(scene, game, game), "moves": moves}
            if best.is_solved:
                return
            attempt.go_on(best)
            scene = marked_scene(best.game, game.number)

    def _outcome(self, answer: Response, is_best: bool) -> _Data:
        reason = answer.reason
        if is_best and not answer.is_solved:
            return {"leads": "on", "said": self._text(*answer.sentences())}
        return {
            "leads": "solved" if reason.wins else "back",
            "said": self._text(*answer.conclusion()),
            "frame": self._frame(line_scene(reason), reason.games()[-1], reason.start),
        }

    def _frame(self, scene: Scene, game: GameState, start: GameState) -> _Data:
        """The hands are in the order that they had at `start`."""
        return {
            "box": view_box(bounds([scene])),
            "stamps": [value for stamp in self._stamps.placed(scene) for value in stamp],
            "hands": [
                [printable(game.name(seat)), " ".join(_held(game, seat))]
                for seat in _from_the_mover(start)
            ],
        }

    def _die(self, face: Face) -> str:
        return self._stamps.die(lone_tile(face), self._html(named(face)))

    def _text(self, *texts: Text | None) -> str:
        return printable(self._language(sentences(*texts)))

    def _html(self, *texts: Text | None) -> str:
        return escaped(self._text(*texts))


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
