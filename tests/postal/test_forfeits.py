"""A forfeit needs clean silence. Every doubt goes to the organiser, with its evidence."""

import os
import re
import shlex
import subprocess
from datetime import UTC, datetime

import pytest

from linedice_cli.errors import FileError
from linedice_cli.games import storage
from tests import servers
from tests.club.house import REFEREE, record_in
from tests.helpers import CASES, PROGRAM
from tests.mail.post import address_of, body_of, opened, player, quoted, reply, written

BOB = address_of("Bob")


@pytest.fixture
def timed(club):
    """Bob has three days for the first move."""
    club.start("Bob", "Ann", flags=("--days", 3))
    return club


def days_until_forfeit(club, clock, days=6, each_letter=None):
    for day in range(1, days + 1):
        clock.advance(1.001)
        for letter in club.fetch(status=None).get("Bob", ()) if each_letter else ():
            club.post(each_letter(letter))
        if not each_letter:
            club.fetch(status=None)
        if any(turn.is_forfeit for turn in club.record.game.turns):
            return day
    return None


def bounce(letter, action="failed", status="5.1.1", recipient=BOB):
    head = (
        "From: MAILER-DAEMON@example.org\r\nSubject: Delivery report\r\n"
        f"Message-ID: <{os.urandom(4).hex()}@example.org>\r\n"
        "Content-Type: multipart/report; report-type=delivery-status; boundary=b\r\n\r\n"
        "--b\r\nContent-Type: message/delivery-status\r\n\r\nReporting-MTA: dns; x\r\n\r\n"
        f"Final-Recipient: rfc822; {recipient}\r\nAction: {action}\r\nStatus: {status}\r\n"
        "Diagnostic-Code: smtp; 550 Mailbox over the moon\r\n\r\n"
    )
    quote = b"--b\r\nContent-Type: message/rfc822\r\n\r\n" + letter if letter else b""
    return head.encode() + quote + b"\r\n--b--\r\n"


def put_aside(club, folder, raw, time):
    admin, name = club.office.imap.admin, f"{folder}"
    if not admin.folder_exists(name):
        admin.create_folder(name)
    admin.append(name, raw, msg_time=datetime.fromtimestamp(time, UTC))


def test_who_is_simply_silent_is_forfeited_on_time(timed, clock):
    timed.post(written("Bob", "Lunch on Friday?", "Lunch"))
    timed.post(bounce(None, recipient="mojo@example.org"))
    timed.write("Bob", "I am on the beach.", Auto_Submitted="auto-replied")
    assert days_until_forfeit(timed, clock) == 3 and timed.for_rita() == []


@pytest.mark.parametrize("case", sorted((CASES / "forfeits").iterdir()), ids=lambda path: path.stem)
def test_the_cases(timed, clock, case):
    def answer(letter):
        fields = {
            "@ID@": opened(letter)["Message-ID"],
            "@HEADERS@": letter.partition(b"\r\n\r\n")[0].decode(),
            "@LETTER@": letter.decode(),
            "@QUOTE@": quoted(body_of(letter)),
            "@N@": os.urandom(3).hex(),
        }
        text = case.read_text(encoding="utf-8").replace("ref@example.org", REFEREE)
        text = text.replace("8.DL", "1.S")
        return re.sub("@[A-Z]+@", lambda found: fields[found[0]], text).encode()

    timed.post(answer(timed.last["Bob"]))
    assert (
        days_until_forfeit(timed, clock, 5, answer) is None or timed.record.game.outcome.winner == 0
    )
    assert timed.moves or timed.for_rita()


@pytest.mark.parametrize("kind", ["quotes nothing", "delayed"])
def test_a_notice_of_failure_or_delay_goes_to_the_organiser(timed, clock, kind):
    timed.post(
        bounce(None) if kind == "quotes nothing" else bounce(timed.last["Bob"], "delayed", "4.4.1")
    )
    assert days_until_forfeit(timed, clock, 5) is None
    (note,) = timed.for_rita()
    assert "over the moon" in note and "over the moon" in timed.rita("games", timed.file).stdout
    timed.rita(*shlex.split(re.search(r"linedice (end \S+ --forfeit Bob --send)", note)[1]))
    assert timed.record.game.outcome.winner == 1


def test_an_unclear_reply_in_time_is_asked_about_first(timed, clock):
    clock.advance(2.1)
    timed.fetch()
    timed.post(reply("Bob", timed.last["Bob"], "1.S or 1.X?"))
    clock.advance(2)
    assert list(timed.fetch()) == ["Bob"]
    clock.advance(0.5)
    timed.write("Bob", "Hm?")
    assert timed.moves == ""
    assert days_until_forfeit(timed, clock) == 1


def test_a_move_in_the_trash_is_found(timed, clock):
    put_aside(timed, "Trash", reply("Bob", timed.last["Bob"], "1.S"), clock())
    assert days_until_forfeit(timed, clock, 3) is None
    timed.office.imap.admin.delete_folder("Trash")
    assert timed.moves == "S" and "Trash" in timed.for_rita()[0]


def test_a_move_that_could_not_be_saved(timed, clock, monkeypatch):
    def full(loaded, after):
        if not after.game.is_over:
            raise FileError("No space left")
        save(loaded, after)

    save = storage.save
    timed.post(reply("Bob", timed.last["Bob"], "1.S"))
    with monkeypatch.context() as patch:
        patch.setattr(storage, "save", full)
        assert days_until_forfeit(timed, clock, 4) is None and "No space" in timed.for_rita()[0]
    timed.fetch()
    assert [one["event"] for one in timed.history()].count("move") == 1 and timed.moves == "S"


def test_a_mail_that_the_server_withholds_is_not_passed(timed, clock, office):
    with servers.imap_proxy(office.imap) as proxy:
        flags = servers.setup_flags(proxy, office.smtp, timed.rita.folder)
        timed.rita("setup", *flags, "--no-test")
        timed.post(reply("Bob", timed.last["Bob"], "1.S"))
        with office.imap.connect() as client:
            client.select_folder(timed.rita.folder, readonly=True)
            proxy.withheld[timed.rita.folder, max(client.search("ALL"))] = servers.NO_DATA
        assert days_until_forfeit(timed, clock, 4) is None and timed.moves == ""
        assert "concern.missed" in timed.rita("games").said and timed.for_rita()
        proxy.withheld.clear()
        timed.fetch()
    assert timed.moves == "S" and "concern.missed" not in timed.rita("games").said


@pytest.mark.parametrize("slow_run", ["sends the letter", "comes later"])
def test_a_clock_that_is_slow_for_one_run_shortens_nothing(club, clock, slow_run):
    club.start("Ann", "Bob", flags=("--days", 14))
    club.post(reply("Ann", club.last["Ann"], "1.S"))
    if slow_run == "comes later":
        club.fetch()
    clock.advance(-20)
    club.fetch()
    clock.advance(20)
    club.fetch()
    clock.advance(9.5)
    assert days_until_forfeit(club, clock) == 5


@pytest.mark.parametrize(
    ("flags", "is_in_the_book"), [((), False), (("--club",), False), (("--club",), True)]
)
def test_of_two_with_one_address_each_has_their_own_holiday(club, clock, flags, is_in_the_book):
    if is_in_the_book:
        club.rita("people", f"Kim <{BOB}>")
    bob = club.start("Bob", "Ann", flags=("--days", 3))["Bob"][0]
    first = club.file
    kim = club.start(f"Kim <{BOB}>", "Cy", flags=("--days", 3))["Bob"][0]
    for letter, words in ((bob, "away 10"), (kim, "away 10"), (kim, "I am back")):
        club.post(reply("Bob", letter, words))
        clock.advance(0.01)
        club.fetch(*flags)
    assert days_until_forfeit(club, clock, 5)
    club.file = first
    assert not club.record.game.is_over


@pytest.mark.parametrize("is_in_time", [True, False])
def test_a_move_that_turns_up_after_the_forfeit(timed, clock, is_in_time):
    move, time = (
        reply("Bob", timed.last["Bob"], "1.S", Date="Thu, 26 Mar 2026 13:00:00 +0000"),
        clock(),
    )
    assert days_until_forfeit(timed, clock) == 3
    put_aside(timed, timed.rita.folder, move, time + 99 if is_in_time else clock())
    out = timed.texts(status=None)
    if is_in_time:
        assert timed.moves == "S" and all("is lifted" in out[name] for name in ("Ann", "Bob"))
    else:
        assert timed.record.game.is_over and "after the forfeit" in timed.for_rita()[0]


def test_once_the_next_round_has_started_the_organiser_is_told_instead(club, clock):
    club.rita("round-robin", club.games / "cup", "Ann", "Bob", "Cy", "--by-round", "--days", 3)
    club.fetch()
    club.file, time = sorted((club.games / "cup").glob("*.ldn"))[0], clock()
    name = club.record.game.name()
    move = reply(name, club.last[name], f"1.{club.record.game.legal_moves()[0]}")
    assert days_until_forfeit(club, clock) == 3
    put_aside(club, club.rita.folder, move, time + 99)
    club.fetch(status=None)
    assert club.record.game.is_over and f"--award {name}" in club.for_rita()[0]


@pytest.mark.parametrize(
    "answer", [servers.SENDING_LIMIT, "450 Requested mail action not taken: mail limit"]
)
def test_a_sending_limit_pauses_the_whole_outbox(club, clock, office, answer):
    office.smtp.limit, office.smtp.limit_reply = 2, answer
    club.rita("round-robin", "cup", "Ann", "Bob", "Cy", "Oma", "--send", status=1)
    for _ in range(4):
        club.rita("fetch", "--send", status=None)
    assert office.smtp.offers == 2 + 2 and "concern.paused" in club.rita("games").said
    office.smtp.limit = None
    clock.advance(1)
    assert [len(mails) for mails in club.fetch().values()] == [3] * 4


def test_a_throttled_login_locks_nothing(timed, office):
    with servers.imap_proxy(office.imap) as proxy:
        timed.rita(
            "setup", *servers.setup_flags(proxy, office.smtp, timed.rita.folder), "--no-test"
        )
        proxy.throttles_login = True
        timed.fetch(status=1)
        proxy.throttles_login = False
        timed.write("Bob", "1.S")
    assert timed.moves == "S"


def test_a_game_that_names_my_second_address_leaves_from_the_first(office):
    ann = office.tool_user("Ann", "--address", "ann@second.example.org")
    bob, office.smtp.only_sender = office.tool_user("Bob"), address_of("Ann")
    ann("new", player("Bob"), "Ann <ann@second.example.org>", "--send")
    assert "second" in opened(office.smtp.queue[0][1])["Reply-To"]
    office.deliver()
    assert "fate.taken" in bob("fetch").said


def test_only_answers_say_that_they_are_replies(timed, clock):
    timed.write("Bob", "1.S or 1.X?")
    assert opened(timed.last["Bob"])["Auto-Submitted"] == "auto-replied"
    clock.advance(2.1)
    assert opened(timed.fetch()["Bob"][0])["Auto-Submitted"] == "auto-generated"


@pytest.mark.long
def test_two_computers_that_fetch_at_once_send_each_letter_once(office, user):
    first, second = office.tool_user("Rita"), user()
    flags = servers.setup_flags(office.imap, office.smtp, first.folder)
    folder = first.home / "games"
    second(
        "setup",
        "--name",
        "Rita",
        "--address",
        REFEREE,
        *flags,
        "--games-folder",
        folder,
        "--no-test",
    )
    first("round-robin", folder / "cup", *map(player, ("Ann", "Bob", "Cy", "Di")))
    runs = [
        subprocess.Popen(["env", f"LINEDICE_HOME={one.home}", *PROGRAM, "fetch", "--send"])
        for one in (first, second)
    ]
    assert [run.wait() for run in runs] == [0, 0]
    sent = [(to, record_in(raw).header.id) for to, raw in office.smtp.queue]
    assert len(sent) == len(set(sent)) == 12
