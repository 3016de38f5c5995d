import os
from pathlib import Path

import pytest

from linedice_cli.errors import FileError, UsageError
from linedice_cli.games.names import Me, as_typed, fitting, full_name, locate, refs_in, short_ref
from linedice_cli.games.storage import GameRef, parse
from linedice_cli.store import mail_log
from linedice_cli.store.game_log import GameLog
from linedice_cli.store.settings import Settings, save_settings
from tests.games.test_folder import finished, game, put


@pytest.fixture(autouse=True)
def _as_ann(run, monkeypatch):
    monkeypatch.setenv("LINEDICE_HOME", str(run.home))
    save_settings(Settings("Ann", ("ann@example.org",), "games"))


def mailed(id, path, **changes):
    with mail_log.open_mail_log(0) as log:
        copy = log.copies.unsaved(id, os.path.abspath(path), 0)
        (game_log := GameLog(log, copy, None, is_shared=False)).enter()
        game_log.change(**changes)


def invite(*ids):
    for id in ids:
        mailed(id, f"games/{id}.ldn", is_invitation=True)


def meaning(word, place=None):
    ref = locate(word, place)
    return Path(ref.path).stem + (f" {ref.game}" if ref.game else "")


def asked_about(word):
    with pytest.raises(UsageError) as refusal:
        locate(word)
    assert refusal.value.text.id == "finding.several"
    return sorted(Path(path.strip("'")).stem for path in refusal.value.text.arguments["games"])


def test_an_id_a_stem_a_name_or_an_address():
    put("games/deep/Open.ldn", game("k3"))
    put("games/old.ldn", finished("k4"))
    words = ("k3", "open", "OPEN.LDN", "bob", "bob@example.org")
    assert [meaning(word) for word in words] == ["Open"] * 5
    os.remove("games/deep/Open.ldn")
    assert meaning("Bob") == "old"


@pytest.mark.parametrize(
    ("word", "fault"),
    [
        ("ann", "finding.nothing"),
        ("no.ldn", "finding.no-file"),
        ("x/k3", "finding.no-file"),
        ("games", "finding.a-folder"),
    ],
)
def test_a_word_that_means_no_game(word, fault):
    put("games/a.ldn", game("k3"))
    with pytest.raises(FileError) as refusal:
        locate(word)
    assert (refusal.value.text.id, refusal.value.file) == (fault, word)


@pytest.mark.parametrize("mine", ["games/mine.ldn", "mine.ldn"])
@pytest.mark.parametrize("word", ["bob", "mine"])
def test_an_id_captures_no_opponent_and_no_stem(word, mine):
    put(mine, game("k3"))
    put("games/theirs.ldn", game(word, opponent="Eve"))
    assert asked_about(word) == ["mine", "theirs"]


def test_an_id_does_not_capture_a_file_name():
    put("games/mine.ldn", game("k3"))
    put("games/theirs.ldn", game("mine.ldn", opponent="Eve"))
    assert meaning("mine.ldn") == "mine"


def test_one_game_that_a_word_means_in_three_ways_is_one_meaning():
    put("games/bob.ldn", game("bob"))
    assert meaning("bob") == "bob"


def test_a_broken_game_is_not_passed_over_for_another():
    put("games/a.ldn", game("a"))
    put("games/b.ldn", game("b", "1.S 3.S"))
    assert asked_about("bob") == ["a", "b"]


def test_a_game_within_a_file():
    put("games/bob.ldn", game("a", opponent="Cy") + game("b"))
    assert [meaning("b"), meaning("bob"), meaning("bob", "1")] == ["bob 2", "bob 2", "bob 1"]
    assert [ref.game for ref in refs_in("games", None)] == ["1", "2"]


@pytest.mark.parametrize("mine", [game, finished])
@pytest.mark.parametrize("theirs", ["bob", "mine", "k3x"])
def test_a_word_that_could_mean_another_game_never_means_an_invitation(theirs, mine):
    put("games/deep/mine.ldn", mine("k3"))
    put(f"games/{theirs}.ldn", game(theirs))
    invite(theirs)
    for word in ("bob", "mine", "k3"):
        assert locate(word).path.endswith(os.path.join("deep", "mine.ldn"))


def test_a_word_that_means_nothing_else_means_the_invitation():
    put("games/x1.ldn", game("x1", opponent="Eve"))
    invite("x1")
    assert meaning("eve") == meaning("x1") == "x1"
    put("games/x2.ldn", game("x2", opponent="Eve"))
    invite("x2")
    assert asked_about("eve") == ["x1", "x2"]


def test_the_games_folder_comes_before_the_current_one():
    put("games/a.ldn", game("k3"))
    put("k3.ldn", game("k3"))
    put("here.ldn", game("k4", opponent="Cy"))
    assert [meaning(word) for word in ("k3", "bob", "cy")] == ["a", "a", "here"]


def test_a_game_that_was_mailed_from_elsewhere():
    put("far/a.ldn", game("k3"))
    mailed("k3", "far/a.ldn", is_invitation=False)
    assert meaning("bob") == "a"


def test_a_command_warns_of_a_damaged_index_and_goes_on(run):
    put("games/a.ldn", game("k3"))
    run("show", "bob")
    for _ in range(2):
        next(run.home.glob("cache/games/*.watched")).write_text("scribble")
        result = run("show", "bob")
        assert "index.damaged" in result.said and result.stderr.startswith("warning: ")
    assert run("show", "bob").stderr == ""


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("ann", ["Ann"]),
        (" BOB ", ["Bob Ray", "Bob Lee"]),
        ("bob  lee", ["Bob Lee"]),
        ("jörg", ["Weiß, Jörg"]),
        ("Anna Maria", ["Anna Maria Roth"]),
        *[(typed, []) for typed in ("Bo", "Ray", "")],
    ],
)
def test_whom_a_name_fits(typed, meant):
    names = ["Ann", "Ann Lee", "Bob Ray", "Bob Lee", "Weiß, Jörg", "Anna Maria Roth"]
    assert fitting(typed, names) == meant
    if len(meant) > 1:
        with pytest.raises(UsageError, match="Bob Ray or Bob Lee"):
            full_name(typed, names)
    else:
        assert full_name(typed, names) == [*meant, typed][0]


def test_a_game_by_its_opponents_first_name():
    put("games/old.ldn", finished("k1", opponent="Bob Ray"))
    assert meaning("bob") == "old"
    put("games/ray.ldn", game("k2", opponent="Bob Ray"))
    put("games/stranger.ldn", game("stranger", opponent="Bob"))
    invite("stranger")
    assert meaning("bob") == "ray"
    put("games/lee.ldn", game("k3", opponent="Bob Lee"))
    assert asked_about("bob") == ["lee", "ray"]
    put("bob.ldn", game("k4", opponent="Cy"))
    assert meaning("bob") == "bob"


def test_acting_under_a_first_name(run):
    players = '[Player "Ann Lee" "a@x.org"][Player "Bob Ray"][Player "Bob Fox"]'
    put("g.ldn", text := f'[LineDice 1][Referee "ref@x.org"]{players}')
    assert "finding.several-people" in run("move", "g.ldn", "S", "--as", "bob", status=1).said
    header = parse(text).header
    assert Me("Org", ("ref@x.org",), "ann").seat(header) == 0
    assert Me("Ann Lee", ("a@x.org",), "ann").seat(header) == 0
    assert Me("Ann", ("ref@x.org",), "ann").referees(header)
    assert Me("Cy Day", ("ref@x.org",), "cy").referees(header)


def test_a_hint_names_a_game_as_one_would_type_it(tmp_path, monkeypatch):
    for name in ("games/a.ldn", "games/cup/a.ldn", "games/-b c.ldn", "here/x.ldn", "far.ldn"):
        put(name, game("k"))
    monkeypatch.chdir("here")

    def typed(name, place=None):
        ref = GameRef(str(tmp_path / name), place)
        assert os.path.samefile(locate(*short_ref(ref)).path, ref.path)
        return as_typed(ref)

    assert typed("games/a.ldn") == "a.ldn" and typed("here/x.ldn", "2") == "x.ldn --game 2"
    assert typed("games/cup/a.ldn") == "cup/a.ldn" and typed("games/-b c.ldn") == "'./-b c.ldn'"
    assert typed("far.ldn") == str(tmp_path / "far.ldn")
    put("a.ldn", game("other"))
    assert typed("games/a.ldn") == str(tmp_path / "games/a.ldn")
