import re

import pytest

from benchmarks import strategy
from benchmarks.ideas import favourites
from docs.write_strategy_pictures import CHOICE_AFTER, FOLDER
from linedice_cli.engine.board import Position
from linedice_cli.engine.solver import Result
from tests.engine.plain import plain_results
from tests.helpers import ROOT, game_of, read

GUIDES = [ROOT / "docs" / "strategy.md", ROOT / "docs" / "de" / "strategie.md"]


@pytest.mark.parametrize(("name", "die"), CHOICE_AFTER.items())
def test_in_each_example_the_idea_finds_the_one_winning_move(name, die):
    whole = game_of(read(FOLDER / f"{name}.ldn"))
    game, laid = whole.after_die(die), whole.laid[die].entry
    results = plain_results(game)
    assert len(results) > 1
    assert [move for move, result in results.items() if result is Result.WIN] == [laid]
    idea = strategy.PLAYERS["keep a spread" if name == "spread" else name.replace("-", " ")]
    assert [way.move for way in favourites(Position.of(game), idea)] == [laid]
    assert whole.outcome.winner == game.seat


@pytest.mark.parametrize("guide", GUIDES, ids=lambda guide: guide.name)
def test_a_guide_shows_every_picture_and_its_links_lead_somewhere(guide):
    links = {(guide.parent / link).resolve() for link in re.findall(r"\]\((.*?)\)", read(guide))}
    assert all(link.exists() for link in links)
    assert {*FOLDER.resolve().glob("*.png"), *FOLDER.resolve().glob("*.gif")} <= links


def test_both_languages_give_the_same_figures():
    english, german = (re.findall(r"(\d+) ?%(?: ± (\d+))?", read(guide)) for guide in GUIDES)
    assert len(english) > 40
    assert english == german


def test_a_share_comes_with_its_margin():
    assert strategy.share_of([True, False] * 200) == "50.0% +- 4.9 of 400"
