"""What `decide` goes by, and what it answers. All of it is plain data."""

from collections.abc import Mapping
from enum import StrEnum
from types import MappingProxyType
from typing import NamedTuple

from msgspec import Struct

from ..addresses import address_key
from ..draw.view import View
from ..i18n import Message, Text, listed
from ..notation.compare import PositionId, chosen_turns, positions
from ..notation.record import GameRecord
from ..rules.faces import Departure, Entry, Move, Word, named
from ..rules.game import Turn
from ..store.db import Absence, Event, Handled, Happening, Holiday, Kept, Notice, PlanLine, Reader
from .parties import Party, computer_seat

DAY = 86400.0
CLOCK_ERROR = 120
"""How far my clock may be ahead of the mail server's."""
MOST_ANSWERS = 3
"""At one position. An out-of-office reply may carry no mark, and would be answered for ever."""
TAKE_BACK = "held.take-back"
"""The reason under which a request for a take-back is kept."""


class Fate(StrEnum):
    """From the least to the most weighty. The values are stored."""

    WISH = "wish"
    """Only of a kept mail: it asks for a rematch."""
    NOTHING_NEW = "nothing-new"
    TAKEN = "taken"
    ASKED = "asked"
    BOUNCED = "bounced"
    REFUSED = "refused"
    EARLY = "early"
    UNCONFIRMED = "unconfirmed"
    HELD = "held"

    @property
    def waits(self) -> bool:
        return self in (Fate.EARLY, Fate.UNCONFIRMED, Fate.HELD)


class Pencil(NamedTuple):
    """A move that came with something that was not understood, and is not answered yet."""

    event: Event
    seat: int
    entry: Entry
    before: GameRecord
    may_be_withdrawn: bool

    def is_fresh(self, now: float) -> bool:
        """Until then nothing builds on it by itself."""
        return abs(now - self.event.time) < DAY


class History(NamedTuple):
    """Who I am in a game, and what the mail log knows of it."""

    my_seat: int | None = None
    is_referee: bool = False
    parties: tuple[Party, ...] = ()
    """Who gets its letters from me."""
    events: tuple[Event, ...] = ()
    taken_back: Mapping[str, float] = MappingProxyType({})
    """Each position that was given up, and when."""
    remembered: GameRecord | None = None
    """The game as the log knows it, if my file has lost moves."""
    first_seen: float = 0
    since: float | None = None
    """When the game came to its present position."""
    readers: Mapping[str, Reader] = MappingProxyType({})
    holidays: tuple[Holiday, ...] = ()
    plans: tuple[PlanLine, ...] = ()
    kept: tuple[Kept, ...] = ()
    # The rest is about the mail at hand.
    earlier: Handled | None = None
    """What became of it before."""
    seal_doubt: Message | None = None
    """What is wrong with the keys in its sealed record."""
    absences: tuple[Absence, ...] = ()
    """Its sender's."""
    last_written: float | None = None
    """When its sender was last sent any mail."""
    has_next_round: bool = False
    """A later round of the game's tournament has started. Known only after a forfeit."""

    def reader(self, address: str | None) -> Reader:
        key = address_key(address or "")
        return self.readers.get(key) or Reader(0, key)

    def recent(self, *kinds: Happening) -> list[Event]:
        """Those since the last take-back, after which a position can come a second time."""
        found: list[Event] = []
        for event in self.events:
            if event.kind == Happening.TAKEN_BACK:
                found = []
            elif event.kind in kinds:
                found.append(event)
        return found

    def pencil(self, game: GameRecord, now: float) -> Pencil | None:
        """The computer's answer does not count as the next move, since it comes at once."""
        marks = self.recent(Happening.PENCIL, Happening.INK, Happening.WITHDRAWN)
        if not marks or marks[-1].kind != Happening.PENCIL or game.ends_off_the_table:
            return None
        event, steps, turns = marks[-1], [*map(str, positions(game))], chosen_turns(game)
        if event.position not in steps:
            return None
        count, computer = steps.index(event.position), computer_seat(game.header.setup.players)
        if any(turn.seat != computer for turn in turns[count:]):
            return None
        withdrawn = (one for one in self.events if one.kind == Happening.WITHDRAWN)
        is_first = all(PositionId.parse(one.position).entries != count for one in withdrawn)
        turn, before = turns[count - 1], game.before(game.chosen()[count - 1])
        pencil = Pencil(event, turn.seat, turn.entry, before, is_first)
        return pencil if pencil.is_fresh(now) or not game.game.is_over else None

    def take_back_request(self, position: str) -> Kept | None:
        asked = (row for row in self.kept if row.reason and row.reason.id == TAKE_BACK)
        return next((row for row in asked if row.position == position), None)

    def consents(self, position: str) -> dict[str, bool]:
        """Who has allowed or refused to take back the move that led there."""
        said = self.recent(Happening.ALLOWED, Happening.DENIED)
        return {one.who: one.kind == Happening.ALLOWED for one in said if one.position == position}

    def questions(self, address: str | None, position: str) -> list[Event]:
        """The letters that have asked them there what they meant."""
        place = (address_key(address or ""), position)
        return [e for e in self.recent(Happening.QUESTION) if (e.address, e.position) == place]


class Effect(Struct, frozen=True):
    """Something for the mail log to note."""


class Note(Effect, frozen=True):
    """A line for the history. The writer fills in its time, mail and sender."""

    event: Event


class Owe(Effect, frozen=True):
    address: str
    notice: Notice = Notice()
    starts_clock: bool = False
    """They are taken not to have the position, whatever they had before."""
    by_hand: bool = False
    """Even if a letter to them has failed for good."""


class Ask(Effect, frozen=True):
    """Send the sender the legal moves, with why their mail played nothing."""

    reason: Message
    likely: Entry | None = None


class SetPlans(Effect, frozen=True):
    seat: int
    base: str = ""
    lines: tuple[str, ...] = ()
    keeps_earlier: bool = False


class SetHolidays(Effect, frozen=True):
    holidays: tuple[Holiday, ...]


class BeAway(Effect, frozen=True):
    """Whoever is away is away from all their games."""

    absence: Absence
    spreads: bool = True
    """False where another linedice writes to each game itself."""


class ResumeClock(Effect, frozen=True):
    address: str
    since: float
    paused: float


class BeginJournal(Effect, frozen=True):
    """The game itself will not show another computer that this mail has been played."""


class KeepWish(Effect, frozen=True):
    """For a rematch, which only I can start."""

    reason: Message


class StopLetters(Effect, frozen=True):
    """One has bounced. Their clock stops, and nothing goes to them by itself."""

    address: str
    reason: Message


class Decision(NamedTuple):
    fate: Fate = Fate.NOTHING_NEW
    reason: Message | None = None
    after: GameRecord | None = None
    """My copy as it is to be saved. A record can be taken although the move beside it is not."""
    notes: tuple[Message, ...] = ()
    effects: tuple[Effect, ...] = ()
    is_final: bool = True
    """False where `--as` or `--from` could still change it, so that the mail may be tried again."""
    is_repeat: bool = False

    def then(self, later: "Decision") -> "Decision":
        """The decision on a mail that asks for both."""
        weightier = max(later, self, key=lambda one: list(Fate).index(one.fate))
        return weightier._replace(
            after=later.after or self.after,
            notes=self.notes + later.notes,
            effects=self.effects + later.effects,
        )


def held(reason: Message) -> Decision:
    return Decision(Fate.HELD, reason)


def refused(reason: Message) -> Decision:
    return Decision(Fate.REFUSED, reason)


def noted(kind: Happening, who: str = "", detail: Message | None = None, text: str = "") -> Note:
    return Note(Event(kind, who, detail, text))


def told(address: str | None, *news: Message) -> tuple[Effect, ...]:
    return (Owe(address, Notice(news)),) if address else ()


def told_once(
    address: str | None, news: Message, position: PositionId, history: History
) -> tuple[Effect, ...]:
    """For a request that changes nothing, or else two machines would never fall silent."""
    place = (address_key(address or ""), str(position))
    said = history.recent(Happening.ANSWERED)
    before = [one.detail and one.detail.id for one in said if (one.address, one.position) == place]
    if not address or news.id in before:
        return ()
    return (noted(Happening.ANSWERED, detail=news), *told(address, news))


def steps_between(shorter: GameRecord, longer: GameRecord) -> Text:
    """What `longer` has and `shorter` lacks, by name. Empty if there is nothing."""
    shared = positions(shorter)
    names: list[Text] = [in_words(turn) for turn in chosen_turns(longer)]
    names.append(Message("step.ending"))
    steps = zip(names, positions(longer)[1:], strict=False)
    return listed(name for name, position in steps if position not in shared)


def in_words(turn: Turn) -> Text:
    entry = turn.entry
    if isinstance(entry, Move):
        return named(entry.shown, View.named(turn))
    return Message("step.resignation") if is_resignation(turn) else View.named(turn)


def is_resignation(turn: Turn) -> bool:
    return turn.entry is Word.RESIGN or (isinstance(turn.entry, Departure) and not turn.is_forfeit)
