"""A game's set-up, and its turns, hands, going out and winning."""

import unicodedata
from collections.abc import Callable, Iterable, Iterator
from enum import StrEnum
from functools import cache
from itertools import compress
from typing import NamedTuple

from ..errors import IllegalMoveError, LimitError, LineDiceError, ResultError, SetupError
from ..i18n import Message, listed
from .faces import CURVES, FACES, Departure, Entry, Face, Move, Word, named
from .table import Placement, Table, misfit

ALL_DICE = 36
QUICK_DICE = 10
NAME_LIMIT = 64
RULE_WORDS = ("bluff", "covered", "open-ends")

Hand = tuple[int, ...]
"""How many of each face, in the order of `FACES`."""


def hand_of(faces: Iterable[Face]) -> Hand:
    rolled = list(faces)
    return tuple(rolled.count(face) for face in FACES)


def spell_hand(hand: Hand) -> str:
    return " ".join(f"{count}{face}" for face, count in zip(FACES, hand, strict=True) if count)


def folded(name: str) -> str:
    """The form in which names are compared."""
    if name.isascii():
        return name.lower()
    return unicodedata.normalize("NFC", unicodedata.normalize("NFC", name).casefold())


class Player(NamedTuple):
    name: str
    address: str | None = None
    hand: Hand | None = None


class Setup(NamedTuple):
    players: tuple[Player, ...]
    dice: int | None = None
    """Each player's dice in a game without hands; None for the full share."""
    start: Face | None = None
    bluff: bool = False
    covered: bool = False
    open_ends: bool = False

    @property
    def has_hands(self) -> bool:
        return self.players[0].hand is not None

    @property
    def full_share(self) -> int:
        return ALL_DICE // len(self.players)

    @property
    def hand_size(self) -> int:
        hand = self.players[0].hand
        return sum(hand) if hand else self.dice or self.full_share

    @property
    def rule_words(self) -> list[str]:
        return list(compress(RULE_WORDS, (self.bluff, self.covered, self.open_ends)))

    def seat_of(self, name: str) -> int | None:
        wanted = folded(name)
        for seat, player in enumerate(self.players):
            if folded(player.name) == wanted:
                return seat
        return None

    def rolled(self, size: int, roll: Callable[[], Face]) -> "Setup":
        """With `size` dice rolled for each seat in turn, and then the start die if one is due."""
        players = tuple(
            player._replace(hand=hand_of(roll() for _ in range(size))) for player in self.players
        )
        return self._replace(
            players=players, dice=None, start=roll() if len(players) == 5 else None
        )

    def faults(self, *, dealt: bool = True) -> Iterator[tuple[int | str, LineDiceError]]:
        """What is wrong, each with the seat or the part ("dice", "start", "players") at fault."""
        count = len(self.players)
        if not 2 <= count <= 6:
            message = Message("setup.player-count", players=count)
            yield (6 if count > 6 else "players"), SetupError(message)
            return
        yield from self._name_faults()
        yield from self._hand_faults()
        if self.dice is not None and self.has_hands:
            yield "dice", SetupError(Message("setup.dice-with-hands"))
        elif self.dice is not None and not 1 <= self.dice <= self.full_share:
            yield "dice", SetupError(self.size_rule(self.dice))
        if count == 5 and self.start is None and dealt:
            yield "players", SetupError(Message("setup.start-missing"))
        if count != 5 and self.start is not None:
            yield "start", SetupError(Message("setup.start-not-wanted"))

    def size_rule(self, size: int) -> Message:
        return Message(
            "setup.hand-size", players=len(self.players), most=self.full_share, size=size
        )

    def _name_faults(self) -> Iterator[tuple[int, LineDiceError]]:
        seen = set()
        for seat, (name, _, _) in enumerate(self.players):
            key = folded(name)
            if not name:
                yield seat, SetupError(Message("setup.empty-name"))
            elif len(name) > NAME_LIMIT and len(unicodedata.normalize("NFC", name)) > NAME_LIMIT:
                message = Message("setup.long-name", most=NAME_LIMIT, length=len(name))
                yield seat, LimitError(message)
            elif key in seen:
                yield seat, SetupError(Message("setup.same-name", name=name))
            seen.add(key)

    def _hand_faults(self) -> Iterator[tuple[int, LineDiceError]]:
        first = self.players[0]
        for seat, player in enumerate(self.players):
            if (player.hand is None) != (first.hand is None):
                having, lacking = (first, player) if first.hand else (player, first)
                message = Message("setup.some-hands", having=having.name, lacking=lacking.name)
                yield seat, SetupError(message)
            elif player.hand and first.hand:
                size = sum(player.hand)
                if size != sum(first.hand):
                    message = Message(
                        "setup.unequal-hands",
                        name=player.name,
                        count=size,
                        first=first.name,
                        first_size=sum(first.hand),
                    )
                    yield seat, SetupError(message)
                elif not 1 <= size <= self.full_share:
                    yield seat, SetupError(self.size_rule(size))


class Ending(StrEnum):
    LOOP = "loop"
    RESIGNATION = "resignation"
    SABOTAGE = "sabotage"
    LAST_STANDING = "last-standing"
    FORFEIT = "forfeit"
    UNRECORDED = "unrecorded"


class Victory(NamedTuple):
    winner: int
    ending: Ending


class Turn(NamedTuple):
    """An entry in canonical spelling, and whose it was."""

    seat: int
    """For a departure, the one who leaves."""
    entry: Entry
    number: int
    """How many dice the players had laid once it was played."""
    forced: bool = False

    @property
    def is_forfeit(self) -> bool:
        return isinstance(self.entry, Departure) and self.entry.is_forfeit


# Turns recur from game to game, and looking one up is quicker than making it.
_turn = cache(Turn)


class GameState:
    """A game under way. `play` checks an entry and adds the `out`s that it forces."""

    __slots__ = ("active", "cancelled", "hands", "laid", "left", "number", "outcome", "seat",
                 "setup", "table", "turns")  # fmt: skip

    def __init__(self, setup: Setup) -> None:
        """`setup` must be free of faults."""
        size = setup.hand_size
        self.setup = setup
        self.table = Table(setup.open_ends)
        self.hands = [
            {face: count for face, count in zip(FACES, hand, strict=True) if count}
            if hand
            else dict.fromkeys(FACES, size)
            for _, _, hand in setup.players
        ]
        """The faces that each seat can still lay. Without hands: any, while it has dice."""
        self.left = [size] * len(setup.players)
        self.active = list(range(len(setup.players)))
        """The seats that are not out."""
        self.seat = 0
        """The seat to move, unless the game is over."""
        self.number = 0
        self.turns: list[Turn] = []
        self.laid: list[Turn] = []
        """The turns whose die is on the table: not the start die, nor a challenged one."""
        self.outcome: Victory | None = None
        self.cancelled: str | None = None
        """The reason, if the game was called off. It then has no outcome."""
        if setup.start:
            self.table.lay(self.table.options[setup.start][0])
            self._force_outs()

    @property
    def is_over(self) -> bool:
        return self.outcome is not None or self.cancelled is not None

    @property
    def is_result_alone(self) -> bool:
        return self.outcome is not None and self.outcome.ending is Ending.UNRECORDED

    def name(self, seat: int | None = None) -> str:
        """The name of `seat`, by default of the player to move."""
        return self.setup.players[self.seat if seat is None else seat].name

    def legal_placements(self) -> list[Placement]:
        if self.is_over:
            return []
        hand = self.hands[self.seat]
        return [way for face, ways in self.table.options.items() if face in hand for way in ways]

    def legal_moves(self) -> list[Move]:
        """The dice that may honestly be laid, in canonical spelling."""
        return [way.move for way in self.legal_placements()]

    def before(self, turn_count: int) -> "GameState":
        """A new game with the first `turn_count` turns, and the `out`s that they force.

        A cancellation and a result alone come after every turn, so only `copy` has them.
        """
        game = GameState(self.setup)
        for turn in self.turns[:turn_count]:
            if not turn.forced:
                game.play(turn.entry)
        return game

    def copy(self) -> "GameState":
        game = self.before(len(self.turns))
        game.outcome, game.cancelled = self.outcome, self.cancelled
        return game

    def after_die(self, number: int) -> "GameState":
        """A new game as this one was just after die `number`; 0 is the start."""
        if number == 0:
            return self.before(0)
        return self.before(1 + [turn.number for turn in self.turns].index(number))

    def play(self, entry: Entry) -> None:
        """Play for the player to move. An `IllegalMoveError` leaves the game as it was."""
        try:
            if isinstance(entry, Move):
                self._lay(entry)
            elif entry is Word.CHALLENGE:
                self._challenge()
            elif isinstance(entry, Departure):
                self._depart(entry)
            else:
                self._give_up(entry)
        except IllegalMoveError as error:
            error.game = self
            raise
        if not self.outcome and self.table.options.keys().isdisjoint(self.hands[self.seat]):
            self._force_outs()

    def cancel(self, reason: str) -> None:
        """Call the game off."""
        self.require_playing()
        self.cancelled = reason

    def declare_winner(self, name: str) -> None:
        """End a game that has no hands and no turns with its result alone."""
        self.require_playing()
        seat = self.setup.seat_of(name)
        if seat is None:
            raise ResultError(self._no_such_player(name))
        self.outcome = Victory(seat, Ending.UNRECORDED)

    def require_playing(self) -> None:
        if self.outcome:
            message = Message("move.game-is-won", winner=self.name(self.outcome.winner))
            raise IllegalMoveError(message, code="game-over", game=self)
        if self.cancelled is not None:
            raise IllegalMoveError(Message("move.game-is-cancelled"), code="game-over", game=self)

    def _lay(self, move: Move) -> None:
        face, direction, like, number = move
        if like:
            self._require_bluff_rule()
        if self.outcome or self.cancelled is not None:
            self.require_playing()
        if number is not None and number != self.number + 1:
            message = Message("move.wrong-number", next=self.number + 1, written=number)
            raise IllegalMoveError(message, code="number")
        seat, table = self.seat, self.table
        hand = self.hands[seat]
        if face not in hand:
            lack = Message("move.not-in-hand", name=self.name(), die=named(face))
            lack = lack if hand else Message("move.no-dice-left", name=self.name())
            raise IllegalMoveError(lack, code="not-in-hand")

        ways = table.options.get(like or face, ())
        if direction and not table.ignores_direction(like or face):
            ways = tuple(way for way in ways if way.leaving is direction)
        if len(ways) != 1:
            raise misfit(table, move)
        played = ways[0].move
        if like:
            self._check_bluff(face, like)
            played = Move(face, played.direction, like)

        table.lay(ways[0])
        self.left[seat] -= 1
        hand[face] -= 1
        if not self.left[seat]:
            hand.clear()
        elif not hand[face]:
            del hand[face]
        self.number += 1
        turn = _turn(seat, played, self.number)
        self.turns.append(turn)
        self.laid.append(turn)
        if table.is_loop:
            self.outcome = Victory(self._loop_winner(), Ending.LOOP)
        else:
            active = self.active
            self.seat = active[active.index(seat) + 1 - len(active)]

    def _loop_winner(self) -> int:
        """Whoever laid the die before; if they have left, the seat before the one that closed."""
        earlier = self.laid[-2].seat
        return earlier if earlier in self.active else self.active[self.active.index(self.seat) - 1]

    def _require_bluff_rule(self) -> None:
        if not self.setup.bluff:
            raise IllegalMoveError(Message("bluff.no-rule"), code="bluff")

    def _require_no_legal_move(self, refusal: Message) -> None:
        if self.setup.has_hands and self.legal_placements():
            raise IllegalMoveError(refusal, code="must-play")

    def _check_bluff(self, face: Face, like: Face) -> None:
        self._require_no_legal_move(Message("move.must-play-not-bluff", name=self.name()))
        if face is like or face not in CURVES or like not in CURVES:
            raise IllegalMoveError(Message("bluff.needs-curves"), code="bluff")

    def _challenge(self) -> None:
        self._require_bluff_rule()
        self.require_playing()
        last = self.laid[-1] if self.laid else None
        if last is None or last.number != self.number:
            raise IllegalMoveError(Message("bluff.nothing-to-challenge"), code="bluff")
        bluff = last.entry
        if not isinstance(bluff, Move) or not bluff.like:
            raise IllegalMoveError(Message("bluff.honest-die", number=last.number), code="bluff")

        self.table = self.before(self.turns.index(last)).table
        self.laid.pop()
        self.left[last.seat] += 1
        hand = self.hands[last.seat]
        hand[bluff.face] = hand.get(bluff.face, 0) + 1
        self.turns.append(Turn(self.seat, Word.CHALLENGE, self.number))
        if last.seat in self.active:
            self._remove(last.seat)

    def _give_up(self, word: Word) -> None:
        self.require_playing()
        if word is Word.OUT:
            self._require_no_legal_move(Message("move.must-play-not-out", name=self.name()))
        self.turns.append(Turn(self.seat, word, self.number))
        self._remove(self.seat, Ending.RESIGNATION if word is Word.RESIGN else None)

    def _depart(self, departure: Departure) -> None:
        self.require_playing()
        seat = self._seat_still_in(departure.name)
        if seat == self.seat and not departure.is_forfeit:
            self._give_up(Word.RESIGN)
            return
        self.turns.append(Turn(seat, departure._replace(name=self.name(seat)), self.number))
        self._remove(seat, Ending.FORFEIT if departure.is_forfeit else Ending.RESIGNATION)

    def _seat_still_in(self, name: str) -> int:
        seat = self.setup.seat_of(name)
        if seat is None:
            raise IllegalMoveError(self._no_such_player(name), code="player")
        if seat not in self.active:
            raise IllegalMoveError(Message("player.is-out", name=self.name(seat)), code="player")
        return seat

    def _no_such_player(self, name: str) -> Message:
        names = listed(player.name for player in self.setup.players)
        return Message("player.unknown", name=name[:80], names=names)

    def _force_outs(self) -> None:
        while not (self.setup.bluff or self.outcome or self.legal_placements()):
            self.turns.append(Turn(self.seat, Word.OUT, self.number, forced=True))
            self._remove(self.seat)

    def _remove(self, seat: int, ending: Ending | None = None) -> None:
        position = self.active.index(seat)
        del self.active[position]
        if seat == self.seat:
            self.seat = self.active[position % len(self.active)]
        if len(self.active) == 1:
            standing = Ending.LAST_STANDING if self.table.options else Ending.SABOTAGE
            self.outcome = Victory(self.seat, ending or standing)
