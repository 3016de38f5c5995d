"""The `puzzle` command."""

import os
import re
from collections.abc import Sequence
from typing import TYPE_CHECKING

import click

from ..errors import LineDiceError, UsageError
from ..i18n import Message, Text
from . import context, options
from .output import (
    confirm,
    emit,
    finish,
    is_interactive,
    progress,
    quoted,
    report,
    say,
    warn,
    words,
)
from .practice import Console

if TYPE_CHECKING:
    from ..analysis.puzzles.attempts import Attempt, Response
    from ..analysis.puzzles.collection import Learner, Puzzle
    from ..analysis.puzzles.stories import Slide
    from ..analysis.reasons import Reason


# As in analysis.reasons, which --help must not have to load.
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
_TRY_AGAIN = Message("puzzle.try-again")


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
    try:
        while current:
            learner.note_seen(current)
            console.start_over()
            if not _Sitting(Attempt(current, seconds), learner, console).is_seen_through():
                return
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


class _Sitting:
    """One puzzle at the prompt."""

    def __init__(self, attempt: "Attempt", learner: "Learner", console: Console) -> None:
        self._attempt, self._learner, self._console = attempt, learner, console
        self._slides: list[Slide] = []
        """What is still to be shown of how a wrong move loses."""

    def is_seen_through(self) -> bool:
        """False if it was left."""
        from ..analysis.typed_words import PromptWord, prompt_word

        attempt, console, puzzle = self._attempt, self._console, self._attempt.puzzle
        known = set(PromptWord) - {PromptWord.SAVE}
        heading = Message("puzzle.heading", title=puzzle.title, task=puzzle.task)
        self._ask(heading, puzzle.source, advice=_HELP)
        while True:
            word, text = prompt_word(console.ask(attempt.game.name(), or_nothing=True), known)
            if word in (PromptWord.HINT, PromptWord.SOLUTION, PromptWord.SKIP):
                self._learner.note_failed(puzzle)
            try:
                match word:
                    case None if text:
                        if self._respond(attempt.answer(attempt.typed(text))):
                            return True
                    case None if self._slides:
                        self._show_how_it_loses()
                    case None | PromptWord.SHOW:
                        self._ask(Message("sheet.which-now"))
                    case PromptWord.QUIT:
                        return False
                    case PromptWord.SKIP:
                        return True
                    case PromptWord.SOLUTION:
                        reason = attempt.best().reason
                        self._conclude(attempt.narrator.solution(reason), reason, is_mine=False)
                        return True
                    case PromptWord.HINT:
                        self._ask(attempt.hint())
                    case PromptWord.UNDO:
                        attempt.undo()
                        self._ask(Message("sheet.which-now"))
                    case PromptWord.MOVES:
                        console.explain_moves(attempt.game)
                    case PromptWord.HELP:
                        console.say(_HELP)
            except LineDiceError as error:
                console.refuse(error, _HELP)

    def _ask(
        self, *said: Text | None, slide: "Slide | None" = None, advice: Message | None = None
    ) -> None:
        from ..analysis.puzzles.stories import Slide

        game, self._slides = self._attempt.game, []
        self._show(slide or Slide(game, game, []), said, advice)

    def _respond(self, answer: "Response") -> bool:
        """Whether the puzzle is solved."""
        attempt, narrator, reason = self._attempt, self._attempt.narrator, answer.reason
        if answer.is_solved:
            self._learner.note_solved(attempt.puzzle)
            self._conclude(answer.opening(narrator), reason)
        elif reason.wins:
            attempt.go_on(answer)
            slide = answer.defence(narrator)
            self._ask(*slide.said, slide=slide)
        else:
            self._learner.note_failed(attempt.puzzle)
            if narrator.is_for_a_child:
                self._slides = narrator.slides(answer.opening(narrator), reason)
                self._show_how_it_loses()
            else:
                self._show_line(answer.opening(narrator), reason, _TRY_AGAIN)
        return answer.is_solved

    def _show_how_it_loses(self) -> None:
        slide = self._slides.pop(0)
        self._show(slide, slide.said, Message("child.next-die") if self._slides else _TRY_AGAIN)

    def _conclude(self, opening: Message, reason: "Reason", *, is_mine: bool = True) -> None:
        narrator = self._attempt.narrator
        if not narrator.is_for_a_child:
            self._show_line(opening, reason)
            return
        *earlier, last = narrator.slides(opening, reason, is_mine=is_mine)
        # What a script types next is not meant for a pause.
        if not is_interactive():
            earlier, last = [], last._replace(said=[opening, *narrator.why(reason)])
        for slide in earlier:
            self._show(slide, slide.said)
            self._console.ask(words(Message("child.enter")), or_nothing=True)
        self._show(last, last.said)

    def _show(
        self, slide: "Slide", said: Sequence[Text | None], advice: Message | None = None
    ) -> None:
        from ..analysis.puzzles.screens import puzzle_screen, suits_a_panel

        console = self._console
        if slide.is_of_a_line or suits_a_panel(slide.start):
            console.emit(puzzle_screen(slide, said, advice, console.style, console.room()))
        else:
            console.say(*said)
            console.say(advice)
            console.show(slide.game)

    def _show_line(self, opening: Message, reason: "Reason", advice: Message | None = None) -> None:
        console = self._console
        after = console.style.prose(advice) if advice else []
        console.say(opening, *self._attempt.narrator.why(reason))
        console.show_line(reason, lines_after=len(after) or 1)
        console.emit(after)
