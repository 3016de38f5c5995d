"""What a mail may change. Pure: no files, no clock and no wording.

docs/mail-rules.md is the contract.
"""

from collections.abc import Callable
from typing import Any

from ...addresses import address_key
from ...i18n import Message, listed
from ...notation.compare import Relation, compare, positions
from ...notation.record import GameRecord
from . import requests as kinds
from . import rules_for_records as records
from . import rules_for_replies as replies
from .clocks import take_holiday
from .decisions import Decision, Fate, History, NoteBounce, held, refused
from .plans import keep_plans, with_plans_dropped
from .requests import Origin, Request


def decide(request: Request, game: GameRecord, history: History, now: float) -> Decision:
    return _RULES[type(request)](request, game, history, now)


def decide_mail(
    origin: Origin, requests: list[Request], game: GameRecord, history: History, now: float
) -> Decision:
    """Each request in turn, on the game as the one before has left it."""
    if recalled := _recalled(origin, requests, game, history):
        return recalled
    decision = Decision()
    for request in requests:
        is_moot = isinstance(request, kinds.BrokenRecord) and decision.after
        if not is_moot:
            decision = decision.then(decide(request, decision.after or game, history, now))
        if decision.fate.waits or decision.fate is Fate.REFUSED:
            break
    if decision.fate is Fate.BOUNCED:
        return decision
    decision = with_plans_dropped(decision, origin, requests, history)
    return _unentitled(origin, requests, decision, game, history) or _off_the_known_line(
        origin, decision, history
    )


def decide_new_game(origin: Origin, copy: kinds.OfferRecord, history: History) -> Decision:
    """A record of a game that I do not hold."""
    if not (origin.sender.takes_part or origin.is_handed_over):
        reason = Message("refused.not-its-player", sender=origin.sender.name)
        return refused(reason)._replace(is_final=False)
    doubt = copy.conflict or history.key_doubt
    if doubt and not origin.is_accepted:
        return held(doubt)
    return Decision(Fate.TAKEN, after=copy.theirs)


def _recalled(
    origin: Origin, requests: list[Request], game: GameRecord, history: History
) -> Decision | None:
    """The decision on a mail that was read before, or that a later one has overtaken."""
    earlier = history.earlier
    if earlier and earlier.reached:
        if earlier.reached in history.taken_back or earlier.reached in map(str, positions(game)):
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

    reader = history.readers.get(address_key(origin.sender.address or ""))
    if origin.stamp and reader:
        is_take_back = any(isinstance(request, kinds.TakeBack) for request in requests)
        if origin.stamp < (reader.latest_stamp if is_take_back else reader.take_back_stamp):
            return Decision(reason=Message("nothing.overtaken"))
    return None


def _unentitled(
    origin: Origin, requests: list[Request], decision: Decision, game: GameRecord, history: History
) -> Decision | None:
    is_typed = any(not isinstance(request, _NOT_TYPED) for request in requests)
    says_nothing = decision.fate is Fate.NOTHING_NEW and not decision.effects
    if history.my_seat is None and not history.is_referee and not says_nothing:
        names = listed((player.name for player in game.header.setup.players), either=True)
        return refused(Message("refused.not-my-game", names=names))._replace(is_final=False)
    if origin.sender.takes_part or origin.is_handed_over:
        return None
    if says_nothing and not is_typed:
        return Decision(is_final=False)
    if origin.is_vouched_for:
        reason = Message("refused.vouched-for-nobody", name=origin.sender.name)
        return refused(reason)._replace(is_final=False)
    return held(Message("held.unknown-address", sender=origin.sender.name))


def _off_the_known_line(origin: Origin, decision: Decision, history: History) -> Decision:
    """While my file lacks moves, a mail counts only if it brings just those back."""
    known, after = history.remembered, decision.after
    if not known or origin.is_accepted or decision.fate is Fate.NOTHING_NEW:
        return decision
    if after and compare(known, after).relation is not Relation.DIFFERENT:
        return decision
    return held(Message("held.file-lost-moves"))


def _bounce(request: kinds.Bounce, game: GameRecord, history: History, now: float) -> Decision:
    """A bounce that names nobody is taken to mean the only one who was written to."""
    players = game.header.setup.players
    mine = history.my_seat is not None and address_key(players[history.my_seat].address or "")
    sent_to = [address for address in history.readers if address != mine]
    named = [address_key(address) for address in request.addresses[:10]]
    addresses = (
        [address for address in named if address in sent_to]
        or [address for address in sent_to if address in request.text.casefold()]
        or (sent_to if len(sent_to) == 1 else [])
    )
    arrived = request.origin.arrived or now
    # It is out of date if they have written since, or have been written to again.
    silent = [
        reader.address
        for reader in map(history.readers.__getitem__, addresses)
        if (reader.heard or 0) <= arrived + 1
        and (reader.since or 0) <= arrived + replies.CLOCK_ERROR
    ]
    if addresses and not silent:
        return Decision()
    whom = listed(silent or [one for one in named if one.isprintable()]) or Message("who.a-player")
    return Decision(
        Fate.BOUNCED, Message("bounce.came-back", whom=whom), effects=(NoteBounce(tuple(silent)),)
    )


_NOT_TYPED = (kinds.OfferRecord, kinds.BrokenRecord, kinds.AutomaticMail, kinds.Bounce)
_RULES: dict[type[Request], Callable[[Any, GameRecord, History, float], Decision]] = {
    kinds.OfferRecord: records.offer_record,
    kinds.BrokenRecord: records.broken_record,
    kinds.TakeBack: records.take_back,
    kinds.PlayMove: replies.play_move,
    kinds.Resign: replies.resign,
    kinds.Unclear: replies.unclear,
    kinds.AutomaticMail: replies.automatic_mail,
    kinds.KeepPlans: keep_plans,
    kinds.TakeHoliday: take_holiday,
    kinds.Bounce: _bounce,
}
