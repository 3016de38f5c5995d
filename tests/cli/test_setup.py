"""Setting up an account. A provider's preset is only data, and is never contacted."""

import json
import re
import socket
from pathlib import Path

import keyring
import pytest
from keyring.backend import KeyringBackend

from linedice_cli.errors import MailError
from linedice_cli.mail.transport.connection import Login
from linedice_cli.mail.transport.providers import PROVIDERS
from linedice_cli.postal.account import check as account_check
from linedice_cli.store.settings import Account, load_settings
from tests import servers
from tests.helpers import ROOT, read
from tests.servers import HOST, PASSWORD, TOKEN

ANN = "ann@example.org"


class MemoryKeyring(KeyringBackend):
    priority = 1

    def __init__(self):
        self.passwords = {}

    def get_password(self, service, username):
        return self.passwords.get((service, username))

    def set_password(self, service, username, password):
        self.passwords[service, username] = password


@pytest.fixture(autouse=True)
def _only_loopback(monkeypatch):
    resolve = socket.getaddrinfo

    def guarded(host, *more, **options):
        assert host == HOST, f"{host} must not be contacted"
        return resolve(host, *more, **options)

    monkeypatch.setattr(socket, "getaddrinfo", guarded)


@pytest.fixture
def passwords(monkeypatch):
    monkeypatch.setattr(keyring.core, "_keyring_backend", memory := MemoryKeyring())
    return memory.passwords


@pytest.fixture
def ann(run, imap, smtp, monkeypatch):
    """What she mails is put into `ann.arrives_in`, as `ann.filtered` leaves it."""

    def carry(_seconds):
        while smtp.queue and run.arrives_in:
            imap.admin.append(run.arrives_in, run.filtered(smtp.queue.pop()[1]))

    monkeypatch.setattr(account_check, "PAUSES", (0, 0))
    monkeypatch.setattr(account_check, "sleep", carry)
    with imap.extra_folder("setting-up") as run.arrives_in:
        run.filtered = bytes
        flags = servers.setup_flags(imap, smtp, run.arrives_in)
        run("setup", "--name", "Ann", "--address", ANN, *flags, "--no-test")
        yield run


def stored(user):
    return json.loads(read(user.home / "settings.json"))


def preset(user, address, provider, *more, **options):
    flags = ["--name", "Ann", "--address", address, "--provider", provider, "--no-test"]
    return user("setup", *flags, *more, **options)


def test_the_password_goes_into_the_keyring_and_nowhere_else(ann, request):
    assert "login.no-keyring" in ann("setup", "--password-stdin", input=PASSWORD, status=1).said
    assert stored(ann)["account"]["password_command"]
    request.getfixturevalue("passwords")
    result = ann("setup", "--password-stdin", input=PASSWORD + "\n")
    assert {"setup.sending-works", "setup.receiving-works"} <= set(result.said)
    ann("setup", "--test")
    written = [path.read_bytes() for path in ann.home.rglob("*") if path.is_file()]
    assert not any(PASSWORD.encode() in data for data in [*written, result.output.encode()])


def test_a_token_in_place_of_the_password(ann, imap):
    flags = [] if imap.kind == "dovecot" else ["--imap", ""]
    result = ann("setup", "--token-command", f"echo {TOKEN}", *flags)
    assert result.stdout.count("works") == 2 - bool(flags)
    assert "login.token-refused" in ann("setup", "--token-command", "echo no", status=1).said


@pytest.mark.parametrize(
    ("flags", "expected"),
    [
        (["--password-command", "echo wrong"], "login.password-refused"),
        (["--password-command", r"printf 'wr\303\266ng'"], "login.password-refused"),
        (["--password-command", "exit 3"], "login.helper-failed"),
        (["--ca-file", ""], "server.not-trusted"),
        (["--smtp", "CLOSED", "--imap", "CLOSED"], "server.refuses-connection"),
    ],
)
def test_each_fault_is_told_once_for_each_server(ann, flags, expected):
    closed = f"{HOST}:{servers.free_port()}"
    result = ann("setup", *(closed if flag == "CLOSED" else flag for flag in flags), status=1)
    assert (result.said.count(expected), len(re.findall(r"(?m)^\S", result.stderr))) == (2, 2)


def test_a_test_game_goes_round_and_leaves_no_trace(ann, smtp):
    before = sorted(path for path in ann.home.rglob("*") if "cache" not in path.parts)
    result = ann("setup", "--test")
    assert (result.said.count("account-check.step-passed"), smtp.messages) == (8, 1)
    assert sorted(path for path in ann.home.rglob("*") if "cache" not in path.parts) == before


def test_a_later_fetch_passes_the_test_game_by(ann, smtp):
    ann("setup", "--test")
    assert ann("fetch", "--send").output == "Nothing new.\n"
    assert (smtp.messages, list(ann.home.rglob("*.ldn"))) == (1, [])


def test_a_test_game_in_the_junk_folder(ann, imap):
    with imap.extra_folder("Junk") as ann.arrives_in:
        assert "account-check.in-junk" in ann("setup", "--test").said


@pytest.mark.parametrize(
    ("fault", "step", "advice"),
    [
        (["--password-command", "exit 1"], "password", "login.helper-failed"),
        (["--mailbox", "nowhere"], "open", "mailbox.cannot-open"),
        (["--sendmail", "./none"], "sendmail", "sendmail.missing"),
        ("refused", "send", "account-check.refused"),
        ("lost", "fetch", "account-check.not-arrived"),
        ("emptied", "fetch", "account-check.damaged"),
    ],
)
def test_the_step_that_fails_is_named_with_what_to_do(ann, smtp, fault, step, advice):
    smtp.refusals = {ANN: "550 not yours"} if fault == "refused" else {}
    ann.arrives_in = fault != "lost" and ann.arrives_in
    if fault == "emptied":
        ann.filtered = lambda raw: raw.partition(b"Content-Type")[0] + b"\r\nRemoved."
    said = ann("setup", "--test", *(fault if type(fault) is list else ()), status=1).said
    assert said.count("account-check.step-failed") == 1 and advice in said
    assert said[said.index("account-check.step-failed") - 1] == f"account-check.{step}"


@pytest.mark.parametrize("imap", ["pymap"], indirect=True)
@pytest.mark.long
def test_a_server_that_offers_no_login_before_starttls(ann):
    said = ann("setup", "--test", "--smtp-security", "none", status=1).said
    assert said.count("account-check.step-failed") == 1 and "login.not-offered" in said
    assert said[said.index("account-check.step-failed") - 1] == "account-check.log-in"


def test_there_is_nothing_to_test_without_an_account(run):
    assert "account-check.no-account" in run("setup", "--test", status=1).said


def test_setup_asks(run):
    result = run("setup", input="Ann\nnot-an-address\nann@example.org, a@example.net\nmine\nn\n")
    assert "not a mail address" in result.output and str(Path("mine").resolve()) in result.stdout
    run("new", "Ann", "Bob")
    assert Path("mine/ann-bob.ldn").exists()


def test_setup_asks_for_other_servers(run, imap, smtp, passwords):
    flags = servers.setup_flags(imap, smtp, "INBOX")
    run("setup", "--name", "Ann", "--address", ANN, *flags, "--no-test")
    run("setup", "--password-command", "", "--no-test")
    result = run("setup", input="\n\n\n\n\nno server\n\n\n\n" + PASSWORD + "\n")
    assert {"setup.not-a-server", "setup.sending-works"} <= set(result.said)
    assert passwords == {("linedice", servers.USER): PASSWORD}


@pytest.mark.parametrize(
    ("provider", "address", "smtp", "imap", "login"),
    [
        ("gmail", "ann@gmail.com", "smtp.gmail.com", "imap.gmail.com", None),
        ("t-online", "a@t-online.de", "securesmtp.t-online.de", "secureimap.t-online.de", None),
        ("posteo", "ann@posteo.net", "posteo.de", "posteo.de", None),
        ("mailbox.org", "ann@mailbox.org", "smtp.mailbox.org", "imap.mailbox.org", None),
        ("freenet", "ann@freenet.de", "mx.freenet.de", "mx.freenet.de", None),
        ("1und1", "ann@online.de", "smtp.1und1.de", "imap.1und1.de", None),
        ("web.de", "ann@web.de", "smtp.web.de", "imap.web.de", "ann"),
        ("icloud", "ann@me.com", "smtp.mail.me.com", "imap.mail.me.com", "ann"),
    ],
)
def test_presets(run, provider, address, smtp, imap, login):
    assert PROVIDERS[provider].advice.id in preset(run, address, provider).said
    account = stored(run)["account"]
    assert (account["smtp"]["host"], account["imap"]["host"]) == (smtp, imap)
    assert account["user"] == (login or address)
    assert account["smtp"].get("user") == (address if provider == "icloud" else None)


def test_each_preset_is_in_the_help_and_the_docs(run):
    page = read(ROOT / "docs" / "accounts.md")
    for language in ("en", "de"):
        text = "".join(run("setup", "--help", env={"LINEDICE_LANGUAGE": language}).stdout.split())
        assert ",".join(PROVIDERS) in text
    assert all(f"`{name}`" in page for name in PROVIDERS)


def test_another_provider_gets_nothing_of_the_old_login(run):
    preset(run, "ann@gmail.com", "gmail", "--password-command", "pass gmail", "--mailbox", "Games")
    run("setup", "--user", "old", "--no-test")
    assert "setup.login-changed" not in run("setup", "--provider", "gmail", "--no-test").said
    assert stored(run)["account"]["user"] == "old"
    assert "setup.login-changed" in preset(run, "ann@gmx.de", "gmx").said
    account = stored(run)["account"]
    assert (account["user"], account["password_command"]) == ("ann@gmx.de", None)
    assert account["mailbox"] == "INBOX"
    assert "setup.address-elsewhere" in run("setup", "--provider", "yahoo", "--no-test").said


def test_the_login_follows_the_address_that_it_came_from(run):
    preset(run, "ann@web.de", "web.de")
    for addresses, login in ((["work@web.de", "ann@web.de"], "ann"), (["anna@web.de"], "anna")):
        run("setup", *(f"--address={address}" for address in addresses), "--no-test")
        assert stored(run)["account"]["user"] == login


def test_one_name_at_two_providers_has_two_passwords(run, passwords):
    preset(run, "ann@web.de", "web.de", "--password-stdin", input="first")
    preset(run, "ann@icloud.com", "icloud", "--password-stdin", input="second")
    assert sorted(passwords.values()) == ["first", "second"]


def test_the_old_providers_password_is_not_given_to_the_new(run, passwords, monkeypatch):
    monkeypatch.setenv("LINEDICE_HOME", str(run.home))
    preset(run, "ann@gmail.com", "gmail", "--password-stdin", input="first")
    assert Login(load_settings().account).secret == "first"
    run("setup", "--provider", "gmx", "--no-test")
    with pytest.raises(MailError) as caught:
        assert not Login(load_settings().account).secret
    assert caught.value.text.id == "login.no-password"


@pytest.mark.parametrize("login", ["ann", ANN])
def test_a_password_that_version_0_1_stored_is_found(passwords, login):
    passwords["linedice", login] = "old"
    assert Login(Account(login, imap=PROVIDERS["web.de"].imap)).secret == "old"


def test_icloud_sends_with_the_whole_address_and_fetches_with_the_name(run, imap, smtp):
    flags = servers.setup_flags(imap, smtp, "INBOX")
    del flags[flags.index("--user") : flags.index("--user") + 2]
    address = f"{servers.USER}@icloud.com"
    flags += ["--name", "Ann", "--address", address, "--provider", "icloud"]
    result = run("setup", *flags, status=1)
    assert "setup.receiving-works" in result.said and f"password for {address}" in result.stderr


@pytest.mark.parametrize("more", [[], ["--test"], ["--password-stdin"]])
def test_outlook_is_told_at_once_that_no_password_works(run, passwords, more):
    flags = ["--name", "Ann", "--address", "ann@outlook.de", "--provider", "outlook"]
    result = run("setup", *flags, *more, input="secret\n", status=1)
    assert "provider.outlook" in result.said and not passwords
    assert "--open" in result.output and "--token-command" in result.output


@pytest.mark.parametrize(
    ("answers", "host", "login"),
    [
        ("\n", None, ""),
        ("3\n\n", None, ""),
        ("2\n\n", None, ""),
        ("3\nhelper\n", "outlook.office365.com", "ann@hotmail.com"),
        ("2\ngames@gmx.de\n\n\nsecret\n", "imap.gmx.net", "games@gmx.de"),
    ],
)
def test_outlook_is_offered_the_ways_that_work(run, passwords, answers, host, login):
    result = run("setup", "--no-test", input=f"Ann\nann@hotmail.com\n\ny\n\n{answers}")
    account = stored(run)["account"]
    assert ((account["imap"] or {}).get("host"), account["user"]) == (host, login)
    assert ("setup.ask-password" in result.said) == ("secret" in answers)


def test_the_language_is_set_alone_and_kept(run):
    assert run("setup", "--language", "DE").stdout == "linedice spricht ab jetzt Deutsch.\n"
    assert stored(run)["games_folder"] is None
    assert "Adressbuch:" in run("setup", "--name", "Ann").stdout
    assert "language.unknown" in run("setup", "--language", "tlh", status=2).said
    run("setup", "--language", "")
    assert (stored(run)["name"], stored(run)["language"]) == ("Ann", None)
