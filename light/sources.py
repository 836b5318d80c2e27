"""Puts the checkout's source files into the light wheel, without the bundled models."""

from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class Sources(BuildHookInterface):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        root = Path(self.root).parent
        for pattern in ("episodes/**/*.py", "metal/**/*.py", "*/py.typed", "metal/deploy/static/*"):
            for path in root.glob(pattern):
                build_data["force_include"][str(path)] = path.relative_to(root).as_posix()
