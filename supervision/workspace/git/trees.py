"""Comparing, combining and committing git trees, with no checkout involved.

A tree is always the whole repository's. Paths are spelled from the folder of the `Git` that is given.
"""

import os
import posixpath
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from supervision.engine.errors import Refused
from supervision.engine.patches import Status
from supervision.engine.text import one_line
from supervision.workspace.files.text import detect_encoding
from supervision.workspace.git.command import Git, GitFailed, nul_separated
from supervision.workspace.git.objects import (
    FOLDER_MODE,
    Entries,
    id_in,
    kind_of,
    read_blob,
    read_folder,
    tree_of,
    writing_folders,
)
from supervision.workspace.git.settings import all_settings

# By path, a file's entry before and after. It is None on a side that has no such file.
Differences = dict[str, tuple[str | None, str | None]]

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


def differences(git: Git, a: str, b: str) -> Differences:
    """From one tree or commit to another. Only the folders that differ are read."""
    return {git.from_project(path): pair for path, pair in _compare(git, a, b).items()}


def changed_files(git: Git, a: str, b: str) -> list[FileChange]:
    """A moved file is one deleted and one added."""
    return [
        FileChange(path, "added" if before is None else "deleted" if after is None else "modified")
        for path, (before, after) in differences(git, a, b).items()
    ]


def changed_paths(git: Git, a: str, b: str) -> set[str]:
    return set(differences(git, a, b))


def _compare(git: Git, a: str | None, b: str | None) -> Differences:
    found: Differences = {}
    waiting = [("", a, b)]
    while waiting:
        folder, *trees = waiting.pop()
        old, new = (read_folder(git, tree) if tree else {} for tree in trees)
        for name in {name for name, _ in old.items() ^ new.items()}:
            old_file, old_tree = _file_or_tree(old.get(name))
            new_file, new_tree = _file_or_tree(new.get(name))
            if old_file or new_file:
                found[folder + name] = (old_file, new_file)
            if old_tree or new_tree:
                waiting.append((f"{folder}{name}/", old_tree, new_tree))
    return {path: found[path] for path in sorted(found, key=os.fsencode)}


def _file_or_tree(entry: str | None) -> tuple[str | None, str | None]:
    """Returns a file's entry, or else a folder's id."""
    return (None, id_in(entry)) if entry and kind_of(entry) == "tree" else (entry, None)


def entry_of(git: Git, tree: str, path: str) -> str | None:
    """Returns the mode and the id of one file or folder, if the tree has it."""
    entry: str | None = FOLDER_MODE + tree
    for name in posixpath.normpath(git.from_top(path)).split("/"):
        _, folder = _file_or_tree(entry)
        entry = read_folder(git, folder).get(name) if folder else None
    return entry


def entries_of(git: Git, tree: str, paths: Iterable[str]) -> Entries:
    """Returns the entries of those of the paths that are files in the tree."""
    files = {path: _file_or_tree(entry_of(git, tree, path))[0] for path in paths}
    return {path: entry for path, entry in files.items() if entry}


def files_under(git: Git, tree: str, folder: str) -> Entries:
    """Returns the files below one folder, with their paths spelled from it."""
    _, inner = _file_or_tree(entry_of(git, tree, folder))
    return {path: entry for path, (_, entry) in _compare(git, None, inner).items() if entry}


def text_in(git: Git, tree: str, path: str) -> str:
    """Empty where the tree has no such file."""
    try:
        entry = entry_of(git, tree, path)
    except GitFailed:
        return ""  # The tree itself is gone.
    if entry is None or kind_of(entry) != "blob":
        return ""
    content = read_blob(git, id_in(entry))
    return content.decode(detect_encoding(content), errors="replace")


def tree_entries(git: Git, tree: str) -> Entries:
    """Lists every file, which takes a while in a large repository."""
    rows = (row.split("\t", 1) for row in git.names("ls-tree", "-r", "-z", "--full-tree", tree))
    return {git.from_project(path): " ".join(details.split()[::2]) for details, path in rows}


def index_entries(git: Git) -> Entries:
    rows = (row.split("\t", 1) for row in git.at_top.names("ls-files", "--stage", "-z"))
    return {git.from_project(path): details.rpartition(" ")[0] for details, path in rows}


@contextmanager
def scratch_index(git: Git, entries: Entries) -> Iterator[Git]:
    """Git with a throw-away index that holds these files."""
    with TemporaryDirectory(prefix="zqk-") as scratch:
        indexed = git.with_variables(GIT_INDEX_FILE=Path(scratch, "index"))
        indexed = indexed.with_settings("core.sparseCheckout=false")
        rows = nul_separated(f"{entry}\t{path}" for path, entry in entries.items())
        indexed("update-index", "-z", "--index-info", stdin=rows)
        yield indexed


def graft(git: Git, onto: str, source: Entries, paths: Collection[str]) -> str:
    """The tree of `onto`, with each of the paths as it is in `source`: there, or absent."""
    present = {git.from_top(path): source[path] for path in paths if path in source}
    absent = entries_of(git, onto, [path for path in paths if path not in source])
    return with_entries(git.at_top, onto, dict.fromkeys(map(git.from_top, absent)) | present)


def tree_of_entries(git: Git, entries: Entries) -> str:
    return with_entries(git, None, entries)


def with_entries(git: Git, tree: str | None, entries: Mapping[str, str | None]) -> str:
    """Returns the tree with these files or whole folders put in. None takes one out."""
    edits = {git.from_top(path): entry for path, entry in entries.items()}
    with writing_folders(git) as write:
        return _edited(git, tree and tree_of(git, tree), edits, write) or write({})


def _edited(
    git: Git, tree: str | None, edits: Mapping[str, str | None], write: Callable[[Entries], str]
) -> str | None:
    """Returns None for a folder that is left empty."""
    before = read_folder(git, tree) if tree else {}
    entries: dict[str, str | None] = dict(before)
    below: dict[str, dict[str, str | None]] = defaultdict(dict)
    for path, entry in edits.items():
        name, _, rest = path.partition("/")
        if rest:
            below[name][rest] = entry
        else:
            entries[name] = entry
    for name, inner_edits in below.items():
        file, inner = _file_or_tree(entries.get(name))
        inner = _edited(git, inner, inner_edits, write)
        entries[name] = FOLDER_MODE + inner if inner else file
    after = {name: entry for name, entry in entries.items() if entry}
    if not after:
        return None
    return tree if after == before else write(after)


def files_holding(git: Git, tree: str, texts: Sequence[str]) -> list[str]:
    """Lists the files that hold any of the texts, which are kept off the command line: they may be secret."""
    options = ("-l", "-z", "-a", "-F", "--no-color", "-f", "-")
    found = git.at_top.run("grep", *options, tree, "--", stdin="\n".join(texts) + "\n", ok=(0, 1)).output
    return [git.from_project(name.removeprefix(f"{tree}:")) for name in found.split("\0")[:-1]]


def _merge_commits(git: Git, ours: str, theirs: str) -> MergedTree:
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
    base, ours, theirs = (tree_of(git, each) for each in (base, ours, theirs))
    if theirs in (base, ours):
        return MergedTree(ours, ())
    if ours == base:
        return MergedTree(theirs, ())
    # Before git 2.40 a merge base can't be named, so three throw-away commits stand for the history.
    root = _scratch_commit(git, base, [], "Base")
    sides = [_scratch_commit(git, side, [root], "Side") for side in (ours, theirs)]
    merged = _merge_commits(git, *sides)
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


def _scratch_commit(git: Git, tree: str, parents: Sequence[str], message: str) -> str:
    """Returns a commit that no branch will ever hold. The same arguments give the same commit."""
    dates = {"GIT_AUTHOR_DATE": _STAND_IN_DATE, "GIT_COMMITTER_DATE": _STAND_IN_DATE}
    stand_in = git.with_settings(*_STAND_IN_IDENTITY).with_variables(**dates)
    return stand_in(*commit_command(tree, parents), stdin=f"{message}\n")


def commit_command(tree: str, parents: Sequence[str], *, signed: bool = False) -> list[str]:
    signing = "--gpg-sign" if signed else "--no-gpg-sign"
    return ["commit-tree", signing, *(word for parent in parents for word in ("-p", parent)), tree]


def as_message(text: str) -> str:
    """Git refuses a NUL in a commit's message, and stores it as UTF-8."""
    return text.replace("\0", "").encode(errors="replace").decode().strip() + "\n"


def make_commit(git: Git, tree: str, parents: Sequence[str], message: str) -> str:
    """Unsigned, on no branch, and by the user where git knows who that is."""
    command = commit_command(tree, parents)
    text = as_message(message)
    if "GIT_AUTHOR_EMAIL" in os.environ or any(key.endswith(".email") for key, _ in all_settings(git)):
        done = git.with_settings("user.useConfigOnly=true").run(*command, stdin=text, ok=None)
        if done.code == 0:
            return done.output.strip()
    return git.with_settings(*_STAND_IN_IDENTITY)(*command, stdin=text)
