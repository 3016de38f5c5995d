"""`fetch --send` with nothing new, for the referee of a round robin of 120 and of one of 12."""

import os
import time
from pathlib import Path

from linedice_cli.games.storage import GameRef, load
from linedice_cli.notation.compare import position_of
from linedice_cli.store.game_log import GameLog
from linedice_cli.store.mail_log import open_mail_log
from tests import servers

from .tools import LINEDICE, cost_of, is_quick, tell_ratio, workplace

_KINDS = {
    "round by round, in the games folder": ("games/cup", ["--by-round"]),
    "round by round, in a folder of its own": ("cup", ["--by-round"]),
    "all games open at once, in a folder of its own": ("cup", []),
}


def main() -> None:
    sizes, rounds = ((12, 4), 3) if is_quick() else ((120, 12), 11)
    with (
        workplace() as top,
        servers.imap_server("dovecot" if servers.DOVECOT else "pymap") as imap,
        servers.smtp_server(imap.certificates, imap.security) as smtp,
    ):
        for number, (kind, (folder, flags)) in enumerate(_KINDS.items()):
            homes = [top / f"home-{number}-{size}" for size in sizes]
            for home, size in zip(homes, sizes, strict=True):
                imap.admin.create_folder(home.name)
                account = servers.setup_flags(imap, smtp, home.name)
                _run(home, "setup", "--name", "Rita", "--address", "rita@example.org", *account)
                members = [f"Player {seat} <p{seat}@example.org>" for seat in range(size)]
                _run(home, "round-robin", home / folder, *members, "--days", 14, *flags)
                if not flags:
                    _note_as_sent(home / folder)
            # A file that was written a moment ago is read again, whatever the index says.
            time.sleep(3)
            for home in homes * 2:
                _run(home, "fetch", "--send")
            smtp.queue.clear()
            costs = [[_run(home, "fetch", "--send") for home in homes] for _ in range(rounds)]
            assert not smtp.queue
            what = f"{sizes[0]} players / {sizes[1]}, {kind}"
            tell_ratio(what, *zip(*costs, strict=True), "2 or less", "s")


def _note_as_sent(folder: Path) -> None:
    """Writing 14,000 letters would take most of the benchmark's time."""
    now = time.time()
    with open_mail_log(now) as log, log.transaction():
        for path in map(str, folder.glob("*.ldn")):
            record = load(GameRef(path)).record
            row = log.copies.at(str(record.header.id), path)
            assert row
            game = GameLog(log, row, None, is_shared=False)
            for player in record.header.setup.players:
                game.note_has(str(player.address), str(position_of(record)), now)


def _run(home: Path, *arguments: object) -> float:
    os.environ["LINEDICE_HOME"] = str(home)
    return cost_of(LINEDICE, *arguments).processor


if __name__ == "__main__":
    main()
