"""What `decide` goes by, and what it answers. All of it is plain data."""

from collections.abc import Mapping
from dataclasses import dataclass
from enum import StrEnum
from types import MappingProxyType
from typing import NamedTuple

from ...i18n import Message
from ...notation.record import GameRecord
from ...rules.faces import Entry
from ...store.log_rows import Handled, Holiday, Reader


class Fate(StrEnum):
    """From the least to the most weighty. The values are stored."""

    NOTHING_NEW = "nothing-new"
    TAKEN = "taken"
    ASKED = "asked"
    BOUNCED = "bounced"
    REFUSED = "refused"
    EARLY = "early"
    HELD = "held"

    @property
    def waits(self) -> bool:
        return self in (Fate.EARLY, Fate.HELD)


class History(NamedTuple):
    """Who I am in a game, and what the mail log knows of it."""

    my_seat: int | None = None
    is_referee: bool = False
    earlier: Handled | None = None
    """What became of this mail before."""
    taken_back: Mapping[str, float] = MappingProxyType({})
    """Each position that was given up, and when."""
    remembered: GameRecord | None = None
    """The game as the log knows it, if my file has lost moves."""
    first_seen: float = 0
    since: float | None = None
    """When the game came to its present position."""
    readers: Mapping[str, Reader] = MappingProxyType({})
    holidays: tuple[Holiday, ...] = ()
    key_doubt: Message | None = None
    """What is wrong with the keys in the mail's sealed record."""
    planners: frozenset[int] = frozenset()
    """The seats that have plans."""


@dataclass(frozen=True)
class Effect:
    """Something for the mail log to note."""


@dataclass(frozen=True)
class Ask(Effect):
    """Send the sender the legal moves, with why their mail played nothing."""

    reason: Message
    likely: Entry | None = None


@dataclass(frozen=True)
class TellSender(Effect):
    notice: Message


@dataclass(frozen=True)
class SetPlans(Effect):
    seat: int
    base: str
    lines: tuple[str, ...]


@dataclass(frozen=True)
class SetHolidays(Effect):
    holidays: tuple[Holiday, ...]
    notice: Message | None
    """For everybody in the game."""


@dataclass(frozen=True)
class BeginJournal(Effect):
    """The game itself will not show another computer that this mail has been played."""


@dataclass(frozen=True)
class NoteBounce(Effect):
    addresses: tuple[str, ...]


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
