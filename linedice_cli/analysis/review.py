"""What `review` and `solve` say of a game, and which games the engine may work on."""

import random
import time
import zlib
from collections.abc import Callable
from typing import NamedTuple

from ..draw.text import Style, padded, printable, width_of
from ..draw.view import View
from ..engine.solver import Assessment, Computer, Level, Result, Solution, review
from ..errors import LineDiceError
from ..games.names import is_mail_game
from ..games.views import game_at
from ..i18n import Language, Message, listed, sentences
from ..notation.record import GameRecord
from ..notation.text import tidy
from ..rules.faces import Entry, Move
from ..rules.game import GameState
from .explanations import in_words, line_diagram, paragraph, told
from .reasons import Explainer, Reason

COVERED = Message("reason.covered")
STANDARD_RULES = Message("analysis.standard-rules")

CHECKSUMS_TAG = "ReviewComments"
"""Holds a checksum of each comment that a review wrote, so that the next one can replace them."""
_SHARE_FOR_REASONS = 0.2
_STANDINGS = {
    Result.WIN: Message("review.winning"),
    Result.LOSS: Message("review.no-forced-win"),
    Result.UNKNOWN: Message("review.not-proved"),
}

_RESULT_WORDS = {
    Result.WIN: Message("solve.win"),
    Result.LOSS: Message("solve.loss"),
    Result.UNKNOWN: Message("solve.unknown"),
}
_SECONDS_FOR_THE_OTHERS = 1


def needs_consent(record: GameRecord) -> bool:
    return is_mail_game(record.header) and not record.game.is_over


def require_consent(record: GameRecord, anyway: bool) -> None:
    if needs_consent(record) and not anyway:
        raise LineDiceError(Message("analysis.played-by-mail"))


def require_hands(record: GameRecord) -> None:
    record.require_dealt()
    if not record.header.setup.has_hands:
        raise LineDiceError(Message("analysis.no-hands"))


def hides_hands(record: GameRecord) -> bool:
    """Whether a reason, which says who lacks which face, would uncover somebody's dice."""
    return record.header.setup.covered and not record.game.is_over


def position_to_solve(record: GameRecord, number: int | None, anyway: bool) -> GameState:
    require_hands(record)
    require_consent(record, anyway)
    game = game_at(record, number)
    if game.is_over:
        message = Message("analysis.game-over", status=View(game).status())
        raise LineDiceError(message, code="game-over")
    return game


def computer_move(record: GameRecord, level: str | None, seconds: float, anyway: bool) -> Entry:
    game = position_to_solve(record, None, anyway)
    return Computer(Level(level or Level.HARD), seconds, random.Random()).choose(game)


class Mistake(NamedTuple):
    """A die that threw away a proved win. It has no reasons while the hands are covered."""

    assessment: Assessment
    refutation: Reason | None = None
    missed_win: Reason | None = None

    @property
    def remark(self) -> Message:
        better = listed(map(in_words, self.assessment.better), either=True)
        return Message("review.threw-away", better=better)


class Review(NamedTuple):
    record: GameRecord
    assessments: list[Assessment]
    mistakes: list[Mistake]


def reviewed(
    record: GameRecord, seconds: float, progress: Callable[[int, int], None] | None = None
) -> Review:
    began = time.monotonic()
    assessments = review(record.game, seconds * (1 - _SHARE_FOR_REASONS), progress)
    wrong = [assessment for assessment in assessments if assessment.better]
    if hides_hands(record):
        return Review(record, assessments, [*map(Mistake, wrong)])
    explainer = Explainer(seconds - (time.monotonic() - began))
    # The last is the easiest, and the earlier ones build on its proofs.
    mistakes = [_explained(record.game, one, explainer) for one in reversed(wrong)]
    return Review(record, assessments, mistakes[::-1])


def _explained(game: GameState, assessment: Assessment, explainer: Explainer) -> Mistake:
    before, laid = game.before(assessment.index), assessment.turn.entry
    assert isinstance(laid, Move)
    refutation = explainer.reason(before, laid, False)
    return Mistake(assessment, refutation, explainer.reason(before, assessment.better[0], True))


def review_screen(
    found: Review, style: Style, you: int | None, retry: Callable[[Assessment], str | None]
) -> list[str]:
    """`retry` gives the command that takes the game up just before a die."""
    view, say = View(found.record.game), style.language
    remarks = {mistake.assessment.index: mistake.remark for mistake in found.mistakes}
    lines = []
    for assessment in found.assessments:
        turn = printable(say(view.told(assessment.turn)))
        if remark := remarks.get(assessment.index):
            lines += [*paragraph(style, "??", turn), *paragraph(style, remark, indent=" " * 6)]
        else:
            lines += paragraph(style, turn, f"[{say(_STANDINGS[assessment.after])}]", indent="   ")
    for mistake in found.mistakes:
        lines += _why(mistake, style, you)
        if mistake.refutation and (command := retry(mistake.assessment)):
            lines.append(printable(say(Message("review.try-again", command=command))))
    lines.append("")
    for sentence in [view.status(), *_summary(found)]:
        lines += paragraph(style, sentence)
    return lines


def _why(mistake: Mistake, style: Style, you: int | None) -> list[str]:
    refutation, missed = mistake.refutation, mistake.missed_win
    if not (refutation and missed):
        return []
    why = Message("review.why", number=mistake.assessment.turn.number)
    instead = Message("review.instead", die=in_words(missed.line[0]))
    return [
        "",
        *paragraph(style, why, *told(refutation, you)),
        *line_diagram(refutation, style),
        *paragraph(style, instead, *told(missed, you)),
    ]


def _summary(found: Review) -> list[Message]:
    count = len(found.mistakes)
    summary = [Message("review.mistakes", count=count) if count else Message("review.no-mistake")]
    open_dice = [
        assessment
        for assessment in found.assessments
        if Result.UNKNOWN in (assessment.before, assessment.after)
        and assessment.before is not Result.LOSS
    ]
    if open_dice:
        summary.append(Message("review.open", count=len(open_dice)))
    if count and hides_hands(found.record):
        summary.append(COVERED)
    if found.record.header.setup.bluff:
        summary.append(STANDARD_RULES)
    return summary


def annotated(found: Review, language: Language) -> GameRecord:
    """A copy with a comment on each mistake. It has no seal, which the comments would break."""
    copy, checksums = without_review(found.record), []
    for mistake in found.mistakes:
        reason = told(mistake.refutation) if mistake.refutation else []
        text = tidy(language(Message("review.comment", text=sentences(mistake.remark, *reason))))
        copy.comments.setdefault(mistake.assessment.index + 1, []).append(text)
        checksums.append(_checksum(text))
    tags = [(CHECKSUMS_TAG, " ".join(checksums))] if checksums else []
    copy.header = copy.header._replace(seal=None, tags=(*copy.header.tags, *tags))
    return copy


def without_review(record: GameRecord) -> GameRecord:
    """A copy without what a review wrote. A comment that somebody has changed is theirs."""
    copy, ours = record.copy(), (record.header.tag(CHECKSUMS_TAG) or "").split()
    for comments in copy.comments.values():
        comments[:] = [text for text in comments if _checksum(text) not in ours]
    tags = (tag for tag in record.header.tags if tag[0].lower() != CHECKSUMS_TAG.lower())
    copy.header = record.header._replace(tags=tuple(tags))
    return copy


def _checksum(text: str) -> str:
    return f"{zlib.crc32(text.encode(errors='replace')):08x}"


def reasons_for(game: GameState, solution: Solution, seconds: float) -> list[Reason]:
    """The one for the position's result first, and then those of the other moves that are quick."""
    explainer, reasons = Explainer(seconds), []
    if solution.line:
        first, *guide = solution.line
        reasons.append(explainer.reason(game, first, True, guide))
        explainer.allow(min(explainer.seconds_left, _SECONDS_FOR_THE_OTHERS))
    others = [
        explainer.reason(game, move, result is Result.WIN)
        for move, result in solution.moves.items()
        if result is not Result.UNKNOWN and [move] != solution.line[:1]
    ]
    others.sort(key=lambda reason: (not reason.is_complete, not reason.wins, -len(reason.line)))
    reasons += others
    return reasons[:1] + [reason for reason in reasons[1:] if reason.is_complete]


def solution_screen(
    game: GameState, solution: Solution, reasons: list[Reason], style: Style, you: int | None
) -> list[str]:
    say = style.language
    lines = paragraph(style, _result(game, solution.result))
    column = max(8, *(width_of(say(word)) for word in _RESULT_WORDS.values()))
    for move, result in solution.moves.items():
        lines.append(f"  {padded(say(_RESULT_WORDS[result]), column)} {say(in_words(move))}")
    is_told = bool(reasons) and reasons[0].is_complete
    if line := solution.line and (reasons[0].line if is_told else solution.line):
        dice = " ".join(f"{number}.{move}" for number, move in enumerate(line, game.number + 1))
        lines += paragraph(style, Message("solve.winning-line", dice=dice))
    for reason in reasons:
        die = in_words(reason.line[0])
        why = Message("solve.why-it-wins", die=die) if reason.wins else _why_not(game, die)
        lines += ["", *paragraph(style, why, *told(reason, you))]
        if reason is reasons[0]:
            lines += line_diagram(reason, style)
    if Result.UNKNOWN in (solution.result, *solution.moves.values()):
        lines += paragraph(style, Message("solve.more-seconds"))
    return lines + (paragraph(style, STANDARD_RULES) if game.setup.bluff else [])


def _why_not(game: GameState, die: Message) -> Message:
    if len(game.active) > 2:
        return Message("solve.why-it-can-be-stopped", die=die)
    return Message("solve.why-it-loses", die=die)


def _result(game: GameState, result: Result) -> Message:
    name = game.name()
    if len(game.active) > 2:
        return {
            Result.WIN: Message("solve.beats-all", name=name),
            Result.LOSS: Message("solve.cannot-beat-all", name=name),
            Result.UNKNOWN: Message("solve.not-proved-against-all", name=name),
        }[result]
    return {
        Result.WIN: Message("solve.can-win", name=name),
        Result.LOSS: Message("solve.cannot-win", name=name),
        Result.UNKNOWN: Message("solve.not-proved", name=name),
    }[result]
