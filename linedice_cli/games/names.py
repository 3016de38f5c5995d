"""Who the user is in a game, and which game a word means."""

import os
import warnings
from collections.abc import Collection, Iterator
from contextlib import suppress
from typing import TYPE_CHECKING, NamedTuple

from ..addresses import same_address
from ..draw.text import quoted
from ..draw.view import ONLOOKER
from ..errors import FileError, LineDiceError, UsageError
from ..i18n import Message, listed
from ..notation.parsed import Header
from ..notation.record import GameRecord
from ..rules.game import Setup, folded
from ..store import files
from .storage import GameRef

if TYPE_CHECKING:
    from ..store.settings import Settings
    from .folder import GameEntry, GameFolder


# Who the user is in a game.


class Me(NamedTuple):
    """The person in the settings, or whoever `--as` names instead."""

    name: str | None = None
    addresses: tuple[str, ...] = ()
    acting_as: str | None = None

    @property
    def is_known(self) -> bool:
        return bool(self.acting_as or self.name or self.addresses)

    def owns(self, address: str | None) -> bool:
        return any(same_address(address, mine) for mine in self.addresses)

    def seat(self, header: Header) -> int | None:
        return self.seat_in(header.setup)

    def seat_in(self, setup: Setup) -> int | None:
        """My seat: by address where there is one to compare, else by name."""
        players = list(enumerate(setup.players))
        if self.acting_as:
            by_address = (
                s for s, player in players if same_address(player.address, self.acting_as)
            )
            named = setup.seat_of(self.acting_as)
            return next(by_address, None) if named is None else named
        named = setup.seat_of(self.name) if self.name else None
        mine = [seat for seat, player in players if self.owns(player.address)]
        if mine:
            is_mine = named is not None and (named in mine or not setup.players[named].address)
            return named if is_mine else mine[0]
        if named is not None and self.addresses and setup.players[named].address:
            return None
        return named

    def referees(self, header: Header) -> bool:
        if not self.acting_as:
            return self.owns(header.referee)
        if self.seat(header) is not None:
            return False
        is_me = folded(self.acting_as) == folded(self.name or "") and self.owns(header.referee)
        by_role = bool(header.referee) and self.acting_as.lower() == "referee"
        return is_me or by_role or same_address(self.acting_as, header.referee)

    def is_next(self, record: GameRecord) -> bool:
        return record.next_seat is not None and record.next_seat == self.seat(record.header)

    def takes_part(self, header: Header) -> bool:
        return self.seat(header) is not None or self.referees(header)

    def checked_seat(self, header: Header) -> int | None:
        """`seat`, but refusing an `--as` that names nobody in this game."""
        if self.acting_as and not self.takes_part(header):
            names = listed([player.name for player in header.setup.players])
            message = Message("turn.no-such-player", name=self.acting_as, players=names)
            raise LineDiceError(message, code="turn")
        return self.seat(header)

    def viewer(self, header: Header, otherwise: int | None = None) -> int | None:
        """Whose view of covered dice to show."""
        seat = self.checked_seat(header)
        if seat is None:
            return ONLOOKER if self.referees(header) else otherwise
        return seat


def is_mail_game(header: Header) -> bool:
    return any(player.address for player in header.setup.players)


# Which game a word means: a file, a game's id, its file's stem, or an opponent.


_MOST_NAMED = 10


def locate(name: str, game: str | None = None, into: str | None = None) -> GameRef:
    """The one game that `name` can mean. Damage on the way is a `UserWarning` with a `Message`."""
    if name == files.STDIN or (os.path.exists(name) and not os.path.isdir(name)):
        return GameRef(name, game)
    is_a_path = os.sep in name or "/" in name
    refs = [] if is_a_path else _meanings(name, game, into)
    if len(refs) > 1:
        named = (*map(_typed, refs[:_MOST_NAMED]), *(["..."] if refs[_MOST_NAMED:] else []))
        raise UsageError(Message("finding.several", name=name, games=named))
    if refs:
        return refs[0]
    if os.path.isdir(name):
        raise FileError(Message("finding.a-folder")).in_file(name)
    if is_a_path or name.lower().endswith(".ldn"):
        raise FileError(Message("finding.no-file")).in_file(name)
    raise FileError(Message("finding.nothing")).in_file(name)


def refs_in(name: str, game: str | None) -> list[GameRef]:
    """The named game, or every game in the named folder."""
    if os.path.isdir(name):
        from ..store.settings import Settings
        from .folder import GameFolder

        if entries := _checked(GameFolder(Settings(), into=name)).entries():
            return [entry.ref for entry in entries]
    return [locate(name, game)]


def games_against(
    name: str, me: Me, folder: "GameFolder", passed_over: Collection[str] = ()
) -> list[GameRef]:
    """Games with this opponent, but for the ids `passed_over`: the open ones, if there are any."""
    for only_open in (True, False):
        entries = folder.games_of(name, only_open=only_open)
        if "@" in name:
            entries += folder.games_with(name, only_open=only_open)
        if refs := [e.ref for e in entries if e.id not in passed_over and _opposes(name, me, e)]:
            return list(dict.fromkeys(refs))
    return []


def _typed(ref: GameRef) -> str:
    return str(GameRef(quoted(ref.path), ref.game))


def _opposes(name: str, me: Me, entry: "GameEntry") -> bool:
    mine = me.seat_in(Setup(entry.players))
    return any(
        folded(player.name) == folded(name) or same_address(player.address, name)
        for seat, player in enumerate(entry.players)
        if seat != mine
    )


def _meanings(name: str, game: str | None, into: str | None) -> list[GameRef]:
    """An invitation counts only if nothing else does."""
    from ..store.mail_log import known_files
    from ..store.settings import Settings, load_settings

    settings = Settings()
    with suppress(FileError):
        settings = load_settings()
    elsewhere, invitations, trouble = known_files()
    _warn(trouble)
    me = Me(settings.name, settings.addresses)
    searched = []
    by_id: list[GameRef] = []
    for folder in _folders(settings, elsewhere, into):
        searched.append(folder)
        identified, named = _matches(name, game, me, folder, invitations)
        if by_id:
            # A stranger chooses a game's id, so an id does not end the search for a name.
            ids = {entry.id for ref in by_id if (entry := searched[0].entry(ref))}
            named = [r for r in named if not (entry := folder.entry(r)) or entry.id not in ids]
        by_id = by_id or identified
        if named:
            return list(dict.fromkeys(by_id + named))
    if by_id or not invitations:
        return by_id
    identified, named = _matches(name, game, me, searched[0], ())
    return list(dict.fromkeys(identified + named))


def _folders(
    settings: "Settings", elsewhere: list[str], into: str | None
) -> Iterator["GameFolder"]:
    """My games, and then those in the current folder."""
    from .folder import GameFolder

    yield _checked(GameFolder(settings, elsewhere, into))
    mine = settings.games_folder
    if mine and not into and os.path.realpath(mine) != os.path.realpath(os.curdir):
        yield _checked(GameFolder(settings._replace(games_folder=None)))


def _checked(folder: "GameFolder") -> "GameFolder":
    _warn(folder.trouble)
    return folder


def _warn(trouble: Message | None) -> None:
    if trouble:
        warnings.warn(UserWarning(trouble), stacklevel=1)


def _matches(
    name: str, game: str | None, me: Me, folder: "GameFolder", passed_over: Collection[str]
) -> tuple[list[GameRef], list[GameRef]]:
    """The games with this id, and those with this file name or opponent."""
    paths = [
        path
        for path in folder.files_named(name)
        if not passed_over or any(e.id not in passed_over for e in folder.entries_in(path))
    ]
    if paths and name.lower().endswith(".ldn"):
        return [], [GameRef(path, game) for path in paths]
    identified = [] if name in passed_over else folder.copies(name)
    opposed = games_against(name, me, folder, passed_over)
    # A file and a game inside it are one meaning: the game that --game or the word picks.
    if game is not None:
        identified, opposed = (
            [r for r in rs if r.path not in paths] for rs in (identified, opposed)
        )
    picked = {ref.path for ref in identified + opposed}
    return identified, [GameRef(path, game) for path in paths if path not in picked] + opposed
