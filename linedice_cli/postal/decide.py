"""What a mail, a plan or a clock may change. Pure: no files, no clock and no wording.

docs/mail-rules.md is the contract.
"""

from collections.abc import Callable
from typing import Any

from ..addresses import address_key
from ..draw.screen import story
from ..i18n import Message, Text, listed, sentences
from ..notation.compare import Relation, chosen_turns, compare, position_of, positions
from ..notation.record import GameRecord
from ..store.db import Event, Happening, Notice
from . import clocks, plans
from . import record_rules as records
from . import reply_rules as replies
from . import requests as kinds
from .decisions import (
    CLOCK_ERROR,
    Decision,
    Effect,
    Fate,
    History,
    Note,
    Owe,
    SetHolidays,
    StopLetters,
    held,
    noted,
    refused,
    told_once,
)
from .requests import Mailed, Origin, Proof, Request


def decide(request: Request, game: GameRecord, history: History, now: float) -> Decision:
    return _RULES[type(request)](request, game, history, now)


def decide_mail(
    origin: Origin, requests: list[Mailed], game: GameRecord, history: History, now: float
) -> Decision:
    if recalled := _recalled(origin, requests, game, history):
        return recalled
    decision = _in_turn(requests, game, history, now)
    if any(isinstance(request, kinds.Bounce) for request in requests):
        return decision
    decision = _after_forfeit(origin, requests, decision, game, history, now)
    decision = plans.with_plans_dropped(decision, origin, requests, history)
    return (
        _unentitled(origin, requests, decision, game, history)
        or _unproven(origin, requests, decision, game, history)
        or _off_the_known_line(origin, decision, history)
    )


def decide_new_game(origin: Origin, copy: kinds.OfferRecord, history: History) -> Decision:
    """A record of a game that I do not hold."""
    if not (origin.sender.takes_part or origin.is_handed_over):
        reason = Message("refused.not-its-player", sender=origin.sender.name)
        return refused(reason)._replace(is_final=False)
    doubt = copy.conflict or history.seal_doubt
    if doubt and not origin.is_accepted:
        return held(doubt)
    return Decision(Fate.TAKEN, after=copy.theirs)


def _in_turn(requests: list[Mailed], game: GameRecord, history: History, now: float) -> Decision:
    """Each request on the game as the one before has left it."""
    decision = Decision()
    for request in requests:
        is_moot = isinstance(request, kinds.BrokenRecord) and decision.after
        if not is_moot:
            decision = decision.then(decide(request, decision.after or game, history, now))
        if decision.fate.waits or decision.fate is Fate.REFUSED:
            break
    return decision


def _recalled(
    origin: Origin, requests: list[Mailed], game: GameRecord, history: History
) -> Decision | None:
    """The decision on a mail that was read before, or that a later one has overtaken."""
    earlier = history.earlier
    if earlier and earlier.reached:
        steps = [str(position) for position in positions(game)]
        # A take-back that was never saved leads to a position that the game has too.
        is_pending = not earlier.is_saved and any(isinstance(r, kinds.TakeBack) for r in requests)
        if (
            earlier.reached in history.taken_back
            or earlier.reached in steps[-1 if is_pending else 0 :]
        ):
            return Decision(reason=Message("nothing.read-before"), is_repeat=True)
        # The positions of a sealed deal are not the beginnings of those that follow.
        if earlier.is_saved and not (origin.is_accepted or game.header.seal):
            return held(Message("held.played-before"))
    elif earlier and earlier.fate not in (Fate.REFUSED, Fate.ASKED):
        return Decision(reason=Message("nothing.read-before"), is_repeat=True)
    elif earlier and not origin.is_vouched_for:
        # It stands, unless the user now says who wrote the mail.
        reason = earlier.reason or Message("nothing.read-before")
        return Decision(Fate(earlier.fate), reason, is_repeat=True)

    reader = history.reader(origin.sender.address)
    if origin.stamp:
        is_take_back = any(isinstance(request, kinds.TakeBack) for request in requests)
        if origin.stamp < (reader.latest_stamp if is_take_back else reader.take_back_stamp):
            return Decision(reason=Message("nothing.overtaken"))
    return None


def _unentitled(
    origin: Origin, requests: list[Mailed], decision: Decision, game: GameRecord, history: History
) -> Decision | None:
    is_typed = any(not isinstance(request, _NOT_TYPED) for request in requests)
    says_nothing = decision.fate is Fate.NOTHING_NEW and not decision.effects
    if history.my_seat is None and not history.is_referee and not says_nothing:
        roles = [player.name for player in game.header.setup.players]
        names = listed([*roles, *(["referee"] if game.header.referee else [])], either=True)
        return refused(Message("refused.not-my-game", names=names))._replace(is_final=False)
    if origin.sender.takes_part or origin.is_handed_over:
        return None
    if says_nothing and not is_typed:
        return Decision(is_final=False)
    if origin.is_vouched_for:
        reason = Message("refused.vouched-for-nobody", name=origin.sender.name)
        return refused(reason)._replace(is_final=False)
    return held(Message("held.unknown-address", sender=origin.sender.name))


def _unproven(
    origin: Origin, requests: list[Mailed], decision: Decision, game: GameRecord, history: History
) -> Decision | None:
    """Mail that anybody could have written changes nothing, until its sender has owned to it."""
    if origin.is_accepted:
        return None
    if origin.proof is Proof.REFEREES_ADDRESS and _changes_my_part(decision, game, history):
        return held(Message("held.not-my-referee"))
    if origin.is_proven:
        return None
    if decision.fate is Fate.EARLY:
        return Decision(Fate.EARLY, decision.reason)
    if not (decision.after or decision.effects or decision.fate.waits):
        return decision._replace(is_final=False)
    if origin.proof is Proof.MY_OWN_ADDRESS:
        return held(Message("held.from-my-address", asked=_asked_for(decision, game)))
    if game.header.seal and decision.after and not decision.effects:
        return None
    if not decision.after and any(isinstance(one, kinds.AutomaticMail) for one in requests):
        # A machine is never written to, and all that it can do is to keep a forfeit away.
        if decision.fate is Fate.HELD and decision.reason:
            return held(Message("held.without-key", reason=decision.reason))
        notes = (one for one in decision.effects if isinstance(one, Note))
        doubts = tuple(one for one in notes if one.event.kind == Happening.UNSETTLED)
        return Decision(reason=decision.reason, effects=doubts)
    asked = _asked_for(decision, game)
    return Decision(
        Fate.UNCONFIRMED, Message("held.unconfirmed", name=origin.sender.name, asked=asked)
    )


def _changes_my_part(decision: Decision, game: GameRecord, history: History) -> bool:
    """I would pass that on to my referee, under my own key."""
    after = decision.after
    if not after or (game.header.seal and not after.ends_off_the_table):
        return False
    is_mine = any(one.seat == history.my_seat for one in chosen_turns(after)[len(game.chosen()) :])
    return is_mine or position_of(game) not in positions(after)


def _asked_for(decision: Decision, game: GameRecord) -> Text:
    after = decision.after
    is_longer = after and position_of(game) in positions(after)[:-1]
    steps = story(after, len(game.game.turns))[:3] if after and is_longer else []
    return sentences(*steps, *decision.notes) or decision.reason or Message("confirm.a-request")


def _after_forfeit(
    origin: Origin,
    requests: list[Mailed],
    decision: Decision,
    game: GameRecord,
    history: History,
    now: float,
) -> Decision:
    """What had reached the mailbox in time lifts a forfeit. Anything else is for the organiser."""
    forfeit = _forfeit_of(origin.sender.seats, game, history)
    is_typed = any(isinstance(one, kinds.PlayMove | kinds.TakeHoliday) for one in requests)
    has_moved = decision.fate is Fate.HELD or any(isinstance(r, kinds.PlayMove) for r in requests)
    if not forfeit or origin.is_accepted or not (is_typed or has_moved):
        return decision
    is_in_time = origin.arrived is not None and origin.arrived < (forfeit.amount or 0)
    if is_in_time and forfeit.position == str(position_of(game)) and not history.has_next_round:
        before = game.undone()
        trial = _in_turn(requests, before, history._replace(since=None, readers={}), now)
        if trial.after or any(isinstance(effect, SetHolidays) for effect in trial.effects):
            news = Message("notice.forfeit-lifted", name=forfeit.who)
            letters = (
                Owe(one.key, Notice((news,), is_agreed=True), True) for one in history.parties
            )
            lifted = (noted(Happening.LIFTED, forfeit.who, news), *letters)
            return Decision(Fate.TAKEN, after=before, notes=(news,), effects=lifted).then(trial)
    if decision.fate.waits or not (is_in_time or has_moved):
        return decision
    late = Message("late.after-time", name=forfeit.who)
    if is_in_time:
        late = Message(
            "late.in-time", name=forfeit.who, time=clocks.local_time(origin.arrived or 0)
        )
    passed_on = Message("notice.passed-to-organiser")
    receipt = told_once(origin.sender.address, passed_on, position_of(game), history)
    effects = (noted(Happening.LATE, forfeit.who, late), *receipt) if receipt or is_in_time else ()
    return decision._replace(effects=decision.effects + effects)


def _forfeit_of(seats: tuple[int, ...], game: GameRecord, history: History) -> Event | None:
    """The one that I have given as referee. If the clock gave it, its amount is their deadline."""
    steps = [str(position) for position in positions(game)]
    for event in reversed(history.events):
        is_theirs = game.header.setup.seat_of(event.who) in seats
        if event.kind == Happening.FORFEIT and is_theirs and event.position in steps:
            return event
    by_hand = (one.seat for one in chosen_turns(game) if one.is_forfeit and one.seat in seats)
    seat = next(by_hand, None) if history.is_referee else None
    return None if seat is None else Event(Happening.FORFEIT, game.game.name(seat))


def _off_the_known_line(origin: Origin, decision: Decision, history: History) -> Decision:
    """While my file lacks moves, a mail counts only if it brings just those back."""
    known, after = history.remembered, decision.after
    if not known or origin.is_accepted or decision.fate is Fate.NOTHING_NEW:
        return decision
    if after and compare(known, after).relation is not Relation.DIFFERENT:
        return decision
    return held(Message("held.file-lost-moves"))


def _bounce(request: kinds.Bounce, game: GameRecord, history: History, now: float) -> Decision:
    arrived, players = request.origin.arrived or now, game.header.setup.players
    addresses = _bounced_readers(request, game, history)
    # It is out of date if they have written since, or have been written to again.
    silent = [
        reader.address
        for reader in map(history.reader, addresses)
        if (reader.heard or 0) <= arrived + 1 and (reader.since or 0) <= arrived + CLOCK_ERROR
    ]
    named = [one for one in request.addresses[:10] if one.isprintable()]
    whom = listed(addresses or named) or Message("who.a-player")
    what = Message("bounce.came-back", whom=whom)
    if request.is_delay:
        what = Message("bounce.delayed", whom=whom)
    trouble = Message("delivery.bounced")
    if request.reason:
        what = Message("bounce.with-reason", what=what, reason=request.reason)
        trouble = Message("bounce.with-reason", what=trouble, reason=request.reason)
    kind = Happening.DELAY if request.is_delay else Happening.BOUNCE
    effects: list[Effect] = []
    # One that cannot be tied to a reader is a doubt about all of them.
    for address in addresses or ([""] if request.origin.answers or not named else []):
        seats = tuple(s for s, p in enumerate(players) if address_key(p.address or "") == address)
        effects.append(Note(Event(kind, detail=what, address=address)))
        if forfeit := _forfeit_of(seats, game, history):
            late = Message("late.notice", name=forfeit.who, what=what)
            effects += [noted(Happening.LATE, forfeit.who, late)] if forfeit.amount else []
    if addresses and not silent:
        return Decision(effects=tuple(effects))
    if request.is_delay:
        return Decision(reason=what, effects=tuple(effects))
    effects += (StopLetters(address, trouble) for address in silent)
    return Decision(Fate.BOUNCED, what, effects=tuple(effects))


def _bounced_readers(request: kinds.Bounce, game: GameRecord, history: History) -> list[str]:
    """A letter of an earlier release has no key, and is known only if it had just one reader."""
    if request.reader:
        return [address_key(request.reader)]
    players = game.header.setup.players
    mine = history.my_seat is not None and address_key(players[history.my_seat].address or "")
    sent_to = [address for address in history.readers if address != mine]
    named = [address for address in map(address_key, request.addresses[:10]) if address in sent_to]
    is_ours = request.origin.answers or not request.addresses
    return named or (sent_to if is_ours and len(sent_to) == 1 else [])


def _name_game(request: kinds.NameGame, game: GameRecord, history: History, now: float) -> Decision:
    named = game.copy()
    named.header = game.header._replace(id=game.header.id or request.id)
    return Decision(Fate.TAKEN, after=named)


_NOT_TYPED = (kinds.OfferRecord, kinds.BrokenRecord, kinds.AutomaticMail, kinds.Bounce)
_RULES: dict[type[Request], Callable[[Any, GameRecord, History, float], Decision]] = {
    kinds.OfferRecord: records.offer_record,
    kinds.BrokenRecord: records.broken_record,
    kinds.TakeBack: records.take_back,
    kinds.RestoreMoves: records.restore_moves,
    kinds.PlayMove: replies.play_move,
    kinds.Resign: replies.resign,
    kinds.Unclear: replies.unclear,
    kinds.YesOrNo: replies.answer,
    kinds.AutomaticMail: replies.automatic_mail,
    kinds.WishRematch: replies.wish_rematch,
    kinds.PlayComputer: replies.play_computer,
    kinds.KeepPlans: plans.keep_plans,
    kinds.CancelPlans: plans.cancel_plans,
    kinds.PlayPlan: plans.play_plan,
    kinds.TakeHoliday: clocks.take_holiday,
    kinds.GrantHoliday: clocks.grant_holiday,
    kinds.Forfeit: clocks.forfeit,
    kinds.Withdraw: clocks.withdraw,
    kinds.Bounce: _bounce,
    kinds.NameGame: _name_game,
}
