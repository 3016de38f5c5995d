"""Mail that no person wrote: bounces, delays, automatic replies and emoji reactions."""

import re
from email.message import Message as Headers
from typing import NamedTuple

from ...notation.vocabulary import pattern_of
from .. import marks
from . import mime
from .mime import MailParts

_DAEMONS = ("mailer-daemon@", "postmaster@")
_GROUP_HEADERS = ("List-Id", "List-Post", "Mailing-List", "X-Original-From", "X-Original-Sender")
_GMAIL_REACTION = "text/vnd.google.email-reaction+json"
_MOST_BOUNCED = 50
_LONGEST_NOTICE = 1 << 14
_LONGEST_REASON = 200
_ADDRESS = re.compile(r"(?<![\w.!#$%&*+/=?^~-])\w[\w.!#$%&'*+/=?^~-]{0,63}@[\w-]+(?:\.[\w-]+)+")
# Where a notice stops speaking, and hands our letter back.
_RETURNED = re.compile(
    r"(?im)^[> ]*(?:(?:Received|Return-Path|DKIM-Signature|From|Message-ID): |Line Dice #)"
)
_SERVERS_ANSWER = re.compile(r"(?m)(?<![\w.])(?:[45]\d\d[ -]|[45]\.\d{1,3}\.\d{1,3} )\S.*")


class FailureNotice(NamedTuple):
    is_delay: bool
    addresses: tuple[str, ...]
    letter: str
    """The Message-ID of ours that it quotes."""
    reason: str


def bounce_in(parts: MailParts, sender: str | None) -> FailureNotice | None:
    """What it says, if it reports a mail that has not arrived."""
    message, subject = parts.message, mime.header(parts.message, "Subject")
    failed, delayed = statuses(parts, "fail"), statuses(parts, "delay")
    named = mime.addresses(message, "X-Failed-Recipients")
    is_notice = named or is_daemon(message, sender) or is_report(message)
    is_titled = re.match(rf"(?i)\W*{pattern_of('bounce-subject')}", subject)
    if statuses(parts):
        if not (failed or delayed):
            return None
    elif not (is_notice or (is_titled and is_marked_automatic(message, sender))):
        return None

    texts = [_text_of(part) for part in parts.texts[:9] if part.is_body]
    letter = marks.letter_id("\n".join([*parts.enclosed[:9], *texts]))
    letter = letter or marks.letter_id(f"Message-ID: {mime.header(message, 'In-Reply-To')}")
    notice = _RETURNED.split(next(iter(texts), "")[:_LONGEST_NOTICE])[0]
    blocks = failed or delayed
    for name in ("Final-Recipient", "Original-Recipient"):
        named += [_field(block, name).rpartition(";")[2].strip(" <>") for block in blocks]
    if not any(named):
        ends = {address.lower() for address in mime.addresses(message, "From", "To")}
        found = (address for address in _ADDRESS.findall(notice) if address.lower() not in ends)
        named = [address for address in found if not address.lower().startswith(_DAEMONS)]
    addresses = tuple(dict.fromkeys(name[:320] for name in named if name))[:_MOST_BOUNCED]
    is_delay = not failed and bool(delayed or is_delay_subject(subject))
    reason = _reason(blocks, notice, addresses) or subject
    return FailureNotice(is_delay, addresses, letter, " ".join(reason.split())[:_LONGEST_REASON])


def statuses(parts: MailParts, action: str = "") -> list[str]:
    """The blocks of a delivery report whose action begins so."""
    actions = ((block, _field(block, "Action").lower()) for block in parts.statuses[:200])
    return [block for block, done in actions if done and done.startswith(action)]


def is_report(message: Headers) -> bool:
    """A receipt for reading is none."""
    is_receipt = "disposition-notification" in mime.header(message, "Content-Type").lower()
    return message.get_content_type() == "multipart/report" and not is_receipt


def is_daemon(message: Headers, sender: str | None) -> bool:
    if sender:
        return sender.lower().startswith(_DAEMONS)
    return bool(re.search(r"(?i)mailer.daemon|postmaster|<>", mime.header(message, "From")))


def is_delay_subject(subject: str) -> bool:
    """Our own subject, which may follow, has players' names in it."""
    return bool(re.search(f"(?i){pattern_of('delay-subject')}", subject.split("Line Dice")[0]))


def is_marked_automatic(message: Headers, sender: str | None) -> bool:
    return (
        _submitted(message) not in ("", "no")
        or is_marked_as_reply(message)
        or mime.header(message, "Precedence").lower() in ("bulk", "junk")
        or mime.header(message, "Return-Path") == "<>"
        or message.get_content_type() == "multipart/report"
        or is_daemon(message, sender)
    )


def is_marked_as_reply(message: Headers) -> bool:
    """Forwarding rules and groups put the other marks on people's mail too, but not these."""
    return (
        _submitted(message) == "auto-replied"
        or "X-Autoreply" in message
        or "X-Autorespond" in message
        or mime.header(message, "Precedence").lower() == "auto_reply"
    )


def is_automatic_subject(subject: str) -> bool:
    pattern = pattern_of("automatic-subject").replace(r"\ ", "[- ]")
    return re.match(rf"(?i)\W*{pattern}", subject) is not None


def is_from_group(message: Headers) -> bool:
    is_list = mime.header(message, "Precedence").lower() == "list"
    return is_list or any(name in message for name in _GROUP_HEADERS)


def is_reaction(parts: MailParts, own_lines: tuple[str, ...]) -> bool:
    """Gmail and RFC 9078 have a part for it. Outlook only says so."""
    text = " ".join(own_lines)
    if "reaction" in parts.kinds and not any(map(str.isalnum, text)):
        return True
    is_outlooks = re.fullmatch(rf"(?i)[^.!?]{{0,99}} {pattern_of('reacted')}[:.]?", text)
    return _GMAIL_REACTION in parts.kinds or bool(is_outlooks)


def _submitted(message: Headers) -> str:
    return mime.header(message, "Auto-Submitted").lower().partition(";")[0].strip()


def _text_of(part: mime.TextPart) -> str:
    if part.kind != "text/html":
        return part.text
    from .html import html_as_text

    return html_as_text(part.text[: 16 * _LONGEST_NOTICE])


def _reason(blocks: list[str], notice: str, addresses: tuple[str, ...]) -> str:
    """The server's answer, or else the words beside the address."""
    for block in blocks:
        if diagnosis := _field(block, "Diagnostic-Code"):
            return diagnosis.split(";", 1)[-1]
    if answer := _SERVERS_ANSWER.search(notice):
        return answer[0]
    for paragraph in re.split(r"\n\s*\n", notice):
        if any(address in paragraph for address in addresses) and len(paragraph.split()) > 2:
            return paragraph
    return next((_field(block, "Status") for block in blocks), "")


def _field(block: str, name: str) -> str:
    found = re.search(rf"(?im)^{name}:(.*(?:\n[ \t].*)*)", block)
    return " ".join(found[1].split()) if found else ""
