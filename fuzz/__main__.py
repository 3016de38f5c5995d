"""Fuzz a reader with atheris: `python -m fuzz records|mail|members CORPUS [libFuzzer's flags]`."""

import os
import sys
import tempfile
from pathlib import Path

import atheris

with atheris.instrument_imports(include=["linedice_cli", "email"]):
    import linedice_cli.notation.diagnosis
    import linedice_cli.seal.verify  # noqa: F401  Imported late by the product, so named here.

    from tests import exercise, helpers

if __name__ == "__main__":
    kind, corpus, *flags = sys.argv[1:]
    here = Path(__file__).parent
    seeds = [helpers.CASES / "named", helpers.CASES / "typed", helpers.EXAMPLES]
    target = exercise.read_as_records
    if kind == "mail":
        seeds, target = [helpers.CASES / "mail", here / "mail"], exercise.read_as_mail
    elif kind == "members":
        seeds, target = [here / "members"], exercise.read_as_members
    os.makedirs(corpus, exist_ok=True)
    os.environ["LINEDICE_HOME"] = tempfile.mkdtemp()
    defaults = ["-max_total_time=600", "-max_len=4096", "-timeout=5", f"-dict={here}/words.dict"]
    atheris.Setup([sys.argv[0], *defaults, *flags, corpus, *map(str, seeds)], target)
    atheris.Fuzz()
