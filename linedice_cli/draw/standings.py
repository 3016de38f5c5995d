"""Standings as data, and as a screen, a spreadsheet or a page."""

import csv
import io
import json
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import count
from typing import Any, Literal, NamedTuple

from ..i18n import ENGLISH, Language, Message, Text
from ..rules.game import folded
from .text import COLUMNS, padded, printable, width_of, wrapped
from .web import escaped, web_page

# Standings as data, and what screens and pages both say about them.


Ranking = Literal["points", "rating"]
MOST_IN_CROSS_TABLE = 40

_ENDINGS = {
    "loop": Message("standings.ending-loop"),
    "resignation": Message("standings.ending-resignation"),
    "sabotage": Message("standings.ending-sabotage"),
    "last-standing": Message("standings.ending-last-standing"),
    "forfeit": Message("standings.ending-forfeit"),
    "unrecorded": Message("standings.ending-unrecorded"),
}


class Row(NamedTuple):
    key: str
    """Who this is, however records spell them. Not for showing."""
    place: int
    name: str
    address: str | None
    games: int
    wins: int
    points: int
    """One for each win and each bye."""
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
    """The winner's row."""
    is_forfeit: bool
    round: str
    date: str
    file: str
    number: int

    def mark(self, row: int) -> str:
        """What a cross-table shows in this row."""
        if self.winner is None:
            return "?"
        return ("-+" if self.is_forfeit else "01")[row == self.winner]


class LeftOut(NamedTuple):
    file: str
    number: int
    kind: str
    """`unreadable`, `invalid`, `unfinished`, `cancelled`, `disagrees` or `same-player`."""
    reason: Text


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
            return games, Message("standings.points"), Message("standings.tie-break"), rating
        return games, Message("standings.wins"), Message("standings.share"), rating

    def figures(self, row: Row) -> tuple[Text, ...]:
        is_rated = bool(row.rating)
        rating = Message("standings.decimal", value=round(row.rating, 1) + 0) if is_rated else "-"
        if self.by == "points":
            return str(row.games), str(row.points), str(row.sonneborn_berger), rating
        return str(row.games), str(row.wins), f"{row.share:.0%}" if row.games else "-", rating

    def summary(self) -> list[Message]:
        lines = [Message("standings.counted", count=sum(self.endings.values()))]
        if ended := tuple(
            Message("standings.ending-count", ending=_ENDINGS[ending], number=number)
            for ending, number in self.endings.items()
            if number
        ):
            lines.append(Message("standings.endings", endings=ended))
        names = told_apart(self.rows)
        with_bye = (n for n, row in zip(names, self.rows, strict=True) if row.points > row.wins)
        if self.by == "points" and (byes := tuple(with_bye)):
            lines.append(Message("standings.byes", names=byes))
        return lines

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
            if (meeting.winner is None) == is_open:
                rounds[meeting.round].append(meeting)
        # By length first, so that round 10 comes after round 9.
        return sorted(rounds.items(), key=lambda item: (len(item[0]), item[0]))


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
        return " - ".join(names[row] for row in meeting.rows)
    winner = names[meeting.winner]
    losers = tuple(names[row] for row in meeting.rows if row != meeting.winner)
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
            for file, number, kind, reason in table.left_out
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
        lines += wrapped(language(Message("standings.marks")))
    if is_league and (rounds := table.by_round(is_open=True)):
        lines += ["", language(Message("standings.open-games-heading"))]
        lines += _open_games(rounds, names, language)
    notes = [*table.summary(), *skipped(table)]
    if is_league:
        notes.insert(0, Message("standings.about-points"))
    lines += ["", *(line for note in notes for line in wrapped(language(note)))]
    if omitted := not_counted(table, with_open=not is_league):
        lines += ["", language(Message("standings.not-counted"))]
        lines += [f"  {language(line)}" for line in omitted]
    return [printable(line) for line in lines]


def narrow_lines(table: Standings, language: Language) -> list[str]:
    """For members: no addresses or files, and no columns, which a mail's font would shift."""
    lines = [without_addresses(language(table.title())), ""]
    for row, name in zip(table.rows, told_apart(table.rows), strict=True):
        games = Message("count.games", count=row.games)
        score: Text = Message("standings.count-points", count=row.points)
        if table.by == "rating":
            score = Message("standings.rated", rating=table.figures(row)[-1])
        lines.append(f"{row.place}. {name}: {language(score)}, {language(games)}")
    lines += ["", language(table.summary()[0])]
    return [part for line in lines for part in wrapped(printable(line), _NARROW, hanging="   ")]


def skipped(table: Standings) -> Iterator[Message]:
    if table.copies:
        yield Message("standings.copies-skipped", count=table.copies)
    if table.other_events:
        yield Message("standings.other-events-skipped", count=table.other_events)


def not_counted(table: Standings, *, with_open: bool = True) -> list[Message]:
    return [
        Message("standings.left-out", file=file, number=number, kind=_KINDS[kind], reason=reason)
        for file, number, kind, reason in table.left_out
        if with_open or kind != "unfinished"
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
    if len(games) <= 3:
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
            yield f"  {language(line)}"


# Standings as a page to publish: no addresses, no files, and no reasons from the parser.


MARK = '<main id="linedice-standings">'
"""By this we know a page that we may replace."""

_COLUMNS_ON_A_PHONE = 12
_STYLE = """
main { max-width: 40em; } h2 { margin: 24px 0 8px; } h3 { font-size: 1em; margin: 12px 0 4px; }
a { color: var(--accent); }
td, th { text-align: right; padding: 6px 4px; font-variant-numeric: tabular-nums; }
thead th { font-size: .75em; color: var(--quiet); white-space: nowrap; }
#ranking { width: 100%; }
#ranking :is(td, th):nth-child(2) { text-align: left; width: 100%; overflow-wrap: anywhere; }
#ranking td:not(:nth-child(2)) { white-space: nowrap; }
#ranking.points td:nth-child(4), #ranking.rating td:nth-child(6) { font-weight: bold; }
.wide { overflow-x: auto; }
#cross { font-size: .85em; border-collapse: separate; border-spacing: 0; }
#cross td, #cross thead th { text-align: center; padding: 0; min-width: 28px; height: 32px; }
#cross td { border-left: 1px solid var(--rule); }
#cross a { display: inline-block; min-width: 24px; line-height: 32px; font-weight: bold; }
#cross tr > :first-child { position: sticky; left: 0; background: var(--paper); }
#cross tbody th { text-align: left; font-weight: normal; padding: 2px 4px 2px 0; }
#cross tbody th div { width: max-content; max-width: 32vw; overflow-wrap: anywhere; }
#cross .self { background: var(--rule); }
ul { list-style: none; margin: 0; padding: 0; columns: 16em; }
li { padding: 3px 0; overflow-wrap: anywhere; break-inside: avoid; }
li:has(a) { padding: 0; } li a { display: block; padding: 11px 0; }
@media (max-width: 420px) {
  #ranking { font-size: .94em; } #ranking :is(td, th) { padding: 6px 3px; }
  #ranking.points tr > :nth-child(5) { padding-left: 10px; }
  #cross { width: 100%; } #cross tbody th { width: 100%; }
  #cross tbody th div { width: 0; min-width: max(100%, 76px); max-width: none; overflow: hidden;
                        white-space: nowrap; text-overflow: ellipsis; }
  #cross td, #cross thead th, #cross a { min-width: min(28px, 200px / var(--columns)); }
  #cross thead th { font-weight: normal; }
  #ranking thead th { font-weight: normal; }
  #ranking.points tr > :nth-child(6), #ranking.rating tr > :nth-child(5), .points ~ .on-rating {
    display: none; }
}
.note { font-size: .85em; color: var(--quiet); }
"""


def standings_page(
    table: Standings, language: Language, replays: Mapping[Meeting, str] | None = None
) -> str:
    """`replays` has the link to each finished game's page."""
    page = _Page(table, language, replays or {})
    title = without_addresses(language(table.title()))
    return web_page(title, "\n".join([MARK, *page.parts(), "</main>"]), _STYLE, language=language)


class _Page:
    def __init__(self, table: Standings, language: Language, replays: Mapping[Meeting, str]):
        self._table, self._language, self._replays = table, language, replays
        self._names = told_apart(table.rows)

    def parts(self) -> Iterator[str]:
        table = self._table
        is_league = table.by == "points"
        yield from self._ranking()
        if is_league:
            yield self._note(Message("standings.about-points"))
        yield f'<div class="on-rating">{self._note(Message("standings.about-rating"))}</div>'
        if table.has_cross_table and (is_league or self._replays):
            yield from self._cross_table()
        if is_league or self._replays:
            yield from self._games(Message("standings.open-games"), is_open=True)
        if self._replays:
            yield from self._games(Message("standings.results"), is_open=False)
        yield self._note(*table.summary(), *self._omissions())

    def _ranking(self) -> Iterator[str]:
        table = self._table
        yield f'<table id="ranking" class="{table.by}">'
        yield self._head(["", Message("standings.player"), *table.headings()])
        for row, name in zip(table.rows, self._names, strict=True):
            cells = (self._tag("td", text) for text in (str(row.place), name, *table.figures(row)))
            yield f"<tr>{''.join(cells)}</tr>"
        yield "</tbody></table>"

    def _cross_table(self) -> Iterator[str]:
        cells, rows = self._table.cross_table(), range(len(self._names))
        yield self._tag("h2", Message("standings.cross-table"))
        columns = f"--columns: {min(len(rows), _COLUMNS_ON_A_PHONE)}"
        yield f'<div class="wide" tabindex="0"><table id="cross" style="{columns}">'
        yield self._head(["", *(str(row + 1) for row in rows)])
        for row, name in enumerate(self._names):
            yield f'<tr><th scope="row"><div>{row + 1}&nbsp;{escaped(name)}</div></th>'
            for other in rows:
                games = cells.get((row, other), [])
                marks = " ".join(self._linked(game, game.mark(row)) for game in games)
                yield '<td class="self"></td>' if row == other else f"<td>{marks}</td>"
            yield "</tr>"
        yield "</tbody></table></div>"
        tap = [Message("standings.tap-a-result")] if self._replays else []
        yield self._note(Message("standings.marks"), *tap)

    def _games(self, heading: Message, *, is_open: bool) -> Iterator[str]:
        rounds = self._table.by_round(is_open=is_open)
        if rounds:
            yield self._tag("h2", heading)
        for number, meetings in rounds:
            if number:
                yield self._tag("h3", Message("standings.round", round=number))
            yield "<ul>"
            for meeting in meetings:
                yield f"<li>{self._linked(meeting, pairing_text(meeting, self._names))}</li>"
            yield "</ul>"

    def _omissions(self) -> Iterator[Message]:
        kinds = Counter(one.kind for one in self._table.left_out)
        if count := kinds.pop("unfinished", 0):
            yield Message("standings.count-open", count=count)
        if count := kinds.pop("cancelled", 0):
            yield Message("standings.count-cancelled", count=count)
        if count := kinds.total():
            yield Message("standings.count-faulty", count=count)

    def _linked(self, meeting: Meeting, text: Text) -> str:
        if meeting not in self._replays:
            return self._html(text)
        title = self._html(pairing_text(meeting, self._names))
        return f'<a href="{self._replays[meeting]}" title="{title}">{self._html(text)}</a>'

    def _head(self, headings: Iterable[Text]) -> str:
        cells = "".join(f'<th scope="col">{self._html(text)}</th>' for text in headings)
        return f"<thead><tr>{cells}</tr></thead><tbody>"

    def _note(self, *sentences: Text) -> str:
        return f'<p class="note">{"<br>".join(map(self._html, sentences))}</p>'

    def _tag(self, tag: str, text: Text) -> str:
        return f"<{tag}>{self._html(text)}</{tag}>"

    def _html(self, text: Text) -> str:
        return escaped(without_addresses(self._language(text)))
