"""The grammar of replies at work: a typed line as the parts that it can read, and talk."""

import os
import re
from collections.abc import Collection, Iterator
from enum import StrEnum, auto
from functools import cache, lru_cache
from itertools import chain
from typing import TYPE_CHECKING, Any, NamedTuple

from ..i18n.words import word_lists
from ..rules.faces import LEFT, RIGHT, Direction, Face, Move, Word
from .vocabulary import (
    WAYS,
    Course,
    Named,
    Phrasing,
    Sense,
    codes,
    curve_of,
    key_of,
    mentions,
    spellings,
)

if TYPE_CHECKING:
    from lark import Lark, Tree

LONGEST_SENTENCE = 48
"""In tokens. What is longer is talk."""

_NAME, _STRANGER = "@name", "@stranger"
_MARKS = frozenset(".,:?-–/()=")
_WORDS = {word.name: word for word in Word} | {
    "GIVE_UP": Word.RESIGN, "RESIGNING": Word.RESIGN, "GOING_OUT": Word.OUT,
    "CHALLENGING": Word.CHALLENGE,
}  # fmt: skip
_DAYS = {"DAYS": 1, "WEEKS": 7, "FORTNIGHT": 14}
_OPENS_A_MOVE = (
    "code", "straight", "cross", *WAYS, "turn-left", "turn-right", "leads", "to", "numbering",
    "article", "noun", "curve",
)  # fmt: skip
_CUTS = ("–", ":", "(", ",")
_MOST_CUTS = 8
_LIKE_ENOUGH = 0.75
# Enough for thirty plans and a chatty letter.
_MOST_EFFORT = 700


class Act(StrEnum):
    """The grammar's parts, and what it cannot read."""

    NUMBERED = auto()
    PLAYED = auto()
    MEANT = auto()
    BARE = auto()
    UNDO = auto()
    HOLIDAY = auto()
    BACK = auto()
    PLAN = auto()
    CANCEL = auto()
    REMATCH = auto()
    YES = auto()
    NO = auto()
    ALLOW = auto()
    REFUSE = auto()
    DOUBT = auto()
    GREETING = auto()
    CLOSING = auto()
    THANKS = auto()
    NAME = auto()
    COURTESY = auto()
    FILLER = auto()
    ASIDE = auto()
    POSTSCRIPT = auto()
    DEVICE = auto()
    MARK = auto()
    TALK = auto()
    EXPLANATION = auto()
    """Talk that the mail reader knows as our own words for a move."""


MOVES = (Act.NUMBERED, Act.PLAYED, Act.MEANT, Act.BARE)


class Naming(NamedTuple):
    """An entry, and the tokens of its name alone."""

    entry: Named
    start: int
    end: int
    is_noun: bool = False
    """Whether an article or a word such as `curve` shows that it is a die."""

    @property
    def number(self) -> int | None:
        return None if isinstance(self.entry, Word) else self.entry.number


class Part(NamedTuple):
    kind: Act
    start: int
    end: int
    moves: tuple[Naming, ...] = ()
    days: int = 0
    is_loose: bool = False
    """Whether it has a hedge, an idiom, or a word that only its capital made a name."""
    sentence: int = 0
    """Where its sentence starts."""


class Effort:
    """What the parser may still spend on one text. Most talk never reaches it."""

    def __init__(self) -> None:
        self._left = _MOST_EFFORT
        self._paid: set[tuple[str, ...]] = set()

    @property
    def is_spent(self) -> bool:
        return self._left < 0

    def allows(self, words: tuple[str, ...]) -> bool:
        if words not in self._paid:
            self._paid.add(words)
            self._left -= len(words) + len(words) ** 2 // 16
        return not self.is_spent


class _Words(NamedTuple):
    """A line as the grammar sees it."""

    keys: tuple[str, ...]
    effort: Effort


def read(
    line: Phrasing, names: Collection[str], effort: Effort, *, is_tapped: bool = False
) -> list[Part]:
    """`names` are keys. With `is_tapped`, a link has written the move that begins the line."""
    words = _words(line, names, effort)
    parts: list[Part] = []
    for start, end in _sentences(line):
        found = _parsed(words, start, end) or _set_off(line, words, start, end, is_tapped)
        parts += (part._replace(sentence=start) for part in found if part.kind is not Act.MARK)
    return parts


def read_whole(line: Phrasing, effort: Effort | None = None) -> list[Part] | None:
    """As one sentence. None if the grammar cannot read all of it."""
    parts = _parsed(_words(line, (), effort or Effort()), 0, len(line)) if line else []
    return [part for part in parts if part.kind is not Act.MARK] if parts or not line else None


def may_be_read_whole(line: Phrasing) -> bool:
    """At a glance, which spares building the parser."""
    return _is_of_phrases(_words(line, (), Effort()).keys)


def respelt(line: Phrasing, start: int, end: int) -> Phrasing | None:
    """Those words, if one that no list has is nearly a word for a move, with it put right."""
    from difflib import get_close_matches

    kinds = ("straight", "cross", *WAYS, "turn-left", "turn-right", "curve", "resign")
    known = sorted(phrase[0] for kind in kinds for phrase in spellings(kind) if len(phrase) == 1)
    text = typed = line.typed(start, end)
    for position in range(start, min(end, start + LONGEST_SENTENCE)):
        if len(key := line.key(position)) > 2 and key.isalpha() and key not in _vocabulary():
            for word in get_close_matches(key, known, 1, _LIKE_ENOUGH):
                text = text.replace(line.typed(position), word.title())
    return Phrasing(text) if text != typed else None


# A line into sentences


def _sentences(line: Phrasing) -> Iterator[tuple[int, int]]:
    start = 0
    for position in range(1, len(line)):
        if _begins_a_sentence(line, position):
            yield start, position
            start = position
    if line:
        yield start, len(line)


def _begins_a_sentence(line: Phrasing, position: int) -> bool:
    before, key = line.key(position - 1), line.key(position)
    if key in (".", "?", ")", ","):
        return False
    # People also end a sentence with an emoji, which is then one of its own.
    if _is_emoji(before) or _is_emoji(key):
        return _is_emoji(before) != _is_emoji(key)
    if before != ".":
        return before == "?"
    stop = line.typed(position - 1)
    if "!" in stop:
        return True
    if line.is_glued(position):
        return False
    if line.key(position - 2).isdigit():
        is_a_die = position == 2 or line.ends(position, *_OPENS_A_MOVE) or key in tuple("udlr")
        return not is_a_die
    is_abbreviation = line.key(position - 2) == "nr"
    is_title = line.typed(position - 2) == "Dr" or _is_an_initial(line, position - 2)
    return not (is_abbreviation or is_title or (stop != "." and line.typed(position).islower()))


def _is_an_initial(line: Phrasing, position: int) -> bool:
    """Not a move's letter, or that of its direction."""
    key, is_tied = line.key(position), "-" in (line.key(position - 1), line.key(position + 1))
    is_letter = len(key) == 1 and line.is_capitalised(position)
    return is_letter and not is_tied and key not in codes() and line.key(position + 1) == "."


def _is_emoji(key: str) -> bool:
    return key == ":)" or "\u2600" <= key[:1] <= "\u2bff" or key[:1] >= "\U0001f000"


def _set_off(line: Phrasing, words: _Words, start: int, end: int, is_tapped: bool) -> list[Part]:
    """A sentence that is talk, but for its longest clause that gives a move or a yes."""
    named = list(mentions(line, start, min(end, start + 4 * LONGEST_SENTENCE)))
    inside = range(start + 1, end - 1)
    cuts = [p for p in inside if line.key(p) in _CUTS or line.ends(p, "and", "because")]
    firsts = [start, *(cut + 1 for cut in cuts[:_MOST_CUTS])]
    clauses = [(a, b) for a in firsts for b in (*cuts[:_MOST_CUTS], end) if a < b]
    for first, last in sorted(clauses, key=lambda clause: clause[0] - clause[1]):
        kinds = _after(line, start, first) & _before(line, last, end)
        plain = [m.entry for m in named if first <= m.start < last and not m.is_in_passing]
        if not plain and line.key(last) == ",":
            # `Gerade, als ich ging`.
            kinds.discard(Act.BARE)
        is_joined = line.ends(last, "and") or line.follows(first, "and")
        is_enclosed = first > start and last < end
        if is_joined and (is_enclosed or plain in ([], [Word.RESIGN])):
            # `I go straight and then left`, and `One more like that and I resign`.
            kinds.discard(Act.PLAYED)
        parts = _parsed(words, first, last) if kinds else []
        if any(part.kind in kinds for part in parts):
            return _amid_talk(line, parts, start, end)
    for _, first, last, _ in named if is_tapped else ():
        # People type on either side of what a link has written, with no mark between.
        is_at_an_end = first == start == 0 or (last == len(line) and line.key(first).isdigit())
        is_tied = line.ends(last, "binding") or line.follows(first, "choosing", "binding")
        is_free = is_at_an_end and not is_tied and line.key(last) != "?"
        if is_free and (parts := _parsed(words, first, last)):
            return _amid_talk(line, parts, start, end)
    return [Part(Act.TALK, start, end)]


def _after(line: Phrasing, start: int, first: int) -> set[Act]:
    """What a clause can give that begins at `first`, when talk leads up to it."""
    mark = line.key(first - 1)
    if first == start:
        return {*MOVES, Act.YES}
    if mark in ("–", ":"):
        return {Act.NUMBERED, Act.PLAYED} if mark == "–" else {Act.NUMBERED}
    if mark == "(" or line.ends(start, "binding") or line.follows(first - 1, "binding", "citing"):
        return set()
    if mark != ",":
        return {Act.PLAYED} if line.ends(first, "i") else set()
    # A single word belongs to the sentence that follows: `Usually, I play UL`.
    return {Act.NUMBERED, Act.PLAYED} if first - start > 2 else {Act.NUMBERED}


def _before(line: Phrasing, last: int, end: int) -> set[Act]:
    """What a clause can give that ends at `last`, when talk goes on from it."""
    is_a_question = line.key(end - 1) == "?"
    if last == end or line.key(last) in ("–", ":", "("):
        # `8.DL (down-left)?` asks about the move, and not only about the brackets.
        return set() if is_a_question and line.key(end - 2) == ")" else {*MOVES, Act.YES}
    if line.ends(last + 1, "binding"):
        return set()
    if line.key(last) == ",":
        return {Act.YES} if is_a_question else {*MOVES, Act.YES}
    return set() if is_a_question else {Act.NUMBERED, Act.PLAYED}


def _amid_talk(line: Phrasing, parts: list[Part], start: int, end: int) -> list[Part]:
    first, last = parts[0].start, parts[-1].end
    first -= line.key(first - 1) in _CUTS or line.follows(first, "and")
    before, after = (
        Part(Act.TALK, start, first),
        Part(Act.TALK, last + (line.key(last) in _MARKS), end),
    )
    return [part for part in (before, *parts, after) if part.start < part.end]


# A sentence into parts


def _words(line: Phrasing, names: Collection[str], effort: Effort) -> _Words:
    words = list(line.keys)
    for position, key in enumerate(words):
        is_listed = key in _vocabulary()
        if key in names and (not is_listed or line.is_capitalised(position)):
            words[position] = key if line.ends(position, "code", "cross", *WAYS) else _NAME
        elif (not is_listed and line.is_capitalised(position)) or _is_an_initial(line, position):
            words[position] = _STRANGER
    return _Words(tuple(words), effort)


def _parsed(words: _Words, start: int, end: int) -> list[Part]:
    """Empty if the grammar cannot read it."""
    keys = words.keys[start:end]
    if not (0 < len(keys) <= LONGEST_SENTENCE and _is_of_phrases(keys)):
        return []
    if not words.effort.allows(keys):
        return []
    return [
        part._replace(
            start=part.start + start,
            end=part.end + start,
            moves=tuple(m._replace(start=m.start + start, end=m.end + start) for m in part.moves),
        )
        for part in _parts(keys)
    ]


def _is_of_phrases(keys: tuple[str, ...]) -> bool:
    """Whether listed phrases cover it from end to end. If not, it is talk without parsing."""
    reached = {0}
    for start, key in enumerate(keys):
        if start in reached:
            found: list[tuple[str, ...]] = [(key,)] if key.isdigit() else []
            found += (p for p in _phrases().get(key, ()) if keys[start : start + len(p)] == p)
            reached.update(start + len(phrase) for phrase in found)
    return len(keys) in reached


@lru_cache(maxsize=4096)
def _parts(words: tuple[str, ...]) -> tuple[Part, ...]:
    # Most mail is a tapped link, which is spared building the parser.
    if tapped := re.fullmatch(r"([0-9]{1,2}) \. ([sx]|[ud][lr])", " ".join(words)):
        move = Move(codes()[tapped[2]], number=int(tapped[1]))
        return (Part(Act.NUMBERED, 0, 3, (Naming(move, 2, 3),)),)
    return by_the_grammar(words)


def by_the_grammar(words: tuple[str, ...]) -> tuple[Part, ...]:
    from lark import UnexpectedInput

    try:
        tree = _parser().parse(_joined(words))
    except UnexpectedInput:
        return ()
    parts: list[Any] = tree.children
    return tuple(_Reading(words).part(part.children[0]) for part in parts)


def _joined(words: tuple[str, ...]) -> str:
    """With a space after each word. To have Lark skip them would double its work."""
    return "".join(word if word in _MARKS else f"{word} " for word in words)


class _Reading:
    """What the rules of one sentence mean."""

    def __init__(self, words: tuple[str, ...]) -> None:
        self._positions = {len(_joined(words[:count])): count for count in range(len(words) + 1)}

    def part(self, tree: "Tree[Any]") -> Part:
        kind = Act(str(tree.data))
        days = self._days(tree) if kind is Act.HOLIDAY else 0
        is_loose = not {"STRANGER", "HEDGE", "IDIOM"}.isdisjoint(_terminals(tree))
        return Part(kind, *self._span(tree), tuple(self._moves(tree)), days, is_loose)

    def _moves(self, tree: "Tree[Any]") -> Iterator[Naming]:
        match tree.data:
            case "numbered":
                die = next(self._moves(_rules(tree)["die"]))
                assert not isinstance(die.entry, Word)
                number = _number(tree)
                yield die._replace(entry=die.entry._replace(number=number))
            case "die":
                yield self._die(tree)
            case "turn":
                yield Naming(_way(tree, is_curve=True), *self._span(tree))
            case "word" | "declared":
                word = next(_WORDS[name] for name in _terminals(tree) if name in _WORDS)
                yield Naming(word, *self._span(tree))
            case _:
                for child in tree.children:
                    yield from () if isinstance(child, str) else self._moves(child)

    def _die(self, tree: "Tree[Any]") -> Naming:
        rules, terminals = _rules(tree), _terminals(tree)
        is_noun = bool({"ARTICLE", "NOUN", "CURVE"} & terminals.keys())
        if "face" not in rules:
            (rule,) = rules.values()
            return Naming(_way(rule, is_curve="CURVE" in terminals), *self._span(rule), is_noun)
        face = _face(rules["face"])
        like = _face(_rules(rules["bluff"])["face"]) if "bluff" in rules else None
        # `UL = up-left` only says it twice.
        like = None if like is face else like
        direction = _directions(rules["exit"])[0] if "exit" in rules else None
        is_noun |= bool(like or direction)
        return Naming(Move(face, direction, like), *self._span(rules["face"]), is_noun)

    def _days(self, tree: "Tree[Any]") -> int:
        units = (days for unit, days in _DAYS.items() if unit in _terminals(tree))
        return _number(tree) * next(units, 1)

    def _span(self, tree: "Tree[Any]") -> tuple[int, int]:
        tokens = list(tree.scan_values(bool))
        start, end = tokens[0].start_pos, tokens[-1].start_pos + len(tokens[-1])
        return self._positions[start], self._positions[end]


def _rules(tree: "Tree[Any]") -> dict[str, "Tree[Any]"]:
    return {str(child.data): child for child in tree.children if not isinstance(child, str)}


def _terminals(tree: "Tree[Any]") -> dict[str, str]:
    return {token.type: token.strip() for token in tree.scan_values(bool)}


def _number(tree: "Tree[Any]") -> int:
    """1 if there is only an article."""
    terminals = _terminals(tree)
    return int(terminals.get("NUMBER") or _numerals().get(terminals.get("NUMERAL", ""), 1))


def _directions(tree: "Tree[Any]") -> list[Direction]:
    ways = (
        Direction(token[0].upper()) if "_OR_" in token.type else WAYS.get(token.type.lower())
        for token in tree.scan_values(bool)
    )
    return [way for way in ways if way]


def _face(tree: "Tree[Any]") -> Face:
    terminals = _terminals(tree)
    if "CODE" in terminals:
        return codes()[terminals["CODE"]]
    return curve_of(*_directions(tree)) or (Face.X if "CROSS" in terminals else Face.S)


def _way(tree: "Tree[Any]", *, is_curve: bool) -> Course:
    if tree.data == "turn":
        return Course(LEFT if "TURN_LEFT" in _terminals(tree) else RIGHT, Sense.DRIVER)
    (direction,) = _directions(tree)
    if tree.data == "heading":
        return Course(direction, Sense.PICTURE, is_curve=is_curve)
    is_bare = len(tree.children) == 1 and not is_curve
    return Course(direction, Sense.EITHER, is_curve=is_curve, is_bare=is_bare)


@cache
def _numerals() -> dict[str, int]:
    return {
        spelling: number
        for kinds in word_lists().values()
        for number, forms in enumerate(kinds.get("numeral", ()), 1)
        for word in forms.split("|")
        for spelling in (key_of(word), word.replace("ö", "oe").replace("ü", "ue"))
    }


# The parser


@cache
def _grammar() -> str:
    # A wheel carries the grammars inside the package; a checkout has them beside the package.
    package = os.path.dirname(os.path.dirname(os.path.abspath(__file__)))
    paths = (os.path.join(package, up, "grammar", "reply.lark") for up in ("", os.pardir))
    with open(next(filter(os.path.exists, paths)), encoding="utf-8") as file:
        return file.read()


@cache
def _imported_kinds() -> dict[str, str]:
    """The grammar's terminals that come from the word lists, each with its kind there."""
    lists = re.findall(r"%import words \((.*)\)", _grammar())
    names = chain.from_iterable(listed.split(", ") for listed in lists)
    return {name: name.lower().replace("_", "-") for name in names}


@cache
def _phrases() -> dict[str, set[tuple[str, ...]]]:
    """All that the grammar's terminals match, numbers aside, by the first word."""
    table: dict[str, set[tuple[str, ...]]] = {
        key: {(key,)} for key in (*_MARKS, *"udlr", _NAME, _STRANGER)
    }
    for phrase in chain.from_iterable(map(spellings, _imported_kinds().values())):
        table.setdefault(phrase[0], set()).add(phrase)
    return table


@cache
def _vocabulary() -> frozenset[str]:
    return frozenset(key for listed in _phrases().values() for phrase in listed for key in phrase)


def _word_lists(_base: object, _path: str) -> tuple[str, str]:
    """The module `words`, as Lark imports it."""

    def terminal(name: str, kind: str) -> str:
        phrases = sorted(map(_joined, spellings(kind)), key=len, reverse=True)
        choices = "|".join(map(re.escape, phrases)).replace(r"\ ", " ")
        return f"{name}: /{choices}/\n"

    return "words", "".join(terminal(*pair) for pair in _imported_kinds().items())


@cache
def _parser() -> "Lark":
    """Earley, since a word can be of several kinds, and a phrase can begin a longer one."""
    from lark import Lark

    return Lark(
        _grammar(),
        start="sentence",
        lexer="dynamic_complete",
        keep_all_tokens=True,
        import_paths=[_word_lists],
    )
