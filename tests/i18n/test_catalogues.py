"""Every message that the code names has words in every language, with the right arguments."""

import ast
import datetime
import json
import string
from functools import cache

import jinja2
import pytest
from babel.messages.pofile import read_po

from linedice_cli.i18n import (
    ENGLISH,
    Message,
    known_languages,
    language,
    listed,
    sentences,
)
from tests.helpers import ROOT

PACKAGE = ROOT / "linedice_cli"
# These are looked up by a name that is put together.
BY_CONVENTION = ("help.", "click.")
# No code says these now, but the outbox of an earlier release may hold them.
STORED = {"rounds.your-bye"}


@cache
def calls():
    """Each `Message(...)` in the source: its id, its arguments' names, and its place."""
    found = []
    for path in sorted(PACKAGE.rglob("*.py")):
        for node in ast.walk(ast.parse(path.read_bytes())):
            is_message = isinstance(node, ast.Call) and getattr(node.func, "id", "") == "Message"
            if is_message and node.args and isinstance(node.args[0], ast.Constant):
                names = {keyword.arg for keyword in node.keywords}
                found.append((node.args[0].value, names, f"{path.name}:{node.lineno}"))
    for path in sorted(PACKAGE.glob("templates/**/*.html")):
        for call in jinja2.Environment().parse(path.read_text("utf-8")).find_all(jinja2.nodes.Call):
            if getattr(call.node, "name", "") == "Message":
                names = {keyword.key for keyword in call.kwargs}
                found.append((call.args[0].value, names, f"{path.name}:{call.lineno}"))
    return found


@cache
def catalogue(code):
    """Each id's forms: one, or one for each plural."""
    with (PACKAGE / "i18n" / "catalogues" / f"{code}.po").open("rb") as file:
        entries = [entry for entry in read_po(file) if entry.id]
    assert not any(entry.fuzzy for entry in entries)
    return {
        entry.id[0] if entry.pluralizable else entry.id: entry.string
        if entry.pluralizable
        else (entry.string,)
        for entry in entries
    }


def fields(text):
    return {name for _, name, _, _ in string.Formatter().parse(text) if name is not None}


@pytest.mark.parametrize("code", known_languages())
def test_each_message_has_words_that_use_just_its_arguments(code):
    wrong = []
    for key, names, place in calls():
        forms = catalogue(code).get(key, ("",))
        is_sound = all(form and names - {"count"} <= fields(form) <= names for form in forms)
        if not is_sound or (len(forms) > 1 and "count" not in names):
            wrong.append(f"{place}: {key}")
    assert wrong == []


@pytest.mark.parametrize("code", known_languages())
def test_the_catalogues_hold_the_same_messages(code):
    assert catalogue(code).keys() == catalogue("en").keys()
    for key, forms in catalogue(code).items():
        assert all(forms) and fields(forms[-1]) == fields(catalogue("en")[key][-1]), key


def test_no_message_is_left_over():
    used = {key for key, _, _ in calls()} | STORED
    assert [k for k in catalogue("en") if k not in used and not k.startswith(BY_CONVENTION)] == []


def test_plurals_lists_numbers_and_dates():
    german = language("de")
    assert [ENGLISH(Message("count.games", count=n)) for n in (0, 1, 2)] == [
        "0 games",
        "1 game",
        "2 games",
    ]
    assert german(listed(["a", "b", Message("face.cross")])) == "a, b und Kreuzung"
    assert german(sentences("a.", None, "{b}.")) == "a. {b}."
    time = datetime.datetime(2026, 3, 14, 9, 5, tzinfo=datetime.UTC)
    message = Message("list.or", most=(time.date().isoformat(),), last=time)
    assert german(message) == "2026-03-14 oder Samstag, 14. März 2026, 09:05 Uhr UTC"
    assert german(Message("list.or", most=1.5, last=time.date())) == "1,5 oder 14. März 2026"
    assert Message.restored(json.loads(json.dumps(message.stored()))) == message


def test_what_a_language_lacks_is_said_in_english(monkeypatch):
    monkeypatch.setattr(language("de"), "template", lambda _message: None)
    assert language("de")(Message("face.cross")) == language("xx")(Message("face.cross")) == "cross"


def test_an_unknown_language_names_those_that_exist(run):
    result = run("rules", env={"LINEDICE_LANGUAGE": "fr"}, status=2)
    assert "language.unknown" in result.said and "de and en" in result.stderr
