"""A puzzle's mail, and what is read out of the replies to it."""

import pytest

from linedice_cli.analysis.puzzles.attempts import checked
from linedice_cli.analysis.puzzles.collection import shipped
from linedice_cli.i18n import known_languages, language
from linedice_cli.mail.read.envelope import read_mail
from linedice_cli.mail.read.reply import Situation, meaning_of
from linedice_cli.mail.write.blocks import Choice, Medium
from linedice_cli.mail.write.bodies import plain_body
from linedice_cli.mail.write.letter import Bulletin
from tests.mail.post import written


def entries_in(text, game, code):
    return meaning_of(read_mail(written("Oma", text)), Situation(game, "Oma", code)).entries


@pytest.mark.parametrize("code", known_languages())
@pytest.mark.long
def test_each_button_writes_its_own_move(code):
    for puzzle in shipped():
        game = puzzle.record.game
        bulletin = Bulletin("", language(code), (), position=game, asks_for_a_move=True)
        buttons = [block for block in bulletin.blocks(Medium()) if isinstance(block, Choice)]
        read = [entries_in(button.reply, game, code) for button in buttons]
        assert [checked(game, move) for [move] in read] == list(game.legal_moves()), puzzle.number


@pytest.mark.parametrize("code", known_languages())
@pytest.mark.long
def test_the_mail_itself_with_no_quote_marks_is_no_move(code):
    for puzzle in shipped()[::8]:
        game = puzzle.record.game
        bulletin = Bulletin("", language(code), (puzzle.task,), position=game, asks_for_a_move=True)
        text = plain_body(bulletin.blocks(Medium()), language(code))
        assert entries_in(text, game, code) == entries_in(text, None, code) == []
