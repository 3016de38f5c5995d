"""Games whose players do not learn each other's addresses. Only their referee's copy has them."""

from ..notation.parsed import Header
from ..notation.record import GameRecord
from ..rules.game import Player

PRIVATE_TAG = ("Addresses", "private")


def is_private(header: Header) -> bool:
    name, value = PRIVATE_TAG
    return (header.tag(name) or "").lower() == value and not header.seal


def as_seen_from(seat: int, record: GameRecord) -> GameRecord:
    if not is_private(record.header):
        return record
    players = enumerate(record.header.setup.players)
    shown = record.copy()
    _seat(shown, [p if place == seat else p._replace(address=None) for place, p in players])
    return shown


def restore_addresses(theirs: GameRecord, mine: Header) -> None:
    """Fill in what was kept from the sender, so that their copy can be compared with mine."""
    if is_private(mine):
        known = {player.name: player.address for player in mine.setup.players}
        players = theirs.header.setup.players
        _seat(theirs, [p._replace(address=p.address or known.get(p.name)) for p in players])


def _seat(record: GameRecord, players: list[Player]) -> None:
    setup = record.header.setup._replace(players=tuple(players))
    record.header = record.header._replace(setup=setup)
