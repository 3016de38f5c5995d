"""`find` beside pgn-extract, and its first search beside `validate`. Whole processes."""

import os
import shutil
import time
from pathlib import Path

from .reading import _PLIES, _write_chess_games
from .tools import (
    LINEDICE,
    cost_of,
    is_quick,
    records,
    side_by_side,
    tell_ratio,
    workplace,
    write_games,
)

SEARCHES = [
    ["--player", "Player 7", "--winner", "Player 8"],
    ["--shape", "l l s l", "--mirror", "--count"],
    ["--opening", "X S", "--next-moves"],
    ["--opening", "X S UL-U", "--json"],
    ["--duplicates", "--count"],
]
# The index reads a file's bytes again until the file is this old.
_SETTLING_SECONDS = 3.1


def _compare(what: str, games: Path, chess: list[object], rounds: int) -> None:
    time.sleep(_SETTLING_SECONDS)
    first = cost_of(LINEDICE, "find", games, "--count").processor
    checking = cost_of(LINEDICE, "validate", games).processor
    tell_ratio(f"{what}: first find / validate", [first], [checking], "<= 2", "s")
    commands = [[LINEDICE, "find", games, *search] for search in SEARCHES]
    theirs, *ours = (
        [c.processor for c in costs] for costs in side_by_side(rounds, chess, *commands)
    )
    for search, seconds in zip(SEARCHES, ours, strict=True):
        tell_ratio(f"  find {' '.join(search)} / pgn-extract -r", seconds, theirs, "<= 0.5", "s")


def main() -> None:
    program = shutil.which("pgn-extract", path=f"{os.environ['PATH']}{os.pathsep}/usr/games")
    if not program:
        raise SystemExit("This needs pgn-extract, which Debian has under that name.")
    count, rounds = (11_000, 1) if is_quick() else (100_000, 5)
    with workplace() as folder:
        dice = write_games(folder / "games.ldn", count)
        _write_chess_games(folder / "games.pgn", dice // _PLIES)
        chess: list[object] = [program, "-r", "-s", folder / "games.pgn"]
        _compare(f"{count:,} games in one file", folder / "games.ldn", chess, rounds)
        (folder / "small").mkdir()
        for number, (text, _) in enumerate(records(count)):
            (folder / "small" / f"{number}.ldn").write_text(text)
        _compare(f"{count:,} files of one game", folder / "small", chess, rounds)


if __name__ == "__main__":
    main()
