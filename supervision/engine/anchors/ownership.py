"""Choosing the project's own place from those that a failure names."""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from urllib.parse import unquote

from supervision.engine.anchors.failure import Place

# Gives a place's path inside the repository, or None where it is not there.
Locate = Callable[[Place], str | None]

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


def own_place(places: Sequence[Place], locate: Locate | None) -> Place | None:
    """The project's place that is nearest to the fault. A library's is no place to send an agent."""
    candidates = [replace(place, file=_as_path(place.file)) for place in dict.fromkeys(places)]
    for place in candidates if locate else ():
        if locate and (file := locate(place)) and _is_own(found := replace(place, file=file)):
            return found
    return next(filter(_is_own, candidates), None)


def _is_own(place: Place) -> bool:
    return not place.library and not re.search(_LIBRARY, place.file)


def _as_path(name: str) -> str:
    if name.startswith("file://"):
        name = unquote(name.removeprefix("file://").partition("?")[0])
    return name.strip().replace("\\", "/").removeprefix("./")
