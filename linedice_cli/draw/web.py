"""HTML from the files in `templates/`, in which whatever is put in stays text."""

import base64
import hashlib
import os
from functools import cache
from typing import TYPE_CHECKING

from ..i18n import Language, Message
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
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    return environment


@cache
def _asset(name: str) -> str:
    with open(os.path.join(_FOLDER, name), encoding="utf-8") as file:
        return file.read()


def _sha256(script: str) -> str:
    return base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
