"""The address book at work: the changes that the user asks for, and its part in a new game.

Each change is made whole or not at all.
"""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from ..addresses import same_address
from ..errors import LimitError, LineDiceError, UsageError
from ..games.creation import ADDRESS, player_from, with_address
from ..games.names import Me, fitting
from ..i18n import Message, listed
from ..notation.record import writable
from ..rules.game import NAME_LIMIT, Player, Setup, folded
from ..store.contacts import AddressBook, Person, changing_people, meet


class Amendment(NamedTuple):
    """What to do to each person who is named."""

    language: str | None = None
    remove: bool = False
    rename: str | None = None
    same_as: str | None = None
    """The name or address of the person whose address this is."""
    namesake: bool = False
    """Add a second person of a known name, and not a second address."""


class Imported(NamedTuple):
    added: int
    changed: int
    notes: list[Message]


def amend(typed: Iterable[str], amendment: Amendment) -> list[Message]:
    """Each text is a name, an address, or `Name <address>`. Returns what was done."""
    with changing_people() as people:
        change = _remove if amendment.remove else _enter
        return [news for text in typed for news in change(people, text, amendment)]


def import_people(members: list[Person]) -> Imported:
    """People are known by address. A known name at a new address is another person."""
    added, changed, notes = 0, 0, []
    with changing_people() as people:
        book, listed_now = AddressBook(people), AddressBook(members)
        place_of = {person: index for index, person in enumerate(people)}
        for member in members:
            known = _known_as(member, book, listed_now)
            if known is None or known not in place_of:
                added += 1
                people.append(member)
                if namesakes := book.by_name(member.name):
                    notes.append(_second_of_a_name(member, namesakes[0]))
                continue
            person = known._replace(name=member.name, language=member.language or known.language)
            for address in member.addresses:
                person = person.with_address(address)
            people[place_of.pop(known)] = person
            changed += person != known
            if person.name != known.name:
                notes.append(Message("people.renamed", old=known.name, new=person.name))
    return Imported(added, changed, notes)


def people_meant_by(text: str, book: AddressBook) -> list[Person]:
    name, address = _parsed(text)
    found = book.sharing(address) if address else list(book.people)
    if found := _called(name, found) if name else found:
        return found
    if not address and ("<" in name or "@" in name):
        raise LineDiceError(Message("people.malformed", text=name))
    if not address:
        raise LineDiceError(Message("people.unknown-name", name=name))
    raise LineDiceError(Message("people.unknown", text=text))


def _called(name: str, people: Sequence[Person]) -> list[Person]:
    """Those of this name, or else of this first name."""
    names = set(fitting(name, (person.name for person in people)))
    return [person for person in people if person.name in names]


def _known_as(member: Person, book: AddressBook, members: AddressBook) -> Person | None:
    there = [person for address in member.addresses for person in book.sharing(address)]
    named = [person for person in there if folded(person.name) == folded(member.name)]
    is_alone = all(len(members.sharing(address)) == 1 for address in member.addresses)
    if not named and is_alone and len(set(there)) == 1 and not members.by_name(there[0].name):
        return there[0]
    return named[0] if named else None


def _second_of_a_name(person: Person, other: Person) -> Message:
    old, new = other.addresses[0], person.addresses[0]
    return Message("people.second-of-a-name", name=person.name, old=old, new=new)


def _enter(people: list[Person], text: str, amendment: Amendment) -> Iterator[Message]:
    name, address = _parsed(text)
    book = AddressBook(people)
    if amendment.same_as and not address:
        raise UsageError(Message("people.same-as-needs-address"))
    if address and amendment.same_as:
        before = _the_one(amendment.same_as, book)
        person = _joined(people, before, name, address)
    elif address and (name or not book.sharing(address)):
        name = name or address.partition("@")[0]
        before = _owner_of(people, name, address, amendment)
        person = before.with_address(address)
        if before not in book.people:
            yield Message("people.added", person=with_address(name, address))
        others = [other.name for other in book.sharing(address) if other != before]
        if others and before not in book.sharing(address):
            yield Message("people.shares", name=name, address=address, others=listed(others))
    else:
        person = before = _the_one(text, book)
    if person != before:
        yield Message("people.address-added", name=person.name, address=address or "")
    if amendment.rename:
        person = person._replace(name=_checked(writable(amendment.rename, Message("new.a-name"))))
        yield Message("people.renamed", old=before.name, new=person.name)
    if amendment.language:
        person = person._replace(language=amendment.language)
        yield Message("people.language-set", name=person.name, code=amendment.language)
    elif person == before and before in book.people:
        yield Message("people.known-already", person=with_address(person.name, address))
    people[people.index(before)] = person


def _owner_of(people: list[Person], name: str, address: str, amendment: Amendment) -> Person:
    """Who is to have this address. They are entered if need be."""
    namesakes = AddressBook(people).by_name(name)
    if owners := [person for person in namesakes if person.has(address)]:
        return owners[0]
    if amendment.namesake or not namesakes:
        people.append(Person(_checked(name), (address,)))
        return people[-1]
    if len(namesakes) > 1:
        choices = listed((person.addresses[0] for person in namesakes), either=True)
        raise UsageError(Message("people.whose-address", name=name, choices=choices))
    return namesakes[0]


def _joined(people: list[Person], person: Person, name: str, address: str) -> Person:
    """`person` with the address, and with all else of one who was entered apart under it."""
    others = [other for other in people if other.has(address) and other != person]
    if len(others) > 1:
        others = [other for other in others if folded(other.name) == folded(name)]
    for other in others:
        people.remove(other)
        person = person._replace(language=person.language or other.language)
        for further in other.addresses:
            person = person.with_address(further)
    return person.with_address(address)


def _remove(people: list[Person], text: str, _amendment: Amendment) -> Iterator[Message]:
    person, address = _the_one(text, AddressBook(people)), _parsed(text)[1]
    kept = tuple(other for other in person.addresses if not same_address(other, address))
    if address and kept:
        people[people.index(person)] = person._replace(addresses=kept)
        yield Message("people.address-removed", name=person.name, address=address)
    else:
        people.remove(person)
        yield Message(
            "people.removed", person=with_address(person.name, ", ".join(person.addresses))
        )


def _the_one(text: str, book: AddressBook) -> Person:
    person = _the_only(text, people_meant_by(text, book))
    assert person
    return person


def _the_only(text: str, found: list[Person]) -> Person | None:
    if len(found) > 1:
        choices = listed((f'"{with_address(p.name, p.addresses[0])}"' for p in found), either=True)
        raise UsageError(Message("people.several", text=text, choices=choices))
    return found[0] if found else None


def _parsed(text: str) -> tuple[str, str | None]:
    """The name, which is empty for an address alone, and the address."""
    name, address, _ = player_from(text)
    return "" if ADDRESS.fullmatch(text.strip()) else name, address


def _checked(name: str) -> str:
    if not name:
        raise UsageError(Message("people.name-empty"))
    if len(name) > NAME_LIMIT:
        raise LimitError(Message("people.name-too-long", limit=NAME_LIMIT, length=len(name)))
    return name


def typed_players(typed: Iterable[str], book: AddressBook) -> list[Player]:
    """An address alone gets its name from the address book."""
    players = []
    for text in typed:
        player = player_from(text)
        if ADDRESS.fullmatch(text.strip()) and len(known := book.sharing(player.address)) == 1:
            player = player._replace(name=known[0].name)
        players.append(player)
    return players


def with_known_addresses(
    players: list[Player], me: Me, book: AddressBook
) -> tuple[list[Player], list[Message]]:
    """Each bare name but mine with its address from the book, and a line about each.

    A first name that fits just one person becomes their whole name; mine only in a game by mail.
    """
    myself = [Person(me.name, me.addresses or ("",))] if me.name else []
    others = [person for person in book.people if not any(map(me.owns, person.addresses))]
    completed, news = list(players), []
    for seat, player in enumerate(players):
        is_bare = not (player.address or book.by_name(player.name))
        known = _the_only(player.name, _called(player.name, myself + others) if is_bare else [])
        # Beside "Bob Ray", "Bob" is somebody else.
        if known and not any(folded(other.name) == folded(known.name) for other in completed):
            completed[seat] = player._replace(name=known.name)
    my_seat = _my_seat(completed, me) if me.addresses else None
    for seat, player in enumerate(completed):
        is_bare = not player.address and seat != my_seat
        if known := _the_only(player.name, book.by_name(player.name) if is_bare else []):
            completed[seat] = player._replace(address=known.addresses[0])
            news.append(Message("new.address-found", name=player.name, address=known.addresses[0]))
    return completed if any(player.address for player in completed) else players, news


def meet_opponents(players: Iterable[Player], me: Me) -> None:
    players = list(players)
    my_seat = _my_seat(players, me) if me.addresses else me.seat_in(Setup(tuple(players)))
    meet(player for seat, player in enumerate(players) if seat != my_seat)


def _my_seat(players: list[Player], me: Me) -> int | None:
    """That of the person in the settings, whoever `--as` names."""
    return me._replace(acting_as=None).seat_in(Setup(tuple(players)))
