"""Keep my plans, and play everybody's when their moment has come."""

from collections.abc import Iterator
from typing import NamedTuple

from ..draw.screen import story
from ..errors import LineDiceError, UsageError
from ..games.moves import played, typed_items
from ..games.names import Me
from ..games.storage import GameRef, load
from ..i18n import Message
from ..notation.compare import position_of
from ..notation.record import GameRecord
from ..notation.typed import parse_typed
from ..store.game_log import GameLog
from ..store.log_rows import PlanLine
from .deciding.decisions import Fate
from .deciding.plans import (
    FORCED,
    checked_line,
    planned_entry,
    remainder,
    require_agreement,
    shown,
    written,
)
from .inbox import Inbox
from .notices import Notice, owe
from .post_room import PostRoom
from .reports import Played, Report
from .tracking import note_change, settle_who_i_am, sight


class MyPlans(NamedTuple):
    lines: list[str]
    """What is left of each."""
    plays_forced: bool = False


def change_my_plans(
    room: PostRoom, ref: GameRef, texts: list[str], *, forced: bool = False, clear: bool = False
) -> MyPlans:
    """All lines are kept, or none. With nothing to change, this only lists them."""
    record = load(ref).record
    header = record.header
    if not header.id:
        raise LineDiceError(Message("plan.needs-an-id"), code="plan")
    room.me.checked_seat(header)
    with room.log.transaction():
        game_log = room.game_log(header.id, ref)
        game_log.read_journal()
        me = settle_who_i_am(room, game_log, header)
        seat = (room.me if room.me.acting_as else me).seat(header)
        if seat is None:
            raise UsageError(Message("plan.who"))
        if clear:
            room.log.plans.drop(copy=game_log.copy, seat=seat)
        if texts or forced:
            record.game.require_playing()
            record.require_dealt()
            sight(game_log, record, room.now())
            _add(game_log, record, seat, texts + [FORCED] * forced, forced)
        return _left_of(game_log, record, seat)


def play_plans(inbox: Inbox) -> Iterator[Report]:
    """Only after all new mail: a take-back that came with a move must find that move the last."""
    room = inbox.room
    for copy in dict.fromkeys(plan.copy for plan in room.log.plans.all()):
        row = room.log.copies.one(copy=copy)
        refs = inbox.copies(row.game) if row else []
        game_log = room.known_log(row.game, refs[0]) if row and len(refs) == 1 else None
        entry = room.folder.entry(refs[0]) if game_log else None
        if not (game_log and entry) or game_log.copy != copy or entry.status == "invalid":
            continue
        try:
            while report := _play_one(room, game_log, refs[0]):
                yield report
                yield from inbox.retry(game_log.row.game)
        except LineDiceError as error:
            if error.code == "seal":
                room.log.plans.drop(copy=copy)
            error.game = None
            yield error.in_file(refs[0].path)


def play_plans_of_others(room: PostRoom, ref: GameRef) -> Iterator[Played]:
    """Before a letter goes out, which would else ask them for a move that is already chosen."""
    if not room.log.plans.count():
        return
    header = load(ref).record.header
    game_log = room.known_log(header.id, ref)
    me = settle_who_i_am(room, game_log, header) if game_log else Me()
    while game_log and (report := _play_one(room, game_log, ref, besides=me.seat(header))):
        yield report


def _play_one(
    room: PostRoom, game_log: GameLog, ref: GameRef, besides: int | None = None
) -> Played | None:
    log, present = room.log, load(ref).record
    game_log.read_journal()
    if present.game.is_over:
        log.plans.drop(copy=game_log.copy)
    if present.next_seat == besides or log.kept.count(game=game_log.row.game, fate=Fate.HELD):
        return None
    plans = log.plans.all(copy=game_log.copy, seat=present.next_seat)

    def edit(record: GameRecord) -> GameRecord | None:
        text = None if sight(game_log, record, room.now()) else planned_entry(plans, record)
        return played(record, parse_typed(text), Me()) if text else None

    result = room.change(ref, edit) if plans else None
    if not result or result.after is result.loaded.record:
        return None
    before, after, me = result.loaded.record, result.after, room.me_in(game_log)
    owner = before.header.setup.players[before.game.seat]
    news = story(after, len(before.game.turns))
    with log.transaction():
        note_change(game_log, before, after, room.now())
        if owner.address and before.game.seat != me.seat(before.header):
            told = Notice((Message("notice.plan-played", move=news[0]),))
            owe(game_log, owner.address, str(position_of(after)), told)
    return Played(ref, (Message("note.plan-played", name=owner.name), *news), after, me)


def _add(game_log: GameLog, record: GameRecord, seat: int, texts: list[str], forced: bool) -> None:
    earlier = _left_of(game_log, record, seat).lines
    new = [checked_line(record, seat, typed_items(record, t)) for t in texts[: len(texts) - forced]]
    kept = [checked_line(record, seat, parse_typed(t), is_under_way=True) for t in earlier]
    require_agreement(kept + new, seat)
    base = str(position_of(record))
    for line in [*(written(steps, seat) for steps in new), *texts[len(new) :]]:
        game_log.log.plans.put(PlanLine(game_log.copy, seat, base, line))


def _left_of(game_log: GameLog, record: GameRecord, seat: int) -> MyPlans:
    plans = game_log.log.plans.all(copy=game_log.copy, seat=seat)
    rests = (remainder(plan, record) for plan in plans if plan.line != FORCED)
    lines = list(dict.fromkeys(shown(rest) for rest in rests if rest))
    return MyPlans(lines, any(plan.line == FORCED for plan in plans))
