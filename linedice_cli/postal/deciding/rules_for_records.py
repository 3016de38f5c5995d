"""The rules for a record in a mail, and for taking a move back."""

from ...addresses import address_key
from ...draw.view import View
from ...i18n import Message, Text, listed
from ...notation.compare import (
    Relation,
    chosen_turns,
    compare,
    differing_tags,
    merged,
    position_of,
    positions,
)
from ...notation.parsed import Comment
from ...notation.record import GameRecord
from ...rules.faces import Departure, Word
from ...rules.game import Turn
from .decisions import Decision, Fate, History, TellSender, held, refused
from .requests import BrokenRecord, OfferRecord, Origin, TakeBack

# A server gives a mail's arrival in whole seconds.
_ROUNDING = 2


def offer_record(request: OfferRecord, mine: GameRecord, history: History, now: float) -> Decision:
    origin, theirs = request.origin, request.theirs
    relation, parting = compare(mine, theirs)
    if origin.is_accepted and relation in (Relation.NEWER, Relation.DIFFERENT):
        return Decision(Fate.TAKEN, after=theirs if parting else merged(mine, theirs))
    if request.conflict and not origin.is_accepted:
        return held(request.conflict)
    undone = history.taken_back.get(str(position_of(theirs)))
    is_my_own_echo = origin.sender.is_me and 0 < origin.stamp < (undone or 0) * 1e6
    is_stale = undone is not None and (request.is_quoted or is_my_own_echo)
    if relation is Relation.OLDER or (is_stale and relation is not Relation.SAME):
        return Decision()
    if parting:
        crossed = _crossed_resignation(origin, mine, theirs, history)
        return crossed or held(Message("held.other-game", parting=parting))

    tags = [] if request.is_quoted else differing_tags(mine, theirs)
    notes = (Message("note.tags-differ", tags=listed(tags[:10])),) if tags else ()
    after = merged(mine, theirs)
    if relation is Relation.NEWER:
        return Decision(notes=notes).then(_new_steps(origin, mine, after, history))
    if after.comments != mine.comments and not (request.is_quoted or mine.header.seal):
        return Decision(Fate.TAKEN, after=after, notes=notes)
    return Decision(notes=notes)


def broken_record(
    request: BrokenRecord, mine: GameRecord, history: History, now: float
) -> Decision:
    return refused(request.fault)


def take_back(request: TakeBack, mine: GameRecord, history: History, now: float) -> Decision:
    origin, theirs, steps = request.origin, request.theirs, positions(mine)
    if theirs and compare(mine, theirs).relation is not Relation.OLDER:
        return offer_record(OfferRecord(origin, theirs), mine, history, now)
    is_last = request.gives_up in (None, str(steps[-1]))
    if theirs:
        is_last = is_last and bool(request.gives_up or len(positions(theirs)) + 1 >= len(steps))
    else:
        turns = chosen_turns(mine)
        is_theirs = bool(turns) and turns[-1].seat in origin.sender.seats
        is_last = is_last and is_theirs and origin.answers in (None, *steps[-2:])
        if mine.header.seal:
            return refused(Message("refused.sealed"))
    if not is_last or (not theirs and mine.ends_off_the_table):
        lapsed = Message("nothing.take-back-lapsed", name=origin.sender.name)
        is_news = not (theirs or mine.game.is_over or is_backlog(origin, history))
        effects = (TellSender(Message("notice.too-late-to-undo")),) if is_news else ()
        return Decision(reason=lapsed, effects=effects)

    after = theirs or mine.undone()
    if origin.is_accepted:
        return Decision(Fate.TAKEN, after=after)
    moves = steps_between(after, mine) or Message("step.comment")
    return held(Message("held.take-back", name=origin.sender.name, moves=moves))


def steps_between(shorter: GameRecord, longer: GameRecord) -> Text:
    """What `longer` has and `shorter` lacks, by name. Empty if there is nothing."""
    shared = positions(shorter)
    names: list[Text] = [View.named(turn) for turn in chosen_turns(longer)]
    names.append(Message("step.ending"))
    steps = zip(names, positions(longer)[1:], strict=False)
    return listed(name for name, position in steps if position not in shared)


def is_backlog(origin: Origin, history: History) -> bool:
    """Whether the mail lay in the mailbox before the log knew its game, as after a lost log."""
    return origin.arrived is not None and origin.arrived < history.first_seen


def comes_back(origin: Origin, position: str, history: History) -> bool:
    """Whether the mail leads to a position that was taken back after it had arrived."""
    undone = history.taken_back.get(position)
    reader = history.readers.get(address_key(origin.sender.address or ""))
    is_made_again = reader is not None and origin.stamp > reader.take_back_stamp > 0
    if undone is None or origin.arrived is None or is_made_again or origin.is_accepted:
        return False
    return origin.arrived + _ROUNDING < undone


def _new_steps(origin: Origin, mine: GameRecord, after: GameRecord, history: History) -> Decision:
    if history.key_doubt:
        return held(history.key_doubt)
    sender, known = origin.sender, len(mine.chosen())
    notes = []
    for turn, position in zip(
        chosen_turns(after)[known:], positions(after)[known + 1 :], strict=False
    ):
        is_own = turn.seat in sender.seats
        if not is_own and (doubt := _doubt_about_relay(origin, turn, after, history)):
            return held(doubt)
        is_relayed_again = str(position) in history.taken_back and sender.seats and not is_own
        if (is_relayed_again and not sender.is_referee) or comes_back(
            origin, str(position), history
        ):
            return held(Message("held.brings-back", move=View.named(turn)))
        if sender.takes_part and not is_own:
            name = after.game.name(turn.seat)
            notes.append(Message("note.relayed", name=name, sender=sender.name))
    if after.ends_off_the_table and not (sender.is_referee or sender.is_me):
        if after.cancelled is None:
            return held(Message("held.result-alone"))
        return held(Message("held.cancels", reason=after.cancelled))
    return Decision(Fate.TAKEN, after=after, notes=tuple(dict.fromkeys(notes)))


def _doubt_about_relay(
    origin: Origin, turn: Turn, after: GameRecord, history: History
) -> Message | None:
    sender, name = origin.sender, after.game.name(turn.seat)
    if sender.is_referee or sender.is_me:
        return None
    if turn.is_forfeit:
        return Message("held.forfeit", name=name)
    # A player's key has been checked, and says more than an address.
    if after.header.seal:
        return None
    if turn.seat == history.my_seat:
        return Message("held.moves-for-me", move=View.named(turn))
    if origin.is_handed_over:
        return None
    if _is_resignation(turn):
        return Message("held.resigns-for-another", name=name)
    if history.is_referee:
        return Message("held.second-hand", name=name, move=View.named(turn))
    return None


def _crossed_resignation(
    origin: Origin, mine: GameRecord, theirs: GameRecord, history: History
) -> Decision | None:
    """One copy has a resignation where the other has moves: both count, the moves first."""
    shared = len(set(positions(mine)) & set(positions(theirs))) - 1
    tails = chosen_turns(mine)[shared:], chosen_turns(theirs)[shared:]
    if mine.header.seal or not all(tails) or mine.ends_off_the_table or theirs.ends_off_the_table:
        return None
    common = mine.before(mine.chosen()[shared])
    if compare(common, theirs).relation is not Relation.NEWER:
        return None
    ours, others = tails
    if len(others) == 1 and _is_resignation(others[0]) and others[0].seat in origin.sender.seats:
        if mine.game.is_over or others[0].seat not in mine.game.active:
            return Decision(reason=Message("nothing.resigned-too-late"))
        after = _with_resignation(mine, others[0].seat, theirs)
        if comes_back(origin, str(position_of(after)), history):
            return None
        return Decision(Fate.TAKEN, after=after, notes=(Message("note.crossed"),))
    if len(ours) == 1 and _is_resignation(ours[0]):
        return _under_my_resignation(origin, mine, merged(common, theirs), common, history)
    return None


def _under_my_resignation(
    origin: Origin, mine: GameRecord, theirs: GameRecord, common: GameRecord, history: History
) -> Decision | None:
    """My copy ends with a resignation. The moves that crossed it go in before it."""
    seat, moves = chosen_turns(mine)[-1].seat, theirs
    last = chosen_turns(theirs)[-1]
    if last.seat == seat and _is_resignation(last):
        moves = theirs.undone()
    if moves.game.is_over or seat not in moves.game.active:
        return None
    if (decision := _new_steps(origin, common, moves, history)).fate is not Fate.TAKEN:
        return None
    after = _with_resignation(moves, seat, mine)
    return decision._replace(after=after, notes=(*decision.notes, Message("note.crossed")))


def _with_resignation(record: GameRecord, seat: int, resigned: GameRecord) -> GameRecord:
    """With the resignation that ends `resigned`, and what was said with it."""
    said = [
        text
        for at, texts in resigned.comments.items()
        if at > resigned.chosen()[-1]
        for text in texts
    ]
    after = record.copy()
    after.extend([Departure(record.game.name(seat)), *map(Comment, said)])
    return after


def _is_resignation(turn: Turn) -> bool:
    return turn.entry is Word.RESIGN or (isinstance(turn.entry, Departure) and not turn.is_forfeit)
