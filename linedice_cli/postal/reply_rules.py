"""The rules for what a person types: never twice, never for another, and when in doubt, ask."""

from collections.abc import Iterable
from contextlib import suppress

from msgspec.structs import replace

from ..addresses import address_key
from ..draw.view import View
from ..errors import LineDiceError
from ..i18n import Message
from ..notation.compare import chosen_turns, position_of, positions
from ..notation.parsed import Comment, Item
from ..notation.record import GameRecord
from ..notation.typed import parse_typed
from ..rules.faces import Departure, Entry, Move, Word
from ..rules.game import Turn
from ..store.db import Event, Happening
from .decisions import (
    CLOCK_ERROR,
    DAY,
    MOST_ANSWERS,
    Ask,
    BeginJournal,
    Decision,
    Effect,
    Fate,
    History,
    KeepWish,
    Note,
    Pencil,
    held,
    noted,
    refused,
    told,
)
from .record_rules import ROUNDING, comes_back, consenting_seats, is_backlog, own_pencil, withdrawal
from .requests import (
    Aside,
    AutomaticMail,
    Origin,
    PlayComputer,
    PlayMove,
    Resign,
    Unclear,
    WishRematch,
    YesOrNo,
)


def play_move(request: PlayMove, game: GameRecord, history: History, now: float) -> Decision:
    origin, entry = request.origin, _entries(request)[-1]
    pencil = own_pencil(origin, game, history, now)
    if pencil and is_about(pencil, origin, entry, game):
        decision = _in_place_of(pencil, request, game, history, now)
    else:
        decision = _with_aside(_new_move(request, game, history), request, game, history, now)
    if decision.after and _is_untied(origin, entry):
        return decision._replace(effects=(*decision.effects, BeginJournal()))
    return _with_question(decision, origin, game, history, entry, is_open=pencil is not None)


def resign(request: Resign, game: GameRecord, history: History, now: float) -> Decision:
    """At any time, and on the present position even if a move has crossed it."""
    origin, state = request.origin, game.game
    pencil = own_pencil(origin, game, history, now)
    if pencil and pencil.entry in (Word.RESIGN, Departure(state.name(pencil.seat))):
        return Decision() if request.aside.is_pencil else _inked(pencil, origin)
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
    decision = _played(origin, [Departure(state.name(seats[0])), *request.comments], game, history)
    return _with_aside(decision, request, game, history, now)


def unclear(request: Unclear, game: GameRecord, history: History, now: float) -> Decision:
    origin = request.origin
    names_a_move = bool(request.doubt or request.likely)
    if origin.is_handed_over:
        return _unsigned() if names_a_move else Decision(is_final=False)
    if not origin.sender.seats or _is_long_past(origin, game, history):
        return Decision()
    if names_a_move and _is_ahead(origin, game, history):
        return Decision(Fate.EARLY, Message("early.position"))
    decision = _asked(request, game, history, now)
    return decision._replace(effects=decision.effects + _protest(request, game, history, now))


def answer(request: YesOrNo, game: GameRecord, history: History, now: float) -> Decision:
    """A yes to "Did you mean...?" does not come here: it has been read as that move."""
    origin, position = request.origin, position_of(game)
    asked = history.take_back_request(str(position)) if history.is_referee else None
    seats = set(origin.sender.seats)
    if asked and origin.answers in (None, position):
        seats.intersection_update(consenting_seats(asked.address, game))
        kind = Happening.ALLOWED if request.is_yes else Happening.DENIED
        if effects := tuple(noted(kind, game.game.name(seat)) for seat in seats):
            name = origin.sender.name
            allows, denies = Message("note.allows", name=name), Message("note.denies", name=name)
            return Decision(
                Fate.TAKEN, notes=(allows if request.is_yes else denies,), effects=effects
            )
    if request.is_consent:
        return Decision(reason=Message("nothing.no-take-back-asked"))
    pencil = own_pencil(origin, game, history, now)
    if pencil and request.is_yes and str(origin.answers) in ("None", pencil.event.position):
        return _inked(pencil, origin)
    return unclear(Unclear(origin, hesitates=pencil is not None), game, history, now)


def automatic_mail(
    request: AutomaticMail, game: GameRecord, history: History, now: float
) -> Decision:
    """Forwarding rules and groups put such marks on people's mail too."""
    origin = request.origin
    is_awaited = game.next_seat in origin.sender.seats and not _is_long_past(origin, game, history)
    if is_awaited and request.has_move:
        return held(Message("held.automatic-move"))
    reason = Message("nothing.automatic")
    if is_awaited and not request.is_out_of_office:
        return Decision(reason=reason, effects=(noted(Happening.UNSETTLED, detail=reason),))
    return Decision(reason=reason)


def wish_rematch(request: WishRematch, game: GameRecord, history: History, now: float) -> Decision:
    sender = request.origin.sender
    if not sender.seats:
        return Decision()
    wish = Message("concern.rematch-wish", name=sender.name)
    return Decision(notes=(wish,), effects=(KeepWish(wish),))


def play_computer(
    request: PlayComputer, game: GameRecord, history: History, now: float
) -> Decision:
    if history.remembered or str(position_of(game)) != request.position:
        return Decision()
    return Decision(Fate.TAKEN, after=with_items(game, [request.move]))


def is_about(pencil: Pencil, origin: Origin, entry: Entry | None, game: GameRecord) -> bool:
    """Whether a move is meant in place of the one in pencil, and not as the next."""
    base = position_of(pencil.before)
    if origin.answers and origin.answers not in positions(game)[base.entries :]:
        return False
    if isinstance(entry, Move) and entry.number is not None:
        return entry.number == pencil.before.game.number + 1
    return origin.answers == base or game.next_seat not in origin.sender.seats


def offered_move(
    origin: Origin, in_reply_to: str, game: GameRecord, history: History, arrived: float
) -> Entry | None:
    """What a yes would play: the move in the question that it answers, or else in my last one."""
    position = str(position_of(game))
    asked = [
        one for one in history.questions(origin.sender.address, position) if one.time <= arrived
    ]
    question = next((one for one in asked if one.mail == in_reply_to), asked[-1] if asked else None)
    take_back = history.take_back_request(position)
    if not (question and question.text) or origin.answers not in (None, position_of(game)):
        return None
    # The letter that asks for their consent to a take-back asks for a yes too.
    if take_back and history.is_referee and question.mail != in_reply_to:
        return None
    with suppress(LineDiceError):
        return next(
            (item for item in parse_typed(question.text) if not isinstance(item, Comment)), None
        )
    return None


def with_items(game: GameRecord, items: Iterable[Item]) -> GameRecord:
    after = game.copy()
    for item in items:
        # A challenge may win the game, and then the move that came with it is not needed.
        if isinstance(item, Comment) or not after.game.is_over:
            after.add(item)
    after.settle()
    return after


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


def _entries(request: PlayMove) -> list[Entry]:
    return [item for item in request.items if not isinstance(item, Comment)]


def _new_move(request: PlayMove, game: GameRecord, history: History) -> Decision:
    origin, entries = request.origin, _entries(request)
    return (
        cannot_play(origin, game, history)
        or _untimely(request, entries, game)
        or _possibly_old(origin, entries[-1], game, history)
        or _played(origin, request.items, game, history)
    )


def _in_place_of(
    pencil: Pencil, request: PlayMove, game: GameRecord, history: History, now: float
) -> Decision:
    origin, before = request.origin, pencil.before
    moved = replace(request, origin=origin._replace(answers=position_of(before)))
    trial = _new_move(moved, before, history._replace(since=None))
    if not trial.after:
        return trial
    if str(position_of(trial.after)) == pencil.event.position:
        repeated = Decision(reason=Message("nothing.played-already"))
        return repeated if request.aside.is_pencil else _inked(pencil, origin)
    if not pencil.may_be_withdrawn:
        return refused(Message("refused.changed-once"))
    withdrawn = withdrawal(pencil, trial.after, game, history, now)
    return _with_aside(withdrawn, request, before, history, now)


def _inked(pencil: Pencil, origin: Origin) -> Decision:
    news = Message("note.confirmed", name=pencil.event.who)
    event = Event(Happening.INK, pencil.event.who, news, position=pencil.event.position)
    effects = (Note(event), *told(origin.sender.address, Message("notice.in-ink")))
    return Decision(Fate.TAKEN, notes=(news,), effects=effects)


def _with_aside(
    decision: Decision, request: PlayMove | Resign, before: GameRecord, history: History, now: float
) -> Decision:
    """With the pencil, and the talk, that belong to a move that was played."""
    aside: Aside = request.aside
    if not decision.after:
        return decision
    name, notes = before.game.name(chosen_turns(decision.after)[-1].seat), decision.notes
    effects: list[Effect] = [*decision.effects]
    if aside.is_pencil:
        reader = history.reader(request.origin.sender.address)
        since = reader.since if reader.position == str(position_of(before)) else None
        # Their clock has stood still since the mail came, and their day for it begins only now.
        since = since and since + reader.paused + now - min(request.origin.arrived or now, now)
        notes += (Message("note.in-pencil", name=name),)
        effects.append(Note(Event(Happening.PENCIL, name, amount=since, time=now)))
    if aside.talk:
        kind = Happening.TALK if aside.is_for_all else Happening.REMARK
        effects.append(noted(kind, name, text=aside.talk))
    return decision._replace(notes=notes, effects=tuple(effects))


def _asked(request: Unclear, game: GameRecord, history: History, now: float) -> Decision:
    origin = request.origin
    pencil = own_pencil(origin, game, history, now) if request.is_about_play else None
    if game.next_seat not in origin.sender.seats and not pencil:
        is_shown = request.is_about_play and not game.game.is_over
        return Decision(Fate.ASKED, Message("ask.out-of-turn")) if is_shown else Decision()
    if not request.may_be_answered:
        reason = Message("ask.looks-automatic")
        return Decision(Fate.ASKED, reason, effects=(noted(Happening.UNSETTLED, detail=reason),))
    reason = request.doubt or Message("ask.no-move")
    if game.header.seal:
        reason = Message("refused.sealed")
    elif game.next_seat not in origin.sender.seats:
        reason = Message("ask.still-in-pencil")
    unread = (noted(Happening.UNSETTLED, detail=reason),) if request.is_unreadable else ()
    decision = Decision(Fate.ASKED, reason, effects=unread)
    return _with_question(decision, origin, game, history, request.likely, is_open=True)


def _protest(
    request: Unclear, game: GameRecord, history: History, now: float
) -> tuple[Effect, ...]:
    """Talk with no move is for the organiser. A responder says the same thing each time."""
    origin, position = request.origin, str(position_of(game))
    if not request.talk or request.likely or is_backlog(origin, history, ROUNDING):
        return ()
    name = game.game.name(origin.sender.seats[0])
    if not (history.is_referee and request.may_be_answered):
        return (noted(Happening.REMARK, name, text=request.talk),)
    key = address_key(origin.sender.address or "")
    earlier = [one for one in history.events if (one.kind, one.address) == (Happening.PROTEST, key)]
    if any(one.text == request.talk for one in earlier):
        return ()
    is_told = any(abs(min(origin.arrived or now, now) - one.time) < DAY for one in earlier)
    is_told = is_told or sum(one.position == position for one in earlier) >= MOST_ANSWERS
    receipt = () if is_told else told(key, Message("notice.passed-to-organiser"))
    return (noted(Happening.PROTEST, name, text=request.talk), *receipt)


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
    if history.reader(origin.sender.address).position not in (None, str(position_of(game))):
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
    try:
        after = with_items(game, items)
    except LineDiceError as error:
        return refused(Message("refused.illegal", fault=error.text))
    if comes_back(origin, str(position_of(after)), history):
        return held(Message("held.brings-back", move=View.named(chosen_turns(after)[-1])))
    return Decision(Fate.TAKEN, after=after)


def _with_question(
    decision: Decision,
    origin: Origin,
    game: GameRecord,
    history: History,
    likely: Entry | None = None,
    *,
    is_open: bool = False,
) -> Decision:
    """The sender of a reply that plays nothing is told why, unless that is all in the past.

    A game `is_open` for them while the move that has ended it is in pencil.
    """
    is_owed = decision.fate in (Fate.ASKED, Fate.REFUSED) and decision.is_final
    if not (is_owed and decision.reason and origin.sender.seats):
        return decision
    if game.game.is_over and not is_open:
        return decision
    if is_backlog(origin, history) and origin.answers not in (None, position_of(game)):
        return decision
    offered = likely._replace(number=None) if isinstance(likely, Move) else likely
    return decision._replace(effects=(*decision.effects, Ask(decision.reason, offered)))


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
