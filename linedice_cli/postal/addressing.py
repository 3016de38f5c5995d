"""Who a game's mail comes from, who gets it, and where replies go."""

from typing import TYPE_CHECKING, NamedTuple

from ..addresses import address_key, same_address
from ..draw.view import ONLOOKER
from ..games.names import Me
from ..i18n import Message, Text
from ..notation.compare import chosen_turns
from ..notation.parsed import Header
from ..notation.record import GameRecord
from ..rules.game import Setup

if TYPE_CHECKING:
    from ..games.folder import GameEntry


class Party(NamedTuple):
    name: str
    """Empty for a referee whose name is not known."""
    address: str | None
    seat: int = ONLOOKER

    @property
    def key(self) -> str:
        return address_key(self.address or "")

    @property
    def called(self) -> Text:
        return self.name or Message("who.referee")


def header_of(entry: "GameEntry") -> Header:
    """As much of a game's header as says who is who, and how long they have."""
    tags = {"Referee": entry.referee, "Days": entry.days, "Leave": entry.leave}
    given = tuple((name, str(text)) for name, text in tags.items() if text is not None)
    return Header(Setup(entry.players), entry.id, given)


def writer_of(header: Header, me: Me, *, by_account: bool = False) -> Party:
    """Me, in my seat if I have one. Mail leaves my account only from one of my own addresses."""
    seat = me.seat(header)
    if seat is not None:
        party = Party(header.setup.players[seat].name, header.setup.players[seat].address, seat)
    elif me.referees(header):
        party = Party(me.name or "", header.referee)
    else:
        party = Party(me.name or "", None)
    must_be_mine = by_account or not me.acting_as
    if must_be_mine and me.addresses and not me.owns(party.address):
        return party._replace(address=me.addresses[0])
    return party


def guessed_writer(record: GameRecord, undone_seat: int | None = None) -> Party:
    """Where nothing says who I am: whoever acted last, and in a new game the referee."""
    header = record.header
    has_begun = record.chosen() or (header.seal and header.seal.parts) or undone_seat is not None
    if header.referee and not has_begun:
        return Party("", header.referee)
    seat = _last_to_act(record) if undone_seat is None else undone_seat
    return Party(header.setup.players[seat].name, header.setup.players[seat].address, seat)


def readers_of(header: Header, next_seat: int | None, writer: Party) -> list[Party]:
    """Everybody else who has an address, once each. A shared one stands for the player to move."""
    parties = [
        Party(player.name, player.address, seat)
        for seat, player in enumerate(header.setup.players)
        if seat != writer.seat
    ]
    parties.sort(key=lambda party: party.seat != next_seat)
    if not same_address(header.referee, writer.address):
        parties.append(Party("", header.referee))
    by_address: dict[str, Party] = {}
    for party in parties:
        if party.address:
            by_address.setdefault(party.key, party)
    return list(by_address.values())


def reply_addresses(record: GameRecord, writer: Party) -> list[str]:
    """The referee's, else the writer's; an outsider's mail is answered to the other players."""
    if record.header.referee:
        return [record.header.referee]
    if writer.seat != ONLOOKER:
        return [writer.address] if writer.address else []
    readers = readers_of(record.header, record.next_seat, writer)
    return [party.address for party in readers if party.address and party.seat != record.next_seat]


def _last_to_act(record: GameRecord) -> int:
    if turns := chosen_turns(record):
        last = turns[-1]
        # A forfeit is entered by somebody who is still in.
        return record.game.seat if last.is_forfeit else last.seat
    seal, count = record.header.seal, len(record.header.setup.players)
    if not seal or not seal.parts:
        return 0
    if record.header.is_dealing:
        return ((record.next_seat or 0) - 1) % count
    name = next(part.name for part in seal.parts if part.rank == count - 1)
    return record.header.setup.seat_of(name) or 0
