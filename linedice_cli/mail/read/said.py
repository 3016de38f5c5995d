"""The sender's own text as the grammar reads it: its parts, its talk and its signature."""

import hashlib
import re
from collections.abc import Collection, Iterable, Iterator
from itertools import groupby, islice, permutations
from typing import NamedTuple

from ...notation.sentences import MOVES, Act, Effort, Naming, Part, read, read_whole
from ...notation.vocabulary import ADDRESS, Phrasing, mentions
from .letter_words import describes_a_choice, is_ours
from .own_text import OwnText, Whereabouts

LONGEST_TALK = 1000
REQUESTS = (Act.UNDO, Act.HOLIDAY, Act.BACK, Act.PLAN, Act.CANCEL, Act.REMATCH)
PLEASANTRIES = (
    Act.GREETING, Act.CLOSING, Act.THANKS, Act.NAME, Act.COURTESY, Act.FILLER,
    Act.POSTSCRIPT, Act.DEVICE, Act.EXPLANATION,
)  # fmt: skip

_COMMENT = re.compile(r"\{((?:[^\\{}]|\\.)*+)\}")
# Far more than any answer has. Beyond it the text is asked about without a close look.
_MOST_PARTS = 600
_LONGEST_GREETING = 5
_LONGEST_CLOSING = 8
_LONGEST_SIGNATURE = 15
_LONGEST_LEAD = 10


class Names(NamedTuple):
    """As keys."""

    senders: frozenset[str] = frozenset()
    others: frozenset[str] = frozenset()
    initials: frozenset[str] = frozenset()

    @classmethod
    def of(cls, senders: Iterable[str], others: Iterable[str], more: Iterable[str] = ()) -> "Names":
        """`more` are words by which the sender may sign, too."""
        own = [_name_words(name) for name in senders]
        letters = [[word[0] for word in words[:5]] for words in own]
        # Of `Uwe Lenz` and of `Lenz, Uwe`, with or without a title or a middle name.
        initials = {"".join(p) for some in letters for n in (1, 2) for p in permutations(some, n)}
        theirs = {word for name in others for word in _name_words(name)}
        return cls(frozenset(more).union(*own), frozenset(theirs), frozenset(initials))

    @property
    def all(self) -> frozenset[str]:
        return self.senders | self.others | {key for key in self.initials if len(key) == 1}


class Saying(NamedTuple):
    """A part, where it stands."""

    part: Part
    line: Phrasing
    row: int
    standing: Whereabouts
    is_below_closing: bool = False
    """And not in a postscript."""

    @property
    def kind(self) -> Act:
        return self.part.kind

    @property
    def naming(self) -> Naming:
        return self.part.moves[0]

    @property
    def name(self) -> str:
        """Of its move, as it was typed."""
        return self.line.typed(self.naming.start, self.naming.end)

    @property
    def text(self) -> str:
        return self.line.typed(self.part.start, self.part.end)

    @property
    def may_be_quoted(self) -> bool:
        return Whereabouts.UNSURE in self.standing

    @property
    def second_thoughts(self) -> str:
        """The words that show them."""
        if self.kind is Act.DOUBT:
            return self.text
        is_talk = self.kind is Act.TALK
        return self.line.find("second-thoughts", self.part.start, self.part.end) if is_talk else ""

    def shares_its_sentence(self, other: "Saying") -> bool:
        return (self.row, self.part.sentence) == (other.row, other.part.sentence)


class Said:
    """`endings` are the `ending`s of the sender's earlier mail."""

    def __init__(
        self, own: OwnText, names: Names, endings: Collection[str] = (), *, is_tapped: bool = False
    ) -> None:
        self.names = names
        self._is_tapped = is_tapped
        self.comments = [text for line in own.lines for text in _COMMENT.findall(line)]
        self._lines = [Phrasing(_COMMENT.sub(" ", line).strip()) for line in own.lines]
        self.effort = Effort()
        self.sayings = list(islice(self._placed(own), _MOST_PARTS + 1))
        self.is_too_long = self.effort.is_spent or len(self.sayings) > _MOST_PARTS

        known = {digest for ending in endings for digest in ending.split()}
        signature = [text for text in own.signature if not self.reads_as(text, Act.DEVICE)]
        marked = [_digest(map(Phrasing, signature))] if signature else []
        self.has_new_signature = not known.issuperset(marked)
        tails = {row: _digest(self._lines[row:]) for row in self._signature_rows()}
        self.ending = " ".join([*marked, *tails.values()])
        if (top := min((r for r in tails if tails[r] in known), default=None)) is not None:
            self.sayings = [saying for saying in self.sayings if saying.row < top]

    def of(self, *kinds: Act) -> list[Saying]:
        """Those that are surely the sender's."""
        return [s for s in self.sayings if s.kind in kinds and not s.may_be_quoted]

    def reads_as(self, text: str, *kinds: Act) -> bool:
        """Whether the grammar finds nothing else in that text."""
        parts = read_whole(Phrasing(text), self.effort)
        return parts is not None and all(p.kind in kinds and not p.is_loose for p in parts)

    @property
    def talk(self) -> list[Saying]:
        """Not what looks like a signature, although nothing marks it as one."""
        return [s for s in self.sayings if s.kind is Act.TALK and not _is_a_name(s)]

    @property
    def gist(self) -> list[Saying]:
        """All but pleasantries, and what may be a signature."""
        return [
            saying
            for saying in self.sayings
            if saying.kind not in PLEASANTRIES
            and not (saying.is_below_closing and saying.kind in (Act.TALK, Act.BARE))
            or saying.second_thoughts
        ]

    def passed_on(self, withheld: Collection[Saying]) -> str:
        """The talk that the other players may see."""
        shown = [
            saying
            for saying in self.of(Act.TALK)
            if not (saying.is_below_closing or saying in withheld or is_ours(saying.text))
        ]
        rows = (" ".join(map(_shown, row)) for _, row in groupby(shown, lambda s: s.row))
        text = "\n".join(row for row in rows if row.strip("… "))
        text = "".join(c for c in text if c.isprintable() or c in "\n\u200d")
        return text if len(text) <= LONGEST_TALK else text[: LONGEST_TALK - 1].rstrip() + "…"

    def _placed(self, own: OwnText) -> Iterator[Saying]:
        is_closed = has_begun = is_past_opening = False
        above: tuple[Phrasing, list[Part]] | None = None
        for row, line, parts in self._rows():
            standing = own.standing(row)
            # Only the first paragraph is surely above a quote that nothing announces.
            is_past_opening |= has_begun and Whereabouts.STARTS_PARAGRAPH in standing
            if Whereabouts.IN_LETTER in standing:
                is_closed = False
            elif own.runs_into_quote and is_past_opening:
                standing |= Whereabouts.UNSURE
            if above and _runs_on(*above, line) and Whereabouts.STARTS_PARAGRAPH not in standing:
                parts = [_as_talk(p) if p.kind in REQUESTS and not p.start else p for p in parts]
            above = line, parts
            if row == 0 and self._greets(line, parts):
                parts = [Part(Act.GREETING, 0, len(line), is_loose=True)]
            is_closed &= not line.ends(0, "postscript")
            is_closed |= has_begun and self._is_signed(row, own)
            yield from (Saying(part, line, row, standing, is_closed) for part in parts)
            has_begun |= any(part.kind not in PLEASANTRIES for part in parts)
            is_closed |= has_begun and self._closes(row, line, parts)

    def _rows(self) -> Iterator[tuple[int, Phrasing, list[Part]]]:
        """`My move:` and the line below it are read as one."""
        row = 0
        while row < len(self._lines):
            line, taken = self._lines[row], 1
            parts = self._read(line)
            last = parts[-1] if parts else Part(Act.MARK, 0, 0)
            is_open = last.kind is Act.TALK and line.key(len(line) - 1) not in (".", "?")
            if is_open and len(line) - last.start <= _LONGEST_LEAD and self._lines[row + 1 :]:
                joined = Phrasing(f"{line.text} {self._lines[row + 1].text}")
                both = self._read(joined)
                across = (part for part in both if part.start < len(line) < part.end)
                if any(part.kind in (*MOVES, *REQUESTS) for part in across):
                    line, parts, taken = joined, both, 2
            yield row, line, parts
            row += taken

    def _read(self, line: Phrasing) -> list[Part]:
        parts: list[Part] = []
        for part in read(line, self.names.all, self.effort, is_tapped=self._is_tapped):
            text, before = line.typed(part.start, part.end), parts[-1] if parts else None
            is_in_brackets = part.kind is Act.TALK and line.key(part.start - 1) == "("
            if is_in_brackets and describes_a_choice(text):
                # A line that is copied from our list. Its moves are still weighed.
                parts.append(part._replace(kind=Act.EXPLANATION))
            elif before and before.kind is Act.TALK and not any(map(str.isalnum, text)):
                parts[-1] = before._replace(end=part.end)
            elif before and (_may_be_a_date(line, before, part) or _is_no_undo(line, before, part)):
                parts[-1] = _as_talk(before._replace(end=part.end))
            else:
                parts.append(part)
        return parts

    def _greets(self, line: Phrasing, parts: list[Part]) -> bool:
        """A short first line that is a greeting, though the grammar cannot read it."""
        is_addressed = line.ends(0, "hello") or line.key(len(line) - 2) in self.names.others
        return (
            [part.kind for part in parts] == [Act.TALK]
            and bool(is_addressed)
            and len(line) <= _LONGEST_GREETING
            and line.key(len(line) - 1) == ","
            and not (any(mentions(line)) or line.find("second-thoughts") or line.find("choosing"))
        )

    def _is_signed(self, row: int, own: OwnText) -> bool:
        """Whether the line is the sender's name, or any name that heads a block of lines."""
        line = self._lines[row]
        if not (0 < len(line) <= _LONGEST_GREETING and _is_capitalised(line)):
            return False
        starts = [Whereabouts.STARTS_PARAGRAPH in own.standing(r) for r in (row, row + 1)]
        is_block = starts == [True, False] and row + 1 < len(self._lines) and len(line) > 1
        return (is_block and line.keys[-1].isalpha()) or bool(self.names.senders & set(line.keys))

    def _closes(self, row: int, line: Phrasing, parts: list[Part]) -> bool:
        if any(part.kind is Act.CLOSING for part in parts):
            return True
        last = parts[-1] if parts else Part(Act.MARK, 0, 0)
        if last.kind is Act.NAME and line.key(last.start) not in self.names.others:
            return True
        if last.kind is Act.THANKS:
            return any(map(_is_capitalised, self._lines[row + 1 : row + 2]))
        # `Viele Grüße aus Bremen`, but not `Love the new kitchen!`.
        is_open = len(line) <= _LONGEST_CLOSING and line.key(len(line) - 1) not in (".", "?")
        return is_open and bool(line.ends(0, "closing", "farewell"))

    def _signature_rows(self) -> range:
        """Where the lines may begin that are a signature if they end another mail too."""
        begun = next((s.row for s in self.sayings if s.kind not in PLEASANTRIES), len(self._lines))
        matters = [begun, *(saying.row for saying in self.sayings if _is_no_signature(saying))]
        below = min((s.row for s in self.sayings if s.row > max(matters)), default=len(self._lines))
        return range(max(below, len(self._lines) - _LONGEST_SIGNATURE), len(self._lines))


def _is_no_signature(saying: Saying) -> bool:
    """Written twice, a move, a request or a retraction is still what it was."""
    named = list(mentions(saying.line, saying.part.start, saying.part.end))
    if any(getattr(mention.entry, "number", None) for mention in named):
        return True
    if saying.is_below_closing:
        return saying.kind in (Act.NUMBERED, Act.PLAYED, Act.DOUBT, Act.UNDO)
    is_plain = saying.kind in (*PLEASANTRIES, Act.TALK, Act.ASIDE)
    return not is_plain or bool(saying.second_thoughts) or any(not m.is_in_passing for m in named)


def _is_a_name(saying: Saying) -> bool:
    """Or a firm, a street or a number: below a closing, and with no word of a sentence."""
    words = [saying.line.typed(position) for position in range(len(saying.line))]
    is_prose = any(word.isalpha() and word.islower() and len(word) > 3 for word in words)
    is_prose |= (
        words[0].islower() and words[0].isalpha() or bool({"!", "?"} & set(saying.line.text))
    )
    return saying.is_below_closing and not is_prose


def _is_capitalised(line: Phrasing) -> bool:
    return line.text.istitle() and not {"?", ","} & set(line.keys[-1:]) and "!" not in line.text


def _may_be_a_date(line: Phrasing, part: Part, following: Part) -> bool:
    """`Urlaub 7. August`."""
    is_bare_number = part.kind is Act.HOLIDAY and line.key(part.end - 1).isdigit()
    is_month = following.kind is Act.TALK and len(line) - following.start <= 2
    return is_bare_number and line.typed(part.end) == "." and is_month


def _is_no_undo(line: Phrasing, before: Part, part: Part) -> bool:
    """`Grüße zurück` and `heute zurück`, but not `bitte zurück`."""
    is_tied = part.kind is Act.UNDO and before.end == part.start
    is_led_in = before.kind in (Act.DOUBT, Act.ASIDE, Act.NO, Act.NUMBERED)
    is_everyday = part.end in line.ends(part.start, "everyday")
    return is_tied and is_everyday and not (is_led_in or line.follows(part.start, "please"))


def _runs_on(above: Phrasing, parts: list[Part], line: Phrasing) -> bool:
    """Whether the line ends a sentence of talk that was begun above it."""
    is_open = bool(parts) and parts[-1].kind is Act.TALK and above.keys[-1].isalpha()
    return is_open and line.typed(0).islower() and line.keys[-1] == "."


def _as_talk(part: Part) -> Part:
    return Part(Act.TALK, part.start, part.end, sentence=part.sentence)


def _shown(saying: Saying) -> str:
    """Without addresses and links that hold one, and with the quotes at its ends."""
    line, start, end = saying.line, saying.part.start, saying.part.end
    start += line.key(start) == "ps" and line.key(start + 1) == ":" and 2
    end -= line.key(saying.part.start - 1) == "(" and line.key(end - 1) == ")"
    if start >= end:
        return ""
    before, after = line.text[: line.tokens[start].start], line.text[line.tokens[end - 1].end :]
    quotes = "\"'„“”‚‘’«»*_#"
    text = before[len(before.rstrip(quotes)) :] + line.typed(start, end)
    text += after[: len(after) - len(after.lstrip(quotes + "\ufe0f"))]
    for position in range(start, end):
        if line.key(position) == ADDRESS and "@" in line.typed(position):
            text = text.replace(line.typed(position), "…")
    return text


def _name_words(name: str) -> list[str]:
    return [key for key in Phrasing(name).keys if key.isalpha()]


def _digest(lines: Iterable[Phrasing]) -> str:
    """However they are wrapped."""
    text = "".join(key for line in lines for key in line.keys)
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:12]
