"""Which games of an archive a search asks for, and what is said of them."""

import csv
import io
import json
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any, NamedTuple

from ..addresses import address_key
from ..draw.text import dice, printable
from ..errors import LineDiceError, UsageError
from ..games.archive import ANY_WAY, BETWEEN, WITHIN, Archive, tag_key
from ..games.creation import ADDRESS, date_from, player_from
from ..games.names import fitting
from ..i18n import Language, Message, Text, listed
from ..notation.compare import further_copies
from ..notation.path import MIRRORED, OUT, read_path
from ..notation.tags import is_text_tag
from ..notation.text import tidy
from ..notation.typed import parse_typed
from ..rules.faces import Move
from ..rules.game import Ending, folded

STATUSES = ("dealing", "playing", "finished", "cancelled")


class Filters(NamedTuple):
    """As they were typed, and named like the options. All that are given must hold."""

    player: tuple[str, ...] = ()
    winner: str | None = None
    ending: str | None = None
    status: str | None = None
    event: str | None = None
    since: str | None = None
    until: str | None = None
    tag: tuple[str, ...] = ()
    opening: str | None = None
    shape: str | None = None
    mirror: bool = False
    unique: bool = False
    duplicates: bool = False


class NextMove(NamedTuple):
    move: str
    games: int
    wins: int
    """Of the player who laid it."""


@contextmanager
def _about(option: str) -> Iterator[None]:
    try:
        yield
    except LineDiceError as error:
        raise UsageError(Message("find.bad-filter", option=option, fault=error.text)) from None


class Search:
    """Raises the fault of a bad filter before any file is read."""

    def __init__(self, filters: Filters) -> None:
        self._filters = filters
        self._tests: list[tuple[str, Callable[[str], object]]] = []
        """Each with the column that it looks at."""
        self._opening: list[Move] = []
        self.remarks: list[Message] = []
        """Why nothing was found, where that is known."""
        if filters.unique and filters.duplicates:
            raise UsageError(Message("find.not-both", first="--unique", second="--duplicates"))
        if filters.mirror and filters.shape is None:
            raise UsageError(Message("find.mirror-needs-shape"))
        readers: dict[str, Callable[[str], object]] = {
            "player": player_from,
            "winner": player_from,
            "status": lambda text: self._one_of("status", text, STATUSES),
            "ending": lambda text: self._one_of("ending", text, tuple(Ending)),
            "event": lambda text: self._with_tag(f"Event={text}"),
            "tag": self._with_tag,
            "since": self._since,
            "until": self._until,
            "opening": self._with_opening,
            "shape": self._with_shape,
        }
        for name, read in readers.items():
            given = getattr(filters, name)
            for text in (given,) if isinstance(given, str) else given or ():
                with _about(f"--{name}"):
                    if not tidy(text):
                        raise UsageError(Message("find.empty"))
                    read(tidy(text))

    def rows(self, archive: Archive) -> list[int]:
        filters, rows = self._filters, list(range(len(archive)))
        for name, test in self._tests:
            column = archive.column(name)
            rows = [row for row in rows if test(column[row])]
        if filters.player or filters.winner:
            rows = self._with_people(archive, rows)
        if filters.unique or filters.duplicates:
            copies = _copies(archive)
            rows = [row for row in rows if (row in copies) == filters.duplicates]
        return rows

    def next_moves(self, archive: Archive, rows: list[int]) -> list[NextMove]:
        """The most frequent first."""
        laid, seats, winners = map(archive.column, ("dice", "seats", "winner"))
        at, games, wins = len(self._opening), Counter[str](), Counter[str]()
        for row in rows:
            if move := laid[row].split(" ", at + 1)[at]:
                games[move] += 1
                wins[move] += seats[row][at] == winners[row]
        ranked = sorted(games, key=lambda move: (-games[move], move))
        return [NextMove(move, games[move], wins[move]) for move in ranked]

    def _one_of(self, column: str, text: str, choices: tuple[str, ...]) -> None:
        if (wanted := text.lower().replace(" ", "-")) not in choices:
            known = listed(map(str, choices), either=True)
            raise UsageError(Message("find.no-such-choice", text=text[:40], choices=known))
        self._tests.append((column, wanted.__eq__))

    def _with_tag(self, text: str) -> None:
        name, equals, value = map(str.strip, text.partition("="))
        if not (name and equals):
            raise UsageError(Message("find.tag-form", text=text[:40]))
        if not is_text_tag(name) and name.lower() not in ("game", "rules"):
            raise UsageError(Message("find.no-text-tag", name=name[:40]))
        for part in (name.lower() == "rules" and value.split()) or [value]:
            key = tag_key(name, part) if part else tag_key(name, "").rstrip(BETWEEN)
            self._tests.append(("tags", re.compile(re.escape(key)).search))

    def _since(self, text: str) -> None:
        self._tests.append(("date", _period(text).__le__))

    def _until(self, text: str) -> None:
        last = _period(text)
        if (since := self._filters.since) and _period(tidy(since))[: len(last)] > last:
            raise UsageError(Message("find.until-before-since", since=since, until=text))
        self._tests.append(("date", lambda date: date and date[: len(last)] <= last))

    def _with_opening(self, text: str) -> None:
        for number, item in enumerate(parse_typed(text), 1):
            if not isinstance(item, Move):
                raise UsageError(Message("find.opening-of-dice"))
            if item.number not in (None, number):
                raise UsageError(
                    Message("move.wrong-number", next=number, written=item.number or 0)
                )
            self._opening.append(item)
        faces = "".join(f"{move.shown}(?:-.)? " for move in self._opening)
        self._tests.append(("dice", re.compile(faces).match))
        if any(move.direction for move in self._opening):
            ways = (f"[{ANY_WAY}{m.direction}]" if m.direction else "." for m in self._opening)
            self._tests.append(("ways", re.compile("".join(ways)).match))

    def _with_shape(self, text: str) -> None:
        shape, slip, _ = read_path(text)
        if slip or OUT in shape or not shape:
            number = len(shape.partition(OUT)[0]) + 1
            raise UsageError(Message("path.slip", number=number, text=(slip or text)[:40]))
        other = shape.translate(MIRRORED) if self._filters.mirror else shape
        self._tests.append(("shape", lambda steps: shape in steps or other in steps))

    def _with_people(self, archive: Archive, rows: list[int]) -> list[int]:
        players = archive.column("players")
        people = _People(players)
        for text in self._filters.player:
            with _about("--player"):
                wanted = self._person(people, text)
            rows = [row for row in rows if not wanted.isdisjoint(players[row].split(BETWEEN))]
        if self._filters.winner:
            with _about("--winner"):
                wanted = self._person(people, self._filters.winner)
            seats = archive.column("winner")
            rows = [
                row
                for row in rows
                if seats[row] and players[row].split(BETWEEN)[int(seats[row])] in wanted
            ]
        return rows

    def _person(self, people: "_People", text: str) -> set[str]:
        if not (spellings := people.meant_by(tidy(text))):
            self.remarks.append(Message("find.nobody", name=text[:80]))
        return spellings


def _period(text: str) -> str:
    """A day, a month or a year, as the ISO dates in it begin."""
    if re.fullmatch(r"[0-9]{4}(-(0[1-9]|1[0-2]))?", text):
        return text
    return date_from(text).isoformat()


def _copies(archive: Archive) -> set[int]:
    """Of copies, the one that has come furthest is the game itself, and of equals the first."""
    ids, likenesses = archive.column("id"), archive.column("likeness")
    lengths = list(map(int, archive.column("length")))
    order = sorted(range(len(archive)), key=lengths.__getitem__, reverse=True)
    return {order[at] for at in further_copies((ids[row], likenesses[row]) for row in order)}


class _People:
    """The players of an archive as standings know them. An entrant is spelled as in its column."""

    def __init__(self, column: list[str]) -> None:
        from ..store.contacts import load_address_book
        from .results import identities

        tables = [table.split(BETWEEN) for table in dict.fromkeys(column)]
        spellings = dict.fromkeys(entrant for table in tables for entrant in table)
        self._entrants = {one: _entrant(one) for one in spellings}
        mailboxes = {one: mail and address_key(mail) for one, (_, mail) in self._entrants.items()}
        # A table tells people apart only where some share an address or just some have one.
        # Leaving the others out keeps a large club's search quick.
        telling = [
            tuple(map(self._entrants.__getitem__, table))
            for table in tables
            if (found := {*map(mailboxes.__getitem__, table)}) != {None}
            and (None in found or len(found) < len(table))
        ]
        self._book = load_address_book()
        alone = [(entrant,) for entrant in self._entrants.values()]
        self._key_of = identities([*alone, *telling], self._book, ()).key_of

    def meant_by(self, text: str) -> set[str]:
        """Every spelling of whoever has this name or address, or alone has this first name."""
        name, address, _ = player_from(text)
        if address:
            found = self._at(address)
            named = [entrant for entrant in found if folded(entrant[0]) == folded(name)]
            found = found if ADDRESS.fullmatch(text) else named or found
        else:
            found = self._called(name)
            if not found:
                names = fitting(name, dict.fromkeys(name for name, _ in self._key_of))
                found = [entrant for full in names for entrant in self._called(full)]
                if len(names) > 1 and len({self._key_of[entrant] for entrant in found}) > 1:
                    choices = listed(sorted(names)[:8], either=True)
                    raise UsageError(Message("find.which-player", name=name, choices=choices))
        keys = {self._key_of[entrant] for entrant in found}
        return {one for one, entrant in self._entrants.items() if self._key_of[entrant] in keys}

    def _at(self, address: str) -> list[tuple[str, str | None]]:
        people = self._book.sharing(address)
        mailboxes = {*map(address_key, people[0].addresses if len(people) == 1 else [address])}
        return [one for one in self._key_of if one[1] and address_key(one[1]) in mailboxes]

    def _called(self, name: str) -> list[tuple[str, str | None]]:
        """In the records, or else in the address book."""
        found = [entrant for entrant in self._key_of if folded(entrant[0]) == folded(name)]
        known = (person.addresses[0] for person in self._book.by_name(name))
        return found + [
            entrant
            for address in known
            if len(self._book.sharing(address)) == 1
            for entrant in self._at(address)
        ]


def _entrant(spelling: str) -> tuple[str, str | None]:
    name, _, address = spelling.partition(WITHIN)
    return name, address or None


def listing(archive: Archive, rows: Iterable[int], language: Language) -> Iterator[str]:
    """A line for each game, which starts with what `show` needs to find it."""

    @cache
    def standing(stored: str) -> str:
        return " ".join(language(Message.restored(one)) for one in json.loads(stored))

    @cache
    def length(count: int) -> str:
        return language(dice(count))

    names = ("number", "id", "date", "players", "seats", "state")
    numbers, ids, dates, players, seats, states = map(archive.column, names)
    addresses = re.compile(f"{WITHIN}[^{BETWEEN}]*")
    for row in rows:
        file, number = archive.file(row), numbers[row]
        parts = (
            f"{file} --game {number}" if number else file,
            ids[row] and f"({ids[row]})",
            dates[row],
            f"{addresses.sub('', players[row]).replace(BETWEEN, ', ')}; {length(len(seats[row]))}.",
            standing(states[row]),
        )
        yield "  ".join(filter(None, parts))


def next_move_lines(moves: list[NextMove], language: Language) -> list[str]:
    from ..analysis.explanations import in_words
    from ..draw.text import padded, width_of

    heads = (Message("find.die"), Message("find.games"), Message("find.wins"), "%")
    table: list[tuple[Text, ...]] = [heads]
    for move, games, wins in moves:
        (die,) = parse_typed(move)
        assert isinstance(die, Move)
        table.append((in_words(die), str(games), str(wins), str(round(100 * wins / games))))
    cells = [[*map(language, row)] for row in table]
    widths = [max(map(width_of, column)) for column in zip(*cells, strict=True)]
    return [
        padded(die, widths[0]) + "".join(map(str.rjust, figures, (w + 3 for w in widths[1:])))
        for die, *figures in cells
    ]


def as_csv(rows: Iterable[dict[str, Any]]) -> str:
    """With a heading from the first row's keys."""
    from ..draw.standings import no_formula

    def cell(key: str, value: Any) -> object:
        if isinstance(value, dict):
            value = [f"{name}={text}" for name, text in value.items()]
        if isinstance(value, list):
            parts = (part["code"] if isinstance(part, dict) else part for part in value)
            value = (" " if key in ("moves", "legal") else "; ").join(parts)
        if isinstance(value, bool):
            return json.dumps(value)
        return no_formula(printable(value)) if isinstance(value, str) else value

    output = io.StringIO()
    writer = csv.writer(output, quoting=csv.QUOTE_NONNUMERIC)
    for count, row in enumerate(rows):
        if not count:
            writer.writerow(row)
        writer.writerow([cell(*item) for item in row.items()])
    return output.getvalue()
