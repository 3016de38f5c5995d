from pathlib import Path

import pytest

from linedice_cli.draw.screen import trust_of
from linedice_cli.games.folder import GameFolder
from linedice_cli.games.storage import parse
from linedice_cli.i18n import ENGLISH
from linedice_cli.notation.compare import Relation, compare
from linedice_cli.notation.record import write
from linedice_cli.rules.faces import Departure
from linedice_cli.store.settings import Settings
from tests.helpers import EXAMPLES, TWO, read


@pytest.mark.parametrize(
    ("tags", "ruling", "said"),
    [
        ('[awarded "BOB"] [Ruling "Late"]', ("BOB", 1, "Late"), 'for Bob. The reason: "Late".'),
        ('[Void "Rain"]', (None, None, "Rain"), 'does not count. The reason: "Rain".'),
        ('[Void ""] [Awarded "Bob"]', (None, None, ""), "does not count."),
        ('[Awarded "Cy"]', ("Cy", None, ""), "did not play in it."),
    ],
)
def test_a_ruling_is_read_and_told_beside_the_winner(run, tags, ruling, said):
    Path("g.ldn").write_text(text := f'{TWO}{tags} X resign [Winner "Ann"]')
    assert parse(text).ruling == ruling
    (entry,) = GameFolder(Settings()).entries()
    for told in (run("show", "g.ldn").stdout, ENGLISH(entry.state)):
        assert "Ann wins" in told and " ".join(told.split()).endswith(said)
    assert "ruling" not in run("show", "g.ldn", "--at", 1).stdout


@pytest.mark.parametrize("text", ['[Awarded "Bob"] X', '[Ruling "Why"] X resign'])
def test_an_open_game_or_a_reason_alone_is_no_ruling(text):
    assert parse(TWO + text).ruling is None


def test_a_ruling_replaces_the_last_and_breaks_no_seal():
    record = parse(read(EXAMPLES / "sealed.ldn"))
    record.extend([Departure(loser := "Bob", is_forfeit=True)])
    ruled = parse(write(record.with_ruling(None, "Rain", None).with_ruling(loser, None, "Late")))
    assert (ruled.ruling.awarded, ruled.ruling.reason) == (loser, "Late")
    assert compare(record, ruled).relation is Relation.SAME
    assert "ruling" in ENGLISH(trust_of(ruled))
    assert write(ruled.with_ruling(None, None, None)) == write(record)
