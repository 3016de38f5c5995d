"""A text as strips of prose, records and marks: which are its sender's own, and which quoted."""

import re
from collections.abc import Iterable, Iterator
from enum import Enum, auto
from functools import cache
from itertools import pairwise, takewhile
from typing import NamedTuple

from ...notation.text import Kind, Piece, pieces, tidy
from ...notation.vocabulary import Phrasing, is_bare_move, may_matter, pattern_of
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


# Whose each strip is

# Own text is cut far sooner. This only bounds the search for announcements in a vast mail.
_MOST_EXAMINED = 1_000
_WRAPPED_QUOTE_FROM = 66
_LOOK_AHEAD = 9

_COLONS = (":", "：")
_ADDRESS = re.compile(r"\w@\w")
_TIME = re.compile(r"\d[:：h]\d\d(?!\d)")
_DATE = re.compile(r"(?<!\d)(?:19|20)\d\d(?!\d)|\d[./-]\d\d?[./-]\d")
_LABEL = re.compile(r"\*?([^\W\d][^\s:：*]{0,19}(?: [^\s:：*]{1,12}){0,2})\*? ?[:：]")
_RULE = re.compile(r"[-_=*~—–─ ]{5,}")
_BANNER = re.compile(r"[-_=]{3,}+[^-_=].*[-_=]{3}")
_LONGEST = 300
_SHORTEST_WRAPPED = 40


class Role(Enum):
    OWN = auto()
    UNSURE = auto()
    """Probably part of a quote. It can cast doubt on a move, but not be one."""
    BELOW = auto()
    """Under a letter that has no quote marks, where whoever sent that letter may have written."""
    ANNOUNCEMENT = auto()
    QUOTED = auto()
    LETTER = auto()
    """A letter of ours that nothing shows to be a quote."""


class Layout(NamedTuple):
    roles: list[Role]
    letters: list[range]
    """Our letters that have no quote marks."""
    runs_into_quote: bool
    """Whether a quote begins somewhere in the own text, with no line that we know to start it."""


def layout_of(strips: list[Strip]) -> Layout:
    letters = list(_letters(strips))
    tops = {letter.start for letter in letters}
    letters = letters or list(_former_letters(strips, 0))
    roles = _roles(strips, letters)
    unmarked = (
        index
        for index, (strip, role) in enumerate(zip(strips, roles, strict=True))
        if not strip.depth
        and (role in (Role.QUOTED, Role.LETTER) or strip.record or strip.marked("bottom"))
    )
    first = next(unmarked, None)
    is_unannounced = first is not None and roles[first] is not Role.QUOTED
    doubtful = _doubtful_from(strips, roles, first, is_unannounced)
    for index in range(doubtful, len(strips) if first is None else first):
        roles[index] = Role.UNSURE if roles[index] is Role.OWN else roles[index]
    return Layout(roles, letters, is_unannounced and first not in tops)


def answered_letter(strips: list[Strip], layout: Layout) -> tuple[list[Strip], list[Strip]]:
    """The strips of the letter that is answered, and those that follow it within its quote.

    Their depth is counted from the letter's. A letter that is quoted twice is somebody else's.
    """
    quoted = [i for i, role in enumerate(layout.roles) if role in (Role.QUOTED, Role.LETTER)]
    top = next((i for i in quoted[:_LOOK_AHEAD] if strips[i].marked("top")), None)
    if top is None:
        former = (
            span for depth in (0, 1) for span in _former_letters(strips[:_MOST_EXAMINED], depth)
        )
        span = next((span for span in former if span.start in quoted[:_LOOK_AHEAD]), range(0))
        level = (strips[i] for i in span if strips[i].depth == strips[span.start].depth)
        return [strip._replace(depth=0) for strip in level], []
    depth = strips[top].depth
    below = (strips[i] for i in quoted[:_MOST_EXAMINED] if i > top and depth < 2)
    inside = [strip._replace(depth=strip.depth - depth) for strip in below if strip.depth >= depth]
    end = next((i for i, strip in enumerate(inside) if strip.marked("bottom")), len(inside))
    return inside[:end], [strip for strip in inside[end + 1 :] if depth and not strip.depth]


def _letters(strips: list[Strip]) -> list[range]:
    """From each top line without quote marks to its bottom line, or else to the end."""
    found = []
    start = None
    for index, strip in enumerate(strips):
        if strip.marked("top") and not strip.depth:
            # One that shares its line may be the sender's own talk of the game.
            start = start if start is not None and strips[start].is_alone else index
        elif start is not None and (position := strip.marked("bottom")):
            game = position.partition(".")[0]
            if not strip.depth and (strips[start].marked("top") or "").startswith(game):
                found.append(range(start, index + 1))
            start = None
    if start is not None and strips[start].is_alone:
        found.append(range(start, len(strips)))
    return found


def _roles(strips: list[Strip], letters: list[range]) -> list[Role]:
    letter_at = {letter.start: letter for letter in letters}
    roles: list[Role] = []
    # Nothing marks where a quote without marks ends, unless it is just one of our letters.
    open_quotes = examined = 0
    is_announced = False
    own = Role.OWN
    while (index := len(roles)) < len(strips):
        strip = strips[index]
        if strip.depth:
            roles.append(Role.QUOTED)
            is_announced = False
            continue
        examined += 1
        if examined < _MOST_EXAMINED and index not in letter_at:
            ahead = strips[index : index + _LOOK_AHEAD]
            starts = (
                i for i, s in enumerate(ahead) if s.depth or s.record or index + i in letter_at
            )
            if length := _announcement_length(ahead, next(starts, _LOOK_AHEAD + 1)):
                roles += [Role.ANNOUNCEMENT] * length
                is_announced = True
                continue
        open_quotes, is_announced = open_quotes + is_announced, False
        if letter := letter_at.get(index):
            roles += [Role.QUOTED if open_quotes else Role.LETTER] * len(letter)
            open_quotes, own = 0 if open_quotes == 1 else open_quotes, Role.BELOW
        elif open_quotes:
            roles.append(Role.QUOTED)
        else:
            roles.append(Role.UNSURE if _fell_out_of_a_quote(strips, index) else own)
    return roles


def _fell_out_of_a_quote(strips: list[Strip], index: int) -> bool:
    """Old programs wrap a quoted line without marking its second half."""
    if not 0 < index < len(strips) - 1:
        return False
    above, strip, below = strips[index - 1 : index + 2]
    is_enclosed = (
        above.depth and below.depth and not (strip.starts_paragraph or below.starts_paragraph)
    )
    return bool(is_enclosed) and len(above.text) >= _WRAPPED_QUOTE_FROM


def _doubtful_from(
    strips: list[Strip], roles: list[Role], unmarked: int | None, is_unannounced: bool
) -> int:
    """Where a quote may begin whose announcement we do not know.

    Slighter signs count if a quote without marks is known to follow, at `unmarked`.
    """
    for index in range(1, min(len(strips) if unmarked is None else unmarked, _MOST_EXAMINED)):
        if roles[index] is not Role.OWN:
            continue
        text = strips[index].text
        is_hinted = (unmarked is not None and is_rule(text)) or (
            is_unannounced and _may_announce(text)
        )
        if is_hinted or _is_separator(strips[index : index + 2]):
            return index
    return len(strips)


# The lines with which mail programs announce a quote, known by their shape in any language.
#
# Words help only where the shape leaves doubt. A line that may be a move or a correction is never
# taken for an announcement.


def is_field(text: str) -> bool:
    """Whether the line is one of From:, Sent:, To: and the like."""
    label = _LABEL.match(text)
    return bool(label and _words("field").fullmatch(label[1]))


def is_rule(text: str) -> bool:
    return _RULE.fullmatch(text) is not None


def _announcement_length(ahead: list[Strip], quote_at: int) -> int:
    """How many of these strips announce a quote. A quote is known to begin at `quote_at`."""
    prose = list(takewhile(lambda strip: not (strip.record or strip.mark), ahead[:quote_at]))
    if not prose or len(prose[0].text) > _LONGEST:
        return 0
    first = prose[0].text
    if _words("banner").fullmatch(first.strip("-_=*: ")):
        return 1
    if _BANNER.fullmatch(first) and not may_matter(first) and _words("wrote").search(first):
        return 1
    if length := _attribution_length(prose, quote_at) or _header_length(prose, quote_at):
        return length
    # Whatever it says, a line with a colon that a quote follows announces that quote.
    is_above_quote = quote_at == 1 and bool(ahead[1].depth or ahead[1].mark)
    return int(is_above_quote and _may_announce(first) and not may_matter(first))


def _is_separator(ahead: list[Strip]) -> bool:
    """Whether it has the shape of a banner, a header or an attribution, and may be none."""
    text = ahead[0].text[:_LONGEST]
    is_block = len(ahead) > 1 and all(_LABEL.match(strip.text) for strip in ahead[:2])
    is_dated = text.endswith(_COLONS) and (_DATE.search(text) or _ADDRESS.search(text))
    if is_block:
        values = [strip.text[:_LONGEST].partition(":")[2] for strip in ahead[:2]]
        return not any(is_bare_move(value) or may_matter(value) for value in values)
    return bool(
        is_dated and _may_announce(text) or _BANNER.fullmatch(text) and not may_matter(text)
    )


def _may_announce(text: str) -> bool:
    """Whether it ends in a colon, and is not such a line as `Here is my move:`."""
    if not text.endswith(_COLONS):
        return False
    line = Phrasing(text[-_LONGEST:])
    return not (line.find("label") or line.follows(len(line) - 1, "play"))


def _attribution_length(prose: list[Strip], quote_at: int) -> int:
    """`On Thursday at 9:00, Ann <ann@example.org> wrote:`, wrapped over up to three lines."""
    for length, last in enumerate(prose[:3], 1):
        is_new = last.starts_paragraph or _opens_an_attribution(last.text)
        if length > 1 and (is_new or _is_whole(prose[length - 2].text, length)):
            break
        if length != quote_at and not last.text.endswith(_COLONS) and "@" not in last.text:
            continue
        text = " ".join(strip.text for strip in prose[:length])
        if len(text) <= _LONGEST and _is_attribution(text, length == quote_at):
            starts_later = (
                length > 1 and _is_attribution(last.text, False) and _DATE.search(last.text)
            )
            return 0 if starts_later or _holds_an_answer(text) else length
    return 0


def _opens_an_attribution(text: str) -> bool:
    """`On Friday`, but not the `AM` of a time that was wrapped."""
    return text[:2].istitle() and _words("wrote-on").match(text) is not None


def _is_whole(text: str, length: int) -> bool:
    """Whether an attribution cannot go on from this line, as its `length`th."""
    is_dated = _TIME.search(text) and (text[0].isdigit() or _words("wrote-on").match(text))
    is_short = length == 2 and len(text) < _SHORTEST_WRAPPED and not is_dated
    is_talk = length == 2 and not (re.search(r"\d|[@<]", text) or _words("wrote").search(text))
    return is_short or is_talk or text.endswith(("!", "?"))


def _is_attribution(text: str, is_above_quote: bool) -> bool:
    has_colon, has_address = text.endswith(_COLONS), bool(_ADDRESS.search(text))
    has_date, has_time = bool(_DATE.search(text)), bool(_TIME.search(text))
    has_verb = _words("wrote").search(text) is not None
    signs = has_colon + has_address + has_date + has_time + has_verb + is_above_quote
    if signs >= 4 or (has_colon and signs == 3 and (has_verb or is_above_quote)):
        return True
    if is_above_quote and has_address and has_date:
        return True
    # `Ann wrote:` and `Am Montag schrieb Ann:`, but not `Here is what you wrote, and my move:`.
    is_short = text.count(" ") <= 5
    return has_colon and has_verb and is_short and _may_announce(text)


def _holds_an_answer(text: str) -> bool:
    """A name may look like a move, so only the start of the line is searched."""
    return may_matter(re.split(r"[<@]|20\d\d", text)[0]) or bool(re.match(r"\d+\W*[SsXx]\b", text))


def _header_length(prose: list[Strip], quote_at: int) -> int:
    """From, Sent, To and Subject, one a line."""
    first, block = prose[0].text, _labelled(prose)
    if is_field(first):
        names_the_writer = _ADDRESS.search(first) and len(block) == quote_at
        return len(block) if sum(is_field(s.text) for s in block) > 1 or names_the_writer else 0
    if len(block) < 2 or (is_field(block[1].text) and is_field(block[-1].text)):
        return 0
    text = " ".join(strip.text[:_LONGEST] for strip in block)
    is_dated = _DATE.search(text) and _TIME.search(text) and (_ADDRESS.search(text) or block[2:])
    is_header = is_dated or marks.is_our_subject(block[-1].text) or len(block) == quote_at > 2
    stands_apart = block[1].starts_paragraph and not _ADDRESS.search(first)
    return len(block) if is_header and not stands_apart and not may_matter(first) else 0


def _labelled(prose: list[Strip]) -> list[Strip]:
    """The lines from the first on that begin with a label, or with an address that was wrapped."""
    if not _LABEL.match(prose[0].text):
        return []

    def belongs(strip: Strip) -> object:
        return _LABEL.match(strip.text) or (
            not strip.starts_paragraph and _ADDRESS.search(strip.text)
        )

    return list(takewhile(belongs, prose))


@cache
def _words(kind: str) -> re.Pattern[str]:
    return re.compile(rf"(?i)\b{pattern_of(kind)}\b")


# The letters of release 1, which have no top and bottom line. Its wording can no longer change.

_TAKE_BACK = "asks to take back a move"
_NEWS = re.compile(
    r" laid \d+\.[A-Z-]+ \(| is next, with die \d+\.| challenged die \d+\. It was a bluff"
    r"| wins: (?:sabotage,|the last player|.{1,64} (?:closed the loop|resigned))"
    rf"| {_TAKE_BACK}|^Your mail played nothing: |^A reminder: this game waits for "
)
_BODY = re.compile(
    r"\*?(?:Dice left:|Legal moves:)\*?$|The whole game so far, also attached\."
    r"|The dice of this sealed game are not dealt|.{1,64}, tap your move and send the mail"
    r"|.{1,64}, to answer, reply with your move"
)
_LONGEST_NEWS = 80


def _former_letters(strips: list[Strip], depth: int) -> Iterator[range]:
    """Those with so many quote marks. Each ends with its record."""
    start, is_sure = None, False
    for index, strip in enumerate(strips):
        is_left = start is not None and (strip.depth > depth or index - start > _LONGEST_NEWS)
        if is_left and not is_sure:
            start = None
        if strip.depth != depth:
            continue
        if strip.record and start is not None:
            yield range(start, index + 1)
            start, is_sure = None, False
        elif not is_sure and (is_body := _BODY.match(strip.text)) is not None:
            start, is_sure = index if start is None else start, bool(is_body)
        elif start is None and _NEWS.search(strip.text, 0, 200):
            start = index
    if start is not None and is_sure:
        yield range(start, len(strips))


def asks_to_take_back(letter: list[Strip]) -> bool:
    return _TAKE_BACK in " ".join(strip.text for strip in letter[:3])
