"""The club desk's puzzles: one that suits each member, and a verdict on their reply."""

from ...errors import LineDiceError
from ...i18n import Message
from ...mail.read.meaning import Situation, meaning_of
from ...rules.faces import Move, Word
from ..bulletins import PUZZLE_MARK, Button, DeskAnswer
from .calls import Call

_NEXT = (Button(Message("desk.button-next-puzzle"), "puzzle"),)


def next_puzzle(call: Call) -> DeskAnswer:
    """Who asks again without an answer gets another one."""
    from ...analysis.puzzles import collection
    from ...analysis.puzzles.collection import no_such_puzzle, shipped

    if call.argument and not (call.argument.isdecimal() and len(call.argument) < 9):
        raise no_such_puzzle(call.argument, shipped())
    if call.argument:
        return _posed(int(call.argument))
    log, name = call.room.log, call.fact_name("puzzles")
    progress = log.fact(name)
    solved, failed = set(progress.get("solved", ())), set(progress.get("failed", ()))
    last = progress.get("last", ())
    puzzle = collection.next_puzzle(solved, failed, passed_over=last)
    puzzle = puzzle or collection.next_puzzle(solved, failed)
    if not puzzle:
        return DeskAnswer((Message("desk.all-solved"),))
    log.note_fact(name, progress | {"last": [puzzle.number]})
    return _posed(puzzle.number)


def judged(call: Call) -> DeskAnswer:
    """A reply that is not sure is no slip: the puzzle is set again."""
    from ...analysis.puzzles import attempts
    from ...analysis.puzzles.collection import puzzle_numbered

    puzzle = puzzle_numbered(int(call.argument))
    language = call.room.language_of(call.address, call.member.name).code
    game = puzzle.record.game
    meaning = meaning_of(call.envelope, Situation(game, call.member.name, language))
    match meaning.entries:
        case [Word.RESIGN]:
            _note(call, "failed", puzzle.number)
            reason = attempts.reason_for(puzzle, attempts.solution_of(puzzle, game))
            return DeskAnswer(tuple(attempts.revealed(reason)), _NEXT)
        case [Move() as move]:
            try:
                is_right, told = attempts.judge(puzzle, move)
            except LineDiceError as error:
                return _posed(puzzle.number, Message("refused.illegal", fault=error.text))
            _note(call, "solved" if is_right else "failed", puzzle.number)
            return DeskAnswer(tuple(told), _NEXT) if is_right else _posed(puzzle.number, *told)
    return _posed(puzzle.number, meaning.doubt or Message("ask.no-move"))


def _note(call: Call, outcome: str, number: int) -> None:
    log, name = call.room.log, call.fact_name("puzzles")
    progress = log.fact(name)
    log.note_fact(name, progress | {outcome: sorted({*progress.get(outcome, ()), number})})


def _posed(number: int, *preface: Message) -> DeskAnswer:
    from ...analysis.puzzles.collection import puzzle_numbered

    puzzle = puzzle_numbered(number)
    subject = Message("desk.subject-puzzle", mark=f"{PUZZLE_MARK}{number}")
    return DeskAnswer((*preface, puzzle.title, puzzle.task), (), subject, puzzle=number)
