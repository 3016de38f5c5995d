"""What is needed only to give a mail the same key as earlier releases stored for it."""

import re
from collections.abc import Iterable

from . import bounces, mime
from .quotes import Strip

_BEGINS_LIKE_A_MOVE = re.compile(
    r"(?i)[0-9\W]*+(?:[sx]|[udlr]{2}|out|resign|challenge|aufgeben|straight|gerade|cross|kreuzung"
    r"|(?:up|down|oben|unten|left|right|links|rechts)[a-z]*+)(?![a-z])"
)
_LINES_KEPT, _LONGEST_KEPT = 200, 600


def counted_as_bounce(parts: mime.MailParts, sender: str | None) -> bool:
    """It is a part of a mail's key, which must stay the same now that more bounces are known."""
    message = parts.message
    if bounces.statuses(parts):
        return bool(bounces.statuses(parts, "fail"))
    is_daemon = sender is not None and bounces.is_daemon(message, sender)
    is_notice = is_daemon or bounces.is_report(message)
    is_delay = re.search("(?i)warning|delay|verzöger", mime.header(message, "Subject"))
    return not is_delay and bool(is_notice or mime.addresses(message, "X-Failed-Recipients"))


def former_own(strips: Iterable[tuple[Strip, bool]], *, may_be_wrapped: bool) -> tuple[str, ...]:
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
