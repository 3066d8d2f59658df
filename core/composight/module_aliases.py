"""Lets a module be imported by the path that it had in an earlier release."""

import importlib
import sys
from collections.abc import Mapping
from importlib.abc import Loader, MetaPathFinder
from importlib.machinery import ModuleSpec
from types import ModuleType


def alias_modules(package: str, moved: Mapping[str, str]) -> None:
    """`moved` maps old paths to new ones, both inside `package`. Nothing is imported yet."""
    aliases = {f"{package}.{old}": f"{package}.{new}" for old, new in moved.items()}
    sys.meta_path.insert(0, _Aliases(aliases))


class _Aliases(MetaPathFinder, Loader):
    def __init__(self, aliases: Mapping[str, str]) -> None:
        self._aliases = aliases

    def find_spec(self, fullname: str, path: object, target: object = None) -> ModuleSpec | None:
        return ModuleSpec(fullname, self) if fullname in self._aliases else None

    def exec_module(self, module: ModuleType) -> None:
        # The importer hands out whatever it then finds under the name.
        sys.modules[module.__name__] = importlib.import_module(self._aliases[module.__name__])
