import base64
import hashlib
import re

import jinja2
import pytest

from linedice_cli.draw import web
from linedice_cli.i18n import Message, language

GERMAN = language("de")


def from_text(source, **values):
    return web._environment(GERMAN).from_string(source).render(values)


def test_whatever_is_put_in_stays_text_in_the_readers_language():
    name = '<b onclick="x">\u202eAnn'
    html = from_text(
        '{{ name }}|{{ told }}|{{ Message("face.cross") }}',
        name=name,
        told=Message("story.resigned", name=name),
    )
    safe = "&lt;b onclick=&#34;x&#34;&gt;\\u202eAnn"
    assert html.split("|") == [safe, GERMAN(Message("story.resigned", name=safe)), "Kreuzung"]


def test_a_value_that_was_forgotten_is_a_fault():
    with pytest.raises(jinja2.UndefinedError):
        from_text("{{ title }}")


def test_a_page_may_run_only_its_own_script():
    source = '{% extends "page.html" %}{% set style = "page.css" %}{% set script = "page.css" %}'
    html = from_text(source, title="<")
    (script,) = re.findall(r"<script>(.*)</script>", html, re.S)
    digest = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
    assert f"script-src 'sha256-{digest}'" in html and "<h1>&lt;</h1>" in html
