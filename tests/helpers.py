"""What many tests need: the cases, games from text, and random games."""

import json
import random
import sys
from pathlib import Path

from linedice_cli.games.creation import GameOptions, new_record
from linedice_cli.games.storage import parse
from linedice_cli.rules.faces import Word
from linedice_cli.rules.game import Player

ROOT = Path(__file__).parent.parent
CASES = ROOT / "tests" / "cases"
EXAMPLES = ROOT / "examples"
PROGRAM = [sys.executable, "-m", "linedice_cli"]
NAMES = ["Ann", "Bob", "Cy", "Di", "Ed", "Flo"]
TWO = '[LineDice 1]\n[Player "Ann"]\n[Player "Bob"]\n'


def game_of(text):
    return parse(text).game


def json_lines(text):
    return [json.loads(line) for line in text.splitlines()]


def read(path):
    return Path(path).read_text(encoding="utf-8")


def random_record(seed, players=2, dice_laid=36, **game_options):
    chance = random.Random(seed)
    record = new_record(
        [Player(name) for name in NAMES[:players]], GameOptions(seed=seed, **game_options)
    )
    while not record.game.is_over and record.game.number < dice_laid:
        record.extend([chance.choice(record.game.legal_moves() or [Word.OUT])])
    return record
