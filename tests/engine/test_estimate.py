import random

from linedice_cli.engine.board import CORNER, CROSS, HEAD, ROW, WALL, packed
from linedice_cli.engine.estimate import (
    MANOEUVRE_FEATURES,
    UNITS,
    WEIGHTS,
    Sums,
    cell_features,
    fitted,
    hand_features,
)
from linedice_cli.engine.solver import Result, solve
from linedice_cli.rules.faces import FACES, Face
from tests.engine.plain import deal

ROWS = [line.split(",") for line in WEIGHTS.read_text("ascii").splitlines()]
WEIGHT = {name: list(map(int, row)) for name, *row in ROWS}
TURNED = {Face.UL: Face.UR, Face.UR: Face.DR, Face.DR: Face.DL, Face.DL: Face.UL}


def scene(chance):
    cells = {(chance.randint(-4, 4), chance.randint(-4, 4)) for _ in range(20)} - {(0, 0)}
    hands = [{face: chance.randint(0, 9) for face in FACES} for _ in range(2)]
    return {cell: chance.choice([WALL, CROSS]) for cell in sorted(cells)}, hands


def board_of(cells):
    return sum(kind << HEAD + y * ROW + 2 * x for (x, y), kind in cells.items())


def test_the_weights_name_exactly_the_features_of_every_heading():
    for heading in range(4):
        tables = [hand_features("mover", heading), hand_features("waiter", heading)]
        names = [name for table in (*tables, cell_features(heading)) for name in table.values()]
        assert sorted(names + MANOEUVRE_FEATURES) == sorted(WEIGHT)
    assert {len(row) for row in WEIGHT.values()} == {UNITS}


def test_the_packed_network_gives_what_plain_arithmetic_does():
    chance, lifts = random.Random(0), set()
    for _ in range(40):
        (cells, hands), heading, ways = scene(chance), chance.randrange(4), chance.randint(1, 15)
        board, mover, waiter = board_of(cells), *map(packed, hands)
        names = [MANOEUVRE_FEATURES[ways]]
        for bits, features in [
            (mover, hand_features("mover", heading)),
            (waiter, hand_features("waiter", heading)),
            (board >> CORNER, cell_features(heading)),
        ]:
            names += [name for bit, name in features.items() if bits & bit]
        units = [max(0, sum(WEIGHT[name][unit] for name in names)) for unit in range(UNITS)]
        plain = sum(units[::2]) - sum(units[1::2])
        lifts.add(fitted().estimate(board, heading, mover, waiter, ways) - plain)
    assert len(lifts) == 1


def test_turning_the_table_changes_no_estimate():
    chance = random.Random(1)
    for _ in range(10):
        (cells, hands), estimates = scene(chance), set()
        for heading in range(4):
            estimates.add(fitted().estimate(board_of(cells), heading, *map(packed, hands), 5))
            cells = {(-y, x): kind for (x, y), kind in cells.items()}
            hands = [{TURNED.get(face, face): n for face, n in hand.items()} for hand in hands]
        assert len(estimates) == 1


def test_sums_stay_right_and_bounded():
    sums = Sums({1 << bit: bit for bit in range(16)})
    for bits in range(0, 1 << 16, 3):
        assert sums[bits] == sum(bit for bit in range(16) if bits >> bit & 1)
    assert len(sums) < 17_000


def test_the_order_keeps_full_deals_within_a_few_thousand_positions():
    """A wrong order changes no answer, so only a count can show it."""
    found = [solve(deal(random.Random(seed), 2, 18), 600, every_move=False) for seed in range(5)]
    assert Result.UNKNOWN not in [solution.result for solution in found]
    assert sum(solution.positions for solution in found) < 12_000
