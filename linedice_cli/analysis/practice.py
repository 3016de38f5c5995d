"""Games at the keyboard: the game in progress, and how the next one starts."""

import datetime
import os
import random
import re
from collections.abc import Callable, Sequence
from itertools import pairwise
from typing import NamedTuple

from ..draw.screen import news_since
from ..engine.solver import Computer, Level, Result, solve
from ..errors import LineDiceError, UsageError
from ..games import creation
from ..games.creation import save_as
from ..games.folder import GameFolder
from ..games.moves import played, taken_back, typed_items
from ..games.names import Me, full_name, games_against
from ..games.storage import GameRef, change
from ..games.views import game_at
from ..i18n import Message
from ..notation.parsed import Header, Item
from ..notation.record import GameRecord
from ..rules.faces import Move
from ..rules.game import Player, Setup, folded
from ..store.settings import Settings
from .explanations import in_words, told
from .reasons import Explainer, Reason
from .review import COVERED, STANDARD_RULES, hides_hands, require_hands, without_review

# A game at the keyboard. Every entry is saved as it is made, so that nothing can be lost.


COMPUTER_NAME = "Computer"
LEVEL_TAG = "Level"


class Hint(NamedTuple):
    sentences: list[Message]
    reason: Reason | None = None


class Session:
    def __init__(
        self,
        ref: GameRef,
        record: GameRecord,
        computers: tuple[str, ...],
        level: str | None,
        seconds: float,
    ) -> None:
        """The computer plays for `computers`, and for any player called Computer or Computer 2."""
        self.ref, self.record, self.seconds = ref, record, seconds
        self.on_undo: Callable[[str, GameRecord], None] = lambda _path, _record: None
        """Is told of each position that is given up."""
        self.computer_seats = computer_seats(record, computers)
        self.stored_level = stored = (record.header.tag(LEVEL_TAG) or "").lower()
        self.level = Level(level or (stored if stored in list(Level) else Level.EASY))
        self._computer = Computer(self.level, seconds, random.Random())

    @property
    def is_computers_turn(self) -> bool:
        return self.record.next_seat in self.computer_seats

    def play(self, text: str) -> list[Message]:
        """Returns what happened."""
        before = self.record.game
        items = typed_items(self.record, text)
        mover = Me(acting_as=before.name())
        _require_one_turn(self.record, items, mover)
        self._save(lambda record: played(record, items, mover))
        return news_since(before, self.record)

    def play_computer(self) -> list[Message]:
        return self.play(str(self._computer.choose(self.record.game)))

    def undo(self) -> None:
        """Back to before the last entry that a person chose."""
        turns = self.record.game.turns
        if all(turns[index].seat in self.computer_seats for index in self.record.chosen()):
            raise LineDiceError(Message("play.nothing-to-undo"))

        def take_back(record: GameRecord) -> GameRecord:
            while True:
                self.on_undo(self.ref.path, record)
                record = taken_back(record, Me())
                if record.next_seat not in self.computer_seats:
                    return record

        self._save(take_back)

    def hint(self) -> Hint:
        require_hands(self.record)
        game = self.record.game
        game.require_playing()
        if not game.legal_moves():
            return Hint([Message("hint.say-out")])
        solution = solve(game, self.seconds, every_move=False)
        if solution.result is Result.WIN:
            move, *guide = solution.line
            return self._explained(Message("hint.wins", die=in_words(move)), move, True, guide)
        best = Computer(Level.HARD, self.seconds / 4, random.Random()).choose(game)
        assert isinstance(best, Move)
        if solution.result is Result.UNKNOWN:
            return Hint([Message("hint.not-proved", die=in_words(best))])
        return self._explained(Message("hint.all-lose", die=in_words(best)), best, False, [])

    def _explained(self, advice: Message, move: Move, wins: bool, guide: list[Move]) -> Hint:
        game = self.record.game
        caveats = [STANDARD_RULES] if game.setup.bluff else []
        if hides_hands(self.record):
            return Hint([advice, COVERED, *caveats])
        reason = Explainer(self.seconds / 2).reason(game, move, wins, guide)
        return Hint([advice, *told(reason, game.seat), *caveats], reason)

    def save_as(self, name: str) -> None:
        """Go on in a new file. The old one stays as it is."""
        path = os.path.expanduser(name if name.lower().endswith(".ldn") else f"{name}.ldn")
        save_as(self.record, path)
        self.ref = GameRef(path)

    def _save(self, edit: Callable[[GameRecord], GameRecord]) -> None:
        def checked(record: GameRecord) -> GameRecord:
            if record.game.turns != self.record.game.turns:
                self.record = record
                raise LineDiceError(Message("play.file-changed"))
            return edit(record)

        self.record = change(self.ref, checked).after


def _require_one_turn(record: GameRecord, items: list[Item], mover: Me) -> None:
    """Several dice on a line must not reach into the next player's turn."""
    dice = [(index, item) for index, item in enumerate(items) if isinstance(item, Move)]
    for (_, die), (index, _) in pairwise(dice):
        game = played(record, items[:index], mover).game
        if not game.is_over and game.seat != record.game.seat:
            message = Message("play.one-at-a-time", move=in_words(die), name=game.name())
            raise LineDiceError(message, code="turn")


def computer_seats(record: GameRecord, names: Sequence[str]) -> set[int]:
    setup = record.header.setup
    seats = {s for s, p in enumerate(setup.players) if re.fullmatch(r"(?i)computer ?\d?", p.name)}
    for name in names:
        seat = setup.seat_of(full_name(name, (player.name for player in setup.players)))
        if seat is None:
            raise UsageError(Message("play.no-such-player", name=name))
        seats.add(seat)
    if seats:
        require_hands(record)
    return seats


# The games that `play` starts: a new one, the next one, or a copy to try again.


def new_game(
    names: Sequence[str], computers: Sequence[str], my_name: str, wishes: creation.GameOptions
) -> GameRecord:
    """With nobody named I play, and whoever is alone plays the computer."""
    people = list(names) or [my_name]
    people += [name for name in computers if folded(name) not in map(folded, people)]
    if len(people) == 1:
        people.append(COMPUTER_NAME)
    return creation.new_record([*map(creation.player_from, people)], wishes)


def next_game(setup: Setup) -> GameRecord:
    """The same players and rules at this keyboard, with the next seat starting."""
    players = [Player(player.name) for player in (*setup.players[1:], setup.players[0])]
    wishes = creation.GameOptions(
        dice=setup.hand_size, bluff=setup.bluff, covered=setup.covered, open_ends=setup.open_ends
    )
    return creation.new_record(players, wishes)


def copy_at(record: GameRecord, number: int) -> GameRecord:
    """A game of its own, just after die `number`: no mail, seal or tournament knows of it."""
    game = game_at(record, number)
    if game.is_over:
        raise LineDiceError(Message("play.over-at", number=number), code="game-over")
    copy = without_review(record).before(len(game.turns))
    tags = [("Date", datetime.date.today().isoformat())]
    tags += [(LEVEL_TAG, level)] if (level := record.header.tag(LEVEL_TAG)) else []
    copy.header = Header(without_addresses(record.header.setup), creation.new_id(), tuple(tags))
    return copy.copy()


def without_addresses(setup: Setup) -> Setup:
    return setup._replace(players=tuple(p._replace(address=None) for p in setup.players))


def saved(
    record: GameRecord, computers: Sequence[str], level: str | None, path: str | None, folder: str
) -> GameRef:
    """At `path`, or under a free name in `folder`. The record keeps the computer's level."""
    if computer_seats(record, computers) and level:
        others = (tag for tag in record.header.tags if tag[0] != LEVEL_TAG)
        record.header = record.header._replace(tags=(*others, (LEVEL_TAG, level)))
    if path:
        creation.save_as(record, path)
    return GameRef(path or creation.save_in(record, folder))


def open_games_against(name: str, me: Me, settings: Settings) -> list[GameRef]:
    folder = GameFolder(settings)
    refs = games_against(name, me, folder)
    return [ref for ref in refs if (entry := folder.entry(ref)) and entry.is_open]
