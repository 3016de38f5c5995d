"""Plans: "if the others play so, so do I". Pure. None plays what its owner did not write."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from ..addresses import address_key
from ..draw.screen import story
from ..draw.view import View
from ..errors import LineDiceError
from ..i18n import Message
from ..notation.compare import chosen_turns, position_of, positions
from ..notation.parsed import Comment, Item
from ..notation.record import GameRecord, spell
from ..notation.typed import parse_typed
from ..rules.faces import FACES, Departure
from ..store.db import Happening, PlanLine
from .decisions import Decision, Fate, History, SetPlans, noted, told, told_once
from .record_rules import is_backlog
from .reply_rules import cannot_play, with_items
from .requests import CancelPlans, KeepPlans, Mailed, Origin, PlayPlan, TakeBack, Unclear

FORCED = ""
"""In place of a line: play whenever there is only one legal move."""
_OWN = "*"
"""In a stored line, it marks the moves of the plan's owner."""


class PlanStep(NamedTuple):
    seat: int
    entry: str
    """In canonical spelling, with its number."""


def checked_line(
    game: GameRecord, seat: int, items: Iterable[Item], *, is_under_way: bool = False
) -> list[PlanStep]:
    """The line as it would go, up to its owner's last move. Raises its first fault."""
    game.require_dealt()
    after = game.copy()
    # A refusal, or an `out` that is forced, must not tell what the others hold.
    for other in after.game.active if game.header.setup.covered else ():
        if other != seat:
            after.game.hands[other] = dict.fromkeys(FACES, after.game.left[other])
    for item in items:
        if isinstance(item, Comment | Departure):
            raise LineDiceError(Message("plan.only-moves"), code="plan")
        after.add(item)
    steps = [PlanStep(turn.seat, spell(turn)) for turn in chosen_turns(after)[len(game.chosen()) :]]
    while steps and steps[-1].seat != seat:
        steps.pop()
    if all(step.seat == seat for step in steps) and not is_under_way:
        raise LineDiceError(Message("plan.no-answer", name=game.game.name(seat)), code="plan")
    return steps


def require_agreement(lines: Sequence[Sequence[PlanStep]], seat: int) -> None:
    """Two lines may part only at another player's move."""
    chosen: dict[tuple[PlanStep, ...], str] = {}
    for line in lines:
        for place, step in enumerate(line):
            other = chosen.setdefault(tuple(line[:place]), step.entry)
            if step.seat == seat and other != step.entry:
                message = Message("plan.disagree", first=other, second=step.entry)
                raise LineDiceError(message, code="plan")


def written(line: Iterable[PlanStep], seat: int) -> str:
    return " ".join((_OWN if step.seat == seat else "") + step.entry for step in line)


def shown(entries: Iterable[str]) -> str:
    return " ".join(entry.removeprefix(_OWN) for entry in entries)


def remainder(plan: PlanLine, game: GameRecord) -> list[str] | None:
    """What is left of a line; None once the game has gone another way."""
    history = [str(position) for position in positions(game)]
    if plan.base not in history or game.game.is_over:
        return None
    played = [spell(turn) for turn in chosen_turns(game)[history.index(plan.base) :]]
    line = plan.line.split()
    return (line[len(played) :] or None) if shown(line[: len(played)]).split() == played else None


def planned_entry(plans: Iterable[PlanLine], game: GameRecord) -> str | None:
    """What the player to move has planned for this position."""
    own = [plan for plan in plans if plan.seat == game.next_seat and game.status == "playing"]
    # A line that starts with its owner's move waits until they have made that move themselves.
    lines = [plan for plan in own if plan.line != FORCED and plan.base != str(position_of(game))]
    if entries := {rest[0] for plan in lines if (rest := remainder(plan, game))}:
        # Somebody may have gone out, and left them a die that they had written as another's.
        entry = entries.pop()
        return shown([entry]) if entry.startswith(_OWN) and not entries else None
    moves = game.game.legal_moves()
    has_no_choice = len(moves) == 1 and not View(game.game).spoken_options()
    return str(moves[0]) if has_no_choice and any(p.line == FORCED for p in own) else None


def play_plan(request: PlayPlan, game: GameRecord, history: History, now: float) -> Decision:
    """Not while anything may still change the position, or its owner's mind."""
    seat, pencil = game.next_seat, history.pencil(game, now)
    if seat in (None, request.besides) or history.remembered or (pencil and pencil.is_fresh(now)):
        return Decision()
    owner = game.header.setup.players[game.game.seat]
    theirs = (Fate.UNCONFIRMED, address_key(owner.address or ""))
    is_in_doubt = any(
        row.fate == Fate.HELD or (row.fate, row.address) == theirs for row in history.kept
    )
    if is_in_doubt or not (text := planned_entry(history.plans, game)):
        return Decision()
    after, note = with_items(game, parse_typed(text)), Message("note.plan-played", name=owner.name)
    news = Message("notice.plan-played", move=story(after, len(game.game.turns))[0])
    receipt = () if seat == history.my_seat else told(owner.address, news)
    effects = (noted(Happening.PLAN, owner.name, note), *receipt)
    return Decision(Fate.TAKEN, after=after, notes=(note,), effects=effects)


def cancel_plans(request: CancelPlans, game: GameRecord, history: History, now: float) -> Decision:
    origin = request.origin
    if origin.is_handed_over or game.game.is_over or not origin.sender.seats:
        return Decision()
    if dropped := _dropped(origin, history, Message("notice.plans-cancelled")):
        return dropped._replace(fate=Fate.TAKEN)
    news = Message("notice.no-plans")
    return Decision(effects=told_once(origin.sender.address, news, position_of(game), history))


def keep_plans(request: KeepPlans, game: GameRecord, history: History, now: float) -> Decision:
    """A mail's plans take the place of its sender's earlier ones."""
    origin, address, position = request.origin, request.origin.sender.address, position_of(game)
    if refusal := cannot_play(origin, game, history):
        return refusal
    # A plan in a mail that a lost log has read may have been played or dropped since.
    is_old = is_backlog(origin, history)
    if game.game.is_over or (is_old and origin.answers not in positions(game)[-2:]):
        return Decision()
    try:
        if request.doubt:
            raise LineDiceError(request.doubt)
        if is_old and origin.answers == position_of(game):
            raise LineDiceError(Message("plan.write-it-again"))
        seat = _owner(request, game)
        lines = [checked_line(game, seat, line) for line in request.lines]
        require_agreement(lines, seat)
    except LineDiceError as error:
        note = Message("note.plan-not-kept", name=origin.sender.name, fault=error.text)
        notice = Message("notice.plan-not-kept", fault=error.text)
        return Decision(notes=(note,), effects=told_once(address, notice, position, history))

    name = game.game.name(seat)
    if history.my_seat is None:
        note, notice = Message("note.plan-secret", name=name), Message("notice.plan-secret")
    else:
        note = Message("note.plan-seen", name=name)
        notice = Message("notice.plan-seen", name=game.game.name(history.my_seat))
    kept = SetPlans(seat, str(position), tuple(written(line, seat) for line in lines))
    if {(kept.base, line) for line in kept.lines} == {
        p[2:] for p in history.plans if p.seat == seat
    }:
        return Decision(effects=(kept,))
    effects = (kept, noted(Happening.PLAN, name, note), *told(address, notice))
    return Decision(Fate.TAKEN, notes=(note,), effects=effects)


def with_plans_dropped(
    decision: Decision, origin: Origin, requests: list[Mailed], history: History
) -> Decision:
    """Whoever may have changed their mind must not be held to an earlier plan."""
    is_doubt = any(
        isinstance(one, KeepPlans | TakeBack) or (isinstance(one, Unclear) and one.is_about_play)
        for one in requests
    )
    if (
        not is_doubt
        or origin.is_handed_over
        or any(isinstance(e, SetPlans) for e in decision.effects)
    ):
        return decision
    dropped = _dropped(origin, history, Message("notice.plans-dropped"))
    return decision._replace(effects=decision.effects + dropped.effects) if dropped else decision


def _dropped(origin: Origin, history: History, news: Message) -> Decision | None:
    sender = origin.sender
    seats = {plan.seat for plan in history.plans if plan.seat in sender.seats} - {history.my_seat}
    note = Message("note.plans-dropped", name=sender.name)
    effects = (
        *map(SetPlans, seats),
        noted(Happening.PLAN, detail=note),
        *told(sender.address, news),
    )
    return Decision(notes=(note,), effects=effects) if seats else None


def _owner(request: KeepPlans, game: GameRecord) -> int:
    """A plan is for the position after the sender's move, or else for the one that they answer."""
    seats, answers, turns = request.origin.sender.seats, request.origin.answers, chosen_turns(game)
    since = turns[answers.entries :] if answers else []
    if len(seats) > 1:
        raise LineDiceError(Message("plan.shared-address"), code="plan")
    if any(turn.seat != seats[0] for turn in since):
        raise LineDiceError(Message("plan.too-late"), code="plan")
    return seats[0]
