"""A plain search on the rules themselves, and seeded positions to compare the engine on."""

import pytest

from linedice_cli.draw.view import View
from linedice_cli.engine.solver import Result
from linedice_cli.rules.faces import CURVES, FACES, Face
from linedice_cli.rules.game import GameState, Player, Setup, hand_of
from tests.helpers import NAMES

QUICK_AND_LONG = pytest.mark.parametrize("share", [0.2, pytest.param(1, marks=pytest.mark.long)])
"""For a test of many random positions: the share of them to try."""


def after(game, move):
    """`Game.copy` replays the whole game, which is too slow for a search."""
    branch = object.__new__(GameState)
    for name in GameState.__slots__:
        value = getattr(game, name)
        setattr(branch, name, value.copy() if type(value) is list else value)
    branch.table = game.table.copy()
    branch.hands = [dict(hand) for hand in game.hands]
    branch.play(move)
    return branch


def wins(game, hero):
    if game.outcome or hero not in game.active:
        return bool(game.outcome) and game.outcome.winner == hero
    answers = (wins(after(game, move), hero) for move in game.legal_moves())
    return any(answers) if game.seat == hero else all(answers)


def plain_results(game):
    return {
        move: Result.WIN if wins(after(game, move), game.seat) else Result.LOSS
        for move in game.legal_moves()
    }


def deal(chance, players, size, **rules):
    setup = Setup(tuple(Player(name) for name in NAMES[:players]), **rules)
    return GameState(setup.rolled(size, lambda: chance.choice(FACES)))


def tangle(chance, players, rounds, left, **rules):
    """A game after `rounds` of dice, rich in curves and crosses, with `left` dice in each hand."""
    while True:
        hands = [chance.choices(FACES, k=left) for _ in range(players)]
        if not (game := tangle_with(chance, rounds, hands, **rules)).outcome:
            return game


def tangle_with(chance, rounds, hands, **rules):
    """Like `tangle`, with these `hands` left. The game may be over."""
    players = len(hands)
    while True:
        start = chance.choice(FACES) if players == 5 else None
        seated = tuple(Player(name) for name in NAMES[:players])
        path = GameState(Setup(seated, start=start, **rules))
        while not path.outcome and path.number < rounds * players:
            moves = path.legal_moves()
            weights = [
                3 if move.face in CURVES else 2 if move.face is Face.X else 1 for move in moves
            ]
            path.play(chance.choices(moves, weights)[0])
        if not path.outcome:
            return redealt(path, hands)


def paths_to_dead_ends(chance, players):
    """Games without hands, after whole rounds, in which some face would lead into a dead end."""
    setup = Setup(tuple(Player(name) for name in NAMES[:players]), open_ends=True)
    while True:
        path = GameState(setup)
        while len(path.active) == players and not path.outcome and path.number < 24:
            if not path.seat and any(w.id == "misfit.dead-end" for _, w in View(path).misfits()):
                yield path
                break
            path.play(chance.choice(path.legal_moves()))


def redealt(path, hands):
    players = tuple(
        player._replace(
            hand=hand_of([turn.entry.face for turn in path.laid if turn.seat == seat] + hands[seat])
        )
        for seat, player in enumerate(path.setup.players)
    )
    game = GameState(path.setup._replace(players=players))
    for turn in path.laid:
        game.play(turn.entry)
    return game


def wander(chance, game):
    """Each position of a random game from here."""
    while not game.outcome:
        yield game
        game = after(game, chance.choice(game.legal_moves()))
