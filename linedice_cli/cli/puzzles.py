"""The `puzzle` command."""

import os
import re
from collections.abc import Sequence
from typing import TYPE_CHECKING

import click

from ..errors import LineDiceError, UsageError
from ..i18n import Message
from . import context, options
from .output import confirm, emit, finish, is_interactive, progress, quoted, report, say, warn
from .practice import Console

if TYPE_CHECKING:
    from ..analysis.puzzles.attempts import Attempt, Response
    from ..analysis.puzzles.collection import Learner, Puzzle


# As in analysis.themes, which --help must not have to load.
THEMES = [
    "run-out",
    "sabotage",
    "loop",
    "corner-gap",
    "outlast",
    "escape",
    "overpass",
    "combination",
    "long",
    "crowd",
]
_HELP = Message("puzzle.help")


@click.command()
@click.argument("arguments", metavar="[N]", nargs=-1, type=options.PATH)
@click.option("--level", type=click.IntRange(1, 5), metavar="N")
@click.option("--theme", type=click.Choice(THEMES, case_sensitive=False), metavar="NAME")
@click.option("--list", "as_list", is_flag=True)
@click.option("--json", "as_json", is_flag=True)
@click.option("--from", "paths", multiple=True, type=options.PATH, metavar="PATH...")
@click.option("--out", type=options.PATH, metavar="FILE")
@options.seconds_option(5, Message("seconds.for-puzzles"))
@options.unicode_option
def puzzle(
    arguments: tuple[str, ...],
    level: int | None,
    theme: str | None,
    as_list: bool,
    as_json: bool,
    paths: tuple[str, ...],
    out: str | None,
    seconds: float,
    unicode: bool,
) -> None:
    from ..analysis.puzzles import collection
    from ..analysis.puzzles.collection import Learner

    wanted = [a for a in arguments if not paths or (a.isdecimal() and not os.path.exists(a))]
    paths += tuple(argument for argument in arguments if argument not in wanted)
    is_played = not (out or as_list or as_json)
    _check_usage(wanted, bool(level or theme), out, as_list or as_json, is_played and "-" in paths)

    puzzles, status = _from_games(paths, seconds) if paths else (collection.shipped(), 0)
    if not puzzles:
        say(Message("missed.none"), err=True)
        finish(status)
        return
    if wanted and not re.fullmatch(r"\d{1,9}", wanted[0]):
        raise collection.no_such_puzzle(wanted[0][:40], puzzles)
    named = collection.puzzle_numbered(int(wanted[0]), puzzles) if wanted else None
    chosen = [named] if named else collection.chosen(puzzles, level, theme)

    if out:
        _write_page(chosen, out, seconds)
    elif as_json:
        emit(one.as_json() for one in chosen)
    elif as_list:
        from ..analysis.puzzles.collection import listing

        emit(listing(chosen, Learner(puzzles, warn).solved, context.language()))
    else:
        command = _command(paths, level, theme)
        _practise(Learner(puzzles, warn), named, (level, theme), command, seconds, Console(unicode))
    finish(status)


def _check_usage(
    wanted: list[str], is_filtered: bool, out: str | None, is_listed: bool, reads_input: bool
) -> None:
    if len(wanted) > 1:
        raise UsageError(Message("puzzle.one-number"))
    if wanted and is_filtered:
        raise UsageError(Message("puzzle.number-or-filter"))
    if out and is_listed:
        raise UsageError(Message("puzzle.page-or-list"))
    if out and not out.lower().endswith((".html", ".htm")):
        raise UsageError(Message("puzzle.page-ending")).in_file(out)
    if reads_input:
        raise UsageError(Message("puzzle.needs-a-file"))


def _from_games(paths: tuple[str, ...], seconds: float) -> tuple[Sequence["Puzzle"], int]:
    """With the exit status. One bad record does not stop the rest."""
    from ..analysis.puzzles.attempts import MissedWins
    from ..games.validation import Records

    missed, status = MissedWins(seconds), 0
    with progress() as line:
        for count, found in enumerate(Records(options.located(paths), each_file_once=True), 1):
            line.update(Message("missed.searching", number=count))
            try:
                missed.add(found)
            except LineDiceError as error:
                line.clear()
                status = max(status, report(error))
    say(*missed.notes(), err=True)
    return missed.puzzles, status


def _write_page(puzzles: Sequence["Puzzle"], out: str, seconds: float) -> None:
    from ..analysis.puzzles.page import puzzle_page
    from ..store import files

    working = Message("puzzle.working")
    with progress() as line:
        page = puzzle_page(
            puzzles, context.language(), seconds, lambda share: line.update(working, share)
        )
    files.replace(out, [page.encode(errors="replace")])
    say(Message("puzzle.wrote", file=out, count=len(puzzles)))


def _command(paths: tuple[str, ...], level: int | None, theme: str | None) -> str:
    parts = ["linedice puzzle", *(f"--from {quoted(path)}" for path in paths)]
    parts += [f"--level {level}"] if level else []
    return " ".join([*parts, f"--theme {theme}"] if theme else parts)


def _practise(
    learner: "Learner",
    first: "Puzzle | None",
    kind: tuple[int | None, str | None],
    command: str,
    seconds: float,
    console: Console,
) -> None:
    from ..analysis.puzzles.attempts import Attempt

    current = first or learner.next(*kind)
    help_text: Message | None = _HELP
    try:
        while current:
            learner.note_seen(current)
            console.start_over()
            console.say(Message("puzzle.heading", title=current.title, task=current.task))
            console.say(current.source)
            console.say(help_text)
            if not _solve(Attempt(current, seconds), learner, console):
                return
            help_text = None
            if not (current := learner.next(*kind)):
                break
            if not is_interactive():
                say(Message("puzzle.next", command=command))
                return
            if not confirm(Message("puzzle.another"), default=True):
                return
    except (KeyboardInterrupt, click.Abort):
        emit([""])
        return
    say(Message("puzzle.none-left", command=f"{command} --list"))


def _solve(attempt: "Attempt", learner: "Learner", console: Console) -> bool:
    """Whether it was seen through, and not left."""
    from ..analysis.puzzles.attempts import revealed
    from ..analysis.typed_words import PromptWord, prompt_word

    known = set(PromptWord) - {PromptWord.SAVE}
    console.show(attempt.game)
    while True:
        word, text = prompt_word(console.ask(attempt.game.name()), known)
        if word in (PromptWord.HINT, PromptWord.SOLUTION, PromptWord.SKIP):
            learner.note_failed(attempt.puzzle)
        try:
            match word:
                case None:
                    if _respond(attempt, attempt.answer(attempt.typed(text)), learner, console):
                        return True
                case PromptWord.QUIT:
                    return False
                case PromptWord.SKIP:
                    return True
                case PromptWord.SOLUTION:
                    reason = attempt.best().reason
                    console.say(*revealed(reason))
                    console.show_line(reason, lines_after=1)
                    return True
                case PromptWord.HINT:
                    console.say(attempt.hint())
                case PromptWord.UNDO:
                    attempt.undo()
                    console.show(attempt.game)
                case PromptWord.SHOW:
                    console.show(attempt.game)
                case PromptWord.MOVES:
                    console.explain_moves(attempt.game)
                case PromptWord.HELP:
                    console.say(_HELP)
        except LineDiceError as error:
            console.refuse(error, _HELP)


def _respond(attempt: "Attempt", answer: "Response", learner: "Learner", console: Console) -> bool:
    """Whether the puzzle is solved."""
    from ..analysis.explanations import paragraph

    if not answer.reason.wins:
        learner.note_failed(attempt.puzzle)
        again = paragraph(console.style, Message("puzzle.try-again"))
        console.say(*answer.sentences())
        console.show_line(answer.reason, lines_after=len(again))
        console.emit(again)
        return False
    console.say(*answer.sentences())
    if answer.is_solved:
        learner.note_solved(attempt.puzzle)
        console.show_line(answer.reason, lines_after=1)
        return True
    attempt.go_on(answer)
    console.show(attempt.game)
    return False
