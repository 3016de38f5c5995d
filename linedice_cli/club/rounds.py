"""Which games of a tournament may go out, and when the next round starts."""

import os
import re
from collections.abc import Callable, Iterable, Iterator

from ..errors import FileError, UsageError
from ..i18n import Message
from . import swiss
from .tournament import is_held_back, load_schedule, locked_schedules, save_schedule, schedule_path

_OVER = ("finished", "cancelled", None)


def started_games(paths: Iterable[str]) -> list[str]:
    return [path for path in paths if not is_held_back(path)]


def schedule_faults(folders: Iterable[str]) -> Iterator[FileError]:
    """The damaged schedules among these folders, which the user must hear of."""
    for folder in dict.fromkeys(folders):
        try:
            load_schedule(folder)
        except FileError as error:
            text = Message("rounds.nothing-goes-out", reason=error.text)
            yield FileError(text).in_file(schedule_path(folder))


def due_rounds(
    folders: Iterable[str], status_of: Callable[[str], str | None]
) -> Iterator[tuple[str, int]]:
    """Each round that should start now. A game whose file is gone holds nothing up."""
    for folder in dict.fromkeys(folders):
        try:
            schedule = load_schedule(folder)
        except FileError:
            continue
        if not (schedule and schedule.by_round):
            continue
        for number, one in enumerate(schedule.rounds, 1):
            # That is what a kill leaves.
            is_unwritten = any(pairing.file in schedule.unwritten for pairing in one.pairings)
            if is_unwritten or not one.is_started:
                yield folder, number
            if is_unwritten or any(status_of(p) not in _OVER for p in one.paths(folder)):
                break
        else:
            if swiss.has_next_round(schedule):
                yield folder, len(schedule.rounds) + 1


def start_round(folder: str, number: int) -> list[str]:
    """Let the round's games go out, and return their files. Doing it twice does no harm.

    The next round of a Swiss tournament is paired first.
    """
    with locked_schedules():
        schedule = load_schedule(folder)
        if schedule is None:
            return _tagged_as_round(folder, number)
        if schedule.is_swiss and number == len(schedule.rounds) + 1:
            swiss.add_round(folder, schedule)
        _require_round(folder, number, len(schedule.rounds))
        started = schedule.rounds[number - 1]
        if schedule.unwritten or not started.is_started:
            started.is_started = True
            save_schedule(folder, schedule)
        return [path for path in started.paths(folder) if os.path.exists(path)]


def _tagged_as_round(folder: str, number: int) -> list[str]:
    """Where no round waits there is no schedule, and the games' own tags tell."""
    from ..games.validation import Records
    from .results import PlayedGame, result_of

    rounds: dict[int, dict[str, None]] = {}
    for game in map(result_of, Records([folder] if os.path.isdir(folder) else [])):
        if isinstance(game, PlayedGame) and re.fullmatch("[0-9]{1,6}", game.round):
            rounds.setdefault(int(game.round), {})[game.file] = None
    _require_round(folder, number, max(rounds, default=0))
    return list(rounds.get(number, ()))


def _require_round(folder: str, number: int, count: int) -> None:
    if not count:
        raise UsageError(Message("rounds.no-tournament")).in_file(folder)
    if not 1 <= number <= count:
        raise UsageError(Message("rounds.no-such-round", number=number, count=count)).in_file(
            folder
        )
