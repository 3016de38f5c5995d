"""Real mail servers on loopback, with TLS and passwords, for tests and benchmarks."""

import asyncio
import base64
import logging
import os
import re
import shutil
import socket
import ssl
import subprocess
import sys
import tempfile
import threading
import time
from contextlib import ExitStack, contextmanager, suppress
from email import headerregistry, policy
from functools import lru_cache
from pathlib import Path

import trustme
from aiosmtpd.controller import Controller
from aiosmtpd.smtp import AuthResult
from imapclient import IMAPClient

# aiosmtpd logs a deprecation of its own at each login.
logging.getLogger("mail.log").setLevel(logging.ERROR)

HOST = "127.0.0.1"
USER, PASSWORD, TOKEN = "player", "correct-horse", "correct-horse"
SENDING_LIMIT = "550 5.4.5 Daily user sending limit exceeded."
THROTTLED = b"NO [OVERQUOTA] Account exceeded command or bandwidth limits."
NO_DATA, SILENCE, HANG_UP = b"OK FETCH completed.", object(), object()
DOVECOT = shutil.which("dovecot", path=os.environ["PATH"] + ":/usr/sbin")


class _ParsedOnce(headerregistry.HeaderRegistry):
    __call__ = lru_cache(4096)(headerregistry.HeaderRegistry.__call__)  # noqa: B019


READING = policy.default.clone(header_factory=_ParsedOnce())
"""As `policy.default`, which parses a header anew at each look and so takes five times as long."""


def free_port():
    with socket.socket() as probe:
        probe.bind((HOST, 0))
        return probe.getsockname()[1]


class Certificates:
    def __init__(self, folder):
        self.authority = trustme.CA()
        self.leaf = self.authority.issue_cert(HOST)
        self.ca_file, self.cert_file, self.key_file = (
            Path(folder, name) for name in ("ca.pem", "cert.pem", "key.pem")
        )
        self.authority.cert_pem.write_to_path(self.ca_file)
        self.leaf.cert_chain_pems[0].write_to_path(self.cert_file)
        self.leaf.private_key_pem.write_to_path(self.key_file)

    def for_client(self):
        return ssl.create_default_context(cafile=self.ca_file)

    def for_server(self):
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        self.leaf.configure_cert(context)
        return context


class Imap:
    """pymap with STARTTLS, or Dovecot with TLS from the start. Each person gets a folder."""

    def __init__(self, kind, certificates):
        self.kind, self.certificates, self.port = kind, certificates, free_port()
        self.security = "tls" if kind == "dovecot" else "starttls"
        self.plain_port = free_port() if kind == "dovecot" else None

    def connect(self):
        context = self.certificates.for_client()
        client = IMAPClient(
            HOST, self.port, ssl=self.security == "tls", ssl_context=context, timeout=120
        )
        if self.security == "starttls":
            client.starttls(context)
        client.login(USER, PASSWORD)
        return client

    @contextmanager
    def extra_folder(self, name):
        """A Junk or an Archive. Everybody on this shared account reads it, so it goes again."""
        self.admin.create_folder(name)
        try:
            yield name
        finally:
            self.admin.delete_folder(name)


@contextmanager
def imap_server(kind):
    # A short path, since Dovecot's socket names must fit about 100 characters.
    with tempfile.TemporaryDirectory(prefix="ld", dir="/tmp") as folder:
        os.chmod(folder, 0o755)
        server = Imap(kind, Certificates(folder))
        command = _dovecot(server, Path(folder)) if kind == "dovecot" else _pymap(server)
        process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        try:
            for _ in range(600):
                try:
                    server.admin = server.connect()
                    break
                except OSError:
                    assert process.poll() is None, f"{kind} did not start"
                    time.sleep(0.05)
            yield server
            server.admin.shutdown()
        finally:
            process.terminate()
            process.wait()


def _pymap(server):
    return [
        *(sys.executable, "-c", "from pymap.main import main; main()"),
        *("--host", HOST, "--port", str(server.port), "--no-service", "managesieve"),
        *("--cert", server.certificates.cert_file, "--key", server.certificates.key_file),
        *("dict", "--demo-user", USER, "--demo-password", PASSWORD),
    ]


def _dovecot(server, folder):
    import grp
    import pwd

    is_root = os.geteuid() == 0
    owner = pwd.getpwnam("nobody") if is_root else pwd.getpwuid(os.geteuid())
    (folder / "mail").mkdir()
    os.chown(folder / "mail", owner.pw_uid, owner.pw_gid)
    unprivileged = f"""
default_login_user = {owner.pw_name}
default_internal_user = {owner.pw_name}
default_internal_group = {grp.getgrgid(owner.pw_gid).gr_name}
service anvil {{
  chroot =
}}
"""
    (folder / "dovecot.conf").write_text(f"""
base_dir = {folder}/run
state_dir = {folder}/state
log_path = {folder}/log
protocols = imap
listen = {HOST}
ssl = yes
disable_plaintext_auth = no
ssl_cert = <{server.certificates.cert_file}
ssl_key = <{server.certificates.key_file}
auth_mechanisms = plain xoauth2
auth_failure_delay = 0
mail_location = sdbox:{folder}/mail/%u
mail_fsync = never
first_valid_uid = 1
{"" if is_root else unprivileged}
service anvil {{
  unix_listener anvil-auth-penalty {{
    mode = 0
  }}
}}
passdb {{
  driver = static
  args = password={PASSWORD}
}}
userdb {{
  driver = static
  args = uid={owner.pw_uid} gid={owner.pw_gid} home={folder}/mail/%u
}}
service imap {{
  service_count = 0
  process_min_avail = 2
}}
service imap-login {{
  chroot =
  service_count = 0
  inet_listener imap {{
    port = {server.plain_port}
  }}
  inet_listener imaps {{
    port = {server.port}
  }}
}}
""")
    return [DOVECOT, "-F", "-c", folder / "dovecot.conf"]


class Smtp:
    """Keeps what it is given in `queue`, as (recipient, message), for a test to deliver."""

    def __init__(self):
        self.port, self.plain_port = free_port(), free_port()
        self.reset()

    def reset(self):
        """As new, for the next test."""
        self.queue, self.refusals = [], {}
        """The reply to give for a recipient, or under "AUTH", "MAIL" or "DATA"."""
        self.limit, self.limit_step, self.limit_reply = None, "DATA", SENDING_LIMIT
        """How many more messages it takes. After those, the reply at "MAIL", "RCPT" or "DATA"."""
        self.only_sender = None
        """It refuses any other MAIL FROM, as GMX does."""
        self.rewrites_from = None
        """The address that it puts in place of any other From, as Gmail does."""
        self.greetings, self.offers = [], 0
        """The names that clients gave with EHLO, and how many messages they began."""
        self.logins = 0
        """Tries, whether right or wrong."""
        self.messages = 0
        """Those received whole, whether taken or refused."""
        self.seconds_after_data = 0
        """The wait between taking a message and saying so."""
        self.hangs_up_after_data = False
        """Takes the message, and then closes the connection without a word."""
        self._last_session = None

    def hang_up(self):
        """End the session that last brought a message, as servers do with an idle one."""

        async def abort():
            self._last_session.transport.abort()

        asyncio.run_coroutine_threadsafe(abort(), self._last_session.loop).result()

    def login_result(self, is_right):
        self.logins += 1
        refusal = self.refusals.get("AUTH")
        return AuthResult(success=is_right and not refusal, handled=False, message=refusal)

    def _refusal(self, step):
        is_over_limit = self.limit == 0 and step == self.limit_step
        return self.limit_reply if is_over_limit else self.refusals.get(step)

    def _as_relayed(self, message):
        if not self.rewrites_from:
            return message
        new = rb"From: %s\r\nX-Google-Original-From:" % self.rewrites_from.encode()
        return re.sub(rb"(?m)^From:", new, message, count=1)

    async def handle_EHLO(self, _server, session, _envelope, name, responses):
        self.greetings.append(name)
        session.host_name = name
        return responses

    async def handle_MAIL(self, _server, _session, envelope, address, _options):
        self.offers += 1
        refusal = self._refusal("MAIL")
        if self.only_sender not in (None, address):
            refusal = "550 Sender address is not allowed"
        envelope.mail_from = None if refusal else address
        return refusal or "250 OK"

    async def handle_RCPT(self, _server, _session, envelope, address, _options):
        if not (refusal := self._refusal("RCPT") or self.refusals.get(address)):
            envelope.rcpt_tos.append(address)
        return refusal or "250 OK"

    async def handle_DATA(self, server, _session, envelope):
        self.messages += 1
        self._last_session = server
        if not (refusal := self._refusal("DATA")):
            message = self._as_relayed(envelope.original_content)
            self.queue += [(address, message) for address in envelope.rcpt_tos]
            self.limit = self.limit and self.limit - 1
        if self.hangs_up_after_data:
            server.transport.abort()
        await asyncio.sleep(self.seconds_after_data)
        return refusal or "250 OK"

    async def auth_XOAUTH2(self, _server, arguments):
        expected = f"user={USER}\1auth=Bearer {TOKEN}\1\1".encode()
        return self.login_result(base64.b64decode(arguments[1]) == expected)


@contextmanager
def smtp_server(certificates, security="starttls", **options):
    """`options` are those of aiosmtpd's SMTP."""

    def authenticate(_server, _session, _envelope, _mechanism, given):
        is_right = (given.login, given.password) == (USER.encode(), PASSWORD.encode())
        return server.login_result(is_right)

    server = Smtp()
    server.security = security
    tls = {
        "tls_context": certificates.for_server(),
        "require_starttls": True,
        "auth_required": True,
    }
    if security == "tls":
        tls = {"ssl_context": certificates.for_server(), "auth_require_tls": False}
    common = {"ready_timeout": 60, "authenticator": authenticate, "server_hostname": "localhost"}
    with ExitStack() as stack:
        for port, more in (
            (server.port, tls | options),
            (server.plain_port, {"auth_require_tls": False}),
        ):
            controller = Controller(server, HOST, port, **common | more)
            controller.start()
            stack.callback(controller.stop)
        yield server


def flags_without_tls(imap, smtp):
    """Handshakes are a tenth of a long story's cost. The tests of transport and setup have them."""
    ports = {"smtp": smtp.plain_port, "imap": getattr(imap, "plain_port", None)}
    return [
        flag
        for kind, port in ports.items()
        if port
        for flag in (f"--{kind}", f"{HOST}:{port}", f"--{kind}-security", "none")
    ]


def setup_flags(imap, smtp, mailbox):
    return [
        *("--smtp", f"{HOST}:{smtp.port}", "--smtp-security", smtp.security),
        *("--imap", f"{HOST}:{imap.port}", "--imap-security", imap.security),
        *("--user", USER, "--password-command", f"echo {PASSWORD}", "--mailbox", mailbox),
        *("--ca-file", str(imap.certificates.ca_file)),
    ]


class ImapProxy:
    """Stands before a real IMAP server, in its place for `setup_flags`, and misbehaves.

    Patterns and replacements are bytes, for one line each.
    """

    security = "none"

    def __init__(self, imap):
        self._imap, self.certificates, self.admin = imap, imap.certificates, imap.admin
        self.throttles_login = False
        self.withheld = {}
        """For a mail's (folder, UID): the answer to its download, such as `NO_DATA`."""
        self.withholds_heads = False
        """That answer also spoils each request for headers that the mail is part of."""
        self.commands = []
        self.answers = {}
        """Commands that the server never sees: what to say in its place."""
        self.requests, self.responses = {}, {}
        """What to replace on the way to the server, and on the way back."""

    def count(self, pattern):
        return sum(bool(re.search(pattern, command)) for command in self.commands)

    def _answer(self, command, folder):
        if self.throttles_login and re.match(rb"\S+ (LOGIN|AUTHENTICATE)", command):
            return THROTTLED
        asked = re.match(rb"\S+ UID FETCH ([\d,]+) .*BODY\.PEEK\[(\])?", command)
        if asked and (asked[2] or self.withholds_heads):
            for uid in map(int, asked[1].split(b",")):
                if (folder, uid) in self.withheld:
                    return self.withheld[folder, uid]
        return next((said for like, said in self.answers.items() if re.search(like, command)), None)

    def accept(self, listener):
        with suppress(OSError):
            while True:
                client, _ = listener.accept()
                threading.Thread(target=self._serve, args=[client], daemon=True).start()

    def _serve(self, client):
        client.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        with suppress(OSError), client, self._upstream() as server:
            responses, folder = server.makefile("rb"), None
            client.sendall(b"* OK proxy ready\r\n")
            for command in client.makefile("rb"):
                self.commands.append(command)
                tag = command.split()[0] + b" "
                if opened := re.match(rb'\S+ EXAMINE "?([^"\r]+)', command):
                    folder = opened[1].decode()
                answer = self._answer(command, folder)
                if answer is HANG_UP:
                    return
                if answer is None:
                    server.sendall(_replaced(command, self.requests))
                    client.sendall(_replaced(_up_to(tag, responses), self.responses))
                elif answer is not SILENCE:
                    client.sendall(tag + answer + b"\r\n")

    def _upstream(self):
        server = socket.create_connection((HOST, self._imap.port))
        if self._imap.security == "starttls":
            server.sendall(b"a STARTTLS\r\n")
            _up_to(b"a ", server.makefile("rb"))
        return self._imap.certificates.for_client().wrap_socket(server, server_hostname=HOST)


def _up_to(tag, responses):
    lines = []
    for line in responses:
        lines.append(line)
        if line.startswith(tag):
            break
    return b"".join(lines)


def _replaced(data, replacements):
    for pattern, replacement in replacements.items():
        data = re.sub(pattern, replacement, data)
    return data


@contextmanager
def imap_proxy(imap):
    proxy = ImapProxy(imap)
    with socket.create_server((HOST, 0)) as listener:
        proxy.port = listener.getsockname()[1]
        threading.Thread(target=proxy.accept, args=[listener], daemon=True).start()
        yield proxy
        listener.shutdown(socket.SHUT_RDWR)
