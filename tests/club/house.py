"""A referee with a mailbox, and members who have only their phones."""

import re
from pathlib import Path

from linedice_cli.games.storage import parse
from tests.helpers import read
from tests.mail.post import address_of, body_of, links_in, opened, reply, tapped, written
from tests.servers import flags_without_tls

REFEREE = address_of("Rita")


class House:
    def __init__(self, office, members, german=()):
        self.office, self.rita = (
            office,
            office.tool_user("Rita", *flags_without_tls(office.imap, office.smtp)),
        )
        self.last = {}
        self.games = Path(self.rita.home, "games")
        rows = [f"{name},{address_of(name)},{'de' if name in german else ''}" for name in members]
        Path("members.csv").write_bytes("\n".join(["name,address,language", *rows]).encode())
        self.rita("people", "--import", "members.csv")

    def post(self, *mails):
        for raw in mails:
            self.office.put(REFEREE, raw)

    def fetch(self, *flags, status=0):
        """What went out, by its reader's name. `result` is what the referee saw."""
        self.result = self.rita("fetch", "--send", *flags, status=status)
        return self.delivered()

    def delivered(self):
        self.office.deliver()
        phones, self.office.phones = self.office.phones, {}
        out = {address.partition("@")[0].title(): mails for address, mails in phones.items()}
        self.last.update({name: mails[-1] for name, mails in out.items()})
        return out

    def keyed(self, name, text):
        """A reply to the last mail that they got, which brings its key back."""
        return reply(name, self.last[name], text, quote=False)

    def for_rita(self):
        """The text of each note that she has mailed herself."""
        with self.office.imap.connect() as client:
            client.select_folder(self.rita.folder, readonly=True)
            found = client.fetch(client.search(["FROM", REFEREE]), ["BODY.PEEK[]"]).values()
        mails = (one[b"BODY[]"] for one in found)
        return [" ".join(body_of(raw).split()) for raw in mails if b"<bulletin." in raw]

    def desk(self, *mails, status=0):
        self.post(*mails)
        return self.fetch("--club", status=status)

    def answer_to(self, raw):
        """The one mail that goes out, which must be for the sender."""
        [(name, [answer])] = self.desk(raw).items()
        assert address_of(name) in opened(raw)["From"]
        return answer

    def ask(self, name, subject):
        return self.answer_to(written(name, "", subject))

    def says(self, message_id):
        return message_id in self.result.said

    def records(self, folder=None):
        return [parse(read(path)) for path in sorted(Path(folder or self.games).glob("*.ldn"))]

    def lose_mail_log(self):
        lost = list(self.rita.home.rglob("*.sqlite*"))
        assert lost
        for path in lost:
            path.unlink()


def record_in(raw):
    attachments = opened(raw).iter_attachments()
    found = [part.get_content() for part in attachments if part.get_filename().endswith(".ldn")]
    return parse(found[0].decode()) if found else None


def tap(name, raw, words):
    """The mail that the first button writes whose text starts with these words."""
    mails = (tapped(name, link) for link in links_in(raw) if link.startswith("mailto:"))
    to, mail = next(one for one in mails if opened(one[1]).get_content().startswith(words))
    assert to == REFEREE
    return mail


def first_move(name, letter):
    """A tap on the first legal move, or None if the letter does not wait for this member."""
    game = record_in(letter).game
    if game.is_over or game.name() != name:
        return None
    return tap(name, letter, f"{game.number + 1}.{game.legal_moves()[0]}")


def addresses_in(raw):
    """In its headers and all its parts, however they are encoded."""
    texts = []
    for part in opened(raw).walk():
        texts += map(str, part.values())
        if not part.is_multipart() and part.get_content_maintype() != "image":
            texts.append(part.get_payload(decode=True).decode().replace("%40", "@"))
    # The pattern leaves out Message-IDs, which have digits before the @.
    return set(re.findall(r"\b[a-z]+@example\.org", "\n".join(texts)))
