"""The people that I write to: their addresses, languages, reply keys, holidays and stops."""

import base64
import hmac
import secrets
from collections.abc import Iterable
from contextlib import suppress
from functools import cached_property
from typing import TYPE_CHECKING

from ..addresses import address_key
from ..errors import FileError
from ..games.names import Me
from ..i18n import Language, language
from ..rules.game import Player
from ..store import contacts, keys
from ..store.db import Absence
from ..store.mail_log import Correspondents
from .clocks import past
from .parties import other_addresses

if TYPE_CHECKING:
    from ..mail.read.envelope import Envelope

DESK = "@desk"
"""In place of a game's id. No game can have it."""
_KEY_LETTERS = 13


class People:
    def __init__(self, log: Correspondents, me: Me, my_language: Language) -> None:
        self.log, self._me, self._my_language = log, me, my_language
        self._secret: bytes | None = None

    @cached_property
    def book(self) -> contacts.AddressBook:
        return contacts.load_address_book()

    def addresses_of(self, address: str) -> set[str]:
        """The keys of all addresses of whoever writes from this one."""
        return set(map(address_key, (address, *other_addresses(address, self._me, self.book))))

    def language_of(self, address: str | None, name: str | None = None) -> Language:
        person = self.book.by_address(address, name)
        return language(person.language) if person and person.language else self._my_language

    def set_language(self, address: str, code: str) -> None:
        contacts.set_language(address, code)
        vars(self).pop("book", None)

    def meet(self, players: Iterable[Player]) -> None:
        contacts.meet(player for player in players if not self._me.owns(player.address))
        vars(self).pop("book", None)

    def add_address(self, player: Player, address: str) -> None:
        with suppress(FileError):
            contacts.add_address(player, address)
        vars(self).pop("book", None)

    # Reply keys

    def key_for(self, game: str, address: str) -> str:
        """Empty if the secret cannot be stored."""
        self._secret = self._secret or keys.reply_secret(create=True)
        return self._key(game, address)

    def key_owners(self, envelope: "Envelope", game: str, addresses: Iterable[str]) -> list[str]:
        """Those whose key for this game is in the mail. One that I cannot check counts as none."""
        if not envelope.reply_keys:
            return []
        self._secret = self._secret or keys.reply_secret(create=False)
        owners = {self._key(game, address): address for address in addresses}
        return [owners[key] for key in envelope.reply_keys if key in owners]

    def has_used_key(self, address: str) -> bool:
        return any(self.log.get(one).has_used_key for one in self.addresses_of(address))

    def note_used_key(self, address: str) -> None:
        self.log.put(self.log.get(address)._replace(has_used_key=True))

    def _key(self, game: str, address: str) -> str:
        if not self._secret:
            return ""
        text = f"{game}\n{address_key(address)}".encode(errors="replace")
        return _as_key(hmac.digest(self._secret, text, "sha256"))

    # Wishes that hold for all their games

    def has_stopped(self, address: str) -> bool:
        return self.log.get(address).stopped is not None

    def stop(self, address: str, mail: str | None, time: float) -> None:
        for one in self.addresses_of(address):
            self.log.put(self.log.get(one)._replace(stopped=time, stopped_by=mail))

    def resume(self, address: str, mail: str | None, time: float) -> bool:
        """They have written at `time`. Whether that ends a stop, as only later mail does."""
        person = self.log.get(address)
        if person.stopped is None or time < person.stopped or (mail and mail == person.stopped_by):
            return False
        for one in self.addresses_of(address):
            self.log.put(self.log.get(one)._replace(stopped=None, stopped_by=None))
        return True

    def absences_of(self, address: str | None) -> tuple[Absence, ...]:
        theirs = self.addresses_of(address) if address else ()
        return tuple(one for one in self.log.absences() if one.address in theirs)

    def note_absence(self, absence: Absence, now: float) -> None:
        """An older word does not replace a later one."""
        known = [one for one in self.absences_of(absence.address) if one.name == absence.name]
        if all(one.begins <= absence.begins for one in past(known, now)):
            for address in self.addresses_of(absence.address):
                self.log.note_absence(absence._replace(address=address), now)

    def note_written(self, address: str, time: float) -> None:
        self.log.put(self.log.get(address)._replace(written=time))


def one_time_key() -> str:
    return _as_key(secrets.token_bytes(10))


def _as_key(data: bytes) -> str:
    return base64.b32encode(data)[:_KEY_LETTERS].decode().lower()
