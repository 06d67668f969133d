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
from pathlib import Path, PurePosixPath

from supervision.engine.errors import Refused
from supervision.workspace.files.save import save_text
from supervision.workspace.git.command import Git, nul_separated
from supervision.workspace.git.trees import tree_of

# Left out while they are untracked, whether or not the repository ignores them.
CACHES = (
    *("__pycache__", ".pytest_cache", ".mypy_cache", ".ruff_cache", ".hypothesis", ".tox", ".nox"),
    *(".venv", "*.egg-info", ".coverage", "node_modules", ".gradle", ".DS_Store"),
)

_RESTORE_PASSES = 3
_CHECKSUM_BYTES = 20


@dataclass(frozen=True)
class Snapshots:
    folder: Path
    record: Path  # where git keeps this worktree's HEAD and index

    @property
    def git(self) -> Git:
        git = Git(self.folder).with_variables(GIT_DIR=self.record, GIT_WORK_TREE=self.folder)
        return git.with_settings("core.sparseCheckout=false", "core.trustctime=true", "index.skipHash=false")

    def take(self) -> str:
        with self._index() as git:
            return self._scan(git)

    def check_out(self, commit: str) -> None:
        """Fill the new, empty worktree."""
        self.git("read-tree", "--reset", "-u", commit)
        self._age_files()
        shutil.copy2(self.record / "index", self.record / "zqk-index")

    def restore(self, tree: str) -> None:
        with self._index() as git:
            wanted = tree_of(git, tree)
            # Putting a .gitignore back can bring more files to light.
            for _ in range(_RESTORE_PASSES):
                if self._scan(git) == wanted:
                    return
                git("read-tree", "--reset", "-u", wanted)

    def paths_new_since(self, tree: str) -> list[str]:
        """What `tree` lacks, with a folder standing for all that is in it. They become untracked again."""
        with self._index() as git:
            git("read-tree", "--reset", tree)
            whole_folders = ("--others", "--directory", "--no-empty-directory")
            return git.names("ls-files", "-z", *whole_folders, *self._exclusions())

    def rules(self) -> list[str]:
        """Lines as in a .gitignore, which outrank the repository's own. The last that matches wins."""
        path = self.record / "zqk-rules.json"
        return json.loads(path.read_bytes()) if path.exists() else []

    def add_rules(self, rules: Iterable[str]) -> None:
        save_text(self.record / "zqk-rules.json", json.dumps([*self.rules(), *rules]), None)

    def _exclusions(self) -> list[str]:
        return ["--exclude-standard", *(f"--exclude={rule}" for rule in self.rules())]

    @contextmanager
    def _index(self) -> Iterator[Git]:
        """Work on a copy and swap it in: there is no lock to wait for, or for a killed process to leave."""
        index, draft = self.record / "zqk-index", self.record / f"zqk-index-{secrets.token_hex(6)}"
        try:
            shutil.copy2(index, draft)  # with its time, by which git knows the files to read again
            copied = _stamp(draft)
            yield self.git.with_variables(GIT_INDEX_FILE=draft)
            if _stamp(draft) != copied:  # replacing a file waits for the disk
                draft.replace(index)
        except OSError as error:
            raise Refused(f"Can't write in {self.record}: {error.strerror}. Check the free space.") from error
        finally:
            draft.unlink(missing_ok=True)

    def _scan(self, git: Git) -> str:
        touched = git.names("ls-files", "-z", "--modified", "--others", *self._exclusions())
        if paths := self._with_nested_files(touched):
            git("update-index", "--add", "--remove", "--replace", "-z", "--stdin", stdin=nul_separated(paths))
        if any(path.endswith(".gitignore") for path in paths):
            self._forget_newly_ignored(git)
        return self._tree_of_index(git)

    def _tree_of_index(self, git: Git) -> str:
        """Remembered by the index's checksum, so that an unchanged worktree costs one git command."""
        with suppress(FileNotFoundError):
            return os.readlink(self._tree_note(git))
        tree = git("write-tree")
        with suppress(OSError):  # some disks hold no links
            self._tree_note(git).symlink_to(tree)  # a link can't be half written
        return tree

    def _tree_note(self, git: Git) -> Path:
        with open(git.variables["GIT_INDEX_FILE"], "rb") as index:
            index.seek(-_CHECKSUM_BYTES, os.SEEK_END)
            return self.record / f"zqk-tree-{index.read().hex()}"

    def _with_nested_files(self, listed: list[str]) -> list[str]:
        """What update-index can take. Git lists a repository made inside this one as `name/`."""
        paths = {path for path in listed if not path.endswith("/")}
        for nested in (path for path in listed if path.endswith("/")):
            if self._is_submodule(nested.rstrip("/")):
                paths.add(nested.rstrip("/"))
                continue
            files = ("ls-files", "-z", "--cached", "--others", *self._exclusions())
            paths.update(nested + name for name in Git(self.folder / nested).names(*files) if name[-1] != "/")
        # Where a link has replaced a folder, adding the link drops the files that were in it.
        links = {path for path in paths if os.path.islink(self.folder / path)}
        return sorted(p for p in paths if not links or links.isdisjoint(map(str, PurePosixPath(p).parents)))

    def _is_submodule(self, path: str) -> bool:
        declared = self.git.ask("config", "--file", ".gitmodules", "-z", "--get-regexp", r"\.path$") or ""
        return f"\n{path}\0" in declared

    def _forget_newly_ignored(self, git: Git) -> None:
        """Build output that one snapshot caught must not be committed once a later attempt ignores it."""
        if ignored := set(git.names("ls-files", "-z", "--cached", "--ignored", *self._exclusions())):
            added = git.names("diff-index", "--cached", "-z", "--name-only", "--diff-filter=A", "HEAD", "--")
            git("update-index", "--force-remove", "-z", "--stdin", stdin=nul_separated(ignored & set(added)))

    def _age_files(self) -> None:
        """Date the new files a second back.

        Git compares times in whole seconds, so it reads again, on every scan, each file written in the
        index's own second. Python's bytecode cache would even miss an edit made in that second.
        """
        second = int((self.record / "index").stat().st_mtime)
        for name in self.git.names("ls-files", "-z"):
            path = os.path.join(self.folder, name)
            if os.path.lexists(path) and os.lstat(path).st_mtime >= second:
                os.utime(path, (second - 1, second - 1), follow_symlinks=False)
        self.git("update-index", "-q", "--refresh")


def _stamp(path: Path) -> tuple[int, int]:
    status = path.stat()
    return status.st_ino, status.st_mtime_ns


def literal_rule(path: str) -> str:
    """The .gitignore line that matches this path alone."""
    return "/" + re.sub(r"[\\*?\[ ]", r"\\\g<0>", path)
