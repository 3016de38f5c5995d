"""Postfix and Dovecot as a small provider of example.org, for real mail programs to talk to."""

import os
import pwd
import socket
import subprocess
import tempfile
import time
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from imapclient import IMAPClient

from tests.servers import DOVECOT, HOST, PASSWORD, free_port

PEOPLE = ("ref", "ann", "oma", "oma.privat")
FORWARDED, GONE = "cy@example.org", "cy.old@example.org"
"""Mail to the first is sent on to the second, which has no mailbox."""


def eventually(look, what, seconds=90):
    """The first true thing that `look` returns."""
    deadline = time.monotonic() + seconds
    while not (found := look()):
        assert time.monotonic() < deadline, f"waited in vain for {what}"
        time.sleep(0.1)
    return found


@contextmanager
def serving(command, port, log, **options):
    def answers():
        assert process.poll() is None, f"{command[0]} ended: {log.read_text()}"
        with suppress(OSError), socket.create_connection((HOST, port)):
            return True

    with log.open("ab") as output:
        process = subprocess.Popen(command, stdout=output, stderr=output, **options)
    try:
        eventually(answers, command[0])
        yield process
    finally:
        process.terminate()
        process.wait()


class PostSystem:
    def __init__(self, folder):
        self.folder, self.smtp_port, self.imap_port = folder, free_port(), free_port()

    def setup_flags(self, address):
        return [
            *("--address", address, "--user", address, "--password-command", f"echo {PASSWORD}"),
            *("--smtp", f"{HOST}:{self.smtp_port}", "--smtp-security", "none"),
            *("--imap", f"{HOST}:{self.imap_port}", "--imap-security", "none"),
        ]

    def inbox(self, address):
        """Each mail by its UID, once nothing is on its way any more."""
        queues = [self.folder / "queue" / name for name in ("incoming", "active")] * 2
        eventually(lambda: not any(os.listdir(queue) for queue in queues), "an empty queue")
        with self._opened(address) as client:
            mails = client.fetch(client.search(), ["BODY.PEEK[]"])
        return {uid: mails[uid][b"BODY[]"] for uid in sorted(mails)}

    def empty_inboxes(self):
        for address in (f"{name}@example.org" for name in PEOPLE):
            uids = list(self.inbox(address))
            with self._opened(address) as client:
                client.delete_messages(uids)
                client.expunge()

    @contextmanager
    def _opened(self, address):
        with IMAPClient(HOST, self.imap_port, ssl=False) as client:
            client.login(address, PASSWORD)
            client.select_folder("INBOX")
            yield client

    def configure(self):
        folder, owner = self.folder, pwd.getpwnam("nobody")
        for name in ("mail", "queue", "postfix"):
            (folder / name).mkdir()
        os.chown(folder / "mail", owner.pw_uid, owner.pw_gid)
        values = {
            "folder": folder,
            "host": HOST,
            "smtp_port": self.smtp_port,
            "imap_port": self.imap_port,
            "password": PASSWORD,
            "uid": owner.pw_uid,
            "gid": owner.pw_gid,
            "mailboxes": ", ".join(f"{name}@example.org={name}/" for name in PEOPLE),
            "forward": f"{FORWARDED}={GONE}",
        }
        for name in ("dovecot.conf", "postfix/main.cf", "postfix/master.cf"):
            configure(folder / name, **values)


def configure(path, **values):
    """From the file of that name in `settings/`, with each `@name@` filled in."""
    text = Path(__file__).with_name("settings").joinpath(path.name).read_text("utf-8")
    for name, value in values.items():
        text = text.replace(f"@{name}@", str(value))
    path.write_text(text, "utf-8")


@contextmanager
def post_system():
    # A short path, since the servers' socket names must fit about 100 characters.
    with tempfile.TemporaryDirectory(prefix="ld", dir="/tmp") as name, ExitStack() as running:
        os.chmod(name, 0o755)
        system = PostSystem(folder := Path(name))
        system.configure()
        dovecot = [DOVECOT, "-F", "-c", folder / "dovecot.conf"]
        running.enter_context(serving(dovecot, system.imap_port, folder / "dovecot.log"))
        postfix = ["/usr/sbin/postfix", "-c", folder / "postfix"]
        subprocess.run([*postfix, "start"], check=True)
        running.callback(subprocess.run, [*postfix, "stop"], check=True)
        yield system
