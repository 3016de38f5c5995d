"""What the mail reader makes of our own letters, and of the answers that they ask for."""

import re
from urllib.parse import parse_qs, urlsplit

import pytest
from lxml import html

from linedice_cli.games.storage import parse
from linedice_cli.i18n import language
from linedice_cli.mail import marks
from linedice_cli.mail.read.envelope import read_bytes
from linedice_cli.mail.read.reply import Situation, is_a_move, is_same, meaning_of
from linedice_cli.mail.write.blocks import Choice, Medium
from linedice_cli.mail.write.letter import Bulletin
from linedice_cli.mail.write.message import message_bytes
from linedice_cli.notation.compare import position_of
from linedice_cli.notation.record import write
from linedice_cli.notation.typed import parse_typed
from tests.helpers import CASES, read
from tests.mail.write.samples import (
    ANN_AND_BOB,
    COVERED,
    FIRST,
    KEY,
    LOCAL,
    MUST_BLUFF,
    SIX,
    mail_of,
    part,
    texts_of,
)

GAMES = {
    "first": FIRST,
    "local": LOCAL,
    "six": SIX,
    "covered": COVERED,
    "must-bluff": MUST_BLUFF,
    "bluffed": read(CASES / "named" / "bluff-without-hands.ldn"),
    "opening-curve": ANN_AND_BOB + "DR",
    "loop": ANN_AND_BOB + "DR DL UL",
}
in_both_languages = pytest.mark.parametrize("code", ["en", "de"])
for_each_game = pytest.mark.parametrize("game", GAMES.values(), ids=GAMES)


def meaning(mail, text):
    letter = mail.letter
    game = letter.record.game
    reply = f"From: bob@example.org\nContent-Type: text/plain; charset=utf-8\n\n{text}"
    return meaning_of(
        read_bytes(reply.encode()), Situation(game, game.name(), letter.language.code)
    )


def choices(mail):
    return [block for block in mail.letter.blocks(Medium()) if isinstance(block, Choice)]


def prose_of(mail, text):
    """The lines that are neither the record nor the list of moves."""
    listed = {mail.letter.language(choice.label) for choice in choices(mail)}
    prose = re.split(r"(?<!\\)\[LineDice 1]", text)[0]
    return [line for line in map(str.strip, prose.splitlines()) if line not in listed]


@in_both_languages
@for_each_game
@pytest.mark.long
def test_each_move_is_understood_when_tapped_typed_as_told_or_copied(game, code):
    mail = mail_of(game, code)
    links = html.fromstring(part(mail, "html")).xpath("//a/@href")
    for choice, link in zip(choices(mail), links, strict=True):
        tapped, line = parse_qs(urlsplit(link).query)["body"][0], mail.letter.language(choice.label)
        (entry,) = parse_typed(tapped.split()[0])
        for text in (tapped, line.partition(" (")[0], line):
            (understood,) = meaning(mail, text).items
            assert is_same(understood, entry), text
            assert getattr(understood, "direction", None) or not getattr(entry, "direction", None)


@in_both_languages
@for_each_game
def test_a_letter_that_comes_back_asks_for_nothing(game, code):
    mail = mail_of(game, code, teaches=game in (FIRST, MUST_BLUFF))
    for text in texts_of(mail):
        assert not any(map(is_a_move, prose_of(mail, text))) and not re.search("Quote|Zitat", text)
        found = meaning(mail, f"Thanks, I will think about it.\n\n{text}")
        assert (found.items, found.plans, found.wants_undo, found.away) == ((), (), False, None)


@in_both_languages
def test_the_replies_that_a_letter_hints_at_work(code):
    mail = mail_of(LOCAL.replace("[Player", '[Days "3"] [Player', 1), code)
    hints = next(text for text in part(mail).split("\n\n") if re.search(r"9\.\s?[SG]", text))
    resign, undo, away, plan = re.findall('["„](.*?)["“]', " ".join(hints.split()))
    assert meaning(mail, resign).items == ("resign",) and meaning(mail, undo).wants_undo
    assert meaning(mail, away).away == 7 and len(meaning(mail, f"8.S\n{plan}").plans) == 1


@in_both_languages
@pytest.mark.parametrize(
    "words",
    ["resign", "I play 8.DL", "Ich gebe auf", "word " * 13 + "... resign", "\\[LineDice 1] 8.DL"],
)
def test_nobodys_words_are_a_move_on_a_line_of_their_own(words, code):
    mail = mail_of(
        LOCAL.replace("7.DR", f"7.DR {{{words}}}"),
        code,
        note=words,
        notices=(words,),
        talk=(("Ann", words),),
    )
    for text in texts_of(mail):
        assert not any(map(is_a_move, prose_of(mail, text)))


@in_both_languages
def test_no_line_of_a_bulletin_is_a_move(code):
    links = (("8.DL (down-left)", "8.DL"), ("resign", "resign"))
    bulletin = Bulletin("Puzzle", language(code), ("8.S",), ("8.X",), links=links)
    for text in texts_of(mail_of(LOCAL)._replace(letter=bulletin)):
        assert "8.DL" in text and not any(map(is_a_move, text.splitlines()))


@pytest.mark.parametrize(
    "words", ["Nice. 8.DL. Bye", "undo", "yes", "I am away for 10 days.", "if 9.S then 10.X", FIRST]
)
def test_talk_asks_for_nothing_even_if_only_its_part_of_the_letter_comes_back(words):
    mail = mail_of(LOCAL, talk=(("Ann", words),))
    for text in texts_of(mail):
        talk = re.search(r"Ann writes:\s+(>.*\n)+", text)[0]
        found = meaning(mail, talk)
        assert (found.items, found.plans, found.wants_undo, found.away) == ((), (), False, None)
        assert not read_bytes(talk.encode()).records


def test_nobodys_words_are_a_marker():
    other = position_of(parse(FIRST))
    words = f"{marks.bottom_line(other)} {marks.top_line('x')} {marks.answer_line(other)}"
    words += f" {marks.key_line(KEY)} (Line Dice packed:!"
    for text in texts_of(mail_of(COVERED, note=words, talk=(("Ann", words),))):
        assert len(re.findall(marks.IN_TEXT, text)) == 2 and "(Line Dice packed:!" not in text
        assert marks.keys_in(text) == []


@in_both_languages
@pytest.mark.parametrize("game", [LOCAL, COVERED, LOCAL.replace("Bob", "B\u202eob")])
def test_an_opponents_program_finds_the_game_however_it_was_sent(game, code):
    taken_back = position_of(parse(FIRST))
    mail = mail_of(game, code, taken_back=taken_back)
    for data in (message_bytes(mail), *(text.encode() for text in texts_of(mail)[2:])):
        envelope = read_bytes(data)
        found = {write(parse(record.piece.text)) for record in envelope.records}
        assert found == {mail.letter.record_text()} and envelope.taken_back == taken_back
