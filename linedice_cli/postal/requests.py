"""What can be asked of a mailed game: a small type for each wish, and which a mail holds."""

from enum import Enum, auto
from typing import TYPE_CHECKING, NamedTuple

from msgspec import Struct

from ..i18n import Message
from ..notation.compare import PositionId
from ..notation.parsed import Comment, Item
from ..notation.record import GameRecord
from ..rules.faces import Entry, Move, Word
from .parties import Sender

if TYPE_CHECKING:
    from ..mail.read.reply import Meaning
    from .arrivals import Arrival

_LONGEST_PROTEST = 2000


class Proof(Enum):
    """What a mail shows of being from its sender. Without a referee, From is enough."""

    ENOUGH = auto()
    KEY = auto()
    LACKING = auto()
    MY_OWN_ADDRESS = auto()
    """There is nobody to ask but me."""
    REFEREES_ADDRESS = auto()
    """Without the key that my referee's letters had. They may have lost their secret."""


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
    proof: Proof = Proof.ENOUGH
    was_kept: bool = False
    is_for_one_game: bool = False
    """It shows no key, so it cannot speak for its sender in the games that have keys."""

    @property
    def has_key(self) -> bool:
        return self.proof is Proof.KEY

    @property
    def is_proven(self) -> bool:
        return self.proof in (Proof.ENOUGH, Proof.KEY, Proof.REFEREES_ADDRESS)


class Aside(NamedTuple):
    """What came with a move."""

    is_pencil: bool = False
    talk: str = ""
    is_for_all: bool = False
    """The letter that it answers said that talk is passed on."""


class Request(Struct, frozen=True):
    pass


class Mailed(Request, frozen=True):
    origin: Origin


class OfferRecord(Mailed, frozen=True):
    theirs: GameRecord
    is_quoted: bool = False
    conflict: Message | None = None
    """How the mail's own copies disagree."""


class BrokenRecord(Mailed, frozen=True):
    fault: Message


class TakeBack(Mailed, frozen=True):
    theirs: GameRecord | None = None
    """Their copy without the move. None for a typed `undo`."""
    gives_up: str | None = None
    """The position that the move led to."""


class PlayMove(Mailed, frozen=True):
    items: tuple[Item, ...]
    follows_record: bool = False
    """The mail's own record has brought something new too."""
    aside: Aside = Aside()


class Resign(Mailed, frozen=True):
    comments: tuple[Comment, ...] = ()
    aside: Aside = Aside()


class Unclear(Mailed, frozen=True):
    """Text with no sure move in it."""

    doubt: Message | None = None
    likely: Entry | None = None
    may_be_answered: bool = True
    hesitates: bool = False
    talk: str = ""
    is_unreadable: bool = False

    @property
    def is_about_play(self) -> bool:
        return bool(self.doubt or self.likely or self.hesitates)


class YesOrNo(Mailed, frozen=True):
    """A yes or a no, to whichever question of mine is open."""

    is_yes: bool
    is_consent: bool = False
    """It has the words of a take-back's buttons."""


class AutomaticMail(Mailed, frozen=True):
    has_move: bool = False
    is_out_of_office: bool = True


class WishRematch(Mailed, frozen=True):
    pass


class CancelPlans(Mailed, frozen=True):
    pass


class KeepPlans(Mailed, frozen=True):
    lines: tuple[tuple[Entry, ...], ...]
    doubt: Message | None = None
    """Why a plan in the mail is not sure."""


class TakeHoliday(Mailed, frozen=True):
    days: float | None = None
    """Counted from the mail's arrival; 0 ends a holiday."""
    until: float | None = None
    """In place of `days`, from another linedice."""
    seat: int | None = None
    """Whose holiday that is."""


class Bounce(Mailed, frozen=True):
    addresses: tuple[str, ...]
    """Those that it names."""
    reader: str | None = None
    """Whom the letter was for, if that is known."""
    reason: str = ""
    is_delay: bool = False


# What changes a game with no mail.


class PlayPlan(Request, frozen=True):
    besides: int | None = None
    """A seat whose plans are to wait."""


class PlayComputer(Request, frozen=True):
    move: Entry
    position: str


class Forfeit(Request, frozen=True):
    """Of the player to move at `position`, whose time ran out at `deadline`."""

    position: str
    deadline: float


class Withdraw(Request, frozen=True):
    """A player has left the tournament."""

    name: str


class GrantHoliday(Request, frozen=True):
    seat: int
    begins: float
    until: float
    tells_them: bool = True
    """Without it, only the others get a letter."""


class RestoreMoves(Request, frozen=True):
    """Those that the log knows and the file has lost."""


class NameGame(Request, frozen=True):
    id: str


def requests_in(
    arrival: "Arrival", origin: Origin, meaning: "Meaning", mine: GameRecord
) -> list[Mailed]:
    """In the order in which they are decided."""
    envelope = arrival.envelope
    if envelope.is_bounce:
        # It can only hand our own mail back, so its record is not looked at.
        reader, reason = arrival.bounced_reader, envelope.bounce_reason
        return [Bounce(origin, envelope.bounced, reader, reason, envelope.is_delay)]
    if envelope.is_from_linedice or not arrival.is_answered:
        until = envelope.away and envelope.away[1]
        away = [TakeHoliday(origin, None, until, envelope.away_seat)] if until else []
        return [*_about_records(arrival, origin, False), *away]
    if envelope.is_automatic and not (origin.is_accepted and meaning.entries):
        automatic = AutomaticMail(origin, bool(meaning.entries), envelope.is_out_of_office)
        return [*_about_records(arrival, origin, False), automatic]
    records = _about_records(arrival, origin, bool(meaning.lines))
    return records + _typed(arrival, origin, meaning, mine)


def _about_records(arrival: "Arrival", origin: Origin, has_own_text: bool) -> list[Mailed]:
    envelope = arrival.envelope
    theirs, is_quoted, _, conflict, fault = arrival.copies
    requests: list[Mailed] = []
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


def _typed(
    arrival: "Arrival", origin: Origin, meaning: "Meaning", mine: GameRecord
) -> list[Mailed]:
    envelope, theirs, entries = arrival.envelope, arrival.copies.longest, meaning.entries
    doubt = Message("ask.unreadable") if envelope.is_unreadable else meaning.doubt
    may_answer = not envelope.looks_automatic
    if arrival.is_game_guessed and (arrival.rivals or not (arrival.vouched or _numbered(entries))):
        likely = entries[-1] if entries else meaning.likely
        return [Unclear(origin, Message("ask.which-game"), likely, may_answer)]

    # These come first, since they count even if the move beside them is refused.
    requests: list[Mailed] = [] if meaning.away is None else [TakeHoliday(origin, meaning.away)]
    requests += [CancelPlans(origin)] if meaning.cancels_plans else []
    requests += [WishRematch(origin)] if meaning.wants_rematch else []
    aside = Aside(meaning.is_pencil, meaning.talk, envelope.knows_talk_is_passed_on)
    if entries == [Word.RESIGN]:
        comments = tuple(item for item in meaning.items if isinstance(item, Comment))
        requests.append(Resign(origin, comments, aside))
    elif entries:
        is_new = theirs is not None and len(theirs.game.turns) > len(mine.game.turns)
        requests.append(PlayMove(origin, meaning.items, is_new, aside))
    elif may_answer and meaning.allows is not None:
        requests.append(YesOrNo(origin, meaning.allows, is_consent=True))
    elif may_answer and meaning.says is not None:
        requests.append(YesOrNo(origin, meaning.says))
    if meaning.wants_undo:
        requests.append(TakeBack(origin, None, arrival.pinned))
    if (meaning.plans or meaning.plan_doubt) and not doubt:
        requests.append(KeepPlans(origin, meaning.plans, meaning.plan_doubt))
    is_a_file = not envelope.key and theirs is not None and not arrival.copies.is_quoted
    if doubt or not (requests or is_a_file):
        # The organiser gets all of it, also the sentences that name a move.
        talk = meaning.talk and " ".join(meaning.lines)[:_LONGEST_PROTEST]
        said = (meaning.hesitates, talk, envelope.is_unreadable)
        requests.append(Unclear(origin, doubt, meaning.likely, may_answer, *said))
    return requests


def _numbered(entries: list[Entry]) -> bool:
    return any(isinstance(entry, Move) and entry.number is not None for entry in entries)
