"""Finding mail on real IMAP servers, wherever it lands and however they behave."""

import itertools
from contextlib import ExitStack
from datetime import UTC, datetime, timedelta

import pytest

from linedice_cli.errors import LimitError, MailError
from linedice_cli.mail.read import mime
from linedice_cli.mail.transport import connection
from linedice_cli.mail.transport import imap as reading
from linedice_cli.mail.transport.connection import Login, LoginRefused
from linedice_cli.mail.transport.imap import Cursor, extra_folders, mail_since, new_mail
from linedice_cli.store.settings import Account, Server
from tests.servers import HANG_UP, HOST, NO_DATA, PASSWORD, SILENCE, THROTTLED, USER, imap_proxy

_NUMBERS = itertools.count()
LONG_AGO = datetime(2020, 1, 1, tzinfo=UTC)


class Reader:
    """Keeps its cursors, and knows Bob. A mail is called by its last word."""

    def __init__(self, imap, proxy, cleanup):
        self.imap, self.proxy, self._cleanup = imap, proxy, cleanup
        self.inbox = self.folder(f"reading{next(_NUMBERS)}")
        self.account = Account(USER, imap=Server(HOST, proxy.port, "none"), mailbox=self.inbox)
        self.cursors, self.troubles, self.fetched, self.missed = {}, [], [], set()

    def folder(self, name):
        return self._cleanup.enter_context(self.imap.extra_folder(name))

    def put(self, text, folder=None, sender="eve", subject="Re: Line Dice", head="", **options):
        head = head or f"From: {sender}@example.org"
        raw = f"{head}\r\nSubject: {subject}\r\n\r\n{text}\r\n"
        self.imap.admin.append(folder or self.inbox, raw.encode(), **options)

    def read(self, password=PASSWORD):
        self.proxy.commands.clear()
        self.fetched = []
        for one in new_mail(
            Login(self.account, password),
            lambda folder: self.cursors.get(folder, Cursor()),
            "bob@example.org".__eq__,
            self.troubles.append,
            lambda *place: [cursor.uid for at, cursor in self.missed if (at, cursor[0]) == place],
        ):
            self.cursors |= {} if one.is_retry else {one.folder: one.cursor}
            self.missed -= {one[:2]} if one.is_retry else set()
            self.missed |= {one[:2]} if one.is_missed else set()
            self.fetched += [one] if one.raw else []
        return self._names()

    def look_since(self, time):
        login, knows = Login(self.account, PASSWORD), "bob@example.org".__eq__
        self.fetched = list(mail_since(login, time.timestamp(), knows, self.troubles.append))
        return self._names()

    def withhold(self, name, answer):
        """Of the mail that is there, which is then new again."""
        index = self.read().index(name)
        self.proxy.withheld[self.inbox, self.fetched[index].cursor.uid] = answer
        self.cursors.clear()

    def _names(self):
        return [one.raw.split()[-1].decode() for one in self.fetched if type(one.raw) is bytes]


@pytest.fixture
def reader(imap):
    with imap_proxy(imap) as proxy, ExitStack() as cleanup:
        yield Reader(imap, proxy, cleanup)


def test_only_game_mail_and_small_mail_of_known_people_is_downloaded(reader, monkeypatch):
    monkeypatch.setattr(reading, "_SMALL", 200)
    reader.put("news", subject="News")
    reader.put("subject", msg_time=(then := datetime(2026, 3, 1, 12, tzinfo=UTC)))
    reader.put("[LineDice 1] record", subject="Look")
    reader.put("known", sender="bob", subject="Lunch")
    reader.put("photos " * 50, sender="bob", subject="Photos")
    assert reader.read() == ["subject", "record", "known"]
    assert reader.proxy.count(rb"BODY\.PEEK\[\]") == 3
    assert reader.fetched[0][:4:3] == (reader.inbox, then.timestamp())
    assert reader.cursors[reader.inbox].uid > reader.fetched[-1].cursor.uid


def test_junk_archive_and_unknown_senders_are_read_and_left_alone(reader):
    for name in ("Archiv", "Gesendet", "Spamverdacht", "Unbekannt", "Drafts", "Holidays"):
        reader.put(name, reader.folder(name))
    reader.put("inbox")
    assert reader.read() == ["inbox", "Unbekannt", "Spamverdacht", "Archiv"]
    assert [one.folder for one in reader.fetched if one.is_junk] == ["Spamverdacht"]
    assert reader.proxy.count(rb"(?i) (SELECT|STORE|EXPUNGE|CLOSE)\b|BODY\[") == 0

    assert reader.read() == []
    verbs = [command.split()[1] for command in reader.proxy.commands]
    assert verbs == [b"CAPABILITY", b"LOGIN", b"LIST", *[b"STATUS"] * 4, b"LOGOUT"]


@pytest.mark.parametrize(
    ("listing", "expected"),
    [
        ([r"\Junk|Indésirables", r"\Archive|Kept", r"\Sent|Archive"], ["Indésirables", "Kept"]),
        (["|INBOX/Junk E-mail", "|Work/Spam", r"\Noselect|Spam"], ["INBOX/Junk E-mail"]),
        ([r"\Junk|Spam", "|Junk", r"\Trash|Bulk", "|Spam/Old"], ["Spam", "Junk"]),
        ([f"|Archives/{n}" for n in (2026, 2024, 2025, "x")], ["Archives/2025", "Archives/2026"]),
        ([r"\Archive|Mine", "|inbox"], []),
    ],
)
def test_which_folders_are_read(listing, expected):
    rows = [row.split("|") for row in listing]
    found = extra_folders([((flag.encode(),), b"/", name) for flag, name in rows], "Mine")
    assert [folder.name for folder in found] == expected


def test_gmails_all_mail_is_read_only_for_what_it_adds(reader):
    everything = reader.folder("Everything")
    reader.put("archived", everything)
    for flag in (r"\Seen", r"\Answered", r"\Draft"):
        reader.put("other", everything, flags=[flag])
    reader.proxy.responses[rb'\([^)]*\)(?= "." "?Everything)'] = rb"(\\All)"
    assert reader.read() == []

    # Flags stand in for Gmail's labels.
    reader.proxy.requests[b"X-GM-LABELS"] = b"FLAGS"
    reader.proxy.responses |= {
        b"IMAP4rev1": b"IMAP4rev1 X-GM-EXT-1",
        rb"(?<!\* )\bFLAGS \(": rb"X-GM-LABELS (",
        rb"(LABELS .*)\\Seen": rb"\1" + reader.inbox.encode(),
        rb"(LABELS .*)\\Answered": rb'\1"\\\\Sent"',
    }
    assert reader.read() == ["archived"]


@pytest.mark.parametrize("fault", [b"NO too busy", b"BAD what?", SILENCE, HANG_UP])
@pytest.mark.long
def test_without_search_all_headers_are_read(reader, monkeypatch, fault):
    monkeypatch.setattr(reading, "_NEWEST", 2)
    monkeypatch.setattr(reading, "_UIDS_AT_ONCE", 2)
    monkeypatch.setattr(connection, "TIMEOUT_SECONDS", 1.5 if fault is SILENCE else 20)
    reader.put("oldest", subject="=?utf-8?b?UmU6IExpbmUgRGljZQ==?=")
    reader.put("known", sender="bob", subject="Lunch")
    reader.put("bounce", sender="MAILER-DAEMON", subject="Undelivered")
    for _ in range(4):
        reader.put("news", subject="News")
    reader.put("junk", reader.folder("Junk"))
    reader.proxy.answers[b"SEARCH"] = fault
    assert reader.read() == ["oldest", "known", "bounce", "junk"]
    assert (reader.proxy.count(b"SEARCH"), reader.troubles) == (1, [])


def test_a_known_sender_is_found_below_much_new_mail(reader, monkeypatch):
    monkeypatch.setattr(reading, "_NEWEST", 2)
    for expected in (["game"], ["game", "known"]):
        reader.put("game")
        reader.put("known", sender="bob", subject="Lunch")
        for _ in range(3):
            reader.put("news", subject="News")
        assert reader.read() == expected


@pytest.mark.parametrize("has_status", [True, False])
def test_a_server_without_uidnext(reader, has_status):
    reader.proxy.responses = {rb"\[UIDNEXT \d+\]": b"", rb" UIDNEXT \d+|UIDNEXT \d+ ": b""}
    reader.proxy.answers = {} if has_status else {b"STATUS": b"BAD no such item"}
    assert reader.read() == []
    for text in ("first", "second"):
        reader.put(text)
        assert (reader.read(), reader.read()) == ([text], [])
    assert reader.proxy.count(b"SEARCH") == 0


@pytest.mark.parametrize("fault", [b"NO locked", HANG_UP])
@pytest.mark.parametrize("commands", [b"EXAMINE", b"(STATUS|EXAMINE)"])
def test_a_folder_that_cannot_be_read_stops_no_other(reader, commands, fault):
    for name in ("Junk", "Archive"):
        reader.put(name, reader.folder(name))
    reader.proxy.answers[commands + b' "Junk"'] = fault
    assert reader.read() == ["Archive"]
    assert [(one.id, one.arguments["folder"]) for one in reader.troubles] == [
        ("mailbox.skipped", "Junk")
    ]
    reader.proxy.answers.clear()
    assert reader.read() == ["Junk"]


def test_a_server_that_lists_no_folders(reader):
    reader.put("inbox")
    reader.proxy.answers[b" LIST "] = b"NO not today"
    assert (reader.read(), reader.troubles[0].id) == (["inbox"], "mailbox.no-list")


@pytest.mark.parametrize("withholds_heads", [False, True])
@pytest.mark.parametrize("answer", [b"NO [UNAVAILABLE] Server error", NO_DATA])
def test_a_mail_that_is_withheld_stops_no_other_and_is_asked_for_again(
    reader, answer, withholds_heads
):
    for text in ("first", "second", "third"):
        reader.put(text)
    reader.withhold("second", answer)
    reader.proxy.withholds_heads = withholds_heads
    assert reader.read() == ["first", "third"]
    missed = reader.fetched[1]
    assert missed.is_missed and missed.raw.text.id == "mailbox.mail-withheld"
    known = ("", "") if withholds_heads else ("eve@example.org", "Re: Line Dice")
    assert (missed.sender, missed.subject) == known
    assert reader.look_since(LONG_AGO) == ["first", "third"] and reader.fetched[1].is_missed

    reader.put("fourth")
    assert reader.read() == ["fourth"] and reader.missed
    reader.proxy.withheld.clear()
    assert (reader.read(), reader.missed, reader.read()) == (["second"], set(), [])


def test_a_missed_mail_is_given_up_when_it_is_gone_or_private(reader):
    reader.put("deleted")
    reader.put("private", subject="News")
    reader.withhold("deleted", NO_DATA)
    uid = reader.fetched[0].cursor.uid
    reader.proxy.withheld[reader.inbox, uid + 1], reader.proxy.withholds_heads = NO_DATA, True
    assert (reader.read(), len(reader.missed)) == ([], 2)
    reader.proxy.withheld.clear()
    with reader.imap.connect() as client:
        client.select_folder(reader.inbox)
        client.delete_messages([uid])
        client.expunge()
    assert (reader.read(), reader.missed) == ([], set())


@pytest.mark.parametrize("answer", [b"NO Server error", NO_DATA])
def test_a_list_of_mail_with_gaps_hides_none(reader, answer):
    reader.put("known", sender="bob", subject="Lunch")
    reader.proxy.answers[rb"^\S+ FETCH"] = answer
    assert reader.read() == ["known"]


@pytest.mark.parametrize("command", [b"UID FETCH", b"(STATUS|EXAMINE)"])
def test_a_throttle_in_the_middle_is_no_missing_mailbox_and_loses_nothing(reader, command):
    reader.put("first")
    reader.proxy.answers[command] = THROTTLED
    with pytest.raises(MailError) as caught:
        reader.read()
    reader.proxy.answers.clear()
    assert (caught.value.text.id, reader.read()) == ("mailbox.skipped", ["first"])


# pymap crashes on this subject.
@pytest.mark.parametrize("imap", ["dovecot"], indirect=True)
def test_bounces_and_a_groups_mail_are_let_through_though_they_name_no_game(reader):
    heads = {
        "daemon": "From: MAILER-DAEMON <>",
        "postmaster": "From: postmaster@example.net",
        "report": "From: mx@example.net\r\nX-Failed-Recipients: bob@example.org",
        "group": "From: \"'Bob' via Club\" <club@example.org>\r\nReply-To: B, B <bob@example.org>",
        "news": "From: club@example.org\r\nReply-To: jo.bob@example.org",
        "broken": "From: bob@\r\nReply-To: =?x?b?=?= (((",
    }
    for name, head in heads.items():
        reader.put(name, head=head, subject=r"=?unicode_escape?q?\ud800?= =?nothing?q?=ff?=")
    assert reader.read() == reader.look_since(LONG_AGO) == list(heads)[:4]


@pytest.mark.parametrize("search", [None, b"OK nothing found", b"NO too busy"])
def test_a_fresh_look_goes_by_arrival_and_takes_in_the_trash(reader, monkeypatch, search):
    monkeypatch.setattr(reading, "_UIDS_AT_ONCE", 2)
    monkeypatch.setattr(reading, "_SMALL", 200)
    since = datetime(2026, 3, 1, 12, tzinfo=UTC)
    before, after = (since + timedelta(minutes=minutes) for minutes in (-1, 1))
    reader.put("earlier", msg_time=before)
    reader.put("read", msg_time=after)
    reader.put("photos " * 50, sender="bob", subject="Photos", msg_time=after)
    for _ in range(3):
        reader.put("news", subject="News", msg_time=after)
    reader.put("deleted", reader.folder("Papierkorb"), msg_time=after)
    assert reader.read() == ["earlier", "read"]
    reader.proxy.answers = {b"SEARCH": search} if search else {}
    assert (reader.look_since(since), reader.troubles) == (["read", "photos", "deleted"], [])


def test_a_fresh_look_finds_recent_mail_below_old_mail_that_was_deleted_later(reader, monkeypatch):
    monkeypatch.setattr(reading, "_UIDS_AT_ONCE", 2)
    trash = reader.folder("Trash")
    reader.put("recent", trash)
    for _ in range(3):
        reader.put("old", trash, msg_time=LONG_AGO)
    assert reader.look_since(LONG_AGO + timedelta(days=9)) == ["recent"]


def test_a_lost_connection_loses_nothing(reader):
    reader.put("first")
    reader.proxy.answers[rb"BODY\.PEEK\[\]"] = HANG_UP
    with pytest.raises(MailError) as caught:
        reader.read()
    reader.proxy.answers.clear()
    assert (caught.value.text.id, reader.read()) == ("server.connection-failed", ["first"])


def test_a_folder_made_anew_is_read_from_its_start(reader):
    reader.put("first")
    reader.read()
    reader.cursors[reader.inbox] = Cursor(reader.cursors[reader.inbox].validity + 1, 9999)
    assert reader.read() == ["first"]


def test_a_huge_mail_is_not_downloaded(reader, monkeypatch):
    monkeypatch.setattr(mime, "MAIL_LIMIT", 500)
    reader.put("word " * 200)
    reader.read()
    assert isinstance(reader.fetched[0].raw, LimitError)
    assert reader.proxy.count(rb"BODY\.PEEK\[\]") == 0


def test_a_missing_mailbox(reader):
    reader.account = reader.account._replace(mailbox="nowhere")
    with pytest.raises(MailError) as caught:
        reader.read()
    assert caught.value.text.id == "mailbox.cannot-open"


def test_a_wrong_password_is_refused_in_the_servers_words(reader):
    with pytest.raises(LoginRefused, match=r"\(\[AUTHENTICATIONFAILED\] \w+ "):
        reader.read("wrong")
    assert reader.proxy.count(b"LOGIN") == 1


@pytest.mark.parametrize(
    "answer",
    [
        b"NO [UNAVAILABLE] Temporary authentication failure.",
        b"NO [ALERT] Too many simultaneous connections.",
        b"NO [ALERT] Account exceeded command or bandwidth limits. (Failure)",
        b"NO [OVERQUOTA] Account exceeded command or bandwidth limits.",
        b"NO [AUTHENTICATIONFAILED] Too many login attempts",
        b"NO Request is throttled. Suggested Backoff Time: 5000 milliseconds",
        b"NO something that no server has said before",
        HANG_UP,
    ],
)
def test_a_login_that_fails_for_now_is_not_refused(reader, answer):
    reader.proxy.answers[b"LOGIN"] = answer
    with pytest.raises(MailError) as caught:
        reader.read()
    assert not isinstance(caught.value, LoginRefused)


@pytest.mark.parametrize(
    "answer",
    [b"NO LOGIN failed.", b"NO authentication failed", b"NO [ALERT] App password required"],
)
def test_a_password_that_is_refused_without_a_code(reader, answer):
    reader.proxy.answers[b"LOGIN"] = answer
    with pytest.raises(LoginRefused):
        reader.read()
