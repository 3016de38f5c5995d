"""One table that says what each tag is, and how a header is read from its tags and written."""

import re
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from ..errors import LineDiceError, SetupError
from ..i18n import Message, Text
from ..rules.game import RULE_WORDS, Player, Setup, spell_hand
from .parsed import SEAL_KINDS, Header, Seal, SealPart, Tag
from .text import Piece, address_in, quoted

GAME_ID = re.compile(r"[A-Za-z0-9_-]{1,40}")


class TagKind(NamedTuple):
    name: str
    """As it is written, however it was typed."""
    example: Text
    """Shown when the tag cannot be read."""
    role: str = "text"
    """`text` is kept as it is, in order. `once` and `many` set the game up. `closer` ends it."""
    written: Callable[[Header], Iterable[object]] = lambda header: ()
    """What stands after the name in each tag of this kind. Empty values are left out."""


def _players(header: Header) -> Iterator[str]:
    for name, address, hand in header.setup.players:
        parts = (quoted(name), address and quoted(address), spell_hand(hand) if hand else "")
        yield " ".join(filter(None, parts))


def _dice(header: Header) -> list[int]:
    setup = header.setup
    return [setup.dice] if setup.dice and setup.dice < setup.full_share else []


def _rules(header: Header) -> list[str]:
    return [quoted(" ".join(header.setup.rule_words))] if header.setup.rule_words else []


def _deal(header: Header) -> list[str]:
    seal = header.seal
    return [f"{seal.dice} shuffle" if seal.shuffle else str(seal.dice)] if seal else []


def _seal_kind(kind: str) -> TagKind:
    def written(header: Header) -> Iterator[str]:
        for part in sorted(header.seal.parts if header.seal else (), key=lambda part: part.rank):
            if part.kind == kind:
                yield f"{part.rank} {quoted(part.name)} {quoted(part.value)}"

    return TagKind(f"Seal{kind}", f'[Seal{kind} 1 "Ann" "3b6a27bc"]', "many", written)


# In the order of writing. Text tags, those not listed here too, follow Game in their own order.
_KINDS = (
    TagKind("LineDice", "[LineDice 1]", "once"),
    TagKind("Game", '[Game "k7m2q9xd"]', "once", lambda header: [header.id and quoted(header.id)]),
    TagKind("Date", '[Date "2026-12-25"]'),
    TagKind("Event", '[Event "Club evening"]'),
    TagKind("Referee", '[Referee "club@example.org"]'),
    TagKind("Player", Message("syntax.player-example"), "many", _players),
    TagKind("Dice", "[Dice 10]", "once", _dice),
    TagKind("Start", Message("syntax.start-example"), "once", lambda header: [header.setup.start]),
    TagKind("Rules", '[Rules "bluff covered open-ends"]', "once", _rules),
    TagKind("SealedDeal", "[SealedDeal 18 shuffle]", "once", _deal),
    *map(_seal_kind, SEAL_KINDS),
    TagKind("Next", '[Next "Ann"]', "closer"),
    TagKind("Winner", '[Winner "Ann"]', "closer"),
)
TAG_KINDS = {kind.name.lower(): kind for kind in _KINDS}

# In version 1 Cancelled is a text tag. In version 2 it would close the record, so there each name
# of this shape is written with one more underscore.
_LIKE_CANCELLED = r"(?i)cancelled_*"


def closes(tag: Tag, version: int) -> bool:
    kind = TAG_KINDS.get(tag.name.lower())
    return kind.role == "closer" if kind else version > 1 and tag.name == "Cancelled"


def header_lines(header: Header, version: int) -> Iterator[str]:
    yield f"[LineDice {version}]"
    for kind in _KINDS:
        yield from (f"[{kind.name} {values}]" for values in kind.written(header) if values)
        if kind.name == "Game":
            for name, text in header.tags:
                is_taken = version > 1 and re.fullmatch(_LIKE_CANCELLED, name)
                yield f"[{name + '_' if is_taken else name} {quoted(text)}]"


def header_of(tags: list[Tag], piece: Piece, version: int, *, is_result_alone: bool) -> Header:
    """Raises the first fault of set-up, placed in `piece`."""
    seats: list[Tag] = []
    parts: list[Tag] = []
    once: dict[str, Tag] = {}
    texts = []
    repeated = None
    for tag in tags:
        kind = TAG_KINDS.get(tag.name.lower())
        if not kind or kind.role == "text":
            texts.append(text_tag(tag.name, tag.values[0], version))
        elif kind.role == "many":
            (seats if kind.name == "Player" else parts).append(tag)
        else:
            repeated = repeated or (tag if kind.name in once else None)
            once[kind.name] = tag

    value = {name: tag.values[0] for name, tag in once.items()}
    rules = _rule_words(value["Rules"]) if "Rules" in value else []
    players = tuple(
        [Player(name, address_in(mail) or None, hand) for _, (name, mail, hand), _ in seats]
    )
    setup = Setup(players, value.get("Dice"), value.get("Start"), *[w in rules for w in RULE_WORDS])
    seal = _seal(once.get("SealedDeal"), parts)
    header = Header(setup, value.get("Game"), tuple(texts), seal)

    is_dealt = seal is None or any(player.hand for player in players)
    faults: list[tuple[int, LineDiceError]] = []
    if repeated:
        faults.append((repeated.offset, SetupError(Message("setup.tag-twice"))))
    for where, fault in _faults(header, rules, dealt=is_dealt and not is_result_alone):
        at_fault = seats[where] if isinstance(where, int) else once.get(where.title())
        faults.append((at_fault.offset if at_fault else 0, fault))
    if faults:
        offset, error = min(faults, key=lambda fault: fault[0])
        raise error.at(piece.place(offset))
    return header


def _rule_words(text: str) -> list[str]:
    """A mail program may have broken a line at the hyphen, or a word processor made it a dash."""
    return re.sub(r"\bopen[\s_‐-—−-]*ends\b", "open-ends", text.lower()).replace(",", " ").split()


def seal_offset(tags: list[Tag]) -> int:
    """Where the faults of a seal are placed: at its SealedDeal tag, else at its first part."""
    offsets = {tag.name: tag.offset for tag in reversed(tags)}
    parts = (offsets[name] for kind in SEAL_KINDS if (name := f"Seal{kind}") in offsets)
    return offsets.get("SealedDeal") or min(parts, default=0)


def is_text_tag(name: str) -> bool:
    """Whether a tag of this name, with one string, would be read back as such."""
    if not re.fullmatch(r"[^\W\d_][\w-]*", name):
        return False
    kind = TAG_KINDS.get(re.sub(r"^(seal[a-z]+)[0-9]+$", r"\1", name.casefold()))
    return kind is None or kind.role == "text"


def text_tag(name: str, text: str, version: int = 1) -> tuple[str, str]:
    """As a header holds it."""
    kind = TAG_KINDS.get(name.lower())
    name = kind.name if kind else name
    if version > 1 and re.fullmatch(_LIKE_CANCELLED, name):
        return name.removesuffix("_"), text
    return name, address_in(text) if name == "Referee" else text


def _seal(deal: Tag | None, parts: list[Tag]) -> Seal | None:
    if not deal and not parts:
        return None
    dice, shuffle = deal.values if deal else (0, False)
    return Seal(
        dice, shuffle, tuple(SealPart(t.name.removeprefix("Seal"), *t.values) for t in parts)
    )


def _faults(
    header: Header, rules: list[str], *, dealt: bool
) -> Iterator[tuple[int | str, LineDiceError]]:
    yield from header.setup.faults(dealt=dealt)
    if header.id is not None and not GAME_ID.fullmatch(header.id):
        yield "game", SetupError(Message("setup.bad-id"))
    if unknown := [word for word in rules if word not in RULE_WORDS]:
        yield "rules", SetupError(Message("setup.unknown-rule", rule=unknown[0][:40]))
