"""How each of my games stands by mail: who lacks its position, and whose clock runs."""

from collections.abc import Iterator
from functools import cached_property

from ..club.rounds import is_held_back
from ..errors import LineDiceError
from ..games.folder import GameEntry
from ..games.storage import load
from ..i18n import Message
from ..notation.compare import chosen_turns, positions
from ..notation.record import GameRecord
from ..store.game_log import GameLog
from .addressing import Party, header_of, readers_of, writer_of
from .deadlines import clock_of
from .deciding.clocks import Clock
from .post_room import PostRoom
from .reports import Concern
from .tracking import loss_concern, note_position, remembered_game


class PostalGame:
    """It goes by the index and the log, and opens the file only if those disagree."""

    def __init__(self, room: PostRoom, entry: GameEntry, game_log: GameLog | None) -> None:
        self.room, self.entry, self.game_log = room, entry, game_log
        self.header = header_of(entry)
        self.me = room.me_in(game_log)
        self.my_seat = self.me.seat(self.header)
        self.writer = writer_of(self.header, self.me, by_account=room.is_serving)

    @cached_property
    def record(self) -> GameRecord:
        return load(self.entry.ref).record

    @property
    def is_mine(self) -> bool:
        return self.entry.status != "invalid" and self.me.takes_part(self.header)

    @property
    def is_invitation(self) -> bool:
        return bool(self.game_log and self.game_log.row.is_invitation)

    @property
    def is_held_back(self) -> bool:
        """Its round has not started, and I have not sent it by hand."""
        return not (self.game_log and self.game_log.row.is_met) and is_held_back(
            self.entry.ref.path
        )

    @property
    def may_cause_mail(self) -> bool:
        return self.is_mine and not (self.is_invitation or self.is_held_back)

    def obstacle(self) -> Concern | None:
        """Why mail cannot go by this file. Otherwise the log now knows its position."""
        entry, game_log = self.entry, self.game_log
        twins = self.room.folder.copies(entry.id) if entry.id else []
        if len(twins) > 1:
            return Concern(
                Message("concern.twins", files=tuple(map(str, twins))), twins[0], entry.id
            )
        if game_log and entry.status != "invalid" and game_log.row.position != entry.position:
            if remembered := remembered_game(game_log, self.record):
                return loss_concern(entry.ref, self.record, remembered)
            note_position(game_log, self.record, self.room.now())
        return None

    def behind(self) -> list[Party]:
        """Those who should get the position, and are not known to have it."""
        game_log = self.game_log
        if not self.entry.is_open and (not game_log or game_log.row.is_settled):
            return []
        if game_log and self._lacking():
            game_log.read_journal()
        lacking = self._lacking()
        try:
            return [party for party in lacking if not self._made_it(party)]
        except LineDiceError:
            return lacking

    def clock(self) -> Clock | None:
        entry = self.entry
        if not (self.game_log and entry.days) or self.is_invitation:
            return None
        return clock_of(self.game_log, self.header, entry.next_seat, entry.position, self.my_seat)

    def settle_if_done(self) -> None:
        """A finished game of which nobody is owed anything is never looked at again."""
        game_log = self.game_log
        if game_log and not self.entry.is_open and not game_log.row.is_settled:
            is_owed = self.is_mine and (
                self.behind() or self.room.log.owed.count(copy=game_log.copy)
            )
            game_log.change(is_settled=not is_owed or self.is_invitation)

    def _lacking(self) -> list[Party]:
        readers = self.game_log.readers() if self.game_log else {}
        return [
            party
            for party in readers_of(self.header, self.entry.next_seat, self.writer)
            if party.key not in readers or readers[party.key].position != self.entry.position
        ]

    def _made_it(self, party: Party) -> bool:
        """Nobody is sent their own move, unless it ends the game or I am their referee."""
        entry, game_log = self.entry, self.game_log
        if entry.status != "playing" or party.seat == entry.next_seat:
            return False
        turns = chosen_turns(self.record)
        if self.me.referees(self.header) or not turns or turns[-1].is_forfeit:
            return False
        if turns[-1].seat != party.seat:
            return False
        if not game_log:
            return True
        had = game_log.reader(party.key).position
        is_entered = self.room.log.entered.count(copy=game_log.copy, position=entry.position)
        return not is_entered and (had is None or had in map(str, positions(self.record)))


def postal_games_of(room: PostRoom, *, start_logs: bool = False) -> Iterator[PostalGame]:
    """Of the open games, and of the finished ones for which mail or an answer may be owed."""
    unsettled = {row.game for row in room.log.copies.all(is_settled=False)}
    unsettled.update(row.game for row in room.log.kept.all())
    unsettled.update(room.log.invitations())
    entries = room.folder.open_entries()
    unsettled.difference_update(entry.id for entry in entries)
    entries += [entry for game in sorted(unsettled) for entry in room.folder.with_id(game)]
    for entry in entries:
        game_log = room.known_log(entry.id, entry.ref)
        postal_game = PostalGame(room, entry, game_log)
        has_readers = entry.referee or any(player.address for player in entry.players)
        if start_logs and not game_log and entry.id and has_readers and postal_game.is_mine:
            postal_game.game_log = room.game_log(entry.id, entry.ref)
        yield postal_game
