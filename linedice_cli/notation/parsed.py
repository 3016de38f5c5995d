"""A record as it was written: well formed, but not yet checked against the rules."""

import re
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from ..errors import IllegalMoveError
from ..i18n import Message
from ..rules.faces import FACES, Entry
from ..rules.game import Hand, Setup, spell_hand

FORMAT_VERSION = 2
"""The newest. A record is written in the oldest version that can hold it."""
DAYS_RANGE = range(1, 366)
LEAVE_RANGE = range(366)
DEFAULT_LEAVE = 14
SEAL_KINDS = ("Key", "Commit", "Secret", "Signature")


class Comment(NamedTuple):
    text: str


Item = Entry | Comment


class SealPart(NamedTuple):
    kind: str
    """One of `SEAL_KINDS`."""
    rank: int
    """The player's place as first listed, from 1. Drawing the seats does not change it."""
    name: str
    value: str


class Seal(NamedTuple):
    """The tags of a sealed game. What they mean is the business of the `seal` package."""

    dice: int
    shuffle: bool = False
    parts: tuple[SealPart, ...] = ()


class TimeLimit(NamedTuple):
    days: int
    """For each move."""
    leave: int = DEFAULT_LEAVE
    """The days of holiday that each player has in the game."""


class Ruling(NamedTuple):
    """An organiser's word on a finished game. The moves and the winner stay as they were."""

    awarded: str | None
    """The name in the tag. None if the game is void."""
    seat: int | None
    """Whom the game counts for. None if it is void, or if the name is no player's."""
    reason: str


class Header(NamedTuple):
    """Everything before the entries."""

    setup: Setup
    id: str | None = None
    tags: tuple[tuple[str, str], ...] = ()
    seal: Seal | None = None

    def tag(self, name: str) -> str | None:
        return next((text for key, text in self.tags if key.lower() == name.lower()), None)

    @property
    def referee(self) -> str | None:
        return self.tag("Referee") or None

    @property
    def time_limit(self) -> TimeLimit | None:
        """None as well where `Days` or `Leave` is no number within its range."""
        days, leave = _whole_number(self.tag("Days")), self.tag("Leave")
        days_off = DEFAULT_LEAVE if leave is None else _whole_number(leave)
        return TimeLimit(days, days_off) if days in DAYS_RANGE and days_off in LEAVE_RANGE else None

    @property
    def ruling(self) -> Ruling | None:
        """What the tags say, finished or not. Of `Void` and `Awarded`, `Void` counts."""
        if {"void", "awarded"}.isdisjoint([name.lower() for name, _ in self.tags]):
            return None
        void, awarded, reason = self.tag("Void"), self.tag("Awarded"), self.tag("Ruling")
        if void is not None:
            return Ruling(None, None, reason or void)
        return Ruling(awarded, self.setup.seat_of(awarded), reason or "") if awarded else None

    @property
    def tags_but_ruling(self) -> tuple[tuple[str, str], ...]:
        """Those that a seal covers. A ruling comes after the game, and from no player."""
        ruled = ("awarded", "void", "ruling") if self.ruling else ()
        return tuple(tag for tag in self.tags if tag[0].lower() not in ruled)

    @property
    def is_dealing(self) -> bool:
        return self.seal is not None and not self.setup.has_hands


class Tag(NamedTuple):
    name: str
    values: tuple[Any, ...]
    """In the order of the tag's rule in the grammar."""
    offset: int


class Statements(NamedTuple):
    """What a text says. The tags leave out the opener, and end with the closer if there is one."""

    tags: list[Tag]
    items: list[Item]
    offsets: Iterable[int]
    """Where each item starts in the text."""


class GrammarStop(Exception):
    """The tag or entry that starts at `offset` is not the notation, or is out of place."""

    def __init__(self, offset: int) -> None:
        self.offset = offset


class ParsedRecord(NamedTuple):
    header: Header
    items: list[Item]
    offsets: Iterator[int]
    """Where each item starts in the record's text. Worked out only when a fault needs it."""
    closer: Tag | None
    seal_offset: int = 0
    is_result_alone: bool = False
    version: int = 1


def _whole_number(text: str | None) -> int:
    found = re.fullmatch(r"\+?0*([0-9]{1,9})", text or "")
    return int(found[1]) if found else -1


ROLL_TAG = "UnusedRoll"
"""A result alone has no hands. Those that the game had wait in this tag, for `undo` to put back."""


def with_roll_shelved(header: Header) -> Header:
    setup = header.setup
    if not setup.has_hands:
        return header
    roll = " / ".join(spell_hand(player.hand or ()) for player in setup.players)
    players = tuple(player._replace(hand=None) for player in setup.players)
    return header._replace(
        setup=setup._replace(players=players), tags=(*header.tags, (ROLL_TAG, roll))
    )


def with_roll_restored(header: Header) -> Header:
    """Without a roll that fits the players, the game goes on as one without hands."""
    setup = header.setup
    hands = [_hand_in(text) for text in (header.tag(ROLL_TAG) or "").split("/", 6)]
    if len(hands) == len(setup.players):
        seated = zip(setup.players, hands, strict=True)
        rolled = setup._replace(players=tuple(p._replace(hand=hand) for p, hand in seated))
        if not any(rolled.faults()):
            tags = tuple(tag for tag in header.tags if tag[0].lower() != ROLL_TAG.lower())
            return header._replace(setup=rolled, tags=tags)
    if any(setup.faults()):
        raise IllegalMoveError(Message("undo.result-of-five"))
    return header


def _hand_in(text: str) -> Hand:
    counts = {face: int(count) for count, face in re.findall("([0-9]{1,2})([A-Z]+)", text)}
    return tuple(counts.get(face, 0) for face in FACES)
