"""Catalogues as gettext reads them. A wheel has them compiled; a checkout compiles on demand."""

import io
import os
from contextlib import suppress
from typing import Any


def compiled(folder: str, code: str) -> bytes:
    target = os.path.join(folder, f"{code}.mo")
    with suppress(OSError), open(target, "rb") as file:
        made = os.fstat(file.fileno()).st_mtime_ns
        if all(os.stat(source).st_mtime_ns < made for source in _sources(folder, code)):
            return file.read()
    from babel.messages.mofile import write_mo

    write_mo(buffer := io.BytesIO(), catalogue(folder, code))
    with suppress(OSError):
        with open(draft := f"{target}.{os.getpid()}", "wb") as output:
            output.write(buffer.getvalue())
        os.replace(draft, target)
    return buffer.getvalue()


def catalogue(folder: str, code: str) -> Any:
    """`en.po`, and over it each `en.NAME.po`, in which an empty text removes the message."""
    from babel.messages.pofile import read_po

    parts = []
    for source in _sources(folder, code):
        with open(source, "rb") as file:
            parts.append(read_po(file))
    for message in (message for part in parts[1:] for message in part if message.id):
        parts[0].delete(message.id)
        if any(message.string or ""):
            parts[0][message.id] = message
    return parts[0]


def _sources(folder: str, code: str) -> list[str]:
    names = (n for n in os.listdir(folder) if n.startswith(f"{code}.") and n.endswith(".po"))
    return [os.path.join(folder, name) for name in sorted(names, key=lambda n: (n.count("."), n))]
