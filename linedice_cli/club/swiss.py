"""A Swiss tournament: each round is paired by the results of those before it."""

import os
import random
from collections import Counter
from collections.abc import Callable
from itertools import combinations
from typing import NamedTuple

from ..errors import LineDiceError, UsageError, about_file
from ..games.creation import GameOptions
from ..games.storage import GameRef, load
from ..i18n import Message, Text
from ..rules.game import folded
from .results import counts_for
from .tournament import (
    Round,
    Schedule,
    add_game,
    drawn,
    locked_schedules,
    require_free_names,
    running_in,
    save_schedule,
)

Pair = tuple[int, int]
_MOST_IMBALANCE = 2
_MOST_RUNNING = 2
_OPEN_GAMES_NAMED = 6


class SwissHistory(NamedTuple):
    """All that pairing needs to know. Players are numbers."""

    points: list[int]
    games: list[Pair]
    """Who moved first and second, oldest first."""
    byes: set[int]
    withdrawn: frozenset[int] = frozenset()

    @property
    def present(self) -> list[int]:
        return [player for player in range(len(self.points)) if player not in self.withdrawn]


class Draw(NamedTuple):
    games: list[Pair]
    """The leaders' game first."""
    bye: int | None


def draw(history: SwissHistory, *, is_last: bool = False) -> Draw | None:
    """The cheapest perfect matching. None if each has a repeat or a second bye."""
    count, present = len(history.points), history.present
    if len(present) < 2:
        return None
    # With an odd number, whoever is matched to one more player has the bye.
    field = [*present, count] if len(present) % 2 else present
    used = {(min(pair), max(pair)) for pair in history.games} | {(p, count) for p in history.byes}
    free = set(combinations(field, 2)) - used
    judge = _Judge(history)
    best = _matching(field, free, judge.cost)
    if best is None:
        return None
    # While everybody has half of the field left to meet, another round is certain (Dirac).
    to_meet = Counter(player for pair in free for player in pair)
    may_run_out = 2 * (min(to_meet.values()) - 1) < len(field)
    if may_run_out and not is_last and not _matching(field, free - best):
        others = (_matching(field, free - {pair}, judge.cost) for pair in sorted(best))
        viable = [other for other in others if other and _matching(field, free - other)]
        best = min(viable, key=lambda pairs: sum(map(judge.cost, pairs)), default=best)
    games = sorted((pair for pair in best if count not in pair), key=judge.best_rank)
    bye = next((player for player, other in best if other == count), None)
    return Draw([judge.seated(pair, board) for board, pair in enumerate(games)], bye)


def _matching(
    field: list[int], free: set[Pair], cost: Callable[[Pair], int] = lambda _pair: 0
) -> set[Pair] | None:
    import rustworkx

    costs = {pair: cost(pair) for pair in sorted(free)}
    ceiling = max(costs.values(), default=0) + 1
    graph: rustworkx.PyGraph[int, int] = rustworkx.PyGraph()
    graph.add_nodes_from(range(max(field) + 1))
    graph.add_edges_from([(*pair, ceiling - amount) for pair, amount in costs.items()])
    matched = rustworkx.max_weight_matching(graph, max_cardinality=True, weight_fn=int)
    return {(min(pair), max(pair)) for pair in matched} if 2 * len(matched) == len(field) else None


class _Judge:
    def __init__(self, history: SwissHistory) -> None:
        self._points = points = history.points
        order = sorted(history.present, key=lambda player: -points[player])
        self._rank = {player: rank for rank, player in enumerate(order)}
        self._level = Counter(points[player] for player in order)
        self._balance = [0] * len(points)
        """First moves less second moves."""
        self._run = [0] * len(points)
        """How many of the last games were in one seat: above 0 for the first."""
        for pair in history.games:
            for player, sign in zip(pair, (1, -1), strict=True):
                self._balance[player] += sign
                self._run[player] = sign * (max(sign * self._run[player], 0) + 1)
        worst_concern = len(points) + max(points) ** 2 + 4 * max(map(abs, self._balance)) + 2
        self._tier = len(points) * worst_concern + 1

    def cost(self, pair: Pair) -> int:
        """Each concern outweighs all of the next, summed over a whole round."""
        one, other = pair
        points, rank, balance = self._points, self._rank, self._balance
        if other == len(points):
            concerns = (0, points[one], 0, 0, len(points) - rank[one])
        else:
            low, high = sorted((balance[one], balance[other]))
            worst = max(low + 1, 1 - high)
            concerns = (
                min(self._unfairness(one, other), self._unfairness(other, one)),
                0,
                (points[one] - points[other]) ** 2,
                max(worst - 1, 0),
                # Among equals the upper half meets the lower half.
                abs(abs(rank[one] - rank[other]) - self._level[points[one]] // 2),
            )
        return sum(concern * self._tier**power for power, concern in enumerate(reversed(concerns)))

    def best_rank(self, pair: Pair) -> int:
        return min(self._rank[player] for player in pair)

    def seated(self, pair: Pair, board: int) -> Pair:
        """Where either way is fair, first goes who has been so less often, or less lately."""
        by_rank = sorted(pair, key=self._rank.__getitem__, reverse=board % 2 == 1)
        one, other = sorted(by_rank, key=lambda p: (self._balance[p], self._run[p]))
        return min((one, other), (other, one), key=lambda seats: self._unfairness(*seats))

    def _unfairness(self, first: int, second: int) -> int:
        """Too many games in one seat weigh more than too many running."""
        return sum(
            2 * max(sign * self._balance[player] + 1 - _MOST_IMBALANCE, 0)
            + (sign * self._run[player] >= _MOST_RUNNING)
            for player, sign in ((first, 1), (second, -1))
        )


def next_round(folder: str, wanted: Schedule) -> Schedule:
    """Start the `wanted` tournament, or go on with the folder's own. Its last round is new."""
    with locked_schedules():
        schedule = running_in(folder)
        if schedule is None:
            schedule = _begun(wanted)
        elif not schedule.is_swiss:
            raise LineDiceError(Message("tournament.folder-taken")).in_file(folder)
        else:
            _require_the_same(schedule, wanted)
            schedule.game_options = schedule.game_options._replace(date=wanted.game_options.date)
            if wanted.planned_rounds is not None:
                schedule.planned_rounds = _checked_rounds(wanted.planned_rounds, schedule)
        add_round(folder, schedule)
        save_schedule(folder, schedule)
    return schedule


def has_next_round(schedule: Schedule) -> bool:
    if not schedule.is_swiss or has_all_rounds(schedule):
        return False
    return draw(_history(schedule, []), is_last=True) is not None


def add_round(folder: str, schedule: Schedule) -> None:
    """Pair the next round. The caller has the lock, and saves the schedule."""
    winners, number = _winners(folder, schedule), len(schedule.rounds) + 1
    if has_all_rounds(schedule):
        raise LineDiceError(Message("swiss.all-played", count=number - 1)).in_file(folder)
    paired = draw(_history(schedule, winners), is_last=number == schedule.planned_rounds)
    if paired is None:
        raise LineDiceError(Message("swiss.exhausted", count=number - 1)).in_file(folder)
    players = schedule.players
    schedule.rounds.append(Round(bye=None if paired.bye is None else players[paired.bye].name))
    chance = random.Random(f"{schedule.game_options.seed} {number}")
    games = paired.games + ([pair[::-1] for pair in paired.games] if schedule.double else [])
    for board, seats in enumerate(games, 1):
        prefix = f"r{number:02}-{board:0{len(str(len(games)))}}"
        add_game(schedule, number, prefix, [players[seat] for seat in seats], chance)
    require_free_names(folder, schedule)
    # A date is that of one round.
    schedule.game_options = schedule.game_options._replace(date=None)


def _begun(schedule: Schedule) -> Schedule:
    if not schedule.players:
        raise UsageError(Message("tournament.name-the-players"))
    schedule.players = drawn(schedule, random.Random(schedule.game_options.seed))
    if schedule.planned_rounds is not None:
        _checked_rounds(schedule.planned_rounds, schedule)
    elif schedule.by_round:
        # As many as it takes to leave one player unbeaten, or `fetch` would never stop.
        schedule.planned_rounds = (len(schedule.players) - 1).bit_length()
    return schedule


def _checked_rounds(rounds: int, schedule: Schedule) -> int:
    most = (len(schedule.players) - 1) | 1
    if not 1 <= rounds <= most:
        raise UsageError(Message("swiss.rounds-range", most=most, given=rounds))
    return rounds


def has_all_rounds(schedule: Schedule) -> bool:
    return schedule.planned_rounds is not None and len(schedule.rounds) >= schedule.planned_rounds


def _require_the_same(schedule: Schedule, wanted: Schedule) -> None:
    """The first command may be repeated, but a later one changes nothing in silence."""
    names, known = ({folded(p.name) for p in one.players} for one in (wanted, schedule))
    given = (*wanted.game_options._replace(date=None), wanted.double, wanted.by_round)
    kept = (*schedule.game_options, schedule.double, schedule.by_round)
    values = zip(given, kept, (*GameOptions(), False, False), strict=True)
    if (names and names != known) or any(new not in (old, unset) for new, old, unset in values):
        raise UsageError(Message("swiss.already-begun"))


def _history(schedule: Schedule, winners: list[str]) -> SwissHistory:
    number_of = {folded(player.name): count for count, player in enumerate(schedule.players)}
    byes = [one.bye for one in schedule.rounds if one.bye]
    points = [0] * len(schedule.players)
    for name in winners + byes * schedule.bye_points:
        points[number_of[folded(name)]] += 1
    games = [
        (number_of[folded(game.first)], number_of[folded(game.second)]) for game in schedule.games()
    ]
    withdrawn = frozenset(number_of[folded(name)] for name in schedule.withdrawn)
    return SwissHistory(points, games, {number_of[folded(name)] for name in byes}, withdrawn)


def _winners(folder: str, schedule: Schedule) -> list[str]:
    """Whom each game so far counts for. Refuses unless each is finished or cancelled."""
    winners = []
    still_open: list[Text] = []
    for game in schedule.games():
        path = os.path.join(folder, game.file)
        if not os.path.lexists(path):
            gone = Message("swiss.game-gone", first=game.first, second=game.second)
            raise LineDiceError(gone).in_file(path)
        record = load(GameRef(path)).record
        with about_file(path):
            seat = counts_for(record)
        if not record.game.is_over:
            still_open.append(game.file)
        elif seat is not None:
            winners.append(record.game.name(seat))
            if folded(winners[-1]) not in (folded(game.first), folded(game.second)):
                fault = Message("swiss.other-players", first=game.first, second=game.second)
                raise LineDiceError(fault).in_file(path)
    if still_open:
        named = (
            *still_open[:_OPEN_GAMES_NAMED],
            *(["..."] if still_open[_OPEN_GAMES_NAMED:] else []),
        )
        raise LineDiceError(Message("swiss.open", count=len(still_open), games=named)).in_file(
            folder
        )
    return winners
