"""The public Python interface. The package exports its names."""

import copy
import datetime
import os
import warnings
from collections.abc import Callable, Iterable, Iterator, Mapping, MutableMapping, Sequence
from typing import Literal, NamedTuple

from .draw.diagram import diagram, scene_of
from .draw.text import COLUMNS, Style, printable
from .errors import (
    FileError,
    LineDiceError,
    NotationError,
    SealError,
    SetupError,
    UsageError,
    about_file,
)
from .games import creation, moves, storage
from .games.moves import played, taken_back, typed_items
from .games.names import Me
from .games.validation import Records, checked
from .i18n import ENGLISH, Message
from .notation.record import GameRecord, spell, writable, write
from .notation.tags import is_text_tag, text_tag
from .rules.faces import FACES
from .store import files

Paths = str | os.PathLike[str] | Iterable[str | os.PathLike[str]]


class TagMapping(MutableMapping[str, str]):
    """A game's text tags. Letter case in names means nothing; of two alike, the first counts."""

    def __init__(self, record_now: Callable[[], GameRecord]) -> None:
        # Each move gives the game a new record.
        self._record_now = record_now

    def __repr__(self) -> str:
        return repr(dict(self))

    def __iter__(self) -> Iterator[str]:
        names: dict[str, str] = {}
        for name, _ in self._record_now().header.tags:
            names.setdefault(name.lower(), name)
        return iter(names.values())

    def __len__(self) -> int:
        return sum(1 for _ in self)

    def __getitem__(self, name: str) -> str:
        text = self._record_now().header.tag(name) if isinstance(name, str) else None
        if text is None:
            raise KeyError(name)
        return text

    def __setitem__(self, name: str, text: str) -> None:
        if not isinstance(name, str) or not is_text_tag(name):
            raise SetupError(Message("api.no-text-tag", name=str(name)))
        if not isinstance(text, str):
            raise SetupError(Message("api.tag-is-text", name=name))
        self._replace(name, [text_tag(name, writable(text, name))])

    def __delitem__(self, name: str) -> None:
        if name not in self:
            raise KeyError(name)
        self._replace(name, [])

    def _replace(self, name: str, new: list[tuple[str, str]]) -> None:
        header = self._record_now().header
        if header.seal:
            raise SealError(Message("api.sealed-tags"))
        names = [key.lower() for key, _ in header.tags]
        place = names.index(name.lower()) if name.lower() in names else len(names)
        later = (tag for tag in header.tags[place:] if tag[0].lower() != name.lower())
        self._record_now().header = header._replace(tags=(*header.tags[:place], *new, *later))


class Outcome(NamedTuple):
    winner: str
    ending: str
    """`loop`, `resignation`, `sabotage`, `last-standing`, `forfeit` or `unrecorded`."""


class _NotAListError(SetupError, TypeError):
    pass


class Game:
    """A valid game. Get one from `new_game`, `parse_game` or `read_games`."""

    def __init__(self, record: GameRecord) -> None:
        self._record = record

    def __repr__(self) -> str:
        played = " ".join(self.entries()) or ("not begun" if self.next_player else self.status)
        return printable(f"<Game of {', '.join(self.players)}: {played}>")

    def __copy__(self) -> "Game":
        return self.copy()

    @property
    def id(self) -> str | None:
        return self._record.header.id

    @property
    def players(self) -> list[str]:
        """The names, in seat order."""
        return [player.name for player in self._record.header.setup.players]

    @property
    def tags(self) -> MutableMapping[str, str]:
        """`Date`, `Event` and the like, which may be set and deleted unless the game is sealed."""
        return TagMapping(lambda: self._record)

    @property
    def status(self) -> str:
        """`playing`, `finished`, `cancelled`, or `dealing` for a sealed game before its roll."""
        return self._record.status

    @property
    def next_player(self) -> str | None:
        """None once the game is over."""
        seat = self._record.next_seat
        return None if seat is None else self.players[seat]

    def entries(self) -> list[str]:
        """What has been played, as in `["1.X", "2.UL-U", "out"]`."""
        return [spell(turn) for turn in self._record.game.turns]

    def legal_moves(self) -> list[str]:
        """The dice that the next player may honestly lay."""
        if self._record.header.is_dealing:
            return []
        return [str(move) for move in self._record.game.legal_moves()]

    def hands(self) -> dict[str, dict[str, int]] | None:
        """The dice that each player has left, as in `{"S": 2, "UL": 1}`; None without a roll."""
        game = self._record.game
        if not game.setup.has_hands:
            return None
        return {
            name: {face.value: hand[face] for face in FACES if face in hand}
            for name, hand in zip(self.players, game.hands, strict=True)
        }

    def outcome(self) -> Outcome | None:
        """None unless somebody has won."""
        outcome = self._record.game.outcome
        return outcome and Outcome(self.players[outcome.winner], outcome.ending.value)

    def play(self, moves: str, *, comment: str | None = None) -> None:
        """Play one or more entries, all or none, and the `out`s that they force.

        Raises `NotationError`, `IllegalMoveError` or its subclass `AmbiguousMoveError`.
        """
        self._record = played(self._record, typed_items(self._record, moves, comment), Me())

    def resign(self, name: str) -> None:
        """This player gives up, whoever is to move."""
        self._record = moves.resigned(self._record, name)

    def forfeit(self, name: str) -> None:
        """This player is put out, whoever is to move."""
        self._record = moves.forfeited(self._record, name)

    def cancel(self, reason: str) -> None:
        """Call the game off, with no winner."""
        self._record = moves.cancelled(self._record, reason)

    def undo(self) -> None:
        """Take back the last entry that a player chose, a cancellation, or a result alone."""
        self._record = taken_back(self._record, Me())

    def copy(self) -> "Game":
        """A game that can be played on and tagged without changing this one."""
        # A move makes a new record, and a tag a new header, so the rest can be shared.
        return Game(copy.copy(self._record))

    def svg(self) -> str:
        """The table as an SVG document."""
        from .games.views import svg_of

        return svg_of(self._record)

    def diagram(self, *, unicode: bool = False, width: int = COLUMNS) -> str:
        style = Style(unicode, width=max(width, 20))
        return "\n".join(diagram(scene_of(self._record.game), style))

    def text(self) -> str:
        """The record in canonical form."""
        return write(self._record)


def new_game(
    players: Sequence[str],
    *,
    dice: int | None = None,
    seed: int | None = None,
    bluff: bool = False,
    covered: bool = False,
    open_ends: bool = False,
) -> Game:
    """Roll a new game. A player is `"Ann"` or `"Ann <ann@example.org>"`."""
    if isinstance(players, str):
        raise _NotAListError(Message("api.players-as-a-list"))
    game_options = creation.GameOptions(
        dice=dice, seed=seed, bluff=bluff, covered=covered, open_ends=open_ends
    )
    return Game(
        creation.new_record([creation.player_from(player) for player in players], game_options)
    )


def parse_game(text: str) -> Game:
    """The one game in `text`. Raises its fault as a `LineDiceError`."""
    try:
        return Game(storage.parse(text))
    except UsageError:
        raise NotationError(Message("api.several-games")) from None


class Validation(NamedTuple):
    """The verdict on one record. It has either a `game` or an `error`."""

    file: str
    index: int  # type: ignore[assignment]  # Named as in `validate --json`, over tuple.index.
    """The record's place in its file, from 1."""
    game: Game | None
    error: LineDiceError | None
    warnings: list[LineDiceError]

    @property
    def valid(self) -> bool:
        return self.error is None


def read_games(path: str | os.PathLike[str]) -> Iterator[Game]:
    """Each game in a file. Raises at the first invalid one."""
    name = os.fspath(path)
    with about_file(name):
        for section in storage.sections_in(name):
            yield Game(storage.check(section))


def validate(path: str | os.PathLike[str]) -> Iterator[Validation]:
    """A verdict on each record in a file, or in the `*.ldn` below a folder.

    Raises only `FileError`, if `path` itself cannot be read.
    """
    name = os.fspath(path)
    for found in Records([name]):
        try:
            record = checked(found)
        except LineDiceError as error:
            if isinstance(error, FileError) and found.file == name:
                raise
            yield Validation(found.file, found.number, None, error, [])
        else:
            warnings = [
                LineDiceError(text, code=code, place=place).in_file(found.file)
                for code, text, place in record.cautions
            ]
            yield Validation(found.file, found.number, Game(record), None, warnings)


def write_games(path: str | os.PathLike[str], games: Iterable[Game] | Game) -> None:
    """Replace the file as a whole with the games in canonical form, or on an error not at all."""
    games = [games] if isinstance(games, Game) else games
    texts = (("\n" if count else "") + game.text() for count, game in enumerate(games))
    files.replace(os.fspath(path), map(str.encode, texts))


class SolveResult(NamedTuple):
    player: str
    """Who is to move."""
    result: str
    """`win`, `loss`, or `unknown` if the time ran out."""
    moves: dict[str, str]
    """The result of each legal move."""
    line: list[str]
    """For a win, one way it can go."""


class Standing(NamedTuple):
    place: int
    name: str
    address: str | None
    games: int
    wins: int
    points: int
    sonneborn_berger: int
    rating: float


def solve(game: Game, *, seconds: float = 10, anyway: bool = False) -> SolveResult:
    """Whether the player to move can force a win. An open game by mail takes `anyway`."""
    from .analysis.review import position_to_solve
    from .engine import solver

    if not seconds > 0:
        raise UsageError(Message("api.seconds", seconds=str(seconds)))
    position = position_to_solve(game._record, None, anyway)
    solution = solver.solve(position, seconds)
    moves = {str(move): result.value for move, result in solution.moves.items()}
    return SolveResult(position.name(), solution.result.value, moves, [*map(str, solution.line)])


def find(
    paths: Paths,
    *,
    player: str | Iterable[str] = (),
    winner: str | None = None,
    ending: str | None = None,
    status: str | None = None,
    event: str | None = None,
    since: str | datetime.date | None = None,
    until: str | datetime.date | None = None,
    tags: Mapping[str, str] | None = None,
    opening: str | None = None,
    shape: str | None = None,
    mirror: bool = False,
    unique: bool = False,
    duplicates: bool = False,
) -> Iterator[Game]:
    """The games in files and folders for which every filter holds, as `linedice find` has them.

    Invalid games are left out with a `UserWarning`. A file that cannot be read raises `FileError`.
    """
    from .club.search import Filters, Search
    from .games.archive import Archive

    players = (player,) if isinstance(player, str) else tuple(player)
    first, last = (None if day is None else str(day) for day in (since, until))
    pairs = tuple(f"{name}={text}" for name, text in (tags or {}).items())
    search = Search(
        Filters(
            players,
            winner,
            ending,
            status,
            event,
            first,
            last,
            pairs,
            opening,
            shape,
            mirror,
            unique,
            duplicates,
        )
    )
    archive = Archive(_names_of(paths))
    for fault in archive.faults:
        raise fault
    if archive.invalid:
        warnings.warn(ENGLISH(Message("find.invalid", count=archive.invalid)), stacklevel=2)
    return map(Game, archive.records(search.rows(archive)))


def _names_of(paths: Paths) -> list[str]:
    given = [paths] if isinstance(paths, str | os.PathLike) else paths
    return [os.fspath(path) for path in given]


def standings(
    paths: Paths,
    *,
    event: str | None = None,
    by: Literal["points", "rating"] | None = None,
) -> list[Standing]:
    """The table of the games in files and folders, best first.

    A faulty game is left out with a `UserWarning`. A file that cannot be read raises `FileError`.
    """
    from .club.standings import table_of

    table = table_of(_names_of(paths), event, by)
    for one in table.left_out:
        if one.kind == "unreadable":
            raise FileError(one.reason).in_file(one.file)
        if one.kind not in ("unfinished", "cancelled", "void", "invitation"):
            message = Message("api.not-counted", file=one.file, game=one.number, reason=one.reason)
            warnings.warn(printable(ENGLISH(message)), stacklevel=2)
    return [Standing(*(getattr(row, field) for field in Standing._fields)) for row in table.rows]
