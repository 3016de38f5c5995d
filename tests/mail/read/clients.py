"""Whole replies as mail programs build them around typed text. Model-written, not captured."""
# ruff: noqa: E501

import textwrap
from functools import cache
from html import escape

from linedice_cli.mail import marks
from linedice_cli.mail.read.html import html_as_text
from tests.mail.read.reading import POSITION, body_of, letter, mail, quoted

ANN = "Ann <ann@example.org>"
# The signature, the announcement, and the element that marks the quote; None if nothing does.
CLIENTS = {
    "gmail": ("", f"On Thu, Dec 24, 2026 at 9:00 AM {ANN} wrote:", "blockquote"),
    "gmail-de": ("", f"Am Do., 24. Dez. 2026 um 09:00 Uhr schrieb {ANN}:", "blockquote"),
    "android-de": ("", f"{ANN} schrieb am Do., 24. Dez. 2026, 09:00:", "blockquote"),
    "iphone": ("Sent from my iPhone", f"On 24 Dec 2026, at 09:00, {ANN} wrote:", "blockquote"),
    "ipad-de": ("Von meinem iPad gesendet", f"Am 24.12.2026 um 09:00 schrieb {ANN}:", "blockquote"),
    "thunderbird-de": ("", "Am 24.12.26 um 09:00 schrieb Ann:", "blockquote"),
    "proton": ("Sent with Proton Mail secure email.", f"On Thursday, December 24th, 2026 at 09:00, {ANN} wrote:", "blockquote"),
    "outlook": ("Get Outlook for Android", f"{'_' * 32}\nFrom: {ANN}\nSent: Thursday, December 24, 2026 9:00:00 AM\nTo: Bob <bob@example.org>\nSubject: Line Dice: Ann and Bob [k7m2q9xd]", None),
    "outlook-de": ("", f"Von: {ANN}\nGesendet: Donnerstag, 24. Dezember 2026 09:00\nAn: Bob\nBetreff: Line Dice: Ann and Bob [k7m2q9xd]", None),
    "outlook-pl": ("", f"Od: {ANN}\nWysłane: czwartek, 24 grudnia 2026 09:00\nDo: Bob\nTemat: Line Dice: Ann and Bob [k7m2q9xd]", None),
    "gmx": ("--\nDiese Nachricht wurde von meinem Android Mobiltelefon mit GMX Mail gesendet.", f"Am 24.12.26, 09:00 schrieb {ANN}:", None),
    "t-online": ("Gesendet mit der Telekom Mail App", "--- Original-Nachricht ---\nVon: Ann\nBetreff: Line Dice\nDatum: 24. Dezember 2026, 9:00\nAn: Bob", None),
    "samsung": ("Sent from my Galaxy", f"-------- Original message --------\nFrom: {ANN}\nDate: 24/12/2026 09:00 (GMT+00:00)\nTo: Bob\nSubject: Line Dice", None),
    "yahoo": ("Yahoo Mail: Search, organise, conquer", f"On Thu, 24 Dec 2026 at 9:00, {ANN} wrote:", None),
    "aol": ("", "In a message dated 12/24/2026 9:00:00 AM Eastern Standard Time, ann@example.org writes:", None),
    "kakao": ("", "---------[ 받은 메일 내용 ]----------\n제목 : Line Dice\n날짜 : 2026년 12월 24일", None),
}  # fmt: skip


@cache
def _quotable(kind):
    rich = body_of(letter(kind), "html").partition("<body")[2].partition(">")[2]
    return rich, html_as_text(rich)


def reply_from(client, typed, sender, kind):
    """`link` is a mail that a tap has opened, with LINK for what the tap wrote under the move."""
    if client == "link":
        return mail(typed.replace("LINK", marks.answer_line(POSITION)), sender=sender)
    signature, announcement, element = CLIENTS[client]
    above = "\n\n".join(filter(None, (typed, signature, announcement)))
    rich_letter, below = _quotable(kind)
    rich = "".join(f"<div>{escape(line) or '<br>'}</div>" for line in above.split("\n"))
    plain = "\n".join(textwrap.fill(line, 76) for line in above.split("\n"))
    if element:
        return mail(f"{plain}\n\n{quoted(below)}", f"{rich}<{element}>{rich_letter}", sender)
    return mail(f"{plain}\n\n{below}", rich + rich_letter, sender)
