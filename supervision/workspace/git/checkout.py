"""A person's checkout, moved on to a merge's result around their uncommitted work."""

import os
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from supervision.engine.errors import Refused
from supervision.workspace.files.paths import listed
from supervision.workspace.git import trees
from supervision.workspace.git.command import Git, nul_separated
from supervision.workspace.git.objects import SUBMODULE_MODE, Entries
from supervision.workspace.git.repository import Repository

_UNFINISHED = {
    "MERGE_HEAD": "merge",
    "CHERRY_PICK_HEAD": "cherry-pick",
    "REVERT_HEAD": "revert",
    "rebase-merge": "rebase",
    "rebase-apply": "rebase",
}


class WouldOverwrite(Refused):
    def __init__(self, folder: Path, paths: Collection[str]) -> None:
        super().__init__(
            f"Uncommitted work in {folder} is in the way: {listed(paths)}. Nothing was changed. "
            "Commit, stash or move those files."
        )
        self.paths = sorted(paths)


@dataclass(frozen=True)
class Checkout:
    folder: Path
    record: Path  # where git keeps its HEAD and index

    @property
    def git(self) -> Git:
        return Git(self.folder).with_variables(GIT_DIR=self.record, GIT_WORK_TREE=self.folder)

    def advance(self, old: str, new: str, copied: Entries) -> None:
        """Take the files and the index from one commit to another.

        `copied` are the uncommitted files that the run started with: its result takes their place.
        """
        start, to_stage = self._prepare(old, new, copied)
        self.git("update-index", "--add", "--replace", "-z", "--stdin", stdin=nul_separated(to_stage))
        self.git("read-tree", "-m", "-u", start, new)

    def check_advance(self, old: str, new: str, copied: Entries) -> None:
        """Refuses whatever `advance` would, and changes nothing."""
        self._prepare(old, new, copied)

    def _prepare(self, old: str, new: str, copied: Entries) -> tuple[str, set[str]]:
        """Returns the tree that git is to move from, and the files to stage so that the index matches it."""
        self._refuse_if_busy()
        git = self.git
        staged = self._staged()
        changed = trees.changed_paths(git, old, new)
        before, after = (trees.entries_of(git, each, {*changed, *copied}) for each in (old, new))
        names = {PurePosixPath(path).name for path in changed & after.keys()}
        archived = {path for path in copied.keys() - changed if PurePosixPath(path).name in names}
        on_disk = self._on_disk(before, changed | archived)
        current = {**staged, **on_disk}

        def is_someones_work(path: str) -> bool:
            saved = (before.get(path), after.get(path), copied.get(path, ""))
            return staged.get(path) not in saved or current.get(path) not in saved

        paths = changed | {path for path in archived if not is_someones_work(path)}
        if blocked := {*filter(is_someones_work, changed), *self._in_the_way(changed, after)}:
            raise WouldOverwrite(self.folder, blocked)
        return trees.graft(git, old, current, paths), paths & on_disk.keys()

    def take_back(self, paths: Collection[str], *, came_from: str, head: str) -> None:
        """Puts back as `head` has them those of the paths that are staged just as `came_from` has them."""
        brought = trees.entries_of(self.git, came_from, paths)
        staged = trees.index_entries(self.git)
        untouched = [path for path in paths if staged.get(path) == brought.get(path)]
        self.advance(trees.graft(self.git, head, brought, untouched), head, {})

    def _refuse_if_busy(self) -> None:
        for mark, command in _UNFINISHED.items():
            if (self.record / mark).exists():
                raise Refused(f"A {command} is under way in {self.folder}. Finish or abort it.")
        if (lock := self.record / "index.lock").exists():
            raise Refused(f"Git is busy in {self.folder}. If no git is running, delete {lock}.")

    def _staged(self) -> Entries:
        rows = [row.split("\t", 1) for row in self.git.names("ls-files", "-z", "--stage")]
        if unmerged := [path for details, path in rows if not details.endswith(" 0")]:
            raise Refused(f"{self.folder} has conflicts in {listed(unmerged)}. Resolve them.")
        return {path: details.removesuffix(" 0") for details, path in rows}

    def _on_disk(self, committed: Entries, paths: set[str]) -> Entries:
        """Read afresh, so that ignored files count, and edits that the index was told to overlook."""
        files = {
            path for path in paths if self._is_file(path) and not any(map(self._is_file, _parents(path)))
        }
        if not files:
            return {}
        known = {path: committed[path] for path in files & committed.keys()}
        with trees.scratch_index(self.git, known) as git:
            git("update-index", "--add", "--replace", "-z", "--stdin", stdin=nul_separated(files))
            return trees.index_entries(git)

    def _in_the_way(self, changed: set[str], after: Entries) -> set[str]:
        """Files where the merge needs a folder, and in folders where it needs a file."""
        found: set[str] = set()
        for path in changed & after.keys():
            found.update(filter(self._is_file, _parents(path)))
            if not after[path].startswith(SUBMODULE_MODE) and not self._is_file(path):
                inner = (str(each.relative_to(self.folder)) for each in (self.folder / path).rglob("*"))
                found.update(filter(self._is_file, inner))
        return found - changed

    def _is_file(self, path: str) -> bool:
        return os.path.islink(self.folder / path) or os.path.isfile(self.folder / path)


def checkout_of(repository: Repository, branch: str) -> Checkout | None:
    """The checkout that is on a branch, or is rebasing it."""
    ref = f"refs/heads/{branch}"
    for checkout in _checkouts(repository):
        rebased = (checkout.record / folder / "head-name" for folder in ("rebase-merge", "rebase-apply"))
        if any(os.fsdecode(path.read_bytes()).strip() == ref for path in rebased if path.exists()):
            return checkout
        if _head_of(repository, checkout) not in (None, repository.tip(branch)):
            continue
        head = repository.git.with_variables(GIT_DIR=checkout.record).run("symbolic-ref", "HEAD", ok=None)
        if head.output.strip() == ref:
            return checkout
    return None


def _head_of(repository: Repository, checkout: Checkout) -> str | None:
    """Most checkouts are at some other commit, and seeing that needs no new process."""
    is_main = checkout.record == repository.git_dir
    return repository.find("main-worktree/HEAD" if is_main else f"worktrees/{checkout.record.name}/HEAD")


def _checkouts(repository: Repository) -> Iterator[Checkout]:
    linked = repository.worktree_records()
    if repository.top not in linked:
        yield Checkout(repository.top, repository.git_dir)
    elif repository.git_dir.name == ".git" and repository.git.ask("config", "--bool", "core.bare") != "true":
        yield Checkout(repository.git_dir.parent, repository.git_dir)
    yield from (Checkout(folder, record) for folder, record in linked.items() if folder.is_dir())


def _parents(path: str) -> list[str]:
    return [str(parent) for parent in PurePosixPath(path).parents[:-1]]
