"""What only earlier releases make necessary: the keys in their mail logs, and the letters of the
first, which have no top and bottom line. Their ways can no longer change, so may be relied on.
"""

import re
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

from . import bounces, mime

if TYPE_CHECKING:
    from .quotes import Strip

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
_BEGINS_LIKE_A_MOVE = re.compile(
    r"(?i)[0-9\W]*+(?:[sx]|[udlr]{2}|out|resign|challenge|aufgeben|straight|gerade|cross|kreuzung"
    r"|(?:up|down|oben|unten|left|right|links|rechts)[a-z]*+)(?![a-z])"
)
_LONGEST_NEWS = 80
_LINES_KEPT, _LONGEST_KEPT = 200, 600


def former_letters(strips: list["Strip"], depth: int) -> Iterator[range]:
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


def asks_to_take_back(letter: list["Strip"]) -> bool:
    return _TAKE_BACK in " ".join(strip.text for strip in letter[:3])


def counted_as_bounce(parts: mime.MailParts, sender: str | None) -> bool:
    """It is a part of a mail's key, which must stay the same now that more bounces are known."""
    message = parts.message
    if bounces.statuses(parts):
        return bool(bounces.statuses(parts, "fail"))
    is_daemon = sender is not None and bounces.is_daemon(message, sender)
    is_notice = is_daemon or bounces.is_report(message)
    is_delay = re.search("(?i)warning|delay|verzöger", mime.header(message, "Subject"))
    return not is_delay and bool(is_notice or mime.addresses(message, "X-Failed-Recipients"))


def former_own(strips: Iterable[tuple["Strip", bool]], *, may_be_wrapped: bool) -> tuple[str, ...]:
    """The own text as release 1 kept it, given which strips are neither quoted nor announce it."""
    lines: list[str] = []
    above, is_signature = "", False
    for strip, is_own in strips:
        is_signature = is_own and (is_signature or strip.text == "--")
        is_kept = is_own and not (is_signature or strip.record or strip.mark)
        text = strip.text[:_LONGEST_KEPT].strip() if is_kept else ""
        if text and may_be_wrapped and not strip.starts_paragraph and _was_joined(above, text):
            lines[-1] = f"{lines[-1]} {text}"[:_LONGEST_KEPT].strip()
        elif text and len(lines) < _LINES_KEPT:
            lines.append(text)
        elif text:
            break
        above = text
    return tuple(lines)


def _was_joined(above: str, text: str) -> bool:
    if not above or above.endswith((".", "!", "?", ":", ")")):
        return False
    if len(above) + len(text) >= 70 and len(above) <= 80:
        return _BEGINS_LIKE_A_MOVE.match(text) is not None
    return (
        re.fullmatch(r"[^\W\d_]{3,}\.", text) is not None
        and text.islower()
        and above.count(" ") > 3
    )
