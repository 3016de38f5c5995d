"""My signing key, my secrets for deals and reply keys, and the opponents' keys that I know."""

import json
import os
import re
import secrets
from contextlib import AbstractContextManager, suppress
from itertools import count
from typing import Any, TypeGuard

from .. import folders
from ..errors import FileError, SealError
from ..i18n import Message
from . import files

KEYS_VERSION = 1
_KEY_BYTES = 32


def keys_folder() -> str:
    return os.path.join(folders.data_folder(), "keys")


def key_path() -> str:
    return os.path.join(keys_folder(), "my-key.json")


def deal_path(game_id: str) -> str:
    # In hex, since two ids may differ only in case and some file systems ignore case.
    return os.path.join(keys_folder(), f"deal-{game_id.encode().hex()}.json")


def reply_secret_path() -> str:
    return os.path.join(keys_folder(), "reply-secret.json")


def my_key() -> str | None:
    """The private key in hex, if there is one."""
    return _secret_at(key_path())


def my_key_or_a_new_one() -> str:
    return _secret_or_a_new_one(key_path())


def reply_secret(*, create: bool) -> bytes | None:
    """What reply keys are made from. Its loss costs only confirmations, so damage stops nothing."""
    path = reply_secret_path()
    with suppress(OSError, FileError):
        try:
            secret = _secret_or_a_new_one(path) if create else _secret_at(path)
        except SealError:
            _set_aside(path)
            secret = _secret_or_a_new_one(path)
        return bytes.fromhex(secret) if secret else None
    return None


def _secret_at(path: str) -> str | None:
    if not os.path.exists(path):
        return None
    key = _read(path).get("key")
    if not _is_key(key):
        raise _damaged(path)
    return key


def _secret_or_a_new_one(path: str) -> str:
    if not os.path.exists(path):
        files.make_folder(keys_folder(), private=True)
        files.create(path, _encoded({"key": secrets.token_hex(_KEY_BYTES)}), private=True)
    key = _secret_at(path)
    if key is None:
        raise FileError(Message("keys.cannot-create")).in_file(path)
    return key


def _set_aside(path: str) -> str:
    names = (f"{path}.damaged-{number}" for number in count(1))
    aside = next(name for name in names if not os.path.lexists(name))
    files.patiently(os.rename, path, aside)
    return aside


def keys_locked() -> AbstractContextManager[None]:
    """Held around reading and then writing a deal or the known keys."""
    return files.locked_folder(keys_folder())


def load_deal(game_id: str) -> dict[str, str]:
    path = deal_path(game_id)
    found = _read(path).get("deal") if os.path.exists(path) else {}
    if not isinstance(found, dict) or not all(isinstance(text, str) for text in found.values()):
        raise _damaged(path)
    return found


def save_deal(game_id: str, notes: dict[str, str]) -> None:
    files.replace(deal_path(game_id), [_encoded({"deal": notes})], private=True)


def known_keys() -> dict[str, str]:
    """Each opponent's public key, by address or name. Of a damaged file, what is still sound."""
    return _known()[0]


def remember_keys(keys: dict[str, str]) -> None:
    """A damaged file is left for `set_aside_damaged`, so that its loss is never silent."""
    if keys:
        with keys_locked():
            known, is_sound = _known()
            if is_sound:
                _save_known(known | keys)


def set_aside_damaged() -> Message | None:
    """Move a damaged `known-keys.json` out of the way, keep its sound part, and say so."""
    if _known()[1]:
        return None
    path = _known_path()
    try:
        with keys_locked():
            known, is_sound = _known()
            if is_sound:
                return None
            aside = _set_aside(path)
            _save_known(known)
    except (OSError, FileError):
        return Message("keys.known-unusable", path=path)
    return Message("keys.known-set-aside", aside=aside)


def _known() -> tuple[dict[str, str], bool]:
    """The entries that are sound, and whether all is."""
    path = _known_path()
    if not os.path.lexists(path):
        return {}, True
    found = None
    with suppress(FileError, SealError):
        found = _read(path).get("keys") if os.path.isfile(path) else None
    if not isinstance(found, dict):
        return {}, False
    sound = {owner: key for owner, key in found.items() if _is_key(key)}
    return sound, len(sound) == len(found)


def _save_known(keys: dict[str, str]) -> None:
    files.replace(_known_path(), [_encoded({"keys": keys})], private=True)


def _is_key(value: object) -> TypeGuard[str]:
    return isinstance(value, str) and re.fullmatch("[0-9a-f]{64}", value) is not None


def _known_path() -> str:
    return os.path.join(keys_folder(), "known-keys.json")


def _encoded(data: dict[str, Any]) -> bytes:
    return json.dumps({"version": KEYS_VERSION} | data, indent=2).encode() + b"\n"


def _read(path: str) -> dict[str, Any]:
    with files.opened(path) as file:
        try:
            data = json.load(file)
        except (ValueError, RecursionError):
            data = None
    if not isinstance(data, dict) or data.get("version") != KEYS_VERSION:
        raise _damaged(path)
    return data


def _damaged(path: str) -> SealError:
    return SealError(Message("keys.damaged", path=path))
