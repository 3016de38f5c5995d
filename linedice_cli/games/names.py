"""What a typed name means: which player, who the user is in a game, and which game."""

import os
import warnings
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from typing import TYPE_CHECKING, NamedTuple

from ..addresses import same_address
from ..draw.text import quoted
from ..draw.view import ONLOOKER
from ..errors import FileError, LineDiceError, UsageError
from ..i18n import Message, listed
from ..notation.parsed import Header
from ..notation.record import GameRecord
from ..notation.text import tidy
from ..rules.game import Setup, folded
from ..store import files
from .storage import GameRef

if TYPE_CHECKING:
    from ..store.settings import Settings
    from .folder import GameEntry, GameFolder


_MOST_NAMED = 10


def fitting(typed: str, names: Iterable[str]) -> list[str]:
    """The names that are this very one, or else those whose first name it is."""
    names, wanted = list(dict.fromkeys(names)), folded(tidy(typed))
    exact = [name for name in names if folded(name) == wanted]
    # In `Lee, Ann` the first name comes last.
    return exact or [n for n in names if f"{folded(n.split(', ')[-1])} ".startswith(f"{wanted} ")]


def full_name(typed: str, names: Iterable[str]) -> str:
    """The one name that `typed` fits. If none does, `typed`, for the caller to refuse."""
    found = fitting(typed, names)
    if len(set(map(folded, found))) > 1:
        raise UsageError(_which_of(typed, found))
    return found[0] if found else typed


def _which_of(typed: str, names: list[str]) -> Message:
    choices = listed(names[:_MOST_NAMED], either=True)
    return Message("finding.several-people", name=typed, choices=choices)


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
            return self._seat_called(self.acting_as, setup)
        named = setup.seat_of(self.name) if self.name else None
        mine = [seat for seat, player in players if self.owns(player.address)]
        if mine:
            is_mine = named is not None and (named in mine or not setup.players[named].address)
            return named if is_mine else mine[0]
        if named is not None and self.addresses and setup.players[named].address:
            return None
        return named

    def _seat_called(self, typed: str, setup: Setup) -> int | None:
        players = setup.players
        by_address = (s for s, player in enumerate(players) if same_address(player.address, typed))
        if (seat := setup.seat_of(typed)) is not None or "@" in typed:
            return next(by_address, None) if seat is None else seat
        found = fitting(typed, (player.name for player in players))
        seat = setup.seat_of(found[0]) if len(found) == 1 else None
        # A referee who is called Ann does not become the player Ann Lee by saying so.
        address = None if seat is None else players[seat].address
        is_my_name = folded(typed) == folded(self.name or "")
        return (
            None if is_my_name and self.addresses and address and not self.owns(address) else seat
        )

    def referees(self, header: Header) -> bool:
        if not self.acting_as:
            return self.owns(header.referee)
        if self.seat(header) is not None:
            return False
        names = [self.name or "", *(player.name for player in header.setup.players)]
        is_me = fitting(self.acting_as, names) == [self.name] and self.owns(header.referee)
        by_role = bool(header.referee) and self.acting_as.lower() == "referee"
        return is_me or by_role or same_address(self.acting_as, header.referee)

    def is_next(self, record: GameRecord) -> bool:
        return record.next_seat is not None and record.next_seat == self.seat(record.header)

    def takes_part(self, header: Header) -> bool:
        return self.seat(header) is not None or self.referees(header)

    def checked_seat(self, header: Header) -> int | None:
        """`seat`, but refusing an `--as` that names nobody in this game."""
        if self.acting_as and not self.takes_part(header):
            names = [player.name for player in header.setup.players]
            if len(found := fitting(self.acting_as, names)) > 1:
                raise LineDiceError(_which_of(self.acting_as, found), code="turn")
            message = Message("turn.no-such-player", name=self.acting_as, players=listed(names))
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


def locate(name: str, game: str | None = None, into: str | None = None) -> GameRef:
    """The one game that `name` can mean: a file here or in my games folder, an id, or an opponent.

    Damage on the way is a `UserWarning` with a `Message`.
    """
    if name == files.STDIN or (os.path.exists(name) and not os.path.isdir(name)):
        return GameRef(name, game)
    mine = into or _settings().games_folder
    if mine and name.lower().endswith(".ldn") and os.path.isfile(path := os.path.join(mine, name)):
        return GameRef(path, game)
    is_a_path = os.sep in name or "/" in name
    refs = [] if is_a_path else _meanings(name, game, into)
    if len(refs) > 1:
        named = (*map(as_typed, refs[:_MOST_NAMED]), *(["..."] if refs[_MOST_NAMED:] else []))
        raise UsageError(Message("finding.several", name=name, games=named))
    if refs:
        return refs[0]
    if os.path.isdir(name):
        raise FileError(Message("finding.a-folder")).in_file(name)
    if is_a_path or name.lower().endswith(".ldn"):
        raise FileError(Message("finding.no-file")).in_file(name)
    raise FileError(Message("finding.nothing")).in_file(name)


def short_ref(ref: GameRef) -> GameRef:
    """The game as one would name it here: by its path from this folder or from my games folder.

    `locate` is sure to take it for this file, and no folder is searched for it.
    """
    if not os.path.isabs(ref.path):
        return ref
    paths = [ref.path]
    for root in filter(None, (os.curdir, _settings().games_folder)):
        with suppress(OSError):
            prefix = os.path.join(os.path.abspath(root), "")
            path = ref.path.removeprefix(prefix)
            is_found = root == os.curdir or (path.endswith(".ldn") and not os.path.lexists(path))
            paths += [path] if is_found and os.path.dirname(prefix) != prefix else []
    path = min(paths, key=len)
    return ref._replace(path=os.path.join(os.curdir, path) if path.startswith("-") else path)


def as_typed(ref: GameRef) -> str:
    """`short_ref` as it stands in a command, quoted for the shell."""
    path, game = short_ref(ref)
    return str(GameRef(quoted(path), game and quoted(game)))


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
    found = _by_whole_name(name, me, folder, passed_over)
    return found or _by_first_name(name, me, folder, passed_over)


def _by_whole_name(
    name: str, me: Me, folder: "GameFolder", passed_over: Collection[str]
) -> list[GameRef]:
    for only_open in (True, False):
        entries = folder.games_of(name, only_open=only_open)
        if "@" in name:
            entries += folder.games_with(name, only_open=only_open)
        if refs := _opposed(name, me, entries, passed_over):
            return refs
    return []


def _by_first_name(
    name: str, me: Me, folder: "GameFolder", passed_over: Collection[str], only_open: bool = False
) -> list[GameRef]:
    found = _opposed(name, me, folder.open_entries(), passed_over)
    return found if found or only_open else _opposed(name, me, folder.entries(), passed_over)


def _opposed(
    name: str, me: Me, entries: list["GameEntry"], passed_over: Collection[str]
) -> list[GameRef]:
    refs = (e.ref for e in entries if e.id not in passed_over and _opposes(name, me, e))
    return list(dict.fromkeys(refs))


def _opposes(name: str, me: Me, entry: "GameEntry") -> bool:
    mine = me.seat_in(Setup(entry.players))
    others = [player for seat, player in enumerate(entry.players) if seat != mine]
    is_named = fitting(name, (player.name for player in others))
    return bool(is_named) or any(same_address(player.address, name) for player in others)


def _settings() -> "Settings":
    from ..store.settings import Settings, load_settings

    with suppress(FileError):
        return load_settings()
    return Settings()


def _meanings(name: str, game: str | None, into: str | None) -> list[GameRef]:
    """A first name counts only if no whole name does, and an invitation if nothing else does."""
    from ..store.mail_log import known_files

    settings = _settings()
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
    for folder in searched:
        if named := _by_first_name(name, me, folder, invitations, only_open=bool(by_id)):
            return list(dict.fromkeys(by_id + named))
    if by_id or not invitations:
        return by_id
    identified, named = _matches(name, game, me, searched[0], ())
    return list(dict.fromkeys(identified + named)) or _by_first_name(name, me, searched[0], ())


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
    opposed = _by_whole_name(name, me, folder, passed_over)
    # A file and a game inside it are one meaning: the game that --game or the word picks.
    if game is not None:
        identified, opposed = (
            [r for r in rs if r.path not in paths] for rs in (identified, opposed)
        )
    picked = {ref.path for ref in identified + opposed}
    return identified, [GameRef(path, game) for path in paths if path not in picked] + opposed
