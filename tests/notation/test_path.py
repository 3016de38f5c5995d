import pytest

from linedice_cli import LineDiceError
from linedice_cli.notation.path import heading_for, read_hand, read_path, shape_of
from linedice_cli.rules.game import spell_hand
from tests.helpers import CASES, TWO, game_of, json_lines, read


@pytest.mark.parametrize(
    "text",
    [
        "x s l r",
        "XSLR",
        "x,s; l-r.",
        "kglr",
        "cross straight left right",
        "Cross, straight on, left turn, turn right",
        "Kreuzung geradeaus Linkskurve rechts abbiegen",
        "xs\tlinks\u00a0r\n",
    ],
)
def test_a_path_as_people_type_it(text):
    assert read_path(text)[:2] == ("xslr", "")


@pytest.mark.parametrize(
    ("text", "steps", "slip"),
    [
        ("x s q l", "xs", "q"),
        ("xsqlr", "xs", "qlr"),
        ("x stright l", "x", "stright"),
        ("x lnks", "x", "lnks"),
        ("xso", "xs", "o"),
        ("x out raus s", "xoos", ""),
        ("x UL", "x", "UL"),
    ],
)
def test_a_slip_leaves_the_dice_before_it(text, steps, slip):
    assert read_path(text)[:2] == (steps, slip)


def test_a_games_shape_is_the_path_that_would_record_it():
    for case in json_lines(read(CASES / "from-the-table.jsonl")):
        assert shape_of(game_of(case["record"]).table) == case["path"].replace(" ", "")
    assert [shape_of(game_of(TWO + dice).table) for dice in ("", "UL", "X", "X S")] == [
        "", "", "x", "xs",
    ]  # fmt: skip


def test_arrows_in_both_languages():
    english, german = ("ahead", "Right", "b", "left"), ("nach vorn", "rechts", "hinten", "L")
    assert "".join(map(heading_for, english)) == "".join(map(heading_for, german)) == "DRUL"


@pytest.mark.parametrize(
    ("text", "hand"),
    [
        ("2S 1UL", "2S 1UL"),
        ("s, lu; S", "2S 1UL"),
        ("2S1UL", "2S 1UL"),
        ("2 Gerade 1OL", "2S 1UL"),
        ("2 Geraden, 1 oben links", "2S 1UL"),
        ("3 crosses down-right 2 unten-links", "3X 2DL 1DR"),
        ("2x", "2X"),
        ("", ""),
        ("keine", ""),
    ],
)
def test_a_hand_in_the_words_of_moves(text, hand):
    assert spell_hand(read_hand(text)) == hand


@pytest.mark.parametrize(
    "text", ["3", "S 2", "UL-U", "UL=DR", "resign", "2 left", "{S}", "S\0", "]"]
)
def test_what_is_no_hand(text):
    with pytest.raises(LineDiceError) as refusal:
        read_hand(text)
    assert refusal.value.text.id == "setup.not-a-hand"


def test_new_takes_such_hands(run):
    text = run("new", "-", "Ann", "Bob", "--hand", "2 Gerade 1OL", "--hand", "3 crosses").stdout
    assert '[Player "Ann" 2S 1UL]\n[Player "Bob" 3X]' in text
