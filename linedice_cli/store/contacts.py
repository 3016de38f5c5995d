"""The address book: who is behind which addresses, and in which language they read."""

import os
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from typing import Annotated, NamedTuple

import msgspec

from .. import folders
from ..addresses import address_key
from ..errors import FileError
from ..i18n import Message
from ..rules.game import Player, folded
from . import files

VERSION = 1


class Person(NamedTuple):
    name: str
    addresses: tuple[str, ...]
    """At least one. New games use the first."""
    language: str | None = None

    def has(self, address: str) -> bool:
        return address_key(address) in map(address_key, self.addresses)

    def with_address(self, address: str) -> "Person":
        return self if self.has(address) else self._replace(addresses=(*self.addresses, address))


_Text = Annotated[str, msgspec.Meta(min_length=1)]


class _StoredPerson(msgspec.Struct):
    name: _Text
    addresses: Annotated[tuple[_Text, ...], msgspec.Meta(min_length=1)]
    language: str | None = None


class _StoredBook(msgspec.Struct):
    people: list[_StoredPerson]


class AddressBook:
    """Two people may have one name, and a family may have one address."""

    def __init__(self, people: Iterable[Person] = (), trouble: Message | None = None) -> None:
        self.people = tuple(people)
        self.trouble = trouble
        """Why the file could not be read. The book is empty then."""
        self._at: dict[str, list[Person]] = {}
        self._called: dict[str, list[Person]] = {}
        for person in self.people:
            self._called.setdefault(folded(person.name), []).append(person)
            for key in set(map(address_key, person.addresses)):
                self._at.setdefault(key, []).append(person)

    def by_address(self, address: str | None, name: str | None = None) -> Person | None:
        """Of several who share the address, the one called `name`, else the first."""
        found = self.sharing(address)
        named = (person for person in found if name and folded(person.name) == folded(name))
        return next(named, found[0] if found else None)

    def sharing(self, address: str | None) -> list[Person]:
        return list(self._at.get(address_key(address or ""), ()))

    def by_name(self, name: str) -> list[Person]:
        return list(self._called.get(folded(name), ()))


def contacts_path() -> str:
    return os.path.join(folders.data_folder(), "contacts.json")


def load_address_book() -> AddressBook:
    """Never raises, since no game may stop for the address book."""
    try:
        return AddressBook(read_people())
    except FileError as error:
        trouble = Message("people.book-unusable", file=contacts_path(), reason=error.text)
        return AddressBook(trouble=trouble)


def read_people() -> list[Person]:
    book = files.load_document(contacts_path(), VERSION, _StoredBook)
    return [Person(one.name, one.addresses, one.language) for one in book.people] if book else []


@contextmanager
def changing_people() -> Iterator[list[Person]]:
    """The people, to change in place. A damaged file is refused, and so stays as it is."""
    # Not the data folder's own lock, which `fetch` holds while it meets people.
    with files.locked_folder(os.path.join(folders.data_folder(), "contacts.lock")):
        before = read_people()
        people = list(before)
        yield people
        if people != before:
            stored = [person._asdict() for person in people]
            files.write_document(contacts_path(), VERSION, {"people": stored}, private=True)


def meet(players: Iterable[Player]) -> None:
    """Enter the players of one game or tournament whose addresses are new. Never raises."""
    players = list(players)
    with suppress(FileError):
        if _newcomers(players, read_people()):
            with changing_people() as people:
                people += _newcomers(players, people)


def add_address(player: Player, address: str) -> None:
    """The user has said that `address` is this player's too."""
    with changing_people() as people:
        book = AddressBook(people)
        person = book.by_address(player.address, player.name)
        if not player.address and len(namesakes := book.by_name(player.name)) == 1:
            person = namesakes[0]
        person = person or next((p for p in book.by_name(player.name) if p.has(address)), None)
        if person is None:
            people.append(person := Person(player.name, (player.address or address,)))
        whole = person.with_address(player.address or address).with_address(address)
        people[people.index(person)] = whole


def set_language(address: str, code: str) -> None:
    """For everybody at this address. An unknown one is entered."""
    with changing_people() as people:
        if not any(person.has(address) for person in people):
            people.append(Person(address.partition("@")[0], (address,)))
        people[:] = [p._replace(language=code) if p.has(address) else p for p in people]


def _newcomers(players: list[Player], people: list[Person]) -> list[Person]:
    book = AddressBook(people)
    met = {
        (address_key(address), folded(name)): Person(name, (address,))
        for name, address, _ in players
        if address
    }
    players_at = Counter(key for key, _ in met)
    # Another name at a known address is a nickname, unless more people sit there than we know.
    newcomers = []
    for (key, name), person in met.items():
        known = [folded(other.name) for other in book.sharing(key)]
        if name not in known and players_at[key] > len(known):
            newcomers.append(person)
    return newcomers
