import shutil
import subprocess
import sys

from linedice_cli.i18n import known_languages, words
from tests.helpers import ROOT

FRENCH = """
up = haut
down = bas
left = gauche
right = droite
up-letter = h
down-letter = b
left-letter = g
right-letter = d
to = à
filler = en
i = je
play = joue
second-thoughts = oups
"""
SCRIPT = """
import sys
from linedice_cli.i18n import words
words.FOLDER = sys.argv[1]
from tests.mail.read.reading import played
print([played(text, "fr") for text in ("Je joue en bas a gauche.", "8.HG", "8.BG\\nOups")])
"""


def test_each_language_has_a_list_and_only_known_kinds():
    lists = words.word_lists()
    letters = {f"{way}-letter" for way in ("up", "down", "left", "right")}
    assert set(known_languages()) <= set(lists)
    assert all(set(kinds) <= set(lists["en"]) | letters for kinds in lists.values())


def test_a_languages_initials_never_replace_the_notations():
    assert words.own_curve_letters("de") == {"OL": "UL", "OR": "UR", "UL": "DL", "UR": "DR"}
    assert words.curve_letters() == {"OL": "UL", "OR": "UR"}


def test_a_third_language_needs_only_its_list(tmp_path):
    folder = shutil.copytree(words.FOLDER, tmp_path / "words")
    (folder / "fr.txt").write_text(FRENCH, encoding="utf-8")
    printed = subprocess.check_output([sys.executable, "-c", SCRIPT, folder], cwd=ROOT, text=True)
    assert printed.strip() == "['DL', '8.UL', '']"
