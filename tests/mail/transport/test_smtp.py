"""What becomes of a mail at a real SMTP server, and at a sendmail."""

import smtplib
import socket
import sys

import pytest

from linedice_cli.errors import MailError
from linedice_cli.mail.transport import connection, smtp
from linedice_cli.mail.transport.connection import Login, LoginRefused
from linedice_cli.mail.transport.smtp import Courier, Receipt
from linedice_cli.store.settings import Account, Server
from tests import servers
from tests.servers import HOST, PASSWORD, TOKEN, USER

ANN, BOB, CY = "ann@example.org", "bob@example.org", "cy@example.org"
MAIL = b"Subject: Line Dice\r\n\r\n1.S\r\n"


@pytest.fixture(scope="module")
def certificates(tmp_path_factory):
    return servers.Certificates(tmp_path_factory.mktemp("certificates"))


@pytest.fixture
def server(certificates, request):
    with servers.smtp_server(certificates, **getattr(request, "param", {})) as running:
        running.account = Account(
            USER, Server(HOST, running.port, running.security), ca_file=str(certificates.ca_file)
        )
        yield running


@pytest.fixture
def courier(server):
    with Courier(Login(server.account, PASSWORD)) as opened:
        yield opened


def outcome(delivery):
    return delivery.receipt, delivery.reason and delivery.reason.id


@pytest.mark.parametrize("server", [{}, {"security": "tls"}], indirect=True)
def test_many_mails_share_one_login_which_waits_for_the_first(server, courier):
    assert server.logins == 0
    assert [courier.send(ANN, to, MAIL).receipt for to in (BOB, CY)] == [Receipt.SENT] * 2
    assert (server.queue, server.logins) == ([(BOB, MAIL), (CY, MAIL)], 1)


def test_dots_and_line_ends_arrive_as_written(server, courier):
    courier.send(ANN, BOB, b"Subject: x\n\n.\n..\nQUIT\r\n.last")
    assert server.queue == [(BOB, b"Subject: x\r\n\r\n.\r\n..\r\nQUIT\r\n.last\r\n")]


@pytest.mark.parametrize("step", [BOB, "DATA"])
@pytest.mark.parametrize(
    ("reply", "receipt"),
    [("451 greylisted", "later"), ("421 closing", "later"), ("554 looks like spam", "refused")],
)
def test_a_refusal_has_the_servers_words_and_stops_no_other(server, courier, step, reply, receipt):
    server.refusals[step] = reply
    delivery = courier.send(ANN, BOB, MAIL)
    assert (delivery.receipt, delivery.reason.arguments["words"]) == (receipt, reply)
    server.refusals.clear()
    courier.send(ANN, CY, MAIL)
    assert (server.queue, server.logins) == ([(CY, MAIL)], 2 if "421" in reply else 1)


@pytest.mark.parametrize("step", ["MAIL", "RCPT", "DATA"])
@pytest.mark.parametrize(
    "reply",
    [
        "550 5.4.5 Daily user sending quota exceeded.",
        "550 Send quota exceeded",
        "550 Requested action not taken. Try again later",
        "450 Requested mail action not taken: mailbox unavailable. Mail send limit exceeded.",
        "554 5.2.0 STOREDRV.Submission.Exception:SubmissionQuotaExceededException",
        "421 4.7.0 Too many messages",
        "554 5.7.1 Rate limit reached",
    ],
)
def test_a_sending_limit_is_known_whatever_its_code(server, courier, step, reply):
    server.limit, server.limit_step, server.limit_reply = 1, step, reply
    assert [courier.send(ANN, to, MAIL).receipt for to in (BOB, CY)] == ["sent", "limited"]
    server.limit = None
    assert courier.send(ANN, CY, MAIL).receipt == "sent" and len(server.queue) == 2


@pytest.mark.parametrize(
    ("step", "reply", "expected"),
    [
        ("MAIL", "450 Requested mail action not taken", ("limited", "delivery.limited")),
        ("MAIL", "550 Sender address is not allowed", ("refused", "delivery.sender-refused")),
        ("MAIL", "552 Message size exceeds fixed limit", ("refused", "delivery.refused")),
        (BOB, "450 4.7.1 Please try again later", ("later", "delivery.put-off")),
        (BOB, "452 4.2.2 The account is over quota", ("later", "delivery.put-off")),
        (BOB, "552 Mailbox quota exceeded, try again later", ("refused", "delivery.refused")),
        (BOB, "550 5.1.1 <rate@example.org> unknown", ("refused", "delivery.refused")),
        (BOB, "550 <send-limit@example.org>: no such person", ("refused", "delivery.refused")),
        ("DATA", "554 Too many hops", ("refused", "delivery.refused")),
    ],
)
def test_what_is_about_the_account_is_told_from_what_is_about_one_mail(
    server, courier, step, reply, expected
):
    server.refusals[step] = reply
    assert outcome(courier.send(ANN, BOB, MAIL)) == expected


def test_the_greeting_is_a_name_and_not_the_computers(server, courier):
    courier.send(ANN, BOB, MAIL)
    login = Login(server.account._replace(user="ann@straße.example"))
    smtp.connect_smtp(login, server.account.smtp).close()
    assert (server.greetings[0], server.greetings[-1]) == (
        "linedice.invalid",
        "xn--strae-oqa.example",
    )


@pytest.mark.parametrize("reply", ["535 5.7.0 Too many login attempts", "550 Account is throttled"])
def test_a_throttled_login_is_not_refused(server, courier, reply):
    server.refusals["AUTH"] = reply
    with pytest.raises(MailError) as caught:
        courier.send(ANN, BOB, MAIL)
    assert caught.value.text.id == "login.put-off"


def test_a_slow_server_is_waited_for(server, courier, monkeypatch):
    assert smtp.DATA_SECONDS == 600
    waits, getreply = [], smtplib.SMTP.getreply
    monkeypatch.setattr(
        smtplib.SMTP,
        "getreply",
        lambda self: waits.append(self.sock.gettimeout()) or getreply(self),
    )
    server.seconds_after_data = 0.2
    assert courier.send(ANN, BOB, MAIL).receipt == Receipt.SENT
    assert (waits[-1], server.messages) == (600, 1)


@pytest.mark.parametrize("fault", [("hangs_up_after_data", True), ("seconds_after_data", 30)])
def test_a_mail_with_no_answer_is_not_sent_again(server, courier, monkeypatch, fault):
    courier.send(ANN, CY, MAIL)
    setattr(server, *fault)
    with monkeypatch.context() as patch:
        patch.setattr(smtp, "DATA_SECONDS", 0.3)
        assert outcome(courier.send(ANN, BOB, MAIL)) == ("unknown", "delivery.unconfirmed")
    setattr(server, fault[0], 0)
    assert courier.send(ANN, CY, MAIL).receipt == Receipt.SENT
    assert [to for to, _ in server.queue] == [CY, BOB, CY]


def test_a_session_that_the_server_has_ended_is_opened_again(server, courier):
    courier.send(ANN, BOB, MAIL)
    server.hang_up()
    assert courier.send(ANN, CY, MAIL).receipt == Receipt.SENT
    assert (len(server.queue), server.logins) == (2, 2)


@pytest.mark.parametrize("server", [{}, {"auth_exclude_mechanism": ["PLAIN"]}], indirect=True)
@pytest.mark.parametrize("password", ["wrong", "wröng"])
def test_a_wrong_password_is_tried_once(server, password):
    with Courier(Login(server.account, password)) as courier:
        for _ in range(3):
            with pytest.raises(LoginRefused, match="535 5.7.8 Authentication credentials invalid"):
                courier.send(ANN, BOB, MAIL)
    assert server.logins == 1
    with Courier(Login(server.account, PASSWORD)) as courier:
        assert courier.send(ANN, BOB, MAIL).receipt == Receipt.SENT


def test_a_login_that_is_put_off_is_not_refused(server, courier):
    server.refusals["AUTH"] = f"454 4.7.0 cannot check {PASSWORD} now"
    with pytest.raises(MailError) as caught:
        courier.send(ANN, BOB, MAIL)
    assert not isinstance(caught.value, LoginRefused)
    assert caught.value.text.arguments["words"] == "454 4.7.0 cannot check *** now"
    server.refusals.clear()
    assert courier.send(ANN, BOB, MAIL).receipt == Receipt.SENT


def test_a_token_is_fetched_for_each_login(server, tmp_path):
    token = tmp_path / "token"
    login = Login(server.account._replace(token_command=f"cat {token}"))
    token.write_text("expired")
    with Courier(login) as courier, pytest.raises(LoginRefused) as caught:
        courier.send(ANN, BOB, MAIL)
    assert caught.value.text.id == "login.token-refused"
    token.write_text(TOKEN)
    with Courier(login) as courier:
        assert courier.send(ANN, BOB, MAIL).receipt == Receipt.SENT


@pytest.mark.parametrize("server", [{"enable_SMTPUTF8": False}], indirect=True)
def test_an_address_that_cannot_be_sent_to_stops_no_other(server, courier):
    assert outcome(courier.send(ANN, "josé@example.org", MAIL)) == (
        "refused",
        "delivery.needs-utf8",
    )
    for address in ("bob", "bob@", f"{BOB}>\r\nRCPT TO:<{CY}", "bob@\N{SNOWMAN}.example"):
        assert outcome(courier.send(ANN, address, MAIL)) == ("refused", "delivery.bad-address")
    courier.send(ANN, "bob@straße.example", MAIL)
    assert server.queue == [("bob@xn--strae-oqa.example", MAIL)]


def test_an_accented_address_goes_to_a_server_that_takes_it(server, courier):
    courier.send(ANN, "josé@example.org", MAIL)
    assert server.queue == [("josé@example.org", MAIL)]


@pytest.mark.parametrize(
    ("changes", "expected"),
    [
        (lambda account: {"ca_file": None}, "server.not-trusted"),
        (lambda account: {"ca_file": __file__}, "server.ca-file-is-none"),
        (lambda account: {"smtp": account.smtp._replace(security="tls")}, "server.no-tls"),
        (lambda account: {"smtp": account.smtp._replace(security="none")}, "login.not-offered"),
        (lambda account: {"smtp": Server(HOST, servers.free_port())}, "server.refuses-connection"),
        (lambda account: {"smtp": None}, "delivery.no-account"),
        (lambda account: {"password_command": "exit 3"}, "login.helper-failed"),
        (lambda account: {"password_command": "true"}, "login.helper-printed-nothing"),
        (lambda account: {"sendmail": "./no-such-program"}, "sendmail.missing"),
    ],
)
def test_a_server_that_cannot_be_used(server, changes, expected):
    login = Login(server.account._replace(**changes(server.account)), PASSWORD)
    with Courier(login) as courier, pytest.raises(MailError) as caught:
        courier.send(ANN, BOB, MAIL)
    assert (caught.value.text.id, server.queue) == (expected, [])


@pytest.mark.parametrize("security", ["tls", "starttls"])
def test_a_server_that_never_answers(monkeypatch, security):
    monkeypatch.setattr(connection, "TIMEOUT_SECONDS", 0.1)
    with socket.create_server((HOST, 0)) as silent:
        account = Account(USER, Server(*silent.getsockname(), security))
        with Courier(Login(account)) as courier, pytest.raises(MailError) as caught:
            courier.send(ANN, BOB, MAIL)
    assert caught.value.text.id == "server.no-answer"


def test_no_password_is_sent_in_the_clear():
    with pytest.raises(MailError) as caught:
        Login(Account(USER)).require_privacy(Server("mail.example.org", 25, "none"))
    assert caught.value.text.id == "login.needs-tls"


@pytest.mark.parametrize(
    ("script", "expected"),
    [
        ("cat > /dev/null", ("sent", None)),
        ("exit 75", ("later", "delivery.put-off")),
        ("echo 550 5.4.5 Daily limit >&2; exit 69", ("limited", "delivery.limited")),
        ("exit 67", ("refused", "delivery.refused")),
        ("kill -9 $$", ("unknown", "sendmail.did-not-finish")),
        ("exec sleep 30", ("unknown", "sendmail.did-not-finish")),
    ],
)
@pytest.mark.skipif(sys.platform == "win32", reason="a shell script")
def test_what_sendmail_says(tmp_path, monkeypatch, script, expected):
    monkeypatch.setattr(smtp, "DATA_SECONDS", 0.2 if "sleep" in script else 60)
    program = tmp_path / "my sendmail"
    program.write_text(f"#!/bin/sh\n{script}\n")
    program.chmod(0o755)
    with Courier(Login(Account(sendmail=str(program)))) as courier:
        assert outcome(courier.send(ANN, BOB, MAIL)) == expected
