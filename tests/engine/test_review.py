import random

import pytest

from linedice_cli.engine.solver import Result, review
from linedice_cli.rules.faces import Departure, Move, Word
from tests.engine.plain import deal, plain_results
from tests.helpers import CASES, game_of, random_record, read

AMPLE = 600


@pytest.mark.parametrize(("players", "size"), [(2, 4), (3, 3), (5, 2)])
@pytest.mark.parametrize("open_ends", [False, True])
def test_verdicts_agree_with_a_plain_search(players, size, open_ends):
    chance, blunders = random.Random(size), 0
    for _ in range(12):
        game, expected = deal(chance, players, size, open_ends=open_ends), []
        while not game.outcome:
            results = plain_results(game)
            move = chance.choice(game.legal_moves())
            wins = [move for move, result in results.items() if result is Result.WIN]
            better = [] if move in wins else wins
            expected.append((len(game.turns), "win" if wins else "loss", results[move], better))
            blunders += bool(better)
            game.play(move)
        verdicts = review(game, AMPLE)
        assert [verdict[1:] for verdict in verdicts] == expected
        assert [verdict.turn for verdict in verdicts] == game.laid
    assert blunders


@pytest.mark.parametrize(
    "name",
    ["bluff-caught", "bluff-caught-after-an-out", "bluff-stands", "out-inferred"],
)
def test_every_die_gets_a_verdict_whatever_else_happened(name):
    game = game_of(read(CASES / "named" / f"{name}.ldn"))
    verdicts = review(game, AMPLE)
    assert [v.turn for v in verdicts] == [t for t in game.turns if isinstance(t.entry, Move)]
    for verdict in verdicts:
        assert game.turns[verdict.index] == verdict.turn
        assert Result.UNKNOWN not in (verdict.before, verdict.after)
        if verdict.turn.entry.like:
            assert verdict[2:] == (Result.LOSS, Result.LOSS, [])


def test_a_resignation_does_not_change_the_verdicts_before_it():
    game = random_record(3, players=4, dice=6, dice_laid=5).game
    verdicts = review(game, AMPLE)
    game.play(Word.RESIGN)
    game.play(game.legal_moves()[0])
    *earlier, last = review(game, AMPLE)
    assert (earlier, last.turn) == (verdicts, game.laid[-1])


def test_a_forfeit_and_a_cancellation_leave_the_verdicts_before_them():
    game = random_record(3, players=4, dice=6, dice_laid=5).game
    verdicts = review(game, AMPLE)
    game.play(Departure(game.name(game.laid[-1].seat), is_forfeit=True))
    game.play(game.legal_moves()[0])
    game.cancel("rain")
    *earlier, last = review(game, AMPLE)
    assert (earlier, last.turn, last.index) == (verdicts, game.laid[-1], 6)


def test_without_time_an_unfinished_game_stays_unknown():
    verdicts = review(random_record(1, dice_laid=3).game, 0)
    assert [verdict[2:] for verdict in verdicts] == [(Result.UNKNOWN, Result.UNKNOWN, [])] * 3


def test_a_game_without_dice_has_no_verdicts():
    assert review(random_record(1, dice_laid=0).game, AMPLE) == []


def test_progress_counts_up_to_every_die():
    game, reports = random_record(2, players=4).game, []
    review(game, AMPLE, lambda done, total: reports.append((done, total)))
    assert reports == sorted(reports)
    assert reports[-1] == (game.number, game.number)
