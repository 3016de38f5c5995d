import random
import re
from contextlib import suppress
from unittest import mock

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from linedice_cli import LineDiceError, NotationError
from linedice_cli.games.storage import parse
from linedice_cli.notation import parser
from linedice_cli.notation.parsed import GrammarStop
from linedice_cli.notation.reader import plain_entries, plain_record, read_record
from linedice_cli.notation.record import write
from linedice_cli.notation.text import (
    Kind,
    Piece,
    Section,
    control_character,
    pieces,
    tidy,
    version_in,
)
from tests.exercise import read_as_records
from tests.helpers import EXAMPLES, TWO, random_record, read

CANONICAL = [
    re.search(r"(?s)\[LineDice.*\]", read(EXAMPLES / "sealed.ldn"))[0],
    *(write(random_record(seed, 2 + seed % 5, 9, bluff=seed > 4)).strip() for seed in range(7)),
    TWO + '[Dice 9]\n[Event "Café"]\n1.S {A [Next "Bob"] b} 2.X out\n[Winner "Bob"]',
    TWO.replace("1", "2") + '[Winner "Bob"]',
]
SLIPS = [
    *' \n,"\\{}[]=-.07SXULs“\x1c\u200b\u00a0',
    "UL",
    "-U",
    "=DR",
    "7.",
    "{a  b}",
    "out",
    "resign",
]
SLIPS += ['[Cancelled "x"]', '[next "Ann"]', '[Next "Ann"]', "[Start X]", '[Seal "x"]', ' "Bob"']
AWKWARD = [*'\\"{}[]“”„«» \n>', "[LineDice 1]", '[Next "Ann"]', '[Player "X"]', "1.S", "é", "word"]
CODES = {"syntax", "setup", "game-over", "number", "not-in-hand", "no-connection", "blocked"}
CODES |= {"ambiguous", "must-play", "bluff", "result", "limit", "player", "seal"}

awkward = st.lists(st.sampled_from(AWKWARD), max_size=12).map("".join)
texts = (awkward | st.text()).filter(lambda text: not control_character(text)).map(tidy)


def examples(most, *strategies):
    """Makes a property a quick test, and a long one with `most` examples."""

    def decorate(check):
        @pytest.mark.parametrize("count", [most // 5, pytest.param(most, marks=pytest.mark.long)])
        def test(count):
            settings(max_examples=count)(given(*strategies)(check))()

        return test

    return decorate


@st.composite
def records(draw):
    record = random_record(
        draw(st.integers(0, 10**6)),
        draw(st.integers(2, 6)),
        draw(st.integers(0, 36)),
        bluff=draw(st.booleans()),
        covered=draw(st.booleans()),
        open_ends=draw(st.booleans()),
    )
    record.header = record.header._replace(tags=(("Note", draw(texts)),))
    places = st.integers(0, len(record.game.turns))
    record.comments = draw(
        st.dictionaries(places, st.lists(texts, min_size=1, max_size=2), max_size=3)
    )
    return record


@examples(200, records(), st.integers())
def test_a_game_survives_writing_and_any_rewrapping(record, seed):
    chance = random.Random(seed)
    gaps = [" ", "\n", "\r\n", " \n ", "\t", "\u00a0", "\n\n"]
    back = parse(re.sub(r"[ \n]", lambda _: chance.choice(gaps), write(record)))
    assert (back.header, list(back.items()), back.cautions) == (
        record.header,
        list(record.items()),
        [],
    )
    assert write(back) == write(record)


@examples(300, st.binary(), st.integers(0, 1000), st.integers(0, 400), st.integers(0, 9), awkward)
def test_any_bytes_give_a_result_or_a_coded_fault(noise, seed, start, length, more):
    record = write(random_record(seed, 2 + seed % 5)).encode()
    for extra in (noise, more.encode(), b""):
        for data in (extra, record[:start] + extra + record[start + length :]):
            found = set(read_as_records(data))
            assert found and found <= CODES | {"valid"}


@examples(500, awkward, awkward, st.sampled_from(['""', "“”", "„“", "«»"]))
def test_the_cutter_and_the_grammar_agree_on_where_a_record_ends(note, comment, quotes):
    body = f'[Note {quotes[0]}{note}{quotes[1]}] {{{comment}}} [Next "Ann"]'
    text = TWO + body.replace("[LineDice", "\\[LineDice")
    with suppress(GrammarStop):
        closed = parser.parse(text, "record_1").tags[-1].name == "Next"
        first = next(pieces(text + ' prose "{'))
        assert not closed or (first.kind, first.text) == (Kind.RECORD, text)


def by_the_grammar(text):
    try:
        tags, items, offsets = parser.parse(text, f"record_{version_in(text)}")
    except GrammarStop:
        return None
    return tags, items, list(offsets)


@examples(
    400,
    st.sampled_from(CANONICAL),
    st.lists(st.tuples(st.floats(0, 1), st.integers(0, 4), st.sampled_from(SLIPS)), max_size=3),
)
def test_the_short_cut_agrees_with_the_grammar_or_hands_over(text, slips):
    for share, dropped, slip in slips:
        places = [found.start() for found in re.finditer(r"\b|\W|$", text)]
        place = max(places[round(share * (len(places) - 1))], len("[LineDice 1]"))
        text = text[:place] + slip + text[place + dropped :]
    if plain := plain_record(text):
        assert (plain.tags, plain.items, list(plain.offsets)) == by_the_grammar(text)
        assert not control_character(text)
    else:
        assert slips
        whole = Section(Piece(Kind.RECORD, text))
        if by_the_grammar(text) is None:
            with pytest.raises(NotationError):
                read_record(whole)


@examples(400, st.lists(st.sampled_from(SLIPS), max_size=5).map("".join))
def test_the_short_cut_for_typed_moves_agrees_with_the_grammar(text):
    plain = plain_entries(text)
    assert plain is None or plain == parser.parse(text, "entries_1").items


@examples(
    100,
    st.sampled_from(["", '[Player "Cy" ', "{", '[Note "', "[A", "1.S "]),
    st.lists(st.sampled_from(["S ", "0x,", "1 lu;", "2UR", "0 DL\n"]), min_size=1, max_size=3),
    st.sampled_from(["", "]", "2.", "7 Sx", "-U", "=", "!", "}", '"]', ' "x"]', '[Next "Ann"]']),
)
def test_summing_up_a_flood_changes_no_verdict(head, faces, tail):
    def verdict():
        try:
            return write(parse(TWO + head + "".join(faces) * 150 + tail))
        except LineDiceError as error:
            return error.code, error.place, error.text

    unchanged = verdict()
    with mock.patch.object(parser, "_LONG", 0):
        assert verdict() == unchanged


def test_a_flood_reaches_the_grammar_as_a_few_words():
    text = f'[LineDice 1][Player "Ann" {"0S " * 9000}2X][Player "Bob" {"0 ul," * 9000}S S]'
    assert len(parser.summed_up(text).split()) < 150
    assert [player.hand[:2] for player in parse(text).header.setup.players] == [(0, 2), (2, 0)]
