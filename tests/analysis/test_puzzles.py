import random
import re
import runpy
from collections import Counter

import pytest

from linedice_cli.analysis.puzzles.attempts import Attempt, hints, judge, reason_for, solution_told
from linedice_cli.analysis.puzzles.collection import (
    LEVELS,
    hands_likeness,
    matching,
    next_puzzle,
    puzzle_numbered,
    shipped,
    table_likeness,
)
from linedice_cli.analysis.puzzles.stories import called
from linedice_cli.analysis.reasons import Theme
from linedice_cli.cli.puzzles import THEMES
from linedice_cli.engine.solver import Result
from linedice_cli.errors import IllegalMoveError, UsageError
from linedice_cli.i18n import ENGLISH, Message, language, sentences
from linedice_cli.notation.record import write
from linedice_cli.rules.faces import FACES, Face, Move
from linedice_cli.rules.game import GameState, hand_of
from tests.analysis.claims import Claims, forces
from tests.engine.plain import after, plain_results, wins
from tests.helpers import ROOT

TURNED = {Face.UL: Face.UR, Face.UR: Face.DR, Face.DR: Face.DL, Face.DL: Face.UL}
MIRRORED = {Face.UL: Face.UR, Face.UR: Face.UL, Face.DR: Face.DL, Face.DL: Face.DR}
WAYS_TURNED, WAYS_MIRRORED = dict(zip("URDL", "RDLU", strict=True)), {"L": "R", "R": "L"}
some_and_all = pytest.mark.parametrize("every", [5, pytest.param(1, marks=pytest.mark.long)])


def solution(puzzle):
    return Move(Face(puzzle.solution))


def test_there_are_enough_at_each_level():
    levels = Counter(puzzle.level for puzzle in shipped())
    assert [puzzle.number for puzzle in shipped()] == list(range(1, levels.total() + 1))
    assert levels.total() >= 200 and all(levels[level] >= 20 for level in LEVELS)
    assert list(Theme) == THEMES


@some_and_all
@pytest.mark.parametrize("level", LEVELS)
def test_the_plain_search_proves_each_solution_its_level_and_its_theme(level, every):
    for puzzle in matching(shipped(), level, None)[::every]:
        record = puzzle.record
        game, results = record.game, plain_results(record.game)
        assert write(record) == puzzle.text and puzzle.text.startswith("[LineDice 1]")
        assert len(game.active) == 2 and not game.setup.rule_words and not record.cautions
        assert len(results) >= (2 if level == 1 else 3)
        assert [move for move in results if results[move] is Result.WIN] == [solution(puzzle)]
        assert bool(after(game, solution(puzzle)).outcome) == (level == 1)

        fewest, most = {1: (1, 1), 5: (8, 11)}.get(level, (2 * level - 2, 2 * level - 1))
        assert forces(game, solution(puzzle), game.seat, True, game.number + most)
        assert level == 1 or not forces(
            game, solution(puzzle), game.seat, True, game.number + fewest - 1
        )
        reason = reason_for(puzzle, solution(puzzle))
        assert reason.is_longest and reason.theme is puzzle.theme
        Claims(reason, None).check_line()


def transformed(game, faces, ways):
    """The same game, played with other faces."""
    players = []
    for player in game.setup.players:
        rolled = [face for face, n in zip(FACES, player.hand, strict=True) for _ in range(n)]
        players.append(player._replace(hand=hand_of(faces.get(face, face) for face in rolled)))
    twin = GameState(game.setup._replace(players=tuple(players)))
    for turn in game.laid:
        face, direction = faces.get(turn.entry.face, turn.entry.face), turn.entry.direction
        direction = ways.get(direction, direction)
        twin.play(next(m for m in twin.legal_moves() if m == (face, direction, None, None)))
    return twin


@some_and_all
def test_no_two_are_alike_even_turned_or_mirrored(every):
    tables, hands, paths = set(), set(), set()
    for puzzle in shipped()[::every]:
        game = twin = puzzle.record.game
        tables.add(table_likeness(game))
        hands.add(hands_likeness(game))
        images = set()
        for step in range(8):
            change = (MIRRORED, WAYS_MIRRORED) if step % 4 == 3 else (TURNED, WAYS_TURNED)
            twin = transformed(twin, *change)
            assert table_likeness(twin) == table_likeness(game)
            assert hands_likeness(twin) == hands_likeness(game)
            images.add(tuple(turn.entry for turn in twin.laid))
        assert len(images) == 8 and paths.isdisjoint(images)
        paths |= images
    assert len(tables) == len(hands) == len(shipped()[::every])


def test_the_miner_gives_the_same_for_the_same_seed():
    mined = runpy.run_path(str(ROOT / "scripts" / "mine_puzzles.py"))["mined"]
    first = mined(seed=2, paths=300)
    assert first and first == mined(seed=2, paths=300) != mined(seed=3, paths=300)


def test_the_first_move_is_judged_with_its_reason():
    for puzzle in shipped()[::12]:
        for move in puzzle.record.game.legal_moves():
            is_right, said = judge(puzzle, move)
            assert is_right == (move == solution(puzzle))
            assert said[0].id == ("puzzle.right" if is_right else "puzzle.wrong")
            assert said[1:] and "reason.not-proved" not in [sentence.id for sentence in said]


@some_and_all
def test_what_a_child_is_told_is_true_and_holds_no_notation(every):
    for puzzle in [puzzle for puzzle in shipped() if puzzle.level < 3][::every]:
        start = puzzle.record.game
        for move in start.legal_moves():
            is_right, (verdict, *said) = judge(puzzle, move)
            line, game = reason_for(puzzle, move).line, after(start, move)
            *dice, cause, result = said
            for die, sentence in zip(line[1:], dice, strict=True):
                assert sentence.arguments["die"] == called(die)
                assert sentence.id.startswith("child.you-") == (game.seat == start.seat)
                assert sentence.arguments.get("name", "Ann") == game.name()
                assert "must" not in sentence.id or game.legal_moves() == [die]
                game = after(game, die)
            loser = 1 - game.outcome.winner
            assert (result.id == "child.you-win") == is_right == (loser != start.seat)
            assert {
                "child.loop": game.table.is_loop,
                "child.dead-end": not game.table.options,
                "child.you-have-none": not is_right and not game.left[loser],
                "child.has-none": is_right and not game.left[loser],
                "child.none-of-yours-fits": not is_right and game.left[loser],
                "child.none-fits": is_right and game.left[loser],
            }[cause.id]
            for code in ("en", "de"):
                words = language(code)(sentences(puzzle.task, verdict, *said, hints(puzzle)[0]))
                assert not re.search(r"\d|\b([SX]|[UD][LR])\b|defen|face|Verteidig", words), words


def test_by_mail_the_last_hint_and_the_solution_name_the_move_as_it_can_be_typed():
    for puzzle in shipped()[::24]:
        nudge, last = map(ENGLISH, hints(puzzle))
        letters = rf"\b{puzzle.solution}\b"
        assert not re.search(letters, nudge) and re.search(letters, last)
        told = solution_told(puzzle)
        assert re.search(letters, ENGLISH(told[0]))
        assert (told[-1].id == "child.you-win") == (puzzle.level < 3)


def test_of_my_own_opponents_it_is_not_said_that_they_are_he():
    mine = puzzle_numbered(1)._replace(source=Message("sheet.title"))
    assert ENGLISH(judge(mine, Move(Face.X))[1][1]).startswith("Bob can still go on, and lays")


def test_a_move_is_judged_however_it_is_spelled():
    puzzle = puzzle_numbered(1)
    game = puzzle.record.game
    way = next(way for way in game.legal_placements() if way.move == solution(puzzle))
    assert judge(puzzle, Move(way.move.face, way.leaving, number=game.number + 1))[0]
    with pytest.raises(IllegalMoveError):
        judge(puzzle, Move(next(face for face in FACES if Move(face) not in game.legal_moves())))


@pytest.mark.parametrize("number", [0, -1, 10_000])
def test_a_puzzle_that_does_not_exist_names_the_range(number):
    with pytest.raises(UsageError, match=f"from 1 to {len(shipped())}"):
        puzzle_numbered(number)


def test_the_defence_holds_out_longest_and_any_later_win_is_right():
    chance = random.Random(1)
    for puzzle in shipped()[50::8]:
        attempt = Attempt(puzzle)
        last_die = attempt.best().reason.games()[-1].number
        while not (answer := attempt.best()).is_solved:
            attempt.go_on(answer)
            move = chance.choice(attempt.game.legal_moves())
            is_a_win = wins(after(attempt.game, move), attempt.seat)
            assert attempt.answer(move).reason.wins == is_a_win
        assert (answer.game.outcome.winner, answer.game.number) == (attempt.seat, last_die)


def numbers(level, count):
    return {puzzle.number for puzzle in matching(shipped(), level, None)[:count]}


@pytest.mark.parametrize(
    ("solved", "failed", "level"),
    [
        (set(), set(), 1),
        (numbers(1, 2), set(), 1),
        (numbers(1, 3), set(), 2),
        (numbers(1, 3), numbers(1, 1), 1),
        (numbers(1, 3), numbers(2, 1), 2),
        (numbers(1, 3), numbers(2, 2), 1),
        (numbers(1, 4), numbers(2, 2), 2),
        (numbers(4, 3), set(), 5),
        (numbers(5, 99), set(), 4),
    ],
)
def test_the_next_puzzle_suits_what_went_before(solved, failed, level):
    puzzle = next_puzzle(solved, failed)
    assert puzzle.level == level and puzzle.number not in solved | failed


def test_failed_puzzles_come_back_until_all_are_solved():
    everything = {puzzle.number for puzzle in shipped()}
    assert next_puzzle(everything - {7}, {7}).number == 7
    assert next_puzzle(set(), numbers(1, 99)).number == 1
    assert next_puzzle(everything, set()) is None
    assert next_puzzle(set(), set(), 3, "loop")[1:3] == (3, Theme.LOOP)
