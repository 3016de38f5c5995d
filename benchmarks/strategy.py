"""The figures of the strategy guide: what each idea is worth, and what best play shows.

Run: python -m benchmarks.strategy [ideas] [choices] [rolls] [openings] [--quick] [--seed N]

Searches are cut by positions and never by the clock, so every machine gives the same figures.
"""

import argparse
import random
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from math import inf, sqrt
from statistics import fmean, stdev

from benchmarks import ideas
from benchmarks.ideas import Idea, favourites, held, winner_of
from benchmarks.solver import deal
from linedice_cli.engine.board import Position
from linedice_cli.engine.search import Budget, Prover, Result, collector_paused
from linedice_cli.rules.faces import CURVES, Face, Move

LARGEST_SHARE = 1 << 17
"""A move's search is given up after a round in which it had at most this many positions."""
PLAYERS: dict[str, Sequence[Idea]] = {
    "corner gap": [ideas.corner_gap],
    "dead end": [ideas.dead_end],
    "look ahead": [ideas.look_ahead],
    "curves first": [ideas.curves_first],
    "crosses last": [ideas.crosses_last],
    "keep a spread": [ideas.keep_a_spread],
    "weak side": [ideas.weak_side],
    "few replies": [ideas.few_replies],
    "together": [
        ideas.dead_end,
        ideas.corner_gap,
        ideas.look_ahead,
        ideas.few_replies,
        ideas.keep_a_spread,
        ideas.weak_side,
    ],
}


def share_of(outcomes: Sequence[float]) -> str:
    """The mean as a percentage, with the half-width of its 95% interval."""
    if len(outcomes) < 2:
        return "too few"
    margin = 1.96 * stdev(outcomes) / sqrt(len(outcomes))
    return f"{fmean(outcomes):.1%} +- {100 * margin:.1f} of {len(outcomes)}"


def starts(seed: int, deals: int, dice: int = 18) -> Iterator[Position]:
    return (Position.of(deal(seed + number, dice)) for number in range(deals))


@collector_paused()
def results_of(position: Position, *, every_move: bool) -> dict[Move, Result] | None:
    """Those proved, up to the first win unless `every_move`. None if the search was given up."""
    results = {}
    for move, result in Prover().results(position, Budget(inf), LARGEST_SHARE):
        results[move] = result
        if result is Result.WIN and not every_move:
            return results
    return results if len(results) == len(position.placements()) else None


def measure_ideas(seed: int, deals: int) -> None:
    print("Games won against a player with no idea; each deal is played from both seats")
    for name, player in PLAYERS.items():
        chance = random.Random(f"{seed} {name}")
        scores = [
            fmean(
                winner_of(start, [(), player] if seat else [player, ()], chance) == seat
                for seat in (0, 1)
            )
            for start in starts(seed, deals)
        ]
        print(f"  {name}: {share_of(scores)} deals", flush=True)


def measure_choices(seed: int, deals: int) -> None:
    print("Winning moves found, where some moves win and some lose and the idea has a preference")
    chance, unsolved = random.Random(seed), 0
    found: dict[str, list[tuple[float, float]]] = defaultdict(list)
    for position in starts(seed, deals):
        # One position a deal, so that the samples are independent.
        for _ in range(chance.randrange(6, 22)):
            if position.winner is None:
                position = position.after(chance.choice(favourites(position, ())))
        blind = favourites(position, ())
        results = results_of(position, every_move=True) if len(blind) > 1 else {}
        unsolved += results is None
        if not results or len({results[way.move] for way in blind}) < 2:
            continue
        for name, player in PLAYERS.items():
            if (chosen := favourites(position, player)) != blind:
                right, lucky = (
                    fmean(results[way.move] is Result.WIN for way in ways)
                    for ways in (chosen, blind)
                )
                found[name].append((right, lucky))
    for name in filter(found.get, PLAYERS):
        by_idea, by_luck = zip(*found[name], strict=True)
        print(f"  {name}: {share_of(by_idea)} positions; by luck {fmean(by_luck):.1%}")
    print(f"  left out as unsolved: {unsolved}")


def scarcest_curve(hand: int) -> int:
    return min(held(hand, curve) for curve in CURVES)


def lead_in(*faces: Face) -> Callable[[int, int], str]:
    def lead(mine: int, theirs: int) -> str:
        more = sum(held(mine, face) - held(theirs, face) for face in faces)
        return "" if more <= 0 else "ahead by 1 or 2" if more < 3 else "ahead by 3 or more"

    return lead


ROLLS: dict[str, Callable[[int, int], str]] = {
    "straights": lead_in(Face.S),
    "crosses": lead_in(Face.X),
    "straights and crosses": lead_in(Face.S, Face.X),
    "scarcest curve": lambda mine, _: ("none", "1", "2 or more")[min(scarcest_curve(mine), 2)],
}


def measure_rolls(seed: int, deals: int) -> None:
    for dice in (10, 18):
        first: list[bool] = []
        groups: dict[tuple[str, str], list[bool]] = defaultdict(list)
        for start in starts(seed, deals, dice):
            if (results := results_of(start, every_move=False)) is None:
                continue
            first.append(won := Result.WIN in results.values())
            for name, group_of in ROLLS.items():
                for hands, has_won in ((start.hands, won), (start.hands[::-1], not won)):
                    if group := group_of(*hands):
                        groups[name, group].append(has_won)
        print(f"{dice} dice each, best play: the first player wins {share_of(first)} deals")
        print(f"  left out as unsolved: {deals - len(first)}")
        for (name, group), wins in sorted(groups.items()):
            print(f"  {name}, {group}: wins {share_of(wins)} hands", flush=True)


def measure_openings(seed: int, deals: int) -> None:
    print("First dice that keep the win, in deals that the first player can win")
    openings: dict[str, list[float]] = defaultdict(list)
    unsolved = 0
    for start in starts(seed, deals):
        results = results_of(start, every_move=True)
        unsolved += results is None
        if not results or Result.WIN not in results.values():
            continue
        wins = {move.face: result is Result.WIN for move, result in results.items()}
        curves = {face: held(start.hands[0], face) for face in wins if face in CURVES}
        kinds = {
            "a straight": wins.keys() & {Face.S},
            "a cross": wins.keys() & {Face.X},
            "my commonest curve": {f for f in curves if curves[f] == max(curves.values())},
            "my scarcest curve": {f for f in curves if curves[f] == min(curves.values())},
            "any face": set(wins),
        }
        for kind, faces in kinds.items():
            if faces:
                openings[kind].append(fmean(wins[face] for face in faces))
        openings["(every face wins)"].append(all(wins.values()))
    for kind, kept in sorted(openings.items()):
        print(f"  {kind}: {share_of(kept)} deals")
    print(f"  left out as unsolved: {unsolved} of {deals}")


PARTS = {
    "ideas": (measure_ideas, 700),
    "choices": (measure_choices, 3000),
    "rolls": (measure_rolls, 600),
    "openings": (measure_openings, 200),
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", help=f"of {', '.join(PARTS)}; by default all")
    parser.add_argument("--quick", action="store_true", help="a small run")
    parser.add_argument("--seed", type=int, default=70_000, help="of the first deal")
    options = parser.parse_args()
    if unknown := set(options.parts) - set(PARTS):
        parser.error(f"there is no part {min(unknown)}")
    for part in options.parts or PARTS:
        measure, deals = PARTS[part]
        measure(options.seed, deals // 50 if options.quick else deals)


if __name__ == "__main__":
    main()
