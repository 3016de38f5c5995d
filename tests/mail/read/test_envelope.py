import base64
import json
from datetime import UTC, datetime

import pytest
import trustme
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.serialization import pkcs7

from linedice_cli.mail import marks
from linedice_cli.mail.read.envelope import Envelope, read_bytes, read_mail
from linedice_cli.mail.read.mime import signed_content
from tests.helpers import CASES, read
from tests.mail.read.reading import POSITION, RECORD, body_of, letter, mail, played, quoted

SAMPLES = sorted([*CASES.glob("mail/*/*.eml"), *CASES.glob("letters-1/*.eml")])
LATER = POSITION._replace(entries=8)


def test_the_headers():
    raw = mail(
        "8.DL",
        sender="Bob Müller",
        To="Ann <ann@example.org>",
        Cc="cy@example.org",
        Date="Fri, 25 Dec 2026 10:00:00 +0100",
        Message_ID="<1@example.org>",
        In_Reply_To=(answered := marks.message_id(POSITION, "example.org")),
        **{marks.STAMP_HEADER: "17", marks.AWAY_HEADER: "100 200.5"},
    )
    envelope = read_mail(raw)
    assert envelope._replace(key=None, former_key=None, own=Envelope().own) == Envelope(
        replies_to=POSITION,
        game="k7m2q9xd",
        sender="bob@example.org",
        sender_name="Bob Müller",
        recipients=("ann@example.org", "cy@example.org"),
        subject="Re: Line Dice: Ann and Bob [k7m2q9xd]",
        message_id="<1@example.org>",
        date=datetime(2026, 12, 25, 9, tzinfo=UTC).timestamp(),
        stamp=17,
        away=(100, 200.5),
        in_reply_to=answered,
        knows_talk_is_passed_on=True,
    )


def test_the_end_of_a_long_thread_names_the_position():
    ids = [marks.message_id(POSITION._replace(entries=n), "example.org") for n in range(60)]
    raw = f"From: bob@example.org\nReferences: {' '.join(ids)}\n\nDL".encode()
    assert read_mail(raw).replies_to.entries == 59


def test_copies_of_a_mail_have_one_key_and_other_mails_another():
    raw = mail("8.DL\nFrom Bob", Message_ID="<1@example.org>")
    copies = [raw, raw.replace(b"\r\n", b"\n") + b"\n", b"Received: by a\r\n" + raw]
    copies.append(raw.replace(b"\nFrom Bob", b"\n>From Bob"))
    others = [raw.replace(b"8.DL", b"8.UL"), raw.replace(b"<1@", b"<2@")]
    assert len({read_mail(copy).key for copy in copies}) == 1
    assert len({read_mail(other).key for other in [raw, *others]}) == 3
    assert read_bytes(b"8.DL").key is None


def test_the_keys_that_release_1_stored_are_known():
    """Not those of mail whose quote, signature or struck-out text it misread."""
    keys = json.loads(read(CASES / "letters-1" / "keys.json"))
    assert len(keys) > 50
    assert {name: read_mail((CASES / name).read_bytes()).former_key for name in keys} == keys


@pytest.mark.parametrize("path", SAMPLES, ids=lambda path: path.stem)
def test_an_envelope_is_stored_and_restored(path):
    envelope = read_mail(path.read_bytes())
    text = json.dumps(envelope.stored(), ensure_ascii=False).encode()
    assert Envelope.restored(json.loads(text)) == envelope


def test_fields_that_are_missing_or_unknown_are_passed_over():
    assert Envelope.restored({"subject": "a", "later": 1}) == Envelope(subject="a")


@pytest.mark.long
def test_what_is_stored_is_bounded():
    text = "".join(f"{number} {'word ' * 100}\n" for number in range(2000))
    many = ", ".join(f"a{number}@example.org" for number in range(90))
    raw = f"To: {many}\n".encode() * 50 + mail(text, f"<pre>other {text}</pre>")
    assert len(json.dumps(read_mail(raw).stored())) < 60_000


@pytest.mark.parametrize("kind", ["en", "de", "first", "finished"])
def test_our_own_letter_mailed_or_pasted(kind):
    for envelope in (
        read_mail(letter(kind)),
        read_mail(mail(body_of(letter(kind)))),
        read_mail(mail(html=body_of(letter(kind), "html"))),
        read_bytes(body_of(letter(kind)).encode()),
    ):
        assert envelope.is_from_linedice and not envelope.is_take_back
        assert envelope.own.lines == () and envelope.quoted_position is None
        assert envelope.records and not any(found.is_quoted for found in envelope.records)


@pytest.mark.parametrize(("kind", "named"), [("en", LATER), ("de", LATER), ("take-back", None)])
def test_a_take_back_counts_unless_it_is_quoted(kind, named):
    raw = letter(kind, taken_back=LATER)
    text = body_of(raw)
    for envelope in map(read_bytes, (raw, text.encode(), mail(f"Sorry!\n\n{text}"))):
        assert (envelope.is_take_back, envelope.taken_back) == (True, named)
    for reply in (f"Fine.\n\n{quoted(text)}", f"Fine.\n\nAnn wrote:\n{text}", f"DL\n\n{text}"):
        envelope = read_mail(mail(reply))
        assert not (envelope.is_take_back or envelope.taken_back or envelope.is_from_linedice)


@pytest.mark.parametrize(
    ("headers", "marked", "looks"),
    [
        ({"Auto_Submitted": "auto-replied"}, True, False),
        ({"Auto_Submitted": "no"}, False, False),
        ({"X_Autoreply": "yes", "subject": "Out of office"}, True, False),
        ({"Precedence": "auto_reply"}, True, False),
        ({"subject": "Out-of-office: Line Dice"}, False, True),
        ({"subject": "Automatische Antwort: Line Dice"}, False, True),
        ({"subject": "Abwesenheitsnotiz"}, False, True),
        ({"subject": "Re: Automobile"}, False, False),
    ],
)
def test_automatic_mail(headers, marked, looks):
    envelope = read_mail(mail("8.DL", **headers))
    assert (envelope.is_automatic, envelope.looks_automatic) == (marked, looks)


def test_the_keys_that_release_2_stored_are_the_same():
    keys = json.loads(read(CASES / "letters-2" / "keys.json"))
    assert len(keys) > 100
    assert {name: read_mail((CASES / name).read_bytes()).key for name in keys} == keys


A, B, C, D, E = (letter * 13 for letter in "abcde")


def test_reply_keys_come_best_first_and_are_shown_nowhere():
    text = f"8.DL {{{C}}}\nMy key is {B.upper()}\n{marks.answer_line(POSITION, B)}\n"
    raw = mail(
        quoted(marks.key_line(D)) + text,
        subject=f"Re: {marks.key_line(D)}",
        In_Reply_To=marks.message_id(POSITION, "example.org", C),
        References=f"<linedice.k7m2q9xd.k{E}@linedice.invalid>",
        **{marks.KEY_HEADER: A},
    )
    envelope = read_mail(raw)
    assert envelope.reply_keys == (A, B, C, D, E)
    assert envelope.own.lines == ("8.DL {…}", "My key is …") and envelope.subject == "Re: …"


@pytest.mark.parametrize("code", ["en", "de"])
def test_any_ordinary_reply_or_pasted_text_brings_the_key_back(code):
    sent = letter(code, key=A)
    for raw in (
        mail(f"DL\n\n{quoted(body_of(sent))}"),
        mail(html=f"DL<blockquote>{body_of(sent, 'html')}"),
        mail("DL", In_Reply_To=read_mail(sent).message_id),
        mail(f"8.DL+{marks.answer_line(POSITION, A)}".replace(" ", "+")),
        f"DL\n\n{body_of(sent)}".encode(),
    ):
        envelope = read_bytes(raw)
        assert envelope.reply_keys == (A,) and A not in str(envelope.own)
        assert envelope.knows_talk_is_passed_on and played(raw).endswith("DL")


@pytest.mark.parametrize(("kind", "knows"), [("de", True), ("second-de", False), ("first", False)])
def test_only_todays_letters_say_that_talk_is_passed_on(kind, knows):
    sent = letter(kind)
    for raw in (mail(quoted(body_of(sent))), mail("DL", In_Reply_To=read_mail(sent).message_id)):
        assert read_mail(raw).knows_talk_is_passed_on is knows
    link = marks.answer_line(POSITION) if knows else f"(answers position {POSITION})"
    assert read_mail(mail(f"8.DL\n{link}")).knows_talk_is_passed_on is knows


def test_what_another_linedice_passes_on_in_its_headers():
    talk = (("Cy", "Schön! " * 140), ("Di", "👍" * 1000))
    headers = {marks.TALK_HEADER: marks.talk_header(talk), marks.SENT_FOR_HEADER: "b@example.net"}
    envelope = read_mail(mail("", **headers))
    assert (envelope.talk, envelope.sent_for) == (talk, "b@example.net")
    assert Envelope.restored(json.loads(json.dumps(envelope.stored()))) == envelope
    for damaged in ("%", "W1sxLCAyXV0=", "e30=", "Mw=="):
        assert read_mail(mail("", **{marks.TALK_HEADER: damaged})).talk == ()


def test_an_enclosed_mail_in_base_64():
    head = b"Content-Type: message/rfc822\nContent-Transfer-Encoding: base64\n\n"
    assert len(read_mail(with_parts(head + base64.encodebytes(mail(RECORD)))).records) == 1


def with_parts(*parts):
    head = b'From: bob@example.org\nContent-Type: multipart/mixed; boundary="b"\n\n'
    return head + b"".join(b"--b\n" + part + b"\n" for part in parts) + b"--b--\n"


@pytest.mark.parametrize(("name", "move"), [(b"ATT00002.txt", "8.DL"), (b"notes.txt", "")])
def test_only_a_part_that_was_split_off_is_own_text(name, move):
    attached = b"Content-Disposition: attachment; filename=" + name + b"\n\n8.DL"
    assert played(with_parts(b"\nLook:", b"Content-Type: image/png\n\nUL", attached)) == move


def test_an_enclosed_mail_gives_its_record_and_no_move():
    raw = with_parts(b"\nLook", b"Content-Type: message/rfc822\n\n" + mail(f"8.DL\n\n{RECORD}"))
    envelope = read_mail(raw)
    assert envelope.own.lines == ("Look",)
    assert [(piece.text, is_quoted) for piece, is_quoted in envelope.records] == [
        (RECORD.strip(), True)
    ]


def smime(kind, data):
    head = f"From: bob@example.org\nContent-Type: application/pkcs7-mime; smime-type={kind}\n"
    return head.encode() + b"Content-Transfer-Encoding: base64\n\n" + base64.encodebytes(data)


def test_the_text_inside_an_opaque_signature_is_read():
    issued = trustme.CA().issue_cert("bob@example.org")
    certificate = x509.load_pem_x509_certificate(issued.cert_chain_pems[0].bytes())
    key = serialization.load_pem_private_key(issued.private_key_pem.bytes(), None)
    builder = pkcs7.PKCS7SignatureBuilder().set_data(mail(f"8.DL\n\n{quoted(RECORD)}"))
    signed = builder.add_signer(certificate, key, hashes.SHA256()).sign(
        serialization.Encoding.DER, [pkcs7.PKCS7Options.Binary]
    )
    envelope = read_mail(smime("signed-data", signed))
    assert (envelope.own.lines, len(envelope.records)) == (("8.DL",), 1)
    assert not envelope.is_unreadable


def test_signed_content_may_come_in_pieces():
    head = "308006092a864886f70d010702a0803080020101310030800609" + "2a864886f70d010701a0802480"
    assert signed_content(bytes.fromhex(head) + b"\4\2ab\4\1c\0\0\0\0\4\1z") == b"abc"


@pytest.mark.parametrize(
    "raw",
    [
        smime("enveloped-data", bytes(range(99))),
        b'From: bob@example.org\nContent-Type: multipart/encrypted; boundary="b"\n\n--b\n'
        b"Content-Type: application/pgp-encrypted\n\nVersion: 1\n--b--\n",
        mail("-----BEGIN PGP MESSAGE-----\n\nhQEM\nDL\n-----END PGP MESSAGE-----"),
        with_parts(b"\n", b"Content-Type: application/ms-tnef\n\nx\x9f"),
    ],
    ids=["s/mime", "pgp", "inline pgp", "winmail.dat"],
)
def test_mail_that_cannot_be_read_says_so(raw):
    envelope = read_mail(raw)
    assert envelope.is_unreadable and envelope.own.lines == ()
