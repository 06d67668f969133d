"""Dependencies by path that lie outside the repository, such as `../maths`. No checkout of ZQK's has them."""

import os
import posixpath
import re
from collections.abc import Iterator
from pathlib import Path

from supervision.workspace.git.repository import Repository
from supervision.workspace.git.trees import files_holding, text_in, tree_entries, tree_of_entries

_MOST_FILES = 50
_MANIFEST = re.compile(
    r"(?:^|/)(?:Cargo\.toml|go\.(?:mod|work)|package\.json|pnpm-workspace\.yaml|[jt]sconfig[\w.]*\.json"
    r"|pyproject\.toml|setup\.(?:py|cfg)|(?:pytest|tox)\.ini|conftest\.py|Pipfile|[\w-]*requirements[\w.-]*\.txt"
    r"|Gemfile|composer\.json|pubspec\.yaml|mix\.exs|settings\.gradle(?:\.kts)?|CMakeLists\.txt|Makefile"
    r"|Package\.swift|[\w.]+\.csproj|zqk\.toml)$"
)
_PATH_UPWARD = re.compile(r"(?<![\w./])(?:\./)?(?:\.\./)+[\w@][\w@./+-]*")


def missed_siblings(repository: Repository, commit: str, output: str) -> list[str]:
    """Lists those that a failed command's output speaks of, and that the user's checkout does have."""
    top = repository.top
    named = [*_in_manifests(repository, commit), *(("", path) for path in _PATH_UPWARD.findall(output))]
    found = set()
    for manifest, path in named:
        place = Path(os.path.normpath(repository.root / posixpath.dirname(manifest) / path))
        if place.is_relative_to(top) or not os.path.exists(place):
            continue
        # This is the folder at which the way to it parts from the way to the checkout.
        sibling = [each for each in (place, *place.parents) if not top.is_relative_to(each)][-1:]
        if sibling and any(_is_mentioned(each.name, output) for each in (place, *sibling)):
            found.add(os.path.relpath(sibling[0], repository.root))
    return sorted(found)


def _in_manifests(repository: Repository, commit: str) -> Iterator[tuple[str, str]]:
    git = repository.git
    manifests = {path: entry for path, entry in tree_entries(git, commit).items() if _MANIFEST.search(path)}
    pointing_up = files_holding(git, tree_of_entries(git, manifests), ["../"])
    for manifest in sorted(pointing_up, key=lambda path: path.count("/"))[:_MOST_FILES]:
        yield from ((manifest, path) for path in _PATH_UPWARD.findall(text_in(git, commit, manifest)))


def _is_mentioned(name: str, output: str) -> bool:
    """A folder with a dash often holds a module with an underscore."""
    word = "[-_]".join(map(re.escape, re.split("[-_]", name)))
    return name not in ("src", "lib") and bool(
        re.search(rf"(?<![\w-]){word}(?![\w-])", output, re.IGNORECASE)
    )
