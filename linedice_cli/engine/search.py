"""The search for a proof, within a budget of time or positions."""

import gc
from collections.abc import Callable, Hashable, Iterator, Mapping
from contextlib import contextmanager
from enum import StrEnum
from math import inf
from time import monotonic

from ..rules.faces import Move
from ..rules.game import ALL_DICE
from ..rules.table import Placement
from .board import (
    ANY_CURVE,
    BEYOND_DICE,
    CELL,
    CORNER,
    HEAD,
    LAYER,
    MEETING,
    NEIGHBOURS,
    STACK,
    STEPS,
    HandOptions,
    Position,
    Way,
    encoded,
    follow,
    holds_first_die,
    is_dead_end,
    options_at,
    options_tables,
    shifted,
    without,
)
from .estimate import ALTERNATING_SUM, LOWER_HALF, SIGNS, UPPER_HALF, Network, fitted, ranked

FIRST_SHARE = 64
"""The positions that a move gets in the first round of a search. Each round doubles them."""
_POSITIONS_PER_LOOK = 16
_SECONDS_PER_REPORT = 0.25

Proof = tuple[int, int, int, bool]
"""Its terms besides the board, the cells it relies on, what they hold, and who wins."""

CAPACITY = 400_000
"""A proof takes less than a kilobyte."""
_PROOFS_PER_KEY = 48

# A proof's terms are two hands in one integer: what the winner needs, and above it, from bit
# `_LOSER`, what the loser must lack. If the proof relies on the first die it needs the tail on the
# same side, as if that were one more die in the winner's hand.
_LOSER = BEYOND_DICE.bit_length() + 3
_SCARCE = (1 << 2 * LAYER) - 1
"""Whether a hand has none, one or more of each face. Proofs are filed by this."""

_SIDES = [
    sum(CELL << HEAD + STEPS[side] for side in range(4) if side != heading ^ 2)
    for heading in range(4)
]

_OPENINGS_KEPT = 20_000


@contextmanager
def collector_paused() -> Iterator[None]:
    """A search leaves no cycles to collect, and a full collection can outlast a short search."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


class Spent(Exception):
    """Unwinds a search. What it has proved so far stays in the table."""


class Budget:
    """Counts positions, and stops a search when its time or its share of them is used up."""

    def __init__(self, seconds: float, progress: Callable[[int], None] | None = None) -> None:
        now = monotonic()
        self.positions = 0
        self._next_look = 0
        self._deadline = now + seconds
        self._share_end = 0
        self._progress = progress
        self._next_report = now + _SECONDS_PER_REPORT

    @property
    def expired(self) -> bool:
        return monotonic() >= self._deadline

    def allow(self, share: int) -> None:
        """Let the next search visit `share` new positions."""
        self._share_end = self.positions + share
        self._next_look = min(self._next_look, self._share_end)

    def count(self) -> None:
        self.positions += 1
        if self.positions > self._next_look:
            self.look()

    def look(self) -> None:
        """At the clock and the share: report progress, and raise `Spent` if either is used up."""
        now = monotonic()
        if self._progress and now >= self._next_report:
            self._next_report = now + _SECONDS_PER_REPORT
            self._progress(self.positions)
        if now >= self._deadline or self.positions > self._share_end:
            raise Spent
        self._next_look = min(self.positions + _POSITIONS_PER_LOOK, self._share_end)


class Proofs:
    """The table of proofs, of bounded size, shelved by the number of dice in the key.

    When the table is full, the fullest shelf is cleared. That one holds many small proofs, so the
    few costly ones from near the start of a search survive.
    """

    def __init__(self) -> None:
        # Tuples of integers, unlike lists, cost the garbage collector nothing.
        self.shelves: list[dict[Hashable, tuple[Proof, ...]]] = [{} for _ in range(ALL_DICE + 1)]
        self._sizes = [0] * len(self.shelves)
        self._size = 0

    def __len__(self) -> int:
        return self._size

    def add(self, dice: int, key: Hashable, proof: Proof) -> None:
        if self._size >= CAPACITY:
            self._clear_fullest()
        shelf = self.shelves[dice]
        older = shelf.get(key, ())
        if len(older) < _PROOFS_PER_KEY:
            self._sizes[dice] += 1
            self._size += 1
        else:
            older = older[:-1]
        shelf[key] = (proof, *older)

    def _clear_fullest(self) -> None:
        dice = self._sizes.index(max(self._sizes))
        self.shelves[dice].clear()
        self._size -= self._sizes[dice]
        self._sizes[dice] = 0


class Duel:
    """The search for two players, from one table whose tail is on the side `tail`.

    Between two, closing the loop loses just as going out does, so it is like a die that leads into
    a dead end, and one more die never hurts. A proof therefore holds wherever the winner has the
    dice that it uses, the loser has none that it counts on their lacking, and the cells that it
    relies on are the same.

    Only losses are kept. A win is one move that leads to a loss, and looking for such a move before
    any is searched makes the proofs share their branches.
    """

    def __init__(
        self, proofs: Proofs, budget: Budget, tail: int, network: Network, open_ends: bool = False
    ) -> None:
        self._proofs = proofs
        self._shelves = proofs.shelves
        self._budget = budget
        self._tail = tail
        self._tail_bit = BEYOND_DICE << tail
        self._all_but_tail = (1 << _LOSER) - 1 ^ self._tail_bit
        self._options = options_tables(tail, open_ends)
        self._inputs = list(zip(network.mover, network.waiter, network.cells, strict=True))
        self._manoeuvres = network.manoeuvres

    def prove(self, board: int, heading: int, mine: int, theirs: int) -> Proof:
        """Whether the player to move, who holds `mine`, wins."""
        options = options_at(self._options, board, heading, mine)
        unmet = mine << _LOSER | self._all_but_tail ^ theirs
        key = (mine & _SCARCE) << 6 | options.manoeuvres << 2 | heading
        for proof in self._shelves[(mine & _SCARCE).bit_count()].get(key, ()):
            if not proof[0] & unmet and board & proof[1] == proof[2]:
                return proof
        return self._prove(board, heading, mine, theirs, options)

    # Nearly all the time is spent here, so `without`, `shifted`, `options_at` and
    # `Network.estimate` are written out.
    def _prove(
        self, board: int, heading: int, mine: int, theirs: int, options: HandOptions
    ) -> Proof:
        ways, cells, manoeuvres = options
        their_key, their_unmet = (theirs & _SCARCE) << 6, theirs << _LOSER | self._all_but_tail
        shelf = self._shelves[their_key.bit_count()]
        moves = []
        for face_bit, stack, leaving, die, shift, fits in ways:
            if not shift:
                shift, passed = follow(board, leaving)
                cells |= passed
                fits |= passed
                if not shift:
                    continue
            after = (board | die) >> shift if shift > 0 else (board | die) << -shift
            near = after >> CORNER
            replies = self._options[leaving][near & NEIGHBOURS | theirs & MEETING[leaving]]
            if not replies[0]:
                stuck = ((MEETING[leaving] & ~theirs) << _LOSER, replies[1], 0, False)
                return self._win(stuck, face_bit, shift, fits)
            dice = mine & stack
            rest = mine ^ dice ^ dice >> LAYER
            if known := shelf.get(their_key | replies[2] << 2 | leaving):
                unmet = their_unmet ^ rest
                for proof in known:
                    if not proof[0] & unmet and after & proof[1] == proof[2]:
                        return self._win(proof, face_bit, shift, fits)
            moves.append((face_bit, stack, leaving, shift, fits, after, near, rest, replies))
        self._budget.count()

        # Also where all moves lose: the proof against the best one often serves for the others.
        if len(moves) > 1:
            order = []
            for move in moves:
                _, _, leaving, _, _, _, near, rest, replies = move
                mover, waiter, around = self._inputs[leaving]
                units = mover[theirs] + waiter[rest] + self._manoeuvres[replies[2]]
                units += around[near & UPPER_HALF] + around[near & LOWER_HALF]
                signs = units & SIGNS
                order.append(((units & signs - (signs >> 15)) % ALTERNATING_SUM, move))
            order.sort()
            moves = [move for _, move in order]

        terms = (MEETING[heading] & ~mine) << _LOSER
        for face_bit, stack, leaving, shift, fits, after, _, rest, replies in moves:
            proof = self._prove(after, leaving, theirs, rest, replies)
            more, beyond, _, refuted = proof
            if not refuted:
                return self._win(proof, face_bit, shift, fits)
            cells |= beyond << shift if shift > 0 else beyond >> -shift
            lacked = more & stack << _LOSER
            terms |= more ^ lacked | lacked << LAYER

        seen = board & cells
        proof = (terms | self._tail_bit if holds_first_die(seen) else terms, cells, seen, False)
        scarce = mine & _SCARCE
        self._proofs.add(scarce.bit_count(), scarce << 6 | manoeuvres << 2 | heading, proof)
        return proof

    def _win(self, loss: Proof, face_bit: int, shift: int, fits: int) -> Proof:
        """By the move that leads to `loss`."""
        terms, beyond, _, _ = loss
        beyond = beyond << shift if shift > 0 else beyond >> -shift
        return terms | (terms & STACK[face_bit]) << LAYER | face_bit, beyond | fits, 0, True


class Crowd:
    """The search for the hero against all the others as a team. `tail` is as for a `Duel`.

    In a team a spare die can hurt, as it may force its holder to close the loop. So these proofs
    hold only for exactly the same hands.
    """

    def __init__(self, proofs: Proofs, budget: Budget, tail: int, open_ends: bool = False) -> None:
        self._proofs = proofs
        self._budget = budget
        self._tail = tail
        self._open_ends = open_ends
        self._options = options_tables(tail, open_ends)
        self._network = fitted()
        self._duel = Duel(proofs, budget, tail, self._network, open_ends)

    def prove(
        self, board: int, heading: int, hands: tuple[int, ...], hero: int
    ) -> tuple[bool, int]:
        """Whether the holder of `hands[hero]` wins, and the cells that this relies on.

        `hands` are those of the players who are not out, starting with the one to move. The
        last of them wins if the next die closes the loop.
        """
        if len(hands) == 2:
            _, cells, _, mover_wins = self._duel.prove(board, heading, *hands)
            return mover_wins == (hero == 0), cells
        dice = sum(map(int.bit_count, hands))
        key = (*hands, heading, self._tail, hero)
        for _, cells, seen, won in self._proofs.shelves[dice].get(key, ()):
            if board & cells == seen:
                return won, cells
        self._budget.count()
        won, cells = self._search(board, heading, hands, hero)
        self._proofs.add(dice, key, (0, cells, board & cells, won))
        return won, cells

    def _search(
        self, board: int, heading: int, hands: tuple[int, ...], hero: int
    ) -> tuple[bool, int]:
        mine, others, is_hero = hands[0], hands[1:], hero == 0
        cells = _SIDES[heading]
        moves: list[tuple[int, Way, int, int, int, int]] = []
        can_close = False
        for way in options_at(self._options, board, heading, mine).ways:
            shift, passed = (way.shift, 0) if way.shift else follow(board, way.leaving)
            cells |= passed
            if shift:
                after, rest = shifted(board | way.die, shift), without(mine, way.face_bit)
                doubt = self._doubt(after, way.leaving, rest, hands[hero or 1])
                moves.append((doubt, way, shift, passed, after, rest))
            elif not (self._open_ends and is_dead_end(board, passed, way.leaving, self._tail)):
                can_close = True
                if 0 < hero < len(hands) - 1:
                    # Closing the loop makes a team-mate the winner.
                    return False, way.fits | passed
        if not (moves or can_close or is_hero):
            won, beyond = self.prove(board, heading, others, hero - 1)
            return won, cells | beyond

        for _, way, shift, passed, after, rest in sorted(moves):
            won, beyond = self.prove(after, way.leaving, (*others, rest), (hero - 1) % len(hands))
            beyond = shifted(beyond, -shift)
            if won == is_hero:
                return won, beyond | way.fits | passed
            cells |= beyond
        return not is_hero, cells

    def _doubt(self, board: int, heading: int, rest: int, foe: int) -> int:
        replies = options_at(self._options, board, heading, foe).manoeuvres
        return self._network.estimate(board, heading, foe, rest, replies)


class Result(StrEnum):
    WIN = "win"
    LOSS = "loss"
    UNKNOWN = "unknown"


def best_of(moves: Mapping[Move, Result]) -> Result:
    """The result for a player who has these moves."""
    for result in (Result.WIN, Result.UNKNOWN):
        if result in moves.values():
            return result
    return Result.LOSS


class Prover:
    """Walks the opening, hands the rest to a search, and shares out the effort.

    It keeps its proofs, which are true for any seat in any game under the same rules.
    """

    def __init__(self) -> None:
        self._proofs = (Proofs(), Proofs())
        """Without and with open ends."""
        self._openings: dict[tuple[object, ...], bool | list[Placement]] = {}
        """Whether the hero wins, or else the moves that are still to be tried, in order."""

    def attempt(self, position: Position, hero: int, budget: Budget, share: int) -> Result:
        """Whether `hero` wins, if `share` new positions are enough to tell."""
        budget.allow(share)
        try:
            return Result.WIN if self._wins(position, hero, budget) else Result.LOSS
        except Spent:
            return Result.UNKNOWN

    def results(
        self, position: Position, budget: Budget, largest_share: float = inf
    ) -> Iterator[tuple[Move, Result]]:
        """Each move with its result for the mover, as they are proved, until time runs out.

        The moves take turns with growing shares, so that a hard one cannot hide an easy win.
        The first round has no share and needs no time: it finds what is known already.
        """
        waiting = {way.move: after for way, after in ranked(position)}
        share = 0
        while waiting and share <= largest_share and not (share and budget.expired):
            for rank, (move, after) in enumerate(list(waiting.items()), 1):
                result = self.attempt(after, position.mover, budget, share // rank)
                if result is not Result.UNKNOWN:
                    del waiting[move]
                    yield move, result
            share = 2 * share or FIRST_SHARE

    def _wins(self, position: Position, hero: int, budget: Budget) -> bool:
        if position.winner is not None or hero not in position.seats:
            return position.winner == hero
        if position.table.heading is None:
            return self._wins_opening(position, hero, budget)
        board, heading, tail = encoded(position.table)
        place = position.seats.index(hero)
        open_ends = position.table.open_ends
        search = Crowd(self._proofs[open_ends], budget, tail, open_ends)
        return search.prove(board, heading, position.hands, place)[0]

    def _wins_opening(self, position: Position, hero: int, budget: Budget) -> bool:
        table = position.table
        # With no curve left to turn it, one bare row is as good as another.
        matters = table.opening_curve or any(hand & ANY_CURVE for hand in position.hands)
        faces = tuple(way.move.face for _, way in table.dice) if matters else None
        key = (faces, position.hands, position.seats.index(hero), table.open_ends)
        waiting = self._openings.get(key)
        if isinstance(waiting, bool):
            return waiting
        if waiting is None:
            budget.count()
            budget.look()  # An opening position takes as long as dozens of the others.
            if len(self._openings) >= _OPENINGS_KEPT:
                self._openings.clear()
            waiting = self._openings[key] = [way for way, _ in ranked(position)]
        is_hero = position.mover == hero
        while waiting and self._wins(position.after(waiting[0]), hero, budget) != is_hero:
            del waiting[0]
        won = self._openings[key] = bool(waiting) == is_hero
        return won
