"""Games that end off the table: their records, their copies and their positions."""

import pytest

from linedice_cli import LineDiceError
from linedice_cli.games.moves import cancelled, forfeited, resigned, with_result
from linedice_cli.games.storage import parse
from linedice_cli.notation.compare import (
    Relation,
    compare,
    differing_tags,
    merged,
    position_of,
    positions,
)
from linedice_cli.notation.record import write
from tests.helpers import TWO, random_record

FOUR = '[LineDice 2][Player "Ann"][Player "Bob"][Player "Cy"][Player "Di"]'
STEPS = {
    "resign": lambda record: resigned(record, "bob"),
    "forfeit": lambda record: forfeited(record, "Ann"),
    "cancel": lambda record: cancelled(record, 'he said "[LineDice 1]"'),
    "result": lambda record: with_result(record, "Bob"),
}


@pytest.mark.parametrize("players", [2, 3, 5])
@pytest.mark.parametrize("step", STEPS)
def test_an_ending_is_one_step_that_can_be_passed_on_and_taken_back(step, players):
    before = random_record(3, players, 0)
    after = parse(write(STEPS[step](before)))
    assert write(after).startswith("[LineDice 2]") and write(before).startswith("[LineDice 1]")
    assert positions(after)[:-1] == positions(before)
    assert (compare(before, after), compare(after, before), compare(after, after)) == (
        (Relation.NEWER, None),
        (Relation.OLDER, None),
        (Relation.SAME, None),
    )
    assert differing_tags(before, after) == []
    assert write(merged(before, after)) == write(merged(after, after)) == write(after)
    assert write(after.undone()) == write(before)


def test_different_endings_are_different_copies():
    start = parse(TWO)
    endings = [step(start) for step in STEPS.values()] + [with_result(start, "Ann")]
    assert len({position_of(record) for record in endings}) == len(endings)
    for record in endings[1:]:
        assert compare(endings[0], record).parting.id == "copies.part-at-start"
    assert compare(cancelled(start, "rain"), cancelled(start, "snow")).relation is Relation.SAME


def test_position_ids_are_those_of_the_first_release():
    assert str(position_of(parse(TWO + '[Game "g"] S X UL-U resign'))) == "g.4.025db4cfdc"


def test_the_player_to_move_resigns_in_version_1():
    text = write(parse(TWO.replace("1", "2") + 'S resign "BOB" [Winner "Ann"]'))
    assert text == TWO + '1.S resign\n[Winner "Ann"]\n'


def test_a_name_is_escaped():
    record = parse(TWO.replace("Bob", 'B\\"[Next \\"x\\"]'))
    assert parse(write(forfeited(record, 'B"[Next "x"]'))).game.outcome == (0, "forfeit")


def test_a_text_tag_called_cancelled_survives_version_2():
    before = parse(TWO + '[Cancelled "no"][cancelled_ "x"] S [Next "Bob"]')
    after = parse(write(forfeited(before, "Bob")))
    assert (after.status, after.header.tags) == ("finished", before.header.tags)
    assert write(after.undone()) == write(before)


def test_forced_outs_come_before_a_departure():
    hands = '[LineDice 2][Player "Ann" 2UL][Player "Bob" 2UL][Player "Cy" 2S]'
    with pytest.raises(LineDiceError) as caught:
        parse(hands + 'UL resign "Bob"')
    assert (caught.value.code, caught.value.text.id) == ("player", "player.is-out")
    assert parse(hands + 'UL forfeit "Cy"').game.outcome == (0, "forfeit")


def test_a_forfeit_that_passes_the_turn_forces_outs():
    hands = '[LineDice 2][Player "Ann" 2UL][Player "Bob" 2S][Player "Cy" 2UL]'
    assert parse(hands + 'UL forfeit "Bob"').game.outcome == (0, "last-standing")


def test_a_bluff_can_be_challenged_after_its_player_has_left():
    game = parse(FOUR + '[Rules "bluff"] UL UL=DR-R resign "Bob" challenge').game
    assert (game.active, game.name(), len(game.laid)) == ([0, 2, 3], "Cy", 1)


def test_a_loop_goes_to_the_nearest_player_before_the_closer():
    game = parse(FOUR + 'DR DL UL forfeit "Cy" resign "Bob" UR').game
    assert game.outcome == (0, "loop")


def test_a_result_of_five_without_a_start_die_cannot_become_a_game():
    with pytest.raises(LineDiceError) as caught:
        parse(FOUR + '[Player "Ed"][Winner "Ed"]').undone()
    assert caught.value.text.id == "undo.result-of-five"


@pytest.mark.parametrize(
    ("tags", "limit"),
    [
        ('[Days "3"]', (3, 14)),
        ('[days "365"][LEAVE "0"]', (365, 0)),
        ('[Leave "3"]', None),
        *(
            (f'[Days "{days}"]', None)
            for days in ("0", "-1", "366", "1.5", "a few", "", "9" * 5000)
        ),
        ('[Days "3"][Leave "366"]', None),
    ],
    ids=lambda value: str(value)[:30],
)
def test_time_limits(tags, limit):
    assert parse(TWO + tags).header.time_limit == limit


def test_copies_differ_by_their_time_limit_but_not_by_other_tags():
    mine = parse(TWO + '[Days "3"][Event "Cup"][Date "2026"]')
    assert compare(mine, parse(TWO + '[Days "4"]')).parting.id == "copies.time-limit"
    other = parse(TWO + '[Days "3"][Leave "14"][event "Cup"][Date "2027"]')
    assert compare(mine, other).relation is Relation.SAME
    assert differing_tags(mine, other) == ["Date", "Leave"]
