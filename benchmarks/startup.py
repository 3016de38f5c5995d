"""A whole `move` process, beside merely importing its two libraries, in each language."""

import os
import sys
from itertools import product

from linedice_cli import parse_game
from linedice_cli.i18n import known_languages

from .tools import LINEDICE, Cost, cost_of, is_quick, records, tell_ratio, workplace


def main() -> None:
    game = parse_game(next(text for text, dice in records(50) if dice > 20))
    game.undo()
    with workplace(own_home=False) as folder:
        path, player = folder / "game.ldn", ["--as", game.next_player]
        move = [LINEDICE, "move", path, game.legal_moves()[0], *player]
        cost_of(LINEDICE, "setup", "--name", "Ann", "--games-folder", folder)
        path.write_text(game.text())
        _compare("move", move, [LINEDICE, "undo", path])
        # From now on the mail log knows the game, and must be told of each change.
        cost_of(LINEDICE, "send", path, *player, "--eml", folder / "turn.eml")
        _compare("move in a game by mail", move, [LINEDICE, "undo", path, *player])
        # Anything but ASCII loads ftfy.
        path.write_text("Grüße!\n" + path.read_text(encoding="utf-8"), encoding="utf-8")
        _compare("the same with an umlaut", move, [LINEDICE, "undo", path, *player])


def _compare(what: str, move: list[object], undo: list[object]) -> None:
    ours: dict[str, list[Cost]] = {code: [] for code in known_languages()}
    bare = []
    for _ in range(6 if is_quick() else 61):
        for code, costs in ours.items():
            os.environ["LINEDICE_LANGUAGE"] = code
            costs.append(cost_of(*move))
            cost_of(*undo)
        bare.append(cost_of(sys.executable, "-c", "import click, lark"))
    for code, measure in product(ours, ("processor", "clock")):
        # The first run fills the cache.
        moves, imports = ([getattr(c, measure) for c in runs[1:]] for runs in (ours[code], bare))
        title = f"{what}, in {code} / import click, lark: {measure} time"
        tell_ratio(title, moves, imports, "<= 1.5", "s")


if __name__ == "__main__":
    main()
