import gc
import os
import shutil
import signal
import sqlite3
import sys
import time
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path
from unittest import mock

import pytest
from click.testing import CliRunner
from hypothesis import settings

from linedice_cli.cli import context, linedice
from linedice_cli.i18n import Language
from linedice_cli.store import db
from tests import servers
from tests.mail.post import PostOffice

# Real mail programs: only `.ci/programs` runs these.
collect_ignore = ["programs"]

# As the program does.
gc.set_threshold(100_000)
settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")
# A background job ignores Ctrl-C, and the programs that the tests start would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)
# Or each program that the tests start would first compile all that it imports.
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
sys.dont_write_bytecode = False


@pytest.fixture(scope="session", autouse=True)
def _away_from_the_real_home(tmp_path_factory):
    os.environ["LINEDICE_HOME"] = str(tmp_path_factory.mktemp("home"))
    os.environ["PYTHON_KEYRING_BACKEND"] = "keyring.backends.fail.Keyring"
    for name in ("NO_COLOR", "LINEDICE_LANGUAGE"):
        os.environ.pop(name, None)


@pytest.fixture(scope="session", autouse=True)
def _without_waiting_for_the_disk():
    """That guards against a power cut, which no test makes. A kill loses nothing without it."""
    connect = db._database

    def connected(path):
        database = connect(path)
        with suppress(sqlite3.Error):
            database.execute("PRAGMA synchronous = OFF")
        return database

    with mock.patch.object(db, "_database", connected), mock.patch.object(os, "fsync", int):
        yield


def pytest_itemcollected(item):
    """A browser takes seconds to start, and a core of its own."""
    if "browser" in item.fixturenames:
        item.add_marker(pytest.mark.long)


class User:
    """Somebody with a home of their own, who runs the command line."""

    def __init__(self, home):
        self.home = Path(home)

    def __call__(self, *arguments, status=0, input=None, env=None):
        """The result also has `said`: the id of each message that was put into words."""
        said, template = [], Language.template

        def noting(language, message):
            said.append(message.id)
            return template(language, message)

        with mock.patch.object(Language, "template", noting):
            result = CliRunner().invoke(
                linedice,
                [str(argument) for argument in arguments],
                input=input,
                env={"LINEDICE_HOME": str(self.home), **(env or {})},
                catch_exceptions=False,
                prog_name="linedice",
            )
        assert status is None or result.exit_code == status, result.output
        result.said = said
        return result


@pytest.fixture
def user(tmp_path, tmp_path_factory, monkeypatch):
    """Makes users. They all work in the test's empty folder."""
    monkeypatch.chdir(tmp_path)
    return lambda: User(tmp_path_factory.mktemp("user"))


@pytest.fixture
def run(user):
    return user()


class Clock:
    """It starts in the past, since Dovecot takes no mail that arrives in the future."""

    def __init__(self):
        self.time = datetime(2026, 3, 26, 12, tzinfo=UTC).timestamp()

    def __call__(self):
        return self.time

    def advance(self, days):
        self.time += days * 86400


@pytest.fixture
def clock(monkeypatch):
    """The time for the commands, and for the post office's deliveries."""
    # Not `context.now` itself: a module that has imported it would keep the one that it found.
    monkeypatch.setattr(context, "time", mock.Mock(wraps=time, time=(clock := Clock())))
    return clock


@pytest.fixture(scope="session")
def imap(request):
    """Dovecot is the faster one, and pymap is always there. CI runs the tests on each."""
    usual = "dovecot" if servers.DOVECOT or os.environ.get("CI") else "pymap"
    kind = getattr(request, "param", os.environ.get("LINEDICE_TEST_IMAP", usual))
    if kind == "dovecot" and not servers.DOVECOT:
        missing("Dovecot")
    with servers.imap_server(kind) as server:
        yield server


@pytest.fixture(scope="session")
def _smtp_server(imap):
    with servers.smtp_server(imap.certificates, imap.security) as server:
        yield server


@pytest.fixture
def smtp(_smtp_server):
    _smtp_server.reset()
    return _smtp_server


@pytest.fixture(scope="session")
def _other_authority(tmp_path_factory):
    return servers.Certificates(tmp_path_factory.mktemp("authority")).ca_file


@pytest.fixture(autouse=True)
def _few_authorities(request, monkeypatch):
    """truststore loads all of the system's for each connection, which is most of its cost."""
    if {"imap", "certificates"}.intersection(request.fixturenames):
        monkeypatch.setenv("SSL_CERT_FILE", str(request.getfixturevalue("_other_authority")))


@pytest.fixture
def office(imap, smtp, user):
    return PostOffice(imap, smtp, user)


@pytest.fixture(scope="session")
def browser():
    from selenium import webdriver

    program, driver = shutil.which("chromium"), shutil.which("chromedriver")
    if not (program and driver):
        missing("Chromium with its driver")
    options = webdriver.ChromeOptions()
    options.binary_location = program
    quiet = "--disable-background-networking --disable-component-update --disable-sync"
    for flag in f"--headless --disable-gpu --disable-quic --no-first-run {quiet}".split():
        options.add_argument(flag)
    options.add_argument("--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE localhost")
    if hasattr(os, "geteuid") and os.geteuid() == 0:
        options.add_argument("--no-sandbox")
    options.set_capability("goog:loggingPrefs", {"browser": "ALL", "performance": "ALL"})
    with webdriver.Chrome(options, webdriver.ChromeService(driver)) as chromium:
        yield chromium


def missing(program):
    """Optional on a developer's machine, but CI must not pass without it."""
    (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{program} is not installed")
