"""Messages, and the languages that put them into words."""

import gettext
import io
import os
from collections.abc import Iterable
from functools import cache, cached_property
from typing import TYPE_CHECKING, Any, Union

from .compiling import compiled

if TYPE_CHECKING:
    import datetime


# A message is an id and its arguments. It gets its words only when it meets its reader.


Argument = Union[str, int, float, "Message", "datetime.date", tuple["Text", ...]]
"""A string is shown as it is, and a tuple with commas between its parts."""


class Message:
    """The argument `count`, if there is one, chooses the plural form."""

    __slots__ = ("arguments", "id")

    def __init__(self, id: str, /, **arguments: Argument) -> None:
        self.id = id
        self.arguments = arguments

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Message) and (self.id, self.arguments) == (
            other.id,
            other.arguments,
        )

    def __hash__(self) -> int:
        return hash((self.id, *sorted(self.arguments)))

    def __repr__(self) -> str:
        return f"Message({self.id!r}, **{self.arguments!r})"

    def stored(self) -> dict[str, Any]:
        """As data for JSON. An id that has been stored must stay in the catalogues."""
        return {"id": self.id, "with": {k: _stored(v) for k, v in self.arguments.items()}}

    @classmethod
    def restored(cls, stored: dict[str, Any]) -> "Message":
        return cls(str(stored["id"]), **{k: _restored(v) for k, v in stored["with"].items()})


Text = Message | str
"""A string is somebody's own text, a name or a command, and the same in every language."""


def listed(parts: Iterable[Text], *, either: bool = False) -> Text:
    """`a, b and c`, or with `either` `a, b or c`."""
    *most, last = list(parts) or [""]
    if not most:
        return last
    if either:
        return Message("list.or", most=tuple(most), last=last)
    return Message("list.and", most=tuple(most), last=last)


def sentences(*parts: Text | None) -> Text:
    """Whole sentences one after another. What is empty or None is left out."""
    first, *rest = [part for part in parts if part] or [""]
    return Message("list.sentences", first=first, rest=sentences(*rest)) if rest else first


def _stored(value: Argument) -> Any:
    if isinstance(value, Message):
        return value.stored()
    if isinstance(value, tuple):
        return [_stored(part) for part in value]
    return value if isinstance(value, str | int | float) else {"time": value.isoformat()}


def _restored(stored: Any) -> Any:
    if isinstance(stored, list):
        return tuple(map(_restored, stored))
    if not isinstance(stored, dict):
        return stored
    if "time" in stored:
        import datetime

        kind = datetime.datetime if "T" in stored["time"] else datetime.date
        return kind.fromisoformat(stored["time"])
    return Message.restored(stored)


# Messages into words. No language is global, since one run writes to several people.


FOLDER = os.path.join(os.path.dirname(os.path.abspath(__file__)), "catalogues")


class Language:
    """Call it on a message to get the words. What its catalogue lacks is said in English."""

    def __init__(self, code: str) -> None:
        self.code = code

    def __repr__(self) -> str:
        return f"language({self.code!r})"

    def __reduce__(self) -> tuple[Any, ...]:
        return language, (self.code,)

    def __call__(self, text: Text) -> str:
        if isinstance(text, str):
            return text
        arguments = {name: self._argument(value) for name, value in text.arguments.items()}
        for source in (self, ENGLISH):
            if template := source.template(text):
                try:
                    return template.format_map(arguments)
                except (LookupError, ValueError):
                    continue
        return text.id

    def template(self, message: Message) -> str | None:
        """The catalogue's text, with the arguments' names still in it."""
        key, count = message.id, message.arguments.get("count")
        found = self._catalogue.ngettext(key, key, count) if isinstance(count, int) else key
        found = self._catalogue.gettext(key) if found == key else found
        return None if found == key else found

    @cached_property
    def _catalogue(self) -> gettext.GNUTranslations:
        return gettext.GNUTranslations(io.BytesIO(compiled(FOLDER, self.code)))

    def _argument(self, value: Argument) -> object:
        if isinstance(value, Message | str):
            return self(value)
        if isinstance(value, tuple):
            return ", ".join(map(self, value))
        if isinstance(value, int | float):
            return _Number(value, self)
        from babel.dates import format_date, format_datetime

        if hasattr(value, "hour"):
            zone = value.strftime("%Z")
            return (
                f"{format_datetime(value, self(Message('format.time')), locale=self.code)} {zone}"
            )
        return format_date(value, self(Message("format.date")), locale=self.code)


class _Number:
    """Takes Python's format specifications, and writes the language's own marks."""

    def __init__(self, value: float, language: Language) -> None:
        self._value, self._language = value, language

    def __format__(self, specification: str) -> str:
        text = format(self._value, specification)
        if text.isdigit():
            return text
        marks = self._language(Message("format.thousands-and-decimal-mark"))
        return text.translate({ord(","): marks[0], ord("."): marks[-1]})


@cache
def known_languages() -> tuple[str, ...]:
    names = (name for name in os.listdir(FOLDER) if name.endswith((".po", ".mo")))
    return tuple(sorted({name.partition(".")[0] for name in names}))


@cache
def language(code: str) -> Language:
    """English for a code that has no catalogue."""
    return Language(code) if code == "en" or code in known_languages() else language("en")


ENGLISH = language("en")
