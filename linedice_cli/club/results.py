"""The results in a heap of records: each game and each person once, and what is left out."""

import zlib
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable
from typing import NamedTuple

from ..addresses import address_key, same_address
from ..draw.standings import LeftOut
from ..errors import FileError, LineDiceError, ResultError, UsageError
from ..games.names import fitting
from ..games.validation import Found, checked
from ..i18n import Message
from ..notation.compare import further_copies, likeness
from ..notation.parsed import Ruling
from ..notation.record import GameRecord
from ..notation.text import Section, meaning
from ..rules.faces import Departure
from ..rules.game import Ending, Turn, folded
from ..store.contacts import AddressBook
from .tournament import is_held_back

Entrant = tuple[str, str | None]
"""A name and an address, as one record has them."""


class PlayedGame(NamedTuple):
    """What standings need of a valid record. Small, since all are kept until the end."""

    file: str
    number: int
    id: str | None
    event: str
    date: str
    round: str
    players: tuple[Entrant, ...]
    winner: int | None
    """The seat that it counts for, which a ruling may have changed."""
    ending: str | None
    forfeited: tuple[int, ...]
    is_cancelled: bool
    deal: str
    """The set-up, as a text that copies share. Empty where there is no roll to compare."""
    history: str
    """The entries, as a text of which an older copy's is the beginning."""
    checksum: int
    dice: int
    """How many were laid."""
    ruling: Ruling | None
    likeness: str


def counts_for(record: GameRecord) -> int | None:
    """The winner's seat, or that of whom the game is awarded to. None if it is void or has none."""
    ruling, outcome = record.ruling, record.game.outcome
    if ruling is None:
        return outcome.winner if outcome else None
    if ruling.awarded and ruling.seat is None:
        raise ResultError(Message("standings.awarded-to-nobody", name=ruling.awarded))
    return ruling.seat


def result_of(found: Found) -> PlayedGame | LeftOut:
    try:
        record = checked(found)
        winner = counts_for(record)
    except LineDiceError as error:
        kind = "unreadable" if isinstance(error, FileError) else "invalid"
        reason = error.text
        if error.line:
            reason = Message("standings.in-line", line=error.line, reason=reason)
        return LeftOut(found.file, found.number, kind, reason)
    assert isinstance(found.section, Section) and found.section.piece
    header, game = record.header, record.game
    setup, outcome = header.setup, game.outcome
    terms = [(folded(meaning(name)), hand) for name, _, hand in setup.players]
    deal = f"{terms} {setup.hand_size} {setup.start} {setup.rule_words}"
    history = "".join([f"{turn.seat}{_word(turn)} " for turn in game.turns if not turn.forced])
    if outcome and game.is_result_alone:
        history = f"won by {folded(meaning(game.name(outcome.winner)))} "
    elif record.cancelled is not None:
        history += "cancelled "
    return PlayedGame(
        found.file,
        found.number,
        header.id,
        header.tag("Event") or "",
        header.tag("Date") or "",
        header.tag("Round") or "",
        tuple((name, address) for name, address, _ in setup.players),
        winner,
        outcome.ending.value if outcome else None,
        tuple([turn.seat for turn in game.turns if turn.is_forfeit]),
        record.cancelled is not None,
        "" if header.is_dealing or game.is_result_alone else deal,
        history,
        zlib.crc32(found.section.piece.text.encode(errors="replace")),
        game.number,
        record.ruling,
        likeness(record),
    )


def _word(turn: Turn) -> str:
    return turn.entry.word if isinstance(turn.entry, Departure) else str(turn.entry)


class Results(NamedTuple):
    games: list[PlayedGame]
    """Each valid game once, finished or not, by date."""
    left_out: list[LeftOut]
    copies: int
    other_events: int

    @property
    def lookalikes(self) -> int:
        """How many of the games that count repeat another one under another id, or under none."""
        counted = (game for game in self.games if game.winner is not None)
        return len(further_copies((None, game.likeness) for game in counted))


def gather(
    found: Iterable[PlayedGame | LeftOut], event: str | None, invitations: Collection[str] = ()
) -> Results:
    left_out: list[LeftOut] = []
    by_id: dict[object, list[PlayedGame]] = {}
    for count, one in enumerate(found):
        if isinstance(one, LeftOut):
            left_out.append(one)
        else:
            by_id.setdefault(one.id or count, []).append(one)

    games, copies, other_events = [], 0, 0
    for same in by_id.values():
        game = max(same, key=_how_far) if len(same) > 1 else same[0]
        if event is not None and all(folded(one.event) != folded(event) for one in same):
            other_events += len(same)
        elif game.id in invitations:
            reason = Message("standings.not-accepted")
            left_out += [LeftOut(one.file, one.number, "invitation", reason) for one in same]
        elif not all(_is_copy_of(game, one) for one in same):
            reason = Message("standings.copies-differ", game=game.id or "")
            left_out += [LeftOut(one.file, one.number, "disagrees", reason) for one in same]
        else:
            copies += len(same) - 1
            games.append(game)
            if game.winner is None:
                left_out.append(_without_winner(game))
    games.sort(key=lambda one: one.date)
    return Results(games, left_out, copies, other_events)


def _how_far(game: PlayedGame) -> tuple[int, bool, bool, str]:
    return len(game.history), game.ruling is not None, game.winner is not None, game.deal


def _without_winner(game: PlayedGame) -> LeftOut:
    if game.ruling:
        reason = game.ruling.reason or Message("standings.was-voided")
        return LeftOut(game.file, game.number, "void", reason)
    if game.is_cancelled:
        return LeftOut(game.file, game.number, "cancelled", Message("standings.was-cancelled"))
    is_waiting = not game.dice and is_held_back(game.file)
    return LeftOut(game.file, game.number, "unfinished", Message("standings.not-over"), is_waiting)


def _is_copy_of(game: PlayedGame, other: PlayedGame) -> bool:
    if not game.history.startswith(other.history):
        return False
    if other.ruling and _name_of_winner(other) != _name_of_winner(game):
        return False
    if other is game or (game.deal and other.deal):
        return game.deal == other.deal
    first, second = ({folded(meaning(name)) for name, _ in one.players} for one in (game, other))
    return first == second


def _name_of_winner(game: PlayedGame) -> str | None:
    return None if game.winner is None else folded(meaning(game.players[game.winner][0]))


def rated_seats(game: PlayedGame) -> list[int]:
    """A forfeit or a ruling says nothing about how well anybody plays."""
    if game.ending == Ending.FORFEIT or game.ruling:
        return []
    return [seat for seat in range(len(game.players)) if seat not in game.forfeited]


Company = tuple[Entrant, ...]
"""Entrants who are different people, since they sit at one table or stand on one list."""


class Identities(NamedTuple):
    """Which entrants of many records are one person."""

    key_of: dict[Entrant, str]
    spelling: dict[str, Entrant]
    """How to call each person: as their first record does."""
    unused_aliases: list[str]


def identities(
    companies: Iterable[Company], book: AddressBook, aliases: Iterable[str]
) -> Identities:
    companies = list(dict.fromkeys(companies))
    # Two players at one table who give one address are two people, here and everywhere.
    shared = {
        key
        for company in companies
        for key, count in Counter(address_key(a) for _, a in company if a).items()
        if count > 1
    }
    key_of = {entrant: _key(entrant, shared, book) for company in companies for entrant in company}
    _join_those_without_address(key_of, companies, book)
    spelling: dict[str, Entrant] = {}
    for (name, address), key in key_of.items():
        first = spelling.get(key, (name, address))
        spelling[key] = first[0], first[1] or address
    return _with_aliases(Identities(key_of, spelling, []), aliases)


def _key(entrant: Entrant, shared: set[str], book: AddressBook) -> str:
    name, address = folded(entrant[0]), entrant[1]
    if not address:
        return f"{name}\n"
    people = book.sharing(address)
    is_shared = address_key(address) in shared or len(people) > 1
    if is_shared:
        people = [person for person in people if folded(person.name) == name]
    if people:
        return f"{folded(people[0].name)}\n{address_key(people[0].addresses[0])}"
    return f"{name if is_shared else ''}\n{address_key(address)}"


def _join_those_without_address(
    key_of: dict[Entrant, str], companies: list[Company], book: AddressBook
) -> None:
    """A name alone means the one person who has it, unless those two have met."""
    called = defaultdict(set)
    for (name, address), key in key_of.items():
        if address:
            called[folded(name)].add(key)
            if len(people := book.sharing(address)) == 1:
                called[folded(people[0].name)].add(key)
    met: dict[str, set[str]] = defaultdict(set)
    for company in companies:
        for name, address in company:
            if not address and folded(name) in called:
                met[folded(name)].update(key_of[other] for other in company)
    for name, address in key_of:
        fitting = called.get(folded(name), set())
        if not address and len(fitting) == 1 and not fitting & met[folded(name)]:
            (key_of[name, address],) = fitting


def _with_aliases(people: Identities, aliases: Iterable[str]) -> Identities:
    key_of, spelling, unused = people
    first_keys = dict(key_of)
    for alias in aliases:
        sides = [side.strip() for side in alias.split("=", 1)]
        if len(sides) != 2 or not all(sides):
            raise UsageError(Message("standings.alias-form", alias=alias))
        old, new = (_meant_by(side, first_keys) for side in sides)
        # On the right, a first name may be meant as a new name, and must not join two people.
        if new and "@" not in sides[1] and folded(new[0]) != folded(sides[1]):
            new = None
        if old is None:
            unused.append(alias)
        elif new is None:
            # A spelling that no record has becomes the player's name, for other aliases too.
            spelling[key_of[old]] = (sides[1], old[1] or spelling[key_of[old]][1])
            key_of[sides[1], None] = first_keys[sides[1], None] = key_of[old]
        else:
            gone, kept = key_of[old], key_of[new]
            key_of = {entrant: kept if key == gone else key for entrant, key in key_of.items()}
            spelling[kept] = (spelling[kept][0], spelling[kept][1] or spelling[gone][1])
    return Identities(key_of, spelling, unused)


def _meant_by(text: str, keys: dict[Entrant, str]) -> Entrant | None:
    """By address; else the player of that name who has no address; else the only one so named."""
    names = set(fitting(text, (name for name, _ in keys)))
    named = [entrant for entrant in keys if entrant[0] in names]
    found = [entrant for entrant in keys if same_address(entrant[1], text)]
    is_whole = any(folded(name) == folded(text) for name in names)
    found = found or [entrant for entrant in named if is_whole and not entrant[1]] or named
    if len({keys[entrant] for entrant in found}) > 1:
        raise UsageError(Message("standings.alias-unclear", name=text))
    return found[0] if found else None
