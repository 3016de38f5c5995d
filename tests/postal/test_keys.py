"""Nobody acts in another's name, or mails themselves into the table."""

import re
import shutil
from pathlib import Path

import pytest

from tests.club.house import REFEREE, tap
from tests.helpers import read
from tests.mail.post import address_of, body_of, links_in, opened, player, reply, written

ANN, BOB = address_of("Ann"), address_of("Bob")


@pytest.fixture
def keyed(club):
    """Both have used their keys, and Ann is to move."""
    club.start(flags=("--days", 3))
    club.write("Ann", "1.S")
    club.write("Bob", "2.X")
    return club


def keyless(club, name, text, **headers):
    return written(name, text, f"Re: Line Dice [{club.record.header.id}]", **headers)


def record(game, moves="", closer='[Next "Ann"]', tags="", other="Bob"):
    players = f'[Player "Ann" "{ANN}"][Player "{other}" "{address_of(other)}"]'
    return f'[LineDice 2][Game "{game}"][Referee "{REFEREE}"]{tags}{players} {moves} {closer}\n'


@pytest.mark.parametrize(("answer", "is_over"), [("yes", True), ("no", False)])
def test_mail_without_its_key_waits_for_its_senders_word(keyed, answer, is_over):
    keyed.post(keyless(keyed, "Ann", "I resign"))
    out = keyed.texts()
    assert list(out) == ["Ann"] and "resigned" in out["Ann"] and not keyed.record.game.is_over
    question = keyed.last["Ann"]
    assert keyed.write("Ann", "yes", Auto_Submitted="auto-replied") == {}
    keyed.post(tap("Eve", question, answer))
    keyed.fetch()
    keyed.post(tap("Ann", question, "yes"))
    assert keyed.fetch() == {} and keyed.record.game.is_over == is_over


def test_who_has_never_used_a_key_needs_none_unless_i_require_it(club):
    club.start()
    club.post(keyless(club, "Ann", "1.S"))
    club.fetch()
    club.rita("setup", "--require-keys", "--no-test")
    club.post(keyless(club, "Bob", "2.X"))
    club.fetch()
    assert club.moves == "S"
    club.rita("accept", club.file)
    assert club.moves == "S X"


def test_at_most_three_questions_a_day(keyed, clock):
    keyed.post(*(keyless(keyed, "Ann", "3.S") for _ in range(5)))
    assert len(keyed.fetch()["Ann"]) == 3 and keyed.fetch() == {}
    clock.advance(1.01)
    assert len(keyed.fetch()["Ann"]) == 2


def test_a_second_address_is_confirmed_once_and_then_known(keyed):
    keyed.post(reply("Alias", keyed.last["Ann"], "3.S"))
    assert list(keyed.fetch()) == ["Ann"]
    keyed.write("Ann", "yes")
    keyed.write("Bob", "4.X")
    keyed.post(reply("Alias", keyed.last["Ann"], "5.S"))
    keyed.fetch()
    assert keyed.moves == "S X S X S" and keyed.for_rita() == []


def test_my_key_under_your_address_is_mine_and_makes_your_address_not_mine(keyed):
    keyed.post(reply("Ann", keyed.last["Bob"], "I resign"))
    assert list(keyed.fetch()) == ["Bob"]
    keyed.write("Bob", "yes")
    assert keyed.record.game.outcome.winner == 0
    assert keyed.rita("people", "--csv").stdout.count(ANN) == 1


def test_a_tag_in_the_address_does_not_count(keyed):
    keyed.post(reply("Ann+dice", keyed.last["Ann"], "3.S"))
    keyed.fetch()
    assert keyed.moves == "S X S"


@pytest.mark.parametrize("loss", ["lost", "damaged"])
def test_losing_the_secret_costs_a_confirmation_and_no_move(keyed, loss):
    secret = keyed.rita.home / "keys" / "reply-secret.json"
    assert secret.stat().st_mode & 0o077 == 0
    secret.unlink() if loss == "lost" else secret.write_bytes(b"{")
    assert "was this you" in str(keyed.write("Ann", "3.S") and opened(keyed.last["Ann"])["Subject"])
    keyed.write("Ann", "yes")
    keyed.post(reply("Bob", keyed.last["Bob"], "4.X"))
    keyed.fetch()
    assert keyed.moves == "S X S X"


def test_a_players_own_linedice_brings_the_key_back_and_shows_it_to_nobody(club, office):
    club.rita("setup", "--require-keys", "--no-test")
    ann = office.tool_user("Ann")
    club.start("Ann", "Bob", "Cy")
    ann("fetch")
    ann("move", club.record.header.id, "S", "--send")
    keys = {to: re.findall(rb"\.k([a-z2-7]{13})@", raw) for to, raw in office.smtp.queue}
    assert [to for to, found in keys.items() if found] == [REFEREE]
    club.delivered()
    club.fetch()
    assert club.moves == "S"


def test_each_reader_gets_a_draft_of_their_own(run):
    run("new", "g.ldn", *map(player, ("Ann", "Bob", "Cy")), "--referee", REFEREE)
    run("send", "g.ldn", "--as", "referee", "--eml", "out.eml")
    drafts = {opened(p.read_bytes())["To"]: p for p in Path().glob("out*.eml")}
    assert len(drafts) == 3 and drafts[player("Ann")].name == "out.eml"
    assert ["Your turn" in body_of(p.read_bytes()) for _, p in sorted(drafts.items())] == [
        True,
        False,
        False,
    ]
    assert len({opened(p.read_bytes())["X-LineDice-Key"] for p in drafts.values()}) == 3


def test_a_record_from_my_own_address_is_held(keyed):
    resigned = read(keyed.file).replace('[Next "Ann"]', 'resign [Winner "Bob"]')
    keyed.post(written("Rita", resigned), reply("Rita", keyed.last["Bob"], resigned))
    assert keyed.fetch(status=1) == {} and not keyed.record.game.is_over
    assert keyed.result.said.count("held.from-my-address") >= 2


@pytest.mark.parametrize("words", ["3.S {I used a solver.} 4.X", "3.S {I used a solver.}"])
def test_nobody_puts_words_after_anothers_die(keyed, words):
    keyed.write("Ann", "3.S")
    theirs = (
        read(keyed.file)
        .replace("3.S", words)
        .replace('"Bob"]', '"Ann"]' if "4" in words else '"Bob"]')
    )
    keyed.write("Bob", theirs)
    assert "solver" not in read(keyed.file) and keyed.moves == "S X S" + " X" * ("4" in words)


def test_a_players_own_mail_is_no_bounce(keyed, clock):
    keyed.write("Bob", "Hello", X_Failed_Recipients=ANN)
    clock.advance(2.1)
    assert "Ann" in keyed.fetch()


def test_a_bounce_for_a_longer_address_is_not_hers(keyed, clock):
    text = "Your message to joann@example.org could not be delivered."
    subject = f"Undelivered: Line Dice [{keyed.record.header.id}]"
    keyed.post(written("MAILER-DAEMON", text, subject, X_Failed_Recipients="joann@example.org"))
    keyed.fetch()
    clock.advance(2.1)
    assert "Ann" in keyed.fetch()


@pytest.mark.parametrize(
    ("sender", "text"),
    [
        ("Eve", record("g", "1.S {Buy pills} resign", '[Winner "Ann"]', other="Eve")),
        ("Bob", record("g", "", '[Winner "Bob"]', '[Event "Spring cup"]')),
        ("Bob", record("g", "1.S 2.X 3.S", '[Next "Bob"]')),
        ("Bob", record("g", tags='[Event "Spring cup"]')),
        ("Ann", record("g", other="Outsider")),
    ],
)
def test_a_game_that_needs_my_word_causes_no_mail_and_counts_nowhere(club, sender, text):
    club.start("Cy", "Oma")
    club.rita("end", club.file, "--forfeit", "Oma", "--send")
    club.delivered()
    club.post(written(sender, text))
    assert club.fetch("--site", "pub") == {} and club.says("note.invitation")
    club.post(written("Ann", "I resign", "Line Dice [g]"))
    assert club.fetch("--site", "pub", status=None) == {} and club.for_rita() == []
    published = " ".join(read(page) for page in Path("pub").rglob("*.html"))
    table = body_of(club.ask("Cy", "standings")) + club.rita("standings").stdout
    assert "Oma" in published and "Oma" in table
    assert not re.search(
        r"Bob|Eve|pills", published + table.partition("invitation")[0].partition("ann-")[0]
    )


def test_a_member_may_start_five_plain_games_a_day(club):
    club.post(written("Bob", "".join(record(f"g{number}") for number in range(7))))
    assert len(club.fetch()["Ann"]) == 5 and club.result.said.count("note.invitation") == 2


@pytest.mark.parametrize("mishap", ["gone", "empty", "gone, and the log lost"])
def test_mail_waits_while_its_tournament_is_unplugged(club, mishap):
    club.rita("round-robin", "drive/cup", "Ann", "Bob", "--by-round")
    club.fetch("--site", "pub")
    (club.file,), page = Path("drive/cup").glob("*.ldn"), read(Path("pub/index.html"))
    mover = club.record.game.name()
    move = f"1.{club.record.game.legal_moves()[0]}"
    shutil.move("drive", "away")
    if mishap == "empty":
        Path("drive/cup").mkdir(parents=True)
    elif "lost" in mishap:
        club.lose_mail_log()
    club.post(reply(mover, club.last[mover], move))
    assert club.fetch("--site", "pub", status=None) == {} and club.says("early.out-of-reach")
    assert not club.records() and read(Path("pub/index.html")) == page and club.for_rita()
    shutil.rmtree("drive", ignore_errors=True)
    shutil.move("away", "drive")
    club.fetch()
    assert club.moves == move[2:] and not club.records()


@pytest.mark.parametrize("words", ["stop", "away 5", "language de"])
def test_the_desk_asks_before_it_changes_anything_for_a_member(keyed, words):
    assert "was this you" in opened(keyed.ask("Ann", words))["Subject"]
    assert "desk.told-answered" not in keyed.result.said
    keyed.desk(tap("Ann", keyed.last["Ann"], "yes"))
    assert keyed.says("desk.told-answered")


def test_beside_a_player_with_linedice_only_the_referees_letter_has_buttons(club, office):
    bob = office.tool_user("Bob")
    club.start()
    club.write("Ann", "1.S")
    bob("fetch")
    bob("move", club.record.header.id, "X", "--send")
    assert [links_in(raw) for raw in club.delivered()["Ann"]] == [[]]
    club.fetch()
    club.press("Ann", "3.S")
    assert club.moves == "S X S"
