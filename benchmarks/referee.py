"""What a reply costs a referee with 1,000 open games, beside one with 50, on real servers.

One `fetch --send` takes 200 replies at once in the large club. The small one has only 50 games to
be answered, so it is measured both for one such run and over the four that make 200 replies.
"""

import itertools
import random
from pathlib import Path

from linedice_cli.games.creation import GameOptions, new_record, player_from, save_as
from linedice_cli.games.storage import GameRef, load
from tests import servers
from tests.mail.post import opened, reply

from .tools import LINEDICE, cost_of, is_quick, tell_ratio, workplace

_REFEREE = "rita@example.org"
_MEMBERS = [f"M{number} <m{number}@example.org>" for number in range(100)]


class Club:
    """Its games have a time limit, and everybody has had their first letter."""

    def __init__(self, home: Path, games: int, imap: servers.Imap, smtp: servers.Smtp) -> None:
        self._imap, self._smtp, self._mailbox = imap, smtp, home.name
        self._program = ["env", f"LINEDICE_HOME={home}", LINEDICE]
        imap.admin.create_folder(home.name)
        flags = servers.setup_flags(imap, smtp, home.name)
        cost_of(*self._program, "setup", "--name", "Rita", "--address", _REFEREE, *flags)
        chance, self._files = random.Random(1), {}
        for number in range(games):
            # No game ends within the moves that are measured, and all cost the same to draw.
            options = GameOptions(referee=_REFEREE, days=3, hands=("8S 8X", "8S 8X"))
            record = new_record([*map(player_from, chance.sample(_MEMBERS, 2))], options)
            record.header = record.header._replace(id=f"g{number}")
            self._files[f"g{number}"] = path = str(home / "games" / f"g{number}.ldn")
            Path(path).parent.mkdir(exist_ok=True)
            save_as(record, path)
        self._turns = itertools.cycle(self._files)
        self._letters: dict[tuple[str, str], bytes] = {}
        self.fetch()

    def fetch(self) -> float:
        """Returns the processor time."""
        cost = cost_of(*self._program, "fetch", "--send", "--club")
        for address, raw in self._smtp.queue:
            self._letters[opened(raw)["X-LineDice-Position"].partition(".")[0], address] = raw
        self._smtp.queue.clear()
        return cost.processor

    def cost_of_replies(self, count: int) -> float:
        """Each is typed above the quoted letter, and leads to a letter for both players."""
        expected = {}
        for game in itertools.islice(self._turns, count):
            state = load(GameRef(self._files[game])).record.game
            name, address, _ = state.setup.players[state.seat]
            text = f"{state.number + 1}.{'SX'[state.number // 2 % 2]}"
            self._imap.admin.append(self._mailbox, reply(name, self._letters[game, address], text))
            expected[game] = state.number + 1
        before, seconds = self._smtp.messages, self.fetch()
        laid = {game: load(GameRef(self._files[game])).record.game.number for game in expected}
        if laid != expected or self._smtp.messages - before != 2 * count:
            raise SystemExit("not every reply was played and answered")
        return seconds


def main() -> None:
    if not servers.DOVECOT:
        print("referee: skipped, since Dovecot is not installed")
        return
    many, few, replies, rounds = (100, 5, 20, 1) if is_quick() else (1000, 50, 200, 3)
    with (
        workplace() as folder,
        servers.imap_server("dovecot") as imap,
        servers.smtp_server(imap.certificates) as smtp,
    ):
        large = Club(folder / "large", many, imap, smtp)
        in_large, in_small, first_runs, idle = [], [], [], []
        for number in range(rounds):
            small = Club(folder / f"small{number}", few, imap, smtp)
            runs = [small.cost_of_replies(few) for _ in range(replies // few)]
            in_small.append(1000 * sum(runs) / replies)
            first_runs.append(1000 * runs[0] / few)
            in_large.append(1000 * large.cost_of_replies(replies) / replies)
            idle.append((large.fetch(), small.fetch()))
        title = f"a reply, {many:,} open games / {few}"
        tell_ratio(f"{title}, {replies} replies each", in_large, in_small, "<= 1.5", "ms")
        tell_ratio(f"{title}, first moves only", in_large, first_runs, "<= 1.5", "ms")
        least = [min(costs) for costs in zip(*idle, strict=True)]
        print(f"with no new mail, a run takes {least[0]:.2f} and {least[1]:.2f} s")


if __name__ == "__main__":
    main()
