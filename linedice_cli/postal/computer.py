"""The computer's side in the games that members start against it at the club desk."""

from collections.abc import Iterator

from ..draw.screen import story
from ..errors import LineDiceError
from ..games.folder import GameEntry
from ..games.moves import played
from ..games.names import Me
from ..games.storage import load
from ..notation.compare import position_of
from ..notation.record import GameRecord
from ..rules.game import Player
from .deciding.decisions import Fate
from .post_room import PostRoom
from .privacy import is_private
from .reports import Played, Report
from .tracking import note_change, sight

COMPUTER = Player("Computer")
_LEVEL, _SECONDS = "medium", 1.0


def computer_seat(entry: GameEntry) -> int | None:
    return next((seat for seat, p in enumerate(entry.players) if p[:2] == COMPUTER[:2]), None)


def play_computer(room: PostRoom) -> Iterator[Report]:
    """In each of the desk's games in which the computer is to move."""
    for entry in room.folder.games_of(COMPUTER.name, only_open=True):
        is_its_turn = entry.status == "playing" and entry.next_seat == computer_seat(entry)
        if is_its_turn and room.me.owns(entry.referee) and len(room.folder.copies(entry.id)) == 1:
            try:
                yield from _computer_move(room, entry)
            except LineDiceError as error:
                yield error.in_file(entry.ref.path)


def _computer_move(room: PostRoom, entry: GameEntry) -> Iterator[Played]:
    from ..analysis.review import computer_move

    game_log, record = room.game_log(entry.id, entry.ref), load(entry.ref).record
    is_held = game_log.row.is_invitation or room.log.kept.count(game=entry.id, fate=Fate.HELD)
    if is_held or not is_private(record.header) or sight(game_log, record, room.now()):
        return
    move = computer_move(record, _LEVEL, _SECONDS, anyway=True)

    def edit(present: GameRecord) -> GameRecord | None:
        is_unchanged = position_of(present) == position_of(record)
        return played(present, [move], Me()) if is_unchanged else None

    result = room.change(entry.ref, edit)
    if result.after is not result.loaded.record:
        note_change(game_log, record, result.after, room.now())
        news = story(result.after, len(record.game.turns))
        yield Played(entry.ref, tuple(news), result.after, room.me)
