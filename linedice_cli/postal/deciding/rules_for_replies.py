"""The rules for what a person types: never twice, never for another, and when in doubt, ask."""

from collections.abc import Iterable

from ...addresses import address_key
from ...draw.view import View
from ...errors import LineDiceError
from ...i18n import Message
from ...notation.compare import chosen_turns, position_of, positions
from ...notation.parsed import Comment, Item
from ...notation.record import GameRecord
from ...rules.faces import Departure, Entry, Move, Word
from ...rules.game import Turn
from .decisions import Ask, BeginJournal, Decision, Fate, History, held, refused
from .requests import AutomaticMail, Origin, PlayMove, Resign, Unclear
from .rules_for_records import comes_back, is_backlog

# How far my clock may be ahead of the mail server's.
CLOCK_ERROR = 120


def play_move(request: PlayMove, game: GameRecord, history: History, now: float) -> Decision:
    origin = request.origin
    entries = [item for item in request.items if not isinstance(item, Comment)]
    decision = (
        cannot_play(origin, game, history)
        or _untimely(request, entries, game)
        or _possibly_old(origin, entries[-1], game, history)
        or _played(origin, request.items, game, history)
    )
    if decision.after and _is_untied(origin, entries[-1]):
        return decision._replace(effects=(BeginJournal(),))
    return _with_question(decision, origin, game, history, entries[-1])


def resign(request: Resign, game: GameRecord, history: History, now: float) -> Decision:
    """At any time, and on the present position even if a move has crossed it."""
    origin, state = request.origin, game.game
    if refusal := cannot_play(origin, game, history):
        return _with_question(refusal, origin, game, history)
    seats = [seat for seat in origin.sender.seats if seat in state.active]
    if state.is_over or not seats:
        return Decision(reason=Message("nothing.resigned-too-late"))
    if len(origin.sender.seats) > 1:
        # Their address stands for the one to move, but only in the position that they answer.
        if origin.answers != position_of(game) or state.seat not in seats:
            asked = Decision(Fate.ASKED, Message("ask.who-resigns"))
            return _with_question(asked, origin, game, history)
        seats = [state.seat]
    return _played(origin, [Departure(state.name(seats[0])), *request.comments], game, history)


def unclear(request: Unclear, game: GameRecord, history: History, now: float) -> Decision:
    origin = request.origin
    names_a_move = bool(request.doubt or request.likely)
    if origin.is_handed_over:
        return _unsigned() if names_a_move else Decision(is_final=False)
    if game.game.is_over or not origin.sender.seats or _is_long_past(origin, game, history):
        return Decision()
    if names_a_move and _is_ahead(origin, game, history):
        return Decision(Fate.EARLY, Message("early.position"))
    if game.next_seat not in origin.sender.seats:
        return (
            Decision(Fate.ASKED, Message("ask.out-of-turn"))
            if request.is_about_play
            else Decision()
        )
    reason = Message("refused.sealed") if game.header.seal else request.doubt
    if not request.may_be_answered:
        return Decision(Fate.ASKED, Message("ask.looks-automatic"))
    decision = Decision(Fate.ASKED, reason or Message("ask.no-move"))
    return _with_question(decision, origin, game, history, request.likely)


def automatic_mail(
    request: AutomaticMail, game: GameRecord, history: History, now: float
) -> Decision:
    return Decision(reason=Message("nothing.automatic"))


def cannot_play(origin: Origin, game: GameRecord, history: History) -> Decision | None:
    """Why nothing that this mail has typed can count now."""
    if origin.is_handed_over:
        return _unsigned()
    if game.header.seal:
        return refused(Message("refused.sealed"))
    if not origin.sender.seats:
        return refused(Message("refused.referee-plays"))
    if _is_ahead(origin, game, history):
        return Decision(Fate.EARLY, Message("early.position"))
    if origin.answers and origin.answers not in positions(game):
        return refused(Message("refused.position-gone"))
    return None


def _unsigned() -> Decision:
    return refused(Message("refused.no-sender"))._replace(is_final=False)


def _is_ahead(origin: Origin, game: GameRecord, history: History) -> bool:
    answers = origin.answers
    if not answers or game.game.is_over or str(answers) in history.taken_back:
        return False
    return answers.entries > len(game.chosen())


def _is_long_past(origin: Origin, game: GameRecord, history: History) -> bool:
    """A mail that a lost log must have dealt with."""
    return is_backlog(origin, history) and origin.answers in positions(game)[:-1]


def _untimely(request: PlayMove, entries: list[Entry], game: GameRecord) -> Decision | None:
    origin, state, turns = request.origin, game.game, chosen_turns(game)
    seats, last = origin.sender.seats, entries[-1]
    number = last.number if isinstance(last, Move) else None
    answered = origin.answers.entries if origin.answers else len(turns)
    since = turns[answered:]
    expected = 1 + (turns[answered - 1].number if 0 < answered <= len(turns) else 0)

    if number is not None:
        is_stuck = origin.answers and game.next_seat in seats
        repeated = [turn for turn in (since if is_stuck else turns) if turn.number == number]
    else:
        repeated = since[len(entries) - 1 :] if since else turns[-1:]
    is_their_turn = game.next_seat in seats
    is_current = is_their_turn and not any(map(_changes_the_table, since))
    could_be_new = is_current and number in (None, expected)
    if not could_be_new and repeated and _is_played(repeated[0], last, seats):
        return Decision(reason=Message("nothing.played-already"))
    if state.is_over:
        return refused(Message("refused.game-over"))
    if number is not None and number > expected:
        return Decision(Fate.ASKED, Message("ask.slip", number=number, expected=expected))
    if number is not None and number <= state.number:
        return refused(Message("refused.die-laid", number=number))
    if not is_their_turn:
        return refused(Message("refused.not-their-turn", name=state.name()))
    if not is_current or (since and len(seats) > 1):
        return refused(Message("refused.older-position"))
    if number is None and request.follows_record and len(seats) > 1:
        return refused(Message("refused.shared-address"))
    return None


def _is_untied(origin: Origin, entry: Entry) -> bool:
    return not origin.answers and not (isinstance(entry, Move) and entry.number is not None)


def _possibly_old(
    origin: Origin, entry: Entry, game: GameRecord, history: History
) -> Decision | None:
    """A move that names no position may be one that was played long ago."""
    if origin.is_accepted or origin.is_vouched_for:
        return None
    is_older = origin.arrived is not None and origin.arrived + CLOCK_ERROR < (history.since or 0)
    if origin.is_game_guessed and is_older:
        return held(Message("held.may-be-another-games"))
    if not _is_untied(origin, entry):
        return None
    reader = history.readers.get(address_key(origin.sender.address or ""))
    if reader and reader.position not in (None, str(position_of(game))):
        return Decision(Fate.ASKED, Message("ask.which-die"))
    if origin.arrived is None:
        return None
    if is_backlog(origin, history):
        turns, seats = chosen_turns(game), origin.sender.seats
        is_doubtful = any(_is_played(turn, entry, seats) for turn in turns)
    else:
        is_doubtful = is_older
    return held(Message("held.may-be-old")) if is_doubtful else None


def _played(origin: Origin, items: Iterable[Item], game: GameRecord, history: History) -> Decision:
    after = game.copy()
    try:
        for item in items:
            # A challenge may win the game, and then the move that came with it is not needed.
            if isinstance(item, Comment) or not after.game.is_over:
                after.add(item)
    except LineDiceError as error:
        return refused(Message("refused.illegal", fault=error.text))
    after.settle()
    if comes_back(origin, str(position_of(after)), history):
        return held(Message("held.brings-back", move=View.named(chosen_turns(after)[-1])))
    return Decision(Fate.TAKEN, after=after)


def _with_question(
    decision: Decision,
    origin: Origin,
    game: GameRecord,
    history: History,
    likely: Entry | None = None,
) -> Decision:
    """The sender of a reply that plays nothing is told why, unless that is all in the past."""
    is_owed = decision.fate in (Fate.ASKED, Fate.REFUSED) and decision.is_final
    if not (is_owed and decision.reason and origin.sender.seats) or game.game.is_over:
        return decision
    if is_backlog(origin, history) and origin.answers not in (None, position_of(game)):
        return decision
    offered = likely._replace(number=None) if isinstance(likely, Move) else likely
    return decision._replace(effects=(Ask(decision.reason, offered),))


def _changes_the_table(turn: Turn) -> bool:
    return isinstance(turn.entry, Move) or turn.entry is Word.CHALLENGE


def _is_played(turn: Turn, typed: Entry, seats: tuple[int, ...]) -> bool:
    """A direction may be left out of either."""
    played = turn.entry
    if not isinstance(played, Move) or not isinstance(typed, Move):
        return turn.seat in seats and played == typed
    directions = {played.direction, typed.direction} - {None}
    is_same = (played.face, played.like) == (typed.face, typed.like) and len(directions) < 2
    return turn.seat in seats and is_same
