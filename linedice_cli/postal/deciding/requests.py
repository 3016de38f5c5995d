"""What a mail asks for: one small type for each thing that a person can want."""

from dataclasses import dataclass
from typing import NamedTuple

from ...i18n import Message
from ...mail.read.meaning import Meaning, Situation, meaning_of
from ...notation.compare import PositionId, positions
from ...notation.parsed import Comment, Item
from ...notation.record import GameRecord
from ...rules.faces import Entry, Move, Word
from .arrivals import Arrival
from .senders import Sender


class Origin(NamedTuple):
    """Whose request it is, and how it came."""

    sender: Sender
    answers: PositionId | None = None
    """The position that they had before them."""
    arrived: float | None = None
    stamp: int = 0
    is_handed_over: bool = False
    is_vouched_for: bool = False
    is_game_guessed: bool = False
    is_accepted: bool = False
    """I have been told why it was held, and take it all the same."""


@dataclass(frozen=True)
class Request:
    origin: Origin


@dataclass(frozen=True)
class OfferRecord(Request):
    theirs: GameRecord
    is_quoted: bool = False
    conflict: Message | None = None
    """How the mail's own copies disagree."""


@dataclass(frozen=True)
class BrokenRecord(Request):
    fault: Message


@dataclass(frozen=True)
class TakeBack(Request):
    theirs: GameRecord | None = None
    """Their copy without the move. None for a typed `undo`."""
    gives_up: str | None = None
    """The position that the move led to."""


@dataclass(frozen=True)
class PlayMove(Request):
    items: tuple[Item, ...]
    follows_record: bool = False
    """The mail's own record has brought something new too."""


@dataclass(frozen=True)
class Resign(Request):
    comments: tuple[Comment, ...] = ()


@dataclass(frozen=True)
class Unclear(Request):
    """Text with no sure move in it."""

    doubt: Message | None = None
    likely: Entry | None = None
    may_be_answered: bool = True
    hesitates: bool = False

    @property
    def is_about_play(self) -> bool:
        return bool(self.doubt or self.likely or self.hesitates)


@dataclass(frozen=True)
class AutomaticMail(Request):
    pass


@dataclass(frozen=True)
class KeepPlans(Request):
    lines: tuple[tuple[Entry, ...], ...]
    doubt: Message | None = None
    """Why a plan in the mail is not sure."""


@dataclass(frozen=True)
class TakeHoliday(Request):
    days: float | None = None
    """Counted from the mail's arrival; 0 ends a holiday."""
    until: float | None = None
    """In place of `days`, from another linedice."""
    seat: int | None = None
    """Whose holiday that is."""


@dataclass(frozen=True)
class Bounce(Request):
    addresses: tuple[str, ...]
    text: str


class Reading(NamedTuple):
    requests: list[Request]
    """In the order in which they are decided."""
    is_worth_showing: bool = False
    """The sender wrote more than a move."""


def requests_in(arrival: Arrival, origin: Origin, mine: GameRecord, language: str) -> Reading:
    """`language` is the sender's."""
    envelope = arrival.envelope
    if envelope.is_bounce:
        # It can only hand our own mail back, so its record is not looked at.
        return Reading([Bounce(origin, envelope.bounced, " ".join(envelope.own.lines))])
    if envelope.is_from_linedice or not arrival.is_answered:
        away = (
            [TakeHoliday(origin, None, envelope.away[1], envelope.away_seat)]
            if envelope.away
            else []
        )
        return Reading([*_about_records(arrival, origin, False), *away], arrival.is_answered)
    if envelope.is_automatic:
        return Reading([*_about_records(arrival, origin, False), AutomaticMail(origin)])

    meaning = meaning_of(envelope, _situation(arrival, origin, mine, language))
    requests = _about_records(arrival, origin, bool(envelope.own.lines))
    requests += _typed(arrival, origin, meaning, mine)
    return Reading(requests, meaning.has_more or not meaning.items)


def _about_records(arrival: Arrival, origin: Origin, has_own_text: bool) -> list[Request]:
    envelope = arrival.envelope
    theirs, is_quoted, _, conflict, fault = arrival.copies
    requests: list[Request] = []
    if theirs and envelope.is_take_back and not (is_quoted or conflict):
        named = envelope.taken_back and str(envelope.taken_back)
        requests.append(TakeBack(origin, theirs, named or arrival.pinned))
    elif theirs:
        requests.append(OfferRecord(origin, theirs, is_quoted, conflict))
    # A broken copy is passed over where the mail says what it means in a sound way.
    is_excused = envelope.is_from_linedice if theirs else is_quoted and has_own_text
    if fault and not is_excused:
        requests.append(BrokenRecord(origin, fault))
    return requests


def _typed(arrival: Arrival, origin: Origin, meaning: Meaning, mine: GameRecord) -> list[Request]:
    envelope, theirs = arrival.envelope, arrival.copies.longest
    entries = [item for item in meaning.items if not isinstance(item, Comment)]
    doubt = Message("ask.unreadable") if envelope.is_unreadable else meaning.doubt
    if arrival.is_game_guessed and (arrival.rivals or not (arrival.vouched or _numbered(entries))):
        likely = entries[-1] if entries else meaning.likely
        return [Unclear(origin, Message("ask.which-game"), likely, not envelope.looks_automatic)]

    # A holiday comes first, since it counts even if the move beside it is refused.
    requests: list[Request] = [] if meaning.away is None else [TakeHoliday(origin, meaning.away)]
    if entries == [Word.RESIGN]:
        requests.append(Resign(origin, tuple(c for c in meaning.items if isinstance(c, Comment))))
    elif entries:
        is_new = theirs is not None and len(theirs.game.turns) > len(mine.game.turns)
        requests.append(PlayMove(origin, meaning.items, is_new))
    if meaning.wants_undo:
        requests.append(TakeBack(origin, None, arrival.pinned))
    if (meaning.plans or meaning.plan_doubt) and not doubt:
        requests.append(KeepPlans(origin, meaning.plans, meaning.plan_doubt))
    is_a_file = not envelope.key and theirs is not None and not arrival.copies.is_quoted
    if doubt or not (requests or is_a_file):
        may_answer = not envelope.looks_automatic
        requests.append(Unclear(origin, doubt, meaning.likely, may_answer, meaning.hesitates))
    return requests


def _numbered(entries: list[Entry]) -> bool:
    return any(isinstance(entry, Move) and entry.number is not None for entry in entries)


def _situation(arrival: Arrival, origin: Origin, mine: GameRecord, language: str) -> Situation:
    record = arrival.copies.answered or mine
    answers, history = origin.answers, positions(record)
    if answers in history[:-1] and answers.entries < len(record.chosen()):
        record = record.before(record.chosen()[answers.entries])
    seats = origin.sender.seats
    seat = record.next_seat if record.next_seat in seats else next(iter(seats), None)
    is_known = record.status == "playing" and answers in (None, *history)
    name = None if seat is None else mine.game.name(seat)
    return Situation(record.game if is_known else None, name, language)
