"""A proof is reused only where it holds. Each test varies one thing and keeps one table."""

import random
from itertools import permutations

import pytest

from linedice_cli.engine.board import CROSS, FIRST, HEAD, STEPS, WALL, Position, packed
from linedice_cli.engine.search import Budget, Crowd, Proofs, Prover, Result
from linedice_cli.rules.faces import FACES, Face
from tests.engine.plain import deal, tangle, wander, wins
from tests.helpers import game_of

AMPLE = 10**9


def search(proofs, board, heading, tail, hands, hero):
    budget = Budget(AMPLE)
    budget.allow(AMPLE)
    return Crowd(proofs, budget, tail).prove(board, heading, hands, hero)[0]


def hand(faces):
    return packed({face: faces.count(face) for face in FACES})


def surroundings(chance, heading):
    """The die before the head, and perhaps the first die beside it."""
    board = chance.choice([WALL, CROSS]) << HEAD - STEPS[heading]
    return board | chance.choice([0, FIRST]) << HEAD + STEPS[(heading + chance.randint(-1, 1)) % 4]


def variants(varied, chance, players):
    """The arguments of searches that differ in one thing."""
    heading, tail, hero = chance.randrange(4), chance.randrange(4), chance.randrange(players)
    hands = tuple(hand(chance.choices(FACES, k=3)) for _ in range(players))
    board = surroundings(chance, heading)
    if varied == "board":
        return [(surroundings(chance, heading), heading, tail, hands, hero) for _ in range(4)]
    if varied == "heading":
        return [(0, other, tail, hands, hero) for other in range(4)]
    if varied == "tail":
        return [(board, heading, other, hands, hero) for other in range(4)]
    if varied == "hero":
        return [(board, heading, tail, hands, other) for other in range(players)]
    if varied == "seating":
        return [(board, heading, tail, other, hero) for other in permutations(hands)]
    seat = varied % players
    others = (hand(chance.choices(FACES, k=3)) for _ in range(6))
    return [
        (board, heading, tail, (*hands[:seat], new, *hands[seat + 1 :]), hero) for new in others
    ]


@pytest.mark.parametrize("players", [2, 3, 4])
@pytest.mark.parametrize("varied", ["board", "heading", "tail", "hero", "seating", 0, 1, -1])
@pytest.mark.long
def test_a_shared_table_answers_like_a_fresh_one(players, varied):
    """A number stands for the hand in that seat."""
    chance, differences = random.Random(f"{varied} {players}"), 0
    for _ in range(120):
        shared, searches = Proofs(), variants(varied, chance, players)
        fresh = [search(Proofs(), *arguments) for arguments in searches]
        assert [search(shared, *arguments) for arguments in searches] == fresh
        differences += len(set(fresh)) > 1
    assert differences


def test_a_win_over_a_cross_relies_on_the_cell_beyond_it():
    """The loser goes straight on, and so does the winner: to an empty cell, or into the tail."""
    right, shared = 1, Proofs()
    table = WALL << HEAD - STEPS[right] | CROSS << HEAD + 2 * STEPS[right]
    hands = (hand([Face.S]), hand([Face.S]))
    assert search(shared, table, right, 3, hands, 1)
    assert not search(shared, table | FIRST << HEAD + 3 * STEPS[right], right, 3, hands, 1)


@pytest.mark.parametrize("face", FACES)
def test_a_third_die_of_a_face_can_turn_a_loss_into_a_win(face):
    """Two and three of a face are filed together, so only a proof's terms tell them apart."""
    chance, turned = random.Random(face), 0
    for _ in range(100):
        faces, other = [face, face, *chance.choices(FACES, k=4)], hand(chance.choices(FACES, k=7))
        shared, heading = Proofs(), chance.randrange(4)
        if not search(shared, 0, heading, 0, (hand(faces), other), 0):
            richer = (0, heading, 0, (hand([*faces, face]), other), 0)
            won = search(Proofs(), *richer)
            assert search(shared, *richer) == won
            turned += won
    assert turned


def test_a_loss_is_not_carried_over_to_a_hand_with_more_of_what_ran_out():
    prover = Prover()
    for ann, bob in [(3, 3), (4, 3), (4, 4), (6, 5), (5, 6), (7, 6), (7, 7), (3, 2)]:
        hands = f'[Player "Ann" 1DR {ann}S {8 - ann}UR] [Player "Bob" 1X {bob}S {8 - bob}UR]'
        game = game_of(f"[LineDice 1] {hands} DR X-R")
        result = prover.attempt(Position.of(game), 0, Budget(AMPLE), AMPLE)
        assert result is (Result.WIN if ann > bob else Result.LOSS)


def test_a_loss_is_carried_over_to_a_hand_that_differs_in_what_never_mattered():
    prover, budget = Prover(), Budget(AMPLE)
    for spare, share in [("2UR 4DR", AMPLE), ("4UR 2DR", 0)]:
        game = game_of(f'[LineDice 1] [Player "Ann" 1DR 2S {spare}] [Player "Bob" 9S] DR S-R')
        assert prover.attempt(Position.of(game), 0, budget, share) is Result.LOSS


@pytest.mark.parametrize(("players", "left"), [(2, 3), (3, 2), (4, 2)])
def test_one_prover_serves_every_seat(players, left):
    chance, prover = random.Random(players), Prover()
    for _ in range(40):
        for start in (deal(chance, players, 2), tangle(chance, players, 2, left)):
            for game in wander(chance, start):
                for hero in range(players):
                    result = prover.attempt(Position.of(game), hero, Budget(AMPLE), AMPLE)
                    assert (result is Result.WIN) == wins(game, hero)


def test_openings_with_the_same_hands_left_are_told_apart():
    prover = Prover()
    for first in Face:
        game = game_of(f'[LineDice 1] [Player "Ann" 1{first} 1UL] [Player "Bob" 2DR] {first}')
        result = prover.attempt(Position.of(game), 0, Budget(AMPLE), AMPLE)
        assert (result is Result.WIN) == wins(game, 0)


def test_a_search_that_is_cut_short_again_and_again_ends_with_the_same_answer():
    chance = random.Random(1)
    for _ in range(25):
        position, prover = Position.of(deal(chance, 2, 8)), Prover()
        attempts = (prover.attempt(position, 0, Budget(AMPLE), n) for n in range(1000))
        result = next(result for result in attempts if result is not Result.UNKNOWN)
        assert result is Prover().attempt(position, 0, Budget(AMPLE), AMPLE)
