"""Who a mail is from, in one game. An address counts, and never a display name."""

from typing import NamedTuple

from ...addresses import same_address
from ...games.names import Me
from ...i18n import Message, Text, listed
from ...notation.parsed import Header
from ...store.contacts import AddressBook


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


def sender_of(
    address: str | None, vouched: str | None, header: Header, me: Me, book: AddressBook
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
    players = header.setup.players
    if seats:
        name = listed((players[seat].name for seat in seats), either=True)
        is_me = me.seat(header) in seats
        return Sender(name, tuple(seats), is_referee, is_me, players[seats[0]].address)
    if is_referee:
        return Sender(Message("who.referee"), (), True, me.referees(header), header.referee)
    return Sender(vouched or address or Message("who.unknown"))


def other_addresses(address: str | None, me: Me, book: AddressBook) -> list[str]:
    """All addresses of the one person who writes from `address`."""
    if me.owns(address):
        return list(me.addresses)
    people = book.sharing(address)
    # An address that a family shares does not say whose other addresses are meant.
    return list(people[0].addresses) if len(people) == 1 else []


def _places_of(addresses: list[str], header: Header) -> tuple[list[int], bool]:
    def is_theirs(address: str | None) -> bool:
        return any(same_address(address, theirs) for theirs in addresses)

    players = enumerate(header.setup.players)
    return [seat for seat, p in players if is_theirs(p.address)], is_theirs(header.referee)
