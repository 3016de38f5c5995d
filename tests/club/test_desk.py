"""The club desk's words, through real servers."""

import shutil
import sys

import pytest

from linedice_cli.analysis.puzzles.collection import puzzle_numbered
from linedice_cli.store.game_log import Journal
from tests.club.house import House, first_move, record_in, tap
from tests.mail.post import address_of, body_of, links_in, opened, player, reply, tapped, written
from tests.phone import phone_in

GAME = ("--referee", address_of("Rita"), "--hand", "5S 5X", "--hand", "5S 5X")


@pytest.fixture
def house(office, clock):
    return House(office, ["Ann", "Bob", "Oma"], german=["Oma"])


def start(house, first, second, *flags):
    house.rita("new", player(first), player(second), *GAME, *flags, "--send")
    return house.delivered()


def flat(raw):
    return " ".join(body_of(raw).split())


WORDS = [
    ("help", "Hilfe", "desk.help-intro"),
    ("games", "Partien", "desk.no-games"),
    ("standings", "Tabelle", "desk.subject-standings"),
    ("new", "neu", "desk.against-whom"),
    ("new Bbo", "neu Bbo", "desk.no-such-member"),
    ("rematch", "Revanche", "desk.no-finished-game"),
    ("away", "Urlaub", "desk.how-many-days"),
    ("away 7", "Urlaub 7", "desk.away-noted"),
    ("language xx", "Sprache", "desk.which-language"),
    ("language en", "Sprache de", "desk.language-set"),
    ("puzzle", "Rätsel", "puzzle.title"),
    ("puzzle 9999", "Rätsel 0", "puzzle.no-such-number"),
    ("stop", "Stopp", "desk.stopped"),
]


@pytest.mark.long
def test_each_word_as_subject_or_first_line_gets_one_answer(house, clock):
    for english, german, message in WORDS:
        mails = [
            written("Ann", "\n-- \nAnn", english.upper()),
            written("Bob", f"Hi Rita,\n\n{english}\n\nThanks, Bob", "A question"),
            written("Oma", "", german),
            written("Oma", f"{german} bitte\n\nVon meinem iPhone gesendet", ""),
        ]
        out = house.desk(*mails)
        # The same request a second time changes nothing, and so gets no answer.
        mails = mails[: 3 if english in ("away 7", "stop") else 4]
        answers = [*out["Ann"], *out["Bob"], *out["Oma"]]
        threads = [opened(raw)["In-Reply-To"] for raw in answers]
        assert threads == [opened(raw)["Message-ID"] for raw in mails], english
        assert house.says(message) and house.result.said.count("desk.told-answered") >= len(mails)
        languages = ['lang="de"' in body_of(raw, "html") for raw in answers]
        assert languages == [False, False, True, True][: len(mails)]
        assert all(opened(raw)["Auto-Submitted"] == "auto-replied" for raw in answers)
        clock.advance(0.2)
    assert house.desk() == {}


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("Ann", ["games", "standings", "puzzle", "new computer", "language de"]),
        ("Oma", ["partien", "tabelle", "rätsel", "neu computer", "sprache en"]),
    ],
)
def test_each_button_of_the_help(house, name, words):
    listing = house.ask(name, "help")
    said = ["desk.no-games", "desk.subject-standings", "puzzle.title", "letter.tap"]
    for word, message in zip(words, [*said, "desk.language-set"], strict=True):
        answer = house.answer_to(tap(name, listing, word))
        assert house.says(message), word
    assert ("auf Deutsch" if name == "Ann" else "in English") in flat(answer)
    assert f"{address_of(name)},{words[-1][-2:]}" in house.rita("people", "--csv").stdout


def test_strangers_machines_and_private_mail_get_nothing(house):
    start(house, "Ann", "Bob")
    table = house.ask("Ann", "standings")
    mails = [
        written("Eve", "help", "Line Dice help"),
        written("Eve", "new Bob", "Line Dice").replace(b"Eve <", b"Ann <"),
        written("Ann", "help", "help", Auto_Submitted="auto-replied"),
        written("Ann", "games", "games", Precedence="bulk"),
        written("Ann", "away 7", "Out of Office: Line Dice"),
        written("Bob", "Shall we meet on Friday?", "New in town this week"),
        written("Bob", "Could you help me with the tables?", "Saturday"),
        reply("Ann", table, "Thanks!"),
    ]
    assert house.desk(*mails) == {}
    assert len(house.records()) == 1 and "Friday" not in house.result.output
    house.post(written("Ann", "", "help"))
    assert house.fetch() == {}


def test_games_lists_them_and_repeats_each_letter_that_waits(house, clock):
    start(house, "Ann", "Bob", "--days", 3)
    start(house, "Oma", "Ann")
    start(house, "Oma", "Bob")
    house.rita("new", player("Ann"), player("Oma"), "--winner", "Oma", *GAME[:2])
    clock.advance(1)
    [(name, mails)] = house.desk(written("Ann", "", "games")).items()
    [letter], [listing] = ([m for m in mails if bool(record_in(m)) is b] for b in (True, False))
    assert name == "Ann" and record_in(letter).game.name() == "Ann"
    pairs = [line[:11] for line in body_of(listing).splitlines() if ": " in line]
    assert sorted(pairs) == ["Ann and Bob", "Ann and Oma", "Oma and Ann"]
    # Asking buys no time.
    clock.advance(1.1)
    assert list(house.fetch()) == ["Ann"] and house.says("letter.you.reminder")


def test_games_keeps_later_rounds_back(house):
    house.rita("round-robin", "cup", "--members", "members.csv", "--double", "--by-round")
    house.fetch()
    for name in ("Ann", "Bob", "Oma"):
        mails = house.desk(written(name, "", "games"))[name]
        assert house.says("desk.later-rounds")
        assert {record_in(raw).header.tag("Round") for raw in mails[:-1]} <= {"1"}


def test_the_table_is_that_of_the_members_own_event(house):
    results = [("Ann", "Bob", "Cup"), ("Ann", "Bob", "Cup"), ("Oma", "Cy", "Other")]
    for winner, loser, event in results:
        pair = (player(winner), player(loser))
        house.rita("new", *pair, "--winner", winner, "--event", event, *GAME[:2])
    table = flat(house.ask("Bob", "standings"))
    assert "1. Ann: 2 points, 2 games 2. Bob: 0 points" in table and "Oma" not in table
    assert "1. Oma: 1 Punkt" in flat(house.ask("Oma", "Tabelle"))


def test_the_table_counts_a_result_that_was_put_into_the_tournaments_folder(house):
    for folder, event in (("cup", ["--event", "Cup"]), ("league", [])):
        house.rita("round-robin", folder, "--members", "members.csv", "--by-round", *event)
        house.rita("new", f"{folder}/extra.ldn", "Bob", "Ann", "--winner", "Bob", *event)
        house.fetch()
        assert "1. Bob: 1 point" in flat(house.ask("Ann", "standings"))
        shutil.rmtree(folder)


def test_away_stops_clocks_also_in_a_game_that_starts_meanwhile(house, clock):
    letter = start(house, "Ann", "Bob", "--days", 3)["Ann"][0]
    start(house, "Ann", "Oma", "--days", 3, "--leave", 2)
    out = house.desk(reply("Ann", letter, "away 7"))
    assert {name: len(mails) for name, mails in out.items()} == {"Ann": 1, "Bob": 1, "Oma": 1}
    assert all(day in flat(out["Ann"][0]) for day in ("2 April", "28 March"))
    assert house.says("desk.clocks-stopped") and house.says("desk.leave-short")
    house.rita("end", "ann-oma", "--cancel", "off", "--send")
    start(house, "Ann", "Oma", "--days", 1)
    assert list(house.fetch()) == ["Oma"] and house.says("notice.away")
    clock.advance(6)
    assert house.fetch() == {}
    assert "Ann" in house.desk(house.keyed("Ann", "away 0")) and house.says("desk.back")
    clock.advance(0.9)
    assert len(house.fetch()["Ann"]) == 1 and house.says("letter.you.reminder")


def test_a_move_beside_a_word_is_played_too(house):
    letter = start(house, "Ann", "Bob", "--days", 3)["Ann"][0]
    house.desk(reply("Ann", letter, "away 5\n1.S"))
    assert house.records()[0].game.number == 1 and house.says("desk.away-noted")
    out = house.desk(written("Bob", "2.X", "help"))
    assert house.records()[0].game.number == 2
    assert [record_in(raw) is None for raw in out["Bob"]] == [False, True]


def test_stop_ends_all_mail_until_they_write_and_the_organiser_decides(house, clock):
    ann = start(house, "Ann", "Bob", "--days", 3)["Ann"][0]
    house.ask("Bob", "stop")
    assert house.says("desk.told-stop")
    assert list(house.desk(first_move("Ann", ann))) == ["Ann"]
    house.ask("Oma", "neu Bob")
    assert house.says("desk.wants-no-mail")
    assert house.desk(written("Bob", "Away", "Re: hello", Auto_Submitted="auto-replied")) == {}

    letter = house.answer_to(written("Bob", "Hello, I would like to go on.", "Hello"))
    assert record_in(letter).game.name() == "Bob"
    house.ask("Bob", "Stopp")
    house.lose_mail_log()
    for _ in range(3):
        clock.advance(2.1)
        assert "Bob" not in house.desk()
    assert not house.records()[0].game.is_over
    assert "asked for no more mail" in house.for_rita()[-1]


def test_twenty_answers_a_day(house, clock):
    start(house, "Ann", "Bob", "--days", 1)
    mails = [written("Ann", "", "language") for _ in range(22)]
    out = house.desk(*mails, written("Bob", "", "language"), written("Ann", "", "away 5"))
    assert len(out["Ann"]) == 20 and len(out["Bob"]) == 2 and house.says("desk.told-too-many")
    clock.advance(0.9)
    assert house.desk(written("Ann", "", "help")) == {}
    clock.advance(0.2)
    house.ask("Ann", "help")


def test_a_kill_or_a_lost_log_brings_no_second_answer(house, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(Journal, "append", lambda *_: sys.exit(9))
        assert house.desk(mail := written("Ann", "", "help"), status=9) == {}
    assert len(house.desk(mail)["Ann"]) == 1
    house.lose_mail_log()
    assert house.desk() == {}


def test_mail_from_long_before_the_desk_opened_is_not_answered(house, clock):
    house.post(written("Ann", "", "help"))
    clock.advance(15)
    assert house.desk() == {}
    house.post(written("Ann", "", "help"))
    clock.advance(15)
    assert list(house.desk()) == ["Ann"]


def test_a_puzzle_is_judged(house):
    puzzle = puzzle_numbered(1)
    game = puzzle.record.game
    wrong = [str(move) == puzzle.solution for move in game.legal_moves()].index(False)
    for name, word in (("Ann", "puzzle"), ("Oma", "Rätsel")):
        posed = house.ask(name, word)
        assert "#P1" in opened(posed)["Subject"] and "image/png" in posed.decode()
        again = house.answer_to(reply(name, posed, "Hm, hard."))
        assert house.says("ask.no-move") and not house.says("puzzle.wrong")
        again = house.answer_to(tapped(name, links_in(again)[wrong])[1])
        assert house.says("puzzle.wrong")
        house.answer_to(reply(name, again, f"{game.number + 3}.{puzzle.solution}"))
        assert not house.says("puzzle.right") and not house.says("puzzle.wrong")
        verdict = house.answer_to(reply(name, again, puzzle.solution.lower()))
        assert house.says("puzzle.right")
        posed = house.answer_to(tap(name, verdict, word.lower()))
        assert "#P2" in opened(posed)["Subject"]
        house.answer_to(reply(name, posed, "resign" if name == "Ann" else "aufgeben"))
        assert house.says("puzzle.solution")
    assert len({opened(house.ask("Bob", "puzzle"))["Subject"] for _ in range(2)}) == 2


@pytest.mark.parametrize("flags", [["--club"], []])
def test_the_answer_to_a_puzzle_is_no_move_in_a_game(house, flags):
    letter = start(house, "Ann", "Bob")["Ann"][0]
    posed = house.ask("Ann", "puzzle 100")
    thread = f"{opened(letter)['Message-ID']} {opened(posed)['Message-ID']}"
    house.post(reply("Ann", posed, "1.S"), reply("Ann", posed, "1.X", References=thread))
    house.fetch(*flags)
    assert house.records()[0].game.number == 0


def test_answers_on_a_phone(house, browser):
    long = "Maximiliane von Hohenzollern-Sigmaringen"
    for loser in (player("Bob"), f"{long} <max@example.org>", "<b>Cy</b>"):
        house.rita("new", player("Oma"), loser, "--winner", "Oma", "--event", "Pokal", *GAME[:2])
    with phone_in(browser) as phone:
        for word in ("Hilfe", "Tabelle", "Rätsel 120", "Partien"):
            page = with_pictures(house.ask("Oma", word))
            for scheme in ("light", "dark"):
                phone.become(320, scheme)
                phone.open(page)
                phone.check(f"desk-{word[0]}-{scheme}")
        assert "<b>Cy</b>" in phone.text()


def with_pictures(raw):
    page = body_of(raw, "html")
    for part in opened(raw).walk():
        if name := part["Content-ID"]:
            data = "".join(part.get_payload().split())
            page = page.replace(f"cid:{name.strip('<>')}", f"data:image/png;base64,{data}")
    return page
