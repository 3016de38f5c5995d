"""What one player may see of a game. Every screen and mail takes its facts from here."""

from collections.abc import Iterable
from typing import NamedTuple

from ..i18n import Message, Text, listed
from ..rules.faces import (
    CURVES,
    DIRECTION_WORDS,
    FACE_WORDS,
    FACES,
    Departure,
    Direction,
    Face,
    Move,
    Word,
    named,
)
from ..rules.game import Ending, GameState, Turn
from ..rules.table import misfit

ONLOOKER = -1
"""A viewer who holds no dice."""


class Offer(NamedTuple):
    """A legal move."""

    move: Move
    leaving: Direction
    leads: Message | None
    """Where the path goes on; None for the first die, which decides nothing."""
    closes_loop: bool

    @property
    def words(self) -> Message:
        return FACE_WORDS[self.move.face]

    def described(self) -> Message:
        """`up-left, leads up`."""
        effect = Message("offer.closes-the-loop") if self.closes_loop else self.leads
        return Message("offer.described", words=self.words, effect=effect) if effect else self.words


class View:
    """`viewer` is a seat, by default that of the player to move. `uncovered` shows every hand."""

    def __init__(
        self, game: GameState, viewer: int | None = None, *, uncovered: bool = False
    ) -> None:
        self.game = game
        self.viewer = game.seat if viewer is None else viewer
        self._is_open = uncovered or not game.setup.covered or game.is_over

    def sees(self, seat: int) -> bool:
        return self._is_open or seat == self.viewer or not self.game.setup.has_hands

    def hand(self, seat: int) -> dict[Face, int] | None:
        """The dice that `seat` has left; None if they are covered or were never noted."""
        return self.game.hands[seat] if self.game.setup.has_hands and self.sees(seat) else None

    def offers(self) -> list[Offer] | None:
        """The legal moves; None if they would give away covered dice."""
        if not self.sees(self.game.seat):
            return None
        table = self.game.table
        return [
            Offer(
                way.move,
                way.leaving,
                Message("offer.leads", to=DIRECTION_WORDS[way.leaving]) if table.dice else None,
                table.closes_loop(way),
            )
            for way in self.game.legal_placements()
        ]

    def misfits(self) -> list[tuple[Face, Text]]:
        """The other faces in the hand of the player to move, each with why it cannot be laid."""
        game = self.game
        if game.is_over or not self.sees(game.seat):
            return []
        return [
            (face, misfit(game.table, Move(face)).text)
            for face in FACES
            if face in game.hands[game.seat] and face not in game.table.options
        ]

    def spoken_options(self) -> list[tuple[str, Message]]:
        """What the player to move may say under the bluff rule, each with when to say it."""
        game = self.game
        if game.is_over or not game.setup.bluff or not self.sees(game.seat):
            return []
        options = []
        if not game.legal_placements():
            options.append(("out", Message("offer.out")))
            held = [face for face in CURVES if face in game.hands[game.seat]]
            fitting = [ways[0].move for f, ways in game.table.options.items() if f in CURVES]
            options += [
                (f"{held[0]}={like}", Message("offer.bluff", like=FACE_WORDS[like.face]))
                for like in fitting
                if held
            ]
        # Offered for every curve, so that the offer does not tell a bluff from an honest die.
        last = game.laid[-1] if game.laid else None
        is_curve = last and isinstance(last.entry, Move) and last.entry.face in CURVES
        if last and is_curve and last.number == game.number:
            options.append(("challenge", Message("offer.challenge", number=last.number)))
        return options

    def status(self) -> Message:
        """Who is next, or who won and how."""
        game = self.game
        if game.cancelled:
            return Message("status.cancelled", reason=game.cancelled)
        if game.cancelled is not None:
            return Message("status.cancelled-without-reason")
        if not game.outcome:
            return Message("status.next", name=game.name(), number=game.number + 1)
        winner = game.name(game.outcome.winner)
        last = game.name(game.turns[-1].seat) if game.turns else ""
        match game.outcome.ending:
            case Ending.LAST_STANDING:
                return Message("status.last-standing", winner=winner)
            case Ending.SABOTAGE:
                return Message("status.sabotage", winner=winner)
            case Ending.LOOP:
                return Message("status.loop", winner=winner, loser=last)
            case Ending.RESIGNATION:
                return Message("status.resignation", winner=winner, loser=last)
            case Ending.FORFEIT:
                return Message("status.forfeit", winner=winner, loser=last)
            case Ending.UNRECORDED:
                return Message("status.unrecorded", winner=winner)

    @staticmethod
    def named(turn: Turn) -> str:
        """`4.DR` or `resign`. A bluff is named as the curve that it lies like."""
        if isinstance(entry := turn.entry, Move):
            return f"{turn.number}.{Move(entry.shown, entry.direction)}"
        return str(entry)

    def told(self, turn: Turn) -> Message:
        """A turn as a sentence."""
        game, entry = self.game, turn.entry
        name = game.name(turn.seat)
        if isinstance(entry, Move):
            return Message("story.laid", name=name, die=named(entry.shown, self.named(turn)))
        if entry is Word.CHALLENGE:
            bluffer = next(game.name(t.seat) for t in game.turns if t.number == turn.number)
            return Message("story.challenged", name=name, number=turn.number, bluffer=bluffer)
        if turn.is_forfeit:
            return Message("story.forfeited", name=name)
        if entry is Word.RESIGN or isinstance(entry, Departure):
            return Message("story.resigned", name=name)
        return Message("story.out", name=name)

    def trusted(self) -> Message | None:
        """What a game without hands gives no way to check."""
        game = self.game
        if game.setup.has_hands or game.is_result_alone:
            return None
        kinds = [Message("trust.dice")]
        if outs := sum(turn.entry is Word.OUT and not turn.forced for turn in game.turns):
            kinds.append(Message("trust.outs", count=outs))
        if game.setup.bluff:
            kinds.append(Message("trust.bluffs"))
        return Message("trust.no-hands", kinds=listed(kinds))


def why_out(game: GameState, seat: int) -> Message:
    """`seat` must be out."""
    index = max(index for index, turn in enumerate(game.turns) if turn.seat == seat)
    turn, name = game.turns[index], game.name(seat)
    if isinstance(turn.entry, Move):
        return Message("out.bluff-caught", name=name, number=turn.number)
    if turn.entry is not Word.OUT:
        return View(game).told(turn)
    if not game.left[seat]:
        return Message("out.no-dice", name=name)
    fitting = game.before(index).table.options
    if not fitting:
        return Message("out.dead-end", name=name)
    faces = listed((named(face) for face in FACES if face in fitting), either=True)
    return Message("out.none-fits", name=name, faces=faces)


def with_reasons(story: Iterable[Message], game: GameState) -> list[Message]:
    """The story, in which each `out` says why. `game` has come at least as far."""
    seats = {game.name(seat): seat for seat in range(len(game.left))}
    return [
        why_out(game, seats[str(line.arguments["name"])]) if line.id == "story.out" else line
        for line in story
    ]
