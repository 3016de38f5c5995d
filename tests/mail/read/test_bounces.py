"""Bounces, delays, reactions, groups and automatic replies. Model-written, not captured."""
# ruff: noqa: E501

import pytest

from linedice_cli.mail.read.envelope import read_mail
from linedice_cli.mail.read.reply import desk_command
from tests.helpers import CASES, read
from tests.mail.read.reading import body_of, letter, mail, meaning, played, quoted

KEY = "abcdefgh23456"
SENT = letter("en", key=KEY)
ID = read_mail(SENT).message_id
HEADERS = SENT.decode().partition("\r\n\r\n")[0]


def case(name):
    text = read(CASES / "forfeits" / f"{name}.eml")
    fillings = {
        "ID": ID,
        "HEADERS": HEADERS,
        "LETTER": SENT.decode(),
        "QUOTE": quoted(body_of(SENT)),
    }
    for word, filling in fillings.items():
        text = text.replace(f"@{word}@", filling)
    return text.encode()


def notice(text, sender="MAILER-DAEMON@example.net", subject="Failure", more=""):
    return read_mail(
        f"From: {sender}\nTo: ref@example.org\nSubject: {subject}\n{more}\n{text}".encode()
    )


@pytest.mark.parametrize(
    ("name", "addresses", "reason"),
    [
        (
            "bounce-after-forwarding",
            ("b.ray@example.net", "bob@example.org"),
            "<b.ray@example.net>: the mailbox is full.",
        ),
        ("bounce-without-a-domain", ("bob@example.org",), "550 5.1.1 no such user"),
    ],
)
def test_a_bounce_names_its_letter_and_the_servers_reason(name, addresses, reason):
    found = read_mail(case(name))
    assert found.is_bounce and found.is_automatic and not (found.is_delay or found.is_out_of_office)
    assert (found.bounced, found.bounce_reason) == (addresses, reason)
    assert (found.bounced_letter, found.reply_keys, found.game) == (ID, (KEY,), "k7m2q9xd")
    assert KEY not in str(found.own) and not found.is_from_linedice


@pytest.mark.parametrize(
    ("action", "result"),
    [("failed", (True, False)), ("delayed", (True, True)), ("relayed", (False, False))],
)
def test_a_report_says_whether_it_is_a_failure_or_a_delay(action, result):
    diagnosis = f"Action: {action}\nDiagnostic-Code: smtp; 452 4.2.2 over\n quota".encode()
    found = read_mail(case("bounce-after-forwarding").replace(b"Action: failed", diagnosis))
    assert (found.is_bounce, found.is_delay) == result and found.is_automatic
    assert found.bounce_reason == "452 4.2.2 over quota" * found.is_bounce


def test_a_notice_that_quotes_nothing_names_exact_addresses():
    found = notice(
        "Your mail to joann@example.org failed.\nAsk postmaster@example.net, ref@example.org."
    )
    assert (found.bounced, found.bounced_letter) == (("joann@example.org",), "")


def test_the_addresses_in_the_returned_letter_have_not_bounced():
    assert notice(f"It did not arrive.\n\n{SENT.decode()}").bounced == ()


@pytest.mark.parametrize(
    ("subject", "is_delay"),
    [
        ("Warning: message delayed 24 hours", True),
        ("Zustellung verzögert", True),
        ("Undeliverable: Line Dice: Ann Delay and Bob", False),
    ],
)
def test_a_notice_that_is_known_by_its_subject(subject, is_delay):
    sender = "MAILER-DAEMON <>" if "Warning" in subject else "noreply@example.net"
    found = notice("bob@example.org", sender, subject, "Auto-Submitted: auto-replied\n")
    assert (found.is_bounce, found.is_delay, found.bounced) == (
        True,
        is_delay,
        ("bob@example.org",),
    )
    assert not notice("Sorry", "bob@example.org", subject).is_bounce


def test_a_players_own_mail_is_never_a_bounce():
    found = read_mail(mail("8.DL", X_Failed_Recipients="ann@example.org"))
    assert found.bounced == ("ann@example.org",)
    unknown = {"key": None, "former_key": None, "is_only_called_a_bounce": False}
    assert found.as_personal()._replace(**unknown) == read_mail(mail("8.DL"))._replace(**unknown)


def test_a_move_through_a_group():
    found = read_mail(case("sender-rewritten-by-a-group"))
    assert (found.is_from_group, found.reply_to, found.reply_keys) == (
        True,
        "bob@example.org",
        (KEY,),
    )
    assert not found.is_automatic and played(case("sender-rewritten-by-a-group")) == "8.DL"


def test_a_move_that_a_forwarding_rule_has_marked():
    found = read_mail(case("typed-move-marked-automatic"))
    assert found.is_automatic and not found.is_out_of_office
    assert played(case("typed-move-marked-automatic")) == "8.DL"


@pytest.mark.parametrize(
    ("headers", "is_out_of_office"),
    [
        ({"Auto_Submitted": "auto-replied; owner-email=b"}, True),
        ({"X_Autoreply": "yes"}, True),
        ({"Auto_Submitted": "auto-generated", "subject": "Automatic reply: Line Dice"}, True),
        ({"Precedence": "bulk"}, False),
        ({"subject": "Out of office"}, False),
    ],
)
def test_an_out_of_office_reply(headers, is_out_of_office):
    assert read_mail(mail("Back on Monday", **headers)).is_out_of_office is is_out_of_office


def with_part(head, content, text=""):
    parts = (
        f"--b\nContent-Type: text/plain; charset=utf-8\n\n{text}\n--b\n{head}\n\n{content}\n--b--\n"
    )
    return f"From: bob@example.org\nSubject: help\nContent-Type: multipart/mixed; boundary=b\n\n{parts}".encode()


@pytest.mark.parametrize(
    ("raw", "is_reaction"),
    [
        (
            with_part(
                "Content-Type: text/vnd.google.email-reaction+json",
                '{"emoji":"👍"}',
                "👍\nBob a réagi",
            ),
            True,
        ),
        (with_part("Content-Disposition: reaction", "👍"), True),
        (
            mail(
                "[like]\tBob Ray reacted to your message:\n"
                + "_" * 32
                + "\nFrom: Ann\nSent: today\n\n8.S"
            ),
            True,
        ),
        (with_part("Content-Disposition: reaction", "👍", "8.DL"), False),
        (mail("8.DL\nThe dog reacted to your message"), False),
        (mail("👍"), False),
    ],
    ids=["gmail", "rfc 9078", "outlook", "with a move", "talk", "typed"],
)
def test_a_reaction_is_no_reply(raw, is_reaction):
    assert read_mail(raw).is_reaction is is_reaction
    if is_reaction:
        assert not (meaning(raw).items or meaning(raw).doubt or desk_command(read_mail(raw)))
