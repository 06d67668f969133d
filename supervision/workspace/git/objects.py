"""Questions about git objects. An object never changes, so git is asked each of them only once."""

import re
import sys
from pathlib import Path
from threading import Lock

from cachetools import LRUCache, cached

from supervision.workspace.git.command import Git

_OBJECT_ID = re.compile(r"[0-9a-f]{40}|[0-9a-f]{64}")
_REMEMBERED_BYTES = 4_000_000
_BYTES_OF_A_QUESTION = 1000


def read_objects(git: Git, *args: str, about: tuple[str, ...]) -> str:
    """Returns the whole output of a command that reads nothing but the revisions in `about`.

    It is remembered only where each of those is a full id, since a name may come to mean something else.
    """
    if all(_OBJECT_ID.fullmatch(revision) for revision in about):
        return _remembered_output(git, *args)
    return git.run(*args).output


def _question(git: Git, *args: str) -> tuple[Path, tuple[str, ...]]:
    return git.folder, args


def _size(output: str) -> int:
    return sys.getsizeof(output) + _BYTES_OF_A_QUESTION


@cached(LRUCache(_REMEMBERED_BYTES, getsizeof=_size), key=_question, lock=Lock())
def _remembered_output(git: Git, *args: str) -> str:
    return git.run(*args).output
