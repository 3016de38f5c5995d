"""My games by mail: where each is, who I am in it, who lacks its position, and whose clock runs.

Nothing here changes a game or its log. That is for `apply.py`.
"""

import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

from .. import folders
from ..addresses import address_key
from ..errors import LineDiceError
from ..games.names import Me
from ..games.storage import GameRef, load, parse
from ..i18n import Language
from ..notation.compare import Relation, chosen_turns, compare, positions
from ..notation.parsed import Header
from ..notation.record import GameRecord
from ..store import files
from ..store.db import LAST_TIME, NO_COPY, Fact, Kept, log_in_memory
from ..store.game_log import JOURNAL_FOLDER, GameLog
from ..store.mail_log import MailLog, open_mail_log, path_of
from ..store.settings import Settings
from .decisions import DAY, Fate, History
from .parties import Party, header_of, readers_of, writer_of

if TYPE_CHECKING:
    from ..games.folder import GameEntry, GameFolder
    from .clocks import Clock
    from .people import People

_SET_BACK = 3600
_LAST_RUN, _FALLEN = "last-run", "clock-fell"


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


class MailedGame:
    """It goes by the index and the log, and opens the file only where they do not tell enough."""

    def __init__(self, shelf: "Shelf", ref: GameRef, game_id: str | None, log: GameLog) -> None:
        self.shelf, self.ref, self.id, self.log = shelf, ref, game_id, log

    @cached_property
    def entry(self) -> "GameEntry":
        from ..games.folder import GameEntry

        return self.shelf.folder.entry(self.ref) or GameEntry(self.ref, self.id, "invalid")

    @cached_property
    def record(self) -> GameRecord:
        return load(self.ref).record

    def holds(self, record: GameRecord) -> None:
        """This is what its file has now."""
        vars(self).pop("entry", None)
        self.record = record

    @property
    def header(self) -> Header:
        return self.record.header if "record" in vars(self) else header_of(self.entry)

    @property
    def me(self) -> Me:
        """Without settings and without `--as`, I am who I was in this game before."""
        return self.shelf.me if self.shelf.me.is_known else Me(acting_as=self.log.row.acting_as)

    @property
    def my_seat(self) -> int | None:
        return self.me.seat(self.header)

    @property
    def i_referee(self) -> bool:
        return self.me.referees(self.header)

    @property
    def writer(self) -> Party:
        return writer_of(self.header, self.me, by_account=self.shelf.is_serving)

    @property
    def is_mine(self) -> bool:
        return self.entry.status != "invalid" and self.me.takes_part(self.header)

    @property
    def is_invitation(self) -> bool:
        return bool(self.log.row.is_invitation)

    @property
    def is_held_back(self) -> bool:
        """Its round has not started, and I have not sent it by hand."""
        from ..club.tournament import is_held_back

        return not self.log.row.is_met and is_held_back(self.ref.path)

    @property
    def may_cause_mail(self) -> bool:
        return self.is_mine and not (self.is_invitation or self.is_held_back)

    @property
    def name(self) -> str:
        return kept_name(self.id, self.ref)

    def kept(self, *fates: Fate) -> list[Kept]:
        rows = self.shelf.log.kept.of_game(self.name)
        mine = (row for row in rows if row.copy in (NO_COPY, self.log.row.copy))
        return [row for row in mine if not fates or row.fate in fates]

    def history(self, me: Me | None = None) -> History:
        me, header, row = me or self.me, self.record.header, self.log.row
        return History(
            me.seat(header),
            me.referees(header),
            () if self.is_held_back else tuple(readers_of(header, None, writer_of(header, me))),
            tuple(self.log.events()),
            self.log.taken_back(),
            self.remembered(self.record),
            row.first_seen,
            row.since,
            self.log.readers(),
            tuple(self.log.holidays()),
            tuple(self.log.plans()),
            tuple(self.kept()),
        )

    def remembered(self, record: GameRecord) -> GameRecord | None:
        """The game as the log knows it, if `record` has lost moves that nobody took back."""
        known, text = self.log.row.position, self.log.row.record
        if not (known and text) or known in map(str, positions(record)):
            return None
        self.log.read_journal()
        if self.log.taken_back().get(known, -1) >= (self.log.row.since or 0):
            return None
        with suppress(LineDiceError):
            remembered = parse(text)
            if compare(record, remembered).relation in (Relation.NEWER, Relation.DIFFERENT):
                return remembered
        return None

    def behind(self, writer: Party | None = None) -> list[Party]:
        """Those who should get the position, and are not known to have it."""
        if not self.entry.is_open and (not self.log.is_known or self.log.row.is_settled):
            return []
        if self._lacking(writer):
            self.log.read_journal()
        lacking = self._lacking(writer)
        try:
            return [party for party in lacking if not self._made_it(party)]
        except LineDiceError:
            return lacking

    def clock(
        self, seat: int | None, position: str, starting: float | None = None
    ) -> "Clock | None":
        """None while it does not run. `starting` is for the letter that is about to start it."""
        from .clocks import Clock

        limit, row = self.header.time_limit, self.log.row
        if not limit or seat is None or self.is_invitation:
            return None
        name, address, _ = self.header.setup.players[seat]
        seconds = limit.days * DAY
        holidays = tuple(one for one in self.log.holidays() if one.name == name)
        if seat == self.my_seat:
            since = row.since if row.position == position else None
            return None if since is None else Clock(since, seconds, holidays)
        if not address or any(
            held.address == address_key(address) for held in self.kept(Fate.HELD)
        ):
            return None
        reader = self.log.reader(address)
        if reader.position != position or reader.since is None:
            return None if starting is None else Clock(starting, seconds, holidays)
        return Clock(reader.since, seconds, holidays, reader.paused, reader.reminded)

    def running_clock(self) -> "Clock | None":
        return self.clock(self.entry.next_seat, self.entry.position)

    def awaited(self) -> Party | None:
        seat, players = self.entry.next_seat, self.entry.players
        return None if seat is None else Party(players[seat].name, players[seat].address, seat)

    def waiting_since(self, address: str | None) -> float | None:
        """Since when the awaited player has had the position, or else I have."""
        reader, row, position = self.log.reader(address or ""), self.log.row, self.entry.position
        if reader.position == position and reader.since is not None:
            return reader.since
        return row.since if row.position == position else None

    def _lacking(self, writer: Party | None) -> list[Party]:
        readers = self.log.readers()
        return [
            party
            for party in readers_of(self.header, self.entry.next_seat, writer or self.writer)
            if party.key not in readers or readers[party.key].position != self.entry.position
        ]

    def _made_it(self, party: Party) -> bool:
        """Nobody is sent their own move, unless it ends the game or I am their referee."""
        entry = self.entry
        if entry.status != "playing" or party.seat == entry.next_seat or self.i_referee:
            return False
        turns = chosen_turns(self.record)
        if not turns or turns[-1].is_forfeit or turns[-1].seat != party.seat:
            return False
        had = self.log.reader(party.key).position
        is_entered = entry.position in self.log.entered()
        return not is_entered and (had is None or had in map(str, positions(self.record)))


class Shelf:
    """Finds my games, by the index and the log."""

    def __init__(self, log: MailLog, caller: Caller, *, is_serving: bool = False) -> None:
        self.log, self.caller, self.me, self.now = log, caller, caller.me, caller.clock
        self.is_serving = is_serving
        """Whether mail goes out by itself, as it may on a second computer too."""
        self.has_clock_just_fallen = False
        self._logs: dict[tuple[str, str], GameLog] = {}

    @cached_property
    def folder(self) -> "GameFolder":
        from ..games.folder import GameFolder

        settings, into = self.caller.settings, self.caller.into
        elsewhere = () if into else self.log.copies.files_outside(settings.games_folder)
        return GameFolder(settings, elsewhere, into)

    @cached_property
    def people(self) -> "People":
        from .people import People

        return People(self.log.people, self.me, self.caller.language)

    def at(self, ref: GameRef, game_id: str | None) -> MailedGame:
        return MailedGame(self, ref, game_id, self._log_of(game_id, ref))

    def holding(self, ref: GameRef, record: GameRecord) -> MailedGame:
        game = self.at(ref, record.header.id)
        game.holds(record)
        return game

    def listed(self, entries: Iterable["GameEntry"]) -> list[MailedGame]:
        games = []
        for entry in entries:
            games.append(game := self.at(entry.ref, entry.id))
            game.entry = entry
        return games

    def current(self) -> list[MailedGame]:
        """The open games, and the finished ones for which mail or an answer may be owed."""
        entries = self.folder.open_entries()
        others = self.log.copies.unsettled().difference(entry.id for entry in entries)
        return self.listed(
            entries + [e for game in sorted(others) for e in self.folder.with_id(game)]
        )

    def open_with(self, address: str) -> list[MailedGame]:
        """The open games of whoever writes from this address."""
        addresses = sorted(self.people.addresses_of(address))
        found = (e for one in addresses for e in self.folder.games_with(one, only_open=True))
        return self.listed({entry.ref: entry for entry in found}.values())

    def out_of_reach(self, game_id: str | None) -> str | None:
        """The folder of a game that I know, if it is gone, as on a drive that is unplugged."""
        copies = self.log.copies.of_game(game_id) if game_id and not self.caller.into else []
        places = (os.path.dirname(path_of(copy)) for copy in copies if not copy.is_settled)
        return next((folder for folder in places if not os.path.isdir(folder)), None)

    def refresh(self, path: str) -> None:
        if "folder" in vars(self):
            self.folder.refresh(path)

    def check_clock(self, jumped: float) -> None:
        """A clock that falls back may be slow. Once it is right, what it noted counts anew."""
        facts, now = self.log.facts, self.now()
        last, fallen = facts.get(_LAST_RUN).time, facts.get(_FALLEN)
        with self.log.transaction():
            if jumped:
                self.log.copies.shift_clocks(jumped, 0, LAST_TIME)
            elif now < last - _SET_BACK:
                self.has_clock_just_fallen = True
                facts.put(Fact(_FALLEN, "", last, now))
                self.log.copies.wake_all()
            elif fallen.time and now >= fallen.time - _SET_BACK:
                # If it has got there by itself, it was fast before and has been right since.
                if now - last > (fallen.time - fallen.amount) / 2:
                    span = (now - last, fallen.amount - _SET_BACK, last + _SET_BACK)
                    self.log.copies.shift_clocks(*span)
                    self.log.copies.shift_holidays(*span)
                facts.forget(_FALLEN)
            if abs(now - last) > 60:
                facts.put(Fact(_LAST_RUN, time=now))

    def _log_of(self, game_id: str | None, ref: GameRef) -> GameLog:
        """Nothing can be remembered of a game without an id, so its log is thrown away."""
        if not game_id:
            scratch = MailLog(log_in_memory())
            return GameLog(scratch, scratch.copies.unsaved("", ref.path, 0), None, is_shared=False)
        place = (game_id, os.path.dirname(os.path.abspath(ref.path)))
        if place not in self._logs:
            copies, mine = self.log.copies, self.caller.settings.games_folder
            row = copies.at(game_id, ref.path) or copies.unsaved(game_id, ref.path, self.now())
            is_inside = mine and os.path.join(place[1], "").startswith(os.path.join(mine, ""))
            is_shared = self.is_serving or bool(is_inside)
            self._logs[place] = GameLog(self.log, row, ref.path, is_shared=is_shared)
        return self._logs[place]


@contextmanager
def open_shelf(
    caller: Caller,
    *,
    alone: bool = True,
    create: bool = True,
    is_serving: bool = False,
    jumped: float = 0,
) -> Iterator[Shelf]:
    """With `alone` no other is open meanwhile, so two runs cannot both apply or send a mail."""
    with ExitStack() as stack:
        log = stack.enter_context(open_mail_log(caller.clock(), create=create))
        shelf, shared = Shelf(log, caller, is_serving=is_serving), caller.settings.games_folder
        if alone and log.is_durable:
            stack.enter_context(files.locked_folder(folders.data_folder()))
            shelf.check_clock(jumped)
        # Two computers that share the folder take turns, and each reads what the other has done.
        if is_serving and (shared := caller.into or shared) and os.access(shared, os.W_OK):
            os.makedirs(journals := os.path.join(shared, JOURNAL_FOLDER), exist_ok=True)
            stack.enter_context(files.locked_folder(journals))
        yield shelf


def kept_name(game_id: str | None, ref: GameRef | None) -> str:
    """What mail is kept under: the game's id, or the file of a game that has none."""
    return game_id or (os.path.abspath(ref.path) if ref else "-")
