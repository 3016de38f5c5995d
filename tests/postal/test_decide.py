"""The rules as a table: a request, a game and a history in, and a decision out."""

import pytest

from linedice_cli.games.storage import parse
from linedice_cli.i18n import Message
from linedice_cli.notation.compare import position_of
from linedice_cli.notation.record import spell
from linedice_cli.notation.typed import parse_typed
from linedice_cli.postal import requests as kinds
from linedice_cli.postal.decide import decide_mail
from linedice_cli.postal.decisions import Ask, History, Owe, SetHolidays, SetPlans
from linedice_cli.postal.parties import Sender
from linedice_cli.postal.requests import Origin
from linedice_cli.store.db import Handled, Holiday, PlanLine, Reader

NOW, DAY = 1_000_000.0, 86400
NAMES = ["Ann", "Bob", "Cy"]
SENDERS = {
    **{
        name: Sender(name, (seat,), is_me=seat == 0, address=f"{name.lower()}@x.org")
        for seat, name in enumerate(NAMES)
    },
    "referee": Sender("referee", is_referee=True, address="ref@x.org"),
    "Bob or Cy": Sender("Bob or Cy", (1, 2), address="bob@x.org"),
    "stranger": Sender("eve@x.org"),
}
AS_ANN, AS_REFEREE = History(my_seat=0), History(is_referee=True)


def game(moves, tags=""):
    players = "".join(f'[Player "{name}" "{name.lower()}@x.org"]' for name in NAMES)
    closer = "" if "[Cancelled" in moves else '[Next "Ann"]'
    return parse(f'[LineDice 2][Game "g"][Days "3"]{tags}{players} {moves} {closer}')


def at(moves):
    return position_of(game(moves))


def offers(moves, **more):
    return lambda origin: kinds.OfferRecord(origin, game(moves, more.pop("tags", "")), **more)


def plays(text):
    return lambda origin: kinds.PlayMove(origin, tuple(parse_typed(text)))


def takes_back(to=None, gives_up=None):
    theirs = None if to is None else game(to)
    return lambda origin: kinds.TakeBack(origin, theirs, gives_up and str(at(gives_up)))


def plans(*lines):
    return lambda origin: kinds.KeepPlans(origin, tuple(tuple(parse_typed(line)) for line in lines))


def decided(mine, sender, request, history=AS_ANN, **origin):
    origin = Origin(SENDERS[sender], **origin)
    return decide_mail(origin, [request(origin)], game(mine), history, NOW)


def row(mine, sender, request, fate, outcome=None, history=AS_ANN, **origin):
    """`outcome` is the id of the reason, or for what is taken the entries that result."""
    name = f"{mine or 'start'}, {sender}: {outcome or fate}"
    return pytest.param(mine, sender, request, history, origin, fate, outcome, id=name)


def undone(moves, when=NOW):
    return AS_ANN._replace(taken_back={str(at(moves)): when})


def was_sent(moves):
    return AS_ANN._replace(readers={"bob@x.org": Reader(1, "bob@x.org", str(at(moves)))})


def read_before(fate, reached=None, is_saved=True):
    handled = Handled(
        1, "key", fate, Message("ask.no-move"), reached and str(at(reached)), is_saved
    )
    return AS_ANN._replace(earlier=handled)


RECORDS = [
    row("S", "Bob", offers("S X"), "taken", "1.S 2.X"),
    row("S", "Bob", offers("S"), "nothing-new"),
    row("S X", "Bob", offers("S"), "nothing-new"),
    row("S", "Cy", offers("S X S"), "taken", "1.S 2.X 3.S"),
    row("S", "Cy", offers("S X S"), "held", "held.second-hand", AS_REFEREE),
    row("S", "Bob", offers("S X"), "taken", "1.S 2.X", AS_REFEREE),
    row("S", "Cy", offers("S resign S"), "held", "held.resigns-for-another"),
    row("", "Ann", offers("S resign"), "taken", "1.S resign"),
    row("", "Bob", offers("S X"), "held", "held.moves-for-me"),
    row("", "referee", offers("S X resign"), "taken", "1.S 2.X resign"),
    row("S", "Cy", offers('S resign "Cy"'), "taken", '1.S resign "Cy"'),
    row("S", "Cy", offers('S forfeit "Bob"'), "held", "held.forfeit"),
    row("S", "Bob", offers('S forfeit "Bob"'), "taken", '1.S forfeit "Bob"'),
    row("S", "referee", offers('S forfeit "Ann"'), "taken", '1.S forfeit "Ann"'),
    row("S", "Bob", offers('S [Cancelled "x"]'), "held", "held.cancels"),
    row("S", "referee", offers('S [Cancelled "x"]'), "taken", "1.S"),
    row("S X", "Cy", offers('S resign "Cy"'), "taken", "1.S 2.X resign"),
    row('S resign "Ann"', "Bob", offers("S X"), "taken", '1.S 2.X resign "Ann"'),
    row("S X", "Cy", offers("S resign"), "held", "held.other-game"),
    row("S X", "Bob", offers("S S"), "held", "held.other-game"),
    row("S X", "Bob", offers("S S"), "taken", "1.S 2.S", is_accepted=True),
    row("S", "Bob", offers("S X", tags='[Leave "1"]'), "held", "held.other-game"),
    row("S", "Bob", offers("S X", conflict=Message("held.copies-disagreed")), "held"),
    row("S", "stranger", offers("S X"), "held", "held.unknown-address"),
    row("S", "stranger", offers("S"), "nothing-new"),
    row("S", "stranger", offers("S X resign"), "taken", "1.S 2.X resign", is_handed_over=True),
    row("S", "Bob", offers("S X"), "refused", "refused.not-my-game", History()),
    row("S", "Cy", offers("S X S"), "held", "held.brings-back", undone("S X")),
    row("S", "Cy", offers("S X", is_quoted=True), "nothing-new", None, undone("S X")),
    row("S", "Bob", offers("S X"), "taken", "1.S 2.X", undone("S X"), arrived=NOW + 5),
    row("S", "Bob", offers("S X"), "held", "held.brings-back", undone("S X"), arrived=NOW - 5),
    row("", "Ann", offers("S"), "nothing-new", None, undone("S"), stamp=5),
]
TAKE_BACKS = [
    row("S X", "Bob", takes_back("S", "S X"), "held", "held.take-back"),
    row("S X", "Bob", takes_back("S", "S X"), "taken", "1.S", is_accepted=True),
    row("S X", "Bob", takes_back("S"), "held", "held.take-back"),
    row("S X S", "Bob", takes_back("S", "S X"), "nothing-new", "nothing.take-back-lapsed"),
    row("S X S", "Bob", takes_back("S"), "nothing-new", "nothing.take-back-lapsed"),
    row("S S", "Bob", takes_back("S", "S X"), "nothing-new", "nothing.take-back-lapsed"),
    row("S X", "Bob", takes_back(), "held", "held.take-back", answers=at("S")),
    row("S X", "Cy", takes_back(), "nothing-new", "nothing.take-back-lapsed"),
    row("S X S S X", "Bob", takes_back(), "nothing-new", answers=at("S")),
]
MOVES = [
    row("S", "Bob", plays("X"), "taken", "1.S 2.X"),
    row("S", "Bob", plays("2.X"), "taken", "1.S 2.X", answers=at("S")),
    row("S", "Bob", plays("5.X"), "asked", "ask.slip", answers=at("S")),
    row("S X S S", "Bob", plays("5.X"), "asked", "ask.slip", answers=at("S")),
    row("S X S S", "Bob", plays("X"), "nothing-new", "nothing.played-already", answers=at("S")),
    row("S X S S", "Bob", plays("S"), "refused", "refused.older-position", answers=at("S")),
    row("S X", "Bob", plays("2.S"), "refused", "refused.die-laid"),
    row("S X", "Bob", plays("2.X"), "nothing-new", "nothing.played-already"),
    row("S", "Cy", plays("X"), "refused", "refused.not-their-turn"),
    row("S", "Bob", plays("UL"), "refused", "refused.illegal"),
    row("S", "referee", plays("X"), "refused", "refused.referee-plays"),
    row("S", "Bob or Cy", plays("X"), "taken", "1.S 2.X"),
    row("S", "stranger", plays("X"), "held", "held.unknown-address"),
    row("S", "stranger", plays("X"), "refused", "refused.no-sender", is_handed_over=True),
    row("S", "Cy", plays("3.S"), "early", "early.position", answers=at("S X")),
    row(
        "S", "Cy", plays("S"), "refused", "refused.position-gone", undone("S X"), answers=at("S X")
    ),
    row("S", "Bob", plays("S"), "refused", "refused.position-gone", answers=at("X")),
    row('S resign "Cy"', "Bob", plays("X"), "taken", '1.S resign "Cy" 2.X', answers=at("S")),
    row("S resign resign", "Bob", plays("X"), "refused", "refused.game-over"),
    row("S", "Bob", plays("X"), "held", "held.brings-back", undone("S X"), arrived=NOW - 5),
    row("S", "Bob", plays("X"), "held", "held.may-be-old", AS_ANN._replace(since=NOW), arrived=9),
    row("S X S S", "Bob", plays("X"), "held", None, AS_ANN._replace(first_seen=NOW), arrived=9),
    row("S", "Cy", kinds.Resign, "taken", '1.S resign "Cy"'),
    row("S X S", "Bob", kinds.Resign, "taken", '1.S 2.X 3.S resign "Bob"', answers=at("S")),
    row("S resign", "Bob", kinds.Resign, "nothing-new", "nothing.resigned-too-late"),
    row("", "Bob or Cy", kinds.Resign, "asked", "ask.who-resigns"),
    row("S resign", "Bob or Cy", kinds.Resign, "asked", "ask.who-resigns", answers=at("S")),
    row("S", "Bob or Cy", kinds.Resign, "taken", "1.S resign", answers=at("S")),
    row("S X S S", "Bob", plays("2.X"), "refused", "refused.die-laid", answers=at("S X S S")),
    row("S X S S", "Bob", plays("X"), "asked", "ask.which-die", was_sent("S")),
    row("S X", "Bob or Cy", plays("X"), "asked", "ask.which-die", was_sent("S")),
    row("S X S S", "Bob", plays("X"), "taken", "1.S 2.X 3.S 4.S 5.X", was_sent("S X S S")),
    row(
        "S",
        "Bob",
        plays("2.X"),
        "held",
        None,
        AS_ANN._replace(since=NOW),
        arrived=9,
        is_game_guessed=True,
    ),
    row(
        "S",
        "Bob",
        plays("2.X"),
        "taken",
        "1.S 2.X",
        AS_ANN._replace(since=9),
        arrived=NOW,
        is_game_guessed=True,
    ),
    row(
        "S X",
        "Bob",
        lambda origin: kinds.Unclear(origin, hesitates=True),
        "asked",
        "ask.out-of-turn",
    ),
    row("S", "Bob", kinds.Unclear, "asked", "ask.no-move"),
    row("S", "Cy", kinds.Unclear, "nothing-new"),
    row("S", "Bob", kinds.AutomaticMail, "nothing-new", "nothing.automatic"),
]
LOST = AS_ANN._replace(remembered=game("S X"))
STAMPED = AS_ANN._replace(readers={"bob@x.org": Reader(1, "bob@x.org", take_back_stamp=9)})
MEMORIES = [
    row("S X S S", "Bob", plays("X"), "nothing-new", None, read_before("taken", "S X")),
    row("S", "Bob", plays("X"), "taken", "1.S 2.X", read_before("taken", "S X", is_saved=False)),
    row("S", "Bob", plays("X"), "held", "held.played-before", read_before("taken", "S X")),
    row("S", "Bob", plays("X"), "asked", "ask.no-move", read_before("asked")),
    row("S", "Bob", plays("X"), "taken", "1.S 2.X", read_before("asked"), is_vouched_for=True),
    row("S", "Bob", offers("S X"), "nothing-new", "nothing.overtaken", STAMPED, stamp=8),
    row("S", "Bob", plays("S"), "held", "held.file-lost-moves", LOST),
    row("S", "Cy", offers("S X S"), "taken", "1.S 2.X 3.S", LOST),
]


@pytest.mark.parametrize(
    ("mine", "sender", "request_", "history", "origin", "fate", "outcome"),
    RECORDS + TAKE_BACKS + MOVES + MEMORIES,
)
def test_decision(mine, sender, request_, history, origin, fate, outcome):
    decision = decided(mine, sender, request_, history, **origin)
    assert decision.fate == fate
    if fate == "taken":
        assert " ".join(map(spell, decision.after.game.turns)) == outcome
    else:
        assert decision.after is None and outcome in (None, decision.reason and decision.reason.id)


def test_a_slip_is_answered_with_its_move_first():
    (ask,) = decided("S", "Bob", plays("5.X")).effects
    assert ask == Ask(Message("ask.slip", number=5, expected=2), parse_typed("X")[0])


def test_mail_from_before_a_lost_log_is_not_answered_again():
    history = AS_ANN._replace(first_seen=NOW)
    for request in (kinds.Unclear, plays("S")):
        assert not decided("S X S S", "Bob", request, history, answers=at("S"), arrived=9).effects


def test_a_plan_is_kept_only_if_each_line_is_legal_and_they_agree():
    kept = decided("S X", "Bob", plans("3.S 4.S 5.X 6.S", "3.X 4.S 5.S")).effects[0]
    assert kept == SetPlans(1, str(at("S X")), ("3.S 4.S *5.X", "3.X 4.S *5.S"))
    for lines in (["3.S 4.S 5.UL"], ["3.S 4.S 5.X", "3.S 4.S 5.S"], ["3.S"], ["4.S 5.S 6.S"]):
        decision = decided("S X", "Bob", plans(*lines))
        assert [note.id for note in decision.notes] == ["note.plan-not-kept"]
        assert not any(isinstance(effect, SetPlans) for effect in decision.effects)


def test_a_holiday_counts_from_its_arrival_and_as_far_as_the_leave_goes():
    decision = decided("S", "Bob", lambda o: kinds.TakeHoliday(o, 99), arrived=NOW - DAY)
    (effect,) = (one for one in decision.effects if isinstance(one, SetHolidays))
    assert [holiday[1:] for holiday in effect.holidays] == [("Bob", NOW - DAY, NOW + 13 * DAY)]


@pytest.mark.parametrize(
    "request_", [plans("3.S 4.S 5.UL"), takes_back(), lambda o: kinds.Unclear(o, Message("x"))]
)
def test_a_later_mail_that_may_change_a_plan_drops_it(request_):
    effects = decided(
        "S X", "Bob", request_, AS_ANN._replace(plans=(PlanLine(1, 1, "g", "*4.S"),))
    ).effects
    assert [effect for effect in effects if isinstance(effect, SetPlans)] == [SetPlans(1, "", ())]


def test_a_plan_from_before_a_lost_log_is_not_kept_again():
    history, request = AS_ANN._replace(first_seen=NOW), plans("3.S 4.S 5.X")
    decision = decided("S X", "Bob", request, history, answers=at("S X"), arrived=9)
    assert [
        news.id for one in decision.effects if isinstance(one, Owe) for news in one.notice.news
    ] == ["notice.plan-not-kept"]
    assert not decided("S X S S X", "Bob", request, history, answers=at("S X"), arrived=9).effects


def test_a_holiday_that_a_wrong_clock_has_put_into_the_future_blocks_no_real_one():
    history = AS_ANN._replace(holidays=(Holiday(1, "Bob", NOW + 400 * DAY, NOW + 401 * DAY),))
    decision = decided("S", "Bob", lambda o: kinds.TakeHoliday(o, 4), history, arrived=NOW)
    (effect,) = (one for one in decision.effects if isinstance(one, SetHolidays))
    assert effect.holidays[-1][2:] == (NOW, NOW + 4 * DAY)
