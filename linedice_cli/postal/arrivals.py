"""A mail sorted by game: one arrival for each. Knows nothing yet of my own copies."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, fields, replace
from functools import cached_property
from typing import Any, NamedTuple

from ..errors import LineDiceError
from ..games.storage import check, claimed_id
from ..i18n import Message
from ..mail.read.envelope import Envelope, FoundRecord, OwnText
from ..notation.compare import PositionId, Relation, compare, position_of
from ..notation.record import GameRecord
from ..notation.tags import GAME_ID
from ..notation.text import Kind, Piece, Section, unlinked
from ..store.db import Kept

# A thread quotes one copy for each move. The longest ones say all that the others do.
_MOST_COPIES = 60


class Copies(NamedTuple):
    """What a mail's copies of one game come to."""

    longest: GameRecord | None = None
    is_quoted: bool = False
    answered: GameRecord | None = None
    """The longest quoted one, else the longest."""
    conflict: Message | None = None
    fault: Message | None = None


@dataclass(frozen=True)
class Arrival:
    envelope: Envelope
    """With only this game's records."""
    game: str | None
    is_answered: bool = False
    """Whether the sender's own text is about this game."""
    vouched: str | None = None
    """The name that `--from` gave."""
    arrived: float | None = None
    """When it reached the mailbox, if it was fetched from there."""
    is_game_guessed: bool = False
    """It names no game, and this is one that waits for its sender."""
    rivals: int = 0
    """How many other games wait for them too."""
    is_disputed: bool = False
    """It held copies that disagree, of which only one was kept."""
    pinned: str | None = None
    """My position when it was first kept. It never answers a later one."""
    received_as: str | None = None
    likely: str | None = None
    """The move that was probably meant, if it was asked about."""
    confirmed_by: str | None = None
    """The address whose owner has said that the mail is theirs."""
    bounced_reader: str | None = None
    """For a bounce, whom the letter was for that it belongs to."""

    @cached_property
    def copies(self) -> Copies:
        copies = _copies_in(self.envelope.records, self.game)
        if self.is_disputed:
            return copies._replace(conflict=Message("held.copies-disagreed"))
        return copies

    @property
    def is_handed_over(self) -> bool:
        """A file or pasted text for which nobody has been named."""
        return not (self.envelope.key or self.vouched)

    @property
    def answers(self) -> PositionId | None:
        """The position that the sender had before them, if the mail shows it."""
        envelope, quoted = self.envelope, self.copies.answered
        named = (
            envelope.link,
            quoted and position_of(quoted),
            envelope.quoted_position,
            envelope.replies_to,
        )
        return next((one for one in named if one and one.game == (self.game or "-")), None)

    def changed(self, **changes: Any) -> "Arrival":
        """Without parsing its records again."""
        other = replace(self, **changes)
        if "copies" in self.__dict__ and other.game == self.game:
            other.__dict__["copies"] = self.copies
        return other

    def stored(self) -> dict[str, Any]:
        stored = {field.name: getattr(self, field.name) for field in fields(self)}
        return stored | {"envelope": self.envelope.stored()}

    @classmethod
    def restored(cls, stored: dict[str, Any]) -> "Arrival":
        if "claim" in stored:
            return _from_version_1(stored["claim"])
        rest = {name: value for name, value in stored.items() if name != "envelope"}
        return cls(Envelope.restored(stored["envelope"]), **rest)


def arrival_in(row: Kept) -> Arrival | None:
    """None if the row is damaged."""
    try:
        return Arrival.restored(row.mail)
    except (LineDiceError, ValueError, TypeError, LookupError, AttributeError):
        return None


def arrivals_in(envelope: Envelope, named: str | None = None, **known: Any) -> Iterator[Arrival]:
    """`named` is the game that the user has given, for a mail that does not name one."""
    by_game: dict[str, list[FoundRecord]] = {}
    nameless = []
    for found in dict.fromkeys(envelope.records):
        game = claimed_id(Section(found.piece))
        if game and GAME_ID.fullmatch(game):
            by_game.setdefault(game, []).append(found)
        else:
            nameless.append(found)
    answered = _answered_game(envelope, list(by_game)) or named

    def arrival(game: str | None, records: Iterable[FoundRecord], is_answered: bool) -> Arrival:
        return Arrival(envelope._replace(records=tuple(records)), game, is_answered, **known)

    for game, records in by_game.items():
        yield arrival(game, records, game == answered)
    if answered and answered not in by_game:
        yield arrival(answered, (), True)
    for found in nameless:
        alone = arrival(None, [found], not answered and len(nameless) == 1)
        # A quote that is cut short before its id is no game of its own.
        if not (answered or by_game) or found.piece.text.endswith("]"):
            yield alone
    if not (answered or by_game or nameless):
        yield arrival(None, (), True)


def _answered_game(envelope: Envelope, games: list[str]) -> str | None:
    if envelope.link:
        return envelope.link.game
    if len(games) == 1:
        return games[0]
    position = envelope.quoted_position or envelope.replies_to
    return position.game if position else envelope.game


def _copies_in(records: Iterable[FoundRecord], game: str | None) -> Copies:
    valid: list[tuple[GameRecord, bool]] = []
    faults: list[tuple[Message, bool]] = []
    # Where two are as good, the one that is not quoted counts.
    for piece, is_quoted in sorted(records, key=lambda found: found.is_quoted)[:_MOST_COPIES]:
        read = _read(piece, game)
        if isinstance(read, GameRecord):
            valid.append((read, is_quoted))
        else:
            faults.append((read, is_quoted))
    # Mail programs mangle quotes, which matters only if there is nothing else to go by.
    fault = next((text for text, is_quoted in faults if not (is_quoted and valid)), None)
    if not valid:
        return Copies(is_quoted=all(is_quoted for _, is_quoted in faults), fault=fault)
    (longest, is_quoted), conflict = _longest(valid)
    quoted = [copy for copy in valid if copy[1]]
    return Copies(
        longest, is_quoted, _longest(quoted)[0][0] if quoted else longest, conflict, fault
    )


def _read(piece: Piece, game: str | None) -> GameRecord | Message:
    try:
        record = check(Section(piece._replace(text=unlinked(piece.text))))
    except LineDiceError as error:
        line = error.line or 1
        return Message("refused.invalid-record", line=line, code=error.code, fault=error.text)
    if not record.is_closed:
        return Message("refused.cut-short")
    return record if record.header.id == game else Message("refused.two-ids")


def _longest(
    copies: list[tuple[GameRecord, bool]],
) -> tuple[tuple[GameRecord, bool], Message | None]:
    """The first of the longest copies, and how another disagrees with it, if one does."""
    best, conflict = copies[0], None
    for copy in copies[1:]:
        relation, parting = compare(best[0], copy[0])
        if relation is Relation.NEWER:
            best = copy
        elif parting:
            conflict = conflict or Message("held.copies-disagree", parting=parting)
    return best, conflict


def _from_version_1(claim: dict[str, Any]) -> Arrival:
    """Version 1 kept the text of one record, the lines that were moves, and a position."""
    record, position, answers = claim.get("record"), claim.get("position"), claim.get("answers")
    envelope = Envelope(
        records=(FoundRecord(Piece(Kind.RECORD, record.strip()), bool(claim.get("is_quoted"))),)
        if record
        else (),
        own=OwnText.of(claim.get("text") or answers or ()),
        link=PositionId.parse(position) if position else None,
        key=claim.get("key"),
        sender=claim.get("sender"),
        recipients=tuple(claim.get("recipients", ())),
        message_id=claim.get("message_id", ""),
        stamp=claim.get("stamp", 0),
        is_automatic=bool(claim.get("is_automatic")),
        is_from_linedice=bool(claim.get("is_from_linedice")),
        is_take_back=bool(claim.get("is_take_back")),
    )
    return Arrival(
        envelope,
        claim["game"],
        bool(answers),
        claim.get("vouched"),
        is_game_guessed=bool(claim.get("is_game_guessed")),
        is_disputed=bool(claim.get("conflict")),
        received_as=claim.get("received_as"),
    )
