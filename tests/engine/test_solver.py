import random
from itertools import count, islice

import pytest

from linedice_cli.engine import search
from linedice_cli.engine.board import Position
from linedice_cli.engine.search import Budget, Prover
from linedice_cli.engine.solver import Result, solve
from linedice_cli.errors import LineDiceError
from linedice_cli.rules.faces import FACES, Departure, Face
from tests.engine.plain import (
    QUICK_AND_LONG,
    after,
    deal,
    paths_to_dead_ends,
    plain_results,
    redealt,
    tangle,
    tangle_with,
    wander,
)
from tests.helpers import CASES, TWO, game_of, json_lines, read

AMPLE = 600
SLOW = '[LineDice 1] [Player "Ann" 3S 3X 3UL 2UR 2DL 5DR] [Player "Bob" 3S 5X 1UL 4UR 4DL 1DR]'


def assert_line_wins(game, line):
    hero, game = game.seat, game.copy()
    for move in line:
        assert move in game.legal_moves()
        game.play(move)
    assert game.outcome.winner == hero


@pytest.mark.parametrize("case", json_lines(read(CASES / "solved.jsonl")))
def test_known_answers(case):
    game = game_of(case["record"])
    solution = solve(game, AMPLE)
    assert game.name() == case["player"]
    assert {str(move): result for move, result in solution.moves.items()} == case["moves"]
    assert list(solution.moves) == game.legal_moves()
    if "win" in case["moves"].values():
        assert solution.result is Result.WIN
        assert_line_wins(game, solution.line)
    else:
        assert (solution.result, solution.line) == (Result.LOSS, [])


@pytest.mark.parametrize(("players", "size"), [(2, 1), (2, 4), (3, 3), (4, 2), (5, 2), (6, 2)])
def test_whole_games_agree_with_a_plain_search(players, size):
    chance = random.Random(players)
    for _ in range(10):
        start = deal(chance, players, size)
        for game in wander(chance, start):
            solution = solve(game, AMPLE)
            assert solution.moves == plain_results(game)
            if solution.result is Result.WIN:
                assert_line_wins(game, solution.line)


@pytest.mark.parametrize(
    ("players", "left", "games"),
    [(2, 4, 1200), (2, 7, 80), (3, 3, 500), (4, 3, 120), (5, 2, 40), (6, 2, 30)],
)
@QUICK_AND_LONG
def test_proofs_carry_over_between_tangled_games(players, left, games, share):
    chance, prover = random.Random(players * left), Prover()
    for _ in range(int(games * share)):
        start = tangle(chance, players, chance.randint(1, 2 + 8 // players), left)
        for game in wander(chance, start):
            assert dict(prover.results(Position.of(game), Budget(AMPLE))) == plain_results(game)


@pytest.mark.parametrize(
    ("players", "left", "games"), [(2, 4, 1000), (2, 7, 40), (3, 3, 400), (4, 2, 400), (6, 2, 30)]
)
@QUICK_AND_LONG
def test_open_ends_agree_with_a_plain_search(players, left, games, share):
    """One prover gets games under both rules, in turn."""
    chance, prover = random.Random(players * left), Prover()
    for number in range(int(games * share)):
        rounds = chance.randint(1, 36 // players - left)
        start = tangle(chance, players, rounds, left, open_ends=number % 4 > 0)
        for game in wander(chance, start):
            assert dict(prover.results(Position.of(game), Budget(AMPLE))) == plain_results(game)


@pytest.mark.parametrize("players", [2, 3, 4])
@QUICK_AND_LONG
def test_a_dead_end_over_a_cross_is_no_loop(players, share):
    chance, prover = random.Random(players), Prover()
    for path in islice(paths_to_dead_ends(chance, players), int(25 * share)):
        for _ in range(20):
            earlier = path.before(path.number - players * chance.randint(0, 1))
            hands = [chance.choices(FACES, k=2) for _ in range(players)]
            for game in wander(chance, redealt(earlier, hands)):
                results = dict(prover.results(Position.of(game), Budget(AMPLE)))
                assert results == plain_results(game)


def test_a_proof_under_one_rule_is_not_used_under_the_other():
    hands = '[Player "Ann" 1DR 1UL 1DL] [Player "Bob" 1DL 1S 1UL]'
    prover, found = Prover(), []
    for rules in ("", "open-ends", ""):
        game = game_of(f'[LineDice 1] {hands} [Rules "{rules}"] DR DL')
        found.append(dict(prover.results(Position.of(game), Budget(AMPLE))))
        assert found[-1] == plain_results(game)
    assert found[0] != found[1]


@pytest.mark.parametrize(("players", "left"), [(3, 2), (4, 1), (4, 2)])
@QUICK_AND_LONG
def test_proofs_tell_tables_apart_when_the_hands_are_the_same(players, left, share):
    chance, prover = random.Random(left), Prover()
    for _ in range(int(6 * share)):
        hands = [chance.choices(FACES, k=left) for _ in range(players)]
        for _ in range(150):
            for game in wander(chance, tangle_with(chance, chance.randint(1, 3), hands)):
                results = dict(prover.results(Position.of(game), Budget(AMPLE)))
                assert results == plain_results(game)


@QUICK_AND_LONG
def test_a_team_proof_relies_on_the_cells_beyond_a_cross(share):
    hands = [list(map(Face, hand.split())) for hand in ("UL UL", "UR UL", "DR DL", "DL X", "DR DR")]
    chance, prover = random.Random(0), Prover()
    for _ in range(int(1000 * share)):
        for game in wander(chance, tangle_with(chance, chance.randint(1, 3), hands)):
            assert dict(prover.results(Position.of(game), Budget(AMPLE))) == plain_results(game)


def test_a_full_table_stays_within_its_size_and_changes_no_answer(monkeypatch):
    game = deal(random.Random(3), 2, 16)
    expected = solve(game, AMPLE).moves
    sizes, add = [], search.Proofs.add

    def add_and_count(self, *arguments):
        add(self, *arguments)
        sizes.append(sum(len(found) for shelf in self.shelves for found in shelf.values()))

    monkeypatch.setattr(search, "CAPACITY", 100)
    monkeypatch.setattr(search.Proofs, "add", add_and_count)
    assert solve(game, AMPLE).moves == expected
    assert max(sizes) == 100


@pytest.mark.parametrize(
    ("ann", "bob", "result"),
    [
        ("9S 9X", "9S 9X", "loss"),
        ("18S", "18X", "loss"),
        ("18UL", "18UL", "win"),
        ("18UL", "18DR", "loss"),
    ],
)
def test_lopsided_hands_and_the_longest_paths(ann, bob, result):
    game = game_of(f'[LineDice 1] [Player "Ann" {ann}] [Player "Bob" {bob}]')
    assert solve(game, AMPLE).result == result


@pytest.mark.parametrize("curve", ["UL-U", "UL-L", "DR-D", "DR-R"])
def test_a_long_row_turned_each_way(curve):
    hands = '[Player "Ann" 16S 1UL 1DR] [Player "Bob" 16S 1UR 1DL]'
    game = game_of(f"[LineDice 1] {hands} {'S ' * 30} {curve}")
    assert solve(game, AMPLE).moves == plain_results(game)


def test_the_result_alone_comes_with_a_winning_move_and_costs_less():
    game = game_of(
        '[LineDice 1] [Player "Ann" 2S 3X 1UR 1DR] [Player "Bob" 1S 1X 3UL 1UR 1DL] DR X-D'
    )
    quick = solve(game, AMPLE, every_move=False)
    assert quick.result is Result.WIN
    assert quick.moves[quick.line[0]] is Result.WIN
    assert quick.positions < solve(game, AMPLE).positions


def test_without_time_nothing_is_claimed():
    game = deal(random.Random(0), 2, 18)
    solution = solve(game, 0)
    assert (solution.result, solution.line) == (Result.UNKNOWN, [])
    assert solution.moves == dict.fromkeys(game.legal_moves(), Result.UNKNOWN)


def test_a_search_reports_progress_and_stops_by_the_clock(monkeypatch):
    ticks, reports = count(), []
    monkeypatch.setattr(search, "monotonic", lambda: next(ticks) / 100)
    solution = solve(game_of(SLOW), 2, progress=reports.append)
    assert solution.result is Result.UNKNOWN
    assert next(ticks) < 240
    assert 6 <= len(reports) <= 9
    assert reports == sorted(reports)


def test_the_game_is_left_as_it_was():
    game = tangle(random.Random(1), 2, 3, 5)
    twin = game.copy()
    solve(game, AMPLE)
    assert (game.turns, game.hands, game.table.dice) == (twin.turns, twin.hands, twin.table.dice)


BLUFF = '[LineDice 1] [Player "Ann" 1S 1DR 1UL] [Player "Bob" 3UL] [Rules "bluff"] UL'


def test_a_player_who_could_only_bluff_has_lost():
    assert solve(game_of(BLUFF), AMPLE)[:3] == (Result.LOSS, {}, [])


def test_a_bluff_lies_as_the_curve_that_it_imitates():
    honest = game_of('[LineDice 1] [Player "Ann" 1S 1DR 1UL] [Player "Bob" 2UL 1DL] UL DL')
    assert solve(game_of(f"{BLUFF} UL=DL"), AMPLE).moves == plain_results(honest)


def test_a_game_without_hands_is_refused():
    with pytest.raises(LineDiceError) as refusal:
        solve(game_of(f"{TWO} X"), AMPLE)
    assert refusal.value.text.id == "engine.no-hands"


def test_a_cancelled_game_has_no_result():
    game = deal(random.Random(0), 2, 4)
    game.cancel("rain")
    with pytest.raises(LineDiceError) as refusal:
        solve(game, AMPLE)
    assert refusal.value.code == "game-over"


@pytest.mark.parametrize("players", [4, 5])
def test_games_that_a_player_has_left_agree_with_a_plain_search(players):
    chance, loops = random.Random(players), 0
    for _ in range(60):
        for game in wander(chance, tangle(chance, players, 1, 2)):
            leaver = chance.choice([game.laid[-1].seat, chance.choice(game.active)])
            game = after(game, Departure(game.name(leaver), is_forfeit=True))
            if game.outcome:
                continue
            assert solve(game, AMPLE).moves == plain_results(game)
            position = Position.of(game)
            for way in filter(game.table.closes_loop, position.placements()):
                assert position.after(way).winner == after(game, way.move).outcome.winner
                loops += leaver == game.laid[-1].seat
    assert loops


def test_of_two_who_are_left_the_one_who_does_not_close_the_loop_wins():
    hands = '[Player "Ann" 1DR 1UR] [Player "Bob" 1DL 1S] [Player "Cy" 1UL 1S]'
    game = game_of(f'[LineDice 2] {hands} DR DL UL forfeit "Cy"')
    position = Position.of(game)
    (closing,) = position.placements()
    assert position.after(closing).winner == after(game, closing.move).outcome.winner == 1
