"""People who write mail, and a post office that carries it between real servers."""

import email
import itertools
import random
import re
from datetime import UTC, datetime
from email import policy
from email.message import EmailMessage
from email.utils import make_msgid
from functools import lru_cache
from pathlib import Path
from urllib.parse import parse_qs, unquote, urlsplit

import pexpect
from lxml import html

from linedice_cli.cli import context
from linedice_cli.games.storage import parse
from tests.helpers import PROGRAM, read
from tests.servers import READING, setup_flags

_FOLDERS = itertools.count()


def address_of(name):
    return f"{name.lower()}@example.org"


def player(name):
    return f"{name} <{address_of(name)}>"


@lru_cache(maxsize=64)
def opened(raw):
    return email.message_from_bytes(raw, policy=READING)


def body_of(raw, kind="plain"):
    return opened(raw).get_body((kind,)).get_content().replace("\r\n", "\n")


def written(sender, text, subject="Re: Line Dice", subtype="plain", **headers):
    message = EmailMessage(policy.SMTP.clone(max_line_length=200))
    message["From"], message["Subject"] = player(sender), subject
    message["Message-ID"] = make_msgid(domain="example.org")
    for name, value in headers.items():
        message[name.replace("_", "-")] = value
    message.set_content(text, subtype=subtype)
    return message.as_bytes()


def quoted(text):
    return "".join(f"> {line}\n" for line in text.splitlines())


def reply(sender, raw, text, *, quote=True, **headers):
    mail = opened(raw)
    below = f"\n\nOn Friday, somebody wrote:\n{quoted(body_of(raw))}" if quote else ""
    subject = f"Re: {mail['Subject']}"
    return written(sender, text + below, subject, In_Reply_To=mail["Message-ID"], **headers)


def links_in(raw):
    return [link.get("href") for link in html.fromstring(body_of(raw, "html")).iter("a")]


def tapped(sender, link):
    """The address that a move's link writes to, and the mail that it writes."""
    parts = urlsplit(link)
    fields = parse_qs(parts.query)
    return unquote(parts.path), written(sender, fields["body"][0], fields["subject"][0])


class PostOffice:
    def __init__(self, imap, smtp, new_user):
        self.imap, self.smtp, self.new_user = imap, smtp, new_user
        self.folders, self.phones = {}, {}
        self.chance = random.Random(5)
        self.is_unreliable = False

    def tool_user(self, name, *more):
        user = self.new_user()
        user.name, user.folder = name, f"box{next(_FOLDERS)}"
        self.imap.admin.create_folder(user.folder)
        self.folders[address_of(name)] = user.folder
        flags = setup_flags(self.imap, self.smtp, user.folder)
        user("setup", "--name", name, "--address", address_of(name), *flags, "--no-test", *more)
        return user

    def put(self, address, raw):
        if address in self.folders:
            arrived = datetime.fromtimestamp(context.now(), UTC)
            self.imap.admin.append(self.folders[address], raw, msg_time=arrived)
        else:
            self.phones.setdefault(address, []).append(raw)

    def deliver(self):
        """When unreliable: in any order, some twice, and some only on a later round."""
        queue, self.smtp.queue = self.smtp.queue, []
        if self.is_unreliable:
            self.chance.shuffle(queue)
            self.smtp.queue += [mail for mail in queue if self.chance.random() < 0.3]
            late = [mail for mail in queue if self.chance.random() < 0.3]
            self.smtp.queue += late
            queue = [mail for mail in queue if mail not in late]
        for address, raw in queue:
            self.put(address, raw)
        return len(queue)

    def letters(self, name):
        """What has come for somebody who has only a phone, since the last look."""
        self.deliver()
        return self.phones.pop(address_of(name), [])

    def answer_on_phone(self, name, answered):
        """Answer each new turn by reply or by link, always with the first legal move."""
        for raw in self.phones.pop(address_of(name), []):
            links, mail = links_in(raw), opened(raw)
            move = links and re.match(r"(\d+)\.(\S+)", body_of(tapped(name, links[0])[1]))
            if not move or move[1] in answered:
                continue
            answered.add(move[1])
            to = (mail["Reply-To"] or mail["From"]).addresses[0].addr_spec
            self.smtp.queue.append(
                self.chance.choice(
                    [
                        (to, reply(name, raw, f"{move[1]}.{move[2]}")),
                        (to, reply(name, raw, move[2].lower(), quote=False)),
                        tapped(name, links_in(raw)[0]),
                    ]
                )
            )


def game_file(user):
    return next(Path(user.home, "games").glob("*.ldn"), None)


def record_of(user):
    return parse(read(game_file(user))) if game_file(user) else None


def take_turn(user, *fetch_flags):
    """`fetch`, and if it is my turn `join --send` or `move --send` with the first legal move."""
    # Mail that overtakes another is held for a while, which counts as a failure.
    assert user("fetch", *fetch_flags, status=None).exit_code in (0, 1)
    record = record_of(user)
    if record and record.next_seat is not None and record.game.name(record.next_seat) == user.name:
        if record.header.is_dealing:
            user("join", record.header.id, "--send")
        else:
            user("move", record.header.id, record.game.legal_moves()[0], "--send")


def play_out(office, users, phones=(), fetch_flags=()):
    """Until all is quiet. Every copy must then be the game that the first legal moves make."""
    answered = {name: set() for name in phones}
    for _ in range(300):
        carried = 0
        for user in users:
            carried += office.deliver()
            take_turn(user, *fetch_flags)
        carried += office.deliver()
        for name in phones:
            office.answer_on_phone(name, answered[name])
        if not carried and not office.smtp.queue:
            break
    expected = record_of(users[0]).game.before(0)
    while not expected.outcome:
        expected.play(expected.legal_moves()[0])
    assert [record_of(user).game.turns for user in users] == [expected.turns] * len(users)
    assert not any("concern.held" in user("games").said for user in users)
    return expected


def moves(user):
    return " ".join(str(turn.entry) for turn in record_of(user).game.turns)


def terminal(user, *arguments):
    command = [f"LINEDICE_HOME={user.home}", *PROGRAM, *arguments]
    return pexpect.spawn("env", command, encoding="utf-8", timeout=60)
