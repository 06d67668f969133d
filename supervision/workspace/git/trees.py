"""Comparing, combining and committing git trees, with no checkout involved."""

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from supervision.engine.errors import Refused
from supervision.engine.patches import Status
from supervision.engine.text import one_line
from supervision.workspace.files.text import detect_encoding
from supervision.workspace.git.command import Git, GitFailed, nul_separated

# By path, a file's mode and object id, as "100644 e69de29...".
Entries = Mapping[str, str]

SUBMODULE_MODE = "160000 "

_STATUSES: dict[str, Status] = {"A": "added", "D": "deleted"}
_STAND_IN_IDENTITY = ("user.name=ZQK", "user.email=zqk@localhost")


@dataclass(frozen=True)
class FileChange:
    path: str
    status: Status


@dataclass(frozen=True)
class MergedTree:
    tree: str  # with markers in the conflicted files
    conflicts: tuple[str, ...]


def changed_files(git: Git, a: str, b: str) -> list[FileChange]:
    """From one tree or commit to another. A moved file is one deleted and one added."""
    words = git.names(
        "diff-tree", "-r", "-z", "--name-status", "--no-renames", "--end-of-options", a, b, "--"
    )
    return [
        FileChange(path, _STATUSES.get(letter, "modified"))
        for letter, path in zip(words[::2], words[1::2], strict=True)
    ]


def changed_paths(git: Git, a: str, b: str) -> set[str]:
    return {change.path for change in changed_files(git, a, b)}


def tree_of(git: Git, commit: str) -> str:
    return git("rev-parse", "--verify", "--end-of-options", f"{commit}^{{tree}}")


def text_in(git: Git, tree: str, path: str) -> str:
    """Empty where the tree has no such file."""
    content = os.fsencode(git.run("cat-file", "blob", f"{tree}:{path}", ok=None).output)
    return content.decode(detect_encoding(content), errors="replace")


def tree_entries(git: Git, tree: str) -> Entries:
    rows = (row.split("\t", 1) for row in git.names("ls-tree", "-r", "-z", "--full-tree", tree))
    return {path: " ".join(details.split()[::2]) for details, path in rows}


def index_entries(git: Git) -> Entries:
    rows = (row.split("\t", 1) for row in git.names("ls-files", "--stage", "-z"))
    return {path: details.rpartition(" ")[0] for details, path in rows}


@contextmanager
def scratch_index(git: Git, tree: str) -> Iterator[Git]:
    """Git with a throw-away index that holds `tree`."""
    with TemporaryDirectory(prefix="zqk-") as scratch:
        indexed = git.with_variables(GIT_INDEX_FILE=Path(scratch, "index"))
        indexed = indexed.with_settings("core.sparseCheckout=false")
        indexed("read-tree", tree)
        yield indexed


def graft(git: Git, onto: str, source: Entries, paths: Iterable[str]) -> str:
    """The tree of `onto`, with each of the paths as it is in `source`: there, or absent."""
    ordered = sorted(paths)
    with scratch_index(git, onto) as indexed:
        absent = nul_separated(path for path in ordered if path not in source)
        indexed("update-index", "--force-remove", "-z", "--stdin", stdin=absent)
        present = nul_separated(f"{source[path]}\t{path}" for path in ordered if path in source)
        indexed("update-index", "-z", "--index-info", stdin=present)
        return indexed("write-tree")


def merge_trees(git: Git, ours: str, theirs: str) -> MergedTree:
    done = git.run("merge-tree", "--write-tree", "--name-only", "--no-messages", "-z", ours, theirs, ok=None)
    if "usage: git merge-tree" in done.errors or "unknown rev --write-tree" in done.errors:
        raise Refused(f"Merging needs git 2.38 or later, and this is {git('version')}. Upgrade git.")
    if done.code not in (0, 1) or not done.output:
        raise GitFailed(f"Git can't merge the two branches: {one_line(done.errors, 500)}")
    tree, *conflicts = filter(None, done.output.split("\0"))
    return MergedTree(tree, tuple(conflicts))


def make_commit(git: Git, tree: str, parents: Sequence[str], message: str) -> str:
    """Unsigned, on no branch, and by the user where git knows who that is."""
    command = ("commit-tree", "--no-gpg-sign", *(word for parent in parents for word in ("-p", parent)), tree)
    text = message.replace("\0", "").encode(errors="replace").decode().strip() + "\n"
    done = git.with_settings("user.useConfigOnly=true").run(*command, stdin=text, ok=None)
    if done.code == 0:
        return done.output.strip()
    return git.with_settings(*_STAND_IN_IDENTITY)(*command, stdin=text)
