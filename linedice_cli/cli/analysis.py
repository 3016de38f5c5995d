"""Commands that search a game: `solve` and `review`."""

import os
import time
from typing import TYPE_CHECKING

import click

from ..errors import LineDiceError, about_file
from ..i18n import Message
from . import context, options
from .output import emit, progress, quoted, say, style_for

if TYPE_CHECKING:
    from ..games.storage import Loaded


@click.command()
@options.file_argument
@options.game_option
@options.at_option
@options.seconds_option(10, Message("seconds.for-solving"))
@click.option("--json", "as_json", is_flag=True)
@options.anyway_option
@options.unicode_option
def solve(
    file: str,
    game: str | None,
    at: int | None,
    seconds: float,
    as_json: bool,
    anyway: bool,
    unicode: bool,
) -> None:
    began = time.monotonic()
    import json

    from ..analysis import review
    from ..engine import solver

    loaded = options.load_game(file, game)
    with about_file(loaded.ref.path):
        position = review.position_to_solve(loaded.record, at, anyway)
    # Loading the program and the game counts towards the time too.
    seconds = max(seconds - (time.monotonic() - began), seconds / 2)
    deadline = time.monotonic() + seconds
    with progress() as line:
        solution = solver.solve(
            position, seconds, progress=lambda n: line.update(Message("solve.searched", count=n))
        )
    if as_json:
        facts = {
            "player": position.name(),
            "result": solution.result,
            "moves": {str(move): result for move, result in solution.moves.items()},
            "line": [str(move) for move in solution.line],
        }
        emit([json.dumps(facts)])
        if position.setup.bluff:
            say(review.STANDARD_RULES, err=True)
        return
    from ..analysis.review import reasons_for, solution_screen

    is_covered = review.hides_hands(loaded.record)
    reasons = [] if is_covered else reasons_for(position, solution, deadline - time.monotonic())
    you = context.me().seat_in(position.setup)
    emit(solution_screen(position, solution, reasons, style_for(unicode), you))
    if is_covered:
        say(review.COVERED)


@click.command()
@options.file_argument
@options.game_option
@options.seconds_option(20, Message("seconds.for-reviewing"))
@click.option("--out", type=options.PATH, metavar="FILE")
@options.anyway_option
@options.unicode_option
def review(
    file: str, game: str | None, seconds: float, out: str | None, anyway: bool, unicode: bool
) -> None:
    from ..analysis import review
    from ..games.creation import save_as

    loaded = options.load_game(file, game)
    record = loaded.record
    with about_file(loaded.ref.path):
        review.require_hands(record)
        review.require_consent(record, anyway)
    if out and os.path.lexists(out):
        raise LineDiceError(Message("analysis.file-exists")).in_file(out)
    settled = Message("review.settled")
    with progress() as line:
        found = review.reviewed(
            record, seconds, lambda done, total: line.update(settled, done / (total or 1))
        )
    you = context.me().seat(record.header)
    emit(
        review.review_screen(
            found,
            style_for(unicode),
            you,
            lambda die: _retry(loaded, die.turn.number, die.turn.seat),
        )
    )
    if out:
        save_as(review.annotated(found, context.language()), out)
        emit([Message("analysis.wrote", file=out)])


def _retry(loaded: "Loaded", number: int, seat: int) -> str | None:
    """The command that lets `seat` try die `number` again, against the computer."""
    from ..analysis.practice import computer_seats
    from ..analysis.review import needs_consent
    from .hints import command_for

    record = loaded.record
    known = computer_seats(record, ())
    if loaded.piped is not None or seat in known:
        return None
    parts = [command_for("play", loaded.ref), f"--at {number - 1}"]
    for other, player in enumerate(record.header.setup.players):
        if other != seat and other not in known:
            parts.append(f"--computer {quoted(player.name)}")
    parts += ["--level hard", "--anyway"] if needs_consent(record) else ["--level hard"]
    return " ".join(parts)
