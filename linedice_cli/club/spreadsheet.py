"""The rows of a spreadsheet as its owner sees them, saved as CSV or as a workbook."""

import csv
import io
import re
import warnings
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from ..errors import LimitError, LineDiceError
from ..i18n import Message
from ..notation.decoding import MIXED_ENCODINGS, decode
from ..store import files

UNWORKED = "\0"
"""Stands before a formula that no program has worked out. No text can hold it."""

_MOST_MIB = 20
_MOST_ROWS = 1 << 20
_MOST_CELLS = 5_000_000
_TOO_LARGE = Message("members.too-large", limit=_MOST_MIB)
_OTHER_FORMAT = Message("members.other-format")
_DELIMITERS = ",;\t|"
_OTHER_FORMATS = (b"\xd0\xcf\x11\xe0", b"%PDF", b"{\\rtf", b"BEGIN:VCARD")
_STRING = r'\s*"((?:[^"]|"")*)"\s*'
_HYPERLINK = rf"(?i)=\s*HYPERLINK\({_STRING}(?:[,;]{_STRING})?\)\s*"


class Worksheet(NamedTuple):
    name: str
    rows: list[list[str]]
    """Empty ones too, so that each has the number that a spreadsheet shows beside it."""
    hidden: tuple[int, ...] = ()
    """The numbers of the rows that are given as empty because they are hidden or filtered out."""


def worksheets(path: str, merit: Callable[[list[list[str]]], tuple[int, ...]]) -> list[Worksheet]:
    """A workbook's visible sheets, or a text cut by the delimiter that gives the most `merit`."""
    try:
        data = files.read(path, _MOST_MIB)
    except LimitError:
        raise LimitError(_TOO_LARGE) from None
    if data.startswith(b"PK\x03\x04"):
        return _workbook(data)
    if data.startswith(_OTHER_FORMATS):
        raise LineDiceError(_OTHER_FORMAT)
    # Old programs end a file with Ctrl-Z, which ftfy may turn into U+FFFD.
    text = decode(data).lstrip("\ufeff").rstrip("\x1a\ufffd\0")
    if (nul := text.find("\0")) >= 0:
        if re.search(r"[\x01-\x08\x0e-\x1a\ufffd]", text[:1000]):
            raise LineDiceError(_OTHER_FORMAT)
        row = text.count("\n", 0, nul) + 1
        raise LineDiceError(Message("members.in-row", row=row, reason=MIXED_ENCODINGS))
    delimiters = _DELIMITERS
    if hint := re.match(r'(?i)"?sep=(.)"?[,;\t]*\n', text):
        text, delimiters = text[hint.end() :], hint[1]
    cuts = {delimiter: _cut(text, delimiter) for delimiter in delimiters}
    delimiter = max(cuts, key=lambda delimiter: merit(cuts[delimiter]))
    _require_closed_quotes(text, delimiter, cuts[delimiter])
    return [Worksheet("", cuts[delimiter])]


def _reader(text: str, delimiter: str, *, strict: bool = False) -> Iterator[list[str]]:
    lines = io.StringIO(text, newline="")
    return csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=strict)


def _cut(text: str, delimiter: str) -> list[list[str]]:
    rows: list[list[str]] = []
    try:
        rows.extend(_reader(text, delimiter))
    except csv.Error:
        # A cell too long for the reader: as one of several lines, it is taken for an open quote.
        rows.append(["\n"])
    return rows


def _require_closed_quotes(text: str, delimiter: str, rows: list[list[str]]) -> None:
    """A quote that is never closed would swallow the rows after it."""
    strict = _reader(text, delimiter, strict=True)
    for number, row in enumerate(rows, 1):
        try:
            next(strict, None)
        except csv.Error:
            if any("\n" in cell for cell in row):
                raise LineDiceError(Message("members.open-quote", row=number)) from None


def _workbook(data: bytes) -> list[Worksheet]:
    """The sheet that was open comes first."""
    import zipfile

    import openpyxl

    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            if sum(part.file_size for part in archive.infolist()) > 5 * _MOST_MIB << 20:
                raise LimitError(_TOO_LARGE)
        with warnings.catch_warnings(action="ignore"):
            book = openpyxl.load_workbook(io.BytesIO(data), read_only=True)
            sheets = [sheet for sheet in book.worksheets if sheet.sheet_state == "visible"]
            sheets.sort(key=lambda sheet: sheet is not book.active)
            return [_worksheet(sheet) for sheet in sheets]
    except LimitError:
        raise
    except Exception:
        # openpyxl lets through whatever its zip and XML readers raise.
        raise LineDiceError(_OTHER_FORMAT) from None


def _worksheet(sheet: Any) -> Worksheet:
    """Without its empty columns, of which a stray cell far to the right makes thousands."""
    shown: dict[int, dict[int, str]] = {}
    hidden = []
    both = zip(_rows(sheet, data_only=True), _rows(sheet, data_only=False), strict=True)
    for (number, is_hidden, values), (_, _, entries) in both:
        texts = {v["column"]: _text(v, entry) for v, entry in zip(values, entries, strict=True)}
        if filled := {column: text for column, text in texts.items() if text.strip()}:
            if is_hidden:
                hidden.append(number)
            else:
                shown[number] = filled
    columns = sorted(set().union(*shown.values()))
    if len(shown) * len(columns) > _MOST_CELLS or max(shown, default=0) > _MOST_ROWS:
        raise LimitError(_TOO_LARGE)
    rows: list[list[str]] = [[]] * max(shown, default=0)
    for number, filled in shown.items():
        rows[number - 1] = [filled.get(column, "") for column in columns]
    return Worksheet(sheet.title, rows, tuple(hidden))


def _rows(sheet: Any, *, data_only: bool) -> Iterator[tuple[int, bool, list[dict[str, Any]]]]:
    """Each row's number, whether it is hidden, and the cells that it really has.

    openpyxl's own `iter_rows` fills every gap, and in a streamed sheet does not say what is hidden.
    """
    from openpyxl.worksheet._reader import WorkSheetParser

    with sheet._get_source() as source:
        parser = WorkSheetParser(source, sheet._shared_strings, data_only)
        for number, cells in parser.parse():
            form = parser.row_dimensions.pop(str(number), {})
            is_hidden = form.get("hidden") in ("1", "true") or float(form.get("ht", 1)) == 0
            yield number, is_hidden, cells


def _text(cell: dict[str, Any], entry: dict[str, Any]) -> str:
    """What a cell shows. Programs that write workbooks store no value for a formula, or 0."""
    value, formula = cell["value"], entry["value"]
    if entry["data_type"] == "f" and cell["data_type"] == "n" and not value:
        formula = str(getattr(formula, "text", formula))
        if link := re.fullmatch(_HYPERLINK, formula):
            return (link[2] or link[1]).replace('""', '"')
        if value is None or "HYPERLINK" in formula.upper():
            # With no function and no cell in it, it is a text that only looks like a formula.
            return formula if re.fullmatch(r"=[\W\d]+", formula) else UNWORKED + formula
    return "" if value is None else str(value)
