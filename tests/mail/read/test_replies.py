"""Whole collections of replies, and the shares of them that must come out right.

Those in `clients/` were captured from mail programs. The others are model-written and
model-labelled: see tests/cases/README.md.
"""

import json
import re
from collections import Counter

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from linedice_cli.games.storage import parse
from linedice_cli.i18n.words import phrases, word_lists
from linedice_cli.mail import marks
from linedice_cli.mail.read.answer import Weighing, after
from linedice_cli.mail.read.envelope import OwnText, read_mail
from linedice_cli.mail.read.reply import (
    Situation,
    is_a_move,
    is_same,
    may_be_only_a_move,
    meaning_of,
)
from linedice_cli.mail.read.said import Names, Said
from linedice_cli.notation.sentences import Act, read_whole
from linedice_cli.notation.vocabulary import Course, Phrasing
from linedice_cli.rules.faces import Face, Move
from tests.helpers import CASES, read
from tests.mail.read.clients import reply_from
from tests.mail.read.reading import GAME, POSITION, body_of, letter, mail, meaning, quoted
from tests.mail.read.test_meaning import SURE


def json_lines(path):
    return [json.loads(line) for line in read(path).splitlines()]


def verdict(found, means):
    """A move that cannot be laid is refused later, and asked about like any other."""
    entry = found.entries[-1] if found.entries else None
    is_die = isinstance(entry, Move)
    if not entry or (is_die and not after(GAME, entry)):
        return "asked"
    return f"{'right' if means == (entry.face if is_die else entry) else 'wrong'} in " + (
        "pencil" if found.is_pencil else "ink"
    )


def collection(name, batch=None):
    return [case for case in json_lines(CASES / f"{name}.jsonl") if case.get("batch") == batch]


def test_no_reply_of_a_sample_is_wrong_in_ink():
    for case in collection("replies")[::7]:
        assert verdict(meaning(mail(case["text"])), case["means"]) != "wrong in ink", case["text"]


@pytest.mark.long
@pytest.mark.parametrize(
    "source",
    [("replies",), ("more-replies",), *(("varied-replies", n) for n in (1, 2, 3, 4))],
    ids=str,
)
def test_ordinary_replies_are_played_and_hard_ones_are_never_wrong_in_ink(source):
    ordinary, without_a_move = Counter(), Counter()
    for case in collection(*source):
        code, text = case.get("language", "en"), case["text"]
        if not case["tapped"]:
            text += f"\n\nOn 24 Dec 2026, at 09:00, Ann wrote:\n{quoted(body_of(letter(code)))}"
        result = verdict(meaning(mail(text), code), case["means"])
        assert result != "wrong in ink", case["text"]
        if case["means"] is None:
            without_a_move[result] += case["kind"] == "hard"
        elif case["kind"] == "ordinary":
            ordinary[result] += 1
    right = ordinary["right in ink"] + ordinary["right in pencil"]
    assert right >= 0.95 * ordinary.total() and ordinary["right in ink"] > right / 2
    assert without_a_move["asked"] > 0.6 * without_a_move.total()


@pytest.mark.long
@pytest.mark.parametrize("kind", ["", "second-de", "first"])
def test_replies_as_mail_programs_build_them(kind):
    """Each has a line `=== client | sender | language | answer`.

    The answer is the move that a person would read in it, or `ask`. A `?` allows a question too.
    """
    meant, unmeant = Counter(), Counter()
    for path in sorted((CASES / "replies").glob("*.txt")):
        for head, typed in re.findall(r"(?ms)^=== (.*?)\n(.*?)(?=^=== |\Z)", read(path)):
            client, sender, code, answer = head.split(" | ")
            found = meaning(reply_from(client, typed.rstrip("\n"), sender, kind or code), code)
            result = verdict(found, answer.rstrip("?"))
            assert result != "wrong in ink", typed
            assert result.startswith("right") or answer == "ask" or answer[-1] == "?", typed
            (unmeant if answer == "ask" else meant)[result] += 1
    assert meant.total() + unmeant.total() == 220
    assert meant["right in ink"] > meant.total() / 2 and unmeant["asked"] >= unmeant.total() / 2


@pytest.mark.parametrize(
    "case", json_lines(CASES / "clients" / "answers.jsonl"), ids=lambda case: case["mail"][:-4]
)
def test_a_real_mail_programs_reply(case):
    record = parse(read(CASES / "clients" / case["game"]))
    envelope = read_mail((CASES / "clients" / case["mail"]).read_bytes())
    code = "de" if "-de-" in case["mail"] else "en"
    situation = Situation(record.game, record.game.name(), code, record)
    found = meaning_of(envelope, situation)
    names = [getattr(entry, "face", entry) for entry in found.entries]
    assert names == [case["move"]] * bool(case["move"]) or (case.get("may_ask") and found.likely)
    assert found.lines == envelope.own.lines and found.away is None
    assert found.talk == ("Thanks, will look tonight." if "nomove" in case["mail"] else "")

    again = meaning_of(envelope, situation._replace(endings=frozenset([found.ending])))
    assert not again.is_pencil and bool(again.items) == bool(case["move"])


@pytest.mark.parametrize("step", [40, pytest.param(1, marks=pytest.mark.long)])
def test_a_glance_misses_no_line_that_the_full_reader_takes_for_a_move(step):
    texts = [case["text"] for path in CASES.glob("*replies.jsonl") for case in json_lines(path)]
    texts += (text for listed in SURE.values() for text in listed)
    texts += (
        f"{lead} {side}" for side in ("left", "rechts") for lead in ("", "to", "leads", "Kurve")
    )
    moves = 0
    for line in sorted({line for text in texts for line in text.splitlines()})[::step]:
        said = Said(OwnText.of([line]), Names())
        weighing = Weighing(said, None, "en")
        is_a_way = any(isinstance(saying.naming.entry, Course) for saying in weighing.sure)
        assert is_a_move(line) == (is_a_way or bool(weighing.answer().entries)), line
        if is_a_move(line) and all(s.kind not in (Act.TALK, Act.EXPLANATION) for s in said.sayings):
            assert may_be_only_a_move(line), line
            moves += 1
    assert moves > 100 / step


LISTED = sorted({phrase for kind in word_lists()["en"] for phrase in phrases(kind)[:4]})
BITS = st.sampled_from([*"8XxS-.,?!:(){}\n\n❤🤔", "8.S", "9.UL", "Ann", "Belay", "\n-- \n", "\n> "])
ADDED = st.lists(BITS | st.sampled_from(LISTED) | st.text(max_size=5), max_size=4).map(" ".join)


def check_a_tap(above, beside, below):
    text = f"{above}\n8.DL {beside}\n\n{marks.answer_line(POSITION)}\n{below}"
    envelope = read_mail(mail(text))
    found = meaning_of(envelope, Situation(GAME, "Bob"))
    assert not (found.items and found.doubt)
    if found.is_pencil:
        assert is_same(found.entries[-1], Move(Face.DL, number=8)) or "8.DL" not in found.lines
    elif found.items:
        text = " ".join((*envelope.own.lines, *envelope.own.signature))
        parts = read_whole(Phrasing(re.sub(r"(?i)\b(?:ann|bob|b)\b|[{}]", " mum ", text)))
        assert parts is not None and Act.DOUBT not in [part.kind for part in parts]


@settings(max_examples=15, deadline=None, derandomize=True)
@given(st.just("") | ADDED, st.just("") | ADDED, ADDED)
def test_a_tap_with_any_text_is_in_pencil_or_asked_about_or_read_in_full(above, beside, below):
    check_a_tap(above, beside, below)


@pytest.mark.long
@settings(max_examples=3000, deadline=None, derandomize=True)
@given(st.just("") | ADDED, st.just("") | ADDED, ADDED)
def test_a_tap_with_many_more_texts(above, beside, below):
    check_a_tap(above, beside, below)
