import click
import pytest

from linedice_cli.draw.diagram import diagram, scene_of
from linedice_cli.draw.screen import moves_explained, position
from linedice_cli.draw.text import Style, width_of
from linedice_cli.draw.view import View
from tests.helpers import TWO, game_of, random_record

PICTURES = {
    "DR X-R DL S UL S UR": """
+-----+--#--+-----+
|1    |2 #  |3    |
|  #####)#(#####  |
|  # v|  #  |  # v|
+--#--+--#--+--#--+
   o        |4 #  |
  [?]       |  #  |
   #        |  #  |
+--#--+-----+--#--+
|7 # *|6    |5 #  |
|  #############  |
|    v|     |    v|
+-----+-----+-----+
""",
    "UL": """
      [?]
       #
    +--#--+
    |1 # *|
[?]#####  |
    |    v|
    +-----+
""",
    '[Rules "bluff"] S UL-U UR=DR': """
       +-----+
       |3   *|
       |  #####[?]
       |  # <|
 +-----+--#--+
 |1    |2 #  |
o##########  |
 |     |    v|
 +-----+-----+
""",
}


@pytest.mark.parametrize("moves", PICTURES)
def test_picture(moves):
    expected = PICTURES[moves].strip("\n").split("\n")
    found = diagram(scene_of(game_of(TWO + moves)), legend=False)
    assert found == expected


@pytest.mark.parametrize("opening", ["", "UL S-L ", "S UL-L "])
@pytest.mark.parametrize("length", [10, 12, 13, 17, 19, 20, 33])
def test_a_long_row_fits_and_keeps_its_head_in_view(opening, length):
    game = game_of(TWO + opening + "X " * length)
    scene = scene_of(game)
    across = len({tile.x for tile in scene.tiles})
    lines = diagram(scene)
    picture = "\n".join(diagram(scene, legend=False))
    assert max(map(len, lines)) <= 78
    assert "?" in picture and "*" in picture
    assert ("[?]" in picture) == (across <= 12)
    assert ("Cut to fit" in picture) == (across > 19)
    assert "Cut" not in "".join(diagram(scene, Style(width=200)))


@pytest.mark.parametrize("seed", range(40))
def test_every_screen_fits_and_is_ascii(seed):
    game = random_record(seed, 2 + seed % 5, bluff=seed % 3 == 0).game
    for number in range(0, game.number + 1, 3):
        view = View(game.after_die(number))
        lines = position(view) + moves_explained(view)
        assert all(line.isascii() and len(line) <= 78 for line in lines)


def test_long_and_wide_names_fit():
    game = game_of(f'[LineDice 1][Player "{"山" * 64}" 2S][Player "{"w" * 64}" 2X] S')
    assert max(map(width_of, position(View(game)))) <= 78


def test_colour_changes_nothing_but_colour():
    view = View(random_record(1, 2, 9).game)
    coloured = position(view, Style(unicode=True, colour=True))
    assert "\x1b[" in "".join(coloured)
    assert [click.unstyle(line) for line in coloured] == position(view, Style(unicode=True))
