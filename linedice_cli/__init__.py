"""Read, play, write and draw games of Line Dice.

The names in `__all__` are the public interface. Every submodule is private.
"""

from typing import TYPE_CHECKING, Any

from .errors import (
    AmbiguousMoveError,
    FileError,
    IllegalMoveError,
    LimitError,
    LineDiceError,
    NotationError,
    ResultError,
    SetupError,
)

if TYPE_CHECKING:
    from .api import (
        Game,
        Outcome,
        SolveResult,
        Standing,
        Validation,
        find,
        new_game,
        parse_game,
        read_games,
        solve,
        standings,
        validate,
        write_games,
    )

__version__ = "0.1.0"
__all__ = [
    "AmbiguousMoveError",
    "FileError",
    "Game",
    "IllegalMoveError",
    "LimitError",
    "LineDiceError",
    "NotationError",
    "Outcome",
    "ResultError",
    "SetupError",
    "SolveResult",
    "Standing",
    "Validation",
    "find",
    "new_game",
    "parse_game",
    "read_games",
    "solve",
    "standings",
    "validate",
    "write_games",
]


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})


def __getattr__(name: str) -> Any:
    # Loaded at first use, since the command line starts faster without it.
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from . import api

    return getattr(api, name)
