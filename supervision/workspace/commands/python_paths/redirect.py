"""Points an interpreter's editable installs at a worktree, as it starts.

This source is copied and run by the project's own Python, which may be as old as 3.7. It imports
nothing of ZQK's, and nothing slow.
"""

from __future__ import annotations

import os
import sys


class Move:
    """Maps a path in the checkout to the worktree. `names` are the worktree's top-level entries."""

    def __init__(self, checkout: str, worktree: str, names: list[str]) -> None:
        self.checkout = checkout
        self.worktree = worktree
        self.names = names

    def __call__(self, path: str) -> str:
        if not os.path.isabs(path):
            return path
        real = os.path.realpath(path)
        if real == self.checkout:
            return self.worktree
        if not real.startswith(self.checkout + os.sep) or (real + os.sep).startswith(self.worktree + os.sep):
            return path
        parts = real[len(self.checkout) + 1 :].split(os.sep)
        moved = os.path.join(self.worktree, *parts)
        is_ours = parts[0] in self.names or (parts[0] + ".py") in self.names
        is_installed = "site-packages" in parts or real.startswith(sys.base_prefix + os.sep + "lib" + os.sep)
        is_bare_submodule = os.path.isdir(moved) and not os.listdir(moved)
        return moved if is_ours and not is_installed and not is_bare_submodule else path


def redirect(move: Move) -> None:
    before = [source for entry in sys.path for source in _sources_of(entry)]
    sys.path[:] = dict.fromkeys(map(move, before))
    left = [entry for entry in before if entry not in sys.path]
    if left:
        sys.meta_path.append(_MetadataLeftBehind(left))
    for finder in sys.meta_path:
        module = sys.modules.get(getattr(finder, "__module__", ""))
        if module and "editable" in module.__name__:
            # setuptools, hatch, pdm and scikit-build each keep a dict from module names to paths.
            for name, table in [*vars(module).items(), *getattr(finder, "__dict__", {}).items()]:
                if isinstance(table, dict) and not name.startswith("__"):
                    table.update({key: _moved(value, move) for key, value in table.items()})


def run_next_sitecustomize() -> None:
    """Run the one that this file hides, if there is one."""
    from importlib.machinery import PathFinder

    here = os.path.dirname(__file__)
    later = sys.path[sys.path.index(here) + 1 :] if here in sys.path else []
    spec = PathFinder.find_spec("sitecustomize", later)
    if spec and spec.loader:
        module = sys.modules["sitecustomize"] = type(sys)("sitecustomize")
        module.__file__, module.__spec__ = spec.origin, spec
        spec.loader.exec_module(module)


def _moved(value: object, move: Move) -> object:
    if isinstance(value, list):
        return [_moved(item, move) for item in value]
    return move(value) if isinstance(value, str) else value


def _sources_of(entry: str) -> list[str]:
    """The folders behind the tree of links that setuptools' strict mode makes; otherwise the entry."""
    if not os.path.basename(entry).startswith("__editable__."):
        return [entry]
    roots = set()
    for folder, _, files in os.walk(entry):
        for link in (os.path.join(folder, name) for name in files):
            real, relative = os.path.realpath(link), link[len(entry) :]
            if os.path.islink(link) and real.endswith(relative):
                roots.add(real[: -len(relative)])
    return sorted(roots) or [entry]


class _MetadataLeftBehind:
    """`setup.py develop` keeps the version and entry points beside the source, in an ignored folder."""

    def __init__(self, folders: list[str]) -> None:
        self._folders = folders

    def find_spec(self, *_: object, **__: object) -> None:
        return None

    def find_distributions(self, context: object = None) -> object:
        from importlib import metadata

        if getattr(context, "path", sys.path) is not sys.path:
            return ()
        ours = metadata.DistributionFinder.Context(name=getattr(context, "name", None), path=self._folders)
        return metadata.MetadataPathFinder.find_distributions(ours)
