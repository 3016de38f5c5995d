"""Each way of installing must give a program that runs away from the checkout."""

import os
import shutil
import subprocess
import sys

import pytest

from linedice_cli import __version__
from linedice_cli.i18n import known_languages
from tests.helpers import EXAMPLES, PROGRAM, ROOT


def call(*command, **options):
    return subprocess.run(command, check=True, capture_output=True, text=True, **options).stdout


def data_files(root):
    package = root / "linedice_cli"
    paths = (path for path in package.rglob("*.*") if path.suffix not in (".py", ".pyc", ".po"))
    return {path.relative_to(package).as_posix() for path in paths if ".mo." not in path.name}


@pytest.mark.parametrize("way", ["wheel from the sdist", "git"])
@pytest.mark.long
def test_an_install_runs_outside_the_checkout(tmp_path, way):
    if way == "git":
        if not (ROOT / ".git").exists() or not shutil.which("git"):
            pytest.skip("not a git clone")
        source = f"git+{ROOT.as_uri()}"
    else:
        call(sys.executable, "-m", "build", "--no-isolation", "--outdir", tmp_path, ROOT)
        (source,) = tmp_path.glob("*.whl")
    site = tmp_path / "site"
    install = ["install", "--no-deps", "--no-index", "--no-build-isolation", "--target", site]
    call(sys.executable, "-m", "pip", *install, source)

    environment = os.environ | {"PYTHONPATH": str(site), "LINEDICE_HOME": str(tmp_path / "home")}
    away = {"cwd": tmp_path, "env": environment}
    where = call(sys.executable, "-c", "import linedice_cli; print(linedice_cli.__file__)", **away)
    assert where.startswith(str(site))
    assert "[?]" in call(site / "bin" / "linedice", "show", EXAMPLES / "rulebook.ldn", **away)
    if way != "git":
        # Word lists, puzzles and the like, with each catalogue compiled.
        wanted = data_files(ROOT) | {f"i18n/catalogues/{code}.mo" for code in known_languages()}
        assert wanted <= data_files(site)


def test_version_and_completion(tmp_path):
    assert call(*PROGRAM, "--version", cwd=tmp_path) == f"linedice {__version__}\n"
    words = {"_LINEDICE_COMPLETE": "bash_complete", "COMP_WORDS": "linedice mo", "COMP_CWORD": "1"}
    assert call(*PROGRAM, env=os.environ | words).split() == ["plain,moves", "plain,move"]
