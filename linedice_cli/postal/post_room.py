"""What every mail command works with: the mail log, my games, the address book and the time."""

import os
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

from .. import folders
from ..games.names import Me
from ..games.storage import Change, GameRef, change
from ..i18n import Language, language
from ..notation.record import GameRecord
from ..store import files
from ..store.game_log import GameLog
from ..store.journal import Journal
from ..store.log_file import log_in_memory
from ..store.mail_log import MailLog, open_mail_log
from ..store.settings import Settings

if TYPE_CHECKING:
    from ..games.folder import GameFolder
    from ..store.contacts import AddressBook


class Caller(NamedTuple):
    """Who runs a mail command, where, and when."""

    settings: Settings
    language: Language
    clock: Callable[[], float]
    acting_as: str | None = None
    into: str | None = None

    @property
    def me(self) -> Me:
        return Me(self.settings.name, self.settings.addresses, self.acting_as)

    @property
    def is_set_up(self) -> bool:
        return bool(self.settings.name or self.settings.addresses)


class PostRoom:
    def __init__(self, log: MailLog, caller: Caller) -> None:
        self.log, self.caller, self.me, self.now = log, caller, caller.me, caller.clock
        self.is_serving = False
        """Whether mail goes out by itself, as it may on a second computer too."""

    @cached_property
    def folder(self) -> "GameFolder":
        from ..games.folder import GameFolder

        settings, into = self.caller.settings, self.caller.into
        elsewhere = () if into else self.log.files_outside(settings.games_folder)
        return GameFolder(settings, elsewhere, into)

    @cached_property
    def book(self) -> "AddressBook":
        from ..store.contacts import load_address_book

        return load_address_book()

    def reread_book(self) -> None:
        vars(self).pop("book", None)

    def language_of(self, address: str | None, name: str | None = None) -> Language:
        person = self.book.by_address(address, name)
        return language(person.language) if person and person.language else self.caller.language

    def known_log(self, game: str | None, ref: GameRef) -> GameLog | None:
        """None for a game that has never been mailed, from here or from another computer."""
        row = self.log.copy_at(game, ref.path) if game else None
        if row:
            return GameLog(self.log, row, ref.path, is_shared=self._is_shared(ref))
        if game and Journal(ref.path, game).exists:
            return self._new_log(self.log, game, ref)
        return None

    def game_log(self, game: str | None, ref: GameRef) -> GameLog:
        """Nothing can be remembered of a game without an id, so its log is thrown away."""
        if not game:
            scratch = MailLog(log_in_memory())
            return GameLog(scratch, scratch.new_copy("", ref.path, 0), None, is_shared=False)
        return self.known_log(game, ref) or self._new_log(self.log, game, ref)

    def me_in(self, game_log: GameLog | None) -> Me:
        """Without settings and without `--as`, I am who I was in this game before."""
        if self.me.is_known or not game_log:
            return self.me
        return Me(acting_as=game_log.row.acting_as)

    def change(self, ref: GameRef, edit: Callable[[GameRecord], GameRecord | None]) -> Change:
        result = change(ref, edit)
        if result.after is not result.loaded.record:
            self.refresh(ref.path)
        return result

    def refresh(self, path: str) -> None:
        if "folder" in vars(self):
            self.folder.refresh(path)

    def _new_log(self, log: MailLog, game: str, ref: GameRef) -> GameLog:
        row = log.new_copy(game, ref.path, self.now())
        game_log = GameLog(log, row, ref.path, is_shared=self._is_shared(ref))
        game_log.read_journal()
        return game_log

    def _is_shared(self, ref: GameRef) -> bool:
        mine = self.caller.settings.games_folder
        is_inside = mine and os.path.abspath(ref.path).startswith(os.path.join(mine, ""))
        return self.is_serving or bool(is_inside)


@contextmanager
def open_post_room(
    caller: Caller, *, alone: bool = True, create: bool = True
) -> Iterator[PostRoom]:
    """With `alone` no other is open meanwhile, so two runs cannot both apply or send a mail."""
    with ExitStack() as stack:
        log = stack.enter_context(open_mail_log(caller.clock(), create=create))
        if alone and log.is_durable:
            stack.enter_context(files.locked_folder(folders.data_folder()))
        yield PostRoom(log, caller)
