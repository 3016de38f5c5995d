import subprocess
import sys

import pytest

from linedice_cli import LineDiceError, parse_game
from linedice_cli.games.storage import check, parse
from linedice_cli.i18n import words
from linedice_cli.notation import typed
from linedice_cli.notation.decoding import decode
from linedice_cli.notation.text import RECORD_LIMIT, pieces, sections
from linedice_cli.notation.typed import parse_typed
from tests.helpers import TWO

TWO_2 = TWO.replace("1", "2")
CLEAN = (
    '[LineDice 1]\n[Event "Café"]\n[Player "Ann" 2S 1UL]\n[Player "Bob" 1S 2X]\n'
    '1.S 2.X 3.UL-U\n[Next "Bob"]\n'
)


def fault(text):
    with pytest.raises(LineDiceError) as caught:
        parse(text)
    return caught.value


def codes(text):
    found = []
    for section in sections(text):
        try:
            found.append(check(section) and "valid")
        except LineDiceError as error:
            found.append(error.code)
    return found


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("3.UL-U", "3) lu – u"),
        ("3.UL-U", "3 UL−U;"),
        ("3.UL-U", "3.\u200bUL\u00a0—\tU"),
        ("3.UL-U", "3.UL\u2011U"),
        (" 2.X", "\u200b2.X"),
        ("2S 1UL", "s, 1 Lu; S"),
        ("[LineDice 1]", "[ linedice\n1 ]"),
        ("[Event", "[EVENT"),
        ('"Ann"', "„Ann“"),
        ('"Ann"', '„Ann"'),
        ('"Ann"', "»Ann«"),
        ('"Ann"', '" A\u200bnn "'),
        ('[Next "Bob"]', "[next “BOB”]"),
        ("\n", "\r"),
        ("\n", "\u00a0"),
    ],
)
def test_typed_forms(old, new):
    record = parse(CLEAN.replace(old, new))
    assert not record.cautions
    assert parse_game(CLEAN.replace(old, new)).text() == CLEAN


@pytest.mark.parametrize(
    ("text", "code", "place", "cause", "detail"),
    [
        ("", "syntax", (1, 1), "syntax.no-record", ""),
        ('[Player "Ann"]\n1.S', "syntax", (1, 1), "syntax.stray-player", "[LineDice 1]"),
        (TWO.replace("1", "1.1"), "syntax", (1, 1), "syntax.no-version", "[LineDice 1.1]"),
        ("Hi [LineDice 7] !!", "syntax", (1, 4), "syntax.newer-version", "7"),
        (TWO + "1.S 2.UL-Q", "syntax", (4, 5), "syntax.not-a-move", '"2.UL-Q"'),
        (TWO + "1.S 2 3.X", "syntax", (4, 5), "syntax.not-a-move", ""),
        (TWO + "1.S-U-L", "syntax", (4, 1), "syntax.not-a-move", ""),
        (TWO + "1.S, -U", "syntax", (4, 6), "syntax.not-a-move", ""),
        (TWO + "7, UL", "syntax", (4, 1), "syntax.not-a-move", ""),
        (TWO + '[Player "Cy" 2S-U]', "syntax", (4, 1), "syntax.unreadable-tag", "optional"),
        (TWO + "[Place here]", "syntax", (4, 1), "syntax.unreadable-text-tag", "[Place"),
        (TWO + 'S resign "Ann"', "syntax", (4, 10), "syntax.needs-version-2", ""),
        (TWO + 'S [Cancelled "x"]', "syntax", (4, 3), "syntax.needs-version-2", ""),
        (TWO_2 + "S forfeit Bob", "syntax", (4, 3), "syntax.forfeit-needs-a-name", ""),
        (TWO_2 + 'S forfeit "B\x01"', "syntax", (4, 3), "syntax.control-character", ""),
        (TWO_2 + '[Cancelled "x"]\nforfeit "Bob"', "syntax", (5, 1), "syntax.lost-move", ""),
        (TWO_2 + 'resign forfeit "Eve"', "game-over", (4, 8), "move.game-is-won", ""),
        (TWO_2 + '[Winner "Eve"]', "result", (4, 1), "player.unknown", "Eve"),
        (TWO + "SX", "syntax", (4, 1), "syntax.not-a-move", ""),
        (TWO + "1.S 2.out", "syntax", (4, 5), "syntax.numbered-word", ""),
        (TWO + '1.S [Date "x"]', "syntax", (4, 5), "syntax.tag-out-of-place", ""),
        (TWO + "[Dice ten]", "syntax", (4, 1), "syntax.unreadable-tag", "[Dice 10]"),
        (TWO + '[Event "never closed]', "syntax", (4, 1), "syntax.unreadable-tag", ""),
        (TWO + "1.S [Next Bob]", "syntax", (4, 5), "syntax.unreadable-tag", '[Next "Ann"]'),
        (TWO + "1.S {a\x1bb}", "syntax", (4, 5), "syntax.control-character", "U+001B"),
        (TWO + '[Dice 99] [Next "Ann"] 1.S', "syntax", (4, 24), "syntax.lost-move", ""),
        (TWO + 'S [Next "Bob"]\n\n2. x is my move', "syntax", (6, 1), "syntax.lost-move", ""),
        (TWO + '[Next "Ann"]\nhi\n[player "Cy"]', "syntax", (6, 1), "syntax.stray-player", ""),
        (TWO + '[Player "ANN"] UL UL', "setup", (4, 1), "setup.same-name", ""),
        (TWO + '[Player "é"][Player "E\u0301"]', "setup", (4, 13), "setup.same-name", ""),
        (TWO + '[Player " "]', "setup", (4, 1), "setup.empty-name", ""),
        (TWO + '[Player "Cy" S]', "setup", (4, 1), "setup.some-hands", ""),
        (TWO + '[Game "a b"]', "setup", (4, 1), "setup.bad-id", ""),
        (TWO + '[Game "a"][Game "a"]', "setup", (4, 11), "setup.tag-twice", ""),
        (TWO + '[Rules "fast"]', "setup", (4, 1), "setup.unknown-rule", '"fast"'),
        (TWO + "[Dice 19]", "setup", (4, 1), "setup.hand-size", "18"),
        (TWO + "[Dice 0]", "setup", (4, 1), "setup.hand-size", "18"),
        (TWO + "[Start X]", "setup", (4, 1), "setup.start-not-wanted", ""),
        ('[LineDice 1][Player "A" 19S][Player "B" 19X]', "setup", (1, 13), "setup.hand-size", "18"),
        ('[LineDice 1][Player "A"]', "setup", (1, 1), "setup.player-count", ""),
        (TWO + f'[Player "{"n" * 65}"]', "limit", (4, 1), "setup.long-name", "64"),
        (TWO + '[Winner "Ann"]', "result", (4, 1), "result.not-over", ""),
        (TWO + 'S resign [Winner "Nobody"]', "result", (4, 10), "result.other-winner", "Ann"),
    ],
)
def test_faults_name_their_place_and_cause(text, code, place, cause, detail):
    error = fault(text)
    assert (error.code, (error.line, error.column)) == (code, place)
    assert error.text.id == cause and detail in error.message


@pytest.mark.parametrize(
    "prose", ["{Nice game}", "3.S was good", "2. Straight to the pub", "Out of time", ", ;"]
)
def test_prose_after_a_record(prose):
    assert parse(f'{TWO}1.S [Next "Bob"]\n{prose}\n').game.number == 1


def test_a_closing_tag_in_a_comment_or_string_is_text():
    record = parse(TWO + '[Note "{ [Next \\"x\\"]"] S {" [Winner "Ann"]} X [Next "Ann"] "')
    assert (record.game.number, record.cautions) == (2, [])


def test_one_bad_record_does_not_spoil_the_next():
    assert codes(TWO + '[Event "oops' + CLEAN + TWO + "{oops" + CLEAN) == ["syntax", "valid"] * 2


def test_the_size_limit_counts_bytes():
    room = RECORD_LIMIT - len(TWO + '{}[Next "Ann"]')
    just_fits = TWO + "{" + "a" * room + '}[Next "Ann"]'
    assert codes(just_fits + "\n" + "prose " * 600_000 + CLEAN) == ["valid", "valid"]
    assert codes(just_fits.replace("{a", "{é") + CLEAN) == ["limit", "valid"]
    assert codes(TWO + "{" + "a" * 5 * RECORD_LIMIT + CLEAN) == ["limit", "valid"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_pieces_add_up_to_the_file(encoding):
    text = f"\\[LineDice 1] Grüße\n{CLEAN}{CLEAN}…"
    found = list(pieces(decode(text.replace("\n", "\r\n").encode(encoding))))
    assert "".join(piece.text for piece in found) == text
    assert [piece.line for piece in found if piece.kind.value == "record"] == [2, 8]


def test_windows_text_that_happens_to_be_utf8():
    text = "Café\n{Gruß…}\n„Strauß“\n"
    assert decode(text.encode("cp1252")) == text


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("straight", "S"),
        ("KREUZUNG", "X"),
        ("oben-links", "UL"),
        ("unten rechts", "DR"),
        ("left-down", "DL"),
        ("up-left-up", "UL-U"),
        ("UL-links", "UL-L"),
        ("gerade-oben", "S-U"),
        ("up-right=down-right", "UR=DR"),
        ("aufgeben", "resign"),
        ("OL", "UL"),
        ("7.or-oben", "UR-U"),
        ("ro=ol", "UR=UL"),
        ("3. oben links nach oben", "UL-U"),
    ],
)
def test_moves_in_words(typed, meant):
    assert [str(item) for item in parse_typed(typed)] == [meant]


def test_words_in_a_comment_stay():
    assert parse_typed("cross {straight up}")[1].text == "straight up"


def test_a_third_language_needs_only_its_word_list(monkeypatch):
    lists = words.word_lists() | {"fr": {"cross": ("croix",), "up": ("haut",), "left": ("gauche",)}}
    monkeypatch.setattr(words, "word_lists", lambda: lists)
    for name in ("_spoken", "_abbreviations"):
        monkeypatch.setattr(typed, name, getattr(typed, name).__wrapped__)
    assert [str(move) for move in parse_typed("Croix haut-gauche")] == ["X", "UL"]


def test_a_typed_departure_counts_only_where_it_is_asked_for():
    assert parse_typed('cross forfeit "Left"', departures=True)[1] == ("Left", True)
    with pytest.raises(LineDiceError):
        parse_typed('forfeit "Bob"')


@pytest.mark.parametrize("name", ["Player1", "Dice2", "Start-time", "Nextgen", "Sealed", "Größe"])
def test_a_tag_may_begin_like_a_keyword(name):
    assert parse(f'{TWO}[{name} "x"]').header.tags == ((name, "x"),)


@pytest.mark.parametrize("move", ["4.X", "kreuzung"])
def test_a_move_in_a_canonical_record_loads_no_lark(tmp_path, move):
    (path := tmp_path / "game.ldn").write_text(CLEAN, encoding="utf-8")
    script = (
        "import sys; from linedice_cli.cli import linedice\n"
        "linedice(['move', *sys.argv[1:]], standalone_mode=False)\n"
        "sys.exit('lark' in sys.modules)"
    )
    subprocess.run([sys.executable, "-c", script, path, move], check=True, capture_output=True)
    assert "4.X" in path.read_text(encoding="utf-8")
