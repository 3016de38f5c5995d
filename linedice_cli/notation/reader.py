"""Text to a record: by the short cut where it is canonical, else by the grammar.

The short cut reads text as the writer spells it, without Lark: for files in bulk, and for a quick
start. Each of its functions gives what the grammar would, or None to hand the text over to it.
"""

import re
from collections.abc import Iterator
from functools import lru_cache

from ..errors import LimitError, LineDiceError, NotationError
from ..i18n import Message
from ..rules.faces import FACES, Direction, Face, Move, Word
from ..rules.game import GameState, Hand
from .parsed import FORMAT_VERSION, Comment, GrammarStop, Item, ParsedRecord, Statements, Tag
from .record import GameRecord
from .tags import closes, header_of, seal_offset
from .text import Kind, Piece, Section, tidy, version_in

_FACE = "S|X|[UD][LR]"
_OPENER = re.compile(r"\[LineDice [12]\]\s*")
_TAG = re.compile(
    rf'\[(?:Player "([^"]*)"(?: "([^"]*)")?((?: [0-9]{{1,2}}(?:{_FACE})){{0,6}})'
    r'|(?!(?i:Line|Player|Dice|Start|Seal|Next|Winner|Cancelled))([A-Za-z]+) "([^"]*)"'
    rf"|Dice ([0-9]{{1,2}})|Start ({_FACE})|SealedDeal ([0-9]{{1,2}})( shuffle)?"
    r'|(Seal(?:Key|Commit|Secret|Signature)) ([0-9]) "([^"]*)" "([^"]*)")\]\s*'
)
_CLOSER = re.compile(r'\[(Next|Winner) "([^"]*)"\]')
_DIE = re.compile(rf"(?:([0-9]{{1,2}})\.)?({_FACE})(?:=({_FACE}))?(?:-([UDLR]))?")
_ENTRY = re.compile(r"\{[^}]*\}?|[^\s{]+")
_WORDS = {word.value: word for word in Word}
_LONGEST_REMEMBERED = 2000

TOO_BIG = Message("record.too-big")


def plain_record(text: str) -> Statements | None:
    if not _is_plain(text) or not (opener := _OPENER.match(text)):
        return None
    tags, start, end = [], opener.end(), len(text)
    while found := _TAG.match(text, start):
        tags.append(_tag(found.groups(), start))
        start = found.end()
    if closer := _CLOSER.fullmatch(text, max(start, text.rfind("["))):
        end = closer.start()
        tags.append(Tag(closer[1], (tidy(closer[2]),), end))
    items = _items(text[start:end])
    return None if items is None else Statements(tags, items, _offsets(text, start, end))


def plain_entries(text: str) -> list[Item] | None:
    return _items(text) if _is_plain(text) else None


def _is_plain(text: str) -> bool:
    """Without escapes, control characters or unusual spaces."""
    return "\\" not in text and text.replace("\n", " ").isprintable()


def _tag(parts: tuple[str, ...], start: int) -> Tag:
    player, address, hand, name, text, dice, spare, deal, shuffle, seal, rank, owner, value = parts
    if name:
        return Tag(name, (tidy(text),), start)
    if dice:
        return Tag("Dice", (int(dice),), start)
    if spare:
        return Tag("Start", (Face(spare),), start)
    if deal:
        return Tag("SealedDeal", (int(deal), bool(shuffle)), start)
    if seal:
        return Tag(seal, (int(rank), tidy(owner), tidy(value)), start)
    return Tag("Player", (tidy(player), tidy(address or ""), _hand(hand)), start)


def _items(text: str) -> list[Item] | None:
    words = _ENTRY.findall(text) if "{" in text else text.split()
    is_brief = len(text) <= _LONGEST_REMEMBERED
    items = list(map(_known_item if is_brief else lru_cache(256)(_item), words))
    return items if all(items) else None  # type: ignore[return-value]


def _offsets(text: str, start: int, end: int) -> Iterator[int]:
    for found in _ENTRY.finditer(text, start, end):
        yield found.start()


def _item(word: str) -> Item | None:
    if die := _DIE.fullmatch(word):
        number, face, like, way = die.groups()
        return Move(
            Face(face),
            Direction(way) if way else None,
            Face(like) if like else None,
            int(number) if number else None,
        )
    return Comment(tidy(word[1:-1])) if word[0] + word[-1] == "{}" else _WORDS.get(word)


_known_item = lru_cache(4096)(_item)


def _hand(text: str) -> Hand | None:
    counts = [0] * len(FACES)
    for slot, count in map(_held, text.split()):
        counts[slot] += count
    return tuple(counts) if text else None


@lru_cache(1024)
def _held(word: str) -> tuple[int, int]:
    face = word.lstrip("0123456789")
    return FACES.index(Face(face)), int(word.removesuffix(face))


def read_record(section: Section) -> ParsedRecord:
    """Raises the section's `limit` or `syntax` fault if it has one, else its first of set-up."""
    piece = section.piece
    if not piece:
        from .parser import no_record

        raise no_record(section)
    if piece.kind is Kind.OVERSIZE:
        raise LimitError(TOO_BIG, place=piece.place(0))
    version = _version(piece)
    tags, items, offsets = plain_record(piece.text) or _by_the_grammar(piece, version)
    if section.next_line or section.stray_player:
        from .parser import check_surroundings

        check_surroundings(section, sum(isinstance(item, Move) for item in items), version)

    closer = tags.pop() if tags and closes(tags[-1], version) else None
    is_result_alone = (
        version > 1
        and closer is not None
        and closer.name == "Winner"
        and all(isinstance(item, Comment) for item in items)
        and not any(tag.values[-1] for tag in tags if tag.name == "Player")
    )
    header = header_of(tags, piece, version, is_result_alone=is_result_alone)
    sealed_at = seal_offset(tags) if header.seal else 0
    return ParsedRecord(header, items, iter(offsets), closer, sealed_at, is_result_alone, version)


def _version(piece: Piece) -> int:
    version = version_in(piece.text)
    if not version:
        raise NotationError(Message("syntax.version-zero"), place=piece.place(0))
    if version > FORMAT_VERSION:
        message = Message("syntax.newer-version", version=version, newest=FORMAT_VERSION)
        raise NotationError(message, place=piece.place(0))
    return version


def _by_the_grammar(piece: Piece, version: int) -> Statements:
    from .parser import check_texts, parse, why_not

    try:
        statements = parse(piece.text, f"record_{version}")
    except GrammarStop as stop:
        offset = stop.offset
    else:
        check_texts(statements, piece)
        return statements
    fault = NotationError(why_not(piece.text, offset, version), place=piece.place(offset))
    if piece.text[offset] not in "[{>":
        fault.game = _game_in(piece._replace(text=piece.text[:offset]))
    raise fault


def _game_in(beginning: Piece) -> GameState | None:
    """The game up to a word that is no move, so that the legal ones can be listed."""
    try:
        parsed = read_record(Section(beginning))
        record = GameRecord(parsed.header)
        record.extend(parsed.items)
    except LineDiceError:
        return None
    return None if parsed.header.is_dealing else record.game
