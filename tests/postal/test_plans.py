"""Plans, and the daily `turn`."""

from pathlib import Path

import pytest

from linedice_cli.games.storage import parse
from linedice_cli.notation.compare import positions
from linedice_cli.notation.typed import parse_typed
from linedice_cli.postal.plans import planned_entry
from linedice_cli.store.db import PlanLine
from tests.helpers import read
from tests.mail.post import (
    address_of,
    body_of,
    game_file,
    links_in,
    moves,
    opened,
    player,
    record_of,
    reply,
    terminal,
)

ANN = address_of("Ann")


def test_a_plan_is_played_and_passed_on_but_never_shown(ann, office):
    ann("plan", "bob", "2.S 3.X", "2.X 3.S 4.S 5.X 6.X 7.S")
    letter = ann.sent
    for answer, played in (("X", "S X S"), ("S", "S X S S X")):
        office.put(ANN, reply("Bob", letter, answer))
        assert "note.plan-played" in ann("fetch", "--send").said and moves(ann) == played
        (letter,) = office.letters("Bob")
        assert "6.X 7.S" not in body_of(letter) + read(game_file(ann))
    assert ann("plan", "bob").stdout.split()[-2:] == ["6.X", "7.S"]
    office.put(ANN, reply("Bob", letter, "S"))
    ann("fetch", "--send")
    assert moves(ann) == "S X S S X S" and "plan.none" in ann("plan", "bob").said


@pytest.mark.parametrize(
    ("lines", "fault"),
    [
        (["2.S 3.X", "2.S 3.S"], "plan.disagree"),
        (["2.X 3.X"], "plan.disagree"),
        (["2.S 3.X", "2.UL 3.S"], "move.not-in-hand"),
        (["2.S"], "plan.no-answer"),
        (["2.S 3.X {ha}"], "plan.only-moves"),
    ],
)
def test_a_wrong_plan_changes_nothing(ann, lines, fault):
    before = ann("plan", "bob", "X S").stdout
    assert fault in ann("plan", "bob", *lines, status=1).said
    assert ann("plan", "bob").stdout == before and "2.X 3.S" in before
    assert "plan.none" in ann("plan", "bob", "--clear").said


def test_a_take_back_comes_before_a_plan_and_drops_it(ann, office):
    ann("plan", "bob", "2.X 3.S", "--forced")
    office.put(ANN, reply("Bob", ann.sent, "X"))
    office.put(ANN, reply("Bob", ann.sent, "undo"))
    ann("fetch", status=1)
    ann("accept", "bob")
    assert moves(ann) == "S" and "plan.none" in ann("plan", "bob").said


def test_forced_plays_only_where_there_is_no_choice(office):
    ann = office.tool_user("Ann")
    ann("new", "Ann", player("Bob"), "--hand", "1S 2X", "--hand", "3S")
    ann("plan", "bob", "--forced")
    ann("fetch")
    ann("move", "bob", "S", "--send")
    ann("receive", "-", input=reply("Bob", *office.letters("Bob"), "2.S"))
    assert moves(ann) == "S S X"


def test_a_line_that_starts_with_my_move_waits_for_me(ann, office):
    ann("move", "bob", "X", "--as", "Bob")
    ann("plan", "bob", "3.S 4.S 5.X")
    ann("fetch")
    assert moves(ann) == "S X"


@pytest.mark.parametrize("has_referee", [False, True])
def test_a_plan_under_a_typed_move(office, has_referee):
    host = office.tool_user("Ref" if has_referee else "Ann")
    flags = ["--referee", address_of("Ref")] if has_referee else []
    host("new", player("Bob"), player("Ann"), "--no-hands", *flags, "--send")
    office.put(
        address_of(host.name), reply("Bob", *office.letters("Bob"), "1.S\nwenn 2.X dann 3.S")
    )
    said = host("fetch", "--send").said
    assert ("notice.plan-secret" if has_referee else "notice.plan-seen") in said
    if has_referee:
        letter = office.letters("Ann")[-1]
        assert "3.S" not in body_of(letter)
        office.put(address_of("Ref"), reply("Ann", letter, "2.X"))
    else:
        host("move", "bob", "X")
    assert "notice.plan-played" in host("fetch", "--send").said and moves(host) == "S X S"


def test_a_plan_in_a_sealed_game_is_signed(office):
    ann, bob = office.tool_user("Ann"), office.tool_user("Bob")
    ann("new", "Ann", player("Bob"), "--sealed")
    bob("people", player("Ann"))
    for user in (ann, bob, ann):
        office.deliver()
        user("turn", input="join\nskip\n")
    game = record_of(ann).game
    for _ in range(3):
        game.play(min(game.legal_placements(), key=lambda way: way.move.face != "S").move)
    first, second, third = (str(turn.entry) for turn in game.turns[:3])
    ann("move", "bob", first, "--send")
    ann("plan", "bob", f"{second} {third}")
    office.deliver()
    bob("turn", input=f"{second}\n")
    office.deliver()
    ann("fetch", "--send")
    office.deliver()
    bob("fetch")
    assert record_of(bob).game.turns[:3] == game.turns[:3] and record_of(bob).header.seal


def test_turn_fetches_lets_me_think_and_sends(ann, office):
    office.put(ANN, reply("Bob", ann.sent, "X"))
    typed = ["back", "try X", "back", "try S", "try S X", "X", "plan", "UL", "3.S"]
    result = ann("turn", input="\n".join(typed) + "\n")
    assert {"turn.nothing-tried", "turn.still-trying", "turn.only-tried"} <= set(result.said)
    assert moves(ann) == "S X S" and len(office.letters("Bob")) == 1
    assert "4.S 5.X" in ann("plan", "bob").stdout and "turn.nothing-waits" in ann("turn").said


def test_turn_without_an_account_writes_drafts(run):
    for name in ("Bob", "Cy", "Di"):
        run("new", player("Ann"), player(name), "--no-hands")
    run("turn", "--as", "Ann", input="weiter\noben-links\nende\n", env={"LINEDICE_LANGUAGE": "de"})
    (draft,) = Path().glob("*.eml")
    assert opened(draft.read_bytes())["To"] == player("Cy") and "1.UL" in read("ann-cy.ldn")


def test_a_plan_is_played_before_its_owner_is_asked_for_that_move(ann, office):
    office.put(ANN, reply("Bob", ann.sent, "2.S\nif 3.S then 4.X"))
    ann("fetch")
    assert "note.plan-played" in ann("move", "bob", "S", "--send").said
    assert moves(ann) == "S S S X" and not links_in(*office.letters("Bob"))


def test_second_thoughts_withdraw_a_plan(ann, office):
    for text in ("2.S\nif 3.S then 4.X", "Oops, ignore my plan please"):
        office.put(ANN, reply("Bob", ann.sent, text))
    assert "note.plans-dropped" in ann("fetch", "--send").said
    ann("move", "bob", "S", "--send")
    assert moves(ann) == "S S S"


def test_turn_fits_a_small_terminal(run):
    run("new", player("Ann"), player("Bob"), "--quick", "--seed", 5)
    run("move", "bob", "S")
    child = terminal(run, "turn", "--as", "Bob")
    child.expect(r"quit\.\s+> ")
    screen = child.before.strip().splitlines()
    child.sendline("quit")
    assert len(screen) < 24 and "ann-bob.ldn" in screen[0] and "?" in "".join(screen)


def test_a_plan_tells_nothing_of_covered_dice_and_plays_no_move_written_for_another(run):
    hands = ("--hand", "3S", "--hand", "3DR", "--hand", "3S")
    run("new", *map(player, ["Cy", "Bob", "Ann"]), *hands, "--covered")
    run("plan", "bob", "1.S 2.X 3.S", "--as", "Ann")
    game = parse(read("cy-bob-ann.ldn"))
    game.extend(parse_typed("S"))
    line = PlanLine(1, 1, str(positions(game)[0]), "1.S 2.DR-R *3.DR")
    assert planned_entry([line], game) is None
    assert planned_entry([line._replace(line="1.S *2.DR-R")], game) == "2.DR-R"


def test_without_an_account_i_am_told_to_send_what_my_plan_has_played(run):
    run("new", player("Bob"), player("Ann"), "--no-hands", "--as", "Ann", "--eml", "turn.eml")
    run("plan", "bob", "1.S 2.X")
    result = run("receive", "-", input=reply("Bob", Path("turn.eml").read_bytes(), "1.S"))
    assert "linedice send bob-ann.ldn --as Ann --open" in result.stdout
