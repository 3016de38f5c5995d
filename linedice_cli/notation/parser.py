"""The grammar at work: Lark, what each rule means, and a fault in a player's words."""

import io
import os
import re
import sys
import zlib
from collections import Counter
from contextlib import suppress
from functools import cache
from itertools import chain
from typing import Any

from lark import Lark, Token, Transformer, UnexpectedCharacters, UnexpectedToken, __version__

from ..errors import NotationError, Place
from ..folders import cache_folder
from ..i18n import Message
from ..rules.faces import FACES, Departure, Direction, Face, Move, Word
from ..rules.game import Hand
from .parsed import FORMAT_VERSION, SEAL_KINDS, Comment, GrammarStop, Item, Statements, Tag
from .tags import TAG_KINDS
from .text import (
    COMMENT_OR_STRING,
    ZERO_WIDTH,
    Piece,
    Section,
    control_character,
    number_of,
    spaced,
    unescape,
)

# Keep half a million faces in a row from costing Lark seconds, without changing the verdict.


_LONG = 10_000
# More dice than a game can hold, so among entries the fault lies within them.
_KEPT = 40
_HELD = r"(?:([0-9]++)\s*+)?([SXsx]|[UDud][LRlr]|[LRlr][UDud])(?![^\W\d])[\s,;]*+"
# The branch that never matches keeps Python before 3.11.5 from eating half of a failed repeat.
_ANY_HELD = "(?:" + re.sub(r"\((?!\?)", "(?:", _HELD) + "|(?!))"
_STRETCH = rf"(?s){COMMENT_OR_STRING}|\[[\s\[]*+[\w-]*+|(?P<faces>{_ANY_HELD}++)|[0-9]++|\s++"
_HELD_BACKWARDS = r"[\s,;]*[A-Za-z]+\s*[0-9]*"


def summed_up(text: str) -> str:
    """With the middle of each very long row of faces as totals such as `9000S`, in the same room.

    In a hand that means the same. Among entries it is well formed too, and is never played.
    """
    return re.sub(_STRETCH, _shortened, text) if len(text) > _LONG else text


def _shortened(found: re.Match[str]) -> str:
    row = found["faces"] or ""
    kept = re.match(f"{_ANY_HELD}{{{_KEPT}}}(?={_ANY_HELD}{{2}})", row) if len(row) > 400 else None
    # The last face is left alone too, since a direction or a bluff may follow it.
    last = kept and re.match(_HELD_BACKWARDS, row[::-1])
    if not (kept and last):
        return found[0]
    middle = row[kept.end() : -last.end()]
    totals: Counter[str] = Counter()
    for (count, face), times in Counter(map(re.Match.groups, re.finditer(_HELD, middle))).items():
        totals[face] += times * number_of(count or "1")
    summed = "".join(f"{total}{face} " for face, total in totals.items()).ljust(len(middle))
    return kept[0] + summed + row[-last.end() :] if len(summed) == len(middle) else row


# What each rule of the grammar means. Lark calls these methods as it reads, and builds no tree.


_HIDDEN_SPACE = "\u205f"
_FACES = {spelling: face for face in FACES for spelling in (face.value, face.value[::-1])}
_WORDS = {word[0]: word for word in Word}

PlacedItem = tuple[int | None, Item]


def for_the_grammar(text: str) -> str:
    """With each zero-width space as a rare wide one, which parts words but is dropped in strings.

    Every offset stays the same. Naming them in the grammar would slow its loading down.
    """
    text = text.replace(_HIDDEN_SPACE, " ")
    for character in ZERO_WIDTH:
        text = text.replace(character, _HIDDEN_SPACE)
    return text


class StatementBuilder(Transformer[Token, Statements]):
    """A tag's rule gets all its tokens, the brackets too, since the first gives its place."""

    def record_1(self, parts: list[Tag | PlacedItem | Token]) -> Statements:
        tags, items, offsets = [], [], []
        for part in parts:
            if isinstance(part, Tag):
                tags.append(part)
            elif isinstance(part, tuple):
                offsets.append(part[0] or 0)
                items.append(part[1])
        return Statements(tags, items, offsets)

    record_2 = entries_1 = entries_2 = record_1

    def opener(self, _: list[Token]) -> None:
        """Its version was read before, to choose the rule."""

    def closer(self, parts: list[Token]) -> Tag:
        bracket, keyword, name, _ = parts
        return _tag(bracket, keyword.type.title(), _text(name))

    def cancelled(self, parts: list[Token]) -> Tag:
        bracket, _, reason, _ = parts
        return _tag(bracket, "Cancelled", _text(reason))

    def player(self, parts: list[Any]) -> Tag:
        bracket, _, name, address, hand, _ = parts
        return _tag(bracket, "Player", _text(name), _text(address) if address else "", hand)

    def dice(self, parts: list[Token]) -> Tag:
        bracket, _, number, _ = parts
        return _tag(bracket, "Dice", number_of(number))

    def start_die(self, parts: list[Token]) -> Tag:
        bracket, _, face, _ = parts
        return _tag(bracket, "Start", _FACES[face.upper()])

    def sealed_deal(self, parts: list[Token]) -> Tag:
        bracket, _, number, shuffle, _ = parts
        return _tag(bracket, "SealedDeal", number_of(number), bool(shuffle))

    def seal(self, parts: list[Token]) -> Tag:
        bracket, keyword, rank, name, value, _ = parts
        kind = next(kind for kind in SEAL_KINDS if re.match(f"(?i)Seal{kind}", keyword))
        return _tag(bracket, f"Seal{kind}", number_of(rank), _text(name), _text(value))

    def text_tag(self, parts: list[Token]) -> Tag:
        bracket, name, text, _ = parts
        return _tag(bracket, name.value, _text(text))

    def hand(self, parts: list[Token | None]) -> Hand:
        counts = dict.fromkeys(FACES, 0)
        for count, face in zip(parts[::2], parts[1::2], strict=True):
            assert face
            counts[_FACES[face.upper()]] += number_of(count) if count else 1
        return tuple(counts.values())

    def entry(self, parts: list[PlacedItem | Token]) -> PlacedItem:
        (part,) = parts
        if isinstance(part, tuple):
            return part
        return part.start_pos, Comment(_text(part)) if part[0] == "{" else _WORDS[part[0].lower()]

    def die(self, parts: list[Any]) -> PlacedItem:
        number, face, like, direction = parts
        move = Move(_FACES[face.upper()], direction, like, number_of(number) if number else None)
        return (number or face).start_pos, move

    def bluff(self, parts: list[Token]) -> Face:
        return _FACES[parts[0].upper()]

    def direction(self, parts: list[Token]) -> Direction:
        return Direction(parts[0].upper())

    def departure(self, parts: list[Token]) -> PlacedItem:
        keyword, name = parts
        return keyword.start_pos, Departure(_text(name), keyword.type == "FORFEIT")


def _tag(bracket: Token, name: str, *values: Any) -> Tag:
    return Tag(name, values, bracket.start_pos or 0)


def _text(token: Token) -> str:
    """Of a string or comment. One with a control character stays as it is, to be refused."""
    raw = token[1:-1]
    if not raw or control_character(raw):
        return raw
    return unescape(raw.replace(_HIDDEN_SPACE, ZERO_WIDTH[0]))


# Read text by the grammar, which is loaded into Lark through a cache in the user's own folder.


_PACKAGE = os.path.dirname(os.path.dirname(os.path.abspath(__file__)))
_CHECKSUM_SIZE = 4
_START_RULES = ["record_1", "record_2", "entries_1", "entries_2"]
_ONLY_AFTER_A_FACE = "=-‐‑‒–—−"


def parse(text: str, rule: str) -> Statements:
    """`text` as one of the start rules. Raises `GrammarStop`."""
    words = summed_up(for_the_grammar(text))
    try:
        statements: Statements = parser().parse(words, start=rule)  # type: ignore[assignment]
    except (UnexpectedCharacters, UnexpectedToken) as unexpected:
        raise GrammarStop(_start_of_fault(text, unexpected)) from None
    return statements


def _start_of_fault(text: str, unexpected: UnexpectedCharacters | UnexpectedToken) -> int:
    """Lark names the word that it cannot take. People look for the tag or entry that holds it."""
    stopped, stop = unexpected.interactive_parser, unexpected.pos_in_stream or 0
    stack = stopped.parser_state.value_stack
    # Whatever was finished before has been transformed, so a token is part of what was begun.
    begun = [part for part in stack if isinstance(part, Token) and part.type != "_COMMA"]
    is_die = any(token.type == "FACE" for token in begun) and begun[0] != "["
    if not begun:
        return stop
    if not (is_die and text[stop] in _ONLY_AFTER_A_FACE):
        with suppress(UnexpectedToken):
            stopped.feed_eof()  # type: ignore[no-untyped-call]
            return stop
    return begun[0].start_pos or 0


@cache
def parser() -> Lark:
    grammar = _grammar()
    name = f"parser-{_checksum(grammar).hex()}-{__version__}-{sys.version_info.minor}"
    path = os.path.join(cache_folder(), name)
    if saved := _read_cache(path):
        return Lark.load(io.BytesIO(saved))
    built = Lark(
        grammar.decode(), parser="lalr", start=_START_RULES, transformer=StatementBuilder()
    )
    built.save(output := io.BytesIO())
    _write_cache(path, output.getvalue())
    return built


def _grammar() -> bytes:
    # A wheel carries the grammar inside the package; a checkout has it beside the package.
    path = os.path.join(_PACKAGE, "grammar", "linedice.lark")
    if not os.path.exists(path):
        path = os.path.join(os.path.dirname(_PACKAGE), "grammar", "linedice.lark")
    with open(path, "rb") as file:
        return file.read()


def _checksum(data: bytes) -> bytes:
    return zlib.crc32(data).to_bytes(_CHECKSUM_SIZE)


def _read_cache(path: str) -> bytes | None:
    """The cache is a pickle, so it is loaded only if it is whole and nobody else wrote it."""
    with suppress(OSError), open(path, "rb") as file:
        is_mine = not hasattr(os, "geteuid") or os.fstat(file.fileno()).st_uid == os.geteuid()
        checksum, data = file.read(_CHECKSUM_SIZE), file.read()
        return data if is_mine and checksum == _checksum(data) else None
    return None


def _write_cache(path: str, data: bytes) -> None:
    """In place: whoever reads it half written sees a wrong checksum, and builds their own."""
    with suppress(OSError):
        os.makedirs(os.path.dirname(os.path.dirname(path)), mode=0o700, exist_ok=True)
        os.makedirs(os.path.dirname(path), mode=0o700, exist_ok=True)
        with open(path, "wb", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
            file.write(_checksum(data) + data)


# Say in a player's words why a text is not the notation.


TEMPLATE = """\
    [LineDice 1]
    [Player "Ann"]
    [Player "Bob"]
    1.X 2.S 3.UL-U
    [Next "Bob"]"""

_QUOTE = '["“-„«»]'
_OPENER = f"[LineDice {FORMAT_VERSION}]"


def why_not(text: str, offset: int, version: int | None = None) -> Message:
    """The fault of `text` at `offset`, where the grammar stopped. Typed moves have no version."""
    before, rest = spaced(text[max(0, offset - 40) : offset]), spaced(text[offset:])
    names_a_player = re.match(rf"(?i)forfeit\s*{_QUOTE}|\[\s*cancelled\s*{_QUOTE}", rest) or (
        re.match(_QUOTE, rest) and re.search(r"(?i)\bresign\s*$", before)
    )
    if version == 1 and names_a_player:
        return Message("syntax.needs-version-2")
    if rest.startswith("["):
        return _why_no_tag(rest)
    if rest.startswith("{"):
        return Message("syntax.open-comment")
    if rest.startswith(">"):
        return Message("syntax.quote-mark")
    word = " ".join(re.findall(r"^(?:[0-9]+[.)]?\s*)?[^\s,;[{]*", rest[:40])[0].split())
    if re.search(r"(?i)^[0-9]+\W*(out|resign|challenge)$", word):
        return Message("syntax.numbered-word", word=word)
    if word.lower() == "forfeit":
        return Message("syntax.forfeit-needs-a-name")
    return Message("syntax.not-a-move", word=word)


def _why_no_tag(rest: str) -> Message:
    if _begins_well(rest):
        return Message("syntax.tag-out-of-place")
    name = re.findall(r"^\[\s*(\w*)", rest[:80])[0]
    if name.lower().startswith("seal"):
        return Message("syntax.damaged-seal")
    if kind := TAG_KINDS.get(name.lower()):
        return Message("syntax.unreadable-tag", example=kind.example)
    return Message("syntax.unreadable-text-tag", name=name or "Event")


def _begins_well(rest: str) -> bool:
    """Whether `rest` starts with a tag that would be right in another place."""
    try:
        parse(_OPENER + rest, "record_2")
    except GrammarStop as stop:
        return stop.offset > len(_OPENER)
    return True


def check_texts(statements: Statements, piece: Piece) -> None:
    """Refuse the first string or comment that holds a control character."""
    if not control_character(piece.text):
        return
    tags, items, offsets = statements
    texts = chain(
        ((tag.offset, value) for tag in tags for value in tag.values if isinstance(value, str)),
        (
            (at, i[0])
            for at, i in zip(offsets, items, strict=True)
            if isinstance(i, Comment | Departure)
        ),
    )
    faulty = ((at, control) for at, text in texts if (control := control_character(text)))
    if first := min(faulty, key=lambda found: found[0], default=None):
        message = Message("syntax.control-character", code=f"U+{ord(first[1]):04X}")
        raise NotationError(message, place=piece.place(first[0]))


def check_surroundings(section: Section, laid: int, version: int) -> None:
    """Refuse what looks like a part of a game but stands after its record of `laid` dice."""
    if (line := section.next_line) and is_lost_move(line.text, laid, version):
        raise NotationError(Message("syntax.lost-move"), place=line.place(0))
    if section.stray_player:
        raise _stray_player(section.stray_player)


def no_record(section: Section) -> NotationError:
    line = section.next_line
    if line and (opener := re.match(r"(?i)\[\s*linedice[^]]{0,20}]", line.text)):
        return NotationError(Message("syntax.no-version", opener=opener[0]), place=line.place(0))
    if section.stray_player:
        return _stray_player(section.stray_player)
    place = line.place(0) if line else Place(1, 1)
    return NotationError(Message("syntax.no-record", template=TEMPLATE), place=place)


def _stray_player(place: Place) -> NotationError:
    return NotationError(Message("syntax.stray-player", template=TEMPLATE), place=place)


def is_lost_move(line: str, laid: int, version: int = FORMAT_VERSION) -> bool:
    """Whether a line after a record of `laid` dice is meant as its next move."""
    with suppress(GrammarStop):
        return not all(isinstance(i, Comment) for i in parse(line, f"entries_{version}").items)
    if start := re.match(r"[0-9]+\s*\.\s*[^\W\d]+", line):
        with suppress(GrammarStop):
            move = parse(start[0], "entries_1").items[0]
            return isinstance(move, Move) and move.number == laid + 1
    return False
