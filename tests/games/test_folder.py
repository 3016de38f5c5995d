"""The index must never say anything that reading the files would not."""

import os
import random
import shutil
import subprocess
from pathlib import Path

import pytest

from linedice_cli.games import folder as folder_module
from linedice_cli.games.folder import GameFolder
from linedice_cli.games.storage import GameRef, parse
from linedice_cli.i18n import ENGLISH
from linedice_cli.notation.compare import position_of
from linedice_cli.rules.game import Player
from linedice_cli.store import index
from linedice_cli.store.settings import Settings
from tests.helpers import CASES, PROGRAM, json_lines


def game(id, moves="1.S", closer='[Next "Bob"]', tags="", opponent="Bob", version=1):
    players = f'[Player "Ann" "ann@example.org"]\n[Player "{opponent}" "Bob@Example.org"]'
    return f'[LineDice {version}]\n[Game "{id}"]\n{tags}{players}\n{moves}\n{closer}\n'


def finished(id, **more):
    return game(id, "1.S resign", '[Winner "Ann"]', **more)


def put(path, text):
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    Path(path).write_text(text, encoding="utf-8")


def scanned(elsewhere=()):
    return GameFolder(Settings(games_folder="games"), elsewhere)


def ids(found):
    return [entry.id for entry in found]


def index_file():
    [path] = [path for path in Path("home/cache/games").iterdir() if path.suffix != ".damaged"]
    return path


@pytest.fixture(autouse=True)
def _in_a_fresh_home(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("LINEDICE_HOME", str(tmp_path / "home"))


@pytest.fixture
def settled(monkeypatch):
    """As if every file had been written long ago."""
    monkeypatch.setattr(index, "_SETTLING_NANOSECONDS", -(10**9))


def counting(monkeypatch, module, name):
    calls, function = [], getattr(module, name)
    monkeypatch.setattr(module, name, lambda *given: calls.append(given) or function(*given))
    return calls


def test_an_entry_says_the_same_from_the_file_and_from_the_index():
    tags = '[Referee "ref@example.org"]\n[Days "3"]\n[Leave "5"]\n[Event "Cup"]\n'
    put("games/a.ldn", text := game("a", tags=tags))
    [first], [second] = scanned().entries(), scanned().entries()
    assert first == second
    assert first._replace(state=first.state.id) == (
        GameRef(os.path.join("games", "a.ldn")),
        "a",
        "playing",
        (Player("Ann", "ann@example.org"), Player("Bob", "Bob@Example.org")),
        "ref@example.org",
        1,
        1,
        str(position_of(parse(text))),
        "status.next",
        None,
        3,
        5,
        False,
        "Cup",
    )


def test_the_index_agrees_with_validate_on_every_case(run):
    said = json_lines(run("validate", "--json", CASES / "named", CASES / "typed", status=1).stdout)
    for _ in range(2):
        folders = [GameFolder(Settings(), into=str(CASES / name)) for name in ("named", "typed")]
        found = [entry for folder in folders for entry in folder.entries()]
        assert [(entry.ref.path, entry.status == "invalid") for entry in found] == [
            (report["file"], not report["valid"]) for report in said
        ]
        for entry, report in zip(found, said, strict=True):
            for fault in report["errors"][:1]:
                assert (ENGLISH(entry.state), entry.line) == (fault["message"], fault["line"])


def test_each_status_and_each_look_up():
    put("games/a.ldn", game("a"))
    put("games/deep/b.LDN", finished("b", tags='[Referee "r@example.org"]\n'))
    put("games/c.ldn", game("c", closer='[Cancelled "no time"]', version=2))
    put("games/d.ldn", game("d", "1.S 3.S"))
    put("games/e.ldn", "no game at all")
    folder = scanned()
    assert {entry.id: entry.status for entry in folder.entries()} == {
        "a": "playing",
        "b": "finished",
        "c": "cancelled",
        "d": "invalid",
        None: "invalid",
    }
    assert (ids(folder.open_entries()), folder.count()) == (["a", "d", None], 5)
    assert folder.with_id("d")[0].line == 5
    assert folder.addresses() == {"ann@example.org", "bob@example.org", "r@example.org"}
    assert ids(folder.games_with("R@example.org")) == ["b"]
    assert ids(folder.games_of("BOB", only_open=True)) == ["a", "d"]
    assert folder.copies(None) == [GameRef(os.path.join("games", "e.ldn"))]


def test_a_file_of_several_games_and_any_way_to_name_it():
    put("games/two.ldn", game("a") + finished("b"))
    os.symlink("games", "link")
    folder = scanned()
    assert [entry.ref.game for entry in folder.entries()] == ["1", "2"]
    for path in ("games/two.ldn", os.path.abspath("games/two.ldn"), "link/two.ldn"):
        assert ids([folder.entry(GameRef(path, "2")), folder.entry(GameRef(path, "a"))]) == [*"ba"]
    assert folder.entry(GameRef("games/two.ldn")) is folder.entry(GameRef("no.ldn")) is None


def test_hidden_files_are_no_games_but_a_conflict_copy_is_one():
    for name in (".linedice/a.ldn", ".stversions/a.ldn", "._a.ldn", "a.ldn", "a (conflict).ldn"):
        put(f"games/{name}", game("a"))
    os.mkfifo("games/pipe.ldn")
    os.symlink("nowhere", "games/broken.ldn")
    assert [Path(ref.path).name for ref in scanned().copies("a")] == ["a (conflict).ldn", "a.ldn"]
    assert scanned().count() == 2


def test_a_file_elsewhere_counts_once_and_only_for_a_game_that_the_folder_lacks():
    for path, id in (("games/a.ldn", "a"), ("old/a.ldn", "a"), ("old/b.ldn", "b")):
        put(path, game(id))
    os.symlink("old", "link")
    mailed = ["games/a.ldn", "old/a.ldn", "old/b.ldn", "link/b.ldn", "gone.ldn"]
    folder = scanned(mailed)
    assert (ids(folder.entries()), folder.count()) == (["a", "b"], 2)
    assert folder.copies("a") == [GameRef(os.path.join("games", "a.ldn"))]
    os.symlink("games", "same")
    folder = scanned(["same/a.ldn"])
    put("games/a.ldn", game("c"))
    folder.refresh("same/a.ldn")
    assert ids(folder.entries()) == ["c"]
    put("games/a.ldn", game("a"))
    assert ids(GameFolder(Settings(), mailed, into="games").entries()) == ["a"]


def test_the_current_folder_is_not_searched_deeply():
    put("a.ldn", game("a"))
    put("deep/b.ldn", game("b"))
    assert [entry.ref for entry in GameFolder(Settings()).entries()] == [GameRef("a.ldn")]


def test_finished_games_are_neither_read_nor_unpacked_again(monkeypatch, settled):
    for number in range(30):
        put(f"games/{number}.ldn", finished(number))
    put("games/open.ldn", game("open"))
    scanned().count()
    [settled_part] = Path("home/cache/games").glob("*.index")
    inode = settled_part.stat().st_ino
    replayed = counting(monkeypatch, folder_module, "check")
    read = counting(monkeypatch, index, "_checksum")
    unpacked = counting(monkeypatch, folder_module.Message, "restored")
    folder = scanned()
    assert (ids(folder.open_entries()), folder.count(), len(folder.addresses())) == (
        ["open"],
        31,
        2,
    )
    assert (len(replayed), len(read), len(unpacked)) == (0, os.name == "nt", 1)
    put("games/open.ldn", game("open", "1.S 2.S"))
    assert (scanned().open_entries()[0].number, settled_part.stat().st_ino) == (2, inode)


@pytest.mark.parametrize("text", [game, finished])
@pytest.mark.parametrize("is_old", [False, True])
def test_an_edit_of_the_same_size_with_its_time_put_back(text, is_old, request):
    if is_old:
        request.getfixturevalue("settled")
    put("games/g.ldn", text("a"))
    before = os.stat("games/g.ldn")
    assert ids(scanned().entries()) == ["a"]
    while os.stat("games/g.ldn").st_ctime_ns == before.st_ctime_ns:
        put("games/g.ldn", text("b"))
        os.utime("games/g.ldn", ns=(before.st_atime_ns, before.st_mtime_ns))
    assert ids(scanned().entries()) == ["b"]


@pytest.mark.parametrize(("text", "is_old"), [(game, True), (game, False), (finished, False)])
def test_an_edit_that_leaves_no_trace_in_the_file_system(text, is_old, monkeypatch, request):
    if is_old:
        request.getfixturevalue("settled")
    monkeypatch.setattr(index, "_HAS_CHANGE_TIME", False)
    for module in (index, folder_module):
        monkeypatch.setattr(module, "stamp_of", lambda _status: 1)
    for id in "ab":
        put("games/g.ldn", text(id))
        assert ids(scanned().entries()) == [id]


def test_random_changes_by_hand_and_by_refresh(settled):
    chance = random.Random(3)
    os.mkdir("games")
    running = scanned()
    running.count()
    for step in range(60):
        path, other = (os.path.join("games", f"{chance.randrange(6)}.ldn") for _ in range(2))
        if os.path.exists(path) and chance.random() < 0.4:
            chance.choice([os.remove, lambda path, to=other: os.replace(path, to)])(path)
        else:
            kinds = chance.choices(
                [game, finished, lambda _id: "[LineDice 1] zz\n"], k=step % 2 + 1
            )
            put(path, "".join(kind(chance.choice("abc")) for kind in kinds) + "\n" * step)
        running.refresh(path)
        running.refresh(other)
        truth = sorted(
            folder_module.unpacked(str(file), row)
            for file in Path("games").iterdir()
            for row in folder_module.rows_of(str(file))
        )
        for folder in (running, scanned()):
            assert sorted(folder.entries()) == truth
            assert sorted(folder.open_entries()) == [entry for entry in truth if entry.is_open]
            assert sorted(folder.copies("a")) == [entry.ref for entry in truth if entry.id == "a"]
            assert bool(folder.addresses()) == any(entry.players for entry in truth)


@pytest.mark.parametrize("text", [game, finished])
def test_any_damage_is_set_aside_and_reported_once(text, settled):
    put("games/a.ldn", text("a"))
    truth = scanned().entries()
    sound, chance = index_file().read_bytes(), random.Random(1)
    flipped = [
        sound[:at] + bytes([sound[at] ^ 1 << chance.randrange(8)]) + sound[at + 1 :]
        for at in chance.sample(range(len(sound)), 40)
    ]
    for damaged in (b"", b"\0" * 4, sound[:-1], sound + b"x", bytes(len(sound)), *flipped):
        index_file().write_bytes(damaged)
        folder = scanned()
        assert (folder.trouble.id, folder.entries()) == ("index.damaged", truth)
        assert Path(folder.trouble.arguments["path"]).read_bytes() == damaged
        assert scanned().trouble is None


def test_a_folder_in_the_place_of_the_index_stops_no_game():
    put("games/a.ldn", game("a"))
    scanned().count()
    (path := index_file()).unlink()
    path.mkdir()
    assert ids(scanned().entries()) == ["a"]


def test_a_cache_that_cannot_be_written_stops_no_game():
    put("games/a.ldn", game("a"))
    put("home/cache", "a file, where the folder should be")
    folder = scanned()
    assert (ids(folder.entries()), folder.trouble) == (["a"], None)


def test_another_release_keeps_its_own_index(monkeypatch):
    put("games/a.ldn", game("a"))
    with monkeypatch.context() as newer:
        newer.setattr(index, "_WRITER", "99")
        scanned().count()
    theirs = index_file()
    data = theirs.read_bytes()
    folder = scanned()
    assert (ids(folder.entries()), folder.trouble, theirs.read_bytes()) == (["a"], None, data)


def test_old_indexes_do_not_pile_up(monkeypatch):
    monkeypatch.setattr(index, "_MOST_FILES", 2)
    for number in range(6):
        put(f"{number}/a.ldn", game("a"))
        GameFolder(Settings(), into=str(number)).count()
    assert len(os.listdir("home/cache/games")) == 3


def test_runs_at_the_same_time():
    shutil.copy(CASES / "games.ldn", "many.ldn")
    put("a.ldn", game("wanted"))
    runs = [subprocess.Popen([*PROGRAM, "moves", "wanted"], stdout=-3, stderr=-1) for _ in range(3)]
    assert [(run.communicate()[1], run.returncode) for run in runs] == [(b"", 0)] * 3
    assert GameFolder(Settings()).trouble is None


def test_the_checksum_of_an_open_game_changes_with_it(run):
    def checksums():
        return dict(GameFolder(Settings()).open_checksums())

    run("new", "a.ldn", "Ann", "Bob", "--no-hands")
    (first,) = checksums().items()
    run("new", "b.ldn", "Ann", "Bob", "--winner", "Bob")
    assert checksums() == dict([first])
    run("move", "a.ldn", "X")
    assert checksums()[first[0]] != first[1]
    assert GameFolder(Settings()).knows("b.ldn") and not GameFolder(Settings()).knows("c.ldn")
