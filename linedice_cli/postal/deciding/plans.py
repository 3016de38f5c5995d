"""Plans: "if the others play so, so do I". Pure. None plays what its owner did not write."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from ...draw.view import View
from ...errors import LineDiceError
from ...i18n import Message
from ...notation.compare import chosen_turns, position_of, positions
from ...notation.parsed import Comment, Item
from ...notation.record import GameRecord, spell
from ...rules.faces import FACES, Departure
from ...store.log_rows import PlanLine
from .decisions import Decision, Fate, History, SetPlans, TellSender
from .requests import KeepPlans, Origin, Request, TakeBack, Unclear
from .rules_for_records import is_backlog
from .rules_for_replies import cannot_play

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


def keep_plans(request: KeepPlans, game: GameRecord, history: History, now: float) -> Decision:
    """A mail's plans take the place of its sender's earlier ones."""
    origin = request.origin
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
        return Decision(notes=(note,), effects=(TellSender(notice),))

    name = game.game.name(seat)
    if history.my_seat is None:
        note, notice = Message("note.plan-secret", name=name), Message("notice.plan-secret")
    else:
        note = Message("note.plan-seen", name=name)
        notice = Message("notice.plan-seen", name=game.game.name(history.my_seat))
    kept = SetPlans(seat, str(position_of(game)), tuple(written(line, seat) for line in lines))
    return Decision(Fate.TAKEN, notes=(note,), effects=(kept, TellSender(notice)))


def with_plans_dropped(
    decision: Decision, origin: Origin, requests: list[Request], history: History
) -> Decision:
    """Whoever may have changed their mind must not be held to an earlier plan."""
    is_doubt = any(
        isinstance(one, KeepPlans | TakeBack) or (isinstance(one, Unclear) and one.is_about_play)
        for one in requests
    )
    kept = {effect.seat for effect in decision.effects if isinstance(effect, SetPlans)}
    seats = history.planners.intersection(origin.sender.seats) - kept - {history.my_seat}
    if not (is_doubt and seats) or origin.is_handed_over:
        return decision
    dropped = [SetPlans(seat, "", ()) for seat in seats]
    told = TellSender(Message("notice.plans-dropped"))
    return decision._replace(effects=(*decision.effects, *dropped, told))


def _owner(request: KeepPlans, game: GameRecord) -> int:
    """A plan is for the position after the sender's move, or else for the one that they answer."""
    seats, answers, turns = request.origin.sender.seats, request.origin.answers, chosen_turns(game)
    since = turns[answers.entries :] if answers else []
    if len(seats) > 1:
        raise LineDiceError(Message("plan.shared-address"), code="plan")
    if any(turn.seat != seats[0] for turn in since):
        raise LineDiceError(Message("plan.too-late"), code="plan")
    return seats[0]
