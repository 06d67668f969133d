"""Choosing the project's own place from those that a failure names."""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import Protocol
from urllib.parse import unquote

from supervision.engine.anchors.failure import Location

_MAX_FRAMES = 500
# A source map names the project's own file behind the bundler's scheme, its package and its layer.
_BUNDLER_URL = (
    r"^(?:webpack(?:-internal)?|rspack|turbopack)://(?:@[^/]+/)?[^/]*/(?:\([\w-]+\)/|\[project\]/)?"
)
_LIBRARY = "|".join(
    (
        r"(?:^|/)(?:node_modules|site-packages|dist-packages|vendor|_deps|\.venv|\.tox|\.yarn|gems)/",
        r"/lib(?:64)?/(?:python|pypy)[\d.]*t?/|/lib/(?:ruby|perl5?|gcc|jvm)/|/Python\d+/Lib/",
        r"/pkg/mod/|/\.?cargo/(?:registry|git)/|/rustlib/|^/rustc/|^library/(?:core|std|alloc)/",
        r"^/usr/(?:local/)?(?:include|lib|lib64|libexec|share|bin|go)/|^/lib/|/include/c\+\+/",
        r"^/(?:nix/store|opt/homebrew|Library|Applications)/|(?:^|/)(?:sysdeps|csu|nptl|libsanitizer)/",
        r"^<|^(?:node|ext|bun|deno|https?|jsr|npm):|^internal/.*\.js$|(?:^|/)_testmain\.go$",
    )
)


class Files(Protocol):
    """The repository that the gate ran in."""

    def locate(self, place: Location) -> str | None:
        """The place's path from the root, or None where it is not there."""

    def leads_outside(self, name: str) -> bool: ...


def own_place(places: Sequence[Location], files: Files | None) -> Location | None:
    """The project's place that is nearest to the fault. A library's is no place to send an agent."""
    candidates = [replace(place, file=_as_path(place.file)) for place in dict.fromkeys(places[:_MAX_FRAMES])]
    if files:
        for place in candidates:
            if (file := files.locate(place)) and _is_own(found := replace(place, file=file, library=False)):
                return found
        candidates = [place for place in candidates if not files.leads_outside(place.file)]
    return next(filter(_is_own, candidates), None)


def _is_own(place: Location) -> bool:
    return not place.library and not re.search(_LIBRARY, place.file)


def _as_path(name: str) -> str:
    if name.startswith("file://"):
        name = unquote(name.removeprefix("file://").partition("?")[0])
    name = re.sub(_BUNDLER_URL, "", name)
    return name.strip().replace("\\", "/").removeprefix("./")
