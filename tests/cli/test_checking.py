from pathlib import Path

import pytest

from tests.helpers import CASES, EXAMPLES, TWO, json_lines, read

GOOD = TWO + '1.S\n[Next "Bob"]\n'


def test_folders_are_read_in_order_at_any_depth(run):
    for name in ("d/b.ldn", "d/a/z.LDN", "d/c.txt"):
        Path(name).parent.mkdir(exist_ok=True, parents=True)
        Path(name).write_text(GOOD)
    found = json_lines(run("validate", "--json", "d").stdout)
    assert [Path(game["file"]).as_posix() for game in found] == ["d/a/z.LDN", "d/b.ldn"]


def test_finding_no_record_names_what_was_passed_over(run):
    for name in [*"abcdefgh", "game.ldn.txt"]:
        Path(name).write_text(GOOD)
    assert "game.ldn.txt" in run("validate", ".", status=1).stderr


def test_a_missing_file_does_not_stop_the_rest(run):
    result = run("validate", "missing.ldn", "-", input=GOOD, status=2)
    assert "missing.ldn" in result.stderr and "Bob is next" in result.stdout


def test_strict_and_quiet(run):
    assert run("validate", "-", "--quiet", input=TWO).stdout == ""
    assert "warning[unclosed]" in run("validate", "-", "--strict", input=TWO, status=1).stderr


def test_what_was_taken_on_trust(run):
    path = CASES / "named" / "winner-stands-for-the-outs.ldn"
    assert "on trust: the dice laid and 2 outs" in run("validate", path).stdout


def test_an_illegal_move_is_shown_in_full(run):
    lines = run("validate", EXAMPLES / "faulty.ldn", status=1).stderr.splitlines()
    assert "faulty.ldn:7:16: error[no-connection]: UR (up-right)" in lines[0]
    assert lines[1:3] == ["    1.X 2.S 3.UL-U 4.UR", " " * 19 + "^"]
    assert "Legal moves:" in lines and any("[?]" in line for line in lines)


def test_a_word_that_is_no_move_gets_the_legal_ones(run):
    assert "UL-U" in run("validate", "-", input=TWO + "1.S zzz", status=1).stderr.split("Legal")[1]


def test_jobs_change_nothing(run):
    paths = [CASES / "games.ldn", CASES / "named", CASES / "games.ldn"]
    for flags in ([], ["--json"]):
        one, two = (run("validate", *flags, "--jobs", n, *paths, status=1) for n in (1, 2))
        assert one.output == two.output


def test_fmt_keeps_all_but_the_form(run):
    Path("g.ldn").write_text(
        'Title [linedice 1] [rules "covered bluff"] [player "A" s] [Mood "fine"] [player "B" x]'
        ' {hi} s-r [next "A"] the end\n' + TWO + "x"
    )
    assert "would be rewritten" in run("fmt", "--check", "g.ldn", status=1).stdout
    assert "unclosed" in run("fmt", "g.ldn").stderr
    assert read("g.ldn") == (
        'Title \n[LineDice 1]\n[Mood "fine"]\n[Player "A" 1S]\n[Player "B" 1X]\n'
        '[Rules "bluff covered"]\n{hi} 1.S\n[Next "B"]\nthe end\n' + TWO + "1.X\n"
    )
    run("fmt", "--check", "g.ldn")


def test_fmt_leaves_a_file_with_a_fault_and_goes_on(run):
    Path("bad.ldn").write_text(bad := GOOD.lower() + TWO + "zzz")
    Path("good.ldn").write_text(TWO + 's [next "bob"]')
    run("fmt", "bad.ldn", "good.ldn", status=1)
    assert (read("bad.ldn"), read("good.ldn")) == (bad, GOOD)


def test_fmt_as_a_filter(run):
    assert run("fmt", "-", input=TWO + 's [next "bob"]').stdout == GOOD


@pytest.mark.parametrize("command", ["validate", "standings"])
def test_my_games_folder_is_the_default(run, command):
    assert "cli.no-games-folder" in run(command, status=2).said
    Path("here.ldn").write_text(TWO.replace("Ann", "Here") + "S resign")
    assert "Here" in run(command).stdout
    run("setup", "--name", "Ann", "--games-folder", "mine")
    Path("mine/g.ldn").write_text(TWO + "S resign")
    assert "Ann" in run(command).stdout and "Here" not in run(command).stdout


def test_fmt_takes_folders(run):
    Path("club/deep").mkdir(parents=True)
    assert "batch.no-record" in run("fmt", "club", status=1).said
    for name in ("club/a.ldn", "club/deep/b.LDN", "club/._a.ldn", "club/notes.txt"):
        Path(name).write_text(TWO + 's [next "Bob"]')
    Path("club/bad.ldn").write_text(TWO + "Q")
    assert run("fmt", "club", status=1).said.count("fmt.rewritten") == 2
    assert Path("club/deep/b.LDN").read_text() == TWO + '1.S\n[Next "Bob"]\n'
    assert "next" in Path("club/._a.ldn").read_text() + Path("club/notes.txt").read_text()


def test_a_long_fault_is_wrapped_unless_a_program_may_read_its_place(run):
    Path("m.csv").write_text("Jo,j@x.org,Ann,a@x.org")
    first, *more = run("people", "--import", "m.csv", status=1).stderr.splitlines()
    assert more and all(line.startswith("  ") for line in more)
    assert max(map(len, [first, *more])) <= 78
    Path("g.ldn").write_bytes(TWO.encode("utf-16-le"))
    assert len(run("validate", "g.ldn", status=1).stderr.splitlines()) == 1
