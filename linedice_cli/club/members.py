"""A club's members from a spreadsheet, and back into one."""

import csv
import io
import re
import unicodedata
from collections import Counter
from collections.abc import Iterable
from functools import cache
from itertools import combinations
from typing import NamedTuple

from ..addresses import address_key
from ..draw.standings import FORMULA_STARTS, no_formula
from ..errors import LineDiceError, about_file
from ..games.creation import ADDRESS
from ..i18n import Message, Text, known_languages, listed
from ..notation.text import control_character, tidy
from ..rules.game import NAME_LIMIT, folded
from ..store.contacts import Person
from .spreadsheet import UNWORKED, Worksheet, worksheets

# Each is matched against a heading's letters and digits alone, in lower case.
_MAIL = "(?:primary|haupt|private?|home|work|contact|kontakt|member|player)?e?mails?"
_HEADINGS = {
    "name": "(?:full|display|voller|vollstandiger|anzeige|angezeigter|players?|members?|spieler"
    "|mitglieds|teilnehmer)?name[ns]?|vor(?:name)?(?:und|u)?(?:nach|zu)name|namevorname"
    "|firstandlastname|nachnamevorname|vornamename",
    "person": "players?|members?|person|participants?|(?:spieler|teilnehmer)(?:in|innen)?"
    "|mitglied(?:er)?|nickname|spitzname",
    "first": "first(?:names?)?|givennames?|forenames?|vornamen?|rufname",
    "middle": "middlename|additionalname|zweitervorname|weiterevornamen",
    "last": "last(?:name)?|familyname|surname|nachname|familienname|zuname",
    "mail": rf"{_MAIL}\d*(?:add?ress(?:es?|en)?|adr|value|wert|privat|private|home|work)?\d*",
    "address": "add?ress(?:es?|en)?|contact|kontakt",
    "language": "(?:preferred)?lang(?:uage)?(?:code)?|locale|(?:bevorzugte)?sprache|sprachcode",
}
_ROWS_ABOVE_HEADINGS = 50
_MOST_ADDRESS_COLUMNS = 6
_MOST_ROWS_NAMED = 10
_UNWORKED = Message("members.formula-without-value")


class Columns(NamedTuple):
    """Each counted from 0."""

    addresses: tuple[int, ...]
    name: int | None = None
    first: int | None = None
    middle: int | None = None
    last: int | None = None
    language: int | None = None
    heading_row: int | None = None
    is_guess: bool = False
    """Whether other columns could have held the names too."""

    @property
    def names(self) -> list[int]:
        return [c for c in (self.name, self.first, self.middle, self.last) if c is not None]


def columns_of(rows: list[list[str]]) -> Columns:
    """By their headings, and by what they hold where the headings do not tell."""
    heading_row = _heading_row(rows)
    headed: dict[str, list[int]] = {}
    for column, cell in enumerate([] if heading_row is None else rows[heading_row]):
        headed.setdefault(_meaning(cell), []).append(column)
    filled = [row for row in rows[(heading_row or 0) :] if any("@" in cell for cell in row)]
    with_at = Counter(c for row in filled for c, cell in enumerate(row) if "@" in cell)
    valid = Counter(c for row in filled for c, cell in enumerate(row) if addresses_in(cell))
    _require_one_block(filled, sorted(valid), [] if heading_row is None else rows[heading_row])
    mail, postal = headed.get("mail", []), headed.get("address", [])
    addresses = [c for c in mail if with_at[c]] or [c for c in postal if with_at[c]]
    if not (addresses or mail):
        addresses = [column for column, _ in (valid or with_at).most_common(1)]
    if not (addresses := addresses or mail[:1] or postal[:1]):
        is_unworked = any(UNWORKED in cell for row in rows for cell in row)
        raise LineDiceError(_UNWORKED if is_unworked else Message("members.no-addresses"))

    first = {meaning: columns[0] for meaning, columns in headed.items()}
    if not first.keys() & {"name", "first", "last"} and "person" in first:
        first["name"] = first["person"]
    name, given, middle, last = map(first.get, ("name", "first", "middle", "last"))
    columns = Columns(
        tuple(addresses), name, given, middle, last, first.get("language"), heading_row
    )
    return columns if columns.names else _by_content(columns, filled)


def _require_one_block(rows: list[list[str]], mailed: list[int], headings: list[str]) -> None:
    """Two lists side by side would be read as one, whose members have second addresses."""

    def holds_names(column: int, mail: int) -> bool:
        cells = [_cell(row, column) for row in rows if addresses_in(_cell(row, mail))]
        names = sum(_could_be_a_name(cell) and not language_in(cell) for cell in cells)
        return 2 * names > len(cells)

    def is_headed_alike(left: int, right: int, name: int) -> bool:
        kinds = {
            _meaning(re.sub(r"\d+|\b\w$", "", _cell(headings, column)))
            for column in (name, name + right - left)
        }
        is_name_twice = len(kinds) == 1 and kinds <= {"name", "person", "first", "last"}
        return is_name_twice or _cell(headings, left) == _cell(headings, right)

    for left, right in combinations(mailed[:_MOST_ADDRESS_COLUMNS], 2):
        step = right - left
        if any(
            is_headed_alike(left, right, name)
            and holds_names(name, left)
            and holds_names(name + step, right)
            for name in range(max(0, left - step + 1), right)
        ):
            raise LineDiceError(Message("members.two-blocks"))


class Merit(NamedTuple):
    """How much some rows look like a list of members, with the weightiest sign first."""

    headings: int
    of_one_width: int
    with_address: int
    with_several_cells: int


def merit(rows: list[list[str]]) -> Merit:
    heading_row = _heading_row(rows)
    widths = Counter(len(row) for row in rows if any(map(addresses_in, row)))
    return Merit(
        0 if heading_row is None else sum(bool(_meaning(cell)) for cell in rows[heading_row]),
        max((count for width, count in widths.items() if width > 1), default=0),
        widths.total(),
        sum(len(row) > 1 for row in rows),
    )


def addresses_in(cell: str) -> tuple[str, ...]:
    """All of them, or none if the cell holds anything else. Google parts them by `:::`."""
    if "@" not in cell or len(cell) > 2000 or cell.startswith(UNWORKED):
        return ()
    if named := re.fullmatch(r"[^<>@,;\t|]*<([^<>]+)>", cell.strip()):
        cell = named[1]
    parts = re.split(r"[\s,;]+|:::", re.sub("(?i)mailto:", "", cell))
    found = tuple(part for part in parts if part)
    return found if all(map(_is_address, found)) else ()


def _is_address(text: str) -> bool:
    """Stricter than for a typed one: in a long list, nobody would notice `bob@example`."""
    local, _, domain = text.rpartition("@")
    is_domain = domain == "localhost" or re.fullmatch(r"(?:[\w-]+\.)+[\w-]{2,}", domain)
    return bool(
        ADDRESS.fullmatch(text) and text.isprintable() and is_domain and all(local.split("."))
    )


def language_in(cell: str) -> str | None:
    """The code for `de`, `de-AT`, `Deutsch`, `German` or `ger`."""
    word = re.split(r"[-_.]| ?\(", unicodedata.normalize("NFKC", cell).casefold())[0]
    fitting = {code for name, code in _language_names().items() if word and name.startswith(word)}
    return _language_names().get(word) or (fitting.pop() if len(fitting) == 1 else None)


@cache
def _language_names() -> dict[str, str]:
    from babel import Locale, UnknownLocaleError

    names = {"dt": "de"} | {code: code for code in known_languages()}
    for code in known_languages():
        for speaker in known_languages():
            try:
                names[str(Locale.parse(code).get_language_name(speaker)).casefold()] = code
            except (UnknownLocaleError, ValueError):
                continue
    return names


def _meaning(cell: str) -> str:
    if "@" in cell or len(cell) > 60:
        return ""
    bare = unicodedata.normalize("NFKD", re.sub(r"\(.*\)", "", cell).casefold())
    letters = re.sub("[^a-z0-9]", "", bare)
    return next((kind for kind, form in _HEADINGS.items() if re.fullmatch(form, letters)), "")


def _heading_row(rows: list[list[str]]) -> int | None:
    """The row with the most headings. One alone counts only above all addresses."""
    best, most, is_above = None, 0, True
    filled = [(index, row) for index, row in enumerate(rows) if any(row)]
    for index, row in filled[:_ROWS_ABOVE_HEADINGS]:
        if any(map(addresses_in, row)):
            is_above = False
            continue
        meanings = set(map(_meaning, row)) - {""}
        # `Members` alone is a title, and `Lang` alone a last name.
        is_other = meanings == {"language"} or (meanings == {"person"} and sum(map(bool, row)) == 1)
        if len(meanings) > max(most, 0 if is_above else 1) and not is_other:
            best, most = index, len(meanings)
    return best


def _by_content(columns: Columns, rows: list[list[str]]) -> Columns:
    wordy: dict[int, list[str]] = {}
    for column in range(max(map(len, rows), default=0)):
        cells = [row[column] for row in rows if column < len(row) and row[column]]
        if not cells or column in (*columns.addresses, columns.language):
            continue
        languages = sum(len(c) > 1 and bool(language_in(c)) for c in cells)
        if (
            columns.language is None
            and 2 * languages >= len(cells)
            and wordy
            or columns.language is None
            and languages == len(cells)
        ):
            columns = columns._replace(language=column)
        elif 2 * sum(map(_could_be_a_name, cells)) >= len(rows):
            wordy[column] = cells
    names = [column for column in wordy if column < columns.addresses[0]] or list(wordy)
    columns = columns._replace(is_guess=len(wordy) > 1)
    whole = [c for c in names if 2 * sum(" " in cell for cell in wordy[c]) > len(wordy[c])]
    if len(names) < 2 or whole[:1] == names[:1]:
        return columns._replace(name=names[0] if names else None)
    if len(names) == 2 and not whole:
        return columns._replace(first=names[0], last=names[1])
    raise LineDiceError(Message("members.names-unclear"))


def _could_be_a_name(cell: str) -> bool:
    """Not a number, a date, a membership code such as `M-017`, or a further address."""
    letters, digits = sum(map(str.isalpha, cell)), sum(map(str.isdigit, cell))
    return not addresses_in(cell) and (letters > digits or cell.startswith(("=", "'=", UNWORKED)))


_NOTHING = ("", "-", "--", "–", "—", "?", "n/a", "na", "null", "none")
_REMARK = (
    r"(?i)#|(?:total|sum|summe|gesamt\w*|anzahl|count|stand|as of|updated|source|quelle|notes?"
    r"|hinweis|export\w*|erstellt|created|generated|printed|page|seite|end of)"
    r"(?:$|\b.*[:\d])"
)
_TITLE = (
    r"(?i)\d|:|member|mitglied|club|klub|verein|list|line ?dice|turnier|tourn|spieler|player|cup"
)
# What is left of an umlaut that was saved in one encoding and read in another.
_GARBLED = r"\ufffd|Ã[\xa0-\xbfŸ„–œ]|[a-zA-Z][ŸŠ„”][a-z]{2}"
_FORMULA_ERROR = r"#(?:N/A|NV|NAME\?|(?:REF|BEZUG|VALUE|WERT|DIV/0)!)"


class Members(NamedTuple):
    people: list[Person]
    notes: list[Message]
    """What was passed over or assumed, for the user to check."""


class MembersError(LineDiceError):
    """A list of members has faulty rows. `faults` names each."""

    def __init__(self, faults: list[Message]) -> None:
        super().__init__(Message("members.faulty", count=len(faults)))
        self.faults = faults


def read_members(path: str) -> Members:
    """All of them, or an error that names every faulty row."""
    with about_file(path):
        sheets = worksheets(path, merit)
        sheets = [sheet for sheet in sheets if merit(sheet.rows).with_address] or sheets[:1]
        sheets.sort(key=lambda sheet: merit(sheet.rows).headings < 2)
        sheet = sheets[0] if sheets else Worksheet("", [])
        if sheet.hidden and not merit(sheet.rows).with_address:
            raise LineDiceError(Message("members.all-hidden"))
        members = _Reading([row and [*map(_cleaned, row)] for row in sheet.rows]).members()
    if sheet.hidden:
        numbers = [*map(str, sheet.hidden[:_MOST_ROWS_NAMED])]
        numbers += ["..."] * (len(sheet.hidden) > _MOST_ROWS_NAMED)
        members.notes.append(Message("members.hidden", count=len(sheet.hidden), rows=(*numbers,)))
    if others := tuple(other.name for other in sheets[1:]):
        members.notes.append(Message("members.other-sheets", sheet=sheet.name, others=others))
    return members


def members_csv(people: Iterable[Person]) -> str:
    """What `read_members` reads back. Several addresses share their cell."""
    output = io.StringIO()
    output.write("name,address,language\r\n")
    for name, addresses, language in people:
        cells = [no_formula(name), no_formula("; ".join(addresses)), language or ""]
        # A German Excel would begin a new cell, and maybe a formula, after a bare semicolon.
        is_bare = ";" not in "".join(cells)
        csv.writer(output, quoting=csv.QUOTE_MINIMAL if is_bare else csv.QUOTE_ALL).writerow(cells)
    return output.getvalue()


def _cleaned(cell: str) -> str:
    cell = tidy(re.sub("[\xad\u200e\u200f\u202a\u202c]", "", cell))
    return cell[1:] if cell.startswith("'") and cell[1:].startswith(FORMULA_STARTS) else cell


class _Reading:
    def __init__(self, rows: list[list[str]]) -> None:
        self._rows = rows
        self._columns = columns_of(rows)
        self._headings = (
            [] if self._columns.heading_row is None else rows[self._columns.heading_row]
        )
        self._found: dict[str, tuple[int, Person]] = {}
        self._faults: list[Message] = []
        self._notes: list[Message] = []

    def members(self) -> Members:
        rows = enumerate(self._rows)
        first = next((index for index, row in rows if any(map(addresses_in, row))), 0)
        title_rows = self._title_rows(first)
        for index, row in enumerate(self._rows):
            if not row or self._is_filler(index, row):
                continue
            is_on_top = index < first and not self._headings
            if index in title_rows or self._is_remark(row, is_on_top=is_on_top):
                text = next(filter(None, row)).removeprefix(UNWORKED)[:60]
                self._notes.append(Message("members.row-passed-over", row=index + 1, text=text))
            else:
                self._take(index + 1, row)
        if self._faults:
            raise MembersError(self._faults)
        people = [person for _, person in self._found.values()]
        if not people:
            raise LineDiceError(Message("members.nobody"))
        if self._columns.is_guess:
            self._notes.append(Message("members.names-guessed", name=people[0].name))
        return Members(people, self._notes)

    def _is_filler(self, index: int, row: list[str]) -> bool:
        """Empty but for numbers or rules, the headings once more, or a title above them."""
        columns = self._columns
        if not any(map(str.isalpha, "".join(row))) or (self._headings and row == self._headings):
            return True
        if index > (columns.heading_row or -1):
            return False
        name = _name_in(row, columns)
        has_address = any(addresses_in(_cell(row, column)) for column in columns.addresses)
        return not (has_address and name) or name.endswith(":")

    def _is_remark(self, row: list[str], *, is_on_top: bool) -> bool:
        """A title, a total or a footnote. In doubt it is a member whose address is missing."""
        cells = [cell for cell in row if cell]
        if any(map(addresses_in, row)):
            return False
        own = [_cell(row, column) for column in (*self._columns.names, *self._columns.addresses)]
        if self._columns.names and not any(own) and "@" not in "".join(cells):
            return True
        if re.match(_REMARK, cells[0]):
            return not any("@" in _cell(row, column) for column in self._columns.addresses)
        is_title = re.search(_TITLE, cells[0]) or len(cells[0].split()) > 4
        return is_on_top and len(cells) == 1 and bool(is_title)

    def _title_rows(self, first: int) -> range:
        """Without headings: those above an empty row, unless the whole list is spaced out."""
        empty = [index for index, row in enumerate(self._rows) if not any(row)]
        is_spaced = first + 1 in empty and any(map(any, self._rows[first + 1 :]))
        above = [index for index in empty if index < first]
        return range(0 if self._headings or is_spaced else max(above, default=0))

    def _take(self, number: int, row: list[str]) -> None:
        columns, faults = self._columns, len(self._faults)
        used = (*columns.names, *columns.addresses, columns.language)
        if any(_cell(row, column).startswith(UNWORKED) for column in used):
            self._fault(number, _UNWORKED)
            return
        name = _name_in(row, columns)
        addresses = self._addresses_in(number, row, name)
        language = self._language_in(number, row)
        if not name and addresses:
            shown = re.match(r'"?([^<>"]+)"?\s*<', _cell(row, columns.addresses[0]))
            name = shown[1].strip() if shown else addresses[0].partition("@")[0]
            if columns.names:
                self._notes.append(Message("members.row-without-name", row=number, name=name))
        if fault := self._fault_in_name(name, row):
            self._fault(number, fault)
        person = Person(name, addresses, language)
        earlier, namesake = self._found.setdefault(folded(name), (number, person))
        if not name or earlier == number:
            return
        if len(self._faults) == faults and _is_repeat(person, namesake):
            self._notes.append(Message("members.row-repeated", row=number, earlier=earlier))
        else:
            self._fault(number, Message("members.name-taken", name=name, earlier=earlier))

    def _addresses_in(self, number: int, row: list[str], name: str) -> tuple[str, ...]:
        cells = [_cell(row, column) for column in self._columns.addresses]
        cells = [cell for cell in cells if cell.casefold() not in _NOTHING]
        if not cells:
            who = name or next(filter(None, row))
            self._fault(number, Message("members.no-address", name=who[:NAME_LIMIT]))
        found: dict[str, str] = {}
        for cell in cells:
            if not addresses_in(cell):
                self._fault(number, Message("new.no-address", text=cell[:80]))
            for address in addresses_in(cell):
                found.setdefault(address_key(address), address)
        return tuple(found.values())

    def _language_in(self, number: int, row: list[str]) -> str | None:
        cell = _cell(row, self._columns.language)
        if cell.casefold() in _NOTHING:
            return None
        if not (code := language_in(cell)):
            known = listed(known_languages())
            self._fault(number, Message("language.unknown", code=cell[:40], known=known))
        return code

    def _fault_in_name(self, name: str, row: list[str]) -> Message | None:
        if len(name) > NAME_LIMIT:
            return Message("people.name-too-long", limit=NAME_LIMIT, length=len(name))
        if control_character(name) or re.search(_GARBLED, name):
            return Message("members.name-garbled", name=name)
        if re.search(_FORMULA_ERROR, name):
            return Message("members.formula-failed", name=name)
        width = len(self._headings)
        if width - 1 in self._columns.names and any(row[width:]):
            return Message("members.name-cut", name=name)
        return None

    def _fault(self, number: int, reason: Text) -> None:
        self._faults.append(Message("members.in-row", row=number, reason=reason))


def _is_repeat(person: Person, earlier: Person) -> bool:
    return all(map(earlier.has, person.addresses)) and person.language in (None, earlier.language)


def _cell(row: list[str], column: int | None) -> str:
    return row[column] if column is not None and column < len(row) else ""


def _name_in(row: list[str], columns: Columns) -> str:
    name, first, middle, last = (
        _cell(row, column) for column in (columns.name, columns.first, columns.middle, columns.last)
    )
    part = first or last
    is_whole = (columns.first is None) == (columns.last is None) or (
        name != part and f" {part} " in f" {name.replace(',', ' ')} "
    )
    if name and is_whole:
        return name
    # Beside `Vorname`, a German `Name` is the last name.
    parts = (first, middle, last or name) if columns.first is not None else (name, middle, last)
    return " ".join(filter(None, parts))
