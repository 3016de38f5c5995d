"""The rules for a record in a mail, and for taking a move back."""

from msgspec.structs import replace

from ..addresses import address_key, same_address
from ..draw.view import View
from ..i18n import Message, Text, listed
from ..notation.compare import (
    Relation,
    chosen_turns,
    compare,
    differing_tags,
    merged,
    position_of,
    positions,
)
from ..notation.parsed import Comment
from ..notation.record import GameRecord
from ..rules.faces import Departure
from ..rules.game import Turn
from ..store.db import Event, Happening, Notice
from .decisions import (
    Ask,
    Decision,
    Effect,
    Fate,
    History,
    Note,
    Owe,
    Pencil,
    ResumeClock,
    held,
    in_words,
    is_resignation,
    refused,
    steps_between,
    told,
    told_once,
)
from .parties import computer_seat
from .requests import BrokenRecord, OfferRecord, Origin, RestoreMoves, TakeBack

# A server gives a mail's arrival in whole seconds.
ROUNDING = 2


def offer_record(request: OfferRecord, mine: GameRecord, history: History, now: float) -> Decision:
    origin, theirs = request.origin, _with_their_own_comments(request.theirs, mine, request.origin)
    relation, parting = compare(mine, theirs)
    undone = history.taken_back.get(str(position_of(theirs)))
    # A quote of an overtaken letter asks for nothing, also where I accept the move above it.
    if undone is not None and request.is_quoted and not request.conflict:
        return Decision()
    if origin.is_accepted and relation is Relation.DIFFERENT:
        return Decision(Fate.TAKEN, after=_with_ruling_of(request.theirs, mine))
    if origin.is_accepted and relation is Relation.NEWER:
        return Decision(Fate.TAKEN, after=merged(mine, theirs))
    if request.conflict and not origin.is_accepted:
        return held(request.conflict)
    is_my_own_echo = origin.sender.is_me and 0 < origin.stamp < (undone or 0) * 1e6
    if relation is Relation.OLDER or (is_my_own_echo and relation is not Relation.SAME):
        return Decision()
    if relation is not Relation.SAME and _builds_on_withdrawn(origin, theirs, mine, history):
        reason = Message("refused.position-gone")
        return refused(reason)._replace(effects=(Ask(reason),))
    if parting:
        crossed = _crossed_resignation(origin, mine, theirs, history)
        return crossed or held(Message("held.other-game", parting=parting))

    after = merged(mine, theirs)
    if origin.sender.is_referee and not (request.is_quoted or origin.sender.is_me):
        after = _with_ruling_of(after, theirs)
    tags = [] if request.is_quoted else differing_tags(after, theirs)
    notes = (Message("note.tags-differ", tags=listed(tags[:10])),) if tags else ()
    if relation is Relation.NEWER:
        return Decision(notes=notes).then(_new_steps(origin, mine, after, history))
    has_comments = after.comments != mine.comments and not (request.is_quoted or mine.header.seal)
    if has_comments or after.header.ruling != mine.header.ruling:
        return Decision(Fate.TAKEN, after=after, notes=notes)
    return Decision(notes=notes)


def broken_record(
    request: BrokenRecord, mine: GameRecord, history: History, now: float
) -> Decision:
    return refused(request.fault)


def restore_moves(
    request: RestoreMoves, mine: GameRecord, history: History, now: float
) -> Decision:
    if not (known := history.remembered):
        return Decision()
    note = Message("accept.restored", moves=steps_between(mine, known) or Message("step.deal"))
    is_shorter = compare(mine, known).relation is Relation.NEWER
    return Decision(Fate.TAKEN, after=merged(mine, known) if is_shorter else known, notes=(note,))


def take_back(request: TakeBack, mine: GameRecord, history: History, now: float) -> Decision:
    origin, theirs, steps = request.origin, request.theirs, positions(mine)
    sender, pencil = origin.sender, own_pencil(origin, mine, history, now)
    if theirs and sender.is_referee and not sender.is_me and (ruled := _ruled(request, mine)):
        return ruled
    if theirs and compare(mine, theirs).relation is not Relation.OLDER:
        return offer_record(OfferRecord(origin, theirs), mine, history, now)
    if pencil and pencil.may_be_withdrawn:
        base = position_of(pencil.before)
        if (
            position_of(theirs) == base
            if theirs
            else origin.answers in (None, *steps[base.entries :])
        ):
            return withdrawal(pencil, pencil.before, mine, history, now)

    is_last = request.gives_up in (None, str(steps[-1]))
    if theirs:
        is_last = is_last and bool(request.gives_up or len(positions(theirs)) + 1 >= len(steps))
    else:
        turns = chosen_turns(mine)
        is_theirs = bool(turns) and turns[-1].seat in sender.seats
        is_last = is_last and is_theirs and origin.answers in (None, *steps[-2:])
        if mine.header.seal:
            return refused(Message("refused.sealed"))
    if not is_last or (not theirs and mine.ends_off_the_table):
        lapsed = Message("nothing.take-back-lapsed", name=sender.name)
        is_done = str(origin.answers) in history.taken_back
        if theirs or is_done or mine.game.is_over or is_backlog(origin, history):
            return Decision(reason=lapsed)
        late = told_once(sender.address, Message("notice.too-late-to-undo"), steps[-1], history)
        return Decision(reason=lapsed, effects=late)

    if len(sender.seats) > 1 and (last := chosen_turns(mine)[-1:]) and last[0].seat in sender.seats:
        # Of those who share the address, it is the one who made the move.
        sender = sender._replace(name=mine.game.name(last[0].seat))
        request = replace(request, origin=origin._replace(sender=sender))
    after = _cut_to(mine, theirs) if theirs and not mine.header.seal else theirs or mine.undone()
    moves = steps_between(after, mine) or Message("step.comment")
    if origin.is_accepted:
        return _agreed(request, after, moves, history)
    decision = held(Message("held.take-back", name=sender.name, moves=moves))
    if history.is_referee and sender.seats:
        return _put_to_the_others(request, decision, mine, after, history)
    return decision


def own_pencil(origin: Origin, game: GameRecord, history: History, now: float) -> Pencil | None:
    """As it was when the mail came."""
    pencil = history.pencil(game, min(origin.arrived or now, now))
    return pencil if pencil and pencil.seat in origin.sender.seats else None


def withdrawal(
    pencil: Pencil, after: GameRecord, game: GameRecord, history: History, now: float
) -> Decision:
    """`after` is the game without the move, or with another in its place."""
    name, address, _ = game.header.setup.players[pencil.seat]
    given_up, since = pencil.event.position, pencil.event.amount
    move = in_words(chosen_turns(game)[len(pencil.before.chosen())])
    news = Message("notice.withdrawn", name=name, move=move)
    effects: list[Effect] = [Note(Event(Happening.WITHDRAWN, name, news, position=given_up))]
    is_alone = sum(same_address(one.address, address) for one in game.header.setup.players) == 1
    for party in history.parties:
        is_theirs = party.key == address_key(address or "")
        if is_theirs or history.reader(party.key).position == given_up:
            said = Message("notice.you-withdrew", move=move) if is_theirs and is_alone else news
            effects.append(Owe(party.key, Notice((said,), is_agreed=True)))
    if address and since and after is pencil.before:
        effects.append(ResumeClock(address, since, max(0, now - pencil.event.time)))
    return Decision(Fate.TAKEN, after=after, notes=(news,), effects=tuple(effects))


def consenting_seats(request_from: str | None, game: GameRecord) -> list[int]:
    """Those whose word it takes to take back the last move, for whoever has that address."""
    players = game.header.setup.players
    return [
        seat
        for seat in game.undone().game.active
        if seat != computer_seat(players)
        if address_key(players[seat].address or "") != address_key(request_from or "")
    ]


def move_stands(asker: str | None, has_told_all: bool, history: History) -> tuple[Effect, ...]:
    """A linedice that asks has told everybody, who must all hear that it came to nothing."""
    others = (one.key for one in history.parties if one.key != address_key(asker or ""))
    nothing = Notice((Message("notice.no-take-back"),))
    letters = [Owe(other, nothing, starts_clock=not history.is_referee) for other in others]
    return (*told(asker, Message("notice.move-stands")), *(letters if has_told_all else ()))


def _put_to_the_others(
    request: TakeBack, waiting: Decision, mine: GameRecord, after: GameRecord, history: History
) -> Decision:
    """The mail is held, and decided again after each answer."""
    origin, address, position = request.origin, request.origin.sender.address, position_of(mine)
    consents, seats = history.consents(str(position)), consenting_seats(address, mine)
    answers = [consents.get(mine.game.name(seat)) for seat in seats]
    is_open = history.take_back_request(str(position)) is not None
    if is_open and not origin.was_kept:
        return Decision(reason=Message("nothing.take-back-asked"))
    if False in answers:
        letters = move_stands(address, request.theirs is not None, history)
        again = told_once(address, Message("notice.move-stands"), position, history)
        denied = Message("nothing.take-back-denied")
        return Decision(reason=denied, effects=again + letters if is_open else again)
    if all(answers):
        return _agreed(request, after, steps_between(after, mine), history)
    if is_open:
        return waiting
    others = (mine.header.setup.players[seat].address for seat in seats)
    receipt = told(address, Message("notice.take-back-asked"))
    return waiting._replace(
        notes=(Message("note.others-are-asked"),),
        effects=(*receipt, *(Owe(other, Notice(is_again=True)) for other in others if other)),
    )


def _agreed(request: TakeBack, after: GameRecord, moves: Text, history: History) -> Decision:
    """Whoever typed `undo` has no copy, and needs the position again."""
    sender, effects = request.origin.sender, []
    news = Message("notice.taken-back-for", name=sender.name, moves=moves)
    for party in history.parties:
        is_asker = party.key == address_key(sender.address or "")
        if is_asker and (history.is_referee or not request.theirs):
            effects.append(
                Owe(party.key, Notice((Message("notice.taken-back"),), is_agreed=True), True)
            )
        elif history.is_referee:
            effects.append(Owe(party.key, Notice((news,), is_agreed=True)))
    return Decision(Fate.TAKEN, after=after, effects=tuple(effects))


def _ruled(request: TakeBack, mine: GameRecord) -> Decision | None:
    """The referee's take-back needs no consent, and takes what has crossed it along."""
    theirs, named = request.theirs, request.gives_up or ""
    assert theirs
    if named not in map(str, positions(mine)) or named in map(str, positions(theirs)):
        return None
    if mine.header.seal:
        is_older = compare(mine, theirs).relation is Relation.OLDER
        return Decision(Fate.TAKEN, after=theirs) if is_older else None
    common = _cut_to(mine, theirs)
    if compare(common, theirs).relation not in (Relation.SAME, Relation.NEWER):
        return None
    return Decision(Fate.TAKEN, after=_with_ruling_of(merged(common, theirs), theirs))


def _cut_to(mine: GameRecord, theirs: GameRecord) -> GameRecord:
    """My own copy, up to where the two part."""
    shared = set(positions(theirs))
    while position_of(mine) not in shared and position_of(mine).entries:
        mine = mine.undone()
    return _with_ruling_of(mine, None)


def _with_ruling_of(record: GameRecord, source: GameRecord | None) -> GameRecord:
    ruling = source.ruling if source and record.game.is_over else None
    if ruling == record.header.ruling:
        return record
    tags = (
        source.header.tag(n) if source and ruling else None for n in ("Awarded", "Void", "Ruling")
    )
    return record.with_ruling(*tags)


def _with_their_own_comments(theirs: GameRecord, mine: GameRecord, origin: Origin) -> GameRecord:
    """A comment is shown as the words of whoever moved before it, so only they can add one."""
    sender, known = origin.sender, len(mine.chosen())
    if sender.is_referee or sender.is_me or origin.is_handed_over or theirs.header.seal:
        return theirs
    own, chosen, turns = theirs.copy(), theirs.chosen(), theirs.game.turns
    for at in theirs.comments:
        before = [place for place in chosen if place < at]
        if len(before) <= known or turns[before[-1]].seat not in sender.seats:
            del own.comments[at]
    return own


def _builds_on_withdrawn(
    origin: Origin, theirs: GameRecord, mine: GameRecord, history: History
) -> bool:
    """Their move has crossed the withdrawal of the one that it answers."""
    gone = {one.position for one in history.events if one.kind == Happening.WITHDRAWN}
    gone.difference_update(map(str, positions(mine)))
    is_built_on = gone.intersection(map(str, positions(theirs)[:-1]))
    return bool(is_built_on and history.is_referee and origin.sender.seats)


def is_backlog(origin: Origin, history: History, margin: float = 0) -> bool:
    """Whether the mail lay in the mailbox before the log knew its game, as after a lost log."""
    return origin.arrived is not None and origin.arrived + margin < history.first_seen


def comes_back(origin: Origin, position: str, history: History) -> bool:
    """Whether the mail leads to a position that was taken back after it had arrived."""
    undone = history.taken_back.get(position)
    is_made_again = origin.stamp > history.reader(origin.sender.address).take_back_stamp > 0
    if undone is None or origin.arrived is None or is_made_again or origin.is_accepted:
        return False
    return origin.arrived + ROUNDING < undone


def _new_steps(origin: Origin, mine: GameRecord, after: GameRecord, history: History) -> Decision:
    if history.seal_doubt:
        return held(history.seal_doubt)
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
    if is_resignation(turn):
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
    if len(others) == 1 and is_resignation(others[0]) and others[0].seat in origin.sender.seats:
        if mine.game.is_over or others[0].seat not in mine.game.active:
            return Decision(reason=Message("nothing.resigned-too-late"))
        after = _with_resignation(mine, others[0].seat, theirs)
        if comes_back(origin, str(position_of(after)), history):
            return None
        return Decision(Fate.TAKEN, after=after, notes=(Message("note.crossed"),))
    if len(ours) == 1 and is_resignation(ours[0]):
        return _under_my_resignation(origin, mine, merged(common, theirs), common, history)
    return None


def _under_my_resignation(
    origin: Origin, mine: GameRecord, theirs: GameRecord, common: GameRecord, history: History
) -> Decision | None:
    """My copy ends with a resignation. The moves that crossed it go in before it."""
    seat, moves = chosen_turns(mine)[-1].seat, theirs
    last = chosen_turns(theirs)[-1]
    if last.seat == seat and is_resignation(last):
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
