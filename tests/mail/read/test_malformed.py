"""Mail that is broken in ways on which the standard library raises, or that are costly to read."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from linedice_cli.errors import LimitError, MailError
from linedice_cli.i18n.words import word_lists
from linedice_cli.mail import marks
from linedice_cli.mail.read import envelope as bodies
from linedice_cli.mail.read import mime
from linedice_cli.mail.read.envelope import Envelope, read_bytes, read_mail
from linedice_cli.mail.read.reply import desk_command
from tests.helpers import ROOT
from tests.mail.read.reading import POSITION, RECORD, meaning, played


@pytest.mark.parametrize(
    "header",
    [
        b"To: ann@",
        b"To: " + b"(" * 1900,
        b"To: " + b"a:" * 900,
        b"Cc: \xff\xfe <\x80@x>",
        b"Subject: =?utf-7?q?+2AA-?= =?nonsense?b?A?= =?utf-8?b?\xff?=",
        b"Subject: =?\0?q?a?=",
        b"Message-ID: <\xe9>",
        b"Content-Type: text/plain; charset*=nonsense''%ff",
        b"Content-Type: text/plain; charset*=a; charset*0=b",
        b"Content-Type: text/plain; charset*" + b"1" * 1900 + b"=b",
        b"Content-Type: text/plain; charset=\xff",
        b"Content-Type: text/plain; charset=\0",
        b"Content-Type: multipart/mixed",
        b"Content-Type: ;;;",
        b"Date: 1 Jan 99999999999999999999 0:0 +9",
        b"Date: Fri, 25 Dec 2026 :",
        b"X-LineDice-Away: nan inf",
        b"X-LineDice-Taken-Back: a.b.c",
        b"Content-Transfer-Encoding: \xff",
        b"Content-Transfer-Encoding: x-uuencode",
    ],
)
def test_a_malformed_header_does_not_cost_the_move(header):
    raw = b"From: bob@example.org\n" + header + b"\n\n8.DL\nSch\xf6n\n"
    envelope = read_bytes(raw)
    assert (envelope.sender, envelope.own.lines) == ("bob@example.org", ("8.DL", "Schön"))
    assert (envelope.date, envelope.away, envelope.taken_back) == (None, None, None)
    assert played(raw) == "8.DL"
    assert (
        Envelope.restored(json.loads(json.dumps(envelope.stored(), ensure_ascii=False).encode()))
        == envelope
    )


MULTIPART = b'From: bob@example.org\nContent-Type: multipart/mixed; boundary="b"\n\n'
BASE64 = b"From: bob@example.org\nContent-Transfer-Encoding: base64\n\n"


@pytest.mark.parametrize(
    ("raw", "own"),
    [
        (b"", ()),
        (b"From: bob@example.org", ()),
        (b"From: bob@example.org\r\r8.DL\r", ("8.DL",)),
        (b"From: bob@example.org\n8.DL\n", ("8.DL",)),
        (b"From bob Fri Dec 25\nFrom: bob@example.org\n\n8.DL", ("8.DL",)),
        (MULTIPART + b"8.DL", ("8.DL",)),
        (MULTIPART + b"preamble\n--b\n\n8.DL", ("8.DL",)),
        (MULTIPART + b"--b \n\n8.DL\n--bb\n--b--\nepilogue", ("8.DL", "--bb")),
        (MULTIPART + b"--b\n--b\n8.DL\n--b", ("8.DL",)),
        (BASE64 + b"OC5ETA", ("8.DL",)),
        (BASE64 + b"OC5\n!ETAo=\n", ("8.DL",)),
        (b"Content-Transfer-Encoding: quoted-printable\n\n8.=\nDL =ZZ", ("8.DL =ZZ",)),
        (b"Content-Type: text/html\n\n<p>8.DL<!-- <p>UL", ("8.DL",)),
    ],
)
def test_a_malformed_structure(raw, own):
    assert read_mail(raw).own.lines == own


@pytest.mark.parametrize(
    ("name", "is_bounce", "move"), [("bounce.eml", True, ""), ("link.eml", False, "8.DL")]
)
def test_the_fuzzers_seeds(name, is_bounce, move):
    raw = (ROOT / "fuzz" / "mail" / name).read_bytes()
    assert (read_mail(raw).is_bounce, played(raw)) == (is_bounce, move)


@pytest.mark.parametrize("boundary", [b"boundary*=\0''a", b"boundary*=a; boundary*0=b"])
def test_a_mail_on_which_the_standard_library_fails_is_refused(boundary):
    with pytest.raises(MailError) as raised:
        read_mail(b"Content-Type: multipart/mixed; " + boundary + b"\n\n8.DL")
    assert raised.value.text.id == "reading.malformed"


def test_a_boundary_that_is_given_in_pieces():
    head = b"Content-Type: multipart/mixed; boundary*0=a; boundary*1=b\n\n"
    assert read_mail(head + b"--ab\n\n8.DL\n--ab--\n").own.lines == ("8.DL",)


def test_what_is_not_text_is_refused():
    with pytest.raises(MailError) as raised:
        read_bytes(b"\x89PNG\0\0")
    assert raised.value.text.id == "reading.not-text"


def nested(levels):
    part = 'Content-Type: multipart/mixed; boundary="b{0}"\n\n--b{0}\n'
    return ("".join(map(part.format, range(levels))) + "\n8.DL\n").encode()


def refusal(raw):
    with pytest.raises(LimitError) as raised:
        read_mail(raw)
    return raised.value.text.id


def test_thirty_levels_are_read_and_more_refused():
    assert played(nested(30)) == "8.DL"
    assert refusal(nested(31)) == "reading.too-deep"
    assert refusal(b"Content-Type: message/rfc822\n\n" * 31) == "reading.too-deep"


@pytest.mark.parametrize(
    ("module", "limit", "unit", "id"),
    [
        (mime, "MAIL_LIMIT", b"a", "reading.mail-too-big"),
        (mime, "RAW_LINES_LIMIT", b"\r", "reading.too-many-raw-lines"),
        (mime, "TEXT_LIMIT", b"a", "reading.too-much-text"),
        (mime, "PARTS_LIMIT", b"\n--b\n", "reading.too-many-parts"),
        (mime, "HEADERS_LIMIT", b"\n--b\nA: b", "reading.too-many-headers"),
        (bodies, "LINES_LIMIT", b"a\n", "reading.too-many-lines"),
        (bodies, "RECORDS_LIMIT", b"[LineDice 1]", "reading.too-many-records"),
    ],
)
def test_each_limit_is_named(monkeypatch, module, limit, unit, id):
    monkeypatch.setattr(module, limit, 100)
    assert read_mail(MULTIPART + b"--b\n\n" + unit * 9).sender == "bob@example.org"
    assert refusal(MULTIPART + b"--b\n\n" + unit * 101) == id


def test_copies_of_a_record_count_once_towards_the_size_of_all(monkeypatch):
    monkeypatch.setattr(bodies, "RECORD_TEXT_LIMIT", len(RECORD))
    assert len(read_mail(f"\n{RECORD * 3}".encode()).records) == 1
    assert (
        refusal(f"\n{RECORD}{RECORD.replace('Ann', 'Eve')}".encode()) == "reading.records-too-big"
    )


def test_pictures_and_other_attachments_do_not_count_as_text():
    large = b"QUJD" * (mime.TEXT_LIMIT // 3)
    html = b'Content-Type: text/html\n\n8.DL<img src="data:image/png;base64,' + large + b'">'
    attached = b"Content-Type: application/pdf\n\n" + large
    assert played(MULTIPART + b"--b\n" + html + b"\n--b\n" + attached) == "8.DL"


@pytest.mark.long
def test_a_move_far_down_a_long_mail():
    assert played(b"\n" + b"Hello\n> there\n" * 9000 + b"8.DL\n") == "8.DL"


PHRASES = sorted({p for kinds in word_lists().values() for ps in kinds.values() for p in ps[:3]})
MARKS = [marks.top_line("k7m2q9xd"), marks.bottom_line(POSITION), marks.answer_line(POSITION)]
WORDS = ["9.", "7.DR", "UL", "dl", "Dr", "\n\n", "\n> ", "\n-- \n", "[LineDice 1]", RECORD]
BITS = st.sampled_from([*"8XxS-=.,?:(){}  \n²ǅ\u0301❤", *WORDS, *MARKS])


@settings(max_examples=60, deadline=None, derandomize=True)
@given(st.lists(BITS | st.sampled_from(PHRASES).map(" {} ".format), max_size=12).map("".join))
def test_any_jumble_is_played_or_doubted_but_never_both(text):
    raw = b"\n" + text.encode()
    found = meaning(raw, "de")
    assert not (found.items and found.doubt) and len(found.entries) <= 2
    command = desk_command(read_mail(raw))
    assert command is None or command.verb.isalpha()
