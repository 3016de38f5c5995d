"""Moves that nobody types now: those of plans, and the computer's at the club desk."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, NamedTuple

from ..errors import LineDiceError, UsageError
from ..games.moves import typed_items
from ..games.storage import GameRef, load
from ..i18n import Message
from ..notation.compare import position_of
from ..notation.typed import parse_typed
from . import apply
from .decisions import Fate, SetPlans
from .game import MailedGame, Shelf
from .parties import COMPUTER, computer_seat, is_private
from .plans import FORCED, checked_line, remainder, require_agreement, shown, written
from .reports import Played, Report
from .requests import PlayComputer, PlayPlan

if TYPE_CHECKING:
    from .inbox import Inbox

_LEVEL, _SECONDS = "medium", 1.0


class MyPlans(NamedTuple):
    lines: list[str]
    """What is left of each."""
    plays_forced: bool = False


def change_my_plans(
    shelf: Shelf, ref: GameRef, texts: list[str], *, forced: bool = False, clear: bool = False
) -> MyPlans:
    """All lines are kept, or none. With nothing to change, this only lists them."""
    game = shelf.holding(ref, record := load(ref).record)
    if not game.id:
        raise LineDiceError(Message("plan.needs-an-id"), code="plan")
    shelf.me.checked_seat(record.header)
    with game.log.transaction():
        game.log.read_journal()
        me = apply.settle_who_i_am(game)
        seat = (shelf.me if shelf.me.acting_as else me).seat(record.header)
        if seat is None:
            raise UsageError(Message("plan.who"))
        if clear:
            apply.note(game, SetPlans(seat))
        if texts or forced:
            record.game.require_playing()
            record.require_dealt()
            apply.sight(game)
            new = [checked_line(record, seat, typed_items(record, text)) for text in texts]
            earlier = map(parse_typed, _left_of(game, seat).lines)
            kept = [checked_line(record, seat, line, is_under_way=True) for line in earlier]
            require_agreement(kept + new, seat)
            lines = (*(written(steps, seat) for steps in new), *[FORCED] * forced)
            apply.note(game, SetPlans(seat, str(position_of(record)), lines, keeps_earlier=True))
        return _left_of(game, seat)


def play_plans(inbox: "Inbox") -> Iterator[Report]:
    """Only after all new mail: a take-back that came with a move must find that move the last."""
    for copy in inbox.shelf.log.copies.with_plans():
        refs = inbox.copies(copy.game)
        game = inbox.shelf.at(refs[0], copy.game) if len(refs) == 1 else None
        if not game or game.log.row.copy != copy.copy or game.entry.status == "invalid":
            continue
        try:
            while report := _planned(game):
                yield report
                yield from inbox.retry(game.id)
                game = inbox.shelf.at(game.ref, game.id)
        except LineDiceError as error:
            if error.code == "seal":
                _drop_plans(game)
            error.game = None
            yield error.in_file(game.ref.path)


def play_plans_of_others(game: MailedGame) -> Iterator[Played]:
    """Before a letter goes out, which would else ask them for a move that is already chosen."""
    mine = apply.settle_who_i_am(game).seat(game.record.header) if game.log.plans() else None
    while game.log.plans() and (report := _planned(game, besides=mine)):
        yield report


def play_computer(inbox: "Inbox") -> Iterator[Report]:
    """In each of the desk's games in which it is to move. A member's plan may answer, and so on."""
    shelf, has_moved = inbox.shelf, True
    while has_moved:
        has_moved = False
        for entry in shelf.folder.games_of(COMPUTER.name, only_open=True):
            is_its_turn = entry.status == "playing" and entry.next_seat == computer_seat(
                entry.players
            )
            if not (is_its_turn and shelf.me.owns(entry.referee)):
                continue
            try:
                if report := _computer_move(shelf.at(entry.ref, entry.id)):
                    has_moved = True
                    yield report
            except LineDiceError as error:
                yield error.in_file(entry.ref.path)
        yield from play_plans(inbox) if has_moved else ()


def _computer_move(game: MailedGame) -> Played | None:
    from ..analysis.review import computer_move

    if game.is_invitation or game.kept(Fate.HELD) or apply.obstacle(game):
        return None
    if not is_private(game.record.header):
        return None
    move = computer_move(game.record, _LEVEL, _SECONDS, anyway=True)
    return apply.played(game, PlayComputer(move, str(position_of(game.record))))


def _planned(game: MailedGame, besides: int | None = None) -> Played | None:
    record = game.record
    if record.game.is_over and not game.history().pencil(record, game.shelf.now()):
        _drop_plans(game)
    has_plans = any(plan.seat == record.next_seat for plan in game.log.plans())
    return apply.played(game, PlayPlan(besides)) if has_plans else None


def _drop_plans(game: MailedGame) -> None:
    apply.note(game, *map(SetPlans, {plan.seat for plan in game.log.plans()}))


def _left_of(game: MailedGame, seat: int) -> MyPlans:
    plans = [plan for plan in game.log.plans() if plan.seat == seat]
    rests = (remainder(plan, game.record) for plan in plans if plan.line != FORCED)
    lines = list(dict.fromkeys(shown(rest) for rest in rests if rest))
    return MyPlans(lines, any(plan.line == FORCED for plan in plans))
