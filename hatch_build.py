"""Compile the message catalogues into the wheel."""

import runpy
import tempfile
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class CompileCatalogues(BuildHookInterface):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        if version == "editable":
            return
        package = Path(self.root, "linedice_cli", "i18n")
        compiled = runpy.run_path(str(package / "compiling.py"))["compiled"]
        self._scratch = tempfile.TemporaryDirectory()
        for code in (path.stem for path in package.glob("catalogues/*.po")):
            path = Path(self._scratch.name, f"{code}.mo")
            path.write_bytes(compiled(str(package / "catalogues"), code))
            build_data["force_include"][str(path)] = f"linedice_cli/i18n/catalogues/{path.name}"
