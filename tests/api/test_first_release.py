"""A program that was written against the first release keeps working."""

import inspect
from operator import attrgetter

import pytest

import linedice_cli

SIGNATURES = {
    "new_game": "(players, *, dice=None, seed=None, bluff=False, covered=False, open_ends=False)",
    "parse_game": "(text)",
    "read_games": "(path)",
    "Outcome": "(winner, ending)",
    "LineDiceError": "(message, *, code=None, place=None, game=None)",
    "Game.entries": "(self)",
    "Game.legal_moves": "(self)",
    "Game.outcome": "(self)",
    "Game.play": "(self, moves, *, comment=None)",
    "Game.undo": "(self)",
    "Game.diagram": "(self, *, unicode=False, width=78)",
    "Game.text": "(self)",
}
ERRORS = {
    "NotationError": ("LineDiceError", "syntax"),
    "SetupError": ("LineDiceError", "setup"),
    "ResultError": ("LineDiceError", "result"),
    "IllegalMoveError": ("LineDiceError", "refused"),
    "AmbiguousMoveError": ("IllegalMoveError", "ambiguous"),
}


@pytest.mark.parametrize("name", SIGNATURES)
def test_signature(name):
    parameters = inspect.signature(attrgetter(name)(linedice_cli)).parameters.values()
    bare = inspect.Signature([p.replace(annotation=p.empty) for p in parameters])
    assert str(bare) == SIGNATURES[name]
    assert name.partition(".")[0] in linedice_cli.__all__


@pytest.mark.parametrize("name", ERRORS)
def test_error(name):
    base, code = ERRORS[name]
    error = getattr(linedice_cli, name)("why")
    assert isinstance(error, getattr(linedice_cli, base)) and name in linedice_cli.__all__
    assert (error.code, error.message, str(error), error.args) == (code, "why", "why", ("why",))
    assert (error.file, error.line, error.column) == (None, None, None)


def test_a_seed_gives_the_same_game():
    game = linedice_cli.new_game(["Ann", "Bob"], dice=3, seed=1)
    while not game.outcome():
        game.play(game.legal_moves()[0])
    assert (game.players, game.next_player, len(game.id)) == (["Ann", "Bob"], None, 8)
    assert repr(game) == "<Game of Ann, Bob: 1.S 2.S 3.X 4.UL-U 5.DL out>"
    assert game.outcome() == ("Ann", "last-standing")
