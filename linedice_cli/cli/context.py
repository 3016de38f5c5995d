"""Who is running this command: their settings, their language and who they play as."""

import os
import re
import sys
import time
from contextlib import suppress
from typing import TYPE_CHECKING, Any

import click

from ..errors import FileError, UsageError
from ..i18n import Language, Message, known_languages, listed
from ..i18n import language as language_by_code

if TYPE_CHECKING:
    from ..games.names import Me
    from ..postal.game import Caller
    from ..store.settings import Settings


LANGUAGE_VARIABLE = "LINEDICE_LANGUAGE"
_MAC_PREFERENCES = "~/Library/Preferences/.GlobalPreferences.plist"


def settings() -> "Settings":
    """Read once. Damaged ones count as empty, so that they stop no game."""
    return _loaded()[0]


def settings_fault() -> FileError | None:
    return _loaded()[1]


def me(acting_as: str | None = None) -> "Me":
    from ..games.names import Me

    return Me(settings().name, settings().addresses, acting_as)


def language() -> Language:
    """The chosen language, else the system's; but English for a script that has chosen none."""
    chosen = _known(os.environ.get(LANGUAGE_VARIABLE)) or _known(settings().language)
    if chosen or not sys.stdout.isatty():
        return language_by_code(chosen or "en")
    if "system language" not in (cache := _cache()):
        cache["system language"] = language_by_code(_known(system_language_code()) or "en")
    found: Language = cache["system language"]
    return found


def checked_language(code: str) -> str:
    """The code of its catalogue: `de` for `DE` or `de_AT.UTF-8`."""
    if known := _known(code):
        return known
    raise UsageError(_unknown(code))


def unknown_language_in_variable() -> UsageError | None:
    code = os.environ.get(LANGUAGE_VARIABLE)
    return (
        UsageError(_unknown(code)).in_file(LANGUAGE_VARIABLE) if code and not _known(code) else None
    )


def unknown_language_in_settings() -> Message | None:
    code = settings().language
    if not code or _known(code):
        return None
    return Message("cli.unknown-language-in-settings", fault=_unknown(code), code=language().code)


def forget_settings() -> None:
    """For a command that has changed them."""
    _cache().pop("settings", None)


def _unknown(code: str) -> Message:
    return Message("language.unknown", code=code, known=listed(known_languages()))


def _known(code: str | None) -> str | None:
    if not code:
        return None
    codes = {known.lower(): known for known in known_languages()}
    locale = code.strip().lower().replace("-", "_").partition(".")[0].partition("@")[0]
    return codes.get(locale) or codes.get(locale.partition("_")[0])


def _cache() -> dict[str, Any]:
    """It lasts as long as the command runs."""
    context = click.get_current_context(silent=True)
    return context.meta if context else {}


def _loaded() -> tuple["Settings", FileError | None]:
    from ..store.settings import Settings, load_settings

    cache = _cache()
    if "settings" not in cache:
        try:
            cache["settings"] = load_settings(), None
        except FileError as error:
            cache["settings"] = Settings(), error
    loaded: tuple[Settings, FileError | None] = cache["settings"]
    return loaded


def system_language_code() -> str:
    """The computer's own, such as `de`, even if it has no catalogue. `en` if nothing tells."""
    variables = ("LC_ALL", "LC_MESSAGES", "LANG")
    name = next(filter(None, map(os.environ.get, variables)), "")
    if sys.platform == "win32":
        name = name or _windows_language()
    elif sys.platform == "darwin":
        # Terminal sets LANG from the region, or leaves it out, so only the other two are choices.
        name = name if any(map(os.environ.get, variables[:2])) else _mac_language() or name
    elif _code_of(name):
        # As in gettext, LANGUAGE comes first, unless the locale is C.
        name = os.environ.get("LANGUAGE") or name
    return _code_of(name) or "en"


def _code_of(name: str) -> str | None:
    found = re.match(r"([a-z]{2,3})(?![a-z])", name.lower())
    return found[1] if found else None


def _windows_language() -> str:
    """That of the menus. The locale only says how dates and numbers are written."""
    if sys.platform != "win32":
        return ""
    import ctypes
    import locale

    return locale.windows_locale.get(ctypes.windll.kernel32.GetUserDefaultUILanguage(), "")


def _mac_language() -> str:
    import plistlib

    # A damaged list can raise errors of many kinds, and a language is not worth any of them.
    with suppress(Exception), open(os.path.expanduser(_MAC_PREFERENCES), "rb") as file:
        return str(plistlib.load(file)["AppleLanguages"][0])
    return ""


def now() -> float:
    return time.time()


def caller(acting_as: str | None = None, into: str | None = None) -> "Caller":
    from ..postal.game import Caller

    return Caller(settings(), language(), now, acting_as, into)
