"""Every command, in a language whose catalogue has no Latin letter.

Whatever Latin word is left did not come from a catalogue. The language is added as any other
would be: one file, and no code.
"""

import json
import re
import shutil
import string
from pathlib import Path

import pytest
from babel.messages.catalog import Catalog
from babel.messages.pofile import write_po
from lxml import html

from linedice_cli.analysis.reasons import Theme
from linedice_cli.engine.solver import Level
from linedice_cli.i18n import languages
from linedice_cli.mail.transport.providers import PROVIDERS
from tests.i18n.test_catalogues import catalogue
from tests.i18n.tour import ALONE, BY_MAIL, HELP, NAMES, Tour, steps
from tests.mail.post import opened

# Russian by its code, so that its dates have no Latin letter either.
CODE = "ru"
LETTERS = "абцдефгхийклмнопщрстувшжыз"
DISGUISE = str.maketrans(string.ascii_letters, LETTERS + LETTERS.upper())

# What is the same in every language.
NO_TEXT = [
    r"(?s)\[LineDice \d\].*?\[(Next|Winner|Cancelled) [^\]]*\]",
    r"(?m)^    .*\n +\^$",  # the quoted line of a faulty record
    r"Line Dice",
    r"linedice( [a-z-]+)?",
    rf"(?m)^  ({'|'.join(NAMES)})  ",
    r"(?<![\w-])--?[a-z][a-z-]*",
    r"(error|warning)(\[[a-z-]+\])?:",
    r"\[[a-z0-9|]+\]|\[[\d.<=>x]+\]|\[[A-Z]\w+( [^\]]*)?\]",  # choices, ranges and tags
    r"'[^' ]*my games[^']*'|\S*my games\S*|\S*[/@]\S*|[\w-]+\.(ldn|html|svg|eml|zzz)\S*",
    r"\b\w*\d\w*\b|\b[a-f]{4,}\b|\b[A-F]{4,}\b",  # ids, fingerprints and hands
    r"\\[ux][0-9a-f]+",
]
NOTATION = "S X UL UR DL DR U D L R out resign challenge forfeit undo v o"
VALUES = [*Level, *Theme, *PROVIDERS, "svg png gif html points", "de en", CODE]
PEOPLE = "A B C Ann Bob Cy Di Ed Flo Eve Computer player zzz"
ALLOWED = set(re.findall("[A-Za-z]+", " ".join([NOTATION, PEOPLE, *VALUES, "UTC N K"])))


def disguised(text):
    parts = re.split(r"(\{\{|\}\}|\{[^}]*\})", text)
    return "".join(
        part if index % 2 else part.translate(DISGUISE) for index, part in enumerate(parts)
    )


@pytest.fixture(scope="module")
def pseudo_language(tmp_path_factory):
    folder = shutil.copytree(languages.FOLDER, tmp_path_factory.mktemp("i18n") / "catalogues")
    pseudo = Catalog("en", fuzzy=False)
    for key, forms in catalogue("en").items():
        if key in ("format.date", "format.time"):
            forms = (catalogue("de")[key][0].replace("'Uhr'", ""),)
        elif not key.startswith("format."):
            forms = tuple(map(disguised, forms))
        pseudo.add(*((key, forms[0]) if len(forms) == 1 else ((key, key), forms)))
    with open(folder / f"{CODE}.po", "wb") as file:
        write_po(file, pseudo)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(languages, "FOLDER", str(folder))
        languages.known_languages.cache_clear()
        yield CODE
    languages.known_languages.cache_clear()


def latin_words(text, allowed):
    for pattern in NO_TEXT:
        text = re.sub(pattern, " ", text)
    return [word for word in re.findall(r"[A-Za-z]+", text) if word not in allowed]


def words_of_page(data):
    page = html.fromstring(data, parser=html.HTMLParser(encoding="utf-8"))
    texts = page.xpath("//@alt | //@title | //@aria-label | //@placeholder")
    texts += page.xpath("//text()[not(parent::script or parent::style)]")
    for data in page.xpath("//script[@type='application/json']/text()"):
        texts += filter(
            None, (re.sub("<[^>]*>", " ", text) for text in strings_in(json.loads(data)))
        )
    return "\n".join(texts)


def strings_in(value):
    if isinstance(value, str):
        return [value] if " " in value else []
    parts = value.values() if isinstance(value, dict) else value if isinstance(value, list) else ()
    return [text for part in parts for text in strings_in(part)]


def texts_of(tour):
    """Where each text was seen, and the text."""
    yield from tour.printed
    for page in tour.pages:
        yield "<page>", words_of_page(page)
    for mail in map(opened, tour.mails):
        yield "<subject>", mail["Subject"]
        yield "<plain>", mail.get_body(("plain",)).get_content()
        if rich := mail.get_body(("html",)):
            yield "<rich>", words_of_page(rich.get_content().encode())


def untranslated(tour):
    """A command may repeat what was typed."""
    assert tour.surprises == []
    found = {}
    ids = [re.findall(rb'\[Game "(\w+)', path.read_bytes()) for path in Path().rglob("*.ldn")]
    allowed = ALLOWED.union(id.decode() for in_a_file in ids for id in in_a_file)
    for place, text in texts_of(tour):
        if words := latin_words(text, allowed.union(re.findall("[A-Za-z]+", place))):
            found.setdefault(place, {}).update(dict.fromkeys(words))
    return {place: " ".join(words) for place, words in found.items()}


def test_the_tour_runs_every_command():
    run = {
        arguments[0] for status, arguments, _ in steps(ALONE + BY_MAIL.lstrip()) if status in "01"
    }
    assert set(NAMES) - run == set()


def test_an_english_word_would_be_found():
    text = "Анн: Ann wins with 4.DR in g1.ldn\nlinedice move g1.ldn --as Bob"
    assert latin_words(text, ALLOWED) == ["wins", "with", "in"]


def test_the_help(run, pseudo_language):
    assert untranslated(Tour(run, pseudo_language).take(HELP)) == {}


def test_the_commands_that_need_no_mailbox(run, pseudo_language):
    tour = Tour(run, pseudo_language).take(ALONE)
    assert untranslated(tour) == {}
    assert tour.mails and len(tour.pages) == 5


def test_play_by_mail(run, office, pseudo_language):
    tour = Tour(run, pseudo_language, office).take(BY_MAIL)
    assert untranslated(tour) == {}
    assert len(tour.mails) > 5
