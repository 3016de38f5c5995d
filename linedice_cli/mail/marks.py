"""The marks by which a reply is tied to a game and a position, as written and as found again."""

import base64
import binascii
import json
import re
import secrets
import textwrap
import zlib

from ..notation.compare import POSITION_PATTERN, PositionId
from ..notation.tags import GAME_ID
from ..notation.text import RECORD_LIMIT

SUBJECT_WORDS = "Line Dice"
POSITION_HEADER = "X-LineDice-Position"
TAKE_BACK_HEADER = "X-LineDice-Take-Back"
TAKEN_BACK_HEADER = "X-LineDice-Taken-Back"
"""The position that a take-back gives up."""
AWAY_HEADER = "X-LineDice-Away"
"""When a holiday began and when it ends, in seconds since 1970."""
AWAY_SEAT_HEADER = "X-LineDice-Away-Seat"
"""Whose holiday that is, counted from 1."""
NOTE_HEADER = "X-LineDice-Note"
"""The writer's own words in the letter, as UTF-8 in base64, for another linedice to show."""
ALSO_TO_HEADER = "X-LineDice-Also-To"
STAMP_HEADER = "X-LineDice-Stamp"
"""Microseconds since 1970. It orders one sender's mails more finely than their Date."""
SENT_FOR_HEADER = "X-LineDice-Sent-For"
"""The address that the game has for the writer, where the mail leaves from another."""
TALK_HEADER = "X-LineDice-Talk"
"""The other players' talk in the letter, as JSON in base64, for another linedice to show."""
LONGEST_TALK_HEADER = 30_000
KEY_HEADER = "X-LineDice-Key"
KEY_PATTERN = "[a-z2-7]{13}"
"""A reply key: 65 bits in base 32."""

_ID = GAME_ID.pattern
# However a mail program has wrapped or encoded them.
_SPACE = r"(?:\s|\+|%20){1,9}"
_OPEN, _CLOSE, _TILDE = r"(?:\(|%28)", r"(?:\)|%29)", "(?:~|%7[Ee])"
_NAME = r"Line\s{1,9}Dice\s{1,9}"
IN_TEXT = (
    rf"{_NAME}#(?P<top>{_ID})"
    rf"|{_OPEN}Line{_SPACE}Dice{_SPACE}(?P<link>{POSITION_PATTERN}){_CLOSE}"
    rf"{_OPEN}{_TILDE}(?P<link_key>{KEY_PATTERN})?{_CLOSE}"
    rf"|\({_NAME}(?P<bottom>{POSITION_PATTERN})"
    rf"(?:\s{{1,9}}undo\s{{1,9}}(?P<undo>{POSITION_PATTERN}))?\)"
    rf"|{_OPEN}{_TILDE}(?P<key>{KEY_PATTERN}){_CLOSE}"
    rf"|{_OPEN}?[Aa]nswers{_SPACE}position{_SPACE}(?P<old_link>{POSITION_PATTERN}){_CLOSE}?"
)
"""The top, answer, bottom and key lines, and the answer line of earlier releases."""

_BEFORE_A_KEY = rf"{_OPEN}{_TILDE}|\.k(?={KEY_PATTERN}(?:\.\w{{12}})?@)|(?i:{KEY_HEADER}):\s{{0,9}}"
_KEY = rf"(?:{_BEFORE_A_KEY})({KEY_PATTERN})(?![a-z0-9])"


def subject(names: str, game_id: str) -> str:
    return f"{SUBJECT_WORDS}: {names} [{game_id}]"


def game_in_subject(text: str) -> str | None:
    """The last id in brackets: a player's name, which comes before it, may look like one too."""
    found = re.findall(rf"\[({_ID})\]", text) if is_our_subject(text) else []
    # Gateways add tags of their own, such as [EXT].
    found = [word for word in found if not (word.isalpha() and word.isupper())] or found
    return found[-1] if found else None


def is_our_subject(text: str) -> bool:
    return re.search(r"(?i)line\s?dice", text) is not None


def thread_id(game_id: str) -> str:
    """What all mail of a game refers to, whoever sends it."""
    return f"<linedice.{game_id}@linedice.invalid>"


def message_id(position: PositionId | None, domain: str, key: str = "") -> str:
    """With no position, it is a bulletin's. Those of earlier releases have no `.k`."""
    name = f"linedice.{position}" if position else "bulletin"
    # It ends in a digit, or scanners would take it for somebody's address.
    return f"<{name}.k{key}.{secrets.token_hex(5)}{secrets.randbelow(100):02}@{domain}>"


def key_line(key: str) -> str:
    """It stands in a letter just above the bottom line, and at the end of a bulletin."""
    return f"(~{key})"


def keys_in(text: str) -> list[str]:
    """In key lines, links, Message-IDs and headers, from the top."""
    return re.findall(_KEY, text)


def without_keys(text: str) -> str:
    return re.sub(rf"{_KEY}{_CLOSE}?", "…", text)


def letter_id(headers: str) -> str:
    """The first Message-ID of ours in the headers that a bounce hands back."""
    ours = rf"<(?:linedice\.{POSITION_PATTERN}|bulletin)\.[\w.]{{1,40}}@[^\s<>]{{1,255}}>"
    found = re.search(rf"(?i:Message-ID):[\s>]{{0,20}}({ours})", headers)
    return found[1] if found else ""


def has_todays_id(text: str) -> bool:
    """Whether the last of our Message-IDs in it is that of a letter which passes talk on."""
    found = re.findall(rf"<linedice\.{POSITION_PATTERN}\.(k)?", "".join(text.split()))
    return bool(found and found[-1])


def spoiled(text: str) -> str:
    """With a backslash in whatever looks like one of our marks, so that it is none."""

    def spoil(mark: re.Match[str]) -> str:
        return re.sub("Dice|position|~|%7[Ee]", r"\g<0>\\", mark[0])

    return re.sub(f"{IN_TEXT}|{OPENING_PATTERN}", spoil, text)


def position_in_id(text: str) -> PositionId | None:
    """Of several Message-IDs, the last of ours."""
    found = re.findall(rf"<linedice\.({POSITION_PATTERN})\.", "".join(text.split()))
    return PositionId.parse(found[-1]) if found else None


def game_in_id(text: str) -> str | None:
    found = re.search(rf"<linedice\.({_ID})[.@]", "".join(text.split()))
    return found[1] if found else None


def talk_header(talk: tuple[tuple[str, str], ...]) -> str:
    """Of each speaker's name and words. It has spaces, at which a header can be folded."""
    data = json.dumps(talk, ensure_ascii=False).encode(errors="replace")
    return " ".join(base64.encodebytes(data).decode().split()) if talk else ""


def talk_in(header: str) -> tuple[tuple[str, str], ...]:
    """Nothing if it is damaged."""
    try:
        talk = tuple((name, words) for name, words in json.loads(base64.b64decode(header)))
        "".join(name + words for name, words in talk).encode()
    except (ValueError, TypeError, RecursionError):
        return ()
    return talk


def top_line(game_id: str) -> str:
    """The first line of every letter, in any language. It shows where a quote of one begins."""
    return f"{SUBJECT_WORDS} #{game_id}"


def bottom_line(position: PositionId, taken_back: PositionId | None = None) -> str:
    """The last line of every letter, in any language."""
    undo = f" undo {taken_back}" if taken_back else ""
    return f"({SUBJECT_WORDS} {position}{undo})"


def answer_line(position: PositionId | None, key: str = "") -> str:
    """For the body that a move's link writes, which has no quote and often no In-Reply-To.

    Earlier releases take it for a bottom line, which ties the move to its position there too.
    """
    if position is None:
        return key and key_line(key)
    return bottom_line(position) + key_line(key)


# A record in a form that nobody reads by accident, for a letter that can have no attachment.
#
# It is zlib in base 32, which survives quoting and re-wrapping. It keeps no secret.


_PACKED_OPENING, _PACKED_CLOSING = "(Line Dice packed:", "=)"
OPENING_PATTERN = r"\(Line[\s>]+Dice[\s>]+packed:"
_PACKED = rf"{OPENING_PATTERN}([a-z2-7\s>]*+)=\)"
_WIDTH = 40
# Each may grow to the size of the largest record.
_MOST_IN_A_TEXT = 4


def packed(record_text: str) -> str:
    letters = base64.b32encode(zlib.compress(record_text.encode(), 9)).decode().rstrip("=").lower()
    # The closing stays on the last line, or a lone `s` there would be a move.
    return "\n".join([_PACKED_OPENING, *textwrap.wrap(letters, _WIDTH)]) + _PACKED_CLOSING + "\n"


def unpacked(text: str) -> str:
    """With each packed record written out, as deeply quoted as it was. A damaged one stays."""
    return re.sub(_PACKED, _written_out, text, count=_MOST_IN_A_TEXT) if "packed:" in text else text


def _written_out(found: re.Match[str]) -> str:
    letters = re.sub(r"[\s>]", "", found[1]).upper()
    inflater = zlib.decompressobj()
    try:
        data = base64.b32decode(letters + "=" * (-len(letters) % 8))
        record_text = inflater.decompress(data, RECORD_LIMIT + 2).decode()
    except (binascii.Error, zlib.error, UnicodeError):
        return found[0]
    if not inflater.eof:
        return found[0]
    before = found.string[found.string.rfind("\n", 0, found.start()) + 1 : found.start()]
    quote_marks = "> " * min(before[: len(before) - len(before.lstrip("> \t"))].count(">"), 9)
    return record_text.rstrip("\n").replace("\n", f"\n{quote_marks}")
