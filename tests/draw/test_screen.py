import pytest

from linedice_cli.draw.screen import lesson, moves_explained, position
from linedice_cli.draw.text import Style, width_of
from linedice_cli.draw.view import View
from linedice_cli.i18n import known_languages, language
from tests.helpers import TWO, game_of, random_record

STYLES = [Style(language=language(code)) for code in known_languages()]
BIDI_CONTROLS = "\u061c\u200e\u200f\u202a\u202b\u202c\u202d\u202e\u2066\u2067\u2068\u2069"
GERMAN_SCREEN = """
         [?]
          #
 +-----+--#--+
 |1    |2 # *|
o##########  |
 |     |    v|
 +-----+-----+
v Pfeil   * zuletzt gelegt   o Anfang   [?] nächster Würfel

       +---+  +-#-+    +-#-+  +-#-+  +---+  +---+
       #####  #)#(#    ###v|  |v###  ###v|  |v###
       +---+  +-#-+    +---+  +---+  +-#-+  +-#-+
       Gerade Kreuzung oben   oben   unten  unten
Würfel                 links  rechts links  rechts
> Anna   -      1        1      -      -      -    = 2
  Ben    1      -        -      -      -      1    = 2

Anna ist dran, mit Würfel 3.
Mögliche Züge:
+-#-+ Kreuzung
#)#(# (X)
+-#-+ führt nach oben
"""


def test_a_whole_screen_in_german():
    game = game_of('[LineDice 1][Player "Anna" 1S 1X 1UL][Player "Ben" 1S 1DR 1UL] S UL-U')
    assert position(View(game), Style(language=language("de"))) == GERMAN_SCREEN.split("\n")[1:-1]


@pytest.mark.parametrize("style", STYLES)
@pytest.mark.parametrize("seed", range(15))
def test_screens_fit_78_columns_and_compact_ones_20_lines(style, seed):
    game = random_record(seed, 2 + seed % 5, bluff=seed % 3 == 0, covered=seed % 4 == 0).game
    for number in range(0, game.number + 1, 2):
        view = View(game.after_die(number))
        compact = position(view, style, compact=True)
        assert (
            max(map(width_of, position(view, style) + moves_explained(view, style) + compact)) <= 78
        )
        assert len(compact) <= 20
        assert all(str(offer.move) in " ".join(compact) for offer in view.offers())
        assert view.game.is_over or "?" in "".join(compact)


@pytest.mark.parametrize("style", STYLES)
@pytest.mark.parametrize("opening", ["S UL-U ", "S DL-D ", "UL S-L ", "S UL-U " + "S " * 9 + "DR "])
def test_a_compact_screen_keeps_the_head_of_a_long_path_in_view(style, opening):
    players = "".join(f'[Player "{letter * 40}"]' for letter in "abcde山")
    game = game_of(f'[LineDice 1]{players}[Rules "bluff"] {opening}' + "S " * 22)
    lines = position(View(game), style, compact=True)
    assert len(lines) <= 20 and max(map(width_of, lines)) <= 78
    assert "?" in "".join(lines) and "*" in "".join(lines)


@pytest.mark.parametrize("style", STYLES)
def test_the_lesson_fits(style):
    lines = lesson(style)
    assert max(map(width_of, lines)) <= 78 and len(lines) <= 60


@pytest.mark.parametrize("command", ["show", "moves", "replay", "validate"])
@pytest.mark.parametrize("moves", ["1.S {BIDI}", "1.S 3.S", '1.S [Next "BIDI"]', "1.S resign"])
def test_no_name_turns_a_line_around(run, command, moves):
    text = (TWO.replace("Bob", "BobBIDI") + moves).replace("BIDI", BIDI_CONTROLS)
    output = run(command, "-", input=text.encode(), status=None).output
    assert "\\u202e" in output and not set(output) & set(BIDI_CONTROLS)


def test_a_name_that_is_spelled_out_keeps_the_columns_in_line():
    game = game_of('[LineDice 1][Player "A\u200f" 2S][Player "B" 2X] S')
    assert len({line.index("=") for line in position(View(game)) if "=" in line}) == 1
