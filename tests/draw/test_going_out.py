import pytest

from linedice_cli.draw.view import why_out
from linedice_cli.i18n import ENGLISH
from tests.helpers import CASES, EXAMPLES, TWO, game_of, read

THREE = '[LineDice 2] [Player "Ann" 1DR 2S] [Player "Bob" 3UL] [Player "Cy" 3S] '


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        (TWO + "S " * 36, "out.no-dice"),
        (read(EXAMPLES / "ending-sabotage.ldn"), "out.dead-end"),
        (read(CASES / "named" / "bluff-caught.ldn"), "out.bluff-caught"),
        (TWO + "S out", "out.none-fits"),
        (TWO + "resign", "story.resigned"),
        (THREE + 'forfeit "Cy"', "story.forfeited"),
    ],
)
def test_why_a_player_is_out(text, reason):
    game = game_of(text)
    (seat,) = set(range(len(game.left))) - set(game.active)
    assert why_out(game, seat).id == reason


def test_the_faces_named_are_those_that_fitted_at_the_time():
    game = game_of(THREE + "S UL-U S S S DR")
    assert ENGLISH(why_out(game, 1)) == (
        "Bob is out: only S (straight), X (cross), DL (down-left) or DR (down-right) would fit, "
        "and Bob has no such die."
    )
