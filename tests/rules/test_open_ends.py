"""The optional rule by which a blank edge may face a free line end."""

import random
import re
from pathlib import Path

import pytest

from linedice_cli import LineDiceError, new_game, parse_game
from linedice_cli.draw.diagram import scene_of
from linedice_cli.rules.faces import FACES, OFFSET, OPPOSITE, Face, line_ends, way_out
from linedice_cli.rules.table import coordinates
from tests.engine.plain import tangle, wander
from tests.helpers import CASES, TWO, game_of, read

OPEN = '[Rules "open-ends"]\n'
# The head lies under the tail, and the last die turns its blank top edge to it.
PAST_THE_TAIL = "DR DL UL S"


def fitting_by_the_words_of_the_rule(table):
    ends = {coordinates(cell): line_ends(way.move.face, way.leaving) for cell, way in table.dice}
    x, y = coordinates(table.head)

    def beyond(edge, steps):
        return ends.get((x + OFFSET[edge][0] * steps, y + OFFSET[edge][1] * steps))

    for face in FACES:
        if leaving := way_out(face, table.heading):
            met = [(edge, beyond(edge, 1)) for edge in line_ends(face, leaving)]
            steps = next(n for n in range(1, 40) if len(beyond(leaving, n) or ()) != 4)
            met.append((leaving, beyond(leaving, steps)))
            if all(other is None or OPPOSITE[edge] in other for edge, other in met):
                yield face


def test_what_fits_is_what_the_rule_says():
    chance = random.Random(1)
    for _ in range(150):
        for game in wander(chance, tangle(chance, 2, chance.randint(4, 10), 8, open_ends=True)):
            if game.table.heading:
                assert list(game.table.options) == [*fitting_by_the_words_of_the_rule(game.table)]


def test_every_game_that_only_our_reading_refuses_is_told_of_the_rule():
    codes = set()
    for text in read(CASES / "open-ends.ldn").split("\n\n"):
        dice_alone = re.sub(r"\[(Rules|Winner|Next).*", "", text)
        try:
            parse_game(dice_alone)
        except LineDiceError as error:
            assert error.message.count("rule open-ends") == 1
            codes.add(error.code)
    assert codes > {"blocked"}


@pytest.mark.parametrize("moves", ["UL UL", "X UL-U DL DR", "S resign X"])
def test_other_faults_do_not_name_the_rule(moves):
    with pytest.raises(LineDiceError) as refusal:
        game_of(TWO + moves + " DR DR")
    assert "open-ends" not in refusal.value.message


def test_a_path_over_a_cross_into_a_blank_edge_does_not_fit():
    game = parse_game(f"{TWO}{OPEN} S X DR-R DL S S UL X UR S")
    with pytest.raises(LineDiceError) as refusal:
        game.play("DR")
    assert (refusal.value.code, refusal.value.text.id) == ("blocked", "misfit.dead-end")


def test_a_tail_that_is_shut_in_is_not_drawn():
    game = game_of(f"{TWO}{OPEN} {PAST_THE_TAIL}")
    assert scene_of(game).tail is None
    assert scene_of(game.after_die(3)).tail and Face.S in game.table.options


@pytest.mark.parametrize("typed", ["Open-Ends", "open–ends", "open-\nends", "open ends"])
def test_the_rule_as_people_type_it(typed):
    game = parse_game(f'{TWO}[Rules "{typed}, bluff"] {PAST_THE_TAIL}')
    assert '[Rules "bluff open-ends"]' in game.text()


def test_new_games_rematches_and_tournaments_have_it(run):
    run("new", "a.ldn", "Ann", "Bob", "--open-ends")
    run("new", "b.ldn", "--rematch", "a.ldn")
    run("new", "c.ldn", "Ann", "Bob", "--open-ends", "--winner", "Ann")
    run("round-robin", "cup", "Ann", "Bob", "--open-ends")
    assert [OPEN in read(path) for path in Path().rglob("*.ldn")] == [True] * 4
    assert OPEN in new_game(["Ann", "Bob"], open_ends=True).text()


def test_a_seal_covers_the_rule(user):
    ann, bob = user(), user()
    ann("new", "g.ldn", "Ann", "Bob", "--sealed", "--open-ends")
    for player in (ann, bob, ann):
        player("join", "g.ldn")
    assert parse_game(read("g.ldn")).status == "playing"
    with pytest.raises(LineDiceError) as refusal:
        parse_game(read("g.ldn").replace(OPEN, ""))
    assert refusal.value.code == "seal"
