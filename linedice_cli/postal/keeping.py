"""Mail that is kept in the log: held for me, early, or asked about."""

import os

from ..errors import LineDiceError
from ..games.storage import GameRef
from ..store.game_log import GameLog
from ..store.log_rows import Kept
from ..store.mail_log import MailLog
from .deciding.arrivals import Arrival
from .deciding.clocks import DAY
from .deciding.decisions import Fate

_EARLY_SECONDS = 90 * DAY
_MOST_FOR_A_GAME = {Fate.EARLY: 50, Fate.ASKED: 10}
_MOST_EARLY = 500
# Of mail from nobody in the game. That of its players is never dropped.
_MOST_HELD_FROM_STRANGERS = 20


def kept_name(game: str | None, ref: GameRef | None) -> str:
    """What mail is kept under: the game's id, or the file of a game that has none."""
    return game or (os.path.abspath(ref.path) if ref else "-")


def keep(log: MailLog, row: Kept) -> None:
    with log.transaction():
        others = log.kept.all(game=row.game, copy=row.copy)
        for other in others:
            if other.mail.get("envelope") == row.mail["envelope"]:
                row = row._replace(id=other.id, time=other.time)
        log.kept.put(row)
        alike = log.kept.all(game=row.game, copy=row.copy, fate=row.fate)
        if row.fate == Fate.HELD:
            surplus = [one for one in alike if one.address == ""][:-_MOST_HELD_FROM_STRANGERS]
        else:
            surplus = alike[: -_MOST_FOR_A_GAME[Fate(row.fate)]]
        if row.fate == Fate.EARLY:
            early = log.kept.all(fate=Fate.EARLY)
            surplus += [one for one in early if one.time < row.time - _EARLY_SECONDS]
            surplus += early[:-_MOST_EARLY]
        for one in surplus:
            log.kept.drop(id=one.id)


def release(log: MailLog, row: Kept, game_log: GameLog | None, now: float) -> None:
    """Its sender's clock has stood still for as long as it was held."""
    with log.transaction():
        log.kept.drop(id=row.id)
        if row.fate != Fate.HELD or not (game_log and row.address):
            return
        reader = game_log.reader(row.address)
        # Where two are held at once, the time from the second's arrival counts when that is let go.
        others = log.kept.all(game=row.game, fate=Fate.HELD, address=row.address)
        until = min([now, *(other.time for other in others)])
        if reader.since is not None:
            stood = max(0, until - max(row.time, reader.since))
            game_log.note_clock(row.address, paused=stood)


def arrival_in(row: Kept) -> Arrival | None:
    """None if the row is damaged."""
    try:
        return Arrival.restored(row.mail)
    except (LineDiceError, ValueError, TypeError, LookupError, AttributeError):
        return None
