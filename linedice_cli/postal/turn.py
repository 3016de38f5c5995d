"""My turn in one game, with lines tried out before a move is made."""

from ..draw.screen import latest_news
from ..draw.view import View
from ..errors import LineDiceError
from ..games.moves import played, typed_items
from ..games.names import Me
from ..games.storage import Change, GameRef, change, load
from ..games.views import tried, view_of
from ..i18n import Message
from ..notation.compare import position_of
from ..notation.record import GameRecord
from ..rules.faces import Move


class Thinking:
    def __init__(self, ref: GameRef, me: Me) -> None:
        self.ref, self.me = ref, me
        self.record = load(ref).record
        self._tries: list[str] = []

    @property
    def is_dealing(self) -> bool:
        return self.record.header.is_dealing

    @property
    def line(self) -> str:
        """All that has been tried, and not taken back."""
        return " ".join(self._tries)

    def seen(self) -> tuple[View, list[Message]]:
        if self._tries:
            trial = tried(self.record, self.me, self.line)
            return trial.view, trial.news
        view = view_of(self.record, self.me)
        return view, latest_news(self.record, view)

    def try_out(self, moves: str) -> None:
        typed_items(self.record, moves)
        tried(self.record, self.me, f"{self.line} {moves}")
        self._tries.append(moves)

    def back(self) -> None:
        if not self._tries:
            raise LineDiceError(Message("turn.nothing-tried"))
        self._tries.pop()

    def play(self, text: str) -> Change:
        """Save the move, or in a sealed deal the join."""

        def edit(record: GameRecord) -> GameRecord:
            if position_of(record) != position_of(self.record):
                self.record, self._tries = record, []
                raise LineDiceError(Message("move.changed-meanwhile"))
            return self._joined(text) if self.is_dealing else self._moved(text)

        return change(self.ref, edit)

    def _moved(self, text: str) -> GameRecord:
        items, number = typed_items(self.record, text), self.record.game.number + 1
        # With a tried line on the screen, a bare move could be meant for either position.
        if self._tries and not (isinstance(items[0], Move) and items[0].number == number):
            raise LineDiceError(Message("turn.still-trying", number=number))
        return played(self.record, items, Me(acting_as=self.record.game.name()))

    def _joined(self, text: str) -> GameRecord:
        from ..games.sealed import joined, remember

        if text.lower() != "join":
            raise LineDiceError(Message("turn.how-to-join"))
        after = joined(self.record, self.me)
        remember(after.header, self.me)
        return after
