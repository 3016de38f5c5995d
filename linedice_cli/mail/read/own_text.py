"""The sender's own text: what is left of a mail without quotes and records."""

import re
from collections.abc import Callable, Iterable, Iterator
from enum import IntFlag, auto
from functools import cache
from typing import Any, NamedTuple

from ...notation.vocabulary import Phrasing, may_matter, pattern_of
from .quotes import LONGEST_LINE, Layout, Role, Strip, answered_letter, is_rule

MOST_LINES = 300
MOST_CHARACTERS = 20_000

# Mail programs wrap plain text at 72 to 78 columns.
_WRAPPED_FROM, _WRAPPED_UP_TO = 70, 80
_LONGEST_DEVICE_LINE = 200
_LONGEST_PICKED = 200
_SHORTEST_DISCLAIMER, _LONG_LINE = 70, 45
_IN_NOTATION = re.compile(r"\d\.[SXUD]|\b[UD][LR]\b")
_MOST_EXAMINED = 20_000
_NOT_TYPED = re.compile(
    r"<(?:https?://|mailto:|tel:)[^<>]*>|\[(?:cid|image):[^\[\]]*\]|\ufffc"
    r"|~~[^~]+~~|(?:.[\u0335\u0336])+|^-----BEGIN PGP SIGNED MESSAGE-----$|^Hash: SHA\d+$"
)
_SIGNATURE_STARTS = ("--", "---", "-----BEGIN PGP SIGNATURE-----")
_MOST_SIGNATURE_LINES = 40
_MOST_BELOW_A_LETTER = 3


class Whereabouts(IntFlag):
    """Where a line stands in its mail."""

    STARTS_PARAGRAPH = auto()
    # The mail log stores these values, and 2 has been used.
    UNSURE = 4
    BELOW_LETTER = auto()
    SIGNATURE = auto()
    IN_LETTER = auto()


_Typed = tuple[str, Whereabouts]


class OwnText(NamedTuple):
    lines: tuple[str, ...] = ()
    standings: tuple[int, ...] = ()
    """A `Whereabouts` for each line."""
    runs_into_quote: bool = False
    is_cut: bool = False
    """Whether there was more than is kept."""
    other: "OwnText | None" = None
    """That of the plain part, where it does not say the same as the HTML part."""
    picked: str = ""
    """The quote, if it is a single line: phones quote only what is selected."""
    signature: tuple[str, ...] = ()
    """The lines that are marked as one, a phone's line, and a firm's disclaimer."""
    letter: tuple[str, ...] = ()
    """Our letter as it is quoted, with blank lines. The sender may have typed into it."""

    @classmethod
    def of(cls, lines: Iterable[str]) -> "OwnText":
        """Plain typed lines. A blank one ends a paragraph."""
        rows = ["", *(line.strip() for line in lines)]
        kept = [(row, int(not above)) for above, row in zip(rows, rows[1:], strict=False) if row]
        return cls(tuple(row for row, _ in kept), tuple(standing for _, standing in kept))

    def standing(self, index: int) -> Whereabouts:
        return Whereabouts(self.standings[index] if index < len(self.standings) else 0)

    def then(self, more: "OwnText") -> "OwnText":
        """With the text of a further part of the mail."""
        beside: dict[str, Any] = {
            "signature": (self.signature + more.signature)[:_MOST_SIGNATURE_LINES],
            "letter": self.letter or more.letter,
        }
        if not (self.lines and more.lines):
            return (more if more.lines else self)._replace(**beside)
        lines = self.lines + more.lines
        if len(lines) > MOST_LINES or sum(map(len, lines)) > MOST_CHARACTERS:
            return self._replace(is_cut=True)
        return OwnText(
            lines,
            self.standings + more.standings,
            self.runs_into_quote or more.runs_into_quote,
            self.is_cut or more.is_cut,
            **beside,
        )

    def changed(self, change: Callable[[str], str]) -> "OwnText":
        """With the change made to each of its lines."""
        return self._replace(
            lines=tuple(map(change, self.lines)),
            other=self.other and self.other.changed(change),
            picked=change(self.picked),
            signature=tuple(map(change, self.signature)),
            letter=tuple(map(change, self.letter)),
        )

    def stored(self) -> dict[str, Any]:
        stored = {name: list(v) if type(v) is tuple else v for name, v in self._asdict().items()}
        return stored | {"other": self.other.stored() if self.other else None}

    @classmethod
    def restored(cls, stored: dict[str, Any]) -> "OwnText":
        known = {name: value for name, value in stored.items() if name in cls._fields}
        fields: dict[str, Any] = {n: tuple(v) if type(v) is list else v for n, v in known.items()}
        fields["other"] = cls.restored(known["other"]) if known.get("other") else None
        return cls(**fields)


def own_text(strips: list[Strip], layout: Layout, *, may_be_wrapped: bool) -> OwnText:
    letter, below = answered_letter(strips, layout)
    typed, is_cut = _bounded(_typed(strips, layout))
    if len(below) <= _MOST_BELOW_A_LETTER:
        # It was typed at the end of the quote, or was added to our letter on its way.
        added = (s.text for s in below if not s.mark and may_matter(s.text))
        typed += ((text, Whereabouts.UNSURE | Whereabouts.STARTS_PARAGRAPH) for text in added)
    lines: list[str] = []
    standings: list[int] = []
    signature: list[str] = []
    above = ""
    for text, standing in _with_disclaimers_marked(typed):
        is_same_paragraph = (
            lines and standing == standings[-1] & ~Whereabouts.STARTS_PARAGRAPH.value
        )
        if Whereabouts.SIGNATURE in standing:
            signature.append(text)
        elif may_be_wrapped and is_same_paragraph and _is_wrapped(above, text):
            lines[-1] += f" {text}"
        else:
            lines.append(text)
            standings.append(int(standing))
        above = text
    quoted = [s.text for s, role in zip(strips, layout.roles, strict=True) if role is Role.QUOTED]
    return OwnText(
        tuple(lines),
        tuple(standings),
        layout.runs_into_quote,
        is_cut,
        picked=quoted[-1][:_LONGEST_PICKED] if 0 < len(quoted) <= 2 else "",
        signature=tuple(signature[:_MOST_SIGNATURE_LINES]),
        letter=tuple(_lines_of_letter(letter)),
    )


def _lines_of_letter(strips: list[Strip]) -> Iterator[str]:
    size = 0
    for strip in strips:
        size += len(strip.text) + 1
        if size > MOST_CHARACTERS:
            return
        yield from [""] if strip.starts_paragraph or strip.record else []
        yield from [] if strip.mark or strip.record else ["> " * bool(strip.depth) + strip.text]


def _bounded(typed: Iterator[_Typed]) -> tuple[list[_Typed], bool]:
    """The lines that are kept, less long repetitions, and whether there were more."""
    kept: list[_Typed] = []
    size = 0
    for count, (text, standing) in enumerate(typed):
        if len(kept) < 2 or not text == kept[-1][0] == kept[-2][0]:
            size += len(text)
            if len(kept) == MOST_LINES or size > MOST_CHARACTERS or len(text) >= LONGEST_LINE:
                return kept, True
            kept.append((text, standing))
        if count > _MOST_EXAMINED:
            return kept, True
    return kept, False


def _typed(strips: list[Strip], layout: Layout) -> Iterator[_Typed]:
    by_role = {
        Role.OWN: Whereabouts(0),
        Role.UNSURE: Whereabouts.UNSURE,
        Role.BELOW: Whereabouts.BELOW_LETTER,
    }
    is_signature, is_apart = False, True
    for index, (strip, role) in enumerate(zip(strips, layout.roles, strict=True)):
        is_apart |= strip.starts_paragraph
        if role not in by_role:
            is_signature, is_apart = False, True
            continue
        # A signature may also stand above what a link has written.
        is_tapped = any(below.link for below in strips[index + 1 : index + 2])
        is_own_again = is_tapped or _is_postscript(strip.text)
        is_signature = strip.text in _SIGNATURE_STARTS or (is_signature and not is_own_again)
        text = _NOT_TYPED.sub("", "" if strip.mark and not strip.marked("top") else strip.text)
        text, device = _without_device(text.strip())
        if not text.strip("*") or is_rule(text) or text in _SIGNATURE_STARTS:
            is_apart = True
        elif is_signature or (strip.is_signature and not is_own_again):
            yield text, Whereabouts.SIGNATURE
        else:
            standing = by_role[role] | (Whereabouts.STARTS_PARAGRAPH if is_apart else 0)
            yield text, standing
            is_apart = False
        if device:
            yield device, Whereabouts.SIGNATURE


def _is_postscript(text: str) -> bool:
    return bool(Phrasing(text[:20]).ends(0, "postscript"))


def _without_device(text: str) -> tuple[str, str]:
    """And `Sent from my phone`, which has a line of its own or is glued on."""
    for found in _patterns("device").finditer(text, max(len(text) - _LONGEST_DEVICE_LINE, 0)):
        if found.start() == 0 or not found[0][0].islower():
            if may_matter(text[found.end() :]):
                break
            return text[: found.start()].rstrip(), text[found.start() :]
    return text, ""


def _is_wrapped(above: str, text: str) -> bool:
    """Whether the line goes on from the one above, in which its first word did not fit."""
    is_full = len(above) <= _WRAPPED_UP_TO and len(above) + len(text.split()[0]) >= _WRAPPED_FROM
    return is_full and (not above.endswith((".", "!", "?", ":", ")")) or len(text) > 50)


def _with_disclaimers_marked(typed: list[_Typed]) -> Iterator[_Typed]:
    """A firm's footer speaks of mistakes and of ignoring the mail. It is a block of long lines."""
    block: list[_Typed] = []
    for text, standing in [*typed, ("", Whereabouts.STARTS_PARAGRAPH)]:
        is_after_long = block and len(block[-1][0]) >= _LONG_LINE
        if not is_after_long or Whereabouts.STARTS_PARAGRAPH in standing:
            whole = " ".join(line for line, _ in block)
            is_footer = len(whole) >= _SHORTEST_DISCLAIMER and _patterns("disclaimer").search(whole)
            is_signature = is_footer and not _IN_NOTATION.search(whole)
            yield from (
                ((line, Whereabouts.SIGNATURE) for line, _ in block) if is_signature else block
            )
            block = []
        block.append((text, standing))


@cache
def _patterns(kind: str) -> re.Pattern[str]:
    return re.compile(f"(?i){pattern_of(kind)}")
