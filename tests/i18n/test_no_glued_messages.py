"""A message gets its words from a language. In an f-string or `str()` it would get none.

Only types can tell which expressions are messages, so this asks mypy.
"""

import re

import pytest

from tests.helpers import ROOT

build = pytest.importorskip("mypy.build", reason="it comes with the extra `lint`")
nodes = pytest.importorskip("mypy.nodes")

SAMPLE = """
from linedice_cli.i18n import ENGLISH, Message, Text
def glue(message: Message, text: Text | None, many: list[Message]) -> None:
    f"a {message}"
    f"{text:9} and {many}"
    str(text)
    "{}".format(message)
    "%s" % message
    map(str, many)
    f"{ENGLISH(message)} {message.id} {len(many)}"
"""
PRINTERS = ("builtins.str", "builtins.format", "builtins.print", "click.utils.echo")


def turned_into_text(node):
    """mypy reads an f-string as calls of `format`."""
    match node:
        case nodes.CallExpr(callee=nodes.MemberExpr(name="format", expr=nodes.StrExpr())):
            return node.args
        case nodes.CallExpr(callee=nodes.RefExpr(fullname=name)) if name in PRINTERS:
            return node.args
        case nodes.CallExpr(callee=nodes.RefExpr(fullname="builtins.map"), args=[function, *rest]):
            return rest if getattr(function, "fullname", None) in PRINTERS else []
        case nodes.OpExpr(op="%", left=nodes.StrExpr()):
            return [node.right]
    return []


def glued(sources):
    """The file and line of each message that is turned into text without a language."""
    from mypy.find_sources import create_source_list
    from mypy.options import Options
    from mypy.server.subexpr import get_subexpressions

    options = Options()
    options.export_types = options.preserve_asts = options.ignore_missing_imports = True
    options.incremental, options.python_executable = False, None
    result = build.build(
        create_source_list([str(ROOT / "linedice_cli")], options) + sources, options
    )
    found = set()
    for name, state in result.graph.items():
        if name.startswith(("linedice_cli", "sample")):
            for node in get_subexpressions(state.tree):
                for value in turned_into_text(node):
                    kind = str(result.types.get(value))
                    # A message's own argument may be anything, and only its reader knows what.
                    if re.search(r"\blanguages\.Message\b", kind) and "datetime.date" not in kind:
                        found.add(f"{name}:{node.line}")
    return sorted(found)


@pytest.mark.long
def test_no_message_reaches_an_f_string_or_str():
    sample = build.BuildSource("sample.py", "sample", SAMPLE)
    found = [place for place in glued([sample]) if not place.startswith("linedice_cli.i18n.")]
    assert found == [f"sample:{line}" for line in range(4, 10)]
