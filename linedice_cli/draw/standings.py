"""Standings as data, and as a screen, a spreadsheet or a page."""

import csv
import io
import json
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import count
from typing import Any, Literal, NamedTuple

from ..i18n import ENGLISH, Language, Message, Text, sentences
from ..notation.parsed import Ruling
from ..rules.game import folded
from .text import COLUMNS, padded, printable, width_of, wrapped
from .web import rendered

Ranking = Literal["points", "rating"]
MOST_IN_CROSS_TABLE = 40
_MOST_SIDE_BY_SIDE = 3
"""Results in one cell of it."""


class Row(NamedTuple):
    key: str
    """Who this is, however records spell them. Not for showing."""
    place: int
    name: str
    address: str | None
    games: int
    wins: int
    points: int
    """One for each win, and for a bye those of a round."""
    sonneborn_berger: int
    rating: float
    wins_by_ending: dict[str, int]

    @property
    def share(self) -> float:
        return self.wins / self.games if self.games else 0.0


class Meeting(NamedTuple):
    """A finished or an open game among the people of the table."""

    rows: tuple[int, ...]
    """Each seat's row, counted from 0."""
    winner: int | None
    """The row that it counts for. None if it is open or void."""
    is_forfeit: bool
    round: str
    date: str
    file: str
    number: int
    ruling: Ruling | None = None

    @property
    def is_open(self) -> bool:
        return self.winner is None and not self.ruling

    def mark(self, row: int) -> str:
        """What a cross-table shows in this row."""
        if self.ruling:
            return "*" if self.winner is None else f"{row == self.winner:d}*"
        if self.winner is None:
            return "?"
        return ("-+" if self.is_forfeit else "01")[row == self.winner]


class LeftOut(NamedTuple):
    file: str
    number: int
    kind: str
    """`unreadable`, `invalid`, `unfinished`, `cancelled`, `void`, `invitation`, `disagrees` or
    `same-player`."""
    reason: Text
    is_waiting: bool = False
    """For an earlier round to end. Only programs are told of such a game."""


class Standings(NamedTuple):
    event: str | None
    """The one that was asked for."""
    common_event: str | None
    """The one that all the games belong to."""
    by: Ranking
    rows: list[Row]
    meetings: list[Meeting]
    """By date."""
    endings: dict[str, int]
    left_out: list[LeftOut]
    copies: int
    other_events: int
    unused_aliases: list[str]
    lookalikes: int = 0
    """Counted games that are like another in all but their id."""

    @property
    def ruled(self) -> list[Meeting]:
        return [meeting for meeting in self.meetings if meeting.ruling]

    @property
    def has_cross_table(self) -> bool:
        return bool(self.meetings) and len(self.rows) <= MOST_IN_CROSS_TABLE

    def title(self) -> Message:
        if event := self.common_event or self.event:
            return Message("standings.title-of-event", event=event)
        return Message("standings.title")

    def headings(self) -> tuple[Message, ...]:
        games, rating = Message("standings.games"), Message("standings.rating")
        if self.by == "points":
            return games, Message("standings.points"), Message("standings.tie-break")
        return games, Message("standings.wins"), Message("standings.share"), rating

    def figures(self, row: Row) -> tuple[Text, ...]:
        if self.by == "points":
            return str(row.games), str(row.points), str(row.sonneborn_berger)
        is_rated = bool(row.rating)
        rating = Message("standings.decimal", value=round(row.rating, 1) + 0) if is_rated else "-"
        return str(row.games), str(row.wins), f"{row.share:.0%}" if row.games else "-", rating

    def summary(self) -> list[Message]:
        lines = [Message("standings.counted", count=sum(self.endings.values()))]
        lines += [_ended(*pair) for pair in (+Counter(self.endings)).most_common()]
        names = told_apart(self.rows)
        with_bye = (n for n, row in zip(names, self.rows, strict=True) if row.points > row.wins)
        if self.by == "points" and (byes := tuple(with_bye)):
            lines.append(Message("standings.byes", names=byes))
        return lines

    def key(self) -> list[Message]:
        """What the marks of the cross-table mean."""
        ruled = [Message("standings.marks-ruling")] if self.ruled else []
        return [Message("standings.marks"), *ruled]

    def cross_table(self) -> dict[tuple[int, int], list[Meeting]]:
        """The games of each row against each other. Two who lost to a third have no result."""
        cells = defaultdict(list)
        for meeting in self.meetings:
            for row in meeting.rows:
                for other in meeting.rows:
                    if row != other and meeting.winner in (row, other, None):
                        cells[row, other].append(meeting)
        return cells

    def by_round(self, *, is_open: bool) -> list[tuple[str, list[Meeting]]]:
        rounds = defaultdict(list)
        for meeting in self.meetings:
            if meeting.is_open == is_open:
                rounds[meeting.round].append(meeting)
        # By length first, so that round 10 comes after round 9.
        return sorted(rounds.items(), key=lambda item: (len(item[0]), item[0]))


def _ended(ending: str, count: int) -> Message:
    return {
        "last-standing": Message("standings.ended-last-standing", count=count),
        "loop": Message("standings.ended-loop", count=count),
        "sabotage": Message("standings.ended-sabotage", count=count),
        "resignation": Message("standings.ended-resignation", count=count),
        "forfeit": Message("standings.ended-forfeit", count=count),
        "unrecorded": Message("standings.ended-unrecorded", count=count),
    }[ending]


def told_apart(rows: Sequence[Row]) -> list[str]:
    """The names with no address in them. Namesakes get numbers that results do not change."""
    names = [without_addresses(row.name) for row in rows]
    taken = Counter(map(folded, names))
    for index in sorted(range(len(rows)), key=lambda index: rows[index].key):
        if taken[folded(names[index])] > 1:
            numbered = (f"{names[index]} ({number})" for number in count(1))
            names[index] = next(name for name in numbered if not taken[folded(name)])
            taken[folded(names[index])] = 1
    return names


def without_addresses(text: str) -> str:
    """`ann@...` for `ann@example.org`."""
    return re.sub(r"(?<=\S)@[\w-]+(?:\.[\w-]+)+", "@...", text) if "@" in text else text


def pairing_text(meeting: Meeting, names: Sequence[str]) -> Text:
    """`Ann - Bob` for an open game, and who beat whom for a finished one."""
    if meeting.winner is None:
        players = " - ".join(names[row] for row in meeting.rows)
        return Message("standings.void", players=players) if meeting.ruling else players
    winner = names[meeting.winner]
    losers = tuple(names[row] for row in meeting.rows if row != meeting.winner)
    if meeting.ruling:
        return Message("standings.awarded", winner=winner, losers=losers)
    if meeting.is_forfeit:
        return Message("standings.won-by-forfeit", winner=winner, losers=losers)
    return Message("standings.beat", winner=winner, losers=losers)


# Standings for programs and spreadsheets.
#
# Unless a ranking was asked for, these keep the order and the columns that programs rely on.


_ENDINGS_ON_THE_TABLE = ("loop", "resignation", "sabotage", "last-standing")
_COLUMNS = ("name", "address", "games", "wins", "share", "rating")
_LEAGUE_COLUMNS = ("place", "points", "sonneborn_berger")
FORMULA_STARTS = tuple("=+-@＝＋－＠")


def as_csv(table: Standings, *, is_ranked: bool) -> str:
    endings = table.endings if is_ranked else _ENDINGS_ON_THE_TABLE
    added = _LEAGUE_COLUMNS if is_ranked else ()
    output = io.StringIO()
    writer = csv.writer(output, quoting=csv.QUOTE_NONNUMERIC)
    writer.writerow([*_COLUMNS, *(f"wins_{ending}" for ending in endings), *added])
    for row in _rows(table, is_ranked):
        texts = no_formula(row.name), no_formula(row.address or "")
        figures = row.games, row.wins, round(row.share, 4), round(row.rating, 2)
        wins = (row.wins_by_ending[ending] for ending in endings)
        writer.writerow([*texts, *figures, *wins, *(getattr(row, column) for column in added)])
    return output.getvalue()


def no_formula(text: str) -> str:
    """A spreadsheet runs a cell that begins with one of these, even in quotes."""
    return "'" + text if text.startswith(FORMULA_STARTS) else text


def as_json(table: Standings, *, is_ranked: bool) -> str:
    endings = [e for e, n in table.endings.items() if is_ranked or n or e in _ENDINGS_ON_THE_TABLE]

    def player(row: Row) -> dict[str, Any]:
        return {
            "name": row.name,
            "address": row.address,
            "games": row.games,
            "wins": row.wins,
            "rating": round(row.rating, 2),
            "wins_by_ending": {ending: row.wins_by_ending[ending] for ending in endings},
            "share": round(row.share, 4),
        } | {column: getattr(row, column) for column in _LEAGUE_COLUMNS if is_ranked}

    facts = {
        "event": table.event,
        "games": sum(table.endings.values()),
        "players": [player(row) for row in _rows(table, is_ranked)],
        "endings": {ending: table.endings[ending] for ending in endings},
        "not_counted": [
            {"file": file, "index": number, "kind": kind, "reason": ENGLISH(reason)}
            for file, number, kind, reason, _ in table.left_out
        ],
        "further_copies": table.copies,
        "other_events": table.other_events,
    }
    return json.dumps(facts) + "\n"


def _rows(table: Standings, is_ranked: bool) -> list[Row]:
    if is_ranked:
        return table.rows
    return sorted((row for row in table.rows if row.games), key=lambda row: (-row.rating, row.name))


# Standings as lines of text: for a terminal, or narrow for a mail on a phone.


_NARROW = 36
_KINDS = {
    "unreadable": Message("standings.kind-unreadable"),
    "invalid": Message("standings.kind-invalid"),
    "unfinished": Message("standings.kind-unfinished"),
    "cancelled": Message("standings.kind-cancelled"),
    "void": Message("standings.kind-void"),
    "invitation": Message("standings.kind-invitation"),
    "disagrees": Message("standings.kind-disagrees"),
    "same-player": Message("standings.kind-same-player"),
}


def screen_lines(table: Standings, language: Language) -> list[str]:
    twins = Counter(folded(row.name) for row in table.rows)
    names = [
        printable(f"{name} <{address}>" if address and twins[folded(name)] > 1 else name)
        for name, address in ((row.name, row.address) for row in table.rows)
    ]
    lines = _ranking(table, names, language)
    is_league = table.by == "points"
    if is_league and table.has_cross_table:
        lines += _cross_table(table, names)
        lines += wrapped(language(sentences(*table.key())))
    if is_league and (rounds := table.by_round(is_open=True)):
        lines += ["", language(Message("standings.open-games-heading"))]
        lines += _open_games(rounds, names, language)
    if table.ruled:
        lines += ["", language(Message("standings.rulings-heading"))]
        lines += _rulings(table, names, language)
    notes = [*table.summary(), *skipped(table)]
    if is_league:
        notes.insert(0, Message("standings.about-points"))
    lines += ["", *(line for note in notes for line in wrapped(language(note)))]
    if omitted := not_counted(table, with_open=not is_league):
        lines += ["", language(Message("standings.not-counted"))]
        lines += [part for line in omitted for part in _item(line, language)]
    return [printable(line) for line in lines]


def narrow_lines(table: Standings, language: Language) -> list[str]:
    """For members: no addresses or files, and no columns, which a mail's font would shift."""
    lines = [without_addresses(language(table.title())), ""]
    names = told_apart(table.rows)
    for row, name in zip(table.rows, names, strict=True):
        games = Message("count.games", count=row.games)
        score: Text = Message("standings.count-points", count=row.points)
        if table.by == "rating":
            score = Message("standings.rated", rating=table.figures(row)[-1])
        lines.append(f"{row.place}. {name}: {language(score)}, {language(games)}")
    lines += ["", language(table.summary()[0])]
    lines += [language(pairing_text(meeting, names)) for meeting in table.ruled]
    return [part for line in lines for part in wrapped(printable(line), _NARROW, hanging="   ")]


def skipped(table: Standings) -> Iterator[Message]:
    if table.copies:
        yield Message("standings.copies-skipped", count=table.copies)
    if table.lookalikes:
        yield Message("standings.lookalikes", count=table.lookalikes)
    if table.other_events:
        yield Message("standings.other-events-skipped", count=table.other_events)


def not_counted(table: Standings, *, with_open: bool = True) -> list[Message]:
    return [
        Message("standings.left-out", file=file, number=number, kind=_KINDS[kind], reason=reason)
        for file, number, kind, reason, is_waiting in table.left_out
        if not is_waiting and (with_open or kind != "unfinished")
    ]


def _ranking(table: Standings, names: list[str], language: Language) -> list[str]:
    cells = [("", language(Message("standings.player")), [*map(language, table.headings())])]
    cells += [
        (str(row.place), name, [*map(language, table.figures(row))])
        for name, row in zip(names, table.rows, strict=True)
    ]
    width = max(width_of(name) for _, name, _ in cells)
    each = max(8, *(len(heading) + 2 for heading in cells[0][2]))
    return [
        f"{place:>3}  {padded(name, width)}{''.join(figure.rjust(each) for figure in figures)}"
        for place, name, figures in cells
    ]


def _cross_table(table: Standings, names: list[str]) -> Iterator[str]:
    """In as many blocks as the screen's width calls for."""
    cells = {pair: _marks(games, pair[0]) for pair, games in table.cross_table().items()}
    cells |= {(row, row): "x" for row in range(len(names))}
    width, each = max(map(width_of, names)), 1 + max(2, *map(len, cells.values()))
    at_once = max(4, (COLUMNS - 5 - width) // each)
    for start in range(0, len(names), at_once):
        others = range(start, min(start + at_once, len(names)))
        yield ""
        yield " " * (5 + width) + "".join(f"{other + 1:>{each}}" for other in others)
        for row, name in enumerate(names):
            marks = "".join(cells.get((row, other), ".").rjust(each) for other in others)
            yield f"{row + 1:>3}  {padded(name, width)}{marks}"


def _marks(games: list[Meeting], row: int) -> str:
    if len(games) <= _MOST_SIDE_BY_SIDE:
        return "".join(game.mark(row) for game in games)
    won = [game.winner == row for game in games if game.winner is not None]
    return f"{sum(won)}:{len(won) - sum(won)}"


def _open_games(
    rounds: list[tuple[str, list[Meeting]]], names: Sequence[str], language: Language
) -> Iterator[str]:
    for number, meetings in rounds:
        for meeting in meetings:
            pairing = pairing_text(meeting, names)
            line = Message("standings.in-round", round=number, game=pairing) if number else pairing
            yield from _item(line, language)


def _rulings(table: Standings, names: Sequence[str], language: Language) -> Iterator[str]:
    for meeting in table.ruled:
        reason = meeting.ruling and meeting.ruling.reason
        why = Message("ruling.reason", reason=reason) if reason else None
        line = sentences(Message("standings.sentence", text=pairing_text(meeting, names)), why)
        yield from _item(line, language)


def _item(text: Text, language: Language) -> list[str]:
    return wrapped(printable(language(text)), indent="  ", hanging="  ")


# Standings as a page to publish: no addresses, no files, and no reasons from the parser.


MARK = '<main id="linedice-standings">'
"""By this we know a page that we may replace."""


def standings_page(
    table: Standings, language: Language, replays: Mapping[Meeting, str] | None = None
) -> str:
    """A site's page lists the results, and `replays` has the links of those that have one."""
    names = told_apart(table.rows)
    widest = [1] * len(names)
    for (_, column), games in table.cross_table().items() if table.has_cross_table else ():
        widest[column] = max(widest[column], min(len(games), _MOST_SIDE_BY_SIDE))

    def public(text: Text) -> str:
        return without_addresses(language(text))

    return rendered(
        "standings.html",
        language,
        title=public(table.title()),
        mark=MARK,
        table=table,
        names=names,
        replays=replays or {},
        is_site=replays is not None,
        shows_games=replays is not None or table.by == "points",
        cross_table_width=sum(widest),
        notes=[*table.summary(), *_omissions(table)],
        public=public,
        pairing=lambda meeting: public(pairing_text(meeting, names)),
    )


def _omissions(table: Standings) -> Iterator[Message]:
    kinds = Counter(one.kind for one in table.left_out if not one.is_waiting)
    if count := kinds.pop("unfinished", 0):
        yield Message("standings.count-open", count=count)
    if count := kinds.pop("cancelled", 0):
        yield Message("standings.count-cancelled", count=count)
    # Void games are listed with their reasons, and invitations are not the club's games.
    del kinds["void"], kinds["invitation"]
    if count := kinds.total():
        yield Message("standings.count-faulty", count=count)
