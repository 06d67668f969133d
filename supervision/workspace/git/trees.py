"""Comparing, combining and committing git trees, with no checkout involved.

A tree is always the whole repository's. Paths are spelled from the folder of the `Git` that is given.
"""

import os
from collections import Counter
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
from supervision.workspace.git.objects import read_objects

# By path, a file's mode and object id, as "100644 e69de29...".
Entries = Mapping[str, str]

SUBMODULE_MODE = "160000 "

_STATUSES: dict[str, Status] = {"A": "added", "D": "deleted"}
_STAND_IN_IDENTITY = ("user.name=ZQK", "user.email=zqk@localhost")
_STAND_IN_DATE = "2000-01-01T00:00:00Z"
_PATHS_PER_COMMAND = 100  # A command line has a limit.
_MARKER = r"^(<{7,} |>{7,} |\|{7,} |={7}[[:space:]]*$)"


@dataclass(frozen=True)
class FileChange:
    path: str
    status: Status


@dataclass(frozen=True)
class MergedTree:
    tree: str  # with markers in the conflicted files
    conflicts: tuple[str, ...]
    unmarked: tuple[str, ...] = ()  # These conflicts have no markers: a binary file, or a deletion.


def changed_files(git: Git, a: str, b: str) -> list[FileChange]:
    """From one tree or commit to another. A moved file is one deleted and one added."""
    listing = ("diff-tree", "-r", "-z", "--name-status", "--no-renames", "--end-of-options", a, b, "--")
    words = read_objects(git.at_top, *listing, about=(a, b)).split("\0")[:-1]
    return [
        FileChange(git.from_project(path), _STATUSES.get(letter, "modified"))
        for letter, path in zip(words[::2], words[1::2], strict=True)
    ]


def changed_paths(git: Git, a: str, b: str) -> set[str]:
    return {change.path for change in changed_files(git, a, b)}


def tree_of(git: Git, commit: str) -> str:
    peeling = ("rev-parse", "--verify", "--end-of-options", f"{commit}^{{tree}}")
    return read_objects(git, *peeling, about=(commit,)).strip()


def folder_entries(git: Git, tree: str) -> list[str]:
    """Lists what is directly in the tree, each as "100644 blob e69de29...", a tab, and the name."""
    return read_objects(git.at_top, "ls-tree", "-z", tree, about=(tree,)).split("\0")[:-1]


def entry_of(git: Git, tree: str, path: str) -> str:
    """Returns the tree's line for one file or folder, as `folder_entries` has it. It is empty for none."""
    literally = git.with_variables(GIT_LITERAL_PATHSPECS="1")
    return read_objects(literally, "ls-tree", tree, "--", path, about=(tree,)).removesuffix("\n")


def text_in(git: Git, tree: str, path: str) -> str:
    """Empty where the tree has no such file."""
    try:
        entry = entry_of(git, tree, path).split()
    except GitFailed:
        return ""  # The tree itself is gone, or the path leads out of the repository.
    if entry[1:2] != ["blob"]:
        return ""
    blob = entry[2]
    content = os.fsencode(read_objects(git, "cat-file", "blob", blob, about=(blob,)))
    return content.decode(detect_encoding(content), errors="replace")


def tree_entries(git: Git, tree: str) -> Entries:
    rows = (row.split("\t", 1) for row in git.names("ls-tree", "-r", "-z", "--full-tree", tree))
    return {git.from_project(path): " ".join(details.split()[::2]) for details, path in rows}


def index_entries(git: Git) -> Entries:
    rows = (row.split("\t", 1) for row in git.at_top.names("ls-files", "--stage", "-z"))
    return {git.from_project(path): details.rpartition(" ")[0] for details, path in rows}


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
    with scratch_index(git.at_top, onto) as indexed:
        absent = nul_separated(git.from_top(path) for path in ordered if path not in source)
        indexed("update-index", "--force-remove", "-z", "--stdin", stdin=absent)
        present = nul_separated(f"{source[path]}\t{git.from_top(path)}" for path in ordered if path in source)
        indexed("update-index", "-z", "--index-info", stdin=present)
        return indexed("write-tree")


def tree_of_entries(git: Git, entries: Entries) -> str:
    return graft(git, git("mktree"), entries, entries)


def files_holding(git: Git, tree: str, texts: Sequence[str]) -> list[str]:
    """Lists the files that hold any of the texts, which are kept off the command line: they may be secret."""
    options = ("-l", "-z", "-a", "-F", "--no-color", "-f", "-")
    found = git.at_top.run("grep", *options, tree, "--", stdin="\n".join(texts) + "\n", ok=(0, 1)).output
    return [git.from_project(name.removeprefix(f"{tree}:")) for name in found.split("\0")[:-1]]


def merge_trees(git: Git, ours: str, theirs: str) -> MergedTree:
    done = git.at_top.run(
        "merge-tree", "--write-tree", "--name-only", "--no-messages", "-z", ours, theirs, ok=None
    )
    if "usage: git merge-tree" in done.errors or "unknown rev --write-tree" in done.errors:
        raise Refused(f"Merging needs git 2.38 or later, and this is {git('version')}. Upgrade git.")
    if done.code not in (0, 1) or not done.output:
        raise GitFailed(f"Git can't merge the two branches: {one_line(done.errors, 500)}")
    tree, *conflicts = filter(None, done.output.split("\0"))
    return MergedTree(tree, tuple(map(git.from_project, conflicts)))


def merge_three_way(git: Git, *, base: str, ours: str, theirs: str) -> MergedTree:
    """Adds to `ours` what changed from `base` to `theirs`, whatever their history. Each may be a tree."""
    base, ours, theirs = git("rev-parse", *(f"{each}^{{tree}}" for each in (base, ours, theirs))).split()
    if theirs in (base, ours):
        return MergedTree(ours, ())
    if ours == base:
        return MergedTree(theirs, ())
    # Before git 2.40 a merge base can't be named, so three throw-away commits stand for the history.
    git = git.with_settings(*_STAND_IN_IDENTITY).with_variables(
        GIT_AUTHOR_DATE=_STAND_IN_DATE, GIT_COMMITTER_DATE=_STAND_IN_DATE
    )
    root = make_commit(git, base, [], "Base")
    sides = [make_commit(git, side, [root], "Side") for side in (ours, theirs)]
    merged = merge_trees(git, *sides)
    marked = {path for path, _ in new_markers(git, merged.tree, [ours, theirs], merged.conflicts)}
    unmarked = tuple(path for path in merged.conflicts if path not in marked)
    return MergedTree(merged.tree, merged.conflicts, unmarked)


def new_markers(git: Git, tree: str, sides: Sequence[str], paths: Sequence[str]) -> Counter[tuple[str, str]]:
    """Counts the conflict markers in `tree` that neither side had, by file and line.

    A file may have such lines of its own: a heading's underline, or a test of a merge tool.
    """
    own: Counter[tuple[str, str]] = Counter()
    if not paths:
        return own
    for side in sides:
        own |= _markers(git, side, paths)
    return _markers(git, tree, paths) - own


def _markers(git: Git, revision: str, paths: Sequence[str]) -> Counter[tuple[str, str]]:
    options = ("-z", "-a", "-E", "--no-line-number", "--no-column", "--no-color", "-e", _MARKER)
    literally = git.at_top.with_variables(GIT_LITERAL_PATHSPECS="1")
    markers: Counter[tuple[str, str]] = Counter()
    for start in range(0, len(paths), _PATHS_PER_COMMAND):
        some = map(git.from_top, paths[start : start + _PATHS_PER_COMMAND])
        found = literally.ask("grep", *options, revision, "--", *some) or ""
        rows = (row.removeprefix(f"{revision}:").partition("\0") for row in found.split("\n") if row)
        markers.update((git.from_project(path), line.strip()) for path, _, line in rows)
    return markers


def make_commit(git: Git, tree: str, parents: Sequence[str], message: str) -> str:
    """Unsigned, on no branch, and by the user where git knows who that is."""
    command = ("commit-tree", "--no-gpg-sign", *(word for parent in parents for word in ("-p", parent)), tree)
    text = message.replace("\0", "").encode(errors="replace").decode().strip() + "\n"
    done = git.with_settings("user.useConfigOnly=true").run(*command, stdin=text, ok=None)
    if done.code == 0:
        return done.output.strip()
    return git.with_settings(*_STAND_IN_IDENTITY)(*command, stdin=text)
