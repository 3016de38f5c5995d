"""A typed line as words, the phrases of the word lists among them, and the moves that it names.

Nothing here reads a sentence: that is the grammar's part, in `sentences.py`.
"""

import re
import unicodedata
from collections.abc import Iterator
from enum import Enum, auto
from functools import cache
from typing import NamedTuple

from ..i18n.words import curve_letters, phrases
from ..rules.faces import CURVES, DOWN, LEFT, RIGHT, UP, Direction, Face, Move, Word

ADDRESS = "§"
"""The key of a mail address or a link."""
WAYS = {"up": UP, "down": DOWN, "left": LEFT, "right": RIGHT}

_LETTERS = r"[^\W\d_](?:[^\W\d_]|[\u0300-\u036f])*+"
_TOKEN = re.compile(
    r"(?P<address>(?<!\S)(?=\S*?(?:\w@\w|://|www\.))\S+)"
    r"|(?P<smile>(?<!\d)[:;]-?[)DP](?!\w))"
    r"|(?P<ps>(?i:\bp\.? ?(?:p\.? ?)?s\b\.?))"
    r"|(?P<number>\d++(?:[.:/-]\d++)*+)(?:(?:st|nd|rd|th)\b)?"
    rf"|(?P<word>{_LETTERS}(?:['’`´]{_LETTERS})*+)"
    r"|(?P<stop>[.!…。！．]++)|(?P<question>[?？][?!？]*+)"
    r"|(?P<dash>[–—]|--++|(?<= )-(?= ))|(?P<hyphen>[-‐‑‒−])|(?P<comma>[,;，])"
    # Quotes, emphasis, marks of direction, and what only varies an emoji.
    r"|(?P<nothing>[\"'`´„“”‚‘’«»*_#\u00ad\u200b-\u200f\u202a-\u202e\u2060-\u2069\ufe0f\ufeff"
    r"\U0001f3fb-\U0001f3ff]++)|\S"
)
_KEYS = {
    "address": ADDRESS, "smile": ":)", "ps": "ps", "stop": ".", "question": "?", "dash": "–",
    "hyphen": "-", "comma": ",",
}  # fmt: skip
_SPELT_OUT = str.maketrans({"ä": "ae", "ö": "oe", "ü": "ue"})
_BEFORE_A_FACE = (".", ",", ":", ")", "=", "-", "–")
_LONGEST_PHRASE = 8


class Token(NamedTuple):
    key: str
    """Without case, accents or apostrophes, and one for all marks of a kind."""
    start: int
    end: int


class Sense(Enum):
    """Whose left and right a direction means."""

    PICTURE = auto()
    DRIVER = auto()
    EITHER = auto()


class Course(NamedTuple):
    """A move that is named by where it goes."""

    direction: Direction
    sense: Sense
    number: int | None = None
    is_curve: bool = False
    is_bare: bool = False
    """A `left` or `right` with no other word, which may be half a curve's name."""


Named = Move | Word | Course


class Mention(NamedTuple):
    """A place where a line names an entry, whether or not it means to play it."""

    entry: Named
    start: int
    end: int
    is_in_passing: bool
    """Whether it is more likely a kiss, an initial or an everyday word."""


class Phrasing:
    """Positions count tokens."""

    def __init__(self, text: str) -> None:
        self.text = text
        self.tokens = list(_tokens(text))
        self.keys = tuple(token.key for token in self.tokens)

    def __len__(self) -> int:
        return len(self.tokens)

    def key(self, position: int) -> str:
        return self.keys[position] if 0 <= position < len(self) else ""

    def typed(self, start: int, end: int | None = None) -> str:
        """That token, or those up to `end`, as they were typed."""
        end = start + 1 if end is None else end
        is_there = 0 <= start < end <= len(self)
        return self.text[self.tokens[start].start : self.tokens[end - 1].end] if is_there else ""

    def is_capitalised(self, position: int) -> bool:
        return self.typed(position)[:1].isupper()

    def is_glued(self, position: int) -> bool:
        """Whether no space comes before that token."""
        tokens = self.tokens
        return 0 < position < len(self) and tokens[position - 1].end == tokens[position].start

    def ends(self, start: int, *kinds: str) -> list[int]:
        """Where each phrase of these kinds that begins at `start` ends, the longest first."""
        found = _by_first_word(kinds).get(self.key(start), ())
        return [start + len(p) for p in found if self.keys[start : start + len(p)] == p]

    def skip(self, start: int, *kinds: str) -> int:
        """The position after one such phrase; `start` if there is none."""
        return next(iter(self.ends(start, *kinds)), start)

    def follows(self, position: int, *kinds: str) -> bool:
        """Whether such a phrase ends just before `position`."""
        starts = range(max(position - _LONGEST_PHRASE, 0), position)
        return any(position in self.ends(start, *kinds) for start in starts)

    def find(self, kind: str, start: int = 0, end: int | None = None) -> str:
        """The first such phrase in that stretch, as it was typed."""
        stretch = range(start, len(self) if end is None else end)
        return next((self.typed(p, e) for p in stretch for e in self.ends(p, kind)), "")


def _tokens(text: str) -> Iterator[Token]:
    for found in _TOKEN.finditer(text):
        kind, (start, end) = found.lastgroup or "", found.span()
        if kind == "word":
            key = key_of(found[0])
            if cut := _glued_curves().get(key):
                yield Token(key[:cut], start, start + cut)
                key, start = key[cut:], start + cut
            yield Token(key, start, end)
        elif kind != "nothing":
            key = _KEYS.get(kind) or unicodedata.normalize("NFKC", found[kind or 0])
            yield Token(key.replace(" ", "") or found[0], start, end)


def key_of(word: str) -> str:
    if word.isascii():
        return word.lower().replace("'", "").replace("`", "")
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKD", word.casefold()))) or word


# The word lists


@cache
def spellings(kind: str) -> frozenset[tuple[str, ...]]:
    """The keys of each phrase of that kind, in every language."""
    listed = codes() if kind == "code" else phrases(kind)
    return frozenset(Phrasing(text).keys for p in listed for text in {p, p.translate(_SPELT_OUT)})


def pattern_of(kind: str) -> str:
    """The phrases as they are written, as a regular expression. A `*` is a few words."""
    listed = sorted(phrases(kind), key=len, reverse=True)
    return "(?:" + "|".join(re.escape(p).replace(r"\*", r"[^!?]{1,50}?") for p in listed) + ")"


@cache
def codes() -> dict[str, Face]:
    """The faces by their letters, in either order, and by each language's initials."""
    names = curve_letters() | {face.value: face.value for face in Face}
    return {
        spelling.lower(): Face(name)
        for letters, name in names.items()
        for spelling in (letters, letters[::-1])
    }


@cache
def _by_first_word(kinds: tuple[str, ...]) -> dict[str, list[tuple[str, ...]]]:
    table: dict[str, list[tuple[str, ...]]] = {}
    for phrase in sorted(set().union(*map(spellings, kinds)), key=len, reverse=True):
        table.setdefault(phrase[0], []).append(phrase)
    return table


@cache
def _glued_curves() -> dict[str, int]:
    """Such as `downleft`, each with the length of its first half. `downright` is just a word."""
    upright, level = phrases("up") + phrases("down"), phrases("left") + phrases("right")
    pairs = [(one, other) for one in upright for other in level]
    return {a + b: len(a) for pair in pairs for a, b in (pair, pair[::-1])}


# Moves that are named in talk


def mentions(line: Phrasing, start: int = 0, end: int | None = None) -> Iterator[Mention]:
    end = len(line) if end is None else end
    while start < end:
        mention = _mention_at(line, start)
        if mention:
            yield mention
        start = mention.end if mention else start + 1


def may_matter(text: str) -> bool:
    """Whether it would be rash to take this text for something that a mail program wrote."""
    line = Phrasing(text)
    return bool(line.find("second-thoughts")) or any(not m.is_in_passing for m in mentions(line))


def is_bare_move(text: str) -> bool:
    """Whether the line is a move and no more."""
    line = Phrasing(re.sub(r" ?[({].*[)}]$|[.!]+$", "", text[:300]))
    start = line.skip(0, "numbering")
    if line.key(start).isdigit():
        start += 1 + (line.key(start + 1) in _BEFORE_A_FACE)
    face = _face_at(line, start)
    end = face[1] if face else line.skip(start, *Word)
    has_direction = line.key(end) == "-" and end + 2 == len(line) and len(line.key(end + 1)) == 1
    return end > start and (end == len(line) or has_direction)


def _mention_at(line: Phrasing, start: int) -> Mention | None:
    for kind, side in (("turn-left", LEFT), ("turn-right", RIGHT)):
        for end in line.ends(start, kind):
            # `Linkskurve` is a name. `turn left` may be the way to the station.
            return Mention(Course(side, Sense.DRIVER), start, end, end > start + 1)
    after_i = line.skip(start, "i")
    for end in line.ends(after_i, "resign", "give-up", "resigning") if after_i > start else ():
        if not line.key(end).isalnum():
            return Mention(Word.RESIGN, start, end, False)
    if not (found := _face_at(line, start)):
        return None
    face, end = found
    like, is_in_passing = None, _is_in_passing(line, start, end)
    if line.key(end) == "=" and (other := _face_at(line, end + 1)):
        like, end = other
    marked = line.key(start - 1) in _BEFORE_A_FACE
    digits, is_dotted = line.key(start - 1 - marked), line.key(start - 1) == "."
    # Not the amount of `2 dl`, or the time of `at 8. X`.
    is_numbered = is_dotted and (line.is_glued(start) or not is_in_passing or end > start + 1)
    if is_numbered and digits.isascii() and digits.isdigit() and len(digits) < 4:
        return Mention(Move(face, None, like, int(digits)), start - 2, end, False)
    is_amount = line.key(start - 1).isdigit() and line.typed(start) in codes()
    return Mention(Move(face, None, like), start, end, is_in_passing or is_amount)


def _face_at(line: Phrasing, start: int) -> tuple[Face, int] | None:
    if line.key(start) in codes() and len(line.typed(start)) == len(line.key(start)):
        return codes()[line.key(start)], start + 1
    for kind, face in (("straight", Face.S), ("cross", Face.X)):
        for end in line.ends(start, kind):
            return face, end
    if first := way_at(line, start):
        position = start + 2 if line.key(start + 1) in ("-", "/") else line.skip(start + 1, "to")
        if curve := curve_of(first, way_at(line, position)):
            return curve, position + 1
    return None


def way_at(line: Phrasing, position: int) -> Direction | None:
    return next((way for kind, way in WAYS.items() if line.ends(position, kind)), None)


def curve_of(*edges: Direction | None) -> Face | None:
    return next((face for face, joined in CURVES.items() if set(joined) == set(edges)), None)


def _is_in_passing(line: Phrasing, start: int, end: int) -> bool:
    typed, is_code = line.typed(start, end), line.key(start) in codes()
    is_tied = any(line.key(p) == "-" and line.is_glued(p) for p in (start - 1, end))
    has_direction = line.key(end) == "-" and line.key(end + 1) in tuple("udlr")
    if is_tied and not has_direction:
        return True
    before = start - (line.key(start - 1) in (",", ":"))
    if line.follows(before, "choosing") or line.follows(start, "play", "meant"):
        # But not `I go straight home`.
        return typed.islower() and end in line.ends(start, "adverb") or (
            not is_code and line.key(end).isalpha() and end in line.ends(start, "everyday")
        )  # fmt: skip
    if len(typed) == 1:
        # A kiss ends its sentence. An initial has a full stop or a name after it.
        is_in_a_list = typed.isupper() and line.key(end) == ","
        return not (is_in_a_list or typed.isupper() and line.typed(end).islower())
    if is_code and typed.isupper() and not (line.text.isupper() and len(line) > 3):
        return False
    is_plain_word = end in line.ends(start, "everyday", "in-passing") or (
        line.is_glued(end - 1) and end == start + 2
    )
    return is_plain_word and (is_code or not line.follows(start, "article"))
