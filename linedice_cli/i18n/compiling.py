"""Catalogues as gettext reads them. A wheel has them compiled; a checkout compiles on demand."""

import io
import os
from contextlib import suppress


def compiled(folder: str, code: str) -> bytes:
    source, target = (os.path.join(folder, f"{code}.{ending}") for ending in ("po", "mo"))
    with suppress(OSError), open(target, "rb") as file:
        made = os.fstat(file.fileno()).st_mtime_ns
        if not os.path.exists(source) or os.stat(source).st_mtime_ns < made:
            return file.read()
    data = _compile(source)
    with suppress(OSError):
        with open(draft := f"{target}.{os.getpid()}", "wb") as output:
            output.write(data)
        os.replace(draft, target)
    return data


def _compile(source: str) -> bytes:
    from babel.messages.mofile import write_mo
    from babel.messages.pofile import read_po

    with open(source, "rb") as file:
        write_mo(output := io.BytesIO(), read_po(file))
    return output.getvalue()
