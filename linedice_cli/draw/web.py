"""HTML from the files in `templates/`, in which whatever is put in stays text."""

import base64
import hashlib
import os
from functools import cache
from html import escape
from typing import TYPE_CHECKING

from ..i18n import ENGLISH, Language, Message
from .text import printable

if TYPE_CHECKING:
    import jinja2

_FOLDER = os.path.join(os.path.dirname(os.path.dirname(os.path.abspath(__file__))), "templates")


def rendered(template: str, language: Language, /, **values: object) -> str:
    """A template may print a `Message`, or make one, and it comes out in `language`.

    A web page extends `page.html`. `asset(name)` is a style sheet or a script as it is.
    """
    return _environment(language).get_template(template).render(values)


@cache
def _environment(language: Language) -> "jinja2.Environment":
    # Loading Jinja takes as long as a whole `move`.
    import jinja2
    from markupsafe import Markup

    def shown(value: object) -> object:
        """Before it is escaped. Nobody's text may turn its line around."""
        if isinstance(value, Markup) or not isinstance(value, Message | str):
            return value
        return "\n".join(map(printable, language(value).split("\n")))

    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(_FOLDER),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        finalize=shown,
        auto_reload=False,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.globals.update(
        language=language, Message=Message, asset=lambda name: Markup(_asset(name))
    )
    environment.filters["sha256"] = _sha256
    return environment


@cache
def _asset(name: str) -> str:
    with open(os.path.join(_FOLDER, name), encoding="utf-8") as file:
        return file.read()


def _sha256(script: str) -> str:
    return base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()


def escaped(text: str) -> str:
    """A user's text as HTML, in which it can neither be markup nor turn its line around."""
    return escape(printable(text))


def web_page(
    title: str, body: str, style: str = "", script: str = "", language: Language = ENGLISH
) -> str:
    """`title` is text and `body` is HTML. The browser may load nothing, and run only `script`."""
    digest = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
    policy = "default-src 'none'; img-src data:; style-src 'unsafe-inline'; "
    policy += f"script-src 'sha256-{digest}'"
    return f"""<!DOCTYPE html>
<html lang="{language.code}"><head><meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="{policy}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<link rel="icon" href="data:,">
<title>{escaped(title)}</title><style>{_asset("page.css")}{style}</style></head>
<body><h1>{escaped(title)}</h1>
{body}
{script and f"<script>{script}</script>"}</body></html>
"""
