"""Reading and writing single git objects: a file's content, and one folder of a tree."""

import os
import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from subprocess import Popen
from threading import Lock

from cachetools import LRUCache, cached

from supervision.engine.text import one_line
from supervision.workspace.git import object_reader
from supervision.workspace.git.command import Git, GitFailed, start_program
from supervision.workspace.git.object_reader import GitObject

# By path, a mode and an object id, as "100644 e69de29...".
Entries = Mapping[str, str]

FOLDER_MODE = "040000 "
SUBMODULE_MODE = "160000 "

_OBJECT_ID = re.compile(r"[0-9a-f]{40}|[0-9a-f]{64}")
_REMEMBERED_ENTRIES = 20_000
_KINDS = {FOLDER_MODE: "tree", SUBMODULE_MODE: "commit"}

# The verifier, the page and the merge queue each ask for the same tree: the run's, without its plans.
_written: LRUCache[frozenset[tuple[str, str]], str] = LRUCache(16)
_written_guard = Lock()


def _is_object_id(revision: str) -> bool:
    """What an id names never changes, so an answer about one may be remembered. A name may move."""
    return bool(_OBJECT_ID.fullmatch(revision))


def id_in(entry: str) -> str:
    return entry.partition(" ")[2]


def kind_of(entry: str) -> str:
    return _KINDS.get(entry[: len(FOLDER_MODE)], "blob")


def tree_of(git: Git, revision: str) -> str:
    return _found(git, revision, object_reader.look_up(git, f"{revision}^{{tree}}")).id


def size_of(git: Git, blob: str) -> int:
    return _found(git, blob, object_reader.look_up(git, blob)).size


def read_blob(git: Git, blob: str) -> bytes:
    return _found(git, blob, object_reader.read(git, blob)).content


def read_folder(git: Git, revision: str) -> Entries:
    """Returns what is directly in a tree or a commit, in git's order."""
    return _read_folder(git, revision if _is_object_id(revision) else tree_of(git, revision))


@contextmanager
def writing_folders(git: Git) -> Iterator[Callable[[Entries], str]]:
    """Yields a function that stores a folder and returns its id. One git process writes them all."""
    with ExitStack() as stack:
        process: Popen[bytes] | None = None

        def write(entries: Entries) -> str:
            nonlocal process
            key = frozenset(entries.items())
            with _written_guard:
                known = _written.get(key)
            if known and object_reader.look_up(git, known):
                return known
            if process is None:
                command = git.command("mktree", "-z", "--missing", "--batch")
                process = stack.enter_context(start_program(command, git.at_top.folder, git.variables))
            tree = _write_folder(process, entries)
            with _written_guard:
                _written[key] = tree
            return tree

        yield write


def _write_folder(process: Popen[bytes], entries: Entries) -> str:
    assert process.stdin and process.stdout and process.stderr
    rows = (f"{entry.replace(' ', f' {kind_of(entry)} ')}\t{name}\0" for name, entry in entries.items())
    with suppress(BrokenPipeError):
        process.stdin.write(os.fsencode("".join(rows) + "\0"))
        process.stdin.flush()
    if tree := process.stdout.readline().decode().strip():
        return tree
    cause = one_line(process.stderr.read().decode(errors="replace"), 600)
    raise GitFailed(f"Git can't write to the repository: {cause}")


def _place(git: Git, object_id: str) -> tuple[Path, str]:
    return git.folder, object_id


@cached(LRUCache(_REMEMBERED_ENTRIES, getsizeof=lambda entries: len(entries) + 1), key=_place, lock=Lock())
def _read_folder(git: Git, object_id: str) -> Entries:
    tree = _found(git, object_id, object_reader.read(git, f"{object_id}^{{tree}}"))
    rows = re.findall(rb"(?s)(\d+) ([^\0]+)\0(.{%d})" % (len(tree.id) // 2), tree.content)
    return {os.fsdecode(name): f"{_usual_mode(int(mode, 8)):06o} {raw.hex()}" for mode, name, raw in rows}


def _usual_mode(mode: int) -> int:
    """Very old repositories hold modes such as 100664, which git reads as 100644."""
    if mode & 0o170000 != 0o100000:
        return mode & 0o170000
    return 0o100755 if mode & 0o100 else 0o100644


def _found(git: Git, name: str, found: GitObject | None) -> GitObject:
    if found is None:
        raise GitFailed(
            f"The repository {git.at_top.folder} has no {one_line(name)}. "
            "If it was cloned again or cleaned up since, fetch that work back, or start the change again."
        )
    return found
