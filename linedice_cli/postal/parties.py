"""Who is who in a mailed game: who writes, who reads, and who a mail is from.

An address counts, and never a display name.
"""

from collections.abc import Callable
from typing import TYPE_CHECKING, NamedTuple

from ..addresses import address_key, same_address, untagged
from ..draw.view import ONLOOKER
from ..games.names import Me
from ..i18n import Message, Text, listed
from ..notation.compare import chosen_turns
from ..notation.parsed import Header
from ..notation.record import GameRecord
from ..rules.game import Player, Setup

if TYPE_CHECKING:
    from ..games.folder import GameEntry
    from ..store.contacts import AddressBook

COMPUTER = Player("Computer")
PRIVATE_TAG = ("Addresses", "private")
"""Its players do not learn each other's addresses. Only their referee's copy has them."""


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


class Sender(NamedTuple):
    name: Text
    seats: tuple[int, ...] = ()
    """Several, where players share an address."""
    is_referee: bool = False
    is_me: bool = False
    address: str | None = None
    """As the game has it."""

    @property
    def takes_part(self) -> bool:
        return bool(self.seats) or self.is_referee


def header_of(entry: "GameEntry") -> Header:
    """As much of a game's header as says who is who, and how long they have."""
    tags = {"Referee": entry.referee, "Days": entry.days, "Leave": entry.leave}
    given = tuple((name, str(text)) for name, text in tags.items() if text is not None)
    return Header(Setup(entry.players), entry.id, given)


def computer_seat(players: tuple[Player, ...]) -> int | None:
    return next((seat for seat, player in enumerate(players) if player[:2] == COMPUTER[:2]), None)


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


def sender_of(
    address: str | None, vouched: str | None, header: Header, me: Me, book: "AddressBook"
) -> Sender:
    """`vouched` is the name that the user has given, which counts in place of the address."""
    if vouched:
        named = Me(acting_as=vouched)
        seat = named.seat(header)
        seats, is_referee = ([] if seat is None else [seat]), named.referees(header)
    else:
        seats, is_referee = _places_of([address or ""], header)
        if not (seats or is_referee):
            seats, is_referee = _places_of(other_addresses(address, me, book), header)
        my_seat = me.seat(header)
        if not seats and my_seat is not None and not me.acting_as and me.owns(address):
            seats = [my_seat]
        if address and not (seats or is_referee or me.owns(address) or book.sharing(address)):
            seats, is_referee = _places_of([address], header, untagged)
            # Two players whose addresses differ only by their tags are two people.
            if len({address_key(header.setup.players[seat].address or "") for seat in seats}) > 1:
                seats = []
    players = header.setup.players
    if seats:
        name = listed((players[seat].name for seat in seats), either=True)
        is_me = me.seat(header) in seats
        return Sender(name, tuple(seats), is_referee, is_me, players[seats[0]].address)
    if is_referee:
        return Sender(Message("who.referee"), (), True, me.referees(header), header.referee)
    return Sender(vouched or address or Message("who.unknown"))


def other_addresses(address: str | None, me: Me, book: "AddressBook") -> list[str]:
    """All addresses of the one person who writes from `address`."""
    if me.owns(address):
        return list(me.addresses)
    people = book.sharing(address)
    # An address that a family shares does not say whose other addresses are meant.
    return list(people[0].addresses) if len(people) == 1 else []


def _places_of(
    addresses: list[str], header: Header, key: Callable[[str], str] = address_key
) -> tuple[list[int], bool]:
    keys = set(map(key, addresses))

    def is_theirs(address: str | None) -> bool:
        return bool(address and key(address) in keys)

    players = enumerate(header.setup.players)
    return [seat for seat, p in players if is_theirs(p.address)], is_theirs(header.referee)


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
