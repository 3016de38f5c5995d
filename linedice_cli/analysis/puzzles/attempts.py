"""Attempts at a puzzle, and puzzles made from one's own missed wins."""

from collections.abc import Iterator
from math import inf
from typing import NamedTuple

from ...draw.view import View
from ...engine.board import Position
from ...engine.estimate import ranked
from ...engine.solver import Assessment, Result, review
from ...errors import LineDiceError, NotationError
from ...games.storage import check
from ...games.validation import Found
from ...i18n import Message
from ...notation.parsed import Header
from ...notation.record import GameRecord, write
from ...notation.typed import parse_typed
from ...rules.faces import Move, Word
from ...rules.game import GameState, Turn
from ..explanations import in_words
from ..practice import without_addresses
from ..reasons import Explainer, Reason, continued
from ..typed_words import as_notation
from .collection import LEVELS, Puzzle, is_childs_play, level_of
from .stories import Narrator, Slide

PUZZLE_EFFORT = 6_000
"""Enough to find the longest defence in every shipped puzzle."""


# For a puzzle by mail, which is one move long. Each message is a paragraph.


def judge(puzzle: Puzzle, move: Move) -> tuple[bool, list[Message]]:
    """Whether `move` is the solution, and the reason or the refutation. Raises if it is illegal."""
    reason, narrator = reason_for(puzzle, move), narrator_of(puzzle)
    return reason.wins, [narrator.verdict(reason), *narrator.why(reason)]


def hints(puzzle: Puzzle) -> list[Message]:
    """Each gives more away, and the last names the move."""
    return Attempt(puzzle).hints()


def solution_told(puzzle: Puzzle) -> list[Message]:
    return narrator_of(puzzle).revealed(Attempt(puzzle).best().reason)


def reason_for(puzzle: Puzzle, move: Move) -> Reason:
    return Attempt(puzzle).answer(move).reason


def narrator_of(puzzle: Puzzle) -> Narrator:
    game = puzzle.record.game
    return Narrator(is_childs_play(puzzle.level, game), is_against_bob=not puzzle.source)


def checked(game: GameState, move: Move) -> Move:
    """In canonical spelling. An illegal move raises the rules' own fault."""
    trial = game.copy()
    trial.play(move)
    laid = trial.laid[-1].entry
    assert isinstance(laid, Move)
    return laid


# At the prompt and on the page, where a puzzle is played to its end.


class Response(NamedTuple):
    """What a move in a puzzle leads to."""

    reason: Reason
    game: GameState
    """For a winning move: after the best defence, with the solver to move or the game over."""

    @property
    def is_solved(self) -> bool:
        return self.reason.wins and self.game.is_over

    def opening(self, narrator: Narrator) -> Message:
        """Of the whole line."""
        if self.reason.wins:
            return Message("puzzle.solved", die=narrator.name_of(self.reason.line[0]))
        return narrator.verdict(self.reason)

    def defence(self, narrator: Narrator) -> Slide:
        """For a right move that is not the last. The reason is kept back."""
        reason = self.reason
        replies = self.game.turns[len(reason.start.turns) + 1 :]
        said = list(map(View(self.game).told, replies))
        if narrator.is_for_a_child:
            said = list(narrator.dice(reason._replace(line=(reason.line[0], *_dice(replies)))))
        good = Message("puzzle.good", die=narrator.name_of(reason.line[0]))
        return Slide(reason.start, self.game, [good, *said, Message("puzzle.go-on")])


def _dice(turns: list[Turn]) -> list[Move]:
    return [turn.entry for turn in turns if isinstance(turn.entry, Move)]


class Attempt:
    """A puzzle under way. After the first move, any move that still wins is right."""

    def __init__(self, puzzle: Puzzle, seconds: float = inf) -> None:
        """`seconds` is the time for each move. The shipped puzzles are quick, and need no clock."""
        self.puzzle = puzzle
        self.game = puzzle.record.game
        self.seat = self.game.seat
        self.narrator = narrator_of(puzzle)
        self._seconds = seconds if puzzle.source else inf
        self._explainer = Explainer(effort=PUZZLE_EFFORT)
        self._earlier: list[GameState] = []
        self._hints_given = 0

    def typed(self, text: str) -> Move:
        match parse_typed(as_notation(self.game, text)):
            case [Move() as move]:
                return move
        raise NotationError(Message("puzzle.one-die"))

    def hints(self) -> list[Message]:
        return self.narrator.hints(self.best().reason)

    def hint(self) -> Message:
        """Each time the next one for this position."""
        self._hints_given += 1
        return self.hints()[: self._hints_given][-1]

    def answer(self, move: Move) -> Response:
        """What would come of `move`. Nothing is changed."""
        move = checked(self.game, move)
        self._explainer.allow(self._seconds)
        if self._earlier:
            reason = self._explainer.examined(self.game, move)
        else:
            reason = self._explainer.reason(self.game, move, str(move) == self.puzzle.solution)
        if reason is None:
            raise LineDiceError(Message("puzzle.move-not-proved", die=in_words(move)))
        if not reason.wins:
            return Response(reason, self.game)
        game = reason.games()[1]
        replies = iter(reason.line[1:])
        while not game.is_over and game.seat != self.seat:
            # Where the time ran out before the line's end, the likeliest defence has to do.
            game = continued(game, next(replies, None) or ranked(Position.of(game))[0][0].move)
        return Response(reason, game)

    def best(self) -> Response:
        """The quickest win that is known."""
        if not self._earlier:
            return self.answer(
                next(m for m in self.game.legal_moves() if str(m) == self.puzzle.solution)
            )
        self._explainer.allow(self._seconds)
        if not (move := self._explainer.winning_move(self.game)):
            raise LineDiceError(Message("puzzle.win-not-proved"))
        return self.answer(move)

    def go_on(self, answer: Response) -> None:
        """After a winning move."""
        self._earlier.append(self.game)
        self.game, self._hints_given = answer.game, 0

    def undo(self) -> None:
        if not self._earlier:
            raise LineDiceError(Message("play.nothing-to-undo"))
        self.game, self._hints_given = self._earlier.pop(), 0


# Puzzles from the wins that were missed in finished games.


class MissedWins:
    """Gathers the puzzles game by game, and counts what it passes over."""

    def __init__(self, seconds: float) -> None:
        """`seconds` is the time to review a game, and again to check each of its puzzles."""
        self.puzzles: list[Puzzle] = []
        self._seconds = seconds
        self._texts: set[str] = set()
        self._unfinished = self._without_hands = self._several_wins = self._unproved = 0

    def add(self, found: Found) -> None:
        """Raises the record's fault, if it has one."""
        if isinstance(found.section, LineDiceError):
            raise found.section
        try:
            record = check(found.section)
        except LineDiceError as error:
            raise error.in_file(found.file) from None
        if not record.game.is_over:
            self._unfinished += 1
        elif not record.header.setup.has_hands:
            self._without_hands += 1
        else:
            self._search(record.game, found.file)

    def notes(self) -> Iterator[Message]:
        if self._unfinished:
            yield Message("missed.unfinished", count=self._unfinished)
        if self._without_hands:
            yield Message("missed.without-hands", count=self._without_hands)
        if self._several_wins:
            yield Message("missed.several-wins", count=self._several_wins)
        if self._unproved:
            yield Message("missed.unproved", count=self._unproved)

    def _search(self, game: GameState, file: str) -> None:
        assessments = review(game, self._seconds)
        self._unproved += sum(map(_may_be_a_miss, assessments))
        explainer, puzzles = Explainer(self._seconds, PUZZLE_EFFORT), []
        # The last is the easiest, and the earlier ones build on its proofs.
        for assessment in reversed(assessments):
            if len(assessment.better) > 1:
                self._several_wins += 1
            elif assessment.better and (record := _standard(game.before(assessment.index))):
                puzzles.append(self._puzzle(record, assessment, explainer, file))
        for puzzle in filter(None, reversed(puzzles)):
            if puzzle.text not in self._texts:
                self._texts.add(puzzle.text)
                self.puzzles.append(puzzle._replace(number=len(self.puzzles) + 1))

    def _puzzle(
        self, record: GameRecord, missed: Assessment, explainer: Explainer, file: str
    ) -> Puzzle | None:
        game, solution, laid = record.game, missed.better[0], missed.turn.entry
        assert isinstance(laid, Move)
        others = {
            explainer.result(game, m) for m in game.legal_moves() if m not in (solution, laid)
        }
        if others - {Result.LOSS}:
            self._several_wins += Result.WIN in others
            self._unproved += Result.WIN not in others
            return None
        # A fresh clock, or a short win that comes late in the search would pass for a long one.
        explainer.allow(self._seconds)
        reason = explainer.reason(game, solution, True)
        level = level_of(len(reason.line)) if reason.is_longest else LEVELS[-1]
        source = Message("missed.source", file=file, name=game.name(), die=in_words(laid))
        if game.setup.open_ends:
            source = Message("list.sentences", first=source, rest=Message("page.open-ends"))
        return Puzzle(0, level, reason.theme, write(record), str(solution), source)


def _may_be_a_miss(assessment: Assessment) -> bool:
    is_open = Result.UNKNOWN in (assessment.before, assessment.after)
    return is_open and assessment.before is not Result.LOSS and assessment.after is not Result.WIN


def _standard(game: GameState) -> GameRecord | None:
    """The position under the standard rules, with open hands. None if there has been a bluff."""
    entries = [turn.entry for turn in game.turns]
    if any(e is Word.CHALLENGE or (isinstance(e, Move) and e.like) for e in entries):
        return None
    record = GameRecord(Header(without_addresses(game.setup)._replace(bluff=False, covered=False)))
    try:
        record.extend(entries)
    except LineDiceError:
        # Under the bluff rule a player can leave by name while another has yet to say `out`.
        return None
    return record if record.game.active == game.active else None
