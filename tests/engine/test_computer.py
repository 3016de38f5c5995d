import random

import pytest

from linedice_cli.engine import search
from linedice_cli.engine.solver import Computer, Level, Result, solve
from linedice_cli.errors import IllegalMoveError
from linedice_cli.rules.faces import Word
from tests.engine.plain import after, deal, plain_results, tangle
from tests.helpers import game_of

AMPLE = 600


def won_deals(size, how_many):
    games = (deal(random.Random(seed), 2, size) for seed in range(100))
    won = (game for game in games if solve(game, AMPLE, every_move=False).result is Result.WIN)
    return [next(won) for _ in range(how_many)]


@pytest.mark.parametrize("level", Level)
@pytest.mark.parametrize("players", range(2, 7))
@pytest.mark.parametrize("bluff", [False, True])
def test_one_computer_plays_every_seat_to_the_end(level, players, bluff):
    chance = random.Random(players)
    game, computer = (
        deal(chance, players, 36 // players, bluff=bluff),
        Computer(level, 0.002, chance),
    )
    while not game.outcome:
        entry = computer.choose(game)
        assert entry in (game.legal_moves() or [Word.OUT])
        game.play(entry)


@pytest.mark.parametrize("level", Level)
def test_no_level_closes_the_loop_by_choice(level):
    hands = '[Player "Ann" 1DR 1UL 1X] [Player "Bob" 1DL 1UR 1X]'
    game = game_of(f"[LineDice 1] {hands} DR DL UL")
    assert len(game.legal_moves()) == 2
    for seed in range(10):
        assert str(Computer(level, 0, random.Random(seed)).choose(game)) == "X"


def test_the_hard_level_takes_a_win_where_there_is_one():
    chance = random.Random(5)
    for _ in range(60):
        game = tangle(chance, 2, 3, 4)
        results = plain_results(game)
        if Result.WIN in results.values():
            assert results[Computer(Level.HARD, AMPLE, chance).choose(game)] is Result.WIN


@pytest.mark.parametrize("capacity", [search.CAPACITY, 30])
def test_a_proved_win_is_kept_against_every_defence_with_no_time_left(monkeypatch, capacity):
    def play_out(game):
        game = after(game, computer.choose(game))
        if game.outcome:
            return {game.outcome.winner}
        replies = [after(game, reply) for reply in game.legal_moves()]
        return set().union(*({g.outcome.winner} if g.outcome else play_out(g) for g in replies))

    for game in won_deals(6, 3):
        monkeypatch.setattr(search, "CAPACITY", capacity)
        computer = Computer(Level.HARD, AMPLE, random.Random(0))
        move = computer.choose(game)
        assert computer.proved_win(game) == move
        monkeypatch.setattr(computer, "_seconds", 0)
        assert play_out(game) == {0}


def test_the_computer_does_not_move_in_a_cancelled_game():
    game = deal(random.Random(0), 2, 4)
    game.cancel("rain")
    with pytest.raises(IllegalMoveError):
        Computer(Level.EASY, 0, random.Random(0)).choose(game)


def test_the_same_seed_gives_the_same_easy_game():
    def played():
        chance = random.Random(4)
        game, computer = deal(chance, 2, 18), Computer(Level.EASY, 0, chance)
        while not game.outcome:
            game.play(computer.choose(game))
        return game.turns

    assert played() == played()
