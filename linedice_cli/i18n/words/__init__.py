"""The words that people type, in one list a language. All lists are understood at once.

A list has lines of the form `kind = phrase, phrase`, which go on in indented lines. `en.txt`
explains each kind. A list may leave out any kind.
"""

import os
from functools import cache

FOLDER = os.path.dirname(os.path.abspath(__file__))
_CURVES = (("up", "left"), ("up", "right"), ("down", "left"), ("down", "right"))


@cache
def word_lists() -> dict[str, dict[str, tuple[str, ...]]]:
    """For each language, the phrases of each kind."""
    names = sorted(name for name in os.listdir(FOLDER) if name.endswith(".txt"))
    return {name.removesuffix(".txt"): _read(os.path.join(FOLDER, name)) for name in names}


def phrases(kind: str) -> tuple[str, ...]:
    """Those of every language, in lower case."""
    listed = (phrase for kinds in word_lists().values() for phrase in kinds.get(kind, ()))
    return tuple(form for phrase in listed for form in phrase.split("|"))


def own_curve_letters(language: str) -> dict[str, str]:
    """The curves by that language's initials, with their real names: `{"OL": "UL", ...}`."""
    kinds = word_lists().get(language, {})
    return {
        (first + second).upper(): (upright[0] + level[0]).upper()
        for upright, level in _CURVES
        for first in kinds.get(f"{upright}-letter", ())
        for second in kinds.get(f"{level}-letter", ())
    }


def curve_letters() -> dict[str, str]:
    """Each language's initials for the curves, but for those that the notation has taken."""
    return {
        letters: name
        for language in word_lists()
        for letters, name in own_curve_letters(language).items()
        if not {letters, letters[::-1]} & {"UL", "UR", "DL", "DR"}
    }


def _read(path: str) -> dict[str, tuple[str, ...]]:
    with open(path, encoding="utf-8") as file:
        text = "".join(line for line in file if not line.startswith("#"))
    entries = (line.partition("=") for line in text.replace("\n ", " ").splitlines() if line)
    return {
        kind.strip(): tuple(filter(None, map(str.strip, listed.lower().split(","))))
        for kind, _, listed in entries
    }
