"""The bridge between notation and rules: a checked game with its tags and comments."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import islice

from ..errors import Caution, IllegalMoveError, LimitError, NotationError, ResultError, SealError
from ..i18n import Message, Text, sentences
from ..rules.faces import Departure, Move, Word
from ..rules.game import GameState, Turn, folded
from .decoding import decode
from .parsed import (
    Comment,
    Header,
    Item,
    ParsedRecord,
    Ruling,
    Tag,
    with_roll_restored,
    with_roll_shelved,
)
from .tags import header_lines
from .text import RECORD_LIMIT, Piece, control_character, escape, quoted, size_of, tidy

WIDTH = 64


class GameRecord:
    """A game with its tags and comments. All that it holds has passed the rules."""

    __slots__ = ("_unwritten", "cautions", "comments", "game", "header", "is_closed")

    def __init__(self, header: Header) -> None:
        self.header = header
        self.game = GameState(header.setup)
        self.comments: dict[int, list[str]] = {}
        """By how many turns come before them."""
        self.is_closed = True
        self.cautions: list[Caution] = []
        # Forced outs that the game has added and that the text may still go on to write.
        self._unwritten = len(self.game.turns)

    @property
    def cancelled(self) -> str | None:
        """The reason, if the game was called off."""
        return self.game.cancelled

    @property
    def ends_off_the_table(self) -> bool:
        """Whether the last step is no entry, but a cancellation or a result alone."""
        return self.cancelled is not None or self.game.is_result_alone

    @property
    def ruling(self) -> Ruling | None:
        """Only a finished game has one."""
        return self.header.ruling if self.game.outcome else None

    @property
    def status(self) -> str:
        """`dealing`, `playing`, `finished` or `cancelled`."""
        if self.game.is_over:
            return "finished" if self.game.outcome else "cancelled"
        return "dealing" if self.header.is_dealing else "playing"

    @property
    def next_seat(self) -> int | None:
        """Who is awaited: the player to move, or in a sealed deal the one to join."""
        if self.game.is_over:
            return None
        if self.header.seal and self.header.is_dealing:
            kinds = [part.kind for part in self.header.seal.parts]
            seats = len(self.header.setup.players)
            # Everybody commits in turn; the last reveals at once, and then the others do.
            committed = kinds.count("Commit")
            return committed if committed < seats else max(kinds.count("Secret") - 1, 0) % seats
        return self.game.seat

    def require_dealt(self) -> None:
        if self.status == "dealing":
            raise SealError(Message("seal.not-dealt", name=self.game.name(self.next_seat)))
        if self.header.is_dealing:
            raise IllegalMoveError(Message("seal.ended-undealt"), code="game-over")

    def add(self, item: Item) -> None:
        """Take a text's next item. A written `out` or `resign` first stands for a forced out."""
        turns = self.game.turns
        if isinstance(item, Comment):
            self.comments.setdefault(len(turns) - self._unwritten, []).append(item.text)
        elif self._unwritten and self.is_forced(item):
            self._unwritten -= 1
        else:
            count = len(turns) + 1
            self.game.play(item)
            self._unwritten = len(turns) - count

    def is_forced(self, item: Item) -> bool:
        return self._unwritten > 0 and (item is Word.OUT or item is Word.RESIGN)

    def settle(self) -> None:
        """End a text: whatever is added later comes after the forced outs."""
        self._unwritten = 0

    def extend(self, items: Iterable[Item]) -> None:
        for item in items:
            self.add(item)
        self.settle()

    def items(self) -> Iterator[Turn | Comment]:
        yield from map(Comment, self.comments.get(0, ()))
        for count, turn in enumerate(self.game.turns, 1):
            yield turn
            yield from map(Comment, self.comments.get(count, ()))

    def chosen(self) -> list[int]:
        """The indexes of the turns that a player chose."""
        return [index for index, turn in enumerate(self.game.turns) if not turn.forced]

    def before(self, turn_count: int) -> "GameRecord":
        """A new record with the first `turn_count` turns and the comments among and after them."""
        record = GameRecord(self.header)
        record.game = self.game.before(turn_count)
        record.comments = {at: [*texts] for at, texts in self.comments.items() if at <= turn_count}
        record.settle()
        return record

    def copy(self) -> "GameRecord":
        record = self.before(len(self.game.turns))
        record.game.outcome, record.game.cancelled = self.game.outcome, self.cancelled
        return record

    def with_result(self, winner: str) -> "GameRecord":
        """A game without moves as its result alone, which has no hands."""
        record = self.restarted(with_roll_shelved(self.header))
        record.game.declare_winner(winner)
        return record

    def with_ruling(
        self, awarded: str | None, void: str | None, reason: str | None
    ) -> "GameRecord":
        """A copy with these tags in place of any earlier ruling. With none, it has no ruling."""
        tags = {"Awarded": awarded, "Void": void, "Ruling": reason or None}
        given = [(name, writable(text, name)) for name, text in tags.items() if text is not None]
        record = self.copy()
        record.header = self.header._replace(tags=(*self.header.tags_but_ruling, *given))
        return record

    def undone(self) -> "GameRecord":
        """Without the last step: a cancellation, a result alone, or else the last chosen entry
        with the comments and forced outs after it.
        """
        if self.cancelled is not None:
            return self.before(len(self.game.turns))
        if self.game.is_result_alone:
            return self.restarted(with_roll_restored(self.header))
        chosen = self.chosen()
        if not chosen:
            raise IllegalMoveError(Message("undo.nothing"))
        return self.before(chosen[-1])

    def restarted(self, header: Header) -> "GameRecord":
        """A new record of `header` with no entries, but with this one's comments."""
        record = GameRecord(header)
        record.extend(item for item in self.items() if isinstance(item, Comment))
        return record


def replay(parsed: ParsedRecord, piece: Piece) -> GameRecord:
    """Play a record through. Raises its first fault, placed in `piece`."""
    record = GameRecord(parsed.header)
    for index, item in enumerate(parsed.items):
        try:
            record.add(item)
        except IllegalMoveError as error:
            # A die that only our reading refuses can also cause a forced `out`, and so any fault.
            if error.code != "blocked" and _holds_with_open_ends(parsed, index + 1):
                error.text = sentences(error.text, Message("record.needs-open-ends"))
            raise error.at(piece.place(next(islice(parsed.offsets, index, None)))) from None
    record.settle()

    closer = parsed.closer
    if closer is None:
        record.is_closed = False
        record.cautions.append(Caution("unclosed", Message("record.unclosed"), piece.place(0)))
    elif closer.name == "Next":
        if doubt := _doubt_about_next(record, closer.values[0]):
            record.cautions.append(Caution("next", doubt, piece.place(closer.offset)))
    else:
        try:
            _close(record, closer, parsed.is_result_alone)
        except ResultError as error:
            raise error.at(piece.place(closer.offset)) from None
    return record


def _holds_with_open_ends(parsed: ParsedRecord, count: int) -> bool:
    header = parsed.header
    record = GameRecord(header._replace(setup=header.setup._replace(open_ends=True)))
    with suppress(IllegalMoveError):
        record.extend(parsed.items[:count])
        return True
    return False


def _doubt_about_next(record: GameRecord, named: str) -> Message | None:
    if record.next_seat is None:
        return Message("record.next-but-over", named=named[:80])
    name = record.game.name(record.next_seat)
    if folded(named) == folded(name):
        return None
    return Message("record.next-is-wrong", named=named[:80], name=name)


def _close(record: GameRecord, closer: Tag, is_result_alone: bool) -> None:
    game, (text,) = record.game, closer.values
    if is_result_alone:
        game.declare_winner(text)
    elif closer.name == "Winner":
        if reason := _dispute(record, text):
            raise ResultError(reason, game=game)
    elif game.outcome:
        winner = game.name(game.outcome.winner)
        raise ResultError(Message("result.cancelled-too-late", winner=winner), game=game)
    else:
        game.cancel(text)


def _dispute(record: GameRecord, claimed: str) -> Message | None:
    """Why `claimed` has not won, if that is so."""
    game = record.game
    seat = game.setup.seat_of(claimed)
    laid_last = game.laid and game.laid[-1].seat == seat
    if not game.setup.has_hands and laid_last and seat in game.active:
        # An onlooker notes the dice and the winner, but rarely the last outs.
        while not game.outcome and game.seat != seat:
            game.play(Word.OUT)
    if game.outcome is None:
        return Message("result.not-over", name=game.name(record.next_seat))
    if game.outcome.winner == seat:
        return None
    winner = game.name(game.outcome.winner)
    if game.table.is_loop:
        return Message("result.loop-loses", winner=winner, claimed=claimed[:80])
    return Message("result.other-winner", winner=winner, claimed=claimed[:80])


def write(record: GameRecord) -> str:
    """In canonical form, ending with a line break. Refuses one that could not be read back."""
    lines = [*header_lines(record.header, version_of(record)), *_wrapped(_words(record))]
    game = record.game
    if record.cancelled is not None:
        lines.append(f"[Cancelled {quoted(record.cancelled)}]")
    elif record.is_closed and game.outcome:
        lines.append(f"[Winner {quoted(game.name(game.outcome.winner))}]")
    elif record.is_closed:
        lines.append(f"[Next {quoted(game.name(record.next_seat))}]")
    text = "\n".join(lines)
    if size_of(text) > RECORD_LIMIT:
        raise LimitError(Message("record.would-be-too-big"))
    return text + "\n"


def version_of(record: GameRecord) -> int:
    """The oldest version that can hold the record, so that older releases read all they can."""
    has_departure = any(isinstance(turn.entry, Departure) for turn in record.game.turns)
    left_undealt = record.header.is_dealing and record.game.turns
    return 2 if has_departure or left_undealt or record.ends_off_the_table else 1


def writable(text: str, what: Text) -> str:
    """A user's text as a string or comment will hold it."""
    with suppress(UnicodeError):
        # Arguments in an encoding that the locale does not expect arrive as escaped bytes.
        text = decode(text.encode(errors="surrogateescape"))
    if control := control_character(text):
        raise NotationError(Message("text.holds-control", what=what, code=f"U+{ord(control):04X}"))
    return tidy(text)


def spell(turn: Turn) -> str:
    entry = turn.entry
    if isinstance(entry, Departure):
        return f"{entry.word} {quoted(entry.name)}"
    return f"{turn.number}.{entry}" if isinstance(entry, Move) else entry.value


def _words(record: GameRecord) -> Iterator[str]:
    for item in record.items():
        if isinstance(item, Comment):
            yield from ("{" + escape(item.text, "}") + "}").split(" ")
        else:
            yield spell(item)


def _wrapped(words: Iterator[str]) -> Iterator[str]:
    line = ""
    for word in words:
        # A line that began with > would lose it in a mail, as a quote mark.
        if line and len(line) + 1 + len(word) > WIDTH and not word.startswith(">"):
            yield line
            line = word
        else:
            line = f"{line} {word}" if line else word
    if line:
        yield line
