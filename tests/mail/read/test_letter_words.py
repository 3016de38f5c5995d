"""Words typed into the quoted letter are the sender's, and the letter's own words never are."""

import io
import random
import re
import textwrap
from datetime import UTC, datetime
from functools import cache
from pathlib import Path

import pytest
from babel.messages.pofile import read_po

from linedice_cli.games.creation import GameOptions, new_record
from linedice_cli.games.storage import parse
from linedice_cli.i18n import Message, language
from linedice_cli.i18n.languages import FOLDER
from linedice_cli.mail.read.envelope import read_mail
from linedice_cli.mail.read.html import html_as_text
from linedice_cli.mail.read.letter_words import typed_into
from linedice_cli.mail.read.reply import Situation, meaning_of
from linedice_cli.mail.write.blocks import Medium
from linedice_cli.mail.write.bodies import plain_body
from linedice_cli.mail.write.letter import Letter
from linedice_cli.notation.compare import position_of
from linedice_cli.rules.faces import Face, Move, Word, named
from linedice_cli.rules.game import Player
from tests.mail.post import written
from tests.mail.read.reading import RECORD, body_of, letter, mail, meaning, outcome, quoted
from tests.mail.write import samples

KINDS = ["en", "de", "second-en", "second-de", "first"]
DL = Move(Face.DL, number=8)
TIMED = samples.LOCAL.replace("[Player", '[Days "3"] [Player', 1)
SAID = 'No wait, "8.UL" was wrong. Kommst du Donnerstag? ' * 3
LETTERS = {
    "first move": (samples.FIRST, {"teaches": True, "key": samples.KEY}),
    "first curve": (samples.ANN_AND_BOB + "S X", {}),
    "six": (samples.SIX, {}),
    "covered": (samples.COVERED, {"teaches": True}),
    "bluff": (samples.MUST_BLUFF, {"teaches": True}),
    "over": (samples.LOCAL.replace('[Next "Bob"]', "resign"), {}),
    "deadline": (TIMED, {"due": datetime(2027, 3, 4, 9, tzinfo=UTC)}),
    "talk": (samples.LOCAL, {"talk": (("Ann", SAID),), "note": SAID, "pencil_of": "Ann"}),
    "question": (
        samples.LOCAL,
        {"likely": DL, "notices": (Message("reply.not-sure", move=named(Face.DL, "8.DL")),)},
    ),
    "resign?": (samples.LOCAL, {"likely": Word.RESIGN}),
    "receipt": (samples.LOCAL, {"viewer": 0, "pencil": Move(Face.DR, number=7)}),
    "consent": (samples.LOCAL, {"asks_consent": ("Ann", named(Face.DR, "7.DR"))}),
    "take-back": (samples.LOCAL, {"taken_back": position_of(parse(RECORD))}),
}


def quick_for(values, *quick):
    return [pytest.param(v, marks=() if v in quick else pytest.mark.long) for v in values]


def rewrapped(text, width):
    lines = text.splitlines()
    return "\n".join(textwrap.fill(line, width, break_long_words=False) for line in lines)


@cache
def forms_of(plain, rich):
    converted = html_as_text(rich)
    # Thunderbird spells each link out, and breaks it after the question mark.
    linked = re.sub(r'(?s)<a [^>]*href="(.*?)\?(.*?)".*?>(.*?)</a>', r"\3&lt;\1? \2&gt;", rich)
    spelt_out = html_as_text(linked)
    return [plain, converted, rewrapped(converted, 50), spelt_out, rewrapped(spelt_out, 72)]


def forms(kind):
    return forms_of(body_of(letter(kind)), body_of(letter(kind), "html"))


@pytest.mark.parametrize("code", ["en", "de"])
@pytest.mark.parametrize("name", quick_for(LETTERS, "talk"))
def test_no_word_of_any_letter_is_taken_for_its_readers(name, code):
    text, details = LETTERS[name]
    message, record = samples.received(samples.mail_of(text, code, **details)), parse(text)
    for form in forms_of(samples.part(message), samples.part(message, "html")):
        envelope = read_mail(mail(f"Hello\n\nAnn wrote:\n{quoted(form)}"))
        found = meaning_of(envelope, Situation(record.game, "Bob", code, record, (SAID,)))
        assert found.lines == ("Hello",)
        assert len(envelope.own.letter) > 5


@pytest.mark.parametrize("kind", quick_for(KINDS, "first"))
@pytest.mark.parametrize("quote", [quoted, str], ids=["marked", "unmarked"])
def test_a_letter_of_any_release_leaves_a_move_in_ink(kind, quote):
    for form in forms(kind):
        found = meaning(mail(f"8.DL\n\nAnn wrote:\n{quote(form)}"))
        assert (found.lines, found.is_pencil) == (("8.DL",), False)


def with_insertions(text, words, step):
    """At the end of a line of prose, and on a line of their own."""
    lines = text[: text.index("[LineDice")].splitlines()
    for index in range(2, len(lines), step):
        if not lines[index].startswith(">") and not text.startswith('"', text.find(lines[index])):
            for joint in " \n":
                typed = "\n".join(lines[: index + 1]) + joint + words
                yield typed + text[len("\n".join(lines[: index + 1])) :]


@pytest.mark.parametrize("step", [23, pytest.param(1, marks=pytest.mark.long)])
@pytest.mark.parametrize("kind", quick_for(KINDS, "en"))
def test_a_retraction_is_seen_wherever_it_is_typed(kind, step):
    for form in forms(kind)[:2]:
        for text in with_insertions(form, "Oops, I meant 8.UL", step):
            found = meaning(mail(f"8.DL\n\nAnn wrote:\n{quoted(text)}"))
            assert (found.items, found.likely) == ((), Move(Face.UL, number=8)), text


@pytest.mark.parametrize("kind", quick_for(KINDS, "de"))
@pytest.mark.parametrize(
    ("above", "typed", "result", "talk"),
    [
        ("", "8.UL", "8.UL", ""),
        ("", "I play the cross.", "X", ""),
        ("", "Kreuzung", "X", ""),
        ("8.DL", "8.UL", "", ""),
        ("8.DL", "no, cross", "", ""),
        ("8.DL", "Are you coming on Thursday?", "8.DL in pencil", "Are you coming on Thursday?"),
        ("8.DL", "Kommst du?", "8.DL in pencil", "Kommst du?"),
        ("8.DL", "👎", "8.DL in pencil", "👎"),
    ],
)
def test_what_is_typed_inside_an_html_quote(kind, above, typed, result, talk):
    head, _, rest = body_of(letter(kind), "html").partition("<body")[2].partition("<pre")
    rich = f"<p>{above}</p><blockquote><div{head}<p>{typed}</p><pre{rest}</blockquote>"
    assert (outcome(mail(html=rich)), meaning(mail(html=rich)).talk) == (result, talk)


def test_what_is_typed_at_the_very_end_of_the_quote_casts_doubt():
    raw = mail("8.DL\n\n" + quoted(body_of(letter("en")) + "Oops, I meant 8.UL"))
    assert meaning(raw).doubt.id == "reply.two-moves"


def test_words_in_a_letter_that_is_quoted_twice_are_somebody_elses():
    text = body_of(letter("en")).replace("\n\n", "\n\nOops, I meant 8.UL\n\n", 1)
    assert outcome(mail(f"8.DL\n\n{quoted(quoted(text))}")) == "8.DL"


def test_a_letter_in_words_that_we_do_not_know_is_no_talk_but_leaves_the_move_in_pencil():
    top, *_, bottom = body_of(letter("en")).split("\n\n")
    translated = "Posez vos dés à tour de rôle, par exemple 8.UL.\n" * 30
    raw = mail("8.DL\n\n" + quoted(f"{top}\n\n{translated}\n{bottom}"))
    assert (outcome(raw), meaning(raw).talk) == ("8.DL in pencil", "")


def test_a_move_inside_the_letter_never_wins_over_one_above_it():
    text = body_of(letter("en")).replace("\n\n", "\n\n8.UL\n\n", 1)
    found = meaning(mail(f"X\nHow are you?\n\n{quoted(text)}"))
    assert not found.items and found.doubt


IN_LETTERS = (
    "notice.", "refused.", "ask.", "reply.", "letter.", "away.", "remind.", "plan.", "confirm.",
    "clock.", "ruling.", "story.", "status.", "result.", "end.", "desk.",
)  # fmt: skip


@pytest.mark.parametrize("step", [9, pytest.param(1, marks=pytest.mark.long)])
@pytest.mark.parametrize("code", ["en", "de"])
def test_no_notice_is_taken_for_typed_words_whatever_it_names(code, step):
    """Each stands in a paragraph of its own, with a bare move wherever one could stand."""
    when = language(code)(Message("letter.deadline", name="", due=datetime(2027, 3, 4, tzinfo=UTC)))
    values = {
        **dict.fromkeys(("move", "die"), "7.X"),
        **dict.fromkeys(("plans", "line", "moves"), "9.S 10.UL"),
        **dict.fromkeys(("name", "writer", "winner", "bluffer"), "Bob"),
        **dict.fromkeys(("due", "until"), re.search(r"\w+, .*UTC", when)[0]),
        "names": "Bob, Änne de Vries",
        "sender": "bob@example.org",
        "command": "linedice move k7m2q9xd MOVE --send",
        "dice": language(code)(Message("letter.hand.empty")),
    }
    notices = [
        re.sub(r"\{(\w+)[^}]*\}", lambda gap: values.get(gap[1], "14"), text)
        for message in read_po(io.BytesIO(Path(FOLDER, f"{code}.po").read_bytes()))
        if "".join(message.id).startswith(IN_LETTERS)
        for text in ([message.string] if isinstance(message.string, str) else message.string)
        if text.endswith((".", "?", "!")) or ": {" in text
    ]
    assert len(notices) > 100
    known = ("Bob", "Änne de Vries", "your go", "Bob to turn", "du bist schnell")
    for text in notices[::step]:
        for form in (text, rewrapped(text, 40)):
            assert typed_into(("Your turn, Bob.", "", *form.splitlines()), known) == (), form


@pytest.mark.parametrize("games", [3, pytest.param(25, marks=pytest.mark.long)])
def test_no_diagram_adds_to_the_own_text(games):
    chance = random.Random(3)
    for seed in range(games):
        record = new_record([Player("Ann"), Player("Bob")], GameOptions(seed=seed))
        while not record.game.is_over:
            record.extend([chance.choice(record.game.legal_moves())])
            words = language(chance.choice(["en", "de"]))
            letter = plain_body(Letter(record, 1, words).blocks(Medium()), words)
            mail = read_mail(written("Bob", f"Thanks\n\nOn Friday Ann wrote:\n{quoted(letter)}"))
            situation = Situation(record.game, "Bob", words.code, record=record)
            assert meaning_of(mail, situation).lines == ("Thanks",)
