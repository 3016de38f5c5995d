"""The daily commands with 50 open games, beside the same with 4,950 finished ones around them."""

import os
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

from linedice_cli.addresses import address_key
from linedice_cli.games.storage import parse
from linedice_cli.notation.compare import positions
from linedice_cli.notation.record import GameRecord, write
from linedice_cli.store.db import Event, Handled, Happening
from linedice_cli.store.game_log import GameLog
from linedice_cli.store.mail_log import MailLog, open_mail_log
from tests import servers

from .tools import LINEDICE, cost_of, is_quick, records, tell_ratio, workplace

_ANN = "ann@example.org"
_NEWSLETTER = (
    "From: shop@example.org\r\nSubject: Line Dice and other offers, {0}\r\n"
    "Message-ID: <{0}@example.org>\r\n\r\n" + "Line Dice is on sale.\r\n" * 50
)


def main() -> None:
    open_count, total, rounds = (10, 200, 3) if is_quick() else (50, 5000, 11)
    games = _games_of_ann(total, open_count)
    with (
        workplace() as top,
        servers.imap_server("dovecot" if servers.DOVECOT else "pymap") as imap,
        servers.smtp_server(imap.certificates, imap.security) as smtp,
    ):
        homes = {top / "many": games, top / "few": games[:open_count]}
        for home, held in homes.items():
            imap.admin.create_folder(home.name)
            flags = servers.setup_flags(imap, smtp, home.name)
            _run(home, "setup", "--name", "Ann", "--address", _ANN, *flags)
            _fill(home, held)
        # A file that was written a moment ago is read again, whatever the index says.
        time.sleep(3)
        first = _run(top / "many", "games")
        for home in homes:
            _run(home, "fetch", "--send")

        def put_back(home: Path) -> None:
            (home / "games" / "g0.ldn").write_text(write(games[0]), encoding="utf-8")

        def newsletters(home: Path) -> None:
            for _ in range(10):
                imap.admin.append(home.name, _NEWSLETTER.format(os.urandom(8).hex()))

        compare = partial(_compare, list(homes), rounds, f"{total:,} games / {open_count}")
        compare("games", ["games"])
        compare("fetch --send, nothing new", ["fetch", "--send"])
        compare("fetch, ten newsletters", ["fetch"], newsletters)
        compare("move NAME", ["move", "Opponent 0", games[0].game.legal_moves()[0]], put_back)
        print(f"the first run among {total:,} games, which builds the index, took {first:.1f} s")


def _games_of_ann(total: int, open_count: int) -> list[GameRecord]:
    """She has 200 opponents. In the first games it is her turn."""
    games = []
    for number, (text, _) in enumerate(records(total)):
        record = parse(text)
        setup, other = record.header.setup, number % 200
        ann, opponent = setup.players
        players = (
            ann._replace(name="Ann", address=_ANN),
            opponent._replace(name=f"Opponent {other}", address=f"p{other}@example.org"),
        )
        record.header = record.header._replace(setup=setup._replace(players=players))
        game = GameRecord(record.header)
        dice = (record.game.number - 1) // 2 * 2 if number < open_count else record.game.number
        game.extend(turn.entry for turn in record.game.laid[:dice])
        games.append(game)
    return games


def _fill(home: Path, games: list[GameRecord]) -> None:
    os.environ["LINEDICE_HOME"] = str(home)
    with open_mail_log(time.time()) as log, log.transaction():
        for record in games:
            path = home / "games" / f"{record.header.id}.ldn"
            path.write_text(write(record), encoding="utf-8")
            _note_as_mailed(log, record, path)


def _note_as_mailed(log: MailLog, record: GameRecord, path: Path) -> None:
    """What playing it by mail leaves in the log: a mail for every other move."""
    now, reached = time.time(), [str(position) for position in positions(record)]
    row = log.copies.unsaved(str(record.header.id), str(path), now)
    game = GameLog(log, row, None, is_shared=False)
    state = {"position": reached[-1], "record": write(record), "since": now}
    game.change(is_met=True, is_settled=record.game.is_over, **state)
    address = address_key(str(record.header.setup.players[1].address))
    game.change_reader(address, position=reached[-1], since=now, heard=now)
    for position in reached[2::2]:
        game.note_handled(Handled(0, mail := os.urandom(16).hex(), "taken", None, position))
        game.add(Event(Happening.MOVE, position=position, address=address, mail=mail, time=now))
        game.add(Event(Happening.LETTER, position=position, address=address, time=now))
        log.mailbox.note_fetched(mail)


def _run(home: Path, *arguments: object) -> float:
    return cost_of("env", f"LINEDICE_HOME={home}", LINEDICE, *arguments).processor


def _compare(
    homes: list[Path],
    rounds: int,
    sizes: str,
    title: str,
    arguments: list[object],
    prepare: Callable[[Path], None] = lambda _home: None,
) -> None:
    many, few = [], []
    for _ in range(rounds):
        for home, costs in zip(homes, (many, few), strict=True):
            prepare(home)
            costs.append(_run(home, *arguments))
    tell_ratio(f"{title}, {sizes}: processor time", many, few, "<= 1.5", "s")


if __name__ == "__main__":
    main()
