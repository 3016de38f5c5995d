import ast
import graphlib
import re
import subprocess
import sys
from collections import Counter
from functools import cache

import pytest

from tests.helpers import ROOT

PACKAGE = ROOT / "linedice_cli"
# Each may import only from itself and from the rows below.
LAYERS = [
    {"__main__", "__init__"},
    {"cli", "api"},
    {"postal"},
    {"club"},
    {"analysis"},
    {"games"},
    {"mail"},
    {"store"},
    {"seal"},
    {"draw", "engine"},
    {"notation"},
    {"rules"},
    {"errors", "folders", "addresses"},
    {"i18n"},
]
HOMES = {"click": "cli", "lark": "notation", "cryptography": "seal", "PIL": "draw"}


@cache
def modules():
    return {".".join(p.relative_to(ROOT).with_suffix("").parts): p for p in PACKAGE.rglob("*.py")}


def imported_by(path):
    """The whole names of the modules that it imports, whenever it does so."""
    package = path.relative_to(ROOT).parts[:-1]
    for node in ast.walk(ast.parse(path.read_bytes())):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            base = package[: len(package) + 1 - node.level] if node.level else ()
            source = ".".join([*base, *filter(None, [node.module])])
            for alias in node.names:
                names = (f"{source}.{alias.name}", f"{source}.{alias.name}.__init__", source)
                yield next((name for name in names if name in modules()), f"{source}.__init__")


def imports_of(path):
    """The layers and the libraries."""
    return {name.removeprefix("linedice_cli.").partition(".")[0] for name in imported_by(path)}


def test_no_modules_import_each_other_in_a_circle():
    graph = {name: set(imported_by(path)) & modules().keys() for name, path in modules().items()}
    # Any module may ask the package for its version, and the package loads the rest only on demand.
    graph["linedice_cli.__init__"] = set()
    assert len(list(graphlib.TopologicalSorter(graph).static_order())) == len(graph) > 100


def test_no_two_classes_have_one_name():
    trees = (ast.parse(path.read_bytes()) for path in modules().values())
    names = Counter(n.name for tree in trees for n in tree.body if isinstance(n, ast.ClassDef))
    assert [name for name, count in names.items() if count > 1 and name[0] != "_"] == []


def test_the_rules_for_mail_touch_no_file_and_no_clock():
    impure = {"os", "time", "sqlite3", "linedice_cli.store.files", "linedice_cli.store.mail_log"}
    for name in (
        "decide",
        "decisions",
        "record_rules",
        "reply_rules",
        "plans",
        "clocks",
        "requests",
    ):
        (path,) = (PACKAGE / "postal").rglob(f"{name}.py")
        assert not impure.intersection(name.removesuffix(".__init__") for name in imported_by(path))


def test_one_module_writes_mailed_games_and_all_sql_is_in_the_store():
    def holding(pattern, folder):
        return {p.name for p in folder.rglob("*.py") if re.search(pattern, p.read_text("utf-8"))}

    saving = r"storage\.save|\boverwrite\(|\bsave_in\(|\bchange\((self\.)?ref|files\.(re|cr)"
    # `turn` plays my own move, as `move` does.
    assert holding(saving, PACKAGE / "postal") == {"apply.py", "turn.py"}
    assert holding(r"\b(SELECT|INSERT|DELETE) ", PACKAGE) == holding("SELECT ", PACKAGE / "store")


@pytest.mark.parametrize("row", range(len(LAYERS)))
def test_imports_point_one_way(row):
    for path in PACKAGE.rglob("*.py"):
        layer = path.relative_to(PACKAGE).parts[0].removesuffix(".py")
        assert any(layer in names for names in LAYERS)
        if layer in LAYERS[row]:
            forbidden = set().union(*LAYERS[: row + 1]) - {layer}
            # Any layer may ask the package for its version.
            forbidden -= {"__init__"}
            forbidden |= {library for library, home in HOMES.items() if home != layer}
            assert not forbidden.intersection(imports_of(path)), path


def test_help_loads_no_heavy_library():
    script = (
        "import sys; from linedice_cli.cli import linedice\n"
        "linedice(['--help'], standalone_mode=False); print('\\n', *sys.modules)"
    )
    loaded = (
        subprocess.check_output([sys.executable, "-c", script], text=True).splitlines()[-1].split()
    )
    assert not {"lark", "cryptography", "PIL", "lxml", "email", "sqlite3"}.intersection(loaded)
