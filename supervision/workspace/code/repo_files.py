"""Finding, inside a repository and never outside it, the file that a log names."""

import os
from collections import defaultdict
from functools import cached_property
from itertools import takewhile
from operator import eq
from pathlib import Path, PurePosixPath

from supervision.engine.anchors.failure import Location
from supervision.engine.errors import Refused
from supervision.workspace.files.paths import inside

_NOT_SOURCE = {"node_modules", "__pycache__", "site-packages", "venv", "target"}
_MAX_FILES = 200_000


class RepoFiles:
    def __init__(self, root: Path) -> None:
        self._root = root.resolve()

    def inside(self, name: str) -> Path | None:
        """The regular file of that name, unless `..` or a symlink takes it out of the working files."""
        path = self._confined(name)
        return path if path and os.path.isfile(path) else None

    def leads_outside(self, name: str) -> bool:
        return self._confined(name) is None

    def locate(self, place: Location) -> str | None:
        """Its path from the root. A log may give a bare name, or a path from another folder or machine."""
        exact = self.inside(place.file)
        if exact and (not place.package or "/" in place.file):
            return exact.relative_to(self._root).as_posix()
        if place.library:
            return None
        wanted = PurePosixPath(place.package if "/" not in place.file else "", place.file).parts
        namesakes = self._by_name.get(wanted[-1], []) if wanted else []
        fitting = [parts for parts in namesakes if _fits(parts, place.file)]
        scores = [_shared_ending(parts, wanted) for parts in fitting]
        best = [parts for parts, score in zip(fitting, scores, strict=True) if score == max(scores)]
        # Of equals, only a path that the wanted one ends with is certain: a module's root package, say.
        certain = best if len(best) == 1 else [parts for parts in best if len(parts) == max(scores)]
        return "/".join(certain[0]) if certain and self.inside("/".join(certain[0])) else None

    def _confined(self, name: str) -> Path | None:
        try:
            path = inside(self._root, name)
        except Refused:
            return None
        return None if ".git" in path.relative_to(self._root).parts else path

    @cached_property
    def _by_name(self) -> dict[str, list[tuple[str, ...]]]:
        index = defaultdict(list)
        count = 0
        for folder, subfolders, names in os.walk(self._root):
            subfolders[:] = [name for name in subfolders if name not in _NOT_SOURCE and name[0] != "."]
            parts = Path(folder).relative_to(self._root).parts
            for name in names:
                index[name].append((*parts, name))
            if (count := count + len(names)) > _MAX_FILES:
                break
        return index


def _fits(parts: tuple[str, ...], name: str) -> bool:
    """One path must be the end of the other; sharing only a file name is chance."""
    named = tuple(part for part in PurePosixPath(name).parts if part != "..")
    return _shared_ending(parts, named) == min(len(parts), len(named))


def _shared_ending(one: tuple[str, ...], other: tuple[str, ...]) -> int:
    return sum(takewhile(bool, map(eq, reversed(one), reversed(other))))
