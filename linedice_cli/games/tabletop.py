"""A game that lies finished on a real table, made into a record.

The path is the order of play. The dice left over tell how many each player laid, and since turns
go round, who laid which.
"""

import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import combinations_with_replacement
from typing import NamedTuple

from ..draw.diagram import Scene, Spot, Tile
from ..draw.view import View
from ..errors import IllegalMoveError, ResultError, SetupError, UsageError
from ..i18n import Message, listed, sentences
from ..notation.path import LEFT_TURN, OUT, RIGHT_TURN, moves_along, read_path
from ..notation.record import GameRecord
from ..rules.faces import (
    CLOCKWISE,
    CURVES,
    DOWN,
    FACES,
    OFFSET,
    UP,
    Departure,
    Direction,
    Entry,
    Face,
    Move,
    Word,
    line_ends,
    named,
)
from ..rules.game import Hand, Player, Setup, hand_of, spell_hand
from ..rules.table import Table
from .creation import GameOptions, new_record, winning_seat


class Walk(NamedTuple):
    """A typed path, as far as it can lie on a table."""

    steps: str
    fault: IllegalMoveError | None = None
    """Why it goes no further."""
    open_ends_at: int | None = None
    """The first die, counted from 1, that fits only with open ends."""
    is_loop: bool = False
    is_stuck: bool = False

    @property
    def dice(self) -> int:
        return len(self.steps) - self.steps.count(OUT)

    @property
    def has_curve(self) -> bool:
        return LEFT_TURN in self.steps or RIGHT_TURN in self.steps


def walk(text: str, setup: Setup) -> Walk:
    reading = read_path(text)
    most = setup.hand_size * len(setup.players) + bool(setup.start)
    moves = moves_along(reading.steps, UP)
    table, strict = Table(open_ends=True), Table(setup.open_ends)
    steps, fault, open_ends_at = "", None, None
    for step in reading.steps:
        if step != OUT:
            move, number = next(moves), len(table.dice) + 1
            if table.is_loop:
                fault = IllegalMoveError(
                    Message("path.past-the-loop", number=number - 1), code="game-over"
                )
            elif number > most:
                fault = IllegalMoveError(Message("path.too-long", most=most), code="not-in-hand")
            elif not _lay(table, move):
                fault = IllegalMoveError(
                    Message("path.does-not-fit", number=number), code="blocked"
                )
            elif not open_ends_at and not _lay(strict, move):
                open_ends_at = number
        if fault:
            break
        steps += step
    if reading.slip and not fault:
        slip = Message("path.slip", number=reading.dice + 1, text=reading.slip[:40])
        fault = IllegalMoveError(slip, code="syntax")
    return Walk(steps, fault, open_ends_at, table.is_loop, not table.options)


def _lay(table: Table, move: Move) -> bool:
    for way in table.options.get(move.face, ()):
        if way.leaving is move.direction or table.ignores_direction(move.face):
            table.lay(way)
            return True
    return False


def sketch(path: Walk, heading: Direction | None = None) -> tuple[Scene, list[int]]:
    """The table as seen from its tail, and the crosses that the path has just run over.

    It has arrows once `heading` says which way they point.
    """
    arrow = heading and CLOCKWISE[CLOCKWISE.index(DOWN) - CLOCKWISE.index(heading)]
    tiles: dict[tuple[int, int], Tile] = {}
    head, passed = Spot(0, 0, UP), list[int]()
    for number, move in enumerate(moves_along(path.steps, UP), 1):
        assert move.direction
        x, y, ends = head.x, head.y, line_ends(move.face, move.direction)
        is_last = number == path.dice
        tiles[x, y] = Tile(x, y, ends, arrow if move.face in CURVES else None, number, is_last)
        (dx, dy), passed = OFFSET[move.direction], []
        while crossed := tiles.get((x := x + dx, y := y + dy)):
            passed.append(crossed.number or 0)
        head = Spot(x, y, move.direction)
    tail = Spot(0, 1, DOWN) if tiles and (0, 1) not in tiles else None
    if path.is_loop:
        return Scene([*tiles.values()], [], None, None), []
    heads, dead_end = ([], head) if path.is_stuck else ([head], None)
    return Scene([*tiles.values()], heads, tail, dead_end), passed


class Sighting(NamedTuple):
    """What somebody at the table has told."""

    path: Walk
    heading: Direction | None
    """The way into the first die, when the arrows point down."""
    left_over: tuple[Hand, ...] = ()
    """For each seat, or for none."""
    winner: str | None = None


class Recording(NamedTuple):
    record: GameRecord
    notes: list[Message]
    """What was inferred, or is unusual."""
    needs_winner: bool = False
    """Whether the table does not show for sure who won, and nobody has said."""


def bare_setup(players: list[Player], options: GameOptions) -> Setup:
    """What is known before anybody has looked at the table. Raises its faults."""
    start = Face.S if len(players) == 5 else None
    return new_record(players, options._replace(no_hands=True, start=start)).header.setup


def dice_each(setup: Setup, seen: Sighting) -> int | None:
    """By the count of all dice. None if they cannot have been shared out evenly."""
    size, rest = divmod(_dice_counted(setup, seen), len(setup.players))
    return None if rest or size > setup.full_share else size


def _dice_counted(setup: Setup, seen: Sighting) -> int:
    return seen.path.dice - bool(setup.start) + sum(map(sum, seen.left_over))


def recorded(players: list[Player], options: GameOptions, seen: Sighting) -> Recording:
    setup, path = bare_setup(players, options), seen.path
    if path.fault:
        raise path.fault
    if path.dice <= bool(setup.start):
        raise UsageError(Message("path.empty"))
    if path.has_curve and not seen.heading:
        raise UsageError(Message("record.needs-arrow"))
    heir = None if seen.winner is None else winning_seat(setup, seen.winner)
    moves = moves_along(path.steps, seen.heading or UP)
    options = options._replace(
        start=next(moves).face if setup.start else None,
        open_ends=options.open_ends or bool(path.open_ends_at),
    )
    steps = re.sub(f"[^{OUT}]", "", path.steps, count=1) if setup.start else path.steps
    entries: list[Entry] = [Word.OUT if step == OUT else next(moves) for step in steps]

    if seen.left_over:
        entries, hands = _shared_out(entries, setup, seen)
        blank = new_record(players, options._replace(hands=tuple(map(spell_hand, hands))))
        recording = _played(blank, entries, heir)
    else:
        blank = new_record(players, options._replace(no_hands=True))
        recording = _without_hands(blank, entries, heir)
    game = recording.record.game
    if heir is not None and game.outcome and game.outcome.winner != heir:
        status = View(game).status()
        raise ResultError(Message("record.other-winner", name=game.name(heir), status=status))
    if path.open_ends_at:
        recording.notes.insert(0, Message("record.open-ends", number=path.open_ends_at))
    return recording


def _shared_out(
    entries: list[Entry], setup: Setup, seen: Sighting
) -> tuple[list[Entry], list[Hand]]:
    """The entries with every `out` before the last die, and the hands as they were rolled."""
    _check_count(setup, seen)
    names = [player.name for player in setup.players]
    held = [
        [f for f, n in zip(FACES, hand, strict=True) for _ in range(n)] for hand in seen.left_over
    ]
    waiting, complete, number = list(range(len(names))), list[Entry](), 0
    for entry in entries:
        while isinstance(entry, Move) and len(held[waiting[0]]) == setup.hand_size:
            complete.append(Word.OUT)
            del waiting[0]
        seat = waiting.pop(0)
        if isinstance(entry, Move):
            if not waiting:
                raise SetupError(Message("record.laid-alone", name=names[seat], number=number + 1))
            held[seat].append(entry.face)
            waiting.append(seat)
            number += 1
        elif len(held[seat]) < setup.hand_size:
            raise SetupError(Message("record.out-too-early", name=names[seat], number=number + 1))
        complete.append(entry)
        if not waiting:
            break
    return complete, [hand_of(faces) for faces in held]


def _check_count(setup: Setup, seen: Sighting) -> None:
    players, size = len(setup.players), setup.hand_size
    if len(seen.left_over) != players:
        raise UsageError(Message("record.left-over-for-each", times=players))
    for player, hand in zip(setup.players, seen.left_over, strict=True):
        if sum(hand) > size:
            raise SetupError(
                Message("record.too-many-left", name=player.name, left=sum(hand), size=size)
            )
    if (counted := _dice_counted(setup, seen)) != players * size:
        left = sum(map(sum, seen.left_over))
        miscount = Message(
            "record.miscount",
            laid=counted - left,
            left=left,
            counted=counted,
            players=players,
            size=size,
            due=players * size,
        )
        other = dice_each(setup, seen)
        raise SetupError(
            sentences(miscount, other and Message("record.other-size", size=other) or None)
        )


def _without_hands(blank: GameRecord, entries: list[Entry], heir: int | None) -> Recording:
    """Between two, the turns are known. Among more, only `out`s or the winner tell of them."""
    plain = _played(blank, entries, heir)
    if len(blank.game.active) == 2:
        return plain
    if heir is None:
        if Word.OUT in entries:
            return plain
        record = _replayed(blank, entries, [])
        note = (
            Message("record.winner-if-no-outs")
            if record.game.is_over
            else Message("record.left-open")
        )
        return Recording(record, [note], needs_winner=True)
    for guess in _with_late_outs(entries, len(blank.game.active)):
        with suppress(IllegalMoveError):
            record = _played(blank, guess, None).record
            if record.game.outcome and record.game.outcome.winner == heir:
                return Recording(
                    record,
                    []
                    if guess == entries and Word.OUT in entries
                    else [Message("record.outs-unknown")],
                )
    return plain


def _with_late_outs(entries: list[Entry], players: int) -> Iterator[list[Entry]]:
    """As they are, and then with `out`s ever further from the end."""
    yield entries
    for reach in range(1, min(players, len(entries)) + 1):
        for count in range(1, players - 1):
            for places in combinations_with_replacement(range(1, reach + 1), count):
                guess = entries.copy()
                for place in places:
                    guess.insert(len(entries) - place, Word.OUT)
                yield guess


def _played(blank: GameRecord, entries: list[Entry], heir: int | None) -> Recording:
    """To the end, which `heir` wins if the table allows it. By default it is who laid last."""
    notes: list[Message] = []
    record = _replayed(blank, entries, notes)
    game, shown = record.game, len(notes)
    if game.is_over:
        return Recording(record, notes)
    winner = game.laid[-1].seat if heir not in game.active else heir
    first = game.active.index(game.seat)
    in_turn = game.active[first:] + game.active[:first]
    for seat in in_turn[in_turn.index(winner) + 1 :]:
        notes.append(
            Message("record.resigned-by-name", name=game.name(seat), winner=game.name(winner))
        )
        record.extend([Departure(game.name(seat))])
    while not game.is_over:
        _go_out(record, notes)
        record.settle()
    if heir is None and not game.setup.has_hands:
        notes.append(Message("record.laid-last", name=game.name(winner)))
    return Recording(record, notes, needs_winner=heir is None and len(notes) > shown)


def _replayed(blank: GameRecord, entries: list[Entry], notes: list[Message]) -> GameRecord:
    record = GameRecord(blank.header)
    for entry in entries:
        if isinstance(entry, Move):
            record.add(entry)
        elif record.is_forced(entry) or not record.game.is_over:
            _go_out(record, notes)
    record.settle()
    return record


def _go_out(record: GameRecord, notes: list[Message]) -> None:
    game = record.game
    fitting = dict.fromkeys(move.face for move in game.legal_moves())
    if record.is_forced(Word.OUT) or not (fitting and game.setup.has_hands):
        record.add(Word.OUT)
        return
    faces = listed(map(named, fitting), either=True)
    notes.append(Message("record.resigned", name=game.name(), number=game.number + 1, faces=faces))
    record.add(Word.RESIGN)
