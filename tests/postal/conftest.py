import pytest

from linedice_cli.games.storage import parse
from tests.club.house import REFEREE, House, tap
from tests.helpers import json_lines, read
from tests.mail.post import body_of, player, reply

HANDS = ("--hand", "5S 5X", "--hand", "5S 5X")


@pytest.fixture
def ann(office):
    """Has sent 1.S to Bob, who has only a phone."""
    user = office.tool_user("Ann")
    user("new", "Ann", player("Bob"), *HANDS)
    user("move", "bob", "S", "--send")
    (user.sent,) = office.letters("Bob")
    return user


class Refereed(House):
    """Rita referees one game, whose letters are in `last`."""

    def start(self, *names, flags=(), hand="5S 5X"):
        names = names or ("Ann", "Bob")
        hands = [word for _ in names for word in ("--hand", hand)]
        self.file = self.games / f"game-{len(self.records())}.ldn"
        self.rita("new", self.file, *names, *hands, "--referee", REFEREE, *flags, "--send")
        return self.delivered()

    @property
    def record(self):
        return parse(read(self.file))

    @property
    def moves(self):
        return " ".join(str(turn.entry) for turn in self.record.game.turns)

    def write(self, name, text, *, status=0, **headers):
        """They reply to their last letter. Returns the text of what then goes out, by reader."""
        self.post(reply(name, self.last[name], text, **headers))
        return self.texts(status=status)

    def press(self, name, words, *, status=0):
        self.post(tap(name, self.last[name], words))
        return self.texts(status=status)

    def texts(self, *flags, status=0):
        out = self.fetch(*flags, status=status)
        return {
            name: " ".join(" ".join(map(body_of, mails)).split()) for name, mails in out.items()
        }

    def history(self):
        return json_lines(self.rita("games", self.file, "--json").stdout)


@pytest.fixture
def club(office, clock):
    return Refereed(office, ["Ann", "Bob", "Cy", "Oma"], german=["Oma"])
