"""A text as strips: lines of prose, records, and the marks that our letters and links carry."""

import re
from collections.abc import Iterable, Iterator
from functools import cache
from itertools import pairwise
from typing import NamedTuple

from ...notation.text import Kind, Piece, pieces, tidy
from ...notation.vocabulary import pattern_of
from .. import marks

LONGEST_LINE = 3000
PARAGRAPH_END = "\f"
"""The blank line that stands for the space under an HTML paragraph."""
SIGNATURE_MARK = "\ue000"
"""It begins each line that the HTML marks as a signature."""

Row = tuple[int, str]
"""How many quote marks a line had, and its text."""

_QUOTE_MARKS = re.compile(r"[\s\u200b\ufeff]{0,8}>[> \t\u00a0]*+")
_MARK = re.compile(marks.IN_TEXT)
# What a link's line breaks and spaces become in a program that does not decode them.
_ENCODED_SPACE = re.compile(r"(?i)%0[ad]|%20|\+|<br>|\\[rn]")
# A button of our letter as a mail program spells it out, wrapped anywhere. It has our marks in it.
_OUR_LINK = re.compile(
    r"<mailto:[^<>?]{1,400}\?\s*subject=[^<>]{1,2000}>"
    r"|<?mailto:[^\s?]{1,400}\?\s*subject=(?:\s?[^\s%>]*+%[^\s>]*+){1,30}>?"
)
_GLUED_MOVE = re.compile(r"[0-9]{1,2}\.(?:[UD][LR]|[SX])(?:-[UDLR])?(?=[A-ZÀ-ÞА-Я][a-zß-ÿа-я])")
_LONGEST_ANSWER = 200
_FURTHEST_GLUED = 600
_LAST_GLUED_LINE = 300


class Strip(NamedTuple):
    depth: int
    """How many quote marks it had."""
    text: str = ""
    starts_paragraph: bool = False
    record: Piece | None = None
    mark: re.Match[str] | None = None
    is_alone: bool = False
    """Whether a mark has its line to itself."""
    is_signature: bool = False
    """Whether the HTML marks it as one."""

    def marked(self, name: str) -> str | None:
        """What it names, if it is that one of `marks.IN_TEXT`."""
        return self.mark[name] if self.mark else None

    @property
    def link(self) -> str | None:
        """The position that it names, if a link of this or an earlier release wrote it."""
        return self.marked("link") or self.marked("old_link")


def rows_of(text: str, *, flowed: bool = False, delete_space: bool = False) -> Iterator[Row]:
    if flowed:
        return _unflowed(text.split("\n"), delete_space)
    return (_unmarked(line) if ">" in line[:9] else (0, line) for line in text.split("\n"))


def _unflowed(lines: list[str], delete_space: bool) -> Iterator[Row]:
    """RFC 3676: a line that ends in a space goes on in the next one of the same depth."""
    depth = 0
    parts: list[str] = []
    for raw in lines:
        rest = raw.lstrip(">")
        if parts and len(raw) - len(rest) != depth:
            yield _unmarked("".join(parts), depth)
            parts = []
        depth, rest = len(raw) - len(rest), rest.removeprefix(" ")
        is_soft = rest.endswith(" ") and rest != "-- "
        parts.append(rest[:-1] if is_soft and delete_space else rest)
        if not is_soft:
            yield _unmarked("".join(parts), depth)
            parts = []
    yield _unmarked("".join(parts), depth)


def _unmarked(text: str, depth: int = 0) -> Row:
    found = _QUOTE_MARKS.match(text)
    return (depth + found[0].count(">"), text[found.end() :]) if found else (depth, text)


def strips_of(lines: Iterable[Row]) -> Iterator[Strip]:
    """Blank lines are left out."""
    listed = list(lines)
    depths = [depth for depth, _ in listed]
    is_signed = [text.startswith(SIGNATURE_MARK) for _, text in listed]
    is_blank = [True] + [not text.strip(" \t\f\u00a0\u200b\ufeff") for _, text in listed]
    for piece in pieces("\n".join([text.removeprefix(SIGNATURE_MARK) for _, text in listed])):
        number, text = piece.line - 1, piece.text
        if piece.kind is not Kind.PROSE:
            if text.endswith("]"):
                yield Strip(depths[number], "", is_blank[number], Piece(piece.kind, text))
                continue
            # A record that was cut short ends with its quote, or with the letter that holds it.
            rows = text.split("\n")
            ends = (i for i in range(len(rows)) if depths[number + i] < depths[number])
            length = len("\n".join(rows[: next(ends, len(rows))]))
            mark = _MARK.search(text, 0, length)
            length = mark.start() if mark else length
            record = Piece(piece.kind, text[:length].rstrip())
            yield Strip(depths[number], "", is_blank[number], record)
            number, text = number + text.count("\n", 0, length), text[length:]
        elif (
            piece.column > 1 and text.partition("\n")[0].strip() and not _MARK.match(text.lstrip())
        ):
            # What follows a closing tag on its line does not stand alone.
            text = "] " + text
        yield from _prose(text, number, depths, is_blank, is_signed)


def _prose(
    text: str, number: int, depths: list[int], is_blank: list[bool], is_signed: list[bool]
) -> Iterator[Strip]:
    start = 0
    if "mailto:" in text:
        text = _OUR_LINK.sub(lambda link: "\n" * link[0].count("\n"), text)
    for mark in [*_MARK.finditer(text), None]:
        rows = text[start : mark.start() if mark else None].split("\n")
        is_tapped = mark and not (mark["top"] or mark["bottom"])
        if is_tapped and len(rows[-1]) < _LONGEST_ANSWER:
            rows[-1] = _ENCODED_SPACE.sub(" ", rows[-1])
        if start:
            rows[0] = re.sub(r"(?i)^(?:%0[ad]|[+*\s])+", "", rows[0][: LONGEST_LINE * 2])
        for index, row in enumerate(rows, number):
            if row := row and tidy(row[: 2 * LONGEST_LINE])[:LONGEST_LINE]:
                may_be_glued = not depths[index] and index < _LAST_GLUED_LINE
                for count, part in enumerate(_unglued(row) if may_be_glued else [row]):
                    is_apart = is_blank[index] or count > 0
                    yield Strip(depths[index], part, is_apart, is_signature=is_signed[index])
        number += len(rows) - 1
        if mark:
            beside = rows[-1][-9:] + text[mark.end() : mark.end() + 9].partition("\n")[0]
            is_alone = not tidy(beside).strip("* ")
            yield Strip(depths[number], tidy(mark[0]), is_blank[number], None, mark, is_alone)
            number, start = number + mark[0].count("\n"), mark.end()


def _unglued(row: str) -> list[str]:
    """Some programs run a move, a signature and the announcement of the quote together."""
    move = _GLUED_MOVE.match(row)
    cuts = [0, move.end() if move else 0, *_announcement_in(row), len(row)]
    return [part for start, end in pairwise(sorted(cuts)) if (part := row[start:end].strip())]


def _announcement_in(row: str) -> tuple[int, ...]:
    banner, on_date, wrote = _patterns()
    if "---" in row and (found := banner.search(row, 0, _FURTHEST_GLUED)):
        return found.span()
    start = ":" in row and on_date.search(row, 0, _FURTHEST_GLUED)
    end = start and wrote.search(row, start.end(), start.end() + 200)
    return (start.start(), end.end()) if start and end else ()


@cache
def _patterns() -> tuple[re.Pattern[str], ...]:
    banner, on, wrote = map(pattern_of, ("banner", "wrote-on", "wrote"))
    return (
        re.compile(rf"(?<!-)-{{3,99}}+ ?(?i:{banner}) ?-{{3,}}"),
        re.compile(rf"(?=[A-Z])(?i:{on}) [^:!?]{{0,30}}?(?:20\d\d|\d[./]\d\d?[./]\d\d)"),
        re.compile(rf"\b(?i:{wrote})[^:]{{0,99}}+:"),
    )
