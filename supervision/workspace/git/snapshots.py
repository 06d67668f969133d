"""A worktree's files as git trees.

ZQK tracks them in an index of its own, so nothing that an agent stages, hides or locks changes a snapshot.
"""

import json
import os
import re
import secrets
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from itertools import filterfalse
from pathlib import Path, PurePosixPath

from supervision.engine.errors import Refused
from supervision.workspace.files.paths import INDEX, matching, under_any
from supervision.workspace.files.save import save_text
from supervision.workspace.git.command import Git, nul_separated, untrusted_git
from supervision.workspace.git.objects import tree_of

# Left out while they are untracked, whether or not the repository ignores them.
CACHES = (
    *("__pycache__", ".pytest_cache", ".mypy_cache", ".ruff_cache", ".hypothesis", ".tox", ".nox"),
    *(".venv", "*.egg-info", ".coverage", "node_modules", ".gradle", ".DS_Store"),
)

# Python, conda, cargo and CMake put one of these at the top of a folder that they made.
_TOOL_FOLDER_MARKS = ("pyvenv.cfg", "conda-meta/history", "CACHEDIR.TAG", "CMakeCache.txt")

_RESTORE_PASSES = 3
_CHECKSUM_BYTES = 20
_MOST_FOLDERS_SKIPPED = 100  # A command line has a limit.


@dataclass(frozen=True)
class Snapshots:
    folder: Path
    state: Path  # ZQK's index and rules for the worktree are here.
    git_dir: Path  # This is the repository's, so its objects, filters and ignore files are the ones used.

    @property
    def index(self) -> Path:
        return self.state / INDEX

    @property
    def git(self) -> Git:
        git = Git(self.folder).with_variables(
            GIT_DIR=self.git_dir, GIT_WORK_TREE=self.folder, GIT_INDEX_FILE=self.index
        )
        return git.with_settings("core.sparseCheckout=false", "core.trustctime=true", "index.skipHash=false")

    @property
    def head(self) -> str:
        """This is the commit that the files were last based on."""
        return (self.state / "head").read_text()

    def set_head(self, commit: str) -> None:
        save_text(self.state / "head", commit, None)

    def take(self) -> str:
        with self._index() as git:
            return self._scan(git)

    def check_out(self, commit: str) -> list[str]:
        """Fills the new worktree, and returns the names of its files."""
        self.git("read-tree", "--reset", "-u", commit)
        names = self.git.names("ls-files", "-z")
        self._age_files(names)
        self.set_head(commit)
        return names

    @contextmanager
    def index_of(self, commit: str) -> Iterator[Path]:
        """Yields an index that holds the commit, and that knows which of the files still match it."""
        draft = self.state / f"zqk-index-{secrets.token_hex(6)}"
        try:
            shutil.copy2(self.index, draft)
            git = self.git.with_variables(GIT_INDEX_FILE=draft)
            if self._noted_tree(git) != tree_of(git, commit):
                git("read-tree", "--reset", commit)
            yield draft
        finally:
            draft.unlink(missing_ok=True)

    def include_forced(self, other_index: Path) -> None:
        """Takes in the ignored files that `git add -f` put in another index, but never ZQK's exclusions."""
        listing = ("ls-files", "-z", "--cached", "--ignored", "--exclude-standard")
        listed = self.git.with_variables(GIT_INDEX_FILE=other_index).run(*listing, ok=None)
        staged = set(listed.output.split("\0")[:-1])
        if not staged:
            return
        staged -= {*self.git.names("ls-files", "-z"), *matching(self.rules(), staged)}
        forced = sorted(path for path in self._not_left_out(staged) if os.path.lexists(self.folder / path))
        if forced:
            self._append("zqk-forced.json", forced)
            with self._index() as git:
                git("update-index", "--add", "--replace", "-z", "--stdin", stdin=nul_separated(forced))

    def ignored_files(self) -> list[str]:
        """Lists what only the repository's ignore files leave out: no copies, caches or `setup` output."""
        untracked = self._not_left_out(self.git.names("ls-files", "-z", "--others", *self._own_exclusions()))
        return list(filterfalse(under_any(_tool_folders(untracked)), untracked))

    def restore(self, tree: str) -> None:
        with self._index() as git:
            wanted = tree_of(git, tree)
            # Putting a .gitignore back can bring more files to light.
            for _ in range(_RESTORE_PASSES):
                if self._scan(git) == wanted:
                    return
                git("read-tree", "--reset", "-u", wanted)

    def paths_new_since(self, tree: str) -> list[str]:
        """Lists what `tree` lacks, with a folder standing for all that is in it. They become untracked."""
        with self._index() as git:
            git("read-tree", "--reset", tree)
            whole_folders = ("--others", "--directory", "--no-empty-directory")
            return git.names("ls-files", "-z", *whole_folders, *self._exclusions())

    def rules(self) -> list[str]:
        """Returns lines as in a .gitignore, which outrank the repository's own. The last match wins."""
        return self._read_list("zqk-rules.json")

    def add_rules(self, rules: Iterable[str]) -> None:
        self._append("zqk-rules.json", rules)

    def leave_out(self, paths: Iterable[str]) -> None:
        """Keeps untracked files, and folders that end with a slash, out of every snapshot.

        They are not rules, since there may be thousands, and git would try each on every file.
        """
        self._append("zqk-left-out.json", self._not_left_out(paths))

    def _not_left_out(self, paths: Iterable[str]) -> list[str]:
        return list(filterfalse(under_any(self._read_list("zqk-left-out.json")), paths))

    def _read_list(self, name: str) -> list[str]:
        path = self.state / name
        return json.loads(path.read_bytes()) if path.exists() else []

    def _append(self, name: str, items: Iterable[str]) -> None:
        save_text(self.state / name, json.dumps([*self._read_list(name), *items]), None)

    def _exclusions(self) -> list[str]:
        return ["--exclude-standard", *self._own_exclusions()]

    def _own_exclusions(self) -> list[str]:
        """Naming the folders that are left out only saves git the walk through them."""
        folders = [path.rstrip("/") for path in self._read_list("zqk-left-out.json") if path.endswith("/")]
        skipped = map(literal_rule, folders[:_MOST_FOLDERS_SKIPPED])
        return [f"--exclude={rule}" for rule in (*self.rules(), *skipped)]

    @contextmanager
    def _index(self) -> Iterator[Git]:
        """Works on a copy and swaps it in: there is no lock to wait for, or for a killed process to leave."""
        index = self.index
        draft = self.state / f"zqk-index-{secrets.token_hex(6)}"
        try:
            shutil.copy2(index, draft)  # Its time tells git which files to read again.
            copied = _stamp(draft)
            yield self.git.with_variables(GIT_INDEX_FILE=draft)
            if _stamp(draft) != copied:  # Replacing a file waits for the disk.
                draft.replace(index)
        except OSError as error:
            raise Refused(f"Can't write in {self.state}: {error.strerror}. Check the free space.") from error
        finally:
            draft.unlink(missing_ok=True)

    def _scan(self, git: Git) -> str:
        tagged = git.names("ls-files", "-z", "-t", "--modified", "--others", *self._exclusions())
        untracked = self._not_left_out(row[2:] for row in tagged if row.startswith("?"))
        edited = [row[2:] for row in tagged if not row.startswith("?")]
        touched = [*edited, *self._without_new_tool_folders(git, untracked)]
        if paths := self._with_nested_files(touched):
            git("update-index", "--add", "--remove", "--replace", "-z", "--stdin", stdin=nul_separated(paths))
        if any(path.endswith(".gitignore") for path in paths):
            self._forget_newly_ignored(git)
        return self._tree_of_index(git)

    def _without_new_tool_folders(self, git: Git, untracked: list[str]) -> list[str]:
        """A virtual environment or a build cache is left out whatever its name, unless it is tracked."""
        literally = git.with_variables(GIT_LITERAL_PATHSPECS="1")
        folders = [folder for folder in _tool_folders(untracked) if not literally("ls-files", "--", folder)]
        if not folders:
            return untracked
        self.leave_out(f"{folder}/" for folder in folders)
        return self._not_left_out(untracked)

    def _tree_of_index(self, git: Git) -> str:
        """The tree is remembered by the index's checksum, so an unchanged worktree costs one command."""
        if noted := self._noted_tree(git):
            return noted
        tree = git("write-tree")
        with suppress(OSError):  # Some disks hold no links.
            self._tree_note(git).symlink_to(tree)  # A link can't be half written.
        return tree

    def _noted_tree(self, git: Git) -> str | None:
        with suppress(FileNotFoundError):
            return os.readlink(self._tree_note(git))
        return None

    def _tree_note(self, git: Git) -> Path:
        with open(git.variables["GIT_INDEX_FILE"], "rb") as index:
            index.seek(-_CHECKSUM_BYTES, os.SEEK_END)
            return self.state / f"zqk-tree-{index.read().hex()}"

    def _with_nested_files(self, listed: list[str]) -> list[str]:
        """Returns what update-index can take. Git lists a repository made inside this one as `name/`."""
        paths = {path for path in listed if not path.endswith("/")}
        for nested in (path for path in listed if path.endswith("/")):
            if self._is_submodule(nested.rstrip("/")):
                paths.add(nested.rstrip("/"))
                continue
            files = ("ls-files", "-z", "--cached", "--others", *self._exclusions())
            names = untrusted_git(self.folder / nested).names(*files)
            paths.update(nested + name for name in names if name[-1] != "/")
        # Where a link has replaced a folder, adding the link drops the files that were in it.
        links = {path for path in paths if os.path.islink(self.folder / path)}
        return sorted(p for p in paths if not links or links.isdisjoint(map(str, PurePosixPath(p).parents)))

    def _is_submodule(self, path: str) -> bool:
        declared = self.git.ask("config", "--file", ".gitmodules", "-z", "--get-regexp", r"\.path$") or ""
        return f"\n{path}\0" in declared

    def _forget_newly_ignored(self, git: Git) -> None:
        """Build output that one snapshot caught must not be committed once a later attempt ignores it."""
        if ignored := set(git.names("ls-files", "-z", "--cached", "--ignored", *self._exclusions())):
            only_added = ("--name-only", "--diff-filter=A")
            added = git.names("diff-index", "--cached", "-z", *only_added, self.head, "--")
            unwanted = (ignored & set(added)) - set(self._read_list("zqk-forced.json"))
            git("update-index", "--force-remove", "-z", "--stdin", stdin=nul_separated(unwanted))

    def _age_files(self, names: list[str]) -> None:
        """Dates the new files a second back.

        Git compares times in whole seconds, so it reads again, on every scan, each file written in the
        index's own second. Python's bytecode cache would even miss an edit made in that second.
        """
        second = int(self.index.stat().st_mtime)
        for name in names:
            path = f"{self.folder}/{name}"
            with suppress(FileNotFoundError, NotADirectoryError):  # A disk that ignores case may lack it.
                if os.lstat(path).st_mtime >= second:
                    os.utime(path, (second - 1, second - 1), follow_symlinks=False)
        self.git("update-index", "-q", "--refresh")


def _tool_folders(paths: Iterable[str]) -> list[str]:
    folders = set()
    for path in paths:
        for mark in _TOOL_FOLDER_MARKS:
            if path.endswith(f"/{mark}"):
                folders.add(path.removesuffix(f"/{mark}"))
    return sorted(folders)


def _stamp(path: Path) -> tuple[int, int]:
    status = path.stat()
    return status.st_ino, status.st_mtime_ns


def literal_rule(path: str) -> str:
    """Returns the .gitignore line that matches this path alone."""
    return "/" + re.sub(r"[\\*?\[ ]", r"\\\g<0>", path)
