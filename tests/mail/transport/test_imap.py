"""Finding mail on real IMAP servers, wherever it lands and however they behave."""

import itertools
from contextlib import ExitStack
from datetime import UTC, datetime

import pytest

from linedice_cli.errors import LimitError, MailError
from linedice_cli.mail.read import mime
from linedice_cli.mail.transport import connection
from linedice_cli.mail.transport import imap as reading
from linedice_cli.mail.transport.connection import Login, LoginRefused
from linedice_cli.mail.transport.imap import Cursor, extra_folders, new_mail
from linedice_cli.store.settings import Account, Server
from tests.mail.transport.proxy import HANG_UP, SILENCE, imap_proxy
from tests.servers import HOST, PASSWORD, USER

_NUMBERS = itertools.count()


class Reader:
    """Keeps its cursors, and knows Bob. A mail is called by its last word."""

    def __init__(self, imap, proxy, cleanup):
        self.imap, self.proxy, self._cleanup = imap, proxy, cleanup
        self.inbox = self.folder(f"reading{next(_NUMBERS)}")
        self.account = Account(USER, imap=Server(HOST, proxy.port, "none"), mailbox=self.inbox)
        self.cursors, self.troubles, self.fetched = {}, [], []

    def folder(self, name):
        return self._cleanup.enter_context(self.imap.extra_folder(name))

    def put(self, text, folder=None, sender="eve", subject="Re: Line Dice", **options):
        raw = f"From: {sender}@example.org\r\nSubject: {subject}\r\n\r\n{text}\r\n"
        self.imap.admin.append(folder or self.inbox, raw.encode(), **options)

    def read(self, password=PASSWORD):
        self.proxy.commands.clear()
        self.fetched = []
        for one in new_mail(
            Login(self.account, password),
            lambda folder: self.cursors.get(folder, Cursor()),
            "bob@example.org".__eq__,
            self.troubles.append,
        ):
            self.cursors[one.folder] = one.cursor
            self.fetched += [one] if one.raw else []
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
    assert reader.fetched[0][::3] == (reader.inbox, then.timestamp())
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


def test_a_mail_that_is_withheld_is_asked_for_again_and_stops_no_other(reader):
    for text in ("first", "second", "third"):
        reader.put(text)
    reader.read()
    reader.proxy.answers[rb"FETCH %d \(BODY" % reader.fetched[1].cursor.uid] = b"NO busy"
    reader.cursors.clear()
    assert (reader.read(), reader.troubles[0].id) == (["first", "third"], "mailbox.mail-withheld")
    reader.proxy.answers.clear()
    assert reader.read() == ["second", "third"]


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
    "answer", [b"NO [UNAVAILABLE] down", b"NO [ALERT] Too many simultaneous connections.", HANG_UP]
)
def test_a_login_that_fails_for_now_is_not_refused(reader, answer):
    reader.proxy.answers[b"LOGIN"] = answer
    with pytest.raises(MailError) as caught:
        reader.read()
    assert not isinstance(caught.value, LoginRefused)
