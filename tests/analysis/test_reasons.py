import random
import re
from collections import Counter

import pytest

from linedice_cli.analysis import explanations
from linedice_cli.analysis.explanations import line_scene, told
from linedice_cli.analysis.puzzles.collection import shipped
from linedice_cli.analysis.reasons import USUAL_EFFORT, Explainer, Theme
from linedice_cli.engine.solver import solve
from linedice_cli.i18n import ENGLISH, language, sentences
from linedice_cli.rules.faces import Face, Move
from tests.analysis.claims import Claims
from tests.engine.plain import QUICK_AND_LONG, deal, tangle
from tests.helpers import game_of, random_record, read

# The example of the corner gap trap with hands, before its last die.
BEFORE_THE_GAP = """[LineDice 1] [Player "Ann" 1DR 1DL 1UL 1UR 1S] [Player "Bob" 2X 2S 1UL]
1.DR 2.X-R 3.DL 4.S 5.UL 6.S"""
# Random positions are hardly ever like this: Bob has a choice, and sabotage meets each.
BEFORE_SABOTAGE = """[LineDice 1] [Player "Ann" 2X 2UL 3UR 1DL 2DR] [Player "Bob" 3S 6X 1DL]
1.UR 2.S-U 3.X 4.DL 5.UR 6.X 7.DR 8.X 9.X 10.X 11.UL 12.X"""


def checked(games, effort=USUAL_EFFORT):
    """Checks the reason for every move in these games, and counts the kinds of sentence."""
    kinds = Counter()
    for count, game in enumerate(games):
        for move in game.legal_moves():
            reason = Explainer(effort=effort).examined(game, move)
            you = [None, *game.active][count % (len(game.active) + 1)]
            claims = Claims(reason, you)
            claims.check_line()
            for sentence in told(reason, you):
                claims.check(sentence)
                kinds[sentence.id] += 1
    return kinds


def tangles(seed, count, players, left, **rules):
    chance = random.Random(seed)
    most = 36 // players - left
    rounds = (chance.randint(1, min(most, 8)) for _ in range(int(count)))
    return [tangle(chance, players, laid, left, **rules) for laid in rounds]


@QUICK_AND_LONG
def test_every_kind_of_sentence_is_true_wherever_it_is_said(share):
    chance = random.Random(5)
    kinds = checked(game for left in (1, 2, 3, 4) for game in tangles(left, 150 * share, 2, left))
    kinds += checked(
        game for players in (3, 4, 5) for game in tangles(players, 50 * share, players, 2)
    )
    kinds += checked(deal(chance, 2, 3) for _ in range(int(15 * share)))
    kinds += checked(puzzle.record.game for puzzle in shipped()[:: 1 if share == 1 else 9])
    kinds += checked([game_of(BEFORE_SABOTAGE)])
    # With no effort to spare, the lines come from the engine's proofs.
    kinds += checked([*tangles(6, 60 * share, 2, 5), *tangles(7, 30 * share, 3, 3)], effort=0)
    sayable = set(re.findall(r'Message\(\s*"(reason\.[\w-]+)"', read(explanations.__file__)))
    unsaid = sayable - set(kinds) - {"reason.not-proved", "reason.marked", "reason.marked-one"}
    assert len(unsaid) <= (0 if share == 1 else len(sayable) // 4)


@QUICK_AND_LONG
def test_reasons_are_true_with_open_ends(share):
    games = [tangles(n, 150 * share, n, 5 - n, open_ends=True) for n in (2, 3)]
    kinds = checked(games[0] + games[1])
    assert kinds["reason.run-out"] and not kinds["reason.corner-gap"]


def test_with_open_ends_the_corner_gap_is_no_trap():
    text = BEFORE_THE_GAP.replace("\n1.DR", '[Rules "open-ends"] 1.DR')
    assert not checked([game_of(text)])["reason.corner-gap"]


def test_the_corner_gap_trap_in_both_languages():
    reason = Explainer().examined(game_of(BEFORE_THE_GAP), Move(Face.UR))
    assert reason.theme is Theme.CORNER_GAP
    assert ENGLISH(sentences(*told(reason, you=1))) == (
        "7.UR (up-right) sets the corner gap trap: whatever fits the gap closes the loop. "
        "After 7.UR (up-right) you can only lay X (cross), and so must close the loop."
    )
    assert "kann Bob nur noch „Kreuzung“ (X) legen" in language("de")(sentences(*told(reason)))
    assert [tile.number for tile in line_scene(reason).tiles if tile.is_last] == [7, 8]


def test_where_the_time_runs_out_nothing_is_claimed():
    game = random_record(3, dice_laid=2).game
    move = game.legal_moves()[0]
    assert Explainer(seconds=0).examined(game, move) is None
    for wins in (True, False):
        assert told(Explainer(seconds=0).reason(game, move, wins)) == [explanations.NOT_PROVED]


@pytest.mark.parametrize("seed", range(6))
def test_a_proved_line_needs_no_more_time(seed):
    games = (random_record(seed + 10 * n, dice=8, dice_laid=3).game for n in range(50))
    game, line = next((g, s.line) for g in games if not g.is_over and (s := solve(g, 60)).line)
    reason = Explainer(seconds=0).reason(game, line[0], True, line[1:])
    assert reason.is_complete and reason.games()[-1].outcome.winner == game.seat
