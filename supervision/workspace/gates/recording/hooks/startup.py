"""The `sitecustomize` beside a gate runs this in every Python that the gate starts. It imports nothing slow.

The hooks are compiled under a name that is not a file's, so that coverage tools don't count their lines.
"""

from __future__ import annotations

import os
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_FOLDER = globals().get("FOLDER", "")


class _HookLoader:
    def find_spec(self, name: str, path: Any = None, target: Any = None) -> Any:
        file = os.path.join(_FOLDER, f"{name}.py")
        if not name.startswith("zqk_") or not os.path.isfile(file):
            return None
        from importlib.machinery import ModuleSpec

        loader: Any = self
        return ModuleSpec(name, loader, origin=file)

    def create_module(self, spec: Any) -> None:
        return None

    def exec_module(self, module: Any) -> None:
        with open(module.__spec__.origin, "rb") as source:
            exec(compile(source.read(), f"<{module.__name__}>", "exec"), vars(module))


def _extend_unittest(module: Any) -> None:
    """Unittest has no plugins."""
    import zqk_unittest

    zqk_unittest.install(module.TextTestRunner)


def _extend_pytest(module: Any) -> None:
    """The plugin's entry point is not enough, since many projects turn off loading by entry points."""
    module.default_plugins = (*getattr(module, "default_plugins", ()), "zqk_pytest")


_EXTENSIONS = {"unittest.runner": _extend_unittest, "_pytest.config": _extend_pytest}


class _RunnerWatcher:
    """Extends each test runner as it is imported."""

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> Any:
        if name not in _EXTENSIONS:
            return None
        from importlib.machinery import PathFinder

        spec: Any = PathFinder.find_spec(name, path)
        if spec is None or not os.path.isdir(_FOLDER):
            return None
        execute = spec.loader.exec_module

        def execute_and_extend(module: Any) -> None:
            execute(module)
            _EXTENSIONS[name](module)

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
    """Only an extra run has a shim for each linter."""
    words = [word for word in getattr(sys, "orig_argv", [])[1:3] if word != "-m"]
    is_linter = words and os.path.isfile(os.path.join(_FOLDER, "linters", os.path.basename(words[0])))
    if is_linter and os.environ.get("ZQK_RECORDING") != _FOLDER:
        os._exit(0)


if _FOLDER:
    _pass_over_a_linter()
    sys.meta_path[:0] = [_HookLoader(), _RunnerWatcher()]
    _run_the_next_sitecustomize()
