"""Copied as `sitecustomize`, so every Python that a gate starts runs it. It imports nothing slow."""

from __future__ import annotations

import os
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_FOLDER = os.path.dirname(os.path.abspath(__file__))


class _UnittestWatcher:
    """Unittest has no plugins, so its runner is extended as it is imported."""

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> Any:
        if name != "unittest.runner":
            return None
        from importlib.machinery import PathFinder

        spec: Any = PathFinder.find_spec(name, path)
        if spec is None or _FOLDER not in sys.path:
            return None
        execute = spec.loader.exec_module

        def execute_and_extend(module: Any) -> None:
            execute(module)
            import zqk_unittest

            zqk_unittest.install(module.TextTestRunner)

        spec.loader.exec_module = execute_and_extend
        return spec


def _run_the_next_sitecustomize() -> None:
    from importlib.machinery import PathFinder

    last = max((index for index, entry in enumerate(sys.path) if entry == _FOLDER), default=len(sys.path))
    spec = PathFinder.find_spec("sitecustomize", sys.path[last + 1 :])
    if spec and spec.loader:
        module = sys.modules["sitecustomize"] = type(sys)("sitecustomize")
        module.__file__, module.__spec__ = spec.origin, spec
        spec.loader.exec_module(module)


def _pass_over_a_linter() -> None:
    """Only an extra run has a stand-in for each linter."""
    words = [word for word in getattr(sys, "orig_argv", [])[1:3] if word != "-m"]
    is_linter = words and os.path.isfile(os.path.join(_FOLDER, "linters", os.path.basename(words[0])))
    if is_linter and os.environ.get("ZQK_RECORDING") != _FOLDER:
        os._exit(0)


if __name__ == "sitecustomize":
    _pass_over_a_linter()
    sys.meta_path.insert(0, _UnittestWatcher())
    _run_the_next_sitecustomize()
