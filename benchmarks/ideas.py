"""The rules of thumb in the strategy guide, each as a player who follows nothing else."""

import random
from collections.abc import Callable, Sequence

from linedice_cli.engine.board import FACE_BIT, STACK, Position
from linedice_cli.rules.faces import CURVES, OPPOSITE, Face, way_out
from linedice_cli.rules.table import Placement

Idea = Callable[[Position, Placement], float]
"""How much it likes a move, in a game of two."""


def held(hand: int, face: Face) -> int:
    return (hand & STACK[FACE_BIT[face]]).bit_count()


def is_corner_gap(position: Position) -> bool:
    """Whether the head faces the tail across one cell."""
    table = position.table
    return bool(table.heading) and table.tail() == (table.head, OPPOSITE[table.heading])


def safe_replies(position: Position) -> list[Placement]:
    return [way for way in position.placements() if not position.table.closes_loop(way)]


def corner_gap(position: Position, way: Placement) -> float:
    """Leave the gap where you can, and do not let the other player leave it."""
    after = position.after(way)
    if is_corner_gap(after):
        return 1
    return -any(is_corner_gap(after.after(reply)) for reply in safe_replies(after))


def dead_end(position: Position, way: Placement) -> float:
    """Lead the path to where the other player has nothing that fits."""
    return position.after(way).winner == position.mover


def look_ahead(position: Position, way: Placement) -> float:
    """Lay no die after which one reply leaves you nothing safe to lay."""
    after = position.after(way)
    return all(safe_replies(after.after(reply)) for reply in safe_replies(after))


def curves_first(position: Position, way: Placement) -> float:
    """Keep straights and crosses for when no curve will do."""
    return way.move.face in CURVES


def crosses_last(position: Position, way: Placement) -> float:
    """Lay a cross only where nothing else will do."""
    return way.move.face is not Face.X


def keep_a_spread(position: Position, way: Placement) -> float:
    """Lay the face that you have most of."""
    return held(position.hands[0], way.move.face)


def weak_side(position: Position, way: Placement) -> float:
    """Head the way for which the other player has the fewest curves."""
    return -sum(held(position.hands[1], curve) for curve in CURVES if way_out(curve, way.leaving))


def few_replies(position: Position, way: Placement) -> float:
    """Leave the other player as few faces to choose from as you can."""
    return -len({reply.move.face for reply in safe_replies(position.after(way))})


def favourites(position: Position, ideas: Sequence[Idea]) -> list[Placement]:
    """Each idea chooses among what the one before leaves. Nobody closes the loop by choice."""
    ways = safe_replies(position) or position.placements()
    for idea in ideas:
        if len(ways) > 1:
            liking = [idea(position, way) for way in ways]
            ways = [way for way, liked in zip(ways, liking, strict=True) if liked == max(liking)]
    return ways


def winner_of(position: Position, players: Sequence[Sequence[Idea]], chance: random.Random) -> int:
    while position.winner is None:
        position = position.after(chance.choice(favourites(position, players[position.mover])))
    return position.winner
